//! Finding shaders in logs and mail.

use ir3lab_nir::paste::{Form, default_choice, split};

use crate::*;

fn dump(stage: &str, header: &str) -> String {
    format!(
        "shader: MESA_SHADER_{stage}\n{header}\ndecl_function main ()\n\nimpl main {{\n    32 %0 = undefined\n}}\n"
    )
}

fn prefixed(prefix: &str, text: &str) -> String {
    text.lines().map(|line| format!("{prefix}{line}\n")).collect()
}

fn folded(text: &str) -> String {
    let fold = |line: &str| {
        let mut column = 0;
        let pieces = line.split_inclusive(' ').map(|word| {
            let breaks = column + word.len() > 72 && word != " ";
            column = if breaks { word.len() } else { column + word.len() };
            format!("{}{word}", if breaks { "\n" } else { "" })
        });
        pieces.collect::<String>() + "\n"
    };
    text.lines().map(fold).collect()
}

#[test]
fn wrapping_does_not_change_the_shader() {
    for text in examples().into_iter().flat_map(<[String; 2]>::from) {
        let clean = print(&parsed(&text)).text;
        for wrapped in [
            format!("It fails:\n\n```\n{text}```\nWhy?"),
            format!("\u{feff}{}", text.replace('\n', "\r\n").replace(' ', "\u{a0}")),
            text.replace("    ", "\t").trim_end().to_owned(),
            prefixed("2025-03-04T10:20:30.1234567Z \x1b[0mMESA: info: ", &text)
                .replace("impl main {\n", "impl main {\nframe 3 done\n"),
            prefixed("03-04 10:20:30.100  41  41 I MESA    : ", &text)
                .replace('\n', "\n03-04 10:20:30.100  7  7 W other: }\n"),
            format!("On Monday, you wrote:\n{}\nThanks", prefixed("> ", &folded(&text))),
            format!("check(R\"({text})\");"),
            text.replace("    block b0:", "error: instr->block (nir_validate.c:12)\n    block b0:"),
        ] {
            assert_eq!(print(&parsed(&wrapped)).text, clean, "{wrapped}");
        }
    }
}

#[test]
fn a_log_is_grouped_into_shaders() {
    let (own, user) =
        (dump("VERTEX", "name: blit vs\ninternal: true"), dump("FRAGMENT", "source_blake3: {0x12}"));
    let listing = "Native code for unnamed FRAG shader x with sha1 0:\nSIMD0\nend\n; FRAG: outputs:\n; FRAG prog 1/1: 1 instr";
    let log = format!(
        "-----\n{user}-----\ndump nir1: type=4\n{user}NIR (final form) for FRAG shader x:\n{user}{listing}\nnoise\n{own}-----\n{own}"
    );
    let log = prefixed("MESA: info: ", &log);
    let shaders = split(&log).unwrap().shaders;
    let summary: Vec<_> =
        shaders.iter().map(|shader| (shader.stage, shader.is_internal, shader.dumps.len())).collect();
    assert_eq!(summary, [(Stage::Fragment, false, 3), (Stage::Vertex, true, 2)]);
    assert_eq!(default_choice(&shaders), 0);
    assert_eq!((shaders[0].best_dump().form, shaders[0].best_dump().first_line()), (Form::Input, 11));
    assert_eq!(shaders[0].listing().unwrap().text, listing);
}

#[test]
fn a_broken_shader_hides_no_other_and_keeps_its_line_numbers() {
    let log = [
        "  32 %9 = fneg %8\n}\n",
        &dump("COMPUTE", ""),
        &dump("VERTEX", "").replace("undefined", "fneg %7"),
        "shader: MESA_SHADER_FRAGMENT\ndecl_",
    ];
    let log = prefixed("> ", &log.concat());
    let shaders = split(&log).unwrap().shaders;
    assert_eq!(
        shaders.iter().map(|shader| shader.best_dump().is_whole).collect::<Vec<_>>(),
        [false, true, true, false]
    );
    assert!(shaders[1].best_dump().parse().is_ok());
    assert_eq!(shaders[2].best_dump().parse().unwrap_err()[0].origin, Origin::at(15, 20));
}

#[test]
fn a_dump_that_lacks_a_brace_is_damaged_and_one_that_lacks_its_end_is_cut_off() {
    let whole =
        dump("FRAGMENT", "name: x").replace("undefined", "undefined\n    loop {\n        break\n    }");
    let log =
        |input: String| prefixed("MESA: info: ", &format!("dump nir1\n{input}NIR (final form)\n{whole}"));
    let (damaged, cut) = (log(whole.replace("    }\n", "")), log(whole.replace("\n}\n", "\n")));
    let (damaged, cut) = (split(&damaged).unwrap().shaders, split(&cut).unwrap().shaders);
    assert!(damaged[0].best_dump().parse().is_err() && damaged[0].cut_input().is_none());
    assert_eq!(
        (cut[0].best_dump().form, cut[0].cut_input().map(|dump| dump.first_line())),
        (Form::Final, Some(2))
    );
}

#[test]
fn an_instruction_after_a_long_declaration_is_no_folded_line() {
    let declaration =
        "        decl_var shader_out INTERP_MODE_NONE none vec4 color (FRAG_RESULT_DATA0.xyzw, 0, 0)";
    assert_eq!(code(&print(&parsed(&format!("{declaration}\n32 %0 = undefined")))), ["32 %0 = undefined"]);
}

#[test]
fn an_assignment_after_a_long_line_is_no_folded_mail() {
    let text = "decl_reg 32 total\n32 %one = load_const (1) // what is added to the total each time round\ntotal = mov %one\n";
    let shader = paste::split(text).unwrap().shaders[0].best_dump().parse().unwrap().shader;
    assert!(shader.entry().has_intrinsic(IntrinsicOp::StoreReg));
}
