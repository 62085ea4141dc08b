//! Which lines of the earlier forms each line of a compiled form comes from.

use std::collections::{BTreeMap, BTreeSet};

use inspect::lines::{defined_name, value_names};
use lab::Compiled;

use super::code::view_of;
use crate::views::{Form, Origin, View};

/// The operations that an instruction can take in as an operand: a modifier, a condition, a const, an input or a descriptor.
const OPERAND_LIKE: [&str; 11] =
    ["fneg", "fabs", "ineg", "iabs", "inot", "iand", "ior", "mov", "vec", "@load_", "@bindless_resource"];

/// Lines of Final NIR, each with the lines that became its operands.
pub struct Folded(BTreeMap<u32, BTreeSet<u32>>);

impl Folded {
    /// The compiler gives an instruction the origin of its operation. So `fneg`, which ends as a `(neg)` on another
    /// instruction, is the origin of none. Such a line is handed on to the lines that use its value, until one of
    /// them has an instruction. Uses follow definitions, so one sweep will do.
    pub fn of(compiled: &Compiled) -> Folded {
        /// A long chain of such lines must not take quadratic room.
        const MOST: usize = 32;
        let has_instruction =
            BTreeSet::from_iter(compiled.scheduled.lines.iter().flat_map(|line| &line.final_nir));
        let (mut handed_on, mut folded) = (BTreeMap::<&str, BTreeSet<u32>>::new(), BTreeMap::new());
        for (number, line) in (1..).zip(compiled.final_nir.text.lines()) {
            let operands = value_names(line).filter_map(|name| handed_on.get(&line[name]));
            let mut lines = BTreeSet::from_iter(operands.flatten().copied().take(MOST));
            let operation = line.split_once(" = ").map_or("", |(_, operation)| operation);
            let is_operand = OPERAND_LIKE.iter().any(|name| operation.starts_with(name))
                && !has_instruction.contains(&number);
            if let Some(name) = defined_name(line).filter(|_| is_operand) {
                lines.insert(number);
                handed_on.insert(&line[name], lines);
            } else if !lines.is_empty() {
                folded.insert(number, lines);
            }
        }
        Folded(folded)
    }
}

pub fn linked(compiled: &Compiled, form: Form, Folded(folded): &Folded) -> View {
    let (view, mut origins) = (view_of(compiled, form), vec![]);
    for (number, line) in (1..).zip(&view.lines) {
        let operands = || line.final_nir.iter().filter_map(|nir| folded.get(nir)).flatten();
        let sources_of = |&nir: &u32| {
            compiled.final_nir.lines.get(nir as usize - 1).into_iter().flat_map(|it| &it.all_source)
        };
        let mut add = |form: Form, lines: &mut dyn Iterator<Item = &u32>| {
            origins.extend(lines.map(|&origin| Origin(number, form as u8, origin)));
        };
        add(Form::Source, &mut line.all_source.iter().chain(operands().flat_map(sources_of)));
        add(Form::FinalNir, &mut line.final_nir.iter().chain(operands()));
        add(Form::Ir3, &mut line.ir3.iter());
    }
    View { text: view.text.clone().into(), origins }
}
