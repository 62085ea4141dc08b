//! The buffers, textures and images of a run while it is going on.

use std::borrow::Cow;
use std::fmt;

use crate::{Alias, Buffer, Contents, Inputs, ResourceKind, ResourceName, RunResult, Texture};

/// Each buffer has this much address space, the first from here on.
const ADDRESS_STRIDE: u64 = 1 << 24;
const MAX_WARNINGS: usize = 32;

/// Stands in for a texture or image that the inputs lack.
static NO_TEXTURE: std::sync::LazyLock<Texture> = std::sync::LazyLock::new(Texture::default);

/// A buffer of a [`Memory`]. One that the inputs lack has no bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BufferId(usize);

/// A texture or image of a [`Memory`]. One that the inputs lack has no texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextureId(usize);

impl BufferId {
    /// It tells buffers apart, and means no more.
    pub fn number(self) -> usize {
        self.0
    }
}

impl TextureId {
    /// It tells textures apart, and means no more.
    pub fn number(self) -> usize {
        self.0
    }
}

const MISSING: usize = usize::MAX;

/// What a run can read and write. An access out of range is a warning: a load gives 0 and a store is dropped.
#[derive(Clone, Debug)]
pub struct Memory<'a> {
    buffers: Vec<Cow<'a, Buffer>>,
    /// The textures, then the images.
    textures: Vec<Cow<'a, Texture>>,
    first_image: usize,
    aliases: Vec<Alias>,
    warnings: Vec<(Subject, String)>,
    stray_accesses: u64,
    overruns: Vec<Overrun>,
    undefined_behaviour: Option<String>,
    /// For each buffer and each texture, the words that have been stored to.
    written_words: Vec<Vec<bool>>,
    written_texels: Vec<Vec<bool>>,
}

/// The size that a resource would need for the accesses that went past its end: in words, or in texels each way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Overrun {
    pub kind: ResourceKind,
    pub name: ResourceName,
    pub size: [u32; 3],
}

/// What a warning is about; each subject is reported once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Subject {
    Unbound(ResourceKind, ResourceName),
    Buffer(BufferId),
    Texture(TextureId),
    Other(&'static str),
}

impl<'a> Memory<'a> {
    pub fn new(inputs: &'a Inputs) -> Self {
        Memory {
            buffers: inputs.buffers.iter().map(Cow::Borrowed).collect(),
            textures: inputs.textures.iter().chain(&inputs.images).map(Cow::Borrowed).collect(),
            first_image: inputs.textures.len(),
            aliases: Vec::new(),
            warnings: Vec::new(),
            stray_accesses: 0,
            overruns: Vec::new(),
            undefined_behaviour: None,
            written_words: vec![Vec::new(); inputs.buffers.len()],
            written_texels: vec![Vec::new(); inputs.textures.len() + inputs.images.len()],
        }
    }

    /// Lets code use other names for resources than the inputs do.
    pub fn add_aliases(&mut self, aliases: &[Alias]) {
        self.aliases.extend_from_slice(aliases);
    }

    /// Binds a buffer of the driver's own. It hides any of the inputs' with that name, and is no part of the result.
    pub fn bind(&mut self, buffer: Buffer) -> BufferId {
        self.aliases.retain(|alias| (alias.kind, alias.name) != (buffer.kind, buffer.descriptor().name));
        self.buffers.push(Cow::Owned(buffer));
        BufferId(self.buffers.len() - 1)
    }

    fn resolve(&self, kind: ResourceKind, name: ResourceName) -> (ResourceKind, ResourceName) {
        let alias = self.aliases.iter().find(|alias| (alias.kind, alias.name) == (kind, name));
        alias.map_or((kind, name), |alias| (alias.target_kind, alias.target))
    }

    pub fn find_buffer(&self, kind: ResourceKind, name: ResourceName) -> Option<BufferId> {
        let (kind, name) = self.resolve(kind, name);
        self.buffers
            .iter()
            .rposition(|buffer| buffer.kind == kind && buffer.descriptor().answers_to(name))
            .map(BufferId)
    }

    pub fn find_texture(&self, kind: ResourceKind, name: ResourceName) -> Option<TextureId> {
        let (kind, name) = self.resolve(kind, name);
        let mut places = match kind {
            ResourceKind::Texture => 0..self.first_image,
            ResourceKind::Image => self.first_image..self.textures.len(),
            ResourceKind::Ubo | ResourceKind::Ssbo => return None,
        };
        places.find(|&place| self.textures[place].descriptor().answers_to(name)).map(TextureId)
    }

    /// Like [`Self::find_buffer`], but gives an empty buffer and a warning if there is none.
    pub fn buffer(&mut self, kind: ResourceKind, name: ResourceName) -> BufferId {
        self.find_buffer(kind, name).unwrap_or_else(|| BufferId(self.unbound(kind, name)))
    }

