//! Statements, and the control flow and phis between them.

use launch::Stage;

use super::{Features, Generator, Kind, Name, Variable};

const DEEPEST: u32 = 4;

/// The variables as they stand at each way out of a loop, and round it.
#[derive(Default)]
pub(super) struct Exits {
    breaks: Vec<Vec<Variable>>,
    continues: Vec<Vec<Variable>>,
}

impl Generator {
    pub(super) fn statements(&mut self, depth: u32, mut exits: Option<&mut Exits>) {
        let most = if depth == 0 { u32::MAX } else { self.rng.u32(0..6) };
        for _ in 0..most {
            let Some(fuel) = self.fuel.checked_sub(1) else { return };
            self.fuel = fuel;
            match (self.rng.u32(0..25), exits.as_deref_mut()) {
                (0..3, exits) if self.has(Features::PHIS) && depth < DEEPEST => self.branch(depth + 1, exits),
                (3 | 4, _) if self.has(Features::LOOPS) && depth < DEEPEST - 1 => self.repeat(depth + 1),
                (5..8, Some(exits)) => self.jump(depth + 1, exits),
                (8 | 9, _) if self.has(Features::ARRAYS) => self.store_element(),
                (10 | 11, _) if self.has(Features::MEMORY) => self.store_memory(),
                (12 | 13, _) if self.has(Features::BARRIERS) && depth == 0 => self.exchange(),
                (12, _) if self.has(Features::DISCARD) => self.discard(),
                (14, _) => self.swap(),
                (15, _)
                    if depth == 0 && self.has(Features::SUBGROUPS) && self.invocations.is_multiple_of(4) =>
                {
                    self.shuffle()
                }
                (15, _) if depth == 0 && self.has(Features::DERIVATIVES) && !self.has_terminated => {
                    self.derivative()
                }
                (20, _) if self.has(Features::CALLS) && depth < DEEPEST => self.call(depth + 1),
                (21, _) if self.functions.result.is_some() => self.early_return(),
                (22, _) if self.has_structs => self.change_struct(),
                (10 | 11 | 23, _) if self.stage == Stage::Geometry && self.functions.result.is_none() => {
                    self.emit_early(depth)
                }
                (12 | 13, _) if self.stage == Stage::TessCtrl && depth == 0 => self.exchange_outputs(),
                _ => self.assign(),
            }
        }
    }

    fn assign(&mut self) {
        let (target, depth) = (self.rng.usize(0..self.variables.len()), self.rng.u32(0..4));
        self.variables[target].value = self.value(self.variables[target].kind, depth);
    }

    /// In a loop, this makes phis that read each other.
    fn swap(&mut self) {
        let [a, b] = [(); 2].map(|()| self.rng.usize(0..self.variables.len()));
        if self.variables[a].kind == self.variables[b].kind {
            self.variables.swap(a, b);
        }
    }

    pub(super) fn open_if(&mut self) {
        let condition = self.value(Kind::Bool, 2);
        self.text.line(format_args!("if {condition} {{"));
    }

    /// Gives each variable the value that it has on the way that was taken.
    fn merge(&mut self, ways: &[Vec<Variable>]) {
        for (index, variable) in self.variables.iter_mut().enumerate() {
            let sources = Vec::from_iter(ways.iter().map(|way| way[index].value));
            variable.value = sources[0];
            if sources.iter().any(|&source| source != sources[0]) {
                variable.value = self.text.new_name();
                self.text.phi(variable.kind.bits(), variable.value, &sources);
            }
        }
    }

    fn branch(&mut self, depth: u32, mut exits: Option<&mut Exits>) {
        self.open_if();
        let before = self.variables.clone();
        let arms = ["} else {", "}"].map(|closing| {
            self.statements(depth, exits.as_deref_mut());
            self.text.line(closing);
            std::mem::replace(&mut self.variables, before.clone())
        });
        self.merge(&arms);
    }

    fn jump(&mut self, depth: u32, exits: &mut Exits) {
        self.open_if();
        let before = self.variables.clone();
        if self.one_in(2) {
            self.statements(depth, Some(exits));
        }
        let (jump, ways) =
            if self.one_in(2) { ("break", &mut exits.breaks) } else { ("continue", &mut exits.continues) };
        self.text.line(format_args!("{jump}\n}}"));
        ways.push(std::mem::replace(&mut self.variables, before));
    }

    /// The header's phis name values that come later, so the body is written first and then put after them.
    fn repeat(&mut self, depth: u32) {
        let (zero, limit) = (self.text.word(0), self.index(4));
        let (before, turn, mark) = (self.variables.clone(), self.text.new_name(), self.text.mark());
        self.variables.iter_mut().for_each(|variable| variable.value = self.text.new_name());
        let carried = self.variables.clone();

        let (next, mut exits) = (self.text.with_word("iadd", turn, 1), Exits::default());
        if self.one_in(3) {
            self.assign();
        }
        let is_done = self.text.alu(1, "ult", &[limit, turn]);
        self.text.line(format_args!("if {is_done} {{\nbreak\n}}"));
        exits.breaks.push(self.variables.clone());
        self.statements(depth, Some(&mut exits));
        exits.continues.push(self.variables.clone());

        let body = self.text.take_since(mark);
        self.text.line("loop {");
        let turns: Vec<Name> = [zero].into_iter().chain(exits.continues.iter().map(|_| next)).collect();
        self.text.phi(32, turn, &turns);
        for (index, variable) in carried.iter().enumerate() {
            let ways = [&before].into_iter().chain(&exits.continues);
            self.text.phi(
                variable.kind.bits(),
                variable.value,
                &Vec::from_iter(ways.map(|way| way[index].value)),
            );
        }
        self.text.line(format_args!("{body}}}"));
        self.merge(&exits.breaks);
    }

    /// It is rare, as a discarded fragment leaves nothing to compare.
    fn discard(&mut self) {
        let conditions = [(); 2].map(|()| self.condition(1));
        let (both, op) = (self.text.alu(1, "iand", &conditions), self.pick(&["terminate_if", "demote_if"]));
        self.has_terminated |= op == "terminate_if";
        self.text.effect(op, &[both], "");
    }
}
