//! The listing of an excerpt: the slice's own lines, with moves that give them what they read.

use std::collections::BTreeMap;

use isa::Reg;
use isa::check::{Name, Place};

use super::Slice;
use crate::verify::blame::flow::{Flow, Location};

/// Follows each instruction, so that the excerpt needs no schedule.
const PAUSE: &str = "(sy)(ss)(rpt5)nop";
/// `stc` reaches the consts from here on only through `a1.x`.
const FAR_CONSTS: u16 = 256;

/// With `is_mended`, the faulty line is replaced by its repair.
pub(super) fn of(slice: &Slice, is_mended: bool) -> Option<String> {
    let (flow, executable) = (&slice.mended.flow, &slice.mended.judge.runner.executable);
    // By the step that each stands for; moves for the same step come first.
    let mut lines: BTreeMap<(usize, Option<Location>), String> = BTreeMap::new();
    let mut consts = BTreeMap::new();
    for Frozen { step, location, value } in frozen(slice) {
        match location {
            Location::Const(word) => _ = consts.insert(word, value),
            Location::Register(name) => {
                _ = lines.insert((2 * step, Some(location)), assignment(name, value)?)
            }
        }
    }
    for step in slice.steps() {
        let index = flow.steps[step].index;
        let text = match is_mended && index == slice.repair.index {
            true => slice.repair.instr.text(executable.gpu),
            false => {
                pasted_text(executable.text.lines().nth(executable.lines[index] as usize - 1)?).to_owned()
            }
        };
        lines.insert((2 * step + 1, None), text);
    }

    // Code from the preamble needs one of its own only to write consts.
    let stores_consts =
        slice.path.iter().any(|&write| matches!(flow.writes[write].location, Location::Const(_)));
    let main = lines.split_off(&(if stores_consts { 2 * flow.preamble_steps } else { 0 }, None));
    let (mut head, mut preamble) = (String::new(), Vec::new());
    for (first, words) in vec4s(&consts) {
        if executable.gpu.loads_consts_by_preamble {
            preamble.extend(const_stores(first, &words));
        } else {
            let words = words.map(|word| format!("{:#010x}", word.unwrap_or(isa::ConstVec4::UNUSED)));
            head += &format!("@const({})\t{}\n", Place::Const(first), words.join(", "));
        }
    }
    preamble.extend(lines.into_values());
    let paused =
        |lines: Vec<String>| lines.iter().map(|line| format!("{line}\n{PAUSE}\n")).collect::<String>();
    if !preamble.is_empty() {
        head += &format!("shps #main\ngetone #main\n{}shpe\nmain:\n(jp)nop\n", paused(preamble));
    }
    Some(format!(
        "Native code for unnamed VERT shader excerpt:\n{head}{}{}end\n; VERT: outputs: r0.x (VARYING_SLOT_VAR0)\n",
        paused(main.into_values().collect()),
        paused(vec![output(slice)?])
    ))
}

/// An instruction without the address and the word that a dump puts before it.
fn pasted_text(line: &str) -> &str {
    let is_word = |inside: &str| {
        inside.len() >= 16 && inside.chars().all(|c| c.is_ascii_hexdigit() || "_x".contains(c))
    };
    let after_word =
        line.split_once('[').and_then(|(_, rest)| rest.split_once(']')).filter(|(inside, _)| is_word(inside));
    after_word.map_or(line, |(_, rest)| rest).trim()
}

/// A value that the slice reads and does not make, with the step that made it.
struct Frozen {
    step: usize,
    location: Location,
    value: u32,
}

