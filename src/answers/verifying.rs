//! The answers that hold code against its NIR.

use lab::link::Session;
use lab::{Result, RunOptions};
use workbench::Runner;

use super::{Answer, Bench};
use crate::query::{MesaVerification, Tie, Verify, VerifyMesa};
use crate::ties::Ties;

/// For Mesa's listing in the source, on the GPU that it is for.
fn mesa_s_runner(Session { source, options, run, .. }: &Session) -> Result<Runner> {
    let options = workbench::options_for_pasted_code(source, options);
    let mut run: RunOptions = run.clone();
    run.listing = Some(workbench::listing_text(source, &options)?);
    Runner::new(source, &options, &run)
}

impl Answer for Verify {
    fn answer(self, bench: &Bench) -> Result<Self::Answer> {
        bench.runner()?.verify()
    }
}

impl Answer for VerifyMesa {
    fn answer(self, bench: &Bench) -> Result<MesaVerification> {
        let runner = mesa_s_runner(&bench.session)?;
        Ok(MesaVerification { gpu: runner.parts().gpu.name.to_owned(), verification: runner.verify()? })
    }
}

impl Answer for Tie {
    fn answer(self, bench: &Bench) -> Result<Ties> {
        let pasted = bench.session.run.listing.as_ref().and_then(|_| bench.runner().ok());
        Ok(Ties {
            pasted: pasted.map(Runner::ties).unwrap_or_default(),
            logged: mesa_s_runner(&bench.session).map(|runner| runner.ties()).unwrap_or_default(),
        })
    }
}
