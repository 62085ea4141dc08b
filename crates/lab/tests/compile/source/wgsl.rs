use lab::Options;

use super::{assert_close, floats, pairs, refusal, run};

const SOURCE: &str = "@id(3) override scale: f32 = 2.0;
    @group(1) @binding(0) var<storage, read_write> words: array<u32>;
    var<workgroup> total: atomic<u32>;
    @compute @workgroup_size(4)
    fn count(@builtin(local_invocation_index) index: u32) {
        atomicAdd(&total, words[index] / index);
        workgroupBarrier();
        words[index] = atomicLoad(&total);
    }
    @fragment fn shade(@location(0) uv: vec2f) -> @location(0) vec4f {
        return vec4f(uv * scale, 0, 1);
    }";

#[test]
fn each_entry_point_is_a_shader() {
    let listed = lab::list(SOURCE).unwrap().into_iter().map(|entry| (entry.name, entry.stage, entry.default));
    assert_eq!(
        Vec::from_iter(listed),
        [("count".into(), "compute".into(), false), ("shade".into(), "fragment".into(), true)]
    );
    let mut options = Options::default();
    options.entry = Some("count".into());
    // In WGSL, x / 0 is x.
    let report =
        run(SOURCE, &options, r#"{"buffers": [{"kind": "ssbo", "name": "words", "data": [7, 10, 20, 30]}]}"#);
    assert_eq!(report.buffers[0].data, [37; 4]);
    options.entry = Some("main".into());
    assert!(refusal(SOURCE, &options).cause.contains("`count` (compute), `shade` (fragment)"));
}

#[test]
fn an_override_goes_by_its_name_or_its_id() {
    for key in ["scale", "3"] {
        let mut options = Options::default();
        options.spec = pairs([(key, "10")]);
        let report = run(SOURCE, &options, r#"{"varyings": {"uv": [1.0, 2.0]}}"#);
        assert_close(&floats(&report.outputs["FRAG_RESULT_DATA0"]), &[10.0, 20.0, 0.0, 1.0]);
    }
}

#[test]
fn an_error_has_its_place() {
    let error = refusal(&SOURCE.replace("uv * scale", "uv * scales"), &Options::default());
    assert_eq!((error.line, error.column), (11, 27), "{error}");
}
