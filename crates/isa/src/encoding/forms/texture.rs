//! cat5: textures, derivatives and quad shuffles.

use super::flow::cluster_size;
use super::vocabulary::*;
use crate::{IndexMode, Opcode};

const OPCODE: Bits = bits(54..=58);
const TYPE: Bits = bits(44..=46);

#[rustfmt::skip]
const OPCODES: &[(Opcode, i64)] = &[
    (Isam, 0), (Isaml, 1), (Isamm, 2), (Sam, 3), (Samb, 4), (Saml, 5), (Samgq, 6), (GetLod, 7), (Conv, 8), (Convm, 9),
    (GetSize, 10), (GetBuf, 11), (GetPos, 12), (GetInfo, 13), (Dsx, 14), (Dsy, 15), (Gather4R, 16), (Gather4G, 17),
    (Gather4B, 18), (Gather4A, 19), (Samgp0, 20), (Samgp1, 21), (Samgp2, 22), (Samgp3, 23), (DsxPp, 24), (DsyPp, 25),
    (RGetPos, 26), (RGetInfo, 27),
];

fn names_texture(instr: &Instr) -> bool {
    !matches!(instr.opcode, Dsx | Dsy | DsxPp | DsyPp | RGetPos | RGetInfo)
}

fn names_sampler(instr: &Instr) -> bool {
    names_texture(instr) && !matches!(instr.opcode, GetSize | GetBuf | GetPos | GetInfo | BlockSad | BlockSsd)
}

pub fn forms() -> Vec<Form> {
    let by_descriptors = descriptor_modes().into_iter().map(|Descriptors { mode, suffix, operands }| {
        form(
            OPCODE,
            OPCODES,
            all![
                Name,
                mode,
                sy_jp(),
                options(),
                suffix,
                one_d_or_clamp(),
                residency_or_result(),
                sources(),
                operands
            ],
        )
    });
    let image_processing =
        descriptor_modes().into_iter().map(|Descriptors { mode, suffix: naming, operands }| {
            let opcodes = [(SampleWeighted, 232), (BoxFilter, 233), (BlockSad, 234), (BlockSsd, 235)];
            let shape = all![suffix(Options::THREE_D, 48, ".3d"), suffix(Options::ARRAY, 49, ".a")];
            let head = all![Name, mode, sy_jp(), pattern(18, "0"), shape, naming];
            form(
                bit(50).then(bits(52..=58)),
                &opcodes,
                all![head, " ", result(), sources(), operands, from_a7xx()],
            )
        });
    let across_fibers = |suffix: Item| {
        all![Name, from_a6xx(), pattern(18, "0"), pattern(50, "0"), sy_jp(), suffix, " ", result(), sources()]
    };
    let quad = [(QuadBrcst, 0), (QuadHoriz, 1), (QuadVert, 2), (QuadDiag, 3)];
    let others = [
        form(OPCODE, &[(TcInv, 28)], all![Name, sy_jp()]),
        form(bits(53..=58), &[(BrcstActive, 62)], across_fibers(cluster_size(bits(19..=20)))),
        form(bits(19..=20), &quad, across_fibers(all![pattern(53, "111111")])),
    ];
    by_descriptors.chain(image_processing).chain(others).collect()
}

fn options() -> Item {
    let common = all![
        suffix(Options::THREE_D, 48, ".3d"),
        suffix(Options::ARRAY, 49, ".a"),
        suffix(Options::OFFSETS, 52, ".o")
    ];
    let by_opcode = one_of![
        [When(|instr| instr.opcode == Isam), suffix(Options::VECTOR, 50, ".v")],
        [suffix(Options::PROJECT, 53, ".p"), suffix(Options::SHADOW, 50, ".s")],
    ];
    all![common, by_opcode]
}

fn one_d_or_clamp() -> Item {
    let inverted = names(Slot::Option(Options::ONE_D), bit(18), [(0, 1, ""), (1, 0, ".1d")]);
    one_of![
        [When(|instr| instr.opcode == Isam), inverted],
        [On(|gpu| gpu.has_lod_clamp), suffix(Options::LOD_CLAMP, 18, ".clp")],
        [pattern(18, "0")]
    ]
}

/// `.rck` takes the code of the type `u8_32`, and writes a full register.
fn residency_or_result() -> Item {
    let residency = all![
        On(|gpu| gpu.has_sparse_residency),
        constant(Slot::Option(Options::RESIDENCY), 1, Pattern::of(TYPE, Type::U8In32.code())),
        Is(Slot::Type, Type::U32.code()),
        ".rck ",
        destination()
    ];
    one_of![[residency], [" ", result()]]
}

