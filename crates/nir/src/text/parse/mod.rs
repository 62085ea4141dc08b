//! The parser. It takes each construct in any era's form, and converts old forms as it goes.
//!
//! A line that cannot be read is reported and skipped, so that one run finds several errors.

mod alu;
mod body;
mod constant;
mod continues;
mod deref;
mod header;
mod indices;
mod intrinsic;
mod operand;
mod phi;
mod renamed;
mod scanner;
mod structure;
mod tex;
mod variable;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::header::{guess_stage, stated_stage};
use self::scanner::{Result, Scanner};
use super::Line;
use crate::diagnostic::quote;
use crate::*;

/// A valid shader, with what was ignored or assumed in reading it.
#[derive(Clone, Debug)]
pub struct Parsed {
    pub shader: Shader,
    pub warnings: Vec<Diagnostic>,
}

/// Reads and validates one shader. The errors are in the order of their lines.
pub fn parse_lines(lines: &[Line]) -> std::result::Result<Parsed, Vec<Diagnostic>> {
    let mut parser = Parser::new(lines);
    parser.shader();
    let Parser { mut shader, mut errors, warnings, .. } = parser;
    if errors.is_empty() {
        errors = validate::structure(&shader);
    }
    errors.sort_by_key(|error| error.origin);
    errors.truncate(limits::DIAGNOSTICS);
    if !errors.is_empty() {
        return Err(errors);
    }
    shader.info.form = InputForm::guess(&shader);
    Ok(Parsed { shader, warnings })
}

struct Parser<'a> {
    lines: &'a [Line<'a>],
    next: usize,
    shader: Shader,
    variables: FxHashMap<&'a str, VarId>,
    /// Inputs and outputs by their driver location, for the dumps that give no more than that.
    by_driver_location: FxHashMap<(Modes, u32), VarId>,
    types: FxHashMap<&'a str, TypeId>,
    functions: FxHashMap<&'a str, FuncId>,
    /// Made when first needed, by when the global variables have been read.
    textures: Option<DeclaredTextures>,
    /// Where each function without a body so far was first called.
    unresolved_calls: FxHashMap<FuncId, Origin>,
    defined: FxHashSet<FuncId>,
    marked_entry_point: Option<FuncId>,
    instruction_count: usize,
    /// Whether the text has `fmad` or `ffma_weak`, once that has been looked for.
    has_split_ffma: Option<bool>,
    /// The slots given to the attributes that are printed as `UNKNOWN`, by their driver location.
    unnamed_attributes: FxHashMap<u32, Slot>,
    unknown_operations: FxHashSet<String>,
    gave_up: bool,
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
}

