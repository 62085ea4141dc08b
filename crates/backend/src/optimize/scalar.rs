//! Moves work that is the same for the whole wave to the scalar ALU, whose results need no delay
//! slots among themselves and no per-fiber register.
//!
//! Needs and ensures: SSA form. It changes the register class of values, and keeps few enough of them shared at once,
//! since shared registers are never spilled.

use cranelift_entity::SecondaryMap;
use isa::{Category, Fields, Gpu, Mods, Opcode, Options};

use crate::fit::preamble_body;
use crate::ir::{Block, Class, File, Function, Inst, Place, Src, Value, Values, new_value};

/// Of the 32 shared registers, the rest are left for inputs, operands and gaps.
const MOST_LIVE_IN_PREAMBLE: usize = 20;
const MOST_IN_MAIN: usize = 8;
/// A `mad` becomes two instructions, and this many are paid for by the nops that go.
const MOST_SPLIT_MADS: usize = 8;

pub fn use_scalar_alu(func: &mut Function, gpu: &Gpu) {
    if !gpu.has_scalar_alu {
        return;
    }
    let preamble_blocks = func.blocks.values().filter(|block| block.in_preamble).count();
    // The election and its two joins are all the control flow that it may have.
    if let Some(body) = preamble_body(func).filter(|_| preamble_blocks <= 6) {
        promote_preamble(&mut func.blocks[body], &mut func.values);
    }
    promote_chains(func);
}

fn runs_on_scalar_alu(inst: &Inst, values: &Values) -> bool {
    let Some(opcode) = inst.opcode() else { return false };
    let has_form = match opcode.category() {
        Category::Move => opcode == Opcode::Mov,
        Category::Alu2 => !opcode.reads_varying(),
        Category::Alu3 => opcode == Opcode::SelB32 || opcode.is_shift_logic(),
        category => category == Category::Sfu,
    };
    let is_plain =
        |src: &Src| !src.half && matches!(src.place, Place::Value(_) | Place::Const(_) | Place::Imm(_));
    has_form
        && inst.result().is_some_and(|value| values[value].class == Class::FULL)
        && inst.srcs.iter().all(is_plain)
}

/// All or nothing, since a preamble without per-fiber registers can also run early.
fn promote_preamble(block: &mut Block, values: &mut Values) {
    let is_immediate = |src: &Src| src.as_imm().is_some_and(|bits| bits < 256);
    let can_promote = |inst: &Inst| match inst.opcode() {
        Some(Opcode::Ldc | Opcode::LdcK) => inst.srcs.iter().all(is_immediate),
        Some(Opcode::Stc | Opcode::Stsc | Opcode::Shpe | Opcode::Jump) => true,
        Some(Opcode::MadF32) => {
            inst.address.is_none() && inst.result().is_some_and(|value| values[value].class == Class::FULL)
        }
        _ => {
            runs_on_scalar_alu(inst, values)
                || inst.result().is_some_and(|value| values[value].class == Class::A1)
        }
    };
    let mads = block.insts.iter().filter(|inst| inst.is(Opcode::MadF32)).count();
    if mads > MOST_SPLIT_MADS
        || !block.insts.iter().all(can_promote)
        || most_live(block) > MOST_LIVE_IN_PREAMBLE
    {
        return;
    }
    for mut inst in std::mem::take(&mut block.insts) {
        inst.writes()
            .filter(|&value| values[value].class == Class::FULL)
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|value| values[value].class = Class::shared(false));
        if inst.is(Opcode::Ldc) {
            inst.fields.options |= Options::SCALAR;
        } else if inst.is(Opcode::MadF32) {
            let product = new_value(values, Class::shared(false));
            let multiply =
                Inst::machine(Opcode::MulF, Fields::default(), inst.origin).writing(Place::Value(product));
            block.insts.push(multiply.reading(inst.srcs[0]).reading(inst.srcs[1]));
            (inst.op, inst.srcs) = (
                crate::ir::Op::Machine(Opcode::AddF),
                smallvec::smallvec![Src::value(product, false), inst.srcs[2]],
            );
        }
        block.insts.push(inst);
    }
}

