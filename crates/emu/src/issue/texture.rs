//! cat5: samples, fetches and queries.

use isa::{IndexMode, Opcode, Options, Reg, Round, Type};
use launch::{
    BufferId, Dim, Distance, Lookup, Memory, ResourceKind, ResourceName, Stage, TexelType, Texture,
    TextureId, unpack_pair,
};

use super::cross_lane::word_of;
use super::{Done, Issue};
use crate::activity::Log;
use crate::alu::{f16_to_f32, f32_to_f16};
use crate::machine::Machine;
use crate::wave::{GARBAGE, Row, first_of, lanes_of};

/// What a texture descriptor can stand for.
#[derive(Clone, Copy)]
enum Bound {
    Texture(TextureId),
    Image(TextureId),
    Ssbo(BufferId),
}

fn bound(memory: &mut Memory<'_>, name: ResourceName) -> Bound {
    let other_kind = |memory: &Memory<'_>| {
        name.set?;
        let image = memory.find_texture(ResourceKind::Image, name).map(Bound::Image);
        image.or_else(|| memory.find_buffer(ResourceKind::Ssbo, name).map(Bound::Ssbo))
    };
    let texture = memory.find_texture(ResourceKind::Texture, name).map(Bound::Texture);
    let aliased = |memory: &Memory<'_>| memory.find_buffer(ResourceKind::Texture, name).map(Bound::Ssbo);
    let found = texture.or_else(|| aliased(memory)).or_else(|| other_kind(memory));
    found.unwrap_or_else(|| Bound::Texture(memory.texture(ResourceKind::Texture, name)))
}

/// The two source vectors of one fiber, widened, and handed out in the order that the hardware packs them.
struct Arguments<'a> {
    coords: std::slice::Iter<'a, Row>,
    extra: std::slice::Iter<'a, Row>,
    lane: usize,
    half: bool,
}

impl Arguments<'_> {
    fn float(&self, row: Option<&Row>) -> f32 {
        let word = row.map_or(GARBAGE, |row| word_of(row, self.lane));
        f32::from_bits(if self.half { f16_to_f32(word) } else { word })
    }

    fn integer(&self, row: Option<&Row>) -> i32 {
        let word = row.map_or(GARBAGE, |row| word_of(row, self.lane));
        if self.half { (word as i16).into() } else { word.cast_signed() }
    }

    fn float_coord(&mut self) -> f32 {
        let row = self.coords.next();
        self.float(row)
    }

    fn integer_coord(&mut self) -> i32 {
        let row = self.coords.next();
        self.integer(row)
    }

    fn float_extra(&mut self) -> f32 {
        let row = self.extra.next();
        self.float(row)
    }

    fn integer_extra(&mut self) -> i32 {
        let row = self.extra.next();
        self.integer(row)
    }
}

/// The source vectors of all fibers.
struct Sources {
    coords: Vec<Row>,
    extra: Vec<Row>,
    half: bool,
    /// Each fiber's second texture, if the instruction has one.
    second: Vec<ResourceName>,
}

impl Sources {
    fn of(&self, lane: usize) -> Arguments<'_> {
        Arguments { coords: self.coords.iter(), extra: self.extra.iter(), lane, half: self.half }
    }
}

impl Issue<'_, '_> {
    pub(super) fn texture(&mut self) -> Done {
        use Opcode::*;
        if self.instr.dsts.first().is_none_or(|dst| dst.reg() == Some(Reg::NONE)) {
            return Ok(());
        }
        match self.instr.opcode {
            Dsx | Dsy | DsxPp | DsyPp => self.fine_or_coarse_derivative(),
            QuadBrcst | QuadHoriz | QuadVert | QuadDiag => self.quad_shuffle(),
            BrcstActive => self.cluster_broadcast(),
            RGetPos => {
                self.source(0, 0);
                let sysvals = &self.machine.inputs.sysvals;
                let [x, y] = [0, 1].map(|i| (f32::from_bits(sysvals.get("sample_pos", i)) - 0.5).to_bits());
                self.write_each(|issue, _| issue.to_result([x, y, 0, 0]));
            }
            Isam | Isaml | Isamm => self.access(Self::fetch),
            GetSize | GetBuf | GetInfo => self.access(Self::query),
            Sam | Samb | Saml | Samgq | GetLod | Gather4R | Gather4G | Gather4B | Gather4A => {
                self.access(Self::sample)
            }
            SampleWeighted | BoxFilter | BlockSad | BlockSsd => self.access(Self::process),
            Samgp0 | Samgp1 | Samgp2 | Samgp3 => {
                const FIRST_OF_EACH_QUAD: u128 = u128::MAX / 15;
                self.lanes &= FIRST_OF_EACH_QUAD << (self.instr.opcode as u32 - Samgp0 as u32);
                self.access(Self::sample);
            }
            _ => return Err(self.undefined()),
        }
        Ok(())
    }

