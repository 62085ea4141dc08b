//! The verifications that start by themselves: of the code that runs, and of Mesa's listing in the paste.

use lab::Verification;
use yew::prelude::*;

use super::answer::{Answer, use_answer};
use super::store::Store;
use crate::query::{Code, MesaVerification, Ran, Verify, VerifyMesa};

#[derive(Clone, PartialEq)]
pub struct Verdicts {
    pub running: Answer<Verification>,
    /// `None` if the paste has no listing, or if that is what runs.
    pub mesa: Option<Answer<MesaVerification>>,
}

/// They wait for the first run, so that the quick answers have the processor to themselves.
#[hook]
pub fn use_verdicts(store: &Store, code: &Answer<Code>, ran: &Answer<Ran>) -> Verdicts {
    let has_mesa =
        code.latest().is_some_and(|code| code.mesa_listing.is_some() && !is_mesa_running(store, code));
    let running = use_answer(ran.is_current.then_some(Verify));
    let mesa = use_answer((has_mesa && ran.is_current).then_some(VerifyMesa));
    Verdicts { running, mesa: has_mesa.then_some(mesa) }
}

pub fn is_mesa_running(store: &Store, code: &Code) -> bool {
    let listings = store.session().run.listing.as_ref().zip(code.mesa_listing.as_ref());
    listings.is_some_and(|(running, mesa_s)| running == mesa_s.whole())
}
