//! glslang and naga, which `libraries.js` loads when they are needed.

use js_sys::Promise;
use wasm_bindgen::prelude::*;
use workbench::Library;

#[wasm_bindgen(module = "/libraries.js")]
extern "C" {
    #[wasm_bindgen(js_name = fetchLibrary)]
    fn fetch_library(name: &str) -> Promise;
    #[wasm_bindgen(catch, js_name = callLibrary)]
    fn call_library(name: &str, request: &[u8]) -> Result<Option<Vec<u8>>, JsValue>;
}

#[wasm_bindgen(start)]
fn start() {
    workbench::set_loader(|library, request| match call_library(library.name(), request) {
        Ok(Some(answer)) => Ok(answer),
        Ok(None) => Err("is not loaded; call `loadLanguage` first".to_owned()),
        Err(_) => Err("crashed".to_owned()),
    });
}

/// In a browser, this fetches what a language needs. In Node that is read when it is first used.
#[wasm_bindgen(js_name = loadLanguage, unchecked_return_type = "Promise<void>")]
pub fn load_language(#[wasm_bindgen(unchecked_param_type = "SourceLanguage")] language: &str) -> Promise {
    match language {
        "glsl" => fetch_library(Library::Glslang.name()),
        "wgsl" => fetch_library(Library::Naga.name()),
        "nir" | "spirv" => Promise::resolve(&JsValue::UNDEFINED),
        _ => Promise::reject(&js_sys::TypeError::new(&format!("there is no language `{language}`"))),
    }
}
