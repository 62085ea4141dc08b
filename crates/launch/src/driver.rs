//! What the driver does before a launch: it binds its own buffers and fills the const file.

use crate::driver_param::{compute, fragment, tess_ctrl, vertex};
use crate::{
    Alias, Buffer, ConstLayout, FiberOrder, Inputs, Memory, PushConsts, PushKind, RegionKind, ResourceKind,
    ResourceName, Stage,
};

/// The words of the largest const file.
pub const CONST_WORDS: usize = 2048;

/// Where the kernel maps the counter that `shader_clock` reads. A run has no clock, so nothing lies there.
pub const CLOCK_ADDRESS: u64 = 0x1_ffff_ffff_f000;

/// The const file at the launch; `None` where nobody has put anything.
pub type ConstFile = Vec<Option<u32>>;

/// What the driver knows of a compiled shader, beyond its code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Driver {
    pub stage: Stage,
    pub layout: ConstLayout,
    pub push: PushConsts,
    pub workgroup_size: [u32; 3],
    pub fiber_order: FiberOrder,
    pub subgroup_size: u32,
    /// 1 or 2.
    pub pointer_words: u32,
    /// The size of an SSBO is given in units of this many bytes.
    pub ssbo_size_unit: u32,
    /// Otherwise the shader's preamble copies the UBO ranges.
    pub uploads_ubo_ranges: bool,
    /// The same, for the ranges of the constant data.
    pub uploads_constant_data: bool,
    /// The same, for the `@const` lines of a listing.
    pub uploads_immediates: bool,
    /// The UBO that the shader's constant data is bound as.
    pub consts_ubo: Option<u32>,
    pub constant_data: Vec<u32>,
    /// The UBO that holds the driver params, where they are not uploaded.
    pub driver_params_ubo: Option<u32>,
    /// The inputs and results have a shading rate as the API does, and the code has its two fields exchanged.
    pub swaps_shading_rates: bool,
    /// The resources that the code names otherwise than the inputs do.
    pub aliases: Vec<Alias>,
}

impl Driver {
    /// A driver that has nothing to upload.
    pub fn new(stage: Stage) -> Driver {
        Driver {
            stage,
            layout: ConstLayout::default(),
            push: PushConsts::default(),
            workgroup_size: [1; 3],
            fiber_order: FiberOrder::Linear,
            subgroup_size: 64,
            pointer_words: 2,
            ssbo_size_unit: 4,
            uploads_ubo_ranges: true,
            uploads_constant_data: true,
            uploads_immediates: true,
            consts_ubo: None,
            constant_data: Vec::new(),
            driver_params_ubo: None,
            swaps_shading_rates: false,
            aliases: Vec::new(),
        }
    }

    /// A shading rate of the inputs as the code gets it, or one of the code's as the results show it.
    pub fn shading_rate(&self, rate: u32) -> u32 {
        if self.swaps_shading_rates { rate & !0xf | (rate & 0b11) << 2 | rate >> 2 & 0b11 } else { rate }
    }

