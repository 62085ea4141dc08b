//! What makes one free register better than another: register hints, and the false dependences to avoid.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use isa::{Flags, Gpu, Opcode, Reg};

use crate::ir::{Function, Liveness, Point, Value};
use crate::timing::{BOTH_FLAGS, PerFlag, Unit};

/// Bounds the work when stores pile up with no flag in sight.
const MOST_WATCHED: usize = 32;

/// The register of another value, plus a distance, would be a good one. A copy within one register disappears, and
/// neighbours in consecutive ones can become one `(rptN)`.
#[derive(Clone, Copy)]
pub struct Hint {
    pub other: Value,
    pub distance: u16,
}

#[derive(Clone, Default)]
pub struct Preference {
    pub hint: Option<Hint>,
    /// Anywhere else, it would have to be moved there in the end.
    pub destination: Option<Reg>,
    /// While a queued instruction may be using the value, whether or not it is live.
    pub in_use: Option<Range<Point>>,
}

pub type Preferences = SecondaryMap<Value, Preference>;

pub fn of(func: &Function, gpu: &Gpu, liveness: &Liveness) -> Preferences {
    let mut preferences = Preferences::new();
    preferences.resize(func.values.len());
    note_destinations(&mut preferences, func);
    note_neighbours(&mut preferences, func);
    note_queued_uses(&mut preferences, func, gpu, liveness);
    preferences
}

fn note_destinations(preferences: &mut Preferences, func: &Function) {
    let end = func.blocks.values().next_back().and_then(|block| block.insts.last());
    for (operand, first) in end.into_iter().flat_map(|end| end.operands()).zip(&func.output_registers) {
        for (value, position) in
            operand.iter().zip(0..).filter_map(|(src, at)| Some((src.place.scalar()?, at)))
        {
            preferences[value].destination = Some(first.offset(position));
        }
    }
}

fn note_neighbours(preferences: &mut Preferences, func: &Function) {
    let is_alike = |a: Value, b: Value| func.values[a].class == func.values[b].class;
    for block in func.blocks.values() {
        let mut previous = None;
        for inst in &block.insts {
            let before = std::mem::replace(&mut previous, inst.result().map(|result| (inst.op, result)));
            let Some(result) = inst.result() else { continue };
            if let Some(src) =
                inst.copied().and_then(|src| src.place.scalar()).filter(|&src| is_alike(src, result))
            {
                preferences[result].hint = Some(Hint { other: src, distance: 0 });
                preferences[src].hint = Some(Hint { other: result, distance: 0 });
            } else if let Some((_, first)) =
                before.filter(|&(op, first)| op == inst.op && is_alike(first, result))
            {
                preferences[result].hint.get_or_insert(Hint { other: first, distance: 1 });
            }
        }
    }
}

/// A value that a queued instruction reads or writes.
#[derive(Clone, Copy)]
struct QueuedUse {
    value: Value,
    since: Point,
    /// The flags that end it.
    flags: Flags,
}

/// Follows the code in address order to see where the flags that it needs anyway will stand.
fn note_queued_uses(preferences: &mut Preferences, func: &Function, gpu: &Gpu, liveness: &Liveness) {
    let mut end = |QueuedUse { value, since, .. }, until: Point| {
        let known = preferences[value].in_use.get_or_insert(since..until);
        *known = known.start.min(since)..known.end.max(until);
    };
    let mut watched: Vec<QueuedUse> = Vec::new();
    let mut results: SecondaryMap<Value, Option<QueuedUse>> = SecondaryMap::new();
    let mut last_flag = PerFlag::<Point>::default();
    for (id, block) in &func.blocks {
        for (index, inst) in block.insts.iter().enumerate() {
            let point = liveness.point(id, index);
            if !watched.is_empty() {
                let mut flags = if inst.is(Opcode::Shpe) { BOTH_FLAGS } else { Flags::empty() };
                inst.reads().filter_map(|value| results[value]).for_each(|result| {
                    if result.since >= last_flag.ss {
                        flags |= result.flags & Flags::SS;
                    }
                    if result.since >= last_flag.sy {
                        flags |= result.flags & Flags::SY;
                    }
                });
                if flags.contains(Flags::SS) {
                    last_flag.ss = point;
                }
                if flags.contains(Flags::SY) {
                    last_flag.sy = point;
                }
                if !flags.is_empty() {
                    watched
                        .extract_if(.., |queued| queued.flags.intersects(flags))
                        .for_each(|queued| end(queued, point));
                }
            }
            if let Unit::Queue { result, frees } = Unit::of(inst, &func.values, gpu) {
                watched.extend(inst.reads().map(|value| QueuedUse { value, since: point, flags: frees }));
                for value in inst.writes() {
                    let queued = QueuedUse { value, since: point.written(), flags: result };
                    results[value] = Some(queued);
                    watched.push(queued);
                }
                let excess = watched.len().saturating_sub(MOST_WATCHED);
                watched.drain(..excess).for_each(|queued| end(queued, point.skip(1)));
            }
        }
    }
    watched.into_iter().for_each(|queued| end(queued, liveness.end()));
}
