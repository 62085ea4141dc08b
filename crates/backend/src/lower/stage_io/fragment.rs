//! The inputs of a fragment shader, and indexed inputs in general.

use isa::FlatVaryings;
use launch::{Slot, Stage};
use nir::{
    AluType, BaseType, Builder, Cursor, Def, Family, Function, InterpMode, Intrinsic, IntrinsicOp as Op,
    Rewrite, Value,
};

use super::{clip, helpers};
use crate::error::Result;
use crate::lower::consts::preamble;
use crate::lower::{Lowering, intrinsics, rewrite_intrinsics};

pub fn lower_inputs(cx: &mut Lowering) -> Result<()> {
    let target = cx.target;
    if !matches!(target.stage, Stage::Vertex | Stage::Fragment) {
        return Ok(());
    }
    if target.stage == Stage::Fragment {
        helpers::track_demotes(cx.func());
    }
    let flat_colors = target.key.rasterflat != 0 && target.gpu.flat_varyings != FlatVaryings::Bary;
    let is_single_sampled = target.key.msaa == 0 && !target.gpu.has_single_sample_barycentrics;
    let is_handled = |op| {
        matches!(
            op,
            Op::LoadInput
                | Op::LoadInterpolatedInput
                | Op::LoadBarycentricCentroid
                | Op::LoadBarycentricSample
                | Op::LoadBarycentricAtSample
                | Op::LoadBarycentricAtOffset
                | Op::LoadSamplePos
                | Op::LoadSamplePosOrCenter
                | Op::LoadPixelCoord
                | Op::LoadFrontFaceFsign
                | Op::LoadFragSize
                | Op::LoadPointCoord
                | Op::LoadLayerId
                | Op::LoadPrimitiveId
                | Op::LoadHelperInvocation
        )
    };
    let planes =
        if target.stage == Stage::Fragment { Barycentrics::for_offsets(cx.func()) } else { Vec::new() };
    let barycentrics_at = |b: &mut Builder, mode, offset| {
        planes.iter().find(|(known, _)| *known == mode).map(|(_, barycentrics)| barycentrics.at(b, offset))
    };
    rewrite_intrinsics(cx.func(), is_handled, |b, value, load| {
        let def = b[value].def;
        Rewrite::from(match load.op() {
            Op::LoadInterpolatedInput if flat_colors && is_unqualified_color(b, &load) => {
                let flat = load.converted(Op::LoadInput, &load.srcs[1..]);
                select_slot(b, &flat, def).or_else(|| Some(b.intrinsic(flat, def)))
            }
            Op::LoadInput | Op::LoadInterpolatedInput => select_slot(b, &load, def),
            _ if target.stage != Stage::Fragment => None,
            Op::LoadBarycentricCentroid | Op::LoadBarycentricSample => {
                is_single_sampled.then(|| b.intrinsic(load.converted(Op::LoadBarycentricPixel, &[]), def))
            }
            Op::LoadBarycentricAtOffset => barycentrics_at(b, load.interp_mode(), load.srcs[0]),
            Op::LoadBarycentricAtSample => {
                let offset = b.load(Op::LoadSamplePosFromId, &load.srcs, Def::new(2, 32));
                barycentrics_at(b, load.interp_mode(), offset)
            }
            Op::LoadPixelCoord => {
                let position = b.load(Op::LoadFragCoord, &[], Def::new(4, 32));
                let centre = b.slice(position, 0, 2);
                let pixel = b.f2u32(centre);
                Some(b.u2u(pixel, def.bit_size))
            }
            Op::LoadFrontFaceFsign => {
                let is_front = b.load(Op::LoadFrontFace, &[], Def::BOOL);
                let [front, back] = [1.0, -1.0].map(|sign| b.imm_float(sign, def.bit_size));
                Some(b.bcsel(is_front, front, back))
            }
            Op::LoadFragSize => {
                let view = b.imm_u32(0);
                let size =
                    b.intrinsic(Intrinsic::new(Op::LoadFragSizeIr3, &[view]).with_range(1), Def::new(2, 32));
                let pixels = b.f2u32(size);
                Some(b.u2u(pixels, def.bit_size))
            }
            Op::LoadSamplePos | Op::LoadSamplePosOrCenter => {
                let sample = b.load(Op::LoadSampleId, &[], Def::WORD);
                let offset = b.load(Op::LoadSamplePosFromId, &[sample], def);
                Some(b.fadd_imm(offset, 0.5))
            }
            Op::LoadPointCoord => {
                let coord = clip::interpolate(b, Slot::PNTC, -1);
                Some(b.slice(coord, 0, 2))
            }
            Op::LoadHelperInvocation => {
                let covered = b.load(Op::LoadSampleMaskIn, &[], Def::WORD);
                Some(b.ieq_imm(covered, 0))
            }
            op => {
                let slot = if op == Op::LoadLayerId { Slot::LAYER } else { Slot::PRIMITIVE_ID };
                let zero = b.imm_u32(0);
                let flat = Intrinsic::new(Op::LoadInput, &[zero]).with_base(-1).with_io(slot.into());
                Some(b.intrinsic(flat.with_dest_type(AluType::new(BaseType::Uint, 32)), def))
            }
        })
    });
    if target.stage == Stage::Fragment {
        read_varyings_first(cx.func());
    }
    Ok(())
}

fn is_unqualified_color(func: &Function, load: &Intrinsic) -> bool {
    let is_color = [Slot::COL0, Slot::BFC0]
        .iter()
        .any(|&first| load.io().location == first || Some(load.io().location) == first.offset(1));
    is_color
        && func[load.srcs[0]]
            .as_intrinsic()
            .is_some_and(|ij| matches!(ij.interp_mode(), InterpMode::None | InterpMode::Color))
}

