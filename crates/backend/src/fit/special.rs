//! Gives predicates and addresses their registers, before scheduling.
//!
//! There are too few to spill, but every such value can be made again from its sources. So each is
//! made just before the first reader in a block that does not find it in a register; the scheduler
//! then moves it up as far as the readers of the previous one allow.

use cranelift_entity::SecondaryMap;
use isa::{Gpu, Reg};
use smallvec::SmallVec;

use crate::ir::{BlockId, Class, File, Function, Inst, Liveness, Place, Value, ValueInfo};

/// A two-predicate branch needs this many at once, so they are never lent beyond a block.
const LOCAL_PREDICATES: usize = 2;

/// One register, and the value that names it from here on.
struct Register {
    name: Value,
    file: File,
    holds: Option<Value>,
    last_used: usize,
}

pub fn assign_special_registers(func: &mut Function, gpu: &Gpu) {
    let is_special = |func: &Function, value: Value| func.values[value].class.is_special();
    let mut makers: SecondaryMap<Value, Option<Box<Inst>>> = SecondaryMap::new();
    for inst in func.insts() {
        if let Some(value) = inst.result().filter(|&value| is_special(func, value)) {
            makers[value] = Some(Box::new(inst.clone()));
        }
    }
    if makers.values().all(Option::is_none) {
        return;
    }
    let predicates = (0..gpu.predicates as u16).map(|index| (Class::PREDICATE, Reg::P0.offset(index)));
    let mut registers: Vec<Register> = (predicates.chain([(Class::A0, Reg::A0), (Class::A1, Reg::A1)]))
        .map(|(class, reg)| Register {
            name: func.values.push(ValueInfo { class, len: 1, reg: Some(reg) }),
            file: class.file,
            holds: None,
            last_used: 0,
        })
        .collect();
    let (kept_in, lent) = keep_predicates_across_blocks(func, gpu);

    for (id, block) in &mut func.blocks {
        registers.iter_mut().for_each(|register| (register.holds, register.last_used) = (None, 0));
        let is_concerned = |inst: &Inst| {
            let places = inst.srcs.iter().map(|src| src.place).chain(inst.dsts.first().copied());
            inst.address.is_some() || places.filter_map(Place::scalar).any(|value| makers[value].is_some())
        };
        let (count, first) = (block.insts.len(), block.insts.iter().position(is_concerned));
        let Some(first) = first else { continue };
        for (mut inst, index) in block.insts.split_off(first).into_iter().zip(first..) {
            if let Some(value) = inst.result().filter(|&value| makers[value].is_some()) {
                let Some(register) = kept_in[value] else { continue };
                inst.dsts[0] = Place::Value(registers[register].name);
            }
            let wanted: SmallVec<[Value; 2]> =
                inst.reads().filter(|&value| makers[value].is_some()).collect();
            for value in wanted {
                let holder = kept_in[value]
                    .or_else(|| registers.iter().position(|register| register.holds == Some(value)));
                let chosen = holder.or_else(|| {
                    let file = func.values[value].class.file;
                    let free = (0..registers.len())
                        .filter(|&at| registers[at].file == file && lent[id] >> at & 1 == 0);
                    // Only p0.x can predicate, so the block's branch gets it if it can.
                    let is_exit = index + 1 == count;
                    free.min_by_key(|&at| {
                        if is_exit && at == 0 && registers[0].last_used <= index {
                            (0, false)
                        } else {
                            (registers[at].last_used, at == 0)
                        }
                    })
                });
                let (Some(chosen), Some(maker)) = (chosen, &makers[value]) else { continue };
                let register = &mut registers[chosen];
                if holder.is_none() {
                    block.insts.push(Inst {
                        dsts: smallvec::smallvec![Place::Value(register.name)],
                        ..Inst::clone(maker)
                    });
                }
                (register.holds, register.last_used) = (Some(value), index + 1);
                inst.rename_reads(&mut |read| if read == value { register.name } else { read });
            }
            block.insts.push(inst);
        }
    }
}

/// Lends the upper predicate registers to values that are read in later blocks. Returns the register
/// of each such value, and a mask of the registers that each block has to leave alone.
fn keep_predicates_across_blocks(
    func: &Function,
    gpu: &Gpu,
) -> (SecondaryMap<Value, Option<usize>>, SecondaryMap<BlockId, u8>) {
    let (mut kept_in, mut lent) = (SecondaryMap::new(), SecondaryMap::new());
    if gpu.predicates as usize <= LOCAL_PREDICATES
        || func.values.values().all(|info| info.class != Class::PREDICATE || info.reg.is_some())
    {
        return (kept_in, lent);
    }
    let liveness = Liveness::at_block_edges(func);
    let mut crossings: Vec<(Value, BlockId)> = (func.blocks.keys())
        .flat_map(|id| {
            liveness.live_in[id].iter().chain(&liveness.live_out[id]).map(move |&value| (value, id))
        })
        .filter(|&(value, _)| func.values[value].class == Class::PREDICATE)
        .collect();
    crossings.sort();
    for blocks in crossings.chunk_by(|a, b| a.0 == b.0) {
        let taken = blocks.iter().fold(0_u8, |taken, &(_, block)| taken | lent[block]);
        if let Some(register) =
            (LOCAL_PREDICATES..gpu.predicates as usize).find(|&register| taken >> register & 1 == 0)
        {
            kept_in[blocks[0].0] = Some(register);
            blocks.iter().for_each(|&(_, block)| lent[block] |= 1 << register);
        }
    }
    (kept_in, lent)
}
