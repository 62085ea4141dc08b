//! Tests the compiler on generated shaders. A seed picks a GPU, a stage, features, options and the shader.
//!
//! With debug assertions, each compilation also runs the NIR validator after every pass, and the allocation checker.

mod features;
mod generate;

use fastrand::Rng;
use isa::Gpu;
use lab::link::Session;
use lab::{Effort, Engine, NirView, Options, Runner, Verdict};
use launch::Stage;

pub use features::Features;

/// Every so many seeds also go through the views. It shares no factor with the number of GPUs.
const VIEWS_EVERY: u64 = 7;

/// The case of a seed, with only features that are `allowed`.
pub fn case(seed: u64, allowed: Features) -> Session {
    let mut rng = Rng::with_seed(seed);
    let gpu = &Gpu::ALL[seed as usize % Gpu::ALL.len()];
    let has_geometry = allowed.contains(Features::GEOMETRY) && gpu.has_tessellation && gpu.has_geometry;
    let stage = match rng.u32(0..8) {
        0..4 if gpu.has_compute => Stage::Compute,
        0 | 4 => Stage::Vertex,
        5 if has_geometry => [Stage::TessCtrl, Stage::TessEval, Stage::Geometry][rng.usize(0..3)],
        _ => Stage::Fragment,
    };
    let mut features = Features::from_bits_truncate(rng.u32(..));
    features.set(Features::PRESSURE, rng.u32(0..10) == 0);
    let program =
        generate::generate(&mut rng, gpu, stage, features & allowed & Features::possible(gpu, stage));
    let mut session = Session::default();
    (session.source, session.run.inputs) = (program.source, Some(program.inputs));
    session.options = options(&mut rng, gpu, stage, has_geometry);
    session
}

fn options(rng: &mut Rng, gpu: &Gpu, stage: Stage, has_geometry: bool) -> Options {
    let mut options = Options::default();
    options.gpu = gpu.name.to_owned();
    options.effort = if rng.u32(0..40) == 0 { Effort::Best } else { Effort::Fast };
    options.debug = lab::debug_flags(&options)
        .into_iter()
        .flat_map(|flag| flag.names)
        .filter(|_| rng.u32(0..14) == 0)
        .collect();
    let optional = backend::passes().filter(|pass| pass.optional);
    options.skip = optional.filter(|_| rng.u32(0..30) == 0).map(|pass| pass.name.to_owned()).collect();
    let fields: &[&str] = match stage {
        Stage::Vertex | Stage::TessEval if has_geometry => &["binning_pass", "safe_constlen", "has_gs"],
        Stage::Vertex | Stage::Geometry => &["binning_pass", "safe_constlen"],
        Stage::Fragment => &["msaa", "rasterflat", "safe_constlen"],
        _ => &[],
    };
    options.key = fields.iter().filter(|_| rng.u32(0..8) == 0).map(|&field| (field.to_owned(), 1)).collect();
    let feeds_tessellation = stage == Stage::Vertex && has_geometry && rng.u32(0..8) == 0;
    if feeds_tessellation || matches!(stage, Stage::TessCtrl | Stage::TessEval) {
        options.key.insert("tessellation".to_owned(), rng.u32(1..=3));
    }
    options
}

/// What a case is run on.
#[derive(Clone, Copy, PartialEq)]
pub enum Inputs {
    Own,
    OwnAndSamples,
}

/// Says what is wrong with the case of a seed.
pub fn trial(seed: u64, allowed: Features, inputs: Inputs) -> Result<(), String> {
    let case = case(seed, allowed);
    judge(&case, inputs)?;
    if seed.is_multiple_of(VIEWS_EVERY) { check_views(&case) } else { Ok(()) }
}

/// Both views must parse again and keep the result. The legacy one has registers, so it tries the front end too.
fn check_views(case: &Session) -> Result<(), String> {
    let mut run = case.run.clone();
    run.engine = Engine::Nir;
    let view = |text: &str, view| lab::nir(text, &case.options, view).map(|shown| shown.text);
    let result = |text: &str| lab::run(text, &case.options, &run);
    let (printed, expected) = (view(&case.source, NirView::Plain), result(&case.source));
    let keeps = |text: &lab::Result<String>| text.as_ref().is_ok_and(|text| result(text) == expected);
    let complaints = [
        (
            printed.clone().and_then(|text| view(&text, NirView::Plain)) == printed,
            "printing is no fixed point",
        ),
        (keeps(&printed), "the printed text gives another result"),
        (keeps(&view(&case.source, NirView::Legacy)), "the legacy view gives another result"),
    ];
    complaints.into_iter().find(|check| !check.0).map_or(Ok(()), |check| Err(check.1.to_owned()))
}

