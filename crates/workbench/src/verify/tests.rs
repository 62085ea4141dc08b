//! Faults put into the compiler's passes must be found, named and reduced.

use super::blame::passes;
use crate::{Options, RunOptions, Runner, Verdict, reduce, verify};

/// It has a loop, an array and work for the preamble, and an exclusive or for a pass to spoil.
const SHADER: &str = "shader: compute
    workgroup_size: 8
    first_ubo_is_default_ubo: true
    decl_var uint[2] pair
    32 %0 = load_const (0)
    32 %1 = load_const (1)
    32 %2 = load_const (2)
    32x3 %id = @load_local_invocation_id
    32 %at = ishl %id.x, %2
    32x2 %given = @load_ubo (%0, %0) (align_mul=8, range=8)
    32 %step = imul %given.x, %given.y
    32 %pair = deref_var &pair (function_temp uint[2])
    32 %odd = iand %id.x, %1
    32 %own = deref_array &(*%pair)[%odd] (function_temp uint)
    loop {
        32 %turn = phi %0, %next
        32 %sum = phi %at, %more
        32 %more = iadd %sum, %step
        @store_deref (%own, %more)
        1 %done = ult %id.x, %turn
        if %done {
            break
        }
        32 %next = iadd %turn, %1
    }
    32 %kept = @load_deref (%own)
    32 %mixed = ixor %kept, %sum
    @store_ssbo (%mixed, %0, %at)";

/// It has not been lowered, so that every pass of the front end runs.
const SOURCE_SHADER: &str = "shader: vertex
    decl_var shader_in INTERP_MODE_NONE none uvec2 given (VERT_ATTRIB_GENERIC0.xy, 0, 0)
    decl_var shader_out INTERP_MODE_FLAT none uint mixed (VARYING_SLOT_VAR0.x, 0, 0)
    32 %given = deref_var &given (shader_in uvec2)
    32x2 %pair = @load_deref (%given)
    32 %mixed = ixor %pair.x, %pair.y
    32 %out = deref_var &mixed (shader_out uint)
    @store_deref (%out, %mixed)";

fn sabotaged(gpu: &str, pass: &'static str) -> Options {
    Options { gpu: gpu.to_owned(), sabotage: Some(pass), ..Options::default() }
}

#[test]
fn a_fault_in_any_pass_is_traced_to_that_pass() {
    for gpu in ["a530", "a630", "a750"] {
        for pass in backend::passes().filter(|pass| pass.name != "binning") {
            let is_front_end = nir::FRONT_END.iter().any(|other| other.name == pass.name);
            let source = if is_front_end { SOURCE_SHADER } else { SHADER };
            let found = verify(source, &sabotaged(gpu, pass.name), &RunOptions::default()).unwrap();
            let expected = format!("the first pass that changes the result is {}", pass.name);
            assert_eq!(found.verdict, Verdict::Mismatch, "{} on {gpu}", pass.name);
            assert_eq!(found.trials.last().and_then(|trial| trial.cause.as_ref()), Some(&expected), "{gpu}");
        }
    }
}

#[test]
fn a_faulty_pass_is_reduced_to_the_operation_that_it_spoils() {
    let options = sabotaged("a630", "schedule");
    let fails = |source: &String| {
        verify(source, &options, &RunOptions { tries: Some(0), ..RunOptions::default() }).unwrap().verdict
            == Verdict::Mismatch
    };
    let generated = (0..100).map(|seed| soak::case(seed, soak::Features::LOOPS).source).filter(fails).take(3);
    for source in generated.chain([SHADER.to_owned()]) {
        let (source, mut sizes) = (&source, Vec::new());
        let reduction =
            reduce(source, &options, &RunOptions::default(), &mut |now| sizes.push(now.instructions))
                .unwrap();
        assert!(
            ["ixor", "uhadd"].iter().any(|needs_xor| reduction.source.contains(needs_xor))
                && !reduction.source.contains("loop")
                && reduction.after < 10,
            "{reduction:?}"
        );
        assert!(sizes.is_sorted_by(|earlier, later| earlier >= later) && sizes[0] > reduction.after);
        let run = RunOptions { inputs: reduction.inputs, ..RunOptions::default() };
        assert_eq!(verify(&reduction.source, &options, &run).unwrap().verdict, Verdict::Mismatch);
    }
}

#[test]
fn sound_code_is_right_after_every_pass() {
    for seed in 0..150 {
        let case = soak::case(seed, soak::Features::all() - soak::Features::GEOMETRY);
        // The generator's options are those of this crate as others see it.
        let options = serde_json::to_value(case.options).and_then(serde_json::from_value).unwrap();
        let run = RunOptions { inputs: case.run.inputs, ..RunOptions::default() };
        let runner = Runner::new(&case.source, &options, &run).unwrap();
        let passes = passes::follow(&runner.judge(crate::DEFAULT_BUDGET).unwrap());
        assert!(passes.iter().all(|pass| pass.1 == Some(true)), "seed {seed}: {passes:?}");
        assert_eq!(passes.last().map(|pass| pass.0), Some("legalize"));
    }
}
