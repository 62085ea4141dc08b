//! Removes the integer arithmetic that changes no bit which matters.

use cranelift_entity::SecondaryMap;

use super::Bounds;
use crate::*;

/// What an instruction comes to in the bits that its readers look at.
#[derive(Clone, Copy)]
enum Outcome {
    Zero,
    Operand(usize),
}

/// A forward sweep finds the bits that each value may have set, and a backward one those that are demanded of it.
///
/// The second sweep decides as it goes, and demands of an operand whatever it must supply in its reader's place. So
/// every value stays as it was in its demanded bits, and no two masks are dropped on the strength of each other.
/// It needs scalar arithmetic.
pub fn simplify_bits(shader: &mut Shader) -> bool {
    use AluOp::*;
    if !shader.entry().may_have_alu(|op, def| def.bit_size > 1 && matches!(op, Iand | Ior | UmulLow | Ushr)) {
        return false;
    }
    let possible = PossibleBits::of(shader);
    let func = shader.entry_mut();
    let mut demanded = SecondaryMap::<Value, u32>::with_capacity(func.insts.len());
    for phi in func.values().filter(|&value| func[value].is_phi()) {
        func[phi].for_each_src(|src| demanded[src] = u32::MAX);
    }
    let mut outcomes = SecondaryMap::<Value, Option<Outcome>>::new();
    for value in func.values().rev() {
        let Some(alu) = integer_alu(func, value) else {
            func[value].for_each_src(|src| demanded[src] = u32::MAX);
            continue;
        };
        let wanted = demanded[value] & width(func, value);
        match possible.outcome(func, value, alu, wanted) {
            Some(outcome) => {
                outcomes[value] = Some(outcome);
                if let Outcome::Operand(index) = outcome {
                    demanded[alu.srcs[index].value] |= wanted;
                }
            }
            None => (alu.srcs.iter().enumerate())
                .for_each(|(index, src)| demanded[src.value] |= demand(func, alu, index, wanted)),
        }
    }
    outcomes.values().any(Option::is_some)
        && func.rewrite(|b, value| match (outcomes[value], b[value].as_alu()) {
            (Some(Outcome::Zero), _) => Rewrite::Replace(b.zero(b[value].def)),
            (Some(Outcome::Operand(index)), Some(alu)) => {
                Rewrite::Replace(b.value(alu.srcs[index].channel(0)))
            }
            _ => Rewrite::Keep,
        })
}

/// A scalar result of 8 to 32 bits, from operands no wider.
fn integer_alu(func: &Function, value: Value) -> Option<&Alu> {
    let is_narrow = |alu: &&Alu| alu.srcs.iter().all(|src| func.bit_size(src.value) <= 32);
    let Def { components, bit_size, .. } = func[value].def;
    func[value].as_alu().filter(|_| components == 1 && (8..=32).contains(&bit_size)).filter(is_narrow)
}

fn width(func: &Function, value: Value) -> u32 {
    number::mask(func.bit_size(value).min(32)) as u32
}

/// All bits up to the highest one that is set.
fn filled(bits: u32) -> u32 {
    u32::MAX.checked_shr(bits.leading_zeros()).unwrap_or(0)
}

fn shift_count(func: &Function, alu: &Alu) -> Option<u32> {
    Some(func.constant_u32(alu.srcs[1].channel(0))? % u32::from(func.bit_size(alu.srcs[0].value)))
}

/// The bits of an operand that the `wanted` bits of the result depend on.
fn demand(func: &Function, alu: &Alu, index: usize, wanted: u32) -> u32 {
    use AluOp::*;
    let all = width(func, alu.srcs[index].value);
    match (alu.op, index) {
        // The promise is about whole operands.
        _ if alu.flags.intersects(AluFlags::NO_UNSIGNED_WRAP | AluFlags::NO_SIGNED_WRAP) => all,
        (Iand, _) => wanted & func.constant_u32(alu.srcs[1 - index].channel(0)).unwrap_or(all),
        (Ior | Ixor | Inot | U2u8 | U2u16 | U2u32, _) | (Bcsel, 1..) => wanted,
        (Iadd | Isub | Ineg | Imul, _) | (Ishl, 0) if alu.op != Ishl || shift_count(func, alu).is_none() => {
            filled(wanted)
        }
        (UmulLow, _) => filled(wanted) & 0xffff,
        (Ishl | Ushr | Ishr, 1) => u32::from(func.bit_size(alu.srcs[0].value)) - 1,
        (Ishl, _) => shift_count(func, alu).map_or(all, |count| wanted >> count),
        (Ushr, _) => shift_count(func, alu).map_or(all, |count| wanted << count),
        _ => all,
    }
}

/// The bits that each value may have set.
pub struct PossibleBits {
    bounds: Bounds,
    known: SecondaryMap<Value, u32>,
}

impl PossibleBits {
    pub fn of(shader: &Shader) -> PossibleBits {
        let func = shader.entry();
        let mut bits =
            PossibleBits { bounds: Bounds::of(shader), known: SecondaryMap::with_default(u32::MAX) };
        for value in func.values() {
            if let Some(known) = integer_alu(func, value).and_then(|alu| bits.of_result(func, alu)) {
                bits.known[value] = known;
            }
        }
        bits
    }

    pub fn in_scalar(&self, func: &Function, scalar: Scalar) -> u32 {
        let by_analysis = || self.known[func.chase(scalar).value] & filled(self.bounds.most(func, scalar));
        func.constant_u32(scalar).unwrap_or_else(by_analysis)
    }

    fn of_result(&self, func: &Function, alu: &Alu) -> Option<u32> {
        use AluOp::*;
        let bits = |index: usize| self.in_scalar(func, alu.srcs[index].channel(0));
        let above = |zeros: u32| u32::MAX.checked_shl(zeros).unwrap_or(0);
        Some(match alu.op {
            Iand => bits(0) & bits(1),
            Ior | Ixor => bits(0) | bits(1),
            Iadd if bits(0) & bits(1) == 0 => bits(0) | bits(1),
            Iadd => above((bits(0) | bits(1)).trailing_zeros()),
            Imul | Imul24 | Umul24 => above(bits(0).trailing_zeros() + bits(1).trailing_zeros()),
            UmulLow => above((bits(0) & 0xffff).trailing_zeros() + (bits(1) & 0xffff).trailing_zeros()),
            Ishl => shift_count(func, alu).map_or(above(bits(0).trailing_zeros()), |count| bits(0) << count),
            Ushr => bits(0) >> shift_count(func, alu)?,
            U2u8 | U2u16 | U2u32 => bits(0),
            Bcsel => bits(1) | bits(2),
            _ => return None,
        })
    }

    fn outcome(&self, func: &Function, value: Value, alu: &Alu, wanted: u32) -> Option<Outcome> {
        use AluOp::*;
        // What nothing demands may still be a condition of an `if`, or be dead.
        if wanted == 0 {
            return None;
        }
        if self.in_scalar(func, value.into()) & wanted == 0 {
            return Some(Outcome::Zero);
        }
        let operand = |index: usize| alu.srcs[index].channel(0);
        let suffices = |&index: &usize| match alu.op {
            Iand => (func.constant_u32(operand(1 - index)))
                .is_some_and(|mask| self.in_scalar(func, operand(index)) & wanted & !mask == 0),
            Ior | Ixor => self.in_scalar(func, operand(1 - index)) & wanted == 0,
            Iadd => self.in_scalar(func, operand(1 - index)) & filled(wanted) == 0,
            _ => false,
        };
        (0..2).find(suffices).map(Outcome::Operand)
    }
}
