//! The handles of resources, and the words of UBOs and push constants.

use isa::Storage;

use super::{Features, Generator, Name};

/// Under Vulkan these are entries of set 0, so no two kinds share a number. Sample inputs take a computed
/// index to reach a few entries on from its base, so the pairs lie well apart.
pub(super) const UBOS: [u32; 2] = [0, 1];
pub(super) const SSBOS: [u32; 2] = [8, 9];
pub(super) const IMAGES: [u32; 2] = [16, 17];
pub(super) const TEXTURES: [u32; 2] = [24, 25];
/// The textures that are not plain 2D.
pub(super) const SHAPED: [u32; 2] = [32, 33];
/// In each UBO and in the push constants.
pub(super) const UNIFORM_WORDS: u32 = 16;

/// One resource of a pair.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub resource: u32,
    /// 0 or 1, to be added.
    pub offset: Option<Name>,
    /// Whether the invocations may differ in it.
    pub is_divergent: bool,
}

impl Choice {
    /// What an intrinsic's `access` must say of it, if anything, besides `other` flags.
    pub fn access(self, other: &[&str]) -> String {
        let flags = [other, if self.is_divergent { &["non-uniform"] } else { &[] }].concat();
        if flags.is_empty() { "access=none".to_owned() } else { format!("access={}", flags.join("|")) }
    }
}

impl Generator {
    /// GL numbers each kind of resource from 0.
    pub(super) fn slot(&self, resource: u32) -> u32 {
        let first_of_kind =
            [UBOS[0], SSBOS[0], IMAGES[0], TEXTURES[0]].into_iter().rfind(|&first| first <= resource);
        resource - first_of_kind.filter(|_| !self.has(Features::VULKAN)).unwrap_or(0)
    }

    pub(super) fn handle(&mut self, resource: u32) -> Name {
        self.handle_of(Choice { resource, offset: None, is_divergent: false })
    }

    /// Only Vulkan lets the invocations differ in their choice.
    pub(super) fn choose(&mut self, pair: [u32; 2]) -> Choice {
        let can_compute =
            self.has(Features::HANDLES) && (pair != IMAGES || self.gpu.storage == Storage::ByDescriptor);
        if !can_compute || !self.one_in(3) {
            return Choice { resource: self.pick(&pair), offset: None, is_divergent: false };
        }
        let is_divergent = self.has(Features::VULKAN) && !self.is_uniform && self.one_in(2);
        let was_uniform = std::mem::replace(&mut self.is_uniform, !is_divergent);
        let word = self.word(0);
        self.is_uniform = was_uniform;
        Choice { resource: pair[0], offset: Some(self.text.with_word("iand", word, 1)), is_divergent }
    }

    pub(super) fn handle_of(&mut self, choice: Choice) -> Name {
        let first = self.slot(choice.resource);
        let slot = match choice.offset {
            Some(offset) => self.text.with_word("iadd", offset, first),
            None => self.text.word(first),
        };
        if self.has(Features::VULKAN) {
            self.text.load(32, "bindless_resource_ir3", &[slot], "desc_set=0")
        } else {
            slot
        }
    }

    /// A word of a UBO or of the push constants. A few are picked by an index that need not be uniform.
    pub(super) fn uniform_word(&mut self) -> Name {
        let is_indexed = self.one_in(8);
        let (offset, range) = if is_indexed {
            let index = self.index(UNIFORM_WORDS);
            (self.text.with_word("ishl", index, 2), format!("range={}", 4 * UNIFORM_WORDS))
        } else {
            let offset = 4 * self.rng.u32(0..UNIFORM_WORDS);
            (self.text.word(offset), format!("range_base={offset}, range=4"))
        };
        if self.has(Features::VULKAN) && self.one_in(3) {
            let indices = format!("range={}, align_mul=4", 4 * UNIFORM_WORDS);
            return self.text.load(32, "load_push_constant", &[offset], &indices);
        }
        let ubo = self.choose(UBOS);
        let sources = [self.handle_of(ubo), offset];
        self.text.load(32, "load_ubo", &sources, &format!("{}, align_mul=4, {range}", ubo.access(&[])))
    }

    /// The address of the first SSBO, which follows the other words of the last UBO.
    pub(super) fn pointer(&mut self) -> Name {
        let sources = [self.handle(UBOS[1]), self.text.word(4 * UNIFORM_WORDS)];
        let indices = format!("align_mul=8, range_base={}, range=8", 4 * UNIFORM_WORDS);
        let halves = self.text.load("32x2", "load_ubo", &sources, &indices);
        self.text.alu(64, "pack_64_2x32", &[halves])
    }
}
