//! The parts of an instruction that are written as `name=value`.

use bitflags::Flags;
use isa::{IndexMode, Type};

use crate::ir::Inst;

struct Attribute {
    name: &'static str,
    get: fn(&Inst) -> String,
    set: fn(&mut Inst, &str) -> Option<()>,
}

macro_rules! attribute {
    ($name:literal, $($field:ident).+) => {
        attribute!($name, $($field).+, |number| format!("{number}"), |text: &str| text.parse().ok())
    };
    ($name:literal, $($field:ident).+, $print:expr, $parse:expr) => {
        Attribute {
            name: $name,
            get: |inst| $print(inst.$($field).+),
            set: |inst, text| $parse(text).map(|value| inst.$($field).+ = value),
        }
    };
}

const ATTRIBUTES: &[Attribute] = &[
    attribute!("type", fields.ty, |ty: Type| ty.name().to_owned(), Type::from_name),
    attribute!("options", fields.options, names_of, from_names),
    attribute!("flags", flags, names_of, from_names),
    attribute!("index", fields.index_mode, |mode: IndexMode| mode.name().to_owned(), IndexMode::from_name),
    attribute!("set", fields.base, |set: Option<u8>| format!("{set:?}"), |text: &str| text
        .parse()
        .ok()
        .map(Some)),
    attribute!("sampler", fields.sampler),
    attribute!("texture", fields.texture),
    attribute!("offset", fields.offset),
    attribute!("to", fields.const_dst),
    attribute!("count", fields.count),
    attribute!("dims", fields.dims),
    attribute!("shift", fields.shift),
    attribute!("wrmask", fields.wrmask),
    attribute!("reads", effect.reads, names_of, from_names),
    attribute!("writes", effect.writes, names_of, from_names),
];

fn names_of<F: Flags>(flags: F) -> String {
    flags.iter_names().map(|(name, _)| name.to_ascii_lowercase()).collect::<Vec<_>>().join("+")
}

fn from_names<F: Flags>(text: &str) -> Option<F> {
    let add = |flags: F, name: &str| Some(flags.union(F::from_name(&name.to_ascii_uppercase())?));
    text.split_terminator('+').try_fold(F::empty(), add)
}

/// The attributes that would make `inst` of `other`.
pub fn differences(inst: &Inst, other: &Inst) -> Vec<String> {
    let differing = ATTRIBUTES.iter().filter(|attribute| (attribute.get)(inst) != (attribute.get)(other));
    differing.map(|attribute| format!("{}={}", attribute.name, (attribute.get)(inst))).collect()
}

pub fn set(inst: &mut Inst, name: &str, value: &str) -> Option<()> {
    (ATTRIBUTES.iter().find(|attribute| attribute.name == name)?.set)(inst, value)
}
