//! Regrouping, code motion, and what `--effort best` adds; and what they must leave alone.

use lab::Effort;

use crate::{Case, assert_has, example, fragment, vertex};

fn best(case: &Case) -> Case {
    case.with(|options| options.effort = Effort::Best)
}

fn work(case: &Case) -> u32 {
    case.stat("instrs") - case.stat("nops")
}

/// The cosine between two vectors, each scaled first. `mark` follows the name of each operation.
fn cosine(mark: &str, last: &str) -> Case {
    vertex(&format!(
        "32x4 %other = @load_input (%zero) (io location=VERT_ATTRIB_GENERIC1)
        32x3 %a = fmul{mark} %in.xyz, %in.www
        32x3 %b = fmul{mark} %other.xyz, %other.www
        32x3 %ab = fmul{mark} %a, %b
        32 %partial = fadd{mark} %ab.x, %ab.y
        32 %dot = fadd{mark} %partial, %ab.z
        32 %position = {last} %dot"
    ))
}

#[test]
fn it_is_no_worse_and_always_the_same() {
    for name in &crate::examples::names() {
        for binning_pass in [0, 1] {
            let fast = example(name).key("binning_pass", binning_pass);
            let [searched, again, fast] = [best(&fast), best(&fast), fast].map(|case| case.compiled());
            assert!(searched.stats["instrs"] <= fast.stats["instrs"], "{name}");
            assert!(searched.stats["max_waves"] >= fast.stats["max_waves"], "{name}");
            assert_eq!(searched.hex, again.hex);
        }
    }
}

#[test]
fn common_factors_are_applied_once() {
    let case = cosine("", "mov");
    assert_eq!([work(&case.without("reassociate")), work(&case)], [10, 6]);
    let inputs = r#"{"attributes": {"VERT_ATTRIB_GENERIC0": [1.0, 2.0, 3.0, 0.5], "VERT_ATTRIB_GENERIC1": [4.0, -5.0, 6.0, 0.25]}}"#;
    assert_eq!(best(&case).run(inputs).outputs["VARYING_SLOT_POS"][0], Some(1.5_f32.to_bits()));
}

#[test]
fn exact_arithmetic_and_what_is_rounded_keep_their_order() {
    for case in [cosine("!", "mov"), cosine("", "ffloor")] {
        assert_eq!([work(&case), work(&best(&case))], [work(&case.without("reassociate")); 2]);
    }
}

#[test]
fn uniform_factors_are_multiplied_in_the_preamble() {
    let case = fragment(
        "32x4 %texel = tex %uv (coord), 0 (texture), 0 (sampler)
        32x2 %scale = @load_ubo (%zero, %zero)
        32x4 %dimmed = fmul %texel, %scale.xxxx
        32x4 %color = fmul %dimmed, %scale.yyyy",
    );
    assert_eq!(work(&case.without("reassociate")) - work(&case), 4);
    assert_has(&case.verified(), &["stc.u32"], &[]);
}

#[test]
fn the_wait_for_a_branch_is_filled_from_the_join() {
    let case = crate::compute(
        "",
        "1 %is_low = ult %in, %id
        if %is_low {
            @store_ssbo (%id, %two, %at)
        }
        32 %a = ixor %in, %id
        32 %b = umax %in, %at
        32 %c = umin %a, %b
        32 %out = isub %c, %in",
    );
    // Three of the four can issue before the branch may.
    assert!(case.stat("nops") + 3 <= case.without("speculate").stat("nops"));
    assert_has(&case.verified(), &["br "], &[]);
}

const TWO_MATRICES: &str = "#version 450
layout(set = 0, binding = 0) uniform Camera { mat4 projection; mat4 view; };
layout(location = 0) in vec4 place;
void main() { gl_Position = projection * (view * place); }";

#[test]
fn uniform_matrices_are_multiplied_in_the_preamble_unless_the_position_is_invariant() {
    let case = Case::new(TWO_MATRICES);
    case.verified();
    let invariant = Case::new(TWO_MATRICES.replace("void main", "invariant gl_Position;\nvoid main"));
    // Each has the `end` besides.
    assert_eq!([&case, &invariant, &case.debug("nopreamble")].map(work), [17, 33, 33]);
}

