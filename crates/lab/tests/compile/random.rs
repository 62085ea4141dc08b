//! Random shaders, compiled and run against the interpreter.
//!
//! `IR3LAB_SEEDS=1000..50000` runs other seeds than the usual ones.

use lab::{Effort, Engine, RunOptions};

use crate::Case;
use crate::generate::{self, Features, WORDS};

const GPUS: [&str; 6] = ["a630", "a750", "a530", "a660", "a420", "a740"];
const FLAGS: [&str; 7] = ["nopreamble", "nouboopt", "nofp16", "spillall", "fullsync", "fullnop", "expandrpt"];

fn seeds() -> std::ops::Range<u64> {
    let given = std::env::var("IR3LAB_SEEDS").unwrap_or_else(|_| "0..120".to_owned());
    let bounds = given.split_once("..").and_then(|(first, end)| first.parse().ok().zip(end.parse().ok()));
    bounds.map(|(first, end)| first..end).expect("IR3LAB_SEEDS is FIRST..END")
}

fn case_for(seed: u64) -> Case {
    let gpu = GPUS[seed as usize % GPUS.len()];
    let variables = if seed % 37 == 36 && gpu != "a420" { 200 } else { 8 + seed as usize % 11 };
    let mut case =
        Case::new(generate::shader(seed, &Features { subgroups: gpu >= "a630", variables })).on(gpu);
    if let Some(flag) = FLAGS.get(seed as usize % 23) {
        case = case.debug(flag);
    }
    if seed.is_multiple_of(5) {
        case = case.without("flatten");
    }
    case.with(|options| options.effort = if seed.is_multiple_of(29) { Effort::Best } else { Effort::Fast })
}

#[test]
fn random_shaders_give_the_interpreters_results() {
    for seed in seeds() {
        let case = case_for(seed);
        let words: Vec<u32> = (0..16 * WORDS as u32)
            .map(|index| {
                (index + seed as u32).wrapping_mul(0x9e37_79b1).rotate_left(index) >> (index % 5 * 7)
            })
            .collect();
        let mut run = RunOptions::default();
        run.inputs = Some(format!(
            r#"{{"buffers": [{{"kind": "ssbo", "index": 0, "data": {words:?}}}, {{"kind": "ubo", "index": 0, "data": {:?}}}]}}"#,
            &words[WORDS..3 * WORDS]
        ));
        let [emulated, interpreted] = [Engine::Emu, Engine::Nir].map(|engine| {
            run.engine = engine;
            lab::run(&case.source, &case.options, &run).map(|report| (report.hazards, report.buffers))
        });
        assert!(
            interpreted.is_ok() && emulated == interpreted,
            "seed {seed}, {:?}:\n{}\n{emulated:?}\n{interpreted:?}",
            case.options,
            case.source
        );
        case.compiled();
    }
}
