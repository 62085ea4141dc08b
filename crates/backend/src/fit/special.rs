//! Gives predicates and addresses their registers, before scheduling.
//!
//! There are too few to spill, but every such value can be made again from its sources. So each is
//! made just before the first reader in a block that does not find it in a register; the scheduler
//! then moves it up as far as the readers of the previous one allow.
//!
//! This is rematerialisation, with least-recently-used replacement within a block. Needs: SSA form, so that the sources
//! still hold their values at every reader. Ensures: every predicate and address has a register.

use cranelift_entity::{EntityRef, SecondaryMap};
use isa::{Gpu, Opcode, Options, Reg};
use smallvec::SmallVec;

use crate::ir::{BlockId, Class, File, Function, Inst, Intervals, Liveness, Place, Src, Value, ValueInfo};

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
    let loans = Loans::of(func, gpu);

    for (id, block) in &mut func.blocks {
        registers.iter_mut().for_each(|register| (register.holds, register.last_used) = (None, 0));
        let is_concerned = |inst: &Inst| {
            let places = inst.srcs.iter().map(|src| src.place).chain(inst.dsts.first().copied());
            inst.address.is_some() || places.filter_map(Place::scalar).any(|value| makers[value].is_some())
        };
        let count = block.insts.len();
        let Some(first) = block.insts.iter().position(is_concerned) else { continue };
        for (mut inst, index) in block.insts.split_off(first).into_iter().zip(first..) {
            if let Some(value) = inst.result().filter(|&value| makers[value].is_some()) {
                let Some(register) = loans.register_of[value] else { continue };
                inst.dsts[0] = Place::Value(registers[register].name);
            }
            let wanted: SmallVec<[Value; 2]> =
                inst.reads().filter(|&value| makers[value].is_some()).collect();
            for value in wanted {
                let holder = loans.register_of[value]
                    .or_else(|| registers.iter().position(|register| register.holds == Some(value)));
                let chosen = holder.or_else(|| {
                    let file = func.values[value].class.file;
                    let free = (0..registers.len())
                        .filter(|&at| registers[at].file == file && !loans.is_lent(at, id));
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

/// The upper predicate registers, lent to values that are read in later blocks.
#[derive(Default)]
struct Loans {
    register_of: SecondaryMap<Value, Option<usize>>,
    /// For each predicate register, the blocks that have to leave it alone.
    lent_in: Vec<Intervals<usize>>,
}

impl Loans {
    /// Each value, in order, gets the first register that is free in all its blocks.
    fn of(func: &Function, gpu: &Gpu) -> Loans {
        let mut loans = Loans::default();
        let is_open = |info: &ValueInfo| info.class == Class::PREDICATE && info.reg.is_none();
        if gpu.predicates as usize <= LOCAL_PREDICATES || !func.values.values().any(is_open) {
            return loans;
        }
        loans.lent_in.resize(gpu.predicates as usize, Intervals::default());
        let liveness = Liveness::at_block_edges(func);
        let runs: Vec<_> =
            liveness.crossed_blocks().filter(|(value, _)| is_open(&func.values[*value])).collect();
        for runs in runs.chunk_by(|a, b| a.0 == b.0) {
            let mut blocks = Intervals::default();
            runs.iter().for_each(|(_, run)| blocks.add(run.clone()));
            let mut upper = LOCAL_PREDICATES..loans.lent_in.len();
            if let Some(register) = upper.find(|&register| !loans.lent_in[register].overlaps(&blocks)) {
                loans.register_of[runs[0].0] = Some(register);
                loans.lent_in[register].absorb(blocks);
            }
        }
        loans
    }

    fn is_lent(&self, register: usize, block: BlockId) -> bool {
        self.lent_in.get(register).is_some_and(|blocks| blocks.contains(block.index()))
    }
}

/// Has the scalar ALU make the predicates that are the same for a whole wave. `up0` needs no delay slots, only `(ss)`.
///
/// It also writes the predicate of parked fibers, so it is kept from the registers that are lent across blocks.
pub fn use_scalar_predicates(func: &mut Function, gpu: &Gpu) {
    let values = &func.values;
    let local = Reg::P0..Reg::P0.offset(LOCAL_PREDICATES as u16);
    let is_uniform = |src: &Src| match src.place {
        Place::Value(value) => values[value].class.file == File::Shared,
        place => matches!(place, Place::Const(_) | Place::Imm(_)),
    };
    let blocks = func.blocks.values_mut().filter(|block| gpu.has_scalar_predicates && !block.in_preamble);
    for inst in blocks.flat_map(|block| &mut block.insts) {
        if matches!(inst.opcode(), Some(Opcode::CmpsF | Opcode::CmpsS | Opcode::CmpsU))
            && inst.result().and_then(|value| values[value].reg).is_some_and(|reg| local.contains(&reg))
            && inst.srcs.iter().all(|src| is_uniform(src) && !src.half)
        {
            inst.fields.options |= Options::SCALAR;
        }
    }
}
