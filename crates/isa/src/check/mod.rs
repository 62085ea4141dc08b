//! The rules that code must keep, because the hardware does not enforce them.

mod conflict;
mod timing;

pub use conflict::{Clash, Conflict, Located, Place};
pub use timing::{Cell, Name, Timing};

use launch::Slot;

use crate::{Category, Instr, Output, Reg};

/// cat5 and cat6 have no room for `(ss)`.
fn has_ss_bit(instr: &Instr) -> bool {
    !matches!(instr.opcode.category(), Category::Texture | Category::Memory)
}

/// The registers that `end` may read for an output. A listing does not say how many components are in use.
pub fn output_registers(output: Output) -> impl Iterator<Item = Name> {
    const SCALARS: [Slot; 13] = [
        Slot::DEPTH,
        Slot::STENCIL,
        Slot::SAMPLE_MASK,
        Slot::PSIZ,
        Slot::LAYER,
        Slot::VIEWPORT,
        Slot::VIEW_INDEX,
        Slot::PRIMITIVE_ID,
        Slot::PRIMITIVE_SHADING_RATE,
        Slot::GS_HEADER,
        Slot::GS_VERTEX_FLAGS,
        Slot::TCS_HEADER,
        Slot::REL_PATCH_ID,
    ];
    let count = if SCALARS.contains(&output.slot) { 1 } else { 4 };
    let first = Name { reg: output.reg, half: output.half };
    (0..count).map(move |i| first.offset(i)).filter(|name| Reg::is_per_fiber(name.reg))
}
