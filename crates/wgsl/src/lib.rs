//! WGSL to SPIR-V, by naga. `crates/workbench/src/source/library.rs` has the request and the answer.

#[cfg(target_family = "wasm")]
mod exports;

use std::error::Error;
use std::fmt::Write;

use naga::back::{PipelineConstants, pipeline_constants, spv};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{Module, Span};

/// What an override is taken to be that has no default and is not given.
const ASSUMED_OVERRIDE: f64 = 1.0;

struct Log<'a> {
    source: &'a str,
    text: String,
}

pub fn translate(request: &[u8]) -> Vec<u8> {
    let request = String::from_utf8_lossy(request);
    let fields = Vec::from_iter(request.split_terminator('\0'));
    let [entry, source, given @ ..] = &fields[..] else { return Vec::new() };
    let mut log = Log { source, text: String::new() };
    let words = compile(entry, given.as_chunks().0, &mut log).unwrap_or_default();
    let words = [words.len() as u32].into_iter().chain(words);
    words.flat_map(u32::to_le_bytes).chain(log.text.into_bytes()).collect()
}

/// `None` once the log has the reason.
fn compile(entry: &str, given: &[[&str; 2]], log: &mut Log) -> Option<Vec<u32>> {
    let source = log.source;
    let parsed = naga::front::wgsl::parse_str(source).map_err(|error| {
        let labels = error.labels().map(|(_, label)| label).filter(|label| !error.message().contains(label));
        let parts = Vec::from_iter([error.message()].into_iter().chain(labels).chain(error.notes()));
        log.say("ERROR", error.labels().next().map(|(span, _)| span), &parts.join("; "))
    });
    let module = parsed.ok()?;
    let validated = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module);
    // The last span is the narrowest.
    let info =
        validated.map_err(|error| log.error(error.spans().last().map(|it| it.0), error.as_inner())).ok()?;
    let Some(stage) = module.entry_points.iter().find(|point| point.name == entry).map(|point| point.stage)
    else {
        log.say("ERROR", None, "there is no function with `@vertex`, `@fragment` or `@compute`");
        return None;
    };
    let values = override_values(&module, given, log)?;
    let specialised = pipeline_constants::process_overrides(&module, &info, Some((stage, entry)), &values);
    let (module, info) = specialised.map_err(|error| log.error(None, &error)).ok()?;
    let options = spv::Options {
        lang_version: (1, 5),
        flags: spv::WriterFlags::DEBUG | spv::WriterFlags::LABEL_VARYINGS,
        force_loop_bounding: false,
        debug_info: Some(spv::DebugInfo {
            source_code: source,
            file_name: "",
            language: spv::SourceLanguage::WGSL,
        }),
        ..spv::Options::default()
    };
    let pipeline = spv::PipelineOptions { shader_stage: stage, entry_point: entry.to_owned() };
    spv::write_vec(&module, &info, &options, Some(&pipeline)).map_err(|error| log.error(None, &error)).ok()
}

/// An override may be given by its name or its `@id`. naga knows it only by the latter, if it has one.
fn override_values(module: &Module, given: &[[&str; 2]], log: &mut Log) -> Option<PipelineConstants> {
    let (mut values, mut unused) = (PipelineConstants::default(), given.to_vec());
    for (handle, declared) in module.overrides.iter() {
        let (name, span) =
            (declared.name.clone().unwrap_or_default(), Some(module.overrides.get_span(handle)));
        let key = declared.id.map_or(name.clone(), |id| id.to_string());
        let value = match unused.extract_if(.., |[given, _]| *given == name || *given == key).last() {
            Some([_, "true"]) => 1.0,
            Some([_, "false"]) => 0.0,
            Some([_, text]) => {
                let complain =
                    |_| log.say("ERROR", span, &format!("`{text}` is no value for the override `{name}`"));
                text.trim().parse().map_err(complain).ok()?
            }
            None if declared.init.is_some() => continue,
            None => {
                log.say(
                    "NOTE",
                    span,
                    &format!("the override `{name}` has no value, so it is assumed to be {ASSUMED_OVERRIDE}"),
                );
                ASSUMED_OVERRIDE
            }
        };
        values.insert(key, value);
    }
    for [name, _] in &unused {
        log.say("ERROR", None, &format!("the shader has no override `{name}`"));
    }
    unused.is_empty().then_some(values)
}

impl Log<'_> {
    fn say(&mut self, severity: &str, span: Option<Span>, message: &str) {
        let place = span.filter(Span::is_defined).map(|span| span.location(self.source));
        let place =
            place.map_or(String::new(), |place| format!("0:{}:{}: ", place.line_number, place.line_position));
        let _ = writeln!(self.text, "{severity}: {place}{}", message.replace('\n', " "));
    }

    fn error(&mut self, span: Option<Span>, error: &dyn Error) {
        let causes = std::iter::successors(Some(error), |&error| error.source()).map(ToString::to_string);
        self.say("ERROR", span, &Vec::from_iter(causes).join(": "));
    }
}
