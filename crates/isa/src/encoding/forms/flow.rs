//! cat0: flow control.

use super::vocabulary::*;

pub fn forms() -> Vec<Form> {
    let opcode = bits(55..=58).then(bit(49));
    let cat0 =
        |opcodes: &[_], rest: Item| form(opcode, opcodes, all![Name, sy_ss_jp(), flag(Flags::EQ, 48), rest]);
    let target = || all![" #", field(Slot::Target, bits(0..=31).signed(), Style::Target)];
    let branch = |opcode, kind, rest: Item| cat0(&[(opcode, 1)], all![pattern(37, kind), rest, target()]);
    let on_one = |opcode, kind| branch(opcode, kind, all![" ", predicate(0, 52), ","]);
    let on_two =
        |opcode, kind| branch(opcode, kind, all![" ", predicate(0, 52), ", ", predicate(1, 45), ","]);
    let no_operands = || {
        let repeat = field(Slot::Repeat, bits(40..=42), Style::Silent);
        all![repeat, Pattern::zeros(37..=39), Pattern::zeros(45..=47), Pattern::zeros(52..=54)]
    };
    let p0x = Implied(Src(0), |_| Operand::full(Reg::P0), "predication reads only p0.x");
    let plain = [
        (Ret, 4),
        (End, 6),
        (Emit, 7),
        (Cut, 8),
        (ChMask, 9),
        (ChSh, 10),
        (FlowRev, 11),
        (Shpe, 24),
        (PredE, 31),
    ];
    vec![
        cat0(
            &[(Nop, 0)],
            all![no_operands(), flag(Flags::EOLM, 32), flag(Flags::EOGM, 33), flag(Flags::EOSTSC, 34)],
        ),
        cat0(&plain, no_operands()),
        cat0(&[(PredT, 29), (PredF, 30)], all![no_operands(), p0x]),
        cat0(&[(Kill, 5)], all![Pattern::zeros(32..=39), Pattern::zeros(45..=47), " ", predicate(0, 52)]),
        cat0(&[(Jump, 2), (Call, 3), (Bkt, 16), (GetOne, 21), (Shps, 23)], target()),
        cat0(&[(GetLast, 20)], all![from_a6xx(), cluster_size(bits(52..=54)), target()]),
        on_one(Br, "000"),
        on_two(Brao, "001"),
        on_two(Braa, "010"),
        branch(Brac, "011", all![".", number(Slot::Count, bits(32..=36))]),
        on_one(Bany, "100"),
        on_one(Ball, "101"),
    ]
}

/// An inverting bit at `low`, and a component of `p0` above it.
fn predicate(index: usize, low: u32) -> OperandField {
    let component = bits(low + 1..=low + 2);
    operand(Src(index))
        .or(Names::Predicate, component, Pattern::default())
        .modifier(Mods::NEG, low)
        .syntax(Syntax::Predicate)
}

pub fn cluster_size(bits: Bits) -> Item {
    let sizes = [".w2", ".w4", ".w8", ".w16", ".w32", ".w64", ".w128", ".w256"];
    names(Slot::Count, bits, (0..).zip(sizes).map(|(code, text)| (2 << code, code, text)))
}
