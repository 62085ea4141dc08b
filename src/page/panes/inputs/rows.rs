//! One row of the inputs: a list's heading, its picture, or four of its words.

use inspect::inputs::{self, Change, List, Row, RowContents, Takes};
use yew::prelude::*;

use crate::page::panes::picture::Texels;
use crate::page::panes::words::{Format, about};
use crate::page::widgets::{Field, Slider, counted};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub row: Row,
    pub format: Format,
    pub is_unfolded: bool,
    /// Folds or unfolds a list.
    pub fold: Callback<List>,
    pub edit: Callback<Change>,
    /// Takes the event that brings a file for a list.
    pub take: Callback<(Event, List, Takes)>,
}

#[component]
pub fn SheetRow(Props { row, format, is_unfolded, fold, edit, take }: &Props) -> Html {
    let take = row.takes.map(|takes| {
        let list = row.list.clone();
        take.reform(move |event: Event| (event, list.clone(), takes))
    });
    let (class, contents) = match &row.contents {
        RowContents::Heading { name, length } => {
            let list = row.list.clone();
            let fold = fold.reform(move |_| list.clone());
            let contents = html! {
                <>
                    <h3 title={format!("{name} {}", row.title)}>if !name.is_empty() { <b>{name}</b>{" "} }{&row.title}</h3>
                    if let Some(length) = length {
                        <button aria-expanded={is_unfolded.to_string()} onclick={fold}>{counted(*length as u64, "word")}</button>
                    }
                    {row.takes.zip(take.clone()).map(|(takes, take)| chooser(&row.title, takes, take))}
                </>
            };
            ("heading", contents)
        }
        RowContents::Picture(picture, size) => {
            let side = if let Some(Takes::Picture { longest_side }) = row.takes { longest_side } else { 0 };
            let contents = html! {
                <>
                    <Texels label={format!("The texels of {}", row.title)} picture={picture.clone()} />
                    <p class="hint">{size}<br />{format!("Drop a picture here. It is scaled down to fit {side}×{side}.")}</p>
                </>
            };
            ("pictured", contents)
        }
        RowContents::Words(fields) => {
            ("words", fields.iter().map(|it| field(edit, row, it, *format)).collect())
        }
    };
    html! {
        <div {class} style={format!("--lines: {}", row.lines.len())} data-takes-files={row.takes.map(|_| "")}
            ondragover={row.takes.map(|_| Callback::from(|event: DragEvent| event.prevent_default()))}
            ondrop={take.map(|take| take.reform(|event: DragEvent| event.into()))}>
            {contents}
        </div>
    }
}

fn chooser(title: &str, takes: Takes, onchange: Callback<Event>) -> Html {
    let (text, accept, advice) = match takes {
        Takes::Words => ("File…", None, "Raw bytes, or numbers in a .txt, .csv or .json file"),
        Takes::Picture { .. } => {
            ("Picture…", Some("image/*"), "A PNG, or any picture that the browser reads")
        }
    };
    html! {
        <label class="file-button" title={advice}>
            {text}<input type="file" aria-label={format!("{text} for {title}")} {accept} {onchange} />
        </label>
    }
}

fn field(edit: &Callback<Change>, row: &Row, field: &inputs::Field, format: Format) -> Html {
    let &inputs::Field { index, word, ref meaning, has_slider } = field;
    let list = row.list.clone();
    let slide =
        edit.reform(move |value: f32| Change::Word { list: list.clone(), index, word: value.to_bits() });
    let (edit, list, ty) = (edit.clone(), row.list.clone(), format.applied_to(meaning.ty));
    let accept = Callback::from(move |text: String| {
        edit.emit(Change::Word { list: list.clone(), index, word: ty.read(&text)? });
        Ok(())
    });
    html! {
        <label title={format!("{}: {}", meaning.name, about(meaning.ty, word))}>
            <small><span><bdi>{&meaning.name}</bdi></span><i>{meaning.ty.name()}</i></small>
            <Field label={format!("{} word {index}", row.title)} value={ty.show(word)} {accept} />
            if has_slider { <Slider label={format!("Slider for {}", meaning.name)} value={f32::from_bits(word)} {slide} /> }
        </label>
    }
}
