//! Translates one function.

mod arithmetic;
mod calls;
mod composites;
mod control;
mod geometry;
mod glsl_std;
mod images;
mod integers;
mod memory;
mod subgroups;
mod synchronisation;
mod transcendental;

use std::rc::Rc;

use nir::{AluFlags, AluType, BaseType, Builder, Cursor, Def, Diagnostic, FuncId, Function, TypeId, Value};
use rustc_hash::FxHashMap;
use spv::{Decoration, Op};

use crate::constants::Scalars;
use crate::instruction::{Id, Instruction};
use crate::pointer::Pointer;
use crate::structure::Scope;
use crate::types::parts;
use crate::{Reader, Result, malformed, unsupported};

/// What an id stands for.
#[derive(Clone)]
enum Object {
    /// A scalar is a vector of one.
    Vector(Value),
    /// The columns, elements or members.
    Composite(Rc<[Object]>),
    /// Also a texture, sampler or image, which NIR knows by a pointer to its variable.
    Pointer(Pointer),
    /// A texture and a sampler.
    Sampled(Rc<[Pointer; 2]>),
    Texel(Rc<images::Texel>),
}

struct Body<'r, 'm, 'b, 'f> {
    reader: &'r mut Reader<'m>,
    b: &'b mut Builder<'f>,
    func: FuncId,
    objects: FxHashMap<Id, Object>,
    /// The SPIR-V type of each result in the function.
    result_types: FxHashMap<Id, Id>,
    /// The variable that carries each phi's value along the edges.
    phis: FxHashMap<Id, Pointer>,
    flags: FxHashMap<Scope, Pointer>,
    /// Where the caller wants the result.
    result: Option<Pointer>,
    /// Whether the current instruction reads its 32-bit floats at 16 bits.
    is_narrow: bool,
}

/// A family of operations gives `None` for one that is not its own.
type Translated = Result<Option<Object>>;

pub fn translate(reader: &mut Reader, id: Id, func: FuncId) -> std::result::Result<Function, Diagnostic> {
    let mut function = Function::new(&reader.shader.functions[func].name);
    function.float_controls = reader.shader.info.float_controls;
    function.build(Cursor::End, |b| {
        let mut body = Body::new(reader, b, func);
        body.function(id).map_err(|why| Diagnostic::new(body.b.origin, why))
    })?;
    nir::passes::repair_dominance(&mut function);
    Ok(function)
}

/// The scalars that an operation on constants gives.
pub fn evaluate(reader: &mut Reader, instruction: &Instruction) -> Result<Rc<[u64]>> {
    let mut scratch = nir::Shader::new(launch::Stage::Compute);
    let entry = scratch.entry_point;
    let mut vectors = Vec::new();
    scratch.entry_mut().build(Cursor::End, |b| {
        let mut body = Body::new(reader, b, entry);
        let object = body
            .pure(instruction)?
            .ok_or_else(|| unsupported(format_args!("a constant {}", instruction.name())))?;
        body.flatten(&object, &mut vectors)
    })?;
    nir::validate(&scratch).map_err(|errors| malformed(&errors[0].message))?;
    let func = scratch.entry_mut();
    nir::passes::fold_constants(func);
    let scalars = vectors.into_iter().flat_map(|vector| func.channels(vector));
    Ok(scalars.map(|scalar| func.constant(scalar).unwrap_or(0)).collect())
}

impl<'r, 'm, 'b, 'f> Body<'r, 'm, 'b, 'f> {
    fn new(reader: &'r mut Reader<'m>, b: &'b mut Builder<'f>, func: FuncId) -> Self {
        let (objects, result_types, phis, flags) = Default::default();
        Body { reader, b, func, objects, result_types, phis, flags, result: None, is_narrow: false }
    }

    /// Gives what is built from here on the instruction's origin and float controls.
    fn enter(&mut self, instruction: &Instruction) {
        self.b.origin = self.reader.origin(instruction);
        self.b.flags = AluFlags::empty();
        self.b.flags.set(AluFlags::EXACT, self.reader.module.is(instruction.id, Decoration::NoContraction));
        if !self.reader.preserved_widths.is_empty() {
            self.b.flags |= AluFlags::FLOAT_CONTROLS - AluFlags::EXACT;
        }
        self.is_narrow = false;
    }

    fn instruction(&mut self, instruction: &Instruction) -> Result {
        use Op::*;
        if matches!(instruction.op, Nop | Line | NoLine | LifetimeStart | LifetimeStop | AssumeTrueKHR) {
            return Ok(());
        }
        self.enter(instruction);
        self.reader.spend(1)?;
        let families = [
            Self::memory,
            Self::pure,
            Self::image,
            Self::extended,
            Self::call,
            Self::subgroup,
            Self::synchronisation,
        ];
        for family in families {
            if let Some(mut object) = family(self, instruction)? {
                if self.reader.module.is(instruction.id, Decoration::NonUniform) {
                    object.mark_non_uniform();
                }
                self.objects.insert(instruction.id, object);
                return Ok(());
            }
        }
        Err(unsupported(instruction.name()))
    }

    /// The operations that may also make a specialisation constant.
    fn pure(&mut self, instruction: &Instruction) -> Translated {
        let families = [Self::composite, Self::arithmetic, Self::matrix, Self::wide_integer];
        families.into_iter().find_map(|family| family(self, instruction).transpose()).transpose()
    }

