//! Workgroup, private and global memory, register arrays, and barriers.

use isa::{Fields, Opcode, Options, Type};
use launch::Stage;
use nir::{AluOp, Def, Intrinsic, IntrinsicOp as Op, MemorySemantics, Modes, Role, Scope};

use super::buffer::{load_effect, source};
use super::emit::unsigned;
use super::{Selector, Vector, words_in};
use crate::error::{Error, Result, require};
use crate::ir::{Class, Effect, Inst, Memory, Place, Src, Value, ValueInfo};

/// Fixed offsets are 13 bits, signed.
const OFFSET_REACH: i64 = 4096;

fn element_type(bit_size: u8) -> Type {
    if bit_size == 8 { Type::U8 } else { unsigned(bit_size == 16) }
}

impl Selector<'_> {
    /// Splits an address into a register part that neighbouring accesses can share, and an offset.
    fn address_and_offset(&mut self, address: nir::Value, base: i32) -> (Src, i32) {
        let sum = self.nir.operands_of::<2>(address, AluOp::Iadd);
        let constant_term = sum.and_then(|[a, b]| {
            self.nir.constant_int(b).map(|c| (a, c)).or(self.nir.constant_int(a).map(|c| (b, c)))
        });
        let (variable, constant) = match (self.nir.constant_int(address), constant_term) {
            (Some(constant), _) => (Src::word(0), constant),
            (_, Some((variable, constant))) if (0..OFFSET_REACH).contains(&constant) => {
                (self.src(variable), constant)
            }
            _ => (self.src(address), 0),
        };
        let total = constant + i64::from(base);
        let offset = total % OFFSET_REACH;
        (self.add_imm(variable, (total - offset) as u32), offset as i32)
    }

    pub(super) fn local_access(&mut self, intrinsic: &Intrinsic, def: Def) -> Result<Vector> {
        let is_link = matches!(intrinsic.op(), Op::LoadSharedIr3 | Op::StoreSharedIr3)
            && !self.target.links_through_workgroup_memory();
        let (load, store, memory) = match intrinsic.op() {
            Op::LoadScratch | Op::StoreScratch => {
                require(self.gpu, "private memory", |gpu| gpu.has_private_memory)?;
                (Opcode::Ldp, Opcode::Stp, Memory::PRIVATE)
            }
            _ if is_link => (Opcode::Ldlw, Opcode::Stlw, Memory::WORKGROUP),
            _ => (Opcode::Ldl, Opcode::Stl, Memory::WORKGROUP),
        };
        let address = source(intrinsic, Role::Offset)?;
        if matches!(intrinsic.op(), Op::SharedAtomic | Op::SharedAtomicSwap) {
            let (fields, data) = self.atomic_operands(intrinsic, Fields { dims: 1, ..Fields::default() })?;
            let address = self.add_imm(self.src(address), intrinsic.base() as u32);
            let inst = self.inst(Opcode::AtomicL, fields).reading(address).reading_vector(&data);
            return Ok(self.push_vector(inst.with_effect(Effect::writes(memory)), 1, false));
        }
        let (address, offset) = self.address_and_offset(address, intrinsic.base());
        let fields = Fields { offset, ..Fields::default() };
        let inst = self.inst(if def.exists() { load } else { store }, fields).reading(address);
        Ok(self.transfer(inst, intrinsic, def, memory))
    }

    /// Completes a load of `def`, or a store of the intrinsic's first source.
    fn transfer(&mut self, mut inst: Inst, intrinsic: &Intrinsic, def: Def, memory: Memory) -> Vector {
        let moved = if def.exists() { def } else { self.nir[intrinsic.srcs[0]].def };
        let count = usize::from(moved.components) * words_in(moved.bit_size);
        (inst.fields.ty, inst.fields.count) = (element_type(moved.bit_size), count as u16);
        if def.exists() {
            return self.push_vector(
                inst.with_effect(load_effect(intrinsic, memory)),
                count,
                def.bit_size <= 16,
            );
        }
        self.push(inst.reading_vector(&self.vector(intrinsic.srcs[0])).with_effect(Effect::writes(memory)));
        Vector::new()
    }

    pub(super) fn global_access(&mut self, intrinsic: &Intrinsic, def: Def) -> Result<Vector> {
        require(self.gpu, "global memory", |gpu| gpu.has_global_memory)?;
        let pointer = self.vector(source(intrinsic, Role::Address)?);
        if matches!(intrinsic.op(), Op::GlobalAtomicIr3 | Op::GlobalAtomicSwapIr3) {
            let (fields, data) = self.atomic_operands(intrinsic, Fields { dims: 1, ..Fields::default() })?;
            let inst = self.inst(Opcode::AtomicG, fields).reading_vector(&pointer).reading_vector(&data);
            let words = words_in(def.bit_size);
            return Ok(self.push_vector(inst.with_effect(Effect::writes(Memory::BUFFERS)), words, false));
        }
        let (plain, indexed) =
            if def.exists() { (Opcode::Ldg, Opcode::LdgA) } else { (Opcode::Stg, Opcode::StgA) };
        let words = self.src(source(intrinsic, Role::Offset)?);
        let inst = match words.as_imm() {
            Some(words @ 0..256) => self
                .inst(plain, Fields { offset: 4 * words as i32, ..Fields::default() })
                .reading_vector(&pointer),
            _ => {
                let moved = if def.exists() { def } else { self.nir[intrinsic.srcs[0]].def };
                // Otherwise the index counts elements.
                let (index, shift) = if self.gpu.has_byte_indexed_global {
                    (self.op(Opcode::ShlB, &[words, Src::word(2)]), 0)
                } else {
                    (words, (32 / element_type(moved.bit_size).bits()).ilog2() as u8)
                };
                self.inst(indexed, Fields { shift, ..Fields::default() })
                    .reading_vector(&pointer)
                    .reading(index)
            }
        };
        Ok(self.transfer(inst, intrinsic, def, Memory::BUFFERS))
    }

    /// The array of a NIR register, and its number of elements. It holds all first components, then
    /// all second ones and so on, so that an index needs no scaling.
    fn array_of(&mut self, register: nir::Value) -> Result<(Value, i16)> {
        let declaration = self
            .nir
            .intrinsic_of(register, Op::DeclReg)
            .ok_or_else(|| Error::new("this is not a register"))?;
        let elements = declaration.num_array_elems().max(1);
        let bit_size = declaration.bit_size() as u8;
        let len =
            elements.saturating_mul(declaration.num_components()).saturating_mul(words_in(bit_size) as u32);
        if !(1..=u32::from(isa::Reg::FIBER_COUNT)).contains(&len) {
            require(self.gpu, &format!("private memory for an array of {len} words"), |gpu| {
                gpu.has_private_memory
            })?;
            return Err(Error::new(format!("an array of {len} words does not fit the register file")));
        }
        if let Some(&array) = self.arrays.get(&register) {
            return Ok((array, elements as i16));
        }
        let array = self.func.values.push(ValueInfo {
            class: Class::fiber(self.is_half(bit_size)),
            len: len as u16,
            reg: None,
        });
        self.declare_at_top_level(array);
        self.arrays.insert(register, array);
        Ok((array, elements as i16))
    }

    pub(super) fn register_access(&mut self, intrinsic: &Intrinsic) -> Result<Vector> {
        let (array, elements) = self.array_of(source(intrinsic, Role::Reg)?)?;
        let ValueInfo { class, len, .. } = self.func.values[array];
        let index = source(intrinsic, Role::Offset).map_or(Src::word(0), |offset| self.src(offset));
        let is_inside = |element: i32| (0..i32::from(elements)).contains(&element);
        let (first, address) = match index.as_imm().map(|index| (index as i32).wrapping_add(intrinsic.base()))
        {
            Some(element) if is_inside(element) => (element, None),
            Some(_) => return Ok(Vector::new()),
            None => {
                let first = if is_inside(intrinsic.base()) { intrinsic.base() } else { 0 };
                let index = self.add_imm(index, (intrinsic.base() - first) as u32);
                (first, Some(self.index_register(index)))
            }
        };
        let places = (first as i16..len as i16).step_by(elements as usize).map(|offset| Place::Element {
            array,
            offset,
            relative: address.is_some(),
        });
        let Ok(value) = source(intrinsic, Role::Value) else {
            let load = |place| {
                let inst = self
                    .inst(Opcode::Mov, Fields::convert(unsigned(class.half), unsigned(class.half)))
                    .reading(Src::new(place, class.half));
                let mut loaded = self.push_scalar(Inst { address, ..inst }, class.half);
                for (applies, op) in
                    [(intrinsic.legacy_fabs(), AluOp::Fabs), (intrinsic.legacy_fneg(), AluOp::Fneg)]
                {
                    loaded = self.modified(loaded, applies, op)?;
                }
                Ok(loaded)
            };
            return places.map(load).collect();
        };
        let words = words_in(self.nir.bit_size(value));
        for (word, (place, src)) in places.zip(self.vector(value)).enumerate() {
            if intrinsic.write_mask() >> (word / words) & 1 != 0 && src.place != Place::Nowhere {
                let src = self.modified(src, intrinsic.legacy_fsat(), AluOp::Fsat)?;
                self.push(Inst { address, ..Inst::copy(place, src, self.origin) });
            }
        }
        Ok(Vector::new())
    }

    fn modified(&mut self, src: Src, applies: u32, op: AluOp) -> Result<Src> {
        let bits = if src.half { 16 } else { 32 };
        if applies == 0 { Ok(src) } else { self.scalar_alu(op, &[src], bits, bits) }
    }

    pub(super) fn barrier(&mut self, intrinsic: &Intrinsic) {
        let mut modes = intrinsic.memory_modes();
        // A patch is one wave, whose own accesses stay in order.
        let is_one_wave = self.target.stage == Stage::TessCtrl;
        modes.remove(Modes::SHADER_OUT);
        let reaches_buffers = modes.intersects(Modes::SSBO | Modes::IMAGE | Modes::GLOBAL);
        let mut sequence = Vec::new();
        if reaches_buffers || modes.contains(Modes::SHARED) {
            let invalidates = self.gpu.has_ccinv
                && reaches_buffers
                && intrinsic.memory_scope() > Scope::Workgroup
                && intrinsic.memory_semantics().contains(MemorySemantics::ACQ);
            let mut options = Options::WRITE;
            options.set(Options::READ, !invalidates);
            options.set(Options::GLOBAL, reaches_buffers);
            options.set(
                Options::LOCAL,
                !invalidates && (modes.intersects(Modes::SSBO | Modes::IMAGE) || self.gpu.needs_local_fence),
            );
            sequence.push((Opcode::Fence, options));
            sequence.extend(invalidates.then_some((Opcode::CcInv, Options::empty())));
        }
        if intrinsic.execution_scope() >= Scope::Workgroup && !is_one_wave {
            sequence.push((
                Opcode::Bar,
                if self.gpu.needs_local_fence { Options::GLOBAL | Options::LOCAL } else { Options::GLOBAL },
            ));
        }
        sequence.into_iter().for_each(|(opcode, options)| self.synchronize(opcode, options));
    }

    pub(super) fn synchronize(&mut self, opcode: Opcode, options: Options) {
        let effect = Effect::writes(Memory::BUFFERS | Memory::WORKGROUP);
        self.push(self.inst(opcode, Fields { options, ..Fields::default() }).with_effect(effect));
    }
}
