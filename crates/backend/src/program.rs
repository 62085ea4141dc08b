//! Builds the tables around the code: where the inputs, prefetches, immediates and outputs are.

use isa::check::Declared;
use isa::{
    ConstVec4, Gpu, Input, Interface, LiveInput, Output, Prefetch, Program, Reg, Reported, Stats, Variant,
};
use launch::{Slot, Stage};

use crate::abi;
use crate::fit::Immediates;
use crate::ir::{Function, Op, Place};
use crate::legalize::locate;
use crate::resources::Resources;

fn first_register(func: &Function, places: impl Iterator<Item = Place>) -> Reg {
    match locate(func, places, Reg::NONE) {
        isa::Value::Reg(reg) => reg,
        _ => Reg::NONE,
    }
}

/// `program.inputs` already holds the varyings.
pub fn describe_registers(program: &mut Program, func: &Function) {
    for inst in func.insts().take_while(|inst| inst.is_launch()) {
        let reg = first_register(func, inst.dsts.iter().copied());
        let half = inst.writes().any(|value| func.values[value].class.half);
        let fields = &inst.fields;
        if let Op::Input(slot) = inst.op {
            let mask = (1 << inst.dsts.len()) - 1;
            program.live_inputs.push(LiveInput { reg, half, mask });
            program.inputs.push(Input { slot, reg, mask, location: 0, varying: false });
        } else {
            let (sampler, texture) = (fields.sampler.into(), fields.texture.into());
            let (wrmask, location) = (fields.wrmask, fields.offset as u16);
            program.prefetches.push(Prefetch {
                reg,
                half,
                wrmask,
                location,
                bindless: fields.base.is_some(),
                set: fields.base,
                sampler,
                texture,
            });
        }
    }
    let pixel = Slot::SV_BARYCENTRIC_PERSP_PIXEL;
    if program.stage == Some(Stage::Fragment) && !program.inputs.iter().any(|input| input.slot == pixel) {
        program.inputs.push(Input { slot: pixel, reg: Reg::NONE, mask: 0b11, location: 0, varying: false });
    }
    let end = func.blocks.values().next_back().and_then(|block| block.insts.last());
    for (operand, &slot) in end.into_iter().flat_map(|end| end.operands()).zip(&func.outputs) {
        program.outputs.push(Output {
            slot,
            reg: first_register(func, operand.iter().map(|src| src.place)),
            half: operand[0].half,
        });
    }
}

/// All that a driver needs beside the words of `program`, which was made from `shader`.
pub fn interface(
    gpu: &Gpu,
    shader: &nir::Shader,
    program: &Program,
    stats: &Stats,
    variant: &Variant,
    resources: Resources,
) -> Interface {
    let footprint = Reported {
        full_regs: Some(stats.full_regs),
        half_regs: Some(stats.half_regs),
        constlen: Some(stats.constlen),
        ..Reported::default()
    };
    let mut interface = Interface {
        declared: Declared::new(footprint, Some(variant)),
        output_formats: resources.output_formats,
        linkage: resources.linkage,
        ..Interface::new(gpu, shader.info.stage, program, variant)
    };
    interface.driver.constant_data = resources.constant_data;
    interface.driver.aliases = resources.aliases;
    abi::describe_shader(&mut interface, shader, gpu);
    interface
}

pub fn immediate_table(immediates: &Immediates) -> Vec<ConstVec4> {
    let row = |(words, vec4): (&[u32], u32)| ConstVec4 {
        vec4: vec4 as u16,
        words: std::array::from_fn(|index| words.get(index).copied().unwrap_or(ConstVec4::UNUSED)),
    };
    immediates.words().chunks(4).zip(immediates.first_vec4()..).map(row).collect()
}

/// The footprint that the code does not show: in vec4s, of the full and of a separate half file.
pub fn array_footprint(func: &Function, merged: bool) -> (u32, u32) {
    let mut footprint = (0, 0);
    for info in func.values.values().filter(|info| info.len > 1) {
        let Some(end) = info.reg.filter(|reg| reg.is_per_fiber()).map(|reg| u32::from(reg.0 + info.len))
        else {
            continue;
        };
        match (info.class.half, merged) {
            (false, _) => footprint.0 = footprint.0.max(end.div_ceil(4)),
            (true, true) => footprint.0 = footprint.0.max(end.div_ceil(8)),
            (true, false) => footprint.1 = footprint.1.max(end.div_ceil(4)),
        }
    }
    footprint
}
