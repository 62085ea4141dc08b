//! What a shader can write: a local array, and the invocation's own part of SSBOs, images and workgroup memory.

use super::resources::{IMAGES, SSBOS};
use super::{Features, Generator, Kind, Name, Variable, WORDS};

const IMAGE_INDICES: &str = "image_dim=2D, format=r32_uint";
const ATOMICS: &[&str] = &["iadd", "umax", "imin", "ixor", "xchg"];

#[derive(Clone, Copy)]
pub(super) struct Array {
    bits: u8,
    /// Only every `stride`th element is used, so that a long array is quick to fill.
    stride: u32,
}

/// Where an access goes.
struct Place {
    /// The word for it in the names of the intrinsics.
    memory: &'static str,
    sources: Vec<Name>,
    /// The indices that every access to it has.
    indices: String,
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
        let (buffer, part) = (self.handle(SSBOS[0]), self.part_of(self.invocation));
        for offset in (0..4 * WORDS).step_by(16) {
            let address = self.text.with_word("iadd", part, offset);
            let words = self.text.load("32x4", "load_ssbo", &[buffer, address], "align_mul=16");
            self.text.effect("store_shared", &[words, address], "align_mul=16");
        }
    }

    fn in_workgroup_memory(address: Name) -> Place {
        Place { memory: "shared", sources: vec![address], indices: "base=0".to_owned() }
    }

    fn in_ssbo(&mut self, address: Name) -> Place {
        let buffer = self.choose(SSBOS);
        Place { memory: "ssbo", sources: vec![self.handle_of(buffer), address], indices: buffer.access(&[]) }
    }

    fn behind_pointer(&mut self, offset: Name) -> Place {
        let sources = [self.pointer(), self.text.alu(64, "u2u64", &[offset])];
        Place { memory: "global", sources: vec![self.text.alu(64, "iadd", &sources)], indices: String::new() }
    }

    /// A place for this many words.
    fn place(&mut self, words: u32) -> Place {
        let address = self.own_address(words);
        match self.rng.u32(0..3) {
            0 => Self::in_workgroup_memory(address),
            1 if self.has(Features::GLOBAL) => self.behind_pointer(address),
            _ => self.in_ssbo(address),
        }
    }

    /// A place in the middle of a word, and a size that the GPU can reach there.
    fn narrow_place(&mut self) -> (Place, u8) {
        let word = self.own_address(1);
        let address = self.text.with_word("iadd", word, 2);
        let bits = self.pick(&[16, 16, 8]);
        let place = match () {
            _ if self.has(Features::GLOBAL) && self.one_in(3) => self.behind_pointer(address),
            _ if bits == 16 && self.gpu.has_16bit_storage && self.has(Features::VULKAN) => {
                self.in_ssbo(address)
            }
            _ => Self::in_workgroup_memory(address),
        };
        (place, bits)
    }

    /// One of the invocation's texels.
    fn texel_place(&mut self) -> Place {
        let image = self.choose(IMAGES);
        let column = self.index(2);
        let zero = self.text.word(0);
        let coordinates = self.text.vector(32, &[column, self.invocation, zero, zero]);
        Place {
            memory: if self.has(Features::VULKAN) { "bindless_image" } else { "image" },
            sources: vec![self.handle_of(image), coordinates, zero],
            indices: format!("{IMAGE_INDICES}, {}", image.access(&["coherent"])),
        }
    }

    fn load_from(&mut self, shape: &str, Place { memory, sources, indices }: Place, alignment: u32) -> Name {
        self.text.load(
            shape,
            &format!("load_{memory}"),
            &sources,
            &format!("align_mul={alignment}, {indices}"),
        )
    }

    fn store_to(&mut self, Place { memory, sources, indices }: Place, value: Name, more_indices: &str) {
        let sources = [vec![value], sources].concat();
        self.text.effect(&format!("store_{memory}"), &sources, &format!("{more_indices}, {indices}"));
    }

    pub(super) fn load_memory(&mut self) -> Name {
        match self.rng.u32(0..8) {
            0 => {
                let Place { memory, mut sources, indices } = self.texel_place();
                sources.push(self.text.word(0));
                let indices = format!("{indices}, dest_type=uint32");
                let texel = self.text.load("32x4", &format!("{memory}_load"), &sources, &indices);
                self.text.component(32, texel, 0)
            }
            1 | 2 => self.atomic(),
            3 if self.has(Features::WIDTHS) => {
                let (place, bits) = self.narrow_place();
                let value = self.load_from(&bits.to_string(), place, 2);
                self.as_word(Variable { kind: Kind::Int(bits), value })
            }
            _ => {
                let words = self.rng.u32(1..=4);
                let place = self.place(words);
                let loaded = self.load_from(&format!("32x{words}"), place, 4);
                self.text.component(32, loaded, self.rng.u32(0..words))
            }
        }
    }

    fn atomic(&mut self) -> Name {
        let Place { memory, mut sources, indices } =
            if self.one_in(4) { self.texel_place() } else { self.place(1) };
        let (suffix, op, operands) =
            if self.one_in(4) { ("_swap", "cmpxchg", 2) } else { ("", self.pick(ATOMICS), 1) };
        sources.extend((0..operands).map(|_| self.word(0)));
        self.text.load(
            32,
            &format!("{memory}_atomic{suffix}"),
            &sources,
            &format!("atomic_op={op}, {indices}"),
        )
    }

    pub(super) fn store_memory(&mut self) {
        if self.one_in(6) {
            let Place { memory, mut sources, indices } = self.texel_place();
            let word = self.word(1);
            let [zero, one] = [0, 1].map(|value| self.text.word(value));
            sources.extend([self.text.vector(32, &[word, zero, zero, one]), zero]);
            return self.text.effect(
                &format!("{memory}_store"),
                &sources,
                &format!("{indices}, src_type=uint32"),
            );
        }
        if self.has(Features::WIDTHS) && self.one_in(4) {
            let (place, bits) = self.narrow_place();
            let value = self.value(Kind::Int(bits), 1);
            return self.store_to(place, value, "align_mul=2");
        }
        let words = self.rng.u32(1..=4);
        let parts = Vec::from_iter((0..words).map(|_| self.word(u32::from(words == 1))));
        let place = self.place(words);
        let value = self.text.vector(32, &parts);
        let indices = format!("wrmask={}, align_mul=4", self.rng.u32(1..1 << words));
        self.store_to(place, value, &indices);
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
