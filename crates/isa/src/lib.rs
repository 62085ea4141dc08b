//! The Adreno ir3 instruction set: GPUs, instructions, their encoding and their text.

pub mod alu;
pub mod check;
mod extent;
mod fields;
mod gpu;
mod instr;
mod opcode;
mod operand;
mod program;
mod variant;

pub use fields::{AtomicOp, Cond, Fields, IndexMode, Options, Round, Shuffle, Type};
pub use gpu::{FlatVaryings, Generation, Gpu, Storage};
pub use instr::{Flags, Instr};
pub use opcode::{Category, Kind, Opcode, OpcodeInfo};
pub use operand::{FLOAT_TABLE, Mods, Operand, Reg, TableFloat, Value};
pub use program::{ConstVec4, Input, LiveInput, Output, Prefetch, Program};
pub use variant::Variant;
