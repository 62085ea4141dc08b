//! What each fuzz target does with its bytes. A refusal is fine; a panic, a hang or a broken round trip is a finding.

use std::io::Write;

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use lab::{Engine, NirView, Options, RunOptions};

/// Keeps an endless loop from looking like a hang.
const BUDGET: u64 = 3_000;

/// Shaders to run fuzzed inputs and options with: each stage's launch, and each kind of resource.
const SHADERS: [&str; 4] = [
    include_str!("../../static/examples/ripple.nir"),
    include_str!("../../static/examples/transform.nir"),
    include_str!("../../static/examples/histogram.source.nir"),
    include_str!("../../static/examples/prefix-sum.nir"),
];

/// The length picks the GPU, so that any file is a seed as it stands.
fn options_for(bytes: &[u8]) -> Options {
    let (gpus, mut options) = (lab::gpu_names(), Options::default());
    options.gpu = gpus[bytes.len() % gpus.len()].to_owned();
    options
}

fn short_run(engine: Engine) -> RunOptions {
    let mut run = RunOptions::default();
    (run.engine, run.budget) = (engine, Some(BUDGET));
    run
}

/// The log splitter and the NIR parser, and then all that takes a parsed shader.
pub fn paste(bytes: &[u8]) {
    let (text, options) = (lab::decode_text(bytes), options_for(bytes));
    let view = |text: &str, view| lab::nir(text, &options, view).map(|shown| shown.text);
    let (Ok(_), Ok(printed)) = (lab::list(&text), view(&text, NirView::Plain)) else { return };
    assert_eq!(view(&printed, NirView::Plain).as_ref(), Ok(&printed), "printing is a fixed point");
    if let Ok(legacy) = view(&text, NirView::Legacy) {
        assert_eq!(view(&legacy, NirView::Plain).err(), None, "the legacy view parses:\n{legacy}");
    }
    for engine in [Engine::Nir, Engine::Emu] {
        if let Err(error) = lab::run(&text, &options, &short_run(engine)) {
            assert!(!error.cause.starts_with("internal error"), "{error}");
        }
    }
}

/// The reader of SPIR-V and its disassembler, and then all that takes the shader.
pub fn spirv(bytes: &[u8]) {
    let Ok(text) = lab::text_of_file(bytes) else { return };
    for engine in [Engine::Nir, Engine::Emu] {
        if let Err(error) = lab::run(&text, &options_for(bytes), &short_run(engine)) {
            assert!(!error.cause.starts_with("internal error"), "{error}");
        }
    }
}

/// The assembler and the hazard check.
pub fn assembly(bytes: &[u8]) {
    let (text, options) = (lab::decode_text(bytes), options_for(bytes));
    let Ok(words) = lab::assemble(&text, &options) else { return };
    disassemble_and_back(&words, &options);
    lab::check(&text, &options).ok();
    emulate(text, bytes.len(), &options);
}

fn disassemble_and_back(words: &[u64], options: &Options) -> String {
    let shown = lab::disassemble(lab::hex(words).join("\n").as_bytes(), options);
    let shown = shown.expect("words in hex disassemble");
    let again = lab::assemble(&shown, options).expect("a disassembly assembles");
    assert!(again == words || shown.contains("leaves out bits"), "this means other words:\n{shown}");
    shown
}

/// The decoder and the emulator. The first byte picks the GPU and the shader whose launch the code gets.
pub fn words(bytes: &[u8]) {
    let Some((&choice, rest)) = bytes.split_first() else { return };
    let (gpus, mut options) = (lab::gpu_names(), Options::default());
    options.gpu = gpus[usize::from(choice) % gpus.len()].to_owned();
    let words: Vec<_> = rest.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
    if !words.is_empty() {
        let text = disassemble_and_back(&words, &options);
        lab::check(&text, &options).ok();
        emulate(text, usize::from(choice) / gpus.len(), &options);
    }
}

