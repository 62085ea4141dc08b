//! Makes the ir3 form runnable after any pass, so that a wrong result can be traced to one.
//!
//! Nothing is scheduled, allocated or legalized: each instruction becomes one machine instruction that waits for
//! all before it, on scratch registers that the emulator fills from an unbounded file of values. A value that has a
//! register lives in that register's place in the file, so a wrong allocation gives a wrong result too.

mod scratch;

use cranelift_entity::SecondaryMap;
use isa::{Fields, Flags, Gpu, Input, Instr, Opcode, Operand, Options, Output, Program, Reg, Transfers};

use self::scratch::{Homes, Scratch};
use crate::ir::{BlockId, Function, Inst, Place, Src, new_value};

/// No result takes longer than this many slots to land, unless a flag waits for it.
const LONGEST_DELAY: u8 = 7;

/// A program without its const tables, and the transfers of each of its instructions.
pub struct Runnable {
    pub program: Program,
    pub transfers: Vec<Transfers>,
}

/// `None` if one instruction needs more registers than there are.
pub fn runnable(func: &Function, gpu: &Gpu) -> Option<Runnable> {
    let mut func = without_phis(func);
    let homes = Homes::of(&func, gpu);
    let mut writer = Writer {
        func: &func,
        homes: &homes,
        out: Runnable { program: Program::default(), transfers: Vec::new() },
        jumps: Vec::new(),
        outputs: Vec::new(),
    };
    let launched = writer.launch()?;
    writer.blocks()?;
    let Writer { mut out, outputs, .. } = writer;

    launched.into_iter().for_each(|(value, reg)| func.values[value].reg = Some(reg));
    crate::program::describe_registers(&mut out.program, &func);
    let varying = |&(location, slot)| Input {
        slot,
        reg: Reg::NONE,
        mask: 0xf,
        location: location as u16,
        varying: true,
    };
    out.program.inputs.extend(func.varyings.iter().map(varying));
    out.program.outputs = outputs;
    Some(out)
}

/// Each phi becomes a copy to a new value at the end of each predecessor, and a copy from that in its own place.
fn without_phis(func: &Function) -> Function {
    let mut func = func.clone();
    for id in func.blocks.keys() {
        let (phis, preds) = (std::mem::take(&mut func.blocks[id].phis), func.blocks[id].preds.clone());
        let mut arrivals = Vec::new();
        for phi in phis {
            let class = func.values[phi.dst].class;
            let carrier = new_value(&mut func.values, class);
            for (&pred, &src) in preds.iter().zip(&phi.srcs) {
                func.blocks[pred].insert_last(Inst::copy(Place::Value(carrier), src, phi.origin));
            }
            arrivals.push(Inst::copy(Place::Value(phi.dst), Src::value(carrier, class.half), phi.origin));
        }
        func.blocks[id].insts.splice(0..0, arrivals);
    }
    func
}

struct Writer<'a> {
    func: &'a Function,
    homes: &'a Homes,
    out: Runnable,
    /// Each instruction that jumps, with the block that it goes to; with none, it goes to the end.
    jumps: Vec<(usize, Option<BlockId>)>,
    outputs: Vec<Output>,
}

impl Writer<'_> {
    fn push(&mut self, instr: Instr, transfers: Transfers) {
        let flags = instr.flags | Flags::SS | Flags::SY | Flags::JP;
        self.out.program.code.push(Instr { flags, nop: LONGEST_DELAY, ..instr });
        self.out.transfers.push(transfers);
    }

    fn last_goes_to(&mut self, target: Option<BlockId>) {
        self.jumps.push((self.out.transfers.len() - 1, target));
    }

    /// Picks registers for what the hardware supplies, and takes it from there.
    fn launch(&mut self) -> Option<Vec<(crate::ir::Value, Reg)>> {
        let (mut scratch, mut launched) = (Scratch::new(self.func, self.homes), Vec::new());
        for inst in self.func.insts().take_while(|inst| inst.is_launch()) {
            let first = scratch.destination(inst, None)?.reg()?;
            launched.extend(
                inst.dsts.iter().zip(0..).filter_map(|(dst, at)| Some((dst.value()?, first.offset(at)))),
            );
        }
        self.push(Instr::bare(Opcode::Nop), scratch.transfers);
        Some(launched)
    }

    fn blocks(&mut self) -> Option<()> {
        let mut starts = SecondaryMap::<BlockId, usize>::new();
        for (id, block) in &self.func.blocks {
            starts[id] = self.out.transfers.len();
            block.insts.iter().try_for_each(|inst| self.instruction(inst))?;
            for (way, &succ) in block.succs.iter().enumerate() {
                if way > 0 {
                    self.push(Instr::bare(Opcode::Jump), Transfers::default());
                }
                self.last_goes_to(Some(succ));
            }
        }
        let end = self.out.transfers.len() - 1;
        for &(from, target) in &self.jumps {
            let to = target.map_or(end, |block| starts[block]);
            self.out.program.code[from].fields.target = to as i32 - from as i32;
        }
        if self.out.program.code[end].opcode == Opcode::ChMask {
            self.push(Instr::bare(Opcode::ChSh), Transfers::default());
        }
        Some(())
    }

    fn instruction(&mut self, inst: &Inst) -> Option<()> {
        let Some(opcode) = inst.opcode() else { return Some(()) };
        let mut scratch = Scratch::new(self.func, self.homes);
        inst.address.into_iter().try_for_each(|address| scratch.address(address))?;
        let is_end = matches!(opcode, Opcode::End | Opcode::ChMask);
        let stage = |operand| if is_end { scratch.vector(operand) } else { scratch.source(operand) };
        let srcs: Vec<Operand> = inst.operands().map(stage).collect::<Option<_>>()?;
        let tied = srcs.last().and_then(|last| last.reg()).filter(|_| inst.is_tied());
        let dst = if inst.dsts.is_empty() { None } else { Some(scratch.destination(inst, tied)?) };
        if is_end {
            let output = |(src, &slot): (&Operand, _)| Some(Output { slot, reg: src.reg()?, half: src.half });
            self.outputs = srcs.iter().zip(&self.func.outputs).filter_map(output).collect();
        }

        let Scratch { moves, transfers: Transfers { mut loads, stores }, .. } = scratch;
        for part in moves {
            self.push(part, Transfers { loads: std::mem::take(&mut loads), stores: Vec::new() });
        }
        let instr = Instr { flags: inst.flags, ..Instr::new(opcode, inst.fields, dst, srcs) };
        // A killed fiber could keep a loop spinning.
        let leave =
            inst.is(Opcode::Kill).then(|| Instr::new(Opcode::Br, Fields::default(), [], [instr.srcs[0]]));
        self.push(as_the_emulator_takes(instr, inst), Transfers { loads, stores });
        if let Some(branch) = leave {
            self.push(branch, Transfers::default());
            self.last_goes_to(None);
        }
        Some(())
    }
}

/// Where the hardware's form differs from the IR's, or takes several instructions.
fn as_the_emulator_takes(mut instr: Instr, inst: &Inst) -> Instr {
    crate::legalize::spell_implicit_operands(&mut instr, inst);
    match instr.opcode {
        Opcode::DsxPp | Opcode::DsyPp => instr.fields.options |= Options::PROJECT,
        Opcode::Samgp0 => instr.opcode = Opcode::Samgq,
        _ => {}
    }
    instr
}
