//! An exercise as the student sees it: the task, the check and the score.

use std::rc::Rc;

use workbench::exercise::{Brief, Goal, Marks, Score};
use yew::prelude::*;

use super::OVERVIEW;
use super::course::{self, Entry, Progress};
use crate::page::answer::use_answer;
use crate::page::exercise::ReadBrief;
use crate::page::store::{Action, Store, act};
use crate::page::widgets::{Prose, Refusal, grouped, hint, with_code};
use crate::page::work::COURSE;
use crate::page::{host, use_shared};
use crate::query::Grade;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub course: Rc<[Entry]>,
}

#[component]
pub fn Task(Props { course }: &Props) -> Html {
    let (store, brief, checked, pane) =
        (use_shared::<Store>(), use_shared::<ReadBrief>(), use_state(|| None), use_node_ref());
    let is_checked = checked.as_ref() == Some(store.session());
    let marks = use_answer(is_checked.then_some(Grade));
    let has_passed = marks.current().is_some_and(|marks| marks.has_passed);
    let lesson = store.view::<String>(COURSE);
    use_effect_with((lesson.clone(), has_passed, store.work.clone()), |(lesson, has_passed, work)| {
        let Some(name) = lesson.as_ref().filter(|_| *has_passed || !work.is_original()) else { return };
        Progress::change(name, |progress| {
            (progress.has_passed, progress.piece) = (progress.has_passed || *has_passed, work.id.clone())
        });
    });
    use_effect_with((pane.clone(), marks.is_current), |(pane, _)| {
        pane.cast().iter().for_each(|pane| host::bring_into_view(pane, ".marks"));
    });
    let brief = match brief.as_deref() {
        None => {
            return html! { <div class="scroll lesson" aria-busy="true">{hint("Reading the exercise…")}</div> };
        }
        Some(Err(error)) => return html! { <Refusal error={error.clone()} /> },
        Some(Ok(brief)) => brief,
    };
    let place = course.iter().position(|entry| Some(&entry.name) == lesson.as_ref());
    let check = {
        let store = store.clone();
        move |_| checked.set(Some(store.session().clone()))
    };
    let reset = {
        let store = store.clone();
        move |_| course::start(&store, store.session().exercise.clone().unwrap_or_default(), lesson.clone())
    };
    let next = place.and_then(|place| course.get(place + 1));
    html! {
        <>
            <div ref={pane} class="scroll lesson" tabindex="0" role="group" aria-label="The task">
                if let Some(place) = place { {hint(&format!("Lesson {} of {}", place + 1, course.len()))} }
                <h3>{&brief.title}</h3>
                <Prose markdown={brief.text.clone()} />
                if !brief.goals.is_empty() && marks.current().is_none() {
                    <p class="hint">{"Target: "}{with_code(&brief.goals.join("; "))}{"."}</p>
                }
                if !brief.hint.is_empty() { <details><summary>{"Hint"}</summary><Prose markdown={brief.hint.clone()} /></details> }
                <div role="status" aria-busy={(is_checked && !marks.is_current).to_string()}>
                    if let Some(marks) = marks.current() { {outcome(brief, marks)} }
                    if let Some(error) = marks.error().filter(|_| marks.is_current) { <p class="marks bad">{format!("This exercise cannot be marked: {}", error.cause)}</p> }
                </div>
            </div>
            <div class="controls lesson-buttons">
                <button class={classes!((!has_passed).then_some("primary"))} onclick={check}>{if is_checked && !marks.is_current { "Checking…" } else { "Check" }}</button>
                if let Some(next) = next { <button class={classes!(has_passed.then_some("primary"))} onclick={next.opener(&store)}>{"Next lesson"}</button> }
                <button title="Starts afresh. This answer is kept under Open." onclick={reset}>{"Reset"}</button>
                <button onclick={act(&store, |_| Action::View(OVERVIEW, true.to_string()))}>{"All lessons"}</button>
            </div>
        </>
    }
}

fn outcome(brief: &Brief, Marks { has_passed, fault, goals, score }: &Marks) -> Html {
    let (class, verdict) = match (has_passed, fault) {
        (true, _) => ("passed", "✓ Passed"),
        (_, None) => ("short", "Right, but short of the target"),
        (_, Some(_)) => ("failed", "✕ Not right yet"),
    };
    let goal = |Goal { text, found, is_met }: &Goal| {
        html! {
            <li>
                <b class={if *is_met { "good" } else { "bad" }}>{if *is_met { "✓ " } else { "✕ " }}</b>{with_code(text)}
                if let Some(found) = found { {format!(" (yours: {})", grouped((*found).into()))} }
            </li>
        }
    };
    html! {
        <div class={classes!("marks", class)}>
            <h4>{verdict}</h4>
            if let Some(fault) = fault { <p>{with_code(&format!("Why: {}.", fault.trim_end_matches('.')))}</p> } else { <ul>{for goals.iter().map(goal)}</ul> }
            if let Some(Score { unit, own, compiler, points }) = score {
                <p>
                    <b>{format!("Score {points}: ")}</b>
                    {format!("{} {unit}, against {} for the compiler alone, which scores 100.", grouped((*own).into()), grouped((*compiler).into()))}
                </p>
            }
            if *has_passed && !brief.afterwards.is_empty() { <Prose markdown={brief.afterwards.clone()} /> }
        </div>
    }
}
