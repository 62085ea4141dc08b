//! The time on the whole GPU moves as it should, and is what can be worked out by hand where that is simple.

use ir3lab_lab::{ErrorKind, Options, Profile, ProfileOptions, Result, RunOptions, WaveState, link, profile};

#[derive(Clone, Default)]
struct Launch {
    source: String,
    options: Options,
    run: RunOptions,
    launch: ProfileOptions,
}

impl Launch {
    fn new(source: impl Into<String>) -> Launch {
        Launch { source: source.into(), ..Launch::default() }
    }

    /// `main` may use the buffer `data`, and its global id `id`.
    fn kernel(head: &str, main: &str, workgroups: [u32; 3]) -> Launch {
        let source = format!(
            "#version 450\n{head}\nlayout(binding = 0) buffer Data {{ float data[]; }};
            void main() {{ uvec2 id = gl_GlobalInvocationID.xy;\n{main}\n}}"
        );
        Launch::new(source).with(|it| it.launch.workgroups = Some(workgroups))
    }

    fn with(&self, change: impl FnOnce(&mut Launch)) -> Launch {
        let mut changed = self.clone();
        change(&mut changed);
        changed
    }

    fn under(&self, model: &str) -> Launch {
        self.with(|it| it.run.model = Some(model.to_owned()))
    }

    fn tried(&self) -> Result<Profile> {
        profile(&self.source, &self.options, &self.run, &self.launch)
    }

    fn profile(&self) -> Profile {
        self.tried().unwrap_or_else(|error| panic!("{error}"))
    }

    /// The time with the change over that without, and the remark.
    fn what_if(&self, change: &str) -> (Option<f64>, String) {
        let profile = self.with(|it| it.launch.what_ifs = vec![change.to_owned()]).profile();
        let tried = &profile.what_ifs[0];
        (tried.microseconds.map(|time| time / profile.microseconds), tried.remark.clone())
    }
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found / expected - 1.0).abs() <= tolerance, "{found} is not near {expected}");
}

/// `body` 50 times over, in single waves that need so many vec4 registers.
fn machine_code(body: &str, registers: u32, workgroups: u32) -> Launch {
    let source = format!(
        "@localsize 64, 1, 1\n@buf 64\n(rpt3)mov.u32u32 r0.x, 0\nmov.u32u32 r{}.x, 0\n(rpt5)nop\n{}(sy)(ss)end\n",
        registers - 1,
        body.repeat(50)
    );
    Launch::new(source).with(|it| it.launch.workgroups = Some([workgroups, 1, 1]))
}

#[test]
fn arithmetic_runs_at_the_rate_of_the_lanes() {
    // The a630 has 8 schedulers, each of which issues one instruction for 64 fibers in a cycle.
    let profile = machine_code("(rpt3)mad.f32 r1.x, r0.x, r0.y, r0.z\n", 2, 80_000).profile();
    assert_near(profile.cycles as f64, 80_000.0 * 205.0 / 8.0, 0.02);
    assert_near(profile.microseconds, profile.cycles as f64 / 710.0, 1e-6);
    assert_eq!(
        (profile.bound.as_str(), profile.waves, profile.lines[10].executions),
        ("alu", 80_000, 80_000)
    );
    assert!(profile.notes[0].contains("of the 80000 workgroups were run"), "{:?}", profile.notes);
}

#[test]
fn other_waves_hide_latency_until_registers_leave_too_few() {
    let chain = "(nop3) mul.f r1.x, r1.x, r0.x\n";
    let cycles = |registers, workgroups| machine_code(chain, registers, workgroups).profile().cycles as f64;
    assert_near(cycles(2, 16), cycles(2, 1), 0.2);
    assert_near(cycles(48, 8000) / cycles(2, 8000), 3.7, 0.1);

    let starved = machine_code(chain, 25, 8000).profile();
    assert_eq!((starved.bound.as_str(), starved.resident_waves), ("latency", 6));
    assert!(
        starved.advice[0].starts_with("one vec4 register fewer gives a processor 8 waves"),
        "{:?}",
        starved.advice
    );
}

#[test]
fn a_stride_costs_memory_traffic() {
    let strided = |words: u32| {
        let main = format!(
            "float sum = 0; for (uint i = 0; i < 8; i++) sum += data[(id.x + (i << 17)) * {words}]; data[id.x] = sum;"
        );
        Launch::kernel("layout(local_size_x = 128) in;", &main, [1024, 1, 1]).profile()
    };
    let (near, far) = (strided(2), strided(1024));
    assert!(far.microseconds > 5.0 * near.microseconds, "{} {}", near.microseconds, far.microseconds);
    assert_eq!(far.bound, "dram");
    assert!(far.advice[0].contains("of the bytes that they move"), "{:?}", far.advice);
}

