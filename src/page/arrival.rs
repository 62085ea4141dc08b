//! How work comes in from outside: by the address, by Back and Forward, and in files.

use gloo_events::EventListener;
use js_sys::{Array, Uint8Array};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use yew::prelude::*;

use super::store::{Action, Destination, State, Store};
use super::work::{history, migrate, shelf};
use super::{engine, examples, exercise, host};
use crate::query::ReadFile;

/// The limit of a paste, in megabytes.
const LARGEST_FILE_MB: u32 = 64;

/// What the present entry of the history leads to.
async fn destination() -> Destination {
    let id = history::current();
    let stored = match &id {
        Some(id) => shelf::load(id).await,
        None => None,
    };
    match (stored, host::fragment()) {
        (Some(work), _) => Destination::Piece(work),
        (None, fragment) if fragment.len() > "#".len() => Destination::Link(fragment),
        _ if id.is_some_and(|id| !id.starts_with("example:")) => Destination::Deleted,
        _ => Destination::Nowhere,
    }
}

/// The tab's own piece after a reload; else the link's; else the entry that the address names; else the last that was looked at; else the first example.
pub async fn first_state() -> State {
    let migrated = migrate().await;
    let destination = destination().await;
    let entry = host::take_entry().and_then(|name| examples::entry(&name));
    let latest = match (&destination, migrated) {
        (Destination::Piece(_) | Destination::Link(_), _) => None,
        _ if entry.is_some() => entry,
        (_, Some(id)) => shelf::load(&id).await,
        (_, None) => shelf::latest().await,
    };
    State::at_load(destination, latest.unwrap_or_else(examples::first))
}

#[hook]
pub fn use_arrivals(store: &Store) {
    use_effect_with(store.dispatcher(), |store| {
        let opener = store.clone();
        host::on_files(move |files| spawn_local(open_files(files, opener.clone())));
        let store = store.clone();
        let listener = EventListener::new(&host::window(), "popstate", move |_| {
            let (store, entry) = (store.clone(), history::current());
            spawn_local(async move {
                let destination = destination().await;
                // Back may have been pressed again meanwhile.
                if history::current() == entry {
                    store.dispatch(Action::Arrive(destination));
                }
            });
        });
        move || drop(listener)
    });
}

/// Each becomes a piece, and the last stays on screen.
async fn open_files(files: Array, store: UseReducerDispatcher<State>) {
    let (mut opened, mut remarks) = (0, vec![]);
    for file in files.iter().map(JsCast::unchecked_into::<host::File>) {
        let name = lab::printable(&file.name());
        match read(&file).await {
            Ok(Read::Source(text)) if name.ends_with(".toml") => match exercise::work_of(text).await {
                Ok(work) => store.dispatch(Action::Open(work)),
                Err(error) => {
                    remarks.push(format!("{name} is no exercise: line {}: {}.", error.line, error.cause))
                }
            },
            Ok(Read::Source(text)) => {
                opened += 1;
                store.dispatch(Action::OpenFile { name, text });
            }
            Ok(Read::Imported) => remarks.push(format!("The work in {name} is now under Open.")),
            Err(cause) => remarks.push(format!("{name} was not opened: {cause}.")),
        }
    }
    if opened > 1 {
        remarks.push(format!("{opened} files were opened. This is the last, and the others are under Open."));
    }
    if !remarks.is_empty() {
        store.dispatch(Action::Notify(Some(remarks.join(" "))));
    }
}

enum Read {
    Source(String),
    /// It was exported work, which is now on the shelf.
    Imported,
}

/// A worker turns the bytes into text, since it has the recogniser.
async fn read(file: &host::File) -> Result<Read, String> {
    if JsFuture::from(shelf::import(file)).await.map_err(host::cause)?.is_truthy() {
        return Ok(Read::Imported);
    }
    if file.size() > f64::from(LARGEST_FILE_MB << 20) {
        return Err(format!("it is over the limit of {LARGEST_FILE_MB} MB"));
    }
    let bytes = Uint8Array::new(&JsFuture::from(file.array_buffer()).await.map_err(host::cause)?).to_vec();
    engine::answer_to(Default::default(), ReadFile(bytes))
        .await
        .map(Read::Source)
        .map_err(|error| error.cause)
}
