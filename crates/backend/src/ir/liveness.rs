//! Where each value is live, as ranges over the program in address order.
//!
//! This is liveness by path exploration (Appel; Boissinot and others): each use is followed back along the edges until
//! it meets a definition, and several definitions of one value are fine. Whole [`Regions`] are crossed in one step, and
//! the answer is held as intervals, so a value that is live across thousands of `if`s costs no more than across one.
//!
//! Needs: blocks in address order, with their `preds` and `succs`.

use std::ops::Range;

use cranelift_entity::{EntityRef, SecondaryMap};

use super::regions::{Regions, SideExits};
use super::{BlockId, File, Function, Intervals, Value};
use crate::units::HalfRegs;

/// A value that is live across this many blocks is taken to be live in the arms that `break` or `continue` there too.
/// Each would otherwise be a hole in its range, and the work would grow with values times arms.
const LONG_RANGE: usize = 512;

/// A moment in the program. Each instruction has four, which leaves room for copies around it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Point(pub u32);

impl Point {
    const PER_INST: u32 = 4;

    /// The first moment of the instruction `count` further on.
    pub fn skip(self, count: usize) -> Point {
        Point((self.0 / Point::PER_INST + count as u32) * Point::PER_INST)
    }

    /// When the instruction has read its sources, and writes its result.
    pub fn written(self) -> Point {
        Point(self.skip(0).0 + 2)
    }

    pub fn next(self) -> Point {
        Point(self.0 + 1)
    }

    /// The number of its instruction, counting one extra for the phis of each block.
    pub fn step(self) -> usize {
        (self.0 / Point::PER_INST) as usize
    }
}

pub type LiveRange = Intervals<Point>;

/// The start or the end of a block, numbered in address order. The start is before the block's phis have their values,
/// and the end before the successor's phis have taken theirs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Boundary(u32);

impl Boundary {
    fn start(block: usize) -> Boundary {
        Boundary(2 * block as u32)
    }

    fn end(block: usize) -> Boundary {
        Boundary::start(block).next()
    }

    fn next(self) -> Boundary {
        Boundary(self.0 + 1)
    }

    fn block(self) -> usize {
        self.0 as usize / 2
    }

    /// The first block that starts here or later.
    fn next_start(self) -> usize {
        self.next().block()
    }
}

pub struct Liveness {
    pub ranges: SecondaryMap<Value, LiveRange>,
    /// The runs of boundaries at which each value is live, sorted.
    crossings: Vec<(Value, Range<Boundary>)>,
    /// The runs of blocks that a value is live all through, and not written in.
    transits: Vec<(Value, Range<usize>)>,
    /// The values that are written in each block, and live at its end.
    results: SecondaryMap<BlockId, Vec<Value>>,
    pressure_at_start: Vec<HalfRegs>,
    starts: Vec<Point>,
}

impl Liveness {
    pub fn of(func: &Function) -> Liveness {
        let mut liveness = Liveness::at_block_edges(func);
        liveness.renew_ranges(func);
        liveness
    }

    /// Fills in `ranges`. The instructions may have been reordered within their blocks.
    pub fn renew_ranges(&mut self, func: &Function) {
        self.build_ranges(func);
        self.widen_shared_ranges(func);
    }

    /// Leaves `ranges` empty.
    pub fn at_block_edges(func: &Function) -> Liveness {
        let mut starts = Vec::with_capacity(func.blocks.len() + 1);
        starts.push(Point(0));
        for block in func.blocks.values() {
            starts.push(starts[starts.len() - 1].skip(1 + block.insts.len()));
        }
        let mut liveness = Liveness {
            ranges: SecondaryMap::new(),
            crossings: Vec::new(),
            transits: Vec::new(),
            results: SecondaryMap::new(),
            pressure_at_start: Vec::new(),
            starts,
        };
        if func.blocks.len() > 1 {
            liveness.trace_uses(func);
            liveness.add_up_pressure(func);
        }
        liveness
    }

    pub fn is_live_out(&self, value: Value, block: BlockId) -> bool {
        let end = Boundary::end(block.index());
        let next = self.crossings.partition_point(|(other, run)| (*other, run.end) <= (value, end));
        self.crossings.get(next).is_some_and(|(other, run)| *other == value && run.start <= end)
    }

    pub fn pressure_at_start(&self, block: BlockId) -> HalfRegs {
        self.pressure_at_start.get(block.index()).copied().unwrap_or_default()
    }

