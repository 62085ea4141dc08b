//! Makes and varies inputs for a search, in the manner of a coverage-guided fuzzer that knows each word's type.
//!
//! Unlike the samples that a seed stands for, what comes out here may change from one release to the next.

use launch::{Driver, Inputs, Overrun, ResourceKind, Slot, TexelType};

use super::needs::Needs;
use super::numbers::Numbers;
use super::style::Style;
use super::usage::Usage;
use super::{PICTURE_SIZE, Sampling, point_at_buffers, sample_inputs};
use crate::*;

/// With the fragment's own quad, these fill a wave of 64.
const QUADS: usize = 15;
/// A shader that fetches the texel at its own place stays within the sample textures.
const NEAR_ORIGIN: u32 = 32;
const MOST_WORDS: usize = 1 << 15;
const MOST_TEXELS: u32 = 1 << 13;

/// A word that one side of a comparison was, and one that would have made it come out otherwise.
#[derive(Clone, Copy, Debug)]
pub struct Substitution {
    pub from: u32,
    pub to: u32,
}

pub struct Explorer {
    stage: Stage,
    needs: Needs,
    numbers: Numbers,
    /// Has all resources, at the sizes that runs have asked for so far.
    template: Inputs,
    /// By buffer of the template: how each word is used.
    usages: Vec<Vec<Usage>>,
}

/// A run of input words, with how each is used.
struct Region<'a> {
    data: &'a mut [u32],
    usage: std::borrow::Cow<'a, [Usage]>,
}

impl Region<'_> {
    /// The words that may be changed. A pointer must go on pointing to its buffer.
    fn words(&mut self) -> impl Iterator<Item = (&mut u32, Usage)> {
        let words = self.data.iter_mut().zip(self.usage.iter().copied().cycle());
        words.filter(|(_, usage)| !usage.intersects(Usage::POINTER | Usage::POINTER_HIGH)).filter(
            |(word, usage)| {
                !usage.contains(Usage::POINTER_LOW) || **word < launch::Memory::address_of_input(0) as u32
            },
        )
    }
}

impl Explorer {
    /// For a shader that the front end has been over.
    pub fn new(shader: &Shader, driver: &Driver, seed: u64) -> Explorer {
        let sampling = Sampling { seed, edge_values: false };
        let mut template = sample_inputs(shader, driver, sampling);
        point_at_buffers(shader, driver, sampling, &mut template);
        let mut needs = Needs::of(shader, driver);
        // The samples have moved the fragment there if the shader needs that.
        needs.is_near_origin = template.sysvals.frag_coord()[..2].iter().all(|&along| along < 8.0);
        let mut explorer = Explorer {
            stage: shader.info.stage,
            needs,
            numbers: Numbers::new(sampling),
            template,
            usages: Vec::new(),
        };
        explorer.note_usages();
        explorer
    }

    fn note_usages(&mut self) {
        self.usages.resize(self.template.buffers.len(), Vec::new());
        for (buffer, usage) in self.template.buffers.iter().zip(&mut self.usages) {
            let words = self.needs.buffers.get(&(buffer.kind, buffer.descriptor().name));
            let of = |word| words.unwrap_or(&self.needs.global).usage_with_pointers(word);
            usage.extend((usage.len()..buffer.data.len()).map(of));
        }
    }

    /// A number below `limit`, from the same seeded sequence.
    pub fn choose(&mut self, limit: usize) -> usize {
        self.numbers.below(limit as u32) as usize
    }

    fn style(&mut self) -> Style {
        Style::new(&mut self.numbers, self.needs.bound)
    }

    /// Inputs that owe nothing to earlier ones.
    pub fn fresh(&mut self) -> Inputs {
        let (mut inputs, style) = (self.template.clone(), self.style());
        self.redraw(&mut inputs, style, |_| true);
        self.redraw_launch(&mut inputs, style);
        inputs
    }

    /// `parent` with one kind of change.
    pub fn varied(&mut self, parent: &Inputs, substitutions: &[Substitution]) -> Inputs {
        let (mut inputs, style) = (parent.clone(), self.style());
        match self.numbers.below(8) {
            0..3 if !substitutions.is_empty() => {
                let substitution = self.numbers.pick(substitutions);
                if !self.substitute(&mut inputs, substitution) {
                    self.redraw_some(&mut inputs, style);
                }
            }
            3 => self.redraw_launch(&mut inputs, style),
            4 | 5 => return self.with_other_floats(parent),
            _ => self.redraw_some(&mut inputs, style),
        }
        inputs
    }

    /// Whether inputs from elsewhere have the buffers whose words the explorer knows the uses of.
    pub fn can_vary(&self, inputs: &Inputs) -> bool {
        let name = |buffer: &launch::Buffer| (buffer.kind, buffer.descriptor().name);
        inputs.buffers.iter().map(name).eq(self.template.buffers.iter().map(name))
    }