    /// Like [`Self::find_texture`], but gives an empty texture and a warning if there is none.
    pub fn texture(&mut self, kind: ResourceKind, name: ResourceName) -> TextureId {
        self.find_texture(kind, name).unwrap_or_else(|| TextureId(self.unbound(kind, name)))
    }

    fn unbound(&mut self, kind: ResourceKind, name: ResourceName) -> usize {
        self.report(
            Subject::Unbound(kind, name),
            format_args!("the inputs have no {kind} {name}, so it reads as 0"),
        );
        MISSING
    }

    /// A buffer's contents, for reading without warnings.
    pub fn words(&self, id: BufferId) -> &[u32] {
        self.buffers.get(id.0).map_or(&[], |buffer| &buffer.data)
    }

    pub fn size_in_bytes(&self, id: BufferId) -> u32 {
        self.words(id).len() as u32 * 4
    }

    /// Reads 1, 2 or 4 bytes. The offset is rounded down to a multiple of the size.
    pub fn load(&mut self, id: BufferId, offset: u64, bytes: u32) -> u32 {
        let (index, shift, mask) = field(offset, bytes);
        match self.words(id).get(index) {
            Some(word) => word >> shift & mask,
            None => self.out_of_range(id, offset, "load"),
        }
    }

    /// Writes the low 1, 2 or 4 bytes of `value`.
    pub fn store(&mut self, id: BufferId, offset: u64, bytes: u32, value: u32) {
        let (index, shift, mask) = field(offset, bytes);
        match self.buffers.get_mut(id.0).and_then(|buffer| buffer.to_mut().data.get_mut(index)) {
            Some(word) => {
                *word = *word & !(mask << shift) | (value & mask) << shift;
                self.written_words
                    .get_mut(id.0)
                    .into_iter()
                    .for_each(|written| mark(written, index..index + 1));
            }
            None => _ = self.out_of_range(id, offset, "store"),
        }
    }

    fn out_of_range(&mut self, id: BufferId, offset: u64, access: &str) -> u32 {
        if let Some(buffer) = self.buffers.get(id.0) {
            let (kind, name, size) = (buffer.kind, buffer.descriptor().name, self.size_in_bytes(id));
            let message =
                format_args!("a {access} at byte {offset} of {kind} {name} is beyond its {size} bytes");
            self.report(Subject::Buffer(id), message);
            self.note_overrun(kind, name, [u32::try_from(offset / 4 + 1).unwrap_or(u32::MAX), 1, 1]);
        }
        0
    }

    /// The global address of a buffer: 16 MB for the first of the inputs, 32 MB for the second, and so on.
    pub fn address_of(&self, id: BufferId) -> u64 {
        if id.0 == MISSING { 0 } else { Self::address_of_input(id.0) }
    }

    /// The same, by a buffer's place among the inputs.
    pub fn address_of_input(place: usize) -> u64 {
        (place as u64 + 1) * ADDRESS_STRIDE
    }

    /// The buffer that a global address points into, and the offset there.
    pub fn at_address(&mut self, address: u64) -> (BufferId, u64) {
        let place = usize::try_from(address / ADDRESS_STRIDE).ok().and_then(|n| n.checked_sub(1));
        let place = place.filter(|&place| place < self.buffers.len()).unwrap_or_else(|| {
            self.warn("global", format_args!("no buffer lies at global address {address:#x}"));
            MISSING
        });
        (BufferId(place), address % ADDRESS_STRIDE)
    }

    /// A texture or image, for sampling and for its size.
    pub fn texels(&self, id: TextureId) -> &Texture {
        self.textures.get(id.0).map_or(&NO_TEXTURE, |texture| texture)
    }

    /// The texel at column, row and layer.
    pub fn load_texel(&mut self, id: TextureId, position: [i32; 3], level: u32, sample: u32) -> [u32; 4] {
        self.texels(id).fetch(position, level, sample).unwrap_or_else(|| {
            self.outside(id, position, "load");
            [0; 4]
        })
    }

    /// Writes the first channels of a texel.
    pub fn store_texel(&mut self, id: TextureId, position: [i32; 3], sample: u32, channels: &[u32]) {
        let image = self.texels(id);
        let Some(first) = image.word_index(position, 0, sample).filter(|first| first + 4 <= image.data.len())
        else {
            return self.outside(id, position, "store");
        };
        let words = first..first + channels.len().min(4);
        self.textures[id.0].to_mut().data[words.clone()].copy_from_slice(&channels[..words.len()]);
        mark(&mut self.written_texels[id.0], words);
    }

    fn outside(&mut self, id: TextureId, position: [i32; 3], access: &str) {
        if let Some(texture) = self.textures.get(id.0) {
            let kind = if id.0 < self.first_image { ResourceKind::Texture } else { ResourceKind::Image };
            let (name, size) = (texture.descriptor().name, texture.size);
            let message =
                format_args!("a {access} at {position:?} is outside {kind} {name}, of size {size:?}");
            self.report(Subject::Texture(id), message);
            self.note_overrun(kind, name, position.map(|along| along.max(0).cast_unsigned() + 1));
        }
    }

