//! The operations on ballots, which ask nothing of other invocations.

use super::{Invocation, Machine, Vector};
use crate::*;

/// A set of a wave's invocations, as components of `bits` bits each.
pub fn components_of(mask: u128, bits: u8) -> Vector {
    std::array::from_fn(|i| {
        mask.checked_shr(i as u32 * u32::from(bits)).unwrap_or(0) as u64 & number::mask(bits)
    })
}

/// The first `count` invocations.
fn first(count: usize) -> u128 {
    u128::MAX.checked_shr(128 - count as u32).unwrap_or(0)
}

impl Machine<'_> {
    pub(super) fn ballot_operation(&self, at: Invocation) -> Option<Vector> {
        use IntrinsicOp::*;
        let (lane, wave) = (at.lane % self.wave_size(), first(self.wave_size()));
        let (below, up_to) = (first(lane), first(lane + 1));
        let mask = |mask| Some(components_of(mask, at.def.bit_size));
        let ballot = at.intrinsic.src(Role::Ballot).map_or(0, |ballot| {
            let bits = u32::from(self.func.bit_size(ballot));
            let part = |scalar: Scalar| {
                u128::from(self.get(scalar, at.lane))
                    .checked_shl(u32::from(scalar.component) * bits)
                    .unwrap_or(0)
            };
            self.func.channels(ballot).map(part).sum::<u128>() & wave
        });
        let result = match at.intrinsic.op() {
            LoadSubgroupEqMask => return mask(up_to & !below),
            LoadSubgroupGeMask => return mask(wave & !below),
            LoadSubgroupGtMask => return mask(wave & !up_to),
            LoadSubgroupLeMask => return mask(up_to),
            LoadSubgroupLtMask => return mask(below),
            InverseBallot => (ballot >> lane & 1) as u32,
            BallotBitfieldExtract => {
                ballot.checked_shr(self.source(at, Role::Invocation) as u32).unwrap_or(0) as u32 & 1
            }
            BallotBitCountReduce => ballot.count_ones(),
            BallotBitCountInclusive => (ballot & up_to).count_ones(),
            BallotBitCountExclusive => (ballot & below).count_ones(),
            BallotFindLsb | BallotFindMsb if ballot == 0 => u32::MAX,
            BallotFindLsb => ballot.trailing_zeros(),
            BallotFindMsb => ballot.ilog2(),
            _ => return None,
        };
        Some(at.result(|_| result.into()))
    }
}
