//! Splits vector arithmetic into scalar arithmetic.

use smallvec::SmallVec;

use crate::*;

/// Gives each component of a per-component operation an instruction of its own. A `mov` becomes a `vecN`.
pub fn scalarize_alu(func: &mut Function) -> bool {
    func.may_have_alu(|op, def| def.components > 1 && !op.is_vec() && op.is_per_component())
        && func.rewrite(|b, value| {
            let count = b.components(value);
            let Some(alu) = b[value].as_alu().filter(|alu| count > 1 && alu.op.is_per_component()).cloned()
            else {
                return Rewrite::Keep;
            };
            b.flags = alu.flags;
            let component = |position| -> Operand {
                let operands: SmallVec<[Operand; 4]> =
                    alu.srcs.iter().map(|src| src.channel(position).into()).collect();
                if alu.op == AluOp::Mov { operands[0] } else { b.alu(alu.op, &operands).into() }
            };
            let components: SmallVec<[Operand; 4]> = (0..count).map(component).collect();
            b.flags = AluFlags::empty();
            AluOp::vec(count.into()).map(|gather| b.alu(gather, &components)).into()
        })
}
