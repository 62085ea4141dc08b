//! Loads, stores, copies and atomics through derefs.

use launch::ResourceName;

use super::memory::{Space, atomic_result};
use super::pointer::{Pointer, Storage};
use super::{Invocation, Lane, Machine, Vector, narrow, widen};
use crate::layout::{Rules, scalar_bytes};
use crate::*;

/// A texture or image that a deref picks.
pub struct Descriptor<'a> {
    /// `None` if the front end found it unused, and gave it no place.
    pub name: Option<ResourceName>,
    pub variable: &'a Variable,
    pub opaque: &'a Opaque,
}

impl<'a> Machine<'a> {
    pub(super) fn variable_access(&mut self, at: Invocation) -> Option<Vector> {
        use IntrinsicOp::*;
        let (intrinsic, lane) = (at.intrinsic, at.lane);
        if intrinsic.op() == CopyDeref {
            return self.copy_along(intrinsic.srcs[0], intrinsic.srcs[1], lane).map(|()| Vector::default());
        }
        let pointer = self.pointer(intrinsic.src(Role::Deref)?, lane)?;
        match intrinsic.op() {
            StoreDeref => {
                let value = intrinsic.srcs[1];
                let (raw, stored) = (self.vector(value, lane), self.func[value].def);
                let is_defined = |&i: &usize| {
                    !matches!(self.func[self.func.chase(value.channel(i as u8)).value].kind, InstKind::Undef)
                };
                for i in Vec::from_iter(at.written(stored).filter(is_defined)) {
                    self.write(pointer, i, stored.bit_size, lane, raw[i]);
                }
                Some(Vector::default())
            }
            DerefBufferArrayLength => {
                let Storage::Memory { space: Space::Buffer(buffer), .. } = pointer.storage else {
                    return Some(Vector::default());
                };
                let bytes = u64::from(self.memory.size_in_bytes(buffer)).saturating_sub(pointer.offset);
                let length = bytes / u64::from(self.layouts.stride(Rules::Std430, pointer.ty).max(1));
                Some(at.result(|_| length))
            }
            op => {
                let (position, bits) = (self.interpolation_point(at), at.def.bit_size);
                let loaded = at.result(|i| self.read(pointer, i, bits, lane, position));
                if op.is(Family::ATOMIC) {
                    let [compare, data] = [Role::Compare, Role::Data].map(|role| self.source(at, role));
                    let new = atomic_result(intrinsic.atomic_op(), loaded[0], compare, data, bits);
                    self.write(pointer, 0, bits, lane, new);
                }
                Some(loaded)
            }
        }
    }

    /// One component of the vector that is pointed to. A varying is taken at `position`.
    fn read(&mut self, pointer: Pointer, component: usize, bits: u8, lane: Lane, position: [f32; 2]) -> u64 {
        match pointer.storage {
            Storage::Private => {
                self.private.scalar(lane, pointer.offset as usize + component).map_or(0, |raw| *raw)
            }
            Storage::Table(variable) => match &self.shader.variables[variable].initializer {
                Some(Initializer::Scalars(scalars)) => {
                    scalars.get(pointer.offset as usize + component).copied().unwrap_or(0)
                }
                _ => 0,
            },
            Storage::Memory { space, .. } => {
                let raw =
                    self.load(space, lane, byte_of(pointer, component, bits), scalar_bytes(bits).into());
                if bits == 1 { (raw != 0).into() } else { raw }
            }
            Storage::Interface { variable, vertex } => {
                let (variable, stage) = (&*self.shader.variables[variable], self.shader.info.stage);
                let Some((slot, component)) = slot_of(variable, pointer, component) else { return 0 };
                let ty = self.scalar_type(pointer, bits);
                if let Some(system_value) = variable.system_value(stage) {
                    return self.system_variable(system_value, component, bits, lane);
                }
                let is_smooth = stage == Stage::Fragment
                    && ty.base == BaseType::Float
                    && variable.interpolation != InterpMode::Flat;
                let word = match variable.mode {
                    Modes::SHADER_OUT => self.output(slot, vertex, lane)[component],
                    _ if is_smooth => self.inputs.varying(slot).at(component, position),
                    _ => self.input(slot, vertex)[component],
                };
                narrow(word, ty, bits)
            }
            Storage::Buffers(_) | Storage::Descriptors(_) | Storage::Nowhere => 0,
        }
    }

    fn write(&mut self, pointer: Pointer, component: usize, bits: u8, lane: Lane, raw: u64) {
        match pointer.storage {
            Storage::Private => self
                .private
                .scalar(lane, pointer.offset as usize + component)
                .into_iter()
                .for_each(|to| *to = raw),
            Storage::Memory { space, .. } if !self.is_helper[lane] => {
                self.store(space, lane, byte_of(pointer, component, bits), scalar_bytes(bits).into(), raw)
            }
            Storage::Interface { variable, vertex } => {
                if let Some((slot, component)) = slot_of(&self.shader.variables[variable], pointer, component)
                {
                    let word = widen(raw, self.scalar_type(pointer, bits), bits);
                    self.outputs_of(vertex, lane).entry(slot).or_default()[component] = Some(word);
                }
            }
            _ => {}
        }
    }

