//! How each query is answered.

use lab::link::{self, Session};
use lab::{Compiled, Compiler, NirView, Options, Result, Runner};

use super::{Answer, Bench, diff};
use crate::query::*;
use crate::views::{Form, Origin, View, Views};

fn compile(session: &Session, options: &Options) -> Result<Compiled> {
    Compiler::for_run(&session.source, options, &session.run)?.compile()
}

fn view_of(compiled: &Compiled, form: Form) -> &lab::View {
    match form {
        Form::Source | Form::FinalNir => &compiled.final_nir,
        Form::Ir3 => &compiled.ir3,
        Form::Scheduled => &compiled.scheduled,
    }
}

fn linked(view: &lab::View) -> View {
    let origins = (1..).zip(&view.lines).flat_map(|(line, it)| {
        let by_form = (0..).zip([&it.source, &it.final_nir, &it.ir3]);
        by_form.flat_map(move |(form, origins)| origins.iter().map(move |&origin| Origin(line, form, origin)))
    });
    View { text: view.text.clone().into(), origins: origins.collect() }
}

impl Answer for Compile {
    fn answer(self, bench: &Bench) -> Result<Code> {
        let (session, runner) = (&*bench.session, bench.runner()?);
        // Pasted code runs even if the compiler refuses its shader.
        let compiled = match (compile(session, &session.options), &session.run.listing) {
            (Err(refusal), Some(_)) => refused(&refusal),
            (compiled, _) => compiled?,
        };
        let mut views = Views::default();
        Form::ALL[1..].iter().for_each(|&form| views.0[form as usize] = linked(view_of(&compiled, form)));
        let mut reasons = (1..)
            .zip(&compiled.scheduled.lines)
            .filter_map(|(line, it)| Some((line, it.why.clone()?)))
            .collect();
        if let Some(listing) = &session.run.listing {
            views.0[Form::Scheduled as usize] = View { text: listing.clone().into(), origins: vec![] };
            reasons = Default::default();
        }
        Ok(Code {
            findings: lab::check(views.of(Form::Scheduled).text.whole(), &session.options)?,
            views,
            reasons,
            notes: compiled.notes.iter().map(|note| (note.line, note.message.clone())).collect(),
            fingerprint: link::fingerprint(&compiled.hex),
            mesa_listing: lab::extract(&session.source, &session.options)?.listing,
            machine: runner.anatomy(),
        })
    }
}

fn refused(refusal: &lab::Error) -> Compiled {
    let mut compiled = Compiled::default();
    compiled.final_nir.text = refusal.to_string().lines().map(|line| format!("// {line}\n")).collect();
    compiled
}

impl Answer for Shaders {
    fn answer(self, bench: &Bench) -> Result<Self::Answer> {
        lab::list(&bench.session.source)
    }
}

impl Answer for Run {
    fn answer(self, bench: &Bench) -> Result<Ran> {
        let runner = bench.runner()?;
        let (emulated, trial) = (runner.run()?, runner.compare()?);
        let mut interpreting = bench.session.run.clone();
        (interpreting.engine, interpreting.listing) = (lab::Engine::Nir, None);
        let interpreted = lab::run(&bench.session.source, &bench.session.options, &interpreting);
        Ok(Ran { emulated, interpreted, trial })
    }
}

impl Answer for Verify {
    fn answer(self, bench: &Bench) -> Result<Self::Answer> {
        bench.runner()?.verify()
    }
}

impl Answer for SampleInputs {
    fn answer(self, bench: &Bench) -> Result<String> {
        let Session { source, options, run, .. } = &*bench.session;
        lab::sample_inputs(source, options, run)
    }
}

impl Answer for Legacy {
    fn answer(self, bench: &Bench) -> Result<Self::Answer> {
        Ok(lab::nir(&bench.session.source, &bench.session.options, NirView::Legacy)?.text.into())
    }
}

impl Answer for Passes {
    fn answer(self, bench: &Bench) -> Result<Vec<Pass>> {
        let mut size = 0;
        let summarise = |pass: &lab::Pass| {
            let lines = pass.text.as_ref().map(|text| text.lines().count() as i64);
            let growth = lines.map(|lines| lines - std::mem::replace(&mut size, lines));
            let mut about = pass.clone();
            about.text = None;
            Pass { about, growth }
        };
        Ok(bench.passes()?.iter().map(summarise).collect())
    }
}

impl Answer for PassDiff {
    fn answer(self, bench: &Bench) -> Result<Diff> {
        let mut earlier = bench.passes()?.iter().rev().skip_while(|pass| pass.name != self.0);
        let Some(after) = earlier.next().and_then(|pass| pass.text.as_ref()) else {
            return Ok(diff::between("", ""));
        };
        Ok(diff::between(earlier.find_map(|pass| pass.text.as_deref()).unwrap_or_default(), after))
    }
}

impl Answer for Compare {
    fn answer(self, bench: &Bench) -> Result<Comparison> {
        let session = &*bench.session;
        let ours = compile(session, &session.options)?;
        let (text, theirs) = if self.with_mesa {
            let mut run = session.run.clone();
            run.listing = lab::extract(&session.source, &session.options)?.listing;
            let figures = Runner::new(&session.source, &session.options, &run)?.anatomy().figures;
            (run.listing.unwrap_or_default(), figures)
        } else {
            let pinned = compile(session, session.pinned.as_ref().unwrap_or(&session.options))?;
            (view_of(&pinned, self.form).text.clone(), pinned.stats)
        };
        Ok(Comparison {
            diff: diff::between(&text, &view_of(&ours, self.form).text),
            theirs,
            ours: ours.stats,
        })
    }
}

impl Answer for AllGpus {
    fn answer(self, bench: &Bench) -> Result<Self::Answer> {
        let on = |gpu: &str| {
            let mut options = bench.session.options.clone();
            gpu.clone_into(&mut options.gpu);
            (gpu.to_owned(), compile(&bench.session, &options).map(|compiled| compiled.stats))
        };
        Ok(lab::gpu_names().into_iter().map(on).collect())
    }
}

impl Answer for Draw {
    fn answer(self, bench: &Bench) -> Result<Self::Answer> {
        bench.runner()?.draw(0, self.0, PICTURE_SIZE, STRIP_ROWS)
    }
}

impl Answer for Debug {
    fn answer(self, bench: &Bench) -> Result<Self::Answer> {
        Ok(bench.runner()?.frame(&self.0))
    }
}

impl Answer for Link {
    fn answer(self, bench: &Bench) -> Result<String> {
        let mut session = (*bench.session).clone();
        session.view = self.view;
        link::encode(&link::for_sharing(session))
    }
}