/// Says what is wrong with the code of a case. On the case's own inputs, no word may differ for any reason.
pub fn judge(case: &Session, inputs: Inputs) -> Result<(), String> {
    // Another generated shader finds more than a search for inputs would in the same time.
    let mut run = case.run.clone();
    run.tries = Some(0);
    let refused = |error| format!("refused: {error}");
    let runner = Runner::new(&case.source, &case.options, &run).map_err(refused)?;
    // A wrong `(last)` is only a note in others' code, and changes nothing on the emulator.
    let is_fault = |finding: &&lab::Finding| finding.is_hazard || finding.message.contains("(last)");
    if let Some(hazard) = runner.findings().iter().find(is_fault) {
        return Err(format!("hazard: line {}: {}", hazard.line, hazard.message));
    }
    let trials = match inputs {
        Inputs::Own => vec![runner.compare().map_err(refused)?],
        Inputs::OwnAndSamples => runner.verify().map_err(refused)?.trials,
    };
    let own = &trials[0];
    let is_exact =
        own.verdict == Verdict::Match && own.tally.rounded + own.tally.undefined + own.tally.raced == 0;
    let failed = trials.iter().find(|trial| trial.verdict > Verdict::Match);
    match failed.or((!is_exact).then_some(own)) {
        Some(trial) => {
            let cause = trial.cause.as_ref().map_or(String::new(), |cause| format!("; {cause}"));
            Err(format!("{:?} on {}: {}{cause}", trial.verdict, trial.name, trial.grounds))
        }
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn generated_shaders_give_the_interpreters_results() {
        for seed in 0..400 {
            assert_eq!(
                trial(seed, Features::all(), Inputs::OwnAndSamples),
                Ok(()),
                "see `cargo soak --show {seed}`"
            );
        }
    }

    #[test]
    fn a_case_survives_its_link_and_its_code_survives_disassembly() {
        for seed in 0..100 {
            let case = case(seed, Features::all());
            let mut opened = lab::link::decode(&lab::link::encode(&case).unwrap()).unwrap();
            opened.version.clear();
            assert_eq!(opened, case);
            let hex = lab::compile(&case.source, &case.options).unwrap().hex;
            let text = lab::disassemble(hex.join("\n").as_bytes(), &case.options).unwrap();
            assert_eq!(lab::hex(&lab::assemble(&text, &case.options).unwrap()), hex, "seed {seed}");
        }
    }

    #[test]
    fn a_feature_shows_only_when_it_is_allowed() {
        let signs = [
            (Features::PHIS, "} else {"),
            (Features::LOOPS, "loop {"),
            (Features::ARRAYS, "&table"),
            (Features::WIDTHS, "u2u16"),
            (Features::FLOATS, "fmul"),
            (Features::MEMORY, "atomic"),
            (Features::BARRIERS, "mem_modes=shared"),
            (Features::SUBGROUPS, "@reduce"),
            (Features::TEXTURES, "(coord)"),
            (Features::DISCARD, "@terminate_if"),
            (Features::DERIVATIVES, "@dd"),
            (Features::VULKAN, "@bindless_resource_ir3"),
            (Features::CALLS, "call "),
            (Features::STRUCTS, "deref_struct"),
            (Features::GLOBAL, "_global"),
            (Features::HANDLES, "(texture_offset)"),
            (Features::SHAPES, "txs "),
            (Features::GEOMETRY, "_per_vertex_"),
        ];
        for (feature, sign) in signs {
            let shows = |allowed| (0..400).any(|seed| case(seed, allowed).source.contains(sign));
            let needed = Features::MEMORY | Features::TEXTURES;
            assert!(shows(feature | needed) && !shows(!feature), "{feature:?}");
        }
    }
}