/// The shader only says how the code is launched, so it is as short as can be.
fn emulate(listing: String, choice: usize, options: &Options) {
    const HEADERS: [&str; 6] = [
        "fragment",
        "vertex",
        "geometry\nvertices_in: 3\nvertices_out: 2",
        "compute\nworkgroup_size: 6\nshared_size: 64",
        "tess_ctrl\ntcs_vertices_out: 3",
        "tess_eval",
    ];
    const INPUTS: &str = r#"{"push_constants": [1, 2],
        "buffers": [{"kind": "ubo", "slots": 4, "data": [1, 2, 3, 4]}, {"kind": "ssbo", "set": 0, "slots": 4, "data": [4, 3, 2, 1]}],
        "textures": [{"slots": 4, "size": [1, 1, 1], "data": [1.0, 0.5, 0, 1.0]}],
        "images": [{"set": 0, "index": 4, "size": [1, 1, 1], "data": [1.0, 0.5, 0, 1.0]}]}"#;
    let mut run = short_run(Engine::Emu);
    (run.listing, run.inputs) = (Some(listing), Some(INPUTS.to_owned()));
    lab::run(&format!("shader: {}\n@nop", HEADERS[choice % HEADERS.len()]), options, &run).ok();
}

/// The reader of inputs JSON, and both engines on whatever it accepts.
pub fn inputs(bytes: &[u8]) {
    let (shader, options) = (SHADERS[bytes.len() % SHADERS.len()], Options::default());
    let mut run = short_run(Engine::Nir);
    run.inputs = Some(lab::decode_text(bytes));
    let Ok(printed) = lab::sample_inputs(shader, &options, &run) else { return };
    run.inputs = Some(printed.clone());
    assert_eq!(lab::sample_inputs(shader, &options, &run), Ok(printed), "printed inputs read back");
    for engine in [Engine::Nir, Engine::Emu] {
        run.engine = engine;
        lab::run(shader, &options, &run).ok();
    }
}

/// The link decoder. The bytes are tried as a link, as its stream, and as its content, since no fuzzer guesses a
/// checksum.
pub fn link(bytes: &[u8]) {
    let mut stream = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::none());
    let packed = stream.write_all(bytes).and_then(|()| stream.finish()).expect("a vector takes any bytes");
    let fragment = |stream: &[u8]| format!("#v1.{}", URL_SAFE_NO_PAD.encode(stream));
    for link in [lab::decode_text(bytes), fragment(bytes), fragment(&packed)] {
        let Ok(mut session) = lab::link::decode(&link) else { continue };
        let again = lab::link::encode(&session).and_then(|link| lab::link::decode(&link));
        session.version = env!("CARGO_PKG_VERSION").to_owned();
        assert_eq!(again.as_ref(), Ok(&session));
        // The page acts on a link's options at once.
        session.run.budget = Some(BUDGET);
        lab::run(SHADERS[bytes.len() % SHADERS.len()], &session.options, &session.run).ok();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn damaged_spirv_is_refused_or_runs() {
        let examples = [
            (4, include_str!("../../static/examples/ripple.frag")),
            (4, include_str!("../../static/examples/lit-sphere.frag")),
            (0, include_str!("../../static/examples/transform.vert")),
            (5, include_str!("../../static/examples/prefix-sum.comp")),
        ];
        let mut state = 1u64;
        let mut below = |limit: usize| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            (state >> 33) as usize % limit
        };
        for (stage, glsl) in examples {
            let answer =
                translators::glsl(format!("{stage}\0vulkan\0{}\0\0{glsl}\0", 450).as_bytes()).unwrap();
            let words =
                answer[4..][..4 * usize::from(u16::from_le_bytes([answer[0], answer[1]]))].as_chunks::<4>().0;
            assert!(
                lab::compile(&lab::text_of_file(words.as_flattened()).unwrap(), &Options::default()).is_ok()
            );
            for _ in 0..300 {
                // Another word of the module is likely to be a valid id or opcode.
                let (mut damaged, place, other) = (words.to_vec(), below(words.len()), below(words.len()));
                damaged[place] = if other % 3 == 0 { (below(8) as u32).to_le_bytes() } else { words[other] };
                spirv(damaged.as_flattened());
            }
        }
    }

    #[test]
    fn every_target_takes_every_example() {
        let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../static/examples")).unwrap();
        for bytes in files.map(|file| std::fs::read(file.unwrap().path()).unwrap()) {
            [paste, assembly, words, inputs, link].iter().for_each(|target| target(&bytes));
        }
    }
}
