//! Two instructions that meet too closely over one register, and how to tell the user.

use std::fmt;

use super::Name;
use crate::operand::component_letter;
use crate::{Flags, Instr};

/// What two instructions conflict over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Place {
    Register(Name),
    Const(u16),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Place::Register(name) => name.fmt(f),
            Place::Const(word) => write!(f, "c{}.{}", word / 4, component_letter(word)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Clash {
    /// A read of an ALU result, this many slots too soon.
    TooSoon(u32),
    /// A read of a result that needs all of these flags.
    ReadPending(Flags),
    /// A write over a result that needs all of these flags.
    WritePending(Flags),
    /// A write over a source that needs any of these flags.
    WriteAfterRead(Flags),
}

/// A broken timing rule. Instructions are given by their index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Conflict {
    pub at: usize,
    /// `None` for a texture prefetch.
    pub earlier: Option<usize>,
    pub place: Place,
    pub clash: Clash,
}

/// Code with the line that each instruction came from.
#[derive(Clone, Copy, Debug)]
pub struct Located<'a> {
    pub code: &'a [Instr],
    pub lines: &'a [u32],
}

impl Located<'_> {
    /// The line of an instruction; without lines, its number from 1.
    pub fn line(&self, index: usize) -> u32 {
        self.lines.get(index).copied().unwrap_or(index as u32 + 1)
    }

    /// Such as "the sam at line 12".
    pub fn mention(&self, index: Option<usize>) -> String {
        match index {
            Some(index) => format!("the {} at line {}", self.code[index].opcode, self.line(index)),
            None => "the texture prefetch".to_owned(),
        }
    }

    /// Names both instructions and the register, and says the fix.
    pub fn describe(&self, conflict: Conflict) -> String {
        let Conflict { at, place, clash, .. } = conflict;
        let (instr, earlier) = (&self.code[at], self.mention(conflict.earlier));
        let this = instr.opcode;
        let add = |flags: Flags, joint: &str| {
            let names: Vec<_> = flags.spellings().collect();
            let needs_nop = flags == Flags::SS && !super::has_ss_bit(instr);
            format!("add {}{}", names.join(joint), if needs_nop { " on a nop before it" } else { "" })
        };
        match clash {
            Clash::TooSoon(slots) => {
                let (plural, nop) =
                    if slots == 1 { ("", "nop".to_owned()) } else { ("s", format!("(rpt{})nop", slots - 1)) };
                format!(
                    "{this} reads {place} {slots} slot{plural} too soon after {earlier} wrote it; put {nop} between them"
                )
            }
            Clash::ReadPending(flags) => {
                format!("{this} reads {place} before {earlier} has delivered it; {}", add(flags, ""))
            }
            Clash::WritePending(flags) => {
                format!("{this} writes {place} while {earlier} is still to deliver there; {}", add(flags, ""))
            }
            Clash::WriteAfterRead(flags) => {
                format!(
                    "{this} writes {place} while {earlier} may still have to read it; {}",
                    add(flags, " or ")
                )
            }
        }
    }
}
