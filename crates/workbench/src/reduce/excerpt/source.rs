//! The NIR of an excerpt: a vertex shader that works out the slice's result, and stores it.

use nir::{AluType, BaseType, Builder, Cursor, Intrinsic, IntrinsicOp, Operand, Shader, Slot, Stage, Value};

use super::Slice;
use crate::verify::blame::ties::Relation;

/// No more levels of the NIR's arithmetic are kept.
const DEEPEST: usize = 4;

pub(super) fn of(slice: &Slice) -> Option<String> {
    let tie = slice.mended.ties[slice.result()]?;
    let execution = &slice.mended.record.executions[tie.execution];
    // A preamble's values are the same in all lanes.
    let is_uniform = slice.steps().all(|step| slice.mended.flow.is_in_preamble(step));
    let lane = if is_uniform { execution.lanes.trailing_zeros() as usize } else { slice.lane };
    let mut shader = Shader::new(Stage::Vertex);
    shader.info.float_controls = slice.mended.judge.subject.loaded.pasted.info.float_controls;
    shader.entry_mut().build(Cursor::End, |b| {
        let value = Rebuilder { slice, lane }.value(b, tie.execution, 0)?;
        let related = match tie.relation {
            Relation::Same => value,
            Relation::Negated => b.fneg(value),
            Relation::Inverted => b.inot(value),
            Relation::Scaled(shift) => b.ushr_imm(value, shift),
        };
        let (word, base) = match execution.bits {
            1 => (b.b2i(related, 32), BaseType::Uint),
            _ if execution.is_float => (b.f2f(related, 32), BaseType::Float),
            _ => (b.u2u(related, 32), BaseType::Uint),
        };
        let srcs = [word, b.imm_u32(0)];
        let store = Intrinsic::new(IntrinsicOp::StoreOutput, &srcs).with_io(Slot::VAR0.into());
        Some(b.effect(store.with_write_mask(1).with_src_type(AluType::new(base, 32))))
    })?;
    nir::passes::eliminate_common_subexpressions(shader.entry_mut());
    shader.entry_mut().compact();
    Some(nir::print(&shader).text)
}

struct Rebuilder<'a> {
    slice: &'a Slice<'a>,
    lane: usize,
}

impl Rebuilder<'_> {
    /// Whether an instruction that is not in the excerpt gives this value.
    fn is_made_elsewhere(&self, execution: usize) -> bool {
        let mut ties = self.slice.mended.ties.iter().enumerate();
        ties.any(|(write, tie)| {
            tie.is_some_and(|tie| tie.execution == execution) && !self.slice.path.contains(&write)
        })
    }

    /// The instruction again, with its operands; or else the constant that it came to.
    fn value(&self, b: &mut Builder, number: usize, depth: usize) -> Option<Value> {
        let (record, pasted) = (&self.slice.mended.record, &self.slice.mended.judge.subject.loaded.pasted);
        let execution = &record.executions[number];
        let func = &pasted.functions[execution.function];
        let has_value = execution.bits <= 32 && execution.lanes >> self.lane & 1 == 1;
        let is_kept = depth == 0 || depth < DEEPEST && !self.is_made_elsewhere(number);
        let is_narrow = |alu: &&nir::Alu| alu.srcs.iter().all(|src| func.bit_size(src.value) <= 32);
        let alu = func[execution.scalar.value]
            .as_alu()
            .filter(|alu| is_kept && alu.op.is_per_component())
            .filter(is_narrow);
        let Some(alu) = alu.filter(|_| has_value) else {
            return has_value.then(|| b.imm(execution.values[self.lane].into(), execution.bits));
        };
        let mut operands = Vec::new();
        for src in &alu.srcs {
            let scalar = func.chase(src.channel(execution.scalar.component));
            let source = record.latest(execution.function, scalar, self.lane, number)?;
            operands.push(Operand::from(self.value(b, source, depth + 1)?));
        }
        b.flags = alu.flags;
        Some(b.alu(alu.op, &operands))
    }
}
