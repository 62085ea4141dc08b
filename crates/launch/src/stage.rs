//! The stages of a pipeline.

use std::fmt;

/// The place of a shader in its pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stage {
    Vertex,
    TessCtrl,
    TessEval,
    Geometry,
    Fragment,
    Compute,
}

impl Stage {
    pub const ALL: [Stage; 6] =
        [Stage::Vertex, Stage::TessCtrl, Stage::TessEval, Stage::Geometry, Stage::Fragment, Stage::Compute];

    /// The lower-case name: `vertex`, `tess_ctrl` and so on.
    pub fn name(self) -> &'static str {
        ["vertex", "tess_ctrl", "tess_eval", "geometry", "fragment", "compute"][self as usize]
    }

    /// The name in a NIR header, such as `MESA_SHADER_VERTEX`.
    pub fn nir_name(self) -> &'static str {
        match self {
            Stage::Vertex => "MESA_SHADER_VERTEX",
            Stage::TessCtrl => "MESA_SHADER_TESS_CTRL",
            Stage::TessEval => "MESA_SHADER_TESS_EVAL",
            Stage::Geometry => "MESA_SHADER_GEOMETRY",
            Stage::Fragment => "MESA_SHADER_FRAGMENT",
            Stage::Compute => "MESA_SHADER_COMPUTE",
        }
    }

    /// The name in a listing, such as `VERT`.
    pub fn listing_name(self) -> &'static str {
        ["VERT", "TCS", "TES", "GEOM", "FRAG", "CL"][self as usize]
    }

    pub fn from_nir_name(name: &str) -> Option<Stage> {
        Stage::ALL.into_iter().find(|stage| stage.nir_name() == name)
    }

    /// Also takes `BVERT`, the binning copy of a vertex shader.
    pub fn from_listing_name(name: &str) -> Option<Stage> {
        let name = if name == "BVERT" { "VERT" } else { name };
        Stage::ALL.into_iter().find(|stage| stage.listing_name() == name)
    }

    /// The descriptor set that holds this stage's SSBOs and images under GL, from a6xx.
    pub fn gl_descriptor_set(self) -> u32 {
        match self {
            Stage::Compute => 0,
            graphics => graphics as u32,
        }
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
