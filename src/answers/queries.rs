//! How each query but `Compile` is answered.

use lab::link::{self, Session};
use lab::{Compiler, Options, Result};
use workbench::{Language, Runner, diff};

use super::{Answer, Bench};
use crate::query::*;

impl Answer for Shaders {
    fn answer(self, bench: &Bench) -> Result<Self::Answer> {
        let Session { source, options, .. } = &bench.session;
        let shaders = workbench::list_with(source, options).or_else(|_| lab::list(source))?;
        let is_suggested =
            |gpu: &String| shaders.iter().all(|shader| shader.gpu.as_ref().is_none_or(|it| it == gpu));
        let fits_gpu = is_suggested(&options.gpu)
            || workbench::options_for_pasted_code(source, options).gpu == options.gpu;
        let is_code = shaders.iter().all(|shader| shader.forms.is_empty());
        Ok(Contents {
            shaders,
            source_language: workbench::source_language(source, options),
            fits_gpu,
            dumped_gpu: is_code.then(|| workbench::gpu_of_dump(source)).flatten().map(str::to_owned),
        })
    }
}

impl Answer for Reduce {
    fn answer(self, bench: &Bench) -> Result<Reduced> {
        let Session { source, options, run, .. } = &bench.session;
        let reduction =
            lab::reduce(source, options, run, &mut |lab::Progress { tries, instructions, .. }| {
                bench.report(format!("Reducing: {instructions} instructions left after {tries} tries"), None);
            })?;
        Ok(Reduced { fragment: link::encode(&link::of_reduction(&reduction, options, run))?, reduction })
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
            return Ok(Diff([].into()));
        };
        Ok(Diff(
            diff::of_texts(earlier.find_map(|pass| pass.text.as_deref()).unwrap_or_default(), after).into(),
        ))
    }
}

impl Answer for Time {
    /// A browser's clock is coarse, so compiles are timed in batches.
    fn answer(self, bench: &Bench) -> Result<f64> {
        const BATCH_US: f64 = 10_000.0;
        const PATIENCE_US: f64 = 1_000_000.0;
        let (Session { source, options, .. }, now) = (&bench.session, bench.microseconds);
        let (compiler, end, mut least) =
            (Compiler::for_run(source, options, bench.readable_run())?, now() + PATIENCE_US, f64::MAX);
        while now() < end {
            let (start, mut count) = (now(), 0.0);
            while count == 0.0 || now() < start + BATCH_US {
                compiler.words()?;
                count += 1.0;
            }
            least = least.min((now() - start) / count);
        }
        Ok(least)
    }
}

impl Answer for AllGpus {
    fn answer(self, bench: &Bench) -> Result<Self::Answer> {
        let gpus = workbench::gpu_designs();
        let on = |(done, &gpu): (u32, &&str)| {
            bench.report(format!("Compiling for {gpu}"), Some((done, gpus.len() as u32)));
            let mut options = bench.session.options.clone();
            gpu.clone_into(&mut options.gpu);
            let compiler = Compiler::for_run(&bench.session.source, &options, bench.readable_run());
            (gpu.to_owned(), compiler.and_then(|it| it.compile()).map(|compiled| compiled.stats))
        };
        Ok((0..).zip(&gpus).map(on).collect())
    }
}

impl Answer for Draw {
    fn answer(self, bench: &Bench) -> Result<Self::Answer> {
        /// Long enough to outweigh a message and a repaint, and too short to hold up a keystroke.
        const MOMENT_US: f64 = 20_000.0;
        let (runner, start) = (bench.runner()?, (bench.microseconds)());
        let mut drawn = Drawn { strips: vec![], sketch: None, microseconds: 0.0 };
        for strip in self.0.clone() {
            match runner.draw(0, strip * STRIP_ROWS, PICTURE_SIZE, STRIP_ROWS) {
                Ok(strip) => drawn.strips.push(strip),
                Err(fault) if drawn.strips.is_empty() => return Err(fault),
                // What has been drawn is shown first. The next question meets the fault again.
                Err(_) => break,
            }
            drawn.microseconds = (bench.microseconds)() - start;
            if drawn.microseconds >= MOMENT_US {
                break;
            }
        }
        if self.0.start == 0 && drawn.strips.len() < self.0.len() / 4 {
            drawn.sketch = runner.sketch(PICTURE_SIZE / SKETCH_STRIDE, SKETCH_STRIDE).ok();
        }
        Ok(drawn)
    }
}

impl Answer for Play {
    fn answer(self, bench: &Bench) -> Result<Drawn> {
        let (runner, [width, height]) = (bench.runner()?, self.0.size.unwrap_or([PICTURE_SIZE; 2]));
        let start = (bench.microseconds)();
        let strip = runner.draw_scene(&self.0, 0, 0, width, height)?;
        Ok(Drawn { strips: vec![strip], sketch: None, microseconds: (bench.microseconds)() - start })
    }
}

impl Answer for ShowSpirv {
    fn answer(self, bench: &Bench) -> Result<Self::Answer> {
        Ok(workbench::show_spirv(&bench.session.source))
    }
}

impl Answer for Link {
    fn answer(self, bench: &Bench) -> Result<String> {
        let mut session = bench.session.clone();
        (session.view, session.fingerprint) = (self.view, self.fingerprint);
        link::encode(&workbench::link::with_one_shader(session))
    }
}

impl Answer for Computerator {
    fn answer(self, bench: &Bench) -> Result<lab::Export> {
        let Session { source, options, run, .. } = &bench.session;
        lab::export_computerator(source, options, run)
    }
}

impl Answer for Override {
    fn answer(self, bench: &Bench) -> Result<lab::Export> {
        lab::export_override(&bench.session.source, &bench.session.options, bench.readable_run())
    }
}

impl Answer for Binary {
    fn answer(self, bench: &Bench) -> Result<Vec<u8>> {
        Ok(bench.code_runner()?.parts().words.iter().flat_map(|word| word.to_le_bytes()).collect())
    }
}

impl Answer for ReadFile {
    fn answer(self, _: &Bench) -> Result<String> {
        workbench::text_of_file(&self.0)
    }
}

impl Answer for Locate {
    fn answer(self, bench: &Bench) -> Result<Located> {
        let Session { source, options, .. } = &bench.session;
        let workbench::Location { shader, instruction } = workbench::locate(source, options, self.0)?;
        let mut options: Options = options.clone();
        options.shader = Some(shader);
        let runner = Runner::new(source, &options, &Default::default())?;
        // The address may be in the filler after the code.
        let lines = runner.parts().lines;
        Ok(Located { shader, line: lines.get(instruction).or(lines.last()).copied().unwrap_or(1) })
    }
}

impl Answer for Disassemble {
    fn answer(self, bench: &Bench) -> Result<Self::Answer> {
        let is_words = workbench::language(&self.0) == Language::Words;
        is_words.then(|| lab::disassemble(self.0.as_bytes(), &bench.session.options)).transpose()
    }
}