#[test]
fn tiles_speed_up_a_matrix_product() {
    let head = "layout(local_size_x = 16, local_size_y = 16) in; const uint N = 256, B = N * N;";
    let naive =
        "float sum = 0; for (uint k = 0; k < N; k++) sum += data[id.y * N + k] * data[B + k * N + id.x];
        data[2 * B + id.y * N + id.x] = sum;";
    let tiled = "float sum = 0; uvec2 at = gl_LocalInvocationID.xy;
        for (uint k = 0; k < N; k += 16) {
            a[at.y][at.x] = data[id.y * N + k + at.x]; b[at.y][at.x] = data[B + (k + at.y) * N + id.x];
            barrier();
            for (uint i = 0; i < 16; i++) sum += a[at.y][i] * b[i][at.x];
            barrier();
        }
        data[2 * B + id.y * N + id.x] = sum;";
    let naive = Launch::kernel(head, naive, [16, 16, 1]).profile();
    let tiled = Launch::kernel(&format!("{head} shared float a[16][16], b[16][16];"), tiled, [16, 16, 1]);
    let tiled = tiled.with(|it| it.launch.timeline = true).profile();
    assert!(tiled.microseconds < 0.7 * naive.microseconds, "{} {}", tiled.microseconds, naive.microseconds);
    assert!(tiled.timeline.iter().any(|span| span.state == WaveState::Barrier));
    assert!(tiled.suggestions.iter().all(|it| !it.change.starts_with("workgroup")));
}

#[test]
fn a_blur_is_limited_by_its_samples_which_its_line_shows() {
    let blur = Launch::new(
        "#version 450\nlayout(binding = 0) uniform sampler2D s; layout(location = 0) in vec2 uv; layout(location = 0) out vec4 o;
        void main() { o = vec4(0);
            for (int i = 0; i < 32; i++)
                o += texture(s, uv + vec2(0.001 * i, 0));
        }",
    );
    let profile = blur.profile();
    assert_eq!(profile.bound, "texture");
    // Four texture units serve four fibers a cycle each.
    assert_near(profile.cycles as f64, 1920.0 * 1080.0 * 32.0 / 16.0, 0.1);
    assert_eq!(profile.source_lines.iter().max_by_key(|line| line.stalls).unwrap().line, 5);
    assert_eq!(profile, blur.profile());
    assert_near(
        blur.with(|it| it.launch.size = Some([960, 540])).profile().microseconds,
        profile.microseconds / 4.0,
        0.05,
    );
}

#[test]
fn what_ifs_give_their_gain_and_their_price() {
    let steps = "x = x * x * 0.25 + y * 0.5; y = y * x * 0.25 + 0.25;".repeat(40);
    let shader = Launch::new(format!(
        "#version 450\nlayout(location = 0) in vec4 v; layout(location = 0) out vec4 o;
        void main() {{ vec4 x = fract(v), y = x.wzyx; {steps} o = x + y; }}"
    ));
    let (half, error) = shader.what_if("half");
    assert!(half.unwrap() < 0.65 && error.contains("colour"), "{half:?} {error}");
    assert!(shader.what_if("gpu=a750").0.unwrap() < 0.4);
    assert!(shader.what_if("wave=64").0.is_some());
    assert_eq!(shader.what_if("wave=32").0, None);

    let chains = "vec4 a[6]; for (int i = 0; i < 6; i++) a[i] = vec4(data[id.x + i]) + vec4(0, 1, 2, 3);
        for (int n = 0; n < int(data[0]) + 9; n++) for (int i = 0; i < 6; i++) a[i] *= a[(i + 1) % 6].yzwx;
        for (int i = 0; i < 6; i++) data[id.x + i] = dot(a[i], a[i]);";
    let (limited, remark) =
        Launch::kernel("layout(local_size_x = 64) in;", chains, [64, 1, 1]).what_if("registers=5");
    assert!(limited > Some(1.0) && remark.contains("spills"), "{limited:?} {remark}");

    let lonely =
        Launch::kernel("layout(local_size_x = 1) in;", "data[id.x] = sin(float(id.x));", [65_536, 1, 1]);
    assert!(lonely.what_if("workgroup=64").0.unwrap() < 0.1);
    assert!(lonely.profile().advice[0].contains("leaves 99% of its lanes idle"));
}

