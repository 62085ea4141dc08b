//! Settles the registers of a shader's inputs before it is scheduled. A binning pass must have those
//! of its main variant, which then need not be compiled to the end.

use isa::Reg;

use super::bundles::Bundles;
use super::vectors;
use crate::ir::{Class, Function, Inst, Op, Value};

/// What is left when the inputs have taken this many registers must hold any one vector.
const MOST_TAKEN: u16 = 160;

/// Each input gets the next free registers, with room for the rest of its bundle if there is enough.
pub fn pin_inputs(func: &mut Function, bundles: &mut Bundles) {
    let launch =
        func.insts().take_while(|inst| inst.is_launch()).filter(|inst| matches!(inst.op, Op::Input(_)));
    let inputs: Vec<Value> = launch
        .flat_map(|inst| inst.writes())
        .filter(|&value| func.values[value].class == Class::FULL)
        .collect();
    let first_free =
        inputs.iter().filter_map(|&value| func.values[value].reg).map(|reg| reg.0 + 1).max().unwrap_or(0);
    let loose: Vec<Value> = inputs.into_iter().filter(|&value| func.values[value].reg.is_none()).collect();
    let (mut starts, mut next) = (Vec::new(), first_free);
    for &value in &loose {
        let (bundle, position) = bundles.place(value).unzip();
        let known =
            starts.iter().find(|&&(known, _)| bundle.is_some() && known == bundle).map(|&(_, start)| start);
        let start = known.unwrap_or_else(|| {
            starts.push((bundle, next));
            let width = bundle.map_or(1, |bundle| bundles.run(bundle).len() as u16);
            next += width;
            next - width
        });
        func.values[value].reg = Some(Reg(start + position.unwrap_or(0) as u16));
    }
    if next > MOST_TAKEN {
        loose.iter().zip(first_free..).for_each(|(&value, reg)| func.values[value].reg = Some(Reg(reg)));
        *bundles = vectors::line_up(func);
    }
}

/// Puts the inputs in the registers where `main` has them.
pub fn copy_input_registers(func: &mut Function, main: &Function) {
    let launch = func.blocks.values().flat_map(|block| &block.insts).take_while(|inst| inst.is_launch());
    for inst in launch {
        let theirs = main.insts().take_while(|other| other.is_launch()).find(|other| other.op == inst.op);
        for (value, other) in inst.writes().zip(theirs.into_iter().flat_map(Inst::writes)) {
            func.values[value].reg = main.values[other].reg;
        }
    }
}
