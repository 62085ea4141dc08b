//! Mesa's estimate of the slots that a program waits at `(ss)` and `(sy)`.
//!
//! Its latencies are frozen as Mesa has them, down to guessing the wave size from the stage. Ours are in `model.rs`.

use launch::Stage;

use crate::{Category, Flags, Gpu, Instr, Opcode, Options, Program};

const SFU_LATENCY: u32 = 10;
const SHARED_WRITE_LATENCY: u32 = 6;

/// `sstall` and `systall`.
pub fn estimate(program: &Program, gpu: &Gpu) -> (u32, u32) {
    let double_wave = matches!(program.stage, Some(Stage::Fragment | Stage::Compute));
    (
        stalls(program, Flags::SS, ss_latency),
        stalls(program, Flags::SY, |instr| sy_latency(instr, gpu, double_wave)),
    )
}

/// Each block starts with nothing outstanding, and only the latest producer is waited for.
fn stalls(program: &Program, flag: Flags, latency: impl Fn(&Instr) -> Option<u32>) -> u32 {
    let (code, preamble) = (program.unpadded_code(), program.preamble());
    let starts = block_starts(code);
    let (mut total, mut outstanding) = (0, 0u32);
    for (index, instr) in code.iter().enumerate().filter(|(index, _)| !preamble.contains(index)) {
        if starts[index] {
            outstanding = 0;
        }
        if instr.has(flag) {
            total += std::mem::take(&mut outstanding);
        }
        outstanding = latency(instr).unwrap_or(outstanding.saturating_sub(instr.slots()));
    }
    total
}

fn block_starts(code: &[Instr]) -> Vec<bool> {
    let mut starts = vec![false; code.len() + 1];
    for (index, instr) in code.iter().enumerate() {
        if let Some(start) = instr.target(index).and_then(|target| starts.get_mut(target)) {
            *start = true;
        }
        let predicates = matches!(instr.opcode, Opcode::PredT | Opcode::PredF | Opcode::PredE);
        // The branch that follows a `kill` is added to the middle of a block.
        let follows_kill = instr.opcode == Opcode::Br
            && code[..index].last().is_some_and(|last| last.opcode == Opcode::Kill);
        starts[index + 1] |= (instr.opcode.has_target() && !follows_kill) || predicates;
        starts[index] |= instr.opcode == Opcode::End;
    }
    starts
}

fn ss_latency(instr: &Instr) -> Option<u32> {
    use Opcode::*;
    if instr.opcode.category() == Category::Sfu || matches!(instr.opcode, Ldl | Ldlw | Ldlv | GetFiberId) {
        return Some(SFU_LATENCY);
    }
    let writes_shared = instr.dsts.iter().any(|dst| dst.is_shared()) || instr.fields.has(Options::SCALAR);
    (writes_shared || instr.opcode == Shfl).then_some(SHARED_WRITE_LATENCY)
}

fn sy_latency(instr: &Instr, gpu: &Gpu, double_wave: bool) -> Option<u32> {
    use Opcode::*;
    // The data of an `atomic.b` counts as part of its result.
    let data = if instr.opcode == AtomicB { instr.src_len(2, gpu).into() } else { 0 };
    let components = u32::BITS - instr.dst_mask().leading_zeros() + data;
    let (single, double) = match instr.opcode {
        Ldc => (18 + 4 * components, (21 + 8 * components) / 2),
        TcInv => return None,
        opcode if opcode.category() == Category::Texture => {
            [(51, 29), (53, 30), (62, 38), (64, 39)][components.clamp(1, 4) as usize - 1]
        }
        Ldg | LdgA | Ldp | LdibB | Ldib | Ldgb | RayIntersection | AtomicB | AtomicS | AtomicL | AtomicG => {
            (109 + components, (172 + components) / 2)
        }
        _ => return None,
    };
    Some(if double_wave { double } else { single })
}
