//! How a shader of each stage starts, reads its inputs, and gives out its variables.

use launch::Stage;

use super::resources::SSBOS;
use super::{Features, Generator, Kind, Name, Variable, WORDS};

impl Generator {
    pub(super) fn begin(&mut self) {
        self.text.line(format_args!("shader: {}", self.stage.name()));
        if !self.has(Features::VULKAN) {
            self.text.line(
                "first_ubo_is_default_ubo: true\nnum_ubos: 2\nnum_ssbos: 2\nnum_images: 2\nnum_textures: 10",
            );
        }
        match self.stage {
            Stage::Compute => self.begin_workgroup(),
            Stage::TessCtrl => self.begin_patch(),
            Stage::Geometry => self.begin_primitive(),
            _ => self.text.line("impl main {"),
        }
        let first = self.input_word();
        self.variables.push(Variable { kind: Kind::WORD, value: first });
        for _ in 0..self.variable_count() {
            let kind = self.any_kind();
            let depth = u32::from(self.has(Features::PRESSURE) || self.one_in(2));
            let value = self.value(kind, depth);
            self.variables.push(Variable { kind, value });
        }
        if self.has(Features::ARRAYS) {
            self.declare_array();
        }
        if self.has(Features::STRUCTS) {
            self.declare_structs();
        }
    }

    fn variable_count(&mut self) -> u32 {
        match self.has(Features::PRESSURE) {
            true if self.gpu.has_private_memory && self.one_in(12) => self.rng.u32(200..300),
            true => self.rng.u32(16..48),
            false => self.rng.u32(1..7),
        }
    }

    /// A barrier does its work only between waves, so some workgroups that have one are of several.
    fn begin_workgroup(&mut self) {
        let is_large = self.has(Features::BARRIERS) && self.one_in(3);
        self.invocations = if is_large { 2 * self.gpu.wave_size + 4 } else { self.pick(&[4, 7, 12]) };
        let has_memory = self.features.intersects(Features::MEMORY | Features::BARRIERS);
        let bytes = if has_memory { 4 * WORDS * self.invocations } else { 0 };
        self.text
            .line(format_args!("workgroup_size: {}\nshared_size: {bytes}\nimpl main {{", self.invocations));
        let id = self.text.load("32x3", "load_local_invocation_id", &[], "");
        self.invocation = self.text.component(32, id, 0);
        if self.has(Features::MEMORY) {
            self.fill_workgroup_memory();
        }
    }

    /// A word that can differ between invocations.
    pub(super) fn input_word(&mut self) -> Name {
        let (zero, component) = (self.text.word(0), self.rng.u32(0..4));
        let integer = |slot| format!("component={component}, dest_type=uint32, io location={slot} slots=1");
        match (self.stage, self.one_in(3)) {
            (Stage::Compute, _) => self.text.with_word("imul", self.invocation, self.rng.u32(..) | 1),
            (Stage::Fragment, true) => self.text.load(
                32,
                "load_input",
                &[zero],
                &format!("base=1, {}", integer("VARYING_SLOT_VAR1")),
            ),
            (Stage::Fragment, false) => self.interpolated_word(zero),
            (Stage::TessCtrl | Stage::TessEval | Stage::Geometry, _) => self.vertex_word(component),
            (_, true) if component == 0 => self.text.load(32, "load_instance_id", &[], ""),
            _ => self.text.load(32, "load_input", &[zero], &integer("VERT_ATTRIB_GENERIC0")),
        }
    }

    /// The bits of a varying, or a texel at it, which can be fetched before the shader starts.
    fn interpolated_word(&mut self, zero: Name) -> Name {
        let weights = self.text.load("32x2", "load_barycentric_pixel", &[], "interp_mode=INTERP_MODE_SMOOTH");
        let indices = format!("component={}, io location=VARYING_SLOT_VAR0 slots=1", self.pick(&[0, 2]));
        let pair = self.text.load("32x2", "load_interpolated_input", &[weights, zero], &indices);
        if self.has(Features::TEXTURES) && self.one_in(2) {
            return self.sample_2d("tex", pair);
        }
        let bits = self.text.component(32, pair, self.rng.u32(0..2));
        self.text.with_word("ushr", bits, 16)
    }

    pub(super) fn end(&mut self) {
        self.give_out_variables();
        if self.stage == Stage::TessCtrl {
            self.end_patch(self.variables[0].value);
        }
        self.text.line("}");
    }

    pub(super) fn give_out_variables(&mut self) {
        let mut words = Vec::new();
        for (place, variable) in self.variables.clone().into_iter().enumerate() {
            let word = self.as_word(variable);
            match words.get_mut(place % WORDS as usize) {
                Some(sum) => *sum = self.text.alu(32, "iadd", &[*sum, word]),
                None => words.push(word),
            }
        }
        // Outputs that are constants, or repeat a value, take other ways out. Every emitted vertex has all its words.
        while words.len() < WORDS as usize && (self.stage == Stage::Geometry || self.one_in(2)) {
            let word = if self.one_in(2) { self.text.word(self.rng.u32(..)) } else { self.pick(&words) };
            words.insert(self.rng.usize(0..=words.len()), word);
        }
        for (words, place) in words.chunks(4).zip(0..) {
            self.give_out(words, place);
        }
        if self.stage == Stage::Geometry {
            self.text.effect("emit_vertex", &[], "");
        }
    }

    fn give_out(&mut self, words: &[Name], place: u32) {
        let vector = self.text.vector(32, words);
        let slot = match self.stage {
            Stage::Compute => {
                let part = self.part_of(self.invocation);
                let sources = [vector, self.handle(SSBOS[0]), self.text.with_word("iadd", part, 16 * place)];
                return self.text.effect("store_ssbo", &sources, "align_mul=16");
            }
            Stage::TessCtrl => return self.store_control_point(vector, place),
            Stage::Fragment => format!("FRAG_RESULT_DATA{place}"),
            _ => ["VARYING_SLOT_POS", "VARYING_SLOT_VAR0"][place as usize].to_owned(),
        };
        let zero = self.text.word(0);
        let indices = format!("base={place}, src_type=uint32, io location={slot} slots=1");
        self.text.effect("store_output", &[vector, zero], &indices);
    }
}
