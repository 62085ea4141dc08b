//! Whether two programs give the same results.
//!
//! If both are meant to do what one NIR says, each is verified against that, which excuses rounding and undefined
//! values. Otherwise they run on the same inputs, and their words are compared.

use std::collections::BTreeMap;

use emu::Tile;
use launch::{Inputs, Names, Outputs, ResourceKind, ResourceName, RunResult, Stage};
use serde::{Deserialize, Serialize};

use super::Program;
use crate::{Result, RunOptions, Verdict, Verification, word_text};

const SETS_OF_SAMPLES: u64 = 4;
/// A fragment shader also draws tiles of this size, along the diagonal of a picture.
const TILE_SIDE: u32 = 8;
const PICTURE_SIDE: u32 = 256;
/// Floats that are this close, relative to their size, may differ by rounding alone.
const CLOSENESS: f32 = 1e-5;

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Agreement {
    NotCompared,
    Agree,
    /// Some words differ, but only in the last digits if they are floats.
    Close,
    Differ,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Results {
    pub agreement: Agreement,
    /// Why, in a sentence.
    pub grounds: String,
    /// On the first set of inputs; `None` for a run that did not finish.
    pub cycles: [Option<u64>; 2],
    /// On the whole GPU, by a quick [`profile`](crate::profile()); `None` where there is none.
    pub nanoseconds: [Option<u64>; 2],
}

struct Judgement {
    agreement: Agreement,
    grounds: String,
}

pub(super) fn compare(old: &Program, new: &Program) -> Result<Results> {
    let (old_nir, new_nir) = (old.nir(), new.nir());
    let sampled = if old_nir.is_none() && new_nir.is_some() { new } else { old };
    let first_inputs = sampled.runner.inputs();
    let cycles =
        [old, new].map(|program| Some(program.run_on(&program.bind(&first_inputs).ok()?).ok()?.cycles));
    let nanoseconds = [old, new].map(|program| program.runner.modelled_time());
    let share_nir = old_nir.is_some() && old_nir == new_nir && old.options.key == new.options.key;
    let judgement = match share_nir.then(|| by_nir(old, new)).transpose()?.flatten() {
        Some(judgement) => judgement,
        None => by_words(old, new, sampled)?,
    };
    Ok(Results { agreement: judgement.agreement, grounds: judgement.grounds, cycles, nanoseconds })
}

/// `None` if the verdicts leave it open, as when both are wrong.
fn by_nir(old: &Program, new: &Program) -> Result<Option<Judgement>> {
    let (before, after) = (old.runner.verify_with(false)?, new.runner.verify_with(false)?);
    // A hazard is counted among the figures. Here only the results matter.
    let of_results = |verification: &Verification| match verification.verdict {
        Verdict::Hazard => Verdict::Match,
        verdict => verdict,
    };
    let blame = |agreement, program: &Program, verification: &Verification, what: &str| {
        let grounds = format!("{} {what}: {}", program.name, verification.grounds);
        Some(Judgement { agreement, grounds })
    };
    let (wrong, unknown) = ("does not do what the NIR says", "cannot be compared with the NIR");
    Ok(match (of_results(&before), of_results(&after)) {
        (Verdict::Match, Verdict::Match) => {
            Some(Judgement { agreement: Agreement::Agree, grounds: "both do what the NIR says".to_owned() })
        }
        (Verdict::Match, Verdict::Mismatch) => blame(Agreement::Differ, new, &after, wrong),
        (Verdict::Mismatch, Verdict::Match) => blame(Agreement::Differ, old, &before, wrong),
        (Verdict::NotCompared, _) => blame(Agreement::NotCompared, old, &before, unknown),
        (_, Verdict::NotCompared) => blame(Agreement::NotCompared, new, &after, unknown),
        _ => None,
    })
}

fn by_words(old: &Program, new: &Program, sampled: &Program) -> Result<Judgement> {
    let stages = [old, new].map(|program| program.runner.emulator.interface().driver.stage);
    let mut worst =
        Judgement { agreement: Agreement::NotCompared, grounds: "neither writes a result".to_owned() };
    if stages[0] != stages[1] {
        return Ok(Judgement {
            grounds: format!("one is a {} shader, and one a {} shader", stages[0], stages[1]),
            ..worst
        });
    }
    // Under GL each source has its own slots.
    let is_gl_source = |program: &Program| {
        program.runner.nir().is_some_and(|nir| nir.is_from_source && nir.pasted.info.api == nir::Api::Gl)
    };
    let goes_by_names = is_gl_source(old) && is_gl_source(new);
    let mut judgements = vec![];
    for step in 0..if sampled.run.inputs.is_some() { 1 } else { SETS_OF_SAMPLES } {
        let seed = sampled.run.seed.wrapping_add(step);
        let json = crate::sample_inputs(
            &sampled.source,
            &sampled.options,
            &RunOptions { seed, ..sampled.run.clone() },
        )?;
        let inputs = [old.bind(&json)?, new.bind(&json)?];
        let name = if sampled.run.inputs.is_some() {
            "the given inputs".to_owned()
        } else {
            format!("the samples of seed {seed}")
        };
        let sides = [(old, &inputs[0]), (new, &inputs[1])];
        let words = sides.map(|(program, inputs)| {
            let names = Some(program.runner.names()).filter(|_| goes_by_names);
            program.run_on(inputs).map(|result| written(&result, inputs, names))
        });
        judgements.push(judge([old, new], words, &name));
        if step == 0 && stages[0] == Stage::Fragment {
            judgements.push(judge([old, new], sides.map(|(program, inputs)| program.draw_on(inputs)), &name));
        }
    }
    // The first of the worst is kept; of runs that compare nothing, one that says why.
    for judgement in judgements.into_iter().flatten().rev() {
        if judgement.agreement >= worst.agreement {
            worst = judgement;
        }
    }
    Ok(worst)
}

/// What a run has left, as lists of words by name. `None` is a word that was not written, or not changed.
type Words = BTreeMap<String, Vec<Option<u32>>>;

/// `None` if neither has written anything but NaN.
fn judge(
    programs: [&Program; 2],
    runs: [std::result::Result<Words, String>; 2],
    inputs: &str,
) -> Option<Judgement> {
    let [old, new] = programs.map(|program| &program.name);
    let (before, after) = match runs {
        [Ok(before), Ok(after)] => (before, after),
        [Err(cause), Err(_)] => {
            return Some(Judgement {
                agreement: Agreement::NotCompared,
                grounds: format!("both stop on {inputs}: {cause}"),
            });
        }
        [Err(cause), _] => {
            return Some(Judgement {
                agreement: Agreement::Differ,
                grounds: format!("only {old} stops on {inputs}: {cause}"),
            });
        }
        [_, Err(cause)] => {
            return Some(Judgement {
                agreement: Agreement::Differ,
                grounds: format!("only {new} stops on {inputs}: {cause}"),
            });
        }
    };
    let mut worst: Option<Judgement> = None;
    for (name, list) in before.iter().chain(&after) {
        let lists = [&before, &after].map(|words| words.get(name).map_or(&[][..], Vec::as_slice));
        for index in 0..list.len() {
            let [was, is] = lists.map(|list| list.get(index).copied().flatten());
            let agreement = agreement(was, is);
            if agreement > worst.as_ref().map_or(Agreement::NotCompared, |it| it.agreement) {
                let show = |word: Option<u32>| word.map_or("not written".to_owned(), word_text);
                let grounds = match agreement {
                    Agreement::Agree => {
                        "every word that either writes is the same, on each set of inputs".to_owned()
                    }
                    _ => format!(
                        "{name}[{index}] is {} by {old}, and {} by {new}, on {inputs}",
                        show(was),
                        show(is)
                    ),
                };
                worst = Some(Judgement { agreement, grounds });
            }
        }
    }
    worst
}

fn agreement(was: Option<u32>, is: Option<u32>) -> Agreement {
    let Some((was, is)) = was.zip(is) else {
        return if was == is { Agreement::NotCompared } else { Agreement::Differ };
    };
    let (a, b) = (f32::from_bits(was), f32::from_bits(is));
    // A small negative integer has the bits of a NaN too, but none that arithmetic makes.
    if was & 0x7fff_ffff == 0x7fc0_0000 && is & 0x7fff_ffff == 0x7fc0_0000 {
        Agreement::NotCompared
    } else if was == is {
        Agreement::Agree
    } else if a.is_normal() && b.is_normal() && (a - b).abs() <= CLOSENESS * a.abs() {
        Agreement::Close
    } else {
        Agreement::Differ
    }
}

fn written(result: &RunResult, inputs: &Inputs, names: Option<&Names>) -> Words {
    let mut words = Words::new();
    let mut add_outputs = |prefix: &str, outputs: &Outputs| {
        let by_slot = || outputs.iter().map(|(slot, values)| (slot.to_string(), values.to_vec())).collect();
        let lists = names.map_or_else(by_slot, |names| names.named_outputs(outputs));
        words.extend(lists.into_iter().map(|(name, values)| (format!("{prefix}{name}"), values)));
    };
    if !result.discarded {
        add_outputs("", &result.outputs);
    }
    result
        .vertices
        .iter()
        .enumerate()
        .for_each(|(vertex, outputs)| add_outputs(&format!("vertex {vertex} "), outputs));
    let ssbos = inputs.buffers.iter().filter(|buffer| buffer.kind == ResourceKind::Ssbo);
    let ssbos =
        Vec::from_iter(ssbos.map(|buffer| (buffer.descriptor().name, &buffer.name, &buffer.data[..])));
    let images = Vec::from_iter(
        inputs.images.iter().map(|image| (image.descriptor().name, &image.name, &image.data[..])),
    );
    for (kind, after, before) in [("SSBO", &result.buffers, ssbos), ("image", &result.images, images)] {
        for contents in after {
            let name = ResourceName { set: contents.set, index: contents.index };
            let (label, start) = before
                .iter()
                .find(|given| given.0 == name)
                .map_or((&None, &[][..]), |given| (given.1, given.2));
            let changed = |(index, &word): (usize, &u32)| (start.get(index) != Some(&word)).then_some(word);
            let set = name.set.map(|set| format!(" of set {set}")).unwrap_or_default();
            words.insert(
                label.clone().unwrap_or_else(|| format!("{kind} {}{set}", name.index)),
                contents.data.iter().enumerate().map(changed).collect(),
            );
        }
    }
    words
}

impl Program {
    /// Names that this program does not have are the other's.
    fn bind(&self, json: &str) -> Result<Inputs> {
        let (run, names) =
            (RunOptions { inputs: Some(json.to_owned()), ..RunOptions::default() }, self.runner.names());
        Ok(run.given_inputs(&Names { is_open: true, ..names.clone() })?.unwrap_or_default())
    }

    fn run_on(&self, inputs: &Inputs) -> std::result::Result<RunResult, String> {
        let emulator = self.runner.emulator_for(inputs).map_err(|error| error.cause)?;
        emulator.run(inputs).map(|outcome| outcome.result).map_err(|fault| fault.to_string())
    }

    fn draw_on(&self, inputs: &Inputs) -> std::result::Result<Words, String> {
        let emulator = self.runner.emulator_for(inputs).map_err(|error| error.cause)?;
        let mut words = Words::new();
        for corner in (0..PICTURE_SIDE).step_by(2 * TILE_SIDE as usize) {
            let tile = Tile { x: corner, y: corner, width: TILE_SIDE, height: TILE_SIDE };
            let (pixels, _) = emulator.draw(inputs, tile).map_err(|fault| fault.to_string())?;
            for (index, pixel) in (0..).zip(pixels).filter(|(_, pixel)| !pixel.discarded) {
                let (x, y) = (corner + index % TILE_SIDE, corner + index / TILE_SIDE);
                words.insert(format!("the colour at ({x}, {y})"), pixel.colour.to_vec());
            }
        }
        Ok(words)
    }
}
