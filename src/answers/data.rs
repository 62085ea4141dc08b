//! The answers about a run's inputs and its results.

use inspect::inputs::{Change, Sheet, Typed};
use inspect::results::{Excerpt, Table};
use inspect::{Picture, Signature};
use lab::Result;
use workbench::SideBySide;

use super::bench::cached;
use super::{Answer, Bench};
use crate::query::*;

impl Bench {
    /// The samples, where the given inputs cannot be read.
    fn typed_inputs(&self) -> Result<Typed<'_>> {
        let runner = self.any_runner()?;
        let signature = self.known.signature.get_or_init(|| Signature::of(runner));
        Ok(Typed { inputs: runner.parts().inputs, signature })
    }

    fn side_by_side(&self) -> Result<&SideBySide> {
        cached(&self.known.side_by_side, || self.runner()?.side_by_side())
    }

    fn results(&self) -> Result<Table<'_>> {
        Ok(Table { run: self.side_by_side()?, typed: self.typed_inputs()? })
    }
}

impl Answer for Run {
    fn answer(self, bench: &Bench) -> Result<Ran> {
        let SideBySide { emulated, interpreted, trial, .. } = bench.side_by_side()?;
        Ok(Ran { emulated: emulated.clone(), interpreted: interpreted.clone(), trial: trial.clone() })
    }
}

impl Answer for ResultRows {
    fn answer(self, bench: &Bench) -> Result<Excerpt> {
        let table = bench.results()?;
        Ok(table.excerpt(bench.known.standings.get_or_init(|| table.standings()), self.rows, self.in_order))
    }
}

impl Answer for ResultPictures {
    fn answer(self, bench: &Bench) -> Result<Vec<(String, Picture)>> {
        Ok(bench.results()?.pictures())
    }
}

impl Answer for SampleInputs {
    fn answer(self, bench: &Bench) -> Result<String> {
        let lab::link::Session { source, options, run, .. } = &bench.session;
        bench.typed_inputs().map(Typed::json).or_else(|_| lab::sample_inputs(source, options, run))
    }
}

impl Answer for InputRows {
    fn answer(self, bench: &Bench) -> Result<Sheet> {
        bench.check_inputs()?;
        Ok(bench.typed_inputs()?.sheet(self.lines, &self.unfolded))
    }
}

impl Answer for CheckInputs {
    fn answer(self, bench: &Bench) -> Result<Vec<(u32, String)>> {
        bench.check_inputs()?;
        let run = &bench.session.run;
        let given = run.inputs.as_ref().zip(run.written_inputs()?);
        Ok(given.map(|(json, inputs)| inspect::inputs::warnings(json, &inputs.sysvals)).unwrap_or_default())
    }
}

impl Answer for ChangeInputs {
    fn answer(self, bench: &Bench) -> Result<String> {
        // A preset may take the place of a text that cannot be read, but one word must not.
        if !self.0.iter().all(|change| matches!(change, Change::Fill(_))) {
            bench.check_inputs()?;
        }
        bench.typed_inputs()?.changed(&self.0).map_err(|cause| {
            let mut error = lab::Error::default();
            (error.kind, error.cause) = (lab::ErrorKind::Inputs, cause);
            error
        })
    }
}
