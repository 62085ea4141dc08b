//! Integer division and remainders, for hardware that has neither.

use crate::*;

#[derive(Clone, Copy)]
struct Division {
    quotient: Value,
    remainder: Value,
}

/// What to put in place of a scalar division or remainder. Dividing by zero gives any value.
pub(super) fn expand(b: &mut Builder, value: Value) -> Option<Value> {
    use AluOp::*;
    let alu = b[value].as_alu().filter(|alu| matches!(alu.op, Udiv | Umod | Idiv | Irem | Imod))?;
    let (op, bits) = (alu.op, b.bit_size(value));
    let base = if matches!(op, Udiv | Umod) { BaseType::Uint } else { BaseType::Int };
    let operands = [alu.srcs[0].channel(0), alu.srcs[1].channel(0)];
    let wide = bits.max(32);
    let [x, y] = operands.map(|operand| match b.constant_int(operand).filter(|_| base == BaseType::Int) {
        Some(constant) => b.imm_int(constant, wide),
        None => match b.constant(operand) {
            Some(constant) => b.imm(constant, wide),
            None => b.convert(operand, base, AluType::new(base, wide)),
        },
    });
    let result = match op {
        Udiv => unsigned(b, x, y).quotient,
        Umod => unsigned(b, x, y).remainder,
        _ => signed(b, op, x, y),
    };
    Some(b.u2u(result, bits))
}

/// Divides scalars of 8 and 16 bits as floats, which is far shorter than [`expand`]'s way. Powers of two stay.
///
/// A quotient that is not whole is short of the next integer by 1 part in 2^16 or more. Raising it by 1 part in 2^19
/// outweighs the errors of the reciprocal and the products, and stays below that, so truncation is right.
pub fn divide_narrow_as_floats(func: &mut Function) -> bool {
    use AluOp::*;
    let is_narrow =
        |op, def: Def| matches!(op, Udiv | Umod | Idiv | Irem | Imod) && matches!(def.bit_size, 8 | 16);
    func.may_have_alu(is_narrow)
        && func.rewrite(|b, value| {
            let def = b[value].def;
            let Some(alu) = b[value].as_alu().filter(|alu| is_narrow(alu.op, def) && def.components == 1)
            else {
                return Rewrite::Keep;
            };
            let (op, [x, y]) = (alu.op, [0, 1].map(|i| alu.srcs[i].channel(0)));
            if b.constant(y).is_some_and(u64::is_power_of_two) {
                return Rewrite::Keep;
            }
            b.flags |= AluFlags::EXACT;
            let base = if matches!(op, Udiv | Umod) { BaseType::Uint } else { BaseType::Int };
            let [dividend, divisor] = [x, y].map(|it| b.convert(it, base, AluType::new(BaseType::Float, 32)));
            let (raised, reciprocal) = (b.fmul_imm(dividend, 1.0 + 1.0 / 524_288.0), b.frcp(divisor));
            let product = b.fmul(raised, reciprocal);
            let whole = b.f2i32(product);
            let quotient = b.u2u(whole, def.bit_size);
            if matches!(op, Udiv | Idiv) {
                return Rewrite::Replace(quotient);
            }
            let multiple = b.imul(quotient, y);
            let (remainder, signs, y) = (b.isub(x, multiple), b.ixor(x, y), b.value(y));
            Rewrite::Replace(if op == Imod {
                with_sign_of_divisor(b, remainder, signs, y)
            } else {
                remainder
            })
        })
}

fn signed(b: &mut Builder, op: AluOp, x: Value, y: Value) -> Value {
    let x_size = b.iabs(x);
    let y_size = match b.constant_int(y) {
        Some(constant) => b.imm(constant.unsigned_abs(), b.bit_size(y)),
        None => b.iabs(y),
    };
    let Division { quotient, remainder } = unsigned(b, x_size, y_size);
    let signs = b.ixor(x, y);
    let (size, sign) = if op == AluOp::Idiv { (quotient, signs) } else { (remainder, x) };
    let is_negative = b.alu_imm(AluOp::Ilt, sign, 0);
    let negated = b.ineg(size);
    let result = b.bcsel(is_negative, negated, size);
    if op == AluOp::Imod { with_sign_of_divisor(b, result, signs, y) } else { result }
}

