//! Regroups float sums and products, which NIR allows wherever they are not exact. It changes how
//! they round, so it keeps away from whatever the last bit can decide, and from shaders with an invariant output.
//!
//! What is the same for a whole draw is combined first, for the preamble to take; what arrives late,
//! from a sample or the SFU, is combined last; and a factor that terms share is applied once.
//!
//! This is ranked reassociation, as in Briggs and Cooper, "Effective partial redundancy elimination" (1994), with
//! the estimated time of arrival as the rank. It needs scalar arithmetic, and works within a block.

mod distribute;
mod flatten;

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use nir::{AluOp, Builder, Function, InstKind, IntrinsicOp, Rewrite, Scalar, Value, passes};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::error::Result;
use crate::lower::Lowering;
use crate::lower::consts::hoist;
use crate::target::Reassociation;
use distribute::Scope;
use flatten::{Forest, Sum, Term};

/// Rough cycles from an instruction's sources to the use of its result.
const ALU: u32 = 4;
const ACCUMULATE: u32 = 2;
const SFU: u32 = 16;
const LOAD: u32 = 44;
const PREFETCH: u32 = 36;

pub fn reassociate(cx: &mut Lowering) -> Result<()> {
    let mode = cx.target.tuning.reassociation;
    let has_preamble = hoist::is_possible(cx);
    let has_invariant =
        cx.shader.variables.values().any(|it| it.qualifiers.contains(nir::Qualifiers::INVARIANT));
    if mode == Reassociation::Off || has_invariant {
        return Ok(());
    }
    // An override has only the room that Mesa's code asked for.
    let distributes = mode != Reassociation::Order && has_preamble && cx.target.replaced.is_none();
    let words = cx.resources.free_vec4s(cx.target) as usize / 2;
    let varying_words = hoist::varying_words(cx);
    let func = cx.func();
    let mut arrivals = SecondaryMap::new();
    func.values().for_each(|value| arrivals[value] = arrival(func, value, &arrivals, &varying_words));
    let Forest { mut sums, roots } = flatten::forest(func, |value| arrivals[value] == Arrival::Uniform);
    for (inner, root) in roots.iter().filter_map(|(inner, &root)| Some((inner, root?))) {
        func.absorb_origin(root, func[inner].origin);
    }
    if distributes {
        let scope = Scope { matrices_only: mode != Reassociation::Distribute, words };
        distribute::multiply_out(func, &mut sums, &roots, scope, |scalar| {
            arrivals[scalar.value] == Arrival::Uniform
        });
    }
    let mut pairs = FxHashMap::default();
    for term in sums.values().flatten().flatten() {
        for (index, &first) in term.factors.iter().enumerate() {
            term.factors[..index]
                .iter()
                .for_each(|&second| *pairs.entry(pair(first, second)).or_insert(0) += 1);
        }
    }
    let mut regrouper =
        Regrouper { mode, has_preamble, distributes, arrivals, pairs, renamed: SecondaryMap::new() };
    func.rewrite(|b, value| match sums[value].take() {
        Some(sum) => {
            let result = regrouper.sum(b, sum);
            let result = *regrouper.renamed[value].insert(b.value(result));
            Rewrite::Replace(result)
        }
        None => {
            regrouper.arrivals[value] = arrival(b, value, &regrouper.arrivals, &varying_words);
            Rewrite::Keep
        }
    });
    passes::optimize(func);
    Ok(())
}

/// When a value is likely to be ready.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Arrival {
    /// It is the same for a whole draw.
    Uniform,
    #[default]
    AtLaunch,
    After(u32),
}

impl Arrival {
    fn cycles(self) -> u32 {
        if let Arrival::After(cycles) = self { cycles } else { 0 }
    }

    fn plus(self, cycles: u32) -> Arrival {
        if self == Arrival::Uniform { self } else { Arrival::After(self.cycles() + cycles) }
    }
}

