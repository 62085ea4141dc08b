//! Inserts the nops that ALU results need.
//!
//! A forward data-flow analysis over the results in flight, where a join keeps the youngest. Needs: the final layout,
//! with its sync flags. Ensures: on every path, each reader comes late enough; nops are only ever added before it.

use isa::Gpu;

use super::layout::{MachineBlock, Worklist};
use super::line::{Access, Cause, Line, LineId, Wait};
use crate::timing::{self, Unit};

/// An ALU result that some reader could still be too early for.
#[derive(Clone)]
struct InFlight {
    access: Access,
    producer: LineId,
    /// The fewest slots that have passed since, on any path.
    age: u32,
}

/// The nops that must come before a line, and why.
#[derive(Clone, Copy)]
struct Shortfall {
    nops: u32,
    wait: Wait,
}

pub fn insert_nops(blocks: &mut [MachineBlock], gpu: &Gpu) {
    let mut entry: Vec<Vec<InFlight>> = vec![Vec::new(); blocks.len()];
    let mut needed: Vec<Vec<(usize, Shortfall)>> = vec![Vec::new(); blocks.len()];
    let mut worklist = Worklist::all(blocks);
    while let Some(index) = worklist.take_first() {
        let mut in_flight = entry[index].clone();
        let lines = blocks[index].lines.iter().enumerate();
        needed[index] = lines
            .filter_map(|(at, line)| step(&mut in_flight, line, gpu).map(|shortfall| (at, shortfall)))
            .collect();
        for &succ in &blocks[index].succs {
            if merge(&mut entry[succ], &in_flight) {
                worklist.mark(succ);
            }
        }
    }
    for (block, needed) in blocks.iter_mut().zip(needed) {
        let nops = |(at, Shortfall { nops, wait }): (usize, Shortfall)| {
            (at, Line { waits: vec![wait], ..Line::nops(nops, block.lines[at].origin) })
        };
        block.insert(needed.into_iter().map(nops).collect());
    }
}

fn step(in_flight: &mut Vec<InFlight>, line: &Line, gpu: &Gpu) -> Option<Shortfall> {
    let mut worst: Option<Shortfall> = None;
    for read in line.reads.iter().filter(|read| read.reg != isa::Reg::NONE) {
        for write in in_flight.iter().filter(|write| write.access.overlaps(read)) {
            let slots =
                timing::delay(gpu, write.access.class, read.class, line.instr.opcode, read.operand.into());
            if slots > write.age + worst.map_or(0, |worst| worst.nops) {
                let wait = Wait {
                    cause: Cause::Delay(slots),
                    producer: Some(write.producer),
                    register: read.register(),
                };
                worst = Some(Shortfall { nops: slots - write.age, wait });
            }
        }
    }
    let own_slots = if timing::fills_slot(line.instr.opcode, line.unit) { line.instr.slots() } else { 0 };
    in_flight.retain_mut(|write| {
        write.age += worst.map_or(0, |worst| worst.nops) + own_slots;
        write.age < gpu.longest_delay()
    });
    if line.unit == Unit::Alu {
        in_flight.extend(line.writes.iter().map(|access| InFlight {
            access: access.clone(),
            producer: line.id,
            age: 0,
        }));
    }
    worst
}

/// Returns whether that made anything stricter.
fn merge(known: &mut Vec<InFlight>, arriving: &[InFlight]) -> bool {
    let mut changed = false;
    for write in arriving {
        let is_same = |other: &&mut InFlight| {
            other.access.cells == write.access.cells && other.access.class == write.access.class
        };
        match known.iter_mut().find(is_same) {
            Some(other) if other.age <= write.age => continue,
            Some(other) => other.clone_from(write),
            None => known.push(write.clone()),
        }
        changed = true;
    }
    changed
}
