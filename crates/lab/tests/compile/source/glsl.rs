use lab::{Options, RunOptions, Runner};

use super::{assert_close, floats, pairs, refusal, run};

#[test]
fn old_gl_goes_by_names() {
    let source = "#version 120
        struct Light { vec3 colour; float power; };
        uniform Light lights[2];
        uniform float scales[2];
        uniform bool flip;
        attribute mat2 turn;
        varying vec3 lit;
        void main() {
            gl_Position = ftransform();
            gl_TexCoord[1] = vec4(turn * gl_MultiTexCoord0.xy, 0, 1);
            lit = lights[1].colour * lights[1].power * scales[1] * (flip ? -1.0 : 1.0);
        }";
    let inputs = r#"{
        "uniforms": {"gl_ModelViewProjectionMatrix": [1.0,0,0,0, 0,2.0,0,0, 0,0,1.0,0, 5.0,0,0,1.0], "flip": [1],
            "lights[1].colour": [1.0, 0.5, 0.25], "lights[1].power": [4.0], "scales": [2.0, 3.0], "gone": [1]},
        "attributes": {"gl_Vertex": [1.0, 2.0, 3.0, 1.0], "gl_MultiTexCoord0": [1.0, 10.0], "turn": [1.0, 2.0, 3.0, 4.0]}}"#;
    let report = run(source, &Options::default(), inputs);
    assert_close(&floats(&report.named["gl_Position"]), &[6.0, 4.0, 3.0, 1.0]);
    assert_close(&floats(&report.named["gl_TexCoord[1]"]), &[31.0, 42.0, 0.0, 1.0]);
    assert_close(&floats(&report.named["lit"]), &[-12.0, -6.0, -3.0]);
    assert_eq!(report.warnings, ["the inputs give `gone`, which the shader does not use"]);
}

#[test]
fn a_uniform_has_its_initialiser_until_it_is_given() {
    let source = "#version 120
        uniform float scales[2] = float[](2.0, 3.0);
        uniform vec2 shift = vec2(0.5, 0.25);
        void main() { gl_Position = vec4(scales[0], scales[1], shift); }";
    let mut given = lab::RunOptions::default();
    given.inputs = Some(r#"{"uniforms": {"shift": [7.0, 8.0]}}"#.to_owned());
    let report = lab::run(source, &Options::default(), &given).unwrap();
    assert_close(&floats(&report.named["gl_Position"]), &[2.0, 3.0, 7.0, 8.0]);
}

#[test]
fn each_sampler_has_its_own_texture() {
    let source = "precision highp float; uniform highp sampler2D from, to;
        void main() { gl_FragColor = texture2D(to, vec2(0.5)) - texture2D(from, vec2(0.5)); }";
    let inputs = r#"{"textures": [{"name": "to", "size": [1, 1, 1], "data": [5.0, 6.0, 7.0, 8.0]},
        {"name": "from", "size": [1, 1, 1], "data": [1.0, 3.0, 5.0, 7.0]}]}"#;
    assert_close(
        &floats(&run(source, &Options::default(), inputs).named["gl_FragColor"]),
        &[4.0, 3.0, 2.0, 1.0],
    );
}

#[test]
fn the_built_in_functions_give_the_right_values() {
    let source = "#version 330
        uniform float x; uniform mat3 m;
        out vec4 a, b, c; out vec3 d;
        void main() {
            a = vec4(asin(x), acos(-x), atan(3.0 * x), atan(-x, -2.0));
            b = vec4(tan(x), sinh(x), tanh(-x), tanh(400.0 * x));
            c = vec4(asinh(-x), acosh(1.0 + x), atanh(x), smoothstep(0.0, 2.0, x));
            d = inverse(m) * (m * vec3(1, 2, 3)) * determinant(m);
        }";
    let report = run(
        source,
        &Options::default(),
        r#"{"uniforms": {"x": [0.5], "m": [2.0,0,1.0, 1.0,3.0,0, 0,1.0,4.0]}}"#,
    );
    let x = 0.5f32;
    assert_close(&floats(&report.named["a"]), &[x.asin(), (-x).acos(), 1.5f32.atan(), (-x).atan2(-2.0)]);
    assert_close(&floats(&report.named["b"]), &[x.tan(), x.sinh(), (-x).tanh(), 1.0]);
    assert_close(&floats(&report.named["c"]), &[(-x).asinh(), 1.5f32.acosh(), x.atanh(), 0.156_25]);
    assert_close(&floats(&report.named["d"]), &[25.0, 50.0, 75.0]);
}

