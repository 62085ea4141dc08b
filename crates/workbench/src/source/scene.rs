//! The uniforms that Shadertoy and its relatives fill in for each frame.

use launch::Inputs;
use nir::{BaseType, Field, PICTURE_SIZE};
use serde::{Deserialize, Serialize};

use super::samples::{block, customary_name};
use crate::shader::Loaded;

/// What is `None` stays as the inputs have it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scene {
    /// In pixels. The varyings are stretched so that they change as much across this as across the usual picture.
    pub size: Option<[u32; 2]>,
    /// In seconds.
    pub time: Option<f32>,
    pub frame: Option<u32>,
    /// Where the pointer is, and where it was pressed, in pixels. The latter is negative once it is released.
    pub mouse: Option<[f32; 4]>,
}

/// How a shader's picture is to be shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Presentation {
    /// Row 0 is at the bottom, as in GL.
    pub is_bottom_up: bool,
    /// Alpha is not shown, as on Shadertoy.
    pub is_opaque: bool,
    pub follows_time: bool,
    pub follows_mouse: bool,
}

impl Scene {
    pub(crate) fn apply(&self, inputs: &mut Inputs, loaded: &Loaded) {
        for field in loaded.placement.fields(&loaded.pasted) {
            let floats = match customary_name(&field.path).as_str() {
                "resolution" => self.size.map(|[width, height]| vec![width as f32, height as f32, 1.0]),
                "time" => self.time.map(|time| vec![time]),
                "frame" => self.frame.map(|frame| vec![frame as f32]),
                "mouse" => self.mouse.map(Vec::from),
                _ => None,
            };
            let Some((floats, block)) = floats.zip(block(inputs, field.bound)) else { continue };
            for (&place, float) in field.words.iter().zip(floats) {
                let word = if field.scalar.base == BaseType::Float {
                    float.to_bits()
                } else {
                    (float as i32).cast_unsigned()
                };
                block.get_mut(place as usize).into_iter().for_each(|old| *old = word);
            }
        }
        if let Some(size) = self.size.filter(|&size| size != [PICTURE_SIZE; 2]) {
            stretch(inputs, size.map(|side| side.max(1) as f32 / PICTURE_SIZE as f32));
        }
    }
}

/// Moves the fragment with the picture, so that its varyings keep their values.
fn stretch(inputs: &mut Inputs, [across, down]: [f32; 2]) {
    let [x, y, depth, w] = inputs.sysvals.frag_coord();
    let centres = [x * across, y * down].map(|along| along.floor() + 0.5);
    for varying in inputs.varyings.values_mut() {
        varying.value.0 =
            std::array::from_fn(|i| varying.at(i, [centres[0] / across - x, centres[1] / down - y]));
        varying.ddx = varying.ddx.map(|slope| slope / across);
        varying.ddy = varying.ddy.map(|slope| slope / down);
    }
    inputs.sysvals.set("frag_coord", [centres[0], centres[1], depth, w].map(f32::to_bits));
}

impl Presentation {
    pub(crate) fn of(loaded: &Loaded) -> Presentation {
        let fields = loaded.placement.fields(&loaded.pasted);
        let reads = |names: &[&str]| {
            let is_wanted = |field: &&Field| names.contains(&customary_name(&field.path).as_str());
            fields.iter().filter(is_wanted).any(|field| field.is_read_by(&loaded.shader))
        };
        Presentation {
            is_bottom_up: loaded.is_from_source && loaded.pasted.info.api == nir::Api::Gl,
            is_opaque: loaded.pasted.info.name.as_deref() == Some(super::glsl::SHADERTOY_NAME),
            follows_time: reads(&["time", "frame"]),
            follows_mouse: reads(&["mouse"]),
        }
    }

    /// Makes the pixels of a picture that is so wide, from row 0 on, into those to show.
    pub fn apply(self, rgba: &mut [u8], width: u32) {
        let pixels = rgba.as_chunks_mut::<4>().0;
        if self.is_opaque {
            pixels.iter_mut().for_each(|pixel| pixel[3] = u8::MAX);
        }
        if self.is_bottom_up {
            pixels.reverse();
            pixels.chunks_mut(width as usize).for_each(<[_]>::reverse);
        }
    }
}
