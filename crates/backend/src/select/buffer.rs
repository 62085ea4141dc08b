//! SSBOs, on GPUs that reach them through descriptors.

use isa::{AtomicOp, Fields, Opcode, Options, Storage, Type};
use nir::{Access, Def, Intrinsic, IntrinsicOp as Op, Role};
use smallvec::smallvec;

use super::descriptor::Descriptor;
use super::emit::unsigned;
use super::texture::texel_fields;
use super::{Selector, Vector};
use crate::error::{Error, Result, require};
use crate::ir::{Effect, Memory, Place, Src};

/// The operands of an access to an SSBO.
pub struct BufferAccess {
    pub descriptor: Descriptor,
    pub bytes: Src,
    /// The same offset in elements, less the intrinsic's base.
    pub element: Src,
}

pub fn source(intrinsic: &Intrinsic, role: Role) -> Result<nir::Value> {
    intrinsic
        .src(role)
        .ok_or_else(|| Error::new(format!("@{} has no {}", intrinsic.op().name(), role.name())))
}

pub fn load_effect(intrinsic: &Intrinsic, memory: Memory) -> Effect {
    match () {
        _ if intrinsic.access().contains(Access::VOLATILE) => Effect::writes(memory),
        _ if intrinsic.can_reorder() => Effect::NONE,
        _ => Effect::reads(memory),
    }
}

