//! The instructions that must, or must not, stand next to each other or in a certain place.

use launch::{Slot, Stage};

use super::{Report, Subject, has_ss_bit};
use crate::{Category, Flags, Instr, Opcode, Options, Reg};

const BOTH: Flags = Flags::SS.union(Flags::SY);
/// An `alias.tex` run and its user must lie within one such group of instructions.
const FETCH_GROUP: usize = 16;

pub(super) fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    let mut in_first_arm = false;
    for (index, instr) in subject.code.iter().enumerate() {
        check_demanded_flags(subject, index, report);
        check_follower(subject, index, in_first_arm, report);
        check_place(subject, index, report);
        match instr.opcode {
            Opcode::PredT | Opcode::PredF => in_first_arm = !in_first_arm,
            Opcode::PredE => in_first_arm = false,
            Opcode::AliasTex if index == 0 || subject.code[index - 1].opcode != Opcode::AliasTex => {
                check_alias_run(subject, index, report)
            }
            _ => {}
        }
    }
    check_prefetches(subject, report);
}

/// The flags that an instruction needs whatever is pending, and why.
fn demand(subject: &Subject<'_>, index: usize) -> Option<(Flags, &'static str)> {
    let (instr, before) = (&subject.code[index], index.checked_sub(1).map(|before| &subject.code[before]));
    match before.map(|before| before.opcode) {
        _ if instr.opcode == Opcode::Shpe => Some((BOTH, "the end of the preamble")),
        None if matches!(subject.program.stage, Some(Stage::TessCtrl | Stage::Geometry)) => {
            Some((BOTH, "the first instruction of a stage that continues another's wave"))
        }
        Some(Opcode::Bar | Opcode::Fence | Opcode::CcInv) => {
            Some((BOTH, "the instruction after a barrier or fence"))
        }
        Some(Opcode::ResInfo | Opcode::ResInfoB) if !subject.accesses[index - 1].writes.is_empty() => {
            Some((Flags::SS, "the instruction after resinfo"))
        }
        _ if instr.opcode == Opcode::Lock => Some((BOTH, "the closing lock")),
        _ => None,
    }
}

pub(super) fn demanded_flags(subject: &Subject<'_>, index: usize) -> Flags {
    demand(subject, index).map_or(Flags::empty(), |(flags, _)| flags)
}

fn check_demanded_flags(subject: &Subject<'_>, index: usize, report: &mut Report<'_>) {
    let Some((flags, what)) = demand(subject, index) else { return };
    let instr = &subject.code[index];
    // Idle slots may come first, and one of them may carry the flags.
    let nops = subject.code[index..].iter().take_while(|instr| instr.opcode == Opcode::Nop).count();
    let missing =
        subject.code[index..].iter().take(nops + 1).fold(flags, |missing, instr| missing - instr.flags);
    // Mesa loses them after a barrier that ends a block, and its code is known to work. The last instruction has
    // a block of its own there, even if no branch leads to it.
    let is_last = |instr: &Instr| matches!(instr.opcode, Opcode::End | Opcode::ChMask);
    let starts_block =
        subject.graph.starts_block(index) || subject.code.get(index + nops).is_some_and(is_last);
    let is_excused = index > 0 && starts_block && instr.opcode != Opcode::Shpe;
    if !missing.is_empty() && !is_excused {
        let names: String = missing.spellings().collect();
        let place =
            if missing.contains(Flags::SS) && !has_ss_bit(instr) { " on a nop before it" } else { "" };
        report.hazard(index, format!("{what} must wait for all earlier work; add {names}{place}"));
    }
}

