//! Reads a function, a line at a time. What it reads need not be valid; `validate` says that.

use cranelift_entity::EntityRef;
use isa::{AtomicOp, Cond, Fields, Flags, Opcode, Round, Shuffle, Type};
use launch::Slot;
use smallvec::SmallVec;

use super::{attributes, operand};
use crate::ir::print::SUFFIXES;
use crate::ir::{Block, BlockId, Class, File, Function, Inst, Op, Origin, Phi, Place, Src, Value};

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: cannot read `{text}`")]
pub struct Unreadable {
    line: usize,
    text: String,
}

/// An instruction, and what its line says of the block and the function.
pub struct Statement {
    pub inst: Inst,
    succs: SmallVec<[BlockId; 2]>,
    outputs: Vec<Slot>,
}

/// A `//` starts a comment.
pub fn parse(text: &str) -> Result<Function, Unreadable> {
    let mut func = Function::default();
    for (text, line) in text.lines().zip(1..) {
        let text = text.split("//").next().unwrap_or_default().trim();
        if !text.is_empty() {
            read_line(&mut func, text).ok_or_else(|| Unreadable { line, text: text.to_owned() })?;
        }
    }
    Ok(func)
}

fn read_line(func: &mut Function, text: &str) -> Option<()> {
    let (code, notes) = text.split_once(';').map_or((text, ""), |(code, notes)| (code.trim(), notes.trim()));
    if let Some(label) = code.strip_suffix(':') {
        return (block_id(label)? == func.blocks.push(block(notes)?)).then_some(());
    }
    let Some(current) = func.blocks.keys().next_back() else { return declaration(func, code) };
    if let Some((dst, srcs)) = code.split_once(" = phi ") {
        let phi = phi(func, dst, srcs)?;
        func.blocks[current].phis.push(phi);
        return Some(());
    }
    let Statement { mut inst, succs, outputs } = instruction(func, code)?;
    for note in notes.split_whitespace() {
        let (name, value) = note.split_once('=')?;
        attributes::set(&mut inst, name, value)?;
    }
    func.outputs.extend(outputs);
    func.blocks[current].succs = succs;
    func.blocks[current].insts.push(inst);
    Some(())
}

fn declaration(func: &mut Function, text: &str) -> Option<()> {
    match text.split_whitespace().collect::<Vec<_>>()[..] {
        ["private", bytes] => func.private_bytes = bytes.parse().ok()?,
        ["ends-terminated-fibers"] => func.ends_terminated_fibers = true,
        ["varying", location, slot] => func.varyings.push((location.parse().ok()?, Slot::from_name(slot)?)),
        ["array", name, len] => {
            let array = operand::value(&mut func.values, name)?;
            func.values[array].len = len.parse().ok()?;
        }
        ["a1", name] => {
            let address = operand::value(&mut func.values, name)?;
            func.values[address].class = Class::A1;
        }
        _ => return None,
    }
    Some(())
}

fn block_id(text: &str) -> Option<BlockId> {
    text.strip_prefix('b')?.parse::<u16>().ok().map(|number| BlockId::new(number.into()))
}

fn block(notes: &str) -> Option<Block> {
    let mut block = Block::default();
    for note in notes.split_terminator(',') {
        match &note.split_whitespace().collect::<Vec<_>>()[..] {
            ["from", preds @ ..] => {
                block.preds = preds.iter().map(|pred| block_id(pred)).collect::<Option<_>>()?
            }
            ["preamble"] => block.in_preamble = true,
            ["divergent"] => block.divergent = true,
            ["depth", depth] => block.loop_depth = depth.parse().ok()?,
            _ => return None,
        }
    }
    Some(block)
}

/// The sources are in the order of the block's predecessors.
fn phi(func: &mut Function, dst: &str, srcs: &str) -> Option<Phi> {
    let dst = operand::value(&mut func.values, dst)?;
    let half = func.values[dst].class.half;
    let source =
        |text: &str| Some(Src { half, ..operand::source(&mut func.values, text.split_once(": ")?.1)? });
    Some(Phi { dst, srcs: srcs.split(", ").map(source).collect::<Option<_>>()?, origin: Origin::default() })
}

pub fn instruction(func: &mut Function, text: &str) -> Option<Statement> {
    let (dsts, text) = text.trim().split_once(" = ").unwrap_or(("", text.trim()));
    let (text, succs) = successors(text)?;
    let (name, operands) = text.split_once(' ').unwrap_or((text, ""));
    let mut statement = Statement { inst: operation(name, operands)?, succs, outputs: Vec::new() };
    for dst in scalars(dsts) {
        statement.inst.dsts.push(operand::source(&mut func.values, dst)?.place);
    }
    if !matches!(statement.inst.op, Op::Input(_)) {
        split_operands(operands).try_for_each(|operand| statement.read_operand(func, operand))?;
    }
    Some(statement)
}

