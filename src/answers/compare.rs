//! The answers about two programs.

use lab::link::Session;
use lab::{Compiler, Options, Result, RunOptions, ShaderEntry};
use workbench::diff::{self, Choice, Maker, Pair, Side};
use workbench::options_for_pasted_code;

use super::code::view_of;
use super::{Answer, Bench};
use crate::query::{Caveat, Compare, CompareResults, ComparedPrograms, Comparison, Contender, Diff};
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

/// One side of a comparison, as far as it is known without compiling it.
struct Entrant {
    contender: Contender,
    options: Options,
    /// `None` if its text cannot be read.
    shader: Option<ShaderEntry>,
}

impl Entrant {
    fn new(contender: Contender, session: &Session) -> Entrant {
        let options = contender.options(session);
        let shaders = lab::list(contender.source(session)).unwrap_or_default();
        let number = options.shader.filter(|_| shaders.len() > 1);
        let shader = shaders.into_iter().find(|it| number.map_or(it.default, |number| it.number == number));
        Entrant { contender, options, shader }
    }

    /// Whether its code was made elsewhere, for a GPU that the toolbar does not set.
    fn is_logged(&self) -> bool {
        matches!(self.contender, Contender::Mesa | Contender::Other)
            && self.shader.as_ref().is_some_and(|shader| shader.has_listing)
    }

    /// Which shader it is, if the other side is another.
    fn other_shader(&self, other: &Entrant) -> Option<String> {
        let (own, theirs) = self.shader.as_ref().zip(other.shader.as_ref())?;
        let share_text = ![self.contender, other.contender].contains(&Contender::Other);
        if share_text && own.number != theirs.number {
            return Some(format!("shader {} ({})", own.number, own.stage));
        }
        let differ =
            own.stage != theirs.stage && ![&own.stage, &theirs.stage].contains(&&"unknown".to_owned());
        differ.then(|| format!("a {} shader", own.stage))
    }

    /// What a log does not tell of its code, or tells otherwise than `other` has it.
    fn caveats_of_log(&self, other: &Entrant) -> Vec<Caveat> {
        let (name, gpu) = (self.contender.name(), &self.options.gpu);
        let likeliest = self.shader.as_ref().and_then(|shader| shader.gpu.as_ref()).unwrap_or(gpu);
        let about_gpu = if *gpu != other.options.gpu {
            Some(format!(
                "{name} seems to be for the {gpu}, and {} is for the {}",
                other.contender.name(),
                other.options.gpu
            ))
        } else {
            (likeliest != gpu).then(|| {
                format!(
                    "{name} does not say its GPU. It is counted for the {gpu}, but may be for the {likeliest}"
                )
            })
        };
        let follows_toolbar = matches!(other.contender, Contender::Compiled | Contender::Edited);
        let gpu = follows_toolbar.then(|| if *gpu == other.options.gpu { likeliest } else { gpu }.clone());
        let fields =
            Vec::from_iter(other.options.key.keys().map(String::as_str).filter(|&it| it != "binning_pass"));
        let about_key = (!fields.is_empty() && !other.is_logged())
            .then(|| format!("a log does not say whether {name} was made with {}", fields.join(" and ")));
        let about_gpu = about_gpu.map(|text| Caveat { text, gpu });
        about_gpu.into_iter().chain(about_key.map(|text| Caveat { text, gpu: None })).collect()
    }
}

fn pair(session: &Session, [old, new]: &[Entrant; 2], run: &RunOptions) -> Result<Pair> {
    Pair::new(old.contender.side(session, &old.options), new.contender.side(session, &new.options), run)
}

fn caveats([old, new]: &[Entrant; 2], are_binning: [bool; 2]) -> Vec<Caveat> {
    let shaders = old.other_shader(new).zip(new.other_shader(old));
    let about_shaders = shaders.map(|(old, new)| format!("these are different shaders: {old} and {new}"));
    let logged = [(old, new, are_binning), (new, old, [are_binning[1], are_binning[0]])];
    let logged = logged.into_iter().find(|(side, ..)| side.is_logged());
    let about_binning = logged.and_then(|(side, other, are_binning)| {
        let (name, other) = (side.contender.name(), other.contender.name());
        match are_binning {
            [false, true] => {
                Some(format!("{other} is for the binning pass, but the text has no such variant of {name}"))
            }
            [true, false] => Some(format!("{name} is for the binning pass, and {other} is not")),
            _ => None,
        }
    });
    let plain = about_shaders.into_iter().chain(about_binning).map(|text| Caveat { text, gpu: None });
    plain.chain(logged.into_iter().flat_map(|(side, other, _)| side.caveats_of_log(other))).collect()
}

impl Answer for Compare {
    fn answer(self, bench: &Bench) -> Result<Comparison> {
        let (session, run) = (&bench.session, bench.readable_run());
        let entrants = self.sides.map(|side| Entrant::new(side, session));
        let pair = pair(session, &entrants, run);
        let are_binning = pair.as_ref().map(Pair::are_binning).unwrap_or_default();
        let view = |Entrant { contender, options, .. }: &Entrant| -> Result<String> {
            let compiled = Compiler::for_run(contender.source(session), options, run)?.compile()?;
            Ok(view_of(&compiled, self.form).text.clone())
        };
        let programs = pair.and_then(|pair| {
            let are_both_compiled = pair.makers() == [Maker::Compiler; 2];
            let rows = if are_both_compiled && self.form != Form::Scheduled {
                diff::of_texts(&view(&entrants[0])?, &view(&entrants[1])?)
            } else {
                pair.code()
            };
            let (diff, has_binning) = (Diff(rows.into()), are_binning.contains(&true));
            Ok(ComparedPrograms { diff, figures: pair.figures(), are_both_compiled, has_binning })
        });
        let traits = [0, 1].map(|side| {
            let entrant = &entrants[side];
            let mut traits = vec![entrant.options.gpu.clone()];
            traits.extend(are_binning[side].then(|| "binning".to_owned()));
            traits.extend(entrant.other_shader(&entrants[1 - side]));
            traits.join(", ")
        });
        Ok(Comparison { caveats: caveats(&entrants, are_binning), traits, programs })
    }
}

impl Answer for CompareResults {
    fn answer(self, Bench { session, .. }: &Bench) -> Result<diff::Results> {
        pair(session, &self.0.map(|side| Entrant::new(side, session)), &session.run)?.results()
    }
}
