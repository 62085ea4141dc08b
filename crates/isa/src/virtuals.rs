//! Code whose values have no registers yet, in a form that an emulator can run.
//!
//! Each value lives in a file without bounds, and is in a real register only while an instruction needs it.

use crate::check::Name;

/// A real register, and the place in the unbounded file that it stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Transfer {
    pub register: Name,
    /// In units of 16 bits: a full register takes this place and the next.
    pub place: u32,
}

/// What surrounds one instruction.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Transfers {
    pub loads: Vec<Transfer>,
    /// They act on the fibers that ran the instruction, or from a shared register on all.
    pub stores: Vec<Transfer>,
}