impl<'a> Parser<'a> {
    fn new(lines: &'a [Line<'a>]) -> Self {
        let mut shader = Shader::new(Stage::Fragment);
        shader.functions.clear();
        Self {
            lines,
            next: 0,
            shader,
            variables: FxHashMap::default(),
            by_driver_location: FxHashMap::default(),
            types: FxHashMap::default(),
            functions: FxHashMap::default(),
            textures: None,
            unresolved_calls: FxHashMap::default(),
            marked_entry_point: None,
            instruction_count: 0,
            defined: FxHashSet::default(),
            has_split_ffma: None,
            unnamed_attributes: FxHashMap::default(),
            unknown_operations: FxHashSet::default(),
            gave_up: false,
            errors: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// The next line that holds more than comments. There is none once the errors are too many.
    fn next_line(&mut self) -> Option<Scanner<'a>> {
        self.gave_up |= self.errors.len() >= limits::DIAGNOSTICS;
        while !self.gave_up {
            let scanner = Scanner::new(*self.lines.get(self.next)?);
            self.next += 1;
            if !scanner.at_end() && !matches!(scanner.rest().trim_ascii_end(), "..." | "[...]") {
                return Some(scanner);
            }
        }
        None
    }

    /// Reports an error after which nothing more is worth reading.
    fn give_up(&mut self, error: Diagnostic) {
        self.errors.push(error);
        self.gave_up = true;
    }

    fn check_size(&mut self, line: Scanner) {
        if self.instruction_count > limits::INSTRUCTIONS && !self.gave_up {
            self.give_up(
                line.error(format!("the shader passes the limit of {} instructions", limits::INSTRUCTIONS)),
            );
        }
    }

    fn warn(&mut self, origin: Origin, message: String) {
        diagnostic::note(&mut self.warnings, origin, message);
    }

    fn shader(&mut self) {
        let start = self.lines.first().map_or(Origin::at(1, 1), |line| line.origin);
        self.stage(start);
        let mut bodies = Vec::new();
        while let Some(mut line) = self.next_line() {
            let outcome = if line.eat_word("decl_var") {
                self.variable(line, None)
            } else if line.eat_word("decl_function") {
                self.function_declaration(line)
            } else if line.eat_word("struct") {
                self.structure(line)
            } else if line.eat_word("impl") {
                let name = line.chunk().trim_end_matches('{');
                bodies.push(self.function_body(name, Some(line.origin())));
                Ok(())
            } else if bodies.is_empty() && body::starts_body(line) {
                self.next -= 1;
                bodies.push(self.function_body("main", None));
                Ok(())
            } else {
                self.header_line(line)
            };
            self.errors.extend(outcome.err());
            self.instruction_count += usize::from(!line.rest().contains(':'));
            self.check_size(line);
        }
        super::header::decide_facts(&mut self.shader.info);
        for func in self.shader.functions.values_mut() {
            func.float_controls = self.shader.info.float_controls;
        }
        self.finish(start, &bodies);
    }

    fn finish(&mut self, start: Origin, bodies: &[FuncId]) {
        for (&callee, &origin) in &self.unresolved_calls {
            let name = quote(&self.shader.functions[callee].name);
            self.errors.push(Diagnostic::new(origin, format!("the function {name} has no body here")));
        }
        let main = self.marked_entry_point.or_else(|| self.functions.get("main").copied());
        match main.or(bodies.first().copied()).filter(|entry| bodies.contains(entry)) {
            Some(entry) => self.shader.entry_point = entry,
            None if self.errors.is_empty() => {
                let end = self.lines.last().map_or(start, |line| line.origin);
                self.errors
                    .push(Diagnostic::new(end, "the text ends before the shader's code (`impl main {`)"));
            }
            None => {}
        }
        self.errors.extend(validate::sizes(&self.shader, start));
        variable::renumber_old_varyings(&mut self.shader);
    }

    /// Functions are numbered, and so printed, in the order of their declarations, even if a call comes first.
    fn function_named(&mut self, name: &'a str) -> FuncId {
        if self.functions.len() == 1 && !self.functions.contains_key(name) {
            for mut line in self.lines.iter().map(|&line| Scanner::new(line)) {
                if line.eat_word("decl_function") {
                    self.enter_function(line.chunk());
                }
            }
        }
        self.enter_function(name)
    }

    fn enter_function(&mut self, name: &'a str) -> FuncId {
        *self.functions.entry(name).or_insert_with(|| self.shader.functions.push(Function::new(name)))
    }

    /// `NAME (32 a, 32x4 b) (flags)`, or `NAME (2 params)`.
    fn function_declaration(&mut self, mut line: Scanner<'a>) -> Result<()> {
        let id = self.function_named(line.chunk());
        let start = line;
        let list = if line.at_end() { "" } else { line.bracketed()? };
        self.shader.functions[id].params = match list.strip_suffix(" params").map(str::parse::<u8>) {
            Some(Ok(count)) => vec![Def::WORD; count.into()],
            _ => {
                let shapes = list.split(',').filter_map(|param| param.split_whitespace().next());
                let shapes: Option<_> = shapes.map(operand::shape).collect();
                shapes.ok_or_else(|| start.expected("parameters such as `(32 a, 32x4 b)`"))?
            }
        };
        if line.rest().contains("(entrypoint)") {
            self.marked_entry_point = Some(id);
        }
        Ok(())
    }

    fn type_named(&mut self, name: &'a str, origin: Origin) -> Result<TypeId> {
        if let Some(&ty) = self.types.get(name) {
            return Ok(ty);
        }
        let ty = super::names::type_named(&mut self.shader.types, name)
            .map_err(|why| Diagnostic::new(origin, why))?;
        self.types.insert(name, ty);
        Ok(ty)
    }

    fn declare(&mut self, name: &'a str, variable: Variable) -> VarId {
        let key = (variable.mode, variable.driver_location);
        let id = self.shader.variables.push(Arc::new(variable));
        self.by_driver_location.entry(key).or_insert(id);
        self.variables.insert(name, id);
        id
    }
}