/// What the slice reads, what the faulty instruction reads instead, and what is left where that should have written.
fn frozen(slice: &Slice) -> Vec<Frozen> {
    let (mended, lane) = (&slice.mended.flow, slice.lane);
    let mut all = Vec::new();
    let mut freeze = |flow: &Flow, step: usize, location, producers: &[usize]| {
        let is_in_lane = |&&write: &&usize| {
            flow.is_in_preamble(flow.writes[write].step) || flow.writes[write].lanes >> lane & 1 == 1
        };
        let made_at = producers.iter().find(is_in_lane).map(|&write| flow.writes[write].step);
        if !made_at.is_some_and(|made_at| slice.steps().any(|own| own == made_at)) {
            let start = if flow.is_in_preamble(step) { 0 } else { flow.preamble_steps };
            let value = flow.value_before(step, location, lane);
            all.extend(value.map(|value| Frozen { step: made_at.unwrap_or(start), location, value }));
        }
    };
    for &write in &slice.path {
        let step = mended.writes[write].step;
        // The check holds it against a store of consts if any of its sources is never written.
        let is_store = matches!(mended.writes[write].location, Location::Const(_));
        let reads = mended.steps[step].reads.iter().filter(|_| is_store).chain(mended.sources(write));
        reads.for_each(|read| freeze(mended, step, read.location, &read.producers));
        if step == slice.fault {
            let repetition = mended.writes[write].repetition;
            let reads = slice.faulty.steps[step].reads.iter().filter(|read| read.repetition == repetition);
            reads.for_each(|read| freeze(slice.faulty, step, read.location, &read.producers));
            let (location, previous) = (mended.writes[write].location, mended.writes[write].previous);
            if !slice.faulty.writes[slice.faulty.steps[step].writes.clone()]
                .iter()
                .any(|own| own.location == location)
            {
                freeze(mended, step, location, previous.as_slice());
            }
        }
    }
    all
}

fn assignment(name: Name, value: u32) -> Option<String> {
    Some(match name.reg {
        Reg::A0 => format!("mova a0.x, {}", value as i16),
        Reg::A1 => format!("mova1 a1.x, {}", value & 0xffff),
        reg if reg.is_predicate() => return None,
        _ if name.half => format!("mov.u16u16 {name}, {value:#x}"),
        _ => format!("mov.u32u32 {name}, {value:#x}"),
    })
}

fn vec4s(consts: &BTreeMap<u16, u32>) -> BTreeMap<u16, [Option<u32>; 4]> {
    let mut vec4s: BTreeMap<u16, [Option<u32>; 4]> = BTreeMap::new();
    consts
        .iter()
        .for_each(|(&word, &value)| vec4s.entry(word & !3).or_default()[usize::from(word % 4)] = Some(value));
    vec4s
}

/// For a GPU whose driver uploads no immediates.
fn const_stores(first: u16, words: &[Option<u32>; 4]) -> Vec<String> {
    let mut lines = Vec::new();
    for (word, value) in (first..).zip(words).filter_map(|(word, value)| Some((word, (*value)?))) {
        lines.push(format!("mov.u32u32 r48.x, {value:#x}"));
        if word < FAR_CONSTS {
            lines.push(format!("stc.u32 c[{word}], r48.x, 1"));
        } else {
            lines.extend([format!("mova1.u a1.x, {word}"), "stc.u32 c[a1.x], r48.x, 1".to_owned()]);
        }
    }
    lines
}

/// Brings the slice's result to the output's register, as a whole word.
fn output(slice: &Slice) -> Option<String> {
    let execution = &slice.mended.record.executions[slice.mended.ties[slice.result()]?.execution];
    Some(match slice.mended.flow.writes[slice.result()].location {
        Location::Register(name) if name.reg.is_predicate() => {
            format!("mov.u32u32 r0.x, 0\n{PAUSE}\nbr !{name}, #done\nmov.u32u32 r0.x, 1\ndone:\n(jp)nop")
        }
        Location::Register(name) if name.reg.is_address() => return None,
        Location::Register(name) if name.half && execution.is_float => format!("cov.f16f32 r0.x, {name}"),
        Location::Register(name) if name.half => format!("cov.u16u32 r0.x, {name}"),
        location => format!("mov.u32u32 r0.x, {location}"),
    })
}
