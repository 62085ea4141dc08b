//! Expands every ALU operation, and compares the result with the operation's meaning.

use super::rules::awkward_number;
use super::*;
use crate::*;

/// A function that stores `op` of undefined operands, with `bits` for the ports of any size.
fn apply(op: AluOp, bits: u8) -> Option<(Function, Vec<Value>)> {
    let mut shader = Shader::new(Stage::Compute);
    let inputs = shader.entry_mut().build(Cursor::End, |b| {
        let shape = |port: &Port| {
            Def::new(port.components.max(1), if port.ty.bits == 0 { bits } else { port.ty.bits })
        };
        let inputs: Vec<_> = op.info().inputs.iter().map(|port| b.undef(shape(port))).collect();
        let result = b.alu(op, &inputs.iter().map(|&input| input.into()).collect::<Vec<_>>());
        b.effect(Intrinsic::new(IntrinsicOp::StorePreamble, &[result]));
        inputs
    });
    validate(&shader).ok().map(|()| (shader.entry().clone(), inputs))
}

fn fill(func: &mut Function, input: Value, numbers: &[u64]) {
    func[input].kind = InstKind::Const(Constant::from_slice(numbers));
}

fn stored(mut func: Function, inputs: &[Value], numbers: &[Vec<u64>]) -> Option<(Vec<u64>, u8)> {
    inputs.iter().zip(numbers).for_each(|(&input, numbers)| fill(&mut func, input, numbers));
    func.rewrite(super::fold::fold);
    let result = func[func.values().next_back()?].as_intrinsic()?.srcs[0];
    Some((
        func.channels(result).map(|scalar| func.constant(scalar)).collect::<Option<_>>()?,
        func.bit_size(result),
    ))
}

/// Moves the operands into the range in which the operation is defined.
fn make_defined(op: AluOp, numbers: &mut [Vec<u64>], bits: u8) {
    use AluOp::*;
    match (op, numbers) {
        (Udiv | Umod | Idiv | Irem | Imod, [_, divisor]) => divisor[0] = divisor[0].max(1),
        (UbitfieldExtract | IbitfieldExtract | BitfieldInsert, [.., offset, count]) => {
            offset[0] %= u64::from(bits);
            count[0] %= u64::from(bits) + 1 - offset[0];
        }
        (ExtractU8 | ExtractI8 | InsertU8, [_, part]) => part[0] %= u64::from(bits / 8),
        (ExtractU16 | ExtractI16 | InsertU16, [_, part]) => part[0] %= u64::from(bits / 16).max(1),
        (Fpow | F2u64, [x, ..]) => x[0] &= number::mask(bits - 1),
        (Ldexp, [_, exponent]) => exponent[0] = (exponent[0] % 800).wrapping_sub(400) & number::mask(32),
        _ => {}
    }
}

/// Joining, splitting and copying do not count, nor do doubles, which are refused.
fn has_64_bit_arithmetic(mut func: Function) -> bool {
    use AluOp::*;
    remove_dead_code(&mut func);
    func.values().any(|value| {
        let Some(alu) = func[value].as_alu() else { return false };
        let only_moves = alu.op.is_vec()
            || matches!(alu.op, Mov | Pack64From2x32Split | Unpack64To2x32SplitX | Unpack64To2x32SplitY);
        let is_wide =
            alu.srcs.iter().map(|src| src.value).chain([value]).any(|value| func.bit_size(value) == 64);
        let is_double = alu.op.info().output.ty == AluType::new(BaseType::Float, 64);
        let reads_wide_bool = alu.op.info().inputs[0].ty == AluType::new(BaseType::Bool, 0);
        is_wide && !only_moves && !is_double && !reads_wide_bool
    })
}

fn check(op: AluOp, bits: u8, with_constant_last: bool) {
    let Some((original, inputs)) = apply(op, bits) else { return };
    let ports = op.info().inputs;
    for trial in 0..200 {
        let number = |i: usize, scalar: Scalar| {
            let seed = (trial * 16 + i as u64) * 16 + u64::from(scalar.component);
            awkward_number(seed, original.bit_size(scalar.value), ports[i].ty.base == BaseType::Float)
        };
        let mut numbers: Vec<Vec<_>> = inputs
            .iter()
            .enumerate()
            .map(|(i, &input)| original.channels(input).map(|c| number(i, c)).collect())
            .collect();
        make_defined(op, &mut numbers, bits);
        let mut expanded = original.clone();
        if with_constant_last {
            fill(&mut expanded, inputs[inputs.len() - 1], &numbers[inputs.len() - 1]);
        }
        let changed = expand_byte_dot_products(&mut expanded, |_| true)
            | expand_alu(&mut expanded)
            | lower_int64(&mut expanded);
        assert!(trial > 0 || !has_64_bit_arithmetic(expanded.clone()), "{op:?} is left at 64 bits");
        if !changed {
            return;
        }
        let (want, size) = stored(original.clone(), &inputs, &numbers).unwrap();
        // A 64-bit division is a loop, which folding cannot run; the interpreter's tests cover it.
        let Some((got, _)) = stored(expanded, &inputs, &numbers) else {
            return assert_eq!(bits, 64, "{op:?}");
        };
        for (got, want) in got.into_iter().zip(want) {
            let x = number::to_float(got, size);
            let y = number::to_float(want, size);
            let is_exact = op == AluOp::Ldexp || op.is_conversion();
            let is_close = !is_exact
                && op.info().output.ty.base == BaseType::Float
                && (x - y).abs() <= 0.01 * (y.abs() + f64::from(size == 16));
            // Where the quotient is whole, its rounding moves a remainder by a whole divisor.
            let quotient = || number::to_float(numbers[0][0], bits) / number::to_float(numbers[1][0], bits);
            let is_on_a_step =
                matches!(op, AluOp::Fmod | AluOp::Frem) && (quotient() - quotient().round()).abs() < 0.02;
            assert!(
                got == want || is_close || is_on_a_step,
                "{op:?} {numbers:x?} at {bits} bits: {got:x}, not {want:x}"
            );
        }
    }
}

#[test]
fn every_expansion_keeps_the_meaning() {
    for &op in AluOp::ALL {
        let is_float = op.info().inputs.iter().any(|port| port.ty == AluType::new(BaseType::Float, 0));
        let takes_halves = matches!(op, AluOp::ExtractU16 | AluOp::ExtractI16 | AluOp::InsertU16);
        let has_size = |&bits: &u8| match bits {
            8 => !takes_halves,
            64 => !is_float,
            _ => true,
        };
        for bits in [8, 16, 32, 64].into_iter().filter(has_size) {
            check(op, bits, false);
            check(op, bits, true);
        }
    }
}
