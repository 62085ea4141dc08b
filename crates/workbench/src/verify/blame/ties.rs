//! Ties what machine code writes to values of the NIR, by what they are in all lanes of a wave.
//!
//! This needs nothing from the compiler that made the code. On inputs whose floats use all their bits, two values
//! rarely agree by chance; small integers often do, and such a tie is called weak.

use std::collections::BTreeMap;

use emu::Mask;

use super::flow::{Flow, Location, Write};
use super::record::{Execution, Record};
use crate::verify::Judge;

/// Floats this many units in the last place apart count as the same: 16-bit ones, and 32-bit ones.
const HALF_ULPS: u32 = 4;
const FULL_ULPS: u32 = 512;
/// Of the NIR's values that agree with a write in one lane, only some are held against the other lanes: this many for
/// all writes together, and those nearest to the last tie.
const CANDIDATES: usize = 200_000;

/// What the code's value is, in terms of the NIR's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Relation {
    Same,
    Negated,
    /// The opposite boolean.
    Inverted,
    /// An offset that counts larger units: shifted right by this.
    Scaled(u32),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Tie {
    pub execution: usize,
    pub relation: Relation,
    /// Whether the values are too particular to agree by chance.
    pub is_strong: bool,
}

/// One wave of a run, on both engines.
pub(crate) struct Examination<'a> {
    pub judge: &'a Judge<'a>,
    pub flow: Flow,
    pub record: Record,
    /// By write.
    pub ties: Vec<Option<Tie>>,
}

impl<'a> Examination<'a> {
    /// `wave` counts in the order of launch.
    pub fn new(judge: &'a Judge<'a>, emulator: &emu::Emulator, wave: u64) -> Examination<'a> {
        let flow = Flow::new(emulator, judge.runner.executable.gpu, &judge.inputs, wave);
        let (info, size) = (&judge.subject.loaded.pasted.info, emulator.wave_size());
        let waves_in_group = match info.stage {
            launch::Stage::Compute => (info.workgroup_invocations() as usize).div_ceil(size),
            _ => usize::MAX,
        };
        let first = wave as usize % waves_in_group * size;
        let mut record = Record::new(wave as usize / waves_in_group, first..first + size);
        judge.watch(&mut record).ok();
        let mut index = Index {
            executions: &record.executions,
            by_lane: BTreeMap::new(),
            is_taken: vec![false; record.executions.len()],
            last_tied: 0,
            candidates_for_write: (CANDIDATES / flow.writes.len().max(1)).max(16),
        };
        let ties =
            flow.writes.iter().map(|write| index.tie(write, flow.is_in_preamble(write.step))).collect();
        Examination { judge, flow, record, ties }
    }

    /// The name and the line that the paste has for a value.
    pub fn name_of(&self, execution: usize) -> (String, u32) {
        let (loaded, Execution { function, scalar, .. }) =
            (&self.judge.subject.loaded, &self.record.executions[execution]);
        let inst = &loaded.pasted.functions[*function][scalar.value];
        let name = self.judge.subject.value_name(*function, scalar.value);
        let component = "xyzw".chars().nth(scalar.component.into()).filter(|_| inst.def.components > 1);
        (component.map_or_else(|| name.clone(), |letter| format!("{name}.{letter}")), inst.origin.line)
    }

    /// The NIR value that a write holds, if that is certain enough to say.
    pub fn holds(&self, write: usize) -> Option<String> {
        let tie = self.ties[write].filter(|tie| tie.is_strong)?;
        let (name, _) = self.name_of(tie.execution);
        Some(match tie.relation {
            Relation::Same => name,
            Relation::Negated => format!("-{name}"),
            Relation::Inverted => format!("!{name}"),
            Relation::Scaled(shift) => format!("{name} / {}", 1 << shift),
        })
    }

    /// The listing's line of a step.
    pub fn line(&self, step: usize) -> u32 {
        self.judge.runner.executable.lines[self.flow.steps[step].index]
    }
}

/// Finds executions by their value in one lane.
struct Index<'r> {
    executions: &'r [Execution],
    /// Sorted by magnitude. Under `None`, the values that are the same in all lanes, for the preamble.
    by_lane: BTreeMap<Option<usize>, Vec<(u32, usize)>>,
    is_taken: Vec<bool>,
    last_tied: usize,
    candidates_for_write: usize,
}

fn lanes_of(mask: Mask) -> impl DoubleEndedIterator<Item = usize> + Clone {
    (0..(Mask::BITS - mask.leading_zeros()) as usize).filter(move |lane| mask >> lane & 1 == 1)
}

fn sign_of(bits: u8) -> u32 {
    if bits == 16 { 1 << 15 } else { 1 << 31 }
}

impl Execution {
    /// Its value in a lane; with none, the one that all its lanes have.
    fn value(&self, lane: Option<usize>) -> Option<u32> {
        match lane {
            Some(lane) => (self.lanes >> lane & 1 == 1).then(|| self.values[lane]),
            None => {
                let mut values = lanes_of(self.lanes).map(|lane| self.values[lane]);
                values.next().filter(|&first| values.all(|other| other == first))
            }
        }
    }

