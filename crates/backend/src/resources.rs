//! What the driver must set up for a shader: the const layout, its own UBOs and the renamed slots.

use std::collections::BTreeMap;
use std::ops::Range;

use isa::OutputFormat;
use launch::linkage::TableUbos;
use launch::{Alias, ConstLayout, Linkage, PushConsts, Region, RegionKind, Slot};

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
    pub(crate) next_ubo: u32,
    /// The vec4s of the const file that this shader may use.
    pub(crate) limit: u32,
}

impl Resources {
    /// The region of a kind, which is added if the layout has none.
    pub(crate) fn region(&mut self, kind: RegionKind, size_vec4: u32, target: &Target) -> Region {
        self.layout
            .region(kind)
            .unwrap_or_else(|| self.layout.allocate(kind, size_vec4, target.gpu.const_upload_unit))
    }

    pub(crate) fn free_vec4s(&self, target: &Target) -> u32 {
        self.limit.saturating_sub(self.layout.end_vec4().next_multiple_of(target.gpu.const_upload_unit))
    }

    pub(crate) fn reserve_top(&mut self, vec4s: u32) {
        self.limit = self.limit.saturating_sub(vec4s);
    }

    pub fn room_for_immediates(&self, target: &Target) -> Range<u32> {
        if let Some(replaced) = target.replaced {
            // Where the preamble has to load them, they would need room in the constant data.
            return if target.gpu.loads_consts_by_preamble { 0..0 } else { replaced.room_for_immediates() };
        }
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
    pub(crate) fn table_ubo(&mut self, kind: RegionKind) -> u32 {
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

    pub(crate) fn ubo_count(&self) -> u32 {
        self.next_ubo
    }

    pub(crate) fn reserve_ubo(&mut self, number: u32) {
        self.next_ubo = self.next_ubo.max(number.saturating_add(1));
    }

    pub(crate) fn check_size(&self, target: &Target) -> Result<()> {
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
