//! The commands of ir3lab: from what was pasted to code, results and verdicts.
//!
//! This crate joins the compiler, the interpreter and the emulator. It is not a public API; `lab` is.

mod assembly;
mod check;
mod clues;
mod compile;
pub mod diff;
mod error;
pub mod exercise;
mod export;
mod facts;
mod figures;
pub mod link;
mod options;
mod profile;
mod recognise;
mod reduce;
mod run;
mod shader;
mod source;
mod standalone;
mod text;
mod verify;

pub use assembly::{assemble, binary, disassemble, hex, listing_text};
pub use check::{Finding, check};
pub use compile::{
    Compiled, Compiler, Line, Pass, Setting, View, code_only, compile, debug_flags, decisions, key_fields,
    present_name,
};
pub use error::{Error, ErrorKind, Result};
pub use export::{Export, export_computerator, export_override};
pub use options::{
    Effort, Options, SourceLanguage, Spelling, TextureShape, gpu_designs, gpu_generations, gpu_name,
    gpu_names,
};
pub use profile::{
    CacheHits, Calibration, LineTime, ModelParameter, Profile, ProfileOptions, UnitLoad, WaveSpan, WaveState,
    WhatIf, calibration_files, duration_text, model_with, profile, read_calibration, sides, what_if,
};
pub use recognise::{
    Language, Location, gpu_of_dump, is_code, language, locate, options_for_pasted_code, recognised_language,
    source_language, spelling_of_log, text_of_file,
};
pub use reduce::{Progress, Reduction, reduce};
pub use run::{
    Contents, DEFAULT_BUDGET, Engine, Hazard, LARGEST_PICTURE, Nir, Parts, RunOptions, RunReport, Runner,
    Strip, check_inputs, latencies, liveness, run, sample_inputs, word_text,
};
pub use shader::{Extract, NirText, NirView, Note, ShaderEntry, extract, list, list_with, nir};
#[cfg(target_family = "wasm")]
pub use source::set_loader;
pub use source::{Library, Presentation, Scene, included_names, show_spirv};
pub use text::{decode_text, is_unprintable, printable};
pub use verify::{
    Coverage, NirValue, Owner, Place, SideBySide, Tally, TiedValue, Trial, ValueMap, Verdict, Verification,
    verify,
};
