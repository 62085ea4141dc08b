//! Labelled controls.

use wasm_bindgen::JsValue;
use web_sys::HtmlInputElement;
use yew::prelude::*;

/// The value of the input or select that an event came from.
pub fn value_of(event: &Event) -> String {
    let value = event.target().and_then(|target| js_sys::Reflect::get(&target, &"value".into()).ok());
    value.as_ref().and_then(JsValue::as_string).unwrap_or_default()
}

/// Each choice is a value and its text.
pub fn select<T: AsRef<str>>(
    label: &str,
    chosen: &str,
    choices: impl IntoIterator<Item = (T, T)>,
    choose: Callback<String>,
) -> Html {
    select_among(
        label,
        chosen,
        choices.into_iter().map(|(value, text)| option(value.as_ref(), text.as_ref(), chosen)).collect(),
        choose,
    )
}

/// The same, with the values under headings.
pub fn grouped_select(
    label: &str,
    chosen: &str,
    groups: &[(&'static str, Vec<&str>)],
    choose: Callback<String>,
) -> Html {
    let group = |(heading, values): &(&'static str, Vec<&str>)| {
        html! { <optgroup label={*heading}>{for values.iter().map(|value| option(value, value, chosen))}</optgroup> }
    };
    select_among(label, chosen, groups.iter().map(group).collect(), choose)
}

fn option(value: &str, text: &str, chosen: &str) -> Html {
    let selected = value == chosen;
    // The key replaces an option whose state changes: the attribute alone does not move a used select.
    html! { <option key={format!("{value}{selected}")} value={value.to_owned()} {selected}>{text}</option> }
}

fn select_among(label: &str, chosen: &str, options: Html, choose: Callback<String>) -> Html {
    // The choice shows only once it has changed `chosen`, which it need not do.
    let before = JsValue::from(chosen);
    let onchange = choose.reform(move |event: Event| {
        let value = value_of(&event);
        event.target().map(|target| js_sys::Reflect::set(&target, &"value".into(), &before));
        value
    });
    html! {
        <label class="field">
            <span>{label}</span>
            <select aria-label={label.to_owned()} {onchange}>
                {options}
            </select>
        </label>
    }
}

pub fn checkbox(label: &str, checked: bool, set: Callback<bool>) -> Html {
    let onchange = set.reform(|event: Event| event.target_unchecked_into::<HtmlInputElement>().checked());
    html! { <label class="field"><input type="checkbox" {checked} {onchange} /><span>{label}</span></label> }
}

/// A slider over whole numbers. `shown` is what it says of its value.
pub fn range(label: &str, value: u32, [least, most]: [u32; 2], shown: &str, set: Callback<u32>) -> Html {
    let oninput = set.reform(move |event: InputEvent| value_of(&event).parse().unwrap_or(least));
    html! {
        <label class="field range">
            <span>{label}</span>
            <input type="range" aria-label={label.to_owned()} aria-valuetext={shown.to_owned()}
                min={least.to_string()} max={most.to_string()} value={value.to_string()} {oninput} />
            <b>{shown}</b>
        </label>
    }
}

#[derive(Properties, PartialEq)]
pub struct MenuProps {
    pub id: &'static str,
    pub title: AttrValue,
    #[prop_or_default]
    pub primary: bool,
    /// Exists only while the menu is open.
    pub children: Html,
}

/// A button and its popover.
#[component]
pub fn Menu(props: &MenuProps) -> Html {
    let (is_open, popover) = (use_state_eq(|| false), use_node_ref());
    let ontoggle = {
        let (is_open, popover) = (is_open.setter(), popover.clone());
        move |_| {
            is_open.set(
                popover.cast::<web_sys::Element>().is_some_and(|it| it.matches(":popover-open") == Ok(true)),
            )
        }
    };
    html! {
        <>
            <button popovertarget={props.id} class={classes!(props.primary.then_some("primary"))}>{&props.title}</button>
            <div ref={popover} id={props.id} popover="auto" class="menu" role="dialog" aria-label={&props.title} {ontoggle}>
                if *is_open { {props.children.clone()} }
            </div>
        </>
    }
}