    /// A fine derivative is issued twice, and it is the second, with `.p`, that we take to deliver.
    fn fine_or_coarse_derivative(&mut self) {
        if matches!(self.instr.opcode, Opcode::Dsx | Opcode::Dsy) || self.instr.fields.has(Options::PROJECT) {
            self.derivative();
        }
    }

    fn access(&mut self, texel: fn(&mut Self, Bound, &Sources, usize) -> [u32; 4]) {
        let vectors =
            self.instr.srcs.len().saturating_sub(usize::from(self.instr.fields.index_mode != IndexMode::Imm));
        let [coords, extra] =
            [0, 1].map(|source| if source < vectors { self.vector(source) } else { Vec::new() });
        let second = if self.instr.opcode.reads_two_textures() {
            self.second_texture_names(vectors)
        } else {
            Vec::new()
        };
        let sources =
            Sources { coords, extra, second, half: self.instr.srcs.first().is_some_and(|src| src.half) };
        let names = self.texture_names(vectors);
        let mut last = None;
        self.write_each(|issue, lane| {
            let known = last.filter(|&(name, _)| name == names[lane]);
            let (_, resource) = *last.insert(
                known.unwrap_or_else(|| (names[lane], bound(&mut issue.machine.memory, names[lane]))),
            );
            // A run's textures are resident everywhere.
            if issue.instr.fields.has(Options::RESIDENCY) {
                return [0; 4];
            }
            let words = texel(issue, resource, &sources, lane);
            if matches!(resource, Bound::Ssbo(_)) { words } else { issue.to_result(words) }
        });
    }

    /// Each fiber's texture. Samplers are not looked at, since the inputs keep their settings with the texture.
    fn texture_names(&mut self, pair_source: usize) -> Vec<ResourceName> {
        let fields = &self.instr.fields;
        let a1 = fields.has(Options::A1).then(|| self.a1());
        let mut indices = match (fields.index_mode, a1) {
            (IndexMode::Imm, Some(a1)) if !self.gpu.has_sampler_in_a1 => self.wave.registers.splat(a1 >> 3),
            (IndexMode::Imm, _) => self.wave.registers.splat(fields.texture.into()),
            _ => self.vector(pair_source).swap_remove(0),
        };
        self.make_uniform(&mut indices);
        indices.into_iter().map(|index| ResourceName { set: fields.base.map(u32::from), index }).collect()
    }

    /// `a1.x` has its set from bit 13, and its entry from bit 7 unless that is in a register.
    fn second_texture_names(&mut self, indices_source: usize) -> Vec<ResourceName> {
        let a1 = if self.instr.fields.has(Options::A1) { self.a1() } else { 0 };
        let indices = match self.instr.fields.index_mode {
            IndexMode::Imm => self.wave.registers.splat(a1 >> 7 & 0x3f),
            _ => self.vector(indices_source).swap_remove(2),
        };
        indices.into_iter().map(|index| ResourceName::bindless(a1 >> 13 & 0b111, index)).collect()
    }

