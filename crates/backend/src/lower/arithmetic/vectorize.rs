//! Joins like arithmetic on the components of the same vectors again. Selection then emits it side
//! by side, and the scheduler keeps it so where that costs nothing, ready for `(rptN)`.
//!
//! A greedy form of Larsen and Amarasinghe's superword-level parallelism (2000): in program order, an instruction
//! joins a recent group of isomorphic ones whose sources are in the same vectors. So no packing moves are needed,
//! and a group can stand where its first member did. It needs scalar arithmetic without copies.

use cranelift_entity::SecondaryMap;
use nir::{AluOp, AluSrc, Function, InstKind, Rewrite, Swizzle, Value, passes};
use smallvec::SmallVec;

use crate::error::Result;
use crate::lower::Lowering;

/// One more than the most repeats.
const WIDEST: usize = 4;
/// How many candidates back a partner is looked for. Joining distant ones would only cost registers.
const REACH: usize = 4;

type Group = SmallVec<[Value; WIDEST]>;

/// An instruction's place in its group.
#[derive(Clone, Copy)]
struct Member {
    group: u32,
    position: u8,
}

pub fn vectorize(cx: &mut Lowering) -> Result<()> {
    let func = cx.func();
    let mut members: SecondaryMap<Value, Option<Member>> = SecondaryMap::new();
    members.resize(func.insts.len());
    let mut groups: Vec<Group> = Vec::with_capacity(func.insts.len() / 2);
    func.insts.reserve(func.insts.len());
    for block in func.block_order() {
        let first_of_block = groups.len();
        for &value in func[block].insts.iter().filter(|&&value| is_repeatable(func, value)) {
            // A source counts as the vector that it will be part of.
            let vector_of = |src: &AluSrc| {
                members[src.value].map_or(src.value, |member| groups[member.group as usize][0])
            };
            let fits = |group: &Group| group.len() < WIDEST && are_alike(func, group[0], value, vector_of);
            let near = first_of_block.max(groups.len().saturating_sub(REACH))..groups.len();
            let group = near.rev().find(|&group| fits(&groups[group])).unwrap_or_else(|| {
                groups.push(Group::new());
                groups.len() - 1
            });
            members[value] = Some(Member { group: group as u32, position: groups[group].len() as u8 });
            groups[group].push(value);
        }
    }
    if groups.iter().all(|group| group.len() == 1) {
        return Ok(());
    }
    let mut joined: Vec<Option<Value>> = vec![None; groups.len()];
    // The sweep changes the sources of a group's first part before the group is joined.
    let first_sources = |group: &Group| {
        func[group[0]].as_alu().map_or_else(SmallVec::new, |alu| SmallVec::from_slice(&alu.srcs))
    };
    let first_sources: Vec<SmallVec<[AluSrc; 4]>> = groups.iter().map(first_sources).collect();
    // What each copy that has gone stood for.
    let mut originals: SecondaryMap<Value, Option<Value>> = SecondaryMap::new();
    func.rewrite(|b, value| {
        let Some(Member { group, position }) =
            members[value].filter(|member| groups[member.group as usize].len() > 1)
        else {
            let outcome = passes::propagate_into(b, value);
            if let Rewrite::Replace(original) = outcome {
                originals[value] = Some(original);
            }
            return outcome;
        };
        let vector = joined[group as usize].unwrap_or_else(|| {
            let (parts, def) = (&groups[group as usize], b[value].def);
            let Some(&nir::Alu { op, flags, .. }) = b[value].as_alu() else { return value };
            let mut alu = nir::Alu { op, flags, srcs: SmallVec::from_slice(&first_sources[group as usize]) };
            for (index, src) in alu.srcs.iter_mut().enumerate() {
                let mut scalars = [src.channel(0); WIDEST];
                for (scalar, &part) in scalars.iter_mut().zip(parts).skip(1) {
                    *scalar = b[part].as_alu().map_or(*scalar, |part| part.srcs[index].channel(0));
                }
                let scalars = &scalars[..parts.len()];
                let constants = || {
                    scalars
                        .iter()
                        .map(|&scalar| b.constant(scalar))
                        .collect::<Option<SmallVec<[u64; WIDEST]>>>()
                };
                let are_apart = b[src.value].as_const().is_some()
                    && scalars.iter().any(|scalar| scalar.value != src.value);
                let moved = |scalar: nir::Scalar| {
                    members[scalar.value]
                        .and_then(|Member { group, position }| {
                            Some(joined[group as usize]?.channel(position))
                        })
                        .unwrap_or(originals[scalar.value].unwrap_or(scalar.value).channel(scalar.component))
                };
                *src = match are_apart.then(constants).flatten() {
                    Some(raw) => AluSrc {
                        value: b.imm_vector(&raw, b.bit_size(src.value)),
                        swizzle: Swizzle::IDENTITY,
                    },
                    None => AluSrc {
                        value: moved(scalars[0]).value,
                        swizzle: scalars.iter().map(|&scalar| moved(scalar).component).collect(),
                    },
                };
            }
            let origins = parts.iter().map(|&part| b[part].origin).collect();
            let vector = b.insert(InstKind::Alu(alu), nir::Def::new(parts.len() as u8, def.bit_size));
            b[vector].origin = b.origins.per_component(origins);
            vector
        });
        joined[group as usize] = Some(vector);
        Rewrite::Replace(b.value(vector.channel(position)))
    });
    Ok(())
}

fn is_repeatable(func: &Function, value: Value) -> bool {
    use AluOp::*;
    let is_float_arithmetic =
        |op| matches!(op, Fadd | Fmul | Ffma | Fmin | Fmax | Fneg | Fabs | Fsat | Ffloor | Fceil | Ftrunc);
    func.components(value) == 1 && func[value].as_alu().is_some_and(|alu| is_float_arithmetic(alu.op))
}

/// Such a pair cannot depend on each other: one's sources are the other's.
fn are_alike(func: &Function, a: Value, b: Value, vector_of: impl Fn(&AluSrc) -> Value) -> bool {
    let Some((x, y)) = func[a].as_alu().zip(func[b].as_alu()) else { return false };
    let is_constant = |src: &AluSrc| func[src.value].as_const().is_some();
    let agree = |(p, q): (&AluSrc, &AluSrc)| vector_of(p) == vector_of(q) || is_constant(p) && is_constant(q);
    (x.op, x.flags, func.bit_size(a)) == (y.op, y.flags, func.bit_size(b))
        && x.srcs.iter().zip(&y.srcs).all(agree)
}
