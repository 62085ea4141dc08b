//! Snapshots of the program after each pass.

use backend::{Observer, State};
use isa::Gpu;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pass {
    pub name: String,
    pub doc: String,
    /// Whether [`Options::skip`](crate::Options::skip) can leave it out, and whether it did.
    pub optional: bool,
    pub skipped: bool,
    /// The program afterwards, unless it is as before. The first entry, `input`, is no pass.
    pub text: Option<String>,
    pub microseconds: f64,
}

pub(super) struct Recorder<'a> {
    clock: &'a dyn Fn() -> f64,
    gpu: &'a Gpu,
    started: f64,
    passes: Vec<Pass>,
}

impl<'a> Recorder<'a> {
    pub fn new(input: &nir::Shader, clock: &'a dyn Fn() -> f64, gpu: &'a Gpu) -> Self {
        let doc = "The shader as it was pasted.".to_owned();
        let input =
            Pass { name: "input".to_owned(), doc, text: Some(nir::print(input).text), ..Pass::default() };
        Recorder { clock, gpu, started: 0.0, passes: vec![input] }
    }

    /// Puts the skipped passes in their places.
    pub fn finish(self, skipped: &[String]) -> Vec<Pass> {
        let mut ran = self.passes.into_iter().peekable();
        let input = ran.next();
        let entry = |pass: backend::Pass| {
            let is_skipped = skipped.iter().any(|name| name == pass.name);
            ran.next_if(|next| next.name == pass.name)
                .or_else(|| is_skipped.then(|| Pass { skipped: true, ..described(&pass) }))
        };
        input.into_iter().chain(backend::passes().filter_map(entry)).collect()
    }
}

fn described(pass: &backend::Pass) -> Pass {
    Pass { name: pass.name.to_owned(), doc: pass.doc.to_owned(), optional: pass.optional, ..Pass::default() }
}

impl Observer for Recorder<'_> {
    fn started(&mut self, _: &backend::Pass) {
        self.started = (self.clock)();
    }

    fn finished(&mut self, pass: &backend::Pass, state: State) {
        let microseconds = (self.clock)() - self.started;
        let text = match state {
            State::Source(shader) | State::Nir(shader, _) => nir::print(shader).text,
            State::Ir3(func) => func.print().text,
            State::Code(code) => code.iter().map(|instr| instr.text(self.gpu) + "\n").collect(),
        };
        let before = self.passes.iter().rev().find_map(|pass| pass.text.as_ref());
        let text = Some(text).filter(|text| before != Some(text));
        self.passes.push(Pass { text, microseconds, ..described(pass) });
    }
}
