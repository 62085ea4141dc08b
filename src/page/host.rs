//! The browser, as far as the app needs it. `www/boot.ts` provides the imports.

use js_sys::{Array, Function, Promise};
use wasm_bindgen::prelude::*;
use web_sys::{Element, Storage, Window, Worker};

#[wasm_bindgen(js_namespace = ir3labHost)]
extern "C" {
    #[wasm_bindgen(js_name = startWorker)]
    pub fn start_worker() -> Worker;
    #[wasm_bindgen(js_name = startVerifier)]
    pub fn start_verifier() -> Worker;
    pub fn download(name: &str, bytes: &[u8]);
    pub fn copy(text: &str) -> Promise;
    #[wasm_bindgen(js_name = onFiles)]
    fn listen_for_files(open: JsValue);
    #[wasm_bindgen(js_name = isEmbedded)]
    pub fn is_embedded() -> bool;
    #[wasm_bindgen(js_name = prefersStillness)]
    pub fn prefers_stillness() -> bool;
    #[wasm_bindgen(js_name = isSlide)]
    pub fn is_slide() -> bool;
    #[wasm_bindgen(js_name = takeEntry)]
    pub fn take_entry() -> Option<String>;
    #[wasm_bindgen(js_name = openPopover)]
    pub fn open_popover(id: &str);
    #[wasm_bindgen(js_name = showProse)]
    pub fn show_prose(parent: &Element, markdown: &str);
    #[wasm_bindgen(js_name = bringIntoView)]
    pub fn bring_into_view(within: &Element, selector: &str);
    /// Resolves to the lessons, as JSON.
    pub fn course() -> Promise;
    pub fn cores() -> usize;
    #[wasm_bindgen(js_name = watchHeight)]
    pub fn watch_height(element: &Element, report: &Closure<dyn Fn(i32)>) -> Function;
    #[wasm_bindgen(js_name = closePopovers)]
    pub fn close_popovers();
    #[wasm_bindgen(js_name = takeInputFile)]
    pub fn take_input_file(event: &web_sys::Event, limit: u32, longest_side: Option<u32>) -> Promise;

    /// What `take_input_file` gives.
    pub type InputFile;
    #[wasm_bindgen(method, getter)]
    pub fn bytes(this: &InputFile) -> Vec<u8>;
    #[wasm_bindgen(method, getter)]
    pub fn text(this: &InputFile) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    pub fn width(this: &InputFile) -> u32;
    #[wasm_bindgen(method, getter)]
    pub fn height(this: &InputFile) -> u32;

    #[wasm_bindgen(js_name = selectRows)]
    pub fn select_rows(
        list: &Element,
        row_height: i32,
        show: &Closure<dyn Fn(u32, u32)>,
        text: &Closure<dyn Fn(u32, u32) -> String>,
    ) -> Function;

    pub type Editor;
    #[wasm_bindgen(constructor)]
    pub fn new(
        parent: &Element,
        label: &str,
        invitation: &str,
        has_breakpoints: bool,
        app: JsValue,
    ) -> Editor;
    #[wasm_bindgen(method, js_name = setText)]
    pub fn set_text(this: &Editor, piece: &str, text: &str);
    #[wasm_bindgen(method, js_name = setMarks)]
    pub fn set_marks(this: &Editor, json: &str);
    #[wasm_bindgen(method, js_name = renewNotes)]
    pub fn renew_notes(this: &Editor);
    #[wasm_bindgen(method, js_name = setRelated)]
    pub fn set_related(this: &Editor, lines: &[u32]);
    #[wasm_bindgen(method, js_name = setBreakpoints)]
    pub fn set_breakpoints(this: &Editor, lines: &[u32]);
    #[wasm_bindgen(method)]
    pub fn reveal(this: &Editor, cue: &str, lines: &[u32]);
    #[wasm_bindgen(method, js_name = showShader)]
    pub fn show_shader(this: &Editor, line: u32, is_chosen: bool);
    #[wasm_bindgen(method, js_name = goTo)]
    pub fn go_to(this: &Editor, line: u32, column: u32);
    #[wasm_bindgen(method)]
    pub fn destroy(this: &Editor);
}

#[wasm_bindgen]
extern "C" {
    pub type File;
    #[wasm_bindgen(method, getter)]
    pub fn name(this: &File) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn size(this: &File) -> f64;
    #[wasm_bindgen(method, js_name = arrayBuffer)]
    pub fn array_buffer(this: &File) -> Promise;
}

/// `open` gets the [`File`]s of each drop or choice.
pub fn on_files(open: impl Fn(Array) + 'static) {
    listen_for_files(Closure::<dyn Fn(_)>::new(open).into_js_value());
}

/// The message of what was thrown.
pub fn cause(error: JsValue) -> String {
    String::from(error.unchecked_into::<js_sys::Error>().message()).trim_end_matches('.').to_owned()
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
