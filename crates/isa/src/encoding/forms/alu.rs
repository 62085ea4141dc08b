//! cat2, cat3 and cat4: arithmetic.

use super::vocabulary::*;
use crate::{Cond, Kind};

const OPCODE: Bits = bits(53..=58);
const FULL: Width = Width::FullBit(52);

#[rustfmt::skip]
const ONE_SOURCE: &[(crate::Opcode, i64)] = &[
    (SignF, 4), (AbsNegF, 6), (FloorF, 9), (CeilF, 10), (RndNeF, 11), (RndAzF, 12), (TruncF, 13), (AbsNegS, 26),
    (NotB, 30), (BfRevB, 51), (ClzS, 52), (ClzB, 53), (SetRm, 60), (CbitsB, 61),
];

#[rustfmt::skip]
const TWO_SOURCES: &[(crate::Opcode, i64)] = &[
    (AddF, 0), (MinF, 1), (MaxF, 2), (MulF, 3), (AddU, 16), (AddS, 17), (SubU, 18), (SubS, 19), (MinU, 22),
    (MinS, 23), (MaxU, 24), (MaxS, 25), (AndB, 28), (OrB, 29), (XorB, 31), (MulU24, 48), (MulS24, 49), (MullU, 50),
    (ShlB, 54), (ShrB, 55), (AshrB, 56), (MgenB, 58), (GetBitB, 59), (Shb, 62), (Msad, 63),
];

#[rustfmt::skip]
const THREE_SOURCES: &[(crate::Opcode, i64)] = &[
    (MadU16, 0), (MadShU16, 1), (MadS16, 2), (MadShM16, 3), (MadU24, 4), (MadS24, 5), (MadF16, 6), (MadF32, 7),
    (SelB16, 8), (SelB32, 9), (SelS16, 10), (SelS32, 11), (SelF16, 12), (SelF32, 13), (SadS16, 14), (SadS32, 15),
];

pub fn cat2() -> Vec<Form> {
    let cat2 = |opcodes: &[_], suffix: Item, more: Item| {
        let flags = all![flags(), flag(Flags::SAT, 42), repeat_or_nop(51)];
        let ei = switch(Slot::Flag(Flags::EI), 47, "", "(ei)");
        form(
            OPCODE,
            opcodes,
            all![
                Name,
                suffix,
                flags,
                " ",
                newer_sat(),
                ei,
                cat2_destination(),
                ", ",
                any_source(0, 0, 43),
                more
            ],
        )
    };
    let second = || all![", ", any_source(1, 16, 51)];
    let comparisons = [(CmpsF, 5), (CmpvF, 7), (CmpsU, 20), (CmpsS, 21), (CmpvU, 33), (CmpvS, 34)];
    let scaled = [(MulFMul2, 35), (AddFMul2, 36), (MulFDiv2, 37), (AddFDiv2, 38)];
    vec![
        cat2(TWO_SOURCES, all![], second()),
        cat2(ONE_SOURCE, all![], all![]),
        cat2(&comparisons, all![".", named::<Cond>(Slot::Cond, bits(48..=50))], second()),
        cat2(&scaled, all![".", named::<Cond>(Slot::Cond, bits(48..=50)), from_a7xx()], second()),
        cat2(&[(BaryF, 57)], all![pattern(50, "0")], second()),
        cat2(&[(FlatB, 57)], all![pattern(50, "1"), from_a6xx()], second()),
    ]
}

pub fn cat4() -> Vec<Form> {
    let opcodes = [
        (Rcp, 0),
        (Rsq, 1),
        (Log2, 2),
        (Exp2, 3),
        (Sin, 4),
        (Cos, 5),
        (Sqrt, 6),
        (HRsq, 9),
        (HLog2, 10),
        (HExp2, 11),
    ];
    let operands = all![" ", destination(FULL), ", ", any_source(0, 0, 43)];
    vec![form(OPCODE, &opcodes, all![Name, flags(), flag(Flags::SAT, 42), repeat(), operands])]
}

pub fn cat3() -> Vec<Form> {
    let cat3 =
        |opcodes: &[_], body: Item| form(bits(55..=58), opcodes, all![flags(), repeat_or_nop(15), body]);
    let shift_logic = [(Shrm, 8), (Shlm, 9), (Shrg, 10), (Shlg, 11), (Andg, 12)];
    let by_opcode = Width::HalfIf(|instr| {
        matches!(
            instr.opcode,
            MadU16 | MadS16 | MadF16 | MadF16Mul2 | MadF16Div2 | SelB16 | SelS16 | SelF16 | SadS16
        )
    });
    let negatable = |[a, b, c]: [OperandField; 3]| {
        let neg = |source: OperandField, position| source.modifier(Mods::NEG, position);
        all![destination(a.width), ", ", neg(a, 14), ", ", neg(b, 30), ", ", neg(c, 31)]
    };
    let with_consts = |selector| {
        let [a, b, c] = three_sources(by_opcode, Names::Const, Names::Const);
        let sources = one_of![
            [negatable([a.clone(), b.clone(), c.clone()])],
            [negatable([or_small_immediate(a, 0), b, or_small_immediate(c, 16)]), from_a8xx()],
        ];
        all![Name, pattern(13, selector), flag(Flags::SAT, 42), " ", newer_sat(), sources]
    };
    let scaled = [(MadF16Mul2, 4), (MadF32Mul2, 5), (MadF16Div2, 6), (MadF32Div2, 7)];
    vec![
        cat3(THREE_SOURCES, with_consts("0")),
        cat3(&scaled, all![with_consts("1"), from_a7xx()]),
        cat3(
            &shift_logic,
            all![
                Name,
                pattern(13, "1"),
                On(|gpu| gpu.has_shift_logic),
                " ",
                negatable(three_sources(Width::FullBit(42), Names::Integer, Names::Integer))
            ],
        ),
        cat3(&[(Dp2Acc, 13)], dot_product("0")),
        cat3(&[(Dp4Acc, 13)], dot_product("1")),
        cat3(&[(Wmm, 14)], matrix_product("0")),
        cat3(&[(WmmAccu, 14)], matrix_product("1")),
    ]
}

