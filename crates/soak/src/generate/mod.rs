//! Writes valid NIR whose result is defined to the last bit, whatever its inputs hold.
//!
//! A shader keeps a few variables, changes them by random statements, and writes them all out at the end. Each
//! invocation has its own part of every writable resource, and indices are masked into range.

mod calls;
mod floats;
mod flow;
mod geometry;
mod inputs;
mod integers;
mod lanes;
mod memory;
mod resources;
mod stages;
mod structs;
mod text;
mod textures;

use fastrand::Rng;
use isa::Gpu;
use launch::Stage;

use self::text::{Name, Text};
use crate::Features;

/// The words that each invocation has in the SSBO, in workgroup memory and in each array.
const WORDS: u32 = 8;

/// A shader, and inputs for it as JSON.
pub struct Program {
    pub source: String,
    pub inputs: String,
}

pub fn generate(rng: &mut Rng, gpu: &'static Gpu, stage: Stage, features: Features) -> Program {
    let mut generator = Generator {
        rng: rng.fork(),
        gpu,
        stage,
        features,
        text: Text::default(),
        variables: Vec::new(),
        invocation: Name::default(),
        invocations: 1,
        array: None,
        has_structs: false,
        shaped: textures::Shaped::pick(rng, gpu),
        functions: calls::Functions::default(),
        emits_left: geometry::MOST_EMITTED - 1,
        is_uniform: false,
        has_terminated: false,
        fuel: rng.u32(3..20),
    };
    generator.begin();
    generator.statements(0, None);
    generator.end();
    let inputs = generator.inputs().to_json();
    Program { source: generator.text.into_string() + &generator.functions.text, inputs }
}

/// What a variable holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Bool,
    /// An integer of this many bits.
    Int(u8),
    /// A float of this many bits that is a small whole number.
    Float(u8),
}

impl Kind {
    const WORD: Kind = Kind::Int(32);

    fn bits(self) -> u8 {
        match self {
            Kind::Bool => 1,
            Kind::Int(bits) | Kind::Float(bits) => bits,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Variable {
    kind: Kind,
    value: Name,
}

struct Generator {
    rng: Rng,
    gpu: &'static Gpu,
    stage: Stage,
    features: Features,
    text: Text,
    variables: Vec<Variable>,
    /// The invocation's number, and how many there are.
    invocation: Name,
    invocations: u32,
    array: Option<memory::Array>,
    /// Whether the function under way has declared its structures.
    has_structs: bool,
    shaped: textures::Shaped,
    functions: calls::Functions,
    /// How many more vertices a geometry shader may emit before its last.
    emits_left: u32,
    /// Whether the expression under way must be the same in all invocations, as those of a preamble are.
    is_uniform: bool,
    has_terminated: bool,
    /// How many more statements may be written.
    fuel: u32,
}

impl Generator {
    fn has(&self, feature: Features) -> bool {
        self.features.contains(feature)
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(0..choices.len())]
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(0..count) == 0
    }

    fn word_or_half(&mut self) -> u8 {
        if self.has(Features::WIDTHS) { self.pick(&[32, 16]) } else { 32 }
    }

    fn any_kind(&mut self) -> Kind {
        let bits = self.word_or_half();
        match self.rng.u32(0..8) {
            0 => Kind::Bool,
            4 if self.has(Features::WIDTHS) => Kind::Int(self.pick(&[8, 64, 16])),
            1..4 if self.has(Features::FLOATS) => Kind::Float(bits),
            _ => Kind::Int(bits),
        }
    }

    /// One of the variables of a kind, if the expression may read any.
    fn variable(&mut self, kind: Kind) -> Option<Name> {
        let fitting: Vec<_> =
            self.variables.iter().filter(|variable| variable.kind == kind).copied().collect();
        (!fitting.is_empty() && !self.is_uniform).then(|| self.pick(&fitting).value)
    }

    /// A new value of a kind, from an expression of at most `depth` levels.
    fn value(&mut self, kind: Kind, depth: u32) -> Name {
        let was_uniform = self.is_uniform;
        self.is_uniform |= self.one_in(10);
        let value = match kind {
            Kind::Bool => self.condition(depth),
            Kind::Int(64) => self.long(depth),
            Kind::Int(bits) => self.integer(bits, depth),
            Kind::Float(bits) => self.whole_float(bits, depth),
        };
        self.is_uniform = was_uniform;
        value
    }

    fn word(&mut self, depth: u32) -> Name {
        self.value(Kind::WORD, depth)
    }

    /// A word that tells which value a variable has.
    fn as_word(&mut self, Variable { kind, value }: Variable) -> Name {
        match kind {
            Kind::WORD => value,
            Kind::Bool => self.text.alu(32, "b2i32", &[value]),
            Kind::Int(64) => {
                let halves = ["x", "y"]
                    .map(|half| self.text.alu(32, format_args!("unpack_64_2x32_split_{half}"), &[value]));
                self.text.alu(32, "isub", &halves)
            }
            Kind::Int(_) => self.text.alu(32, "u2u32", &[value]),
            Kind::Float(_) => self.text.alu(32, "f2i32", &[value]),
        }
    }

    /// Adds a value to the first variable, which is a word.
    fn accumulate(&mut self, value: Variable) {
        let sources = [self.variables[0].value, self.as_word(value)];
        self.variables[0].value = self.text.alu(32, "iadd", &sources);
    }

    /// Any number below `count`, which is a power of two.
    fn index(&mut self, count: u32) -> Name {
        if self.one_in(3) {
            return self.text.word(self.rng.u32(0..count));
        }
        let any = self.word(0);
        self.text.with_word("iand", any, count - 1)
    }
}
