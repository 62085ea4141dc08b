//! Moves values to private memory until the rest fit.
//!
//! A victim is stored after each write and loaded before a read, unless it has just been in a register; so its live
//! range is split into clusters of accesses. A constant is made again instead. Victims are those that take the most room for the fewest accesses.
//!
//! They are chosen by Chaitin's cost over length. Needs: no phis. Ensures: wherever the pressure was above
//! the [`Room`], it no longer is but for the few that are kept, or nothing more can go; the vectors then have to be lined up again.

use cranelift_entity::SecondaryMap;
use isa::{Fields, Opcode, Type};

use super::segment_tree::SegmentTree;
use crate::ir::{
    Class, Effect, File, Function, Inst, Liveness, Memory, Origin, Place, Src, Value, Values, new_value,
};
use crate::units::{HalfRegs, Vec4s};

/// The largest offset that `ldp` and `stp` hold, rounded down to a power of two.
const OFFSET_REACH: u32 = 4096;

/// How many constants can be made again for the price of one load or store.
const MEMORY_COST: u64 = 8;

/// A victim stays in its register for so many instructions after an access, and so many victims do at once.
const KEPT_FOR: usize = 16;
const MOST_KEPT: usize = 4;
/// With less room than this, none stays.
const ROOM_TO_KEEP: Vec4s = Vec4s(6);

/// How much may be live at once.
#[derive(Clone, Copy, Debug, Default)]
pub struct Room {
    pub total: HalfRegs,
    /// Of that, in half values: only the lower registers have halves.
    pub halves: HalfRegs,
}

impl Room {
    /// A vec4 less, and a thirty-second of the total.
    pub fn tightened(self) -> Room {
        let vec4 = Vec4s(1).half_regs();
        Room {
            total: self.total.saturating_sub(vec4 + HalfRegs(self.total.0 / 32)),
            halves: self.halves.saturating_sub(vec4),
        }
    }
}

/// Returns whether anything could be spilled. Values from `first_temporary` on are left alone: they
/// come from earlier spills, and are as short-lived as can be.
pub fn spill(func: &mut Function, room: Room, first_temporary: usize, has_private_memory: bool) -> bool {
    // With no room at all, everything is to be spilled, and a preamble is not worth slowing down for that.
    let usage = Usage::of(func, room.total == HalfRegs(0));
    let may_spill = |value: Value| {
        let info = func.values[value];
        let is_plain = info.class.file == File::Fiber && info.reg.is_none() && !usage.pinned[value];
        is_plain
            && (value.as_u32() as usize) < first_temporary
            && (has_private_memory || usage.constant(value).is_some())
    };
    let victims = choose_victims(func, room, &usage, may_spill);
    let mut homes = SecondaryMap::new();
    for &victim in &victims {
        homes[victim] = Some(match usage.constant(victim) {
            Some(inst) => Home::Recomputed(Box::new(inst.clone())),
            None => {
                func.private_bytes = func.private_bytes.next_multiple_of(4) + 4;
                Home::Slot(func.private_bytes - 4)
            }
        });
    }
    // What is kept can never be spilled again, so only the first round keeps anything.
    let keeps = func.values.len() == first_temporary && room.total >= ROOM_TO_KEEP.half_regs();
    rewrite(func, &homes, if keeps { MOST_KEPT } else { 0 });
    !victims.is_empty()
}

#[derive(Clone)]
enum Home {
    Slot(u32),
    Recomputed(Box<Inst>),
}

#[derive(Default)]
struct Usage {
    /// Reads and writes, weighted by loop depth.
    cost: SecondaryMap<Value, u32>,
    writes: SecondaryMap<Value, u32>,
    constant_moves: SecondaryMap<Value, Option<Inst>>,
    /// Arrays, what a tied operand uses, and perhaps what the preamble does.
    pinned: SecondaryMap<Value, bool>,
}

impl Usage {
    fn of(func: &Function, spares_preamble: bool) -> Usage {
        let mut usage = Usage::default();
        for block in func.blocks.values() {
            for inst in &block.insts {
                for value in inst.reads().chain(inst.writes()) {
                    usage.cost[value] = usage.cost[value].saturating_add(block.frequency(6));
                }
                for place in inst.srcs.iter().map(|src| src.place).chain(inst.dsts.iter().copied()) {
                    let in_preamble = spares_preamble && block.in_preamble && !inst.is_launch();
                    let is_tied = inst.is_tied() && inst.dsts.contains(&place);
                    if let Some(value) = place.value() {
                        usage.pinned[value] |= in_preamble || is_tied || place.scalar().is_none();
                    }
                }
                inst.writes().for_each(|value| usage.writes[value] += 1);
                if let (Some(value), Some(Place::Imm(_) | Place::Const(_))) =
                    (inst.result(), inst.copied().map(|src| src.place))
                {
                    usage.constant_moves[value] = Some(inst.clone());
                }
            }
        }
        usage
    }

    fn constant(&self, value: Value) -> Option<&Inst> {
        self.constant_moves[value].as_ref().filter(|_| self.writes[value] == 1)
    }
}

