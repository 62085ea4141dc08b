use super::*;
use crate::{RunOptions, assemble, check, compile, list, run};

const NIR: &str =
    "shader: MESA_SHADER_FRAGMENT\nimpl main {\n32 %0 = load_const (0)\n32 %1 = load_const (0.5)
@store_output (%1, %0) (io location=FRAG_RESULT_DATA0)\n}\n";

/// It writes `number`, and reads it too early.
fn listing(number: &str) -> String {
    format!(
        "Native code for unnamed FRAG shader blit with sha1 00:\nSIMD0\nmov.f32f32 r1.x, ({number})\nadd.f r2.x, r1.x, r1.x\nend
; FRAG: outputs: r1.x (FRAG_RESULT_DATA0)\n; FRAG: inputs:\n"
    )
}

fn logged(text: &str) -> String {
    text.lines().map(|line| format!("MESA: info: {line}\n")).collect()
}

fn red(source: &str, options: &Options, listing: Option<String>) -> f32 {
    let report = run(source, options, &RunOptions { listing, ..RunOptions::default() }).unwrap();
    f32::from_bits(report.outputs["FRAG_RESULT_DATA0"][0].unwrap())
}

#[test]
fn other_languages_are_named() {
    for (text, language) in [
        ("float4 main(float2 uv : TEXCOORD0) : SV_Target { return 0; }", "HLSL"),
        ("; SPIR-V\nOpCapability Shader", "SPIR-V"),
        ("0001:0002:  _meta:collect ssa_3", "the debug IR"),
        ("https://example.org/#v1.AAAA", "a playground link"),
        ("(rpt2)nop\nend", "assembly"),
        ("Unknown intrinsic: div 32 %3 = @load_global (%2)", "a single instruction, `@load_global`"),
    ] {
        let cause = compile(text, &Options::default()).unwrap_err().cause;
        assert!(cause.starts_with(&format!("this is {language}")), "{cause}");
    }
    let cause = check("#version 450\nvoid main() {}", &Options::default()).unwrap_err().cause;
    assert!(cause.starts_with("this is GLSL, not machine code"), "{cause}");
}

#[test]
fn every_command_finds_the_listing_in_a_log() {
    let log = logged(&format!("starting\n{NIR}{}frame 1\n", listing("0.25")));
    let options = Options::default();
    let findings = check(&log, &options).unwrap();
    assert_eq!((findings[0].line, findings[0].related_line), (11, Some(10)));
    assert_eq!(assemble(&log, &options), assemble(&listing("0.25"), &options));
    assert_eq!([red(&log, &options, None), red(NIR, &options, Some(log.clone()))], [0.5, 0.25]);
    let misspelt = assemble(&log.replace("add.f", "adf.f"), &options).unwrap_err();
    assert_eq!((misspelt.line, misspelt.column), (11, 13));
}

#[test]
fn listings_without_nir_are_shaders_too() {
    let log = logged(&[listing("0.25"), listing("0.75")].concat());
    let entries = list(&log).unwrap();
    assert_eq!(
        Vec::from_iter(entries.iter().map(|it| (&*it.stage, &*it.name, it.line))),
        [("fragment", "blit", 1), ("fragment", "blit", 8)]
    );
    let first = Options { shader: Some(1), ..Options::default() };
    assert_eq!([red(&log, &first, None), red(&log, &Options::default(), None)], [0.25, 0.75]);
}

#[test]
fn another_thread_s_banner_within_a_listing_is_passed_over() {
    for banner in [
        "NIR (final form) for VERT shader (null):",
        "dump nir7: type=0",
        "Native code for unnamed VERT shader x:",
    ] {
        let interrupted = listing("0.125").replace("\nend", &format!("\n{banner}\nend"));
        assert_eq!(red(&interrupted, &Options::default(), None), 0.125, "{banner}");
        assert_eq!(red(NIR, &Options::default(), Some([NIR, &interrupted].concat())), 0.125, "{banner}");
    }
}

#[test]
fn a_binary_file_reads_as_its_words() {
    let end = [0, 0, 0, 0, 0, 0, 0, 3];
    assert_eq!(text_of_file(&end).unwrap(), "03000000_00000000\n");
    assert!(text_of_file(b"\x89PNG\r\n\x1a\n").unwrap_err().cause.contains("PNG picture"));
    assert_eq!(language(&text_of_file(&end).unwrap()), Language::Words);
    assert!(text_of_file(b"\x03\x02\x23\x07\0\0\x01\0").unwrap_err().cause.contains("SPIR-V"));
    assert_eq!(language(&text_of_file(format!("\0\0\0\n{NIR}").as_bytes()).unwrap()), Language::Nir);
}
