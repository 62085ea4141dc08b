//! Which words of which buffer each load and store can reach, and as what.

use std::collections::BTreeMap;

use launch::{Driver, PushConsts, PushKind, RegionKind, ResourceKind, ResourceName};
use nir::{AluOp, Bound, Family, Function, Index, Intrinsic, IntrinsicOp, Role, Scalar, Value};

use super::Moment;
use super::clues::{Clues, ValueClues};

/// How many operations back an offset is followed.
const DEPTH: u32 = 8;

/// The numbers `start + step * n`. A step of 0 makes a constant.
#[derive(Clone, Copy)]
struct Progression {
    start: i64,
    step: i64,
}

/// A scalar that is loaded or stored at `phase + step * n` bytes, below `end`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Pattern {
    step: i64,
    phase: i64,
    end: i64,
    moment: Moment,
    clues: Clues,
}

/// All accesses to one buffer.
#[derive(Clone, Default)]
pub struct Accesses {
    /// By word.
    fixed: BTreeMap<(i64, Moment), Clues>,
    /// Each with the first byte that it reaches.
    computed: BTreeMap<Pattern, i64>,
}

/// `None` stands for all that is reached through pointers.
pub type AllAccesses = BTreeMap<Option<Bound>, Accesses>;

impl Accesses {
    /// A load tells best what a word held before the run, and a store what it holds afterwards. An access at a constant
    /// place outweighs those that might reach any.
    pub fn clues(&self, word: usize, moment: Moment) -> Clues {
        let (word, byte) = (word as i64, 4 * word as i64);
        let fixed = |moment| self.fixed.get(&(word, moment)).copied().unwrap_or_default();
        let computed = |moment| {
            let reaching = self.computed.iter().filter(|&(pattern, &start)| {
                let next = byte + (pattern.phase - byte).rem_euclid(pattern.step);
                pattern.moment == moment && next < (byte + 4).min(pattern.end) && start < byte + 4
            });
            reaching.map(|(pattern, _)| pattern.clues).collect::<Clues>()
        };
        let other = if moment == Moment::Before { Moment::After } else { Moment::Before };
        fixed(moment).or(fixed(other)).or(computed(moment)).or(computed(other))
    }

    pub fn merge(&mut self, other: &Accesses) {
        other.fixed.iter().for_each(|(&place, &clues)| *self.fixed.entry(place).or_default() |= clues);
        other.computed.iter().for_each(|(&pattern, &start)| self.add_pattern(pattern, start));
    }

    fn add(&mut self, Progression { start, step }: Progression, end: i64, moment: Moment, clues: Clues) {
        match step {
            0 => *self.fixed.entry((start.div_euclid(4), moment)).or_default() |= clues,
            _ => self.add_pattern(Pattern { step, phase: start.rem_euclid(step), end, moment, clues }, start),
        }
    }

    fn add_pattern(&mut self, pattern: Pattern, start: i64) {
        self.computed.entry(pattern).and_modify(|least| *least = start.min(*least)).or_insert(start);
    }
}

pub fn accesses(func: &Function, driver: &Driver, values: &ValueClues) -> AllAccesses {
    let mut all = AllAccesses::new();
    for (value, access) in func.values().filter_map(|value| Some((value, func[value].as_intrinsic()?))) {
        let data = access.src(Role::Value).unwrap_or(value);
        let moment = if data == value { Moment::Before } else { Moment::After };
        let bits = func.bit_size(data);
        let is_touched = |scalar: &Scalar| {
            !access.op().has(Index::WriteMask) || access.write_mask() >> scalar.component & 1 != 0
        };
        for (bound, first, end) in reach(func, driver, access, data) {
            for scalar in func.channels(data).filter(is_touched) {
                // Each number in the const file has a word to itself.
                let bytes = if bits == 1 || access.op() == IntrinsicOp::LoadConstIr3 {
                    4
                } else {
                    i64::from(bits / 8)
                };
                for part in (0..bytes).step_by(4) {
                    let place = first.plus(Progression::constant(i64::from(scalar.component) * bytes + part));
                    all.entry(bound).or_default().add(place, end, moment, values.get(scalar).in_memory(bits));
                }
            }
        }
    }
    all
}

