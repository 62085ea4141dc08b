//! Opens the example shaders and the lessons.

use lab::link::Session;

use super::shelf::Work;
use crate::lessons::{EXAMPLES, Example, LESSONS};

/// What a newcomer sees.
pub fn first() -> Work {
    example(&EXAMPLES[0])
}

pub fn example(example: &Example) -> Work {
    Work::new(example.name, example.session())
}

pub fn lesson(index: usize) -> Work {
    let lesson = &LESSONS[index];
    let mut work = Work::new(lesson.title, lesson.session());
    let tabs =
        [("lesson", index.to_string()), ("inputs", "lesson".to_owned()), ("split-inputs", "58".to_owned())];
    work.view.extend(tabs.map(|(key, value)| (key.to_owned(), value)));
    work
}

pub fn blank() -> Work {
    Work::new("Pasted", Session::default())
}
