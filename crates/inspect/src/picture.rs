//! Textures and images as pictures, and pictures as textures.

use launch::{Dim, MAX_WORDS, TexelType, Texture};
use serde::{Deserialize, Serialize};

/// Each layer is shown no larger than this, and so many of them side by side.
const LONGEST_SIDE: u32 = 128;
const MOST_LAYERS: u32 = 6;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Picture {
    pub width: u32,
    pub height: u32,
    /// Four bytes a pixel, row by row.
    #[serde(with = "serde_bytes")]
    pub rgba: Vec<u8>,
}

impl Picture {
    /// The first sample of the first level of `data`, which is laid out as `texture` says.
    ///
    /// Floats run from black at 0 to white at 1. Integers have no such range, so the largest is white.
    pub(crate) fn of(texture: &Texture, data: &[u32]) -> Picture {
        let [columns, rows, layers] = texture.size;
        let step = columns.max(rows).div_ceil(LONGEST_SIDE).max(1);
        let (side, height) = (columns.div_ceil(step), rows.div_ceil(step));
        let width = side * layers.min(MOST_LAYERS);
        let texel = |pixel: u32| {
            let (x, y) = (pixel % width, pixel / width);
            let place = (x / side * rows + y * step) * columns + x % side * step;
            let words =
                data.get((4 * place * texture.sample_count()) as usize..).and_then(<[u32]>::first_chunk);
            words.copied().unwrap_or([0; 4]).map(|word| match texture.texel_type {
                TexelType::F32 => f32::from_bits(word),
                TexelType::I32 => word.cast_signed() as f32,
                TexelType::U32 => word as f32,
            })
        };
        let texels = Vec::from_iter((0..width * height).map(texel));
        let is_float = texture.texel_type == TexelType::F32;
        let colours = texels.iter().flat_map(|texel| &texel[..3]).copied();
        let white = if is_float { 1.0 } else { colours.fold(1.0, f32::max) };
        // An image with fewer than four channels may leave the last at 0.
        let has_alpha = is_float && texels.iter().any(|texel| texel[3] > 0.0);
        let pixel = |&[r, g, b, a]: &[f32; 4]| {
            [r, g, b, if has_alpha { a } else { white }].map(|channel| (channel / white * 255.0 + 0.5) as u8)
        };
        Picture { width, height, rgba: texels.iter().flat_map(pixel).collect() }
    }

    /// Becomes every layer and sample of the texture, which takes its size as far as its shape allows.
    pub(crate) fn put_into(&self, texture: &mut Texture) -> Result<(), String> {
        let [width, height] = match texture.dim {
            Dim::D1 | Dim::Buffer => [self.width, 1],
            Dim::Cube => [self.width.min(self.height); 2],
            Dim::D2 | Dim::D3 | Dim::Rect | Dim::Multisample => [self.width, self.height],
        };
        (texture.size, texture.levels) = ([width, height, texture.size[2]], None);
        if texture.words_in_levels(1) > MAX_WORDS as u64 {
            return Err(format!("the texture would have more than {MAX_WORDS} words"));
        }
        let mut layer = Vec::new();
        for (x, y) in (0..height as usize).flat_map(|y| (0..width as usize).map(move |x| (x, y))) {
            let [columns, rows] = [self.width, self.height].map(|side| side as usize);
            let pixel = y * rows / height as usize * columns + x * columns / width as usize;
            let bytes: &[u8; 4] =
                self.rgba.get(4 * pixel..).and_then(<[u8]>::first_chunk).ok_or("the picture is cut short")?;
            let texel = bytes.map(|byte| match texture.texel_type {
                TexelType::F32 => (f32::from(byte) / 255.0).to_bits(),
                TexelType::I32 | TexelType::U32 => byte.into(),
            });
            (0..texture.sample_count()).for_each(|_| layer.extend(texel));
        }
        texture.data = layer.repeat(texture.size[2] as usize);
        Ok(())
    }
}