#[test]
fn vulkan_has_layouts_addresses_and_specialisation_constants() {
    let source = "#version 450
        #extension GL_EXT_buffer_reference : require
        layout(local_size_x_id = 0) in;
        layout(constant_id = 1) const int STEP = 1;
        const int TWICE = 2 * STEP;
        layout(buffer_reference) buffer Far { uint words[]; };
        layout(push_constant) uniform Push { Far far; };
        layout(set = 1, binding = 2, row_major) uniform In { mat2x3 m; };
        layout(set = 0, binding = 2) buffer Out { uint words[]; } result;
        void main() {
            uint i = gl_LocalInvocationID.x;
            result.words[i] = far.words[i] * TWICE + uint(m[1][i]) + result.words.length();
        }";
    let mut options = Options::default();
    (options.gpu, options.spec) = ("a750".into(), pairs([("0", "3"), ("STEP", "50")]));
    let inputs = r#"{"push_constants": ["0x1000000", 0], "buffers": [{"kind": "ssbo", "index": 9, "data": [1, 2, 3]},
        {"kind": "ubo", "set": 1, "binding": 2, "data": [0,10.0,0,0, 0,20.0,0,0, 0,30.0,0,0]},
        {"kind": "ssbo", "name": "result", "data": [0, 0, 0, 0]}]}"#;
    let result = run(source, &options, inputs).buffers.remove(1);
    assert_eq!(
        (result.data, result.binding, result.name),
        (vec![114, 224, 334, 0], Some(2), Some("result".into()))
    );
    options.spec = pairs([("7", "1")]);
    assert!(refusal(source, &options).cause.contains("no specialisation constant `7`"));
}