fn arrival(
    func: &Function,
    value: Value,
    arrivals: &SecondaryMap<Value, Arrival>,
    varying_words: &Range<i32>,
) -> Arrival {
    use AluOp::*;
    use IntrinsicOp::*;
    let mut sources = Arrival::Uniform;
    func[value].for_each_src(|src| sources = sources.max(arrivals[src]));
    let varying = sources.max(Arrival::AtLaunch);
    match &func[value].kind {
        InstKind::Const(_) | InstKind::Undef => sources,
        InstKind::Alu(alu) => sources.plus(match alu.op {
            op if op.is_vec() => 0,
            Mov | Fneg | Fabs | Fsat => 0,
            op if crate::lower::is_special_function(op) => SFU,
            _ => ALU,
        }),
        InstKind::Intrinsic(load) => match load.op() {
            LoadConstIr3 if varying_words.contains(&load.base()) => varying,
            LoadConstIr3 | LoadUbo | BindlessResourceIr3 => sources.plus(SFU),
            LoadSsbo | LoadShared | ImageLoad | BindlessImageLoad => varying.plus(LOAD),
            _ => varying,
        },
        InstKind::Tex(_) if varying.cycles() == 0 => Arrival::After(PREFETCH),
        InstKind::Tex(_) => varying.plus(LOAD),
        _ => varying,
    }
}

fn pair(a: Scalar, b: Scalar) -> (Scalar, Scalar) {
    (a.min(b), a.max(b))
}

struct Regrouper {
    mode: Reassociation,
    has_preamble: bool,
    distributes: bool,
    arrivals: SecondaryMap<Value, Arrival>,
    /// In how many terms of the function two factors meet.
    pairs: FxHashMap<(Scalar, Scalar), u32>,
    /// What has taken the place of each sum. Terms go on naming the old one.
    renamed: SecondaryMap<Value, Option<Value>>,
}

type Factors = SmallVec<[Scalar; 4]>;

/// A term of a sum, with its factors multiplied out.
struct Addend {
    scalar: Scalar,
    /// So it can be fused with the sum.
    is_product: bool,
}

impl Regrouper {
    fn current(&self, scalar: Scalar) -> Scalar {
        self.renamed[scalar.value].map_or(scalar, Scalar::from)
    }

    fn arrival(&self, scalar: Scalar) -> Arrival {
        self.arrivals[self.current(scalar).value]
    }

    fn combine(&mut self, b: &mut Builder, op: AluOp, operands: [Scalar; 2], delays: [u32; 2]) -> Scalar {
        let value = b.alu(op, &operands.map(|operand| self.current(operand).into()));
        self.arrivals[value] =
            self.arrival(operands[0]).plus(delays[0]).max(self.arrival(operands[1]).plus(delays[1]));
        value.into()
    }

    fn sum(&mut self, b: &mut Builder, mut terms: Sum) -> Scalar {
        // So that a sum and its negative become one.
        if terms.len() > 1 && terms.iter().all(|term| term.is_negated) {
            terms.iter_mut().for_each(|term| term.is_negated = false);
            let positive = self.sum(b, terms);
            return self.negated(b, positive);
        }
        if self.distributes {
            self.collect_coefficients(b, &mut terms);
        }
        while let Some(factor) = self.common_factor(&terms) {
            let mut inner: Sum = terms.extract_if(.., |term| term.has_factor(factor)).collect();
            inner.iter_mut().for_each(|term| term.remove_factor(factor));
            let mut outer: Factors = smallvec![factor];
            while let Some(&next) =
                inner[0].factors.iter().find(|&&next| inner.iter().all(|term| term.has_factor(next)))
            {
                inner.iter_mut().for_each(|term| term.remove_factor(next));
                outer.push(next);
            }
            outer.push(self.sum(b, inner));
            terms.push(Term { factors: outer, is_negated: false });
        }
        let addend =
            |term: Term| Addend { scalar: self.product(b, &term), is_product: term.factors.len() > 1 };
        let mut addends: Vec<Addend> = terms.into_iter().map(addend).collect();
        addends.sort_by_key(|addend| self.arrival(addend.scalar));
        // A chain that starts with a plain term takes one instruction less: every product is then a `mad`.
        let is_plain =
            |addend: &Addend| !addend.is_product || self.arrival(addend.scalar) == Arrival::Uniform;
        if let Some(plain) = addends.iter().position(is_plain)
            && let Some(last_product) = addends.iter().rfind(|addend| !is_plain(addend))
            && self.arrival(addends[plain].scalar) <= self.arrival(last_product.scalar)
        {
            addends[..=plain].rotate_right(1);
        }
        self.avoid_two_consts(&mut addends, |addend| addend.scalar);
        let chained = |sum, addend: &Addend| {
            let delays = if addend.is_product { [0, ACCUMULATE] } else { [ALU, ALU] };
            self.combine(b, AluOp::Fadd, [addend.scalar, sum], delays)
        };
        let sum = addends[1..].iter().fold(addends[0].scalar, chained);
        self.current(sum)
    }

