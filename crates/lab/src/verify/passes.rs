//! Finds the pass of our compiler at which a result goes wrong.

use backend::{Observer, Pass, State};
use launch::{Driver, Inputs};

use super::compare::Judge;
use crate::Runner;
use crate::run::Executable;

/// Runs the NIR as each pass leaves it, until it gives another result.
struct Watch<'a> {
    runner: &'a Runner,
    inputs: &'a Inputs,
    judge: &'a Judge<'a>,
    /// The last pass after which the NIR still gave the right result, and the first after which it did not.
    last_right: Option<&'static str>,
    first_wrong: Option<&'static str>,
    /// The passes on machine instructions that can be left out.
    optional: Vec<&'static str>,
}

impl Observer for Watch<'_> {
    fn finished(&mut self, pass: &Pass, state: State<'_>) {
        let State::Nir(shader, resources) = state else {
            return self.optional.extend(pass.optional.then_some(pass.name));
        };
        if self.first_wrong.is_some() {
            return;
        }
        let driver = Driver {
            layout: resources.layout.clone(),
            push: resources.push,
            uploads_ubo_ranges: true,
            uploads_constant_data: true,
            consts_ubo: resources.consts_ubo,
            constant_data: resources.constant_data.clone(),
            driver_params_ubo: resources.driver_params_ubo,
            aliases: resources.aliases.clone(),
            ..self.runner.executable.launch.driver.clone()
        };
        // Some forms, such as that of a stage chained to the next, are beyond the interpreter.
        if let Ok(result) =
            self.runner.subject.interpret_as(shader, driver, self.inputs, nir::RunOptions::default())
        {
            let is_right = self.judge.compare(&result).1.is_none();
            *if is_right { &mut self.last_right } else { &mut self.first_wrong } = Some(pass.name);
        }
    }

    fn wants_views(&self) -> bool {
        false
    }
}

impl Runner {
    /// Says which pass is at fault, or how far the search got.
    pub(super) fn blame_pass(&self, inputs: &Inputs, judge: &Judge<'_>) -> Option<String> {
        let mut watch =
            Watch { runner: self, inputs, judge, last_right: None, first_wrong: None, optional: Vec::new() };
        crate::compile::build("", &self.subject.loaded, &self.subject.options, &mut watch).ok()?;
        if let Some(pass) = watch.first_wrong {
            return Some(format!("the first pass that changes the result is {pass}"));
        }
        let mends = |pass: &&str| self.is_right_without(pass, inputs, judge).unwrap_or(false);
        match watch.optional.into_iter().find(mends) {
            Some(pass) => Some(format!("the result is right when the pass {pass} is left out")),
            None => Some(format!(
                "the NIR is still right after {}, so the fault is in a later pass",
                watch.last_right?
            )),
        }
    }

    fn is_right_without(&self, pass: &str, inputs: &Inputs, judge: &Judge<'_>) -> Option<bool> {
        let (loaded, mut options) = (&self.subject.loaded, self.subject.options.clone());
        options.skip.insert(pass.to_owned());
        let emulator = Executable::compiled("", loaded, &options)
            .ok()?
            .emulator(&self.run, &loaded.bindings, inputs)
            .ok()?;
        Some(judge.compare(&emulator.run(inputs).ok()?.result).1.is_none())
    }
}