/// Splits off `b3`, or `? b3 : b1`.
fn successors(text: &str) -> Option<(&str, SmallVec<[BlockId; 2]>)> {
    match text.split_once(" ? ").or(text.split_once(' ').filter(|(name, _)| *name == "jump")) {
        Some((rest, targets)) => Some((rest, targets.split(" : ").map(block_id).collect::<Option<_>>()?)),
        None => Some((text, SmallVec::new())),
    }
}

/// At the commas that are not inside a vector.
fn split_operands(text: &str) -> impl Iterator<Item = &str> {
    let mut is_in_vector = false;
    let is_separator = move |c: char| {
        is_in_vector = c == '{' || is_in_vector && c != '}';
        c == ',' && !is_in_vector
    };
    text.split_terminator(is_separator).map(str::trim)
}

fn scalars(vector: &str) -> impl Iterator<Item = &str> {
    vector.trim_matches(['{', '}']).split_terminator(", ")
}

/// An instruction with what its mnemonic says.
fn operation(mnemonic: &str, operands: &str) -> Option<Inst> {
    let name = mnemonic.trim_start_matches("(sat)");
    let mut fields = Fields::default();
    let op = match name {
        "input" => Op::Input(Slot::from_name(operands)?),
        "prefetch" => Op::Prefetch,
        "demote" => Op::Demote,
        "undefined" => Op::Undef,
        _ => Op::Machine(opcode(name, &mut fields)?),
    };
    let flags = if name == mnemonic { Flags::empty() } else { Flags::SAT };
    Some(Inst { flags, ..Inst::new(op, fields, Origin::default()) })
}

fn opcode(name: &str, fields: &mut Fields) -> Option<Opcode> {
    if let Some(rest) = name.strip_prefix("mov.").or(name.strip_prefix("cov.")) {
        let (types, round) = rest.split_at(rest.find('(').unwrap_or(rest.len()));
        let (from, to) = types.split_at(types.rfind(char::is_alphabetic)?);
        *fields = Fields::convert(Type::from_name(from)?, Type::from_name(to)?);
        fields.round = Round::from_name(round)?;
        return Some(Opcode::Mov);
    }
    let suffixes = |&opcode: &Opcode| {
        let rest = name.strip_prefix(opcode.name())?;
        (rest.is_empty() || rest.starts_with('.')).then_some((opcode, rest))
    };
    let (opcode, rest) = Opcode::ALL.iter().filter_map(suffixes).min_by_key(|(_, rest)| rest.len())?;
    for suffix in rest.split('.').skip(1) {
        if let Some(ty) = Type::from_name(suffix) {
            fields.ty = ty;
        } else if let Some(cond) = Cond::from_name(suffix) {
            fields.cond = cond;
        } else if let Some(atomic) = AtomicOp::from_name(suffix).filter(|_| opcode.is_atomic()) {
            fields.atomic = atomic;
        } else if let Some(shuffle) = Shuffle::from_name(suffix) {
            fields.shuffle = shuffle;
        } else {
            fields.options |= SUFFIXES.iter().find(|(_, known)| *known == suffix)?.0;
        }
    }
    Some(opcode)
}

impl Statement {
    fn read_operand(&mut self, func: &mut Function, mut text: &str) -> Option<()> {
        let inst = &mut self.inst;
        if let Some((name, value)) = text.split_once('=') {
            return attributes::set(inst, name, value.trim_matches(['c', '[', ']']));
        } else if let Some((kind, slot)) = text.split_once('#') {
            return attributes::set(inst, if kind == "s" { "sampler" } else { "texture" }, slot);
        } else if let Some((slot, vector)) = text.split_once(": ") {
            self.outputs.push(Slot::from_name(slot)?);
            text = vector;
        }
        let srcs = scalars(text).map(|text| operand::source(&mut func.values, text));
        let srcs: Vec<Src> = srcs.collect::<Option<_>>()?;
        let named = srcs.iter().find(|src| src.place != Place::Nowhere);
        let is_address = |&value: &Value| matches!(func.values[value].class.file, File::A0 | File::A1);
        if let Some(address) = named.and_then(|src| src.place.scalar()).filter(is_address) {
            inst.address = Some(address);
            return Some(());
        }
        // A hole has the width of its vector.
        let half = named.map_or(inst.fields.ty.is_half(), |src| src.half);
        for (index, &src) in srcs.iter().enumerate() {
            inst.srcs.push(Src {
                joined: index > 0,
                half: if src.place == Place::Nowhere { half } else { src.half },
                ..src
            });
        }
        Some(())
    }
}
