//! The resources that a shader declares to the hardware.

use launch::PushConsts;

use super::Name;
use crate::{Gpu, Reported, Storage, Variant};

/// What the driver sets aside for a shader. `None` where that is not known, which sets no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Declared {
    /// In vec4s, like the next two.
    pub full_regs: Option<u32>,
    pub half_regs: Option<u32>,
    pub constlen: Option<u32>,
    pub branch_stack: Option<u32>,
    pub private_bytes: Option<u32>,
    pub workgroup_bytes: Option<u32>,
    pub early_preamble: bool,
}

impl Declared {
    /// On a4xx the driver describes SSBOs and images from this const word on.
    pub const STORAGE_CONSTS: u32 = 0x700;

    /// From a listing's footer, and its variant where that is known.
    pub fn new(reported: Reported, variant: Option<&Variant>) -> Declared {
        let early_preamble = reported.early_preamble.or(variant.map(|variant| variant.early_preamble));
        Declared {
            full_regs: reported.full_regs,
            half_regs: reported.half_regs,
            constlen: reported.constlen,
            branch_stack: variant.map(|variant| variant.branchstack),
            private_bytes: variant.map(|variant| variant.pvtmem_size),
            workgroup_bytes: variant.map(|variant| variant.shared_size),
            early_preamble: early_preamble.unwrap_or(false),
        }
    }

    #[inline]
    pub fn has_register(&self, name: Name, gpu: &Gpu) -> bool {
        let vec4 = u32::from(name.reg.vec4());
        let (vec4, limit) = match (name.half, gpu.merged_regs) {
            (false, _) => (vec4, self.full_regs),
            (true, true) => (vec4 / 2, self.full_regs),
            (true, false) => (vec4, self.half_regs),
        };
        !name.reg.is_per_fiber() || limit.is_none_or(|limit| vec4 < limit)
    }

    /// Shared push constants and a4xx's storage consts exist whatever `constlen` says.
    #[inline]
    pub fn has_const(&self, word: u32, gpu: &Gpu) -> bool {
        self.constlen.is_none_or(|constlen| word / 4 < constlen)
            || gpu.has_shared_push_consts && word >= PushConsts::SHARED_FIRST_WORD
            || gpu.storage == Storage::ByAddress && word >= Self::STORAGE_CONSTS
    }
}
