//! cat6: loads, stores and atomics.

use super::vocabulary::*;
use crate::{AtomicOp, Generation, IndexMode, Opcode, Shuffle};

const OPCODE: Bits = bits(54..=58);
const TYPE: Bits = bits(49..=51);

/// The descriptor forms come first: their offset lies where the others keep the opcode.
pub fn forms() -> Vec<Form> {
    [by_descriptor(), global(), local(), to_consts(), by_slot(), others()].into_iter().flatten().collect()
}

fn cat6(opcodes: &[(Opcode, i64)], body: Item) -> Form {
    form(OPCODE, opcodes, all![body, sy_jp()])
}

fn ty() -> Item {
    all![".", named::<Type>(Slot::Type, TYPE)]
}

/// For atomics outside workgroup memory, the code of `u8` means `u64`.
fn atomic_type() -> Item {
    let row = |ty: &Type| (ty.code(), if *ty == Type::U64 { Type::U8 } else { *ty }.code(), ty.name());
    all![".", names(Slot::Type, TYPE, Type::ALL.iter().filter(|ty| **ty != Type::U8).map(row))]
}

/// A register whose width follows the type.
fn data(place: Place, low: u32) -> OperandField {
    register(place, low).half_if(|instr| instr.fields.ty.is_half())
}

/// The same, in the forms that print a half register as `r`.
fn unmarked_data(place: Place, low: u32) -> OperandField {
    data(place, low).syntax(Syntax::NoHalfMark)
}

/// Eight bits that are an immediate if `immediate_bit` is set.
fn register_or_number(place: Place, low: u32, immediate_bit: u32) -> OperandField {
    let eight = bits(low..=low + 7);
    operand(place).or(Names::Reg, eight, pattern(immediate_bit, "0")).or(
        Names::Integer,
        eight,
        pattern(immediate_bit, "1"),
    )
}

fn register_or_const(low: u32) -> OperandField {
    let eight = bits(low..=low + 7);
    operand(Src(0)).or(Names::Reg, eight, pattern(13, "0")).or(Names::Const, eight, pattern(13, "1"))
}

fn count(bits: Bits) -> Item {
    all![", ", number(Slot::Count, bits)]
}

fn load_offset() -> Item {
    field(Slot::Offset, bits(1..=13).signed(), Style::Offset)
}

fn store_offset() -> Item {
    field(Slot::Offset, bits(32..=39).then(bits(9..=13)).signed(), Style::Offset)
}

fn dims() -> Item {
    all![".", from_one(Slot::Dims, bits(9..=10), Style::Decimal(0)), "d"]
}

fn components() -> Item {
    all![".", from_one(Slot::Count, bits(12..=13), Style::Decimal(0))]
}

/// `.typed.2d.f32.4`
fn shape(ty: Item) -> Item {
    all![switch(Slot::Option(Options::TYPED), 11, ".untyped", ".typed"), dims(), ty, components()]
}

fn global() -> Vec<Form> {
    let tail = || all![count(bits(24..=26)), pattern(30, "00")];
    let load = |opcode: Opcode, fixed: Item, address: Item| {
        let fixed = all![fixed, pattern(0, "1"), pattern(23, "1"), pattern(52, "00")];
        cat6(&[(opcode, 0)], all![Name, fixed, ty(), " ", data(Dst(0), 32), ", g[", address, "]", tail()])
    };
    let store = |opcode: Opcode, fixed: Item, address: Item| {
        let fixed = all![fixed, pattern(23, "1"), pattern(40, "+"), pattern(53, "0")];
        cat6(&[(opcode, 3)], all![Name, fixed, ty(), " g[", address, "], ", data(NextSrc, 1), tail()])
    };
    let a6xx =
        |selector: Pattern| all![selector, On(|gpu| gpu.generation == Generation::A6xx), pattern(11, "0")];
    let bytes = |pointer, index, offset| {
        all![register_or_const(pointer), "+", register(Src(1), index), "+", number(Slot::Offset, offset)]
    };
    vec![
        load(Ldg, all![pattern(22, "0")], all![register(Src(0), 14), load_offset()]),
        load(LdgA, a6xx(pattern(22, "1")), all![register(Src(0), 14), "+", scaled_index(1)]),
        load(LdgA, all![pattern(22, "1"), from_a7xx()], bytes(14, 1, bits(41..=48))),
        store(Stg, all![pattern(52, "0")], all![register(Src(0), 41), store_offset()]),
        store(StgA, a6xx(pattern(52, "1")), all![register(Src(0), 41), "+", scaled_index(32)]),
        store(StgA, all![pattern(52, "1"), from_a7xx()], bytes(41, 32, bits(14..=21))),
    ]
}

