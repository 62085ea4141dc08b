//! Lists what a shader reads and writes: which words of which buffers, which textures and which slots.

use std::collections::{BTreeMap, BTreeSet};

use launch::{Driver, Overrun, PushConsts, PushKind, RegionKind, ResourceKind, ResourceName, Shape};

use super::usage::{Usage, Usages};
use crate::*;

/// The most words in a buffer, and the most buffers and textures.
const MAX_WORDS: usize = 1 << 16;
const MAX_RESOURCES: usize = 64;
/// A texture is not made larger for the sake of accesses that span more texels than this.
const MAX_SPAN: u32 = 64 * 64;
/// How many elements an array of unknown length is given, at least.
const ELEMENTS: u32 = 64;
/// How many resources are made where one is picked at run time.
const CHOICES: u32 = 4;

#[derive(Default)]
pub struct Words {
    pub length: usize,
    pub is_only_written: Option<bool>,
    /// Whether the shader asks for its size.
    pub is_measured: bool,
    fixed: BTreeMap<usize, Usage>,
    /// Words read at a variable offset: the period, and the place within it.
    periodic: BTreeMap<(usize, usize), Usage>,
}

impl Words {
    pub fn usage(&self, word: usize) -> Usage {
        let periodic = || {
            self.periodic
                .iter()
                .filter(|((period, place), _)| word % period == *place)
                .map(|entry| *entry.1)
                .collect()
        };
        self.fixed.get(&word).copied().unwrap_or_else(periodic)
    }

    /// The same, where the second word of a pointer that is read whole is marked too.
    pub fn usage_with_pointers(&self, word: usize) -> Usage {
        let follows_pointer =
            word.checked_sub(1).is_some_and(|first| self.usage(first).contains(Usage::POINTER));
        if follows_pointer { Usage::POINTER_HIGH } else { self.usage(word) }
    }

    fn reach(&mut self, end: usize) {
        self.length = self.length.max(end.min(MAX_WORDS).next_multiple_of(4));
    }

    fn note(&mut self, word: usize, usage: Usage) {
        *self.fixed.entry(word).or_default() |= usage;
        self.reach(word.saturating_add(1));
    }
}

#[derive(Clone, Copy)]
pub struct TextureNeed {
    pub shape: Shape,
    pub texel: BaseType,
    pub is_shadow: bool,
    pub is_image: bool,
    /// In texels each way, where the usual size is too small.
    pub least_size: [u32; 3],
}

#[derive(Default)]
pub struct Needs {
    pub buffers: BTreeMap<(ResourceKind, ResourceName), Words>,
    pub push_constants: Words,
    /// What is read through pointers, as if all of them led to one array.
    pub global: Words,
    pub textures: BTreeMap<(ResourceKind, ResourceName), TextureNeed>,
    pub slots: BTreeMap<Slot, [Usage; 4]>,
    /// The slots that are read without interpolation.
    flat: BTreeSet<Slot>,
    /// The number of invocations.
    pub bound: u32,
    /// Whether it reaches into an SSBO, a texture or an image at a place that is no constant.
    pub has_computed_places: bool,
    /// Whether the fragment must lie near the picture's corner, as it fetches the texel at its own place.
    pub is_near_origin: bool,
}

/// The resources that a handle can name.
pub fn resource_names(func: &Function, handle: Value) -> impl Iterator<Item = ResourceName> {
    let first = func.resource_name(handle).unwrap_or_default();
    let bindless = func.intrinsic_of(func.chase(handle).value, IntrinsicOp::BindlessResourceIr3);
    let is_fixed = func.constant(bindless.map_or(handle, |bindless| bindless.srcs[0])).is_some();
    following(first, if is_fixed { 1 } else { 2 * CHOICES })
}

fn following(first: ResourceName, count: u32) -> impl Iterator<Item = ResourceName> {
    (0..count).map(move |i| ResourceName { index: first.index.wrapping_add(i), ..first })
}

impl Needs {
    pub fn of(shader: &Shader, driver: &Driver) -> Self {
        let func = shader.entry();
        let usages = Usages::new(func);
        let mut needs = Self { bound: shader.info.workgroup_invocations(), ..Self::default() };
        for range in &driver.layout.ubo_ranges {
            needs
                .buffer(ResourceKind::Ubo, range.ubo)
                .into_iter()
                .for_each(|words| words.reach(range.end as usize / 4));
        }
        for value in func.values() {
            match &func[value].kind {
                InstKind::Tex(tex) => needs.tex(func, tex),
                InstKind::Intrinsic(intrinsic) => needs.intrinsic(
                    func,
                    driver,
                    intrinsic,
                    &func.channels(value).map(|c| usages.get(c)).collect::<Vec<_>>(),
                    func[value].def,
                ),
                _ => {}
            }
        }
        for own in [driver.consts_ubo, driver.driver_params_ubo].into_iter().flatten() {
            needs.buffers.remove(&(ResourceKind::Ubo, ResourceName::slot(own)));
        }
        needs
    }

    /// Whether a varying must be the same in all pixels. For colours that is up to the variant key.
    pub fn is_flat(&self, slot: Slot) -> bool {
        self.flat.contains(&slot) || (Slot::COL0..Slot::FOGC).contains(&slot)
    }

