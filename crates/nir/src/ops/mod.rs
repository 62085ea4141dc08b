//! The tables of operations: what each takes, gives and means.

/// An enum whose variants each have a spelling in the text.
macro_rules! named_enum {
    ($(#[$meta:meta])* $name:ident { $($(#[$variant_meta:meta])* $variant:ident $text:literal),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        pub enum $name { $($(#[$variant_meta])* $variant),+ }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $text),+ }
            }

            pub fn from_name(name: &str) -> Option<Self> {
                match name { $($text => Some(Self::$variant),)+ _ => None }
            }
        }

        impl $crate::ops::indices::Word for $name {
            fn from_word(word: u32) -> Self {
                Self::ALL[word as usize]
            }

            fn to_word(self) -> u32 {
                self as u32
            }
        }
    };
}
pub(crate) use named_enum;

mod alu;
mod alu_table;
pub(crate) mod conversion;
mod families;
pub(crate) mod indices;
mod intrinsic;
mod intrinsic_table;
pub mod number;
mod tex;

pub use alu::{AluInfo, AluProperties, AluType, BaseType, Lanes, Port};
pub use alu_table::AluOp;
pub use conversion::{Conversion, RoundingMode};
pub use families::{Family, ImageAccess, ImageNaming, ImageOp};
pub use indices::{
    Access, AtomicOp, DescriptorType, ImageFormat, Index, InterpMode, IoFlags, IoSemantics, MemorySemantics,
    Scope,
};
pub use intrinsic::{Dest, Divergence, Effect, Intrinsic, IntrinsicInfo, Role, Source};
pub use intrinsic_table::IntrinsicOp;
pub use tex::{SamplerDim, Tex, TexFlags, TexOp, TexSrc};
