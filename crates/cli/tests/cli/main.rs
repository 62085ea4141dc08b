//! The binary, run as a user runs it.

mod course;
mod diff;
mod pastes;
mod profile;
mod released;
mod shell;
mod source;

use std::io::Write;
use std::process::{Child, Command, Output, Stdio};

/// The checkout, in which every command runs.
const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

fn start(arguments: &[&str]) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ir3lab"));
    command
        .args(arguments)
        .current_dir(ROOT)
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
    (
        status.code().unwrap(),
        String::from_utf8_lossy(&stdout).into_owned(),
        String::from_utf8(stderr).unwrap(),
    )
}
