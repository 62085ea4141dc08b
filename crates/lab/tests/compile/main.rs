//! The compiler, from text to a run. Each case is checked for its effect on the code, and its code
//! is run against the interpreter.

extern crate ir3lab_lab as lab;

mod corners;
mod decisions;
mod effort;
#[path = "../examples/mod.rs"]
mod examples;
mod features;
mod key;
mod launch;
mod lowering;
mod machine;
mod newer_chips;
mod numbers;
mod reference;
mod source;
mod textures;

use lab::{Compiled, Options, RunOptions, RunReport, Verdict};

/// A shader, and how to compile it.
#[derive(Clone)]
struct Case {
    source: String,
    options: Options,
}

/// A fragment shader whose body has `%zero`, `%one` and the varying `%uv`, and defines `%color`.
fn fragment(body: &str) -> Case {
    Case::new(format!(
        "shader: fragment
        first_ubo_is_default_ubo: true
        32 %zero = load_const (0)
        32 %one = load_const (1.0)
        32x2 %ij = @load_barycentric_pixel (interp_mode=INTERP_MODE_SMOOTH)
        32x2 %uv = @load_interpolated_input (%ij, %zero) (io location=VARYING_SLOT_VAR0)
        {body}
        @store_output (%color, %zero) (io location=FRAG_RESULT_DATA0)"
    ))
}

/// A vertex shader whose body has `%zero` and the attribute `%in`, and defines `%position`.
fn vertex(body: &str) -> Case {
    Case::new(format!(
        "shader: vertex
        first_ubo_is_default_ubo: true
        32 %zero = load_const (0)
        32x4 %in = @load_input (%zero) (io location=VERT_ATTRIB_GENERIC0)
        {body}
        @store_output (%position, %zero) (io location=VARYING_SLOT_POS)"
    ))
}

/// A compute shader whose body has `%zero`, `%id` and the fiber's word `%in`, and defines `%out`.
fn compute(header: &str, body: &str) -> Case {
    Case::new(format!(
        "shader: compute
        workgroup_size: 32
        first_ubo_is_default_ubo: true
        {header}
        32 %zero = load_const (0)
        32 %two = load_const (2)
        32x3 %ids = @load_local_invocation_id
        32 %id = mov %ids.x
        32 %at = ishl %id, %two
        32 %in = @load_ssbo (%zero, %at)
        {body}
        @store_ssbo (%out, %zero, %at)"
    ))
}

/// One invocation, whose body has `%zero` and the first four words of SSBO 0 as `%in`, and puts `%out` in their place.
fn kernel(header: &str, body: &str) -> Case {
    Case::new(format!(
        "shader: compute
        workgroup_size: 1
        {header}
        32 %zero = load_const (0)
        32x4 %in = @load_ssbo (%zero, %zero)
        {body}
        @store_ssbo (%out, %zero, %zero)"
    ))
}

fn example(name: &str) -> Case {
    Case::new(examples::read(&format!("{name}.nir")))
}

impl Case {
    fn new(source: impl Into<String>) -> Case {
        Case { source: source.into(), options: Options::default() }
    }

    fn on(&self, gpu: &str) -> Case {
        self.with(|options| options.gpu = gpu.to_owned())
    }

    fn key(&self, name: &str, value: u32) -> Case {
        self.with(|options| options.key.extend([(name.to_owned(), value)]))
    }

    fn debug(&self, flag: &str) -> Case {
        self.with(|options| options.debug.extend([flag.to_owned()]))
    }

    fn without(&self, pass: &str) -> Case {
        self.with(|options| options.skip.extend([pass.to_owned()]))
    }

    fn with(&self, change: impl FnOnce(&mut Options)) -> Case {
        let mut case = self.clone();
        change(&mut case.options);
        case
    }

    /// Compiles, and requires a listing that is free of hazards and assembles to the words.
    #[track_caller]
    fn compiled(&self) -> Compiled {
        let compiled = lab::compile(&self.source, &self.options).unwrap_or_else(|error| panic!("{error}"));
        let listing = &compiled.scheduled.text;
        let findings = lab::check(listing, &self.options).expect("the listing parses");
        assert!(findings.iter().all(|finding| !finding.is_hazard), "{findings:?}\n{listing}");
        assert_eq!(
            lab::assemble(listing, &self.options).map(|words| lab::hex(&words)),
            Ok(compiled.hex.clone())
        );
        compiled
    }

    /// The listing of code that does what the interpreter does.
    #[track_caller]
    fn verified(&self) -> String {
        let listing = self.compiled().scheduled.text;
        let mut run = RunOptions::default();
        run.tries = Some(12);
        let verification =
            lab::verify(&self.source, &self.options, &run).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(verification.verdict, Verdict::Match, "{verification:?}\n{listing}");
        listing
    }

    #[track_caller]
    fn run(&self, inputs: &str) -> RunReport {
        let mut run = RunOptions::default();
        run.inputs = Some(inputs.to_owned());
        let report = lab::run(&self.source, &self.options, &run).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(report.hazards, []);
        report
    }

    /// The results of the code, which the interpreter must give too.
    #[track_caller]
    fn agreed(&self, inputs: &str) -> RunReport {
        self.compiled();
        let mut emulated = self.run(inputs);
        let mut run = RunOptions::default();
        run.inputs = Some(inputs.to_owned());
        run.engine = lab::Engine::Nir;
        let interpreted =
            lab::run(&self.source, &self.options, &run).unwrap_or_else(|error| panic!("{error}"));
        // The hardware reads registers for the components that the shader does not write too.
        for (slot, words) in &mut emulated.outputs {
            words
                .iter_mut()
                .zip(interpreted.outputs[slot])
                .for_each(|(word, wanted)| *word = wanted.and(*word));
        }
        assert_eq!(emulated.outputs, interpreted.outputs);
        assert_eq!(emulated.buffers, interpreted.buffers);
        assert_eq!(emulated.images, interpreted.images);
        emulated
    }

    /// SSBO 0 after such a run. It starts as `words`; `more` continues the inputs.
    #[track_caller]
    fn stores(&self, words: &[u32], more: &str) -> Vec<u32> {
        let inputs = format!(r#"{{"buffers": [{{"kind": "ssbo", "data": {words:?}}}]{more}}}"#);
        self.agreed(&inputs).buffers.remove(0).data
    }

    #[track_caller]
    fn refusal(&self) -> lab::Error {
        lab::compile(&self.source, &self.options).expect_err("it is refused")
    }

    #[track_caller]
    fn stat(&self, name: &str) -> u32 {
        self.compiled().stats[name]
    }
}

#[track_caller]
fn assert_has(text: &str, wanted: &[&str], unwanted: &[&str]) {
    assert!(wanted.iter().all(|part| text.contains(part)), "not all of {wanted:?} in:\n{text}");
    assert!(!unwanted.iter().any(|part| text.contains(part)), "one of {unwanted:?} in:\n{text}");
}
