//! The switches that the driver sets by Mesa's own code, and keeps under an override. No listing shows them.

use isa::{Category, IndexMode, Instr, Interface, Opcode, Reg, Value};

use crate::standalone::is_texture_access;

/// Code, and the tables that it runs with.
#[derive(Clone, Copy)]
pub struct Shader<'a> {
    pub code: &'a [Instr],
    pub interface: &'a Interface,
}

type Test = fn(&Instr) -> bool;

fn is_bindless_texture(instr: &Instr) -> bool {
    // A `resinfo` without a result warms the cache with a texture's descriptor.
    let warms_texture = instr.opcode == Opcode::ResInfoB && !has_result(instr);
    instr.fields.base.is_some() && (is_texture_access(instr) || warms_texture)
}

fn is_bindless_sampler(instr: &Instr) -> bool {
    use Opcode::*;
    is_bindless_texture(instr)
        && !matches!(instr.opcode, Isam | Isaml | Isamm | GetSize | GetBuf | GetInfo | ResInfoB)
}

fn is_bindless_storage(instr: &Instr) -> bool {
    instr.opcode.category() == Category::Memory
        && instr.fields.base.is_some()
        && !is_ubo_load(instr)
        && !is_bindless_texture(instr)
}

fn is_ubo_load(instr: &Instr) -> bool {
    matches!(instr.opcode, Opcode::Ldc | Opcode::LdcK)
}

fn has_result(instr: &Instr) -> bool {
    instr.dsts.iter().any(|dst| dst.reg() != Some(Reg::NONE))
}

/// What each switch turns on, whether a prefetch sets it too, and the instructions that need it.
const SWITCHES: [(&str, bool, Test); 7] = [
    ("textures by descriptor", true, is_bindless_texture),
    ("samplers by descriptor", true, is_bindless_sampler),
    ("SSBOs and images by descriptor", false, is_bindless_storage),
    ("UBOs by descriptor", false, |instr| is_ubo_load(instr) && instr.fields.base.is_some()),
    ("helper fibers", false, |instr| instr.opcode.reads_quad() && has_result(instr)),
    ("late depth tests, for a kill", false, |instr| instr.opcode == Opcode::Kill),
    ("varyings", true, |instr| instr.opcode.reads_varying() && has_result(instr)),
];

/// The instructions of `code` that need what is off for `mesa`, each with the name of that.
pub fn unmet(code: &[Instr], mesa: Shader<'_>) -> Vec<(usize, &'static str)> {
    let has_prefetch = !mesa.interface.prefetches.is_empty();
    let is_off = |&(_, by_prefetch, needs): &(&str, bool, Test)| {
        !(by_prefetch && has_prefetch || mesa.code.iter().any(needs))
    };
    let first_use = |(name, _, needs): (&'static str, bool, Test)| Some((code.iter().position(needs)?, name));
    let mut found: Vec<_> = SWITCHES.into_iter().filter(is_off).filter_map(first_use).collect();

    // The numbers of the driver's own UBOs are inferred, and only certain where Mesa's code bears them out.
    let driver = &mesa.interface.driver;
    let is_borne_out = |ubo: u32| {
        mesa.code.iter().any(|instr| ubo_slot(instr) == Some(ubo))
            || driver.layout.ubo_ranges.iter().any(|range| range.ubo == launch::ResourceName::slot(ubo))
    };
    let is_in_doubt =
        |ubo: u32| [driver.consts_ubo, driver.driver_params_ubo].contains(&Some(ubo)) && !is_borne_out(ubo);
    found.extend(
        code.iter().position(|instr| ubo_slot(instr).is_some_and(is_in_doubt)).map(|at| (at, "this UBO")),
    );
    found
}

fn ubo_slot(instr: &Instr) -> Option<u32> {
    let is_by_slot =
        is_ubo_load(instr) && instr.fields.base.is_none() && instr.fields.index_mode == IndexMode::Imm;
    match instr.srcs.first()?.value {
        Value::Imm(slot) if is_by_slot => Some(slot),
        _ => None,
    }
}
