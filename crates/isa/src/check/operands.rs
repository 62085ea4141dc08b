//! The operands and flags that can be encoded, but that the hardware does not take.

use super::access::Accesses;
use super::{Report, Subject};
use crate::{Category, Flags, Gpu, Instr, Kind, Mods, Opcode, Operand, Options, Reg, Type, Value};

/// What is wrong, and the fix.
type Complaint = Option<&'static str>;

pub(super) fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    for (index, (instr, accesses)) in subject.code.iter().zip(&subject.accesses).enumerate() {
        let by_category = match instr.opcode.category() {
            Category::Move => moves(instr, subject.gpu),
            Category::Alu2 => two_sources(instr).or_else(|| arithmetic(instr)),
            Category::Alu3 => three_sources(instr, subject.gpu).or_else(|| arithmetic(instr)),
            Category::Sfu => special_function(instr),
            Category::Texture | Category::Memory => addressing(instr, accesses, subject.gpu),
            Category::Flow | Category::Sync => None,
        };
        for complaint in
            [by_category, registers(instr, subject.gpu), repetitions(instr, accesses)].into_iter().flatten()
        {
            report.hazard(index, format!("{} {complaint}", instr.opcode));
        }
    }
}

fn first<const N: usize>(rules: [(bool, &'static str); N]) -> Complaint {
    rules.into_iter().find_map(|(is_broken, complaint)| is_broken.then_some(complaint))
}

fn count(instr: &Instr, test: impl Fn(Operand) -> bool) -> usize {
    instr.srcs.iter().filter(|&&src| test(src)).count()
}

fn writes_shared(instr: &Instr) -> bool {
    instr.dsts.iter().any(|dst| dst.is_shared() || dst.has(Mods::UNIFORM))
}

fn registers(instr: &Instr, gpu: &Gpu) -> Complaint {
    use Opcode::*;
    let leaves_file = |operand: &Operand, len: u16| {
        operand.reg().is_some_and(|reg| {
            let last = reg.offset(len.saturating_sub(1));
            let is_inside = |test: fn(Reg) -> bool| test(reg) && test(last);
            ![Reg::is_per_fiber, Reg::is_shared, Reg::is_address, Reg::is_predicate]
                .into_iter()
                .any(is_inside)
                && reg != Reg::NONE
        })
    };
    let written = (u32::BITS - instr.dst_mask().leading_zeros()) as u16;
    let is_special = |operand: &Operand, test: fn(Reg) -> bool| operand.reg().is_some_and(test);
    first([
        (
            instr.dsts.iter().any(|dst| leaves_file(dst, written))
                || instr.srcs.iter().enumerate().any(|(i, src)| leaves_file(src, instr.src_len(i, gpu))),
            "reaches a register that does not exist; keep within r0.x to r47.w, or r48.x to r55.w",
        ),
        (
            instr.opcode.category() != Category::Flow
                && instr.srcs.iter().any(|src| is_special(src, Reg::is_predicate)),
            "cannot read a predicate; keep the condition in a register too",
        ),
        (
            instr.dsts.iter().any(|dst| is_special(dst, Reg::is_predicate))
                && !matches!(instr.opcode, CmpsF | CmpsU | CmpsS | AndB | OrB | XorB | NotB),
            "cannot write a predicate; compare its result with cmps",
        ),
        (
            instr.dsts.iter().any(|dst| is_special(dst, Reg::is_address))
                && !matches!(instr.opcode, Mov | MovaR),
            "cannot write an address register; use mova",
        ),
    ])
}

fn repetitions(instr: &Instr, accesses: &Accesses) -> Complaint {
    let reads_own_result = accesses.reads.iter().any(|read| {
        accesses.writes.iter().any(|write| {
            write.repetition < read.repetition
                && write.cell.overlaps(read.cell)
                && write.relative == read.relative
        })
    });
    let is_repeated = instr.repeat > 0;
    first([
        (
            is_repeated && matches!(instr.opcode, Opcode::Rcp | Opcode::Dp2Acc | Opcode::Dp4Acc),
            "cannot be repeated; write it out",
        ),
        (
            is_repeated && reads_own_result,
            "reads in one repetition what an earlier one wrote; write them out",
        ),
    ])
}

fn moves(instr: &Instr, gpu: &Gpu) -> Complaint {
    let (from, to) = (instr.fields.src_ty, instr.fields.ty);
    let from_fiber =
        instr.opcode == Opcode::Mov && count(instr, |src| src.reg().is_some_and(Reg::is_per_fiber)) > 0;
    let to_shared = writes_shared(instr);
    first([
        (
            instr.dsts.iter().any(|dst| dst.is_relative()) && count(instr, Operand::is_relative) > 0,
            "cannot have two relative operands; go through a register",
        ),
        (
            from == Type::U8 && to.is_float() || from.is_float() && to == Type::U8,
            "cannot convert between u8 and a float; go through 16 bits",
        ),
        (
            from_fiber && to_shared && from != to && (from.is_float() || to.is_float() || from == Type::U8),
            "cannot make this conversion on the way to a shared register; convert first",
        ),
        (
            from_fiber && to_shared && from.is_half() && to.is_half() && !gpu.has_half_shared_moves,
            "cannot move a half register to a half shared one; go through a full one",
        ),
        (
            to_shared && count(instr, Operand::is_shared) > 0 && from != to && !gpu.has_scalar_alu,
            "cannot convert between shared registers on this GPU; go through a normal one",
        ),
    ])
}

fn two_sources(instr: &Instr) -> Complaint {
    let (consts, shared) = (count(instr, Operand::is_const), count(instr, Operand::is_shared));
    let is_vector = !instr.is_scalar_alu();
    let modifiers = match (instr.opcode, instr.opcode.kind()) {
        (Opcode::AbsNegS, _) | (_, Kind::Float) => Mods::NEG | Mods::ABS,
        (_, Kind::Bits) => Mods::NEG,
        _ => Mods::empty(),
    };
    first([
        (
            count(instr, Operand::is_imm) == 2 && instr.opcode != Opcode::FlatB,
            "cannot have two immediates; move one to a register",
        ),
        (is_vector && consts == 2, "cannot read two consts; move one to a register"),
        (
            is_vector && shared > 0 && shared + consts == 2,
            "cannot read a shared register beside another, or beside a const; move one to a register",
        ),
        (has_other_modifiers(instr, modifiers), "does not take this modifier; apply it with absneg first"),
    ])
}

fn has_other_modifiers(instr: &Instr, allowed: Mods) -> bool {
    count(instr, |src| src.mods.intersects((Mods::NEG | Mods::ABS) - allowed)) > 0
}

fn three_sources(instr: &Instr, gpu: &Gpu) -> Complaint {
    use Opcode::*;
    let &[a, b, c] = &*instr.srcs else { return None };
    let (opcode, is_scalar) = (instr.opcode, instr.is_scalar_alu());
    let is_dot = matches!(opcode, Dp2Acc | Dp4Acc);
    let is_sad = matches!(opcode, SadS16 | SadS32);
    let takes_neg = opcode.kind() == Kind::Float || matches!(opcode, SelB16 | SelB32);
    first([
        (
            b.reg().is_none() || b.is_shared() && !is_scalar,
            "takes only a normal register as its second source; swap the sources, or move it to one",
        ),
        (is_dot && (a.is_const() || c.is_const()), "cannot read a const; move it to a register"),
        (
            is_scalar && (opcode.is_mad() || is_dot || is_sad),
            "is not in the scalar ALU; give it a normal destination",
        ),
        (
            c.value == Value::RelativeConst(0) && gpu.misreads_relative_src3,
            "misreads c<a0.x + 0> as its third source; move it to a register",
        ),
        (
            !takes_neg && (a.has(Mods::NEG) || c.has(Mods::NEG) || b.has(Mods::NEG) && !is_sad),
            "does not take (neg) there; apply it with absneg first",
        ),
    ])
}

/// What cat2 and cat3 have in common.
fn arithmetic(instr: &Instr) -> Complaint {
    use Opcode::*;
    let opcode = instr.opcode;
    let halves = count(instr, |src| src.half && !src.is_imm());
    let saturates =
        opcode.kind() == Kind::Float || matches!(opcode, AddU | AddS | SubU | SubS | Dp2Acc | Dp4Acc);
    first([
        (
            halves != 0 && halves != count(instr, |src| !src.is_imm()),
            "mixes half and full sources; convert one with cov",
        ),
        (halves != 0 && matches!(opcode, MadU24 | MadS24), "has no half form; use mul.s24 and an add"),
        (
            writes_shared(instr) && !instr.is_scalar_alu(),
            "cannot write a shared register from a normal one; use mov for that",
        ),
        (instr.has(Flags::SAT) && !saturates, "does not take (sat); clamp with (sat)max.f afterwards"),
    ])
}

fn special_function(instr: &Instr) -> Complaint {
    let src = *instr.srcs.first()?;
    first([
        (src.is_const() || src.is_imm(), "reads only registers; move the source to one"),
        (
            src.is_shared() != writes_shared(instr),
            "needs its source and its destination both shared, or neither; add a mov",
        ),
        (instr.has(Flags::SAT), "does not take (sat); clamp with (sat)max.f afterwards"),
    ])
}

fn addressing(instr: &Instr, accesses: &Accesses, gpu: &Gpu) -> Complaint {
    let may_be_shared = |operand| match instr.opcode {
        Opcode::Stc => true,
        Opcode::Shfl => operand == 1,
        // These load once for the wave.
        Opcode::LdcK | Opcode::LdgK => gpu.has_scalar_alu,
        _ => instr.fields.has(Options::SCALAR),
    };
    // An alias may stand for a shared register, so it is the instruction's own operands that count.
    let reads_shared = instr.srcs.iter().enumerate().any(|(i, src)| src.is_shared() && !may_be_shared(i));
    let only_warms_cache = accesses.writes.is_empty() && !instr.dsts.is_empty();
    first([
        (reads_shared && !only_warms_cache, "cannot read a shared register; move it to a normal one"),
        (
            writes_shared(instr) && !instr.fields.has(Options::SCALAR),
            "cannot write a shared register; add a mov",
        ),
        (
            !writes_shared(instr) && instr.fields.has(Options::SCALAR) && !only_warms_cache,
            "with .u needs a shared destination",
        ),
    ])
}
