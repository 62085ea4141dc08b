//! What a GPU lacks, and what a shader has not declared.

use super::{Place, Report, Subject};
use crate::{Category, Flags, FlatVaryings, Gpu, Instr, Mods, Opcode, Operand, Options, Storage, Type};

type Has = fn(&Gpu) -> bool;

pub(super) fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    let (gpu, declared) = (subject.gpu, subject.declared);
    for (index, (instr, accesses)) in subject.code.iter().zip(&subject.accesses).enumerate() {
        let opcode = needed_by_opcode(instr).map(|has| (instr.opcode.name(), has));
        for (what, has) in opcode.into_iter().chain(needed_by_form(instr)).filter(|(_, has)| !has(gpu)) {
            let first = Gpu::first_with(has)
                .map_or(String::new(), |first| format!("; the first GPU with it is {first}"));
            report.hazard(index, format!("{gpu} has no {what}{first}"));
        }
        let is_arithmetic = matches!(instr.opcode.category(), Category::Alu2 | Category::Alu3)
            && !instr.opcode.reads_varying();
        if is_arithmetic && !instr.opcode.is_known_arithmetic() {
            report.note(index, format!("what {} does is not established", instr.opcode));
        }
        if instr.saturates_by_quirk(gpu) {
            report.note(
                index,
                format!("on {gpu} this conversion saturates; to cut the value, convert it first"),
            );
        }
        if instr.opcode == Opcode::BaryF && instr.repeat > 0 && !gpu.has_repeated_bary {
            report.note(
                index,
                format!("today's Mesa does not repeat bary.f on {gpu}, though older drivers did"),
            );
        }
        let reads = if matches!(instr.opcode, Opcode::End | Opcode::ChMask) { &[] } else { &*accesses.reads };
        if let Some(access) =
            accesses.writes.iter().chain(reads).find(|access| !declared.has_register(access.name, gpu))
        {
            report.hazard(
                index,
                format!(
                    "{} is beyond the registers that the footer declares; raise the count there",
                    access.name
                ),
            );
        }
        if let Some(&word) = accesses.const_reads.iter().find(|&&word| !declared.has_const(word.into(), gpu))
        {
            report.hazard(
                index,
                format!(
                    "{} is beyond the constlen that the footer declares; raise it there",
                    Place::Const(word)
                ),
            );
        }
    }
}

fn needed_by_opcode(instr: &Instr) -> Option<Has> {
    use Opcode::*;
    Some(match instr.opcode {
        Braa | Brao => |gpu| gpu.has_two_predicate_branches,
        Shps | Shpe | Stc | LdcK | LdgK => |gpu| gpu.has_preamble,
        PredT | PredF | PredE => |gpu| gpu.has_predication,
        GetLast | BrcstActive => |gpu| gpu.has_cluster_broadcast,
        Swz | Gat | Sct => |gpu| gpu.has_swz,
        MovS => |gpu| gpu.has_movs,
        FlatB => |gpu| gpu.flat_varyings == FlatVaryings::FlatB,
        SadS16 | SadS32 => |gpu| gpu.has_sad,
        Dp2Acc => |gpu| gpu.has_dp2acc,
        Dp4Acc => |gpu| gpu.has_dp4acc,
        Shrm | Shlm | Shrg | Shlg | Andg => |gpu| gpu.has_shift_logic,
        Isamm => |gpu| gpu.has_isamm,
        Ldp | Stp => |gpu| gpu.has_private_memory,
        Ldc => |gpu| gpu.has_ldc,
        Stsc => |gpu| gpu.has_stsc,
        Shfl => |gpu| gpu.has_shfl,
        GetFiberId => |gpu| gpu.has_getfiberid,
        LdibB | StibB | AtomicB | ResInfoB => |gpu| gpu.storage == Storage::ByDescriptor,
        Ldgb | Ldib | Stgb | Stib | AtomicS | ResInfo => {
            |gpu| matches!(gpu.storage, Storage::ByAddress | Storage::ByOffset)
        }
        SampleWeighted | BoxFilter | BlockSad | BlockSsd => |gpu| gpu.has_image_processing,
        RayIntersection => |gpu| gpu.has_ray_intersection,
        CcInv => |gpu| gpu.has_ccinv,
        AliasTex => |gpu| gpu.has_alias_tex,
        AliasRt => |gpu| gpu.has_alias_rt,
        _ => return None,
    })
}

