//! The time, what limits it, and what would change it.

use lab::{Profile, ProfileOptions, WhatIf};
use workbench::duration_text;
use yew::prelude::*;

use super::percent;
use crate::page::answer::use_answer;
use crate::page::widgets::{counted, hint, sentence};
use crate::query::TryChange;

const UNITS: [(&str, &str); 8] = [
    ("alu", "arithmetic"),
    ("sfu", "special functions"),
    ("texture", "texture units"),
    ("load_store", "loads and stores"),
    ("workgroup_memory", "workgroup memory"),
    ("uche", "the shared cache (UCHE)"),
    ("dram", "main memory"),
    ("launch", "starting waves"),
];

fn title(name: &str) -> &str {
    UNITS.iter().find(|unit| unit.0 == name).map_or(name, |unit| unit.1)
}

pub fn draw(launch: &ProfileOptions, profile: &Profile) -> Html {
    let [time, least, most] = [profile.microseconds, profile.range[0], profile.range[1]].map(duration_text);
    let bound = match profile.bound.as_str() {
        "latency" => "Limited by latency: the waves wait, and too few others can run meanwhile.".to_owned(),
        unit => format!("Limited by {}.", title(unit)),
    };
    let load = |unit: &lab::UnitLoad| {
        let bar = html! { <div><div style={format!("width: {}", percent(unit.load))} /></div> };
        html! { <tr><th scope="row">{title(&unit.name)}</th><td class="bar">{bar}</td><td>{percent(unit.load)}</td></tr> }
    };
    let hits = profile.caches.iter().map(|cache| {
        format!(
            " The {} cache hits {}.",
            if cache.name == "uche" { "shared" } else { &cache.name },
            percent(cache.hit_rate)
        )
    });
    let waves = format!(
        "{} of {} fibers; a processor holds {}.{}",
        counted(profile.waves, "wave"),
        profile.wave_size,
        profile.resident_waves,
        String::from_iter(hits)
    );
    let row = |suggested: &WhatIf| {
        html! { <Change key={suggested.change.clone()} suggested={suggested.clone()} launch={launch.clone()} before={profile.microseconds} /> }
    };
    html! {
        <div class="scroll profile" tabindex="0" role="group" aria-label="Profile">
            <p><b class="time">{format!("About {time}")}</b>{format!(" for {}.", profile.launch)}</p>
            {hint(&format!("A model's estimate: expect {least} to {most} of a real chip."))}
            <h3>{bound}</h3>
            <table aria-label="The load of each unit"><tbody>
                {for profile.units.iter().filter(|unit| unit.load > 0.0).map(load)}
            </tbody></table>
            {hint(&waves)}
            for advice in &profile.advice { <p class="advice">{sentence(advice)}</p> }
            if !profile.suggestions.is_empty() {
                <h3>{"What if"}</h3>
                <ul class="what-ifs" aria-label="What if">{for profile.suggestions.iter().map(row)}</ul>
            }
            for note in &profile.notes { {hint(&sentence(note))} }
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct ChangeProps {
    suggested: WhatIf,
    launch: ProfileOptions,
    /// The microseconds without it.
    before: f64,
}

/// It is timed from a click on, and follows each edit.
#[component]
fn Change(ChangeProps { suggested, launch, before }: &ChangeProps) -> Html {
    let is_wanted = use_state(|| false);
    let tried = use_answer(is_wanted.then(|| TryChange(launch.clone(), suggested.change.clone())));
    let outcome = |tried: &WhatIf| {
        let time = tried.microseconds.map(|after| {
            let (class, gain) = match 1.0 - after / before {
                gain @ 0.005.. => ("good", format!("{} less", percent(gain))),
                gain @ ..=-0.005 => ("bad", format!("{} more", percent(-gain))),
                _ => ("", "the same".to_owned()),
            };
            html! { <b {class}>{format!("{}, {gain}. ", duration_text(after))}</b> }
        });
        html! { <>{time}{sentence(&tried.remark)}</> }
    };
    let shown = match tried.result.as_deref().filter(|_| tried.is_current) {
        Some(Ok(tried)) => outcome(tried),
        Some(Err(error)) => sentence(&error.cause).into(),
        None => "Timing…".into(),
    };
    let (pressed, setter) = (*is_wanted, is_wanted.setter());
    html! {
        <li>
            <button aria-pressed={pressed.to_string()} onclick={move |_| setter.set(!pressed)}>{&suggested.title}</button>
            <span role="status">if pressed { {shown} }</span>
        </li>
    }
}