#[test]
fn only_the_best_effort_multiplies_out_a_difference() {
    let case = vertex(
        "32x4 %k = @load_ubo (%zero, %zero)
        32x4 %moved = fadd %in, %k.xxxx
        32x4 %position = fmul %moved, %k.yyyy",
    );
    assert_eq!([work(&case), work(&best(&case))], [9, 5]);
    best(&case).verified();
}

#[test]
fn the_best_effort_says_how_near_it_has_come_to_the_bound() {
    let notes = |case: &Case| Vec::from_iter(case.compiled().notes.into_iter().map(|note| note.message));
    let small = vertex("32x4 %square = fmul %in, %in\n 32x4 %position = fmax %square, %in.wzyx");
    assert_eq!(
        notes(&best(&small)),
        ["the search has proved that no order of these instructions costs less"]
    );
    assert_eq!(notes(&small), [""; 0]);
    assert!(notes(&best(&example("transform")))[0].starts_with("the schedule costs at most "));
}

#[test]
fn a_short_loop_is_tested_at_its_bottom() {
    let case = crate::compute(
        "",
        "32 %seven = load_const (7)
        32 %one = load_const (1)
        32 %count = iand %in, %seven
        block b0:
        loop {
            block b1:
            32 %i = phi b0: %zero, b4: %next
            32 %sum = phi b0: %id, b4: %more
            1 %is_done = uge %i, %count
            if %is_done {
                block b2:
                break
            } else {
                block b3:
            }
            block b4:
            32 %mixed = ixor %sum, %i
            32 %more = iadd %mixed, %in
            32 %next = iadd %i, %one
        }
        32 %out = mov %sum",
    );
    let last_branch = |case: &Case| {
        let listing = case.verified();
        listing.lines().rev().find_map(|line| ["br ", "jump "].into_iter().find(|it| line.starts_with(it)))
    };
    assert_eq!(
        [last_branch(&case), last_branch(&case.without("rotate-loops"))],
        [Some("br "), Some("jump ")]
    );
}

#[test]
fn a_product_that_two_branches_need_is_made_once() {
    let case = crate::compute(
        "",
        "32 %one = load_const (1)
        1 %is_low = ult %in, %id
        if %is_low {
            32 %first = imul %in, %in
            @store_ssbo (%first, %one, %at)
        } else {
            32 %second = imul %in, %in
            @store_ssbo (%second, %two, %at)
        }
        32 %out = mov %id",
    );
    let case = case.without("speculate");
    let products = |case: &Case| case.verified().matches("mull.u").count();
    assert_eq!([products(&case), products(&case.without("hoist-common"))], [1, 2]);
}

#[test]
fn halves_that_are_packed_and_taken_apart_again_need_no_instruction() {
    let case = crate::kernel(
        "",
        "32 %mask = load_const (0xffff)
        32 %sixteen = load_const (16)
        32 %low = iand %in.x, %mask
        32 %high = ishl %in.y, %sixteen
        32 %both = ior %low, %high
        32 %out = iand %both, %mask",
    );
    let inputs = r#"{"buffers": [{"kind": "ssbo", "data": [305419896, 7, 0, 0]}]}"#;
    assert_eq!(case.agreed(inputs).buffers[0].data[0], 0x5678);
    assert_has(&case.verified(), &["and.b"], &["shl"]);
    assert_eq!(case.verified().matches("and.b").count(), 1);
}

#[test]
fn a_spilled_value_is_not_loaded_again_for_its_next_use() {
    let loads: String = (0..52)
        .map(|i| format!("32 %at{i} = load_const ({})\n32x4 %v{i} = @load_ssbo (%zero, %at{i})\n", 16 * i))
        .collect();
    let step = |i| {
        format!(
            "32x4 %a{i} = ixor %s{i}, %v{i}\n32x4 %b{i} = iadd %a{i}, %v{i}\n32x4 %s{} = umax %b{i}, %v{i}\n",
            i + 1
        )
    };
    let sums: String = (0..52).map(step).collect();
    let body = format!(
        "{loads}@store_ssbo (%in, %zero, %at51)\n32x4 %s0 = @load_ssbo (%zero, %zero)\n{sums}32x4 %out = mov %s52"
    );
    let listing = crate::kernel("", &body).verified();
    let count = |opcode| listing.matches(opcode).count();
    assert!(count("stp.") > 0 && count("ldp.") < 2 * count("stp."), "{listing}");
}
