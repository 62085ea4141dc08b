//! Turns derefs into buffers, push constants, shared and global memory into offsets.

use rustc_hash::FxHashSet;

use super::members::note_members;
use super::{Prepared, Result, add_scaled, try_rewrite};
use crate::layout::{Layouts, Rules, align_to, scalar_bytes};
use crate::*;
use IntrinsicOp::*;

/// The alignment of a constant offset, as Mesa writes it.
const EXACT: u32 = 1 << 30;

#[derive(Clone, Copy)]
struct Address {
    mode: Modes,
    /// The buffer's handle, or the global address.
    base: Option<Value>,
    /// The offset is the sum of these two.
    variable: Value,
    constant: u32,
    /// What `variable` is a multiple of.
    align: u32,
    /// The bytes that a variable offset stays within, where that is known.
    range: Option<(u32, u32)>,
    /// The bytes between components, where they are not packed.
    component_stride: Option<u32>,
    pointer_stride: u32,
}

struct Lowering<'a> {
    variables: &'a Variables,
    types: &'a Types,
    layouts: Layouts<'a>,
    prepared: &'a mut Prepared,
    /// Where the shared variables end so far, and the uniforms outside any block.
    shared_end: u32,
    uniform_end: u32,
    shared_overlaps: bool,
    states_layouts: bool,
    /// The structures whose layout the user has been told.
    noted: FxHashSet<(TypeId, Modes)>,
}

pub fn lower(shader: &mut Shader, prepared: &mut Prepared) -> Result {
    let Shader { info, variables, types, functions, entry_point } = shader;
    let shared_overlaps = info.shared_variables_overlap;
    let mut lowering = Lowering {
        variables,
        types,
        layouts: Layouts::new(types),
        prepared,
        shared_end: 0,
        uniform_end: 0,
        noted: FxHashSet::default(),
        shared_overlaps,
        states_layouts: info.states_layouts,
    };
    try_rewrite(&mut functions[*entry_point], |b, value| lowering.access(b, value))?;
    info.shared_size = info.shared_size.max(align_to(lowering.shared_end, 4));
    prepared.placement.shared_size = info.shared_size;
    prepared.placement.types = Some(types.clone());
    Ok(())
}

