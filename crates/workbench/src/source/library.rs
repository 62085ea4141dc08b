//! Calls to glslang and naga. Natively they are linked in; in wasm each is a module that the host loads.
//!
//! A request is a row of fields, each of which ends in a NUL:
//!
//! | library | fields |
//! | --- | --- |
//! | glslang | the stage's number; `vulkan` or `gl`; the version if the text has none; the preamble; the text; a name and a text for each included file |
//! | naga | the entry point; the text; a name and a value for each override |
//!
//! An answer is the number of words of SPIR-V, those words, all little-endian, and then a log. It has no words if the
//! shader is refused. A line of the log is `ERROR: FILE:LINE:COLUMN: message`, where the main file is `0` and the place
//! may be missing; or the same with `NOTE`.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use crate::{Error, ErrorKind, Note, Result, printable};

/// One command asks several times for the same text.
const ANSWERS_KEPT: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Library {
    Glslang,
    Naga,
}

pub struct Answer {
    pub words: Vec<u32>,
    pub messages: Vec<Message>,
}

pub struct Message {
    pub is_error: bool,
    /// Empty for the main file.
    pub file: String,
    /// 0 if it has no place.
    pub line: u32,
    pub column: u32,
    pub text: String,
}

/// Gives a library's answer to a request, or else the end of a sentence that starts with the library's name.
#[cfg(target_family = "wasm")]
pub type Loader = fn(Library, &[u8]) -> std::result::Result<Vec<u8>, String>;

#[cfg(target_family = "wasm")]
static LOADER: std::sync::OnceLock<Loader> = std::sync::OnceLock::new();

#[cfg(target_family = "wasm")]
pub fn set_loader(loader: Loader) {
    LOADER.get_or_init(|| loader);
}

impl Library {
    pub fn name(self) -> &'static str {
        match self {
            Library::Glslang => "glslang",
            Library::Naga => "naga",
        }
    }

    #[cfg(target_family = "wasm")]
    fn call(self, request: &[u8]) -> std::result::Result<Vec<u8>, String> {
        LOADER.get().ok_or("is not part of this build")?(self, request)
    }

    #[cfg(not(target_family = "wasm"))]
    fn call(self, request: &[u8]) -> std::result::Result<Vec<u8>, String> {
        match self {
            Library::Glslang => translators::glsl(request),
            Library::Naga => translators::wgsl(request),
        }
    }

    pub(super) fn ask<'a>(self, fields: impl IntoIterator<Item = &'a str>) -> Result<Arc<Answer>> {
        type Exchange = (Library, String, Arc<Answer>);
        static RECENT: Mutex<VecDeque<Exchange>> = Mutex::new(VecDeque::new());
        let request: String =
            fields.into_iter().map(|field| field.replace('\0', "\u{fffd}") + "\0").collect();
        let known = |recent: &VecDeque<Exchange>| {
            Some(recent.iter().find(|it| it.0 == self && it.1 == request)?.2.clone())
        };
        if let Some(answer) = RECENT.lock().ok().and_then(|recent| known(&recent)) {
            return Ok(answer);
        }
        let failure = |why| {
            Error::new(ErrorKind::Source, format!("this shader cannot be read, as {} {why}", self.name()))
        };
        let answer = Arc::new(Answer::decode(&self.call(request.as_bytes()).map_err(failure)?));
        if let Ok(mut recent) = RECENT.lock() {
            recent.truncate(ANSWERS_KEPT - 1);
            recent.push_front((self, request, answer.clone()));
        }
        Ok(answer)
    }
}

impl Answer {
    fn decode(bytes: &[u8]) -> Answer {
        let mut words = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
        let count = words.next().unwrap_or(0) as usize;
        let words = Vec::from_iter(words.take(count));
        let log = String::from_utf8_lossy(bytes.get(4 * (1 + words.len())..).unwrap_or_default());
        Answer { words, messages: log.lines().filter_map(Message::read).collect() }
    }

    pub fn errors(&self) -> impl Iterator<Item = &Message> {
        self.messages.iter().filter(|message| message.is_error)
    }

    /// The notes, or else the refusal. `line_of` gives the line of the text that includes a file.
    pub fn outcome(&self, text: &str, line_of: &dyn Fn(&str) -> u32) -> Result<Vec<Note>> {
        let last_line = text.lines().count() as u32;
        let error = |message: &Message| match message {
            Message { line: 0, .. } => Error::new(ErrorKind::Source, &message.text),
            Message { file, line, column, .. } if file.is_empty() => {
                Error::new(ErrorKind::Source, &message.text).at(text, (*line).min(last_line + 1), *column)
            }
            Message { file, line, .. } => Error::new(
                ErrorKind::Source,
                format!("in {file}, at its line {line}: {}", message.text),
            )
            .at(text, line_of(file), 1),
        };
        let mut errors = self.errors().take(nir::limits::DIAGNOSTICS).map(error);
        match errors.next() {
            Some(first) => Err(Error { more: errors.collect(), ..first }),
            None if self.words.is_empty() => {
                Err(Error::new(ErrorKind::Source, "the shader was refused without a reason"))
            }
            None => Ok(self
                .messages
                .iter()
                .map(|it| Note { line: it.line, message: printable(&it.text) })
                .collect()),
        }
    }
}

impl Message {
    fn read(line: &str) -> Option<Message> {
        let (severity, rest) = line.split_once(": ")?;
        let is_error = match severity {
            "ERROR" | "INTERNAL ERROR" | "UNIMPLEMENTED" | "error" => true,
            "NOTE" => false,
            // What glslang writes after this lacks a part of the shader.
            "Missing functionality" => {
                let text = format!("glslang cannot translate this shader: {rest}");
                return Some(Message { is_error: true, file: String::new(), line: 0, column: 0, text });
            }
            _ => return None,
        };
        let placed = rest.split_once(": ").and_then(|(place, text)| {
            let [column, line, file] = Vec::from_iter(place.rsplitn(3, ':')).try_into().ok()?;
            Some((file, line.parse().ok()?, column.parse().unwrap_or(1), text))
        });
        let (file, line, column, text) = placed.unwrap_or(("0", 0, 0, rest));
        let is_summary = text.contains("compilation terminated") || text.contains("No code generated");
        let (file, text) = (if file == "0" { "" } else { file }, text.trim_start_matches("'' :").trim());
        (!is_summary).then(|| Message {
            is_error,
            file: file.to_owned(),
            line,
            column,
            text: text.to_owned(),
        })
    }
}
