//! The picture in every sample texture: colour bars over a chequered gradient, with a ring.

use launch::{Compare, Dim, Filter, ResourceName, TexelType, Texture};

use super::needs::TextureNeed;
use super::numbers::Numbers;
use crate::BaseType;

const MAX_TEXELS: u32 = 1 << 14;

pub fn texture(name: ResourceName, need: TextureNeed, numbers: &mut Numbers) -> Texture {
    let TextureNeed { shape, texel, is_shadow, is_image, least_size } = need;
    let layers = if shape.array { 2 } else { 1 };
    let size = match shape.dim {
        Dim::D1 | Dim::Buffer => [64, 1, layers],
        Dim::D3 => [8, 8, 4],
        Dim::Cube => [8, 8, 6 * layers],
        Dim::Multisample => [8, 8, layers],
        Dim::D2 | Dim::Rect => [32, 32, layers],
    };
    let can_grow = match shape.dim {
        Dim::D1 | Dim::Buffer => [true, false, shape.array],
        Dim::Cube => [false; 3],
        dim => [true, true, shape.array || dim == Dim::D3],
    };
    let grown = [0, 1, 2].map(|axis| size[axis].max(if can_grow[axis] { least_size[axis] } else { 0 }));
    let size = if grown.into_iter().fold(1, u32::saturating_mul) <= MAX_TEXELS { grown } else { size };
    let samples = (shape.dim == Dim::Multisample).then_some(4);
    let texel_type = match texel {
        BaseType::Int => TexelType::I32,
        BaseType::Uint => TexelType::U32,
        BaseType::Float | BaseType::Bool => TexelType::F32,
    };
    let turn = numbers.below(3);
    let mut data = Vec::new();
    for index in (0..size.iter().product())
        .flat_map(|index: u32| std::iter::repeat_n(index, samples.unwrap_or(1) as usize))
    {
        let [u, v] = [(index % size[0], size[0]), (index / size[0] % size[1], size[1])]
            .map(|(at, of)| (at as f32 + 0.5) / of as f32);
        let mut colour = colour(u, v);
        colour.rotate_left(((turn + index / size[0] / size[1]) % 3) as usize);
        data.extend(colour.into_iter().chain([1.0]).map(|channel| match texel_type {
            TexelType::F32 if numbers.wants_edge() && !is_shadow => numbers.float().to_bits(),
            TexelType::F32 => channel.to_bits(),
            _ => (channel * 8.0) as u32,
        }));
    }
    let is_filtered = texel_type == TexelType::F32 && !is_image && !is_shadow;
    Texture {
        index: name.index,
        set: name.set,
        dim: shape.dim,
        array: shape.array,
        size,
        samples,
        texel_type,
        filter: if is_filtered { Filter::Linear } else { Filter::Nearest },
        compare: is_shadow.then_some(Compare::Lequal),
        data,
        ..Texture::default()
    }
}

fn colour(u: f32, v: f32) -> [f32; 3] {
    let from_centre = (u - 0.5) * (u - 0.5) + (v - 0.5) * (v - 0.5);
    if (0.09..0.125).contains(&from_centre) {
        return [1.0; 3];
    }
    if v < 0.25 {
        let bar = (u * 8.0) as u32;
        return [2, 4, 1].map(|bit| if bar & bit == 0 { 0.875 } else { 0.125 });
    }
    let shade = if ((u * 8.0) as u32 + (v * 8.0) as u32).is_multiple_of(2) { 1.0 } else { 0.5 };
    [u, v, 1.0 - u].map(|channel| channel * shade)
}
