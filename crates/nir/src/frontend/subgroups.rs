//! Builds the subgroup operations that ir3 lacks from those that it has.

use super::Target;
use super::system::subgroup_invocation;
use crate::*;
use IntrinsicOp::*;

/// A ballot of the widest wave.
const BALLOT: Def = Def::new(4, 32);

pub fn needs_lowering(op: IntrinsicOp) -> bool {
    op.is(Family::BALLOT)
        || matches!(op, Shuffle | ShuffleXor | ShuffleUp | ShuffleDown)
        || matches!(op, VoteIeq | VoteFeq | FirstInvocation | LastInvocation)
}

pub fn lower(shader: &mut Shader, target: &Target) {
    let lowering = Lowering { info: shader.info.clone(), has_uniform_shuffle: target.has_uniform_shuffle };
    let func = shader.entry_mut();
    func.rewrite(split_data);
    func.rewrite(|b, value| {
        let (intrinsic, def) = (
            b[value].as_intrinsic().filter(|intrinsic| needs_lowering(intrinsic.op())).cloned(),
            b[value].def,
        );
        let result = intrinsic.map(|intrinsic| lowering.lower(b, &intrinsic, def));
        result
            .map(|result| if b.bit_size(result) == 1 { result } else { b.u2u(result, def.bit_size) })
            .filter(|&result| b[result].def.same_shape(def))
            .into()
    });
}

/// Exchanges work on one component at a time, of 16 or 32 bits.
fn split_data(b: &mut Builder, value: Value) -> Rewrite {
    let def = b[value].def;
    let is_exchange = |op: IntrinsicOp| {
        op.info().effect == Effect::Convergent && op.info().dest == Dest::Any && op != Ballot
    };
    let Some(exchange) = b[value].as_intrinsic().filter(|intrinsic| is_exchange(intrinsic.op())).cloned()
    else {
        return Rewrite::Keep;
    };
    let only_moves = !exchange.op().has(Index::ReductionOp) && !exchange.op().is(Family::DERIVATIVE);
    let apply = |b: &mut Builder, scalar: Scalar| {
        let mut part = exchange.clone();
        part.srcs[0] = b.value(scalar);
        b.intrinsic(part, Def::new(1, b.bit_size(scalar.value)))
    };
    if def.components == 1 && (matches!(def.bit_size, 16 | 32) || !only_moves && def.bit_size != 1) {
        return Rewrite::Keep;
    }
    Rewrite::Replace(b.vec_with(def.components, |b, component| {
        let scalar = exchange.srcs[0].channel(component);
        match def.bit_size {
            1 => {
                let word = b.b2b32(scalar);
                let result = apply(b, word.into());
                b.ine_imm(result, 0)
            }
            8 | 64 if only_moves => {
                let words = if def.bit_size == 8 { b.u2u32(scalar) } else { b.unpack_bits(scalar, 32) };
                let moved = b.vec_with(b.components(words), |b, word| apply(b, words.channel(word)));
                if def.bit_size == 8 { b.u2u8(moved) } else { b.pack_bits(moved) }
            }
            _ => apply(b, scalar),
        }
    }))
}

struct Lowering {
    info: ShaderInfo,
    has_uniform_shuffle: bool,
}

impl Lowering {
    fn lower(&self, b: &mut Builder, intrinsic: &Intrinsic, def: Def) -> Value {
        let (op, lane) = (intrinsic.op(), subgroup_invocation(b, &self.info));
        let operand = intrinsic.srcs.get(1).map_or(lane, |&operand| b.u2u(operand, 32));
        match op {
            VoteIeq | VoteFeq => {
                all_equal(b, intrinsic.srcs[0], if op == VoteIeq { AluOp::Ieq } else { AluOp::Feq })
            }
            FirstInvocation => b.load(ReadFirstInvocation, &[lane], Def::WORD),
            LastInvocation => {
                b.intrinsic(Intrinsic::new(Reduce, &[lane]).with_reduction_op(AluOp::Umax), Def::WORD)
            }
            Shuffle | ShuffleXor | ShuffleUp | ShuffleDown => {
                self.shuffle(b, op, intrinsic.srcs[0], lane, operand)
            }
            _ if intrinsic.srcs.is_empty() => {
                let words = lane_mask(b, op, lane);
                let mask = b.bitcast_vector(words, def.bit_size.max(32));
                b.slice(mask, 0, def.components.min(b.components(mask)))
            }
            _ => read_ballot(b, op, intrinsic.srcs[0], lane, operand),
        }
    }

    fn shuffle(&self, b: &mut Builder, op: IntrinsicOp, value: Value, lane: Value, operand: Value) -> Value {
        let (combine, uniform) = match op {
            ShuffleXor => (AluOp::Ixor, ShuffleXorUniformIr3),
            ShuffleUp => (AluOp::Isub, ShuffleUpUniformIr3),
            ShuffleDown => (AluOp::Iadd, ShuffleDownUniformIr3),
            _ => return gather(b, value, lane, operand),
        };
        if self.has_uniform_shuffle && b.constant(operand).is_some() {
            return b.load(uniform, &[value, operand], b[value].def);
        }
        let source = b.alu(combine, &[lane.into(), operand.into()]);
        gather(b, value, lane, source)
    }
}

