//! Operations between the invocations of a wave, derivatives included.

use super::{Lane, Machine, Vector};
use crate::*;

/// The scans that ir3 starts from each cover this many lanes.
const SCAN_CLUSTER: usize = 8;

impl Machine<'_> {
    /// `wave` holds the active lanes of one wave.
    pub(super) fn subgroup(&mut self, value: Value, intrinsic: &Intrinsic, wave: &[Lane]) -> Option<()> {
        let bits = self.func.bit_size(value);
        let results: Option<Vec<_>> =
            wave.iter().map(|&lane| self.subgroup_result(intrinsic, bits, wave, lane)).collect();
        wave.iter().zip(results?).for_each(|(&lane, result)| self.set(value, lane, &result));
        Some(())
    }

    fn subgroup_result(&self, intrinsic: &Intrinsic, bits: u8, wave: &[Lane], lane: Lane) -> Option<Vector> {
        use IntrinsicOp::*;
        let (op, size) = (intrinsic.op(), self.wave_size());
        let holds = |&other: &Lane| self.get(intrinsic.srcs[0], other) != 0;
        let quad = wave.iter().filter(|&&other| other / 4 == lane / 4);
        let all_equal = |compare: AluOp| {
            let bits = self.func.bit_size(intrinsic.srcs[0]);
            let same = |other: Lane, scalar| {
                compare.evaluate_binary(self.get(scalar, other), self.get(scalar, wave[0]), bits) != 0
            };
            wave.iter().all(|&other| self.func.channels(intrinsic.srcs[0]).all(|scalar| same(other, scalar)))
        };
        let scalar: u64 = match op {
            VoteAny => wave.iter().any(holds).into(),
            VoteAll => wave.iter().all(holds).into(),
            VoteIeq => all_equal(AluOp::Ieq).into(),
            VoteFeq => all_equal(AluOp::Feq).into(),
            QuadVoteAny => quad.clone().any(holds).into(),
            QuadVoteAll => quad.clone().all(holds).into(),
            Elect | ElectAnyIr3 => (lane == wave[0]).into(),
            FirstInvocation => (wave[0] % size) as u64,
            LastInvocation => (wave.last()? % size) as u64,
            Ballot => {
                let mask: u128 =
                    wave.iter().filter(|other| holds(other)).map(|other| 1 << (other % size)).sum();
                return Some(super::ballot::components_of(mask, bits));
            }
            _ if op.is(Family::DERIVATIVE) => {
                let is_x = matches!(op, Ddx | DdxFine | DdxCoarse);
                return Some(self.derivative(
                    intrinsic.srcs[0],
                    is_x,
                    matches!(op, DdxFine | DdyFine),
                    wave,
                    lane,
                ));
            }
            _ if op.has(Index::ReductionOp) => return self.reduction(intrinsic, bits, wave, lane),
            _ => return self.exchange(intrinsic, wave, lane),
        };
        Some([scalar; MAX_COMPONENTS])
    }

    /// Undefined where a neighbour is not running.
    pub(super) fn derivative(
        &self,
        value: Value,
        is_x: bool,
        is_fine: bool,
        active: &[Lane],
        lane: Lane,
    ) -> Vector {
        let step = if is_x { 1 } else { 2 };
        let from = if is_fine { lane & !step } else { lane & !3 };
        if [from, from + step].iter().any(|other| active.binary_search(other).is_err()) {
            return self.undefined(self.func.bit_size(value), lane);
        }
        let (near, far) = (self.vector(value, from), self.vector(value, from + step));
        std::array::from_fn(|i| AluOp::Fsub.evaluate_binary(far[i], near[i], self.func.bit_size(value)))
    }

    /// Operations that give another lane's value.
    fn exchange(&self, intrinsic: &Intrinsic, wave: &[Lane], lane: Lane) -> Option<Vector> {
        use IntrinsicOp::*;
        let size = self.wave_size();
        let operand = intrinsic.srcs.get(1).map_or(0, |&src| self.get(src, lane) as usize % size);
        let within = |span: usize, other: usize| lane / span * span + other % span;
        let cluster = match intrinsic.cluster_size() as usize {
            0 => size,
            given => given.min(size),
        };
        let other = match intrinsic.op() {
            ReadFirstInvocation => wave[0],
            ReadGetlastIr3 => *wave.last()?,
            ReadInvocationCondIr3 => {
                wave.iter().copied().find(|&other| self.get(intrinsic.srcs[1], other) != 0).unwrap_or(lane)
            }
            ReadInvocation | Shuffle => within(size, operand),
            ShuffleXor | ShuffleXorUniformIr3 => lane ^ operand,
            ShuffleUp | ShuffleUpUniformIr3 => within(size, lane + size - operand),
            ShuffleDown | ShuffleDownUniformIr3 | Rotate => within(cluster, lane + operand),
            QuadBroadcast => within(4, operand),
            QuadSwapHorizontal => lane ^ 1,
            QuadSwapVertical => lane ^ 2,
            QuadSwapDiagonal => lane ^ 3,
            BrcstActiveIr3 => {
                let lower_half = within(cluster, 0)..within(cluster, cluster / 2);
                let source =
                    wave.iter().rfind(|other| lower_half.contains(other) && !lower_half.contains(&lane));
                return Some(source.map_or(self.vector(intrinsic.srcs[0], lane), |&other| {
                    self.vector(intrinsic.srcs[1], other)
                }));
            }
            _ => return None,
        };
        let distance = intrinsic.srcs.get(1).map_or(0, |&src| self.get(src, lane) as usize);
        let leaves_wave = match intrinsic.op() {
            ShuffleUp | ShuffleUpUniformIr3 => distance > lane % size,
            ShuffleDown | ShuffleDownUniformIr3 => distance >= size - lane % size,
            ReadInvocation | Shuffle | ShuffleXor => distance >= size,
            _ => false,
        };
        if matches!(self.options.liberty, Liberty::Undefined(_)) && (leaves_wave || !wave.contains(&other)) {
            return Some(self.undefined(self.func.bit_size(intrinsic.srcs[0]), lane));
        }
        Some(self.vector(intrinsic.srcs[0], if other < self.lanes { other } else { lane }))
    }

    fn reduction(&self, intrinsic: &Intrinsic, bits: u8, wave: &[Lane], lane: Lane) -> Option<Vector> {
        use IntrinsicOp::*;
        let (op, combine) = (intrinsic.op(), intrinsic.reduction_op());
        let cluster = intrinsic.cluster_size() as usize;
        let is_by_clusters =
            matches!(op, ReduceClustersIr3 | InclusiveScanClustersIr3 | ExclusiveScanClustersIr3);
        let span = if is_by_clusters { SCAN_CLUSTER } else { 1 };
        // The last lane of each span holds the total of that span.
        let totals =
            wave.chunk_by(|a, b| a / span == b / span).filter_map(<[_]>::last).filter(|&&other| match op {
                Reduce | ReduceClustersIr3 => cluster == 0 || other / cluster == lane / cluster,
                _ => other / span < lane / span,
            });
        let own = match op {
            InclusiveScan | InclusiveScanClustersIr3 => Some(intrinsic.srcs[0]),
            ExclusiveScanClustersIr3 => Some(intrinsic.srcs[1]),
            _ => None,
        };
        let identity = combine.identity(bits)?;
        let mut result = Vector::default();
        for scalar in self.func.channels(intrinsic.srcs[0]) {
            let terms = totals.clone().map(|&other| self.get(scalar, other));
            let terms = terms.chain(own.map(|own| self.get(own.channel(scalar.component), lane)));
            result[usize::from(scalar.component)] =
                terms.fold(identity, |sum, term| combine.evaluate_binary(sum, term, bits));
        }
        Some(result)
    }
}
