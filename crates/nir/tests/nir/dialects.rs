//! Each era's text gives the same IR.

use crate::*;

#[track_caller]
fn check(old: &str, expected: &str) {
    let printed = print(&parsed(old));
    assert_eq!(code(&printed), lines(expected));
    assert_eq!(print(&parsed(&printed.text)).text, printed.text);
}

#[test]
fn the_examples_print_to_a_fixed_point_with_all_their_instructions() {
    for text in examples().into_iter().flat_map(<[String; 2]>::from) {
        let printed = print(&parsed(&text)).text;
        let count =
            |text: &str| text.lines().filter(|line| line.contains('%') && !line.contains("if ")).count();
        assert_eq!(count(&printed), count(&text));
        assert_eq!(print(&parsed(&printed)).text, printed);
    }
}

#[test]
fn a_printed_line_leads_back_to_the_paste() {
    let shader = parsed("\n\n32 %a = undefined\n\n  32 %b = fneg %a");
    let printed = print(&shader);
    let line = printed.line_of(shader.entry_point, shader.entry().values().last().unwrap()).unwrap() as usize;
    assert!(printed.text.lines().nth(line - 1).unwrap().ends_with("fneg %0"));
    assert_eq!(printed.origins[line - 1], Origin::at(5, 11));
}

#[test]
fn masked_swizzles_are_packed_and_modifiers_follow_the_type() {
    check(
        "decl_reg vec4 32 r0
         vec4 32 ssa_1 = undefined
         r0.yw = fadd.sat -ssa_1.xy, abs(ssa_1.zw)
         vec1 32 ssa_2 = imov -r0.y",
        "32 %0 = @decl_reg (num_components=4, num_array_elems=0, bit_size=32, divergent=1)
         32x4 %1 = undefined
         32x2 %2 = fneg %1.xy
         32x2 %3 = fabs %1.zw
         32x2 %4 = fadd %2, %3
         32x2 %5 = fsat %4
         32x4 %6 = mov %5.xxyy
         @store_reg (%6, %0) (base=0, wrmask=yw, legacy_fsat=0)
         32x4 %7 = @load_reg (%0) (base=0, legacy_fabs=0, legacy_fneg=0)
         32 %8 = ineg %7.y
         32 %9 = mov %8",
    );
}

#[test]
fn wide_booleans_are_narrowed() {
    check(
        "vec1 32 ssa_0 = undefined
         vec1 32 ssa_1 = fne32 ssa_0, ssa_0
         intrinsic discard_if (ssa_1) ()",
        "32 %0 = undefined
         1 %1 = fneu %0, %0
         32 %2 = b2b32 %1
         1 %3 = b2b1 %2
         @terminate_if (%3)",
    );
}

#[test]
fn renamed_operations_get_todays_names() {
    check(
        "vec1 64 ssa_0 = load_const (0x               5 /* 0.000000 */)
         vec1 32 ssa_1 = u2u32 ssa_0
         vec1 32 ssa_2 = fddx_fine ssa_1
         vec1 32 ssa_3 = intrinsic shared_atomic_comp_swap (ssa_1, ssa_1, ssa_2) (4) /* base=4 */
         intrinsic barrier () ()
         32 %4 = ffma_weak ssa_1, ssa_2, ssa_3 // exact",
        "64 %0 = load_const (0x0000000000000005)
         32 %1 = u2u32 %0 (0x5)
         32 %2 = @ddx_fine (%1)
         32 %3 = @shared_atomic_swap (%1, %1, %2) (base=4, atomic_op=cmpxchg)
         @barrier (execution_scope=WORKGROUP, memory_scope=WORKGROUP, mem_semantics=ACQ|REL, mem_modes=shared)
         32 %4 = ffma! %1, %2, %3",
    );
}

#[test]
fn a_slot_is_found_by_name_number_or_driver_location() {
    for indices in [
        "(base=3, io location=VERT_ATTRIB_GENERIC1 slots=1)",
        "(base=0, dest_type=float32 /*160*/, io location=16 slots=1 /*144*/)",
        "(0, 0, 160, 145) /* base=0 */ /* component=0 */ /* dest_type=float32 */ /* location=17 slots=1 */",
        "() (3, 0) /* base=3 */ /* component=0 */",
    ] {
        let shader = parsed(&format!(
            "shader: MESA_SHADER_VERTEX
             decl_var shader_in INTERP_MODE_NONE vec4 a (VERT_ATTRIB_GENERIC1, 3, 0)
             vec1 32 ssa_0 = undefined
             vec4 32 ssa_1 = intrinsic load_input (ssa_0) {indices}"
        ));
        let load = shader.entry()[shader.entry().values().last().unwrap()].as_intrinsic().unwrap();
        assert_eq!(load.io().location.to_string(), "VERT_ATTRIB_GENERIC1", "{indices}");
    }
}

#[test]
fn labels_and_comments_are_optional() {
    check(
        "1 %go = load_const (true)
         32 %two.debug_name = load_const (2.0)
         if %go {
           32 %four = fadd %two.debug_name, %two
         }
         32 %result = phi %four, %two",
        "1 %0 = load_const (true)
         32 %1 = load_const (0x40000000 = 2.000000)
         if %0 (true) {
         32 %2 = fadd %1 (2.000000), %1 (2.000000)
         } else {
         }
         32 %3 = phi b1: %2, b2: %1 (2.000000)",
    );
}

