//! Constants, with the specialisation constants settled.

use std::rc::Rc;

use nir::{AluType, BaseType, TypeId, number};
use rustc_hash::{FxHashMap, FxHashSet};
use spv::{Decoration, Op};

use crate::instruction::{Id, Instruction, literal};
use crate::{Reader, Result, body, malformed, unsupported};

#[derive(Clone)]
pub struct Constant {
    pub ty: TypeId,
    pub scalars: Scalars,
}

#[derive(Clone)]
pub enum Scalars {
    Undefined,
    Zero,
    /// The bits of each, in the order of members, elements, columns and components.
    Listed(Rc<[u64]>),
}

#[derive(Default)]
pub struct Table {
    constants: FxHashMap<Id, Result<Constant>>,
    /// The keys of the settings that a constant has taken, and the first that did not suit it.
    specialised: FxHashSet<String>,
    bad_value: Option<String>,
}

impl Constant {
    pub fn scalar(&self, index: usize) -> u64 {
        if let Scalars::Listed(scalars) = &self.scalars {
            scalars.get(index).copied().unwrap_or(0)
        } else {
            0
        }
    }
}

impl Reader<'_> {
    pub(crate) fn declare_constant(&mut self, instruction: &Instruction) {
        let constant = self.data_type(instruction.ty).and_then(|ty| {
            let scalars = self.scalars(instruction, ty)?;
            match &scalars {
                Scalars::Listed(listed) if listed.len() != self.shader.types.scalar_count(ty) as usize => {
                    Err(malformed(format_args!("the constant %{} does not fit its type", instruction.id)))
                }
                _ => Ok(Constant { ty, scalars }),
            }
        });
        self.constants.constants.insert(instruction.id, constant);
    }

    /// `None` if the id is no constant.
    pub(crate) fn constant(&self, id: Id) -> Option<Result<Constant>> {
        self.constants.constants.get(&id).cloned()
    }

    pub(crate) fn required_constant(&self, id: Id) -> Result<Constant> {
        self.constant(id).ok_or_else(|| malformed(format_args!("%{id} is no constant")))?
    }

    pub(crate) fn integer(&self, id: Id) -> Result<u32> {
        Ok(u32::try_from(self.required_constant(id)?.scalar(0)).unwrap_or(u32::MAX))
    }

    fn scalars(&mut self, instruction: &Instruction, ty: TypeId) -> Result<Scalars> {
        let own = match instruction.op {
            Op::Undef => return Ok(Scalars::Undefined),
            Op::ConstantNull => return Ok(Scalars::Zero),
            Op::ConstantComposite | Op::SpecConstantComposite => return self.concatenate(instruction.words),
            Op::SpecConstantOp => {
                let ([op], words) = instruction.split()?;
                let op = Op::from_u32(op).ok_or_else(|| malformed("OpSpecConstantOp names no operation"))?;
                return body::evaluate(self, &Instruction { op, words, ..*instruction }).map(Scalars::Listed);
            }
            Op::ConstantTrue | Op::SpecConstantTrue => 1,
            Op::ConstantFalse | Op::SpecConstantFalse => 0,
            Op::Constant | Op::SpecConstant => literal(instruction.words),
            _ => return Err(unsupported(instruction.name())),
        };
        let scalar =
            self.shader.types.scalar(ty).ok_or_else(|| malformed("a number has the type of none"))?;
        let raw = self.specialised(instruction.id, scalar).unwrap_or(own);
        Ok(Scalars::Listed([raw & number::mask(scalar.bits)].into()))
    }

    fn concatenate(&mut self, parts: &[Id]) -> Result<Scalars> {
        let mut scalars = Vec::new();
        for &part in parts {
            let part = self.required_constant(part)?;
            let count = self.shader.types.scalar_count(part.ty) as usize;
            self.spend(count.div_ceil(4))?;
            scalars.extend((0..count).map(|index| part.scalar(index)));
        }
        Ok(Scalars::Listed(scalars.into()))
    }

    /// The value that the settings give a specialisation constant.
    fn specialised(&mut self, id: Id, scalar: AluType) -> Option<u64> {
        let number = self.module.decoration(id, Decoration::SpecId)?.to_string();
        let given = |key: &str| self.settings.specialisation.get_key_value(key);
        let (key, text) = given(&number).or_else(|| given(self.module.name(id)))?;
        self.constants.specialised.insert(key.clone());
        let value = parse(text.trim(), scalar);
        if value.is_none() {
            let why = format!(
                "the specialisation constant {key} is a {}, which `{text}` is not",
                scalar.base.name()
            );
            self.constants.bad_value.get_or_insert(why);
        }
        value
    }

    pub(crate) fn check_specialisation(&mut self) -> Result {
        let stray =
            self.settings.specialisation.keys().find(|key| !self.constants.specialised.contains(*key));
        let stray = stray.map(|key| format!("the shader has no specialisation constant `{key}`"));
        self.constants.bad_value.take().or(stray).map_or(Ok(()), Err)
    }
}

fn parse(text: &str, scalar: AluType) -> Option<u64> {
    match (scalar.base, text) {
        (BaseType::Bool, "true" | "1") => Some(1),
        (BaseType::Bool, "false" | "0") => Some(0),
        (BaseType::Bool, _) => None,
        (BaseType::Float, _) => Some(number::from_float(text.parse().ok()?, scalar.bits)),
        _ => {
            let value = text
                .strip_prefix("0x")
                .map_or_else(|| text.parse(), |hex| i128::from_str_radix(hex, 16))
                .ok()?;
            (-1 << (scalar.bits - 1)..1 << scalar.bits).contains(&value).then_some(value as u64)
        }
    }
}
