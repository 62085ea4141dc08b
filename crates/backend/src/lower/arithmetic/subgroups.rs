//! Builds the subgroup operations that selection does not know from those that it does.

use nir::{AluOp, Builder, Def, Family, Intrinsic, IntrinsicOp as Op, Rewrite, Value};

use crate::error::Result;
use crate::lower::{Lowering, rewrite_intrinsics};

/// A ballot is four words, whatever the wave's size.
const BALLOT: Def = Def::new(4, 32);

pub fn lower(cx: &mut Lowering) -> Result<()> {
    rewrite_intrinsics(
        cx.func(),
        |op| matches!(op, Op::Reduce | Op::InclusiveScan | Op::ExclusiveScan),
        |b, value, scan| match b.bit_size(value) {
            8 => Rewrite::Replace(on_halves(b, scan)),
            64 => on_64_bits(b, &scan).into(),
            _ => Rewrite::Keep,
        },
    );
    let has_movs = cx.target.gpu.has_movs;
    let is_handled = |op: Op| match op {
        Op::ReadInvocation => !has_movs,
        _ => op.info().effect == nir::Effect::Convergent || op.is(Family::BALLOT),
    };
    rewrite_intrinsics(cx.func(), is_handled, |b, value, intrinsic| {
        expand(b, &intrinsic, b[value].def).into()
    });
    Ok(())
}

/// The upper byte of an 8-bit value is garbage, which a minimum or a maximum would see.
fn on_halves(b: &mut Builder, mut scan: Intrinsic) -> Value {
    let op = scan.reduction_op();
    scan.srcs[0] = if matches!(op, AluOp::Imin | AluOp::Imax) {
        b.i2i(scan.srcs[0], 16)
    } else {
        b.u2u(scan.srcs[0], 16)
    };
    let def = b[scan.srcs[0]].def;
    let wide = b.intrinsic(scan, def);
    // The identity, which an exclusive scan starts from, must be that of a byte.
    let clamped = match op {
        AluOp::Imin => b.alu_imm(op, wide, i8::MAX.into()),
        AluOp::Imax => b.alu_imm(op, wide, i8::MIN.into()),
        _ => wide,
    };
    b.u2u(clamped, 8)
}

/// Bitwise operations work on each word alone. For the rest, the fibers offer their values in turn, and each
/// adds up those that count for it.
fn on_64_bits(b: &mut Builder, scan: &Intrinsic) -> Option<Value> {
    let (op, value) = (scan.reduction_op(), scan.srcs[0]);
    if matches!(op, AluOp::Iand | AluOp::Ior | AluOp::Ixor) {
        return Some(b.vec_with(b.components(value), |b, component| {
            let words = b.unpack_bits(value.channel(component), 32);
            let results = b.intrinsic(scan.converted(scan.op(), &[words]), b[words].def);
            b.pack_bits(results)
        }));
    }
    let identity = b.imm_vector(&vec![op.identity(64)?; b.components(value).into()], 64);
    let own_id = b.load(Op::LoadSubgroupInvocation, &[], Def::WORD);
    let always = b.imm_bool(true);
    b.push_loop();
    let [waiting, total] = [always, identity].map(|initial| b.loop_phi(initial));
    let turn = b.load(Op::ReadInvocationCondIr3, &[own_id, waiting], Def::WORD);
    let is_own_turn = b.ieq(own_id, turn);
    let term = b.load(Op::ReadInvocationCondIr3, &[value, is_own_turn], b[value].def);
    let counts = match (scan.op(), scan.cluster_size()) {
        (Op::InclusiveScan, _) => b.uge(own_id, turn),
        (Op::ExclusiveScan, _) => b.ult(turn, own_id),
        (_, 0) => always,
        (_, cluster_size) => {
            let differing_bits = b.ixor(own_id, turn);
            b.alu_imm(AluOp::Ult, differing_bits, cluster_size.into())
        }
    };
    let combined = b.alu(op, &[total.into(), term.into()]);
    let next_total = b.bcsel(counts, combined, total);
    b.set_next(total, next_total);
    end_turn(b, waiting, is_own_turn);
    Some(next_total)
}

