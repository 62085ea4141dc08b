//! Lines up the scalars of every vector operand, and copies those that cannot be lined up.
//!
//! A value belongs to at most one bundle. A vector joins the bundles of its scalars into one, where
//! the values that then fall on the same register can share it.
//!
//! This is greedy coalescing under the constraint of consecutive registers, the hottest vectors first. Needs: no phis.
//! Ensures: every vector lies in one bundle, in order, and a tied source is its result.

use std::cmp::Reverse;
use std::ops::Range;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::bundles::{Bundle, BundleId, Bundles};
use super::webs::Webs;
use crate::ir::{
    BlockId, Class, Function, Inst, LiveRange, Liveness, Place, Point, Src, Value, Values, new_value,
};

/// Longer runs are hard to place, and gain little.
const LONGEST_RUN: usize = 12;

pub fn line_up(func: &mut Function) -> Bundles {
    let mut liveness = Liveness::of(func);
    let webs = Webs::new(std::mem::take(&mut liveness.ranges));
    let mut coalescer = Coalescer { webs, bundles: Bundles::default(), read_late_in: SecondaryMap::new() };
    let launch_end = liveness.launched(func);
    let mut vectors = Vec::new();
    for (id, block) in &func.blocks {
        for (index, inst) in block.insts.iter().enumerate() {
            coalescer.note_late_reads(inst, id);
            vectors.extend(vectors_of(inst).map(|part| Vector { block: id, index, part }));
        }
    }
    // Results go first, since a copy after one waits for it; then the hottest sources.
    vectors
        .sort_by_key(|vector| (vector.part != Part::Result, Reverse(func.blocks[vector.block].loop_depth)));

    let mut copies: SecondaryMap<BlockId, Vec<(Position, Inst)>> = SecondaryMap::new();
    for Vector { block, index, part } in vectors {
        let launched = func.blocks[block].launch_count();
        let inst = &mut func.blocks[block].insts[index];
        let site = Site { block, point: liveness.point(block, index), values: &mut func.values };
        let own = Position { before: index, feeds_it: true };
        match part {
            Part::Result => {
                let ResultCopies { before, after } = coalescer.line_up_result(inst, site, launch_end);
                // Nothing may come between the inputs.
                let next = Position { before: (index + 1).max(launched), feeds_it: false };
                copies[block].extend(before.into_iter().map(|copy| (own, copy)));
                copies[block].extend(after.into_iter().map(|copy| (next, copy)));
            }
            Part::Sources(range) => {
                copies[block]
                    .extend(coalescer.line_up_sources(inst, range, site).into_iter().map(|copy| (own, copy)));
            }
        }
    }
    for (id, block) in &mut func.blocks {
        insert_copies(&mut block.insts, std::mem::take(&mut copies[id]));
    }
    func.rename(|value| coalescer.webs.leader(value));
    coalescer.bundles
}

/// Where a copy goes. Those that take the results of earlier instructions come before those that feed the next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Position {
    /// The index of an instruction.
    before: usize,
    feeds_it: bool,
}

/// The copies around an instruction whose result is a vector.
struct ResultCopies {
    before: Vec<Inst>,
    after: Vec<Inst>,
}

fn insert_copies(insts: &mut Vec<Inst>, mut copies: Vec<(Position, Inst)>) {
    if copies.is_empty() {
        return;
    }
    copies.sort_by_key(|(position, _)| *position);
    let mut copies = copies.into_iter().peekable();
    for (index, inst) in std::mem::take(insts).into_iter().enumerate() {
        while let Some((_, copy)) = copies.next_if(|(position, _)| position.before == index) {
            insts.push(copy);
        }
        insts.push(inst);
    }
}

#[derive(PartialEq, Eq)]
enum Part {
    Result,
    Sources(Range<usize>),
}

struct Vector {
    block: BlockId,
    index: usize,
    part: Part,
}

fn vectors_of(inst: &Inst) -> impl Iterator<Item = Part> + '_ {
    let is_array = inst.dsts.iter().any(|dst| matches!(dst, Place::Element { .. }));
    let result = (inst.dsts.len() > 1 && !is_array || inst.is_tied()).then_some(Part::Result);
    let ranges = inst.operands().scan(0, |start, operand| {
        *start += operand.len();
        Some(*start - operand.len()..*start)
    });
    let is_tied = |range: &Range<usize>| inst.is_tied() && range.end == inst.srcs.len();
    result
        .into_iter()
        .chain(ranges.filter(move |range| range.len() > 1 && !is_tied(range)).map(Part::Sources))
}

/// Where a vector is needed.
struct Site<'a> {
    block: BlockId,
    point: Point,
    values: &'a mut Values,
}

/// A run under construction. The vector being lined up starts at position `LONGEST_RUN`.
#[derive(Clone, Default)]
struct Plan {
    members: SmallVec<[Member; 8]>,
    absorbed: SmallVec<[BundleId; 2]>,
    extent: Range<usize>,
    /// Bit `i` is set if scalar `i` of the vector is in place.
    placed: u32,
}

