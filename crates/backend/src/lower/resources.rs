//! The resources that lowering starts from.

use launch::{PushConsts, PushKind, RegionKind, Stage};
use nir::IntrinsicOp as Op;

use super::{Lowering, intrinsics};
use crate::abi;
use crate::resources::Resources;

impl Lowering<'_> {
    /// Starts from what is known of the driver, and of a layout that the NIR was lowered for.
    pub(super) fn adopt_facts(&mut self) {
        let gpu = self.target.gpu;
        let variant = self.facts.variant.as_ref();
        let asked = variant
            .map_or(self.shader.info.api == nir::Api::Vulkan, |variant| variant.push_ubo_with_preamble);
        self.resources = Resources {
            preamble_loads_ubos: gpu.has_preamble && asked || gpu.loads_consts_by_preamble,
            constant_data: self.facts.constant_data.clone(),
            next_ubo: self.shader.first_spare_ubo(),
            limit: self.const_limit(),
            output_formats: abi::output_formats(&self.shader),
            linkage: abi::linkage(&self.shader, self.target.key),
            ..Resources::default()
        };
        if let Some(replaced) = self.target.replaced {
            return replaced.hand_over(&mut self.resources);
        }
        if !self.facts.is_final {
            return;
        }
        if let Some(variant) = variant {
            (self.resources.consts_ubo, self.resources.driver_params_ubo) =
                (variant.consts_ubo, variant.driver_params_ubo);
            variant
                .consts_ubo
                .into_iter()
                .chain(variant.driver_params_ubo)
                .for_each(|ubo| self.resources.reserve_ubo(ubo));
        }
        match &self.facts.layout {
            Some(layout) => self.resources.layout = layout.clone(),
            None => self.reserve_unknown_consts(),
        }
    }

    fn const_limit(&self) -> u32 {
        let gpu = self.target.gpu;
        let limit = match self.target.stage {
            Stage::Compute if gpu.compute_consts_share_memory => {
                const POOL_BYTES: u32 = 40 * 1024;
                let room = POOL_BYTES.saturating_sub(self.shader.info.shared_size) / 32;
                [512, 256, 192, 128].into_iter().find(|&size| size <= room).unwrap_or(128)
            }
            Stage::Compute => gpu.compute_consts,
            _ if self.target.key.safe_constlen != 0 => gpu.safe_consts,
            _ => gpu.graphics_consts,
        };
        // There the addresses of the buffers fill the top of the file.
        if gpu.storage == isa::Storage::ByAddress {
            limit.min(isa::check::Declared::STORAGE_CONSTS / 4)
        } else {
            limit
        }
    }

    /// Keeps clear of the consts that final-form NIR names, when nothing says what they are.
    fn reserve_unknown_consts(&mut self) {
        /// How far an indexed read is taken to reach, in words.
        const INDEXED_REACH: u32 = 256;
        let func = self.shader.entry();
        let ends = intrinsics(func).filter_map(|(value, intrinsic)| {
            let words = match intrinsic.op() {
                Op::LoadConstIr3 => func
                    .constant_u32(intrinsic.srcs[0])
                    .unwrap_or(INDEXED_REACH)
                    .wrapping_add(func.components(value).into()),
                Op::StoreConstIr3 => func.components(intrinsic.srcs[0]).into(),
                Op::CopyUboToUniformIr3 => intrinsic.range().saturating_mul(4),
                Op::CopyPushConstToUniformIr3 => intrinsic.range(),
                _ => return None,
            };
            let end = (intrinsic.base() as u32).wrapping_add(words);
            (end <= PushConsts::SHARED_FIRST_WORD).then_some((end, func[value].origin))
        });
        if let Some((end, origin)) = ends.max_by_key(|end| end.0) {
            self.resources.layout.allocate(RegionKind::UboRanges, end.div_ceil(4), 1);
            self.note(origin, "this is final-form NIR without its listing, so what the driver put in the const file is not known; paste the listing after it to run it");
        }
    }

    pub(super) fn shared_push_constants(&mut self) {
        self.resources.push = PushConsts {
            kind: PushKind::Shared,
            base: 0,
            dwords: self.facts.variant.as_ref().map_or(0, |variant| variant.push_consts_dwords),
        };
        self.resources.reserve_top(if matches!(self.target.stage, Stage::Fragment | Stage::Compute) {
            8
        } else {
            16
        });
    }
}
