//! The constant indices of an intrinsic: `(base=0, wrmask=xy)`, or `(0, 3) /* base=0 */ /* wrmask=xy */`.

use bitflags::Flags;

use super::body::Body;
use super::scanner::{Result, Scanner, integer};
use super::variable::numbered_slot;
use crate::diagnostic::quote;
use crate::ops::indices::Word;
use crate::text::names::{component_named, flag_named};
use crate::*;

/// Labels that say nothing that matters here.
const IGNORED: &[&str] =
    &["fp-fast-math", "exact", "preserve", "no-", "sz", "inf", "nan", "resource_type", "flags"];

/// Splits at the commas that no bracket encloses.
fn entries(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    text.split(move |c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ',' && depth == 0
    })
}

/// The `N` of each `key=N` in a text, in order.
fn numbers(text: &str) -> impl Iterator<Item = u32> {
    text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok())
}

fn flags<F: Flags + Copy>(text: &str) -> Option<F> {
    let mut words = text.split('|').filter(|word| !matches!(*word, "" | "0" | "none" | "NONE"));
    words.try_fold(F::empty(), |all, word| Some(all.union(flag_named(word)?)))
}

/// `components=0..1 buffer=0 offset=0, component=2 buffer=1 offset=8`, where offsets count bytes.
fn transform_feedback(text: &str) -> Option<u32> {
    text.split(',').filter(|entry| entry.contains('=')).try_fold(0, |word, entry| {
        let (first, last, buffer, offset) = match numbers(entry).collect::<Vec<_>>()[..] {
            [only, buffer, offset] => (only, only, buffer, offset),
            [first, last, buffer, offset] => (first, last, buffer, offset),
            _ => return None,
        };
        let count = last.checked_sub(first).filter(|&span| span < 4)? + 1;
        Some(word | (count | (buffer & 15) << 4 | (offset / 4 % 256) << 8) << (first % 2 * 16))
    })
}

fn index_word(index: Index, text: &str) -> Option<u32> {
    fn named<T: Word + Copy>(value: Option<T>, all: &[T], text: &str) -> Option<u32> {
        value.or_else(|| all.get(text.parse::<usize>().ok()?).copied()).map(T::to_word)
    }
    let number = || integer(text).map(|number| number as u32);
    match index {
        Index::WriteMask => {
            number().or_else(|| text.bytes().try_fold(0, |mask, c| Some(mask | 1 << component_named(c)?)))
        }
        Index::DestType | Index::SrcType if text == "invalid" => Some(0),
        Index::DestType | Index::SrcType => AluType::from_name(text).map(Word::to_word),
        Index::Access | Index::DstAccess | Index::SrcAccess => number().or_else(|| {
            // An access word that is not known can only promise more.
            Some(text.split('|').filter_map(flag_named::<Access>).collect::<Access>().bits())
        }),
        Index::MemorySemantics => flags(text).map(MemorySemantics::to_word),
        // Modes that are not known belong to stages that ir3 lacks.
        Index::MemoryModes => Some(text.split('|').filter_map(flag_named::<Modes>).collect::<Modes>().bits()),
        Index::InterpMode => named(InterpMode::from_name(text), InterpMode::ALL, text),
        Index::ImageDim => SamplerDim::from_name(text).map(Word::to_word),
        Index::ImageArray | Index::Divergent | Index::Saturate => {
            number().or(text.parse().ok().map(bool::to_word))
        }
        Index::Format => {
            Some(ImageFormat::from_name(&text.to_ascii_lowercase()).unwrap_or_default().to_word())
        }
        Index::RoundingMode => named(RoundingMode::from_name(text), RoundingMode::ALL, text),
        Index::AtomicOp => AtomicOp::from_name(text).map(Word::to_word),
        Index::ReductionOp => {
            AluOp::from_name(text).filter(|op| op.identity(32).is_some()).map(Word::to_word)
        }
        Index::ExecutionScope | Index::MemoryScope => {
            Scope::from_name(text.trim_start_matches("SCOPE_")).map(Word::to_word)
        }
        Index::DescType => DescriptorType::from_name(text).map(Word::to_word),
        Index::Xfb | Index::Xfb2 => transform_feedback(text),
        Index::Io => None,
        _ => number(),
    }
}

fn index_labelled(label: &str, op: IntrinsicOp) -> Option<Index> {
    let index = match label {
        "type" if op.has(Index::SrcType) => Index::SrcType,
        "type" => Index::DestType,
        "write_mask" => Index::WriteMask,
        "memory_semantics" => Index::MemorySemantics,
        "memory_modes" => Index::MemoryModes,
        "mem_scope" => Index::MemoryScope,
        _ => Index::from_name(label).or_else(|| Index::from_name(&label.replace('-', "_")))?,
    };
    Some(index).filter(|&index| op.has(index))
}

