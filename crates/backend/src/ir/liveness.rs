//! Where each value is live, as ranges over the program in address order.
//!
//! Each use is followed back along the edges until it meets a definition, so the work is
//! proportional to the size of the answer, and several definitions of one value are fine.

use std::ops::Range;

use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;

use super::{BlockId, File, Function, Value};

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

/// Sorted, disjoint spans of the program.
#[derive(Debug, Default)]
pub struct LiveRange(SmallVec<[Range<Point>; 2]>);

/// Tables of ranges are filled by cloning an empty one, which `SmallVec` is slow at.
impl Clone for LiveRange {
    #[inline]
    fn clone(&self) -> LiveRange {
        LiveRange(if self.0.is_empty() { SmallVec::new() } else { self.0.clone() })
    }
}

impl LiveRange {
    pub fn of(span: Range<Point>) -> LiveRange {
        LiveRange(smallvec::smallvec![span])
    }

    pub fn spans(&self) -> &[Range<Point>] {
        &self.0
    }

    pub fn start(&self) -> Option<Point> {
        self.0.first().map(|span| span.start)
    }

    pub fn overlaps(&self, other: &LiveRange) -> bool {
        let (few, many) = if self.0.len() < other.0.len() { (self, other) } else { (other, self) };
        few.0.iter().any(|span| {
            let next = many.0.partition_point(|other| other.end <= span.start);
            many.0.get(next).is_some_and(|other| other.start < span.end)
        })
    }

    pub fn add(&mut self, span: Range<Point>) {
        match self.0.last_mut() {
            Some(last) if span.start < last.start => {}
            Some(last) if span.start <= last.end => return last.end = last.end.max(span.end),
            _ => return self.0.push(span),
        }
        let first = self.0.partition_point(|other| other.end < span.start);
        let after = self.0.partition_point(|other| other.start <= span.end);
        if first == after {
            return self.0.insert(first, span);
        }
        self.0[first] = span.start.min(self.0[first].start)..span.end.max(self.0[after - 1].end);
        self.0.drain(first + 1..after);
    }

    pub fn absorb(&mut self, mut other: LiveRange) {
        if other.0.len() > self.0.len() {
            std::mem::swap(self, &mut other);
        }
        other.0.iter().for_each(|span| self.add(span.clone()));
    }
}

pub struct Liveness {
    pub ranges: SecondaryMap<Value, LiveRange>,
    /// Without the block's phis.
    pub live_in: SecondaryMap<BlockId, Vec<Value>>,
    /// With what the successor's phis take from the block.
    pub live_out: SecondaryMap<BlockId, Vec<Value>>,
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

    /// Fills in `live_in` and `live_out` alone.
    pub fn at_block_edges(func: &Function) -> Liveness {
        let mut starts = Vec::with_capacity(func.blocks.len() + 1);
        starts.push(Point(0));
        for block in func.blocks.values() {
            starts.push(starts[starts.len() - 1].skip(1 + block.insts.len()));
        }
        let (live_in, live_out) = (SecondaryMap::new(), SecondaryMap::new());
        let mut liveness = Liveness { ranges: SecondaryMap::new(), live_in, live_out, starts };
        if func.blocks.len() > 1 {
            liveness.trace_uses(func);
        }
        liveness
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
        let mut marks = vec![Marks::default(); func.blocks.len()];
        let mut pending = Vec::new();
        for of_value in block_events(func).chunk_by(|a, b| a.0 == b.0) {
            let value = of_value[0].0;
            for &(_, event, block) in of_value {
                match event {
                    Event::Defined => marks[block.index()].defined = Some(value),
                    Event::NeededAtStart | Event::NeededAtEnd => pending.push((event, block)),
                }
            }
            while let Some((event, block)) = pending.pop() {
                let marks = &mut marks[block.index()];
                if event == Event::NeededAtStart && marks.live_in.replace(value) != Some(value) {
                    self.live_in[block].push(value);
                    pending.extend(func.blocks[block].preds.iter().map(|&pred| (Event::NeededAtEnd, pred)));
                } else if event == Event::NeededAtEnd && marks.live_out.replace(value) != Some(value) {
                    self.live_out[block].push(value);
                    if marks.defined != Some(value) {
                        pending.push((Event::NeededAtStart, block));
                    }
                }
            }
        }
    }

