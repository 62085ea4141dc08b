//! Which parts of the NIR have run, and which ways its decisions have gone.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use bitflags::bitflags;
use nir::{
    AluOp, BaseType, BlockId, Effect, FuncId, InstKind, Node, Shader, Step, Substitution, Value, Watcher,
    number,
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A subgroup operation may become a loop over the wave, so it counts as this many instructions of a wave.
const STEPS_FOR_SUBGROUPS: u64 = 64;
/// Running an instruction at all costs the interpreter as much as running it in this many more invocations.
const WORK_FOR_INSTRUCTION: u64 = 8;
/// An intrinsic and a sample cost this many times as much as arithmetic.
const WORK_FOR_INTRINSIC: u64 = 10;
const WORK_FOR_SAMPLE: u64 = 50;

/// How much of the NIR ran on the inputs for which the results matched.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[non_exhaustive]
pub struct Coverage {
    /// Lines with an instruction.
    pub lines: u32,
    pub lines_run: u32,
    /// Arms of `if`s: two for each.
    pub branches: u32,
    pub branches_taken: u32,
    /// The lines of the paste that did not run.
    pub missed: Vec<u32>,
}

bitflags! {
    /// What has been seen of one instruction. For a comparison, a minimum or a maximum, that is how its operands
    /// have stood to each other; for a clamp, how its operand has stood to the range.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    struct Seen: u8 {
        const RUN = 1;
        const LESS = 1 << 1;
        const EQUAL = 1 << 2;
        const GREATER = 1 << 3;
        /// Integers one apart, which tell a bound from one that is off by one.
        const ONE_LESS = 1 << 4;
        const ONE_GREATER = 1 << 5;
    }
}

/// Indexed by the function's number, and then by the value's or the block's.
#[derive(Clone, Default)]
pub(super) struct Reached {
    instructions: Vec<Vec<Seen>>,
    blocks: Vec<Vec<Seen>>,
}

fn entry(table: &mut Vec<Vec<Seen>>, function: FuncId, number: u32) -> &mut Seen {
    let (function, number) = (function.as_u32() as usize, number as usize);
    table.resize(table.len().max(function + 1), Vec::new());
    let row = &mut table[function];
    row.resize(row.len().max(number + 1), Seen::empty());
    &mut row[number]
}

fn get(table: &[Vec<Seen>], function: FuncId, number: u32) -> Seen {
    table
        .get(function.as_u32() as usize)
        .and_then(|row| row.get(number as usize))
        .copied()
        .unwrap_or_default()
}

impl Reached {
    /// Says whether `other` had anything new.
    pub fn add(&mut self, other: &Reached) -> bool {
        let mut is_new = false;
        for (table, other) in
            [(&mut self.instructions, &other.instructions), (&mut self.blocks, &other.blocks)]
        {
            table.resize(table.len().max(other.len()), Vec::new());
            for (row, other) in table.iter_mut().zip(other) {
                row.resize(row.len().max(other.len()), Seen::empty());
                for (seen, &more) in row.iter_mut().zip(other) {
                    is_new |= !seen.contains(more);
                    *seen |= more;
                }
            }
        }
        is_new
    }

    pub fn coverage(&self, shader: &Shader) -> Coverage {
        let mut coverage = Coverage::default();
        let mut lines = BTreeMap::<u32, bool>::new();
        for (id, func) in called_functions(shader).into_iter().map(|id| (id, &shader.functions[id])) {
            for value in func.values().filter(|&value| func[value].origin.line > 0) {
                *lines.entry(func[value].origin.line).or_default() |=
                    !get(&self.instructions, id, value.as_u32()).is_empty();
            }
            nir::visit_nodes(&func.body, &mut |node| {
                let Node::If(branch) = node else { return };
                for arm in [&branch.then_body, &branch.else_body] {
                    coverage.branches += 1;
                    coverage.branches_taken +=
                        u32::from(!get(&self.blocks, id, Node::first_block(arm).as_u32()).is_empty());
                }
            });
        }
        let missed: Vec<u32> =
            lines.iter().filter(|(_, has_run)| !**has_run).map(|(&line, _)| line).collect();
        Coverage {
            lines: lines.len() as u32,
            lines_run: (lines.len() - missed.len()) as u32,
            missed,
            ..coverage
        }
    }
}

fn called_functions(shader: &Shader) -> BTreeSet<FuncId> {
    let (mut called, mut todo) = (BTreeSet::new(), vec![shader.entry_point]);
    while let Some(id) = todo.pop() {
        let func = &shader.functions[id];
        if called.insert(id) {
            let callee = |value: Value| {
                if let InstKind::Call(call) = &func[value].kind { Some(call.callee) } else { None }
            };
            todo.extend(func.values().filter_map(callee).chain(func.preamble));
        }
    }
    called
}

/// A comparison of 32-bit numbers, with the operands that it had when it first ran.
#[derive(Clone, Copy)]
struct Test {
    function: FuncId,
    value: Value,
    operands: [u32; 2],
    is_float: bool,
}

