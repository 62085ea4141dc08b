//! Runs ALU instructions by the meanings in their table.

use smallvec::SmallVec;

use super::{Lane, Machine};
use crate::*;

impl Machine<'_> {
    pub(super) fn alu(&mut self, value: Value, alu: &Alu, active: &[Lane]) {
        if alu.op.is_per_component() {
            self.func.channels(value).for_each(|scalar| self.across_lanes(scalar, alu, active));
        } else {
            active.iter().for_each(|&lane| self.across_components(value, alu, lane));
        }
    }

    /// One component, for the span of lanes that holds the active ones.
    fn across_lanes(&mut self, result: Scalar, alu: &Alu, active: &[Lane]) {
        let Some((&first, &last)) = active.first().zip(active.last()) else { return };
        let source = |src: &AluSrc| {
            let raw = &self.file[self.row(src.channel(result.component))][first..=last];
            Lanes { raw, bits: self.func.bit_size(src.value) }
        };
        let sources: SmallVec<[_; 4]> = alu.srcs.iter().map(source).collect();
        let mut results = SmallVec::<[u64; 64]>::from_elem(0, last + 1 - first);
        alu.op.evaluate_under(
            self.func.float_controls,
            &sources,
            &mut results,
            self.func.bit_size(result.value),
        );
        drop(sources);
        let start = self.row(result).start;
        active.iter().for_each(|&lane| self.file[start + lane] = results[lane - first]);
    }

    fn across_components(&mut self, value: Value, alu: &Alu, lane: Lane) {
        let result = self.func.evaluate(alu, self.func[value].def, |scalar| Some(self.get(scalar, lane)));
        self.set(value, lane, &result.unwrap_or_default());
    }
}
