//! The printer, in the syntax of Mesa 25.0. Values and blocks are numbered in program order.

mod header;
mod indices;
mod inst;
mod legacy;

use std::fmt::Write;

use cranelift_entity::SecondaryMap;

use crate::legacy::Folding;
use crate::*;

/// A shader's text, and where each instruction is in it.
#[derive(Clone, Debug, Default)]
pub struct Printed {
    pub text: String,
    /// For each line, the place in the paste that it comes from.
    pub origins: Vec<Origin>,
    lines: SecondaryMap<FuncId, SecondaryMap<Value, u32>>,
}

impl Printed {
    /// The line of an instruction, counted from 1.
    pub fn line_of(&self, func: FuncId, value: Value) -> Option<u32> {
        Some(self.lines[func][value]).filter(|&line| line != 0)
    }

    fn line(&mut self, origin: Origin, text: std::fmt::Arguments) {
        let _ = self.text.write_fmt(text);
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.push('\n');
        self.origins.push(origin);
    }

    fn plain(&mut self, text: std::fmt::Arguments) {
        self.line(Origin::default(), text);
    }
}

pub fn print(shader: &Shader) -> Printed {
    print_with(shader, |_| None)
}

/// Prints with registers in the place of phis, and with write masks and source modifiers. The text parses
/// again, and means the same.
pub fn print_legacy(shader: &Shader) -> Printed {
    let mut shader = shader.clone();
    for func in shader.functions.values_mut() {
        passes::lower_register_modifiers(func);
        passes::demote_phis(func);
    }
    print_with(&shader, |func| crate::legacy::has_only_plain_registers(func).then(|| Folding::new(func)))
}

fn print_with(shader: &Shader, folding: impl Fn(&Function) -> Option<Folding>) -> Printed {
    let mut out = Printed::default();
    header::header(&mut out, &shader.info);
    header::structures(&mut out, &shader.types);
    let mut locals = SecondaryMap::<FuncId, Vec<&Variable>>::new();
    for variable in shader.variables.values() {
        match variable.owner {
            Some(owner) => locals[owner].push(variable),
            None => out.line(variable.origin, format_args!("{}", header::variable(shader, variable))),
        }
    }
    for (id, func) in &shader.functions {
        FunctionPrinter { folding: folding(func), ..FunctionPrinter::new(shader, id, func, &mut out) }
            .function(&locals[id]);
    }
    out
}

struct FunctionPrinter<'a> {
    shader: &'a Shader,
    id: FuncId,
    func: &'a Function,
    cfg: Cfg,
    /// For the legacy view.
    folding: Option<Folding>,
    numbers: SecondaryMap<Value, u32>,
    /// The values that something reads as floats, which decides how a constant is shown.
    read_as_float: SecondaryMap<Value, bool>,
    /// The width of a definition, up to its `=`.
    width: usize,
    depth: usize,
    out: &'a mut Printed,
}

impl<'a> FunctionPrinter<'a> {
    fn new(shader: &'a Shader, id: FuncId, func: &'a Function, out: &'a mut Printed) -> Self {
        let mut numbers = SecondaryMap::new();
        let mut read_as_float = SecondaryMap::new();
        let mut count = 0u32;
        for value in func.values() {
            numbers[value] = count;
            count += u32::from(func[value].def.exists());
            inst::for_each_float_source(&func[value], |src| read_as_float[src] = true);
        }
        let width = "32x4  %".len() + count.max(1).ilog10() as usize + 1;
        Self {
            shader,
            id,
            func,
            cfg: Cfg::new(func),
            folding: None,
            numbers,
            read_as_float,
            width,
            depth: 1,
            out,
        }
    }

