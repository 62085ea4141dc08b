//! The stages before the rasteriser.

use launch::{RunResult, Slot};

use super::plain_sysval;
use crate::Fault;
use crate::machine::Machine;

pub(super) fn run(machine: &mut Machine<'_>) -> Result<RunResult, Fault> {
    let inputs = machine.inputs;
    machine.start()?;
    machine.clear_local_memory(None);
    let mut wave = machine.launch_wave(1, 0, |slot, component, _| match slot {
        Slot::Attribute(_) => inputs.attribute(slot)[component],
        _ => plain_sysval(inputs, slot, component),
    })?;
    machine.run_together(std::slice::from_mut(&mut wave))?;
    Ok(RunResult { outputs: wave.outputs_of(0), ..RunResult::default() })
}
