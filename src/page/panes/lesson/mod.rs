//! The course's overview, or the exercise that is being done.

mod course;
mod task;

use yew::prelude::*;

pub use course::start;

use crate::page::store::{Action, Store, act};
use crate::page::use_shared;
use crate::page::widgets::hint;
use course::{Entry, NUMBERED, Progress, use_course};

/// The entry of the view that shows the overview although an exercise is open.
pub const OVERVIEW: &str = "all-lessons";
/// That which names a lesson by its number, in the links of version 0.1.0.
const NUMBER: &str = "lesson";

#[component]
pub fn Lesson() -> Html {
    let (store, course) = (use_shared::<Store>(), use_course());
    if store.session().exercise.is_some() && store.view(OVERVIEW) != Some(true) {
        return html! { <task::Task key={store.visit} course={course.and_then(Result::ok).unwrap_or_default()} /> };
    }
    let contents = match &course {
        None => hint("Loading the course…"),
        Some(Err(cause)) => hint(&format!("The course could not be loaded: {cause}.")),
        Some(Ok(course)) => {
            let named = store.view(NUMBER).and_then(|number: usize| NUMBERED.get(number));
            match course.iter().find(|entry| Some(&&*entry.name) == named) {
                Some(entry) => older_lesson(&store, entry),
                None => overview(&store, course),
            }
        }
    };
    html! { <div class="scroll lesson" aria-busy={course.is_none().to_string()}>{contents}</div> }
}

/// The work is left as it came.
fn older_lesson(store: &Store, entry: &Entry) -> Html {
    html! {
        <>
            <h3>{&entry.title}</h3>
            <p>{"This work is from that lesson, which now has a task for you and checks it."}</p>
            <div class="controls">
                <button class="primary" onclick={entry.opener(store)}>{"Start the lesson"}</button>
                <button onclick={act(store, |_| Action::View(NUMBER, String::new()))}>{"All lessons"}</button>
            </div>
        </>
    }
}

fn overview(store: &Store, course: &[Entry]) -> Html {
    let has_passed = |entry: &Entry| Progress::of(&entry.name).has_passed;
    let done = course.iter().filter(|entry| has_passed(entry)).count();
    let numbered = Vec::from_iter((1..).zip(course));
    let item = |&(number, entry): &(u32, &Entry)| {
        html! {
            <li><button onclick={entry.opener(store)}>
                <b>{format!("{number}. {}", entry.title)}</b>if has_passed(entry) { <span class="good">{"✓ done"}</span> }
            </button></li>
        }
    };
    html! {
        <>
            <h3>{"How a GPU compiler works"}</h3>
            <p>{"Two weeks, at about two lessons a day. In each you change something, and the page checks it."}</p>
            <div class="controls">
                if let Some(next) = course.iter().find(|entry| !has_passed(entry)) {
                    <button class="primary" onclick={next.opener(store)}>{if done == 0 { "Start the course" } else { "Go on with the course" }}</button>
                }
                if store.session().exercise.is_some() {
                    <button onclick={act(store, |_| Action::View(OVERVIEW, String::new()))}>{"Back to the task"}</button>
                }
                <span class="hint">{format!("{done} of {} done", course.len())}</span>
            </div>
            for week in numbered.chunk_by(|one, next| one.1.week == next.1.week) {
                <h4>{format!("Week {}", week[0].1.week)}</h4>
                <ol class="choices">{for week.iter().map(item)}</ol>
            }
        </>
    }
}