#[derive(Clone, Copy)]
struct Member {
    position: usize,
    value: Value,
}

impl Plan {
    fn has_placed(&self, index: usize) -> bool {
        self.placed >> index & 1 == 1
    }
}

struct Coalescer {
    webs: Webs,
    bundles: Bundles,
    /// The last block in which a queued instruction reads the value.
    read_late_in: SecondaryMap<Value, Option<BlockId>>,
}

impl Coalescer {
    fn note_late_reads(&mut self, inst: &Inst, block: BlockId) {
        if inst.category().is_some_and(|category| category >= isa::Category::Texture) {
            inst.reads().for_each(|value| self.read_late_in[value] = Some(block));
        }
    }

    fn line_up_sources(&mut self, inst: &mut Inst, range: Range<usize>, mut site: Site) -> Vec<Inst> {
        let srcs = &mut inst.srcs[range];
        let wanted: Bundle = srcs.iter().map(|src| src.place.scalar()).collect();
        let life = site.point..site.point.written();
        let lined_up = self.line_up(&wanted, life, &mut site);
        let mut copies = Vec::new();
        for (src, fresh) in srcs.iter_mut().zip(lined_up) {
            if let Some(fresh) = fresh {
                copies.push(Inst::copy(Place::Value(fresh), *src, inst.origin));
                src.place = Place::Value(fresh);
            }
        }
        self.note_late_reads(inst, site.block);
        copies
    }

    fn line_up_result(&mut self, inst: &mut Inst, mut site: Site, launched: Point) -> ResultCopies {
        let wanted: Bundle = inst.dsts.iter().map(|dst| dst.scalar()).collect();
        let start = match () {
            _ if inst.is_launch() => Point(0),
            _ if inst.is_tied() || inst.rereads_sources() => site.point,
            _ => site.point.written(),
        };
        let life = start..if inst.is_launch() { launched } else { site.point.skip(1) };
        let lined_up = if inst.is_tied() && !is_tied_in_place(inst) {
            self.fresh_run(&wanted, life, &mut site)
        } else {
            self.line_up(&wanted, life, &mut site)
        };
        let mut after = Vec::new();
        let results = useful_results(inst);
        for (index, (dst, fresh)) in inst.dsts.iter_mut().zip(lined_up).enumerate() {
            if let Some(fresh) = fresh {
                if index < results {
                    after.push(Inst::copy(
                        *dst,
                        Src::value(fresh, site.values[fresh].class.half),
                        inst.origin,
                    ));
                }
                *dst = Place::Value(fresh);
            }
        }
        let mut before = Vec::new();
        if inst.is_tied() {
            let first = inst.srcs.len() - inst.dsts.len();
            for (src, &dst) in inst.srcs[first..].iter_mut().zip(&inst.dsts) {
                if src.place != Place::Nowhere && src.place != dst {
                    before.push(Inst::copy(dst, *src, inst.origin));
                    src.place = dst;
                }
            }
        }
        ResultCopies { before, after }
    }

    /// A bundle of new values, one in place of each of `wanted`.
    fn fresh_run(&mut self, wanted: &Bundle, life: Range<Point>, site: &mut Site) -> Bundle {
        let run: Bundle = wanted
            .iter()
            .map(|value| value.map(|like| self.fresh(site.values[like].class, life.clone(), site)))
            .collect();
        self.bundles.replace(run.clone(), &[]);
        run
    }

    fn fresh(&mut self, class: Class, life: Range<Point>, site: &mut Site) -> Value {
        let value = new_value(site.values, class);
        *self.webs.range(value) = LiveRange::of(life);
        value
    }

    /// Puts as many of `wanted` side by side as it can. Returns a new value, alive for `life`, in
    /// place of each of the others.
    fn line_up(&mut self, wanted: &Bundle, life: Range<Point>, site: &mut Site) -> Bundle {
        let wanted: Bundle = wanted.iter().map(|value| value.map(|value| self.webs.leader(value))).collect();
        if self.is_lined_up(&wanted, site.values) {
            return wanted.iter().map(|_| None).collect();
        }
        let life = LiveRange::of(life);
        let mut best = Plan { extent: LONGEST_RUN..LONGEST_RUN + wanted.len(), ..Plan::default() };
        let empty = best.clone();
        let count = wanted.iter().flatten().count() as u32;
        // Each bundled scalar gets a turn at choosing first; the last turn is for the loose ones alone.
        for first in 0..=wanted.len() {
            let is_bundled =
                |index: &usize| wanted[*index].is_some_and(|value| self.bundles.place(value).is_some());
            if best.placed.count_ones() == count || first < wanted.len() && !is_bundled(&first) {
                continue;
            }
            let mut plan = empty.clone();
            for index in (first..wanted.len()).chain(0..first) {
                if first < wanted.len() || !is_bundled(&index) {
                    self.try_place(&mut plan, &wanted, index, site);
                }
            }
            if plan.placed.count_ones() > best.placed.count_ones()
                && self.has_room_for_copies(&plan, &wanted, &life, site)
            {
                best = plan;
            }
        }
        let mut fresh: Bundle = wanted.iter().map(|_| None).collect();
        for (index, value) in wanted.iter().enumerate().filter(|(index, _)| !best.has_placed(*index)) {
            fresh[index] =
                value.map(|like| self.fresh(site.values[like].class, life.spans()[0].clone(), site));
        }
        best.members.extend(
            fresh.iter().enumerate().filter_map(|(index, value)| {
                Some(Member { position: LONGEST_RUN + index, value: (*value)? })
            }),
        );
        self.commit(&best);
        fresh
    }