    fn agrees(&self, own: u32, found: u32, relation: Relation) -> bool {
        let reach = match self.bits {
            16 if self.is_float => HALF_ULPS,
            _ if self.is_float => FULL_ULPS,
            _ => 0,
        };
        match relation {
            Relation::Same => own.abs_diff(found) <= reach,
            Relation::Negated => (own ^ sign_of(self.bits)).abs_diff(found) <= reach,
            Relation::Inverted => self.bits == 1 && own ^ 1 == found,
            Relation::Scaled(shift) => self.bits == 32 && !self.is_float && own == found << shift,
        }
    }
}

impl Index<'_> {
    fn near(&mut self, lane: Option<usize>, value: u32, reach: u32) -> impl Iterator<Item = usize> {
        let executions = self.executions;
        let sorted = self.by_lane.entry(lane).or_insert_with(|| {
            let values = executions.iter().enumerate().filter(|(_, execution)| !execution.is_negation);
            let mut sorted: Vec<_> =
                values.filter_map(|(place, execution)| Some((execution.value(lane)?, place))).collect();
            sorted.sort_unstable();
            sorted
        });
        let first = sorted.partition_point(|&(other, _)| other < value.saturating_sub(reach));
        let end = sorted.partition_point(|&(other, _)| other <= value.saturating_add(reach));
        let (centre, most) =
            (sorted.partition_point(|&entry| entry < (value, self.last_tied)), self.candidates_for_write);
        let first = first.max(centre.saturating_sub(most / 2).min(end.saturating_sub(most)));
        sorted[first..end].iter().map(|&(_, place)| place).take(most)
    }

    /// Of the values that agree, prefers one in the same lanes, and then one that no earlier write has taken.
    fn tie(&mut self, write: &Write, is_uniform: bool) -> Option<Tie> {
        let is_half = matches!(write.location, Location::Register(name) if name.half);
        let (bits, reach) = if is_half { (16, HALF_ULPS) } else { (32, FULL_ULPS) };
        let ends = [lanes_of(write.lanes).next()?, lanes_of(write.lanes).next_back()?];
        let mut best = None;
        for lane in ends.into_iter().take(if ends[0] == ends[1] { 1 } else { 2 }) {
            let found = write.values[lane];
            let looks_like_float = found & !sign_of(bits) >= if is_half { 1 << 10 } else { 1 << 23 };
            let reach = if looks_like_float { reach } else { 0 };
            let lookups = [
                (Relation::Same, found, reach),
                (Relation::Negated, found ^ sign_of(bits), reach),
                (Relation::Inverted, found ^ 1, 0),
                (Relation::Scaled(1), found << 1, 0),
                (Relation::Scaled(2), found << 2, 0),
                (Relation::Scaled(4), found << 4, 0),
            ];
            for (relation, value, reach) in lookups {
                let key = (!is_uniform).then_some(lane);
                for place in Vec::from_iter(self.near(key, value, reach)) {
                    let execution = &self.executions[place];
                    let common = if is_uniform { 1 << lane } else { write.lanes & execution.lanes };
                    let own = |lane| {
                        if is_uniform {
                            execution.values[execution.lanes.trailing_zeros() as usize]
                        } else {
                            execution.values[lane]
                        }
                    };
                    if !lanes_of(common).all(|lane| execution.agrees(own(lane), write.values[lane], relation))
                    {
                        continue;
                    }
                    let missed = write.lanes.count_ones() - common.count_ones();
                    let distance = own(lane).abs_diff(value);
                    let rank =
                        (missed, relation, distance, self.is_taken[place], !execution.is_arithmetic, place);
                    if best.is_none_or(|(best, _)| rank < best) {
                        best = Some((rank, (place, relation, common)));
                    }
                }
                if best.is_some_and(|((missed, ..), _)| missed == 0) {
                    break;
                }
            }
            if best.is_some() {
                break;
            }
        }
        let (_, (execution, relation, common)) = best?;
        let is_strong = is_particular(lanes_of(common).map(|lane| write.values[lane]), is_half);
        self.is_taken[execution] = true;
        self.last_tied = if is_strong { execution } else { self.last_tied };
        Some(Tie { execution, relation, is_strong })
    }
}

/// Whether a value is unlikely to turn up by chance: it has many significant bits, or a pattern across the lanes.
fn is_particular(values: impl Iterator<Item = u32> + Clone, is_half: bool) -> bool {
    let significant = |value: u32| (32 - value.leading_zeros()).saturating_sub(value.trailing_zeros());
    let is_long = |value: u32| value != u32::MAX && significant(value) > if is_half { 8 } else { 14 };
    let changes = values.clone().zip(values.clone().skip(1)).filter(|(one, next)| one != next).count();
    changes >= 3 || values.clone().any(is_long)
}
