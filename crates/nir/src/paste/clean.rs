//! Takes off what loggers, terminals, CI systems and mail put round each line.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memmem};

use crate::{Line, Origin};

/// How far into a line a logger's tag is looked for.
const PREFIX_REACH: usize = 120;

/// Where a line came from, as far as its prefix shows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Channel {
    Plain,
    MesaLog,
    /// Another program's line in Android's log, or a line that a diff removes.
    Unrelated,
}

pub struct CleanLine<'a> {
    pub text: Cow<'a, str>,
    pub origin: Origin,
    pub channel: Channel,
}

impl CleanLine<'_> {
    pub fn as_line(&self) -> Line<'_> {
        Line { text: &self.text, origin: self.origin }
    }
}

pub fn lines(paste: &str) -> impl Iterator<Item = CleanLine<'_>> {
    let is_diff = paste.starts_with('+') || memmem::find(paste.as_bytes(), b"\n+").is_some();
    let needs_repair = !paste.is_ascii() || memchr(b'\x1b', paste.as_bytes()).is_some();
    let ends = memchr_iter(b'\n', paste.as_bytes()).chain((!paste.ends_with('\n')).then_some(paste.len()));
    let mut start = 0;
    (1..).zip(ends).map(move |(line, end)| {
        let raw = &paste[std::mem::replace(&mut start, end + 1)..end];
        let repaired = needs_repair.then(|| repair(raw)).flatten();
        let whole = repaired.as_deref().unwrap_or(raw).trim_ascii_end();
        let (rest, channel) = strip_prefixes(whole, is_diff);
        let start = whole.len() - rest.len();
        let text = if repaired.is_some() {
            Cow::Owned(rest.to_owned())
        } else {
            Cow::Borrowed(&raw[start..whole.len()])
        };
        CleanLine { text, origin: Origin::at(line, start as u32 + 1), channel }
    })
}

/// For texts other than NIR: blanks stand for prefixes, fences and other programs' lines, so places stay as they were.
pub fn without_prefixes(paste: &str) -> String {
    let mut text = String::with_capacity(paste.len() + 1);
    for line in lines(paste) {
        if line.channel != Channel::Unrelated && !line.text.trim_start().starts_with("```") {
            text.extend(std::iter::repeat_n(' ', line.origin.column as usize - 1));
            text += &line.text;
        }
        text.push('\n');
    }
    text
}

/// The line without colour codes and odd spaces, if it has any.
pub fn repair(line: &str) -> Option<String> {
    let is_odd_space = |c: char| !c.is_ascii() && c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}');
    if !line.contains(|c| c == '\x1b' || is_odd_space(c)) {
        return None;
    }
    let mut pieces = line.split('\x1b');
    let first = pieces.next();
    let after_code = |piece: &'_ str| piece.find(|c: char| c.is_ascii_alphabetic()).map_or(0, |end| end + 1);
    let visible = first.into_iter().chain(pieces.map(|piece| &piece[after_code(piece)..]));
    Some(visible.collect::<String>().replace(['\u{feff}', '\u{200b}'], "").replace(is_odd_space, " "))
}

fn strip_prefixes(mut line: &str, is_diff: bool) -> (&str, Channel) {
    let mut channel = Channel::Plain;
    loop {
        let trimmed = line.trim_ascii_start();
        let (rest, found) = match trimmed.as_bytes() {
            [b'>', ..] => (one_space_off(&trimmed[1..]), channel),
            // A line of a C comment.
            [b'*'] | [b'*', b' ', ..] => (one_space_off(&trimmed[1..]), channel),
            [b'+', ..] => (&trimmed[1..], channel),
            [b'-', next, ..] if *next != b'-' && trimmed.len() == line.len() => {
                (&trimmed[1..], if is_diff { Channel::Unrelated } else { channel })
            }
            [b'M' | b'T', ..] => match after_logger_tag(trimmed) {
                Some(rest) => (rest, Channel::MesaLog),
                None => return (line, channel),
            },
            [b'0'..=b'9', b'0'..=b'9', b'-' | b':' | b'0'..=b'9', ..] | [b'[' | b'A'..=b'Z', ..] => {
                match logcat(trimmed).or_else(|| Some((after_timestamp(trimmed)?, channel))) {
                    Some(found) => found,
                    None => return (line, channel),
                }
            }
            _ => return (line, channel),
        };
        line = rest;
        channel = if channel == Channel::Unrelated { channel } else { found };
    }
}

