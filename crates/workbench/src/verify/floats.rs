//! Tells which words of a result are floats. Only those may be off by rounding.

use nir::{BaseType, Family, Index, Inst, InstKind, IntrinsicOp, Shader, Step, Watcher, number};
use rustc_hash::FxHashSet;

const MOST_KEPT: usize = 1 << 20;
/// The relative errors that need no further evidence, in a shader with 16-bit floats and in one without.
const HALF_TOLERANCE: f32 = 1.0 / 512.0;
const FULL_TOLERANCE: f32 = 1.0 / 262_144.0;

/// The results of a run's float arithmetic, sampling and interpolation, with halves widened and signs dropped.
#[derive(Default)]
pub(super) struct Floats(FxHashSet<u32>);

impl Floats {
    pub fn contains(&self, word: u32) -> bool {
        self.0.contains(&f32::from_bits(word).abs().to_bits())
    }
}

pub(super) fn gives_float(inst: &Inst) -> bool {
    match &inst.kind {
        InstKind::Alu(alu) => alu.op.info().output.ty.base == BaseType::Float,
        InstKind::Tex(tex) => tex.dest_type.base == BaseType::Float,
        InstKind::Intrinsic(intrinsic) => {
            let op = intrinsic.op();
            op.is(Family::DERIVATIVE)
                || matches!(op, IntrinsicOp::LoadTessCoord | IntrinsicOp::LoadFragCoord)
                || op.has(Index::DestType) && intrinsic.dest_type().base == BaseType::Float
                || op.is(Family::SCAN) && intrinsic.reduction_op().info().output.ty.base == BaseType::Float
        }
        _ => false,
    }
}

impl Watcher for Floats {
    fn executed(&mut self, step: &Step) {
        if !gives_float(&step.func[step.value]) || self.0.len() >= MOST_KEPT {
            return;
        }
        let bits = step.func.bit_size(step.value);
        for row in step.func.channels(step.value).map(|scalar| step.row(scalar)) {
            self.0.extend(
                step.lanes.iter().map(|&lane| (number::to_float(row[lane], bits) as f32).abs().to_bits()),
            );
        }
    }
}

/// How far off a float of this shader may be, relative to its size, with no further evidence.
pub(super) fn tolerance(shader: &Shader) -> f32 {
    let function = shader.entry();
    // The key's clip distances are floats that no instruction gives.
    let position = (shader.info.stage != nir::Stage::Compute).then_some(32);
    let floats = function.values().filter(|&value| gives_float(&function[value]));
    match floats.map(|value| function.bit_size(value)).chain(position).min() {
        Some(16) => HALF_TOLERANCE,
        Some(_) => FULL_TOLERANCE,
        None => 0.0,
    }
}
