//! From allocated blocks to the instructions that the hardware runs: jumps, sync flags and nops.
//!
//! Needs: allocated blocks, in any valid order. Ensures: code that `isa::check` finds no hazard in. Layout comes first,
//! since flags and nops depend on the paths; flags before nops, since the `nop` that carries a flag fills a slot; and
//! packing last, since it changes no timing.

mod alias;
mod delay;
mod hints;
mod last_use;
mod layout;
mod line;
mod markers;
mod pack;
mod predicate;
mod reconverge;
mod sync;

use isa::{Flags, Instr, Opcode};
use launch::Stage;

use crate::ir::{Function, Op, Origin};
use crate::options::DebugFlags;
use crate::target::Target;
use crate::timing::BOTH_FLAGS;
use layout::MachineBlock;
use line::{Access, Line, LineId};
pub use line::{Cause, Wait, locate, spell_implicit_operands};

/// Where an instruction came from, and what it waits for. Producers are indices into the code.
#[derive(Clone, Debug, Default)]
pub struct Provenance {
    /// One for each repetition.
    pub origins: smallvec::SmallVec<[Origin; 1]>,
    pub waits: Vec<Wait>,
}

#[derive(Default)]
pub struct Code {
    pub instrs: Vec<Instr>,
    pub provenance: Vec<Provenance>,
    pub branch_stack: u32,
}

pub fn legalize(func: &Function, target: &Target) -> Code {
    let gpu = target.gpu;
    let launch = func.insts().take_while(|inst| inst.is_launch());
    let prefetch_results = launch.filter(|inst| inst.op == Op::Prefetch).flat_map(|inst| &inst.dsts);
    let prefetched: Vec<Access> =
        prefetch_results.filter_map(|&place| Access::of(gpu, func, place, 0)).collect();

    let mut drafts = layout::draft(func, gpu);
    markers::mark_last_relative_accesses(&mut drafts);
    let owes_release = markers::mark_last_varying_read(&mut drafts, gpu, !prefetched.is_empty());
    predicate::predicate(&mut drafts, gpu);
    let mut blocks = layout::lay_out(drafts, gpu, func.ends_terminated_fibers);
    close(&mut blocks, target, owes_release);
    // Under an override, the driver may have turned off the kind of access that does it.
    if gpu.has_descriptor_prefetch && target.replaced.is_none() {
        hints::prefetch_descriptors(&mut blocks);
    }
    apply_debug_flags(&mut blocks, target);
    let mut count = 0;
    for line in blocks.iter_mut().flat_map(|block| &mut block.lines) {
        count += 1;
        line.id = count;
    }

    let has_wave_pairs = gpu.pairs_waves && matches!(target.stage, Stage::Fragment | Stage::Compute);
    let reconvergence = reconverge::analyze(&blocks, has_wave_pairs);
    // These stages go on in the wave of the one before, whose work may still be pending.
    let inherits_wave = matches!(target.stage, Stage::TessCtrl | Stage::Geometry);
    sync::place_flags(
        &mut blocks,
        &reconvergence,
        &prefetched,
        if inherits_wave { BOTH_FLAGS } else { Flags::empty() },
    );
    delay::insert_nops(&mut blocks, gpu);
    markers::mark_joins(&mut blocks, &reconvergence.joins, gpu);
    if gpu.has_helper_stop && target.stage == Stage::Fragment {
        hints::stop_helpers(&mut blocks);
    }
    last_use::find_last_uses(&mut blocks, gpu);

    let mut repeats = Vec::new();
    for block in &mut blocks {
        if !target.debug.contains(DebugFlags::EXPAND_RPT) {
            pack::merge_repeats(&mut block.lines, gpu, |gone, kept| {
                repeats.push(Merged { gone: gone.id, origin: gone.origin, kept: kept.id })
            });
        }
        pack::fold_nops(&mut block.lines, gpu);
        last_use::mark_last_uses(&mut block.lines);
    }
    alias::insert_aliases(&mut blocks);
    flatten(blocks, count, &repeats, reconvergence.depth)
}