impl Lowering<'_> {
    fn access(&mut self, b: &mut Builder, value: Value) -> std::result::Result<Rewrite, String> {
        let access =
            b[value].as_intrinsic().filter(|access| access.op().position(Role::Deref) == Some(0)).cloned();
        let Some((address, access)) =
            access.and_then(|access| Some((self.address(b, access.srcs[0])?, access)))
        else {
            return Ok(Rewrite::Keep);
        };
        if self.shared_end > limits::MEMORY_BYTES {
            return Err(format!("the shared variables pass the limit of {} bytes", limits::MEMORY_BYTES));
        }
        let def = b[value].def;
        let ops = match address.mode {
            Modes::SSBO => [LoadSsbo, StoreSsbo, SsboAtomic, SsboAtomicSwap],
            Modes::SHARED => [LoadShared, StoreShared, SharedAtomic, SharedAtomicSwap],
            Modes::GLOBAL => [LoadGlobal, StoreGlobal, GlobalAtomic, GlobalAtomicSwap],
            Modes::UBO if access.op() == LoadDeref => [LoadUbo; 4],
            Modes::PUSH_CONST if access.op() == LoadDeref => [LoadPushConstant; 4],
            _ => return Err("this memory can only be read".into()),
        };
        Ok(match access.op() {
            LoadDeref => Rewrite::Replace(address.load(b, ops[0], &access, def)),
            StoreDeref => address.store(b, ops[1], &access),
            DerefAtomic => Rewrite::Replace(address.emit(b, ops[2], &access, 0, None, def)),
            DerefAtomicSwap => Rewrite::Replace(address.emit(b, ops[3], &access, 0, None, def)),
            DerefBufferArrayLength if address.mode == Modes::SSBO => {
                let array = b[access.srcs[0]].as_deref().ok_or("this needs a deref")?.ty;
                let size = b.load(GetSsboSize, address.base.as_slice(), Def::WORD);
                let start = b.iadd_imm(address.variable, address.constant.into());
                let bytes = b.usub_sat(size, start);
                let length = b.alu_imm(AluOp::Udiv, bytes, self.layouts.stride(Rules::Std430, array).into());
                Rewrite::Replace(b.u2u(length, def.bit_size))
            }
            _ => Rewrite::Keep,
        })
    }

    /// `None` for memory that has no addresses.
    fn address(&mut self, b: &mut Builder, deref: Value) -> Option<Address> {
        let step = *b[deref].as_deref()?;
        let (parent, whole) = match step.kind {
            DerefKind::Var(id) => return self.variable(b, id),
            DerefKind::Cast { parent, stride, .. } => {
                let address = if b[parent].as_deref().is_some() {
                    self.address(b, parent)
                } else {
                    pointer(b, parent, step.modes)
                };
                return address.map(|address| Address { pointer_stride: stride, ..address });
            }
            _ => step.parent().and_then(|parent| Some((parent, b[parent].as_deref()?.ty)))?,
        };
        let mut address = self.address(b, parent)?;
        let (types, rules) = (self.types, Rules::of(address.mode));
        let bytes = || types.scalar(whole).map_or(4, |scalar| scalar_bytes(scalar.bits));
        match (step.kind, &types[whole]) {
            (DerefKind::Struct { member, .. }, _) => {
                let offsets = self.layouts.member_offsets(rules, whole);
                if address.mode != Modes::SHARED && self.noted.insert((whole, address.mode)) {
                    note_members(types, whole, Some((rules, offsets)), b.origin, self.prepared);
                }
                address.constant = address.constant.wrapping_add(offsets[member as usize]);
            }
            (DerefKind::PtrAsArray { index, .. }, _) => address.step(b, index, address.pointer_stride, 0),
            // An array of blocks is one of buffers.
            (DerefKind::Array { index, .. }, Type::Array { .. }) if self.is_block_array(b, parent) => {
                address.base = Some(add_scaled(b, address.base?, index, types.array_size(step.ty)));
            }
            (DerefKind::Array { index, .. }, Type::Vector { .. }) => {
                address.step(b, index, address.component_stride.unwrap_or(bytes()), 0)
            }
            (DerefKind::Array { index, .. }, Type::Matrix { row_major: true, .. }) => {
                address.step(b, index, bytes(), 0);
                address.component_stride = Some(self.layouts.stride(rules, whole));
            }
            (DerefKind::Array { index, .. }, _) => {
                address.step(b, index, self.layouts.stride(rules, whole), self.layouts.of(rules, whole).size)
            }
            _ => return None,
        }
        Some(address)
    }

    fn is_block_array(&self, func: &Function, deref: Value) -> bool {
        let is_buffer = func
            .deref_variable(deref)
            .is_some_and(|id| self.variables[id].mode.intersects(Modes::UBO | Modes::SSBO));
        let is_block = func[deref].as_deref().is_some_and(|deref| {
            matches!(self.types[self.types.without_arrays(deref.ty)], Type::Struct { .. })
        });
        is_buffer
            && is_block
            && func.deref_path(deref).iter().all(|&step| {
                !matches!(func[step].kind, InstKind::Deref(Deref { kind: DerefKind::Struct { .. }, .. }))
            })
    }

    fn variable(&mut self, b: &mut Builder, id: VarId) -> Option<Address> {
        let variable = &self.variables[id];
        let (mode, buffer, end) = match variable.mode {
            Modes::PUSH_CONST => (Modes::PUSH_CONST, None, None),
            Modes::SHARED => (Modes::SHARED, None, Some(&mut self.shared_end)),
            Modes::SSBO => (Modes::SSBO, Some(variable.binding), None),
            // Under GL the default uniform block comes first.
            Modes::UBO => (Modes::UBO, Some(variable.binding.saturating_add(1)), None),
            Modes::UNIFORM => (Modes::UBO, Some(0), Some(&mut self.uniform_end)),
            _ => return None,
        };
        let constant = end.map_or(0, |end| {
            *self.prepared.placement.offsets.entry(id).or_insert_with(|| {
                let layout = self.layouts.of(Rules::of(mode), variable.ty);
                let start =
                    if mode == Modes::SHARED && self.shared_overlaps { 0 } else { align_to(*end, 16) };
                *end = start.saturating_add(layout.size).max(*end);
                start
            })
        });
        if let Some(buffer) = buffer.filter(|_| !self.states_layouts) {
            let name = diagnostic::quote(&variable.name);
            self.prepared.assume(
                variable.origin,
                format!("{name} is assumed to lie at byte {constant} of buffer {buffer}"),
            );
        }
        Some(Address {
            constant,
            ..Address::new(mode, buffer.map(|buffer| b.imm_u32(buffer)), b.imm_u32(0), EXACT)
        })
    }
}

/// What a cast makes of a value: a global address, or a buffer's handle with an offset in its last component.
fn pointer(b: &mut Builder, value: Value, modes: Modes) -> Option<Address> {
    let (def, zero) = (b[value].def, b.imm_u32(0));
    match (modes, def.components, def.bit_size) {
        (Modes::GLOBAL | Modes::SSBO, 1, 64) => Some(Address::new(Modes::GLOBAL, Some(value), zero, 4)),
        (Modes::SHARED, 1, 32) => Some(Address::new(modes, None, value, 1)),
        (Modes::UBO | Modes::SSBO, 2.., 32) => {
            let (handle, offset) = (b.value(value.channel(0)), b.value(value.channel(def.components - 1)));
            Some(Address::new(
                modes,
                Some(handle),
                offset,
                if b.constant(offset) == Some(0) { EXACT } else { 16 },
            ))
        }
        _ => None,
    }
}

