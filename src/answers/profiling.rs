//! The answers of the timing model.

use lab::Result;

use super::{Answer, Bench};
use crate::query::{SetParameter, TimeLaunch, TryChange};

impl Answer for TimeLaunch {
    fn answer(self, bench: &Bench) -> Result<lab::Profile> {
        let is_ours = bench.session.run.listing.is_none() && bench.has_nir();
        bench.runner()?.profile(&self.0, is_ours.then(|| bench.compiled()).transpose()?)
    }
}

impl Answer for TryChange {
    fn answer(self, bench: &Bench) -> Result<lab::WhatIf> {
        let TryChange(launch, change) = self;
        workbench::what_if(&bench.session.source, &bench.session.options, bench.runner()?, &launch, &change)
    }
}

impl Answer for SetParameter {
    fn answer(self, bench: &Bench) -> Result<String> {
        let SetParameter(name, value) = self;
        workbench::model_with(bench.session.run.model.as_deref(), &bench.session.options, &name, value)
    }
}
