//! Runs NIR's front end behind the same wrapper as the other passes.

use nir::{FrontEndPass, Prepared, Shader, TextureClues};

use crate::error::{Error, Result};
use crate::options::Options;
use crate::pass::Pass;
use crate::pipeline::{Observer, Pipeline};

fn described(pass: &FrontEndPass) -> Pass {
    Pass::required(pass.name, pass.doc)
}

pub(crate) fn passes() -> impl Iterator<Item = Pass> {
    nir::FRONT_END.iter().map(described)
}

/// Brings a shader that [`nir::complete`] has been over to the form that [`compile`](crate::compile) takes.
pub fn prepare(
    shader: &mut Shader,
    options: &Options,
    textures: &TextureClues,
    observer: &mut dyn Observer,
) -> Result<Prepared> {
    let gpu = options.gpu;
    let target = nir::Target {
        rounds_layers: gpu.rounds_array_layers,
        instance_id_has_base: gpu.has_instance_id_with_base,
        has_uniform_shuffle: gpu.has_shfl,
        has_byte_dot: gpu.has_dp4acc,
        has_signed_byte_dot: gpu.has_signed_dp4acc,
        ssbo_size_shift: gpu.ssbo_size_unit(shader.info.api == nir::Api::Vulkan).ilog2(),
        textures: textures.clone(),
    };
    shader.info.has_api_shading_rates |= shader.info.form == nir::InputForm::Source;
    let (mut pipeline, mut prepared) = (Pipeline { observer, options }, Prepared::default());
    for pass in nir::front_end_for(shader.info.form) {
        pipeline.start(&described(pass));
        (pass.run)(shader, &target, &mut prepared)
            .map_err(|error| Error::new(error.message).at(error.origin))?;
        pipeline.finish_source(&described(pass), shader)?;
    }
    Ok(prepared)
}