    /// The runs of blocks at whose start or end a value is live, by value and then by address.
    pub fn crossed_blocks(&self) -> impl Iterator<Item = (Value, Range<usize>)> {
        self.crossings.iter().map(|(value, run)| (*value, run.start.block()..run.end.next_start()))
    }

    /// Spells out what is live at the start of each block. That is small only once the values fit the registers.
    pub fn live_in_sets(&self) -> SecondaryMap<BlockId, Vec<Value>> {
        let mut sets = SecondaryMap::<BlockId, Vec<Value>>::new();
        for (value, run) in &self.crossings {
            (run.start.next_start()..run.end.next_start())
                .for_each(|block| sets[BlockId::new(block)].push(*value));
        }
        sets
    }

    pub fn block_span(&self, block: BlockId) -> Range<Point> {
        self.starts[block.index()]..self.starts[block.index() + 1]
    }

    /// The first moment of an instruction.
    pub fn point(&self, block: BlockId, index: usize) -> Point {
        self.starts[block.index()].skip(1 + index)
    }

    /// Until here every input keeps its register, wanted or not: the preamble must spare them all.
    pub fn launched(&self, func: &Function) -> Point {
        let main = func.blocks.iter().find(|(_, block)| !block.in_preamble);
        main.map_or(self.end(), |(id, block)| self.point(id, block.launch_count()))
    }

    pub fn end(&self) -> Point {
        self.starts[self.starts.len() - 1]
    }

    fn trace_uses(&mut self, func: &Function) {
        let exact = Regions::of(func, SideExits::Forbidden);
        let loose = (func.blocks.len() > LONG_RANGE).then(|| Regions::of(func, SideExits::Allowed));
        let mut live = Intervals::default();
        let mut pending = Vec::new();
        let mut defined_in = Vec::new();
        for events in block_events(func).chunk_by(|a, b| a.value == b.value) {
            for event in events {
                match event.kind {
                    EventKind::Defined(block) => defined_in.push(block),
                    EventKind::Needed(boundary) => pending.push(boundary),
                }
            }
            defined_in.dedup();
            while let Some(needed) = pending.pop() {
                if live.contains(needed) {
                    continue;
                }
                let block = needed.block();
                let earlier_definitions = defined_in.partition_point(|&defined| defined < block);
                if needed == Boundary::end(block) && defined_in.get(earlier_definitions) == Some(&block) {
                    live.add(needed..needed.next());
                    continue;
                }
                let after_definition =
                    defined_in[..earlier_definitions].last().map_or(0, |&defined| defined + 1);
                let far = loose.as_ref().map(|regions| regions.furthest_entry(block, after_definition));
                let far = far.filter(|&entry| block - entry >= LONG_RANGE);
                let entry = far.unwrap_or_else(|| exact.furthest_entry(block, after_definition));
                live.add(Boundary::start(entry)..needed.next());
                pending.extend(
                    func.blocks[BlockId::new(entry)].preds.iter().map(|pred| Boundary::end(pred.index())),
                );
            }
            self.record(events[0].value, &live, &defined_in);
            live.clear();
            defined_in.clear();
        }
    }

    fn record(&mut self, value: Value, live: &Intervals<Boundary>, defined_in: &[usize]) {
        for run in live.spans() {
            self.crossings.push((value, run.clone()));
            // The blocks whose ends are in the run, split at those that write the value.
            let mut blocks = run.start.block()..run.end.block();
            let first_inside = defined_in.partition_point(|&defined| defined < blocks.start);
            for &defined in defined_in[first_inside..].iter().take_while(|&&defined| defined < blocks.end) {
                self.results[BlockId::new(defined)].push(value);
                self.transits.extend((blocks.start < defined).then_some((value, blocks.start..defined)));
                blocks.start = defined + 1;
            }
            self.transits.extend((!blocks.is_empty()).then_some((value, blocks)));
        }
    }

    /// Prefix sums over what each run adds at its start and takes away at its end.
    fn add_up_pressure(&mut self, func: &Function) {
        let mut pressure = vec![HalfRegs(0); func.blocks.len() + 1];
        for (value, run) in &self.crossings {
            let size = func.values[*value].pressure();
            pressure[run.start.next_start()] += size;
            pressure[run.end.next_start()] -= size;
        }
        for block in 1..pressure.len() {
            pressure[block] = pressure[block] + pressure[block - 1];
        }
        self.pressure_at_start = pressure;
    }