    /// Makes room for the accesses that a run found none for, and says whether that changed anything.
    pub fn grow(&mut self, &Overrun { kind, name, size }: &Overrun) -> bool {
        if let Some(words) = self.buffers.get_mut(&(kind, name)) {
            let (before, wanted) = (words.length, size[0] as usize);
            words.reach(if wanted <= MAX_WORDS { wanted + wanted / 8 } else { 0 });
            return words.length > before;
        }
        let Some(texture) = self.textures.get_mut(&(kind, name)) else { return false };
        if size.into_iter().fold(1, u32::saturating_mul) > MAX_SPAN {
            return !std::mem::replace(&mut self.is_near_origin, true);
        }
        let before = texture.least_size;
        texture.least_size = [0, 1, 2].map(|axis| before[axis].max(size[axis]));
        texture.least_size != before
    }

    fn buffer(&mut self, kind: ResourceKind, name: ResourceName) -> Option<&mut Words> {
        let has_room = self.buffers.len() < MAX_RESOURCES || self.buffers.contains_key(&(kind, name));
        has_room.then(|| self.buffers.entry((kind, name)).or_default())
    }

    fn texture(&mut self, name: ResourceName, need: TextureNeed) {
        if self.textures.len() < MAX_RESOURCES {
            let known = self
                .textures
                .entry((if need.is_image { ResourceKind::Image } else { ResourceKind::Texture }, name))
                .or_insert(need);
            // A query does not show the type of the texels.
            if known.texel == BaseType::Bool {
                *known = need;
            }
        }
    }

    fn tex(&mut self, func: &Function, tex: &Tex) {
        self.has_computed_places |= !tex.op.needs_sampler() && tex.src(TexSrc::Coord).is_some();
        let need = TextureNeed {
            shape: tex.shape.unwrap_or_default(),
            texel: if tex.src(TexSrc::Coord).is_some() { tex.dest_type.base } else { BaseType::Bool },
            is_shadow: tex.src(TexSrc::Comparator).is_some(),
            least_size: [0; 3],
            is_image: false,
        };
        let second =
            TextureNeed { shape: Shape { array: tex.op == TexOp::SampleWeighted, ..need.shape }, ..need };
        if let Some(handle) = tex.src(TexSrc::Texture2Handle) {
            resource_names(func, handle).for_each(|name| self.texture(name, second));
        }
        let count = if tex.src(TexSrc::TextureOffset).is_some() { CHOICES } else { 1 };
        match tex.src(TexSrc::TextureHandle) {
            Some(handle) => resource_names(func, handle).for_each(|name| self.texture(name, need)),
            None => following(ResourceName::slot(tex.texture_index), count)
                .for_each(|name| self.texture(name, need)),
        }
    }

    fn intrinsic(
        &mut self,
        func: &Function,
        driver: &Driver,
        intrinsic: &Intrinsic,
        usage: &[Usage],
        def: Def,
    ) {
        use IntrinsicOp::*;
        let op = intrinsic.op();
        if let Some(image) = intrinsic.src(Role::Image) {
            let texel = match op {
                _ if op.has(Index::AtomicOp) => BaseType::Uint,
                _ if op.has(Index::SrcType) => intrinsic.src_type().base,
                _ if op.has(Index::DestType) => intrinsic.dest_type().base,
                _ => BaseType::Bool,
            };
            self.has_computed_places = true;
            let shape = Shape { dim: intrinsic.image_dim().into(), array: intrinsic.image_array() };
            resource_names(func, image).for_each(|name| {
                self.texture(
                    name,
                    TextureNeed { shape, texel, is_shadow: false, is_image: true, least_size: [0; 3] },
                )
            });
        } else if let Some(buffer) = intrinsic.src(Role::Buffer) {
            let kind = if op.is(Family::UBO) { ResourceKind::Ubo } else { ResourceKind::Ssbo };
            let is_computed =
                intrinsic.src(Role::Offset).is_some_and(|offset| func.constant(offset).is_none());
            self.has_computed_places |= kind == ResourceKind::Ssbo && is_computed;
            let bound = self.bound;
            for name in resource_names(func, buffer) {
                self.buffer(kind, name)
                    .into_iter()
                    .for_each(|words| note_access(words, func, intrinsic, usage, def, bound));
            }
        } else if intrinsic.src(Role::Address).is_some() {
            let atomic = op.is(Family::ATOMIC).then_some(Usage::INTEGER);
            let pointers = Usage::POINTER | Usage::POINTER_LOW | Usage::POINTER_HIGH;
            *self.global.periodic.entry((1, 0)).or_default() |=
                usage.iter().copied().chain(atomic).collect::<Usage>() - pointers;
        } else if op == LoadPushConstant {
            note_access(&mut self.push_constants, func, intrinsic, usage, def, 0);
        } else if op == LoadConstIr3 {
            let offset = func.constant_u32(intrinsic.srcs[0]);
            let first = offset.unwrap_or(0).wrapping_add_signed(intrinsic.base());
            let reach = if offset.is_some() { usage.len() } else { PushConsts::SHARED_WORDS as usize };
            (0..)
                .zip(usage.iter().cycle().take(reach))
                .for_each(|(i, &usage)| self.const_word(driver, first.wrapping_add(i), usage));
        } else if op.has(Index::Io) && op.io_mode() == Modes::SHADER_IN {
            self.input(func, intrinsic, usage);
        }
    }

