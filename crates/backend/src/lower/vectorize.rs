//! Joins like arithmetic on the components of the same vectors again. Selection then emits it side
//! by side, and the scheduler keeps it so where that costs nothing, ready for `(rptN)`.

use cranelift_entity::SecondaryMap;
use nir::{AluOp, AluSrc, Function, InstKind, Rewrite, Swizzle, Value, passes};
use smallvec::SmallVec;

use super::Lowering;
use crate::error::Result;

/// One more than the most repeats.
const WIDEST: usize = 4;
/// How many candidates back a partner is looked for. Joining distant ones would only cost registers.
const REACH: usize = 4;

type Group = SmallVec<[Value; WIDEST]>;

pub fn vectorize(cx: &mut Lowering) -> Result<()> {
    let func = cx.func();
    let mut members: SecondaryMap<Value, Option<(u32, u8)>> = SecondaryMap::new();
    let mut groups: Vec<Group> = Vec::new();
    for block in func.block_order() {
        let first_of_block = groups.len();
        for &value in func[block].insts.iter().filter(|&&value| is_repeatable(func, value)) {
            // A source counts as the vector that it will be part of.
            let vector_of =
                |src: &AluSrc| members[src.value].map_or(src.value, |(group, _)| groups[group as usize][0]);
            let fits = |group: &Group| group.len() < WIDEST && are_alike(func, group[0], value, vector_of);
            let near = first_of_block.max(groups.len().saturating_sub(REACH))..groups.len();
            let group = near.rev().find(|&group| fits(&groups[group])).unwrap_or_else(|| {
                groups.push(Group::new());
                groups.len() - 1
            });
            members[value] = Some((group as u32, groups[group].len() as u8));
            groups[group].push(value);
        }
    }
    if groups.iter().all(|group| group.len() == 1) {
        return Ok(());
    }
    let mut joined: Vec<Option<Value>> = vec![None; groups.len()];
    let parts: Vec<Vec<nir::Alu>> = groups
        .iter()
        .map(|group| {
            group
                .iter()
                .filter(|_| group.len() > 1)
                .filter_map(|&value| func[value].as_alu().cloned())
                .collect()
        })
        .collect();
    func.rewrite(|b, value| {
        let Some((group, position)) = members[value].filter(|&(group, _)| !parts[group as usize].is_empty())
        else {
            return Rewrite::Keep;
        };
        let vector = joined[group as usize].unwrap_or_else(|| {
            let (parts, def) = (&parts[group as usize], b[value].def);
            let mut alu = parts[0].clone();
            for (index, src) in alu.srcs.iter_mut().enumerate() {
                let scalars: SmallVec<[_; WIDEST]> =
                    parts.iter().map(|part| part.srcs[index].channel(0)).collect();
                let constants: Option<SmallVec<[u64; WIDEST]>> =
                    scalars.iter().map(|&scalar| b.constant(scalar)).collect();
                let moved = |scalar: nir::Scalar| {
                    members[scalar.value]
                        .and_then(|(group, position)| Some(joined[group as usize]?.channel(position)))
                        .unwrap_or(scalar)
                };
                *src = match constants
                    .filter(|_| scalars.iter().any(|scalar| scalar.value != scalars[0].value))
                {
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
            b.insert(InstKind::Alu(alu), nir::Def::new(parts.len() as u8, def.bit_size))
        });
        joined[group as usize] = Some(vector);
        Rewrite::Replace(b.value(vector.channel(position)))
    });
    passes::copy_propagate(func);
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
