//! The lessons: each opens a shader, says what to look at, and offers one thing to try.

use lab::link::Session;
use yew::prelude::*;

use crate::lessons::{self, LESSONS};
use crate::page::answer::Answer;
use crate::page::store::{Action, Store, act};
use crate::page::widgets::with_code;
use crate::page::{examples, use_shared};
use crate::query::Code;
use crate::views::Place;

/// What the session is, to a lesson. The first two index its sights.
#[derive(Clone, Copy, PartialEq)]
enum Standing {
    AtStart,
    Tried,
    Elsewhere,
}

/// What of a session is typed, and would be lost with it.
fn texts(session: &Session) -> impl PartialEq {
    (&session.source, &session.run.listing, &session.run.inputs, &session.options.facts)
}

fn standing(lesson: &lessons::Lesson, session: &Session) -> Standing {
    let is = |other: Session| texts(session) == texts(&other) && session.options == other.options;
    if is(lesson.session()) {
        Standing::AtStart
    } else if is(lesson.tried()) {
        Standing::Tried
    } else {
        Standing::Elsewhere
    }
}

/// The outcome holds for the lesson's own shader, so the change is made to that, in the place of any edits.
fn make_change(lesson: &'static lessons::Lesson, session: &Session) -> Action {
    let change = |session: &mut Session| {
        let Session { source, options, run, .. } = lesson.tried();
        (session.source, session.options, session.run) = (source, options, run);
    };
    let is_unedited = [lesson.session(), lesson.tried()].iter().any(|own| texts(own) == texts(session));
    if is_unedited { Action::configure(change) } else { Action::discard("your edits", change) }
}

#[component]
pub fn Lesson() -> Html {
    let store = use_shared::<Store>();
    let chosen = store.view("lesson").and_then(|index: usize| Some((index, LESSONS.get(index)?)));
    let standing = chosen.map_or(Standing::Elsewhere, |(_, lesson)| standing(lesson, store.session()));
    use_sight(chosen.map(|(_, lesson)| lesson), standing);
    let open = |index| act(&store, move |_| Action::Open(examples::lesson(index)));
    let Some((index, lesson)) = chosen else {
        return html! {
            <ol class="choices scroll">
                for (index, lesson) in LESSONS.iter().enumerate() { <li><button onclick={open(index)}><b>{lesson.title}</b></button></li> }
            </ol>
        };
    };
    let latest = store.clone();
    html! {
        <div class="scroll lesson">
            <h3>{format!("{}. {}", index + 1, lesson.title)}</h3>
            <p>{with_code(lesson.text)}</p>
            if standing == Standing::Tried { <p role="status">{with_code(lesson.outcome)}</p> }
            <div class="controls">
                if standing == Standing::Tried {
                    <button onclick={open(index)}>{"Start again"}</button>
                } else {
                    <button class="primary" onclick={act(&store, move |_| make_change(lesson, latest.session()))}>{lesson.invitation}</button>
                }
                if index + 1 < LESSONS.len() { <button onclick={open(index + 1)}>{"Next lesson"}</button> }
                <button onclick={act(&store, |_| Action::View("lesson", String::new()))}>{"All lessons"}</button>
            </div>
        </div>
    }
}

/// Brings what a lesson speaks of on screen: once when it opens, and once when its change has been made.
#[hook]
fn use_sight(lesson: Option<&'static lessons::Lesson>, standing: Standing) {
    let (store, code) = (use_shared::<Store>(), use_shared::<Answer<Code>>());
    let step = (store.visit, standing);
    // A link or kept work brings a selection of its own.
    let shown = use_mut_ref(|| store.selection().map(|_| step));
    use_effect_with((step, code), move |(_, code)| {
        let (Some(lesson), Some(code)) = (lesson, code.current()) else { return };
        let is_new = shown.replace(Some(step)) != Some(step);
        let Some(&(form, wanted)) = lesson.sights.get(standing as usize).filter(|_| is_new) else { return };
        lesson.view.iter().for_each(|&(key, value)| store.dispatch(Action::View(key, value.to_owned())));
        let line =
            code.views.of(form).text.first_line(|line| !line.starts_with(';') && line.contains(wanted));
        store.dispatch(Action::Select(Place { form, line }));
    });
}
