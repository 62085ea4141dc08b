//! What the driver must set up for a shader: the const layout, its own UBOs and the renamed slots.

use std::collections::BTreeMap;
use std::ops::Range;

use isa::OutputFormat;
use launch::linkage::TableUbos;
use launch::{Alias, ConstLayout, Linkage, PushConsts, PushKind, Region, RegionKind, Slot, Stage};
use nir::IntrinsicOp as Op;

use super::{Lowering, intrinsics};
use crate::abi;
use crate::error::{Error, Result};
use crate::target::Target;

/// Before descriptors, an image takes a buffer slot, and a texture slot for its size.
#[derive(Clone, Copy, Debug)]
pub struct ImageSlots {
    pub image: u32,
    pub buffer: u32,
    pub texture: u32,
    /// The const word of its texel size and pitches, where the driver uploads those.
    pub dimensions: Option<u32>,
}

#[derive(Clone, Debug, Default)]
pub struct Resources {
    pub layout: ConstLayout,
    pub push: PushConsts,
    pub preamble_loads_ubos: bool,
    pub consts_ubo: Option<u32>,
    pub driver_params_ubo: Option<u32>,
    pub constant_data: Vec<u32>,
    pub aliases: Vec<Alias>,
    pub images: Vec<ImageSlots>,
    pub output_formats: BTreeMap<Slot, OutputFormat>,
    pub linkage: Linkage,
    /// The first UBO number that neither the shader nor the driver uses yet.
    next_ubo: u32,
    /// The vec4s of the const file that this shader may use.
    limit: u32,
}

impl Resources {
    /// The region of a kind, which is added if the layout has none.
    pub(super) fn region(&mut self, kind: RegionKind, size_vec4: u32, target: &Target) -> Region {
        self.layout
            .region(kind)
            .unwrap_or_else(|| self.layout.allocate(kind, size_vec4, target.gpu.const_upload_unit))
    }

    pub(super) fn free_vec4s(&self, target: &Target) -> u32 {
        self.limit.saturating_sub(self.layout.end_vec4().next_multiple_of(target.gpu.const_upload_unit))
    }

    pub(super) fn reserve_top(&mut self, vec4s: u32) {
        self.limit = self.limit.saturating_sub(vec4s);
    }

    pub fn room_for_immediates(&self, target: &Target) -> Range<u32> {
        if !target.gpu.loads_consts_by_preamble {
            return self.layout.end_vec4()..self.limit;
        }
        // One copy by the preamble brings them all.
        let unit = target.gpu.const_upload_unit;
        let first = self.layout.end_vec4().next_multiple_of(unit);
        first..(self.limit - self.limit % unit).min(first + 256)
    }

    pub(crate) fn constant_data_ubo(&mut self) -> u32 {
        let number = self.consts_ubo.unwrap_or_else(|| self.new_ubos(1));
        *self.consts_ubo.insert(number)
    }

    /// The UBO that stands for a region, on a GPU whose driver uploads none.
    pub(super) fn table_ubo(&mut self, kind: RegionKind) -> u32 {
        if kind == RegionKind::DriverParams {
            let number = self.driver_params_ubo.unwrap_or_else(|| self.new_ubos(1));
            return *self.driver_params_ubo.insert(number);
        }
        let ubos = self
            .linkage
            .table_ubos
            .unwrap_or_else(|| TableUbos { params: self.new_ubos(1), map: self.new_ubos(1) });
        self.linkage.table_ubos = Some(ubos);
        if kind == RegionKind::PrimitiveMap { ubos.map } else { ubos.params }
    }

    fn new_ubos(&mut self, count: u32) -> u32 {
        self.next_ubo = self.next_ubo.saturating_add(count);
        self.next_ubo - count
    }

    pub(super) fn ubo_count(&self) -> u32 {
        self.next_ubo
    }

    pub(super) fn reserve_ubo(&mut self, number: u32) {
        self.next_ubo = self.next_ubo.max(number.saturating_add(1));
    }

    pub(super) fn check_size(&self, target: &Target) -> Result<()> {
        let (needed, most) =
            (self.layout.end_vec4(), target.gpu.graphics_consts.max(target.gpu.compute_consts));
        if needed > most {
            return Err(Error::new(format!(
                "the shader needs {needed} vec4s of consts, and {} has {most}",
                target.gpu.name
            )));
        }
        Ok(())
    }
}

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
