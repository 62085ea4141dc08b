//! The rule engine and the builder, on which passes are written.

use ir3lab_nir::passes::*;

use crate::*;

#[track_caller]
fn check(pass: impl FnOnce(&mut Function) -> bool, text: &str, expected: &str) {
    let mut shader = parsed(text);
    pass(shader.entry_mut());
    validate(&shader).unwrap();
    assert_eq!(code(&print(&shader)), lines(expected));
}

#[test]
fn rules_commute_count_uses_and_spare_exact_instructions() {
    let rules = Rules::new(&["fadd(fmul@once(a, b), c) ~> ffma(a, b, c)"]);
    let fuses = |sum: &str| {
        rules.apply(parsed(&format!("32 %a = undefined\n32 %p = fmul %a, %a\n32 %s = {sum}")).entry_mut())
    };
    assert_eq!(
        ["fadd %p, %a", "fadd %a, %p", "fadd %p, %p", "fadd! %p, %a"].map(fuses),
        [true, true, false, false]
    );
}

#[test]
fn the_builder_leaves_out_what_does_nothing() {
    let build = |func: &mut Function| {
        let x = func.values().next().unwrap();
        func.build(Cursor::End, |b| {
            let same = [
                b.iadd_imm(x, 0),
                b.imul_imm(x, 1),
                b.u2u(x, 32),
                b.swizzle(x, &[0, 1]),
                b.bitcast_vector(x, 32),
            ];
            assert_eq!(same, [x; 5]);
            b.imul_imm(x.channel(1), 8);
            b.pack_bits(x);
        });
        true
    };
    check(
        build,
        "32x2 %x = undefined",
        "32x2 %0 = undefined
         32 %1 = load_const (0x00000003)
         32 %2 = ishl %0.y, %1 (0x3)
         64 %3 = pack_64_2x32_split %0.x, %0.y",
    );
}
