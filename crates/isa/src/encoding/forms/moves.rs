//! cat1: moves and conversions.

use super::vocabulary::*;
use crate::Round;

const OPCODE: Bits = bits(57..=58);
const DST_TYPE: Bits = bits(46..=48);
const SRC_TYPE: Bits = bits(50..=52);

pub fn forms() -> Vec<Form> {
    let mov = |body: Item| form(OPCODE, &[(Mov, 0)], all![body, repeat(), flags()]);
    let operands = || all![" ", rounding(), destination(), ", ", source()];
    let fiber = one_of![
        [
            operand(Src(1)).or(Names::Integer, bits(23..=29), pattern(30, "0")),
            When(|instr| instr.srcs[1].is_imm())
        ],
        [
            "a0.x",
            pattern(23, "10000000"),
            Implied(Src(1), |_| Operand::half(Reg::A0), "the fiber is a number or a0.x")
        ],
    ];
    let register_source = with_source_type(operand(Src(0)).or_dying_register(0, pattern(53, "00")));
    let movs = all![Name, types(), pattern(31, "1"), Pattern::zeros(11..=22), repeat(), flags()];
    vec![
        form(OPCODE, &[(MovaR, 0)], ranged_address_move()),
        mov(address_move("mova", Type::S16, When(|instr| writes(instr, Reg::A0)))),
        mov(address_move("mova1", Type::U16, When(|instr| writes(instr, Reg::A1)))),
        mov(all!["cov", types(), When(|instr| instr.fields.ty != instr.fields.src_ty), operands()]),
        mov(all!["mov", types(), operands()]),
        mov(all![OnlyRead, "cov", types(), operands()]),
        form(
            OPCODE,
            &[(MovS, 0)],
            all![movs, " ", rounding(), destination(), ", ", register_source, ", ", fiber],
        ),
        parallel(Swz, "00", &[32, 16], &[0, 8], Pattern::zeros(24..=31)),
        parallel(Gat, "01", &[32], &[0, 8, 16, 24], Pattern::default()),
        parallel(Sct, "10", &[32, 8, 16, 24], &[0], Pattern::default()),
        form(OPCODE, &[(MovMsk, 3)], mask_move()),
    ]
}

fn flags() -> Item {
    all![sy_ss_jp(), flag(Flags::UL, 45)]
}

fn repeat() -> Item {
    field(Slot::Repeat, bits(40..=41), Style::Silent)
}

fn types() -> Item {
    all![".", named::<Type>(Slot::SrcType, SRC_TYPE), named::<Type>(Slot::Type, DST_TYPE)]
}

fn both_types(ty: Type) -> Item {
    let one = |slot, bits| constant(slot, ty.code(), Pattern::of(bits, ty.code()));
    all![one(Slot::SrcType, SRC_TYPE), one(Slot::Type, DST_TYPE)]
}

fn rounding() -> Item {
    all![named::<Round>(Slot::Round, bits(55..=56)), switch(Slot::Flag(Flags::SAT), 42, "", "(sat)")]
}

fn writes(instr: &Instr, reg: Reg) -> bool {
    instr.dsts.first().is_some_and(|dst| dst.reg() == Some(reg))
}

/// In cat1 the type with the last code is half too.
fn is_half(ty: Type) -> bool {
    ty.is_half() || ty == Type::U8In32
}

fn with_source_type(source: OperandField) -> OperandField {
    source.half_if(|instr| is_half(instr.fields.src_ty)).syntax(Syntax::Move)
}

fn destination() -> OperandField {
    operand(Dst(0))
        .or(Names::Reg, bits(32..=39), pattern(49, "0"))
        .or(Names::RelativeReg, bits(32..=39), pattern(49, "1"))
        .half_if(|instr| is_half(instr.fields.ty))
}

fn source() -> OperandField {
    let choices = operand(Src(0))
        .or_dying_register(0, pattern(53, "00").and(Pattern::zeros(11..=31)))
        .or_relative(0, pattern(53, "00").and(Pattern::of(bits(11..=31), 1)))
        .or(Names::Const, bits(0..=10), pattern(53, "01").and(Pattern::zeros(11..=31)))
        .or(Names::Integer, bits(0..=31), pattern(53, "10"));
    with_source_type(choices).modifier(Mods::REPEAT, 43)
}

fn address_move(name: &'static str, ty: Type, writes_its_register: Item) -> Item {
    let operands = || all![" ", rounding(), destination(), writes_its_register.clone(), ", "];
    let marked = || Implied(Src(0), |instr| instr.srcs[0].with(Mods::REPEAT), "");
    let is_marked = When(|instr| instr.srcs[0].has(Mods::REPEAT));
    let newer = all![SpeltBy(V26_1), ".u", operands(), source(), marked(), is_marked];
    all![name, both_types(ty), one_of![[newer], [operands(), source()]]]
}

/// `mova.r`, whose two numbers presumably bound the address.
fn ranged_address_move() -> Item {
    let source = operand(Src(0))
        .or(Names::Reg, bits(0..=7), pattern(53, "00").and(Pattern::zeros(8..=13)))
        .or(Names::Integer, bits(0..=13), pattern(53, "10"));
    let a0 = all![
        "a0.x",
        pattern(32, "11110100"),
        pattern(49, "1"),
        Implied(Dst(0), |_| Operand::half(Reg::A0), "")
    ];
    let bounds = all![", ", number(Slot::Offset, bits(14..=22)), ", ", number(Slot::Count, bits(23..=31))];
    let head = all![Name, both_types(Type::S16), suffix(Options::SCALAR, 43, ".u"), repeat(), flags()];
    all![head, " ", rounding(), a0, ", ", with_source_type(source), bounds, from_a8xx()]
}

/// The lowest bits of each destination and source are given.
fn parallel(opcode: crate::Opcode, kind: &str, dsts: &[u32], srcs: &[u32], unused: Pattern) -> Form {
    let fixed =
        pattern(40, kind).and(pattern(43, "0")).and(pattern(49, "0")).and(pattern(53, "00")).and(unused);
    let mut items = vec![Name, On(|gpu| gpu.has_swz), types(), fixed.into(), flags(), " ".into(), rounding()];
    for (index, &low) in dsts.iter().enumerate() {
        items.push(all![register(Dst(index), low).half_if(|instr| is_half(instr.fields.ty)), ", "]);
    }
    for (index, &low) in srcs.iter().enumerate() {
        items.push(all![if index == 0 { "" } else { ", " }, with_source_type(register(Src(index), low))]);
    }
    form(OPCODE, &[(opcode, 2)], Item::All(items))
}

fn mask_move() -> Item {
    let widths = [(0, 0, ".w32"), (1, 1, ".w64"), (2, 2, ".w96"), (3, 3, ".w128")];
    let fixed = Pattern::zeros(0..=31).and(pattern(42, "00")).and(pattern(53, "00"));
    all![
        Name,
        names(Slot::Repeat, bits(40..=41), widths),
        fixed,
        both_types(Type::U32),
        flags(),
        " ",
        destination()
    ]
}
