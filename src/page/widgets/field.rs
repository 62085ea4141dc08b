//! A field for a number. It shows the value in use, except while another is typed, or while it says why that is not used.

use yew::prelude::*;

use super::{grouped, value_of};

#[derive(Properties, PartialEq)]
pub struct FieldProps {
    pub label: AttrValue,
    /// The one in use.
    pub value: AttrValue,
    /// Puts a typed text to use, or says what should have been typed.
    pub accept: Callback<String, Result<(), String>>,
    /// What the up and down keys do, by 1 and -1.
    #[prop_or_default]
    pub step: Option<Callback<i64>>,
}

#[derive(Clone, PartialEq)]
struct Draft {
    text: String,
    complaint: Option<String>,
}

/// Enter or leaving the field accepts what has been typed, and Escape takes it back.
#[component]
pub fn Field(FieldProps { label, value, accept, step }: &FieldProps) -> Html {
    let draft = use_state_eq(|| None::<Draft>);
    use_effect_with(value.clone(), {
        let draft = draft.clone();
        move |_| draft.set((*draft).clone().filter(|draft| draft.complaint.is_none()))
    });
    let finish = Callback::from({
        let (draft, accept) = (draft.clone(), accept.clone());
        move |()| {
            let Some(Draft { text, .. }) = (*draft).clone() else { return };
            draft.set(accept.emit(text.clone()).err().map(|advice| Draft { text, complaint: Some(advice) }));
        }
    });
    let onkeydown = {
        let (draft, finish, step) = (draft.clone(), finish.clone(), step.clone());
        move |event: KeyboardEvent| match (event.key().as_str(), &step) {
            ("Enter", _) => finish.emit(()),
            ("Escape", _) if draft.is_some() => {
                event.prevent_default();
                draft.set(None);
            }
            (key @ ("ArrowUp" | "ArrowDown"), Some(step)) if draft.is_none() => {
                event.prevent_default();
                step.emit(if key == "ArrowUp" { 1 } else { -1 });
            }
            _ => {}
        }
    };
    let oninput = {
        let draft = draft.setter();
        move |event: InputEvent| draft.set(Some(Draft { text: value_of(&event), complaint: None }))
    };
    let complaint = draft.as_ref().and_then(|draft| draft.complaint.as_ref());
    let shown = draft.as_ref().map_or_else(|| value.clone(), |draft| draft.text.clone().into());
    html! {
        <>
            <input class="number" aria-label={label} aria-invalid={complaint.map(|_| "true")} value={shown} size="8"
                autocomplete="off" autocapitalize="off" spellcheck="false"
                {oninput} {onkeydown} onblur={finish.reform(|_| ())} />
            if let Some(advice) = complaint {
                <span class="complaint" role="alert">{format!("{advice}. Still in use: {value}.")}</span>
            }
        </>
    }
}

/// A whole number from 0 to `max`.
pub fn number_field(label: &str, value: u64, max: u64, set: Callback<u64>) -> Html {
    let step = set.reform(move |by| value.saturating_add_signed(by).min(max));
    let accept = Callback::from(move |text: String| {
        let number = inspect::whole_number(&text).and_then(|number| u64::try_from(number).ok());
        let number = number.filter(|&number| number <= max);
        number
            .map(|number| set.emit(number))
            .ok_or_else(|| format!("Type a whole number from 0 to {}", grouped(max)))
    });
    html! {
        <label class="field">
            <span>{label}</span>
            <Field label={label.to_owned()} value={value.to_string()} {accept} {step} />
        </label>
    }
}
