//! Cuts a paste's lines into dumps, and finds the listings that follow them.

use super::clean::{Channel, CleanLine};
use super::reader::Reader;
use super::statement::{opens_fragment, starts_shader};
use super::{Dump, Form, Listing, listings};
use crate::{Diagnostic, limits, text};

/// Also gives the listings that follow no dump.
pub fn find<'a>(
    lines: impl Iterator<Item = CleanLine<'a>>,
) -> Result<(Vec<Dump<'a>>, Vec<Listing>), Diagnostic> {
    let mut lines = lines.filter(|line| line.channel != Channel::Unrelated).peekable();
    let mut dumps: Vec<Dump> = Vec::new();
    let mut announced = None;
    let mut loose = Vec::new();
    let mut directives = Vec::new();
    let mut read_ahead = None;
    while let Some(mut line) = read_ahead.take().or_else(|| lines.next()) {
        if let Some(start) = start_within(&line.text) {
            line.text = line.text[start..].to_owned().into();
            line.origin.column += start as u32;
        }
        let text = line.text.trim_start();
        if starts_shader(text) || opens_fragment(text) {
            if dumps.len() == limits::DUMPS {
                return Err(Diagnostic::new(
                    line.origin,
                    format!("the paste passes the limit of {} dumps", limits::DUMPS),
                ));
            }
            let reader = Reader::read(line, &mut lines);
            dumps.extend(reader.is_nir().then(|| dump(reader, announced.take())));
        } else if let Some((listing, next_banner)) = Listing::read(&directives, &line, &mut lines) {
            read_ahead = next_banner;
            directives.clear();
            match dumps.last_mut().filter(|dump| dump.listing.is_none() && dump.stage == listing.stage) {
                Some(dump) => dump.listing = Some(listing),
                None => loose.push(listing),
            }
        } else if listings::is_directive(text) {
            directives.push(line);
        } else if !text.is_empty() && !text.starts_with("--") {
            announced = Some(announced_form(text));
            directives.clear();
        }
    }
    Ok((dumps, loose))
}

/// A dump can start in the middle of a line: in a C++ raw string, or after unfinished output.
fn start_within(text: &str) -> Option<usize> {
    text.find("shader: MESA_SHADER_")
        .filter(|&start| !text[..start].trim().is_empty() && !text[..start].ends_with('`'))
}

fn announced_form(banner: &str) -> Form {
    match banner {
        _ if banner.starts_with("dump nir") || banner.starts_with("NIR (SSA form)") => Form::Input,
        _ if banner.starts_with("NIR (final form)") => Form::Final,
        _ if banner.starts_with("translated nir") => Form::FrontEnd,
        _ => Form::Other,
    }
}

fn dump(reader: Reader, announced: Option<Form>) -> Dump {
    let (is_whole, lines) = (reader.is_whole(), reader.lines);
    let stated = text::stated_stage(&lines[0].text).and_then(Result::ok);
    let stage = stated
        .unwrap_or_else(|| text::guess_stage(&lines.iter().map(CleanLine::as_line).collect::<Vec<_>>()));
    Dump {
        form: announced.unwrap_or(Form::Other),
        is_whole,
        listing: None,
        stage,
        lines,
        is_announced: announced.is_some(),
    }
}