/// The features that an instruction uses besides its opcode.
fn needed_by_form(instr: &Instr) -> impl Iterator<Item = (&'static str, Has)> {
    use Opcode::*;
    let (opcode, fields, category) = (instr.opcode, &instr.fields, instr.opcode.category());
    let any = |test: fn(&Operand) -> bool| instr.dsts.iter().chain(&instr.srcs).any(test);
    let computes = matches!(category, Category::Alu2 | Category::Alu3 | Category::Sfu);
    let writes_predicate = instr.dsts.iter().any(|dst| dst.reg().is_some_and(|reg| reg.is_predicate()));
    let is_comparison = matches!(opcode, CmpsF | CmpsU | CmpsS);
    let changes_width =
        instr.dsts.first().zip(instr.srcs.first()).is_some_and(|(dst, src)| dst.half != src.half);
    let uses: [(bool, &'static str, Has); 16] = [
        (instr.nop > 0, "(nopN)", |gpu| gpu.has_nop_flag),
        (instr.has(Flags::EQ), "(eq)", |gpu| gpu.has_helper_stop),
        (any(|operand| operand.is_shared()), "shared register", |gpu| gpu.has_shared_regs),
        (computes && instr.dsts.iter().any(|dst| dst.is_shared()), "scalar ALU", |gpu| gpu.has_scalar_alu),
        (any(|operand| operand.has(Mods::UNIFORM)), "up0", |gpu| gpu.has_scalar_predicates),
        (fields.has(Options::SCALAR), "ldc.u", |gpu| gpu.has_scalar_alu),
        (
            any(|operand| operand.reg().is_some_and(|reg| reg.is_predicate() && reg.component() > 0)),
            "predicate but p0.x",
            |gpu| gpu.predicates > 1,
        ),
        (writes_predicate && !is_comparison, "predicate from a bitwise operation", |gpu| {
            gpu.has_bitwise_predicates
        }),
        (
            instr.is_relative() && computes && category != Category::Sfu,
            "relative source outside mov",
            |gpu| gpu.has_relative_cat2,
        ),
        (
            computes && changes_width && !is_comparison && !writes_predicate,
            "result of the other width",
            |gpu| gpu.has_converting_alu,
        ),
        (matches!(opcode, SelB16 | SelB32) && any(|operand| operand.has(Mods::NEG)), "(neg) on sel", |gpu| {
            gpu.has_sel_neg
        }),
        (
            opcode == Dp4Acc
                && (fields.has(Options::HIGH) || instr.has(Flags::SAT) && !fields.has(Options::MIXED)),
            "such form of dp4acc",
            |gpu| gpu.has_signed_dp4acc,
        ),
        (fields.has(Options::VECTOR), "isam.v", |gpu| gpu.has_isam_v),
        (matches!(opcode, LdibB | StibB) && fields.offset != 0, "immediate SSBO offset", |gpu| {
            gpu.has_ssbo_imm_offsets
        }),
        (
            matches!(opcode, LdibB | StibB) && fields.ty.is_half() && !fields.has(Options::TYPED),
            "16-bit SSBO access",
            |gpu| gpu.has_16bit_storage,
        ),
        (fields.ty == Type::U64, "64-bit atomic", |gpu| gpu.has_64bit_atomics),
    ];
    uses.into_iter().filter_map(|(is_used, what, has)| is_used.then_some((what, has)))
}
