//! The stages that read several vertices: tessellation control and evaluation, and geometry.

use launch::Stage;

use super::{Generator, Kind, Name, Variable};

/// In the patch or the primitive that is read.
pub(super) const INPUT_VERTICES: u32 = 3;
pub(super) const MOST_EMITTED: u32 = 24;
/// The most trips of a generated loop.
const MOST_TRIPS: u32 = 4;

impl Generator {
    pub(super) fn begin_patch(&mut self) {
        self.invocations = self.rng.u32(1..=5);
        self.text.line(format_args!("tcs_vertices_out: {}\nimpl main {{", self.invocations));
        self.invocation = self.text.load(32, "load_invocation_id", &[], "");
    }

    pub(super) fn begin_primitive(&mut self) {
        self.text.line(format_args!(
            "vertices_in: {INPUT_VERTICES}\nvertices_out: {MOST_EMITTED}\ninvocations: 1\nimpl main {{"
        ));
    }

    /// A word of one of the input vertices, or of the patch.
    pub(super) fn vertex_word(&mut self, component: u32) -> Name {
        let zero = self.text.word(0);
        let indices = |slot| format!("component={component}, dest_type=uint32, io location={slot} slots=1");
        match self.rng.u32(0..8) {
            0 => return self.text.load(32, "load_primitive_id", &[], ""),
            1 if self.stage == Stage::TessCtrl => return self.invocation,
            1 if self.stage == Stage::TessEval => {
                return self.text.load(32, "load_input", &[zero], &indices("VARYING_SLOT_PATCH0"));
            }
            _ => {}
        }
        let vertex = match self.variable(Kind::WORD).filter(|_| self.one_in(2)) {
            Some(word) => self.text.with_word("umin", word, INPUT_VERTICES - 1),
            None => self.text.word(self.rng.u32(0..INPUT_VERTICES)),
        };
        let slot = self.pick(&["VARYING_SLOT_VAR0", "VARYING_SLOT_VAR1"]);
        self.text.load(32, "load_per_vertex_input", &[vertex, zero], &indices(slot))
    }

    pub(super) fn store_control_point(&mut self, vector: Name, slot: u32) {
        let sources = [vector, self.invocation, self.text.word(0)];
        let indices = format!("base={slot}, src_type=uint32, io location=VARYING_SLOT_VAR{slot} slots=1");
        self.text.effect("store_per_vertex_output", &sources, &indices);
    }

    /// Between two barriers, each invocation reads an output of the one at the other end of the patch.
    pub(super) fn exchange_outputs(&mut self) {
        const BARRIER: &str =
            "execution_scope=WORKGROUP, memory_scope=WORKGROUP, mem_semantics=ACQ|REL, mem_modes=shader_out";
        let word = self.word(1);
        self.store_control_point(word, 2);
        self.text.effect("barrier", &[], BARRIER);
        let last = self.text.word(self.invocations - 1);
        let sources = [self.text.alu(32, "isub", &[last, self.invocation]), self.text.word(0)];
        let indices = "base=2, dest_type=uint32, io location=VARYING_SLOT_VAR2 slots=1";
        let value = self.text.load(32, "load_per_vertex_output", &sources, indices);
        self.accumulate(Variable { kind: Kind::WORD, value });
        self.text.effect("barrier", &[], BARRIER);
    }

    /// The first invocation writes what belongs to the whole patch.
    pub(super) fn end_patch(&mut self, word: Name) {
        let zero = self.text.word(0);
        let is_first = self.text.alu(1, "ieq", &[self.invocation, zero]);
        self.text.line(format_args!("if {is_first} {{"));
        let indices = "base=3, src_type=uint32, io location=VARYING_SLOT_PATCH0 slots=1";
        self.text.effect("store_output", &[word, zero], indices);
        let small = self.text.with_word("iand", word, 15);
        let level = self.text.alu(32, "u2f32", &[small]);
        let levels = self.text.vector(32, &[level; 2]);
        self.text.effect(
            "store_output",
            &[levels, zero],
            "base=4, io location=VARYING_SLOT_TESS_LEVEL_OUTER slots=1",
        );
        self.text.line("}");
    }

    /// Emits a vertex from inside the shader, if there is room for it on every trip of the loops around.
    pub(super) fn emit_early(&mut self, depth: u32) {
        let Some(left) = self.emits_left.checked_sub(MOST_TRIPS.pow(depth)) else { return };
        self.emits_left = left;
        self.give_out_variables();
        if self.one_in(3) {
            self.text.effect("end_primitive", &[], "");
        }
    }
}
