//! Putting vectors and composites together, taking them apart, and choosing between them.

use nir::{Def, Scalar, Value};
use spv::Op;

use super::{Body, Object, Translated};
use crate::instruction::{Id, Instruction};
use crate::{Result, malformed};

/// In a shuffle, a component that may be anything.
const UNDEFINED_COMPONENT: u32 = u32::MAX;

fn out_of_range() -> String {
    malformed("an index does not fit the composite")
}

impl Body<'_, '_, '_, '_> {
    pub(super) fn composite(&mut self, instruction: &Instruction) -> Translated {
        Ok(Some(match instruction.op {
            Op::Undef => {
                let ty = self.reader.data_type(instruction.ty)?;
                self.assemble(ty, &mut |body, ty| body.def(ty).map(|def| Object::Vector(body.b.undef(def))))?
            }
            Op::CopyObject | Op::CopyLogical | Op::ExpectKHR => {
                self.object(instruction.operands::<1>()?[0])?
            }
            Op::CompositeConstruct => self.construct(instruction)?,
            Op::CompositeExtract => {
                let ([whole], indices) = instruction.split()?;
                indices.iter().try_fold(self.object(whole)?, |whole, &index| self.extract(&whole, index))?
            }
            Op::CompositeInsert => {
                let ([part, whole], indices) = instruction.split()?;
                let (part, whole) = (self.object(part)?, self.object(whole)?);
                self.insert(&whole, indices, part)?
            }
            Op::VectorShuffle => Object::Vector(self.shuffle(instruction)?),
            Op::VectorExtractDynamic => {
                let [vector, index] = instruction.operands()?;
                let (vector, index, b) = (self.vector(vector)?, self.words(index, 1)?, &mut *self.b);
                let first = b.value(vector.channel(0));
                Object::Vector(b.channels(vector).skip(1).fold(first, |picked, scalar| {
                    let is_this = b.ieq_imm(index, scalar.component.into());
                    b.bcsel(is_this, scalar, picked)
                }))
            }
            Op::VectorInsertDynamic => {
                let [vector, part, index] = instruction.operands()?;
                let (vector, part, index) =
                    (self.vector(vector)?, self.sized(part, 1)?, self.words(index, 1)?);
                Object::Vector(self.b.vec_with(self.b.components(vector), |b, component| {
                    let is_this = b.ieq_imm(index, component.into());
                    b.bcsel(is_this, part, vector.channel(component))
                }))
            }
            Op::Select => {
                let [condition, yes, no] = instruction.operands()?;
                let (condition, yes, no) = (self.vector(condition)?, self.object(yes)?, self.object(no)?);
                self.select(condition, &yes, &no)?
            }
            _ => return Ok(None),
        }))
    }

    fn construct(&mut self, instruction: &Instruction) -> Result<Object> {
        let ty = self.reader.data_type(instruction.ty)?;
        let Some(def) = self.reader.shader.types.def(ty) else {
            // Parts of the stated types keep the nesting within that of the type.
            let wanted = crate::types::parts(&self.reader.shader.types, ty);
            let parts = instruction.words.iter().zip(wanted).map(|(&part, ty)| {
                let object = self.object(part)?;
                self.fits(&object, ty)
                    .then_some(object)
                    .ok_or_else(|| malformed("a part does not fit its composite"))
            });
            return parts.collect::<Result<_>>().map(Object::Composite);
        };
        let scalars = self.scalars(instruction.words)?;
        self.gather(&scalars, def).map(Object::Vector)
    }

    /// Looks only at the first part on each level.
    fn fits(&self, object: &Object, ty: nir::TypeId) -> bool {
        let Object::Composite(parts) = object else { return self.is_leaf(ty) };
        let first = crate::types::parts(&self.reader.shader.types, ty).next();
        !self.is_leaf(ty) && parts.first().is_none_or(|part| first.is_some_and(|ty| self.fits(part, ty)))
    }

    /// The components of these vectors, one after another.
    fn scalars(&mut self, vectors: &[Id]) -> Result<Vec<Scalar>> {
        let vectors: Vec<Value> = vectors.iter().map(|&id| self.vector(id)).collect::<Result<_>>()?;
        Ok(vectors.into_iter().flat_map(|vector| self.b.channels(vector)).collect())
    }

    fn gather(&mut self, scalars: &[Scalar], def: Def) -> Result<Value> {
        let fits = scalars.len() == usize::from(def.components)
            && scalars.iter().all(|it| self.b.bit_size(it.value) == def.bit_size);
        fits.then(|| self.b.vec(scalars))
            .ok_or_else(|| malformed(format_args!("the components do not make a {def}")))
    }

    fn shuffle(&mut self, instruction: &Instruction) -> Result<Value> {
        let ((vectors, picks), (def, _)) =
            (instruction.split::<2>()?, self.reader.vector_type(instruction.ty)?);
        let all = self.scalars(&vectors)?;
        let picked = picks.iter().map(|&pick| match pick {
            UNDEFINED_COMPONENT => Ok(self.b.undef(Def::new(1, def.bit_size)).into()),
            _ => all.get(pick as usize).copied().ok_or_else(out_of_range),
        });
        let picked: Vec<Scalar> = picked.collect::<Result<_>>()?;
        self.gather(&picked, def)
    }

    fn extract(&mut self, whole: &Object, index: u32) -> Result<Object> {
        match whole {
            Object::Composite(parts) => parts.get(index as usize).cloned(),
            Object::Vector(vector) => {
                self.b.channels(*vector).nth(index as usize).map(|it| Object::Vector(self.b.value(it)))
            }
            _ => None,
        }
        .ok_or_else(out_of_range)
    }

    fn insert(&mut self, whole: &Object, indices: &[u32], part: Object) -> Result<Object> {
        match (whole, indices) {
            (_, []) if matches!(whole, Object::Composite(_)) == matches!(part, Object::Composite(_)) => {
                Ok(part)
            }
            (Object::Composite(parts), [index, rest @ ..]) => {
                self.reader.spend(parts.len() / 16)?;
                let mut parts = parts.to_vec();
                let place = parts.get_mut(*index as usize).ok_or_else(out_of_range)?;
                *place = self.insert(place, rest, part)?;
                Ok(Object::Composite(parts.into()))
            }
            (&Object::Vector(vector), &[index]) => {
                let mut scalars = Vec::from_iter(self.b.channels(vector));
                *scalars.get_mut(index as usize).ok_or_else(out_of_range)? = self.as_vector(&part)?.into();
                self.gather(&scalars, self.b[vector].def).map(Object::Vector)
            }
            _ => Err(out_of_range()),
        }
    }

    fn select(&mut self, condition: Value, yes: &Object, no: &Object) -> Result<Object> {
        self.reader.spend(1)?;
        if let (Object::Composite(yes), Object::Composite(no)) = (yes, no) {
            let parts = yes.iter().zip(no.iter()).map(|(yes, no)| self.select(condition, yes, no));
            return parts.collect::<Result<_>>().map(Object::Composite);
        }
        let (yes, no) = (self.as_vector(yes)?, self.as_vector(no)?);
        Ok(Object::Vector(self.b.bcsel(condition, yes, no)))
    }
}
