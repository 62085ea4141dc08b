//! What the lines of the NIR compute in one fiber.

use std::collections::BTreeMap;

use emu::Tile;
use launch::Vec4;
use serde::{Deserialize, Serialize};
use workbench::{LARGEST_PICTURE, Parts, Runner};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LineValues {
    /// In the source.
    pub line: u32,
    pub values: Vec<Value>,
}

/// One component of a value; of a 64-bit one, its low word.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Value {
    pub name: String,
    pub bits: u8,
    pub is_float: bool,
    pub word: u32,
}

/// The lines that this fiber runs the first time that its wave does, in order, with what they give then.
pub fn nir_values(runner: &Runner, wave: u64, lane: u32) -> Vec<LineValues> {
    let mut by_line = BTreeMap::<u32, Vec<Value>>::new();
    for workbench::NirValue { name, source_line, bits, is_float, values } in runner.value_map(wave).values {
        if let Some(&Some(word)) = values.get(lane as usize).filter(|_| source_line > 0) {
            by_line.entry(source_line).or_default().push(Value { name, bits, is_float, word });
        }
    }
    by_line.into_iter().map(|(line, values)| LineValues { line, values }).collect()
}

/// The runner's inputs, as JSON, moved to the pixel of one lane of the wave that draws pixel `(x, y)`.
pub fn inputs_of_lane(runner: &Runner, x: u32, y: u32, lane: u32) -> String {
    let Parts { emulator, inputs, .. } = runner.parts();
    let tile = Tile::of_wave_at(x.min(LARGEST_PICTURE), y.min(LARGEST_PICTURE), emulator.wave_size());
    let (x, y) = tile.pixels_by_lane().nth(lane as usize).unwrap_or((x, y));
    let [from_x, from_y, depth, w] = inputs.sysvals.frag_coord();
    let (centre_x, centre_y) = (x as f32 + 0.5, y as f32 + 0.5);
    let mut moved = inputs.clone();
    moved.sysvals.set("frag_coord", [centre_x, centre_y, depth, w].map(f32::to_bits));
    for varying in moved.varyings.values_mut() {
        varying.value = Vec4(std::array::from_fn(|i| varying.at(i, [centre_x - from_x, centre_y - from_y])));
    }
    runner.json(&moved)
}
