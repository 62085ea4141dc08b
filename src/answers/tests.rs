//! The worker without a browser.

use lab::link::Session;

use super::{Bench, Surroundings};
use crate::query::*;
use crate::views::Form;

/// Asks as the page does, through the bytes of both messages.
fn ask<Q: Query>(bench: &Bench, query: Q) -> lab::Result<Q::Answer> {
    let request: Request = decode(&encode(&query.into())).expect("the request can be read");
    decode(&request.answer(bench).expect("its role answers it")).expect("the answer can be read")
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
        check(&bench, InputRows { lines: 0..100, unfolded: Default::default() });
        check(&bench, ResultRows { rows: 0..100, in_order: false });
        check(&bench, Verify);
        check(&bench, VerifyMesa);
        check(&bench, Tie);
        check(&bench, FirstDifference);
        check(&bench, NirValues { wave: inspect::Wave::Number(0), lane: 0 });
        check(&bench, Reduce);
        check(&bench, Passes);
        check(&bench, Compare { form: Form::Scheduled, sides: [Contender::Mesa, Contender::Compiled] });
        check(&bench, CompareResults([Contender::Edited, Contender::Compiled]));
        check(&bench, AllGpus);
        check(&bench, Draw(STRIPS - 2..STRIPS));
        check(&bench, Debug(Default::default()));
        check(&bench, Schedule(None));
        check(&bench, Allocate);
        check(&bench, Lineages((0..60).collect()));
        check(&bench, Effect::WithoutScheduler);
        check(&bench, Lanes(Default::default()));
    }
}

#[test]
fn the_nir_s_values_are_those_of_the_pixel_that_the_lane_draws() {
    let mut session = Session::default();
    session.source = include_str!("../../static/examples/gradient.nir").to_owned();
    let bench = Bench::new(session, Surroundings::default());
    let mut request = inspect::FrameRequest::default();
    request.wave = inspect::Wave::Pixel(99, 101);
    request.step = u64::MAX;
    let frame = ask(&bench, Debug(request.clone())).unwrap();
    for lane in [frame.lane, 5] {
        let lines = ask(&bench, NirValues { wave: request.wave, lane }).unwrap();
        let varying = lines.iter().flat_map(|line| &line.values).find(|value| value.name == "%40.x").unwrap();
        let in_registers = frame.registers.iter().map(|register| register.values[lane as usize]);
        assert!(Vec::from_iter(in_registers).contains(&varying.word), "lane {lane}");
    }
}

#[test]
fn inputs_that_cannot_be_read_stop_the_run_but_not_the_compile() {
    let mut session = Session::default();
    session.source = include_str!("../../static/examples/gradient.nir").to_owned();
    session.run.inputs = Some("{\n\"buffers\": nonsense}".to_owned());
    let bench = Bench::new(session, Surroundings::default());
    assert!(ask(&bench, Compile).is_ok() && ask(&bench, Passes).is_ok());
    for error in [ask(&bench, Run).err(), ask(&bench, CheckInputs).err(), ask(&bench, Verify).err()] {
        assert_eq!(error.map(|error| (error.kind, error.line)), Some((lab::ErrorKind::Inputs, 2)));
    }
}

/// What is said of each side, and then the caveats.
fn comparing(session: &Session, sides: [Contender; 2]) -> Vec<String> {
    let bench = Bench::new(session.clone(), Surroundings::default());
    let Comparison { caveats, traits, .. } = ask(&bench, Compare { form: Form::Scheduled, sides }).unwrap();
    traits.into_iter().chain(caveats.into_iter().map(|caveat| caveat.text)).collect()
}

#[test]
fn a_comparison_says_where_its_sides_are_not_of_a_kind() {
    const WITH_MESA: [Contender; 2] = [Contender::Mesa, Contender::Compiled];
    let nir = include_str!("../../static/examples/transform.nir");
    let mut session = Session::default();
    session.source = [nir, include_str!("../../static/examples/transform.mesa.asm")].concat();
    assert_eq!(comparing(&session, WITH_MESA), ["a630", "a630"]);

    session.options.gpu = "a306".to_owned();
    assert_eq!(
        comparing(&session, WITH_MESA)[2],
        "Mesa's code seems to be for the a630, and our code is for the a306"
    );

    session.options.gpu = "a630".to_owned();
    session.options.key.insert("binning_pass".to_owned(), 1);
    assert!(comparing(&session, WITH_MESA)[2].starts_with("our code is for the binning pass, but"));
    let binning = lab::compile(nir, &session.options).unwrap().scheduled.text;
    session.source += &format!("NIR (final form):\n{nir}{binning}");
    assert_eq!(comparing(&session, WITH_MESA), ["a630, binning", "a630, binning"]);

    session.source = [nir, include_str!("../../static/examples/gradient.nir")].concat();
    session.options = Default::default();
    session.pinned = Some(session.options.clone());
    session.options.shader = Some(1);
    let said = comparing(&session, [Contender::Pinned, Contender::Compiled]);
    assert_eq!(said[..2], ["a630, shader 2 (fragment)", "a630, shader 1 (vertex)"]);
}
