//! Tests of the crate from outside: text goes in, and text or a run's result comes out.

mod dialects;
mod errors;
mod files;
mod frontend;
mod interpreter;
mod legacy;
mod passes;
mod pastes;
mod random;

use ir3lab_nir::*;
use launch::{Driver, Inputs, RunResult};

fn parsed(text: &str) -> Shader {
    parse(text).unwrap_or_else(|errors| panic!("{}\n{text}", errors[0])).shader
}

/// A function's instructions and control flow, without labels, comments and alignment.
fn code(printed: &Printed) -> Vec<String> {
    let body = printed.text.lines().skip_while(|line| !line.starts_with("impl ")).skip(1);
    let lines =
        body.map(|line| line.split("//").next().unwrap().split_whitespace().collect::<Vec<_>>().join(" "));
    let mut lines: Vec<_> = lines.filter(|line| !line.is_empty() && !line.contains("block b")).collect();
    lines.pop();
    lines
}

fn lines(text: &str) -> Vec<&str> {
    text.trim().lines().map(str::trim).collect()
}

fn prepared(text: &str) -> Result<(Shader, Prepared), Diagnostic> {
    let mut shader = parsed(text);
    let prepared = prepare(&mut shader, &Target::default())?;
    resolve_texture_shapes(&mut shader, |_| None);
    Ok((shader, prepared))
}

fn try_run(text: &str, inputs: &str) -> Result<RunResult, Diagnostic> {
    let (shader, prepared) = prepared(text)?;
    let (inputs, mut driver) = (Inputs::from_json(inputs).unwrap(), Driver::new(shader.info.stage));
    prepared.bindings.redirect(&mut driver.aliases, &inputs);
    interpret(&shader, &inputs, &driver, &RunOptions { budget: 100_000, ..RunOptions::default() })
}

fn run(text: &str, inputs: &str) -> RunResult {
    try_run(text, inputs).unwrap_or_else(|error| panic!("{error}"))
}

fn floats(result: &RunResult, slot: Slot) -> Vec<f32> {
    result.outputs[&slot].iter().flatten().map(|&word| f32::from_bits(word)).collect()
}

/// Runs `body` in `lanes` invocations, where `%id` is the invocation's number, and gives each one's `%out`.
fn each_lane(lanes: usize, body: &str) -> Vec<u32> {
    let text = format!(
        "shader: compute\nworkgroup_size: {lanes}\nshared_size: 1024
         32 %0 = load_const (0)\n32 %1 = load_const (1)\n32 %2 = load_const (2)
         32 %id = @load_local_invocation_index\n32 %at = ishl %id, %2\n{body}\n@store_ssbo (%out, %0, %at)"
    );
    let inputs = format!(r#"{{"buffers": [{{"kind": "ssbo", "data": {:?}}}]}}"#, vec![0; lanes]);
    run(&text, &inputs).buffers.remove(0).data
}

/// Each example as Mesa's back end was given it, and as it came from SPIR-V.
fn examples() -> Vec<(String, String)> {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../static/examples");
    let files = std::fs::read_dir(&folder).unwrap().map(|file| file.unwrap().file_name());
    let mut names: Vec<_> =
        files.filter_map(|file| Some(file.to_str()?.strip_suffix(".source.nir")?.to_owned())).collect();
    names.sort();
    let read = |name: String| std::fs::read_to_string(folder.join(name)).unwrap();
    names.iter().map(|name| (read(format!("{name}.nir")), read(format!("{name}.source.nir")))).collect()
}
