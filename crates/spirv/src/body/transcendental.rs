//! The functions that the hardware lacks, from `exp2`, `log2`, `sin`, `cos` and polynomials.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, PI};

use nir::{Builder, Value};
use spv::GlslStd450Op as Function;

/// `acos(x) / sqrt(1 - x)` from 0 to 1, lowest power first. The first two make the value and the slope at 0 exact, so
/// that `asin` is right for small numbers. The rest are a minimax fit, which leaves an error below 0.00002.
const ARCCOSINE: [f64; 5] = [FRAC_PI_2, FRAC_PI_4 - 1.0, 0.0875167, -0.0409875, 0.0115942];
/// `atan(x) / x` in powers of x², from 0 to 1, within 0.00001: Abramowitz and Stegun, 4.4.47.
const ARCTANGENT: [f64; 5] = [0.999_866_0, -0.330_299_5, 0.180_141_0, -0.085_133_0, 0.020_835_1];

pub fn build(b: &mut Builder, function: Function, operands: &[Value]) -> Option<Value> {
    use Function::*;
    Some(match (function, operands) {
        (Exp, &[x]) => exp(b, x, 1.0),
        (Log, &[x]) => log(b, x),
        (Tan, &[x]) => {
            let (sine, cosine) = (b.fsin(x), b.fcos(x));
            b.fdiv(sine, cosine)
        }
        (Asin, &[x]) => {
            let (angle, right) = (arccosine_of_size(b, x), like(b, x, FRAC_PI_2));
            let size = b.fsub(right, angle);
            with_sign_of(b, x, size)
        }
        (Acos, &[x]) => {
            let (angle, is_obtuse) = (arccosine_of_size(b, x), is_negative(b, x));
            reflected_if(b, is_obtuse, PI, angle)
        }
        (Atan, &[y]) => {
            let one = like(b, y, 1.0);
            let size = first_quadrant_angle(b, y, one);
            with_sign_of(b, y, size)
        }
        (Atan2, &[y, x]) => {
            let (angle, is_obtuse) = (first_quadrant_angle(b, y, x), is_negative(b, x));
            let size = reflected_if(b, is_obtuse, PI, angle);
            with_sign_of(b, y, size)
        }
        (Sinh | Cosh, &[x]) => {
            let (rising, falling) = (exp(b, x, 1.0), exp(b, x, -1.0));
            let twice = if function == Sinh { b.fsub(rising, falling) } else { b.fadd(rising, falling) };
            b.fmul_imm(twice, 0.5)
        }
        // 1 - 2 / (e^2x + 1), which needs no care where the power overflows.
        (Tanh, &[x]) => {
            let power = exp(b, x, 2.0);
            let sum = b.fadd_imm(power, 1.0);
            let share = b.frcp(sum);
            let lack = b.fmul_imm(share, -2.0);
            b.fadd_imm(lack, 1.0)
        }
        (Asinh | Acosh, &[x]) => {
            let (size, square) = (b.fabs(x), b.fmul(x, x));
            let radicand = b.fadd_imm(square, if function == Asinh { 1.0 } else { -1.0 });
            let root = b.fsqrt(radicand);
            let sum = b.fadd(size, root);
            let area = log(b, sum);
            if function == Asinh { with_sign_of(b, x, area) } else { area }
        }
        (Atanh, &[x]) => {
            let one = like(b, x, 1.0);
            let (above, below) = (b.fadd(one, x), b.fsub(one, x));
            let ratio = b.fdiv(above, below);
            let twice = log(b, ratio);
            b.fmul_imm(twice, 0.5)
        }
        _ => return None,
    })
}

/// A constant of the size of `x`.
fn like(b: &mut Builder, x: Value, constant: f64) -> Value {
    b.imm_float(constant, b.bit_size(x))
}

/// e to the power of `factor * x`.
fn exp(b: &mut Builder, x: Value, factor: f64) -> Value {
    let exponent = b.fmul_imm(x, factor * LOG2_E);
    b.fexp2(exponent)
}

fn log(b: &mut Builder, x: Value) -> Value {
    let binary = b.flog2(x);
    b.fmul_imm(binary, LN_2)
}

fn is_negative(b: &mut Builder, x: Value) -> Value {
    let zero = like(b, x, 0.0);
    b.flt(x, zero)
}

fn with_sign_of(b: &mut Builder, x: Value, size: Value) -> Value {
    let (is_negative, negated) = (is_negative(b, x), b.fneg(size));
    b.bcsel(is_negative, negated, size)
}

/// `whole - angle` where the condition holds.
fn reflected_if(b: &mut Builder, condition: Value, whole: f64, angle: Value) -> Value {
    let whole = like(b, angle, whole);
    let rest = b.fsub(whole, angle);
    b.bcsel(condition, rest, angle)
}

/// By Horner's rule.
fn polynomial(b: &mut Builder, x: Value, [lower @ .., highest]: [f64; 5]) -> Value {
    lower.iter().rev().fold(like(b, x, highest), |higher, &coefficient| {
        let product = b.fmul(higher, x);
        b.fadd_imm(product, coefficient)
    })
}

fn arccosine_of_size(b: &mut Builder, x: Value) -> Value {
    let (size, one) = (b.fabs(x), like(b, x, 1.0));
    let rest = b.fsub(one, size);
    let (root, factor) = (b.fsqrt(rest), polynomial(b, size, ARCCOSINE));
    b.fmul(root, factor)
}

/// The angle of the point (|x|, |y|). The smaller is divided by the larger, which keeps the polynomial in its range.
/// Saturating the quotient makes the angle of the origin 0.
fn first_quadrant_angle(b: &mut Builder, y: Value, x: Value) -> Value {
    let (y, x) = (b.fabs(y), b.fabs(x));
    let (smaller, larger) = (b.fmin(y, x), b.fmax(y, x));
    let quotient = b.fdiv(smaller, larger);
    let slope = b.fsat(quotient);
    let square = b.fmul(slope, slope);
    let factor = polynomial(b, square, ARCTANGENT);
    let (angle, is_steep) = (b.fmul(factor, slope), b.flt(x, y));
    reflected_if(b, is_steep, FRAC_PI_2, angle)
}
