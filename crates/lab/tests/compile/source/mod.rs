//! GLSL, WGSL and SPIR-V, from the text to the result.

mod control_flow;
mod glsl;
mod spirv;
mod wgsl;

use lab::{Engine, NirView, Options, RunOptions, RunReport};

/// Runs a shader on the emulator, and requires the same of the interpreter, and of the NIR as it is printed.
fn run(source: &str, options: &Options, inputs: &str) -> RunReport {
    let mut run = RunOptions::default();
    run.inputs = Some(inputs.to_owned());
    let emulated = lab::run(source, options, &run).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(emulated.hazards, []);
    let mut plain = Options::default();
    plain.gpu.clone_from(&options.gpu);
    let printed = lab::nir(source, options, NirView::Plain).unwrap().text;
    run.engine = Engine::Nir;
    for (text, options) in [(source, options), (&printed, &plain)] {
        let interpreted = lab::run(text, options, &run).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(interpreted.buffers, emulated.buffers);
        for (name, words) in &emulated.named {
            assert_close(&floats(&interpreted.named[name]), &floats(words));
        }
    }
    emulated
}

fn floats(words: &[Option<u32>]) -> Vec<f32> {
    words.iter().flatten().map(|&word| f32::from_bits(word)).collect()
}

#[track_caller]
fn assert_close(found: &[f32], wanted: &[f32]) {
    let is_close = |(found, wanted): (&f32, &f32)| (found - wanted).abs() <= 1e-4 * wanted.abs().max(1.0);
    assert!(
        found.len() == wanted.len() && found.iter().zip(wanted).all(is_close),
        "{found:?} is not {wanted:?}"
    );
}

fn refusal(source: &str, options: &Options) -> lab::Error {
    lab::compile(source, options).unwrap_err()
}

fn pairs<const N: usize>(pairs: [(&str, &str); N]) -> std::collections::BTreeMap<String, String> {
    pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).into()
}
