//! A profile, as plain data.

use std::collections::BTreeMap;

use emu::Tile;
use launch::Stage;
use serde::{Deserialize, Serialize};
use timing::{Hits, State, Unit};
use ts_rs::TS;

use super::{ModelParameter, ProfileOptions, Timed, WhatIf, advice, model, what_if};
use crate::{Compiled, Runner};

/// What a model of the whole GPU makes of a launch.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[non_exhaustive]
pub struct Profile {
    /// What was launched, in words.
    pub launch: String,
    /// Of a frame, or of a dispatch.
    pub size: Option<[u32; 2]>,
    pub workgroups: Option<[u32; 3]>,
    pub microseconds: f64,
    /// The least and the most microseconds to expect of the real chip.
    pub range: [f64; 2],
    /// The chip's, from start to end.
    pub cycles: u64,
    /// The name of the unit that limits it, or `latency` if none is busy enough to.
    pub bound: String,
    pub units: Vec<UnitLoad>,
    /// Those that were used.
    pub caches: Vec<CacheHits>,
    /// The fibers in a wave.
    pub wave_size: u32,
    /// In the launch; that were really run; and that a processor holds at once.
    pub waves: u64,
    pub sampled_waves: u64,
    pub resident_waves: u32,
    /// For each instruction that ran, by its line in the listing.
    pub lines: Vec<LineTime>,
    /// The same by the lines of the source, if the code is ours.
    pub source_lines: Vec<LineTime>,
    /// The start of the launch on one processor, if that was asked for.
    pub timeline: Vec<WaveSpan>,
    pub advice: Vec<String>,
    /// Changes that could be tried, without their times.
    pub suggestions: Vec<WhatIf>,
    /// Those that were asked for.
    pub what_ifs: Vec<WhatIf>,
    pub parameters: Vec<ModelParameter>,
    /// What makes this estimate less sure.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[non_exhaustive]
pub struct UnitLoad {
    /// `alu`, `sfu`, `texture`, `load_store`, `workgroup_memory`, `uche`, `dram` or `launch`.
    pub name: String,
    /// The share of the time in which such units are busy, from 0 to 1.
    pub load: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[non_exhaustive]
pub struct CacheHits {
    /// `instruction`, `texture` or `uche`.
    pub name: String,
    pub hit_rate: f64,
}

/// Sums over all waves of the launch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[non_exhaustive]
pub struct LineTime {
    pub line: u32,
    /// How often a wave issued it. For a line of the source, that is the most of any of its instructions.
    pub executions: u64,
    /// That waves spent there. They overlap, so these add up to more than the launch takes.
    pub cycles: u64,
    /// Of those, in waits for a flag, a barrier or the instruction cache.
    pub stalls: u64,
}

/// A time in which one wave stayed in one state.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[non_exhaustive]
pub struct WaveSpan {
    /// The place on the processor.
    pub slot: u32,
    /// Its number in the order of launch, if it is not of a frame.
    pub wave: u64,
    /// In a frame, its first pixel.
    pub pixel: Option<[u32; 2]>,
    pub state: WaveState,
    /// In cycles.
    pub start: f64,
    pub end: f64,
    /// The listing's line that it starts with or waits at, and how many instructions the wave had issued before that.
    pub line: u32,
    pub step: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum WaveState {
    Running,
    /// Waiting at that flag.
    Ss,
    Sy,
    Barrier,
}

/// Three digits, in the unit that suits them.
pub fn duration_text(microseconds: f64) -> String {
    let units = [(1e6, "s"), (1e3, "ms"), (1.0, "µs")];
    let (size, unit) = units.into_iter().find(|(size, _)| microseconds >= *size).unwrap_or((1e-3, "ns"));
    let number = microseconds / size;
    let decimals = [100.0, 10.0].iter().filter(|&&limit| number < limit).count();
    format!("{number:.decimals$} {unit}")
}

pub(super) fn of(
    runner: &Runner,
    timed: &Timed,
    launch: &ProfileOptions,
    compiled: Option<&Compiled>,
) -> Profile {
    let Timed { model, sample, estimate, .. } = timed;
    let tally = &estimate.tally;
    let caches =
        [("instruction", tally.instruction_cache), ("texture", tally.texture_cache), ("uche", tally.uche)];
    let hit_rate = |(name, Hits { hits, misses }): (&str, Hits)| {
        (hits + misses > 0.0).then(|| CacheHits { name: name.to_owned(), hit_rate: hits / (hits + misses) })
    };
    let (in_group, lines) = (u64::from(sample.waves_in_group()), lines(runner, timed));
    Profile {
        launch: describe(runner, timed),
        size: (runner.stage() == Stage::Fragment).then_some(timed.size),
        workgroups: (runner.stage() == Stage::Compute).then_some(timed.inputs.workgroups),
        microseconds: estimate.microseconds,
        range: estimate.range(model, sample),
        cycles: tally.cycles.round() as u64,
        bound: estimate.bound().map_or("latency", Unit::name).to_owned(),
        units: Unit::ALL
            .map(|unit| UnitLoad { name: unit.name().to_owned(), load: estimate.load(unit) })
            .into(),
        caches: caches.into_iter().filter_map(hit_rate).collect(),
        wave_size: sample.wave_size,
        waves: sample.all_groups.saturating_mul(in_group),
        sampled_waves: sample.sampled_groups() * in_group,
        resident_waves: estimate.residency.waves,
        source_lines: compiled.map(|compiled| by_source(&lines, compiled)).unwrap_or_default(),
        lines,
        timeline: if launch.timeline { timeline(runner, timed) } else { Vec::new() },
        advice: advice::on(runner, timed),
        suggestions: what_if::suggestions(runner, timed, compiled.is_some()),
        what_ifs: Vec::new(),
        parameters: model::parameters(model),
        notes: notes(runner, timed),
    }
}

fn describe(runner: &Runner, timed: &Timed) -> String {
    let ([width, height], [columns, rows, layers]) = (timed.size, timed.inputs.workgroups);
    let count = u64::from(width) * u64::from(height);
    let what = match runner.stage() {
        Stage::Compute => format!("a dispatch of {columns}x{rows}x{layers} workgroups"),
        Stage::Fragment => format!("a frame of {width}x{height} pixels"),
        Stage::Vertex | Stage::TessEval => format!("{count} vertices"),
        Stage::TessCtrl => format!("{count} patches"),
        Stage::Geometry => format!("{count} primitives"),
    };
    format!("{what} on the {} at {} MHz", timed.model.gpu, timed.model[timing::Parameter::Clock])
}

fn lines(runner: &Runner, Timed { estimate, .. }: &Timed) -> Vec<LineTime> {
    let mut lines: Vec<LineTime> = Vec::new();
    let all = runner.executable.lines.iter().zip(&estimate.executions).zip(&estimate.tally.lines);
    for ((&line, &executions), time) in all.filter(|((_, executions), _)| **executions > 0.0) {
        let [executions, cycles, stalls] = [executions, time.cycles, time.stalls].map(|it| it.round() as u64);
        let time = LineTime { line, executions, cycles, stalls: stalls.min(cycles) };
        // A directive can put nops on the line of an instruction.
        match lines.last_mut().filter(|last| last.line == line) {
            Some(last) => last.add(&time, 1),
            None => lines.push(time),
        }
    }
    lines
}

impl LineTime {
    /// Takes one of so many equal shares of `other`.
    fn add(&mut self, other: &LineTime, shares: u64) {
        self.executions = self.executions.max(other.executions);
        self.cycles = self.cycles.saturating_add(other.cycles / shares);
        self.stalls = self.stalls.saturating_add(other.stalls / shares);
    }
}

fn by_source(lines: &[LineTime], compiled: &Compiled) -> Vec<LineTime> {
    let mut by_line = BTreeMap::new();
    for time in lines {
        let Some(origin) = compiled.scheduled.lines.get(time.line as usize - 1) else { continue };
        for &line in &origin.source {
            by_line
                .entry(line)
                .or_insert(LineTime { line, ..LineTime::default() })
                .add(time, origin.source.len() as u64);
        }
    }
    by_line.into_values().collect()
}

fn timeline(runner: &Runner, Timed { sample, estimate, inputs, .. }: &Timed) -> Vec<WaveSpan> {
    let (stage, tile) = (runner.stage(), Tile::of_wave_at(0, 0, sample.wave_size as usize));
    let [columns, rows, _] = inputs.workgroups.map(u64::from);
    let span = |span: &timing::Span| {
        let [x, y, z] = span.place;
        let group = if stage == Stage::Compute {
            (u64::from(z) * rows + u64::from(y)) * columns + u64::from(x)
        } else {
            0
        };
        WaveSpan {
            slot: span.slot,
            wave: group.wrapping_mul(sample.waves_in_group().into()).wrapping_add(span.wave.into()),
            pixel: (stage == Stage::Fragment).then(|| [x * tile.width, y * tile.height]),
            state: match span.state {
                State::Running => WaveState::Running,
                State::AwaitingSs => WaveState::Ss,
                State::AwaitingSy => WaveState::Sy,
                State::AtBarrier => WaveState::Barrier,
            },
            start: span.start,
            end: span.end,
            line: runner.executable.lines[span.index as usize],
            step: span.step,
        }
    };
    estimate.timeline.spans.iter().map(span).collect()
}

fn notes(runner: &Runner, Timed { model, note, sample, .. }: &Timed) -> Vec<String> {
    let mut notes = Vec::from_iter(note.clone());
    let (gpu, sampled, all) = (model.gpu, sample.sampled_groups(), sample.all_groups);
    match runner.stage() {
        Stage::Compute | Stage::Fragment if sampled == all => {}
        Stage::Compute => {
            notes.push(format!("{sampled} of the {all} workgroups were run, and the time scaled"))
        }
        Stage::Fragment => notes.push(format!("{sampled} of the {all} waves were run, and the time scaled")),
        _ => notes.push("every invocation is taken to do as the one of the inputs does".to_owned()),
    }
    if !timing::was_checked(gpu) {
        notes.push(format!("no kernel that was timed on a real {gpu} checks this model"));
    }
    let first_hazard = sample.result.hazards.first();
    notes.extend(
        first_hazard
            .map(|it| format!("the code has a hazard on line {}, so it may not run as meant", it.line)),
    );
    notes.extend(
        sample
            .result
            .warnings
            .first()
            .map(|warning| format!("the inputs may not suit this launch: {warning}")),
    );
    notes
}
