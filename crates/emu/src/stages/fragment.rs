//! Fragment waves: the quads of a run, or whole waves for a picture.

use isa::Flags;
use isa::check::{Name, Place};
use launch::{Fragment, RunResult, Slot, Stage};

use super::plain_sysval;
use crate::issue::prefetch;
use crate::machine::Machine;
use crate::wave::{InFlight, Wave};
use crate::{Cause, Fault, Mask};

/// A rectangle of the picture, in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

/// What a fragment shader made of one pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pixel {
    /// The first colour output; `None` where it was not written.
    pub colour: [Option<u32>; 4],
    pub discarded: bool,
    /// Those of the pixel's whole wave.
    pub cycles: u64,
}

impl Tile {
    /// The pixels that share a wave with this one: a square, or two side by side, on a fixed grid.
    pub fn of_wave_at(x: u32, y: u32, wave_size: usize) -> Tile {
        let height = 1 << (wave_size.ilog2() / 2);
        let width = wave_size as u32 / height;
        Tile { x: x - x % width, y: y - y % height, width, height }
    }

    /// The column and row of each fiber, when the tile is one wave: quad by quad.
    pub fn pixels_by_lane(self) -> impl Iterator<Item = (u32, u32)> {
        (0..self.width * self.height).map(move |lane| {
            let (quad, quads_in_row) = (lane / 4, self.width / 2);
            // A wave's width is a power of two.
            let (column, row) = (quad & (quads_in_row - 1), quad >> quads_in_row.trailing_zeros());
            (self.x + column * 2 + lane % 2, self.y + row * 2 + lane / 2 % 2)
        })
    }

    /// Where a pixel stands in the tile, row by row.
    fn place_of(self, x: u32, y: u32) -> Option<usize> {
        let (column, row) = (x.checked_sub(self.x)?, y.checked_sub(self.y)?);
        (column < self.width && row < self.height)
            .then(|| row as usize * self.width as usize + column as usize)
    }
}

pub(super) fn run(machine: &mut Machine<'_>) -> Result<RunResult, Fault> {
    machine.start()?;
    let fragments = machine.inputs.fragments();
    let mut pixels = Vec::new();
    for fragments in fragments.chunks(machine.emulator.wave_size()) {
        let wave = run_wave(machine, fragments)?;
        let shaded = (0..fragments.len()).filter(|&lane| !fragments[lane].helper);
        pixels
            .extend(shaded.map(|lane| (wave.fibers.helpers >> lane & 1 == 0).then(|| wave.outputs_of(lane))));
    }
    let own = pixels.remove(0);
    Ok(RunResult {
        discarded: own.is_none(),
        outputs: own.unwrap_or_default(),
        pixels,
        ..RunResult::default()
    })
}

/// Waves are whole even at the tile's edges, so that a pixel does not depend on how the picture is cut up.
/// Each pixel of the tile stands for a square of the picture whose side is `stride`.
pub(crate) fn draw(machine: &mut Machine<'_>, tile: Tile, stride: u32) -> Result<Vec<Pixel>, Fault> {
    if machine.emulator.interface.driver.stage != Stage::Fragment {
        return Err(machine.fault(0, Cause::NotAFragmentShader));
    }
    machine.start()?;
    let mut pixels = vec![Pixel::default(); tile.width as usize * tile.height as usize];
    let first = Tile::of_wave_at(tile.x, tile.y, machine.emulator.wave_size());
    for y in (first.y..tile.y + tile.height).step_by(first.height as usize) {
        for x in (first.x..tile.x + tile.width).step_by(first.width as usize) {
            let block = Tile { x, y, ..first };
            let centre = |(x, y): (u32, u32)| (x * stride + stride / 2, y * stride + stride / 2);
            let fragments = machine.inputs.pixels(block.pixels_by_lane().map(centre));
            let wave = run_wave(machine, &fragments)?;
            let colour = wave
                .outputs
                .iter()
                .filter(|(slot, _)| *slot == Slot::COLOR || *slot >= Slot::DATA0)
                .min_by_key(|(slot, _)| *slot);
            let rows = [0, 1, 2, 3].map(|component| colour.and_then(|(_, rows)| rows[component].as_deref()));
            let (helpers, cycles) = (wave.fibers.helpers, wave.cycle);
            for (lane, (x, y)) in block.pixels_by_lane().enumerate() {
                let Some(place) = tile.place_of(x, y) else { continue };
                let word = |component: usize| rows[component].map(|row| row[lane]);
                let discarded = helpers != 0 && helpers >> lane & 1 == 1;
                pixels[place] = Pixel { colour: [word(0), word(1), word(2), word(3)], discarded, cycles };
            }
            machine.spent_registers = Some(wave.registers);
        }
    }
    Ok(pixels)
}

