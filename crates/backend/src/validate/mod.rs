//! Checks that a function is what its [`Phase`] promises. Debug builds do so after each pass.
//!
//! Nothing here uses the compiler's liveness, bundles or dependence graphs, so that it can catch their mistakes.

mod allocation;
mod form;
mod holdings;
mod ssa;

use std::fmt;

use cranelift_entity::SecondaryMap;
use isa::Gpu;
use isa::check::Name;

use crate::ir::{BlockId, Function, Inst, Phase, Place};
pub use allocation::Original;

/// `original` is the function as it last was in SSA form.
pub fn validate(func: &Function, original: Option<&Original>, gpu: &Gpu) -> Result<(), Fault> {
    form::check(func)?;
    if func.phase < Phase::Coalesced {
        ssa::check(func)?;
    }
    match original {
        Some(original) if func.phase >= Phase::Allocated => allocation::check(func, original, gpu),
        _ => Ok(()),
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{site}: {kind}")]
pub struct Fault {
    pub site: Site,
    pub kind: Kind,
}

/// A block, and the text of the phi or instruction in it that is at fault.
#[derive(Debug, PartialEq, Eq)]
pub struct Site {
    pub block: BlockId,
    pub text: Option<String>,
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.text {
            Some(text) => write!(f, "`{text}` in {}", self.block),
            None => write!(f, "{}", self.block),
        }
    }
}

/// One scalar of an instruction. Sources are counted from 0, through all its vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Result(usize),
    Source(usize),
    Address,
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Operand::Result(index) => write!(f, "result {index}"),
            Operand::Source(index) => write!(f, "source {index}"),
            Operand::Address => f.write_str("the address"),
        }
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Kind {
    /// A rule of the form's shape, in words.
    #[error("{0}")]
    Malformed(&'static str),
    #[error("{operand} {rule}")]
    BadOperand { operand: Operand, rule: &'static str },
    #[error("{operand} is defined a second time")]
    Redefined { operand: Operand },
    #[error("{operand} is not defined on every path that leads here")]
    Undefined { operand: Operand },
    #[error("{operand} has no register")]
    Unassigned { operand: Operand },
    #[error("{operand} is in {register}, which does not follow the rest of its vector")]
    Scattered { operand: Operand, register: Name },
    #[error("{operand} needs {expected}, and {register} holds {found}")]
    WrongValue { operand: Operand, register: Name, expected: String, found: String },
    #[error("{operand} is in {register}, and must be in {required}")]
    Misplaced { operand: Operand, register: Name, required: Name },
    #[error("{operand} is in {register}, which is in use until the instruction is done")]
    Overlapping { operand: Operand, register: Name },
    #[error("it has changed places with another access to {state}")]
    Reordered { state: String },
    #[error("it has an effect, and is {times} times in its block")]
    NotOnce { times: u32 },
}

impl Kind {
    fn in_block(self, block: BlockId) -> Fault {
        Fault { site: Site { block, text: None }, kind: self }
    }

    fn at(self, func: &Function, block: BlockId, inst: &Inst) -> Fault {
        Fault { site: Site { block, text: Some(func.instruction_text(inst)) }, kind: self }
    }
}

/// Every place that an instruction names, with its name in a message.
fn operands(inst: &Inst) -> impl Iterator<Item = (Operand, Place)> + '_ {
    let results = inst.dsts.iter().enumerate().map(|(index, &place)| (Operand::Result(index), place));
    let sources = inst.srcs.iter().enumerate().map(|(index, src)| (Operand::Source(index), src.place));
    let address = inst.address.map(|value| (Operand::Address, Place::Value(value)));
    sources.chain(address).chain(results)
}

/// Which blocks the entry leads to. A block's first predecessor comes before it, so one sweep is enough.
fn reachable(func: &Function) -> SecondaryMap<BlockId, bool> {
    let mut reached = SecondaryMap::new();
    for (id, block) in &func.blocks {
        reached[id] |= id.as_u32() == 0;
        if reached[id] {
            block.succs.iter().for_each(|&succ| reached[succ] = true);
        }
    }
    reached
}
