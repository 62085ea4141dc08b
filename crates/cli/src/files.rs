//! Reading files.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::status::Failure;

/// Twice the longest paste, which leaves room for UTF-16.
const LARGEST_FILE: u64 = 128 << 20;

/// Reads a file, or standard input for `-`.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Failure> {
    let refused =
        |cause: &dyn std::fmt::Display| Failure::refused(format!("cannot read {}: {cause}", name(path)));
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

/// The text of a shader in any form. That of a raw binary is its words in hex.
pub fn read_source(path: &Path) -> Result<String, Failure> {
    Ok(workbench::text_of_file(&read_bytes(path)?)?)
}

/// A path as it is shown: on one line, whatever it holds.
pub fn name(path: &Path) -> String {
    one_line(&path.to_string_lossy())
}

pub fn one_line(text: &str) -> String {
    lab::printable(text).replace('\n', "\u{fffd}")
}

pub fn read_text(path: &Path) -> Result<String, Failure> {
    read_bytes(path).map(|bytes| lab::decode_text(&bytes))
}

pub fn read_optional(path: Option<&Path>) -> Result<Option<String>, Failure> {
    path.map(read_text).transpose()
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    std::fs::write(path, bytes)
        .map_err(|error| Failure::refused(format!("cannot write {}: {error}", name(path))))
}
