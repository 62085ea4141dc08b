//! Storage images.

use isa::{Fields, Opcode, Options, Storage};
use launch::{Dim, Shape};
use nir::{Def, ImageOp, InstKind, Intrinsic, Role};
use smallvec::smallvec;

use super::buffer::{load_effect, source};
use super::descriptor::Descriptor;
use super::emit::machine_type;
use super::texture::{shape_options, split_coordinates, texel_fields};
use super::{Selector, Vector};
use crate::error::{Error, Result, require};
use crate::ir::{Effect, Inst, Memory, Place, Src};

/// The texel that an intrinsic is about.
struct Texel {
    descriptor: Descriptor,
    /// The faces of a cube are layers, however many cubes there are.
    shape: Shape,
    coords: Vector,
}

impl Texel {
    fn fields(&self) -> Fields {
        Fields { dims: self.coords.len() as u8, options: Options::TYPED, ..Fields::default() }
    }
}

impl Selector<'_> {
    pub(super) fn image_access(&mut self, op: ImageOp, intrinsic: &Intrinsic, def: Def) -> Result<Vector> {
        require(self.gpu, "storage images", |gpu| gpu.storage != Storage::None)?;
        let is_zero = |level: nir::Value| {
            self.nir.constant(level) == Some(0) || matches!(self.nir[level].kind, InstKind::Undef)
        };
        if !intrinsic.src(Role::Lod).is_none_or(is_zero) {
            return Err(Error::unsupported("an access to another level of an image than 0"));
        }
        let descriptor = self.descriptor(intrinsic.srcs[0], intrinsic.access())?;
        let shape = Shape { dim: intrinsic.image_dim().into(), array: intrinsic.image_array() };
        if matches!(op, ImageOp::Size | ImageOp::Samples) {
            let answer = if op == ImageOp::Size {
                self.image_size(descriptor, shape, def)?
            } else {
                self.image_samples(descriptor)?
            };
            return Ok(self.resize_all(answer, def.bit_size <= 16));
        }
        let shape = if shape.dim == Dim::Cube { Shape { dim: Dim::D2, array: true } } else { shape };
        let mut coords = self.vector(intrinsic.srcs[1]);
        coords.resize(shape.coordinates(), Src::word(0));
        let texel = Texel { descriptor, shape, coords: self.resize_all(coords, false) };
        match op {
            ImageOp::Load | ImageOp::SparseLoad => self.image_load(op, intrinsic, &texel, def),
            _ if shape.dim == Dim::Multisample => Err(Error::unsupported("writing to a multisampled image")),
            ImageOp::Store => self.image_store(intrinsic, &texel).map(|()| Vector::new()),
            _ if self.has_image_descriptors() => {
                self.descriptor_atomic(intrinsic, descriptor, &texel.coords, texel.fields())
            }
            _ => self.legacy_image_atomic(intrinsic, descriptor, &texel.coords, texel.fields()),
        }
    }

    fn has_image_descriptors(&self) -> bool {
        self.gpu.storage == Storage::ByDescriptor
    }

    fn require_multisampled_images(&self) -> Result<()> {
        require(self.gpu, "multisampled images", |gpu| gpu.storage == Storage::ByDescriptor)
    }

    fn image_size(&mut self, descriptor: Descriptor, shape: Shape, def: Def) -> Result<Vector> {
        if !self.has_image_descriptors() {
            let texture = Descriptor::slot(self.image_slots(descriptor)?.texture);
            return Ok(self.texture_size(texture, shape, Src::word(0)));
        }
        let fields = Fields { dims: def.components.min(3), count: 1, ..Fields::default() };
        Ok(self.push_vector(self.described(Opcode::ResInfoB, fields, descriptor), 3, false))
    }

    fn image_samples(&mut self, descriptor: Descriptor) -> Result<Vector> {
        self.require_multisampled_images()?;
        Ok(smallvec![self.texture_info(descriptor)[3]])
    }

    fn image_load(&mut self, op: ImageOp, intrinsic: &Intrinsic, texel: &Texel, def: Def) -> Result<Vector> {
        let (count, half) = (def.components.min(4), def.bit_size <= 16);
        let ty = machine_type(intrinsic.dest_type().base, half);
        let check = if op == ImageOp::SparseLoad { self.residency_check()? } else { Options::empty() };
        let fetch_fields = texel_fields(ty, shape_options(texel.shape) | check, count);
        // The texture cache does not see stores. Only it can pick a sample, but those are never stored to.
        let inst = if texel.shape.dim == Dim::Multisample {
            self.require_multisampled_images()?;
            let sample = self.resize(self.src(source(intrinsic, Role::Sample)?), false);
            self.fetch_image(self.inst(Opcode::Isamm, fetch_fields), texel, Some(sample))
        } else if intrinsic.can_reorder() && self.has_image_descriptors() && texel.descriptor.set.is_some() {
            let fields = Fields { options: fetch_fields.options | Options::ONE_D, ..fetch_fields };
            self.fetch_image(self.inst(Opcode::Isam, fields), texel, None)
        } else {
            let fields =
                Fields { ty, count: count.into(), options: Options::TYPED | check, ..texel.fields() };
            let load = if self.has_image_descriptors() {
                self.described(Opcode::LdibB, fields, texel.descriptor).reading_vector(&texel.coords)
            } else {
                self.legacy_image_load(texel.descriptor, &texel.coords, fields)?
            };
            load.with_effect(load_effect(intrinsic, Memory::BUFFERS))
        };
        Ok(self.push_vector(inst, count.into(), half))
    }

    /// Completes a texture instruction that reads an image.
    fn fetch_image(&mut self, inst: Inst, texel: &Texel, sample: Option<Src>) -> Inst {
        let (mut position, layer) = split_coordinates(&texel.coords, texel.shape, Src::word(0));
        position.extend(layer.into_iter().chain(sample));
        self.bind(inst.reading_vector(&position), texel.descriptor, texel.descriptor.unused_sampler())
    }

    fn image_store(&mut self, intrinsic: &Intrinsic, texel: &Texel) -> Result<()> {
        let mut channels = self.vector(source(intrinsic, Role::Value)?);
        let half = channels[0].half;
        channels.resize(intrinsic.format().components().into(), Src::new(Place::Nowhere, half));
        let ty = machine_type(intrinsic.src_type().base, half);
        let fields = Fields { ty, count: channels.len() as u16, ..texel.fields() };
        let store = if self.has_image_descriptors() {
            self.described(Opcode::StibB, fields, texel.descriptor)
                .reading_vector(&texel.coords)
                .reading_vector(&channels)
        } else {
            self.legacy_image_store(texel.descriptor, &texel.coords, &channels, fields)?
        };
        self.push(store.with_effect(Effect::writes(Memory::BUFFERS)));
        Ok(())
    }
}
