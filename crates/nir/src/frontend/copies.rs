//! Reduces initialisers, copies and accesses to single components to loads and stores of whole vectors.

use rustc_hash::FxHashSet;

use super::{Prepared, Result, too_many_instructions, try_rewrite};
use crate::diagnostic::quote;
use crate::passes::copy_propagate;
use crate::*;

/// Calls `visit` with derefs of each vector within `derefs`, which point to types of one build.
fn for_each_vector(
    b: &mut Builder,
    types: &mut Types,
    derefs: &[Value],
    visit: &mut impl FnMut(&mut Builder, &Types, &[Value]),
) -> std::result::Result<(), String> {
    let type_of =
        |b: &Builder, deref: Value| b[deref].as_deref().map(|deref| deref.ty).ok_or("this needs derefs");
    let ty = type_of(b, derefs[0])?;
    let pointees: Vec<_> =
        derefs.iter().map(|&deref| type_of(b, deref)).collect::<std::result::Result<_, _>>()?;
    let build = |ty| (types.def(ty), types.elements(ty).map(|elements| elements.1));
    if pointees.iter().any(|&other| build(other) != build(ty) || types.opaque(other).is_some()) {
        return Err("the two sides of this copy differ in type".into());
    }
    if b.insts.len() > 4 * limits::INSTRUCTIONS {
        return Err(too_many_instructions());
    }
    let is_in_buffer =
        b[derefs[0]].as_deref().is_some_and(|to| to.modes.intersects(Modes::SSBO | Modes::GLOBAL));
    if is_in_buffer
        && matches!(types[ty], Type::Struct { .. })
        && pointees.iter().all(|&ty| types.members(ty).is_empty())
    {
        let name = types.name(ty);
        return Err(format!(
            "the text names no member of {}; list them in a `struct` line in the header",
            quote(&name)
        ));
    }
    if types.def(ty).is_some() {
        visit(b, types, derefs);
    }
    for index in 0..types.elements(ty).map_or(0, |elements| elements.1) {
        let parts: Vec<_> = derefs.iter().map(|&deref| b.deref_array_imm(types, deref, index)).collect();
        for_each_vector(b, types, &parts, visit)?;
    }
    for member in types.members(ty).to_vec() {
        let mut parts = Vec::new();
        for (&deref, &structure) in derefs.iter().zip(&pointees) {
            let known = types.members(structure).iter().position(|other| other.name == member.name);
            let index =
                known.map_or_else(|| types.intern_member(structure, member.clone()), |index| index as u32);
            parts.push(b.deref_struct(types, deref, index));
        }
        for_each_vector(b, types, &parts, visit)?;
    }
    Ok(())
}

/// Stores each variable's first value at the start of its function. A lookup table is marked read-only instead.
pub fn lower_initializers(shader: &mut Shader, prepared: &mut Prepared) -> Result {
    let (tables, is_exact) = (shader.lookup_tables(), shader.info.states_layouts);
    let Shader { variables, types, functions, entry_point, .. } = shader;
    let derefs =
        functions.values().flat_map(|func| func.insts.keys().filter_map(|value| func.deref_variable(value)));
    let used: FxHashSet<_> = derefs.collect();
    for (id, shared) in variables.iter_mut().filter(|(_, variable)| variable.initializer.is_some()) {
        let variable = std::sync::Arc::make_mut(shared);
        let scalars = match variable.initializer.take() {
            _ if !used.contains(&id) => continue,
            Some(Initializer::Scalars(scalars)) => scalars,
            Some(Initializer::Zero) => Vec::new(),
            _ => {
                return Err(Diagnostic::new(
                    variable.origin,
                    "the text does not say enough to read this initialiser",
                ));
            }
        };
        if !is_exact
            && !scalars.is_empty()
            && types.scalar(variable.ty).is_some_and(|scalar| scalar.base == BaseType::Float)
        {
            let message = format!(
                "the initialiser of {} has only six decimals; write hex for exact floats",
                quote(&variable.name)
            );
            prepared.assume(variable.origin, message);
        }
        if tables.contains(&id) {
            variable.initializer = Some(Initializer::Scalars(scalars));
            variable.access |= Access::READONLY;
            variable.mode = Modes::SHADER_TEMP;
            variable.owner = None;
            continue;
        }
        if variable.mode == Modes::UNIFORM {
            let message = format!("the uniform {} is assumed to keep its first value", quote(&variable.name));
            prepared.assume(variable.origin, message);
        }
        if !variable.mode.intersects(Modes::SHADER_OUT | Modes::SHARED) {
            variable.mode = Modes::FUNCTION_TEMP;
        }
        let mut scalars = scalars.into_iter().chain(std::iter::repeat(0));
        let stored = functions[variable.owner.unwrap_or(*entry_point)].build(Cursor::Start, |b| {
            b.origin = variable.origin;
            let whole = b.deref_var(id, variable);
            for_each_vector(b, types, &[whole], &mut |b, types, derefs| {
                let def = b[derefs[0]].as_deref().and_then(|deref| types.def(deref.ty)).unwrap_or(Def::WORD);
                let value = b.imm_vector(
                    &scalars.by_ref().take(def.components.into()).collect::<Vec<_>>(),
                    def.bit_size,
                );
                b.store_deref(derefs[0], value);
            })
        });
        stored.map_err(|why| Diagnostic::new(variable.origin, why))?;
    }
    Ok(())
}