/// The index of `ldg.a` and `stg.a` on a6xx. Mesa 25.0 prints it as if every element had four bytes; newer
/// versions nest it as `(((index<<shift)+offset)<<size)`, leaving out what is zero.
fn scaled_index(low: u32) -> Item {
    let index = || register(Src(1), low);
    let shift = |plus| field(Slot::Shift, bits(12..=13), Style::Decimal(plus));
    let offset = || field(Slot::Offset, bits(9..=10), Style::Offset);
    let size = || {
        one_of![
            [When(|instr| instr.fields.ty.bits() == 16), "<<1)"],
            [When(|instr| instr.fields.ty.bits() == 32), "<<2)"]
        ]
    };
    let whole_shift = one_of![
        [When(|instr| instr.fields.ty.bits() == 16), shift(1)],
        [When(|instr| instr.fields.ty.bits() == 32), shift(2)]
    ];
    let is_unshifted = || When(|instr| instr.fields.shift == 0);
    let is_byte = When(|instr| instr.fields.ty.bits() == 8);
    let newer = one_of![
        ["(", index(), "<<", whole_shift, ")", When(|instr| instr.fields.offset == 0)],
        ["((", index(), offset(), ")", size(), is_unshifted()],
        ["(((", index(), "<<", shift(0), ")", offset(), ")", size()],
        [is_byte, index(), offset(), is_unshifted()],
    ];
    let older = one_of![
        [constant(Slot::Shift, 0, Pattern::zeros(12..=13)), "(", index(), offset(), ")<<2"],
        [index(), "<<", shift(2), offset(), "<<2"],
    ];
    one_of![[SpeltBy(V25_0), older.clone()], [SpeltBy(V26_1), newer], [older]]
}

fn local() -> Vec<Form> {
    let load = |opcodes: &[_], dst: OperandField, space: &'static str| {
        let address = all![space, register(Src(0), 14), load_offset(), "]"];
        cat6(
            opcodes,
            all![
                Name,
                pattern(0, "1"),
                pattern(23, "1"),
                ty(),
                " ",
                dst,
                ", ",
                address,
                count(bits(24..=31))
            ],
        )
    };
    let store = |opcodes: &[_], space: &'static str| {
        let address = all![space, register(Src(0), 41), store_offset(), "]"];
        let data = unmarked_data(Src(1), 1);
        cat6(
            opcodes,
            all![
                Name,
                pattern(23, "1"),
                pattern(40, "1"),
                ty(),
                " ",
                address,
                ", ",
                data,
                count(bits(24..=31))
            ],
        )
    };
    let varying = all![" ", unmarked_data(Dst(0), 32), ", l[", number(Slot::Offset, bits(1..=13)), "]"];
    vec![
        load(&[(Ldl, 1), (Ldlw, 10)], unmarked_data(Dst(0), 32), "l["),
        load(&[(Ldp, 2)], data(Dst(0), 32), "p["),
        store(&[(Stl, 4), (Stlw, 11)], "l["),
        store(&[(Stp, 5)], "p["),
        cat6(
            &[(Ldlv, 31)],
            all![Name, pattern(0, "0"), pattern(14, "1100000000"), ty(), varying, count(bits(24..=31))],
        ),
    ]
}

fn to_consts() -> Vec<Form> {
    let position = || {
        let a1 = |on: bool| constant(Slot::Option(Options::A1), on.into(), Pattern::of(bit(40), on.into()));
        let offset = field(Slot::ConstDst, bits(32..=39), Style::Offset);
        all![
            " c[",
            one_of![[a1(true), "a1.x", offset], [a1(false), number(Slot::ConstDst, bits(32..=39))]],
            "], "
        ]
    };
    let ldg_k = all![Name, from_a6xx(), pattern(0, "1"), pattern(22, "0"), pattern(52, "01"), ty()];
    // The hardware takes the count as a number, even if bit 23 says that it is a register.
    let vec4_count = all![pattern(23, "+"), from_one(Slot::Count, bits(24..=31), Style::Decimal(0))];
    let stc = all![Name, from_a6xx(), pattern(14, "1000000000"), ty()];
    let stsc = all![Name, from_a7xx(), pattern(22, "11"), pattern(40, "0"), pattern(52, "00"), ty()];
    let far_position = all![" c[", number(Slot::ConstDst, bits(32..=39).then(bits(9..=13))), "], "];
    vec![
        cat6(
            &[(LdgK, 0)],
            all![ldg_k, position(), "g[", register(Src(0), 14), load_offset(), "], ", vec4_count],
        ),
        cat6(&[(Stc, 28)], all![stc, position(), unmarked_data(Src(0), 1), count(bits(24..=26))]),
        cat6(
            &[(Stsc, 29)],
            all![stsc, far_position, number(Slot::Offset, bits(1..=8)), count(bits(24..=31))],
        ),
    ]
}