    fn scalar_type(&self, pointer: Pointer, bits: u8) -> AluType {
        AluType::new(self.types.scalar(pointer.ty).map_or(BaseType::Float, |scalar| scalar.base), bits)
    }

    /// The pointers that a deref stands for: one, or with wildcards, one for each element in order.
    fn spread(&mut self, deref: Value, lane: Lane) -> Option<Vec<Pointer>> {
        if let Some(pointer) = self.pointer(deref, lane) {
            return Some(vec![pointer]);
        }
        let step = *self.func[deref].as_deref()?;
        let mut pointers = Vec::new();
        for whole in self.spread(step.parent()?, lane)? {
            match step.kind {
                DerefKind::Wildcard { .. } => {
                    let length = self.types.elements(whole.ty)?.1;
                    pointers.extend((0..length).map(|index| self.element(whole, index.into(), step.ty)));
                }
                DerefKind::Array { index, .. } => {
                    pointers.push(self.element(whole, self.get(index, lane), step.ty))
                }
                DerefKind::Struct { member, .. } => pointers.push(self.member(whole, member)),
                _ => return None,
            }
        }
        Some(pointers)
    }

    fn copy_along(&mut self, to: Value, from: Value, lane: Lane) -> Option<()> {
        let pairs = self.spread(to, lane)?.into_iter().zip(self.spread(from, lane)?);
        pairs.into_iter().try_for_each(|(to, from)| self.copy(to, from, lane))
    }

    /// The two types may be laid out differently; their members pair up by name.
    fn copy(&mut self, to: Pointer, from: Pointer, lane: Lane) -> Option<()> {
        let types = self.types;
        if let Some(def) = types.def(to.ty) {
            self.steps += u64::from(lane == 0);
            for component in 0..usize::from(def.components) {
                let raw = self.read(from, component, def.bit_size, lane, self.pixel_offset(lane));
                self.write(to, component, def.bit_size, lane, raw);
            }
        }
        if let Some(((to_element, length), (from_element, _))) =
            types.elements(to.ty).zip(types.elements(from.ty))
        {
            for index in 0..u64::from(length) {
                let (to, from) =
                    (self.element(to, index, to_element), self.element(from, index, from_element));
                self.copy(to, from, lane)?;
            }
        }
        for (index, member) in (0..).zip(types.members(to.ty)) {
            let Some(source) = types.members(from.ty).iter().position(|other| other.name == member.name)
            else {
                continue;
            };
            let (to, from) = (self.member(to, index), self.member(from, source as u32));
            self.copy(to, from, lane)?;
        }
        Some(())
    }

    /// Gives their first values to the variables of a function, or to the global ones.
    pub(super) fn initialise_variables(&mut self, owner: Option<FuncId>, active: &[Lane]) {
        let shader = self.shader;
        for (id, variable) in shader.variables.iter().filter(|(_, variable)| variable.owner == owner) {
            let scalars: &[u64] = match &variable.initializer {
                Some(Initializer::Scalars(scalars)) => scalars,
                Some(Initializer::Zero) => &[],
                _ => continue,
            };
            let whole = self.variable_pointer(id);
            if !matches!(whole.storage, Storage::Nowhere | Storage::Table(_)) {
                self.fill(whole, &mut scalars.iter().copied(), active);
            }
        }
    }

    fn fill(&mut self, to: Pointer, scalars: &mut impl Iterator<Item = u64>, active: &[Lane]) {
        let types = self.types;
        if let Some(def) = types.def(to.ty) {
            self.steps += 1;
            for component in 0..usize::from(def.components) {
                let raw = scalars.next().unwrap_or(0);
                active.iter().for_each(|&lane| self.write(to, component, def.bit_size, lane, raw));
            }
        }
        if let Some((element, length)) = types.elements(to.ty) {
            for index in 0..u64::from(length) {
                let part = self.element(to, index, element);
                self.fill(part, scalars, active);
            }
        }
        for index in 0..types.members(to.ty).len() as u32 {
            let part = self.member(to, index);
            self.fill(part, scalars, active);
        }
    }

    pub(super) fn descriptor(&mut self, deref: Value, lane: Lane) -> Option<Descriptor<'a>> {
        let Pointer { storage: Storage::Descriptors(id), offset, .. } = self.pointer(deref, lane)? else {
            return None;
        };
        let variable = &*self.shader.variables[id];
        let opaque = self.types.opaque(variable.ty)?;
        Some(Descriptor { name: self.placement.descriptor(id, variable, offset as u32), variable, opaque })
    }
}

fn byte_of(pointer: Pointer, component: usize, bits: u8) -> u64 {
    pointer.offset + component as u64 * u64::from(pointer.component_stride.unwrap_or(scalar_bytes(bits)))
}

/// The slot of one component of what is pointed to, and its place in that slot.
fn slot_of(variable: &Variable, pointer: Pointer, component: usize) -> Option<(Slot, usize)> {
    let place = pointer.offset as usize + component;
    Some((variable.slot()?.offset((place / 4) as u32)?, place % 4))
}