    /// Walks each block backwards, and then adds the blocks that values only pass through.
    fn build_ranges(&mut self, func: &Function) {
        self.ranges = SecondaryMap::with_capacity(func.values.len());
        self.ranges.resize(func.values.len());
        let launched = self.launched(func);
        let mut live_until: Vec<Option<Point>> = vec![None; func.values.len()];
        let mut spans = Vec::with_capacity(func.values.len());
        let mut read = Vec::with_capacity(func.values.len());
        for (id, block) in &func.blocks {
            let whole = self.block_span(id);
            self.results[id].iter().for_each(|value| live_until[value.index()] = Some(whole.end));
            for (index, inst) in block.insts.iter().enumerate().rev() {
                let point = self.point(id, index);
                let least = match () {
                    _ if inst.is_launch() => whole.start..launched,
                    _ if inst.rereads_sources() => point.next()..point.written().next(),
                    _ => point.written()..point.written().next(),
                };
                for value in inst.writes() {
                    let end = live_until[value.index()].take().map_or(least.end, |end| end.max(least.end));
                    spans.push((value, least.start..end));
                }
                inst.reads().for_each(|value| {
                    if live_until[value.index()].is_none() {
                        live_until[value.index()] = Some(point.written());
                        read.push(value);
                    }
                });
            }
            for phi in &block.phis {
                let end = live_until[phi.dst.index()].take().unwrap_or(whole.start.next());
                spans.push((phi.dst, whole.start..end));
            }
            for value in read.drain(..) {
                spans.extend(live_until[value.index()].take().map(|end| (value, whole.start..end)));
            }
            spans.drain(..).rev().for_each(|(value, span)| self.ranges[value].add(span));
        }
        for (value, blocks) in &self.transits {
            self.ranges[*value].add(self.starts[blocks.start]..self.starts[blocks.end]);
        }
    }

    /// A wave runs both sides of a branch, so a shared register has no holes in its life, and lives
    /// through every loop that it enters or leaves.
    fn widen_shared_ranges(&mut self, func: &Function) {
        let loops: Vec<Range<Point>> = (func.blocks.iter())
            .flat_map(|(id, block)| {
                block.succs.iter().filter(move |&&succ| succ <= id).map(move |&succ| (succ, id))
            })
            .map(|(header, latch)| self.block_span(header).start..self.block_span(latch).end)
            .collect();
        for (value, _) in func.values.iter().filter(|(_, info)| info.class.file == File::Shared) {
            let spans = self.ranges[value].spans();
            let (Some(first), Some(last)) = (spans.first(), spans.last()) else { continue };
            let mut hull = first.start..last.end;
            for body in &loops {
                if body.contains(&hull.start) != body.contains(&Point(hull.end.0 - 1)) {
                    hull = hull.start.min(body.start)..hull.end.max(body.end);
                }
            }
            self.ranges[value] = LiveRange::of(hull);
        }
    }
}

/// What a block does with a value.
struct Event {
    value: Value,
    kind: EventKind,
}

#[derive(Clone, Copy)]
enum EventKind {
    Defined(usize),
    /// At the start of a block that reads it before any write, or at the end of one from which a phi takes it.
    Needed(Boundary),
}

/// The events of the values that cross an edge, sorted by value. The definitions of each are in address order.
fn block_events(func: &Function) -> Vec<Event> {
    let mut events = Vec::with_capacity(64);
    let mut seen_in = vec![u32::MAX; func.values.len()];
    let mut defined = Vec::with_capacity(func.values.len());
    let needed = |value, boundary| Event { value, kind: EventKind::Needed(boundary) };
    for (id, block) in &func.blocks {
        for phi in &block.phis {
            seen_in[phi.dst.index()] = id.as_u32();
            defined.push((phi.dst, id));
            for (src, pred) in phi.srcs.iter().zip(&block.preds) {
                events.extend(src.place.value().map(|value| needed(value, Boundary::end(pred.index()))));
            }
        }
        for inst in &block.insts {
            inst.reads().for_each(|value| {
                if std::mem::replace(&mut seen_in[value.index()], id.as_u32()) != id.as_u32() {
                    events.push(needed(value, Boundary::start(id.index())));
                }
            });
            for value in inst.writes() {
                seen_in[value.index()] = id.as_u32();
                defined.push((value, id));
            }
        }
    }
    let mut crosses = vec![false; func.values.len()];
    events.iter().for_each(|event| crosses[event.value.index()] = true);
    let crossing = defined.into_iter().filter(|(value, _)| crosses[value.index()]);
    events.extend(crossing.map(|(value, block)| Event { value, kind: EventKind::Defined(block.index()) }));
    events.sort_by_key(|event| event.value);
    events
}
