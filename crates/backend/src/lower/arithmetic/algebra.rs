//! Algebra: the general clean-up, and the rewrites that suit this hardware.

use cranelift_entity::SecondaryMap;
use nir::passes;
use nir::passes::ir3_rules::{EVERY_GPU, MISSING, SHIFT_AND_LOGIC, THREE_WAY_ADD};
use nir::{AluOp, Function, Node, Value};

use crate::error::Result;
use crate::lower::Lowering;
use crate::lower::consts::preamble;

const INTEGER_ROUNDS: usize = 3;

pub fn expand(cx: &mut Lowering) -> Result<()> {
    let func = cx.func();
    passes::expand_conversions(func);
    passes::expand_alu(func);
    MISSING.apply(func);
    passes::scalarize_phis(func);
    if func.insts.values().any(|inst| inst.def.bit_size == 64) {
        passes::lower_int64(func);
        passes::expand_alu(func);
    }
    Ok(())
}

pub fn optimize(cx: &mut Lowering) -> Result<()> {
    // Widening may have made vectors again.
    passes::scalarize_alu(cx.func());
    passes::optimize(cx.func());
    passes::shrink_loads(cx.func());
    Ok(())
}

/// A replacement may use any operation, so what the hardware lacks is expanded again.
fn rewrite_by_given_rules(cx: &mut Lowering) -> Result<bool> {
    let has_fired = cx.target.rules.is_some_and(|rules| rules.apply(cx.func()));
    if has_fired {
        expand(cx)?;
        super::narrow::widen(cx)?;
        passes::scalarize_alu(cx.func());
    }
    Ok(has_fired)
}

pub fn apply_given_rules(cx: &mut Lowering) -> Result<()> {
    if rewrite_by_given_rules(cx)? {
        passes::optimize(cx.func());
    }
    Ok(())
}

pub fn apply_given_rules_late(cx: &mut Lowering) -> Result<()> {
    if rewrite_by_given_rules(cx)? {
        super::multiply::lower(cx)?;
        passes::copy_propagate(cx.func());
        passes::remove_dead_code(cx.func());
    }
    Ok(())
}

pub fn simplify_integers(cx: &mut Lowering) -> Result<()> {
    for _ in 0..INTEGER_ROUNDS {
        if !(passes::INTEGER_RULES.apply(cx.func()) | passes::simplify_bits(&mut cx.shader)) {
            break;
        }
        passes::optimize(cx.func());
    }
    Ok(())
}

pub fn rotate_loops(cx: &mut Lowering) -> Result<()> {
    if passes::rotate_loops(cx.func()) {
        passes::optimize(cx.func());
    }
    Ok(())
}

pub fn hoist_common(cx: &mut Lowering) -> Result<()> {
    let first = preamble::first_main_block(cx.func());
    passes::hoist_common_subexpressions(cx.func(), first);
    Ok(())
}

pub fn flatten(cx: &mut Lowering) -> Result<()> {
    let longest = cx.target.tuning.longest_flattened;
    if cx.func().body.len() > 1 && passes::flatten_ifs(cx.func(), longest) {
        passes::optimize(cx.func());
    }
    Ok(())
}

pub fn fuse(cx: &mut Lowering) -> Result<()> {
    let gpu = cx.target.gpu;
    let func = cx.func();
    super::multiply_add::fuse(func);
    let mut changed = false;
    for (rules, applies) in
        [(&EVERY_GPU, true), (&SHIFT_AND_LOGIC, gpu.has_shift_logic), (&THREE_WAY_ADD, gpu.has_sad)]
    {
        if applies {
            changed |= rules.apply(func);
        }
    }
    // A rule may build again what it matched.
    if changed {
        passes::eliminate_common_subexpressions(func);
    }
    Ok(())
}

/// A branch can test two predicates, each negated or not, if they are made in its own block's reach
/// and nothing else needs their combination. So each branch gets a copy of a shared combination.
pub fn shape_conditions(cx: &mut Lowering) -> Result<()> {
    if !cx.target.gpu.has_two_predicate_branches || cx.func().body.len() == 1 {
        return Ok(());
    }
    let func = cx.func();
    let uses = func.use_counts();
    let mut branches: SecondaryMap<Value, u32> = SecondaryMap::new();
    let mut shared = Vec::new();
    nir::visit_nodes(&func.body, &mut |node| {
        if let Node::If(branch) = node {
            branches[branch.condition] += 1;
            shared.push(branch.condition);
        }
    });
    let is_combination =
        |value: Value| func[value].as_alu().is_some_and(|alu| matches!(alu.op, AluOp::Iand | AluOp::Ior));
    shared.retain(|&condition| {
        is_combination(condition) && uses[condition] > 1 && uses[condition] == branches[condition]
    });
    if !shared.is_empty() {
        let mut body = std::mem::take(&mut func.body);
        copy_conditions(func, &mut body, &shared);
        func.body = body;
    }
    Ok(())
}

fn copy_conditions(func: &mut Function, list: &mut [Node], shared: &[Value]) {
    for index in 1..list.len() {
        let before = list[index - 1].as_block();
        if let (Node::If(branch), Some(before)) = (&mut list[index], before)
            && shared.contains(&branch.condition)
        {
            let inst = func[branch.condition].clone();
            branch.condition = func.extend_block(before, |b| {
                b.origin = inst.origin;
                b.insert(inst.kind, inst.def)
            });
        }
        list[index].lists_mut().for_each(|inner| copy_conditions(func, inner, shared));
    }
}
