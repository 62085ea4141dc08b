//! Splits temporary variables into registers, or into flat arrays where an index is not constant.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::add_scaled;
use crate::builder::Registers;
use crate::*;

/// Whether a deref is of the one kind that is left: a local array of vectors, or an element of it.
pub fn is_flat(shader: &Shader, deref: &Deref) -> bool {
    match deref.kind {
        DerefKind::Var(id) => is_flat_array(&shader.types, &shader.variables[id]),
        DerefKind::Array { .. } => shader.types.def(deref.ty).is_some(),
        _ => false,
    }
}

fn is_flat_array(types: &Types, variable: &Variable) -> bool {
    let holds_vectors = matches!(types[variable.ty], Type::Array { element, length: 1.., .. } if types.def(element).is_some());
    holds_vectors
        && (variable.mode == Modes::FUNCTION_TEMP && variable.initializer.is_none() || is_table(variable))
}

/// See [`Shader::lookup_tables`].
fn is_table(variable: &Variable) -> bool {
    variable.mode == Modes::SHADER_TEMP
        && variable.access.contains(Access::READONLY)
        && variable.initializer.is_some()
}

/// A variable with one member chosen in each structure on the way down: an array of vectors, in effect.
type Strand = (VarId, Vec<u32>);

struct Place {
    strand: Strand,
    /// The index at each level of arrays, with that level's length.
    indices: Vec<(Value, u32)>,
    vector: TypeId,
}

impl Place {
    /// Where a load or a store of a temporary goes.
    fn of(func: &Function, variables: &Variables, types: &Types, value: Value) -> Option<Self> {
        let access = func[value]
            .as_intrinsic()
            .filter(|access| matches!(access.op(), IntrinsicOp::LoadDeref | IntrinsicOp::StoreDeref))?;
        let id = func
            .deref_variable(access.srcs[0])
            .filter(|&id| Modes::TEMPORARY.contains(variables[id].mode))?;
        let mut place = Self { strand: (id, Vec::new()), indices: Vec::new(), vector: variables[id].ty };
        for &step in &func.deref_path(access.srcs[0])[1..] {
            let step = func[step].as_deref()?;
            match step.kind {
                DerefKind::Array { index, .. } => {
                    place.indices.push((index, types.elements(place.vector)?.1.max(1)))
                }
                DerefKind::Struct { member, .. } => place.strand.1.push(member),
                _ => return None,
            }
            place.vector = step.ty;
        }
        Some(place)
    }

    fn constant_index(&self, func: &Function) -> Option<u64> {
        let step = |flat: u64, &(index, length): &(Value, u32)| {
            Some(flat.wrapping_mul(length.into()).wrapping_add(func.constant(index)?))
        };
        self.indices.iter().try_fold(0, step)
    }
}

pub fn lower(shader: &mut Shader) {
    let Shader { variables, types, functions, entry_point, .. } = shader;
    let func = &mut functions[*entry_point];
    let places = func.values().filter_map(|value| Place::of(func, variables, types, value));
    let indexed: FxHashSet<_> =
        places.filter(|place| place.constant_index(func).is_none()).map(|place| place.strand).collect();
    let (mut registers, mut arrays) = (Registers::new(), FxHashMap::default());
    func.rewrite(|b, value| {
        let Some((place, access)) =
            Place::of(b, variables, types, value).zip(b[value].as_intrinsic().cloned())
        else {
            return Rewrite::Keep;
        };
        let stored = access.src(Role::Value);
        let lowered = if !indexed.contains(&place.strand) && !is_table(&variables[place.strand.0]) {
            let def = b[stored.unwrap_or(value)].def;
            let key = (place.constant_index(b), place.strand, def.bit_size);
            let handle = registers.handle(b, key, def);
            match stored {
                Some(stored) => access.converted(IntrinsicOp::StoreReg, &[stored, handle]),
                None => access.converted(IntrinsicOp::LoadReg, &[handle]),
            }
        } else if is_flat_array(types, &variables[place.strand.0]) {
            return Rewrite::Keep;
        } else {
            let array = *arrays
                .entry(place.strand.clone())
                .or_insert_with(|| flat_array(variables, types, &place, *entry_point));
            let zero = b.imm_u32(0);
            let index = place.indices.iter().fold(zero, |flat, &(index, length)| {
                let rows = b.imul_imm(flat, length.into());
                add_scaled(b, rows, index, 1)
            });
            let whole = b.deref_var(array, &variables[array]);
            let mut access = access;
            access.srcs[0] = b.deref_array(types, whole, index);
            access
        };
        b[value].kind = InstKind::Intrinsic(lowered);
        Rewrite::Changed
    });
    func.place_first(registers.declarations);
}

fn flat_array(variables: &mut Variables, types: &mut Types, place: &Place, owner: FuncId) -> VarId {
    let ty = types
        .array(place.vector, place.indices.iter().fold(1, |length, level| length.saturating_mul(level.1)));
    let whole = &variables[place.strand.0];
    let name = format!("{}#flat{}", whole.name, variables.len());
    if is_table(whole) {
        return variables.push(Arc::new(Variable { name, ty, ..Variable::clone(whole) }));
    }
    variables.push(Arc::new(Variable {
        owner: Some(owner),
        origin: whole.origin,
        ..Variable::new(name, Modes::FUNCTION_TEMP, ty)
    }))
}