/// The modulus from the remainder. `signs` is negative if those of the dividend and the divisor `y` differ.
fn with_sign_of_divisor(b: &mut Builder, result: Value, signs: Value, y: Value) -> Value {
    let signs_differ = b.alu_imm(AluOp::Ilt, signs, 0);
    let is_inexact = b.ine_imm(result, 0);
    let wraps = b.iand(signs_differ, is_inexact);
    let wrapped = b.iadd(result, y);
    b.bcsel(wraps, wrapped, result)
}

fn unsigned(b: &mut Builder, x: Value, y: Value) -> Division {
    match b.constant(y) {
        Some(power) if power.is_power_of_two() => {
            Division { quotient: b.ushr_imm(x, power.ilog2()), remainder: b.iand_imm(x, (power - 1) as i64) }
        }
        _ if b.bit_size(x) == 64 => long_division(b, x, y),
        Some(divisor @ 1..) => {
            let quotient = by_constant(b, x, divisor);
            with_remainder(b, x, y, quotient)
        }
        _ => by_reciprocal(b, x, y),
    }
}

fn with_remainder(b: &mut Builder, x: Value, y: Value, quotient: Value) -> Division {
    let product = b.imul(quotient, y);
    Division { quotient, remainder: b.isub(x, product) }
}

/// Granlund and Montgomery, "Division by invariant integers using multiplication" (1994), figure 4.1.
fn by_constant(b: &mut Builder, x: Value, divisor: u64) -> Value {
    let log = divisor.next_power_of_two().ilog2();
    let magic = (((1 << log) - divisor) << 32) / divisor + 1;
    let high = b.alu_imm(AluOp::UmulHigh, x, magic as i64);
    let rest = b.isub(x, high);
    let half = b.ushr_imm(rest, 1);
    let sum = b.iadd(high, half);
    b.ushr_imm(sum, log - 1)
}

/// Rodeheffer, "Software integer division" (2008): a float estimate of 2^32 / y that is never too high, one
/// Newton step, and two corrections.
fn by_reciprocal(b: &mut Builder, x: Value, y: Value) -> Division {
    let float = b.u2f32(y);
    let reciprocal = b.frcp(float);
    let scaled = b.fmul_imm(reciprocal, 4_294_967_296.0 - 512.0);
    let (estimate, negated) = (b.f2u32(scaled), b.ineg(y));
    let error = b.imul(estimate, negated);
    let step = b.umul_high(estimate, error);
    let inverse = b.iadd(estimate, step);
    let quotient = b.umul_high(x, inverse);
    let first = with_remainder(b, x, y, quotient);
    let second = correct(b, first, y);
    correct(b, second, y)
}

/// Takes `y` out of the remainder once more, if it fits.
fn correct(b: &mut Builder, Division { quotient, remainder }: Division, y: Value) -> Division {
    let fits = b.uge(remainder, y);
    let more = b.iadd_imm(quotient, 1);
    let less = b.isub(remainder, y);
    Division { quotient: b.bcsel(fits, more, quotient), remainder: b.bcsel(fits, less, remainder) }
}

/// Restoring division, a bit in each iteration. The quotient grows in the low end of the dividend as that is shifted out.
fn long_division(b: &mut Builder, x: Value, y: Value) -> Division {
    let (zero, steps) = (b.imm(0, 64), b.imm_u32(64));
    b.push_loop();
    let [quotient, remainder, count] = [x, zero, steps].map(|initial| b.loop_phi(initial));
    let done = b.ieq_imm(count, 0);
    b.break_if(done);
    let top = b.ushr_imm(quotient, 63);
    let doubled = b.ishl_imm(remainder, 1);
    let shifted = Division { quotient: b.ishl_imm(quotient, 1), remainder: b.ior(doubled, top) };
    let corrected = correct(b, shifted, y);
    let next_count = b.iadd_imm(count, -1);
    for (phi, next) in [(quotient, corrected.quotient), (remainder, corrected.remainder), (count, next_count)]
    {
        b.set_next(phi, next);
    }
    b.pop_loop();
    Division { quotient, remainder }
}
