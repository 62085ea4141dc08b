//! What `--effort best` adds, and what it must leave alone.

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
    assert_eq!([work(&case), work(&best(&case))], [10, 6]);
    let inputs = r#"{"attributes": {"VERT_ATTRIB_GENERIC0": [1.0, 2.0, 3.0, 0.5], "VERT_ATTRIB_GENERIC1": [4.0, -5.0, 6.0, 0.25]}}"#;
    assert_eq!(best(&case).run(inputs).outputs["VARYING_SLOT_POS"][0], Some(1.5_f32.to_bits()));
}

#[test]
fn exact_arithmetic_and_what_is_rounded_keep_their_order() {
    for case in [cosine("!", "mov"), cosine("", "ffloor")] {
        assert_eq!(work(&best(&case)), work(&case));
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
    assert_eq!(work(&case) - work(&best(&case)), 4);
    assert_has(&best(&case).verified(), &["stc.u32"], &[]);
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
    assert!(best(&case).stat("nops") + 3 <= best(&case).without("speculate").stat("nops"));
    assert_has(&best(&case).verified(), &["br "], &[]);
}
