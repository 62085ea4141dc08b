//! The parameters of the timing model. Those that the user sets are a model file, which a link carries.

use lab::{ModelParameter, Profile};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::page::answer::Answer;
use crate::page::engine::answer_to;
use crate::page::store::{Action, Store, act};
use crate::page::widgets::{Field, answered, sentence, value_of};
use crate::query::SetParameter;

fn set_file(file: Option<String>) -> Action {
    Action::edit(|session| session.run.model = file)
}

pub fn draw(store: &Store, profile: &Answer<Profile>) -> Html {
    let paste = act(store, |event| set_file(Some(value_of(&event)).filter(|text| !text.trim().is_empty())));
    let table = |profile: &Profile| {
        html! { <table aria-label="Parameters"><tbody>{for profile.parameters.iter().map(|it| row(store, it))}</tbody></table> }
    };
    html! {
        <div class="scroll profile parameters" tabindex="0" role="group" aria-label="Timing model">
            <label class="text-area">
                {"Model file. Paste what "}<code>{"ir3lab calibrate"}</code>{" made of your own chip, or change values below."}
                <textarea rows="3" spellcheck="false" value={store.session().run.model.clone().unwrap_or_default()} onchange={paste} />
            </label>
            {answered(profile, table)}
        </div>
    }
}

fn row(store: &Store, ModelParameter { name, value, known, origin, about, .. }: &ModelParameter) -> Html {
    let accept = Callback::from({
        let (store, name) = (store.clone(), name.clone());
        move |text: String| {
            let value = text.trim().parse().map_err(|_| "Type a number".to_owned())?;
            let (store, query) = (store.clone(), SetParameter(name.clone(), value));
            spawn_local(async move {
                let action = match answer_to(store.session().clone(), query).await {
                    Ok(file) => set_file(Some(file)),
                    Err(error) => Action::Notify(Some(sentence(&error.cause))),
                };
                store.dispatch(Action::During(store.visit, Box::new(action)));
            });
            Ok(())
        }
    });
    html! {
        <tr>
            <th scope="row"><code>{name}</code></th>
            <td><Field label={name.clone()} value={value.to_string()} {accept} /></td>
            <td>{about}{" "}<i>{sentence(&if origin.is_empty() { known.clone() } else { format!("{known}: {origin}") })}</i></td>
        </tr>
    }
}