fn destination() -> Item {
    let mask = field(Slot::Wrmask, bits(40..=43), Style::Mask);
    all!["(", mask, ")", register(Dst(0), 32).half_if(|instr| instr.fields.ty.is_half())]
}

fn result() -> Item {
    // The fine derivatives have a type, but do not print it.
    let unprinted = |ty: Type| {
        let width_agrees =
            When(|instr| instr.dsts.first().is_some_and(|dst| dst.half == instr.fields.ty.is_half()));
        let is_fine_derivative = When(|instr| matches!(instr.opcode, DsxPp | DsyPp));
        all![
            is_fine_derivative,
            constant(Slot::Type, ty.code(), Pattern::of(TYPE, ty.code())),
            destination(),
            width_agrees
        ]
    };
    one_of![
        [unprinted(Type::F32)],
        [unprinted(Type::F16)],
        ["(", named::<Type>(Slot::Type, TYPE), ")", destination()]
    ]
}

fn sources() -> Item {
    let source = |low| all![", ", register(NextSrc, low).width(Width::FullBit(0))];
    let optional = |present: fn(&Instr) -> bool, absent: fn(&Instr) -> bool, low, otherwise: Item| {
        one_of![[When(present), source(low)], [When(absent), otherwise]]
    };
    fn has_first(instr: &Instr) -> bool {
        !instr.opcode.info().srcs.is_empty()
    }
    fn has_second(instr: &Instr) -> bool {
        instr.opcode.info().srcs.len() > 1
            || instr.fields.options.intersects(Options::OFFSETS | Options::LOD_CLAMP)
    }
    let element_offset =
        all![field(Slot::Offset, bits(9..=16), Style::Offset), When(|instr| instr.fields.offset != 0)];
    let no_second = one_of![
        [When(|instr| instr.opcode == Isam), pattern(53, "1"), element_offset],
        [When(|instr| instr.fields.offset == 0), Pattern::zeros(9..=16)],
    ];
    all![
        optional(has_first, |instr| !has_first(instr), 1, all![Pattern::zeros(1..=8)]),
        optional(has_second, |instr| !has_second(instr), 9, no_second),
    ]
}

/// One way of naming the texture and the sampler.
struct Descriptors {
    mode: Item,
    suffix: Item,
    operands: Item,
}

fn descriptor_modes() -> Vec<Descriptors> {
    let sampler = |bits| {
        one_of![
            [When(names_sampler), ", s#", number(Slot::Sampler, bits)],
            [When(|instr| !names_sampler(instr))]
        ]
    };
    let texture = |bits| {
        one_of![
            [When(names_texture), ", t#", number(Slot::Texture, bits)],
            [When(|instr| !names_texture(instr))]
        ]
    };
    let mode = |code: Option<i64>, index: IndexMode, a1: bool| {
        let selector =
            code.map_or(pattern(51, "0"), |code| pattern(51, "1").and(Pattern::of(bits(29..=31), code)));
        all![selector, Is(Slot::IndexMode, index.code()), Is(Slot::Option(Options::A1), a1.into())]
    };
    let slots = || all![Is(Slot::Base, Slot::NO_BASE), pattern(47, "0"), Pattern::zeros(19..=20)];
    let bindless = || all![".base", number(Slot::Base, bit(47).then(bits(19..=20)))];
    let beside_a1 = one_of![
        [On(|gpu| gpu.has_sampler_in_a1), texture(bits(21..=28))],
        [On(|gpu| !gpu.has_sampler_in_a1), sampler(bits(21..=28))]
    ];
    let by_register = |code, index, base: Item, a1| Descriptors {
        mode: mode(Some(code), index, a1),
        suffix: all![".s2en.", IndexMode::name(index), base],
        operands: all![
            ", ",
            register(NextSrc, 21).half_if(|instr| instr.fields.base.is_none()),
            if a1 { ", a1.x" } else { "" }
        ],
    };
    let by_number =
        |code, suffix, a1, operands| Descriptors { mode: mode(code, IndexMode::Imm, a1), suffix, operands };
    vec![
        by_number(None, slots(), false, all![sampler(bits(21..=24)), texture(bits(25..=31))]),
        by_number(Some(6), bindless(), false, all![sampler(bits(21..=24)), texture(bits(25..=28))]),
        by_number(Some(7), bindless(), true, all![beside_a1, ", a1.x"]),
        by_register(0, IndexMode::Uniform, slots(), false),
        by_register(4, IndexMode::NonUniform, slots(), false),
        by_register(5, IndexMode::Uniform, bindless(), false),
        by_register(2, IndexMode::NonUniform, bindless(), false),
        by_register(1, IndexMode::Uniform, bindless(), true),
        by_register(3, IndexMode::NonUniform, bindless(), true),
    ]
}
