//! The Adreno ir3 instruction set: GPUs, instructions, their encoding and their text.

pub mod check;
mod cursor;
mod encoding;
mod extent;
mod fields;
mod gpu;
mod instr;
mod interface;
mod listing;
mod model;
mod opcode;
mod operand;
mod program;
mod stats;
mod variant;
mod virtuals;

pub use encoding::{
    BitField, DecodeError, EncodeError, MesaVersion, bit_fields, decode, decode_word, encode,
};
pub use fields::{AtomicOp, Cond, Fields, IndexMode, Options, Round, Shuffle, Type};
pub use gpu::{FlatVaryings, Generation, Gpu, Storage};
pub use instr::{Flags, Instr};
pub use interface::{Interface, OutputFormat};
pub use listing::{
    HexWord, Listing, Printed, Reported, TextError, TracedWord, Words, assemble, code_length, disassemble,
    parse_words, starts_words, traced_word,
};
pub use model::{Latencies, Load, MachineModel, Rates};
pub use opcode::{Category, Kind, Opcode, OpcodeInfo};
pub use operand::{FLOAT_TABLE, Mods, Operand, Reg, TableFloat, Value};
pub use program::{ConstVec4, Input, LiveInput, Output, Prefetch, Program};
pub use stats::{Limit, Needs, Occupancy, Stats, is_much_half_work};
pub use variant::Variant;
pub use virtuals::{Transfer, Transfers};
