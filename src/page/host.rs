//! The browser, as far as the app needs it. `www/boot.ts` provides the imports.

use js_sys::{Array, Function, Promise};
use wasm_bindgen::prelude::*;
use web_sys::{Element, Storage, Window, Worker};

/// The limit of a paste, in megabytes.
pub const LARGEST_FILE_MB: u32 = 64;

#[wasm_bindgen(js_namespace = ir3labHost)]
extern "C" {
    #[wasm_bindgen(js_name = startWorker)]
    pub fn start_worker() -> Worker;
    #[wasm_bindgen(js_name = startVerifier)]
    pub fn start_verifier() -> Worker;
    pub fn download(name: &str, bytes: &[u8]);
    pub fn copy(text: &str) -> Promise;
    #[wasm_bindgen(js_name = onFile)]
    fn on_file_within(limit: u32, open: JsValue);
    #[wasm_bindgen(js_name = watchHeight)]
    pub fn watch_height(element: &Element, report: &Closure<dyn Fn(i32)>) -> Function;
    #[wasm_bindgen(js_name = closePopovers)]
    pub fn close_popovers();

    pub type Editor;
    #[wasm_bindgen(constructor)]
    pub fn new(
        parent: &Element,
        label: &str,
        invitation: &str,
        colour: &Closure<dyn Fn(String) -> Array>,
        edit: &Closure<dyn Fn(String)>,
        point: &Closure<dyn Fn(u32, String)>,
        select: &Closure<dyn Fn(u32)>,
    ) -> Editor;
    #[wasm_bindgen(method, js_name = setText)]
    pub fn set_text(this: &Editor, text: &str);
    #[wasm_bindgen(method, js_name = setMarks)]
    pub fn set_marks(this: &Editor, json: &str);
    #[wasm_bindgen(method, js_name = setNotes)]
    pub fn set_notes(this: &Editor, json: &str);
    #[wasm_bindgen(method, js_name = setRelated)]
    pub fn set_related(this: &Editor, lines: &[u32], reveal: bool);
    #[wasm_bindgen(method)]
    pub fn destroy(this: &Editor);
}

/// `open` gets `None` for a file that is too large.
pub fn on_file(open: impl Fn(Option<Vec<u8>>) + 'static) {
    on_file_within(LARGEST_FILE_MB << 20, Closure::<dyn Fn(_)>::new(open).into_js_value());
}

pub fn window() -> Window {
    web_sys::window().expect("the page's thread has a window")
}

/// A private or embedded page may have none.
pub fn storage() -> Option<Storage> {
    window().local_storage().ok()?
}

pub fn fragment() -> String {
    window().location().hash().unwrap_or_default()
}

/// The page's address without query and fragment.
pub fn address() -> String {
    window().location().href().unwrap_or_default().split(['?', '#']).next().unwrap_or_default().to_owned()
}

pub fn is_embedded() -> bool {
    window().location().search().is_ok_and(|query| query == "?embed")
}

/// Once the work differs from its link, a reload must bring back the work.
pub fn forget_fragment() {
    let (history, query) = (window().history(), window().location().search().unwrap_or_default());
    history
        .and_then(|history| history.replace_state_with_url(&JsValue::NULL, "", Some(&(address() + &query))))
        .ok();
}
