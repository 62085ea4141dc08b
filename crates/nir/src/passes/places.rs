//! Alias analysis: where a load or a store goes, and whether two of them can meet.
//!
//! An offset is read as a linear form, a constant plus multiples of unknown values. Two places are told apart by
//! their bounds, or by the GCD test of Banerjee, "Dependence analysis for supercomputing" (1988). Both hold for any
//! values of the unknowns, and so between different invocations too.

use super::Bounds;
use crate::*;

/// Offsets wrap here.
const WRAP: u64 = 1 << 32;
/// How deep an offset's expression is followed.
const MAX_DEPTH: u32 = 6;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Memory {
    /// An SSBO, by its handle.
    Buffer(Value),
    Global,
    Shared,
    Local(VarId),
}

impl Memory {
    /// Two bindings may name one buffer, and a pointer may point into any.
    pub fn may_be(self, other: Self) -> bool {
        let is_buffer = |memory| matches!(memory, Self::Buffer(_) | Self::Global);
        self == other || is_buffer(self) && is_buffer(other)
    }
}

/// A stretch of memory, counted in bytes; in a local array, in components.
#[derive(Clone)]
pub(super) struct Place {
    pub memory: Memory,
    /// The unknowns of the offset, each with its factor.
    terms: Vec<(Scalar, u32)>,
    /// The most that those add up to.
    reach: u64,
    pub start: u32,
    pub size: u32,
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl Place {
    fn add(&mut self, func: &Function, scalar: Scalar, factor: u32, depth: u32) {
        let scalar = func.chase(scalar);
        if let Some(constant) = func.constant_u32(scalar) {
            self.start = self.start.wrapping_add(constant.wrapping_mul(factor));
            return;
        }
        let operands = |op| func.operands_of::<2>(scalar, op).filter(|_| depth < MAX_DEPTH);
        let product = |[x, y]: [Scalar; 2]| Some((x, func.constant_u32(y)?));
        let shifted = operands(AluOp::Ishl).and_then(product).map(|(x, count)| (x, 1 << (count % 32)));
        let scaled = operands(AluOp::Imul).and_then(|[x, y]| product([x, y]).or(product([y, x])));
        if let Some((x, scale)) = shifted.or(scaled) {
            self.add(func, x, factor.wrapping_mul(scale), depth + 1);
        } else if let Some(addends) = operands(AluOp::Iadd) {
            addends.into_iter().for_each(|addend| self.add(func, addend, factor, depth + 1));
        } else {
            self.terms.insert(self.terms.partition_point(|term| term.0 < scalar), (scalar, factor));
        }
    }

    /// Where it ends at the latest, if its offset cannot wrap.
    fn end(&self) -> Option<u64> {
        Some(self.reach.saturating_add(u64::from(self.start) + u64::from(self.size)))
            .filter(|&end| end <= WRAP)
    }

    /// What any two of its offsets differ by a multiple of; 0 if it has only one.
    pub fn stride(&self) -> u64 {
        self.terms.iter().fold(self.end().map_or(WRAP, |_| 0), |stride, term| gcd(stride, term.1.into()))
    }

    /// Whether it may start just below the highest offset, and go on at 0.
    pub fn may_wrap(&self) -> bool {
        self.end().is_none() && u64::from(self.start) % self.stride() + u64::from(self.size) > self.stride()
    }

    /// How much further on `other` starts in the same invocation, if that is constant.
    pub fn distance(&self, other: &Self) -> Option<i64> {
        let is_constant = self.memory == other.memory && self.terms == other.terms;
        is_constant.then(|| (other.start.wrapping_sub(self.start) as i32).into())
    }

    /// Where `other` starts within it, if it lies wholly there.
    pub fn position_of(&self, other: &Self) -> Option<u32> {
        let distance = u32::try_from(self.distance(other)?).ok()?;
        (distance + other.size <= self.size && (distance == 0 || !self.may_wrap())).then_some(distance)
    }

    pub fn may_overlap(&self, other: &Self) -> bool {
        if self.memory != other.memory {
            return self.memory.may_be(other.memory);
        }
        // No other invocation sees a local array, so there equal unknowns cancel.
        let cancels = matches!(self.memory, Memory::Local(_)) && self.terms == other.terms;
        let stride = gcd(self.stride(), other.stride());
        let period = if cancels || stride == 0 { WRAP } else { stride } as i64;
        let gap = (i64::from(other.start) - i64::from(self.start)).rem_euclid(period);
        let interleaves = gap >= self.size.into() && gap + i64::from(other.size) <= period;
        let ends = self.end().zip(other.end());
        !interleaves
            && ends.is_none_or(|(own, others)| own > other.start.into() && others > self.start.into())
    }
}

/// A plain load or store: not atomic, volatile or coherent.
#[derive(Clone)]
pub(super) struct Transfer {
    pub place: Place,
    /// The load itself, or what the store writes.
    pub data: Value,
    pub is_store: bool,
    /// The components that it moves, and how much of the place each takes.
    pub mask: u32,
    pub unit: u32,
}

/// What an instruction is to memory.
pub(super) enum Touch {
    Nothing,
    Plain(Transfer),
    /// No load or store may pass it: a barrier, an atomic, a discard, or anything else with an effect.
    Fence,
}

impl Touch {
    pub fn of(func: &Function, bounds: &Bounds, value: Value) -> Self {
        match transfer(func, bounds, value) {
            Some(transfer) => Self::Plain(transfer),
            None if depends_on_order(&func[value]) => Self::Fence,
            None => Self::Nothing,
        }
    }
}

/// Whether it has an effect, or can see one.
pub(super) fn depends_on_order(inst: &Inst) -> bool {
    match &inst.kind {
        InstKind::Intrinsic(intrinsic) => {
            intrinsic.op().info().effect != Effect::Convergent && !intrinsic.can_reorder()
        }
        kind => matches!(kind, InstKind::Call(_) | InstKind::Unknown(_)),
    }
}

fn transfer(func: &Function, bounds: &Bounds, value: Value) -> Option<Transfer> {
    use IntrinsicOp::*;
    let special = Access::COHERENT | Access::VOLATILE | Access::ATOMIC | Access::INCLUDE_HELPERS;
    let access = func[value].as_intrinsic()?;
    let (memory, offset) = match access.op() {
        _ if access.access().intersects(special) || access.offset_shift() != 0 => return None,
        LoadSsbo | StoreSsbo => (Memory::Buffer(access.src(Role::Buffer)?), access.src(Role::Offset)?),
        LoadShared | StoreShared => (Memory::Shared, access.src(Role::Offset)?),
        LoadGlobal | StoreGlobal => (Memory::Global, access.src(Role::Address)?),
        LoadDeref | StoreDeref => {
            let element = func[access.srcs[0]].as_deref().filter(|it| Modes::TEMPORARY.contains(it.modes))?;
            let DerefKind::Array { parent, index } = element.kind else { return None };
            let DerefKind::Var(array) = func[parent].as_deref()?.kind else { return None };
            (Memory::Local(array), index)
        }
        _ => return None,
    };
    let stored = access.src(Role::Value);
    let data = stored.unwrap_or(value);
    let def = func[data].def;
    let (unit, scale) = match memory {
        Memory::Local(_) => (1, MAX_COMPONENTS as u32),
        _ if def.bit_size == 1 => return None,
        _ => (u32::from(def.bit_size / 8), 1),
    };
    let size = unit * u32::from(def.components);
    let mut place = Place { memory, terms: Vec::new(), reach: 0, start: access.base() as u32, size };
    if func.bit_size(offset) == 32 {
        place.add(func, offset.into(), scale, 0);
        let most =
            |&(unknown, factor): &(Scalar, u32)| u64::from(bounds.most(func, unknown)) * u64::from(factor);
        place.reach = place.terms.iter().map(most).fold(0, u64::saturating_add);
    } else {
        (place.terms, place.reach) = (vec![(offset.into(), scale)], WRAP);
    }
    let mask = def.full_mask() & stored.map_or(u32::MAX, |_| access.write_mask());
    Some(Transfer { place, data, is_store: stored.is_some(), mask, unit })
}