    fn note_overrun(&mut self, kind: ResourceKind, name: ResourceName, size: [u32; 3]) {
        match self.overruns.iter_mut().find(|known| (known.kind, known.name) == (kind, name)) {
            Some(known) => known.size = [0, 1, 2].map(|axis| known.size[axis].max(size[axis])),
            None => self.overruns.push(Overrun { kind, name, size }),
        }
    }

    pub fn overruns(&self) -> &[Overrun] {
        &self.overruns
    }

    /// Adds a warning about a stray access, unless there is one with this `topic`.
    pub fn warn(&mut self, topic: &'static str, message: fmt::Arguments<'_>) {
        self.report(Subject::Other(topic), message);
    }

    fn report(&mut self, subject: Subject, message: fmt::Arguments<'_>) {
        self.stray_accesses += 1;
        let is_defined = match subject {
            Subject::Buffer(id) => self.buffers[id.0].kind == ResourceKind::Ssbo,
            Subject::Texture(_) => true,
            Subject::Unbound(..) | Subject::Other(_) => false,
        };
        if !is_defined {
            self.undefined_behaviour.get_or_insert_with(|| message.to_string());
        }
        if self.warnings.len() < MAX_WARNINGS && self.warnings.iter().all(|(known, _)| *known != subject) {
            self.warnings.push((subject, message.to_string()));
        }
    }

    /// How many accesses have missed so far, whether or not each got a warning of its own.
    pub fn stray_accesses(&self) -> u64 {
        self.stray_accesses
    }

    /// A result with the SSBOs, the images and the warnings; the engine fills in the rest.
    pub fn into_result(self) -> RunResult {
        let contents =
            |name: ResourceName, data, written| Contents { index: name.index, set: name.set, data, written };
        // The driver's own buffers come last, and have no record of stores.
        let buffers = self.buffers.into_iter().zip(self.written_words);
        let ssbos = buffers.filter(|(buffer, _)| buffer.kind == ResourceKind::Ssbo);
        let images = self.textures.into_iter().zip(self.written_texels).skip(self.first_image);
        RunResult {
            buffers: ssbos
                .map(|(ssbo, written)| contents(ssbo.descriptor().name, ssbo.into_owned().data, written))
                .collect(),
            images: images
                .map(|(image, written)| contents(image.descriptor().name, image.into_owned().data, written))
                .collect(),
            undefined_behaviour: self.undefined_behaviour,
            overruns: self.overruns,
            warnings: self.warnings.into_iter().map(|(_, message)| message).collect(),
            ..RunResult::default()
        }
    }
}

fn mark(written: &mut Vec<bool>, words: std::ops::Range<usize>) {
    written.resize(written.len().max(words.end), false);
    written[words].fill(true);
}

/// The word, shift and mask of an access. A byte offset has 32 bits, also where code counts in larger units.
fn field(offset: u64, bytes: u32) -> (usize, u32, u32) {
    let bytes = bytes.clamp(1, 4);
    let shift = (offset % 4) as u32 / bytes * bytes * 8;
    (offset as u32 as usize / 4, shift, u32::MAX >> (32 - 8 * bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn inputs() -> Inputs {
        let json =
            r#"{"buffers": [{"kind": "ssbo", "index": 4, "set": 1, "slots": 2, "data": ["0x44332211", 0]}]}"#;
        Inputs::from_json(json).unwrap()
    }

    #[test]
    fn narrow_accesses_leave_their_neighbours_alone() {
        let inputs = inputs();
        let mut memory = Memory::new(&inputs);
        let ssbo = memory.buffer(ResourceKind::Ssbo, ResourceName::bindless(1, 5));
        assert_eq!(memory.load(ssbo, 2, 2), 0x4433);
        let (same, offset) = memory.at_address(memory.address_of(ssbo) + 1);
        memory.store(same, offset, 1, 0xabcd);
        assert_eq!(memory.into_result().buffers[0].data, [0x4433_cd11, 0]);
    }

    #[test]
    fn stray_accesses_warn_once_for_each_resource() {
        let inputs = inputs();
        let mut memory = Memory::new(&inputs);
        let ssbo = memory.buffer(ResourceKind::Ssbo, ResourceName::bindless(1, 4));
        memory.store(ssbo, 8, 4, 7);
        assert_eq!(memory.load(ssbo, 8, 4), 0);
        let missing = memory.buffer(ResourceKind::Ubo, ResourceName::slot(0));
        assert_eq!(memory.load(missing, 0, 4), 0);
        let expected = [
            "a store at byte 8 of SSBO 4 of set 1 is beyond its 8 bytes",
            "the inputs have no UBO 0, so it reads as 0",
        ];
        assert_eq!(memory.into_result().warnings, expected);
    }
}