    /// The memory and the const file, as they are when the shader starts.
    pub fn prepare<'a>(&self, inputs: &'a Inputs) -> (Memory<'a>, ConstFile) {
        let mut memory = Memory::new(inputs);
        memory.add_aliases(&self.aliases);
        let params = self.params(inputs);
        for (index, data) in [(self.consts_ubo, &self.constant_data), (self.driver_params_ubo, &params)] {
            if let Some(index) = index {
                memory.bind(Buffer::new(ResourceKind::Ubo, ResourceName::slot(index), data.clone()));
            }
        }
        let mut consts = vec![None; CONST_WORDS];
        self.fill_region(&mut consts, RegionKind::DriverParams, params);
        self.fill_region(&mut consts, RegionKind::UboPtrs, self.ubo_pointers(&memory));
        self.fill_region(&mut consts, RegionKind::DynDescriptorOffset, std::iter::repeat(0));
        self.upload_push_constants(&mut consts, inputs);
        self.upload_ubo_ranges(&mut consts, &mut memory);
        (memory, consts)
    }

    /// Writes `words` to a region, as far as it reaches.
    pub fn fill_region(
        &self,
        consts: &mut ConstFile,
        kind: RegionKind,
        words: impl IntoIterator<Item = u32>,
    ) {
        if let Some(region) = self.layout.region(kind) {
            fill(consts, region.first_word(), region.size_vec4.saturating_mul(4), words);
        }
    }

    /// The driver params of the stage, in whole vec4s.
    pub fn params(&self, inputs: &Inputs) -> Vec<u32> {
        let count = if self.stage == Stage::Fragment { fragment::COUNT } else { vertex::COUNT };
        let mut params = vec![0; count.next_multiple_of(4) as usize];
        let mut put =
            |first: u32, words: &[u32]| params[first as usize..][..words.len()].copy_from_slice(words);
        let sysval = |name, count| (0..count).map(|i| inputs.sysvals.get(name, i)).collect::<Vec<u32>>();
        match self.stage {
            Stage::Vertex | Stage::TessEval | Stage::Geometry => {
                put(vertex::DRAW_ID, &sysval("draw_id", 1));
                put(vertex::BASE_VERTEX, &sysval("first_vertex", 1));
                put(vertex::BASE_INSTANCE, &sysval("base_instance", 1));
                put(vertex::IS_INDEXED_DRAW, &sysval("is_indexed_draw", 1));
                put(vertex::CLIP_PLANES, &sysval("user_clip_plane", 32));
            }
            Stage::TessCtrl => {
                put(tess_ctrl::DEFAULT_OUTER_LEVELS, &sysval("tess_level_outer_default", 4));
                put(tess_ctrl::DEFAULT_INNER_LEVELS, &sysval("tess_level_inner_default", 2));
            }
            Stage::Fragment => {
                put(fragment::SUBGROUP_SIZE, &[self.subgroup_size]);
                put(fragment::INVOCATION_COUNT, &sysval("frag_invocation_count", 1));
                put(fragment::ALPHA_TO_COVERAGE, &sysval("alpha_to_coverage_enable_ir3", 1));
                for skipped in (0..fragment::MOST_VIEWS).map(|view| view * fragment::VIEW_STRIDE) {
                    put(fragment::FRAG_SIZE + skipped, &sysval("frag_size_ir3", 2));
                    put(fragment::FRAG_OFFSET + skipped, &sysval("frag_offset_ir3", 2));
                    put(fragment::GMEM_FRAG_SCALE + skipped, &sysval("gmem_frag_scale_ir3", 2));
                    put(fragment::GMEM_FRAG_OFFSET + skipped, &sysval("gmem_frag_offset_ir3", 2));
                }
            }
            Stage::Compute => {
                put(compute::NUM_WORKGROUPS, &inputs.workgroups);
                put(compute::WORK_DIM, &[3]);
                put(compute::SUBGROUP_SIZE, &[self.subgroup_size]);
                put(compute::WORKGROUP_SIZE, &self.workgroup_size);
                put(compute::SUBGROUP_ID_SHIFT, &[self.subgroup_size.trailing_zeros()]);
            }
        }
        params
    }

    fn ubo_pointers(&self, memory: &Memory<'_>) -> impl Iterator<Item = u32> {
        (0..).flat_map(move |index| {
            let ubo = memory.find_buffer(ResourceKind::Ubo, ResourceName::slot(index));
            [ubo.map_or(0, |ubo| memory.address_of(ubo) as u32), 0]
                .into_iter()
                .take(self.pointer_words.max(1) as usize)
        })
    }

    fn upload_push_constants(&self, consts: &mut ConstFile, inputs: &Inputs) {
        match self.push.kind {
            PushKind::Shared => {
                fill(
                    consts,
                    PushConsts::SHARED_FIRST_WORD,
                    PushConsts::SHARED_WORDS,
                    padded(&inputs.push_constants, 0),
                );
            }
            PushKind::PerStage => {
                self.fill_region(
                    consts,
                    RegionKind::PushConsts,
                    padded(&inputs.push_constants, self.push.base),
                );
            }
            PushKind::None | PushKind::ByPreamble => {}
        }
    }

    fn upload_ubo_ranges(&self, consts: &mut ConstFile, memory: &mut Memory<'_>) {
        for range in &self.layout.ubo_ranges {
            let is_constant_data = self.consts_ubo.map(ResourceName::slot) == Some(range.ubo);
            if if is_constant_data { self.uploads_constant_data } else { self.uploads_ubo_ranges } {
                // A range is rounded up to the upload unit, so reaching past the buffer deserves no warning.
                let ubo = memory.buffer(ResourceKind::Ubo, range.ubo);
                let words = padded(memory.words(ubo), range.start / 4);
                fill(consts, range.offset_vec4.saturating_mul(4), range.size_vec4() * 4, words);
            }
        }
    }
}

/// The words from `first` on, and then zeros.
fn padded(words: &[u32], first: u32) -> impl Iterator<Item = u32> {
    words.iter().copied().skip(first as usize).chain(std::iter::repeat(0))
}

fn fill(consts: &mut ConstFile, first: u32, count: u32, words: impl IntoIterator<Item = u32>) {
    for (place, word) in consts.iter_mut().skip(first as usize).take(count as usize).zip(words) {
        *place = Some(word);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::UboRange;

    #[test]
    fn only_what_the_driver_uploads_is_defined() {
        let json = r#"{"buffers": [{"kind": "ubo", "data": [1, 2, 3, 4, 5]}], "push_constants": [9], "workgroups": [7, 1, 1]}"#;
        let inputs = Inputs::from_json(json).unwrap();
        let mut driver = Driver::new(Stage::Compute);
        driver.push.kind = PushKind::Shared;
        driver.layout.allocate(RegionKind::DriverParams, 1, 1);
        driver.layout.ubo_ranges.push(UboRange {
            ubo: ResourceName::slot(0),
            offset_vec4: 1,
            start: 16,
            end: 32,
        });

        let (_, consts) = driver.prepare(&inputs);
        assert_eq!(
            consts[..9],
            [Some(7), Some(1), Some(1), Some(3), Some(5), Some(0), Some(0), Some(0), None]
        );
        assert_eq!(consts[PushConsts::SHARED_FIRST_WORD as usize], Some(9));

        driver.uploads_ubo_ranges = false;
        assert_eq!(driver.prepare(&inputs).1[4], None);
    }
}
