//! Makes inputs for a shader from what it reads, so that any paste can be run at once.
//!
//! Links hold a seed in the place of its inputs, so what [`sample_inputs`] gives for a seed must never change.

mod explore;
mod needs;
mod numbers;
mod pointers;
mod style;
mod test_card;
mod usage;

use launch::{Buffer, Driver, Inputs, ResourceKind, Varying, Vec4};

pub use self::explore::{Explorer, Substitution};
pub use self::needs::resource_names;
use self::needs::{Needs, Words};
use self::numbers::Numbers;
pub use self::pointers::point_at_buffers;
use self::usage::Usage;
use crate::*;

/// The side of the picture over which sample varyings run from 0 to 1.
pub const PICTURE_SIZE: u32 = 256;

/// Where places are worked out at run time, short runs show how large the resources must be.
const TRIAL_RUNS: u32 = 3;
const TRIAL_BUDGET: u64 = 10_000;

/// Which inputs to make.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sampling {
    pub seed: u64,
    /// Mixes in zeros, infinities, NaNs and extreme integers. Indices and loop bounds stay small.
    pub edge_values: bool,
}

/// Inputs for a shader that the front end has been over. `driver` says what its const file holds.
pub fn sample_inputs(shader: &Shader, driver: &Driver, sampling: Sampling) -> Inputs {
    let mut needs = Needs::of(shader, driver);
    let mut inputs = make(shader, &needs, sampling);
    for _ in 0..if needs.has_computed_places { TRIAL_RUNS } else { 0 } {
        let overruns = crate::interp::overruns(shader, &inputs, driver, TRIAL_BUDGET);
        if overruns.iter().filter(|overrun| needs.grow(overrun)).count() == 0 {
            break;
        }
        inputs = make(shader, &needs, sampling);
    }
    inputs
}

fn make(shader: &Shader, needs: &Needs, sampling: Sampling) -> Inputs {
    let stage = shader.info.stage;
    let mut numbers = Numbers::new(sampling);
    let mut inputs = Inputs::default();
    let constants =
        Filler { has_matrices: !matches!(stage, Stage::Fragment | Stage::Compute), bound: needs.bound };
    for (&(kind, name), words) in &needs.buffers {
        let filler =
            if kind == ResourceKind::Ubo { constants } else { Filler { has_matrices: false, ..constants } };
        inputs.buffers.push(Buffer::new(kind, name, filler.fill(words, &mut numbers)));
    }
    inputs.push_constants = constants.fill(&needs.push_constants, &mut numbers);
    for (&(kind, name), &need) in &needs.textures {
        let list = if kind == ResourceKind::Image { &mut inputs.images } else { &mut inputs.textures };
        list.push(test_card::texture(name, need, &mut numbers));
    }
    match stage {
        Stage::Fragment => fragment(&mut inputs, needs, &mut numbers, sampling.seed),
        Stage::Vertex => {
            inputs.attributes =
                needs.slots.iter().map(|(&slot, usage)| (slot, vertex_input(usage, &mut numbers))).collect()
        }
        Stage::Compute => {}
        _ => {
            let mut vertex = || {
                needs.slots.iter().map(|(&slot, usage)| (slot, vertex_input(usage, &mut numbers))).collect()
            };
            // A patch has enough vertices for a quad, and one for each of a control shader's invocations.
            let count = if stage == Stage::Geometry {
                shader.info.geometry.input_vertices.clamp(1, 6)
            } else {
                shader.info.tessellation.output_vertices.clamp(4, 32)
            };
            inputs.vertices = (0..count).map(|_| vertex()).collect();
            inputs.sysvals.set("patch_vertices_in", [count]);
            inputs.varyings =
                inputs.vertices[0].iter().map(|(&slot, value)| (slot, Varying::constant(value.0))).collect();
        }
    }
    if stage == Stage::Vertex && sampling.seed != 0 {
        ["vertex_id_zero_base", "instance_id"]
            .iter()
            .for_each(|name| inputs.sysvals.set(name, [numbers.below(3)]));
    }
    if !matches!(stage, Stage::Fragment | Stage::Compute) && sampling.seed != 0 {
        inputs.sysvals.set("user_clip_plane", [(); 32].map(|()| numbers.float().to_bits()));
    }
    inputs
}

/// The last component is 1, as in a position or an opaque colour.
fn vertex_input(usage: &[Usage; 4], numbers: &mut Numbers) -> Vec4 {
    Vec4(std::array::from_fn(|i| {
        if i == 3 && !usage[i].is_integer() { 1f32.to_bits() } else { numbers.word(usage[i]) }
    }))
}

/// Each varying's first two components run from 0 to 1 across the picture.
fn fragment(inputs: &mut Inputs, needs: &Needs, numbers: &mut Numbers, seed: u64) {
    let pixel = if seed == 0 { [150, 70] } else { [(); 2].map(|()| numbers.below(PICTURE_SIZE)) };
    let [x, y] = pixel.map(|along| if needs.is_near_origin { along % 7 } else { along } as f32 + 0.5);
    inputs.sysvals.set("frag_coord", [x, y, 0.5, 1.0].map(f32::to_bits));
    let step = 1.0 / PICTURE_SIZE as f32;
    for (&slot, usage) in &needs.slots {
        let mut varying = Varying::constant(vertex_input(usage, numbers).0);
        for (i, along) in [x, y].into_iter().enumerate() {
            if !usage[i].is_integer() && !numbers.wants_edge() {
                varying.value.0[i] = (along * step).to_bits();
                [&mut varying.ddx, &mut varying.ddy][i][i] = step;
            }
        }
        inputs.varyings.insert(slot, varying);
    }
}

#[derive(Clone, Copy)]
struct Filler {
    has_matrices: bool,
    /// A count that lets every invocation through a test such as `id < count`.
    bound: u32,
}

impl Filler {
    fn fill(self, words: &Words, numbers: &mut Numbers) -> Vec<u32> {
        self.fill_to(words.length, words, numbers)
    }

    fn fill_to(self, length: usize, words: &Words, numbers: &mut Numbers) -> Vec<u32> {
        let word = |i| match words.usage(i) {
            _ if words.is_only_written == Some(true) => 0,
            usage if usage.is_invocation_bound() => self.bound,
            usage => numbers.word(usage),
        };
        let mut data: Vec<u32> = (0..length).map(word).collect();
        if self.has_matrices {
            make_matrices(&mut data, words, numbers);
        }
        data
    }
}

/// Takes four vectors in a row that are read as floats for a matrix, and brings it near the identity.
fn make_matrices(data: &mut [u32], words: &Words, numbers: &mut Numbers) {
    let is_column = |first: usize| (first..first + 3).all(|i| words.usage(i).is_float());
    let mut first = 0;
    while let Some(matrix) = data.get_mut(first..first + 16) {
        if !(0..3).all(|column| is_column(first + 4 * column))
            || (first + 12..first + 16).any(|i| words.usage(i).is_integer())
        {
            first += 4;
            continue;
        }
        for (i, word) in matrix.iter_mut().enumerate() {
            let noise = if i % 4 == 3 { 0.0 } else { (numbers.below(5) as f32 - 2.0) / 32.0 };
            *word = (f32::from(i % 5 == 0) + noise).to_bits();
        }
        first += 16;
    }
}
