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

fn prepare(shader: &mut Shader, target: &Target) -> Result<Prepared, Diagnostic> {
    let mut prepared =
        Prepared { assumptions: complete(shader, target.ssbo_size_shift)?, ..Prepared::default() };
    front_end_for(shader.info.form).try_for_each(|pass| (pass.run)(shader, target, &mut prepared))?;
    Ok(prepared)
}

fn prepared(text: &str) -> Result<(Shader, Prepared), Diagnostic> {
    let mut shader = parsed(text);
    let prepared = prepare(&mut shader, &Target::default())?;
    Ok((shader, prepared))
}

/// Runs the shader as it is written and as the front end leaves it, and demands the same of both.
fn try_run(text: &str, inputs: &str) -> Result<RunResult, Diagnostic> {
    let (lowered, Prepared { placement, .. }) = prepared(text)?;
    let mut written = parsed(text);
    complete(&mut written, 0)?;
    let (inputs, mut driver) = (Inputs::from_json(inputs).unwrap(), Driver::new(lowered.info.stage));
    placement.bindings.redirect(&mut driver.aliases, &inputs);
    let options = RunOptions { budget: 100_000, placement: Some(&placement), ..RunOptions::default() };
    let [before, after] = [&written, &lowered].map(|shader| interpret(shader, &inputs, &driver, &options));
    let (before, after) = (before?, after?);
    assert_eq!(
        (&before.outputs, &before.vertices, &before.buffers, &before.images),
        (&after.outputs, &after.vertices, &after.buffers, &after.images),
        "{text}"
    );
    Ok(before)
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
