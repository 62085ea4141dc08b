//! a8xx, and what Mesa 26.1 uses on the newer chips.

use crate::{Case, assert_has, compute, fragment, kernel};

fn glsl(stage: &str, text: &str) -> Case {
    let extensions =
        "#extension GL_QCOM_image_processing : enable\n#extension GL_EXT_fragment_shading_rate : enable";
    Case::new(format!("#version 460\n{extensions}\n{text}"))
        .with(|options| options.stage = Some(stage.to_owned()))
}

const UNIFORM_BRANCH: &str = "
    32 %limit = @load_ubo (%zero, %zero) (range=4)
    1 %skips = ieq %limit, %zero
    if %skips {
    } else {
        @store_ssbo (%id, %zero, %at)
    }
    32 %out = @load_ssbo (%zero, %at)";

#[test]
fn the_waves_of_a_pair_rejoin_after_a_uniform_branch() {
    let case = compute("", UNIFORM_BRANCH).debug("nopreamble");
    let joins = |gpu| case.on(gpu).verified().matches("(jp)").count();
    assert_eq!(joins("a830"), joins("a750") + 1);
    assert_eq!(case.on("Adreno 840").compiled().variant["double_threadsize"], 0);
}

#[test]
fn a_uniform_condition_is_compared_into_up0() {
    let case = compute("", UNIFORM_BRANCH);
    assert_has(&case.on("a740").verified(), &["up0.x"], &[]);
    assert_has(&case.on("a660").verified(), &[], &["up0"]);
}

#[test]
fn fibers_that_resume_wait_for_an_up0_that_others_wrote() {
    let case = Case::new(include_str!("../fixtures/up0-beside-parked-fibers.nir"))
        .without("speculate")
        .without("rotate-loops");
    let (listing, mut options) = (case.on("a750").verified(), lab::Options::default());
    options.gpu = "a750".to_owned();
    let findings = lab::check(&listing.replace("(ss)cmps", "cmps"), &options).unwrap();
    assert!(
        findings.iter().any(|finding| finding.is_hazard && finding.message.contains("p0.x")),
        "{listing}"
    );
}

#[test]
fn the_last_read_of_a_register_is_marked() {
    let case = kernel("", "32 %sum = iadd %in.x, %in.y\n32 %out = ixor %sum, %in.x");
    assert_eq!(["a660", "a740"].map(|gpu| case.on(gpu).verified().matches("(last)").count()), [0, 3]);
}

#[test]
fn only_a8xx_keeps_denormal_halves() {
    let case =
        kernel("", "16 %h = u2u16 %in.x\n16 %k = u2u16 %in.y\n16 %sum = fadd %h, %k\n32 %out = u2u32 %sum");
    let inputs = r#"{"buffers": [{"kind": "ssbo", "data": [1, 2, 0, 0]}]}"#;
    assert_eq!(["a750", "a830"].map(|gpu| case.on(gpu).run(inputs).buffers[0].data[0]), [0, 3]);
}

#[test]
fn a_fiber_s_value_is_read_with_movs() {
    for fiber in ["%two", "%uniform"] {
        let body = format!(
            "32 %any = @load_ubo (%zero, %zero) (range=4)\n32 %uniform = iand %any, %two\n32 %out = @read_invocation (%in, {fiber})"
        );
        assert_has(&compute("", &body).on("a660").verified(), &["movs.u32u32"], &["getfiberid"]);
        assert_has(&compute("", &body).on("a630").verified(), &[], &["movs"]);
    }
}

#[test]
fn helpers_stop_before_a_fetch_that_does_not_need_them() {
    let case = fragment(
        "32x2 %at = fmul %uv, %uv
        32x4 %first = (float32)tex %at (coord), 0 (texture), 0 (sampler), 2D
        32x2 %next = fmul %first.xy, %uv
        32x4 %color = (float32)txl %next (coord), %one (lod), 1 (texture), 1 (sampler), 2D",
    );
    let listing = case.verified();
    assert!(
        listing.find("sam (") < listing.find("(eq)") && listing.find("(eq)") < listing.find("saml"),
        "{listing}"
    );
}

#[test]
fn a_preamble_fetches_descriptors_ahead() {
    let case = glsl(
        "fragment",
        "layout(binding = 0) uniform U { vec2 k; }; layout(binding = 1) uniform sampler2D s;
        layout(location = 0) out vec4 o; void main() { o = texture(s, gl_FragCoord.xy * k); }",
    );
    assert_has(&case.on("a750").verified(), &["(xyzw)r63.x"], &[]);
    assert_has(&case.on("a660").verified(), &[], &["(xyzw)r63.x"]);
}

#[test]
fn a_shading_rate_is_exchanged_where_the_chip_has_it_the_other_way_round() {
    let case =
        glsl("fragment", "layout(location = 0) out int o; void main() { o = gl_ShadingRateEXT + 100; }");
    for (gpu, swaps) in [("a750", true), ("x2-85", true), ("a840", false)] {
        assert_eq!(case.on(gpu).compiled().scheduled.text.contains("xor.b"), swaps);
        assert_eq!(
            case.on(gpu).agreed(r#"{"sysvals": {"frag_shading_rate": [6]}}"#).outputs["FRAG_RESULT_DATA0"][0],
            Some(106)
        );
    }
}

#[test]
fn qualcomm_s_image_operations_compile_from_a740_on() {
    let case = glsl(
        "fragment",
        "layout(binding = 0) uniform texture2D t; layout(binding = 1) uniform sampler s;
        layout(set = 1, binding = 0) uniform texture2DArray w; layout(binding = 2) uniform texture2D r[70];
        layout(location = 0) in vec4 v; layout(location = 0) out vec4 o;
        void main() {
            uvec4 at = uvec4(abs(v)) & 1u;
            o = textureBoxFilterQCOM(sampler2D(t, s), v.xy, vec2(2.5, 1)) + textureWeightedQCOM(sampler2D(t, s), v.zw, sampler2DArray(w, s))
                + textureBlockMatchSADQCOM(sampler2D(t, s), at.xy, sampler2D(r[0], s), at.zw, uvec2(2, 3))
                + textureBlockMatchSSDQCOM(sampler2D(t, s), at.yx, sampler2D(r[69], s), at.wz, at.xy + 1);
        }",
    );
    assert_has(&case.on("a740").verified(), &[".pcmn", ".hof", ".sad.base0", ".ssd.s2en"], &[]);
    assert!(case.on("a730").refusal().cause.contains("a740 is the first"));
}

#[test]
fn a_ray_query_is_refused_by_name() {
    assert!(
        kernel("", "32x2 %out = @load_uav_ir3 (%zero, %in.xy)")
            .on("a750")
            .refusal()
            .cause
            .contains("ray query")
    );
}

#[test]
fn the_spelling_changes_the_text_and_not_the_words() {
    let case = fragment("32x2 %sum = fadd %uv, %uv.yx\n32x2 %color = fsat %sum");
    let (older, newer) =
        (case.compiled(), case.with(|options| options.spelling = Some(lab::Spelling::Mesa26_1)).compiled());
    assert_has(&older.scheduled.text, &["(sat)"], &["add.f (sat)"]);
    assert_has(&newer.scheduled.text, &["add.f (sat)"], &[]);
    assert_eq!(older.hex, newer.hex);
}