impl Address {
    fn new(mode: Modes, base: Option<Value>, variable: Value, align: u32) -> Self {
        Self {
            mode,
            base,
            variable,
            constant: 0,
            align,
            range: None,
            component_stride: None,
            pointer_stride: 0,
        }
    }

    /// `size` is that of all that is indexed, or 0.
    fn step(&mut self, b: &mut Builder, index: Value, stride: u32, size: u32) {
        if let Some(index) = b.constant_int(index) {
            self.constant = self.constant.wrapping_add((index as u32).wrapping_mul(stride));
            return;
        }
        if self.align == EXACT && size > 0 {
            self.range = Some((self.constant, size));
        }
        self.variable = add_scaled(b, self.variable, index, stride);
        self.align = self.align.min(1 << stride.trailing_zeros().min(29));
    }

    /// One access, `skip` bytes further on.
    fn emit(
        &self,
        b: &mut Builder,
        op: IntrinsicOp,
        old: &Intrinsic,
        skip: u32,
        stored: Option<Value>,
        def: Def,
    ) -> Value {
        let constant = self.constant.wrapping_add(skip);
        let offset = b.iadd_imm(self.variable, constant.into());
        let place = match (self.mode, self.base) {
            (Modes::GLOBAL, Some(base)) => {
                let wide = b.i2i64(offset);
                [Some(b.iadd(base, wide)), None]
            }
            (_, base) => [base, Some(offset)],
        };
        let operands = old.srcs[1..].iter().copied().filter(|_| stored.is_none());
        let srcs: Vec<_> = stored.into_iter().chain(place.into_iter().flatten()).chain(operands).collect();
        let mut new =
            old.converted(op, &srcs).with_align_mul(self.align).with_align_offset(constant % self.align);
        new.set_write_mask(stored.map_or(0, |value| b[value].def.full_mask()));
        if old.access() & (Access::READONLY | Access::VOLATILE | Access::COHERENT) == Access::READONLY {
            new.set_access(old.access() | Access::REORDERABLE);
        }
        let exact = (self.align == EXACT)
            .then_some((constant, u32::from(def.components) * scalar_bytes(def.bit_size)));
        let (start, size) = exact.or(self.range).unwrap_or((0, u32::MAX));
        // Push constants have no `range_base`, and count their range from the start.
        let size = if op.has(Index::RangeBase) { size } else { start.saturating_add(size) };
        b.intrinsic(new.with_range_base(start).with_range(size), def)
    }

    /// Whether a value of this shape goes in one access; otherwise it goes by components.
    fn is_packed(&self, def: Def) -> bool {
        self.component_stride.is_none() && matches!(def.bit_size, 16 | 32) && def.components <= 4
    }

    fn component_offset(&self, component: u8, bits: u8) -> u32 {
        u32::from(component).wrapping_mul(self.component_stride.unwrap_or(scalar_bytes(bits)))
    }

    fn load(&self, b: &mut Builder, op: IntrinsicOp, old: &Intrinsic, def: Def) -> Value {
        if self.is_packed(def) {
            return self.emit(b, op, old, 0, None, def);
        }
        let part = match def.bit_size {
            1 => Def::WORD,
            64 => Def::new(2, 32),
            bits => Def::new(1, bits),
        };
        b.vec_with(def.components, |b, component| {
            let loaded = self.emit(b, op, old, self.component_offset(component, def.bit_size), None, part);
            if def.bit_size == 1 { b.ine_imm(loaded, 0) } else { b.pack_bits(loaded) }
        })
    }

    fn store(&self, b: &mut Builder, op: IntrinsicOp, old: &Intrinsic) -> Rewrite {
        let value = old.srcs[1];
        let def = b[value].def;
        if self.is_packed(def) && old.write_mask() == def.full_mask() {
            self.emit(b, op, old, 0, Some(value), Def::NONE);
            return Rewrite::Remove;
        }
        for scalar in b.channels(value).filter(|scalar| old.write_mask() >> scalar.component & 1 != 0) {
            let part = if def.bit_size == 1 { b.b2i32(scalar) } else { b.unpack_bits(scalar, 32) };
            self.emit(
                b,
                op,
                old,
                self.component_offset(scalar.component, def.bit_size),
                Some(part),
                Def::NONE,
            );
        }
        Rewrite::Remove
    }
}