    fn build_ranges(&mut self, func: &Function) {
        self.ranges = SecondaryMap::with_capacity(func.values.len());
        self.ranges.resize(func.values.len());
        let mut live_until: Vec<Option<Point>> = vec![None; func.values.len()];
        let (mut spans, launched) = (Vec::with_capacity(func.values.len()), self.launched(func));
        for (id, block) in &func.blocks {
            let whole = self.block_span(id);

            self.live_out[id].iter().for_each(|value| live_until[value.index()] = Some(whole.end));
            for (index, inst) in block.insts.iter().enumerate().rev() {
                let point = self.point(id, index);
                let (start, least_end) = match () {
                    _ if inst.is_launch() => (whole.start, launched),
                    _ if inst.rereads_sources() => (point.next(), point.written().next()),
                    _ => (point.written(), point.written().next()),
                };
                for value in inst.writes() {
                    let end = live_until[value.index()].take().map_or(least_end, |end| end.max(least_end));
                    spans.push((value, start..end));
                }
                inst.reads().for_each(|value| _ = live_until[value.index()].get_or_insert(point.written()));
            }
            let entering = block.phis.iter().map(|phi| phi.dst).chain(self.live_in[id].iter().copied());
            for value in entering {
                spans.push((
                    value,
                    whole.start..live_until[value.index()].take().unwrap_or(whole.start.next()),
                ));
            }
            spans.drain(..).rev().for_each(|(value, span)| self.ranges[value].add(span));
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

/// The last value for which each fact was noted about a block.
#[derive(Clone, Copy, Default)]
struct Marks {
    defined: Option<Value>,
    live_in: Option<Value>,
    live_out: Option<Value>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Event {
    Defined,
    NeededAtStart,
    NeededAtEnd,
}

/// What each block does with the values that cross an edge, sorted by value.
fn block_events(func: &Function) -> Vec<(Value, Event, BlockId)> {
    let mut events = Vec::with_capacity(64);
    let mut seen_in = vec![u32::MAX; func.values.len()];
    let mut defined = Vec::with_capacity(func.values.len());
    for (id, block) in &func.blocks {
        for phi in &block.phis {
            seen_in[phi.dst.index()] = id.as_u32();
            defined.push((phi.dst, id));
            let taken = phi.srcs.iter().zip(&block.preds);
            events.extend(
                taken.filter_map(|(src, &pred)| Some((src.place.value()?, Event::NeededAtEnd, pred))),
            );
        }
        for inst in &block.insts {
            inst.reads().for_each(|value| {
                if std::mem::replace(&mut seen_in[value.index()], id.as_u32()) != id.as_u32() {
                    events.push((value, Event::NeededAtStart, id));
                }
            });
            for value in inst.writes() {
                seen_in[value.index()] = id.as_u32();
                defined.push((value, id));
            }
        }
    }
    let mut crosses = vec![false; func.values.len()];
    events.iter().for_each(|event| crosses[event.0.index()] = true);
    let crossing = defined.into_iter().filter(|(value, _)| crosses[value.index()]);
    events.extend(crossing.map(|(value, block)| (value, Event::Defined, block)));
    events.sort_by_key(|event| event.0);
    events
}

#[cfg(test)]
mod tests {
    use super::*;

    fn range(spans: &[(u32, u32)]) -> LiveRange {
        let mut range = LiveRange::default();
        spans.iter().for_each(|&(start, end)| range.add(Point(start)..Point(end)));
        range
    }

    #[test]
    fn touching_spans_join_and_do_not_overlap() {
        let joined = range(&[(8, 12), (0, 4), (20, 24), (4, 8)]);
        assert_eq!(joined.spans(), [Point(0)..Point(12), Point(20)..Point(24)]);
        assert!(!joined.overlaps(&range(&[(12, 20), (24, 30)])));
        assert!(joined.overlaps(&range(&[(12, 21)])));
    }
}