fn expand(b: &mut Builder, intrinsic: &Intrinsic, def: Def) -> Option<Value> {
    let src = |index: usize| intrinsic.srcs[index];
    let own_id = |b: &mut Builder| b.load(Op::LoadSubgroupInvocation, &[], Def::WORD);
    Some(match intrinsic.op() {
        Op::ReadInvocation => read_invocation(b, src(0), src(1)),
        Op::Shuffle => shuffle(b, src(0), src(1)),
        Op::ShuffleXor | Op::ShuffleUp | Op::ShuffleDown => {
            let (uniform, combine) = match intrinsic.op() {
                Op::ShuffleXor => (Op::ShuffleXorUniformIr3, AluOp::Ixor),
                Op::ShuffleUp => (Op::ShuffleUpUniformIr3, AluOp::Isub),
                _ => (Op::ShuffleDownUniformIr3, AluOp::Iadd),
            };
            if b.constant(src(1)).is_some() {
                return Some(b.load(uniform, &intrinsic.srcs, def));
            }
            let id = own_id(b);
            let from = b.alu(combine, &[id.into(), src(1).into()]);
            shuffle(b, src(0), from)
        }
        Op::Rotate if intrinsic.cluster_size() != 0 => {
            let id = own_id(b);
            let within = i64::from(intrinsic.cluster_size()) - 1;
            let moved = b.iadd(id, src(1));
            let cluster = b.iand_imm(id, !within);
            let position = b.iand_imm(moved, within);
            let from = b.ior(cluster, position);
            shuffle(b, src(0), from)
        }
        Op::Reduce if intrinsic.cluster_size() != 0 => {
            // Each cluster takes its turn at a reduction over the active fibers.
            let id = own_id(b);
            let cluster = b.iand_imm(id, -i64::from(intrinsic.cluster_size()));
            for_each_distinct(b, cluster, |b, _, is_turn| {
                let identity = b.undef(def);
                let whole_wave = intrinsic.clone().with_cluster_size(0);
                b.if_else(is_turn, |b| b.intrinsic(whole_wave, def), |_| identity)
            })
        }
        Op::VoteIeq | Op::VoteFeq => {
            let first = b.load(Op::ReadFirstInvocation, &[src(0)], b[src(0)].def);
            let same = b.alu(
                if intrinsic.op() == Op::VoteIeq { AluOp::Ieq } else { AluOp::Feq },
                &[src(0).into(), first.into()],
            );
            let all = fold(b, same, AluOp::Iand);
            b.load(Op::VoteAll, &[all], def)
        }
        Op::QuadVoteAny | Op::QuadVoteAll => {
            [Op::QuadSwapHorizontal, Op::QuadSwapVertical].into_iter().fold(src(0), |mine, swap| {
                let theirs = b.load(swap, &[mine], def);
                b.alu(
                    if intrinsic.op() == Op::QuadVoteAny { AluOp::Ior } else { AluOp::Iand },
                    &[mine.into(), theirs.into()],
                )
            })
        }
        Op::FirstInvocation | Op::LastInvocation => {
            let active = b.imm_bool(true);
            let ballot = b.load(Op::Ballot, &[active], BALLOT);
            find_bit(b, ballot, intrinsic.op() == Op::FirstInvocation)
        }
        Op::BallotFindLsb | Op::BallotFindMsb => find_bit(b, src(0), intrinsic.op() == Op::BallotFindLsb),
        Op::InverseBallot | Op::BallotBitfieldExtract => {
            let id = intrinsic.srcs.get(1).copied().unwrap_or_else(|| own_id(b));
            let mask = mask_from(b, id, 0, 1, b[src(0)].def);
            let bit = b.iand(src(0), mask);
            let any = fold(b, bit, AluOp::Ior);
            b.ine_imm(any, 0)
        }
        Op::BallotBitCountReduce => count_bits(b, src(0)),
        Op::BallotBitCountInclusive | Op::BallotBitCountExclusive => {
            let id = own_id(b);
            let end = b.iadd_imm(id, (intrinsic.op() == Op::BallotBitCountInclusive).into());
            let mask = bits_below(b, end, b[src(0)].def);
            let counted = b.iand(src(0), mask);
            count_bits(b, counted)
        }
        Op::LoadSubgroupEqMask
        | Op::LoadSubgroupLtMask
        | Op::LoadSubgroupLeMask
        | Op::LoadSubgroupGeMask
        | Op::LoadSubgroupGtMask
            if def.bit_size == 32 =>
        {
            let id = own_id(b);
            let past = matches!(intrinsic.op(), Op::LoadSubgroupLeMask | Op::LoadSubgroupGtMask);
            let edge = b.iadd_imm(id, past.into());
            match intrinsic.op() {
                Op::LoadSubgroupEqMask => mask_from(b, id, 0, 1, def),
                Op::LoadSubgroupLtMask | Op::LoadSubgroupLeMask => bits_below(b, edge, def),
                _ => {
                    let size = b.load(Op::LoadSubgroupSize, &[], Def::WORD);
                    let wave = bits_below(b, size, def);
                    let below = bits_below(b, edge, def);
                    b.ixor(wave, below)
                }
            }
        }
        _ => return None,
    })
}

