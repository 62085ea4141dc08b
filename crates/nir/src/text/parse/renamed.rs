//! Operations that other versions of Mesa name differently, or have split or merged.

use crate::*;

/// How a removed ALU operation differs from the one whose sources it shares.
#[derive(Clone, Copy)]
pub enum Removed {
    /// It is this intrinsic now.
    Intrinsic(IntrinsicOp),
    /// It is this comparison against zero.
    NotZero(AluOp),
    /// Its scalar result fills every component.
    Replicated,
    /// Its boolean result is 1.0 or 0.0.
    AsFloat,
    /// It is this operation on booleans that are 1.0 or 0.0.
    FloatLogic(AluOp),
}

pub fn alu(name: &str) -> Option<(AluOp, Option<Removed>)> {
    let op = match name {
        "fmov" | "imov" => AluOp::Mov,
        "fne" | "fne8" | "fne16" | "fne32" => AluOp::Fneu,
        "fmad" | "ffma_weak" => AluOp::Ffma,
        "fmadz" => AluOp::Ffmaz,
        "umul_16x16" => AluOp::UmulLow,
        "b8csel" | "b16csel" | "b32csel" => AluOp::Bcsel,
        "b2f" => AluOp::B2f32,
        "b2i" => AluOp::B2i32,
        "f2f16_undef" => AluOp::F2f16,
        "f2i32_sat" => AluOp::F2i32,
        "f2u32_sat" => AluOp::F2u32,
        "imul24_relaxed" => AluOp::Imul24,
        "umul24_relaxed" => AluOp::Umul24,
        "umad24_relaxed" => AluOp::Umad24,
        _ => {
            return removed_alu(name)
                .map(|(op, how)| (op, Some(how)))
                .or_else(|| Some((wide_comparison(name)?, None)));
        }
    };
    Some((op, None))
}

fn removed_alu(name: &str) -> Option<(AluOp, Removed)> {
    if name.starts_with("fdd") {
        return Some((AluOp::Fneg, Removed::Intrinsic(IntrinsicOp::from_name(&name[1..])?)));
    }
    match name.trim_end_matches(|c: char| c.is_ascii_digit()) {
        "fall_equal" => Some((AluOp::from_name(&name.replace("fall_", "ball_f"))?, Removed::AsFloat)),
        "fany_nequal" => Some((AluOp::from_name(&name.replace("fany_", "bany_f"))?, Removed::AsFloat)),
        "fnot" => Some((AluOp::Fneg, Removed::FloatLogic(AluOp::Inot))),
        "fand" => Some((AluOp::Fadd, Removed::FloatLogic(AluOp::Iand))),
        "for" => Some((AluOp::Fadd, Removed::FloatLogic(AluOp::Ior))),
        "fxor" => Some((AluOp::Fadd, Removed::FloatLogic(AluOp::Ixor))),
        "i2b" => Some((AluOp::Ineg, Removed::NotZero(AluOp::Ine))),
        "f2b" => Some((AluOp::Fneg, Removed::NotZero(AluOp::Fneu))),
        _ => Some((
            AluOp::from_name(&name.split_once("_replicated").map(|(a, b)| [a, b].concat())?)?,
            Removed::Replicated,
        )),
    }
}

/// `flt32` or `b32all_iequal2`, which give a boolean of that many bits.
fn wide_comparison(name: &str) -> Option<AluOp> {
    let narrow = ["32", "16", "8"].iter().find_map(|size| match name.strip_suffix(size) {
        Some(narrow) => AluOp::from_name(narrow),
        None => AluOp::from_name(&format!("b{}", name.strip_prefix('b')?.strip_prefix(size)?)),
    });
    narrow.filter(|op| op.info().output.ty.base == BaseType::Bool)
}

