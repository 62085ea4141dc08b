//! Cuts a listing and its NIR down together, to the few instructions around a fault.
//!
//! It takes a dynamic slice of the mended run: the path from the faulty instruction to the nearest value that is tied
//! to the NIR. All else that those instructions read is frozen at what it was in one fiber, on both sides. The pair
//! counts only if the excerpt is wrong as it stands, and right with the repair.

mod listing;
mod source;

use std::collections::{BTreeMap, VecDeque};

use isa::Category;

use crate::verify::blame::flow::Flow;
use crate::verify::blame::ties::Examination;
use crate::verify::blame::{Repair, diagnose, first_divergence};
use crate::verify::{Judge, SAMPLE_BUDGET};
use crate::{Options, RunOptions, Runner, Verdict};

/// The most instructions on the path, the most paths that are tried in a fiber, and the most fibers.
const LONGEST_PATH: usize = 6;
const MOST_PATHS: usize = 24;
const MOST_LANES: usize = 4;

pub(super) struct Excerpt {
    pub source: String,
    pub listing: String,
    /// How it fails.
    pub failure: String,
}

/// A chain of writes of the mended run in one lane, each read by the next.
struct Slice<'a> {
    faulty: &'a Flow,
    mended: &'a Examination<'a>,
    repair: &'a Repair,
    /// The step at which the two runs part.
    fault: usize,
    lane: usize,
    path: Vec<usize>,
}

impl Slice<'_> {
    fn steps(&self) -> impl Iterator<Item = usize> {
        self.path.iter().map(|&write| self.mended.flow.writes[write].step)
    }

    /// The write whose value the excerpt gives out.
    fn result(&self) -> usize {
        self.path[self.path.len() - 1]
    }
}

/// `judge` has inputs on which the runner's listing is wrong.
pub(super) fn cut(judge: &Judge, options: &Options) -> Option<Excerpt> {
    diagnose(judge, |faulty, repaired| {
        let (repair, mended) = repaired?;
        let (faulty, flow) = (&faulty.flow, &mended.flow);
        let fault = first_divergence(faulty, flow).filter(|&step| flow.steps[step].index == repair.index)?;
        let lanes =
            (0..flow.width).filter(|&lane| flow.is_in_preamble(fault) || differs(faulty, flow, fault, lane));
        lanes.take(MOST_LANES).find_map(|lane| {
            let slice = |path| Slice { faulty, mended, repair, fault, lane, path };
            paths(mended, repair, fault, lane).into_iter().find_map(|path| confirmed(&slice(path), options))
        })
    })
}

/// Whether a step writes something else in this lane.
fn differs(faulty: &Flow, mended: &Flow, step: usize, lane: usize) -> bool {
    let written = |flow: &Flow| {
        let writes = flow.writes[flow.steps[step].writes.clone()].iter();
        writes.map(|write| (write.location, write.values.get(lane).copied())).collect::<Vec<_>>()
    };
    mended.steps[step].lanes >> lane & 1 == 1 && written(faulty) != written(mended)
}

/// The shortest paths to tied values that pass through the fault, and through the repair's rival if it has one.
fn paths(mended: &Examination, repair: &Repair, fault: usize, lane: usize) -> Vec<Vec<usize>> {
    let (flow, code) = (&mended.flow, &mended.judge.runner.executable.code);
    let step_of = |write: usize| &flow.steps[flow.writes[write].step];
    let can_be_cut = |&write: &usize| {
        let opcode = code[step_of(write).index].opcode;
        let is_plain =
            (Category::Move..=Category::Sfu).contains(&opcode.category()) && !opcode.reads_varying();
        let is_in_lane =
            flow.is_in_preamble(flow.writes[write].step) || flow.writes[write].lanes >> lane & 1 == 1;
        is_in_lane && (is_plain || opcode == isa::Opcode::Stc)
    };
    let own = flow.steps[fault].writes.clone();
    let from_rival = own.clone().flat_map(|write| flow.inputs(write).map(move |input| vec![input, write]));
    let from_rival = from_rival.filter(|path| Some(step_of(path[0]).index) == repair.rival);
    let mut todo: VecDeque<Vec<usize>> = from_rival.chain(own.map(|write| vec![write])).collect();
    let (mut found, mut visits) = (Vec::new(), BTreeMap::new());
    while let Some(path) = todo.pop_front().filter(|_| found.len() < MOST_PATHS) {
        let last = path[path.len() - 1];
        let count: &mut u32 = visits.entry(last).or_default();
        *count += 1;
        if *count > 2 || !path.iter().all(can_be_cut) {
            continue;
        }
        let longer = flow.consumers(last).filter(|_| path.len() < LONGEST_PATH);
        todo.extend(longer.map(|next| [&path[..], &[next]].concat()));
        found.extend(mended.ties[last].is_some().then_some(path));
    }
    found.sort_by_key(|path| {
        !repair.rival.is_none_or(|rival| path.iter().any(|&write| step_of(write).index == rival))
    });
    found
}

fn confirmed(slice: &Slice, options: &Options) -> Option<Excerpt> {
    let source = source::of(slice)?;
    let judged = |listing: &str| {
        let run = RunOptions { listing: Some(listing.to_owned()), ..RunOptions::default() };
        let runner = Runner::new(&source, options, &run).ok().filter(|runner| runner.hazards().is_empty())?;
        let trial = runner.judge(SAMPLE_BUDGET).ok()?.rule().ok()?.trial;
        trial.cause.is_none().then_some(trial)
    };
    judged(&listing::of(slice, true)?).filter(|trial| trial.verdict == Verdict::Match)?;
    let listing = listing::of(slice, false)?;
    let failure = judged(&listing).filter(|trial| trial.verdict == Verdict::Mismatch)?.grounds;
    Some(Excerpt { source, listing, failure })
}