    fn object(&mut self, id: Id) -> Result<Object> {
        if let Some(object) = self.objects.get(&id) {
            return Ok(object.clone());
        }
        if let Some(pointer) = self.reader.global(id) {
            return pointer.map(Object::Pointer);
        }
        let constant = self.reader.constant(id);
        let constant =
            constant.ok_or_else(|| malformed(format_args!("%{id} is used, but not defined before")))??;
        let mut scalars = (0..).map(|index| constant.scalar(index));
        self.assemble(constant.ty, &mut |body, ty| {
            let def = body.def(ty)?;
            Ok(Object::Vector(match constant.scalars {
                Scalars::Undefined => body.b.undef(def),
                _ => body
                    .b
                    .imm_vector(&Vec::from_iter(scalars.by_ref().take(def.components.into())), def.bit_size),
            }))
        })
    }

    /// An object of any type, from what `leaf` makes for each vector or image in it.
    fn assemble(
        &mut self,
        ty: TypeId,
        leaf: &mut impl FnMut(&mut Self, TypeId) -> Result<Object>,
    ) -> Result<Object> {
        self.reader.spend(1)?;
        if self.is_leaf(ty) {
            return leaf(self, ty);
        }
        let parts = parts(&self.reader.shader.types, ty).map(|part| self.assemble(part, leaf));
        parts.collect::<Result<_>>().map(Object::Composite)
    }

    fn is_leaf(&self, ty: TypeId) -> bool {
        matches!(self.reader.shader.types[ty], nir::Type::Vector { .. } | nir::Type::Opaque(_))
    }

    fn def(&self, ty: TypeId) -> Result<Def> {
        self.reader.shader.types.def(ty).ok_or_else(|| malformed("a scalar or vector is needed"))
    }

    /// The SPIR-V type of any id.
    fn type_of(&self, id: Id) -> Id {
        let global = || self.reader.module.definition(id).map_or(0, |definition| definition.ty);
        self.result_types.get(&id).copied().unwrap_or_else(global)
    }

    fn as_vector(&mut self, object: &Object) -> Result<Value> {
        match object {
            Object::Vector(value) => Ok(*value),
            Object::Pointer(pointer) => self.address_of(pointer),
            _ => Err(malformed("an operand is no scalar or vector")),
        }
    }

    fn vector(&mut self, id: Id) -> Result<Value> {
        let object = self.object(id)?;
        self.as_vector(&object).map(|value| self.narrowed(value))
    }

    /// A vector that must have this many components.
    fn sized(&mut self, id: Id, components: u8) -> Result<Value> {
        let value = self.vector(id)?;
        match self.b.components(value) {
            count if count == components => Ok(value),
            count => {
                Err(malformed(format_args!("%{id} has {count} components, where {components} are needed")))
            }
        }
    }

    /// A vector of numbers, as opposed to booleans.
    fn numbers(&mut self, id: Id, components: u8) -> Result<Value> {
        let value = self.sized(id, components)?;
        (self.b.bit_size(value) > 1)
            .then_some(value)
            .ok_or_else(|| malformed(format_args!("%{id} is no number")))
    }

    fn floats(&mut self, id: Id, components: u8) -> Result<Value> {
        let value = self.sized(id, components)?;
        (self.b.bit_size(value) >= 16)
            .then_some(value)
            .ok_or_else(|| malformed(format_args!("%{id} is no float")))
    }

    /// Integers of any size, as words.
    fn words(&mut self, id: Id, components: u8) -> Result<Value> {
        self.numbers(id, components).map(|value| self.b.i2i(value, 32))
    }

    /// How many components an operand has.
    fn width(&mut self, id: Id) -> Result<u8> {
        Ok(self.reader.vector_type(self.type_of(id))?.0.components)
    }

    fn float_type(&mut self, id: Id) -> Result<Def> {
        match self.reader.vector_type(id)? {
            (def, AluType { base: BaseType::Float, .. }) => Ok(def),
            _ => Err(malformed(format_args!("%{id} is no float type"))),
        }
    }

    /// Runs float arithmetic, at 16 bits if its precision is relaxed. The conversions between two such cancel.
    fn at_its_precision(
        &mut self,
        instruction: &Instruction,
        build: impl FnOnce(&mut Self) -> Result<Object>,
    ) -> Result<Object> {
        let ty = self.reader.data_type(instruction.ty)?;
        self.is_narrow = self.reader.settings.narrows_mediump
            && self.reader.module.is(instruction.id, Decoration::RelaxedPrecision)
            && self.reader.shader.types.scalar(ty) == Some(AluType::new(BaseType::Float, 32));
        let object = build(self)?;
        Ok(if std::mem::take(&mut self.is_narrow) { self.widened(&object) } else { object })
    }

    fn narrowed(&mut self, value: Value) -> Value {
        if self.is_narrow && self.b.bit_size(value) == 32 { self.b.f2f16(value) } else { value }
    }

    fn widened(&mut self, object: &Object) -> Object {
        match object {
            Object::Vector(value) => Object::Vector(self.b.f2f(*value, 32)),
            Object::Composite(columns) => {
                Object::Composite(columns.iter().map(|column| self.widened(column)).collect())
            }
            other => other.clone(),
        }
    }
}

impl Object {
    /// What an instruction without a result gives.
    fn nothing() -> Object {
        Object::Composite([].into())
    }

    fn pair(first: Value, second: Value) -> Object {
        Object::Composite([Object::Vector(first), Object::Vector(second)].into())
    }

    fn mark_non_uniform(&mut self) {
        match self {
            Object::Pointer(pointer) => pointer.access |= nir::Access::NON_UNIFORM,
            Object::Sampled(both) => {
                Rc::make_mut(both).iter_mut().for_each(|it| it.access |= nir::Access::NON_UNIFORM)
            }
            _ => {}
        }
    }
}