#[test]
fn what_is_not_known_is_a_warning_until_it_must_run() {
    let text = "shader: compute\nmood: fine\n32 %0 = undefined\n32 %1 = fadf %0, %0.x\n32 %2 = @load_shared (%1) (tint=3)";
    let Parsed { shader, warnings } = parse(text).unwrap();
    assert_eq!(warnings.iter().map(|warning| warning.origin.line).collect::<Vec<_>>(), [2, 4, 5]);
    assert_eq!(code(&print(&shader))[1], "32 %1 = fadf %0, %0.x");
    let refusal = prepared(text).unwrap_err().to_string();
    assert_eq!(refusal, "line 4, column 9: the operation `fadf` is not known; did you mean `fadd`?");
}

#[test]
fn removed_operations_keep_their_meaning() {
    assert_eq!(each_lane(4, "32 %out = umed3 %id, %1, %2"), [1, 1, 2, 2]);
    assert_eq!(each_lane(2, "32 %x = u2f32 %id\n32 %out = fany_nequal2 %x, %0"), [0, 1f32.to_bits()]);
    assert_eq!(each_lane(2, "32 %out = i2b32 %id"), [0, u32::MAX]);
}

#[test]
fn logic_on_floats_keeps_its_meaning() {
    let truth = |operation: &str| {
        let body = "32 %low = iand %id, %1\n32 %high = iand %id, %2\n32 %a = u2f32 %low\n32 %b = u2f32 %high";
        each_lane(4, &format!("{body}\n32 %f = {operation}\n32 %out = f2u32 %f"))
    };
    let tables = ["fnot %b", "fand %a, %b", "for %a, %b", "fxor %a, %b"].map(truth);
    assert_eq!(tables, [[1, 1, 0, 0], [0, 0, 0, 1], [0, 1, 1, 1], [0, 1, 1, 0]]);
}

#[test]
fn a_parallel_copy_reads_before_it_writes() {
    let body = "decl_reg vec1 32 r0\ndecl_reg vec1 32 r1\nr0 = %id; r1 = %2
                r0 = r1; r1 = r0; vec1 32 ssa_7 = r0
                32 %out = imad r0, r1, ssa_7";
    assert_eq!(each_lane(3, body), [0, 3, 6]);
}

#[test]
fn ffma_is_fused_beside_the_names_that_came_with_that() {
    // (1 + 2^-12)^2 - (1 + 2^-11) is 2^-24, which rounding the product loses.
    let result = |operation: &str, beside: &str| {
        let constants = "32 %a = load_const (0x3f800800)\n32 %c = load_const (0xbf801000)";
        each_lane(1, &format!("{constants}\n32 %x = {beside} %a, %a, %c\n32 %out = {operation} %a, %a, %c"))
            [0]
    };
    assert_eq!([result("ffma", "ffma"), result("fmad", "ffma"), result("ffma_weak", "ffma")], [0; 3]);
    assert_eq!([result("ffma", "fmad"), result("ffmaz", "ffma_weak")], [0x3380_0000; 2]);
    let doubtful = parse("shader: compute\n32 %a = undefined\n32 %b = ffma %a, %a, %a // exact").unwrap();
    assert!(doubtful.warnings[0].message.ends_with("write `ffma_fused`"));
}

#[test]
fn continue_jumps_to_the_continue_construct() {
    // for (i = 0, sum = 0; i < id; i++, sum += term) { term = 1; if (i == 1) continue; term = i + 2; }
    let body = "block b0:
        loop {
            block b1:
            32 %i = phi b0: %0, b8: %next
            32 %sum = phi b0: %0, b8: %more
            1 %done = uge %i, %id
            if %done {
                block b2:
                break
            } else {
                block b3:
            }
            block b4:
            1 %skip = ieq %i, %1
            if %skip {
                block b5:
                continue
            } else {
                block b6:
            }
            block b7:
            32 %large = iadd %i, %2
        } continue {
            block b8:
            32 %term = phi b5: %1, b7: %large
            32 %more = iadd %sum, %term
            32 %next = iadd %i, %1
        }
        block b9:
        32 %out = phi b2: %sum";
    assert_eq!(each_lane(5, body), [0, 2, 3, 7, 12]);
}

#[test]
fn a_variable_that_reaches_past_its_slot_keeps_its_first_component() {
    let text = "shader: fragment\ndecl_var shader_in vec2 uv (VARYING_SLOT_VAR0.w, 0, 0)\n@nop";
    let printed = print(&parsed(text)).text;
    assert!(printed.contains("VARYING_SLOT_VAR0.de,"), "{printed}");
    assert_eq!(print(&parsed(&printed)).text, printed);
}

#[test]
fn a_compact_temporary_is_printed_with_its_name_last() {
    let printed = print(&parsed("decl_var float[2] a (0, 0, 0) compact\n32 %1 = undefined"));
    assert!(printed.text.contains(" float[2] a\n"), "{}", printed.text);
}
