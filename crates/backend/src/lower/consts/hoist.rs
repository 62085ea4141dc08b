//! Moves what is the same for the whole draw to the preamble, which leaves it in consts.
//!
//! This is loop-invariant code motion, with the draw as the loop. A forward sweep finds the uniform values and their
//! costs; a backward one finds the frontier, those that something left behind reads. Const space is then a knapsack,
//! filled greedily by gain. It needs scalar, optimised code. Phis never move, so the preamble has no control flow.

use cranelift_entity::SecondaryMap;
use launch::{RegionKind, Stage};
use nir::{
    AluOp, BaseType, Builder, Def, Function, Inst, InstKind, Intrinsic, IntrinsicOp as Op, Node, Rewrite,
    Scalar, TexOp, Value, passes,
};

use super::preamble;
use crate::error::Result;
use crate::lower::memory::bindings::{constant_name, descriptor_sets};
use crate::lower::{Lowering, is_special_function};
use crate::options::DebugFlags;

/// What is known of the const file.
struct Consts {
    /// The words that change within a draw.
    varying_words: std::ops::Range<i32>,
    promotes_ubos: bool,
}

#[derive(Clone, Copy, Default)]
struct Facts {
    /// It could be computed in the preamble.
    is_uniform: bool,
    /// The slots that computing it takes, with its share of its sources'.
    cost: f32,
    /// Something that stays behind reads it.
    is_wanted: bool,
    /// Such a reader cannot take a const.
    needs_register: bool,
}

/// What selection folds into the reader, so that there is nothing to gain by storing it.
fn is_free(inst: &Inst) -> bool {
    match &inst.kind {
        InstKind::Alu(alu) => {
            alu.op.is_vec()
                || matches!(alu.op, AluOp::Mov | AluOp::Fneg | AluOp::Fabs | AluOp::Pack64From2x32Split)
        }
        InstKind::Intrinsic(intrinsic) => intrinsic.op() == Op::BindlessResourceIr3,
        InstKind::Const(_) | InstKind::Undef => true,
        _ => false,
    }
}

/// The slots that an instruction takes, if it could run in the preamble given uniform sources.
/// One that not every fiber reaches must not use a descriptor that may be missing.
fn own_cost(func: &Function, value: Value, always_runs: bool, consts: &Consts) -> Option<f32> {
    let Consts { varying_words, promotes_ubos } = consts;
    let inst = &func[value];
    let is_safe = |handle: Value| always_runs || constant_name(func, handle).is_some();
    match &inst.kind {
        _ if is_free(inst) => Some(0.0),
        _ if inst.def.bit_size == 64 => None,
        // A const could not tell its reader the descriptor's set.
        InstKind::Alu(alu) if alu.op == AluOp::Bcsel && descriptor_sets(func, value) != 0 => None,
        InstKind::Alu(alu) => Some(match alu.op {
            op if is_special_function(op) => 4.0,
            AluOp::Imul => 3.0,
            _ => 1.0,
        }),
        InstKind::Intrinsic(load) => match load.op() {
            Op::LoadConstIr3 if varying_words.contains(&load.base()) => None,
            Op::LoadConstIr3 => Some(if func.constant(load.srcs[0]).is_some() { 0.0 } else { 8.0 }),
            // These will be read from the const file.
            Op::LoadUbo
                if *promotes_ubos
                    && func.constant(load.srcs[1]).is_some()
                    && constant_name(func, load.srcs[0]).is_some() =>
            {
                Some(0.0)
            }
            Op::LoadUbo | Op::LoadSsbo | Op::GetSsboSize if load.can_reorder() && is_safe(load.srcs[0]) => {
                Some(12.0)
            }
            _ => None,
        },
        InstKind::Tex(tex) => {
            let is_direct = tex
                .src(nir::TexSrc::TextureHandle)
                .or(tex.src(nir::TexSrc::TextureOffset))
                .is_none_or(is_safe);
            (is_direct
                && !tex.op.has_implicit_derivatives()
                && !matches!(tex.op, TexOp::TxfMsFb | TexOp::Txd))
            .then_some(12.0)
        }
        _ => None,
    }
}

