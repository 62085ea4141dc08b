//! Inserts the nops that ALU results need, as a fixed point over the edges between stretches.

use isa::Gpu;

use super::layout::{Stale, Stretch};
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

pub fn insert_nops(stretches: &mut [Stretch], gpu: &Gpu) {
    let mut entry: Vec<Vec<InFlight>> = vec![Vec::new(); stretches.len()];
    let mut needed: Vec<Vec<(usize, u32, Wait)>> = vec![Vec::new(); stretches.len()];
    let mut stale = Stale::all(stretches);
    while let Some(index) = stale.take_first() {
        let mut in_flight = entry[index].clone();
        let lines = stretches[index].lines.iter().enumerate();
        needed[index] = lines
            .filter_map(|(at, line)| step(&mut in_flight, line, gpu).map(|(nops, wait)| (at, nops, wait)))
            .collect();
        for &succ in &stretches[index].succs {
            if merge(&mut entry[succ], &in_flight) {
                stale.mark(succ);
            }
        }
    }
    for (stretch, needed) in stretches.iter_mut().zip(needed) {
        let nops = |(at, count, wait): (usize, u32, Wait)| {
            (at, Line { waits: vec![wait], ..Line::nops(count, stretch.lines[at].origin) })
        };
        stretch.insert(needed.into_iter().map(nops).collect());
    }
}

/// Returns the nops that must come before the line, and why.
fn step(in_flight: &mut Vec<InFlight>, line: &Line, gpu: &Gpu) -> Option<(u32, Wait)> {
    let mut worst: Option<(u32, Wait)> = None;
    for read in line.reads.iter().filter(|read| read.reg != isa::Reg::NONE) {
        for write in in_flight.iter().filter(|write| write.access.overlaps(read)) {
            let slots =
                timing::delay(gpu, write.access.class, read.class, line.instr.opcode, read.operand.into());
            if slots > write.age + worst.map_or(0, |worst| worst.0) {
                let wait = Wait {
                    cause: Cause::Delay(slots),
                    producer: Some(write.producer),
                    register: read.register(),
                };
                worst = Some((slots - write.age, wait));
            }
        }
    }
    let own_slots = if timing::fills_slot(line.instr.opcode, line.unit) { line.instr.slots() } else { 0 };
    in_flight.retain_mut(|write| {
        write.age += worst.map_or(0, |worst| worst.0) + own_slots;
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
