//! Inputs and outputs. A block is split into a variable for each member, since each may have its own place.

use launch::{Slot, Stage};
use nir::{Api, InterpMode, Location, Modes, Qualifiers, Type, Variable};
use spv::Decoration;

use super::built_ins;
use crate::instruction::Id;
use crate::module::Target;
use crate::pointer::{Pointer, Root};
use crate::{Reader, Result, malformed};

const QUALIFIERS: [(Decoration, Qualifiers); 5] = [
    (Decoration::Centroid, Qualifiers::CENTROID),
    (Decoration::Sample, Qualifiers::SAMPLE),
    (Decoration::Patch, Qualifiers::PATCH),
    (Decoration::Invariant, Qualifiers::INVARIANT),
    (Decoration::RelaxedPrecision, Qualifiers::MEDIUMP),
];

impl Reader<'_> {
    /// `structure` is the variable's type without its arrays.
    pub(super) fn declare_interface(
        &mut self,
        id: Id,
        structure: Id,
        mut variable: Variable,
    ) -> Result<Pointer> {
        self.qualify(&mut variable, (id, None))?;
        if self.module.decoration_of((structure, Some(0)), Decoration::Patch).is_some() {
            variable.qualifiers |= Qualifiers::PATCH;
        }
        let mut location = self.module.decoration(id, Decoration::Location);
        let types = &self.shader.types;
        let vertices = types.elements(variable.ty).filter(|_| variable.is_per_vertex(self.shader.info.stage));
        let each = vertices.map_or(variable.ty, |(element, _)| element);
        if !matches!(types[each], Type::Struct { .. }) {
            // An array of blocks stays whole, and is interpolated as its first member is.
            self.qualify(&mut variable, (structure, Some(0)))?;
            return self.place(variable, (id, None), location);
        }
        let prefix = if self.module.is(structure, Decoration::Block) {
            self.module.name(structure)
        } else {
            &variable.name
        };
        let mut members = Vec::new();
        for (index, member) in (0..).zip(types.members(each).to_vec()) {
            let target = (structure, Some(index));
            let is_built_in = member.name.starts_with("gl_") || prefix.is_empty();
            let mut own = Variable {
                name: if is_built_in { member.name.to_string() } else { format!("{prefix}.{}", member.name) },
                ty: vertices.map_or(member.ty, |(_, count)| self.shader.types.array(member.ty, count)),
                initializer: None,
                ..variable.clone()
            };
            location = self.module.decoration_of(target, Decoration::Location).or(location);
            members.push(self.qualify(&mut own, target).and_then(|()| self.place(own, target, location)));
            location = location.map(|first| first.saturating_add(self.shader.types.slot_count(member.ty)));
        }
        Ok(Pointer::new(Root::Split(members.into()), variable.ty))
    }

    fn qualify(&self, variable: &mut Variable, target: Target) -> Result {
        let has = |decoration| self.module.decoration_of(target, decoration).is_some();
        variable.qualifiers |= QUALIFIERS.iter().filter(|row| has(row.0)).map(|row| row.1).collect();
        if !self.settings.narrows_mediump {
            variable.qualifiers.remove(Qualifiers::MEDIUMP);
        }
        if has(Decoration::Flat) {
            variable.interpolation = InterpMode::Flat;
        } else if has(Decoration::NoPerspective) {
            variable.interpolation = InterpMode::NoPerspective;
        } else if has(Decoration::PerVertexKHR) {
            return Err(crate::unsupported("reading a varying at each vertex"));
        }
        if let Some(component) = self.module.decoration_of(target, Decoration::Component) {
            variable.component = (component < 4)
                .then_some(component as u8)
                .ok_or_else(|| malformed("a slot has 4 components"))?;
        }
        Ok(())
    }

    fn place(&mut self, mut variable: Variable, target: Target, location: Option<u32>) -> Result<Pointer> {
        let (stage, api) = (self.shader.info.stage, self.settings.api);
        let legacy = built_ins::legacy_slot(&variable, stage).filter(|_| api == Api::Gl);
        if let Some(built_in) = self.module.decoration_of(target, Decoration::BuiltIn) {
            built_ins::place(&mut variable, built_in, stage, api)?;
        } else if let Some(slot) = legacy {
            variable.location = Location::Slot(slot);
        } else if self.module.decoration_of(target, Decoration::Index) == Some(1) {
            variable.location = Location::Slot(Slot::DUAL_SRC_BLEND);
        } else if let Some(location) = location {
            let (first, count) = generic_slots(&variable, stage);
            let slot = first.offset(location).filter(|_| location < count);
            variable.location = Location::Slot(slot.ok_or_else(|| {
                format!("`{}` has location {location}, but the last is {}", variable.name, count - 1)
            })?);
        } else if api == Api::Vulkan {
            return Err(format!("the input or output `{}` has no location", variable.name));
        }
        let lacks_place = variable.location == Location::None;
        Ok(self.add_global(variable, lacks_place))
    }
}

/// The slot of location 0 for this kind of variable, and how many locations there are.
pub fn generic_slots(variable: &Variable, stage: Stage) -> (Slot, u32) {
    match (stage, variable.mode) {
        (Stage::Vertex, Modes::SHADER_IN) => (Slot::ATTRIB_GENERIC0, 32),
        (Stage::Fragment, Modes::SHADER_OUT) => (Slot::DATA0, 8),
        _ if variable.is(Qualifiers::PATCH) => (Slot::PATCH0, 32),
        _ => (Slot::VAR0, 32),
    }
}
