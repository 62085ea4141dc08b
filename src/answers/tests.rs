//! The worker without a browser.

use lab::link::Session;

use super::{Bench, Surroundings};
use crate::query::*;
use crate::views::Form;

/// Asks as the page does, through the bytes of both messages.
fn ask<Q: Query>(bench: &Bench, query: Q) -> lab::Result<Q::Answer> {
    let request: Request = decode(&encode(&query.into())).expect("the request can be read");
    decode(&request.answer(bench)).expect("the answer can be read")
}

/// A field that serde leaves out would shift all that follows it.
#[test]
fn every_answer_survives_its_message() {
    fn check<Q: super::Answer>(bench: &Bench, query: Q)
    where
        Q::Answer: PartialEq,
    {
        assert!(ask(bench, query.clone()) == query.answer(bench), "{}", std::any::type_name::<Q>());
    }
    macro_rules! example {
        ($file:literal) => {
            include_str!(concat!("../../static/examples/", $file))
        };
    }
    let cases = [
        (example!("ripple.nir"), example!("ripple.mesa.asm")),
        (example!("vote-in-branch.nir"), example!("vote-in-branch.mesa.asm")),
    ];
    for (nir, listing) in cases {
        let mut session = Session::default();
        session.source = format!("{nir}\n{listing}");
        session.run.listing = Some(listing.to_owned());
        let bench = Bench::new(session, Surroundings::default());
        check(&bench, Compile);
        check(&bench, Shaders);
        check(&bench, Run);
        check(&bench, Verify);
        check(&bench, Reduce);
        check(&bench, Passes);
        check(&bench, Compare { form: Form::Scheduled, sides: [Contender::Mesa, Contender::Compiled] });
        check(&bench, CompareResults([Contender::Edited, Contender::Compiled]));
        check(&bench, AllGpus);
        check(&bench, Draw(PICTURE_SIZE - 2 * STRIP_ROWS));
        check(&bench, Debug(Default::default()));
    }
}
