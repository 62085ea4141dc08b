//! Calls. A composite is passed as its vectors, a pointer or an image as a deref, and the result through a variable
//! of the caller's, whose deref is the first argument.

use nir::{Call, Def, InstKind, Intrinsic, IntrinsicOp, Modes, OpaqueKind, TypeId, Value};
use spv::{Op, StorageClass};

use super::{Body, Object, Translated};
use crate::instruction::Instruction;
use crate::pointer::{Pointer, Root};
use crate::types::SpirvType;
use crate::{Result, malformed, unsupported};

impl Body<'_, '_, '_, '_> {
    pub(super) fn receive_parameters(&mut self, function: &[Instruction]) -> Result {
        if !matches!(self.reader.spirv_type(function[0].ty)?, SpirvType::Void) {
            let ty = self.reader.data_type(function[0].ty)?;
            self.result = Some(self.pointer_parameter(Modes::FUNCTION_TEMP, ty));
            self.b.param_names.push("return".into());
        }
        for parameter in function.iter().filter(|instruction| instruction.op == Op::FunctionParameter) {
            let object = match self.reader.spirv_type(parameter.ty)? {
                SpirvType::Pointer { class, pointee } if class != StorageClass::PhysicalStorageBuffer => {
                    let ty = self.reader.data_type(pointee)?;
                    let modes = self.modes_of_parameter(class, ty)?;
                    Object::Pointer(self.pointer_parameter(modes, ty))
                }
                _ => {
                    let ty = self.reader.data_type(parameter.ty)?;
                    self.assemble(ty, &mut |body, ty| match body.reader.shader.types.def(ty) {
                        Some(def) => Ok(Object::Vector(body.parameter(def))),
                        None => {
                            let modes = body.modes_of_parameter(StorageClass::UniformConstant, ty)?;
                            Ok(Object::Pointer(body.pointer_parameter(modes, ty)))
                        }
                    })?
                }
            };
            let (name, count) =
                (crate::names::plain(self.reader.module.name(parameter.id)), self.b.params.len());
            self.b.param_names.resize(count, name.into());
            self.objects.insert(parameter.id, object);
        }
        if self.func == self.reader.shader.entry_point && !self.b.params.is_empty() {
            return Err(malformed("an entry point has parameters or a result"));
        }
        Ok(())
    }

    fn modes_of_parameter(&self, class: StorageClass, ty: TypeId) -> Result<Modes> {
        match (class, self.reader.shader.types.opaque(ty).map(|opaque| opaque.kind)) {
            (_, Some(OpaqueKind::Image)) => Ok(Modes::IMAGE),
            (_, Some(_)) => Ok(Modes::UNIFORM),
            (StorageClass::Function, _) => Ok(Modes::FUNCTION_TEMP),
            (StorageClass::Private, _) => Ok(Modes::SHADER_TEMP),
            (StorageClass::Workgroup, _) => Ok(Modes::SHARED),
            (StorageClass::AtomicCounter, _) => Ok(Modes::SSBO),
            (StorageClass::UniformConstant, _) => Err(unsupported("passing a structure that holds samplers")),
            _ => Err(unsupported(format_args!("passing a pointer of the class {class:?}"))),
        }
    }

    fn parameter(&mut self, def: Def) -> Value {
        let index = self.b.params.len() as u32;
        self.b.params.push(def);
        self.b.intrinsic(Intrinsic::new(IntrinsicOp::LoadParam, &[]).with_param_idx(index), def)
    }

    fn pointer_parameter(&mut self, modes: Modes, ty: TypeId) -> Pointer {
        Pointer::new(Root::Cast { value: self.parameter(Def::WORD), modes, ty }, ty)
    }

    pub(super) fn call(&mut self, instruction: &Instruction) -> Translated {
        if instruction.op != Op::FunctionCall {
            return Ok(None);
        }
        let ([function], arguments) = instruction.split()?;
        let (mut args, mut result) = (Vec::new(), None);
        if !matches!(self.reader.spirv_type(instruction.ty)?, SpirvType::Void) {
            let ty = self.reader.data_type(instruction.ty)?;
            let variable = self.temporary(".result", ty);
            args.push(self.deref(&variable)?);
            result = Some(variable);
        }
        for &argument in arguments {
            let object = self.object(argument)?;
            self.flatten(&object, &mut args)?;
        }
        let callee = self.reader.function(function);
        self.b.insert(InstKind::Call(Call { callee, args }), Def::NONE);
        result.map_or(Ok(Object::nothing()), |variable| self.load(&variable)).map(Some)
    }

    pub(super) fn flatten(&mut self, object: &Object, values: &mut Vec<Value>) -> Result {
        self.reader.spend(1)?;
        match object {
            Object::Vector(value) => values.push(*value),
            Object::Composite(parts) => return parts.iter().try_for_each(|part| self.flatten(part, values)),
            Object::Pointer(pointer @ Pointer { root: Root::Cast { modes: Modes::GLOBAL, .. }, .. }) => {
                values.push(self.address_of(pointer)?)
            }
            Object::Pointer(pointer) => values.push(self.deref(pointer)?),
            Object::Sampled(_) | Object::Texel(_) => {
                return Err(malformed("a sampled image or a texel is passed on"));
            }
        }
        Ok(())
    }
}
