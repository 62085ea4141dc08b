//! What a shader can write: a local array, and the invocation's own part of an SSBO, an image and workgroup memory.

use super::resources::{IMAGE, SSBO};
use super::{Features, Generator, Kind, Name, Variable, WORDS};

const IMAGE_INDICES: &str = "image_dim=2D, format=r32_uint";
const ATOMICS: &[&str] = &["iadd", "umax", "imin", "ixor", "xchg"];

#[derive(Clone, Copy)]
pub(super) struct Array {
    bits: u8,
    /// Only every `stride`th element is used, so that a long array is quick to fill.
    stride: u32,
}

impl Array {
    fn element_type(self) -> &'static str {
        if self.bits == 16 { "uint16_t" } else { "uint" }
    }

    fn full_type(self) -> String {
        format!("{}[{}]", self.element_type(), WORDS * self.stride)
    }
}

impl Generator {
    pub(super) fn declare_array(&mut self) {
        let bits = self.word_or_half();
        let array =
            Array { bits, stride: if self.gpu.has_private_memory { self.pick(&[1, 1, 20]) } else { 1 } };
        self.text.line(format_args!("decl_var {} table", array.full_type()));
        for index in 0..WORDS {
            let index = self.text.word(index);
            let sources = [self.element(array, index), self.value(Kind::Int(bits), 0)];
            self.text.effect("store_deref", &sources, "");
        }
        self.array = Some(array);
    }

    fn element(&mut self, array: Array, index: Name) -> Name {
        let index = if array.stride == 1 { index } else { self.text.with_word("imul", index, array.stride) };
        let table =
            self.text.define(32, format_args!("deref_var &table (function_temp {})", array.full_type()));
        self.text.define(
            32,
            format_args!("deref_array &(*{table})[{index}] (function_temp {})", array.element_type()),
        )
    }

    pub(super) fn load_element(&mut self) -> Option<Name> {
        let (array, index) = (self.array?, self.index(WORDS));
        let element = self.element(array, index);
        let value = self.text.load(array.bits, "load_deref", &[element], "");
        Some(self.as_word(Variable { kind: Kind::Int(array.bits), value }))
    }

    pub(super) fn store_element(&mut self) {
        let Some(array) = self.array else { return };
        let index = self.index(WORDS);
        let sources = [self.element(array, index), self.value(Kind::Int(array.bits), 1)];
        self.text.effect("store_deref", &sources, "");
    }

    /// The first byte of an invocation's part.
    pub(super) fn part_of(&mut self, invocation: Name) -> Name {
        self.text.with_word("imul", invocation, 4 * WORDS)
    }

    /// A place in the invocation's own part that has room for this many words.
    fn own_address(&mut self, words: u32) -> Name {
        let index = self.index(if words == 1 { WORDS } else { WORDS / 2 });
        let sources = [self.part_of(self.invocation), self.text.with_word("ishl", index, 2)];
        self.text.alu(32, "iadd", &sources)
    }

    /// Workgroup memory starts as a copy of the SSBO.
    pub(super) fn fill_workgroup_memory(&mut self) {
        let (buffer, part) = (self.handle(SSBO), self.part_of(self.invocation));
        for offset in (0..4 * WORDS).step_by(16) {
            let address = self.text.with_word("iadd", part, offset);
            let words = self.text.load("32x4", "load_ssbo", &[buffer, address], "align_mul=16");
            self.text.effect("store_shared", &[words, address], "align_mul=16");
        }
    }

    /// The intrinsics' suffix, and the sources that name a place for this many words.
    fn place(&mut self, words: u32) -> (&'static str, Vec<Name>) {
        let address = self.own_address(words);
        if self.one_in(2) { ("shared", vec![address]) } else { ("ssbo", vec![self.handle(SSBO), address]) }
    }

    /// A place in the middle of a word, and a size that the GPU can reach there.
    fn narrow_place(&mut self) -> (&'static str, Vec<Name>, u8) {
        let word = self.own_address(1);
        let (address, bits) = (self.text.with_word("iadd", word, 2), self.pick(&[16, 16, 8]));
        if bits == 16 && self.gpu.has_16bit_storage && self.has(Features::VULKAN) {
            ("ssbo", vec![self.handle(SSBO), address], bits)
        } else {
            ("shared", vec![address], bits)
        }
    }