    fn is_lined_up(&self, wanted: &Bundle, values: &Values) -> bool {
        let mut scalars = wanted.iter().enumerate().filter_map(|(index, value)| Some((index, (*value)?)));
        let Some((first_index, first)) = scalars.next() else { return true };
        if let Some(reg) = values[first].reg {
            let base = usize::from(reg.0).checked_sub(first_index);
            return base.is_some_and(|base| {
                scalars.all(|(index, value)| {
                    values[value].reg.is_some_and(|reg| usize::from(reg.0) == base + index)
                })
            });
        }
        let Some((id, position)) = self.bundles.place(first) else { return false };
        let Some(base) = position.checked_sub(first_index) else { return false };
        let run = self.bundles.run(id);
        base + wanted.len() <= run.len() && scalars.all(|(index, value)| run[base + index] == Some(value))
    }

    /// Adds a scalar of the vector to the plan, with its whole bundle, if nothing stands in the way.
    fn try_place(&self, plan: &mut Plan, wanted: &Bundle, index: usize, site: &Site) {
        let Some(value) = wanted[index].filter(|&value| site.values[value].reg.is_none()) else { return };
        if let Some(member) = plan.members.iter().find(|member| member.value == value) {
            plan.placed |= u32::from(member.position == LONGEST_RUN + index) << index;
            return;
        }
        let alone = [Some(value)];
        let bundle = self.bundles.place(value);
        let (run, position) =
            bundle.map_or((&alone[..], 0), |(id, position)| (&self.bundles.run(id)[..], position));
        let Some(start) = (LONGEST_RUN + index).checked_sub(position) else { return };
        let extent = plan.extent.start.min(start)..plan.extent.end.max(start + run.len());
        let newcomers = run
            .iter()
            .enumerate()
            .filter_map(|(offset, value)| Some(Member { position: start + offset, value: (*value)? }));
        let fits = |newcomer: Member| {
            let mut occupants = plan.members.iter().filter(|member| member.position == newcomer.position);
            occupants.all(|occupant| self.can_share(occupant.value, newcomer.value, site))
        };
        if extent.len() <= LONGEST_RUN.max(wanted.len()) && newcomers.clone().all(fits) {
            plan.members.extend(newcomers);
            plan.absorbed.extend(bundle.map(|(id, _)| id));
            plan.extent = extent;
            plan.placed |= 1 << index;
        }
    }

    /// Reusing the source of a texture or memory instruction nearby would make the two wait for each other.
    fn can_share(&self, a: Value, b: Value, site: &Site) -> bool {
        let both_read_late = self.read_late_in[a].is_some() && self.read_late_in[a] == self.read_late_in[b];
        !both_read_late && self.webs.can_join(site.values, a, b)
    }

    fn has_room_for_copies(&mut self, plan: &Plan, wanted: &Bundle, life: &LiveRange, site: &Site) -> bool {
        plan.members.iter().all(|&Member { position, value: occupant }| {
            let index = position.wrapping_sub(LONGEST_RUN);
            let is_copied_over = wanted.get(index).is_some_and(Option::is_some) && !plan.has_placed(index);
            !is_copied_over
                || self.read_late_in[occupant] != Some(site.block)
                    && !self.webs.range(occupant).overlaps(life)
        })
    }

    fn commit(&mut self, plan: &Plan) {
        let mut run: Bundle = plan.extent.clone().map(|_| None).collect();
        for &Member { position, value } in &plan.members {
            let leader = *run[position - plan.extent.start].get_or_insert(value);
            self.read_late_in[leader] = self.read_late_in[leader].or(self.read_late_in[value]);
            self.webs.join(leader, value);
        }
        self.bundles.replace(run, &plan.absorbed);
    }
}

fn is_tied_in_place(inst: &Inst) -> bool {
    let tied = &inst.srcs[inst.srcs.len() - inst.dsts.len()..];
    tied.iter().zip(&inst.dsts).all(|(src, dst)| src.place == *dst || src.place == Place::Nowhere)
}

/// How many components of the destination mean something. An atomic only clobbers those of its operand.
fn useful_results(inst: &Inst) -> usize {
    if inst.is(isa::Opcode::AtomicB) { inst.fields.ty.bits() as usize / 32 } else { inst.dsts.len() }
}