impl<'a> Body<'a, '_, '_, '_> {
    /// Reads the rest of the brackets, and says whether they gave the I/O slot.
    pub fn indices(&mut self, line: &mut Scanner<'a>, intrinsic: &mut Intrinsic) -> Result<bool> {
        let (mut start, mut list) = (*line, "");
        while line.peek() == b'(' && !line.rest().starts_with("(pass_flags") {
            start = *line;
            list = line.bracketed()?;
        }
        let is_old = list.starts_with(|c: char| c.is_ascii_digit() || c == '-');
        let mut has_io = false;
        let mut apply = |entry: &str| {
            let entry = entry.split("/*").next().unwrap_or(entry).trim();
            has_io |= self.index(entry, intrinsic, is_old).ok_or_else(|| {
                start.error(format!("{} is not a value that this index can have", quote(entry)))
            })?;
            Ok(())
        };
        if !is_old {
            return entries(list).try_for_each(apply).map(|()| has_io);
        }
        let comments = line.raw_rest().split("/*").filter_map(|comment| Some(comment.split_once("*/")?.0));
        // Mesa 19 labels `image_array` as a second `image_dim`, and gets its value wrong.
        let is_mislabelled =
            |entry: &str| entry.contains("image_dim=true") || entry.contains("image_dim=false");
        comments.filter(|entry| entry.contains('=') && !is_mislabelled(entry)).try_for_each(&mut apply)?;
        if is_mislabelled(line.raw_rest()) {
            intrinsic.set_image_array(numbers(list).nth(1) == Some(1));
        }
        Ok(has_io)
    }

    /// Applies one entry, and says whether it gave the I/O slot.
    fn index(&mut self, entry: &str, intrinsic: &mut Intrinsic, is_old: bool) -> Option<bool> {
        let (label, text) = entry.split_once(['=', '(']).unwrap_or((entry, ""));
        if label == "io location" || label == "location" {
            return self.io(text, intrinsic, is_old);
        }
        match index_labelled(label, intrinsic.op()) {
            Some(index) => intrinsic.set_word(index, index_word(index, text)?),
            None if label.is_empty() || IGNORED.iter().any(|start| label.starts_with(start)) => {}
            None if matches!(text, "0" | "none" | ")") => {}
            None => self
                .parser
                .warn(self.b.origin, format!("the index {} is not known, and has no effect", quote(label))),
        }
        Some(false)
    }

    /// `VARYING_SLOT_VAR0 slots=1 mediump gs_streams(x=0 y=0 z=0 w=0)`
    fn io(&mut self, text: &str, intrinsic: &mut Intrinsic, is_old: bool) -> Option<bool> {
        let (text, streams) = text.split_once("gs_streams(").unwrap_or((text, ""));
        let (streams, more) = streams.split_once(')').unwrap_or_default();
        intrinsic.set_gs_streams(
            numbers(streams).zip([0, 2, 4, 6]).map(|(stream, shift)| (stream & 3) << shift).sum(),
        );
        let mut words = text.split_whitespace().chain(more.split_whitespace());
        let location = words.next()?;
        let mode = intrinsic.op().io_mode();
        let location =
            match location.parse().map(|number| numbered_slot(self.parser.shader.info.stage, mode, number)) {
                // The attributes were renumbered while indices were still printed the old way.
                Ok(Slot::Attribute(_))
                    if is_old
                        && self.parser.by_driver_location.contains_key(&(mode, intrinsic.base() as u32)) =>
                {
                    return Some(false);
                }
                Ok(Slot::Attribute(number @ 7..)) if is_old => Slot::Attribute(number - 1),
                Ok(slot) => slot,
                Err(_)
                    if location == "UNKNOWN"
                        && numbered_slot(self.parser.shader.info.stage, mode, 0) == Slot::Attribute(0) =>
                {
                    self.parser.unnamed_attribute(Some(intrinsic.base() as u32), self.b.origin)?
                }
                Err(_) => Slot::from_name(location)?,
            };
        let mut io = IoSemantics::from(location);
        for word in words {
            match word.strip_prefix("slots=") {
                Some(slots) => io.slots = slots.parse().ok()?,
                // Another index, whose comma is missing.
                None if word.split_once('=').is_some_and(|(key, _)| Index::from_name(key).is_some()) => {
                    return None;
                }
                None => io.flags |= flag_named(word.trim_end_matches("=1")).unwrap_or_default(),
            }
        }
        intrinsic.set_io(io);
        Some(true)
    }
}
