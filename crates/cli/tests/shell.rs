//! How the binary behaves towards files, pipes and exit statuses.

use std::io::Write;
use std::process::{Child, Command, Output, Stdio};

fn start(arguments: &[&str]) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ir3lab"));
    command
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

fn finish(mut child: Child, input: &[u8]) -> Output {
    // A command that refuses its arguments does not read its input.
    child.stdin.take().unwrap().write_all(input).ok();
    child.wait_with_output().unwrap()
}

/// The exit status, standard output and standard error.
fn ir3lab(arguments: &[&str], input: &[u8]) -> (i32, String, String) {
    let Output { status, stdout, stderr } = finish(start(arguments), input);
    (status.code().unwrap(), String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap())
}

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
