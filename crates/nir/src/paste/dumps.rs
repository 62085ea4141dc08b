//! Cuts a paste's lines into dumps, and finds the listings that follow them.

use std::iter::Peekable;

use super::clean::{Channel, CleanLine};
use super::statement::{continues, is_statement, nesting_change, opens_fragment};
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
            dumps.push(dump(line, &mut lines, announced.take()));
        } else if let Some(stage) = listing_stage(text) {
            let listing = listing(&line, stage == "BVERT", &mut lines);
            if let Some(dump) = dumps.last_mut().filter(|dump| {
                dump.listing.is_none() && Some(dump.stage()) == Stage::from_listing_name(stage)
            }) {
                dump.listing = Some(listing);
            }
        } else if !text.is_empty() && !text.starts_with("--") {
            announced = Some(announced_form(text));
        }
    }
    Ok(dumps)
}

fn starts_shader(text: &str) -> bool {
    text::stated_stage(text).is_some_and(|stage| stage.is_ok() || text.contains("MESA_SHADER_"))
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

/// Lines that end whatever came before them.
fn is_boundary(text: &str) -> bool {
    match text.as_bytes().first() {
        Some(b's') => starts_shader(text),
        Some(b'`' | b'~' | b'-' | b')' | b'N' | b'd') => {
            ["```", "~~~", "---", ")\"", "NIR (", "Native code for", "dump nir"]
                .iter()
                .any(|start| text.starts_with(start))
        }
        _ => false,
    }
}

/// What Mesa prints among a shader's lines that is no part of it.
fn is_remark(text: &str) -> bool {
    text.starts_with("error: ") || text.starts_with("Unhandled ") || text.starts_with("@@ ")
}

fn dump<'a>(
    first: CleanLine<'a>,
    rest: &mut Peekable<impl Iterator<Item = CleanLine<'a>>>,
    announced: Option<Form>,
) -> Dump<'a> {
    let channel = first.channel;
    let mut reader = Reader {
        lines: Vec::new(),
        place: Place::Header,
        has_start: !is_statement(first.text.trim()) || first.text.starts_with("decl_var"),
    };
    reader.push(first);
    let mut after_blank = false;
    while let Some(line) = rest.next_if(|line| {
        line.channel != channel && !is_boundary(line.text.trim_start())
            || reader.takes(line.text.trim_start(), after_blank)
    }) {
        let text = line.text.trim_start();
        let in_body = reader.place != Place::Header;
        match reader.lines.last_mut() {
            _ if text.is_empty() || is_remark(text) => {}
            Some(last)
                if !after_blank
                    && line.channel != Channel::MesaLog
                    && continues(last, &line.text, in_body)
                    && (line.channel == channel
                        || last.text.matches('(').count() > last.text.matches(')').count()) =>
            {
                *last.text.to_mut() += &format!(" {text}");
            }
            _ if line.channel != channel && !is_statement(text) => {}
            _ => {
                after_blank = false;
                reader.push(line);
                continue;
            }
        }
        after_blank = text.is_empty();
    }
    let Reader { lines, place, has_start } = reader;
    let is_whole = has_start && place == Place::AfterFunction;
    Dump {
        form: announced.unwrap_or(Form::Other),
        is_whole,
        listing: None,
        lines,
        is_announced: announced.is_some(),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Header,
    /// Within this many braces.
    Function(i32),
    /// Among instructions that no `impl` opened.
    Fragment(i32),
    AfterFunction,
}

struct Reader<'a> {
    lines: Vec<CleanLine<'a>>,
    place: Place,
    has_start: bool,
}

impl<'a> Reader<'a> {
    /// A shader has no closing mark: it ends where what follows a function is not another.
    fn takes(&self, text: &str, after_blank: bool) -> bool {
        match self.place {
            _ if text.is_empty() => true,
            _ if is_boundary(text) => false,
            Place::AfterFunction => {
                text.starts_with("decl_function ") || text.starts_with("impl ") && self.has_start
            }
            Place::Fragment(_) => !after_blank || is_statement(text) || text.contains('%'),
            Place::Header | Place::Function(_) => true,
        }
    }

    fn push(&mut self, mut line: CleanLine<'a>) {
        if let Some(end) = line.text.find(" error: ") {
            line.text.to_mut().truncate(end);
        }
        let text = line.text.trim();
        let change = nesting_change(text);
        self.place = match self.place {
            Place::Header | Place::AfterFunction if text.starts_with("impl ") => Place::Function(1),
            Place::Header
                if is_statement(text) && !text.starts_with("decl_var") && !text.starts_with(['/', '}']) =>
            {
                Place::Fragment(change)
            }
            Place::Header | Place::AfterFunction => Place::Header,
            Place::Function(1) | Place::Fragment(0) if change < 0 => Place::AfterFunction,
            Place::Function(depth) => Place::Function(depth + change),
            Place::Fragment(depth) => Place::Fragment(depth + change),
        };
        self.lines.push(line);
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