    /// The integers, which mostly set sizes and paths, stay.
    pub fn with_other_floats(&mut self, inputs: &Inputs) -> Inputs {
        let (mut inputs, style) = (inputs.clone(), self.style());
        self.redraw(&mut inputs, style, |usage| !usage.is_integer());
        inputs
    }

    /// Moves each float by about a thousandth, unless it is so round that a shader may test for it.
    pub fn nudged(&mut self, inputs: &Inputs) -> Inputs {
        let mut inputs = inputs.clone();
        for mut region in regions(&self.needs, &self.usages, &mut inputs) {
            for (word, usage) in region.words() {
                let is_float = !usage.intersects(Usage::HALVES | Usage::BITS) && !usage.is_integer();
                if is_float && f32::from_bits(*word).is_normal() && word.trailing_zeros() < 23 {
                    *word ^= self.numbers.below(1 << 14);
                }
            }
        }
        inputs
    }

    fn redraw(&mut self, inputs: &mut Inputs, style: Style, is_wanted: impl Fn(Usage) -> bool) {
        for mut region in regions(&self.needs, &self.usages, inputs) {
            let style = if self.numbers.below(3) == 0 {
                Style::new(&mut self.numbers, self.needs.bound)
            } else {
                style
            };
            for (word, usage) in region.words().filter(|&(_, usage)| is_wanted(usage)) {
                *word = style.word(usage, &mut self.numbers);
            }
        }
    }

    /// A few of the words that the shader is known to use.
    fn redraw_some(&mut self, inputs: &mut Inputs, style: Style) {
        let mut regions = regions(&self.needs, &self.usages, inputs);
        for _ in 0..if regions.is_empty() { 0 } else { 1 + self.numbers.below(4) } {
            // Short regions hold the parameters, so the shorter of two is taken.
            let places = [(); 2].map(|()| self.numbers.below(regions.len() as u32) as usize);
            let place = places.into_iter().min_by_key(|&place| regions[place].data.len()).unwrap_or(0);
            let mut used: Vec<_> = regions[place].words().filter(|(_, usage)| !usage.is_empty()).collect();
            if !used.is_empty() {
                let (word, usage) = used.swap_remove(self.numbers.below(used.len() as u32) as usize);
                *word = style.word(usage, &mut self.numbers);
            }
        }
    }

    /// Where an input is compared as it is, this reaches the other outcome at once.
    fn substitute(&mut self, inputs: &mut Inputs, Substitution { from, to }: Substitution) -> bool {
        let mut regions = regions(&self.needs, &self.usages, inputs);
        let mut found: Vec<Vec<&mut u32>> = Vec::new();
        for region in &mut regions {
            let matches = region.words().filter(|(word, usage)| **word == from && !usage.is_empty());
            found.extend(
                Some(matches.map(|(word, _)| word).collect::<Vec<_>>()).filter(|words| !words.is_empty()),
            );
        }
        if found.is_empty() {
            return false;
        }
        let mut words = found.swap_remove(self.numbers.below(found.len() as u32) as usize);
        // In an array, it is likely to be the first element that was seen.
        let place = if words.len() > 32 { 0 } else { self.numbers.below(words.len() as u32) as usize };
        *words[place] = to;
        true
    }

    /// Which invocations run, their system values, and the lengths of buffers that the shader asks the size of.
    fn redraw_launch(&mut self, inputs: &mut Inputs, style: Style) {
        let numbers = &mut self.numbers;
        match self.stage {
            Stage::Compute => {
                // A large workgroup has several waves of its own.
                let is_alone = numbers.below(8) < if self.needs.bound > 64 { 6 } else { 2 };
                let several = numbers.pick(&[[2, 1, 1], [2, 1, 1], [3, 1, 1], [1, 2, 2], [2, 2, 1]]);
                inputs.workgroups = if is_alone { [1; 3] } else { several };
                for buffer in &mut inputs.buffers {
                    let words = self.needs.buffers.get(&(buffer.kind, buffer.descriptor().name));
                    if words.is_some_and(|words| words.is_measured) && numbers.below(4) != 0 {
                        let most = numbers.pick(&[12, 24, 64]);
                        buffer.data.truncate(4 + 4 * numbers.below(most) as usize);
                    }
                }
            }
            Stage::Fragment => {
                let side = if self.needs.is_near_origin { NEAR_ORIGIN } else { PICTURE_SIZE };
                let [x, y] = [(); 2].map(|()| numbers.below(side) as f32 + 0.5);
                inputs.sysvals.set(
                    "frag_coord",
                    [x, y, numbers.fraction(), 0.5 + numbers.fraction()].map(f32::to_bits),
                );
                inputs.sysvals.set("front_face", [numbers.below(2)]);
                inputs.more_quads =
                    (0..QUADS).map(|_| [(); 2].map(|()| numbers.below(side) as u16)).collect();
                for (&slot, varying) in &mut inputs.varyings {
                    let usage = self.needs.slots.get(&slot).filter(|_| !self.needs.is_flat(slot));
                    let mut slope = |usage: Usage| {
                        if usage.is_float() { style.float(numbers) / side as f32 } else { 0.0 }
                    };
                    [varying.ddx, varying.ddy] =
                        [(); 2].map(|()| usage.copied().unwrap_or_default().map(&mut slope));
                }
            }
            stage => {
                for name in ["vertex_id_zero_base", "instance_id", "primitive_id", "draw_id"] {
                    inputs
                        .sysvals
                        .set(name, [numbers.below(if name == "vertex_id_zero_base" { 8 } else { 3 })]);
                }
                inputs.sysvals.set("user_clip_plane", [(); 32].map(|()| style.float(numbers).to_bits()));
                if stage == Stage::TessEval {
                    inputs
                        .sysvals
                        .set("tess_coord", [(); 2].map(|()| (numbers.below(33) as f32 / 64.0).to_bits()));
                }
            }
        }
    }

