//! Inputs made of the code's own constants. The search follows only the NIR, so it would not meet a number that only the
//! code tests for.

use std::collections::BTreeSet;

use isa::Value;
use launch::Vec4;

use super::search::Search;
use super::{SAMPLE_BUDGET, Trial, Verdict};
use crate::{Result, Runner};

const MOST_CONSTANTS: usize = 100;

impl Runner {
    /// Sets every input word to each constant in turn, and to its neighbours. Gives the first trial that fails.
    pub(crate) fn fault_at_own_constants(&self) -> Result<Option<Trial>> {
        let Some(subject) = &self.subject else { return Ok(None) };
        let sources = self.executable.code.iter().flat_map(|instr| &instr.srcs);
        let in_words =
            sources.filter_map(|src| if let Value::Imm(bits) = src.value { Some(bits) } else { None });
        let in_table = self.executable.interface.immediates.iter().flat_map(|vec4| vec4.words);
        let constants = BTreeSet::from_iter(in_words.chain(in_table));
        let mut search = Search::new(self, subject, false);
        for (constant, step) in
            constants.into_iter().take(MOST_CONSTANTS).flat_map(|it| [0, -1, 1].map(|step| (it, step)))
        {
            let word = constant.wrapping_add_signed(step);
            let mut inputs = subject.samples(self.run.seed, false);
            inputs.buffers.iter_mut().for_each(|buffer| buffer.data.fill(word));
            inputs.push_constants.fill(word);
            let slots = inputs
                .attributes
                .values_mut()
                .chain(inputs.varyings.values_mut().map(|varying| &mut varying.value));
            slots.for_each(|slot| *slot = Vec4([word; 4]));
            // Beside a constant, a float may fall on the wrong side of a threshold through rounding, which is excused.
            let compare = if step == 0 { Search::try_given } else { Search::try_made };
            let trial = compare(&mut search, "the code's constants", inputs, SAMPLE_BUDGET)?;
            if trial.verdict > Verdict::Match {
                return Ok(Some(Trial {
                    grounds: format!("where every input is {word:#x}, {}", trial.grounds),
                    ..trial
                }));
            }
        }
        Ok(None)
    }
}