/// Each buffer that an intrinsic may load from or store to, the bytes that it may start at, and a byte that it stays below.
fn reach(
    func: &Function,
    driver: &Driver,
    access: &Intrinsic,
    data: Value,
) -> Vec<(Option<Bound>, Progression, i64)> {
    let op = access.op();
    if access.src(Role::Address).is_some() {
        return vec![(None, Progression { start: 0, step: 4 }, i64::MAX)];
    }
    let Some(offset) = access.src(Role::Element).or(access.src(Role::Offset)) else { return vec![] };
    let buffer = access.src(Role::Buffer).zip(op.resource_kind());
    if buffer.is_none() && !matches!(op, IntrinsicOp::LoadPushConstant | IntrinsicOp::LoadConstIr3) {
        return vec![];
    }
    let unit = match op {
        IntrinsicOp::LoadUboVec4 => 16,
        IntrinsicOp::LoadConstIr3 => 4,
        _ if access.src(Role::Element).is_some() => i64::from(func.bit_size(data).min(32) / 8),
        _ => 1 << access.offset_shift().min(8),
    };
    let skipped = i64::from(access.component()) * i64::from(func.bit_size(data) / 8);
    let first = Progression::of(func, offset.into(), DEPTH)
        .plus(Progression::constant(access.base().into()))
        .times(unit)
        .plus(Progression::constant(skipped))
        .aligned(access.align_mul().into(), access.align_offset().into());
    let has_range = op.is(Family::UBO) && ![0, u32::MAX].contains(&access.range());
    let end = if has_range { i64::from(access.range_base()) + i64::from(access.range()) } else { i64::MAX };
    match buffer {
        Some((handle, kind)) => nir::resource_names(func, handle)
            .map(|name| (Some(Bound::Resource(kind, name)), first, end))
            .collect(),
        None if op == IntrinsicOp::LoadPushConstant => vec![(Some(Bound::PushConstants), first, end)],
        None => Vec::from_iter(uploaded(driver, first)),
    }
}

/// Where the driver has taken these bytes of the const file from.
fn uploaded(driver: &Driver, bytes: Progression) -> Option<(Option<Bound>, Progression, i64)> {
    let push = match driver.layout.region(RegionKind::PushConsts) {
        _ if driver.push.kind == PushKind::Shared => {
            Some((PushConsts::SHARED_FIRST_WORD, PushConsts::SHARED_WORDS, 0))
        }
        region => region.map(|it| (it.first_word(), it.size_vec4.saturating_mul(4), driver.push.base)),
    };
    let ubo = |name: ResourceName| Bound::Resource(ResourceKind::Ubo, name);
    let ranges = driver.layout.ubo_ranges.iter().map(|range| {
        (
            ubo(range.ubo),
            (range.offset_vec4.saturating_mul(4), range.size_vec4().saturating_mul(4), range.start / 4),
        )
    });
    ranges.chain(push.map(|words| (Bound::PushConstants, words))).find_map(
        |(bound, (first, count, source))| {
            let [first, count, source] = [first, count, source].map(|words| 4 * i64::from(words));
            let moved = bytes.plus(Progression::constant(source - first));
            (first..first + count).contains(&bytes.start).then_some((Some(bound), moved, source + count))
        },
    )
}

impl Progression {
    const ANY: Progression = Progression { start: 0, step: 1 };

    fn constant(start: i64) -> Progression {
        Progression { start, step: 0 }
    }

    /// Follows sums, products and shifts. Anything else may be any number from 0 up.
    fn of(func: &Function, scalar: Scalar, depth: u32) -> Progression {
        use AluOp::*;
        let scalar = func.chase(scalar);
        if let Some(constant) = func.constant_int(scalar) {
            return Progression::constant((constant as i32).into());
        }
        let Some(alu) = func[scalar.value].as_alu().filter(|_| depth > 0) else { return Progression::ANY };
        let operand =
            |position: usize| Progression::of(func, alu.srcs[position].channel(scalar.component), depth - 1);
        let product = || match (operand(0), operand(1)) {
            (factor, other) | (other, factor) if factor.step == 0 => other.times(factor.start),
            _ => Progression::ANY,
        };
        let power = || Some(operand(1)).filter(|shift| shift.step == 0).map(|shift| 1 << (shift.start & 31));
        match alu.op {
            Iadd => operand(0).plus(operand(1)),
            Imul | Amul | Imul24 | Umul24 => product(),
            Imad | Imad24Ir3 | Umad24 => product().plus(operand(2)),
            Ishl => power().map_or(Progression::ANY, |power| operand(0).times(power)),
            Ushr => match (operand(0), power()) {
                (Progression { start, step }, Some(power)) if step % power == 0 => {
                    Progression { start: start.div_euclid(power), step: step / power }
                }
                _ => Progression::ANY,
            },
            _ => Progression::ANY,
        }
    }

    fn plus(self, other: Progression) -> Progression {
        let (mut step, mut rest) = (self.step, other.step);
        while rest != 0 {
            (step, rest) = (rest, step % rest);
        }
        Progression { start: self.start + other.start, step }
    }

    /// Offsets wrap around at 32 bits, so a product beyond that says nothing.
    fn times(self, factor: i64) -> Progression {
        let product =
            |number: i64| number.checked_mul(factor).filter(|product| i32::try_from(*product).is_ok());
        product(self.start)
            .zip(product(self.step))
            .map_or(Progression::ANY, |(start, step)| Progression { start, step: step.abs() })
    }

    /// Takes in the alignment that an access states, where that says more.
    fn aligned(self, multiple: i64, remainder: i64) -> Progression {
        if self.step == 0 || multiple <= self.step || multiple % self.step != 0 {
            return self;
        }
        Progression { start: self.start + (remainder - self.start).rem_euclid(multiple), step: multiple }
    }
}
