//! The examples, and the lessons that are built on them.

#[cfg(test)]
mod claims;
mod course;

use lab::link::Session;

pub use course::LESSONS;

use crate::views::Form;

/// A shader in GLSL, and as Mesa 25.0.7 logged it for an a630.
pub struct Example {
    pub name: &'static str,
    pub shows: &'static str,
    pub glsl: &'static str,
    nir: &'static str,
    mesa_listing: &'static str,
}

macro_rules! example {
    ($name:literal, $ending:literal, $shows:literal) => {
        Example {
            name: $name,
            shows: $shows,
            glsl: include_str!(concat!("../../static/examples/", $name, $ending)),
            nir: include_str!(concat!("../../static/examples/", $name, ".nir")),
            mesa_listing: include_str!(concat!("../../static/examples/", $name, ".mesa.asm")),
        }
    };
}

const MANDELBROT: Example = example!("mandelbrot", ".frag", "a loop that diverges");
const GRADIENT: Example = example!("gradient", ".frag", "the smallest useful shader");
const LIT_SPHERE: Example = example!("lit-sphere", ".frag", "uniforms, a preamble, discard");
const RIPPLE: Example = example!("ripple", ".frag", "textures and (sy)");
const RAYMARCH: Example = example!("raymarch", ".frag", "a long loop of arithmetic");
const HALF_PRECISION: Example = example!("half-precision", ".frag", "16-bit floats");
const TRANSFORM: Example = example!("transform", ".vert", "a vertex shader");
const PREFIX_SUM: Example = example!("prefix-sum", ".comp", "workgroup memory and barriers");
const HISTOGRAM: Example = example!("histogram", ".comp", "atomics");
const VOTE_IN_BRANCH: Example =
    example!("vote-in-branch", ".comp", "its NIR shows a real miscompile by Mesa");

pub const EXAMPLES: &[Example] = &[
    MANDELBROT,
    GRADIENT,
    LIT_SPHERE,
    RIPPLE,
    RAYMARCH,
    HALF_PRECISION,
    TRANSFORM,
    PREFIX_SUM,
    HISTOGRAM,
    VOTE_IN_BRANCH,
];

/// Examples of the other languages, which Mesa has not seen: the name, what it shows, and the text.
pub const SOURCES_ALONE: [[&str; 3]; 2] = [
    ["plasma", "Shadertoy code, which plays", include_str!("../../static/examples/plasma.glsl")],
    ["rings", "WGSL with two entry points", include_str!("../../static/examples/rings.wgsl")],
];

impl Example {
    /// The NIR with Mesa's listing after it, as in a log. The miscompile is in Mesa's code, so there that runs.
    pub fn session(&self) -> Session {
        if self.name == VOTE_IN_BRANCH.name { self.running_mesas() } else { self.compiled() }
    }

    fn compiled(&self) -> Session {
        of_source(format!("{}\n{}", self.nir, self.mesa_listing))
    }

    fn running_mesas(&self) -> Session {
        let mut session = self.compiled();
        session.run.listing = Some(self.mesa_listing.to_owned());
        session
    }
}

pub fn of_source(source: String) -> Session {
    let mut session = Session::default();
    session.source = source;
    session
}

/// What stands between backquotes in its texts is code.
pub struct Lesson {
    pub title: &'static str,
    pub text: &'static str,
    /// The label of the button that makes the change.
    pub invitation: &'static str,
    /// What the change shows.
    pub outcome: &'static str,
    /// The lines to select before and after the change: each the first of a form that has this text.
    pub sights: [(Form, &'static str); 2],
    /// Entries of the view that bring what the text speaks of on screen.
    pub view: &'static [(&'static str, &'static str)],
    start: fn() -> Session,
    change: fn(&mut Session),
}

impl Lesson {
    pub fn session(&self) -> Session {
        (self.start)()
    }

    pub fn tried(&self) -> Session {
        let mut session = self.session();
        (self.change)(&mut session);
        session
    }
}
