//! The passes that ran, and what each changed.

use yew::prelude::*;

use crate::page::answer::use_answer;
use crate::page::store::{Action, Store, act, set_member};
use crate::page::use_shared;
use crate::page::widgets::{answered, checkbox, diff_rows, grouped, hint, value_of};
use crate::query::{Pass, PassDiff, Passes, Time};

const CHOSEN: &str = "pass";

#[component]
pub fn PassList() -> Html {
    let (store, search, unfolded) = (use_shared::<Store>(), use_state(String::new), use_state(|| false));
    let chosen = store.view::<String>(CHOSEN).map(|name| workbench::present_name(&name).to_owned());
    let (passes, diff) = (use_answer(Some(Passes)), use_answer(chosen.clone().map(PassDiff)));
    answered(&passes, |passes| {
        let is_idle = |pass: &&Pass| pass.growth.is_none() && !pass.about.skipped;
        let sought = search.trim().to_lowercase();
        // A pass that is looked for by name is found even if it did nothing.
        let is_shown = |pass: &&Pass| match sought.as_str() {
            "" => *unfolded || !is_idle(pass),
            sought => pass.about.name.contains(sought),
        };
        let idle = passes.iter().filter(is_idle).count();
        let chosen = passes.iter().find(|pass| Some(&pass.about.name) == chosen.as_ref());
        let (set_search, set_unfolded) = (search.setter(), unfolded.setter());
        html! {
            <>
                <div class="controls">
                    <input type="search" aria-label="Search the passes" placeholder="Search" value={(*search).clone()}
                        oninput={move |event: InputEvent| set_search.set(value_of(&event))} />
                    {checkbox(&format!("Show {idle} idle"), *unfolded, (move |on| set_unfolded.set(on)).into())}
                    <Stopwatch />
                </div>
                <div class="beside passes">
                    <ul class="choices" aria-label="Passes">
                        for pass in passes.iter().filter(is_shown) { {item(&store, pass, chosen == Some(pass))} }
                        if !passes.iter().any(|pass| is_shown(&pass)) { <li class="hint">{"No pass has that in its name."}</li> }
                    </ul>
                    if let Some(pass) = chosen {
                        <div class="pane">
                            {description(&store, &pass.about)}
                            {answered(&diff, |diff| diff_rows("What the pass changed", diff))}
                        </div>
                    } else {
                        {hint("Choose a pass to see what it changed.")}
                    }
                </div>
            </>
        }
    })
}

/// The times in the list are of one cold run, on a coarse clock. This gives that of a warm compile.
#[component]
fn Stopwatch() -> Html {
    let (session, timed) = (use_shared::<Store>().session().clone(), use_state(|| None));
    let time = use_answer((timed.as_ref() == Some(&session)).then_some(Time));
    html! {
        if let Some(microseconds) = time.current() {
            <span role="status">{format!("A compile takes {} µs", grouped(*microseconds as u64))}</span>
        } else {
            <button onclick={move |_| timed.set(Some(session.clone()))}>{"Time a compile"}</button>
        }
    }
}

fn item(store: &Store, pass: &Pass, is_chosen: bool) -> Html {
    let name = pass.about.name.clone();
    let effect = match pass.growth {
        _ if pass.about.skipped => "off".to_owned(),
        Some(lines) => format!("{lines:+}, {:.1} ms", pass.about.microseconds / 1000.0),
        None => "no change".to_owned(),
    };
    html! {
        <li>
            <button aria-pressed={is_chosen.to_string()} onclick={act(store, move |_| Action::View(CHOSEN, name.clone()))}>
                <b>{&pass.about.name}</b><span title="Change in lines, and time">{effect}</span>
            </button>
        </li>
    }
}

fn description(store: &Store, pass: &lab::Pass) -> Html {
    let name = pass.name.clone();
    let switch = act(store, move |on: bool| {
        let name = name.clone();
        Action::configure(move |session| set_member(&mut session.options.skip, name, !on))
    });
    html! {
        <div class="controls">
            {hint(&pass.doc)}
            if pass.optional { {checkbox("Run this pass", !store.session().options.skip.contains(&pass.name), switch)} }
        </div>
    }
}