/// Adds what has to stand around the last instruction. Every fiber comes here, killed ones too.
fn close(blocks: &mut [MachineBlock], target: &Target, owes_release: bool) {
    let Some(MachineBlock { lines, .. }) = blocks.last_mut() else { return };
    let origin = Origin::default();
    if owes_release {
        lines.insert(0, Line::empty_varying_read(target.gpu, Flags::EI, origin));
    } else if lines.last().is_some_and(|line| line.is(Opcode::ChMask)) {
        lines.push(Line::bare(Opcode::ChSh, Flags::empty(), origin));
    } else if target.stage == Stage::Compute && target.gpu.needs_closing_lock {
        let lock = Line::bare(Opcode::Lock, BOTH_FLAGS | Flags::JP, origin);
        lines.splice(0..0, [lock, Line::bare(Opcode::Unlock, Flags::empty(), origin)]);
    }
}

/// `fullsync` and `fullnop` rule out a missing flag or nop as the cause of a fault.
fn apply_debug_flags(blocks: &mut [MachineBlock], target: &Target) {
    let debug = target.debug;
    for block in blocks.iter_mut().filter(|_| debug.intersects(DebugFlags::FULL_SYNC | DebugFlags::FULL_NOP))
    {
        for line in std::mem::take(&mut block.lines) {
            let is_echo = line.unit == crate::timing::Unit::Control
                && line.instr.opcode.category() == isa::Category::Texture;
            let mut last_two = block.lines.iter().rev().take(2);
            let goes_with_previous = is_echo
                || line.is(Opcode::Br) && block.lines.last().is_some_and(|last| last.is(Opcode::Kill))
                || last_two.clone().any(|last| last.is(Opcode::Stsc))
                || last_two.next().is_some_and(|last| last.is(Opcode::Lock) || last.is(Opcode::Unlock));
            if debug.contains(DebugFlags::FULL_SYNC) && !goes_with_previous {
                block.lines.push(Line::bare(Opcode::Nop, BOTH_FLAGS, line.origin));
            }
            if debug.contains(DebugFlags::FULL_NOP) && !goes_with_previous {
                block.lines.push(Line::nops(target.gpu.longest_delay(), line.origin));
            }
            block.lines.push(line);
        }
    }
}

/// A line that has become a repetition of another.
struct Merged {
    gone: LineId,
    origin: Origin,
    kept: LineId,
}

/// Numbers the instructions, and turns references to blocks and lines into such numbers.
fn flatten(blocks: Vec<MachineBlock>, ids: u32, repeats: &[Merged], branch_stack: u32) -> Code {
    let mut starts = Vec::with_capacity(blocks.len());
    let mut index_of = vec![0; ids as usize + 1];
    let mut count = 0;
    for block in &blocks {
        starts.push(count);
        for line in &block.lines {
            index_of[line.id as usize] = count;
            count += 1;
        }
    }
    repeats.iter().for_each(|&Merged { gone, kept, .. }| index_of[gone as usize] = index_of[kept as usize]);
    let mut code = Code {
        instrs: Vec::with_capacity(count as usize),
        provenance: Vec::with_capacity(count as usize),
        branch_stack,
    };
    for Line { mut instr, target, origin, mut waits, .. } in blocks.into_iter().flat_map(|block| block.lines)
    {
        if let Some(target) = target {
            instr.fields.target = starts[target] as i32 - code.instrs.len() as i32;
        }
        waits.iter_mut().for_each(|wait| wait.producer = wait.producer.map(|id| index_of[id as usize]));
        code.instrs.push(instr);
        code.provenance.push(Provenance { origins: smallvec::smallvec![origin], waits });
    }
    repeats.iter().for_each(|&Merged { origin, kept, .. }| {
        code.provenance[index_of[kept as usize] as usize].origins.push(origin)
    });
    code
}