/// What is known of each value, and the values of the main program in order.
fn survey(func: &Function, consts: &Consts) -> (SecondaryMap<Value, Facts>, Vec<Value>) {
    let uses = func.use_counts();
    let mut facts = SecondaryMap::<Value, Facts>::with_capacity(func.insts.len());
    let main = &func.body[preamble::main_start(func)..];
    let mut order = Vec::with_capacity(func.insts.len());
    let mut always_runs = SecondaryMap::<Value, bool>::with_capacity(func.insts.len());
    let mut conditions = Vec::new();
    for node in main {
        nir::visit_nodes(std::slice::from_ref(node), &mut |inner| match inner {
            Node::Block(block) => {
                order.extend_from_slice(&func[*block].insts);
                func[*block].insts.iter().for_each(|&value| always_runs[value] = node.as_block().is_some());
            }
            Node::If(branch) => conditions.push(branch.condition),
            Node::Loop(_) => {}
        });
    }
    for &value in &order {
        let mut cost = own_cost(func, value, always_runs[value], consts);
        func[value].for_each_src(|src| {
            cost =
                cost.filter(|_| facts[src].is_uniform).map(|cost| cost + facts[src].cost / uses[src] as f32)
        });
        facts[value] = Facts { is_uniform: cost.is_some(), cost: cost.unwrap_or(0.0), ..Facts::default() };
    }
    conditions.into_iter().for_each(|condition| facts[condition].is_wanted = true);
    let phis = order.iter().filter(|&&value| func[value].is_phi());
    for &value in phis.chain(order.iter().rev()) {
        let (inst, reader) = (&func[value], facts[value]);
        if !reader.is_uniform || reader.is_wanted && is_free(inst) {
            let needs_register = if is_free(inst) { reader.needs_register } else { inst.as_alu().is_none() };
            inst.for_each_src(|src| {
                facts[src].is_wanted = true;
                facts[src].needs_register |= needs_register;
            });
        }
    }
    (facts, order)
}

pub fn is_possible(cx: &Lowering) -> bool {
    cx.target.gpu.has_preamble && !cx.facts.is_final && !cx.target.debug.contains(DebugFlags::NO_PREAMBLE)
}

/// The const words that change within a draw.
pub fn varying_words(cx: &Lowering) -> std::ops::Range<i32> {
    let per_draw =
        cx.resources.layout.region(RegionKind::DriverParams).filter(|_| cx.target.stage == Stage::Vertex);
    per_draw.map_or(0..0, |region| region.first_word() as i32..4 * region.end_vec4() as i32)
}

pub fn hoist(cx: &mut Lowering) -> Result<()> {
    if !is_possible(cx) {
        return Ok(());
    }
    let varying_words = varying_words(cx);
    let func = cx.shader.entry();
    let (facts, order) = survey(
        func,
        &Consts { varying_words, promotes_ubos: !cx.target.debug.contains(DebugFlags::NO_UBO_OPT) },
    );
    // The driver takes such an output from a const, whatever that gains.
    let has_aliased_outputs =
        cx.target.replaced.is_some_and(|it| it.instrs(isa::Opcode::AliasRt).next().is_some());
    let gain = |value: Value| {
        let (Facts { cost, needs_register, .. }, def) = (facts[value], func[value].def);
        cost - if needs_register && !has_aliased_outputs || def.bit_size == 1 {
            f32::from(def.components)
        } else {
            0.0
        }
    };
    let is_candidate = |value: &Value| {
        facts[*value].is_uniform && facts[*value].is_wanted && !is_free(&func[*value]) && gain(*value) > 0.0
    };
    let mut chosen: Vec<Value> = order.iter().copied().filter(is_candidate).collect();
    chosen.sort_by(|&a, &b| gain(b).total_cmp(&gain(a)));
    // The other half is for UBO ranges and immediates.
    let own_choice = cx.resources.free_vec4s(cx.target) / 2;
    let mut words_left =
        4 * cx.target.replaced.map_or(own_choice, |replaced| replaced.size_of(RegionKind::Preamble));
    chosen.retain(|&value| {
        let words = u32::from(func.components(value));
        let fits = words <= words_left;
        words_left -= if fits { words } else { 0 };
        fits
    });
    if chosen.is_empty() {
        return Ok(());
    }
    let words: u32 = chosen.iter().map(|&value| u32::from(func.components(value))).sum();
    let first_word = cx.resources.region(RegionKind::Preamble, words.div_ceil(4), cx.target).first_word();
    move_to_preamble(cx.func(), &order, &chosen, first_word);
    Ok(())
}

