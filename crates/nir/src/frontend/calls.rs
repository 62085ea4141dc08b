//! Inlines every call, and the preamble.

use super::{Result, returns, too_many_instructions, try_rewrite};
use crate::builder::Registers;
use crate::passes::{Copies, remove_dead_control_flow, size};
use crate::*;

const MAX_CALL_DEPTH: usize = 64;

pub fn inline(shader: &mut Shader) -> Result {
    for func in shader.functions.values_mut() {
        remove_dead_control_flow(func);
        returns::lower(func, Jump::Return)?;
    }
    let mut entry = shader.entry().clone();
    let preamble = entry.preamble.take();
    if let Some(callee) = preamble {
        entry
            .build(Cursor::Start, |b| b.insert(InstKind::Call(Call { callee, args: Vec::new() }), Def::NONE));
    }
    for depth in 0.. {
        let Some(call) = entry.values().find(|&value| matches!(entry[value].kind, InstKind::Call(_))) else {
            break;
        };
        if depth == MAX_CALL_DEPTH || nesting(&entry.body) > limits::NESTING {
            return Err(Diagnostic::new(
                entry[call].origin,
                "calls nest too deeply here; a shader cannot be recursive",
            ));
        }
        inline_one_level(shader, &mut entry)?;
    }
    if let Some(stray) =
        entry.values().find(|&value| entry.intrinsic_of(value, IntrinsicOp::LoadParam).is_some())
    {
        return Err(Diagnostic::new(entry[stray].origin, "nothing passes arguments to the entry point"));
    }
    if preamble.is_some() {
        connect_preamble(&mut entry);
    }
    returns::lower(&mut entry, Jump::Halt)?;
    *shader.entry_mut() = entry;
    shader.keep_only_entry_point();
    Ok(())
}

fn nesting(list: &[Node]) -> usize {
    let depth = |node: &Node| match node {
        Node::Block(_) => 0,
        Node::If(branch) => 1 + nesting(&branch.then_body).max(nesting(&branch.else_body)),
        Node::Loop(repeat) => 1 + nesting(&repeat.body),
    };
    list.iter().map(depth).max().unwrap_or(0)
}

fn inline_one_level(shader: &Shader, entry: &mut Function) -> Result {
    let mut total = size(entry, &entry.body);
    try_rewrite(entry, |b, value| {
        let InstKind::Call(call) = b[value].kind.clone() else { return Ok(Rewrite::Keep) };
        let callee = &shader.functions[call.callee];
        total += size(callee, &callee.body);
        if total > limits::INSTRUCTIONS {
            return Err(too_many_instructions());
        }
        let mut copies = Copies::for_call(b.origin);
        let body = copies.copy(b, Some(callee), &callee.body);
        for original in callee.values() {
            let Some(load) = callee.intrinsic_of(original, IntrinsicOp::LoadParam) else { continue };
            let argument = call
                .args
                .get(load.param_idx() as usize)
                .filter(|&&arg| b[arg].def.same_shape(callee[original].def));
            let argument = *argument.ok_or("an argument does not have the shape of its parameter")?;
            b[copies.of(original)].kind = InstKind::Alu(Alu::new(AluOp::Mov, &[argument]));
        }
        b.splice(body);
        Ok(Rewrite::Remove)
    })
}

/// Once the preamble runs in every invocation, its results are ordinary values. The back end makes a new one.
fn connect_preamble(func: &mut Function) {
    let mut registers = Registers::new();
    func.rewrite(|b, value| {
        let Some(access) = b[value].as_intrinsic() else { return Rewrite::Keep };
        let base = access.base();
        let (stored, def) = match access.op() {
            IntrinsicOp::StorePreamble => (Some(access.srcs[0]), b[access.srcs[0]].def),
            IntrinsicOp::LoadPreamble => (None, b[value].def),
            _ => return Rewrite::Keep,
        };
        let handle = registers.handle(b, (base, def.components, def.bit_size), def);
        match stored {
            Some(stored) => {
                b.store_reg(handle, stored);
                Rewrite::Remove
            }
            None => Rewrite::Replace(b.load_reg(handle)),
        }
    });
    func.place_first(registers.declarations);
}
