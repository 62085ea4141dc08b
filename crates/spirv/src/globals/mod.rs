//! The variables outside the functions. Each becomes a variable of the shader when it is first used.

mod built_ins;
mod gl;
mod interface;
mod resources;

use std::collections::BTreeMap;
use std::sync::Arc;

use nir::{Api, Initializer, Modes, TypeId, VarId, Variable};
use rustc_hash::FxHashMap;
use spv::{Decoration, Op, StorageClass};

use crate::constants::Scalars;
use crate::instruction::{Id, Instruction};
use crate::pointer::{Pointer, Root};
use crate::types::{SpirvType, holds_opaque};
use crate::{Reader, Result, malformed, unsupported};

#[derive(Default)]
pub struct Table {
    pointers: FxHashMap<Id, Result<Pointer>>,
    globals: Vec<Global>,
    loose_uniforms: gl::LooseUniforms,
    pub uniform_defaults: BTreeMap<u32, u32>,
}

struct Global {
    variable: Variable,
    /// Once it is used.
    id: Option<VarId>,
    /// Under GL, whether the source leaves its binding or location to us.
    lacks_place: bool,
}

impl Reader<'_> {
    pub(crate) fn declare_globals(&mut self) {
        self.reserve_uniform_block();
        for instruction in self.module.declarations().filter(|instruction| instruction.op == Op::Variable) {
            let pointer = self.declare_global(instruction);
            self.globals.pointers.insert(instruction.id, pointer);
        }
        self.finish_uniform_block();
    }

    /// `None` if the id is no global variable.
    pub(crate) fn global(&self, id: Id) -> Option<Result<Pointer>> {
        self.globals.pointers.get(&id).cloned()
    }

    /// The shader's variable for [`Root::Global`].
    pub(crate) fn use_global(&mut self, index: usize) -> VarId {
        let Global { variable, id, .. } = &mut self.globals.globals[index];
        *id.get_or_insert_with(|| {
            let name = self.names.variable(&variable.name);
            self.shader.variables.push(Arc::new(Variable { name, ..variable.clone() }))
        })
    }

    fn add_global(&mut self, variable: Variable, lacks_place: bool) -> Pointer {
        let pointer = Pointer {
            access: variable.access,
            ..Pointer::new(Root::Global(self.globals.globals.len()), variable.ty)
        };
        self.globals.globals.push(Global { variable, id: None, lacks_place });
        pointer
    }

    fn declare_global(&mut self, instruction: &Instruction) -> Result<Pointer> {
        use StorageClass::*;
        let (class, pointee) = self.pointee(instruction.ty)?;
        let variable = self.variable(instruction, Modes::SHADER_TEMP)?;
        let with_mode = |mode| Variable { mode, ..variable.clone() };
        let block = self.innermost_type(pointee);
        let is_gl = self.settings.api == Api::Gl;
        let is_opaque = self.shader.types.opaque(variable.ty).is_some();
        match class {
            Private => Ok(self.add_global(self.zeroed_if_asked(variable), false)),
            Workgroup => {
                self.shader.info.shared_variables_overlap |= self.module.is(block, Decoration::Block);
                Ok(self.add_global(with_mode(Modes::SHARED), false))
            }
            PushConstant => Ok(self.add_global(with_mode(Modes::PUSH_CONST), false)),
            Input => self.declare_interface(instruction.id, block, with_mode(Modes::SHADER_IN)),
            Output => self.declare_interface(instruction.id, block, with_mode(Modes::SHADER_OUT)),
            Uniform if !self.module.is(block, Decoration::BufferBlock) => {
                Ok(self.declare_buffer(instruction.id, block, with_mode(Modes::UBO)))
            }
            Uniform | StorageBuffer => Ok(self.declare_buffer(instruction.id, block, with_mode(Modes::SSBO))),
            AtomicCounter if is_gl => Ok(self.declare_counter(variable)),
            UniformConstant if is_opaque => Ok(self.declare_opaque(instruction.id, block, variable)),
            UniformConstant if is_gl && holds_opaque(&self.shader.types, variable.ty) => {
                self.split_uniform(variable)
            }
            UniformConstant if is_gl => Ok(self.declare_loose_uniform(variable)),
            UniformConstant => {
                Err("Vulkan has no uniforms outside a block; paste the GLSL of this GL shader".into())
            }
            _ => Err(unsupported(format_args!("the storage class {class:?}"))),
        }
    }

    pub(crate) fn pointee(&self, pointer_type: Id) -> Result<(StorageClass, Id)> {
        match self.spirv_type(pointer_type)? {
            SpirvType::Pointer { class, pointee } => Ok((class, pointee)),
            _ => Err(malformed(format_args!("%{pointer_type} is no pointer type"))),
        }
    }

    /// What an `OpVariable` says by itself. The name is not unique yet.
    pub(crate) fn variable(&mut self, instruction: &Instruction, mode: Modes) -> Result<Variable> {
        let ty = self.pointee(instruction.ty).and_then(|(_, pointee)| self.data_type(pointee))?;
        let initializer = instruction.words.get(1).map(|&id| self.initializer(id, ty)).transpose()?.flatten();
        let origin = self.origin(instruction);
        Ok(Variable { initializer, origin, ..Variable::new(self.module.name(instruction.id), mode, ty) })
    }

    pub(crate) fn zeroed_if_asked(&self, mut variable: Variable) -> Variable {
        if self.settings.zeroes_variables {
            variable.initializer.get_or_insert(Initializer::Zero);
        }
        variable
    }

    fn initializer(&mut self, id: Id, ty: TypeId) -> Result<Option<Initializer>> {
        let constant = self.required_constant(id)?;
        if constant.ty != ty {
            return Err(malformed("a variable's first value is not of its type"));
        }
        Ok(match constant.scalars {
            Scalars::Undefined => None,
            Scalars::Zero => Some(Initializer::Zero),
            Scalars::Listed(scalars) => {
                self.spend(scalars.len().div_ceil(4))?;
                Some(Initializer::Scalars(scalars.to_vec()))
            }
        })
    }
}
