//! What the first screen says of itself.

use yew::prelude::*;

use crate::examples::WELCOME_SETTING;
use crate::page::layout::presets::{FOUR_AT_ONCE, START};
use crate::page::store::{Action, Store, act};
use crate::page::{host, use_shared};

const CHANGED_SETTING: &str = "float petals = 8.0;";

#[component]
pub fn Welcome() -> Html {
    let store = use_shared::<Store>();
    let shows_all = FOUR_AT_ONCE.is_in(&store.work.view);
    if host::is_embedded() || !shows_all && !START.is_in(&store.work.view) {
        return Html::default();
    }
    let change = act(&store, |_| {
        Action::edit(|session| session.source = session.source.replacen(WELCOME_SETTING, CHANGED_SETTING, 1))
    });
    let toggle = act(&store, move |_| Action::LayOut(if shows_all { &START } else { &FOUR_AT_ONCE }));
    html! {
        <div class="welcome">
            <div>
                <h2>{"See a shader become machine code for an Adreno GPU, and watch it run, all in your browser."}</h2>
                if store.session().source.contains(WELCOME_SETTING) {
                    <p>{"Try it: edit any number in the source, or "}<button class="plain" onclick={change}>{"give the flower eight petals"}</button>{". The assembly and the picture follow."}</p>
                } else {
                    <p>{"Click a line to see what it became, or paste your own GLSL, Shadertoy code, WGSL or Mesa log over the source."}</p>
                }
            </div>
            <button aria-pressed={shows_all.to_string()} title={FOUR_AT_ONCE.about} onclick={toggle}>{FOUR_AT_ONCE.title}</button>
        </div>
    }
}