fn check_follower(subject: &Subject<'_>, index: usize, in_first_arm: bool, report: &mut Report<'_>) {
    use Opcode::*;
    let (instr, gpu, after) = (&subject.code[index], subject.gpu, &subject.code[index + 1..]);
    let nops = |code: &[Instr]| {
        code.iter().take_while(|next| next.opcode == Nop).take(7).map(Instr::slots).sum::<u32>()
    };
    let is_second_half = |next: &Instr| {
        (next.opcode, &next.dsts, &next.srcs) == (instr.opcode, &instr.dsts, &instr.srcs)
            && next.fields.has(Options::PROJECT)
            && next.flags.is_empty()
    };
    match instr.opcode {
        PredE if gpu.needs_nops_after_prede => {
            let jump =
                after.first().filter(|next| next.opcode == Jump).and_then(|jump| jump.target(index + 1));
            if nops(jump.and_then(|target| subject.code.get(target..)).unwrap_or(after)) < 7 {
                report.hazard(
                    index,
                    format!("on {gpu}, prede must be followed by 7 idle slots; add (rpt6)nop"),
                );
            }
        }
        PredT | PredF if gpu.needs_nops_between_arms && in_first_arm && nops(after) < 5 => {
            report.hazard(
                index,
                format!("on {gpu}, the second arm must start with 5 idle slots; add (rpt4)nop"),
            );
        }
        DsxPp | DsyPp
            if !instr.fields.has(Options::PROJECT) && !after.first().is_some_and(is_second_half) =>
        {
            report.hazard(
                index,
                format!("{} must be followed at once by a copy with .p and no flag", instr.opcode),
            );
        }
        Stsc if gpu.needs_doubled_stsc => {
            let mut nearby =
                [index.wrapping_sub(2), index + 2].into_iter().filter_map(|other| subject.code.get(other));
            if !nearby.any(|other| other.opcode == Stsc && other.fields == instr.fields) {
                report.hazard(index, format!("on {gpu}, stsc must be issued twice; add (ss)nop and a copy"));
            }
        }
        AliasRt if after.first().is_some_and(|next| next.opcode == AliasTex) => {
            report.hazard(index, "alias.rt must not come directly before alias.tex; put a nop between them");
        }
        _ => {}
    }
}

fn check_place(subject: &Subject<'_>, index: usize, report: &mut Report<'_>) {
    let (instr, gpu, stage) = (&subject.code[index], subject.gpu, subject.program.stage);
    let in_preamble = subject.preamble.contains(&index);
    if (instr.opcode.writes_consts() || instr.opcode == Opcode::AliasRt) && !in_preamble && stage.is_some() {
        report.hazard(
            index,
            format!("{} works only in the preamble; move it between shps and shpe", instr.opcode),
        );
    }
    if instr.has(Flags::EQ) && in_preamble {
        report.hazard(
            index,
            "(eq) in the preamble would stop the helpers of one wave only; move it after shpe",
        );
    }
    let has_quads = matches!(stage, None | Some(Stage::Fragment | Stage::Compute));
    if instr.opcode == Opcode::Samgq && gpu.needs_split_samgq && !has_quads {
        report.hazard(index, "samgq does not work in this stage; use samgp0 to samgp3");
    }
    if instr.opcode == Opcode::End {
        if gpu.needs_closing_lock
            && stage == Some(Stage::Compute)
            && !matches!(subject.code[..index], [.., Instr { opcode: Opcode::Unlock, .. }])
        {
            // Mesa 26.1 leaves both out.
            let has_either =
                subject.code.iter().any(|instr| matches!(instr.opcode, Opcode::Lock | Opcode::Unlock));
            report.add(
                if has_either { super::Severity::Hazard } else { super::Severity::Note },
                index,
                None,
                format!("on {gpu}, a compute shader must close with (sy)(ss)(jp)lock and unlock"),
            );
        }
        if gpu.needs_jp_before_end && instr.has(Flags::JP) {
            report.note(
                index,
                format!("on {gpu}, (jp) is said to do nothing on end; newer Mesa puts it on a nop before"),
            );
        }
    }
}

fn check_alias_run(subject: &Subject<'_>, first: usize, report: &mut Report<'_>) {
    let run = subject.code[first..].iter().take_while(|instr| instr.opcode == Opcode::AliasTex).count();
    let user = first + run;
    if usize::from(subject.code[first].fields.count) != run
        || subject.code[first + 1..user].iter().any(|alias| alias.fields.count != 1)
    {
        report.hazard(
            first,
            format!("this run has {run} aliases; the first must end in .{}, and the others in .0", run - 1),
        );
    }
    if subject.code.get(user).is_none_or(|user| user.opcode.category() != Category::Texture) {
        report.hazard(first, "alias.tex must come directly before the texture instruction that uses it");
    } else if first / FETCH_GROUP != user / FETCH_GROUP {
        report.note(first, "these aliases and their user cross a 16-instruction boundary, which can hang; newer Mesa pads with nops");
    }
}

fn check_prefetches(subject: &Subject<'_>, report: &mut Report<'_>) {
    let program = subject.program;
    if program.prefetches.is_empty() {
        return;
    }
    if program.prefetches.len() > 4 || !subject.gpu.has_tex_prefetch {
        report.hazard(
            0,
            format!("{} cannot prefetch {} textures; use sam", subject.gpu, program.prefetches.len()),
        );
    }
    let in_place =
        |input: &crate::Input| input.slot == Slot::SV_BARYCENTRIC_PERSP_PIXEL && input.reg == Reg(0);
    if !program.inputs.is_empty() && !program.inputs.iter().any(in_place) {
        report.hazard(0, "a prefetch takes the pixel's barycentrics from r0.x; put that input there");
    }
}
