//! A dispatch: its workgroups, one after another.

use launch::driver_param::compute::WORKGROUP_ID;
use launch::{RegionKind, RunResult, Slot};

use super::plain_sysval;
use crate::machine::Machine;
use crate::{Cause, Fault};

pub(super) fn workgroup_size(machine: &Machine<'_>) -> Result<[u32; 3], Fault> {
    let size = machine.emulator.interface.driver.workgroup_size;
    let (fibers, limit) = (
        size.iter().fold(1u64, |n, &extent| n.saturating_mul(extent.into())),
        machine.emulator.gpu.max_workgroup_fibers(),
    );
    if !(1..=limit.into()).contains(&fibers) {
        return Err(machine.fault(0, Cause::WorkgroupSize { fibers, limit }));
    }
    Ok(size)
}

pub(super) fn run(machine: &mut Machine<'_>) -> Result<RunResult, Fault> {
    let size = workgroup_size(machine)?;
    machine.start()?;
    let [columns, rows, layers] = machine.inputs.workgroups;
    if columns == 0 || rows == 0 {
        return Ok(RunResult::default());
    }
    for z in 0..layers {
        for y in 0..rows {
            for x in 0..columns {
                run_workgroup(machine, [x, y, z], size)?;
            }
        }
    }
    Ok(RunResult::default())
}

pub(super) fn run_workgroup(machine: &mut Machine<'_>, id: [u32; 3], size: [u32; 3]) -> Result<(), Fault> {
    let (emulator, inputs) = (machine.emulator, machine.inputs);
    if !emulator.gpu.has_workgroup_id_registers {
        let mut params = emulator.interface.driver.params(inputs);
        params[WORKGROUP_ID as usize..][..3].copy_from_slice(&id);
        emulator.interface.driver.fill_region(&mut machine.consts, RegionKind::DriverParams, params);
    }
    machine.clear_local_memory(emulator.interface.declared.workgroup_bytes);

    let (fibers, wave_size) = (size.iter().product::<u32>() as usize, emulator.wave_size());
    let launch = |first: usize| {
        machine.launch_wave(wave_size.min(fibers - first), 0, |slot, component, lane| {
            let index = (first + lane) as u32;
            match (slot, component) {
                (Slot::SV_WORKGROUP_ID, 0..3) => id[component],
                (Slot::SV_LOCAL_INVOCATION_ID, 0..3) => {
                    emulator.interface.driver.fiber_order.local_id(size, index)[component]
                }
                _ => plain_sysval(inputs, slot, component),
            }
        })
    };
    let mut waves = (0..fibers).step_by(wave_size).map(launch).collect::<Result<Vec<_>, _>>()?;
    machine.run_together(&mut waves)
}
