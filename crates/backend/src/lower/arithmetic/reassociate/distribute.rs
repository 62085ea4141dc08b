//! Multiplies out sums of sums whose coefficients are uniform, such as `projection * (view * position)`. The preamble
//! then combines the coefficients, and one sum is left where there were two.
//!
//! Which sums to open is a covering problem, as in technology mapping, and is decided by area flow: an inner sum's
//! instructions are shared among its readers, if all of them could do without it.

use cranelift_entity::SecondaryMap;
use nir::{Function, Scalar, Value};
use smallvec::SmallVec;

use super::flatten::{Sum, Term};

/// These bound the work of the preamble, and the consts that it needs.
const MOST_TERMS: usize = 24;
const MOST_FACTORS: usize = 4;
const MOST_COEFFICIENTS: usize = 96;

/// Which sums may be opened.
#[derive(Clone, Copy)]
pub struct Scope {
    /// Not `(x - c) * k`, whose difference may be exact where that of the products is not.
    pub matrices_only: bool,
    /// The const words that the preamble can spare.
    pub words: usize,
}

/// `roots` gives the root of the tree that each instruction belongs to.
pub fn multiply_out(
    func: &Function,
    sums: &mut SecondaryMap<Value, Option<Sum>>,
    roots: &SecondaryMap<Value, Option<Value>>,
    scope: Scope,
    is_uniform: impl Fn(Scalar) -> bool + Copy,
) {
    let uses = func.use_counts();
    let mut linear_uses = SecondaryMap::<Value, u32>::new();
    for term in sums.values().flatten().flatten() {
        term.variable(is_uniform).into_iter().for_each(|variable| linear_uses[variable.value] += 1);
    }
    let mut room = scope.words.min(MOST_COEFFICIENTS);
    for root in func.values().filter(|&value| roots[value] == Some(value)) {
        let Some(sum) = &sums[root] else { continue };
        let is_linear = |term: &Term| {
            term.factors.iter().all(|&factor| is_uniform(factor))
                || term.variable(is_uniform).is_some() && (term.factors.len() > 1 || !scope.matrices_only)
        };
        let (mut opened, mut inner_sums) = (Sum::new(), 0);
        let mut flow = instructions(sum, is_uniform) as f32;
        for term in sum {
            let inner = term.variable(is_uniform).and_then(|variable| {
                Some((variable, sums[variable.value].as_ref().filter(|inner| inner.iter().all(is_linear))?))
            });
            let Some((variable, inner)) = inner else {
                opened.push(term.clone());
                continue;
            };
            if linear_uses[variable.value] == uses[variable.value] {
                flow += instructions(inner, is_uniform) as f32 / uses[variable.value] as f32;
            }
            inner_sums += 1;
            let mut coefficient = term.clone();
            coefficient.remove_factor(variable);
            opened.extend(inner.iter().map(|part| Term {
                factors: coefficient.factors.iter().chain(&part.factors).copied().collect(),
                is_negated: coefficient.is_negated != part.is_negated,
            }));
        }
        let cost = instructions(&opened, is_uniform);
        let is_small =
            opened.len() <= MOST_TERMS && opened.iter().all(|term| term.factors.len() <= MOST_FACTORS);
        let pays = (cost as f32) < flow && cost <= instructions(sum, is_uniform) + 1;
        if pays && is_small && cost < room && inner_sums > usize::from(scope.matrices_only) {
            room -= cost + 1;
            sums[root] = Some(opened);
        }
    }
}

/// One for each distinct variable and each other varying term; one less if the chain can start with a bare variable.
fn instructions(sum: &Sum, is_uniform: impl Fn(Scalar) -> bool + Copy) -> usize {
    let mut variables = SmallVec::<[(Scalar, bool); 8]>::new();
    let (mut others, mut has_constant) = (0, false);
    for term in sum {
        match term.variable(is_uniform) {
            Some(variable) => match variables.iter_mut().find(|known| known.0 == variable) {
                Some((_, is_bare)) => *is_bare = false,
                None => variables.push((variable, term.factors.len() == 1)),
            },
            None if term.factors.iter().all(|&factor| is_uniform(factor)) => has_constant = true,
            None => others += term.factors.len() - 1,
        }
    }
    variables.len() + others - usize::from(!has_constant && variables.iter().any(|&(_, is_bare)| is_bare))
}
