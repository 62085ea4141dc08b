//! Values that come from other invocations.

use super::{Features, Generator, Kind, Name, Variable};

impl Generator {
    pub(super) fn subgroup_word(&mut self, depth: u32) -> Name {
        if self.one_in(5) {
            let condition = self.condition(depth);
            let ballot = self.text.load("32x4", "ballot", &[condition], "");
            return self.text.component(32, ballot, self.rng.u32(0..2));
        }
        let bits = self.word_or_half();
        let value = self.value(Kind::Int(bits), depth);
        let op = self.pick(&["reduce", "inclusive_scan", "exclusive_scan", "read_first_invocation"]);
        let combine = self.pick(&["iadd", "imul", "umin", "imax", "iand", "ixor"]);
        let indices = if op.starts_with("read") { String::new() } else { format!("reduction_op={combine}") };
        let value = self.text.load(bits, op, &[value], &indices);
        self.as_word(Variable { kind: Kind::Int(bits), value })
    }

    /// Adds a word of another invocation of the quad to the first variable. All invocations must be active.
    pub(super) fn shuffle(&mut self) {
        let bits = self.word_or_half();
        let mut sources = vec![self.value(Kind::Int(bits), 1)];
        let op = self.pick(&[
            "quad_swap_horizontal",
            "quad_swap_diagonal",
            "quad_broadcast",
            "read_invocation",
            "shuffle",
            "shuffle_xor",
        ]);
        if !op.starts_with("quad_swap") {
            sources.push(if op.starts_with("shuffle") {
                self.index(4)
            } else {
                self.text.word(self.rng.u32(0..4))
            });
        }
        let value = self.text.load(bits, op, &sources, "");
        self.accumulate(Variable { kind: Kind::Int(bits), value });
    }

    /// Adds a derivative to the first variable. No fragment of the quad may have been terminated.
    pub(super) fn derivative(&mut self) {
        let (value, op) = (
            self.value(Kind::Float(32), self.has(Features::FLOATS).into()),
            self.pick(&["ddx", "ddy", "ddx_fine", "ddy_fine"]),
        );
        let value = self.text.load(32, op, &[value], "");
        self.accumulate(Variable { kind: Kind::Float(32), value });
    }
}
