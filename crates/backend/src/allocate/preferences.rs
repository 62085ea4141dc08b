//! What makes one free register better than another.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use isa::{Flags, Gpu, Opcode};

use crate::ir::{Function, Liveness, Point, Value};
use crate::timing::{BOTH_FLAGS, Unit};

/// Bounds the work when stores pile up with no flag in sight.
const MOST_WATCHED: usize = 32;

#[derive(Clone, Default)]
pub struct Preference {
    /// A value whose register, plus a distance, would be a good one. A copy within one register
    /// disappears, and neighbours in consecutive ones can become one `(rptN)`.
    pub beside: Option<(Value, u16)>,
    /// While a queued instruction may be using the value, whether or not it is live.
    pub in_use: Option<Range<Point>>,
}

pub type Preferences = SecondaryMap<Value, Preference>;

pub fn of(func: &Function, gpu: &Gpu, liveness: &Liveness) -> Preferences {
    let mut preferences = Preferences::new();
    preferences.resize(func.values.len());
    note_neighbours(&mut preferences, func);
    note_queued_uses(&mut preferences, func, gpu, liveness);
    preferences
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
                (preferences[result].beside, preferences[src].beside) = (Some((src, 0)), Some((result, 0)));
            } else if let Some((_, first)) =
                before.filter(|&(op, first)| op == inst.op && is_alike(first, result))
            {
                preferences[result].beside.get_or_insert((first, 1));
            }
        }
    }
}

/// Follows the code in address order to see where the flags that it needs anyway will stand.
fn note_queued_uses(preferences: &mut Preferences, func: &Function, gpu: &Gpu, liveness: &Liveness) {
    let mut note = |value: Value, span: Range<Point>| {
        let known = preferences[value].in_use.get_or_insert(span.clone());
        *known = known.start.min(span.start)..known.end.max(span.end);
    };
    // Each entry is a value, since when it is in use, and the flags that end that.
    let mut watched: Vec<(Value, Point, Flags)> = Vec::new();
    let mut awaited: SecondaryMap<Value, Option<(Point, Flags)>> = SecondaryMap::new();
    let mut last_flags = [(Flags::SS, Point(0)), (Flags::SY, Point(0))];
    for (id, block) in &func.blocks {
        for (index, inst) in block.insts.iter().enumerate() {
            let point = liveness.point(id, index);
            if !watched.is_empty() {
                let mut flags = if inst.is(Opcode::Shpe) { BOTH_FLAGS } else { Flags::empty() };
                inst.reads().filter_map(|value| awaited[value]).for_each(|(since, needed)| {
                    last_flags
                        .iter()
                        .filter(|last| since >= last.1)
                        .for_each(|last| flags |= needed & last.0);
                });
                if !flags.is_empty() {
                    last_flags
                        .iter_mut()
                        .filter(|last| flags.contains(last.0))
                        .for_each(|last| last.1 = point);
                    let ended = watched.extract_if(.., |entry| entry.2.intersects(flags));
                    ended.for_each(|(value, since, _)| note(value, since..point));
                }
            }
            if let Unit::Queue { result, frees } = Unit::of(inst, &func.values, gpu) {
                inst.writes().for_each(|value| awaited[value] = Some((point, result)));
                watched.extend(inst.reads().map(|value| (value, point, frees)));
                watched.extend(inst.writes().map(|value| (value, point.written(), result)));
                let excess = watched.len().saturating_sub(MOST_WATCHED);
                watched.drain(..excess).for_each(|(value, since, _)| note(value, since..point.skip(1)));
            }
        }
    }
    watched.into_iter().for_each(|(value, since, _)| note(value, since..liveness.end()));
}