fn one_space_off(text: &str) -> &str {
    text.strip_prefix(' ').unwrap_or(text)
}

/// `MESA: info: `
fn after_logger_tag(line: &str) -> Option<&str> {
    let rest = line.strip_prefix("MESA: ").or_else(|| line.strip_prefix("TU: "))?;
    ["info:", "error:", "warning:", "debug:"]
        .iter()
        .find_map(|level| rest.strip_prefix(level))
        .map(one_space_off)
}

fn is_time(word: &str) -> bool {
    word.len() >= 5
        && word.contains([':', '-', '.'])
        && word.bytes().all(|byte| b"0123456789-:.,+TZ ".contains(&byte))
}

/// `2025-03-04T10:20:30.1Z `, `10:20:30 ` or `[  12.345] `; GitLab adds a stream such as `01O `.
fn after_timestamp(line: &str) -> Option<&str> {
    let (stamp, rest) = match line.strip_prefix('[') {
        Some(inside) => inside.split_once(']').map(|(stamp, rest)| (stamp, one_space_off(rest)))?,
        None => line.split_once(' ').unwrap_or((line, "")),
    };
    let rest = match rest.as_bytes() {
        [b'0'..=b'9', b'0'..=b'9', b'O' | b'E', ..] => rest.get(4..).unwrap_or(""),
        _ => rest,
    };
    is_time(stamp).then_some(rest)
}

/// `03-04 10:20:30.100  4100  4188 I MESA    : `, or `I/MESA(4100): ` with or without the time.
fn logcat(line: &str) -> Option<(&str, Channel)> {
    let mut ends =
        line.bytes().take(PREFIX_REACH).enumerate().filter(|&(_, byte)| byte == b':').map(|(at, _)| at);
    ends.find_map(|end| {
        let rest = &line[end + 1..];
        let mut words =
            line[..end].split_whitespace().skip_while(|word| is_time(word) || word.parse::<u32>().is_ok());
        let tag = match words.next()?.as_bytes() {
            [b'V' | b'D' | b'I' | b'W' | b'E' | b'F'] if line.starts_with(|c: char| c.is_ascii_digit()) => {
                words.next()?.as_bytes()
            }
            [b'V' | b'D' | b'I' | b'W' | b'E' | b'F', b'/', tag @ ..] => tag,
            _ => return None,
        };
        let is_mesa = tag.starts_with(b"MESA") || tag.starts_with(b"TU");
        Some((one_space_off(rest), if is_mesa { Channel::MesaLog } else { Channel::Unrelated }))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_prefix_comes_off() {
        for prefix in [
            "MESA: info: ",
            "> > ",
            "+",
            "    * ",
            "2025-03-04T10:20:30.1234567Z MESA: error: ",
            "2025-03-04T10:20:30.123456Z 01E \x1b[0;31m",
            "[  12.345678] ",
            "03-04 10:20:30.100  4100  4188 I MESA    : ",
            "03-04 10:20:30.100: I/MESA(4100): ",
            "I/MESA    ( 4100): ",
            "\u{feff}",
        ] {
            let paste = format!("{prefix}  32\u{a0}%1 = mov %0\r\n");
            assert_eq!(lines(&paste).next().unwrap().text, "  32 %1 = mov %0", "{prefix:?}");
        }
    }

    #[test]
    fn other_programs_lines_are_marked() {
        assert!(
            lines("03-04 10:20:30.100  4100  4188 W chatty  : uid=1")
                .all(|line| line.channel == Channel::Unrelated)
        );
    }
}
