//! Checks an allocation without trusting the allocator's liveness.
//!
//! It follows which value each register cell holds along every path, and tests each read.

use cranelift_entity::SecondaryMap;
use isa::Gpu;

use crate::ir::{BlockId, Function, Inst, Place, Value};
use crate::timing::cell;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("{value} has no register")]
    Unassigned { value: Value },
    #[error("instruction {index} of {block} reads {value}, whose register may hold something else")]
    Clobbered { block: BlockId, index: usize, value: Value },
    #[error("a vector of instruction {index} of {block} is not in consecutive registers")]
    Scattered { block: BlockId, index: usize },
}

type Holders = Vec<Option<Value>>;

pub fn check(func: &Function, gpu: &Gpu) -> Result<(), Fault> {
    let mut at_start: SecondaryMap<BlockId, Option<Holders>> = SecondaryMap::new();
    let Some(entry) = func.blocks.keys().next() else { return Ok(()) };
    at_start[entry] = Some(vec![None; cell::COUNT.into()]);
    let mut pending = std::collections::BTreeSet::from([entry]);
    while let Some(block) = pending.pop_first() {
        let Some(mut holders) = at_start[block].clone() else { continue };
        for (index, inst) in func.blocks[block].insts.iter().enumerate() {
            let cells = |value| match cell::of_place(gpu, func, Place::Value(value)) {
                Some((_, cells)) => Ok(usize::from(cells.start)..usize::from(cells.end)),
                None => Err(Fault::Unassigned { value }),
            };
            for value in inst.reads() {
                if holders[cells(value)?].iter().any(|&holder| holder != Some(value)) {
                    return Err(Fault::Clobbered { block, index, value });
                }
            }
            for value in inst.writes() {
                holders[cells(value)?].fill(Some(value));
            }
            if !has_consecutive_vectors(func, inst) {
                return Err(Fault::Scattered { block, index });
            }
        }
        for &succ in &func.blocks[block].succs {
            let agreed = match &at_start[succ] {
                Some(known) => known.iter().zip(&holders).map(|(a, b)| a.filter(|_| a == b)).collect(),
                None => holders.clone(),
            };
            if at_start[succ].as_ref() != Some(&agreed) {
                at_start[succ] = Some(agreed);
                pending.insert(succ);
            }
        }
    }
    Ok(())
}

fn has_consecutive_vectors(func: &Function, inst: &Inst) -> bool {
    let is_consecutive = |places: &mut dyn Iterator<Item = Place>| {
        let mut bases = places
            .zip(0..)
            .filter_map(|(place, index)| Some(i32::from(func.regs_of(place)?.1.start) - index));
        bases.next().is_none_or(|first| first >= 0 && bases.all(|base| base == first))
    };
    is_consecutive(&mut inst.dsts.iter().copied())
        && inst.operands().all(|operand| is_consecutive(&mut operand.iter().map(|src| src.place)))
}

#[cfg(test)]
mod tests {
    use isa::{Fields, Opcode, Reg};

    use super::*;
    use crate::ir::{Block, Class, Origin, Src, ValueInfo};

    /// Defines two values in these registers, and ends by reading both, as a vector or apart.
    fn checked(first: (Class, u16), second: (Class, u16), as_vector: bool) -> Result<(), Fault> {
        let mut func = Function::default();
        let origin = Origin::default();
        let srcs = [first, second].map(|(class, reg)| {
            Src::value(func.values.push(ValueInfo { class, len: 1, reg: Some(Reg(reg)) }), class.half)
        });
        let mut insts: Vec<_> =
            srcs.iter().map(|src| Inst::copy(src.place, Src::imm(1, src.half), origin)).collect();
        let end = Inst::machine(Opcode::End, Fields::default(), origin);
        insts.push(if as_vector { end.reading_vector(&srcs) } else { end.reading(srcs[0]).reading(srcs[1]) });
        func.blocks.push(Block { insts, ..Block::default() });
        check(&func, &Gpu::A630)
    }

    #[test]
    fn finds_a_half_register_on_top_of_a_live_full_one() {
        assert_eq!(checked((Class::FULL, 1), (Class::fiber(true), 4), false), Ok(()));
        assert!(matches!(
            checked((Class::FULL, 1), (Class::fiber(true), 3), false),
            Err(Fault::Clobbered { .. })
        ));
    }

    #[test]
    fn finds_a_gap_in_a_vector() {
        assert_eq!(checked((Class::FULL, 3), (Class::FULL, 4), true), Ok(()));
        assert!(matches!(checked((Class::FULL, 3), (Class::FULL, 5), true), Err(Fault::Scattered { .. })));
    }
}
