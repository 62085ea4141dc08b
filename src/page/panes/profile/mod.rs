//! The modelled time of a frame or a dispatch on the whole GPU. What is launched is part of the view.

mod lines;
mod model;
mod summary;
mod timeline;

use lab::{Profile, ProfileOptions};
use workbench::sides;
use yew::prelude::*;

use crate::page::answer::{Answer, use_answer};
use crate::page::store::{Action, Store, act};
use crate::page::use_shared;
use crate::page::widgets::{Field, answered, hint, select};
use crate::query::{Code, Ran, TimeLaunch};
use crate::views::Form;

const PART: &str = "profile-part";
const SIZE: &str = "profile-size";
const WORKGROUPS: &str = "profile-workgroups";

/// Their names in links, and their titles.
const PARTS: [(&str, &str); 5] = [
    ("", "Summary"),
    ("source", "By source line"),
    ("assembly", "By instruction"),
    ("timeline", "Timeline"),
    ("model", "Model"),
];
const USUAL_SIZE: &str = "1920x1080";

fn launch(store: &Store) -> ProfileOptions {
    let mut launch = ProfileOptions::default();
    launch.size = store.view::<String>(SIZE).and_then(|text| sides(&text));
    launch.workgroups = store.view::<String>(WORKGROUPS).and_then(|text| sides(&text));
    launch.timeline = true;
    launch
}

#[component]
pub fn Profiler() -> Html {
    let (store, code, ran) =
        (use_shared::<Store>(), use_shared::<Answer<Code>>(), use_shared::<Answer<Ran>>());
    let profile = use_answer(ran.is_current.then(|| TimeLaunch(launch(&store))));
    let part = store.view::<String>(PART).unwrap_or_default();
    let contents = match part.as_str() {
        "source" => html! { <lines::Lines profile={profile.clone()} form={Form::Source} /> },
        "assembly" => html! { <lines::Lines profile={profile.clone()} form={Form::Scheduled} /> },
        "timeline" => answered(&profile, |it| timeline::draw(&store, &profile, it)),
        "model" => model::draw(&store, &profile),
        _ => answered(&profile, |it| summary::draw(&launch(&store), it)),
    };
    html! {
        <>
            <div class="controls">
                {select("Show", &part, PARTS, act(&store, |part| Action::View(PART, part)))}
                {code.latest().map(|code| launch_field(&store, &code.machine.stage, profile.latest()))}
            </div>
            if profile.result.is_none() && !store.paused { <div class="scroll">{hint("Profiling…")}</div> } else { {contents} }
        </>
    }
}

fn launch_field(store: &Store, stage: &str, profile: Option<&Profile>) -> Html {
    let (key, label, usual, is_valid): (_, _, _, fn(&str) -> bool) = match stage {
        "compute" => {
            let dispatched =
                profile.and_then(|profile| profile.workgroups).map(|[x, y, z]| format!("{x}x{y}x{z}"));
            (WORKGROUPS, "Workgroups", dispatched.unwrap_or_default(), |text| sides::<3>(text).is_some())
        }
        "fragment" => (SIZE, "Frame", USUAL_SIZE.to_owned(), |text| sides::<2>(text).is_some()),
        _ => (SIZE, "Invocations", USUAL_SIZE.to_owned(), |text| sides::<2>(text).is_some()),
    };
    let (value, set) = (store.view(key).unwrap_or(usual), act(store, move |text| Action::View(key, text)));
    let accept = Callback::from(move |text: String| {
        let is_taken = text.is_empty() || is_valid(&text);
        is_taken.then(|| set.emit(text)).ok_or_else(|| "Type sides such as 640x360".to_owned())
    });
    html! { <label class="field launch"><span>{label}</span><Field {label} {value} {accept} /></label> }
}

fn percent(share: f64) -> String {
    format!("{}%", (100.0 * share).round() as i64)
}
