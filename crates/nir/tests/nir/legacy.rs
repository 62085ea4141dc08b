//! The legacy view.

use crate::*;

#[track_caller]
fn check(text: &str, expected: &str) {
    assert_eq!(code(&print_legacy(&parsed(text))), lines(expected));
}

#[test]
fn an_old_instruction_comes_back_as_it_was() {
    let text = "decl_reg 32x4 r0[3]
                32x4 %1 = undefined
                32 %2 = undefined
                r0[1 + %2] = fmul.sat -abs(%1.wzyx), r0[2]";
    check(text, text);
}

#[test]
fn a_write_mask_packs_the_swizzles() {
    check(
        "32 %r = @decl_reg (num_components=4, bit_size=32)
         32x4 %a = undefined
         32x4 %b = fadd %a, %a.wzyx
         @store_reg (%b, %r) (wrmask=xz)",
        "decl_reg 32x4 r0
         32x4 %1 = undefined
         r0.xz = fadd %1.xz, %1.wy",
    );
}

#[test]
fn a_modifier_folds_only_where_every_use_takes_it_and_never_at_64_bits() {
    let text = "32 %0 = undefined
                32 %1 = fneg %0
                32 %2 = fadd %1, %1
                32 %3 = iadd %1, %2
                64 %4 = undefined
                64 %5 = fabs %4
                64 %6 = fadd %5, %5
                64 %7 = fsat %6";
    check(text, text);
}

#[test]
fn a_load_that_outlives_a_store_is_a_copy() {
    check(
        "32 %r = @decl_reg (num_components=1, bit_size=32)
         32 %old = @load_reg (%r)
         32 %new = imul %old, %old
         @store_reg (%new, %r)
         32 %sum = iadd %old, %old",
        "decl_reg 32 r0
         32 %1 = mov r0
         r0 = imul %1, %1
         32 %3 = iadd %1, %1",
    );
}

#[test]
fn a_handle_that_an_unknown_operation_uses_keeps_its_name() {
    let shader = parsed("32 %0 = @decl_reg (num_components=1, bit_size=32)\n@poke_reg (%0)");
    assert_eq!(print_legacy(&shader).text, print(&shader).text);
}
