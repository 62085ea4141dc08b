//! The ir3lab API: compile, run, check and share Adreno shaders.
//!
//! Each command is a function from text and [`Options`] to plain data, or to an [`Error`]. Nothing here
//! does I/O, and the same arguments give the same result on every platform.

mod assembly;
mod check;
mod compile;
mod error;
mod explain;
mod facts;
mod gpu_guess;
pub mod link;
mod options;
mod reduce;
mod run;
mod shader;
mod standalone;
mod text;
mod verify;

pub use assembly::{assemble, binary, disassemble, hex};
pub use check::{Finding, check};
pub use compile::{Compiled, Compiler, Line, Pass, Setting, View, compile, debug_flags, key_fields};
pub use error::{Error, ErrorKind, Result};
pub use explain::{BitField, bit_fields, explain_assembly, explain_nir};
pub use options::{Effort, Options, TextureShape, gpu_names};
pub use reduce::{Progress, Reduction, reduce};
pub use run::{
    Accesses, Anatomy, Block, ConstRegion, Contents, DEFAULT_BUDGET, Engine, Event, Frame, FrameRequest,
    Hazard, PendingWrite, Register, RunOptions, RunReport, Runner, Stall, Strip, Wave, latencies, run,
    sample_inputs, word_text,
};
pub use shader::{Extract, NirText, NirView, Note, ShaderEntry, extract, list, nir};
pub use standalone::is_code;
pub use text::{decode_text, printable};
pub use verify::{Tally, Trial, Verdict, Verification, verify};
