//! What ALU instructions compute, above all where the name misleads.

use isa::{Category, Gpu, Instr, Listing, Opcode, Operand, Reg};

use super::Meaning;

const NAN: u32 = 0x7fc0_0000;
const MINUS_ONE: u32 = u32::MAX;

fn f(value: f32) -> u32 {
    value.to_bits()
}

fn check(cases: &[(&str, &[u32], u32)]) {
    for &(text, sources, expected) in cases {
        let instr = Listing::parse(text, &Gpu::A750).unwrap().program.code.remove(0);
        let result = Meaning::of(&instr, &Gpu::A750)
            .unwrap()
            .eval(std::array::from_fn(|i| sources.get(i).copied().unwrap_or(0)));
        assert_eq!(result, expected, "{text} of {sources:x?} is {result:#x}");
    }
}

#[test]
fn just_the_known_arithmetic_has_a_meaning() {
    for &opcode in Opcode::ALL.iter().filter(|opcode| opcode.category() != Category::Move) {
        let instr = Instr::new(opcode, Default::default(), [Operand::full(Reg(0))], []);
        assert_eq!(Meaning::of(&instr, &Gpu::A750).is_some(), opcode.is_known_arithmetic(), "{opcode}");
    }
}

#[test]
fn floats() {
    let just_over_one = f(1.0 + f32::EPSILON);
    check(&[
        ("add.f r0.x, (absneg)r0.x, r0.y", &[f(2.0), f(0.5)], f(-1.5)),
        ("(sat)mul.f r0.x, r0.x, r0.y", &[f(2.0), f(3.0)], f(1.0)),
        ("(sat)add.f r0.x, r0.x, r0.y", &[NAN, 0], 0),
        ("add.f r0.x, r0.x, r0.y", &[1, 1], 0),
        ("mul.f r0.x, r0.x, r0.y", &[f(-1e-30), f(1e-10)], f(-0.0)),
        ("mul.f r0.x, r0.x, r0.y", &[f(f32::INFINITY), 0], NAN),
        ("min.f r0.x, r0.x, r0.y", &[NAN, f(3.0)], f(3.0)),
        ("max.f r0.x, r0.x, r0.y", &[0, f(-0.0)], 0),
        ("rndne.f r0.x, r0.x", &[f(2.5)], f(2.0)),
        ("cmps.f.ne r0.x, r0.x, r0.y", &[NAN, NAN], 1),
        ("cmps.f.ge r0.x, r0.x, r0.y", &[NAN, NAN], 0),
        ("mad.f32 r0.x, r0.x, r0.y, r0.z", &[just_over_one, just_over_one, f(-1.0 - 2.0 * f32::EPSILON)], 0),
        ("mad.f16 hr0.x, hr0.x, hr0.y, hr0.z", &[0x3c01, 0x3c01, 0xbc02], 0),
        ("add.f hr0.x, hr0.x, hr0.y", &[0x7bff, 0x7bff], 0x7c00),
        ("add.f hr0.x, r0.x, r0.y", &[f(1e6), 0], 0x7bff),
        ("hrsq hr0.x, hr0.x", &[0x4400], 0x3800),
    ]);
}

#[test]
fn conversions() {
    check(&[
        ("cov.f32f16 hr0.x, r0.x", &[f(1.0009)], 0x3c00),
        ("cov.f32f16 (even)hr0.x, r0.x", &[f(1.0009)], 0x3c01),
        ("cov.f32f16 (pos_infinity)hr0.x, r0.x", &[f(1.0001)], 0x3c01),
        ("cov.f32f16 (neg_infinity)hr0.x, r0.x", &[f(-1e6)], 0xfc00),
        ("cov.u32f32 r0.x, r0.x", &[MINUS_ONE], 0x4f7f_ffff),
        ("cov.f32s32 r0.x, r0.x", &[f(-1.9)], MINUS_ONE),
        ("cov.f32u32 r0.x, r0.x", &[f(-1.9)], 0),
        ("cov.u8u32 r0.x, hr0.x", &[0x12ff], MINUS_ONE),
        ("cov.s16u32 r0.x, hr0.x", &[0xffff], MINUS_ONE),
        ("cov.u16s32 r0.x, hr0.x", &[0xffff], 0xffff),
        ("mov.f32f32 r0.x, r0.x", &[1], 1),
    ]);
}

#[test]
fn integers() {
    check(&[
        ("mull.u r0.x, r0.x, r0.y", &[0x1_0002, 0x1_0003], 6),
        ("madsh.m16 r0.x, r0.x, r0.y, r0.z", &[0x1_0002, 0x5_0003, 6], 0xa_0006),
        ("mul.s24 r0.x, r0.x, r0.y", &[0x1ff_ffff, 2], MINUS_ONE - 1),
        ("mul.u24 r0.x, hr0.x, hr0.y", &[0x100, 0x100], 0x1_0000),
        ("add.s r0.x, hr0.x, hr0.y", &[0x7fff, 1], 0xffff_8000),
        ("(sat)add.s hr0.x, hr0.x, hr0.y", &[0x7fff, 1], 0x7fff),
        ("(sat)sub.u r0.x, r0.x, r0.y", &[1, 2], 0),
        ("add.u (ei)r0.x, r0.x, r0.y", &[MINUS_ONE, 3], 0x8000_0001),
        ("and.b r0.x, (neg)r0.x, r0.y", &[1, 3], 2),
        ("ashr.b hr0.x, hr0.x, hr0.y", &[0x8000, 17], 0xc000),
        ("clz.b r0.x, r0.x", &[0], MINUS_ONE),
        ("clz.s r0.x, r0.x", &[MINUS_ONE - 1], 31),
        ("bfrev.b hr0.x, hr0.x", &[1], 0x8000),
        ("sel.b32 r0.x, r0.x, r0.y, r0.z", &[7, 0, 9], 9),
        ("sad.s32 r0.x, r0.x, (neg)r0.y, r0.z", &[1, 5, 2], MINUS_ONE - 1),
        ("shlg r0.x, r0.x, r0.y, r0.z", &[4, 3, 1], 0x31),
        ("dp4acc.mixed.low r0.x, r0.x, r0.y, r0.z", &[0xff00_0002, 0xff00_0003, 300], 51),
        ("dp2acc.unsigned.high r0.x, r0.x, r0.y, r0.z", &[0x0102_0909, 0x0304_0909, 0], 11),
    ]);
}

#[test]
fn narrowing_to_a_shared_register_saturates_on_a8xx() {
    let narrowed = |gpu| {
        let instr = Listing::parse("cov.u32u16 hr48.x, r0.x", gpu).unwrap().program.code.remove(0);
        Meaning::of(&instr, gpu).unwrap().eval([0x1_0002, 0, 0])
    };
    assert_eq!([&Gpu::A750, &Gpu::A830].map(narrowed), [2, 0xffff]);
}
