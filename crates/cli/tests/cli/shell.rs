//! How the binary behaves towards files, pipes and exit statuses.

use std::process::Command;

use crate::{finish, ir3lab, start};

const EXAMPLES: &str = "static/examples";

#[test]
fn a_file_from_a_windows_shell_assembles() {
    let saved: Vec<u8> = "\u{feff}nop\r\nend".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(ir3lab(&["asm", "-"], &saved).1, "00000000_00000000\n03000000_00000000\n");
}

#[test]
fn a_refusal_has_status_1_a_place_and_no_escape_codes() {
    let (status, _, message) = ir3lab(&["asm", "-"], b"nop\n \x1b[2Jfrob\n");
    assert_eq!(status, 1);
    assert!(message.starts_with("error: line 2, column 2: unknown instruction"), "{message}");
    assert!(!message.contains('\x1b'));
    assert_eq!(ir3lab(&["asm", "no such file"], b"").0, 1);
}

#[test]
fn wrong_usage_has_status_2() {
    for arguments in [&["asm"][..], &["asm", "-", "--gpu", "a999"], &["asm", "-", "--key", "msaa"]] {
        assert_eq!(ir3lab(arguments, b"end").0, 2, "{arguments:?}");
    }
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let mut child = start(&["asm", "-"]);
    drop(child.stdout.take());
    let output = finish(child, "nop\n".repeat(10_000).as_bytes());
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[test]
fn a_link_opens_to_what_it_was_made_from() {
    let (_, link, _) = ir3lab(&["link", "-", "--gpu", "a750", "--key", "ucp_enables=0x3"], b"any text");
    let (_, json, _) = ir3lab(&["link", "--open", "-"], link.as_bytes());
    let session: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!(session["source"], "any text");
    assert_eq!(session["options"], serde_json::json!({"gpu": "a750", "key": {"ucp_enables": 3}}));
    assert_eq!(ir3lab(&["link", "--open", &link[..link.len() - 8]], b"").0, 1);
}

#[test]
fn completions_know_the_commands() {
    assert!(ir3lab(&["completions", "bash"], b"").1.contains("disasm"));
}

#[test]
fn colour_comes_only_when_it_is_asked_for() {
    let mut forced = Command::new(env!("CARGO_BIN_EXE_ir3lab"));
    let output = forced
        .args(["asm", "no such file"])
        .env_remove("NO_COLOR")
        .env("CLICOLOR_FORCE", "1")
        .output()
        .unwrap();
    assert!(output.stderr.starts_with(b"\x1b[1m\x1b[31merror:"));
    assert!(
        ir3lab(&["check", "-"], b"rcp r0.x, r1.x\nadd.f r0.y, r0.x, r0.x\nend")
            .1
            .starts_with("line 2: hazard:")
    );
}

#[test]
fn the_binary_and_the_json_hold_the_same_words() {
    let file = format!("{EXAMPLES}/gradient.nir");
    let json: serde_json::Value =
        serde_json::from_str(&ir3lab(&["compile", &file, "--emit", "json"], b"").1).unwrap();
    let binary = finish(start(&["compile", &file, "--emit", "bin"]), b"").stdout;
    let words = ir3lab(&["asm", "-"], ir3lab(&["disasm", "-"], &binary).1.as_bytes()).1;
    assert_eq!(json["hex"], serde_json::json!(Vec::from_iter(words.lines())));
    assert!(json["compile_us"].as_u64() > Some(0));
}

#[test]
fn a_report_compares_two_configurations_over_a_folder() {
    let (status, report, _) = ir3lab(&["report", EXAMPLES, "--gpu", "a750", "--", "--debug", "fullnop"], b"");
    assert_eq!(status, 0);
    assert!(report.contains("instrs HURT:   gradient.nir: "), "{report}");
    assert!(
        report.contains("helped: 0\nHURT: 34\n") && report.ends_with("34 of 34 shaders compared\n"),
        "{report}"
    );
    assert!(ir3lab(&["report", EXAMPLES, "--", "--gpu", "a306"], b"").1.contains("LOST: histogram.nir: "));
    assert_eq!(ir3lab(&["report", EXAMPLES, "--", "--debug", "frob"], b"").0, 2);
    assert_eq!(ir3lab(&["report", EXAMPLES, "--mesa"], b"").0, 1);
}