fn read_invocation(b: &mut Builder, value: Value, id: Value) -> Value {
    let own_id = b.load(Op::LoadSubgroupInvocation, &[], Def::WORD);
    let is_asked = b.ieq(own_id, id);
    b.load(Op::ReadInvocationCondIr3, &[value, is_asked], b[value].def)
}

/// Serves one asked-for fiber at a time.
fn shuffle(b: &mut Builder, value: Value, from: Value) -> Value {
    for_each_distinct(b, from, |b, id, _| read_invocation(b, value, id))
}

/// Runs `turn` once for each distinct key, with every fiber still active, and gives each fiber the
/// result of the turn for its own key: a waterfall loop. `turn` is told the key, and whether it is the fiber's.
fn for_each_distinct(
    b: &mut Builder,
    key: Value,
    turn: impl FnOnce(&mut Builder, Value, Value) -> Value,
) -> Value {
    let unserved = b.imm_bool(true);
    let none_yet = b.undef(Def::WORD);
    b.push_loop();
    let waiting = b.loop_phi(unserved);
    let result = b.loop_phi(none_yet);
    let current = b.load(Op::ReadInvocationCondIr3, &[key, waiting], Def::WORD);
    let is_turn = b.ieq(key, current);
    let served = turn(b, current, is_turn);
    // Only now is the shape of the result known.
    (b[none_yet].def, b[result].def) = (b[served].def, b[served].def);
    let next_result = b.bcsel(is_turn, served, result);
    b.set_next(result, next_result);
    end_turn(b, waiting, is_turn);
    next_result
}

/// Closes a loop that all fibers leave together, once none is `waiting` for its turn.
fn end_turn(b: &mut Builder, waiting: Value, had_turn: Value) {
    let is_other = b.inot(had_turn);
    let still_waiting = b.iand(waiting, is_other);
    let is_served = b.inot(still_waiting);
    let is_done = b.load(Op::VoteAll, &[is_served], Def::BOOL);
    b.break_if(is_done);
    b.set_next(waiting, still_waiting);
    b.pop_loop();
}

fn fold(b: &mut Builder, vector: Value, op: AluOp) -> Value {
    let first = b.value(vector.channel(0));
    b.channels(vector).skip(1).fold(first, |total, next| b.alu(op, &[total.into(), next.into()]))
}

fn count_bits(b: &mut Builder, ballot: Value) -> Value {
    let counts = b.bit_count(ballot);
    fold(b, counts, AluOp::Iadd)
}

fn find_bit(b: &mut Builder, ballot: Value, lowest: bool) -> Value {
    let mut words: Vec<_> = b.channels(ballot).collect();
    if lowest {
        words.reverse();
    }
    let none = b.imm_int(-1, 32);
    words.into_iter().fold(none, |others, word| {
        let within = if lowest { b.find_lsb(word) } else { b.ufind_msb(word) };
        let position = b.iadd_imm(within, 32 * i64::from(word.component));
        let has_bit = b.ine_imm(word, 0);
        b.bcsel(has_bit, position, others)
    })
}

/// The mask of fibers from `id + first` up to, but not including, `id + end`.
fn mask_from(b: &mut Builder, id: Value, first: i64, end: i64, def: Def) -> Value {
    let [low, high] = [first, end].map(|step| {
        let edge = b.iadd_imm(id, step);
        bits_below(b, edge, def)
    });
    b.ixor(low, high)
}

fn bits_below(b: &mut Builder, end: Value, def: Def) -> Value {
    b.vec_with(def.components, |b, word| {
        let within = b.iadd_imm(end, -32 * i64::from(word));
        let count = b.alu_imm(AluOp::Imax, within, 0);
        let ones = b.imm_int(-1, 32);
        let above = b.ishl(ones, count);
        let is_partial = b.alu_imm(AluOp::Ilt, within, 32);
        let partial = b.inot(above);
        b.bcsel(is_partial, partial, ones)
    })
}
