//! Code that is to take the place of Mesa's, in a driver that keeps all the tables it made for its own.

mod inputs;
mod outputs;

use isa::{ConstVec4, Input, Instr, Interface, Opcode, Prefetch};
use launch::{RegionKind, Slot};

use crate::error::{Error, Result};
use crate::resources::Resources;
pub use inputs::take_over_inputs;
pub use outputs::{aim_outputs, move_outputs};

/// Mesa's code, and what its driver does around it.
#[derive(Clone, Debug)]
pub struct Replaced {
    pub interface: Interface,
    pub code: Vec<Instr>,
}

impl Replaced {
    pub(crate) fn instrs(&self, opcode: Opcode) -> impl Iterator<Item = &Instr> {
        self.code.iter().filter(move |instr| instr.opcode == opcode)
    }

    pub(crate) fn input(&self, slot: Slot, is_varying: bool) -> Option<&Input> {
        let is_fed = |input: &Input| is_varying || input.reg != isa::Reg::NONE;
        self.interface
            .inputs
            .iter()
            .find(|input| (input.slot, input.varying) == (slot, is_varying) && is_fed(input))
    }

    pub(crate) fn prefetches(&self) -> &[Prefetch] {
        &self.interface.prefetches
    }

    pub(crate) fn has_early_preamble(&self) -> bool {
        self.interface.declared.early_preamble
    }

    /// The vec4s that the driver uploads from the `@const` lines.
    pub(crate) fn room_for_immediates(&self) -> std::ops::Range<u32> {
        let vec4s = || self.interface.immediates.iter().map(|row: &ConstVec4| u32::from(row.vec4));
        vec4s().min().zip(vec4s().max()).map_or(0..0, |(first, last)| first..last + 1)
    }

    pub(crate) fn size_of(&self, kind: RegionKind) -> u32 {
        self.interface.driver.layout.region(kind).map_or(0, |region| region.size_vec4)
    }

    /// Starts `resources` from the driver's.
    pub(crate) fn hand_over(&self, resources: &mut Resources) {
        let driver = &self.interface.driver;
        resources.layout = driver.layout.clone();
        resources.push = driver.push;
        resources.preamble_loads_ubos = !driver.uploads_ubo_ranges;
        resources.consts_ubo = driver.consts_ubo;
        resources.driver_params_ubo = driver.driver_params_ubo;
        resources.constant_data.clone_from(&driver.constant_data);
        resources.linkage.table_ubos = self.interface.linkage.table_ubos;
    }

    /// Fails if lowering has asked for more than it was handed.
    pub(crate) fn check_resources(&self, resources: &Resources) -> Result<()> {
        let driver = &self.interface.driver;
        if let Some(region) =
            resources.layout.regions.iter().find(|region| !driver.layout.regions.contains(region))
        {
            return Err(lacks(format_args!("`{}` in the const file", region.kind.name())));
        }
        if (resources.consts_ubo, resources.driver_params_ubo)
            != (driver.consts_ubo, driver.driver_params_ubo)
        {
            return Err(lacks("a UBO of the driver's"));
        }
        Ok(())
    }
}

pub(crate) fn lacks(what: impl std::fmt::Display) -> Error {
    Error::new(format!("our code needs {what}, which the driver has not set up for Mesa's"))
}