/// Halves are kept as whole words, which float and integer readers narrow differently.
fn base_type(inst: &Inst) -> BaseType {
    match &inst.kind {
        _ if inst.def.bit_size == 1 => BaseType::Bool,
        InstKind::Alu(alu) if alu.op.info().output.ty.base == BaseType::Float => BaseType::Float,
        InstKind::Tex(tex) if tex.dest_type.base == BaseType::Float => BaseType::Float,
        _ => BaseType::Uint,
    }
}

fn move_to_preamble(func: &mut Function, order: &[Value], chosen: &[Value], first_word: u32) {
    let mut places: SecondaryMap<Value, Option<u32>> = SecondaryMap::new();
    let mut is_needed: SecondaryMap<Value, bool> = SecondaryMap::new();
    chosen.iter().for_each(|&value| (places[value], is_needed[value]) = (Some(0), true));
    for &value in order.iter().rev() {
        if is_needed[value] {
            func[value].for_each_src(|src| is_needed[src] = true);
        }
    }
    preamble::append(func, |b| {
        let mut copies: SecondaryMap<Value, Option<Value>> = SecondaryMap::new();
        let mut results: Vec<Scalar> = Vec::new();
        let mut stored = 0;
        // Four at a time, as soon as there are that many, so that they do not pile up in registers.
        let mut store = |b: &mut Builder, results: &[Scalar], least: usize| {
            for words in results[stored..].chunks(4).filter(|words| words.len() >= least) {
                let data = b.vec(words);
                b.effect(
                    Intrinsic::new(Op::StoreConstIr3, &[data]).with_base(first_word as i32 + stored as i32),
                );
                stored += words.len();
            }
        };
        for &value in order.iter().filter(|&&value| is_needed[value]) {
            let mut inst = b[value].clone();
            inst.for_each_src_mut(|src| *src = copies[*src].unwrap_or(*src));
            let (base, origin) = (base_type(&inst), inst.origin);
            b.origin = origin;
            let copy = *copies[value].insert(b.insert(inst.kind, inst.def));
            if let Some(place) = &mut places[value] {
                *place = first_word + results.len() as u32;
                let word = b.convert(
                    copy,
                    base,
                    nir::AluType::new(if base == BaseType::Bool { BaseType::Int } else { base }, 32),
                );
                results.extend(b.channels(word));
                store(b, &results, 4);
            }
        }
        store(b, &results, 1);
    });
    func.rewrite(|b, value| {
        let Some(place) = places[value] else { return Rewrite::Keep };
        let (def, zero) = (b[value].def, b.imm_u32(0));
        let words = b.intrinsic(
            Intrinsic::new(Op::LoadConstIr3, &[zero]).with_base(place as i32),
            Def::new(def.components, 32),
        );
        Rewrite::Replace(match base_type(&b[value]) {
            BaseType::Bool => b.ine_imm(words, 0),
            BaseType::Float if def.bit_size == 16 => b.f2fmp(words),
            _ => b.u2u(words, def.bit_size),
        })
    });
    passes::remove_dead_code(func);
}