impl Selector<'_> {
    pub(super) fn buffer_access(&mut self, intrinsic: &Intrinsic, def: Def) -> Result<Vector> {
        require(self.gpu, "SSBOs", |gpu| gpu.storage != Storage::None)?;
        let descriptor = self.descriptor(source(intrinsic, Role::Buffer)?, intrinsic.access())?;
        if intrinsic.op() == Op::GetSsboSize {
            return Ok(smallvec![self.buffer_size(descriptor)]);
        }
        let bits = if def.exists() { def.bit_size } else { self.nir.bit_size(intrinsic.srcs[0]) };
        match bits {
            8 => require(self.gpu, "8-bit access to buffers", |gpu| gpu.has_8bit_storage)?,
            16 => require(self.gpu, "16-bit access to buffers", |gpu| gpu.has_16bit_storage)?,
            _ => {}
        }
        let bytes = self.src(source(intrinsic, Role::Offset)?);
        let element = self.src(source(intrinsic, Role::Element)?);
        let access = BufferAccess { descriptor, bytes, element };
        if self.gpu.storage != Storage::ByDescriptor {
            return self.legacy_buffer_access(intrinsic, def, access);
        }
        // Bytes are texels of the buffer's second descriptor.
        let options = if bits == 8 { Options::TYPED } else { Options::empty() };
        let fields = Fields { ty: unsigned(bits <= 16), dims: 1, options, ..Fields::default() };
        match intrinsic.op() {
            Op::LoadSsboIr3 => Ok(self.load_buffer(intrinsic, def, access, fields)),
            Op::StoreSsboIr3 => {
                let mut data = self.vector(intrinsic.srcs[0]);
                if bits == 8 {
                    data = smallvec![
                        self.op(Opcode::AndB, &[self.src(intrinsic.srcs[0]), Src::imm(0xff, true)])
                    ];
                    data.resize(4, Src::new(Place::Nowhere, true));
                }
                let (element, offset) = self.element_and_offset(access.element, intrinsic.base());
                let inst = self.described(
                    Opcode::StibB,
                    Fields { offset, count: data.len() as u16, ..fields },
                    descriptor,
                );
                self.push(
                    inst.reading(element).reading_vector(&data).with_effect(Effect::writes(Memory::BUFFERS)),
                );
                Ok(Vector::new())
            }
            _ => self.descriptor_atomic(intrinsic, descriptor, &[element], fields),
        }
    }

    fn element_and_offset(&mut self, element: Src, base: i32) -> (Src, i32) {
        let offset = if self.gpu.has_ssbo_imm_offsets && (0..128).contains(&base) { base } else { 0 };
        (self.add_imm(element, (base - offset) as u32), offset)
    }

    fn load_buffer(
        &mut self,
        intrinsic: &Intrinsic,
        def: Def,
        access: BufferAccess,
        fields: Fields,
    ) -> Vector {
        let (element, offset) = self.element_and_offset(access.element, intrinsic.base());
        // The texture cache is quicker, but does not see stores.
        let is_cacheable = intrinsic.can_reorder() && def.bit_size > 8 && access.descriptor.set.is_some();
        let inst = if is_cacheable && (self.gpu.has_isam_v || def.components == 1) {
            let inst = if self.gpu.has_isam_v {
                self.inst(
                    Opcode::Isam,
                    Fields { offset, ..texel_fields(fields.ty, Options::VECTOR, def.components) },
                )
                .reading(element)
            } else {
                self.inst(Opcode::Isam, texel_fields(fields.ty, Options::ONE_D, 1))
                    .reading_vector(&[element, Src::word(0)])
            };
            self.bind(inst, access.descriptor, access.descriptor.unused_sampler())
        } else {
            let inst = self.described(
                Opcode::LdibB,
                Fields { offset, count: def.components.into(), ..fields },
                access.descriptor,
            );
            inst.reading(element).with_effect(load_effect(intrinsic, Memory::BUFFERS))
        };
        self.push_vector(inst, def.components.into(), def.bit_size <= 16)
    }

    /// In the units of the GPU, which the NIR already allows for.
    fn buffer_size(&mut self, descriptor: Descriptor) -> Src {
        let fields = Fields { dims: 1, count: 1, ..Fields::default() };
        if self.gpu.storage == Storage::ByDescriptor {
            return self.push_vector(self.described(Opcode::ResInfoB, fields, descriptor), 3, false)[0];
        }
        let halves = self.push_vector(
            self.inst(Opcode::ResInfo, Fields { dims: 2, ..Fields::default() }).reading(descriptor.index),
            3,
            false,
        );
        let high = self.op(Opcode::ShlB, &[halves[1], Src::word(16)]);
        self.op(Opcode::AddU, &[high, halves[0]])
    }

    /// An atomic's fields, and its operand: the new value, then the expected one.
    pub(super) fn atomic_operands(&self, intrinsic: &Intrinsic, fields: Fields) -> Result<(Fields, Vector)> {
        use nir::AtomicOp as Nir;
        let (atomic, ty) = match intrinsic.atomic_op() {
            Nir::Iadd => (AtomicOp::Add, Type::U32),
            Nir::Imin => (AtomicOp::Min, Type::S32),
            Nir::Umin => (AtomicOp::Min, Type::U32),
            Nir::Imax => (AtomicOp::Max, Type::S32),
            Nir::Umax => (AtomicOp::Max, Type::U32),
            Nir::Iand => (AtomicOp::And, Type::U32),
            Nir::Ior => (AtomicOp::Or, Type::U32),
            Nir::Ixor => (AtomicOp::Xor, Type::U32),
            Nir::Xchg => (AtomicOp::Xchg, Type::U32),
            Nir::Cmpxchg => (AtomicOp::CmpXchg, Type::U32),
            op => return Err(Error::unsupported(format_args!("the atomic {}", op.name()))),
        };
        let data = source(intrinsic, Role::Data)?;
        let ty = match self.nir.bit_size(data) {
            32 => ty,
            64 if !matches!(intrinsic.op(), Op::SharedAtomic | Op::SharedAtomicSwap) => {
                require(self.gpu, "64-bit atomics", |gpu| gpu.has_64bit_atomics)?;
                Type::U64
            }
            bits => return Err(Error::unsupported(format_args!("this {bits}-bit atomic"))),
        };
        let mut operand = self.vector(data);
        operand
            .extend(source(intrinsic, Role::Compare).into_iter().flat_map(|expected| self.vector(expected)));
        Ok((Fields { atomic, ty, count: 1, ..fields }, operand))
    }

    /// The result and the operand of `atomic.b` are one run of registers, all of which it overwrites.
    pub(super) fn descriptor_atomic(
        &mut self,
        intrinsic: &Intrinsic,
        descriptor: Descriptor,
        coords: &[Src],
        fields: Fields,
    ) -> Result<Vector> {
        let (fields, operand) = self.atomic_operands(intrinsic, fields)?;
        let mut run: Vector = smallvec![Src::new(Place::Nowhere, false); fields.ty.bits() as usize / 32];
        run.extend(operand);
        let inst =
            self.described(Opcode::AtomicB, fields, descriptor).reading_vector(coords).reading_vector(&run);
        Ok(self.push_vector(inst.with_effect(Effect::writes(Memory::BUFFERS)), run.len(), false))
    }
}