fn choose_victims(
    func: &Function,
    room: Room,
    usage: &Usage,
    may_spill: impl Fn(Value) -> bool,
) -> Vec<Value> {
    let liveness = Liveness::of(func);
    let steps = |value: Value| {
        let spans = liveness.ranges[value].spans().iter().map(|span| span.start.step()..span.end.step());
        spans.filter(|span| !span.is_empty())
    };
    let mut total = SegmentTree::new(liveness.end().step() + 1);
    let mut halves = SegmentTree::new(liveness.end().step() + 1);
    let count = |total: &mut SegmentTree, halves: &mut SegmentTree, value: Value, sign: i64| {
        let info = func.values[value];
        let change = sign * i64::from(info.pressure().0);
        for span in steps(value) {
            total.add(&span, change);
            if info.class.half {
                halves.add(&span, change);
            }
        }
    };
    let mut candidates = Vec::new();
    for value in func.values.keys() {
        count(&mut total, &mut halves, value, 1);
        let length: usize = steps(value).map(|span| span.len()).sum();
        if length > 1 && may_spill(value) {
            let each = if usage.constant(value).is_some() { 1 } else { MEMORY_COST };
            // In fixed point.
            let cost_per_step = ((u64::from(usage.cost[value]) * each) << 20) / length as u64;
            candidates.push((cost_per_step, value));
        }
    }
    candidates.sort_unstable();
    let relieves = |&value: &Value| {
        let is_half = func.values[value].class.half;
        let relieves = steps(value).any(|span| {
            total.exceeds(&span, room.total.0.into())
                || is_half && halves.exceeds(&span, room.halves.0.into())
        });
        if relieves {
            count(&mut total, &mut halves, value, -1);
        }
        relieves
    };
    candidates.into_iter().map(|(_, value)| value).filter(relieves).collect()
}

/// A victim that is in a register for now.
struct Kept {
    victim: Value,
    temporary: Value,
    /// The index of the last instruction that accessed it.
    used_at: usize,
}

fn rewrite(func: &mut Function, homes: &SecondaryMap<Value, Option<Home>>, most_kept: usize) {
    for block in func.blocks.values_mut() {
        let old = std::mem::take(&mut block.insts);
        let mut writer = Writer { values: &mut func.values, insts: &mut block.insts, base: None };
        let mut stores = Vec::new();
        // The least recently used first.
        let mut kept: Vec<Kept> = Vec::new();
        for (index, mut inst) in old.into_iter().enumerate() {
            kept.retain(|it| index - it.used_at <= KEPT_FOR);
            kept.drain(..kept.len().saturating_sub(most_kept));
            // Nothing may come between the inputs.
            if !inst.is_launch() {
                stores.drain(..).for_each(|(value, slot, origin)| writer.store(value, slot, origin));
            }
            let origin = inst.origin;
            inst.rename_reads(&mut |victim| {
                let Some(home) = &homes[victim] else { return victim };
                let at_hand = kept.iter().position(|it| it.victim == victim).map(|at| kept.remove(at));
                let temporary = at_hand.map_or_else(|| writer.load(victim, home, origin), |it| it.temporary);
                kept.push(Kept { victim, temporary, used_at: index });
                temporary
            });
            kept.retain(|it| !inst.dsts.contains(&Place::Value(it.victim)));
            let home_of = |place: Place| homes[place.scalar()?].as_ref();
            if inst.op == crate::ir::Op::Undef && home_of(inst.dsts[0]).is_some()
                || inst.dsts.iter().any(|&dst| matches!(home_of(dst), Some(Home::Recomputed(_))))
            {
                continue;
            }
            for dst in &mut inst.dsts {
                if let (Some(value), Some(&Home::Slot(slot))) = (dst.scalar(), home_of(*dst)) {
                    let temporary = writer.temporary_like(value);
                    *dst = Place::Value(temporary);
                    stores.push((temporary, slot, origin));
                    kept.push(Kept { victim: value, temporary, used_at: index });
                }
            }
            writer.insts.push(inst);
        }
    }
}

struct Writer<'a> {
    values: &'a mut Values,
    insts: &'a mut Vec<Inst>,
    /// The last one that this block has made.
    base: Option<Base>,
}

/// A register that holds an address in private memory.
#[derive(Clone, Copy)]
struct Base {
    value: Value,
    address: u32,
}

impl Writer<'_> {
    fn temporary_like(&mut self, value: Value) -> Value {
        new_value(self.values, self.values[value].class)
    }

    fn load(&mut self, value: Value, home: &Home, origin: Origin) -> Value {
        let temporary = self.temporary_like(value);
        let mut inst = match home {
            Home::Recomputed(inst) => Inst::clone(inst),
            Home::Slot(slot) => {
                self.access(Opcode::Ldp, value, *slot, origin).with_effect(Effect::reads(Memory::PRIVATE))
            }
        };
        inst.dsts.clear();
        self.insts.push(inst.writing(Place::Value(temporary)));
        temporary
    }

    fn store(&mut self, value: Value, slot: u32, origin: Origin) {
        let data = Src::value(value, self.values[value].class.half);
        let inst = self.access(Opcode::Stp, value, slot, origin).reading(data);
        self.insts.push(inst.with_effect(Effect::writes(Memory::PRIVATE)));
    }

    fn access(&mut self, opcode: Opcode, value: Value, slot: u32, origin: Origin) -> Inst {
        let address = slot - slot % OFFSET_REACH;
        let base =
            self.base.filter(|base| base.address == address).map(|base| base.value).unwrap_or_else(|| {
                let base = new_value(self.values, Class::FULL);
                self.insts.push(Inst::copy(Place::Value(base), Src::word(address), origin));
                base
            });
        self.base = Some(Base { value: base, address });
        let ty = if self.values[value].class.half { Type::U16 } else { Type::U32 };
        let fields = Fields { ty, offset: (slot - address) as i32, count: 1, ..Fields::default() };
        Inst::machine(opcode, fields, origin).reading(Src::value(base, false))
    }
}