    /// Makes room, here and in later inputs, for accesses that went past an end. Says whether it could.
    pub fn enlarge(&mut self, inputs: &mut Inputs, overruns: &[Overrun]) -> bool {
        let mut has_grown = false;
        for overrun in overruns {
            enlarge(&mut self.template, overrun);
            has_grown |= enlarge(inputs, overrun);
        }
        self.note_usages();
        has_grown
    }
}

/// What the resource holds is repeated, which keeps each word's use in arrays of the usual strides.
fn enlarge(inputs: &mut Inputs, &Overrun { kind, name, size }: &Overrun) -> bool {
    let repeat = |data: &mut Vec<u32>, length: usize| {
        let is_longer = length > data.len();
        if is_longer {
            *data = data.iter().copied().cycle().take(length).collect();
        }
        is_longer
    };
    let textures = match kind {
        ResourceKind::Texture => &mut inputs.textures,
        ResourceKind::Image => &mut inputs.images,
        ResourceKind::Ubo | ResourceKind::Ssbo => {
            let length = (size[0] as usize).next_multiple_of(256);
            let mut buffers = inputs.buffers.iter_mut();
            let buffer = buffers.find(|buffer| (buffer.kind, buffer.descriptor().name) == (kind, name));
            return length <= MOST_WORDS && buffer.is_some_and(|buffer| repeat(&mut buffer.data, length));
        }
    };
    let Some(texture) = textures.iter_mut().find(|texture| texture.descriptor().name == name) else {
        return false;
    };
    let axes = if texture.dim == launch::Dim::Cube { 0 } else { texture.dim.coordinates() };
    let grown = [0, 1, 2].map(|axis| texture.size[axis].max(if axis < axes { size[axis] } else { 0 }));
    if grown.into_iter().fold(1, u32::saturating_mul) > MOST_TEXELS {
        return false;
    }
    texture.size = grown;
    let length = texture.words_in_levels(1) as usize;
    repeat(&mut texture.data, length)
}

fn regions<'a>(needs: &'a Needs, usages: &'a [Vec<Usage>], inputs: &'a mut Inputs) -> Vec<Region<'a>> {
    let of_slot = |slot: &Slot, data| Some(Region { data, usage: needs.slots.get(slot)?[..].into() });
    let push_usage =
        (0..inputs.push_constants.len()).map(|word| needs.push_constants.usage_with_pointers(word));
    let mut regions = vec![Region { usage: push_usage.collect(), data: &mut inputs.push_constants }];
    let buffers = inputs.buffers.iter_mut().zip(usages);
    regions.extend(buffers.map(|(buffer, usage)| Region { data: &mut buffer.data, usage: usage.into() }));
    for slots in inputs.vertices.iter_mut().chain([&mut inputs.attributes]) {
        regions.extend(slots.iter_mut().filter_map(|(slot, value)| of_slot(slot, &mut value.0[..])));
    }
    regions.extend(
        inputs.varyings.iter_mut().filter_map(|(slot, varying)| of_slot(slot, &mut varying.value.0[..])),
    );
    regions.extend(inputs.textures.iter_mut().chain(&mut inputs.images).map(|texture| {
        const INDEX: Usage = Usage::INTEGER.union(Usage::INDEX);
        let usage: &[_] = if texture.texel_type == TexelType::F32 { &[Usage::FLOAT] } else { &[INDEX] };
        Region { data: &mut texture.data, usage: usage.into() }
    }));
    regions.retain(|region| !region.data.is_empty());
    regions
}