/// SSBOs and images before a6xx, and the atomics that share their layout.
fn by_slot() -> Vec<Form> {
    let slot = || all!["g[", register_or_number(Src(0), 41, 53), "]"];
    let dst = || all![" ", unmarked_data(Dst(0), 32), ", "];
    let pair = |first| {
        all![register_or_number(Src(first), 14, 22), ", ", register_or_number(Src(first + 1), 24, 23)]
    };
    let by_generation = |a4xx, a5xx| {
        one_of![
            [On(|gpu| gpu.generation < Generation::A5xx), pattern(0, a4xx)],
            [On(|gpu| gpu.generation == Generation::A5xx), pattern(0, a5xx)],
        ]
    };
    let load = |fixed: Item| all![Name, fixed, shape(ty()), dst(), slot(), ", ", pair(1)];
    let stored = all![
        unmarked_data(Src(1), 1),
        ", ",
        register_or_number(Src(2), 24, 23),
        ", ",
        register_or_number(Src(3), 32, 40)
    ];
    let atomic = |opcode, body: Item| {
        form(
            bit(58),
            &[(opcode, 1)],
            all![Name, ".", named::<AtomicOp>(Slot::Atomic, bits(54..=57)), body, sy_jp()],
        )
    };
    let no_slot = |global| all![pattern(0, "000000001"), Pattern::zeros(41..=48), pattern(52, global)];
    let local_address =
        all!["l[", register_or_number(Src(0), 14, 22), "], ", register_or_number(Src(1), 24, 23)];
    let slot_atomic = all![by_generation("0", "1"), pattern(52, "1"), shape(atomic_type()), ".g"];
    let resinfo = all![Name, Pattern::zeros(14..=23), pattern(40, "0"), ty(), dims()];
    vec![
        cat6(&[(Ldgb, 27)], load(by_generation("1", "x"))),
        cat6(&[(Ldib, 6)], load(all![before_a6xx(), pattern(0, "1")])),
        cat6(
            &[(Stgb, 28), (Stib, 29)],
            all![Name, by_generation("0", "1"), shape(ty()), " ", slot(), ", ", stored],
        ),
        cat6(&[(ResInfo, 15)], all![resinfo, " ", register(Dst(0), 32), ", ", slot()]),
        atomic(AtomicL, all![no_slot("00"), shape(ty()), ".l", dst(), local_address]),
        atomic(AtomicG, all![from_a6xx(), no_slot("01"), shape(atomic_type()), ".g", dst(), pair(0)]),
        atomic(AtomicS, all![slot_atomic, dst(), slot(), ", ", pair(1), ", ", register(Src(3), 1)]),
    ]
}