    fn input(&mut self, func: &Function, load: &Intrinsic, usage: &[Usage]) {
        let IoSemantics { location, slots, .. } = load.io();
        let offset = load.src(Role::Offset).and_then(|offset| func.constant_u32(offset));
        let offsets = offset.map_or(0..slots.into(), |offset| offset..offset.saturating_add(1));
        for slot in offsets.filter_map(|offset| location.offset(offset)) {
            let is_float = load.op() == IntrinsicOp::LoadInterpolatedInput;
            self.flat.extend((!is_float).then_some(slot));
            let known = self.slots.entry(slot).or_default()[load.component() as usize..].iter_mut();
            known.zip(usage).for_each(|(known, &usage)| {
                *known |= if is_float { Usage::FLOAT } else { usage - Usage::HALVES }
            });
        }
    }

    /// Notes the use of whatever the driver puts in this word of the const file.
    fn const_word(&mut self, driver: &Driver, word: u32, usage: Usage) {
        let within = |first: u32, count: u32| word.checked_sub(first).filter(|&place| place < count);
        let push = match driver.layout.region(RegionKind::PushConsts) {
            _ if driver.push.kind == PushKind::Shared => {
                within(PushConsts::SHARED_FIRST_WORD, PushConsts::SHARED_WORDS)
            }
            region => region.and_then(|region| {
                within(region.first_word(), region.size_vec4.saturating_mul(4))?.checked_add(driver.push.base)
            }),
        };
        push.into_iter().for_each(|place| self.push_constants.note(place as usize, usage));
        for range in &driver.layout.ubo_ranges {
            let place = within(range.offset_vec4.saturating_mul(4), range.size_vec4() * 4);
            if let Some((place, words)) = place.zip(self.buffer(ResourceKind::Ubo, range.ubo)) {
                words.note((range.start / 4 + place) as usize, usage);
            }
        }
    }
}

fn note_access(
    words: &mut Words,
    func: &Function,
    access: &Intrinsic,
    usage: &[Usage],
    def: Def,
    invocations: u32,
) {
    let Some(offset) = access.src(Role::Element).or(access.src(Role::Offset)) else {
        words.is_measured = true;
        return words.reach(ELEMENTS as usize);
    };
    let data = access.src(Role::Value).map_or(def, |value| func[value].def);
    words.is_only_written =
        Some(words.is_only_written.unwrap_or(true) && !def.exists() && access.op().has(Index::WriteMask));
    let bytes = u32::from(data.bit_size / 8);
    let unit = match access.op() {
        IntrinsicOp::LoadUboVec4 | IntrinsicOp::CopyUboToUniformIr3 => 16,
        _ if access.src(Role::Element).is_some() => bytes,
        _ => 1 << access.offset_shift(),
    };
    let skip = if access.op() == IntrinsicOp::CopyUboToUniformIr3 { 0 } else { access.base() };
    let start = |offset: u32| {
        offset.wrapping_add_signed(skip).saturating_mul(unit).saturating_add(access.component() * 4)
    };
    let atomic = if access.op().has(Index::AtomicOp) { Usage::INTEGER } else { Usage::empty() };
    let usages = (0..u32::from(data.components))
        .map(|i| (i * bytes, usage.get(i as usize).copied().unwrap_or_default() | atomic));
    if let Some(first) = func.constant_u32(offset).map(start) {
        return usages.for_each(|(at, usage)| words.note(first.saturating_add(at) as usize / 4, usage));
    }
    let period = access.align_mul().max(unit).clamp(4, 256);
    for (at, usage) in usages {
        let place = (access.align_offset().wrapping_add(start(0)).wrapping_add(at)) % period;
        *words.periodic.entry((period as usize / 4, place as usize / 4)).or_default() |= usage;
    }
    let stride = period.max(bytes * u32::from(data.components));
    let guess = start(least(func, offset.into(), 4)).saturating_add(stride * invocations.max(ELEMENTS));
    let known =
        access.range_base().checked_add(access.range()).filter(|&end| access.range() != 0 && end != u32::MAX);
    words.reach(known.unwrap_or(guess) as usize / 4);
}

/// What an offset is when all that is not constant in it is 0.
fn least(func: &Function, offset: Scalar, depth: u32) -> u32 {
    if let Some(constant) = func.constant_int(offset) {
        return constant.clamp(0, MAX_WORDS as i64) as u32;
    }
    let combined = [AluOp::Iadd, AluOp::Ishl, AluOp::Imul].into_iter().filter(|_| depth > 0).find_map(|op| {
        let [a, b] = func.operands_of(offset, op)?.map(|operand| least(func, operand, depth - 1).into());
        Some(op.evaluate_binary(a, b, 32) as u32)
    });
    combined.unwrap_or(0)
}