    /// The intrinsics' prefix, and the sources that name one of the invocation's texels.
    fn texel_place(&mut self) -> (&'static str, Vec<Name>) {
        let (image, column, zero) = (self.handle(IMAGE), self.index(2), self.text.word(0));
        let coordinates = self.text.vector(32, &[column, self.invocation, zero, zero]);
        (if self.has(Features::VULKAN) { "bindless_image" } else { "image" }, vec![image, coordinates, zero])
    }

    pub(super) fn load_memory(&mut self) -> Name {
        match self.rng.u32(0..8) {
            0 => {
                let (family, mut sources) = self.texel_place();
                sources.push(sources[2]);
                let indices = format!("{IMAGE_INDICES}, access=coherent, dest_type=uint32");
                let texel = self.text.load("32x4", &format!("{family}_load"), &sources, &indices);
                self.text.component(32, texel, 0)
            }
            1 | 2 => self.atomic(),
            3 if self.has(Features::WIDTHS) => {
                let (memory, sources, bits) = self.narrow_place();
                let value = self.text.load(bits, &format!("load_{memory}"), &sources, "align_mul=2");
                self.as_word(Variable { kind: Kind::Int(bits), value })
            }
            _ => {
                let words = self.rng.u32(1..=4);
                let (memory, sources) = self.place(words);
                let loaded = self.text.load(
                    format_args!("32x{words}"),
                    &format!("load_{memory}"),
                    &sources,
                    "align_mul=4",
                );
                self.text.component(32, loaded, self.rng.u32(0..words))
            }
        }
    }

    fn atomic(&mut self) -> Name {
        let is_image = self.one_in(4);
        let (family, mut sources) = if is_image { self.texel_place() } else { self.place(1) };
        let (suffix, op, operands) =
            if self.one_in(4) { ("_swap", "cmpxchg", 2) } else { ("", self.pick(ATOMICS), 1) };
        sources.extend((0..operands).map(|_| self.word(0)));
        let indices = format!("atomic_op={op}, {}", if is_image { IMAGE_INDICES } else { "" });
        self.text.load(32, &format!("{family}_atomic{suffix}"), &sources, &indices)
    }

    pub(super) fn store_memory(&mut self) {
        if self.one_in(6) {
            let ((family, mut sources), word) = (self.texel_place(), self.word(1));
            let [zero, one] = [0, 1].map(|value| self.text.word(value));
            sources.extend([self.text.vector(32, &[word, zero, zero, one]), zero]);
            let indices = format!("{IMAGE_INDICES}, access=coherent, src_type=uint32");
            return self.text.effect(&format!("{family}_store"), &sources, &indices);
        }
        if self.has(Features::WIDTHS) && self.one_in(4) {
            let (memory, mut sources, bits) = self.narrow_place();
            sources.insert(0, self.value(Kind::Int(bits), 1));
            return self.text.effect(&format!("store_{memory}"), &sources, "align_mul=2");
        }
        let words = self.rng.u32(1..=4);
        let parts = Vec::from_iter((0..words).map(|_| self.word(u32::from(words == 1))));
        let (memory, mut sources) = self.place(words);
        sources.insert(0, self.text.vector(32, &parts));
        let indices = format!("wrmask={}, align_mul=4", self.rng.u32(1..1 << words));
        self.text.effect(&format!("store_{memory}"), &sources, &indices);
    }

    /// Between two barriers, each invocation reads the part of the one at the other end of the workgroup.
    pub(super) fn exchange(&mut self) {
        const BARRIER: &str =
            "execution_scope=WORKGROUP, memory_scope=WORKGROUP, mem_semantics=ACQ|REL, mem_modes=shared";
        let sources = [self.word(1), self.part_of(self.invocation)];
        self.text.effect("store_shared", &sources, "align_mul=4");
        self.text.effect("barrier", &[], BARRIER);
        let last = self.text.word(self.invocations - 1);
        let other = self.text.alu(32, "isub", &[last, self.invocation]);
        let part = self.part_of(other);
        let value = self.text.load(32, "load_shared", &[part], "align_mul=4");
        self.accumulate(Variable { kind: Kind::WORD, value });
        self.text.effect("barrier", &[], BARRIER);
    }
}
