//! Words against text, in both directions.

use ir3lab_isa::{
    Gpu, HexWord, Listing, MesaVersion, Opcode, Operand, Reg, assemble, bit_fields, decode_word, disassemble,
    parse_words,
};

fn word(hex: &str) -> u64 {
    parse_words(hex).unwrap().words[0]
}

fn refusal(text: &str, gpu: &Gpu) -> String {
    assemble(text, gpu).unwrap_err().to_string()
}

/// The words were worked out from the field positions, not taken from the encoder.
#[test]
fn each_category_has_its_word_and_text() {
    let cases = [
        (Gpu::A630, "00b00000_fffffffd", "br !p0.y, #-3"),
        (Gpu::A630, "204cc005_00012345", "mov.u32u32 r1.y, 0x12345"),
        (Gpu::A630, "201100f4_00000003", "mova a0.x, hr0.w"),
        (Gpu::A660, "200cc0c0_82800004", "movs.u32u32 r48.x, r1.x, 5"),
        (Gpu::A630, "50180001_68020004", "(sy)(nop2) add.f r0.y, r1.x, (neg)(1.0)"),
        (Gpu::A630, "47308804_00002002", "bary.f (ei)r1.x, (r)2, r0.x"),
        (Gpu::A750, "42b400f4_200100c0", "cmps.s.eq up0.x, r48.x, 1"),
        (Gpu::A630, "63828003_10084004", "mad.f32 r0.w, (neg)r1.x, r1.y, c2.x"),
        (Gpu::A630, "80d00002_00000001", "sqrt r0.z, r0.y"),
        (Gpu::A630, "a0c01708_06400009", "sam (f32)(xyz)r2.x, r1.x, s#2, t#3"),
        (Gpu::A630, "c1060bf8_02803e10", "stl.u32 l[r1.y-8], r2.x, 2"),
        (Gpu::A630, "e0a20000_00000000", "fence.l"),
    ];
    for (gpu, hex, text) in cases {
        assert_eq!(disassemble(&[word(hex)], &gpu, MesaVersion::V25_0).text.trim_end(), text);
        assert_eq!(HexWord(assemble(text, &gpu).unwrap()[0]).to_string(), hex, "{text}");
    }
}

#[test]
fn a_word_whose_text_would_not_assemble_is_shown_raw() {
    let words = assemble("add.u hr0.x, ha1.x, hr0.y", &Gpu::A630).unwrap();
    let shown = disassemble(&words, &Gpu::A630, MesaVersion::V25_0).text;
    assert_eq!(shown, "raw 0x100F542000000\t; add.u hr0.x, a1.x, hr0.y\n");
    assert_eq!(assemble(&shown, &Gpu::A630).unwrap(), words);
}

#[test]
fn newer_spellings_give_the_same_words() {
    let pairs = [
        (Gpu::A630, "mad.f32 (sat)r0.x, r1.x, r2.x, r3.x", "(sat)mad.f32 r0.x, r1.x, r2.x, r3.x"),
        (Gpu::A750, "mova1.u a1.x, 32", "mova1 a1.x, (r)32"),
        (Gpu::A630, "ldg.a.u32 r0.x, g[r1.x+(r2.x<<2)], 1", "ldg.a.u32 r0.x, g[r1.x+(r2.x)<<2], 1"),
        (
            Gpu::A630,
            "ldg.a.u32 r0.x, g[r1.x+(((r2.x<<1)+3)<<2)], 1",
            "ldg.a.u32 r0.x, g[r1.x+r2.x<<3+3<<2], 1",
        ),
        (Gpu::A630, "stg.a.u16 g[r1.x+((r2.x+1)<<1)], hr0.x, 1", "stg.a.u16 g[r1.x+(r2.x+1)<<2], hr0.x, 1"),
        (Gpu::A630, "stg.a.u8 g[r1.x+r2.x], hr0.x, 1", "stg.a.u8 g[r1.x+(r2.x)<<2], hr0.x, 1"),
        (Gpu::A630, ":0:0000:0000[00000000x_00000000x] (jp) (ss) nop // idle", "(ss)(jp)nop"),
        (Gpu::A630, "raw 0x5204CC000", "mov.u32u32 r0.x, 5"),
    ];
    for (gpu, newer, older) in pairs {
        assert_eq!(assemble(newer, &gpu).unwrap(), assemble(older, &gpu).unwrap(), "{newer}");
    }
}

#[test]
fn operands_hold_their_true_width_and_value() {
    let code = |text| Listing::parse(text, &Gpu::A660).unwrap().program.code.remove(0);
    assert_eq!(code("ldl.u16 r2.x, l[r0.x], 1").dsts[0], Operand::half(Reg(8)));
    assert_eq!(code("mul.f r0.x, r0.x, (pi)").srcs[1], Operand::imm(std::f32::consts::PI.to_bits()));
    assert_eq!(code("add.s hr0.x, hr0.x, h(-2)").srcs[1], Operand { half: true, ..Operand::imm(0xfffe) });
    assert_eq!(code("flat.b r0.x, (r)0, (r)0").nop, 3);
    assert_eq!(code("atomic.b.add.untyped.1d.u32.1.imm r1.x, r0.x, 0").srcs[2], Operand::full(Reg(5)));
}