/// The layout that a6xx added, whose opcode is in the low word.
fn by_descriptor() -> Vec<Form> {
    let new = |opcode_bits, opcodes: &[_], body: Item| {
        form(opcode_bits, opcodes, all![body, from_a6xx(), pattern(40, "0"), sy_jp()])
    };
    let of = |opcodes: &[_], body| new(bits(14..=19), opcodes, body);
    let no_offset = || Pattern::zeros(54..=58).and(Pattern::zeros(4..=5));
    let offset = field(Slot::Offset, bits(54..=58).then(bits(4..=5)), Style::Offset);
    let offset = one_of![
        [offset, When(|instr| instr.fields.offset != 0), pattern(23, "1")],
        [constant(Slot::Offset, 0, no_offset())],
    ];
    let access = |data: OperandField, ty: Item| {
        let head = all![Name, pattern(20, "110"), pattern(52, "10"), shape(ty), index_mode()];
        all![head, " ", data, ", ", register(Src(1), 24), offset.clone(), descriptor()]
    };
    let load_type = all![ty(), suffix(Options::RESIDENCY, 40, ".rck")];
    let atomic_head = all![
        Name,
        ".",
        named::<AtomicOp>(Slot::Atomic, bits(14..=17)),
        pattern(20, "0110"),
        pattern(52, "11")
    ];
    let atomic_operands = all![" ", unmarked_data(Dst(0), 32), ", ", register(Src(1), 24), descriptor()];
    let atomic_data =
        Implied(Src(2), data_after_result, "its data must be in the registers after its result");
    let query = all![Name, pattern(20, "0110"), pattern(53, "1"), no_offset(), shape(ty()), index_mode()];
    let ubo = |kind| all![pattern(22, "1"), pattern(49, "11"), pattern(52, kind), no_offset()];
    let before_a8xx = || On(|gpu| gpu.generation < Generation::A8xx);
    let vec4 = || {
        let address = register_or_number(Src(1), 24, 23);
        let address = one_of![
            [before_a8xx(), ", ", address.clone()],
            [from_a8xx(), ", ", address.clone(), pattern(21, "1")],
            [from_a8xx(), ", ", address.half_if(|_| true), pattern(21, "0")],
        ];
        all![address, descriptor()]
    };
    let first_component =
        all![suffix(Options::SCALAR, 11, ".u"), ".offset", number(Slot::Offset, bits(9..=10))];
    let vec4_count = from_one(Slot::Count, bits(32..=39), Style::Decimal(0));
    let id = |fixed| {
        all![Name, pattern(20, fixed), pattern(53, "1"), no_offset(), ty(), " ", unmarked_data(Dst(0), 32)]
    };
    vec![
        form(bits(14..=19), &[(LdibB, 6)], all![access(data(Dst(0), 32), load_type), from_a6xx(), sy_jp()]),
        of(&[(StibB, 29)], all![pattern(0, "0"), access(data(Src(2), 32), ty())]),
        new(
            bits(18..=19),
            &[(AtomicB, 1)],
            all![atomic_head, no_offset(), shape(atomic_type()), index_mode(), atomic_operands, atomic_data],
        ),
        of(&[(ResBase, 12), (ResInfoB, 15)], all![query, " ", register(Dst(0), 32), descriptor()]),
        of(
            &[(Ldc, 30)],
            all![
                Name,
                ubo("10"),
                first_component,
                components(),
                index_mode(),
                " ",
                register(Dst(0), 32),
                vec4()
            ],
        ),
        of(&[(LdcK, 30)], all!["ldc.", ubo("11"), vec4_count, ".k", index_mode(), " c[a1.x]", vec4()]),
        of(&[(GetSpId, 36), (GetWId, 37)], id("x1xx")),
        of(&[(GetFiberId, 38)], id("11xx")),
    ]
}

fn data_after_result(instr: &Instr) -> Operand {
    let result = instr.dsts.first().and_then(|dst| dst.reg()).unwrap_or(Reg::NONE);
    Operand::full(Reg(result.0.saturating_add(instr.dst_mask().count_ones() as u16)))
}

/// `.uniform.base2`
fn index_mode() -> Item {
    let bindless = all![pattern(8, "1"), ".base", number(Slot::Base, bits(1..=3))];
    let slot = constant(Slot::Base, Slot::NO_BASE, pattern(8, "0"));
    all![".", named::<IndexMode>(Slot::IndexMode, bits(6..=7)), one_of![[bindless], [slot]]]
}

fn descriptor() -> Item {
    let number = operand(Src(0)).or(Names::Integer, bits(41..=48), Pattern::default());
    let index = one_of![
        [When(|instr| instr.fields.index_mode == IndexMode::Imm), number],
        [When(|instr| instr.fields.index_mode != IndexMode::Imm), register(Src(0), 41)],
    ];
    all![", ", index]
}

fn others() -> Vec<Form> {
    let mode = named::<Shuffle>(Slot::Shuffle, bits(45..=47));
    let shuffle =
        all![Name, from_a6xx(), pattern(0, "0"), Pattern::zeros(9..=22), pattern(52, "10"), ".", mode, ty()];
    let ray = all![
        Name,
        from_a7xx(),
        pattern(0, "1"),
        " ",
        register(Dst(0), 32),
        ", [",
        register_or_const(14),
        "], "
    ];
    vec![
        cat6(
            &[(Shfl, 27)],
            all![
                shuffle,
                " ",
                data(Dst(0), 32),
                ", ",
                data(Src(0), 1),
                ", ",
                register_or_number(Src(1), 24, 23)
            ],
        ),
        cat6(
            &[(RayIntersection, 14)],
            all![ray, register(Src(1), 1), ", ", register(Src(2), 24), ", ", register(Src(3), 41)],
        ),
    ]
}