#[test]
fn a_model_file_changes_the_time_narrows_the_range_and_travels_in_a_link() {
    let code = machine_code("rsq r1.x, r0.x\n(ss)nop\n", 2, 8000);
    let file = r#"{"gpu": "Adreno 630", "parameters": {"sfu_rate": 0.0625}}"#;
    let (before, after) = (code.profile(), code.under(file).profile());
    assert_near(after.microseconds / before.microseconds, 2.0, 0.03);
    assert!(after.range[1] / after.range[0] < before.range[1] / before.range[0]);
    assert!(after.parameters.iter().any(|it| it.name == "sfu_rate" && it.known == "given"));
    assert!(
        code.under(file).with(|it| it.options.gpu = "a640".into()).profile().notes[0]
            .contains("was not used")
    );

    let mut session = link::Session::default();
    (session.source, session.run) = (code.source.clone(), code.under(file).run);
    let opened = link::decode(&link::encode(&link::for_sharing(session)).unwrap()).unwrap();
    assert_eq!(opened.run.model.as_deref(), Some(file));
}

#[test]
fn what_cannot_be_timed_is_refused_with_its_cause() {
    let code = machine_code("nop\n", 2, 1);
    for (launch, cause) in [
        (code.under(r#"{"parameters": {"lanes": 0}}"#), "lanes must be a whole number from 8 to 128"),
        (code.under(r#"{"parameters": {"lnaes": 64}}"#), "unknown parameter `lnaes`"),
        (code.under("{"), "in the model: EOF"),
        (code.with(|it| it.options.gpu = "a530".into()), "the model starts at a6xx"),
        (code.with(|it| it.launch.workgroups = Some([0, 1, 1])), "at least 1 workgroup"),
        (code.with(|it| it.launch.what_ifs = vec!["faster".into()]), "unknown what-if"),
    ] {
        let error = launch.tried().unwrap_err();
        assert!(error.kind == ErrorKind::Options && error.cause.contains(cause), "{error}");
    }
}

/// A fragment shader that takes each of four varyings through these operations, again and again.
fn chains(operations: &[&str], length: usize) -> String {
    let link = |(at, operation): (usize, &&str)| {
        format!("32x4 %v{} = {}\n", at + 1, operation.replace('x', &format!("%v{at}")))
    };
    let chain: String = operations.iter().cycle().take(length).enumerate().map(link).collect();
    format!(
        "shader: fragment
        32 %zero = load_const (0)
        32x2 %ij = @load_barycentric_pixel (interp_mode=INTERP_MODE_SMOOTH)
        32x4 %v0 = @load_interpolated_input (%ij, %zero) (io location=VARYING_SLOT_VAR0)
        {chain}
        @store_output (%v{length}, %zero) (io location=FRAG_RESULT_DATA0)"
    )
}

#[test]
fn the_compilers_estimate_is_in_proportion_to_the_modelled_time() {
    let shaders = [
        chains(&["fmul x, %v0", "ffract x"], 16),
        chains(&["fmul x, %v0", "ffract x"], 64),
        chains(&["frsq x", "fadd x, %v0"], 32),
        chains(&["iadd x, %v0", "ushr x, %v0"], 32),
        chains(&["imul x, %v0", "ushr x, %v0"], 16),
    ];
    let options = backend::Options::new(isa::Gpu::by_name("a630").unwrap());
    let ratios = shaders.map(|source| {
        let shader = nir::parse(&source).unwrap().shader;
        let compiled =
            backend::compile(&shader, &options, &mut backend::Unobserved { views: false }).unwrap();
        Launch::new(source).tried().unwrap().cycles as f32 / compiled.estimated_time
    });
    assert!(ratios.iter().all(|ratio| (ratio / ratios[0] - 1.0).abs() < 0.05), "{ratios:?}");
}

#[test]
fn nops_after_a_loop_do_not_cost_the_loop_its_waves() {
    let each = |line: fn(u32) -> String| String::from_iter((0..91).map(line));
    let main = format!(
        "uint i = 0;\n{}for (; i < id.x; i++) {{\n{}}}\n{}",
        each(|n| format!("float v{n} = float(id.y) + {n}.0;\n")),
        each(|n| format!("v{n} *= v{};\n", (n + 90) % 91)),
        each(|n| format!("data[{n} * (i >> 20)] = v{n};\n")),
    );
    let kernel = Launch::kernel("layout(local_size_x = 1) in;", &main, [1; 3]);
    let kernel = kernel.with(|it| it.options.gpu = "a640".into());
    assert_eq!(ir3lab_lab::compile(&kernel.source, &kernel.options).unwrap().stats["max_waves"], 8);
}
