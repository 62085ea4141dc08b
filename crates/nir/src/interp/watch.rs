//! Looking on while a shader runs.

use super::{Lane, Machine};
use crate::*;

/// Hears of all that a run does.
pub trait Watcher {
    /// Some invocations have come to a block.
    fn entered(&mut self, _function: FuncId, _block: BlockId) {}
    fn executed(&mut self, step: &Step);
}

/// An instruction that has just run.
pub struct Step<'s> {
    pub function: FuncId,
    pub func: &'s Function,
    pub value: Value,
    /// The invocations that ran it, by their numbers within the workgroup, the patch or the run's pixels.
    pub lanes: &'s [usize],
    /// How many workgroups have run before this one.
    pub group: usize,
    rows: &'s cranelift_entity::SecondaryMap<Value, usize>,
    file: &'s [u64],
    width: usize,
}

impl Step<'_> {
    /// One component of any value of the function, by invocation. Only the places of `lanes` are up to date.
    pub fn row(&self, scalar: Scalar) -> &[u64] {
        &self.file[(self.rows[scalar.value] + usize::from(scalar.component)) * self.width..][..self.width]
    }
}

impl Machine<'_> {
    pub(super) fn report(&mut self, value: Value, lanes: &[Lane]) {
        let Some(watcher) = &mut self.watcher else { return };
        watcher.executed(&Step {
            function: self.frame.id,
            func: self.func,
            value,
            lanes,
            group: self.groups_run,
            rows: &self.frame.rows,
            file: &self.file,
            width: self.lanes,
        });
    }
}
