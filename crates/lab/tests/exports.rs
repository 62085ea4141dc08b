//! The files for Mesa's own tools.

use ir3lab_lab::{
    ErrorKind, Export, Options, Result, RunOptions, Verdict, export_computerator, export_override, run,
    verify,
};

/// Its listing has the varying, the prefetch, the immediate and the output where our compiler would not put them.
const LOG: &str = include_str!("fixtures/odd-tables.log");

fn on(gpu: &str) -> Options {
    let mut options = Options::default();
    options.gpu = gpu.to_owned();
    options
}

fn with_listing(listing: String) -> RunOptions {
    let mut run = RunOptions::default();
    (run.listing, run.tries) = (Some(listing), Some(4));
    run
}

fn mesa_listing() -> &'static str {
    &LOG[LOG.find("Native code").unwrap()..]
}

fn edited(from: &str, to: &str) -> Result<Export> {
    export_override(LOG, &on("a630"), &with_listing(mesa_listing().replace(from, to)))
}

#[test]
fn our_code_runs_rightly_with_the_tables_that_the_driver_keeps() {
    let file = export_override(LOG, &on("a630"), &RunOptions::default()).unwrap();
    assert_eq!(file.file_name, "0123456789abcdef".repeat(4) + ".asm");
    assert!(file.text.contains("@const(c0.x) 0x3fe00000") && !file.text.contains("@in"), "{}", file.text);

    let is_table = |line: &&str| line.starts_with(['@', ';']) && !line.contains(" prog ");
    let code = file.text.lines().filter(|line| !line.starts_with(['@', ';']));
    let installed = Vec::from_iter(
        mesa_listing().lines().take(1).chain(mesa_listing().lines().filter(is_table)).chain(code),
    );
    assert_eq!(
        verify(LOG, &on("a630"), &with_listing(installed.join("\n"))).unwrap().verdict,
        Verdict::Match
    );
}

#[test]
fn an_override_that_cannot_work_is_refused_with_its_cause() {
    let cause = |log: &str| export_override(log, &on("a630"), &RunOptions::default()).unwrap_err().cause;
    assert!(cause(&LOG.replace(mesa_listing(), "")).contains("IR3_SHADER_DEBUG=disasm"));
    assert!(cause(&LOG.replace("blake3", "sha1")).contains("before 26.1"));
    assert!(
        cause(
            &LOG.replace("%4.y, %3.x", "%4.y, %9.x")
                .replace("    32 %5", "32x4 %9 = @load_frag_coord\n32 %5")
        )
        .contains("FRAG_COORD")
    );
    // The fourth channel is not prefetched, and a sample of our own would find the helpers stopped.
    assert!(cause(&LOG.replace("fmul %4.x", "fmul %4.w")).contains("prefetch"));
}

#[test]
fn an_edit_is_passed_on_in_the_assembler_s_spelling() {
    let text = edited("add.f r2.x", "(sat)add.f r2.x").unwrap().text;
    assert!(text.contains("add.f (sat)r2.x") && !text.contains("Native"), "{text}");
    assert!(edited("0x3fe00000", "0x40000000").unwrap().text.contains("@const(c0.x) 0x40000000"));
    assert!(edited("(sy)", "").unwrap().notes[0].message.starts_with("hazard"));
    // The assembler would count only the register that is named, and so leave out r6.x.
    assert!(
        edited("end\n", "(rpt3)mov.u32u32 r5.y, 0\nend\n")
            .unwrap()
            .text
            .contains("mov.u32u32 r6.x, 0\t; never runs")
    );
}

#[test]
fn an_edit_that_the_driver_would_not_honour_is_pointed_out() {
    for (from, to, line, cause) in [
        ("@tex(r2.y)", "@tex(r3.y)", 8, "prefetches"),
        ("outputs: r2.x", "outputs: r1.x", 14, "output registers"),
        ("1 double_threadsize", "0 double_threadsize", 17, "wave size"),
        ("@const(c4.x)", "@const(c1.x)", 9, "only from c4.x"),
        ("end\n", "kill p0.x\nend\n", 13, "kill"),
        ("end\n", "stp.u32 p[r0.x], r0.y, 1\nend\n", 13, "@pvtmem"),
    ] {
        let error = edited(from, to).unwrap_err();
        assert_eq!((error.kind, error.line), (ErrorKind::Listing, line), "{error}");
        assert!(error.cause.contains(cause), "{error}");
    }
}

fn kernel(buffers: u32) -> String {
    let declared = String::from_iter(
        (0..buffers).map(|n| format!("layout(binding = {n}) buffer B{n} {{ uint b{n}[]; }};")),
    );
    let stores = String::from_iter((0..buffers).map(|n| format!("b{n}[i] = k[i] + {n};")));
    format!(
        "#version 450\nlayout(local_size_x = 2) in; layout(push_constant) uniform P {{ uint k[2]; }}; {declared}
        void main() {{ uint i = gl_LocalInvocationID.x; {stores} }}"
    )
}

#[test]
fn computerator_gets_push_constants_as_consts() {
    let mut inputs = RunOptions::default();
    inputs.inputs = Some(r#"{"push_constants": [70, 80], "buffers": [{"kind": "ssbo", "set": 0, "binding": 0, "data": [0, 0]}]}"#.into());
    for gpu in ["a630", "a740", "a750", "a830"] {
        let text = export_computerator(&kernel(1), &on(gpu), &inputs).unwrap().text;
        assert!(text.contains("@constlen") && !text.contains("stsc") && !text.contains("c504"), "{text}");
        assert_eq!(run(&text, &on(gpu), &RunOptions::default()).unwrap().buffers[0].data, [70, 80], "{text}");
    }
}

#[test]
fn computerator_takes_four_buffers_and_no_more() {
    let export = |buffers| export_computerator(&kernel(buffers), &on("a630"), &RunOptions::default());
    assert_eq!(export(4).unwrap().text.matches("@buf").count(), 4);
    assert!(export(5).unwrap_err().cause.contains("holds 4 buffers"));
}
