//! What a listing needs and the paste does not give. A difference that may be due to one of these is no mismatch.

use launch::{ConstLayout, RegionKind, RunResult};

/// Each sentence says what is missing, and how to supply it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Unknowns {
    /// They may bear on any run.
    pub missing: Vec<&'static str>,
    /// The size that its waves may have instead, if it does not say and the shader could tell.
    pub other_wave_size: Option<u32>,
    /// Whether the listing is bare code, which does not say what is in the const file.
    pub lacks_tables: bool,
    /// The listing's layout, some of whose regions hold what only a real driver knows.
    pub layout: ConstLayout,
}

impl Unknowns {
    pub const CONSTANT_DATA: &str = "the code reads constant data, which a listing does not hold and this NIR does not \
        settle; supply them as `constant_data` among the facts";
    pub const TEXTURE_SHAPE: &str = "neither the NIR nor the listing says whether a texture is an array; supply inputs \
        with a texture of the right shape";
    pub const WAVE_SIZE: &str = "the listing does not say how wide its waves are, and the results differ at one size \
        only; supply `double_threadsize` in the `variant` of the facts";

    /// What may keep the code from finishing.
    pub fn any(&self) -> Option<&'static str> {
        let tables =
            self.lacks_tables.then_some("the listing does not say what its consts hold; paste all of it");
        self.missing.first().copied().or(tables)
    }

    /// What may have made a run's result wrong.
    pub fn behind(&self, result: &RunResult) -> Option<String> {
        let is_drivers = |word: u32| {
            let mut regions = self.layout.regions.iter();
            regions.any(|region| {
                (region.offset_vec4..region.end_vec4()).contains(&(word / 4))
                    && !matches!(
                        region.kind,
                        RegionKind::Preamble | RegionKind::UboRanges | RegionKind::PushConsts
                    )
            })
        };
        let word = result.unloaded_consts.iter().find(|&&word| self.lacks_tables || is_drivers(word));
        let unloaded = word.map(|&word| {
            let (place, first) = (isa::check::Place::Const(word as u16), isa::check::Place::Const(word as u16 & !3));
            format!(
                "the code reads {place}, and the paste does not say what that holds; paste the listing with its \
                 tables, or put a line `@const({first}) x, y, z, w` before the code"
            )
        });
        unloaded.or_else(|| self.missing.first().map(|&sentence| sentence.to_owned()))
    }
}
