//! The views, tied to each other line by line.

use inspect::lines::{starts_dump, starts_function};
use lab::{Compiled, Result, link};

use super::origins::{Folded, linked};
use super::{Answer, Bench};
use crate::query::{Code, Compile, Located, Reprint, ShaderLine};
use crate::views::{Form, Origin, View, Views};

impl Answer for Compile {
    fn answer(self, bench: &Bench) -> Result<Code> {
        let (session, runner) = (&bench.session, bench.code_runner()?);
        let extract = lab::extract(&session.source, &session.options).ok();
        let placed = workbench::listing_text(&session.source, &session.options).unwrap_or_default();
        let mut code = Code {
            views: Views::default(),
            has_nir: bench.has_nir(),
            reasons: vec![],
            notes: vec![],
            fingerprint: None,
            hash: extract.as_ref().and_then(hash),
            mesa_listing: extract.and_then(|it| it.listing).map(Into::into),
            lines_before_mesa: placed.bytes().take_while(|&byte| byte == b'\n').count() as u32,
            machine: inspect::Anatomy::of(runner),
            is_double_wave: runner.parts().emulator.wave_size() > runner.parts().gpu.wave_size as usize,
            is_from_source: runner.nir().is_some_and(|nir| nir.is_from_source),
            presentation: runner.presentation(),
            findings: runner.findings(),
        };
        // Pasted code runs even if the compiler refuses its shader.
        match code.has_nir.then(|| bench.compiled()) {
            Some(Ok(compiled)) => add_compiled(&mut code, compiled),
            Some(Err(refusal)) => {
                let comment: String =
                    refusal.to_string().lines().map(|line| format!("// {line}\n")).collect();
                code.views.0[Form::FinalNir as usize].text = comment.into();
            }
            None => {}
        }
        if session.run.listing.is_some() || !code.has_nir {
            let origins = lines_in_source(runner.listing(), &session.source, &code.machine.lines);
            code.views.0[Form::Scheduled as usize] =
                View { text: runner.listing().to_owned().into(), origins };
            code.reasons.clear();
        }
        Ok(code)
    }
}

impl Answer for Reprint {
    fn answer(self, bench: &Bench) -> Result<View> {
        let lab::NirText { text, source_lines, .. } = bench.reprint(self.0)?;
        let placed = (1..).zip(source_lines).filter(|(_, origin)| **origin > 0);
        let origins = placed.map(|(line, &origin)| Origin(line, Form::Source as u8, origin)).collect();
        Ok(View { text: text.clone().into(), origins })
    }
}

impl Answer for ShaderLine {
    fn answer(self, Bench { session, .. }: &Bench) -> Result<Option<Located>> {
        /// A shader that starts within so many lines, and is the only one, is the text itself.
        const TOP: u32 = 10;
        let shaders = lab::list(&session.source)?;
        if shaders.iter().any(|shader| shader.forms == ["source"]) {
            let chosen = shaders.iter().find(|it| session.options.shader == Some(it.number));
            return Ok(chosen.map(|it| Located { shader: it.number, line: it.line }));
        }
        let is_chosen =
            |it: &&lab::ShaderEntry| session.options.shader.map_or(it.default, |number| number == it.number);
        let chosen = shaders.iter().find(is_chosen).filter(|it| shaders.len() > 1 || it.line > TOP);
        Ok(chosen.map(|&lab::ShaderEntry { number: shader, line: first, .. }| {
            let mut rest = (1..)
                .zip(session.source.lines())
                .skip(first as usize)
                .take_while(|(_, line)| !starts_dump(line));
            let line = rest.find(|(_, line)| starts_function(line)).map_or(first, |(number, _)| number);
            Located { shader, line }
        }))
    }
}

/// That in the banner of Mesa's listing names the variant, as an override does. Else that of the NIR's source is taken.
fn hash(lab::Extract { source, listing, .. }: &lab::Extract) -> Option<String> {
    let banner = listing.as_ref().unwrap_or(source).lines().next().unwrap_or_default();
    let of_variant = banner.rsplit_once(" with ").filter(|_| banner.contains("Native code for"));
    let of_source = || source.lines().map(str::trim).find(|line| line.starts_with("source_"));
    of_variant.map(|(_, hash)| hash.trim_end_matches(':')).or_else(of_source).map(str::to_owned)
}

/// Assembly keeps the lines that it has in a log or a dump, without their prefixes.
fn lines_in_source(listing: &str, source: &str, code_lines: &[u32]) -> Vec<Origin> {
    let pairs = (1..).zip(listing.lines().zip(source.lines()));
    let same = pairs.filter(|(line, (ours, pasted))| {
        code_lines.binary_search(line).is_ok() && pasted.contains(ours.trim())
    });
    same.map(|(line, _)| Origin(line, Form::Source as u8, line)).collect()
}

fn add_compiled(code: &mut Code, compiled: &Compiled) {
    let folded = Folded::of(compiled);
    for &form in &Form::ALL[1..] {
        code.views.0[form as usize] = linked(compiled, form, &folded);
    }
    let lines = (1..).zip(&compiled.scheduled.lines);
    code.reasons = lines.filter_map(|(line, it)| Some((line, it.why.clone()?))).collect();
    code.notes = compiled.notes.iter().map(|note| (note.line, note.message.clone())).collect();
    code.fingerprint = Some(link::fingerprint(&compiled.hex));
}

pub fn view_of(compiled: &Compiled, form: Form) -> &lab::View {
    match form {
        Form::Source | Form::FirstNir | Form::Legacy | Form::FinalNir => &compiled.final_nir,
        Form::Ir3 => &compiled.ir3,
        Form::Scheduled => &compiled.scheduled,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::views::Place;

    #[test]
    fn every_line_that_computes_has_instructions() {
        for nir in [
            include_str!("../../static/examples/mandelbrot.nir"),
            include_str!("../../static/examples/transform.nir"),
        ] {
            let mut session = link::Session::default();
            session.source = nir.to_owned();
            let Code { views, .. } = Compile.answer(&Bench::new(session, Default::default())).unwrap();
            // An output's components are computed in place, so nothing gathers them, and a UBO that is loaded into
            // the const file needs no descriptor.
            let is_free =
                |text: &str| ["= load_const", "= vec4", "= @bindless"].iter().any(|it| text.contains(it));
            let computes = |text: &str| inspect::lines::defined_name(text).is_some() && !is_free(text);
            let is_dark =
                |line| views.relatives(Place { form: Form::Source, line }, Form::Scheduled).is_empty();
            let dark = (1..).zip(nir.lines()).filter(|&(line, text)| computes(text) && is_dark(line));
            assert_eq!(Vec::from_iter(dark.map(|(_, text)| text.trim())), [""; 0]);
        }
    }
}
