//! `profile`: the time of a launch on the whole GPU, and what it goes on.

mod advice;
mod calibrate;
mod model;
mod report;
mod what_if;

use std::borrow::Cow;

use launch::{Inputs, Stage};
use serde::{Deserialize, Serialize};
use timing::{Demands, Estimate, Extent, Model, Parameter, Sample, TooLong};
use ts_rs::TS;

pub use calibrate::{Calibration, calibration_files, read_calibration};
pub use model::{ModelParameter, model_with};
pub use report::{CacheHits, LineTime, Profile, UnitLoad, WaveSpan, WaveState, duration_text};
pub use what_if::{WhatIf, what_if};

use crate::recognise::Paste;
use crate::{Error, ErrorKind, Options, Result, RunOptions, Runner, Scene};

const USUAL_SIZE: [u32; 2] = [1920, 1080];
const LARGEST_SIDE: u32 = 16_384;
const MOST_WORKGROUPS: u32 = 65_535;
/// A quick estimate has a sample this many times smaller, and gives up on a group after so many cycles.
const QUICK_HASTE: u32 = 4;
const QUICK_BUDGET: u64 = 500_000;

/// What is launched, and what else is wanted. Start from [`ProfileOptions::default`] and set what differs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
#[non_exhaustive]
pub struct ProfileOptions {
    /// Of the frame, by default 1920 by 1080. The stages before the rasteriser run as many times as it has pixels.
    pub size: Option<[u32; 2]>,
    /// Of a dispatch, in the place of the inputs' own.
    pub workgroups: Option<[u32; 3]>,
    /// Changes to try, as in [`Profile::suggestions`]; `all` stands for those.
    pub what_ifs: Vec<String>,
    pub timeline: bool,
}

/// Estimates how long a dispatch or a frame takes on the whole GPU. No estimate has been checked on a device by this
/// project.
pub fn profile(
    source: &str,
    options: &Options,
    run: &RunOptions,
    launch: &ProfileOptions,
) -> Result<Profile> {
    let paste = Paste::of_source(source, options)?;
    let (runner, compiled) = if run.listing.is_some() || crate::is_code(source, options) {
        (Runner::of_paste(&paste, options, run)?, None)
    } else {
        Runner::with_views(source, options, run, &mut |_, _| {})
            .map(|(runner, views)| (runner, Some(views)))?
    };
    let mut profile = runner.profile(launch, compiled.as_ref())?;
    let expanded = |change: &String| match change.as_str() {
        "all" => profile.suggestions.iter().map(|suggested| suggested.change.clone()).collect(),
        _ => vec![change.clone()],
    };
    let changes = Vec::from_iter(launch.what_ifs.iter().flat_map(expanded));
    profile.what_ifs = changes
        .iter()
        .map(|change| what_if(source, options, &runner, launch, change))
        .collect::<Result<_>>()?;
    Ok(profile)
}

/// Reads a size such as `640x360`. Sides that are left out are 1.
pub fn sides<const N: usize>(text: &str) -> Option<[u32; N]> {
    let side = |side: &str| side.trim().parse().ok().filter(|&side| side > 0);
    let given: Vec<u32> = text.split(['x', 'X', '×', ',']).map(side).collect::<Option<_>>()?;
    (given.len() <= N).then(|| std::array::from_fn(|axis| given.get(axis).copied().unwrap_or(1)))
}

/// A launch that has been sampled and timed.
struct Timed<'a> {
    model: Model,
    /// On a model file that was passed over.
    note: Option<String>,
    inputs: Cow<'a, Inputs>,
    size: [u32; 2],
    demands: Demands,
    sample: Sample,
    estimate: Estimate,
}

impl Runner {
    /// `compiled` has the views of this very code, if it is ours, and so leads from its lines to the source's.
    pub fn profile(&self, launch: &ProfileOptions, compiled: Option<&crate::Compiled>) -> Result<Profile> {
        Ok(report::of(self, &self.timed(launch, 1)?, launch, compiled))
    }

    /// A quick estimate in nanoseconds, for comparing programs: of a usual frame, or of the inputs' dispatch.
    pub fn modelled_time(&self) -> Option<u64> {
        let timed = self.timed(&ProfileOptions::default(), QUICK_HASTE).ok()?;
        Some((1000.0 * timed.estimate.microseconds).round() as u64)
    }

    fn stage(&self) -> Stage {
        self.executable.interface.driver.stage
    }

    fn timed(&self, launch: &ProfileOptions, haste: u32) -> Result<Timed<'_>> {
        let (model, note) = model::read(self.executable.gpu, &self.run)?;
        let size = launch.size.unwrap_or(USUAL_SIZE);
        let inputs = self.launched_inputs(size, launch.workgroups)?;
        let mut emulator = Cow::Borrowed(&self.emulator);
        if haste > 1 {
            emulator = Cow::Owned(self.emulator.clone().with_budget(self.run.budget.unwrap_or(QUICK_BUDGET)));
        }
        let sample =
            Sample::record(&emulator, &inputs, Extent { size, haste }, model.count(Parameter::TexelBytes))
                .map_err(|fault| self.executable.error(&fault))?;
        let demands = self.demands();
        let estimate = estimate(&model, &sample, demands)?;
        Ok(Timed { model, note, inputs, size, demands, sample, estimate })
    }

    /// The inputs are those of the usual picture, which is stretched over the frame.
    fn launched_inputs(&self, size: [u32; 2], workgroups: Option<[u32; 3]>) -> Result<Cow<'_, Inputs>> {
        let refusal = |cause: String| Err(Error::new(ErrorKind::Options, cause));
        if size.iter().any(|side| !(1..=LARGEST_SIDE).contains(side)) {
            return refusal(format!("a frame has 1 to {LARGEST_SIDE} pixels each way"));
        }
        let mut inputs = Cow::Borrowed(&self.inputs);
        match (self.stage(), workgroups, &self.subject) {
            (Stage::Compute, Some(workgroups), _) => inputs.to_mut().workgroups = workgroups,
            (Stage::Fragment, _, Some(subject)) => {
                Scene { size: Some(size), ..Scene::default() }.apply(inputs.to_mut(), &subject.loaded);
            }
            _ => {}
        }
        let [columns, rows, layers] = inputs.workgroups;
        if self.stage() == Stage::Compute
            && (inputs.workgroups.contains(&0) || rows.max(layers) > MOST_WORKGROUPS)
        {
            return refusal(format!(
                "a dispatch has at least 1 workgroup each way and at most {MOST_WORKGROUPS} rows and layers, not {columns}x{rows}x{layers}"
            ));
        }
        Ok(inputs)
    }

    fn demands(&self) -> Demands {
        let (stats, needs) = (self.stats(), self.needs());
        // A listing may declare more than there is.
        let gpu = self.executable.gpu;
        Demands {
            registers: stats.full_regs.max(stats.half_regs.div_ceil(2)).min(gpu.register_file),
            branch_stack: needs.branchstack.min(gpu.branch_stack),
            workgroup_bytes: needs.shared_size,
        }
    }
}

fn estimate(model: &Model, sample: &Sample, demands: Demands) -> Result<Estimate> {
    timing::estimate(model, sample, demands).map_err(|TooLong(steps)| {
        let cause =
            format!("a wave issues {steps} instructions, too many to replay with others; shorten its loops");
        Error::new(ErrorKind::Inputs, cause)
    })
}
