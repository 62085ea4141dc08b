//! Opens the example shaders and the lessons.

use lab::link::Session;

use super::store::SELECTION;
use super::work::Work;
use crate::lessons::{EXAMPLES, Example, LESSONS, of_source};
use crate::views::{Form, Place, Text};

/// What a newcomer sees. A line is selected, to show at once that the views belong together.
pub fn first() -> Work {
    let mut work = example(&EXAMPLES[0]);
    let line = Text::from(work.session.source.clone()).first_line(|line| line.contains("= fadd"));
    work.view.insert(SELECTION.to_owned(), Place { form: Form::Source, line }.id());
    work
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
        false => ("Its NIR and Mesa's listing", example(own)),
    })
}

pub fn lesson(index: usize) -> Work {
    let lesson = &LESSONS[index];
    let mut work = Work::fresh(lesson.title, lesson.session()).original("example", format!("lesson {index}"));
    let tabs =
        [("lesson", index.to_string()), ("inputs", "lesson".to_owned()), ("split-inputs", "58".to_owned())];
    work.view.extend(tabs.map(|(key, value)| (key.to_owned(), value)));
    work
}

pub fn blank() -> Work {
    Work::fresh("", Session::default())
}
