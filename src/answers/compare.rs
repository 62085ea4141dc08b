//! The answers about two programs.

use lab::link::Session;
use lab::{Compiler, Options, Result};
use workbench::diff::{self, Choice, Maker, Pair, Side};
use workbench::options_for_pasted_code;

use super::code::view_of;
use super::{Answer, Bench};
use crate::query::{Compare, CompareResults, Comparison, Contender, Diff};
use crate::views::Form;

impl Contender {
    /// As the subject of a sentence.
    fn name(self) -> &'static str {
        match self {
            Contender::Compiled => "our code",
            Contender::Mesa => "Mesa's code",
            Contender::Edited => "the edited code",
            Contender::Pinned => "the code with the pinned options",
            Contender::Other => "the other text",
        }
    }

    fn source(self, session: &Session) -> &str {
        session.other.as_ref().filter(|_| self == Contender::Other).unwrap_or(&session.source)
    }

    fn options(self, session: &Session) -> Options {
        match (self, &session.pinned) {
            (Contender::Mesa | Contender::Other, _) => {
                options_for_pasted_code(self.source(session), &session.options)
            }
            (Contender::Pinned, Some(pinned)) => pinned.clone(),
            _ => session.options.clone(),
        }
    }

    fn side<'a>(self, session: &'a Session, options: &'a Options) -> Side<'a> {
        let code = match (self, &session.run.listing) {
            (Contender::Mesa | Contender::Other, _) => Choice::Logged,
            (Contender::Edited, Some(listing)) => Choice::Given(listing),
            _ => Choice::Compiled,
        };
        Side { name: self.name(), source: self.source(session), options, code }
    }
}

fn pair(session: &Session, [old, new]: [Contender; 2]) -> Result<(Pair, [Options; 2])> {
    let options = [old, new].map(|side| side.options(session));
    Ok((Pair::new(old.side(session, &options[0]), new.side(session, &options[1]), &session.run)?, options))
}

impl Answer for Compare {
    fn answer(self, Bench { session, .. }: &Bench) -> Result<Comparison> {
        let (pair, options) = pair(session, self.sides)?;
        let are_both_compiled = pair.makers() == [Maker::Compiler; 2];
        let rows = if are_both_compiled && self.form != Form::Scheduled {
            let text = |side: usize| -> Result<String> {
                let compiled =
                    Compiler::for_run(self.sides[side].source(session), &options[side], &session.run)?
                        .compile()?;
                Ok(view_of(&compiled, self.form).text.clone())
            };
            diff::of_texts(&text(0)?, &text(1)?)
        } else {
            pair.code()
        };
        let gpus = options.map(|options| options.gpu);
        Ok(Comparison { diff: Diff(rows.into()), figures: pair.figures(), gpus, are_both_compiled })
    }
}

impl Answer for CompareResults {
    fn answer(self, bench: &Bench) -> Result<diff::Results> {
        pair(&bench.session, self.0)?.0.results()
    }
}