    /// A box filter divides by the area of its sides, and not by the inverse that it is given.
    fn process(&mut self, resource: Bound, sources: &Sources, lane: usize) -> [u32; 4] {
        let (Bound::Texture(id) | Bound::Image(id)) = resource else { return [GARBAGE; 4] };
        let memory = &mut self.machine.memory;
        let second = sources.second.get(lane).map_or(id, |&name| memory.texture(ResourceKind::Texture, name));
        let (texture, second, mut arguments) = (memory.texels(id), memory.texels(second), sources.of(lane));
        let coord = [(); 2].map(|()| arguments.float_coord());
        let [first_pair, size] = [(); 2].map(|()| unpack_pair(arguments.integer_extra().cast_unsigned()));
        let matched = |distance| {
            texture.match_block(coord.map(|along| along as i32), second, first_pair, size, distance)
        };
        match self.instr.opcode {
            Opcode::BoxFilter => texture.box_filter(coord, first_pair),
            Opcode::BlockSad => matched(Distance::Absolute),
            Opcode::BlockSsd => matched(Distance::Squared),
            _ => texture.weighted_sample(coord, second),
        }
    }

    /// Where the instruction promises that the fibers agree on a descriptor, the first one's is used.
    pub(super) fn make_uniform(&mut self, indices: &mut [u32]) {
        if self.instr.fields.index_mode == IndexMode::Uniform {
            let first = indices[first_of(self.lanes)];
            if lanes_of(self.lanes & !self.wave.fibers.helpers).any(|lane| indices[lane] != first) {
                self.warn(
                    "uniform",
                    format_args!("the fibers disagree on a descriptor that is marked uniform"),
                );
            }
            indices.fill(first);
        }
    }

    fn to_result(&self, words: [u32; 4]) -> [u32; 4] {
        words.map(|word| narrow_texel(word, self.instr.fields.ty))
    }

    fn dimensions(&self) -> usize {
        2 + usize::from(self.instr.fields.has(Options::THREE_D))
    }

    fn offsets(&self, arguments: &mut Arguments<'_>) -> [i32; 3] {
        let count = if self.instr.fields.has(Options::OFFSETS) { self.dimensions() } else { 0 };
        std::array::from_fn(|axis| if axis < count { arguments.integer_extra() } else { 0 })
    }

    fn fetch(&mut self, resource: Bound, sources: &Sources, lane: usize) -> [u32; 4] {
        let (opcode, fields, mut arguments) = (self.instr.opcode, &self.instr.fields, sources.of(lane));
        let id = match resource {
            Bound::Texture(id) | Bound::Image(id) => id,
            Bound::Ssbo(id) => return self.fetch_elements(id, arguments),
        };
        let mut position: [i32; 3] =
            std::array::from_fn(|axis| if axis < self.dimensions() { arguments.integer_coord() } else { 0 });
        if fields.has(Options::ARRAY) {
            position[2] = arguments.integer_coord();
        }
        let mut sample = if opcode == Opcode::Isamm { arguments.integer_coord().cast_unsigned() } else { 0 };
        let offsets = self.offsets(&mut arguments);
        let level = if opcode == Opcode::Isaml { arguments.integer_extra().cast_unsigned() } else { 0 };
        if self.gpu.fetches_by_base_level {
            position[..self.dimensions()]
                .iter_mut()
                .for_each(|along| *along = along.checked_shr(level).unwrap_or(0));
        }
        if !self.gpu.has_isamm {
            // The samples of a texel lie side by side.
            let samples = self.machine.memory.texels(id).sample_count().max(1).cast_signed();
            (position[0], sample) =
                (position[0].div_euclid(samples), position[0].rem_euclid(samples).cast_unsigned());
        }
        let position = std::array::from_fn(|axis| position[axis].wrapping_add(offsets[axis]));
        if let Some(log) = &mut self.machine.log {
            log.touch_texel(id, self.machine.cached.texels(id), position, level);
        }
        let cached = self.machine.cached.texels(id).fetch(position, level, sample);
        cached.unwrap_or_else(|| self.machine.memory.load_texel(id, position, level, sample))
    }

