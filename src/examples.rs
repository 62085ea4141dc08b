//! The example shaders.

use lab::link::Session;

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
            glsl: include_str!(concat!("../static/examples/", $name, $ending)),
            nir: include_str!(concat!("../static/examples/", $name, ".nir")),
            mesa_listing: include_str!(concat!("../static/examples/", $name, ".mesa.asm")),
        }
    };
}

/// The miscompile is in Mesa's code for it, so that is what runs.
const MISCOMPILED: &str = "vote-in-branch";

pub const EXAMPLES: &[Example] = &[
    example!("mandelbrot", ".frag", "a loop that diverges"),
    example!("gradient", ".frag", "the smallest useful shader"),
    example!("lit-sphere", ".frag", "uniforms, a preamble, discard"),
    example!("ripple", ".frag", "textures and (sy)"),
    example!("raymarch", ".frag", "a long loop of arithmetic"),
    example!("half-precision", ".frag", "16-bit floats"),
    example!("transform", ".vert", "a vertex shader"),
    example!("prefix-sum", ".comp", "workgroup memory and barriers"),
    example!("histogram", ".comp", "atomics"),
    example!("vote-in-branch", ".comp", "its NIR shows a real miscompile by Mesa"),
];

/// What a newcomer sees, and the text on the line that they are invited to change.
pub const WELCOME: &str = include_str!("../static/examples/welcome.glsl");
pub const WELCOME_SETTING: &str = "float petals = 5.0;";

/// Examples of the other languages, which Mesa has not seen: the name, what it shows, and the text.
pub const SOURCES_ALONE: [[&str; 3]; 2] = [
    ["plasma", "Shadertoy code, which plays", include_str!("../static/examples/plasma.glsl")],
    ["rings", "WGSL with two entry points", include_str!("../static/examples/rings.wgsl")],
];

impl Example {
    /// The NIR with Mesa's listing after it, as in a log.
    pub fn session(&self) -> Session {
        let mut session = of_source(format!("{}\n{}", self.nir, self.mesa_listing));
        session.run.listing = (self.name == MISCOMPILED).then(|| self.mesa_listing.to_owned());
        session
    }
}

pub fn of_source(source: String) -> Session {
    let mut session = Session::default();
    session.source = source;
    session
}
