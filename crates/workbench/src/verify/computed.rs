//! The words that a run of the NIR computed.

use std::collections::BTreeSet;

use nir::{BaseType, Family, Index, Inst, InstKind, IntrinsicOp, Step, Watcher, number};

const MAX_WORDS_KEPT: usize = 1 << 20;

/// Each set holds up to a million words.
#[derive(Default)]
pub(super) struct Computed {
    /// Every result; one of 64 bits as two words.
    pub words: BTreeSet<u32>,
    /// The results of float arithmetic, sampling and interpolation, with halves widened.
    pub floats: BTreeSet<u32>,
}

fn may_round(inst: &Inst) -> bool {
    match &inst.kind {
        InstKind::Alu(alu) => alu.op.info().output.ty.base == BaseType::Float,
        InstKind::Tex(tex) => tex.dest_type.base == BaseType::Float,
        InstKind::Intrinsic(intrinsic) => {
            intrinsic.op().is(Family::DERIVATIVE)
                || intrinsic.op() == IntrinsicOp::LoadTessCoord
                || intrinsic.op().has(Index::DestType) && intrinsic.dest_type().base == BaseType::Float
        }
        _ => false,
    }
}

impl Watcher for Computed {
    fn executed(&mut self, step: &Step) {
        let (bits, is_float) = (step.func.bit_size(step.value), may_round(&step.func[step.value]));
        for row in step.func.channels(step.value).map(|scalar| step.row(scalar)) {
            for raw in step.lanes.iter().map(|&lane| row[lane]) {
                if self.words.len() < MAX_WORDS_KEPT {
                    self.words.extend([raw as u32, (raw >> 32) as u32]);
                }
                if is_float && self.floats.len() < MAX_WORDS_KEPT {
                    self.floats.insert(number::from_float(number::to_float(raw, bits), 32) as u32);
                }
            }
        }
    }
}
