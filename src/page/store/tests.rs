use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::*;
use crate::page::layout::presets;

fn at(now: f64) -> Surroundings {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    Surroundings { now, new_id: || COUNT.fetch_add(1, Relaxed).to_string() }
}

impl State {
    fn now(&mut self, action: Action) -> Outcome {
        self.apply(action, &at(0.0))
    }

    fn undo(&mut self) {
        self.now(Action::Undo(self.notice.clone().and_then(|notice| notice.undo).unwrap()));
    }
}

fn found(shaders: usize, chosen: u32) -> Action {
    Action::Found(Found { about: "a log".to_owned(), shaders, chosen, kind: Kind::Log })
}

fn type_text(text: &'static str) -> Action {
    Action::edit(move |session| session.source.push_str(text))
}

/// An example on which everything has been set.
fn busy() -> State {
    let mut state = State::default();
    state.now(Action::Open(Work::fresh("first", Session::default()).original("example", "first")));
    state.now(Action::edit(|session| {
        session.source = "first".to_owned();
        (session.run.listing, session.run.inputs) = (Some("end".to_owned()), Some("{}".to_owned()));
        (session.options.gpu, session.options.facts) = ("a750".to_owned(), Some("{}".to_owned()));
        session.options.skip.insert("cse".to_owned());
    }));
    for key in ["split-source", "wave", "breakpoints", SELECTION] {
        state.now(Action::View(key, "3".to_owned()));
    }
    state
}

fn assert_has_only_the_toolbar_and_the_arrangement(state: &State) {
    let Session { options, run, .. } = &**state.session();
    assert_eq!((&run.listing, &run.inputs, &options.facts), (&None, &None, &None));
    assert_eq!((&*options.gpu, options.skip.len()), ("a750", 0));
    assert_eq!(Vec::from_iter(state.work.view.keys()), ["split-source"]);
}

#[test]
fn an_original_stays_as_it_is_and_its_first_change_is_a_piece_of_its_own() {
    let mut state = State::default();
    state.now(Action::Open(Work::fresh("ripple", Session::default()).original("example", "ripple")));
    state.now(Action::View("result", "verify".to_owned()));
    state.now(Action::choose_gpu("a630".to_owned()));
    assert_eq!(state.work.id, "example:ripple");
    state.now(Action::choose_gpu("a750".to_owned()));
    assert!(!state.work.is_original() && !state.work.edited);
}

#[test]
fn a_replaced_source_takes_along_all_that_was_its_own() {
    let mut state = busy();
    let first = state.work.clone();
    assert_eq!(state.now(Action::Replace("second".to_owned())), Outcome::Opened);
    assert_has_only_the_toolbar_and_the_arrangement(&state);
    assert!(state.work.id != first.id && state.work.title.is_empty());
    state.undo();
    assert_eq!(state.work, first);
}

#[test]
fn the_editor_s_undo_and_redo_move_between_the_two_pieces() {
    let mut state = busy();
    let first = state.work.clone();
    state.now(Action::Replace("second".to_owned()));
    let second = state.work.clone();
    for expected in [&first, &second, &first] {
        state.now(Action::Replace(expected.session.source.clone()));
        assert_eq!(&state.work, expected);
    }
}

#[test]
fn another_shader_gets_nothing_of_the_last_however_it_comes() {
    let ways = [vec![Action::ChooseShader(2)], vec![found(1, 1), type_text(" and more"), found(2, 2)]];
    for actions in ways {
        let mut state = busy();
        let outcomes = Vec::from_iter(actions.into_iter().map(|action| state.now(action)));
        assert!(matches!(outcomes.last(), Some(Outcome::Versioned(_))));
        assert_has_only_the_toolbar_and_the_arrangement(&state);
        state.undo();
        assert_eq!(state.session().run.listing.as_deref(), Some("end"));
    }
}

#[test]
fn an_edit_stays_with_the_shader_on_screen_until_that_is_gone() {
    let mut state = busy();
    state.now(found(5, 4));
    state.now(type_text("}"));
    assert_eq!(state.session().options.shader, Some(4));
    state.now(found(3, 4));
    assert_eq!(state.session().options.shader, None);
}

#[test]
fn undo_is_offered_only_where_a_text_is_lost_and_only_until_the_next_edit() {
    let drop_inputs = || Action::discard("the typed inputs", |session| session.run.inputs = None);
    let mut state = busy();
    assert_eq!(state.now(drop_inputs()), Outcome::Versioned("With the typed inputs".to_owned()));
    state.now(type_text("x"));
    assert!(state.notice.is_none());
    assert_eq!(state.now(drop_inputs()), Outcome::Stayed);
}

#[test]
fn a_version_is_kept_before_the_first_edit_of_a_sitting_and_then_every_ten_minutes() {
    let mut state = State::default();
    state.now(Action::Open(busy().work));
    let minutes = [1.0, 2.0, 10.5, 11.5, 12.0];
    let kept = minutes.map(|minute| state.apply(type_text("x"), &at(minute * 60_000.0)) != Outcome::Stayed);
    assert_eq!(kept, [true, false, false, true, false]);
}

#[test]
fn a_late_action_is_for_its_own_piece_alone() {
    let mut state = busy();
    let visit = state.visit;
    state.now(Action::During(visit, type_text(" and more").into()));
    assert_eq!(state.session().source, "first and more");
    state.now(Action::Replace("second".to_owned()));
    state.now(Action::During(visit, type_text(" and more").into()));
    assert_eq!(state.session().source, "second");
}

#[test]
fn a_pasted_log_picks_its_layout_and_an_edit_does_not() {
    let mut state = busy();
    state.now(Action::LayOut(&presets::START));
    state.now(type_text("more"));
    state.now(found(2, 1));
    assert!(presets::START.is_in(&state.work.view));
    state.now(Action::Replace("a log".to_owned()));
    state.now(found(2, 1));
    assert!(presets::DEBUG.is_in(&state.work.view));
}

#[test]
fn an_exercise_keeps_what_it_locks_until_it_is_left() {
    let mut state = busy();
    state.now(Action::edit(|session| session.exercise = Some("an exercise".to_owned())));
    state.now(Action::Unlock(Some(vec![Part::Source])));
    state.now(Action::choose_gpu("a630".to_owned()));
    state.now(type_text(" answer"));
    assert_eq!((&*state.session().options.gpu, &*state.session().source), ("a750", "first answer"));
    assert_eq!(state.notice.clone().unwrap().text, "This exercise does not let you change the GPU.");
    assert_eq!(state.now(Action::LayOut(&presets::PROFILE)), Outcome::Opened);
    state.now(Action::choose_gpu("a630".to_owned()));
    assert_eq!((&*state.session().options.gpu, &state.session().exercise), ("a630", &None));
}
