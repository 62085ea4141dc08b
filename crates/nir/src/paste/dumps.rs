//! Cuts a paste's lines into dumps, and finds the listings that follow them.

use std::iter::Peekable;

use super::clean::{Channel, CleanLine};
use super::reader::Reader;
use super::statement::{is_boundary, opens_fragment, starts_shader};
use super::{Dump, Form, Listing};
use crate::{Diagnostic, Stage, limits, text};

pub fn find<'a>(lines: impl Iterator<Item = CleanLine<'a>>) -> Result<Vec<Dump<'a>>, Diagnostic> {
    let mut lines = lines.filter(|line| line.channel != Channel::Unrelated).peekable();
    let mut dumps: Vec<Dump> = Vec::new();
    let mut announced = None;
    while let Some(mut line) = lines.next() {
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
        } else if let Some(stage) = listing_stage(text) {
            let listing = listing(&line, stage == "BVERT", &mut lines);
            if let Some(dump) = dumps
                .last_mut()
                .filter(|dump| dump.listing.is_none() && Some(dump.stage) == Stage::from_listing_name(stage))
            {
                dump.listing = Some(listing);
            }
        } else if !text.is_empty() && !text.starts_with("--") {
            announced = Some(announced_form(text));
        }
    }
    Ok(dumps)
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

/// The stage in ir3's `Native code for unnamed FRAG shader`; other drivers spell theirs out.
fn listing_stage(text: &str) -> Option<&str> {
    text.strip_prefix("Native code for ")?.split(' ').find(|word| Stage::from_listing_name(word).is_some())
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

fn listing<'a>(
    banner: &CleanLine,
    is_binning: bool,
    rest: &mut Peekable<impl Iterator<Item = CleanLine<'a>>>,
) -> Listing {
    let mut text = banner.text.to_string();
    let (mut last_line, mut in_footer) = (banner.origin.line, false);
    let belongs = |line: &CleanLine, in_footer: bool| {
        let text = line.text.trim_start();
        !is_boundary(text) && (!in_footer || text.starts_with(';'))
    };
    while let Some(line) = rest.next_if(|line| belongs(line, in_footer)) {
        if line.channel == banner.channel {
            // Skipped lines stay as empty ones, so that line numbers still count.
            text.extend((last_line..line.origin.line).map(|_| '\n'));
            text += &line.text;
            last_line = line.origin.line;
            in_footer |= line.text.starts_with(';') && line.text.contains(": outputs:");
        }
    }
    Listing { text, first_line: banner.origin.line, is_binning }
}
