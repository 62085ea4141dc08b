//! Files in, and standard output out.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use crate::status::Failure;

/// Twice the longest paste, which leaves room for UTF-16.
const LARGEST_FILE: u64 = 128 << 20;

/// Reads a file, or standard input for `-`.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Failure> {
    let refused =
        |cause: &dyn std::fmt::Display| Failure::refused(format!("cannot read {}: {cause}", path.display()));
    let source: Box<dyn Read> = match path.to_str() {
        Some("-") => Box::new(io::stdin()),
        _ => Box::new(File::open(path).map_err(|error| refused(&error))?),
    };
    let mut bytes = vec![];
    source.take(LARGEST_FILE + 1).read_to_end(&mut bytes).map_err(|error| refused(&error))?;
    if bytes.len() as u64 > LARGEST_FILE {
        return Err(refused(&format_args!("it is over the limit of {} MB", LARGEST_FILE >> 20)));
    }
    Ok(bytes)
}

pub fn read_text(path: &Path) -> Result<String, Failure> {
    read_bytes(path).map(|bytes| lab::decode_text(&bytes))
}

pub fn read_optional(path: Option<&Path>) -> Result<Option<String>, Failure> {
    path.map(read_text).transpose()
}

/// Prints text, ending it with a newline.
pub fn print(text: &str) -> Result<(), Failure> {
    let newline = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    write_bytes((lab::printable(text) + newline).as_bytes())
}

pub fn print_json(value: &impl serde::Serialize) -> Result<(), Failure> {
    print(&serde_json::to_string(value).map_err(|error| Failure::refused(error.to_string()))?)
}

/// A reader that has gone away, as `head` does, is no failure.
pub fn write_bytes(bytes: &[u8]) -> Result<(), Failure> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::refused(format!("cannot write: {error}")))
        }
        _ => Ok(()),
    }
}