/// An input cannot be indexed, so this reads every slot and picks one.
fn select_slot(b: &mut Builder, load: &Intrinsic, def: Def) -> Option<Value> {
    let last = load.srcs.len() - 1;
    let index = Some(load.srcs[last]).filter(|&index| b.constant(index).is_none())?;
    (0..crate::abi::slot_count(load.io())).fold(None, |others, slot| {
        let mut direct = load.clone();
        direct.srcs[last] = b.imm_u32(slot);
        let value = b.intrinsic(direct, def);
        let is_chosen = b.ieq_imm(index, slot.into());
        Some(others.map_or(value, |others| b.bcsel(is_chosen, value, others)))
    })
}

/// A value at the pixel's centre, with its change from pixel to pixel.
#[derive(Clone, Copy)]
struct Plane {
    centre: Value,
    slopes: [Value; 2],
}

impl Plane {
    fn new(b: &mut Builder, centre: Value) -> Plane {
        Plane {
            centre,
            slopes: [Op::Ddx, Op::Ddy].map(|derivative| b.load(derivative, &[centre], b[centre].def)),
        }
    }

    fn at(self, b: &mut Builder, offset: Value) -> Value {
        (0..)
            .zip(self.slopes)
            .fold(self.centre, |moved, (axis, slope)| b.ffma(offset.channel(axis), slope, moved))
    }
}

/// What gives the barycentrics anywhere in a pixel. With perspective, what is linear on the screen is the
/// barycentrics over w, and one over w.
#[derive(Clone, Copy)]
struct Barycentrics {
    weighted: Plane,
    weight: Option<Plane>,
}

impl Barycentrics {
    /// For each mode that is used away from the centre. They are made at the start: such a read may stand in a branch
    /// that only some of a quad take, where there are no derivatives.
    fn for_offsets(func: &mut Function) -> Vec<(InterpMode, Barycentrics)> {
        let is_moved = |load: &&Intrinsic| {
            matches!(load.op(), Op::LoadBarycentricAtOffset | Op::LoadBarycentricAtSample)
        };
        let mut all: Vec<(InterpMode, Barycentrics)> = Vec::new();
        let modes = intrinsics(func).map(|(_, load)| load).filter(is_moved).map(Intrinsic::interp_mode);
        for mode in Vec::from_iter(modes) {
            if all.iter().all(|(known, _)| *known != mode) {
                all.push((mode, func.build(Cursor::Start, |b| Barycentrics::new(b, mode))));
            }
        }
        all
    }

    fn new(b: &mut Builder, mode: InterpMode) -> Barycentrics {
        let centre = b
            .intrinsic(Intrinsic::new(Op::LoadBarycentricPixel, &[]).with_interp_mode(mode), Def::new(2, 32));
        if mode == InterpMode::NoPerspective {
            return Barycentrics { weighted: Plane::new(b, centre), weight: None };
        }
        let rhw = b.load(Op::LoadPerspCenterRhwIr3, &[], Def::WORD);
        let weight = b.frcp(rhw);
        let weighted = b.fmul(centre, weight);
        Barycentrics { weighted: Plane::new(b, weighted), weight: Some(Plane::new(b, weight)) }
    }

    fn at(self, b: &mut Builder, offset: Value) -> Value {
        let weighted = self.weighted.at(b, offset);
        let Some(weight) = self.weight.map(|weight| weight.at(b, offset)) else { return weighted };
        let scale = b.frcp(weight);
        b.fmul(weighted, scale)
    }
}

/// Varying storage is released by the last read, which every fiber must reach before any kill.
fn read_varyings_first(func: &mut Function) {
    let first = preamble::first_main_block(func);
    let is_kill = |value: &Value| func[*value].as_intrinsic().is_some_and(|kill| kill.op().is(Family::KILL));
    let in_time = func[first].insts.iter().take_while(|value| !is_kill(value)).count();
    let is_late_read = |value: &Value| {
        func[*value]
            .as_intrinsic()
            .is_some_and(|load| matches!(load.op(), Op::LoadInput | Op::LoadInterpolatedInput))
    };
    let blocks: Vec<_> = func.block_order().into_iter().skip_while(|&block| block != first).collect();
    let later = blocks.iter().flat_map(|&block| func[block].insts.iter().copied()).skip(in_time);
    let is_free_standing = |value: Value| {
        func[value].as_const().is_some()
            || func[value].as_intrinsic().is_some_and(|ij| ij.srcs.is_empty() && ij.can_reorder())
    };
    let is_movable = |load: &Value| {
        func[*load].as_intrinsic().is_some_and(|load| load.srcs.iter().all(|&src| is_free_standing(src)))
    };
    let reads: Vec<Value> = later.filter(is_late_read).filter(is_movable).collect();
    if reads.is_empty() {
        return;
    }
    let before_kill = func[first].insts.get(in_time).copied();
    let mut copies = rustc_hash::FxHashMap::default();
    func.build(before_kill.map_or(Cursor::BlockEnd(first), Cursor::Before), |b| {
        for read in reads {
            let mut load = b[read].clone();
            b.origin = load.origin;
            load.for_each_src_mut(|src| *src = b.insert(b[*src].kind.clone(), b[*src].def));
            copies.insert(read, b.insert(load.kind, load.def));
        }
    });
    func.map_uses(|value| copies.get(&value).copied().unwrap_or(value));
}
