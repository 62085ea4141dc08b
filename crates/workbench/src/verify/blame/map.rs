//! The ties between any code and its NIR, for showing them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::record::Execution;
use super::ties::Examination;
use crate::verify::{Judge, SAMPLE_BUDGET};
use crate::{Runner, printable};

/// How many sets of inputs are run to find what each instruction computes.
const SETS: usize = 6;

/// A register that a line of the listing writes, and the value of the NIR that it then holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TiedValue {
    pub line: u32,
    /// Such as `r5.y`, or `c2.x` in a preamble.
    pub location: String,
    /// Such as `%412`, `%7.y` or `-%30`, and the line of the paste that defines it.
    pub name: String,
    pub source_line: u32,
}

/// What a value of the NIR was in one wave, when it was first computed there. For a source language, it is one
/// component of what a variable was given.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NirValue {
    pub name: String,
    pub source_line: u32,
    pub bits: u8,
    pub is_float: bool,
    /// By fiber; `None` where it was not computed.
    pub values: Vec<Option<u32>>,
}

/// One wave of a run, in the NIR's terms.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ValueMap {
    pub values: Vec<NirValue>,
    /// If the results differ: the wave's first step whose value is wrong. It is 0 if that is in the preamble.
    pub first_difference: Option<u64>,
}

impl Runner {
    /// What each instruction computes, found by running both engines on several sets of inputs. Only ties that are
    /// unlikely to be chance are given, in the order of their lines.
    pub fn ties(&self) -> Vec<TiedValue> {
        let Some(subject) = &self.subject else { return Vec::new() };
        let (mut explorer, mut found) = (self.explorer(subject), BTreeMap::new());
        for _ in 0..SETS {
            let Ok(judge) = Judge::new(self, subject, explorer.fresh(), SAMPLE_BUDGET) else { continue };
            let Ok(emulator) = judge.emulator() else { break };
            let examination = Examination::new(&judge, &emulator, 0);
            for (number, write) in examination.flow.writes.iter().enumerate() {
                let Some((tie, name)) = examination.ties[number].zip(examination.holds(number)) else {
                    continue;
                };
                let (line, source_line) =
                    (examination.line(write.step), examination.name_of(tie.execution).1);
                let location = write.location.to_string();
                found.entry((line, write.location)).or_insert(TiedValue {
                    line,
                    location,
                    name: printable(&name),
                    source_line,
                });
            }
        }
        found.into_values().collect()
    }

    /// The NIR's values on this runner's inputs, in the wave with this number in the order of launch.
    pub fn value_map(&self, wave: u64) -> ValueMap {
        let Ok(judge) = self.judge(self.run.budget.unwrap_or(crate::DEFAULT_BUDGET)) else {
            return ValueMap::default();
        };
        let examination = Examination::new(&judge, &self.emulator, wave);
        let mut first_runs = BTreeMap::new();
        for (number, execution) in examination.record.executions.iter().enumerate() {
            first_runs
                .entry((execution.function, execution.scalar.value, execution.scalar.component))
                .or_insert(number);
        }
        let value = |number: usize| {
            let (execution, (name, source_line)) =
                (&examination.record.executions[number], examination.name_of(number));
            let lanes = execution.values.iter().enumerate();
            let values =
                lanes.map(|(lane, &value)| (execution.lanes >> lane & 1 == 1).then_some(value)).collect();
            NirValue {
                name: printable(&name),
                source_line,
                bits: execution.bits,
                is_float: execution.is_float,
                values,
            }
        };
        let variable = |store: &Execution| {
            let (shader, lanes) = (&judge.subject.loaded.pasted, store.values.iter().enumerate());
            let (func, inst) = (&shader.functions[store.function], store.scalar.value);
            let place = func[inst].as_intrinsic()?.srcs[0];
            Some(NirValue {
                name: printable(&shader.place_name(func, place).filter(|name| !name.is_empty())?),
                source_line: func[inst].origin.line,
                bits: store.bits,
                is_float: shader.types.scalar(func[place].as_deref()?.ty)?.base == nir::BaseType::Float
                    && store.bits < 64,
                values: lanes.map(|(lane, &value)| (store.lanes >> lane & 1 == 1).then_some(value)).collect(),
            })
        };
        let flow = &examination.flow;
        let step_of = |write: usize| flow.writes[write].step.saturating_sub(flow.preamble_steps) as u64;
        ValueMap {
            values: match judge.subject.loaded.is_from_source {
                true => examination.record.first_stores.values().filter_map(variable).collect(),
                false => first_runs.into_values().map(value).collect(),
            },
            first_difference: examination.first_wrong_write().map(step_of),
        }
    }
}
