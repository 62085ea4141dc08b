//! How far into the register and const files a program reaches.

use launch::{PushConsts, RegionKind, Stage};

use crate::{Category, Gpu, Instr, Opcode, Program, Reg, Value};

/// The full and half footprints, in vec4s.
pub fn registers(program: &Program, gpu: &Gpu) -> (u32, u32) {
    let (mut full, mut half) = (0, 0);
    let mut reach = |first: Reg, mask: u32, is_half: bool| {
        let Some(last) = mask.checked_ilog2().filter(|_| first.is_per_fiber()) else { return };
        let last = u32::from(first.0) + last;
        match (is_half, gpu.merged_regs) {
            (false, _) => full = full.max(last / 4 + 1),
            (true, true) => full = full.max(last / 8 + 1),
            (true, false) => half = half.max(last / 4 + 1),
        }
    };
    program.live_inputs.iter().for_each(|input| reach(input.reg, input.mask.into(), input.half));
    program.prefetches.iter().for_each(|tex| reach(tex.reg, tex.wrmask.into(), tex.half));
    let mut aliased = vec![];
    for instr in &program.code {
        for dst in &instr.dsts {
            dst.reg().into_iter().for_each(|reg| reach(reg, instr.dst_mask(), dst.half));
        }
        for (index, src) in instr.srcs.iter().enumerate() {
            let Some(first) = src.reg() else { continue };
            let is_real =
                |reg: &Reg| instr.opcode == Opcode::AliasTex || !aliased.contains(&(*reg, src.half));
            (0..instr.src_len(index, gpu))
                .map(|i| first.offset(i))
                .filter(is_real)
                .for_each(|reg| reach(reg, 1, src.half));
        }
        if instr.opcode == Opcode::AliasTex {
            aliased.extend(instr.dsts.iter().filter_map(|name| Some((name.reg()?, name.half))));
        } else if instr.opcode.category() == Category::Texture {
            aliased.clear();
        }
    }
    (full, half)
}

/// The const vec4s that must exist.
pub fn constlen(program: &Program, gpu: &Gpu) -> u32 {
    let mut a1 = 0;
    let mut words = 0;
    for instr in &program.code {
        if let ([dst], [src]) = (&instr.dsts[..], &instr.srcs[..])
            && let (Some(Reg::A1), Value::Imm(value)) = (dst.reg(), src.value)
        {
            a1 = value & 0xffff;
        }
        words = words.max(end_of_reads(instr, program, gpu)).max(end_of_writes(instr, a1));
    }
    let least = match program.stage {
        Some(Stage::Vertex) => gpu.min_vertex_constlen,
        Some(Stage::Fragment) => gpu.min_fragment_constlen,
        _ => 0,
    };
    words.div_ceil(4).max(least).next_multiple_of(gpu.constlen_unit)
}

fn end_of_reads(instr: &Instr, program: &Program, gpu: &Gpu) -> u32 {
    // Shared push constants lie outside `constlen`.
    let may_share = gpu.has_shared_push_consts && program.layout.region(RegionKind::PushConsts).is_none();
    let outside = if may_share { PushConsts::SHARED_FIRST_WORD } else { u32::MAX };
    let indexable = [
        RegionKind::PushConsts,
        RegionKind::UboRanges,
        RegionKind::Preamble,
        RegionKind::Global,
        RegionKind::UboPtrs,
    ];
    let end = |(index, src): (usize, &crate::Operand)| match src.value {
        Value::Const(word) if u32::from(word) < outside => {
            u32::from(word) + u32::from(instr.src_len(index, gpu))
        }
        Value::RelativeConst(_) => {
            // A fragment shader indexes its parameters by view.
            let by_view = (program.stage == Some(Stage::Fragment)).then_some(RegionKind::DriverParams);
            let regions = indexable.into_iter().chain(by_view).filter_map(|kind| program.layout.region(kind));
            regions.map(|region| region.end_vec4().min(gpu.graphics_consts) * 4).max().unwrap_or(0)
        }
        _ => 0,
    };
    instr.srcs.iter().enumerate().map(end).max().unwrap_or(0)
}

fn end_of_writes(instr: &Instr, a1: u32) -> u32 {
    let start = u32::from(instr.fields.const_dst) + if instr.reads_a1() { a1 } else { 0 };
    let count = u32::from(instr.fields.count);
    match instr.opcode {
        Opcode::Stc | Opcode::Stsc => start + count,
        Opcode::LdcK | Opcode::LdgK => start + 4 * count,
        _ => 0,
    }
}