#[test]
fn refusals_give_place_and_cause() {
    let cases = [
        ("nop\n  frob r0.x", "line 2, column 3: unknown instruction `frob`"),
        ("add.f r0.x r1.x", "line 1, column 12: expected `,`"),
        (
            "ldl.u32 r0.x, l[r0.x+5000], 1",
            "line 1, column 21: the offset is 5000, but must be from -4096 to 4095",
        ),
        ("ccinv", "line 1, column 6: a630 has no ccinv of this form; a730 has"),
        (
            "(ss)sam (f32)(x)r0.x, r0.x, s#0, t#0",
            "line 1, column 1: this has no encoding: sam has no room for (ss)",
        ),
        ("add.f r0.x, r1.x, hr2.x", "line 1, column 1: this has no encoding: its source 2 must be full"),
        (
            "mad.f32 r0.x, r1.x, c0.x, r0.x",
            "line 1, column 1: this has no encoding: its source 2 cannot be c0.x",
        ),
        ("a:\na: nop", "line 2, column 1: the label `a` is defined twice"),
        ("jump #out", "line 1, column 7: the label `out` is not defined"),
    ];
    for (text, message) in cases {
        assert_eq!(refusal(text, &Gpu::A630), message);
    }
}

#[test]
fn bit_fields_name_the_parts_of_a_word() {
    let fields = bit_fields(word("40100001_10080004"), &Gpu::A630);
    let meaning =
        |name: &str| fields.iter().find(|field| field.name == name).map(|field| field.meaning.as_str());
    let found = ["category", "opcode", "destination", "source 1", "source 2"].map(meaning);
    assert_eq!(found, ["cat2", "add.f", "r0.y", "r1.x", "c2.x"].map(Some));
    assert_eq!(
        fields.iter().map(|field| field.mask.count_ones()).sum::<u32>(),
        fields.iter().fold(0, |all, field| all | field.mask).count_ones()
    );
}

/// Words with few bits set, since most forms demand runs of zeros.
fn sparse_words() -> impl Iterator<Item = u64> {
    let mut state = 0x9e37_79b9_7f4a_7c15_u64;
    let mut next = move || {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        state
    };
    const OPCODE_BITS: u64 = 0xfff0 << 48;
    std::iter::repeat_with(move || {
        next() & (next() & next() | OPCODE_BITS) & (next() | !(u64::MAX >> (next() % 64)))
    })
}

#[test]
fn any_word_survives_disassembly_and_assembly() {
    let mut opcodes = std::collections::BTreeSet::new();
    for gpu in [&Gpu::A420, &Gpu::A530, &Gpu::A660, &Gpu::A750] {
        for word in sparse_words().take(20_000) {
            let text = disassemble(&[word], gpu, MesaVersion::V25_0).text;
            let again = assemble(&text, gpu)
                .unwrap_or_else(|error| panic!("{gpu} {}: {text}{error}", HexWord(word)))[0];
            assert_eq!(decode_word(again, gpu), decode_word(word, gpu), "{gpu} {}: {text}", HexWord(word));
            opcodes.extend(decode_word(word, gpu).map(|instr| instr.opcode));
        }
    }
    assert!(opcodes.len() > Opcode::ALL.len() * 3 / 4, "only {} opcodes were met", opcodes.len());
}

/// The words were worked out from the field positions.
#[test]
fn mesa_26_1_has_its_own_spellings_and_forms() {
    let cases = [
        (Gpu::A630, "40100401_00030002", "add.f (sat)r0.y, r0.z, r0.w"),
        (Gpu::A630, "47308804_00002002", "(nop1) bary.f (ei)r1.x, 2, r0.x"),
        (Gpu::A630, "20444001_3e800000", "mov.f32f32 r0.y, (0.25)"),
        (Gpu::A750, "204888f5_00000008", "mova1.u a1.x, 8"),
        (Gpu::A630, "c0060008_01c01009", "ldg.a.u32 r2.x, g[r0.x+(r1.x<<3)], 1"),
        (Gpu::A750, "c0160020_03800001", "ldg.k.u32 c[32], g[r0.x], 4"),
        (Gpu::A830, "00000004_00000000", "(eostsc)nop"),
        (Gpu::A830, "62008001_06fe0000", "mad.u24 r0.y, r0.x, r0.y, -2"),
        (Gpu::A830, "63808001_07010000", "mad.f32 r0.y, r0.x, r0.y, (0.5)"),
        (Gpu::A830, "c0260004_00678000", "ldc.offset0.1.imm r1.x, r0.x, 0"),
        (Gpu::A830, "c0260004_00478000", "ldc.offset0.1.imm r1.x, hr0.x, 0"),
    ];
    for (gpu, hex, text) in cases {
        assert_eq!(disassemble(&[word(hex)], &gpu, MesaVersion::V26_1).text.trim_end(), text);
        assert_eq!(HexWord(assemble(text, &gpu).unwrap()[0]).to_string(), hex, "{text}");
    }
    assert!(assemble("mad.u24 r0.y, r0.x, r0.y, -2", &Gpu::A750).is_err());
}
