//! The values that the NIR computes in one wave, in their order.

use std::collections::BTreeMap;
use std::ops::Range;

use emu::Mask;
use nir::{AluOp, FuncId, InstKind, IntrinsicOp, Scalar, Step, Watcher};

use crate::verify::floats::gives_float;

/// The record ends when it has this many words.
const MOST_WORDS: usize = 1 << 21;

/// One component of one instruction, as it ran once. Of a 64-bit value there is one for each word.
pub(crate) struct Execution {
    pub function: FuncId,
    pub scalar: Scalar,
    pub bits: u8,
    pub is_float: bool,
    /// Code folds a negation into its users, so no instruction stands for it.
    pub is_negation: bool,
    pub is_arithmetic: bool,
    pub lanes: Mask,
    /// By lane of the wave.
    pub values: Vec<u32>,
}

pub(crate) struct Record {
    group: usize,
    invocations: Range<usize>,
    pub executions: Vec<Execution>,
    /// What each store to a variable stored the first time, under the store's own id.
    pub first_stores: BTreeMap<(FuncId, Scalar), Execution>,
}

impl Record {
    /// Of these invocations of the workgroup with this number.
    pub fn new(group: usize, invocations: Range<usize>) -> Record {
        Record { group, invocations, executions: Vec::new(), first_stores: BTreeMap::new() }
    }

    /// The execution that gave a value what it held in one lane, just before execution `before`.
    pub fn latest(&self, function: FuncId, scalar: Scalar, lane: usize, before: usize) -> Option<usize> {
        self.executions[..before].iter().rposition(|execution| {
            (execution.function, execution.scalar) == (function, scalar) && execution.lanes >> lane & 1 == 1
        })
    }
}

impl Watcher for Record {
    fn executed(&mut self, step: &Step) {
        let inst = &step.func[step.value];
        let op = inst.as_alu().map(|alu| alu.op);
        let only_moves =
            op.is_some_and(|op| op == AluOp::Mov || op.is_vec()) || matches!(inst.kind, InstKind::Deref(_));
        if step.group != self.group
            || only_moves
            || self.executions.len() * self.invocations.len() > MOST_WORDS
        {
            return;
        }
        let first = self.invocations.start;
        let lanes = step.lanes.iter().filter(|lane| self.invocations.contains(lane));
        let lanes: Mask = lanes.map(|lane| 1 << (lane - first)).sum();
        let stored = step.func.intrinsic_of(step.value, IntrinsicOp::StoreDeref).map(|store| store.srcs[1]);
        for source in stored.filter(|_| lanes != 0).into_iter().flat_map(|stored| step.func.channels(stored))
        {
            let (scalar, row) = (step.value.channel(source.component), step.row(source));
            let first_store = self.first_stores.entry((step.function, scalar)).or_insert_with(|| Execution {
                function: step.function,
                scalar,
                bits: step.func.bit_size(source.value),
                is_float: false,
                is_negation: false,
                is_arithmetic: false,
                lanes: 0,
                values: vec![0; self.invocations.len()],
            });
            let is_new = |lane: &usize| (lanes & !first_store.lanes) >> lane & 1 == 1;
            for lane in Vec::from_iter((0..self.invocations.len()).filter(is_new)) {
                first_store.values[lane] = row[first + lane] as u32;
            }
            first_store.lanes |= lanes;
        }
        let bits = inst.def.bit_size;
        for scalar in step.func.channels(step.value).filter(|_| lanes != 0) {
            let row = step.row(scalar);
            let row = &row[first..row.len().min(self.invocations.end)];
            self.executions.extend((0..bits).step_by(32).map(|shift| Execution {
                function: step.function,
                scalar,
                bits,
                is_float: gives_float(inst) && bits < 64,
                is_negation: op == Some(AluOp::Fneg),
                is_arithmetic: op.is_some(),
                lanes,
                values: row.iter().map(|raw| (raw >> shift) as u32).collect(),
            }));
        }
    }
}
