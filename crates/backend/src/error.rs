//! Why a shader was refused.

use isa::Gpu;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub message: String,
    /// The place in the pasted text; line 0 if the cause is the shader as a whole.
    pub origin: nir::Origin,
    /// The instruction of the final NIR that could not be compiled.
    pub instruction: Option<nir::Value>,
    /// The final NIR around that instruction.
    pub excerpt: Option<String>,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn new(message: impl Into<String>) -> Error {
        Error { message: message.into(), origin: nir::Origin::default(), instruction: None, excerpt: None }
    }

    pub fn at(self, origin: nir::Origin) -> Error {
        Error { origin, ..self }
    }

    /// Shows the instruction at fault among its neighbours in the final NIR.
    pub(crate) fn within(self, shader: &nir::Shader) -> Error {
        const CONTEXT: u32 = 3;
        let printed = nir::print(shader);
        let excerpt =
            self.instruction.and_then(|value| printed.line_of(shader.entry_point, value)).map(|at| {
                let near = printed.text.lines().zip(1..).filter(|(_, line)| at.abs_diff(*line) <= CONTEXT);
                near.map(|(text, line)| format!("{} {text}\n", if line == at { '>' } else { ' ' })).collect()
            });
        Error { excerpt, ..self }
    }

    /// For what this compiler cannot do, whichever GPU is chosen. The hardware may well be able to.
    pub fn unsupported(what: impl std::fmt::Display) -> Error {
        Error::new(format!("ir3lab cannot compile {what}"))
    }
}

/// Fails, naming the first GPU that would do, unless `gpu` has the capability.
pub fn require(gpu: &Gpu, feature: &str, capability: impl Fn(&Gpu) -> bool) -> Result<()> {
    match Gpu::first_with(&capability) {
        _ if capability(gpu) => Ok(()),
        Some(first) => Err(Error::new(format!(
            "{} has no {feature}; {} is the first GPU that has",
            gpu.name, first.name
        ))),
        None => Err(Error::unsupported(feature)),
    }
}
