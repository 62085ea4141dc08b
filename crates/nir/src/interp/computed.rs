//! A record of the words that a run computed, to hold machine code's values against.

use std::collections::BTreeSet;

use super::{Lane, Machine};
use crate::*;

const MAX_WORDS_KEPT: usize = 1 << 20;

/// Each set holds up to a million words.
#[derive(Default)]
pub struct Computed {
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
                || intrinsic.op().has(Index::DestType) && intrinsic.dest_type().base == BaseType::Float
        }
        _ => false,
    }
}

impl Machine<'_> {
    pub(super) fn note_computed(&mut self, value: Value, active: &[Lane]) {
        let Some(mut computed) = self.computed.take() else { return };
        let (bits, is_float) = (self.func.bit_size(value), may_round(&self.func[value]));
        for scalar in self.func.channels(value) {
            for raw in active.iter().map(|&lane| self.get(scalar, lane)) {
                if computed.words.len() < MAX_WORDS_KEPT {
                    computed.words.extend([raw as u32, (raw >> 32) as u32]);
                }
                if is_float && computed.floats.len() < MAX_WORDS_KEPT {
                    computed.floats.insert(super::widen(raw, AluType::new(BaseType::Float, bits), bits));
                }
            }
        }
        self.computed = Some(computed);
    }
}
