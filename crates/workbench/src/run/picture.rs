//! A fragment shader drawn as a picture.

use emu::{Pixel, Tile};
use launch::Inputs;
use serde::{Deserialize, Serialize};

use super::Runner;
use crate::{Error, ErrorKind, Presentation, Result, Scene};

/// No pixel lies further out than this.
pub const LARGEST_PICTURE: u32 = 4096;

/// A rectangle of a picture, row by row.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Strip {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
    /// Four bytes a pixel, from the first colour output. A discarded pixel is transparent.
    pub rgba: Vec<u8>,
    /// For each pixel, the cycles of the wave that it was in.
    pub cycles: Vec<u32>,
    /// Repetitions of instructions other than `nop`, times the fibers that ran them.
    pub lane_instructions: u64,
}

impl Runner {
    /// Runs a fragment shader on each pixel of a rectangle. The varyings follow their `ddx` and `ddy` from the
    /// inputs' `frag_coord`. A wave covers up to 16x8 pixels, so other sizes waste work.
    pub fn draw(&self, x: u32, y: u32, width: u32, height: u32) -> Result<Strip> {
        self.draw_with(&self.inputs, Tile { x, y, width, height })
    }

    /// The same, with the customary uniforms of a source language set to a scene.
    pub fn draw_scene(&self, scene: &Scene, x: u32, y: u32, width: u32, height: u32) -> Result<Strip> {
        let mut inputs = self.inputs.clone();
        self.subject.iter().for_each(|subject| scene.apply(&mut inputs, &subject.loaded));
        self.draw_with(&inputs, Tile { x, y, width, height })
    }

    /// The colours of a square of this side, from every `stride`th pixel each way.
    pub fn sketch(&self, side: u32, stride: u32) -> Result<Vec<u8>> {
        let pixels = self
            .emulator
            .sketch(&self.inputs, side, stride)
            .map_err(|fault| self.executable.error(&fault))?;
        Ok(pixels.iter().flat_map(rgba).collect())
    }

    pub fn presentation(&self) -> Presentation {
        self.subject.as_ref().map(|subject| Presentation::of(&subject.loaded)).unwrap_or_default()
    }

    fn draw_with(&self, inputs: &Inputs, tile: Tile) -> Result<Strip> {
        let Tile { x, y, width, height } = tile;
        if x.saturating_add(width).max(y.saturating_add(height)) > LARGEST_PICTURE {
            return Err(Error::new(
                ErrorKind::Options,
                format!("a picture is at most {LARGEST_PICTURE} pixels each way"),
            ));
        }
        let drawn = self.emulator.draw(inputs, tile);
        let (pixels, outcome) = drawn.map_err(|fault| self.executable.error(&fault))?;
        let cycles = pixels.iter().map(|pixel| pixel.cycles.try_into().unwrap_or(u32::MAX)).collect();
        let rgba = pixels.iter().map(rgba).collect::<Vec<_>>().into_flattened();
        Ok(Strip { x, y, width, height, rgba, cycles, lane_instructions: outcome.work.lane_instructions })
    }
}

fn rgba(pixel: &Pixel) -> [u8; 4] {
    let unwritten = [0, 0, 0, u8::MAX];
    let byte =
        |i: usize| pixel.colour[i].map_or(unwritten[i], |word| (f32::from_bits(word) * 255.0 + 0.5) as u8);
    if pixel.discarded { [0; 4] } else { std::array::from_fn(byte) }
}
