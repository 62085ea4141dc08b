//! Float arithmetic in 16 bits, whatever precision the shader asks for.

use crate::*;

/// Narrows the sources of each 32-bit float operation and widens its result. Between two such operations the
/// conversions cancel. Results change, so no compile does this by itself.
pub fn narrow_floats(func: &mut Function) -> bool {
    use AluOp::*;
    let has_half_form = |op| {
        matches!(
            op,
            Fadd | Fsub | Fmul | Ffma | Fdiv | Flrp | Fmin | Fmax | Fneg | Fabs | Fsat | Ffract | Ffloor
        ) || matches!(op, Fdot2 | Fdot3 | Fdot4 | Frcp | Frsq | Fsqrt | Fpow | Fexp2 | Flog2)
    };
    func.rewrite(|b, value| {
        let def = b[value].def;
        let Some(mut alu) =
            b[value].as_alu().filter(|alu| has_half_form(alu.op) && def.bit_size == 32).cloned()
        else {
            return Rewrite::Keep;
        };
        alu.srcs.iter_mut().for_each(|src| src.value = b.f2f16(src.value));
        let half = b.insert(InstKind::Alu(alu), Def::new(def.components, 16));
        Rewrite::Replace(b.f2f32(half))
    })
}
