//! The fixed-function side: which waves are launched for each stage, and what is in their registers.

mod compute;
mod fragment;
mod geometry;

use isa::check::{Declared, Name};
use isa::{Reg, Storage};
use launch::{RegionKind, ResourceKind, ResourceName, RunResult, Slot, Stage};

pub(crate) use fragment::draw;
pub use fragment::{Pixel, Tile};

use crate::issue::{IMAGE_PITCHES, MAX_PRIVATE_BYTES};
use crate::machine::Machine;
use crate::wave::{GARBAGE, Wave};
use crate::{Cause, Fault, Mask, Traced};

/// What starting a wave takes from the budget, so that a vast dispatch of a tiny shader is stopped too.
const LAUNCH_COST: u64 = 32;

/// Returns the outputs; the machine keeps the rest of the result.
pub(crate) fn run(machine: &mut Machine<'_>) -> Result<RunResult, Fault> {
    match machine.emulator.interface.driver.stage {
        Stage::Fragment => fragment::run(machine),
        Stage::Compute => compute::run(machine),
        Stage::Vertex | Stage::TessCtrl | Stage::TessEval | Stage::Geometry => geometry::run(machine),
    }
}

/// Runs one part of a launch, as [`crate::Recording::run`] says.
pub(crate) fn run_one(machine: &mut Machine<'_>, place: [u32; 3]) -> Result<(), Fault> {
    match machine.emulator.interface.driver.stage {
        Stage::Fragment => fragment::draw_wave(machine, place[0], place[1]),
        Stage::Compute => {
            let size = compute::workgroup_size(machine)?;
            compute::run_workgroup(machine, place, size)
        }
        _ => geometry::run(machine).map(drop),
    }
}

impl Machine<'_> {
    /// All that happens once for a draw, before its first wave.
    pub fn start(&mut self) -> Result<(), Fault> {
        if let Some(bytes) =
            self.emulator.interface.declared.private_bytes.filter(|&bytes| bytes > MAX_PRIVATE_BYTES)
        {
            return Err(self.fault(0, Cause::PrivateMemory { bytes, limit: MAX_PRIVATE_BYTES }));
        }
        self.describe_storage();
        let preamble = self.emulator.program.preamble();
        if preamble.is_empty() {
            return Ok(());
        }
        let shps = preamble.start;
        // With a second fiber, `getone` parks one as it does on the chip.
        let mut wave = Wave::new(self.emulator.gpu, 2, 0);
        (wave.fibers.pc, wave.is_preamble) = (shps, true);
        wave.is_traced =
            self.recorder.as_ref().is_some_and(|recorder| recorder.request.wave == Traced::Preamble);
        self.run_together(std::slice::from_mut(&mut wave))?;
        self.check_inputs_spared(&wave, shps);
        Ok(())
    }

    /// On the chip, the wave that runs the preamble goes on into the main program.
    fn check_inputs_spared(&mut self, preamble: &Wave, shps: usize) {
        let emulator = self.emulator;
        if emulator.interface.declared.early_preamble {
            return;
        }
        let is_spoiled =
            |name: &Name| name.cell(emulator.gpu).is_some_and(|cell| preamble.registers.was_written(cell));
        if !isa::check::input_registers(&emulator.program).any(|name| is_spoiled(&name)) {
            return;
        }
        if let Some(name) =
            isa::check::inputs_to_spare(&emulator.program, emulator.gpu).into_iter().find(is_spoiled)
        {
            self.hazard(
                shps,
                "inputs",
                format_args!("the preamble overwrites the input in {name}; use another register"),
            );
        }
    }

    /// The consts through which shaders before a6xx find their SSBOs and images.
    fn describe_storage(&mut self) {
        let driver = &self.emulator.interface.driver;
        driver.fill_region(&mut self.consts, RegionKind::ImageDims, IMAGE_PITCHES.into_iter().cycle());
        if self.emulator.gpu.storage != Storage::ByAddress {
            return;
        }
        let [texel, row, layer] = IMAGE_PITCHES;
        for (slot, words) in (0..).zip(self.consts[Declared::STORAGE_CONSTS as usize..].chunks_mut(4)) {
            let ssbo = self.memory.find_buffer(ResourceKind::Ssbo, ResourceName::slot(slot));
            let address = ssbo.map_or(0, |ssbo| self.memory.address_of(ssbo) as u32);
            words.copy_from_slice(&[address, row, layer, texel].map(Some));
        }
    }

    /// Starts a wave. `input` gives a component of a slot for a fiber.
    fn launch_wave(
        &mut self,
        width: usize,
        helpers: Mask,
        input: impl Fn(Slot, usize, usize) -> u32,
    ) -> Result<Wave, Fault> {
        let (program, gpu) = (&self.emulator.program, self.emulator.gpu);
        let mut wave = match self.spent_registers.take().filter(|spent| spent.width() == width) {
            Some(spent) => Wave::with_registers(gpu, spent.cleared(), helpers),
            None => Wave::new(gpu, width, helpers),
        };
        wave.is_traced = self.recorder.as_ref().is_some_and(|recorder| match recorder.request.wave {
            Traced::Wave(number) => number == self.work.waves,
            Traced::Pixel { .. } => true,
            Traced::Preamble => false,
        });
        for entry in program.inputs.iter().filter(|entry| !entry.varying && entry.reg != Reg::NONE) {
            let half = is_half_input(entry.slot);
            for component in (0..4).filter(|component| entry.mask >> component & 1 == 1) {
                if let Some(cell) = (Name { reg: entry.reg, half }).offset(component).cell(gpu) {
                    let mut values = wave.registers.scratch();
                    values
                        .iter_mut()
                        .enumerate()
                        .for_each(|(lane, word)| *word = input(entry.slot, component.into(), lane));
                    let old = wave.registers.replace(cell, Mask::MAX, values);
                    wave.registers.recycle(old);
                }
            }
        }
        wave.logged_as = self.log.as_mut().map(|log| log.launch(width));
        self.work.waves += 1;
        self.spend(LAUNCH_COST, 0)?;
        Ok(wave)
    }

    /// Gives the next waves fresh workgroup memory.
    fn clear_local_memory(&mut self, bytes: Option<u32>) {
        let most = self.emulator.gpu.workgroup_memory_bytes;
        self.local.clear();
        self.local.resize(bytes.unwrap_or(most).min(most) as usize, GARBAGE as u8);
    }
}

fn is_half_input(slot: Slot) -> bool {
    matches!(slot, Slot::SV_FRONT_FACE | Slot::SV_SAMPLE_ID)
}

/// A system value that comes straight from the inputs, where it has the slot's name in lower case.
fn plain_sysval(inputs: &launch::Inputs, slot: Slot, component: usize) -> u32 {
    let name = slot.to_string().to_ascii_lowercase();
    name.strip_prefix("system_value_").map_or(GARBAGE, |name| inputs.sysvals.get(name, component))
}
