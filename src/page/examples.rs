//! Opens the example shaders.

use lab::link::Session;

use super::layout::presets::{self, Kind, Preset};
use super::store::SELECTION;
use super::work::Work;
use crate::examples::{EXAMPLES, Example, WELCOME, of_source};
use crate::views::{Form, Place, Text};

/// A line is selected, to show at once that the views belong together.
fn selecting(mut work: Work, text: &str) -> Work {
    let line = Text::from(work.session.source.clone()).first_line(|line| line.contains(text));
    work.view.insert(SELECTION.to_owned(), Place { form: Form::Source, line }.id());
    work
}

fn laid_out(mut work: Work, preset: &Preset) -> Work {
    preset.apply(&mut work.view);
    work
}

/// What a newcomer sees.
pub fn first() -> Work {
    laid_out(selecting(in_source_language("welcome", WELCOME), "color.rgb"), &presets::START)
}

/// NIR with Mesa's listing.
pub fn first_log(preset: &Preset) -> Work {
    laid_out(selecting(example(&EXAMPLES[0]), "= fadd"), preset)
}

/// What `?start=` names in the page's address.
pub fn entry(name: &str) -> Option<Work> {
    Some(match name {
        "learn" => laid_out(first(), &presets::LEARN),
        "profile" => laid_out(first(), &presets::PROFILE),
        "debug" => first_log(&presets::DEBUG),
        "everything" => first_log(&presets::EVERYTHING),
        _ => return None,
    })
}

/// The example with the panes of the work on screen, if they suit it.
pub fn in_layout_of(mut example: Work, shown: &Work) -> Work {
    let is_kept = |key: &str| {
        shown.view.contains_key("panes")
            && key != "large"
            && presets::LAYOUT_KEYS.iter().any(|own| key.starts_with(own))
    };
    example.view.extend(
        shown.view.iter().filter(|(key, _)| is_kept(key)).map(|(key, value)| (key.clone(), value.clone())),
    );
    let is_log = EXAMPLES.iter().any(|it| example.id.strip_prefix("example:") == Some(it.name));
    presets::suit(&mut example.view, if is_log { Kind::Log } else { Kind::SourceLanguage });
    example
}

pub fn example(example: &Example) -> Work {
    Work::fresh(example.name, example.session()).original("example", example.name)
}

pub fn in_source_language(name: &str, text: &str) -> Work {
    Work::fresh(name, of_source(text.to_owned())).original("example", format!("{name} source"))
}

/// For an example as it came: the same shader in its other form, and what a button calls that.
pub fn other_form(work: &Work) -> Option<(&'static str, Work)> {
    let name = work.id.strip_prefix("example:")?;
    let own = EXAMPLES.iter().find(|example| example.name == name.trim_end_matches(" source"))?;
    Some(match name == own.name {
        true => ("Its GLSL", in_source_language(own.name, own.glsl)),
        false => ("Its NIR", example(own)),
    })
}

pub fn blank() -> Work {
    Work::fresh("", Session::default())
}