fn read_lane(b: &mut Builder, value: Value, lane: Value, source: Value) -> Value {
    let is_source = b.ieq(lane, source);
    b.load(ReadInvocationCondIr3, &[value, is_source], b[value].def)
}

/// Serves one source lane in each iteration. All lanes stay in the loop, so that each can be read.
fn gather(b: &mut Builder, value: Value, lane: Value, source: Value) -> Value {
    let (nothing, done) = (b.zero(b[value].def), b.imm_int(-1, 32));
    let wanted = b.iand_imm(source, 127);
    b.push_loop();
    let [result, waits_for] = [nothing, wanted].map(|initial| b.loop_phi(initial));
    let is_waiting = b.ine(waits_for, done);
    let any_waits = b.load(VoteAny, &[is_waiting], Def::BOOL);
    let all_served = b.inot(any_waits);
    b.break_if(all_served);
    let next = b.load(ReadInvocationCondIr3, &[waits_for, is_waiting], Def::WORD);
    let (offered, is_mine) = (read_lane(b, value, lane, next), b.ieq(waits_for, next));
    for (phi, served) in [(result, offered), (waits_for, done)] {
        let updated = b.bcsel(is_mine, served, phi);
        b.set_next(phi, updated);
    }
    b.pop_loop();
    result
}

fn all_equal(b: &mut Builder, value: Value, compare: AluOp) -> Value {
    let value = if b.bit_size(value) == 1 { b.b2i32(value) } else { value };
    let yes = b.imm_bool(true);
    let same = b.channels(value).fold(yes, |all, scalar| {
        let own = b.value(scalar);
        let first = b.load(ReadFirstInvocation, &[own], b[own].def);
        let same = b.alu(compare, &[own.into(), first.into()]);
        b.iand(all, same)
    });
    b.load(VoteAll, &[same], Def::BOOL)
}

/// The ballot of the lanes below `count`.
fn lanes_below(b: &mut Builder, count: Value) -> Value {
    b.vec_with(BALLOT.components, |b, word| {
        let within = b.iadd_imm(count, -32 * i64::from(word));
        let (within, zero, all) = (b.alu_imm(AluOp::Imax, within, 0), b.imm_u32(0), b.imm_int(-1, 32));
        let (is_partial, partial) = (b.alu_imm(AluOp::Ult, within, 32), b.bfm(within, zero));
        b.bcsel(is_partial, partial, all)
    })
}

fn lane_mask(b: &mut Builder, op: IntrinsicOp, lane: Value) -> Value {
    let (zero, next, size) = (b.imm_u32(0), b.iadd_imm(lane, 1), b.load(LoadSubgroupSize, &[], Def::WORD));
    let bounds = match op {
        LoadSubgroupEqMask => [lane, next],
        LoadSubgroupGeMask => [lane, size],
        LoadSubgroupGtMask => [next, size],
        LoadSubgroupLeMask | BallotBitCountInclusive => [zero, next],
        LoadSubgroupLtMask | BallotBitCountExclusive => [zero, lane],
        _ => [zero, size],
    };
    let [start, end] = bounds.map(|bound| lanes_below(b, bound));
    b.ixor(start, end)
}

fn read_ballot(b: &mut Builder, op: IntrinsicOp, ballot: Value, lane: Value, operand: Value) -> Value {
    let given: Vec<_> = b.channels(ballot).take(4).collect();
    let mut words = Vec::new();
    for scalar in given {
        let parts = if b.bit_size(ballot) == 64 { b.unpack_bits(scalar, 32) } else { b.u2u(scalar, 32) };
        words.extend(b.channels(parts));
    }
    let mask = lane_mask(b, op, lane);
    let none = if matches!(op, BallotFindLsb | BallotFindMsb) { -1 } else { 0 };
    let start = b.imm_int(none, 32);
    let folded = (0..BALLOT.components).zip(words).fold(start, |so_far, (i, word)| {
        let word = b.iand(word, mask.channel(i));
        let (each, combine) = match op {
            BallotFindLsb => (AluOp::FindLsb, AluOp::Umin),
            BallotFindMsb => (AluOp::UfindMsb, AluOp::Imax),
            InverseBallot | BallotBitfieldExtract => {
                let (place, shifted) = (b.ushr_imm(operand, 5), b.ushr(word, operand));
                let (is_here, bit) = (b.ieq_imm(place, i.into()), b.iand_imm(shifted, 1));
                return b.bcsel(is_here, bit, so_far);
            }
            _ => (AluOp::BitCount, AluOp::Iadd),
        };
        let found = b.alu(each, &[word.into()]);
        let found = b.ior_imm(found, -none * 32 * i64::from(i));
        b.alu(combine, &[so_far.into(), found.into()])
    });
    if matches!(op, InverseBallot | BallotBitfieldExtract) { b.ine_imm(folded, 0) } else { folded }
}
