//! The debugger's answers.

use inspect::Wave;
use lab::Result;
use lab::link::Session;
use workbench::Runner;

use super::{Answer, Bench};
use crate::query::{Debug, FirstDifference, NirValues, Writer};

impl Answer for Debug {
    fn answer(self, bench: &Bench) -> Result<Self::Answer> {
        Ok(bench.debugger()?.frame(&self.0))
    }
}

impl Answer for Writer {
    fn answer(self, bench: &Bench) -> Result<Self::Answer> {
        Ok(bench.debugger()?.writer(self.moment, self.lane, &self.register))
    }
}

impl Answer for FirstDifference {
    fn answer(self, bench: &Bench) -> Result<Self::Answer> {
        Ok(bench.debugger()?.first_difference())
    }
}

impl Answer for NirValues {
    fn answer(self, bench: &Bench) -> Result<Self::Answer> {
        let runner = bench.runner()?;
        match self.wave {
            Wave::Number(number) => Ok(inspect::nir_values(runner, number, self.lane)),
            // The interpreter draws no picture, so it is given the lane's pixel as its one fragment.
            Wave::Pixel(x, y) => {
                let Session { source, options, run, .. } = &bench.session;
                let mut run = run.clone();
                run.inputs = Some(inspect::inputs_of_lane(runner, x, y, self.lane));
                let moved = inspect::Debugger::new(Runner::new(source, options, &run)?);
                Ok(inspect::nir_values(moved.runner(), 0, moved.frame(&Default::default()).lane))
            }
            _ => Ok(vec![]),
        }
    }
}
