//! What the passes make of small functions. That they keep the meaning is tested on random programs.

use ir3lab_nir::passes::*;

use crate::*;

#[track_caller]
fn check(pass: impl FnOnce(&mut Function) -> bool, text: &str, expected: &str) {
    let mut shader = parsed(text);
    pass(shader.entry_mut());
    validate(&shader).unwrap();
    assert_eq!(code(&print(&shader)), lines(expected));
}

const COUNTING_LOOP: &str = "
    32 %zero = load_const (0)
    32 %one = load_const (1)
    32 %start = @load_vertex_id
    32 %end = load_const (2)
    loop {
        32 %i = phi %zero, %next
        32 %x = phi %start, %square
        1 %done = ige %i, %end
        if %done {
            break
        }
        32 %square = imul %x, %x
        32 %next = iadd %i, %one
    }
    @store_preamble (%x)";

#[test]
fn a_loop_whose_results_are_unused_is_dead() {
    check(
        remove_dead_code,
        &COUNTING_LOOP.replace("(%x)", "(%start)"),
        "32 %0 = @load_vertex_id\n@store_preamble (%0) (base=0)",
    );
}

#[test]
fn a_counted_loop_unrolls() {
    check(
        |func| unroll_loops(func) & optimize(func),
        COUNTING_LOOP,
        "32 %0 = @load_vertex_id
         32 %1 = imul %0, %0
         32 %2 = imul %1, %1
         @store_preamble (%2) (base=0)",
    );
    assert!(!unroll_loops(parsed(&COUNTING_LOOP.replace("loop {", "loop  // don't unroll {")).entry_mut()));
}

#[test]
fn a_uniform_counter_is_divergent_after_a_divergent_loop() {
    let mut shader = parsed(&COUNTING_LOOP.replace("%i, %end", "%i, %start").replace("(%x)", "(%i)"));
    convert_to_lcssa(shader.entry_mut());
    analyze_divergence(&mut shader);
    let phis: Vec<_> = code(&print(&shader))
        .iter()
        .filter(|line| line.contains("phi"))
        .map(|line| line[..3].to_owned())
        .collect();
    assert_eq!(phis, ["con", "div", "div"]);
}

#[test]
fn ballots_are_not_merged_but_commuted_sums_are() {
    check(
        eliminate_common_subexpressions,
        "1x2 %c = undefined\n1 %a = ior %c.x, %c.y\n1 %b = ior %c.y, %c.x\n32 %x = @ballot (%a)\n32 %y = @ballot (%b)",
        "1x2 %0 = undefined\n1 %1 = ior %0.x, %0.y\n32 %2 = @ballot (%1)\n32 %3 = @ballot (%1)",
    );
}

#[test]
fn a_small_if_becomes_a_select_and_a_conditional_discard() {
    let text = "1 %c = undefined\n32 %a = undefined\nif %c {\n32 %b = fneg %a\n} else {\n@demote\n}\n32 %p = phi %b, %a";
    check(
        |func| flatten_ifs(func, 1),
        text,
        "1 %0 = undefined\n32 %1 = undefined\n32 %2 = fneg %1\n1 %3 = inot %0\n@demote_if (%3)\n32 %4 = bcsel %0, %2, %1",
    );
    assert!(!flatten_ifs(parsed(text).entry_mut(), 0));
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
fn a_load_shrinks_to_its_last_component_read() {
    check(
        shrink_loads,
        "32 %0 = undefined\n32x4 %1 = @load_uniform (%0) (range=4)\n32 %2 = fneg %1.y",
        "32 %0 = undefined\n32x2 %1 = @load_uniform (%0) (base=0, range=4, dest_type=float32)\n32 %2 = fneg %1.y",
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
