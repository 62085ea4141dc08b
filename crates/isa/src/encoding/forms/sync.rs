//! cat7: barriers, caches and aliases.

use super::vocabulary::*;

/// Mesa 25.0 sets this bit in every alias; newer versions leave it clear.
pub const ALIAS_SPARE_BIT: u32 = 54;

pub fn forms() -> Vec<Form> {
    let cat7 = |opcodes: &[_], rest: Item| form(bits(55..=58), opcodes, all![Name, sy_ss_jp(), rest]);
    let scope = all![
        pattern(49, "1"),
        suffix(Options::GLOBAL, 54, ".g"),
        suffix(Options::LOCAL, 53, ".l"),
        suffix(Options::READ, 52, ".r"),
        suffix(Options::WRITE, 51, ".w"),
    ];
    let extent = |short, long| switch(Slot::Option(Options::LONG), 51, short, long);
    let table_entry = || {
        let name = register(Dst(0), 32).half_if(|instr| instr.fields.ty.is_half());
        all![from_one(Slot::Count, bits(40..=43), Style::Decimal(-1)), " ", name]
    };
    let render_target =
        all!["0 rt", field(Slot::Offset, bits(32..=36), Style::Component), Pattern::zeros(37..=39)];
    vec![
        cat7(&[(Bar, 0), (Fence, 1)], scope),
        cat7(&[(Sleep, 2)], extent(".s", ".l")),
        cat7(&[(IcInv, 3)], all![]),
        cat7(&[(DcCln, 4), (DcInv, 5), (DcFlu, 6)], all![pattern(52, "0"), extent(".shr", ".all")]),
        cat7(&[(CcInv, 5)], all![from_a7xx(), pattern(49, "1010x1")]),
        cat7(&[(Lock, 7)], all![from_a7xx(), pattern(45, "1000010000")]),
        cat7(&[(Unlock, 7)], all![from_a7xx(), pattern(45, "1001010000")]),
        cat7(&[(AliasTex, 8)], alias("0x0", table_entry())),
        cat7(&[(AliasRt, 8)], alias("0x1", render_target)),
        cat7(&[(AliasMem, 8)], alias("1xx", table_entry())),
    ]
}

fn alias(scope: &str, destination: Item) -> Item {
    let types =
        [(Type::F16, 0, ".f16"), (Type::U16, 1, ".b16"), (Type::F32, 2, ".f32"), (Type::U32, 3, ".b32")];
    let ty = names(Slot::Type, bit(48).then(bit(50)), types.map(|(ty, code, text)| (ty.code(), code, text)));
    let source = operand(Src(0))
        .or(Names::Reg, bits(0..=7), pattern(51, "00").and(Pattern::zeros(8..=31)))
        .or(Names::Const, bits(0..=10), pattern(51, "01").and(Pattern::zeros(11..=31)))
        .or(Names::Integer, bits(0..=31), pattern(51, "10"))
        .half_if(|instr| instr.fields.ty.is_half())
        .syntax(Syntax::Alias);
    all![from_a7xx(), pattern(47, scope), pattern(ALIAS_SPARE_BIT, "+"), ty, ".", destination, ", ", source]
}
