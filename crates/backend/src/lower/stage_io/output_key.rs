//! What the variant key changes about the outputs.

use launch::{Slot, Stage};
use nir::{Function, IntrinsicOp as Op, IoFlags, IoSemantics, Rewrite, passes};

use super::outputs::relabel;
use crate::error::Result;
use crate::lower::{Lowering, rewrite_intrinsics};

pub fn force_dual_blend(cx: &mut Lowering) -> Result<()> {
    if cx.target.stage == Stage::Fragment && cx.target.key.force_dual_color_blend != 0 {
        let second_source =
            |io: IoSemantics| IoSemantics { location: Slot::DATA0, flags: io.flags | IoFlags::DUALSRC, ..io };
        relabel(cx.func(), |io| (io.location == Slot::DATA1).then(|| second_source(io)));
    }
    Ok(())
}

pub fn keep_for_binning(func: &mut Function) {
    let needed = [
        Slot::POS,
        Slot::PSIZ,
        Slot::CLIP_DIST0,
        Slot::CLIP_DIST1,
        Slot::LAYER,
        Slot::VIEWPORT,
        Slot::GS_VERTEX_FLAGS,
    ];
    rewrite_intrinsics(
        func,
        |op| op == Op::StoreOutput,
        |_, _, store| if needed.contains(&store.io().location) { Rewrite::Keep } else { Rewrite::Remove },
    );
    while passes::remove_dead_code(func) | passes::remove_dead_control_flow(func) {}
    func.compact();
}
