//! The scalar parts of an instruction, each seen as a number, so that one rule can encode any of them.

use crate::fields::Coded;
use crate::{Flags, Instr, Options};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Flag(Flags),
    Option(Options),
    Repeat,
    Nop,
    Type,
    SrcType,
    Round,
    Cond,
    Atomic,
    Shuffle,
    Target,
    Offset,
    Count,
    ConstDst,
    Dims,
    Shift,
    Wrmask,
    IndexMode,
    /// [`Slot::NO_BASE`] if the access is not bindless.
    Base,
    Texture,
    Sampler,
}

impl Slot {
    pub const NO_BASE: i64 = -1;

    pub fn get(self, instr: &Instr) -> i64 {
        let fields = &instr.fields;
        match self {
            Slot::Flag(flag) => instr.has(flag).into(),
            Slot::Option(option) => fields.has(option).into(),
            Slot::Repeat => instr.repeat.into(),
            Slot::Nop => instr.nop.into(),
            Slot::Type => fields.ty.code(),
            Slot::SrcType => fields.src_ty.code(),
            Slot::Round => fields.round.code(),
            Slot::Cond => fields.cond.code(),
            Slot::Atomic => fields.atomic.code(),
            Slot::Shuffle => fields.shuffle.code(),
            Slot::Target => fields.target.into(),
            Slot::Offset => fields.offset.into(),
            Slot::Count => fields.count.into(),
            Slot::ConstDst => fields.const_dst.into(),
            Slot::Dims => fields.dims.into(),
            Slot::Shift => fields.shift.into(),
            Slot::Wrmask => fields.wrmask.into(),
            Slot::IndexMode => fields.index_mode.code(),
            Slot::Base => fields.base.map_or(Slot::NO_BASE, i64::from),
            Slot::Texture => fields.texture.into(),
            Slot::Sampler => fields.sampler.into(),
        }
    }

    /// The value must fit the bits that the slot is encoded in. A flag is only ever raised, because the
    /// text may spell it in either of two places.
    pub fn set(self, instr: &mut Instr, value: i64) {
        let fields = &mut instr.fields;
        match self {
            Slot::Flag(flag) if value != 0 => instr.flags.insert(flag),
            Slot::Flag(_) => {}
            Slot::Option(option) => fields.options.set(option, value != 0),
            Slot::Repeat => instr.repeat = value as u8,
            Slot::Nop => instr.nop = value as u8,
            Slot::Type => fields.ty = Coded::from_code(value),
            Slot::SrcType => fields.src_ty = Coded::from_code(value),
            Slot::Round => fields.round = Coded::from_code(value),
            Slot::Cond => fields.cond = Coded::from_code(value),
            Slot::Atomic => fields.atomic = Coded::from_code(value),
            Slot::Shuffle => fields.shuffle = Coded::from_code(value),
            Slot::Target => fields.target = value as i32,
            Slot::Offset => fields.offset = value as i32,
            Slot::Count => fields.count = value as u16,
            Slot::ConstDst => fields.const_dst = value as u16,
            Slot::Dims => fields.dims = value as u8,
            Slot::Shift => fields.shift = value as u8,
            Slot::Wrmask => fields.wrmask = value as u8,
            Slot::IndexMode => fields.index_mode = Coded::from_code(value),
            Slot::Base => fields.base = u8::try_from(value).ok(),
            Slot::Texture => fields.texture = value as u8,
            Slot::Sampler => fields.sampler = value as u8,
        }
    }

    /// Whether its text stands before the opcode's name.
    pub fn is_in_prefix(self) -> bool {
        matches!(self, Slot::Repeat | Slot::Nop)
    }

    /// What messages and the bit-field view call it.
    pub fn name(self) -> &'static str {
        match self {
            Slot::Flag(flag) => flag.spellings().next().unwrap_or("flag"),
            Slot::Option(_) => "option",
            Slot::Repeat => "repeat count",
            Slot::Nop => "nop count",
            Slot::Type => "type",
            Slot::SrcType => "source type",
            Slot::Round => "rounding",
            Slot::Cond => "condition",
            Slot::Atomic => "operation",
            Slot::Shuffle => "shuffle mode",
            Slot::Target => "target",
            Slot::Offset => "offset",
            Slot::Count => "count",
            Slot::ConstDst => "const position",
            Slot::Dims => "dimension count",
            Slot::Shift => "shift",
            Slot::Wrmask => "write mask",
            Slot::IndexMode => "index mode",
            Slot::Base => "descriptor set",
            Slot::Texture => "texture",
            Slot::Sampler => "sampler",
        }
    }
}