#[test]
fn mediump_is_16_bits_unless_that_is_switched_off() {
    let source =
        "#version 300 es\nprecision mediump float; in float x; out float y; void main() { y = x * x + x; }";
    let mut options = Options::default();
    let y = |options: &Options| floats(&lab::run(source, options, &with_x()).unwrap().named["y"])[0];
    fn with_x() -> RunOptions {
        let mut run = RunOptions::default();
        run.inputs = Some(r#"{"varyings": {"x": [100.0]}}"#.into());
        run
    }
    // Near 10,000 a half float has steps of 8.
    assert_eq!(y(&options), 10_096.0);
    options.debug.insert("nofp16".into());
    assert_eq!(y(&options), 10_100.0);
}

#[test]
fn macros_and_includes_keep_the_lines_of_the_text() {
    let source = "#version 450\n#include \"a.h\"\n#line 70\nlayout(location = 0) out float y;\nvoid main() {\n  y = twice(N);\n}";
    let mut options = Options::default();
    options.includes =
        pairs([("a.h", "#include \"b.h\""), ("b.h", "\n\nfloat twice(float x) { return 2.0 * x; }")]);
    let error = refusal(source, &options);
    assert_eq!((error.line, error.column, error.cause.as_str()), (6, 13, "'N' : undeclared identifier"));
    options.defines = pairs([("N", "4.0")]);
    assert_close(&floats(&run(source, &options, "{}").named["y"]), &[8.0]);
    options.includes.insert("b.h".into(), "\n\nfloat twice(float x) { return z; }".into());
    let error = refusal(source, &options);
    assert_eq!((error.line, error.cause.as_str()), (2, "in b.h, at its line 3: 'z' : undeclared identifier"));
}

#[test]
fn an_inlined_and_unrolled_line_lights_up_with_its_call() {
    let source = "#version 330\nin float x; out float y;\nfloat f(float v) {\n  return sqrt(v);\n}
        void main() {\n  y = x;\n  for (int i = 0; i < 3; i++)\n    y = f(y + 1.0);\n}";
    let listing = lab::compile(source, &Options::default()).unwrap().scheduled;
    let roots = listing.text.lines().zip(&listing.lines).filter(|(text, _)| text.contains("sqrt"));
    assert_eq!(
        Vec::from_iter(roots.map(|(_, line)| (line.source.clone(), line.all_source.contains(&9)))),
        vec![(vec![4], true); 3]
    );
}

#[test]
fn the_stage_is_recognised() {
    let stages = [
        ("void main() { gl_Position = vec4(0); } // not gl_FragColor", "vertex"),
        (
            "#version 400\nlayout(vertices = 3) out; void main() { gl_out[gl_InvocationID].gl_Position = vec4(0); }",
            "tess_ctrl",
        ),
        ("#version 400\nlayout(triangles) in; void main() { gl_Position = gl_TessCoord.xyzx; }", "tess_eval"),
        (
            "#version 150\nlayout(points) in; layout(points, max_vertices = 1) out; void main() { EmitVertex(); }",
            "geometry",
        ),
        ("```glsl\n#version 330\nout vec4 c; void main() { c = vec4(1); }\n```", "fragment"),
        ("#version 310 es\nlayout(local_size_x = 2) in; void main() {}", "compute"),
    ];
    for (source, stage) in stages {
        assert_eq!(lab::compile(source, &Options::default()).unwrap().stage, stage);
    }
}

#[test]
fn shadertoy_code_runs_as_it_is_on_samples_that_suit_it() {
    let source =
        "void mainImage(out vec4 c, in vec2 p) {\n  c = vec4(p / iResolution.xy, iTime / 6.0, 1);\n}";
    let runner = Runner::new(source, &Options::default(), &RunOptions::default()).unwrap();
    assert_eq!(runner.draw(127, 254, 1, 1).unwrap().rgba, [127, 254, 64, 255]);
    assert!(runner.inputs().starts_with(r#"{"uniforms":{"iResolution":[256.0,256.0"#), "{}", runner.inputs());
    assert_eq!(refusal(&source.replace("iTime", "iTim"), &Options::default()).line, 2);
}

#[test]
fn a_text_that_crashes_glslang_is_refused() {
    let source = format!(
        "void main() {{ float x = gl_FragCoord.x; gl_FragColor = vec4(x{}); }}",
        "+x".repeat(200_000)
    );
    assert_eq!(refusal(&source, &Options::default()).cause, "this shader cannot be read, as glslang crashed");
}

#[test]
fn the_name_of_an_array_of_samplers_stands_for_the_first() {
    let source = "uniform sampler2D maps[2];
        void main() { gl_FragColor = texture2D(maps[0], vec2(0.5)) - texture2D(maps[1], vec2(0.5)); }";
    let inputs = r#"{"textures": [{"name": "maps", "size": [1, 1, 1], "data": [5.0, 6.0, 7.0, 8.0]},
        {"name": "maps[1]", "size": [1, 1, 1], "data": [1.0, 3.0, 5.0, 7.0]}]}"#;
    assert_close(
        &floats(&run(source, &Options::default(), inputs).named["gl_FragColor"]),
        &[4.0, 3.0, 2.0, 1.0],
    );
}

#[test]
fn variables_of_webgl_start_as_zero_at_each_declaration() {
    let source = "float global;
        struct Pair { float a, b; };
        void mainImage(out vec4 o, vec2 u) {
            float steps, table[3], one = max(1., 0.), sums;
            Pair pair;
            for (float i; i++ < iTime;)
                for (float j; j++ < iTime;) { vec2 own; own += one; sums += own.y; steps++; }
            o += vec4(steps, sums, table[1] + global + pair.b, 1);
        }";
    let report = run(source, &Options::default(), r#"{"uniforms": {"iTime": [3.0]}}"#);
    assert_close(&floats(&report.named["fragColor"]), &[9.0, 9.0, 0.0, 1.0]);
}

#[test]
fn a_loop_on_an_unset_counter_keeps_its_fibers_together() {
    let source = "#version 330
        uniform float most; out float sum;
        void main() { float i; sum = gl_FragCoord.x; while (i++ < most) sum *= 2.0; }";
    let mut given = lab::RunOptions::default();
    given.inputs = Some(r#"{"uniforms": {"most": [3.0]}}"#.to_owned());
    assert_eq!(lab::run(source, &Options::default(), &given).unwrap().hazards, []);
}

#[test]
fn colour_codes_and_odd_spaces_change_nothing() {
    let plain = "void main() {\n  gl_FragColor = gl_FragCoord;\n}";
    let copied = "void main() {\n\u{a0} \x1b[32mgl_FragColor\x1b[0m = gl_FragCoord;\n}";
    let [plain, copied] = [plain, copied].map(|text| lab::compile(text, &Options::default()).unwrap().hex);
    assert_eq!(plain, copied);
}