    /// The factor that is best taken out of some terms: one that saves a product, or that they would wait for.
    fn common_factor(&self, terms: &Sum) -> Option<Scalar> {
        let priority = |factor: Scalar| {
            let sharing = || terms.iter().filter(move |term| term.has_factor(factor));
            let has_products = sharing().any(|term| {
                term.factors.iter().filter(|&&other| self.arrival(other) > Arrival::Uniform).count() > 1
                    && term.factors.len() > 2
            });
            let others = sharing().flat_map(|term| &term.factors).filter(|&&other| other != factor);
            let is_last = others
                .map(|&other| self.arrival(other))
                .max()
                .is_some_and(|latest| latest.plus(ALU) < self.arrival(factor));
            let count = sharing().count();
            (count > 1 && (has_products || is_last)).then(|| (count, self.arrival(factor), factor))
        };
        let factors = terms
            .iter()
            .flat_map(|term| &term.factors)
            .filter(|_| self.mode != Reassociation::Order && terms.len() > 1);
        factors.filter_map(|&factor| priority(factor)).max().map(|(.., factor)| factor)
    }

    fn product(&mut self, b: &mut Builder, term: &Term) -> Scalar {
        let mut factors = term.factors.clone();
        factors.sort_unstable_by_key(|&factor| (self.arrival(factor), factor));
        let shared = self.take_shared(&mut factors);
        if !shared.is_empty() {
            factors.push(self.multiply(b, shared));
            factors.sort_unstable_by_key(|&factor| (self.arrival(factor), factor));
        }
        let product = self.multiply(b, factors);
        if term.is_negated { self.negated(b, product) } else { product }
    }

    fn negated(&mut self, b: &mut Builder, scalar: Scalar) -> Scalar {
        let negated = b.fneg(self.current(scalar));
        self.arrivals[negated] = self.arrival(scalar);
        negated.into()
    }

    /// Makes one term of those that multiply the same varying value by uniform ones.
    fn collect_coefficients(&mut self, b: &mut Builder, terms: &mut Sum) {
        let mut index = 0;
        while let Some(term) = terms.get(index) {
            let variable_of = |term: &Term| term.variable(|factor| self.arrival(factor) == Arrival::Uniform);
            index += 1;
            let Some(variable) = variable_of(term) else { continue };
            let is_like = |term: &Term| variable_of(term) == Some(variable);
            if terms.iter().filter(|term| is_like(term)).count() > 1 {
                let mut like: Sum = terms.extract_if(.., |term| is_like(term)).collect();
                for term in &mut like {
                    term.remove_factor(variable);
                    if term.factors.is_empty() {
                        let one = b.imm_f32(1.0);
                        self.arrivals[one] = Arrival::Uniform;
                        term.factors.push(one.into());
                    }
                }
                let factors = smallvec![self.sum(b, like), variable];
                terms.insert(index - 1, Term { factors, is_negated: false });
            }
        }
    }

    /// Takes out the factors that meet in the most other terms too, so that one product serves them all.
    fn take_shared(&self, factors: &mut Factors) -> Factors {
        let meetings = |a, b| self.pairs.get(&pair(a, b)).copied().unwrap_or(0);
        let all_pairs = (1..factors.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
        let best =
            all_pairs.map(|(first, second)| (meetings(factors[first], factors[second]), first, second)).max();
        let Some((most, first, second)) = best.filter(|best| best.0 > 1 && factors.len() > 2) else {
            return Factors::new();
        };
        let anchors = [factors[first], factors[second]];
        let mut shared = Factors::new();
        factors.retain(|factor| {
            let belongs =
                anchors.iter().all(|&anchor| anchor == *factor || meetings(anchor, *factor) >= most);
            shared.extend(belongs.then_some(*factor));
            !belongs
        });
        shared
    }

    fn multiply(&mut self, b: &mut Builder, mut factors: Factors) -> Scalar {
        self.avoid_two_consts(&mut factors, |&factor| factor);
        factors[1..]
            .iter()
            .fold(factors[0], |product, &factor| self.combine(b, AluOp::Fmul, [product, factor], [ALU; 2]))
    }

    /// An instruction cannot read two consts, so without a preamble a chain starts with something else.
    fn avoid_two_consts<T>(&self, chain: &mut [T], scalar: impl Fn(&T) -> Scalar) {
        let varying = chain.iter().position(|link| self.arrival(scalar(link)) > Arrival::Uniform);
        if let Some(varying) = varying.filter(|&at| at > 1 && !self.has_preamble) {
            chain[1..=varying].rotate_right(1);
        }
    }
}
