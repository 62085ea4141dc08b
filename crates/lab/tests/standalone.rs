//! Machine code that runs without its NIR, and the files for computerator.

use ir3lab_lab::{ErrorKind, Options, RunOptions, Runner, Verdict, assemble, hex, is_code, run, verify};

const DOUBLING: &str = "\
@localsize 4, 1, 1
@buf 6 10, 20, 0x1e, -1 ; the rest are 0
@invocationid(r0.x)
@numwg(c1.x)
ldib.b.untyped.1d.u32.1.imm r1.x, r0.x, 0
(sy)shl.b r1.x, r1.x, c1.x
(rpt5)nop
stib.b.untyped.1d.u32.1.imm r1.x, r0.x, 0
end
";

fn example(file: &str) -> String {
    std::fs::read_to_string(format!("{}/../../static/examples/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn on(gpu: &str) -> Options {
    let mut options = Options::default();
    gpu.clone_into(&mut options.gpu);
    options
}

#[test]
fn a_computerator_file_runs_on_its_own_buffers() {
    let report = run(DOUBLING, &on("a630"), &RunOptions::default()).unwrap();
    assert_eq!(report.buffers[0].data, [20, 40, 60, -2i32 as u32, 0, 0]);
    assert_eq!(report.hazards, []);
}

#[test]
fn a_listing_gives_what_it_gives_beside_its_nir() {
    let (options, plain) = (Options::default(), RunOptions::default());
    let with_nir = run(&example("mandelbrot.nir"), &options, &plain).unwrap();
    let alone = run(&example("mandelbrot.mesa.asm"), &options, &plain).unwrap();
    assert_eq!(alone.outputs, with_nir.outputs);
}

#[test]
fn every_example_listing_finds_the_resources_that_it_reads() {
    for name in ["ripple", "lit-sphere", "transform", "histogram", "prefix-sum"] {
        let report = run(&example(&format!("{name}.mesa.asm")), &on("a630"), &RunOptions::default()).unwrap();
        assert!(report.warnings.iter().all(|it| it.contains("@localsize")), "{name}: {:?}", report.warnings);
    }
}

#[test]
fn words_run_and_are_never_called_a_match() {
    let (options, plain) = (Options::default(), RunOptions::default());
    let words = hex(&assemble("(rpt2)nop\nend", &options).unwrap()).join("\n");
    assert_eq!(run(&words, &options, &plain).unwrap().cycles, 4);
    assert_eq!(verify(&words, &options, &plain).unwrap().verdict, Verdict::NotCompared);
}

#[test]
fn a_fault_is_placed_in_the_text_itself() {
    for (text, line) in
        [("nop\nfrob r0.x\nend", 2), ("nop\n@localsize 1, 2\nend", 2), ("@buf 4000000000\nend", 1)]
    {
        let error = run(text, &on("a630"), &RunOptions::default()).unwrap_err();
        assert_eq!((error.kind, error.line), (ErrorKind::Source, line), "{text}");
    }
}

#[test]
fn a_log_that_starts_with_a_listing_is_still_a_log() {
    let log = example("ripple.mesa.asm") + &example("gradient.nir");
    assert!([&log, "", "void main() {}"].iter().all(|text| !is_code(text, &Options::default())));
}

#[test]
fn a_file_for_computerator_writes_what_its_shader_writes() {
    let both = &["a630", "a750"][..];
    for (name, gpus) in [("histogram", both), ("prefix-sum", both), ("vote-in-branch", &["a630"])] {
        for options in gpus.iter().map(|gpu| on(gpu)) {
            let runner =
                Runner::new(&example(&format!("{name}.nir")), &options, &RunOptions::default()).unwrap();
            let file = runner.computerator().unwrap();
            assert!(!file.contains(".base") && !file.contains("isam"), "{file}");
            let found = run(&file, &options, &RunOptions::default()).unwrap();
            assert_eq!(found.hazards, [], "{file}");
            for buffer in runner.run().unwrap().buffers {
                assert!(
                    found.buffers.iter().any(|it| it.data == buffer.data),
                    "{name}, SSBO {}",
                    buffer.index
                );
            }
        }
    }
}

#[test]
fn what_computerator_cannot_bind_is_refused() {
    let refusal = |text: &str| {
        Runner::new(text, &on("a630"), &RunOptions::default()).unwrap().computerator().unwrap_err()
    };
    assert!(refusal(&example("ripple.nir")).cause.contains("compute shaders"));
    assert!(refusal("nop\nsam (f32)(xyzw)r1.x, r0.x, s#0, t#0\nend").cause.contains("sam on line 2"));
    // An `ldib` would overwrite the registers between those that this writes.
    let gapped = "isam.base0.1d (u32)(yw)r1.x, r0.x, s#0, t#0\nend";
    assert!(refusal(gapped).cause.contains("isam on line 1"));
}
