//! The text of each view, and what ties its lines to those of the others.

use std::collections::BTreeMap;

use backend::{Cause, Provenance, Wait};
use isa::{Flags, Gpu, MesaVersion};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Compiled;
use crate::figures;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[non_exhaustive]
pub struct View {
    pub text: String,
    /// One for each line of the text.
    pub lines: Vec<Line>,
}

/// Where a line comes from, as lines of the earlier views, counted from 1. One with `(rptN)` has several.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[non_exhaustive]
pub struct Line {
    pub source: Vec<u32>,
    /// Every source line whose work it does, in rising order: those merged, fused and folded in too, and the calls
    /// that they were inlined through.
    #[serde(default)]
    pub all_source: Vec<u32>,
    pub final_nir: Vec<u32>,
    pub ir3: Vec<u32>,
    /// Why it has a sync flag, or is or is followed by a nop.
    pub why: Option<String>,
}

pub(super) fn of(built: &backend::Compiled, gpu: &Gpu, version: MesaVersion) -> Compiled {
    let shader = &built.final_nir;
    let final_nir = nir::print(shader);
    let mut tracer = Tracer::new(shader, &final_nir);
    let ir3 = View {
        text: built.ir3.text.clone(),
        lines: built.ir3.origins.iter().map(|&value| tracer.line(value)).collect(),
    };

    let listing = built.program.listing(gpu, &built.stats, &built.variant, version);
    let mut lines = vec![Line::default(); listing.text.lines().count()];
    for (Provenance { origins, waits }, &line) in built.provenance.iter().zip(&listing.lines) {
        let reasons: Vec<_> = waits.iter().map(|wait| explain(wait, built, &listing.lines)).collect();
        lines[line as usize - 1] = Line {
            ir3: origins.iter().filter_map(|origin| Some(origin.ir3_line?.get())).collect(),
            why: (!reasons.is_empty()).then(|| reasons.join(" ")),
            ..tracer.line(origins.iter().filter_map(|origin| origin.nir))
        };
    }
    let nir_lines = final_nir
        .origins
        .iter()
        .map(|&origin| Line {
            source: primary_line(origin).into_iter().collect(),
            all_source: tracer.lines(origin).to_vec(),
            ..Line::default()
        })
        .collect();
    Compiled {
        stage: shader.info.stage.name().to_owned(),
        final_nir: View { text: final_nir.text, lines: nir_lines },
        ir3,
        scheduled: View { text: listing.text, lines },
        hex: crate::hex(&built.words),
        code_lines: listing.lines,
        stats: figures::of_stats(&built.stats),
        variant: figures::of_variant(&built.variant),
        constant_data: built.interface.driver.constant_data.clone(),
        notes: Vec::new(),
    }
}

fn primary_line(origin: nir::Origin) -> Option<u32> {
    (origin.line > 0).then_some(origin.line)
}

/// Traces instructions back to the final NIR and the source.
struct Tracer<'a> {
    shader: &'a nir::Shader,
    final_nir: &'a nir::Printed,
    reader: nir::SpanReader<'a>,
    /// So that every view gets the same answer.
    known: BTreeMap<nir::Origin, Vec<u32>>,
}

impl<'a> Tracer<'a> {
    fn new(shader: &'a nir::Shader, final_nir: &'a nir::Printed) -> Self {
        Self {
            shader,
            final_nir,
            reader: nir::SpanReader::new(&shader.entry().origins),
            known: BTreeMap::new(),
        }
    }

    fn lines(&mut self, origin: nir::Origin) -> &[u32] {
        self.known.entry(origin).or_insert_with(|| self.reader.lines(origin))
    }

    fn line(&mut self, values: impl IntoIterator<Item = nir::Value>) -> Line {
        let mut line = Line::default();
        for value in values {
            let origin = self.shader.entry()[value].origin;
            line.source.extend(primary_line(origin));
            line.all_source.extend(self.lines(origin));
            line.final_nir.extend(self.final_nir.line_of(self.shader.entry_point, value));
        }
        line.all_source.sort_unstable();
        line.all_source.dedup();
        line
    }
}

fn explain(wait: &Wait, built: &backend::Compiled, lines: &[u32]) -> String {
    let producer = wait.producer.map_or_else(
        || "the prefetch".to_owned(),
        |index| format!("{} on line {}", built.program.code[index as usize].opcode, lines[index as usize]),
    );
    let register = match wait.register.and_then(|operand| Some((operand.reg()?, operand.half))) {
        Some((reg, true)) if !reg.is_address() => format!("h{reg}"),
        Some((reg, _)) => reg.to_string(),
        None => "the const file".to_owned(),
    };
    match wait.cause {
        Cause::Delay(slots) => {
            format!("{register}, written by {producer}, cannot be read until {slots} slots have passed.")
        }
        Cause::Source => {
            format!("(ss) waits until {producer} has read {register}, before that is overwritten.")
        }
        Cause::Result(flags) => {
            let names = [(Flags::SY, "(sy)"), (Flags::SS, "(ss)")]
                .map(|(flag, name)| if flags.contains(flag) { name } else { "" });
            format!("{} waits until {producer} has written {register}.", names.concat())
        }
    }
}
