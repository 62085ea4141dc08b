//! `profile` and `calibrate`.

use crate::ir3lab;

const RIPPLE: &str = "static/examples/ripple.nir";

fn profile(more: &[&str], input: &str) -> serde_json::Value {
    let (status, output, errors) =
        ir3lab(&[&["profile", RIPPLE, "--size", "64x64", "--json"], more].concat(), input.as_bytes());
    assert_eq!(status, 0, "{errors}");
    serde_json::from_str(&output).unwrap()
}

#[test]
fn the_clock_and_a_model_file_change_the_time() {
    let time = |more, input| profile(more, input)["microseconds"].as_f64().unwrap();
    assert!(time(&["--clock", "100"], "") > 5.0 * time(&[], ""));
    let file = r#"{"parameters": {"texture_rate": 0.5}}"#;
    assert_eq!(profile(&["--model", "-"], file), profile(&["--set", "texture_rate=0.5"], ""));
    assert_eq!(profile(&["--model", "-"], file)["bound"], "texture");
}

#[test]
fn the_text_has_the_range_the_limit_and_each_line() {
    let listing = "static/examples/ripple.mesa.asm";
    let (status, output, _) =
        ir3lab(&["profile", RIPPLE, "--listing", listing, "--lines", "--parameters"], b"");
    for part in [" to ", "1920x1080 pixels on the a630", "limited by: texture", "16200", "sam", "guessed"] {
        assert!(status == 0 && output.contains(part), "{part} is not in\n{output}");
    }
}

#[test]
fn calibration_makes_a_model_of_whatever_was_timed() {
    let timings = "empty PERF_CP_ALWAYS_COUNT:\t5,000\nbranch_cycles PERF_CP_ALWAYS_COUNT:\t335,000\n";
    let (status, model, notes) =
        ir3lab(&["calibrate", "--gpu", "a750", "--timings", "-"], timings.as_bytes());
    assert!(status == 0 && notes.contains("no timing for lanes"), "{notes}");
    // 10,000 rounds take 33 cycles each, and 12 of those are slots.
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&model).unwrap()["parameters"]["branch_cycles"],
        21.0
    );

    let (status, _, errors) =
        ir3lab(&["calibrate", "--gpu", "a750", "--timings", "-"], b"computerator: not found");
    assert!(status == 1 && errors.contains("give what run.sh printed"), "{errors}");
}