fn most_live(block: &Block) -> usize {
    let mut live: Vec<Value> = Vec::new();
    let mut most = 0;
    for inst in block.insts.iter().rev() {
        most = most.max(live.len() + inst.dsts.len());
        live.retain(|value| !inst.dsts.contains(&Place::Value(*value)));
        inst.reads().for_each(|value| live.extend((!live.contains(&value)).then_some(value)));
        if most > MOST_LIVE_IN_PREAMBLE {
            break;
        }
    }
    most
}

/// Follows what is computed from shared inputs, such as the workgroup's id, for as long as every
/// reader can take a shared register as it is.
fn promote_chains(func: &mut Function) {
    let shared_inputs = func
        .insts()
        .take_while(|inst| inst.is_launch())
        .flat_map(Inst::writes)
        .filter(|&value| func.values[value].class.file == File::Shared);
    let mut uniform: Vec<Value> = shared_inputs.collect();
    let inputs = uniform.len();
    if inputs == 0 {
        return;
    }
    let mut needs_fiber: SecondaryMap<Value, bool> = SecondaryMap::new();
    func.blocks
        .values()
        .flat_map(|block| &block.phis)
        .flat_map(|phi| &phi.srcs)
        .filter_map(|src| src.place.value())
        .for_each(|value| needs_fiber[value] = true);
    loop {
        uniform.truncate(inputs);
        let mut refused = false;
        for inst in func.insts() {
            let is_uniform = |src: &Src| src.place.value().is_none_or(|value| uniform.contains(&value));
            let reads_shared = inst.reads().any(|value| uniform.contains(&value));
            let is_chained = reads_shared
                && inst.category() != Some(Category::Sfu)
                && runs_on_scalar_alu(inst, &func.values)
                && inst.srcs.iter().all(is_uniform);
            match inst
                .result()
                .filter(|&value| is_chained && !needs_fiber[value] && uniform.len() < inputs + MOST_IN_MAIN)
            {
                Some(value) => uniform.push(value),
                None if reads_shared && !takes_one_shared(inst, is_uniform) => {
                    for value in inst.reads().filter(|value| uniform[inputs..].contains(value)) {
                        (needs_fiber[value], refused) = (true, true);
                    }
                }
                None => {}
            }
        }
        if !refused {
            break;
        }
    }
    uniform[inputs..].iter().for_each(|&value| func.values[value].class.file = File::Shared);
}

fn takes_one_shared(inst: &Inst, is_uniform: impl Fn(&Src) -> bool) -> bool {
    let outside_fiber = inst.srcs.iter().filter(|src| is_uniform(src) && src.as_imm().is_none()).count();
    inst.category() == Some(Category::Alu2) && outside_fiber == 1
}

/// Lets the preamble run before any wave is launched, if it needs nothing that a wave has.
pub fn make_preamble_early(func: &mut Function, gpu: &Gpu) -> bool {
    let preamble = || {
        func.blocks
            .values()
            .take_while(|block| block.in_preamble)
            .flat_map(|block| &block.insts)
            .filter(|inst| !inst.is_launch())
    };
    let is_waveless = |inst: &Inst| {
        inst.reads()
            .chain(inst.writes())
            .all(|value| matches!(func.values[value].class.file, File::Shared | File::A1))
    };
    let is_early =
        gpu.has_early_preamble && preamble().any(|inst| inst.is(Opcode::Shps)) && preamble().all(is_waveless);
    let changes_mova = is_early && gpu.needs_uniform_mova;
    for block in func.blocks.values_mut().take_while(|block| changes_mova && block.in_preamble) {
        let sets_a1 =
            |inst: &&mut Inst| inst.result().is_some_and(|value| func.values[value].class == Class::A1);
        block.insts.iter_mut().filter(sets_a1).for_each(|inst| inst.srcs[0].mods |= Mods::REPEAT);
    }
    is_early
}