fn flags() -> Item {
    all![sy_ss_jp(), flag(Flags::UL, 45)]
}

/// Mesa 26.1 has `(sat)` before the destination, and not among the flags.
fn newer_sat() -> Item {
    one_of![[SpeltBy(V26_1), switch(Slot::Flag(Flags::SAT), 42, "", "(sat)")], []]
}

fn repeat() -> Item {
    field(Slot::Repeat, bits(40..=41), Style::Silent)
}

/// Without a repeat count, the `(r)` bits of the first two sources count idle slots.
fn repeat_or_nop(second_bit: u32) -> Item {
    let nop = field(Slot::Nop, bit(43).then(bit(second_bit)), Style::Silent);
    all![repeat(), one_of![[When(|instr| instr.repeat == 0), nop], []]]
}

fn destination(source_width: Width) -> OperandField {
    register(Dst(0), 32).width(source_width).converted_by(46)
}

/// Where `up0` exists, it takes the numbers of the address registers.
fn cat2_destination() -> Item {
    let up0 = operand(Dst(0)).or(Names::UniformPredicate, bits(32..=33), pattern(34, "111101"));
    let is_up0 = When(|instr| instr.dsts.first().is_none_or(|dst| dst.has(Mods::UNIFORM)));
    one_of![[is_up0, On(|gpu| gpu.has_scalar_predicates), up0], [destination(FULL)]]
}

/// Sixteen bits from `low` up, which can name anything.
fn any_source(index: usize, low: u32, repeat_bit: u32) -> Item {
    let locations = operand(Src(index))
        .or_dying_register(low, pattern(low + 11, "000"))
        .or_relative(low, pattern(low + 11, "001"))
        .or(Names::Const, bits(low..=low + 10), pattern(low + 11, "x10"))
        .modifier(Mods::NEG, low + 14)
        .modifier(Mods::ABS, low + 15)
        .modifier(Mods::REPEAT, repeat_bit)
        .width(FULL)
        .syntax(Syntax::Alu);
    let integer = |source: OperandField| {
        source.or(Names::Integer, bits(low..=low + 10).signed(), pattern(low + 11, "100"))
    };
    let table = |source: OperandField| {
        let index = bits(low..=low + 9);
        source.or(Names::TableFloat, index, pattern(low + 10, "1010")).or(
            Names::TableHalf,
            index,
            pattern(low + 10, "1011"),
        )
    };
    // Zero has both encodings; each opcode prefers its own kind.
    one_of![
        [When(|instr| instr.opcode.kind() == Kind::Float), integer(table(locations.clone()))],
        [When(|instr| instr.opcode.kind() != Kind::Float), table(integer(locations))],
    ]
}

/// The first and third source each hold a const or an integer, never both.
fn three_sources(width: Width, first: Names, third: Names) -> [OperandField; 3] {
    let outer = |index, low: u32, constant, repeat_bit| {
        let locations = operand(Src(index))
            .or_dying_register(low, pattern(low + 11, "00"))
            .or_relative(low, pattern(low + 11, "01"));
        match constant {
            Names::Const => locations.or(constant, bits(low..=low + 10), pattern(low + 11, "10")),
            _ => locations.or(constant, bits(low..=low + 11), pattern(low + 12, "1")),
        }
        .modifier(Mods::REPEAT, repeat_bit)
    };
    [outer(0, 0, first, 43), register(Src(1), 47).modifier(Mods::REPEAT, 15), outer(2, 16, third, 29)]
        .map(|source| source.width(width).syntax(Syntax::ThreeSource))
}

/// From a8xx on, a source that can be a const can also be an entry of the float table, or a signed byte.
fn or_small_immediate(source: OperandField, low: u32) -> OperandField {
    let index = bits(low..=low + 3);
    source
        .or(Names::Integer, bits(low..=low + 7).signed(), pattern(low + 8, "00110"))
        .or(Names::TableFloat, index, pattern(low + 4, "001110000"))
        .or(Names::TableHalf, index, pattern(low + 4, "001111000"))
}

fn dot_product(four_bytes: &str) -> Item {
    let [a, b, c] = three_sources(Width::HalfIf(|_| false), Names::Const, Names::Const);
    let sign = switch(Slot::Option(Options::MIXED), 14, ".unsigned", ".mixed");
    let half = switch(Slot::Option(Options::HIGH), 30, ".low", ".high");
    let name = one_of![[SpeltBy(V25_0), When(|instr| instr.nop == 0), "(nop) ", Name], [Name]];
    let head =
        all![from_a6xx(), pattern(13, "1"), pattern(46, four_bytes), flag(Flags::SAT, 42), name, sign, half];
    all![head, " ", newer_sat(), register(Dst(0), 32), ", ", a, ", ", b, ", ", c.modifier(Mods::NEG, 31)]
}

fn matrix_product(accumulates: &str) -> Item {
    let [a, b, c] = three_sources(Width::FullBit(31), Names::Const, Names::Integer);
    let head = all![Name, from_a6xx(), pattern(13, "1"), pattern(42, accumulates)];
    let dst = register(Dst(0), 32).width(Width::FullBit(46));
    all![head, " ", dst, ", ", a.modifier(Mods::NEG, 14), ", ", b.modifier(Mods::NEG, 30), ", ", c]
}
