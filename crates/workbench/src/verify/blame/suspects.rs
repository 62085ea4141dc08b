//! Ranks the instructions of a listing by how likely each is to be at fault.
//!
//! A value that is tied to the NIR is right, and so is one that serves only right values: it is a step of a longer
//! sequence. The others are in doubt. A fault shows first in a doubtful value none of whose inputs is doubtful, and
//! lies there or in an instruction that feeds it, or in one whose result nobody reads since it went astray.

use super::flow::Location;
use super::ties::{Examination, Relation};

/// How unlikely each kind of suspect is, in no particular unit.
const UNTIED: f32 = 1.0;
const WEAKLY_TIED: f32 = 3.0;
const NEVER_READ: f32 = 2.0;
/// It has an effect, but no result that could be checked.
const UNCHECKED: f32 = 3.5;
const CLEARED: f32 = 40.0;
const NEVER_RUN: f32 = 100.0;
/// Factors for an instruction that feeds a suspect, and for one that does so with the sign that the NIR has not.
const FEEDER: f32 = 1.5;
const NEGATED_FEEDER: f32 = 0.9;

impl Examination<'_> {
    /// For each write: `None` if it is cleared, or else how many untied values lie before it on a chain of doubt.
    pub fn doubt(&self) -> Vec<Option<u32>> {
        let flow = &self.flow;
        let mut is_cleared = vec![false; flow.writes.len()];
        for write in (0..flow.writes.len()).rev() {
            let readers = &flow.writes[write].readers;
            let has_only_results =
                !readers.is_empty() && readers.iter().all(|&step| !flow.steps[step].writes.is_empty());
            is_cleared[write] = self.ties[write].is_some_and(|tie| tie.is_strong)
                || has_only_results && flow.consumers(write).all(|consumer| is_cleared[consumer]);
        }
        let mut depths: Vec<Option<u32>> = Vec::new();
        for (write, is_cleared) in is_cleared.into_iter().enumerate() {
            let behind = flow
                .inputs(write)
                .filter_map(|input| Some(depths[input]? + u32::from(self.ties[input].is_none())));
            depths.push(Some(behind.max().unwrap_or(0)).filter(|_| !is_cleared));
        }
        depths
    }

    /// The indices of all instructions, the likeliest first.
    pub fn suspects(&self) -> Vec<usize> {
        let (flow, doubt) = (&self.flow, self.doubt());
        let mut costs = vec![NEVER_RUN; self.judge.runner.executable.code.len()];
        let mut suspect = |step: usize, cost: f32| {
            // Of two that are alike, the earlier may have caused the later.
            let cost = cost * (1.0 + step as f32 / flow.steps.len() as f32 / 4.0);
            let known = &mut costs[flow.steps[step].index];
            *known = known.min(cost);
        };
        for (number, step) in flow.steps.iter().enumerate() {
            let is_unchecked = step.writes.is_empty() && !step.reads.is_empty();
            let fills_consts = self.judge.runner.executable.code[step.index].opcode.writes_consts();
            suspect(number, if is_unchecked || fills_consts { UNCHECKED } else { CLEARED });
            for &producer in step.reads.iter().flat_map(|read| &read.producers).filter(|_| is_unchecked) {
                suspect(
                    flow.writes[producer].step,
                    UNCHECKED * FEEDER * (1 + doubt[producer].unwrap_or(0)) as f32,
                );
            }
        }
        for (number, write) in flow.writes.iter().enumerate() {
            if write.readers.is_empty() {
                suspect(write.step, NEVER_READ);
            }
            let Some(depth) = doubt[number] else { continue };
            let cost = (1 + depth) as f32 * if self.ties[number].is_some() { WEAKLY_TIED } else { UNTIED };
            suspect(write.step, cost);
            for input in flow.inputs(number) {
                let is_negated =
                    self.ties[input].is_some_and(|tie| tie.is_strong && tie.relation == Relation::Negated);
                suspect(flow.writes[input].step, cost * if is_negated { NEGATED_FEEDER } else { FEEDER });
            }
        }
        let mut indices = Vec::from_iter(0..costs.len());
        indices.sort_by(|&one, &other| costs[one].total_cmp(&costs[other]));
        indices
    }

    /// The write that gave the run's first wrong word its value, if that is in this wave.
    fn last_wrong_write(&self) -> Option<usize> {
        let found = self.judge.rule().ok()?.difference?.found?;
        let leaves = |&step: &usize| self.flow.steps[step].writes.is_empty();
        self.flow.writes.iter().rposition(|write| {
            let is_half = matches!(write.location, Location::Register(name) if name.half);
            let widened = |value: u32| {
                if is_half { half::f16::from_bits(value as u16).to_f32().to_bits() } else { value }
            };
            let holds = |(lane, &value): (usize, &u32)| {
                write.lanes >> lane & 1 == 1 && [value, widened(value)].contains(&found)
            };
            write.readers.iter().any(leaves) && write.values.iter().enumerate().any(holds)
        })
    }

    /// Follows the wrong word back through doubtful values, to where the longest chain of untied ones begins.
    pub fn first_wrong_write(&self) -> Option<usize> {
        let (doubt, last) = (self.doubt(), self.last_wrong_write()?);
        let length = |write: usize| {
            Some(doubt[write]? + u32::from(self.ties[write].is_none())).filter(|&length| length > 0)
        };
        // An address is worked out in the hardware's units, so what was loaded from it is the better evidence.
        let earlier = |&write: &usize| {
            let inputs = self
                .flow
                .inputs(write)
                .filter(|_| self.flow.steps[self.flow.writes[write].step].is_elementwise);
            inputs.filter(|&input| length(input).is_some()).max_by_key(|&input| length(input))
        };
        std::iter::successors(Some(last), earlier).last()
    }
}
