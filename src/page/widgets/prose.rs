//! Text for reading: Markdown, and the words that the glossary explains. `www/prose.ts` and `www/glossary.ts` do the rest.

use yew::prelude::*;

use crate::page::host;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub markdown: String,
}

#[component]
pub fn Prose(Props { markdown }: &Props) -> Html {
    let parent = use_node_ref();
    use_effect_with((parent.clone(), markdown.clone()), |(parent, markdown)| {
        parent.cast().iter().for_each(|parent| host::show_prose(parent, markdown));
    });
    html! { <div ref={parent} class="prose" /> }
}

/// A text that shows an entry of the glossary under the pointer and the focus.
pub fn term(text: &str, entry: &str) -> Html {
    html! { <span class="term" tabindex="0" data-term={entry.to_owned()}>{text}</span> }
}

/// What stands in square brackets is a term.
pub fn with_terms(text: &str) -> Html {
    text.split(['[', ']'])
        .enumerate()
        .map(|(index, part)| if index % 2 == 0 { part.into() } else { term(part, part) })
        .collect()
}
