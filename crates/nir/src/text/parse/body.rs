//! A function's body: its control flow and blocks, and the dispatch of each instruction.

use rustc_hash::FxHashMap;

use super::Parser;
use super::operand::{Named, Register, Target};
use super::phi::{PendingPhi, Scope};
use super::scanner::{Result, Scanner};
use crate::*;

/// Room for up to this many is made before a body is read.
const USUAL_INSTRUCTIONS: usize = 512;

/// Whether a line can only be part of a function's body.
pub fn starts_body(mut line: Scanner) -> bool {
    line.divergence();
    let defines =
        line.rest().split_once('=').is_some_and(|(left, _)| left.contains('%') || left.contains("ssa_"));
    defines || line.peek() == b'@' || ["block", "decl_reg", "loop", "intrinsic"].contains(&line.word())
}

#[derive(Clone, Copy, PartialEq)]
enum Construct {
    Then,
    Else,
    Loop {
        has_continue: bool,
    },
    /// What follows `} continue {`.
    LoopTail,
}

pub(super) struct Open {
    construct: Construct,
    origin: Origin,
    hint: Option<Hint>,
    divergent: bool,
    /// The constants first defined within it, which nothing outside can use.
    pub constants: Vec<u64>,
}

pub(super) struct Body<'a, 'p, 'b, 'f> {
    pub parser: &'p mut Parser<'a>,
    pub b: &'b mut Builder<'f>,
    pub id: FuncId,
    pub values: FxHashMap<&'a str, Named<'a>>,
    pub registers: FxHashMap<&'a str, Register>,
    /// The scalar constants in scope. A constant array index is printed as a number, and means one of these.
    pub constants: FxHashMap<u64, Value>,
    pub open: Vec<Open>,
    /// The position of the current block in program order.
    block: usize,
    labels: FxHashMap<&'a str, usize>,
    phis: Vec<PendingPhi<'a>>,
    /// The position of each block that stands for the start of a continue construct.
    dividers: Vec<usize>,
}

impl<'a> Parser<'a> {
    /// Reads to the closing brace, or to the end of the text if there was no `opening` one.
    pub(super) fn function_body(&mut self, name: &'a str, opening: Option<Origin>) -> FuncId {
        let id = self.function_named(name);
        let mut func = Function::new(name);
        let expected = (self.lines.len() - self.next).min(USUAL_INSTRUCTIONS);
        func.insts.reserve(expected);
        func.params = self.shader.functions[id].params.clone();
        let (values, labels, phis, dividers) = func.build(Cursor::End, |b| {
            let values = FxHashMap::with_capacity_and_hasher(expected, Default::default());
            let (registers, constants, open, labels, phis, dividers) = Default::default();
            let mut body = Body {
                parser: self,
                b,
                id,
                values,
                registers,
                constants,
                open,
                block: 0,
                labels,
                phis,
                dividers,
            };
            body.lines(opening);
            (body.values, body.labels, body.phis, body.dividers)
        });
        if self.errors.is_empty() && !(phis.is_empty() && dividers.is_empty()) {
            let cfg = Cfg::new(&func);
            let scope =
                Scope { cfg: &cfg, values: &values, labels: &labels, matches_text: dividers.is_empty() };
            for pending in phis {
                match scope.sources(self, &func, &pending) {
                    Ok(phi) => func[pending.phi].kind = InstKind::Phi(phi),
                    Err(error) => self.errors.push(error),
                }
            }
            if self.errors.is_empty() && !dividers.is_empty() {
                super::continues::lower(&mut func, &Vec::from_iter(dividers.iter().map(|&at| cfg.order[at])));
            }
        }
        self.shader.functions[id] = func;
        self.unresolved_calls.remove(&id);
        self.defined.insert(id);
        id
    }
}

fn hint(comment: &str) -> Option<Hint> {
    Hint::from_name(comment.trim_matches(|c: char| !c.is_ascii_alphabetic()))
}

fn end_of_opening(mut line: Scanner) -> Result<()> {
    line.eat("{");
    line.expect_end()
}

