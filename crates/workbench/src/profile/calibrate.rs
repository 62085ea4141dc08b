//! Fitting the model to a real chip: kernels for computerator, and a model file from their timings.
//!
//! Each kernel is timed on the chip and replayed on the model, and its parameter is moved until the two agree.

use std::collections::BTreeMap;

use isa::{Generation, Gpu};
use timing::probes::{Probe, probes};
use timing::{Model, Parameter, Source};

use super::model::ModelFile;
use super::{ProfileOptions, estimate};
use crate::{Error, ErrorKind, Export, Options, Result, RunOptions, Runner, printable};

/// It counts the shader clock's cycles, whatever the GPU does.
const COUNTER: &str = "PERF_CP_ALWAYS_COUNT";
const REPETITIONS: u32 = 3;
const BISECTIONS: u32 = 12;
/// A fit that leaves the time further off than this is not taken.
const TOLERANCE: f64 = 0.25;

pub struct Calibration {
    /// A model file.
    pub model: String,
    /// What could not be measured, and why.
    pub notes: Vec<String>,
}

fn measurable(options: &Options) -> Result<&'static Gpu> {
    let gpu = options.gpu()?;
    if matches!(gpu.generation, Generation::A6xx | Generation::A7xx) {
        return Ok(gpu);
    }
    Err(Error::new(ErrorKind::Options, format!("computerator can time a6xx and a7xx, but not the {gpu}")))
}

/// The kernels, and `run.sh`, which times them all.
pub fn calibration_files(options: &Options) -> Result<Vec<Export>> {
    let gpu = measurable(options)?;
    let file = |file_name: String, text| Export { file_name, text, notes: Vec::new() };
    let mut script = format!(
        "#!/bin/sh\n# Times the kernels beside it on the {gpu}. Hold its clock steady, and keep other work off it.\n\
         cd \"$(dirname \"$0\")\" || exit\n\
         measure() {{\n    for _ in $(seq {REPETITIONS}); do\n        \
         echo \"$1 $(computerator -f \"$1.asm\" -g \"$2,1,1\" -p {COUNTER} | grep {COUNTER})\"\n    done\n}}\n"
    );
    let mut files = Vec::new();
    for probe in probes(gpu) {
        script += &format!("measure {} {}\n", probe.name(), probe.workgroups);
        files.push(file(format!("{}.asm", probe.name()), probe.text));
    }
    files.push(file("run.sh".to_owned(), script));
    Ok(files)
}

/// The least cycles of each kernel, from lines such as `lanes PERF_CP_ALWAYS_COUNT: 208,113`.
fn read_timings(text: &str) -> Result<BTreeMap<&str, f64>> {
    let mut least = BTreeMap::new();
    for (number, line) in (1..).zip(text.lines()) {
        let Some((name, count)) = line.split_once(COUNTER) else { continue };
        let cycles: f64 =
            count.replace(|character: char| !character.is_ascii_digit(), "").parse().map_err(|_| {
                Error::new(ErrorKind::Inputs, "expected a number of cycles after the counter's name")
                    .at(text, number, 1)
            })?;
        least.entry(name.trim()).and_modify(|known: &mut f64| *known = known.min(cycles)).or_insert(cycles);
    }
    Ok(least)
}

/// Makes a model file from what `run.sh` printed. `model` is one to start from, such as with the chip's clock.
pub fn read_calibration(options: &Options, model: Option<String>, timings: &str) -> Result<Calibration> {
    let (gpu, timings) = (measurable(options)?, read_timings(timings)?);
    let run = RunOptions { model, ..RunOptions::default() };
    let (mut model, note) = super::model::read(gpu, &run)?;
    let (mut notes, mut overhead) = (Vec::from_iter(note), 0.0);
    let empty = timings.get("empty").ok_or_else(|| {
        Error::new(
            ErrorKind::Inputs,
            format!("there is no line `empty {COUNTER}: CYCLES`; give what run.sh printed"),
        )
    })?;
    let mut timed = Vec::new();
    for probe in probes(gpu) {
        match (probe.parameter, timings.get(probe.name())) {
            (None, _) => overhead = empty - replayer(&probe, options)?(&model),
            (Some(parameter), Some(measured)) => {
                timed.push((parameter, measured - overhead, replayer(&probe, options)?))
            }
            (Some(_), None) => notes.push(format!("there is no timing for {}", probe.name())),
        }
    }
    // A kernel's loop depends a little on parameters that are fitted after its own, so all are fitted twice.
    for is_last in [false, true] {
        for (parameter, measured, cycles) in &timed {
            match fit(&model, *parameter, *measured, cycles) {
                Some(fitted) => model = fitted,
                None if is_last => {
                    notes.push(format!("no value of {} explains its kernel's time", parameter.name()))
                }
                None => {}
            }
        }
    }
    let model = &model;
    let names_where =
        |is_wanted: fn(Source) -> bool| Parameter::ALL.iter().filter(move |&&it| is_wanted(model.source(it)));
    let guessed =
        Vec::from_iter(names_where(|source| matches!(source, Source::Guessed(_))).map(|it| it.name()));
    if !guessed.is_empty() {
        notes.push(printable(&format!(
            "these are still guesses: {}. Computerator binds no textures, and does not tell the clock",
            guessed.join(", ")
        )));
    }
    let parameters =
        names_where(|source| source == Source::Given).map(|&it| (it.name().to_owned(), model[it]));
    let file = ModelFile { gpu: Some(gpu.name.to_owned()), parameters: parameters.collect() };
    Ok(Calibration { model: file.to_json(), notes })
}

