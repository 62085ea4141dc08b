//! The constant indices of intrinsics, and their types.

use bitflags::bitflags;
use launch::Slot;

use super::{AluOp, AluType, Intrinsic, RoundingMode, SamplerDim};
use crate::Modes;

/// A type that an index can have. Each is stored as one word, and 0 is its default.
pub(crate) trait Word {
    fn from_word(word: u32) -> Self;
    fn to_word(self) -> u32;
}

macro_rules! words {
    ($($ty:ty: $from:expr, $to:expr;)+) => {$(
        impl Word for $ty {
            #[inline]
            fn from_word(word: u32) -> Self {
                $from(word)
            }

            #[inline]
            fn to_word(self) -> u32 {
                $to(self)
            }
        }
    )+};
}

words! {
    u32: |word| word, |value| value;
    i32: |word| word as i32, |value| value as u32;
    bool: |word| word != 0, u32::from;
    Access: Self::from_bits_retain, |flags: Self| flags.bits();
    MemorySemantics: Self::from_bits_retain, |flags: Self| flags.bits();
    Modes: Self::from_bits_retain, |flags: Self| flags.bits();
    ImageFormat: |word| Self(word as u8), |format: Self| format.0.into();
}

macro_rules! indices {
    ($($(#[$doc:meta])* $index:ident $label:literal $ty:ty: $get:ident $set:ident $with:ident;)+) => {
        named_enum! {
            /// The kind of a constant index; its name is its label in the text.
            Index { $($(#[$doc])* $index $label),+ }
        }

        impl Intrinsic {$(
            $(#[$doc])*
            #[inline]
            pub fn $get(&self) -> $ty {
                Word::from_word(self.word(Index::$index))
            }

            pub fn $set(&mut self, value: $ty) {
                self.set_word(Index::$index, value.to_word());
            }

            pub fn $with(mut self, value: $ty) -> Self {
                self.$set(value);
                self
            }
        )+}
    };
}

indices! {
    /// Added to the offset.
    Base "base" i32: base set_base with_base;
    Range "range" u32: range set_range with_range;
    RangeBase "range_base" u32: range_base set_range_base with_range_base;
    /// The components of the value that are stored.
    WriteMask "wrmask" u32: write_mask set_write_mask with_write_mask;
    /// The first component within the slot.
    Component "component" u32: component set_component with_component;
    DestType "dest_type" AluType: dest_type set_dest_type with_dest_type;
    SrcType "src_type" AluType: src_type set_src_type with_src_type;
    Io "io" IoSemantics: io set_io with_io;
    /// Two bits for each component: its geometry stream.
    GsStreams "gs_streams" u32: gs_streams set_gs_streams with_gs_streams;
    /// Transform feedback from components 0 and 1, 16 bits each: count (4), buffer (4), offset in words (8).
    Xfb "xfb" u32: xfb set_xfb with_xfb;
    /// The same from components 2 and 3.
    Xfb2 "xfb2" u32: xfb2 set_xfb2 with_xfb2;
    Access "access" Access: access set_access with_access;
    DstAccess "dst_access" Access: dst_access set_dst_access with_dst_access;
    SrcAccess "src_access" Access: src_access set_src_access with_src_access;
    /// The address is `align_offset` more than a multiple of this.
    AlignMul "align_mul" u32: align_mul set_align_mul with_align_mul;
    AlignOffset "align_offset" u32: align_offset set_align_offset with_align_offset;
    /// The offset is shifted left by this to give bytes.
    OffsetShift "offset_shift" u32: offset_shift set_offset_shift with_offset_shift;
    InterpMode "interp_mode" InterpMode: interp_mode set_interp_mode with_interp_mode;
    ImageDim "image_dim" SamplerDim: image_dim set_image_dim with_image_dim;
    ImageArray "image_array" bool: image_array set_image_array with_image_array;
    Format "format" ImageFormat: format set_format with_format;
    AtomicOp "atomic_op" AtomicOp: atomic_op set_atomic_op with_atomic_op;
    ReductionOp "reduction_op" AluOp: reduction_op set_reduction_op with_reduction_op;
    /// 0 for the whole wave.
    ClusterSize "cluster_size" u32: cluster_size set_cluster_size with_cluster_size;
    ExecutionScope "execution_scope" Scope: execution_scope set_execution_scope with_execution_scope;
    MemoryScope "memory_scope" Scope: memory_scope set_memory_scope with_memory_scope;
    MemorySemantics "mem_semantics" MemorySemantics: memory_semantics set_memory_semantics with_memory_semantics;
    MemoryModes "mem_modes" Modes: memory_modes set_memory_modes with_memory_modes;
    DescSet "desc_set" u32: desc_set set_desc_set with_desc_set;
    Binding "binding" u32: binding set_binding with_binding;
    DescType "desc_type" DescriptorType: desc_type set_desc_type with_desc_type;
    NumComponents "num_components" u32: num_components set_num_components with_num_components;
    /// 0 for a register that is not an array.
    NumArrayElems "num_array_elems" u32: num_array_elems set_num_array_elems with_num_array_elems;
    BitSize "bit_size" u32: bit_size set_bit_size with_bit_size;
    Divergent "divergent" u32: divergent set_divergent with_divergent;
    LegacyFabs "legacy_fabs" u32: legacy_fabs set_legacy_fabs with_legacy_fabs;
    LegacyFneg "legacy_fneg" u32: legacy_fneg set_legacy_fneg with_legacy_fneg;
    LegacyFsat "legacy_fsat" u32: legacy_fsat set_legacy_fsat with_legacy_fsat;
    StreamId "stream_id" u32: stream_id set_stream_id with_stream_id;
    UcpId "ucp_id" u32: ucp_id set_ucp_id with_ucp_id;
    DriverLocation "driver_location" u32: driver_location set_driver_location with_driver_location;
    ParamIdx "param_idx" u32: param_idx set_param_idx with_param_idx;
    RoundingMode "rounding_mode" RoundingMode: rounding_mode set_rounding_mode with_rounding_mode;
    Saturate "saturate" bool: saturate set_saturate with_saturate;
}

bitflags! {
    /// What is promised about a memory access. The bits are those of the dumps that print a number.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
    pub struct Access: u32 {
        const COHERENT = 1;
        const RESTRICT = 2;
        const VOLATILE = 4;
        const WRITEONLY = 8;
        const READONLY = 16;
        const NON_UNIFORM = 32;
        const REORDERABLE = 64;
        const NON_TEMPORAL = 128;
        const INCLUDE_HELPERS = 256;
        const SPECULATABLE = 1 << 16;
        const ATOMIC = 1 << 17;
    }

    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
    pub struct MemorySemantics: u32 {
        const ACQ = 1;
        const REL = 2;
        const AVAILABLE = 4;
        const VISIBLE = 8;
    }

    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
    pub struct IoFlags: u16 {
        const DUALSRC = 1;
        const FBFETCH = 2;
        const PER_VIEW = 4;
        const MEDIUMP = 8;
        const HIGH_16BITS = 16;
        const INVARIANT = 32;
        const HIGH_DVEC2 = 64;
        const NO_VARYING = 128;
        const NO_SYSVAL_OUTPUT = 256;
    }
}

/// Which input or output an intrinsic reads or writes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct IoSemantics {
    pub location: Slot,
    /// How many slots from `location` on the offset can reach.
    pub slots: u8,
    pub flags: IoFlags,
}

impl From<Slot> for IoSemantics {
    fn from(location: Slot) -> Self {
        Self { location, slots: 1, flags: IoFlags::empty() }
    }
}

impl Word for IoSemantics {
    fn from_word(word: u32) -> Self {
        let kind =
            [Slot::Attribute, Slot::Varying, Slot::FragResult, Slot::SystemValue][(word >> 16) as usize & 3];
        let flags = IoFlags::from_bits_retain((word >> 18) as u16);
        Self { location: kind(word as u8), slots: (word >> 8) as u8, flags }
    }

    fn to_word(self) -> u32 {
        let kind = match self.location {
            Slot::Attribute(_) => 0,
            Slot::Varying(_) => 1,
            Slot::FragResult(_) => 2,
            Slot::SystemValue(_) => 3,
        };
        self.location.number() | u32::from(self.slots) << 8 | kind << 16 | u32::from(self.flags.bits()) << 18
    }
}

named_enum! {
    InterpMode {
        None "INTERP_MODE_NONE", Smooth "INTERP_MODE_SMOOTH", Flat "INTERP_MODE_FLAT",
        NoPerspective "INTERP_MODE_NOPERSPECTIVE", Explicit "INTERP_MODE_EXPLICIT", Color "INTERP_MODE_COLOR",
    }
}

named_enum! {
    /// A set of invocations, narrowest first.
    Scope {
        None "NONE", Invocation "INVOCATION", Subgroup "SUBGROUP", ShaderCall "SHADER_CALL", Workgroup "WORKGROUP",
        QueueFamily "QUEUE_FAMILY", Device "DEVICE",
    }
}

named_enum! {
    DescriptorType {
        Ubo "UBO", Ssbo "SSBO", UboDynamic "UBO-dyn", SsboDynamic "SSBO-dyn", InlineUbo "inline-UBO",
        Sampler "sampler", TextureAndSampler "texture+sampler", Texture "texture", Image "image",
        TextureBuffer "texture-buffer", ImageBuffer "image-buffer", InputAttachment "input-att",
    }
}

named_enum! {
    AtomicOp {
        Iadd "iadd", Imin "imin", Umin "umin", Imax "imax", Umax "umax", Iand "iand", Ior "ior", Ixor "ixor",
        Xchg "xchg", Fadd "fadd", Fmin "fmin", Fmax "fmax", Cmpxchg "cmpxchg", Fcmpxchg "fcmpxchg",
    }
}

impl AtomicOp {
    /// What combines the old value with the data; `None` for the exchanges.
    pub fn alu_op(self) -> Option<AluOp> {
        Some(match self {
            Self::Iadd => AluOp::Iadd,
            Self::Imin => AluOp::Imin,
            Self::Umin => AluOp::Umin,
            Self::Imax => AluOp::Imax,
            Self::Umax => AluOp::Umax,
            Self::Iand => AluOp::Iand,
            Self::Ior => AluOp::Ior,
            Self::Ixor => AluOp::Ixor,
            Self::Fadd => AluOp::Fadd,
            Self::Fmin => AluOp::Fmin,
            Self::Fmax => AluOp::Fmax,
            Self::Xchg | Self::Cmpxchg | Self::Fcmpxchg => return None,
        })
    }
}

/// The declared format of an image.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct ImageFormat(u8);

struct FormatRow {
    name: &'static str,
    words: u8,
}

const fn format(name: &'static str, words: u8) -> FormatRow {
    FormatRow { name, words }
}

#[rustfmt::skip]
const FORMATS: &[FormatRow] = &[
    format("none", 4), format("r11g11b10_float", 3), format("r10g10b10a2_unorm", 4),
    format("r10g10b10a2_uint", 4), format("b8g8r8a8_unorm", 4), format("r64_uint", 2), format("r64_sint", 2),
    format("r32_float", 1), format("r32g32_float", 2), format("r32g32b32a32_float", 4),
    format("r16_float", 1), format("r16g16_float", 2), format("r16g16b16a16_float", 4),
    format("r32_uint", 1), format("r32g32_uint", 2), format("r32g32b32a32_uint", 4), format("r32_sint", 1),
    format("r32g32_sint", 2), format("r32g32b32a32_sint", 4), format("r16_uint", 1),
    format("r16g16_uint", 2), format("r16g16b16a16_uint", 4), format("r16_sint", 1),
    format("r16g16_sint", 2), format("r16g16b16a16_sint", 4), format("r16_unorm", 1),
    format("r16g16_unorm", 2), format("r16g16b16a16_unorm", 4), format("r16_snorm", 1),
    format("r16g16_snorm", 2), format("r16g16b16a16_snorm", 4), format("r8_uint", 1), format("r8g8_uint", 2),
    format("r8g8b8a8_uint", 4), format("r8_sint", 1), format("r8g8_sint", 2), format("r8g8b8a8_sint", 4),
    format("r8_unorm", 1), format("r8g8_unorm", 2), format("r8g8b8a8_unorm", 4), format("r8_snorm", 1),
    format("r8g8_snorm", 2), format("r8g8b8a8_snorm", 4),
];

impl ImageFormat {
    pub const NONE: Self = Self(0);

    pub fn name(self) -> &'static str {
        FORMATS[usize::from(self.0)].name
    }

    pub fn from_name(name: &str) -> Option<Self> {
        FORMATS.iter().position(|known| known.name == name).map(|position| Self(position as u8))
    }

    /// The registers that a texel takes: one for each channel, or two for a channel of 64 bits. 4 if the format is
    /// not known.
    pub fn components(self) -> u8 {
        FORMATS[usize::from(self.0)].words
    }
}
