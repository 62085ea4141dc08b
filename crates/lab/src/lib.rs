//! The ir3lab API: compile, run, check and share Adreno shaders.
//!
//! Each command is a function from text and [`Options`] to plain data, or to an [`Error`]. Nothing here
//! does I/O, and the same arguments give the same result on every platform.

pub use workbench::{
    Accesses, Anatomy, BitField, Block, Compiled, Compiler, ConstRegion, Contents, DEFAULT_BUDGET, Effort,
    Engine, Error, ErrorKind, Event, Extract, Finding, Frame, FrameRequest, Hazard, Line, NirText, NirView,
    Note, Options, Pass, PendingWrite, Progress, Reduction, Register, Result, RunOptions, RunReport, Runner,
    Setting, ShaderEntry, Stall, Strip, Tally, TextureShape, Trial, Verdict, Verification, View, Wave,
    assemble, binary, bit_fields, check, compile, debug_flags, decode_text, disassemble, explain_assembly,
    explain_nir, extract, gpu_designs, gpu_name, gpu_names, hex, is_code, key_fields, latencies, link, list,
    nir, printable, reduce, run, sample_inputs, verify, word_text,
};