/// A pointer that was passed to a function is cast back to the type that it had, and a combined sampler is cast to
/// its texture and to its sampler.
pub fn remove_casts(shader: &mut Shader) {
    let Shader { types, functions, entry_point, .. } = shader;
    let func = &mut functions[*entry_point];
    let is_same = |from, to| from == to || types.opaque(from).is_some() && types.opaque(to).is_some();
    copy_propagate(func);
    func.rewrite(|b, value| match b[value].as_deref() {
        Some(&Deref { kind: DerefKind::Cast { parent, .. }, ty, .. })
            if b[parent].as_deref().is_some_and(|deref| is_same(deref.ty, ty))
                && b[parent].def.same_shape(b[value].def) =>
        {
            Rewrite::Replace(parent)
        }
        _ => Rewrite::Keep,
    });
}

/// Expands each `copy_deref`.
pub fn split(shader: &mut Shader) -> Result {
    let Shader { types, functions, entry_point, .. } = shader;
    try_rewrite(&mut functions[*entry_point], |b, value| {
        let Some(copy) = b.intrinsic_of(value, IntrinsicOp::CopyDeref) else { return Ok(Rewrite::Keep) };
        let [to, from] = [copy.srcs[0], copy.srcs[1]].map(|deref| b.deref_path(deref));
        copy_along(b, types, [(to[0], &to[1..]), (from[0], &from[1..])]).map(|()| Rewrite::Remove)
    })
}

/// Each side is a deref so far, and the steps still to take from it, of which wildcards go in pairs.
fn copy_along(
    b: &mut Builder,
    types: &mut Types,
    mut sides: [(Value, &[Value]); 2],
) -> std::result::Result<(), String> {
    for (deref, steps) in &mut sides {
        while let Some((&step, rest)) = steps.split_first().filter(|(step, _)| {
            !matches!(b[**step].kind, InstKind::Deref(Deref { kind: DerefKind::Wildcard { .. }, .. }))
        }) {
            (*deref, *steps) = (b.deref_follower(types, *deref, step), rest);
        }
    }
    let length = |side: (Value, &[Value])| {
        side.1.first().and(b[side.0].as_deref()).and_then(|whole| types.elements(whole.ty))
    };
    match sides.map(length) {
        [None, None] => for_each_vector(b, types, &sides.map(|side| side.0), &mut |b, types, derefs| {
            let value = b.load_deref(types, derefs[1]);
            b.store_deref(derefs[0], value);
        }),
        [Some((_, to)), Some((_, from))] => (0..to.min(from)).try_for_each(|index| {
            let elements = sides.map(|(deref, steps)| (b.deref_array_imm(types, deref, index), &steps[1..]));
            copy_along(b, types, elements)
        }),
        _ => Err("the wildcards of this copy do not pair up".into()),
    }
}

/// Where memory has no addresses, an access to one component goes through the whole vector.
pub fn lower_component_derefs(shader: &mut Shader) {
    let Shader { variables, types, functions, entry_point, .. } = shader;
    let without_addresses = Modes::TEMPORARY | Modes::SHADER_IN | Modes::SHADER_OUT | Modes::SYSTEM;
    functions[*entry_point].rewrite(|b, value| {
        let mut lower = || {
            let access = b[value]
                .as_intrinsic()
                .filter(|access| {
                    access.op().position(Role::Deref) == Some(0) && !access.op().has(Index::AtomicOp)
                })?
                .clone();
            let stored = access.src(Role::Value);
            let DerefKind::Array { parent, index } = b[access.srcs[0]].as_deref()?.kind else { return None };
            let whole = types.def(b[parent].as_deref()?.ty)?;
            let fits = whole.bit_size == b.bit_size(stored.unwrap_or(value));
            (fits && without_addresses.contains(variables[b.deref_variable(parent)?].mode)).then_some(())?;
            Some(match stored {
                None => {
                    let mut wide = access;
                    wide.srcs[0] = parent;
                    let whole = b.intrinsic(wide, whole);
                    Rewrite::Replace(pick_component(b, whole, index))
                }
                Some(stored) => store_component(b, types, parent, index, stored),
            })
        };
        lower().unwrap_or(Rewrite::Keep)
    });
}

fn pick_component(b: &mut Builder, whole: Value, index: Value) -> Value {
    let first = b.value(whole.channel(0));
    b.channels(whole).skip(1).fold(first, |picked, scalar| {
        let is_this = b.ieq_imm(index, scalar.component.into());
        b.bcsel(is_this, scalar, picked)
    })
}

fn store_component(b: &mut Builder, types: &Types, vector: Value, index: Value, stored: Value) -> Rewrite {
    let old = b.load_deref(types, vector);
    let def = b[old].def;
    if let Some(component) = b.constant(index).filter(|&component| component < def.components.into()) {
        let spread = b.vec_with(def.components, |_, _| stored);
        b.effect(Intrinsic::new(IntrinsicOp::StoreDeref, &[vector, spread]).with_write_mask(1 << component));
    } else {
        let new = b.vec_with(def.components, |b, component| {
            let is_this = b.ieq_imm(index, component.into());
            b.bcsel(is_this, stored, old.channel(component))
        });
        b.store_deref(vector, new);
    }
    Rewrite::Remove
}