/// Runs the wave in this column and row of the picture's waves.
pub(super) fn draw_wave(machine: &mut Machine<'_>, column: u32, row: u32) -> Result<(), Fault> {
    let first = Tile::of_wave_at(0, 0, machine.emulator.wave_size());
    let block = Tile { x: column * first.width, y: row * first.height, ..first };
    run_wave(machine, &machine.inputs.pixels(block.pixels_by_lane())).map(drop)
}

fn helpers(fragments: &[Fragment]) -> Mask {
    fragments.iter().rev().fold(0, |mask, fragment| mask << 1 | Mask::from(fragment.helper))
}

fn run_wave(machine: &mut Machine<'_>, fragments: &[Fragment]) -> Result<Wave, Fault> {
    let inputs = machine.inputs;
    let shading_rate =
        machine.emulator.interface.driver.shading_rate(inputs.sysvals.get("frag_shading_rate", 0));
    let mut wave = machine.launch_wave(fragments.len(), helpers(fragments), |slot, component, lane| {
        let fragment = &fragments[lane];
        match slot {
            Slot::SV_FRAG_COORD if component < 2 => (fragment.frag_coord[component] * 16.0) as i32 as u32,
            Slot::SV_FRAG_COORD => fragment.frag_coord[component].to_bits(),
            Slot::SV_FRONT_FACE => {
                if inputs.sysvals.get("front_face", 0) != 0 {
                    0
                } else {
                    0xffff
                }
            }
            Slot::SV_FRAG_SHADING_RATE => shading_rate,
            Slot::SV_SAMPLE_MASK_IN if fragment.helper => 0,
            Slot::SV_BARYCENTRIC_PERSP_CENTER_RHW => 1f32.to_bits(),
            _ if (Slot::SV_BARYCENTRIC_PERSP_PIXEL..=Slot::SV_BARYCENTRIC_LINEAR_SAMPLE).contains(&slot) => {
                fragment.offset[component % 2].to_bits()
            }
            _ => plain_sysval(inputs, slot, component),
        }
    })?;
    start_prefetches(machine, &mut wave, fragments);
    machine.run_together(std::slice::from_mut(&mut wave))?;
    Ok(wave)
}

/// The results are still on their way when the first instruction issues.
fn start_prefetches(machine: &mut Machine<'_>, wave: &mut Wave, fragments: &[Fragment]) {
    let emulator = machine.emulator;
    for (which, fetch) in emulator.program.prefetches.iter().enumerate() {
        let texels =
            prefetch(machine, which, &fragments.iter().map(|fragment| fragment.offset).collect::<Vec<_>>());
        if let Some((log, number)) = machine.log.as_mut().zip(wave.logged_as) {
            log.close_access(number, fragments.len() as u32);
        }
        let done = emulator.settings.latencies.sy(isa::Opcode::Sam, fetch.wrmask.count_ones()).into();
        for component in (0..4).rev().filter(|component| fetch.wrmask >> component & 1 == 1) {
            let name = Name { reg: fetch.reg, half: fetch.half }.offset(component);
            let Some(cell) = name.cell(emulator.gpu) else { continue };
            let (lanes, values) =
                (Mask::MAX, texels.iter().map(|texel| texel[usize::from(component)]).collect());
            let old = wave.registers.replace(cell, lanes, values);
            let write = InFlight {
                name,
                cell,
                lanes,
                producer: None,
                slot: 0,
                awaited_by: Flags::SY,
                scalar: false,
                old,
            };
            if !machine.is_trusted {
                wave.scoreboard.add_write(write, |_| false);
            }
            wave.scoreboard.occupy(1, done, None, Some(Place::Register(name)));
        }
    }
}