    fn function(&mut self, locals: &[&Variable]) {
        let name = &self.func.name;
        let params: Vec<_> = self.func.params.iter().map(Def::to_string).collect();
        let mark = if self.id == self.shader.entry_point { " (entrypoint)" } else { "" };
        self.out.plain(format_args!("decl_function {name} ({}){mark}", params.join(", ")));
        self.out.plain(format_args!(""));
        self.out.plain(format_args!("impl {name} {{"));
        if let Some(preamble) = self.func.preamble {
            self.line(Origin::default(), &format!("preamble {}", self.shader.functions[preamble].name));
        }
        for variable in locals {
            self.line(variable.origin, &header::variable(self.shader, variable));
        }
        self.list(&self.func.body, false);
        self.line(Origin::default(), &format!("block b{}:", self.cfg.order.len()));
        self.out.plain(format_args!("}}"));
    }

    fn line(&mut self, origin: Origin, text: &str) {
        self.out.line(origin, format_args!("{:1$}{text}", "", 4 * self.depth));
    }

    fn divergence(&self, divergent: bool) -> &'static str {
        match (self.shader.info.has_divergence, divergent) {
            (false, _) => "",
            (true, true) => "div ",
            (true, false) => "con ",
        }
    }

    fn nested(&mut self, list: &[Node], divergent: bool) {
        self.depth += 1;
        self.list(list, divergent);
        self.depth -= 1;
    }

    fn list(&mut self, list: &[Node], divergent: bool) {
        let hint = |hint: Option<Hint>| hint.map(|hint| format!("  // {}", hint.name())).unwrap_or_default();
        for node in list {
            match node {
                Node::Block(block) => self.block(*block, divergent),
                Node::If(branch) => {
                    let divergent = divergent || self.func[branch.condition].def.divergent;
                    self.line(
                        branch.origin,
                        &format!("if {}{} {{", self.source(branch.condition), hint(branch.hint)),
                    );
                    self.nested(&branch.then_body, divergent);
                    self.line(branch.origin, "} else {");
                    self.nested(&branch.else_body, divergent);
                    self.line(branch.origin, "}");
                }
                Node::Loop(repeat) => {
                    self.line(
                        repeat.origin,
                        &format!("{}loop{} {{", self.divergence(repeat.divergent), hint(repeat.hint)),
                    );
                    self.nested(&repeat.body, divergent || repeat.divergent);
                    self.line(repeat.origin, "}");
                }
            }
        }
    }

    fn labels(&self, blocks: &[BlockId]) -> String {
        blocks.iter().map(|&block| format!(" b{}", self.cfg.position(block))).collect()
    }

    fn block(&mut self, block: BlockId, divergent: bool) {
        let label = format!("{}block b{}:", self.divergence(divergent), self.cfg.position(block));
        let predecessors = self.labels(self.cfg.predecessors(block));
        let successors = match self.cfg.successors(block) {
            [] => format!(" b{}", self.cfg.order.len()),
            blocks => self.labels(blocks),
        };
        if self.func[block].insts.is_empty() {
            return self
                .line(Origin::default(), &format!("{label}  // preds:{predecessors}, succs:{successors}"));
        }
        let margin = self.divergence(true).len() + self.width + " = ".len();
        self.line(Origin::default(), &format!("{label:margin$}// preds:{predecessors}"));
        for &value in &self.func[block].insts {
            let line = match &self.folding {
                Some(folding) => self.legacy_line(folding, value),
                None => Some((self.definition(value), self.operation(value))),
            };
            let Some((definition, operation)) = line else { continue };
            self.line(self.func[value].origin, &format!("{definition:margin$}{operation}"));
            self.out.lines[self.id][value] = self.out.origins.len() as u32;
        }
        self.line(Origin::default(), &format!("{:margin$}// succs:{successors}", ""));
    }

    /// `div 32x4  %7 = `
    fn definition(&self, value: Value) -> String {
        let def = self.func[value].def;
        if !def.exists() {
            return String::new();
        }
        let shape = def.to_string();
        let name = format!("%{}", self.numbers[value]);
        format!("{}{shape}{name:>1$} = ", self.divergence(def.divergent), self.width - shape.len())
    }
}
