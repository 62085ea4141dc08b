//! The npm package: the commands of `lab`, on plain JavaScript objects. `types.d.ts` describes those.

#[cfg(target_family = "wasm")]
mod libraries;

use js_sys::{JSON, Object};
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = include_str!("types.d.ts");

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "Options")]
    pub type Options;
    #[wasm_bindgen(typescript_type = "RunOptions")]
    pub type RunOptions;
    #[wasm_bindgen(typescript_type = "ProfileOptions")]
    pub type ProfileOptions;
}

type Outcome = Result<JsValue, JsValue>;

/// The shaders in a log.
#[wasm_bindgen(unchecked_return_type = "ShaderEntry[]")]
pub fn list(source: &str) -> Outcome {
    answer(lab::list(source))
}

/// The text for a file's bytes, which may be SPIR-V.
#[wasm_bindgen(js_name = textOfFile, unchecked_return_type = "string")]
pub fn text_of_file(bytes: &[u8]) -> Outcome {
    answer(lab::text_of_file(bytes))
}

/// Compiles the shader of a paste.
#[wasm_bindgen(unchecked_return_type = "Compiled")]
pub fn compile(source: &str, options: Option<Options>) -> Outcome {
    answer(lab::compile(source, &read(options)?))
}

/// Runs a shader, or machine code alone: one vertex, one fragment or a whole dispatch.
#[wasm_bindgen(unchecked_return_type = "RunReport")]
pub fn run(source: &str, options: Option<Options>, run: Option<RunOptions>) -> Outcome {
    answer(lab::run(source, &read(options)?, &read(run)?))
}

/// Compares the NIR on the interpreter with its code on the emulator, on several sets of inputs.
#[wasm_bindgen(unchecked_return_type = "Verification")]
pub fn verify(source: &str, options: Option<Options>, run: Option<RunOptions>) -> Outcome {
    answer(lab::verify(source, &read(options)?, &read(run)?))
}

/// Estimates the time of a dispatch or a frame on the whole GPU, and what limits it.
#[wasm_bindgen(unchecked_return_type = "Profile")]
pub fn profile(
    source: &str,
    options: Option<Options>,
    run: Option<RunOptions>,
    launch: Option<ProfileOptions>,
) -> Outcome {
    answer(lab::profile(source, &read(options)?, &read(run)?, &read(launch)?))
}

/// Finds hazards and illegal forms in a listing.
#[wasm_bindgen(unchecked_return_type = "Finding[]")]
pub fn check(listing: &str, options: Option<Options>) -> Outcome {
    answer(lab::check(listing, &read(options)?))
}

/// The words of a listing, each as `hhhhhhhh_llllllll`.
#[wasm_bindgen(unchecked_return_type = "string[]")]
pub fn assemble(listing: &str, options: Option<Options>) -> Outcome {
    answer(lab::assemble(listing, &read(options)?).map(|words| lab::hex(&words)))
}

/// The text of such words, one a line.
#[wasm_bindgen(unchecked_return_type = "string")]
pub fn disassemble(words: &str, options: Option<Options>) -> Outcome {
    answer(lab::disassemble(words.as_bytes(), &read(options)?))
}

/// A file for `IR3_SHADER_OVERRIDE_PATH`, to take the place of Mesa's listing in a log: our code, or `run.listing`.
#[wasm_bindgen(js_name = exportOverride, unchecked_return_type = "Export")]
pub fn export_override(log: &str, options: Option<Options>, run: Option<RunOptions>) -> Outcome {
    answer(lab::export_override(log, &read(options)?, &read(run)?))
}

/// A compute shader with the buffers and consts of a run, for Mesa's computerator.
#[wasm_bindgen(js_name = exportComputerator, unchecked_return_type = "Export")]
pub fn export_computerator(source: &str, options: Option<Options>, run: Option<RunOptions>) -> Outcome {
    answer(lab::export_computerator(source, &read(options)?, &read(run)?))
}

/// What follows the address of a playground in a link to this shader, from the `#` on.
#[wasm_bindgen(unchecked_return_type = "string")]
pub fn link(source: String, options: Option<Options>, run: Option<RunOptions>) -> Outcome {
    let mut session = lab::link::Session::default();
    (session.source, session.options, session.run) = (source, read(options)?, read(run)?);
    answer(lab::link::encode(&lab::link::for_sharing(session)).map(|fragment| format!("#{fragment}")))
}

/// A link may come from a later version and ignores what it does not know. Here an unknown name is a misspelling.
fn read<T: DeserializeOwned + Default>(object: Option<impl AsRef<JsValue>>) -> Result<T, JsValue> {
    let Some(object) = object else { return Ok(T::default()) };
    let json = JsValue::from(JSON::stringify(object.as_ref())?).as_string().unwrap_or_default();
    let refusal = |cause: String| js_sys::TypeError::new(&format!("bad options: {cause}")).into();
    let mut unknown = None;
    let read = serde_ignored::deserialize(&mut serde_json::Deserializer::from_str(&json), |name| {
        unknown.get_or_insert_with(|| name.to_string());
    });
    match unknown {
        Some(name) => Err(refusal(format!("there is no option `{name}`"))),
        None => read.map_err(|error| refusal(error.to_string())),
    }
}

fn to_object(value: &impl Serialize) -> Outcome {
    JSON::parse(&serde_json::to_string(value).map_err(JsError::from)?)
}

/// A refusal is thrown as an `Error` that has its fields too.
fn answer(result: lab::Result<impl Serialize>) -> Outcome {
    match result {
        Ok(value) => to_object(&value),
        Err(error) => {
            Err(Object::assign(&js_sys::Error::new(&error.to_string()), &to_object(&error)?.into()).into())
        }
    }
}