/// Today's form of an intrinsic, without its sources.
pub fn intrinsic(name: &str) -> Option<Intrinsic> {
    let op = match name {
        "discard" => IntrinsicOp::Terminate,
        "discard_if" => IntrinsicOp::TerminateIf,
        "scoped_barrier" | "scoped_memory_barrier" => IntrinsicOp::Barrier,
        "get_buffer_size" => IntrinsicOp::GetSsboSize,
        "load_work_group_id" | "load_workgroup_id_zero_base" | "load_work_group_id_zero_base" => {
            IntrinsicOp::LoadWorkgroupId
        }
        "load_num_work_groups" => IntrinsicOp::LoadNumWorkgroups,
        "load_local_group_size" => IntrinsicOp::LoadWorkgroupSize,
        "load_global_invocation_id_zero_base" => IntrinsicOp::LoadGlobalInvocationId,
        "store_uniform_ir3" => IntrinsicOp::StoreConstIr3,
        "as_uniform" => IntrinsicOp::ReadFirstInvocation,
        "load_size_ir3" => IntrinsicOp::LoadPerspCenterRhwIr3,
        "set_vertex_count" | "set_vertex_and_primitive_count" | "end_patch_ir3" => IntrinsicOp::Nop,
        _ => return barrier(name).or_else(|| atomic(name)),
    };
    Some(Intrinsic::new(op, &[]))
}

/// The components of `load_frag_coord` that the intrinsic gives.
pub fn part_of_frag_coord(name: &str) -> Option<&'static [u8]> {
    match name.strip_prefix("load_frag_coord_")? {
        "xy" => Some(&[0, 1]),
        "zw" => Some(&[2, 3]),
        "z" => Some(&[2]),
        "w" => Some(&[3]),
        _ => None,
    }
}

pub fn barrier(name: &str) -> Option<Intrinsic> {
    let all = Modes::SSBO | Modes::SHARED | Modes::GLOBAL | Modes::IMAGE;
    let (execution, memory, modes) = match name {
        "control_barrier" => (Scope::Workgroup, Scope::Workgroup, Modes::SHARED),
        "memory_barrier" => (Scope::None, Scope::Device, all),
        "group_memory_barrier" => (Scope::None, Scope::Workgroup, all),
        "memory_barrier_shared" => (Scope::None, Scope::Workgroup, Modes::SHARED),
        "memory_barrier_buffer" | "memory_barrier_atomic_counter" => {
            (Scope::None, Scope::Device, Modes::SSBO)
        }
        "memory_barrier_image" => (Scope::None, Scope::Device, Modes::IMAGE),
        "memory_barrier_tcs_patch" => (Scope::None, Scope::Workgroup, Modes::SHADER_OUT),
        _ => return None,
    };
    let barrier =
        Intrinsic::new(IntrinsicOp::Barrier, &[]).with_execution_scope(execution).with_memory_scope(memory);
    Some(barrier.with_memory_semantics(MemorySemantics::ACQ | MemorySemantics::REL).with_memory_modes(modes))
}

/// `ssbo_atomic_add` and the like, from when each operation was an intrinsic.
fn atomic(name: &str) -> Option<Intrinsic> {
    let (name, vendor) = name.strip_suffix("_ir3").map_or((name, ""), |name| (name, "_ir3"));
    let (memory, operation) = name.split_once("_atomic_")?;
    let atomic_op = match operation {
        "exchange" => AtomicOp::Xchg,
        "comp_swap" => AtomicOp::Cmpxchg,
        "fcomp_swap" => AtomicOp::Fcmpxchg,
        "add" | "and" | "or" | "xor" => AtomicOp::from_name(&format!("i{operation}"))?,
        "min" | "max" => AtomicOp::from_name(&format!("u{operation}"))?,
        _ => AtomicOp::from_name(operation)?,
    };
    let swap = if operation.ends_with("swap") { "_swap" } else { "" };
    let op = IntrinsicOp::from_name(&format!("{memory}_atomic{swap}{vendor}"))?;
    Some(Intrinsic::new(op, &[]).with_atomic_op(atomic_op))
}