    /// `isam` on an SSBO.
    fn fetch_elements(&mut self, id: BufferId, mut arguments: Arguments<'_>) -> [u32; 4] {
        let fields = &self.instr.fields;
        let first = u64::from(arguments.integer_coord().cast_unsigned().wrapping_add_signed(fields.offset));
        let is_vector = fields.has(Options::VECTOR);
        if !is_vector && arguments.integer_coord() != 0 {
            self.warn("ssbo row", format_args!("an SSBO has only row 0"));
            return [0; 4];
        }
        let bytes = if fields.ty.is_half() && self.gpu.has_16bit_storage { 2 } else { 4 };
        std::array::from_fn(|i| {
            if fields.wrmask >> i & 1 == 0 || i > 0 && !is_vector {
                return 0;
            }
            let offset = (first + i as u64) * u64::from(bytes);
            self.machine.log.iter_mut().for_each(|log| log.touch_buffer(id, offset, bytes));
            // The true memory gives the warning, and the cache the value.
            self.machine.memory.load(id, offset, bytes);
            let word = self.machine.cached.load(id, offset, bytes);
            if bytes == 2 { word } else { narrow_texel(word, fields.ty) }
        })
    }

    fn query(&mut self, resource: Bound, sources: &Sources, lane: usize) -> [u32; 4] {
        let id = match resource {
            Bound::Texture(id) | Bound::Image(id) => id,
            Bound::Ssbo(id) => return [self.machine.memory.size_in_bytes(id) / 4, 1, 1, 1],
        };
        let texture = self.machine.memory.texels(id);
        let short = u32::from(self.gpu.counts_one_short);
        if self.instr.opcode == Opcode::GetInfo {
            return [GARBAGE, GARBAGE, texture.level_count().wrapping_sub(short), texture.sample_count()];
        }
        let level = if self.instr.opcode == Opcode::GetSize { sources.of(lane).integer_coord() } else { 0 };
        let [width, height, depth] = texture.level_size(level.cast_unsigned());
        // A cube image is bound as an array of faces.
        let counts_faces = matches!(resource, Bound::Image(_)) || !self.instr.fields.has(Options::THREE_D);
        let layers = if counts_faces { texture.size[2] } else { texture.layer_count() };
        [width, height, if texture.dim == Dim::D3 { depth } else { 1 }, layers.wrapping_sub(short)]
    }

    /// The point that a fiber samples, with everything but the level.
    fn lookup(&self, arguments: &mut Arguments<'_>) -> Lookup {
        let fields = &self.instr.fields;
        let coord: [f32; 3] =
            std::array::from_fn(|axis| if axis < self.dimensions() { arguments.float_coord() } else { 0.0 });
        let [reference, layer, divisor] = [Options::SHADOW, Options::ARRAY, Options::PROJECT]
            .map(|option| fields.has(option).then(|| arguments.float_coord()));
        let project = |value: f32| divisor.map_or(value, |divisor| value / divisor);
        let rounding = if self.gpu.rounds_array_layers { 0.5 } else { 0.0 };
        Lookup {
            coord: coord.map(project),
            layer: layer.map_or(0, |layer| (layer + rounding) as i32),
            lod: 0.0,
            offset: self.offsets(arguments),
            reference: reference.map(project),
        }
    }

    fn sample(&mut self, resource: Bound, sources: &Sources, lane: usize) -> [u32; 4] {
        use Opcode::*;
        let (Bound::Texture(id) | Bound::Image(id)) = resource else { return [GARBAGE; 4] };
        let (texture, opcode) = (self.machine.cached.texels(id), self.instr.opcode);
        let mut arguments = sources.of(lane);
        let mut lookup = self.lookup(&mut arguments);
        if matches!(opcode, Gather4R | Gather4G | Gather4B | Gather4A) {
            self.machine.log.iter_mut().for_each(|log| log.touch_sample(id, texture, &lookup, true));
            return texture.gather(&lookup, opcode as usize - Gather4R as usize);
        }
        let is_clamped = self.instr.fields.has(Options::LOD_CLAMP);
        if texture.level_count() == 1 && opcode != GetLod && !is_clamped {
            return sample_logged(&mut self.machine.log, id, texture, &lookup);
        }
        lookup.lod = match opcode {
            Saml => arguments.float_extra(),
            Samb => self.implicit_lod(texture, sources, lane) + arguments.float_extra(),
            Sam | GetLod => self.implicit_lod(texture, sources, lane),
            _ => {
                arguments.coords =
                    sources.coords[sources.coords.len().saturating_sub(2 * self.dimensions())..].iter();
                let [ddx, ddy] = [(); 2].map(|()| {
                    std::array::from_fn(
                        |axis| if axis < self.dimensions() { arguments.float_coord() } else { 0.0 },
                    )
                });
                texture.level_of_detail(lookup.coord, ddx, ddy)
            }
        };
        if is_clamped {
            let least = arguments.float_extra();
            // The hardware does not clamp again, and finds nothing beyond the last level.
            if least > texture.level_count().saturating_sub(1) as f32 {
                return [0; 4];
            }
            lookup.lod = lookup.lod.max(least);
        }
        if opcode == GetLod {
            let [clamped, raw] = texture.query_lod(lookup.lod).map(i32::cast_unsigned);
            return [clamped, raw, 0, 0];
        }
        sample_logged(&mut self.machine.log, id, texture, &lookup)
    }