impl<'a> Body<'a, '_, '_, '_> {
    fn lines(&mut self, opening: Option<Origin>) {
        while let Some(line) = self.parser.next_line() {
            self.b.origin = line.origin();
            self.b.flags = AluFlags::empty();
            if line.peek() == b'}' && self.open.is_empty() {
                let next = self.parser.lines.get(self.parser.next);
                if opening.is_some() || !next.is_some_and(|&next| starts_body(Scanner::new(next))) {
                    return;
                }
                self.parser.errors.push(line.error("there is no `if` or loop for this to close"));
                continue;
            }
            if let Err(error) = self.line(line) {
                self.parser.errors.push(error);
            }
            self.parser.check_size(line);
            if self.open.len() > limits::NESTING {
                self.parser
                    .give_up(line.error(format!("ifs and loops nest past the limit of {}", limits::NESTING)));
            }
        }
        let unclosed = self.open.last().map(|open| open.origin).or(opening);
        if let Some(origin) = unclosed.filter(|_| !self.parser.gave_up) {
            self.parser.errors.push(Diagnostic::new(origin, "the text ends before this is closed with `}`"));
        }
        while !self.open.is_empty() {
            self.close();
        }
    }

    fn line(&mut self, mut line: Scanner<'a>) -> Result<()> {
        let divergent = line.divergence();
        self.parser.shader.info.has_divergence |= divergent.is_some();
        let start = line;
        if line.eat("}") {
            return self.closing_brace(line);
        }
        let keyword = if line.peek().is_ascii_lowercase() { line.word() } else { "" };
        self.parser.instruction_count += usize::from(keyword != "block");
        match keyword {
            "block" => drop(self.labels.insert(line.word(), self.block)),
            "if" => return self.open_if(line),
            "loop" => {
                self.b.push_loop();
                self.push(
                    Construct::Loop { has_continue: false },
                    hint(line.raw_rest()),
                    divergent != Some(false),
                );
                return end_of_opening(line);
            }
            "decl_var" => return self.parser.variable(line, Some(self.id)),
            "decl_reg" => return self.register_declaration(line),
            "preamble" => self.b.preamble = Some(self.callee(&mut line)),
            "call" => return self.call(line),
            "goto" => self.parser.give_up(start.error(
                "`goto` is not supported, as ir3 takes only ifs and loops; paste a dump from after nir_lower_goto_ifs",
            )),
            _ => match Jump::from_name(keyword) {
                Some(jump) => return self.jump(jump, start).and_then(|()| line.expect_end()),
                None => return self.instruction(start, divergent),
            },
        }
        Ok(())
    }

    fn push(&mut self, construct: Construct, hint: Option<Hint>, divergent: bool) {
        self.block += 1;
        self.open.push(Open { construct, origin: self.b.origin, hint, divergent, constants: Vec::new() });
    }

    fn open_if(&mut self, mut line: Scanner<'a>) -> Result<()> {
        let start = line;
        let condition = self.source(&mut line).and_then(|value| match self.b.components(value) {
            1 => Ok(self.narrow_bool(value.into())),
            _ => Err(start.error("a condition must be a scalar")),
        });
        let value = condition.clone().unwrap_or_else(|_| self.b.undef(Def::BOOL));
        self.b.push_if(value);
        self.push(Construct::Then, hint(line.raw_rest()), false);
        condition.and_then(|_| end_of_opening(line))
    }

    fn closing_brace(&mut self, mut line: Scanner<'a>) -> Result<()> {
        let start = line;
        match (line.word(), self.open.last().map(|open| open.construct)) {
            ("", _) => self.close(),
            ("else", Some(Construct::Then)) => {
                self.b.push_else();
                self.block += 1;
                self.enter(Construct::Else);
            }
            ("continue", Some(Construct::Loop { has_continue })) => {
                self.open_continue_construct(has_continue)
            }
            _ => return Err(start.expected("the end of the line")),
        }
        end_of_opening(line)
    }

    fn open_continue_construct(&mut self, is_jumped_to: bool) {
        // With one way into it and no label for phis to name, it is just the end of the body.
        if is_jumped_to || !self.labels.is_empty() {
            self.b.push_loop();
            self.b.pop_loop();
            self.dividers.push(self.block + 1);
            self.block += 2;
        }
        self.enter(Construct::LoopTail);
    }

    /// Goes on to the second part of the innermost `if` or loop.
    fn enter(&mut self, part: Construct) {
        self.leave_scope();
        self.open.last_mut().into_iter().for_each(|open| open.construct = part);
    }

    fn leave_scope(&mut self) {
        for raw in self.open.last_mut().into_iter().flat_map(|open| open.constants.drain(..)) {
            self.constants.remove(&raw);
        }
    }

    fn close(&mut self) {
        self.leave_scope();
        let Some(open) = self.open.pop() else { return };
        self.b.origin = open.origin;
        self.block += if open.construct == Construct::Then { 2 } else { 1 };
        match open.construct {
            Construct::Then | Construct::Else => self.b.pop_if(),
            Construct::Loop { .. } | Construct::LoopTail => self.b.pop_loop(),
        }
        match self.b.last_node() {
            Some(Node::If(branch)) => branch.hint = open.hint,
            Some(Node::Loop(repeat)) => (repeat.hint, repeat.divergent) = (open.hint, open.divergent),
            _ => {}
        }
    }

    fn jump(&mut self, jump: Jump, line: Scanner) -> Result<()> {
        let is_loop = |construct: &&mut Construct| !matches!(construct, Construct::Then | Construct::Else);
        match (jump, self.open.iter_mut().map(|open| &mut open.construct).rfind(is_loop)) {
            (Jump::Continue, Some(Construct::Loop { has_continue })) => *has_continue = true,
            (Jump::Continue, Some(_)) => {
                return Err(line.error("a continue construct cannot hold `continue`"));
            }
            _ => {}
        }
        self.b.insert_jump(jump);
        Ok(())
    }

    fn callee(&mut self, line: &mut Scanner<'a>) -> FuncId {
        let origin = line.origin();
        let callee = self.parser.function_named(line.chunk());
        if !self.parser.defined.contains(&callee) {
            self.parser.unresolved_calls.entry(callee).or_insert(origin);
        }
        callee
    }

    /// `NAME %1, q %2`, where `q` names the parameter.
    fn call(&mut self, mut line: Scanner<'a>) -> Result<()> {
        let callee = self.callee(&mut line);
        let mut args = Vec::new();
        while !line.at_end() && (args.is_empty() || line.eat(",")) {
            if !self.at_source(line) {
                line.chunk();
            }
            args.push(self.source(&mut line)?);
        }
        self.b.insert(InstKind::Call(Call { callee, args }), Def::NONE);
        line.expect_end()
    }

    fn instruction(&mut self, mut line: Scanner<'a>, divergent: Option<bool>) -> Result<()> {
        let target = self.target(&mut line, divergent)?;
        self.b.origin = line.origin();
        if target.def.exists() && self.at_source(line) {
            return self.parallel_copy(target, line);
        }
        let made = self.operation(&mut line, &target);
        // A value is defined even if its line is wrong, so that its uses are not errors too.
        let value = made.clone().unwrap_or_else(|_| self.b.undef(target.def));
        self.assign(target, value)?;
        made.and_then(|_| line.expect_end())
    }

    /// `r0 = r1; r1 = r0`, of which the first target has been read. All sources are read before anything is written.
    fn parallel_copy(&mut self, mut target: Target<'a>, mut line: Scanner<'a>) -> Result<()> {
        let mut copies = Vec::new();
        loop {
            let copy = Alu::new(AluOp::Mov, &[self.source(&mut line)?]);
            copies.push((self.checked(InstKind::Alu(copy), target.def)?, target));
            self.parser.instruction_count += 1;
            if !line.eat(";") {
                break;
            }
            let divergent = line.divergence();
            target = self.target(&mut line, divergent)?;
        }
        copies.into_iter().try_for_each(|(value, target)| self.assign(target, value))?;
        line.expect_end()
    }

    fn operation(&mut self, line: &mut Scanner<'a>, target: &Target<'a>) -> Result<Value> {
        let def = target.def;
        if line.eat("@") || line.eat_word("intrinsic") {
            return self.intrinsic(line, def);
        }
        if line.peek() == b'(' {
            return self.tex(line, def);
        }
        let start = *line;
        match line.word() {
            "" => Err(start.expected("an operation")),
            "load_const" => self.constant(line, def),
            "undefined" | "undef" => Ok(self.b.undef(def)),
            "phi" => {
                let phi = self.b.insert(InstKind::Phi(Phi::default()), def);
                self.phis.push(PendingPhi { phi, block: self.block, sources: *line });
                line.advance(line.rest().len());
                Ok(phi)
            }
            name if name.starts_with("deref_") => self.deref(name, line, def),
            name if TexOp::from_name(name).is_some() => {
                *line = start;
                self.tex(line, def)
            }
            name => self.alu(name, line, def),
        }
    }

    /// Inserts an instruction, if the shapes of its sources and result fit its operation.
    pub fn checked(&mut self, kind: InstKind, def: Def) -> Result<Value> {
        let inst = Inst::new(kind, def, self.b.origin);
        validate::instruction(&self.parser.shader, self.b, &inst)
            .map_err(|why| Diagnostic::new(inst.origin, why))?;
        Ok(self.b.insert(inst.kind, def))
    }

    /// Keeps an operation that no table has as text, with the values that it names picked out.
    pub fn unknown(&mut self, name: String, line: &mut Scanner<'a>, def: Def) -> Result<Value> {
        let mut unknown = Unknown { name: name.into(), srcs: Vec::new(), text: vec![String::new()] };
        while !line.at_end() {
            let piece = unknown.text.last_mut().into_iter();
            piece.filter(|_| !line.is_attached()).for_each(|piece| piece.push(' '));
            if self.at_source(*line) {
                unknown.srcs.push(self.source(line)?);
                unknown.text.push(String::new());
                continue;
            }
            let token = match line.word() {
                "" => line.advance(line.rest().chars().next().map_or(0, char::len_utf8)),
                word => word,
            };
            unknown
                .text
                .last_mut()
                .into_iter()
                .for_each(|piece| *piece += &token.replace(char::is_control, "\u{fffd}"));
        }
        // Finding a near match is slow.
        let names = &mut self.parser.unknown_operations;
        if names.len() <= limits::DIAGNOSTICS && names.insert(unknown.name.to_string()) {
            self.parser.warn(self.b.origin, unknown.complaint());
        }
        Ok(self.b.insert(InstKind::Unknown(Box::new(unknown)), def))
    }
}
