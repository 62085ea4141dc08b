//! Finds the pass of our compiler at which a result goes wrong, by running the program as each pass leaves it.

use backend::{Observer, Pass, Resources, Runnable, State};
use emu::{Cause, Emulator};
use isa::Interface;
use isa::check::Declared;
use launch::{Driver, RunResult};

use crate::verify::Judge;

/// Code before scheduling waits for every result, so it is given this many times the budget.
const UNSCHEDULED_SLOWDOWN: u64 = 16;

struct Watch<'a> {
    judge: &'a Judge<'a>,
    /// Each pass up to the first that goes wrong, and whether the result was right after it, if that could be told.
    passes: Vec<(&'static str, Option<bool>)>,
}

impl Observer for Watch<'_> {
    fn finished(&mut self, pass: &Pass, state: State<'_>) {
        if self.passes.last().is_some_and(|last| last.1 == Some(false)) {
            return;
        }
        let runner = self.judge.runner;
        let is_right = match state {
            State::Source(shader) => {
                self.judge.interpret(shader, nir::Liberty::None).map(|result| self.judge.accepts(&result))
            }
            State::Nir(shader, resources) => {
                self.run_nir(shader, resources).map(|result| self.judge.accepts(&result))
            }
            State::Ir3(func) => {
                func.runnable(runner.executable.gpu).and_then(|code| self.is_right(self.emulator(code)?))
            }
            State::Code(_) => self.judge.emulator().ok().and_then(|emulator| self.is_right(emulator)),
        };
        self.passes.push((pass.name, is_right));
    }

    fn wants_views(&self) -> bool {
        false
    }
}

impl Watch<'_> {
    /// Some forms, such as that of a stage chained to the next, are beyond the interpreter.
    fn run_nir(&self, shader: &nir::Shader, resources: &Resources) -> Option<RunResult> {
        let Judge { runner, inputs, .. } = self.judge;
        let driver = Driver {
            layout: resources.layout.clone(),
            push: resources.push,
            uploads_ubo_ranges: true,
            uploads_constant_data: true,
            consts_ubo: resources.consts_ubo,
            constant_data: resources.constant_data.clone(),
            driver_params_ubo: resources.driver_params_ubo,
            aliases: resources.aliases.clone(),
            ..runner.executable.interface.driver.clone()
        };
        self.judge.subject.interpret_as(shader, driver, inputs, nir::RunOptions::default()).ok()
    }

    /// The const file only grows from pass to pass, so the finished code's serves them all.
    fn emulator(&self, Runnable { program, transfers }: Runnable) -> Option<Emulator> {
        let Judge { runner, inputs, .. } = self.judge;
        let finished = runner.executable.interface.clone();
        let interface = Interface {
            declared: Declared { workgroup_bytes: finished.declared.workgroup_bytes, ..Declared::default() },
            live_inputs: program.live_inputs,
            inputs: program.inputs,
            prefetches: program.prefetches,
            outputs: program.outputs,
            ..finished
        };
        let budget = runner.run.budget.unwrap_or(crate::DEFAULT_BUDGET).saturating_mul(UNSCHEDULED_SLOWDOWN);
        Some(
            runner
                .emulator_with(program.code, Vec::new(), interface, inputs, budget)
                .ok()?
                .with_transfers(transfers),
        )
    }

    fn is_right(&self, emulator: Emulator) -> Option<bool> {
        match emulator.run(&self.judge.inputs) {
            Ok(outcome) => Some(self.judge.accepts(&outcome.result)),
            Err(fault) => {
                matches!(fault.cause, Cause::OutOfBudget(_) | Cause::NoEnd | Cause::StuckBarrier { .. })
                    .then_some(false)
            }
        }
    }
}

/// Each pass up to the first after which the result is wrong, and whether it was right, if that could be told.
pub(crate) fn follow(judge: &Judge<'_>) -> Vec<(&'static str, Option<bool>)> {
    let (subject, mut watch) = (judge.subject, Watch { judge, passes: Vec::new() });
    crate::shader::run_front_end(
        "",
        &subject.loaded.pasted,
        &subject.loaded.textures,
        &subject.options,
        &mut watch,
    )
    .ok();
    crate::compile::build("", &subject.loaded, &subject.options, &mut watch).ok();
    watch.passes
}

pub(super) fn blame(judge: &Judge<'_>) -> Option<String> {
    let passes = follow(judge);
    let (&(wrong, _), earlier) = passes.split_last().filter(|(last, _)| last.1 == Some(false))?;
    Some(match earlier.iter().rev().take_while(|pass| pass.1.is_none()).last() {
        None => format!("the first pass that changes the result is {wrong}"),
        Some((first, _)) => {
            format!("the result changes in a pass from {first} to {wrong}; the forms between cannot be run")
        }
    })
}
