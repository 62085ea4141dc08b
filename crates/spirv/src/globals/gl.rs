//! What GL leaves to its linker: a block for the loose uniforms, and bindings and locations where none are given.

use std::sync::Arc;

use nir::{Api, BaseType, Diagnostic, Initializer, Location, Member, Modes, TypeId, Variable};
use rustc_hash::FxHashSet;

use super::interface::generic_slots;
use crate::pointer::{Pointer, Root, Step};
use crate::types::holds_opaque;
use crate::{Reader, Result, names, unsupported};

/// The block's index among the globals.
const BLOCK: usize = 0;
/// No kind of resource has more slots.
const MOST_BINDINGS: u32 = 256;

#[derive(Default)]
pub struct LooseUniforms(Vec<Variable>);

impl Reader<'_> {
    pub(super) fn reserve_uniform_block(&mut self) {
        let ty = self.shader.types.vector(nir::AluType::new(BaseType::Uint, 32), 1);
        self.add_global(Variable::new("", Modes::UNIFORM, ty), false);
    }

    /// They are packed as in std430, so an array of floats takes no more consts than it has elements.
    pub(super) fn declare_loose_uniform(&mut self, mut variable: Variable) -> Pointer {
        variable.ty = self.shader.types.laid_out(variable.ty, Modes::SSBO);
        let uniforms = &mut self.globals.loose_uniforms.0;
        let pointer = Pointer {
            path: vec![Step::Constant(uniforms.len() as u32)],
            ..Pointer::new(Root::Global(BLOCK), variable.ty)
        };
        uniforms.push(variable);
        pointer
    }

    pub(super) fn finish_uniform_block(&mut self) {
        let uniforms = std::mem::take(&mut self.globals.loose_uniforms.0);
        if uniforms.is_empty() {
            return;
        }
        let types = &mut self.shader.types;
        let member = |uniform: &Variable| Member {
            name: names::plain(&uniform.name).into(),
            ty: uniform.ty,
            offset: None,
        };
        let block = types.placed_structure("uniforms", uniforms.iter().map(member).collect(), Modes::SSBO);
        self.globals.globals[BLOCK].variable.ty = block;
        for (uniform, member) in uniforms.iter().zip(types.members(block)) {
            if let Some(Initializer::Scalars(scalars)) = &uniform.initializer {
                let words = types
                    .scalar_offsets(member.ty, member.offset.unwrap_or(0))
                    .into_iter()
                    .map(|byte| byte / 4);
                self.globals.uniform_defaults.extend(words.zip(scalars.iter().map(|&raw| raw as u32)));
            }
        }
    }

    /// A structure that holds samplers is no data, so each of its members becomes a uniform of its own.
    pub(super) fn split_uniform(&mut self, variable: Variable) -> Result<Pointer> {
        if self.shader.types.elements(variable.ty).is_some() {
            return Err(unsupported("an array of structures that hold samplers"));
        }
        let members = self.shader.types.members(variable.ty).to_vec().into_iter().map(|member| {
            let own = Variable::new(format!("{}.{}", variable.name, member.name), variable.mode, member.ty);
            match self.shader.types.opaque(member.ty) {
                Some(_) => Ok(self.bind_opaque(None, own)),
                None if holds_opaque(&self.shader.types, member.ty) => self.split_uniform(own),
                None => Ok(self.declare_loose_uniform(own)),
            }
        });
        Ok(Pointer::new(Root::Split(members.collect()), variable.ty))
    }

    /// An atomic counter is a storage buffer of its own.
    pub(super) fn declare_counter(&mut self, mut variable: Variable) -> Pointer {
        variable.ty = self.shader.types.laid_out(variable.ty, Modes::SSBO);
        self.bind(None, Variable { mode: Modes::SSBO, ..variable })
    }

    /// Gives the first free binding or location to each variable in use that has none, in the order of declaration.
    pub(crate) fn assign_gl_places(&mut self) -> std::result::Result<(), Diagnostic> {
        if self.settings.api != Api::Gl {
            return Ok(());
        }
        let mut used = Vec::from_iter(
            self.globals.globals[BLOCK + 1..].iter().filter_map(|it| Some((it.id?, it.lacks_place))),
        );
        used.sort_by_cached_key(|&(_, lacks_place)| lacks_place);
        let (stage, mut taken) = (self.shader.info.stage, FxHashSet::default());
        for (id, lacks_place) in used {
            let variable = &self.shader.variables[id];
            let is_interface = variable.mode.intersects(Modes::SHADER_IN | Modes::SHADER_OUT);
            if !is_interface
                && !variable.mode.intersects(Modes::UNIFORM | Modes::IMAGE | Modes::UBO | Modes::SSBO)
            {
                continue;
            }
            let (generic, locations) = generic_slots(variable, stage);
            let (lowest, count) =
                if is_interface { (generic.number(), locations) } else { (0, MOST_BINDINGS) };
            let length = self.places_taken(variable).min(MOST_BINDINGS + 1);
            let places =
                |first: u32| (first..first.saturating_add(length)).map(|place| (variable.mode, place));
            let first = match lacks_place {
                false => variable.slot().map_or(variable.binding, |slot| slot.number()),
                true => (lowest..(lowest + count + 1).saturating_sub(length))
                    .find(|&first| places(first).all(|place| !taken.contains(&place)))
                    .ok_or_else(|| {
                        Diagnostic::new(variable.origin, format!("no slot is left for `{}`", variable.name))
                    })?,
            };
            taken.extend(places(first));
            let variable = Arc::make_mut(&mut self.shader.variables[id]);
            match generic.offset(first.wrapping_sub(lowest)) {
                _ if !is_interface => variable.binding = first,
                Some(slot) if lacks_place => variable.location = Location::Slot(slot),
                _ => {}
            }
        }
        let end = |mode| {
            taken
                .iter()
                .filter(|place| place.0 == mode)
                .map(|place| place.1.saturating_add(1))
                .max()
                .unwrap_or(0)
        };
        self.shader.info.declared = nir::ResourceCounts {
            ubos: end(Modes::UBO).saturating_add(1),
            ssbos: end(Modes::SSBO),
            images: end(Modes::IMAGE),
            textures: end(Modes::UNIFORM),
        };
        Ok(())
    }

    fn places_taken(&self, variable: &Variable) -> u32 {
        let types = &self.shader.types;
        let is_block = |ty: TypeId| !types.members(types.without_arrays(ty)).is_empty();
        match variable.mode {
            Modes::SHADER_IN | Modes::SHADER_OUT => {
                let vertices =
                    types.elements(variable.ty).filter(|_| variable.is_per_vertex(self.shader.info.stage));
                types.slot_count(vertices.map_or(variable.ty, |(each, _)| each))
            }
            Modes::SSBO if !is_block(variable.ty) => 1,
            _ => types.array_size(variable.ty),
        }
    }
}
