//! The ir3lab API: compile, run, check and share Adreno shaders.
//!
//! Each command is a function from text and [`Options`] to plain data, or to an [`Error`]. Nothing here
//! does I/O, and the same arguments give the same result on every platform.

mod frame;
mod runner;

pub use frame::{Event, Frame, PendingWrite, Register, Stall};
pub use inspect::{
    Accesses, Anatomy, BitField, Block, ConstRegion, FrameRequest, Wave, bit_fields, explain_assembly,
    explain_nir,
};
pub use runner::Runner;
pub use workbench::{
    CacheHits, Compiled, Compiler, Contents, Coverage, DEFAULT_BUDGET, Effort, Engine, Error, ErrorKind,
    Export, Extract, Finding, Hazard, Line, LineTime, ModelParameter, NirText, NirView, Note, Options, Pass,
    Profile, ProfileOptions, Progress, Reduction, Result, RunOptions, RunReport, Setting, ShaderEntry,
    SourceLanguage, Spelling, Strip, Tally, TextureShape, Trial, UnitLoad, Verdict, Verification, View,
    WaveSpan, WaveState, WhatIf, assemble, binary, check, compile, debug_flags, decode_text, disassemble,
    export_computerator, export_override, extract, gpu_names, hex, is_code, key_fields, latencies, list, nir,
    printable, profile, reduce, run, sample_inputs, text_of_file, verify, word_text,
};

/// Playground links: a whole [`Session`](link::Session) in the fragment of a URL.
pub mod link {
    pub use workbench::link::{Session, decode, encode, fingerprint, for_sharing, of_reduction};
}
