//! Reading, starting and marking exercises.

use lab::{Result, link};
use workbench::exercise::{self, Exercise};

use super::{Answer, Bench};
use crate::query::{DraftExercise, ExerciseLink, Grade, ReadExercise, StartExercise};

fn file(bench: &Bench) -> &str {
    bench.session.exercise.as_deref().unwrap_or_default()
}

impl Answer for ReadExercise {
    fn answer(self, _: &Bench) -> Result<Self::Answer> {
        Ok(Exercise::read(&self.0)?.brief())
    }
}

impl Answer for StartExercise {
    fn answer(self, _: &Bench) -> Result<Self::Answer> {
        let session = serde_json::to_string(&exercise::start(&self.0)?).unwrap_or_default();
        Ok((Exercise::read(&self.0)?.brief().title, session))
    }
}

impl Answer for ExerciseLink {
    fn answer(self, bench: &Bench) -> Result<String> {
        link::encode(&exercise::start(file(bench))?)
    }
}

impl Answer for DraftExercise {
    fn answer(self, bench: &Bench) -> Result<String> {
        let session = workbench::link::with_one_shader(bench.session.clone());
        Ok(exercise::template(&session.source, &session.options.gpu, self.0))
    }
}

impl Answer for Grade {
    fn answer(self, bench: &Bench) -> Result<Self::Answer> {
        Exercise::read(file(bench))?.grade(&bench.session)
    }
}
