//! glslang and naga in a worker. A call cannot wait for a download, so it fails, and its request is answered again
//! once the library is there. The other side is `www/start-on-module.ts`.

use std::cell::{Cell, RefCell};

use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use workbench::Library;

#[wasm_bindgen(js_namespace = ir3labLibraries)]
extern "C" {
    #[wasm_bindgen(catch, js_name = call)]
    fn call_loaded(name: &str, request: &[u8]) -> Result<Option<Vec<u8>>, JsValue>;
    #[wasm_bindgen(js_name = load)]
    fn start_loading(name: &str) -> Promise;
}

thread_local! {
    static MISSED: Cell<Option<Library>> = const { Cell::new(None) };
    static FAILURE: RefCell<String> = const { RefCell::new(String::new()) };
}

#[cfg_attr(not(target_family = "wasm"), expect(dead_code))]
pub fn call(library: Library, request: &[u8]) -> Result<Vec<u8>, String> {
    call_loaded(library.name(), request).map_err(|_| "crashed")?.ok_or_else(|| {
        MISSED.set(Some(library));
        FAILURE.with_borrow(|cause| {
            format!("could not be loaded ({cause}); check the connection, and edit or reload")
        })
    })
}

/// The library that was called in vain since this was last asked.
pub fn take_missed() -> Option<Library> {
    MISSED.take()
}

pub async fn load(library: Library) {
    if let Err(error) = JsFuture::from(start_loading(library.name())).await {
        FAILURE.set(error.unchecked_into::<js_sys::Error>().message().into());
    }
}