    fn implicit_lod(&self, texture: &Texture, sources: &Sources, lane: usize) -> f32 {
        if !matches!(self.machine.emulator.interface.driver.stage, Stage::Fragment | Stage::Compute) {
            return 0.0;
        }
        quad_lod(texture, lane, |lane| self.lookup(&mut sources.of(lane)).coord)
    }
}

fn sample_logged(log: &mut Option<Log>, id: TextureId, texture: &Texture, lookup: &Lookup) -> [u32; 4] {
    log.iter_mut().for_each(|log| log.touch_sample(id, texture, lookup, false));
    texture.sample(lookup)
}

/// The level of detail from the coarse derivatives over a fiber's quad.
fn quad_lod(texture: &Texture, lane: usize, coord_of: impl Fn(usize) -> [f32; 3]) -> f32 {
    let [corner, right, below] = [0, 1, 2].map(|i| coord_of(lane & !3 | i));
    let towards = |other: [f32; 3]| std::array::from_fn(|axis| other[axis] - corner[axis]);
    texture.level_of_detail(corner, towards(right), towards(below))
}

/// A 32-bit channel as a result of type `ty`. An integer that does not fit is clamped, not cut.
pub(super) fn narrow_texel(word: u32, ty: Type) -> u32 {
    match ty {
        Type::F16 => f32_to_f16(word, Round::Even),
        Type::U16 | Type::U8 => word.min(0xffff),
        Type::S16 => word.cast_signed().clamp(-0x8000, 0x7fff).cast_unsigned() & 0xffff,
        _ => word,
    }
}

/// What the prefetch number `which` gives each fiber, from its barycentric pair.
pub(crate) fn prefetch(machine: &mut Machine<'_>, which: usize, offsets: &[[f32; 2]]) -> Vec<[u32; 4]> {
    let fetch = machine.emulator.program.prefetches[which];
    let index = fetch.texture.into();
    let set = fetch.bindless.then(|| {
        let has_entry = |&set: &u32| {
            machine.memory.find_texture(ResourceKind::Texture, ResourceName::bindless(set, index)).is_some()
        };
        let known = fetch.set.map(u32::from);
        known.or_else(|| (0..machine.emulator.gpu.descriptor_sets).find(has_entry)).unwrap_or(0)
    });
    let id = machine.memory.texture(ResourceKind::Texture, ResourceName { set, index });
    let texture = machine.memory.texels(id);
    let coord_of = |lane: usize| {
        let [s, t] = [0, 1].map(|i| {
            f32::from_bits(machine.varying(u32::from(fetch.location) + i, offsets.get(lane).copied()))
        });
        [s, t, 0.0]
    };
    let ty = match texture.texel_type {
        _ if !fetch.half => Type::U32,
        TexelType::F32 => Type::F16,
        TexelType::I32 => Type::S16,
        TexelType::U32 => Type::U16,
    };
    let sample =
        |lane| Lookup { coord: coord_of(lane), lod: quad_lod(texture, lane, coord_of), ..Lookup::default() };
    let lookups = Vec::from_iter((0..offsets.len()).map(sample));
    let texel =
        |lookup| sample_logged(&mut machine.log, id, texture, lookup).map(|word| narrow_texel(word, ty));
    lookups.iter().map(texel).collect()
}
