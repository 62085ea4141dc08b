//! User clip planes.

use launch::{Slot, Stage};
use nir::{
    AluType, BaseType, Builder, Cursor, Def, Function, InterpMode, Intrinsic, IntrinsicOp as Op, Rewrite,
    Scalar, Value,
};

use super::outputs;
use crate::error::Result;
use crate::lower::{Lowering, intrinsics, rewrite_intrinsics};

pub fn lower(cx: &mut Lowering) -> Result<()> {
    let planes = cx.target.key.ucp_enables;
    if planes != 0 && cx.target.is_last_vertex_stage() {
        write_distances(cx.func(), planes);
    } else if planes != 0
        && cx.target.stage == Stage::Fragment
        && !cx.target.gpu.has_clip_distances
        && !cx.facts.is_final
    {
        kill_outside(cx.func(), planes);
    }
    Ok(())
}

/// The last value stored to each component of a slot, if the slot is written at all.
fn stored(func: &Function, slot: Slot) -> Option<[Option<Scalar>; 4]> {
    let mut components = None;
    for (_, store) in
        intrinsics(func).filter(|(_, store)| store.op() == Op::StoreOutput && store.io().location == slot)
    {
        let targets = components.get_or_insert([None; 4]).iter_mut().skip(store.component() as usize);
        for (target, scalar) in targets
            .zip(func.channels(store.srcs[0]))
            .filter(|(_, scalar)| store.write_mask() >> scalar.component & 1 != 0)
        {
            *target = Some(scalar);
        }
    }
    components
}

/// The distances to four planes.
struct DistanceSlot {
    slot: Slot,
    first_plane: u32,
    /// Which of the four are enabled.
    mask: u32,
}

fn slots(planes: u32) -> impl Iterator<Item = DistanceSlot> {
    [(Slot::CLIP_DIST0, 0), (Slot::CLIP_DIST1, 4)]
        .map(|(slot, first_plane)| DistanceSlot { slot, first_plane, mask: planes >> first_plane & 0xf })
        .into_iter()
        .filter(|distances| distances.mask != 0)
}

fn write_distances(func: &mut Function, planes: u32) {
    let vertex = stored(func, Slot::CLIP_VERTEX).or_else(|| stored(func, Slot::POS));
    let Some(vertex) = vertex.filter(|_| stored(func, Slot::CLIP_DIST0).is_none()) else { return };
    func.build(Cursor::End, |b| {
        let zero = b.imm_f32(0.0);
        let vertex = b.vec_with(4, |b, index| {
            vertex[usize::from(index)].map_or(zero, |component| b.f2f(component, 32))
        });
        for DistanceSlot { slot, first_plane, mask } in slots(planes) {
            let distances = b.vec_with((u32::BITS - mask.leading_zeros()) as u8, |b, index| {
                if mask >> index & 1 == 0 {
                    return zero;
                }
                let plane = b.intrinsic(
                    Intrinsic::new(Op::LoadUserClipPlane, &[]).with_ucp_id(first_plane + u32::from(index)),
                    Def::new(4, 32),
                );
                b.fdot4(plane, vertex)
            });
            outputs::store_output(b, slot, distances, BaseType::Float);
        }
    });
    rewrite_intrinsics(
        func,
        |op| op == Op::StoreOutput,
        |_, _, store| if store.io().location == Slot::CLIP_VERTEX { Rewrite::Remove } else { Rewrite::Keep },
    );
}

fn kill_outside(func: &mut Function, planes: u32) {
    let is_input = |op| matches!(op, Op::LoadInput | Op::LoadInterpolatedInput);
    let next_base = intrinsics(func)
        .filter(|(_, load)| is_input(load.op()))
        .map(|(_, load)| load.base().saturating_add(load.io().slots.into()))
        .max();
    func.build(Cursor::Start, |b| {
        let mut nearest: Option<Scalar> = None;
        for DistanceSlot { slot, first_plane, mask } in slots(planes) {
            let distances =
                interpolate(b, slot, next_base.unwrap_or(0).saturating_add(first_plane as i32 / 4));
            for distance in b.channels(distances).filter(|distance| mask >> distance.component & 1 != 0) {
                nearest = Some(nearest.map_or(distance, |nearest| b.fmin(nearest, distance).into()));
            }
        }
        if let Some(nearest) = nearest {
            let zero = b.imm_f32(0.0);
            let is_outside = b.flt(nearest, zero);
            b.effect(Intrinsic::new(Op::TerminateIf, &[is_outside]));
        }
    });
}

pub fn interpolate(b: &mut Builder, slot: Slot, base: i32) -> Value {
    let pixel = b.intrinsic(
        Intrinsic::new(Op::LoadBarycentricPixel, &[]).with_interp_mode(InterpMode::Smooth),
        Def::new(2, 32),
    );
    let zero = b.imm_u32(0);
    let load = Intrinsic::new(Op::LoadInterpolatedInput, &[pixel, zero]).with_base(base).with_io(slot.into());
    b.intrinsic(load.with_dest_type(AluType::new(BaseType::Float, 32)), Def::new(4, 32))
}
