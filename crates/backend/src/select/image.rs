//! Storage images.

use isa::{Fields, Opcode, Options, Storage};
use launch::{Dim, Shape};
use nir::{Def, Intrinsic, IntrinsicOp as Op, Role, SamplerDim};

use super::buffer::{load_effect, source};
use super::descriptor::Descriptor;
use super::emit::machine_type;
use super::texture::{shape_options, split_coordinates, texel_fields};
use super::{Selector, Vector};
use crate::error::{Result, require};
use crate::ir::{Effect, Memory, Place, Src};

pub fn image_shape(intrinsic: &Intrinsic) -> Shape {
    let dim = match intrinsic.image_dim() {
        SamplerDim::D1 => Dim::D1,
        SamplerDim::D3 => Dim::D3,
        SamplerDim::Cube => Dim::Cube,
        SamplerDim::Buf => Dim::Buffer,
        _ => Dim::D2,
    };
    Shape { dim, array: intrinsic.image_array() }
}

impl Selector<'_> {
    pub(super) fn image_access(&mut self, intrinsic: &Intrinsic, def: Def) -> Result<Vector> {
        require(self.gpu, "storage images", |gpu| gpu.storage != Storage::None)?;
        let descriptor = self.descriptor(intrinsic.srcs[0], intrinsic.access())?;
        let shape = image_shape(intrinsic);
        let is_legacy = self.gpu.storage != Storage::ByDescriptor;
        if matches!(intrinsic.op(), Op::ImageSize | Op::BindlessImageSize) {
            if is_legacy {
                return Ok(self.texture_size(self.image_as_texture(descriptor)?, shape, Src::word(0)));
            }
            let fields = Fields { dims: def.components.min(3), count: 1, ..Fields::default() };
            return Ok(self.push_vector(self.described(Opcode::ResInfoB, fields, descriptor), 3, false));
        }
        // The faces of a cube are layers, however many cubes there are.
        let layered = if shape.dim == Dim::Cube { Shape { dim: Dim::D2, array: true } } else { shape };
        let mut coords = self.vector(intrinsic.srcs[1]);
        coords.resize(layered.coordinates(), Src::word(0));
        let coords: Vector = coords
            .into_iter()
            .map(|coord| if coord.half { self.resize(coord, false) } else { coord })
            .collect();
        let fields = Fields { dims: coords.len() as u8, options: Options::TYPED, ..Fields::default() };
        match intrinsic.op() {
            Op::ImageLoad | Op::BindlessImageLoad => {
                let (count, half) = (def.components.min(4), def.bit_size <= 16);
                let fields = Fields {
                    ty: machine_type(intrinsic.dest_type().base, half),
                    count: count.into(),
                    ..fields
                };
                let inst = if intrinsic.can_reorder() && !is_legacy && descriptor.set.is_some() {
                    let (mut position, layer) = split_coordinates(&coords, layered, Src::word(0));
                    position.extend(layer);
                    let inst = self.inst(
                        Opcode::Isam,
                        texel_fields(fields.ty, shape_options(layered) | Options::ONE_D, count),
                    );
                    self.bind(inst.reading_vector(&position), descriptor, descriptor.unused_sampler())
                } else if is_legacy {
                    self.legacy_image_load(descriptor, &coords, fields)?
                        .with_effect(load_effect(intrinsic, Memory::BUFFERS))
                } else {
                    self.described(Opcode::LdibB, fields, descriptor)
                        .reading_vector(&coords)
                        .with_effect(load_effect(intrinsic, Memory::BUFFERS))
                };
                Ok(self.push_vector(inst, count.into(), half))
            }
            Op::ImageStore | Op::BindlessImageStore => {
                let mut texel = self.vector(source(intrinsic, Role::Value)?);
                let half = texel[0].half;
                texel.resize(intrinsic.format().components().into(), Src::new(Place::Nowhere, half));
                let fields = Fields {
                    ty: machine_type(intrinsic.src_type().base, half),
                    count: texel.len() as u16,
                    ..fields
                };
                let inst = match is_legacy {
                    true => self.legacy_image_store(descriptor, &coords, &texel, fields)?,
                    false => self
                        .described(Opcode::StibB, fields, descriptor)
                        .reading_vector(&coords)
                        .reading_vector(&texel),
                };
                self.push(inst.with_effect(Effect::writes(Memory::BUFFERS)));
                Ok(Vector::new())
            }
            _ if is_legacy => self.legacy_image_atomic(intrinsic, descriptor, &coords, fields),
            _ => self.descriptor_atomic(intrinsic, descriptor, &coords, fields),
        }
    }

    fn image_as_texture(&self, descriptor: Descriptor) -> Result<Descriptor> {
        Ok(Descriptor::slot(self.image_slots(descriptor)?.texture))
    }
}