/// What one run of the NIR did.
#[derive(Clone, Default)]
pub(super) struct Profile {
    pub reached: Reached,
    tests: Vec<Test>,
    /// Instructions, counted once for every 32 invocations. Code for the shader takes no more than a multiple of that.
    pub steps: u64,
    /// A measure of the time that the run took.
    pub work: u64,
}

impl Profile {
    /// Changes to the run's inputs that may give a comparison an outcome that `known` lacks.
    pub fn substitutions(&self, known: &Reached) -> Vec<Substitution> {
        let mut all = Vec::new();
        for &Test { function, value, operands: [left, right], is_float } in &self.tests {
            let seen = get(&known.instructions, function, value.as_u32());
            let moved = |word: u32, direction: i32| match is_float {
                true => (f32::from_bits(word)
                    + direction as f32 * (f32::from_bits(word).abs() / 8.0).max(1e-3))
                .to_bits(),
                false => word.wrapping_add_signed(direction),
            };
            let wanted =
                if is_float { [Seen::LESS, Seen::GREATER] } else { [Seen::ONE_LESS, Seen::ONE_GREATER] };
            for (outcome, direction) in [(wanted[0], -1), (Seen::EQUAL, 0), (wanted[1], 1)] {
                if !seen.contains(outcome) {
                    all.push(Substitution { from: left, to: moved(right, direction) });
                    all.push(Substitution { from: right, to: moved(left, -direction) });
                }
            }
        }
        all
    }
}

fn outcome(order: Option<Ordering>) -> Seen {
    match order {
        Some(Ordering::Less) => Seen::LESS,
        Some(Ordering::Equal) => Seen::EQUAL,
        Some(Ordering::Greater) => Seen::GREATER,
        None => Seen::empty(),
    }
}

/// How the operands of one instruction stood in each invocation.
fn outcomes(step: &Step, alu: &nir::Alu) -> Seen {
    use AluOp::*;
    let (info, bits) = (alu.op.info(), step.func.bit_size(alu.srcs[0].value));
    let operand =
        |source: usize| step.lanes.iter().map(move |&lane| step.row(alu.srcs[source].channel(0))[lane]);
    let float = |raw| number::to_float(raw, bits);
    if alu.op == Fsat {
        return operand(0).map(|raw| outcome(float(raw).partial_cmp(&float(raw).clamp(0.0, 1.0)))).collect();
    }
    let decides =
        info.output.ty.base == BaseType::Bool || matches!(alu.op, Fmin | Fmax | Imin | Imax | Umin | Umax);
    if !decides || alu.srcs.len() != 2 {
        return Seen::empty();
    }
    let compare = |(left, right): (u64, u64)| match info.inputs[0].ty.base {
        BaseType::Float => outcome(float(left).partial_cmp(&float(right))),
        _ if left.wrapping_add(1) & number::mask(bits) == right => Seen::ONE_LESS,
        _ if right.wrapping_add(1) & number::mask(bits) == left => Seen::ONE_GREATER,
        BaseType::Int => outcome(number::to_int(left, bits).partial_cmp(&number::to_int(right, bits))),
        _ => outcome(left.partial_cmp(&right)),
    };
    operand(0).zip(operand(1)).map(compare).collect()
}

impl Watcher for Profile {
    fn entered(&mut self, function: FuncId, block: BlockId) {
        *entry(&mut self.reached.blocks, function, block.as_u32()) = Seen::RUN;
    }

    fn executed(&mut self, step: &Step) {
        let (inst, lanes) = (&step.func[step.value], step.lanes.len() as u64);
        let work_in_lane = match inst.kind {
            InstKind::Intrinsic(_) => WORK_FOR_INTRINSIC,
            InstKind::Tex(_) => WORK_FOR_SAMPLE,
            InstKind::Phi(_) => 4,
            _ => 1,
        };
        let is_convergent =
            inst.as_intrinsic().is_some_and(|intrinsic| intrinsic.op().info().effect == Effect::Convergent);
        self.steps += lanes.div_ceil(32) * if is_convergent { STEPS_FOR_SUBGROUPS } else { 1 };
        self.work += WORK_FOR_INSTRUCTION + lanes * work_in_lane;
        let Some(&lane) = step.lanes.first() else { return };
        let seen = entry(&mut self.reached.instructions, step.function, step.value.as_u32());
        let outcomes = inst.as_alu().map_or(Seen::empty(), |alu| outcomes(step, alu));
        if let Some(alu) =
            inst.as_alu().filter(|alu| seen.is_empty() && !outcomes.is_empty() && alu.srcs.len() == 2)
            && step.func.bit_size(alu.srcs[0].value) == 32
        {
            self.tests.push(Test {
                function: step.function,
                value: step.value,
                operands: [0, 1].map(|source| step.row(alu.srcs[source].channel(0))[lane] as u32),
                is_float: alu.op.info().inputs[0].ty.base == BaseType::Float,
            });
        }
        *seen |= Seen::RUN | outcomes;
    }
}
