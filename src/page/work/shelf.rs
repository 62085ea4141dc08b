//! Work kept in the browser. `www/shelf` has the database.

use std::rc::Rc;

use js_sys::{Array, Promise};
use lab::link::Session;
use serde::Deserialize;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::Work;

mod js {
    use super::*;

    #[wasm_bindgen(js_namespace = ["ir3labHost", "shelf"])]
    extern "C" {
        #[wasm_bindgen(js_name = newId)]
        pub fn new_id() -> String;
        pub fn listen(trouble: JsValue, forked: JsValue);
        pub fn keep(label: &str, source: Option<&str>, settings: Option<String>, reason: Option<&str>);
        pub fn retry();
        pub fn load(id: &str) -> Promise;
        #[wasm_bindgen(js_name = loadVersion)]
        pub fn load_version(id: &str, at: f64) -> Promise;
        pub fn list() -> Promise;
        #[wasm_bindgen(js_name = isPersistent)]
        pub fn is_persistent() -> Promise;
        pub fn remove(id: &str) -> Promise;
        pub fn restore(id: &str) -> Promise;
        pub fn adopt(label: &str, source: &str, settings: String, at: f64) -> Promise;
        #[wasm_bindgen(js_name = exportAll)]
        pub fn export_all();
        /// Resolves to whether the file was exported work.
        #[wasm_bindgen(js_name = importAll)]
        pub fn import(file: &crate::page::host::File) -> Promise;
    }
}

pub use js::{export_all, import, new_id, retry};

/// A stored piece without its session. Times are in milliseconds since 1970.
#[derive(Clone, PartialEq, Deserialize)]
pub struct Head {
    pub work: Work,
    pub changed: f64,
    pub seen: f64,
    /// Whether it has no source, and never had one.
    pub is_empty: bool,
    /// Oldest first.
    pub versions: Vec<Version>,
}

/// What a piece held until some change.
#[derive(Clone, PartialEq, Deserialize)]
pub struct Version {
    pub at: f64,
    pub reason: String,
}

/// `trouble` is told why work is not being saved, and when it is again. `forked` gets the id of a piece that another
/// tab has changed or deleted, and the id and the title of the copy that holds this tab's changes.
pub fn listen(trouble: impl Fn(Option<String>) + 'static, forked: impl Fn(String, String, String) + 'static) {
    js::listen(
        Closure::<dyn Fn(_)>::new(trouble).into_js_value(),
        Closure::<dyn Fn(_, _, _)>::new(forked).into_js_value(),
    );
}

/// Saves the piece on screen. `before` is what was saved last; with a reason, that is kept as a version.
pub fn keep(work: &Work, before: Option<&Work>, reason: Option<&str>) {
    let earlier = before.map(|before| &before.session);
    let source = earlier
        .is_none_or(|earlier| !Rc::ptr_eq(earlier, &work.session) && earlier.source != work.session.source)
        .then_some(&*work.session.source);
    let settings = (earlier != Some(&work.session)).then(|| settings_of(&work.session));
    js::keep(&label_of(work), source, settings, reason);
}

pub async fn load(id: &str) -> Option<Work> {
    let [label, source, settings] = texts(js::load(id)).await?;
    Some(Work { session: session_of(source, &settings)?, ..serde_json::from_str(&label).ok()? })
}

pub async fn load_version(id: &str, version: &Version) -> Option<Rc<Session>> {
    let [source, settings] = texts(js::load_version(id, version.at)).await?;
    session_of(source, &settings)
}

pub async fn list() -> Vec<Head> {
    let json = outcome(js::list()).await.as_string().unwrap_or_default();
    serde_json::from_str(&json).unwrap_or_default()
}

/// The piece that was last looked at, in any tab.
pub async fn latest() -> Option<Work> {
    load(&list().await.into_iter().max_by(|a, b| a.seen.total_cmp(&b.seen))?.work.id).await
}

/// Whether the browser has promised not to clear the storage by itself.
pub async fn is_persistent() -> bool {
    outcome(js::is_persistent()).await.is_truthy()
}

/// [`restore`] undoes this while the page is open.
pub async fn remove(id: &str) {
    outcome(js::remove(id)).await;
}

pub async fn restore(id: &str) {
    outcome(js::restore(id)).await;
}

/// A piece that has been added beside the others.
pub struct Adopted {
    pub id: String,
    pub is_stored: bool,
}

pub async fn adopt(work: &Work, changed: f64) -> Option<Adopted> {
    let adding = js::adopt(&label_of(work), &work.session.source, settings_of(&work.session), changed);
    let pair: Array = outcome(adding).await.dyn_into().ok()?;
    Some(Adopted { id: pair.get(0).as_string()?, is_stored: pair.get(1).is_truthy() })
}

fn label_of(work: &Work) -> String {
    serde_json::to_string(work).unwrap_or_default()
}

fn settings_of(session: &Session) -> String {
    let mut settings = session.clone();
    settings.source = String::new();
    serde_json::to_string(&settings).unwrap_or_default()
}

fn session_of(source: String, settings: &str) -> Option<Rc<Session>> {
    let mut session: Session = serde_json::from_str(settings).ok()?;
    session.source = source;
    Some(session.into())
}

/// `undefined` after a failure.
async fn outcome(promise: Promise) -> JsValue {
    JsFuture::from(promise).await.unwrap_or_default()
}

async fn texts<const N: usize>(promise: Promise) -> Option<[String; N]> {
    let list: Array = outcome(promise).await.dyn_into().ok()?;
    list.iter().filter_map(|text| text.as_string()).collect::<Vec<_>>().try_into().ok()
}
