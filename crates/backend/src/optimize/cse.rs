//! Merges the repeated instructions that selection makes within a block.
//!
//! NIR has none left, so only conversions, addresses and the like need looking at.
//! This is local value numbering. Needs and ensures: SSA form.

use cranelift_entity::SecondaryMap;
use isa::{Fields, Flags, Opcode};
use rustc_hash::FxHashMap;

use crate::ir::{Class, Function, Inst, Place, Src, Value, Values};

#[derive(PartialEq, Eq, Hash)]
struct Expression {
    opcode: Opcode,
    settings: (isa::Type, isa::Type, isa::Round, isa::Cond, Flags),
    class: Class,
    srcs: [Option<Src>; 2],
    address: Option<Value>,
}

impl Expression {
    fn of(inst: &Inst, values: &Values) -> Option<(Expression, Value)> {
        use Opcode::*;
        let (opcode, result) = (inst.opcode()?, inst.result()?);
        let may_repeat = matches!(opcode, Mov | CmpsF | CmpsS | CmpsU | AddU | AndB | ShlB | MulS24);
        let is_pure = !inst.srcs.iter().any(|src| matches!(src.place, Place::Element { .. }));
        let Fields { ty, src_ty, round, cond, .. } = inst.fields;
        let expression = || Expression {
            opcode,
            settings: (ty, src_ty, round, cond, inst.flags),
            class: values[result].class,
            srcs: [0, 1].map(|index| inst.srcs.get(index).copied()),
            address: inst.address,
        };
        (may_repeat && is_pure).then(|| (expression(), result))
    }
}

pub fn eliminate_common_subexpressions(func: &mut Function) {
    let mut earlier: SecondaryMap<Value, Option<Value>> = SecondaryMap::new();
    let mut known = FxHashMap::default();
    let mut changed = false;
    for block in func.blocks.values_mut() {
        known.clear();
        block.insts.retain_mut(|inst| {
            if changed {
                inst.rename_reads(&mut |value| earlier[value].unwrap_or(value));
            }
            let Some((expression, result)) = Expression::of(inst, &func.values) else { return true };
            let first = *known.entry(expression).or_insert(result);
            if first != result {
                (earlier[result], changed) = (Some(first), true);
            }
            first == result
        });
    }
    let phi_sources =
        func.blocks.values_mut().flat_map(|block| &mut block.phis).flat_map(|phi| &mut phi.srcs);
    phi_sources.for_each(|src| src.place.rename(&mut |value| earlier[value].unwrap_or(value)));
}