/// Runs a kernel once, and gives its cycles on any model.
fn replayer(probe: &Probe, options: &Options) -> Result<impl Fn(&Model) -> f64 + use<>> {
    let runner = Runner::new(
        &probe.text,
        &Options { gpu: options.gpu.clone(), ..Options::default() },
        &RunOptions { budget: Some(crate::DEFAULT_BUDGET), ..RunOptions::default() },
    )?;
    let launch = ProfileOptions { workgroups: Some([probe.workgroups, 1, 1]), ..ProfileOptions::default() };
    let super::Timed { sample, demands, .. } = runner.timed(&launch, 4)?;
    Ok(move |model: &Model| estimate(model, &sample, demands).map_or(f64::INFINITY, |it| it.tally.cycles))
}

/// The model with the value that comes nearest to the measured cycles. Those rise or fall steadily with a real
/// parameter, so it is found by bisection. A whole one is tried at each power of two, or each number if they are few.
fn fit(model: &Model, parameter: Parameter, measured: f64, cycles: &impl Fn(&Model) -> f64) -> Option<Model> {
    let with = |value: f64| {
        let mut model = model.clone();
        model.set(parameter, value).ok().map(|()| model)
    };
    let excess = |value: f64| with(value).map_or(f64::INFINITY, |model| cycles(&model) / measured - 1.0);
    let (mut low, mut high) = parameter.range().into_inner();
    let candidates = if parameter.is_whole() {
        let numbers = (low as u32..=high as u32).filter(|number| high <= 8.0 || number.is_power_of_two());
        numbers.map(f64::from).collect()
    } else {
        let rises = excess(high) > excess(low);
        for _ in 0..BISECTIONS {
            let middle = (low * high).sqrt();
            if (excess(middle) < 0.0) == rises { low = middle } else { high = middle }
        }
        vec![format!("{:.2e}", (low * high).sqrt()).parse().ok()?]
    };
    let tried = candidates.into_iter().map(|value| (value, excess(value).abs()));
    let (value, error) = tried.min_by(|a, b| a.1.total_cmp(&b.1))?;
    with(value).filter(|_| error <= TOLERANCE)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn on(gpu: &str) -> Options {
        Options { gpu: gpu.to_owned(), ..Options::default() }
    }

    #[test]
    fn the_kernels_are_free_of_hazards() {
        for gpu in ["a610", "a630", "a660", "a702", "a750"] {
            for probe in probes(Gpu::by_name(gpu).unwrap()) {
                let runner = Runner::new(&probe.text, &on(gpu), &RunOptions::default()).unwrap();
                let hazards = Vec::from_iter(runner.findings().into_iter().filter(|it| it.is_hazard));
                assert_eq!(hazards, [], "{} on {gpu}", probe.name());
            }
        }
    }

    /// The chip is played by the model, with every parameter that can be measured changed.
    #[test]
    fn timings_give_back_the_parameters_that_made_them() {
        use Parameter::*;
        let (options, gpu) = (on("a660"), Gpu::by_name("a660").unwrap());
        let mut chip = Model::of(gpu).unwrap();
        for parameter in probes(gpu).into_iter().filter_map(|probe| probe.parameter) {
            let factor = match parameter {
                Lanes => 0.5,
                Cores => 1.5,
                UcheKb => 4.0,
                IntegerRate | MultiplyRate | UcheBytes | DramGbps => 0.6,
                _ => 1.4,
            };
            chip.set(parameter, chip[parameter] * factor).unwrap();
        }
        let line = |probe: &Probe| {
            let cycles = replayer(probe, &options).unwrap()(&chip) as u64 + 9000;
            format!(
                "{0} {COUNTER}:\t{1},{2:03}\r\n{0} {COUNTER}:\t{3}\r\n",
                probe.name(),
                cycles / 1000,
                cycles % 1000,
                2 * cycles
            )
        };
        let fitted =
            read_calibration(&options, None, &String::from_iter(probes(gpu).iter().map(line))).unwrap();
        let file: ModelFile = serde_json::from_str(&fitted.model).unwrap();
        assert_eq!(file.parameters.len(), probes(gpu).len() - 1, "{:?}", fitted.notes);
        let is_off = |(name, value): &(&String, &f64)| {
            (*value / chip[Parameter::from_name(name).unwrap()] - 1.0).abs() > 0.05
        };
        assert_eq!(Vec::from_iter(file.parameters.iter().filter(is_off)), []);
        assert!(fitted.notes[0].contains("texture_rate"), "{:?}", fitted.notes);
    }
}
