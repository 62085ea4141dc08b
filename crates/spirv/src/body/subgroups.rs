//! Operations across the invocations of a subgroup.

use nir::{AluOp, BaseType, Def, Intrinsic, IntrinsicOp};
use spv::{GroupOperation, Op};

use super::{Body, Object, Translated};
use crate::instruction::{Id, Instruction};
use crate::{Result, malformed, unsupported};

/// The intrinsic that takes the same operands, and whether the instruction has a scope before those.
fn counterpart(op: Op) -> Option<(IntrinsicOp, bool)> {
    use IntrinsicOp::*;
    let unscoped = match op {
        Op::SubgroupBallotKHR => Some(Ballot),
        Op::SubgroupFirstInvocationKHR => Some(ReadFirstInvocation),
        Op::SubgroupReadInvocationKHR => Some(ReadInvocation),
        Op::SubgroupAllKHR => Some(VoteAll),
        Op::SubgroupAnyKHR => Some(VoteAny),
        Op::SubgroupAllEqualKHR => Some(VoteIeq),
        Op::GroupNonUniformQuadAllKHR => Some(QuadVoteAll),
        Op::GroupNonUniformQuadAnyKHR => Some(QuadVoteAny),
        _ => None,
    };
    let scoped = match op {
        Op::GroupNonUniformElect => Elect,
        Op::GroupNonUniformAll => VoteAll,
        Op::GroupNonUniformAny => VoteAny,
        Op::GroupNonUniformAllEqual => VoteIeq,
        Op::GroupNonUniformBroadcast => ReadInvocation,
        Op::GroupNonUniformBroadcastFirst => ReadFirstInvocation,
        Op::GroupNonUniformBallot => Ballot,
        Op::GroupNonUniformInverseBallot => InverseBallot,
        Op::GroupNonUniformBallotBitExtract => BallotBitfieldExtract,
        Op::GroupNonUniformBallotFindLSB => BallotFindLsb,
        Op::GroupNonUniformBallotFindMSB => BallotFindMsb,
        Op::GroupNonUniformShuffle => Shuffle,
        Op::GroupNonUniformShuffleXor => ShuffleXor,
        Op::GroupNonUniformShuffleUp => ShuffleUp,
        Op::GroupNonUniformShuffleDown => ShuffleDown,
        Op::GroupNonUniformQuadBroadcast => QuadBroadcast,
        Op::GroupNonUniformRotateKHR => Rotate,
        _ => return unscoped.map(|op| (op, false)),
    };
    Some((scoped, true))
}

fn reduction(op: Op) -> Option<AluOp> {
    Some(match op {
        Op::GroupNonUniformIAdd => AluOp::Iadd,
        Op::GroupNonUniformFAdd => AluOp::Fadd,
        Op::GroupNonUniformIMul => AluOp::Imul,
        Op::GroupNonUniformFMul => AluOp::Fmul,
        Op::GroupNonUniformSMin => AluOp::Imin,
        Op::GroupNonUniformUMin => AluOp::Umin,
        Op::GroupNonUniformFMin => AluOp::Fmin,
        Op::GroupNonUniformSMax => AluOp::Imax,
        Op::GroupNonUniformUMax => AluOp::Umax,
        Op::GroupNonUniformFMax => AluOp::Fmax,
        Op::GroupNonUniformBitwiseAnd | Op::GroupNonUniformLogicalAnd => AluOp::Iand,
        Op::GroupNonUniformBitwiseOr | Op::GroupNonUniformLogicalOr => AluOp::Ior,
        Op::GroupNonUniformBitwiseXor | Op::GroupNonUniformLogicalXor => AluOp::Ixor,
        _ => return None,
    })
}

impl Body<'_, '_, '_, '_> {
    pub(super) fn subgroup(&mut self, instruction: &Instruction) -> Translated {
        use IntrinsicOp::*;
        let intrinsic = if let Some((op, is_scoped)) = counterpart(instruction.op) {
            self.exchange(
                instruction,
                op,
                instruction.words.get(usize::from(is_scoped)..).unwrap_or_default(),
            )?
        } else if let Some(combine) = reduction(instruction.op) {
            let ([_scope, extent, _value], _) = instruction.split()?;
            let op = by_extent(extent, [Reduce, InclusiveScan, ExclusiveScan])?;
            self.exchange(instruction, op, &instruction.words[2..])?.with_reduction_op(combine)
        } else if instruction.op == Op::GroupNonUniformBallotBitCount {
            let [_scope, extent, ballot] = instruction.operands()?;
            let op =
                by_extent(extent, [BallotBitCountReduce, BallotBitCountInclusive, BallotBitCountExclusive])?;
            self.exchange(instruction, op, &[ballot])?
        } else if instruction.op == Op::GroupNonUniformQuadSwap {
            let [_scope, value, direction] = instruction.operands()?;
            let swaps = [QuadSwapHorizontal, QuadSwapVertical, QuadSwapDiagonal];
            let op = swaps
                .get(self.reader.integer(direction)? as usize)
                .ok_or_else(|| malformed("a quad has 3 directions"))?;
            self.exchange(instruction, *op, &[value])?
        } else {
            return Ok(None);
        };
        let (def, _) = self.reader.vector_type(instruction.ty)?;
        if intrinsic.op() == Ballot && !def.same_shape(Def::new(4, 32)) {
            return Err(malformed("a ballot is four words"));
        }
        Ok(Some(Object::Vector(self.b.intrinsic(intrinsic, def))))
    }

    /// The operands are the data, a lane or distance if the intrinsic takes one, and perhaps a cluster's size.
    fn exchange(
        &mut self,
        instruction: &Instruction,
        mut op: IntrinsicOp,
        operands: &[Id],
    ) -> Result<Intrinsic> {
        let (operands, rest) =
            operands.split_at_checked(op.info().sources.len()).ok_or_else(|| instruction.too_short())?;
        let sources = match *operands {
            [data, lane] => vec![self.vector(data)?, self.words(lane, 1)?],
            [data] => vec![self.vector(data)?],
            _ => Vec::new(),
        };
        if op == IntrinsicOp::VoteIeq
            && self.reader.vector_type(self.type_of(operands[0]))?.1.base == BaseType::Float
        {
            op = IntrinsicOp::VoteFeq;
        }
        let cluster_size = rest.first().map_or(Ok(0), |&size| self.reader.integer(size))?;
        Ok(Intrinsic::new(op, &sources).with_cluster_size(cluster_size))
    }
}

fn by_extent(extent: u32, [whole, inclusive, exclusive]: [IntrinsicOp; 3]) -> Result<IntrinsicOp> {
    match GroupOperation::from_u32(extent) {
        Some(GroupOperation::Reduce | GroupOperation::ClusteredReduce) => Ok(whole),
        Some(GroupOperation::InclusiveScan) => Ok(inclusive),
        Some(GroupOperation::ExclusiveScan) => Ok(exclusive),
        _ => Err(unsupported("a partitioned subgroup operation")),
    }
}
