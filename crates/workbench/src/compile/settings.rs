//! The variant key and the debug flags: their tables, and reading them for the back end.

use backend::{DebugFlags, Key};
use isa::Gpu;
use launch::Stage;
use nir::passes::GivenRules;
use serde::{Deserialize, Serialize};

use crate::shader::Loaded;
use crate::{Effort, Error, ErrorKind, Options, Result};

/// A field of the variant key, or a debug flag.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Setting {
    /// One name, or one for each texture.
    pub names: Vec<String>,
    pub doc: String,
    /// The largest value; 1 for a switch.
    pub most: u32,
    /// Why it cannot change the code for this GPU and stage.
    pub idle_because: Option<String>,
}

type Capability = fn(&Gpu) -> bool;

const DEBUG_FLAGS: [(&str, DebugFlags, Capability, &str); 8] = [
    ("nopreamble", DebugFlags::NO_PREAMBLE, |gpu| gpu.has_preamble, "Computes nothing in the preamble."),
    (
        "nouboopt",
        DebugFlags::NO_UBO_OPT,
        |_| true,
        "Reads UBOs from memory, not from copies in the const file.",
    ),
    ("nofp16", DebugFlags::NO_FP16, |gpu| gpu.has_16bit_alu, "Does 16-bit arithmetic at 32 bits."),
    ("spillall", DebugFlags::SPILL_ALL, |gpu| gpu.has_private_memory, "Keeps every value in private memory."),
    ("fullsync", DebugFlags::FULL_SYNC, |_| true, "Waits for all outstanding work before each instruction."),
    ("fullnop", DebugFlags::FULL_NOP, |_| true, "Leaves the longest delay before each instruction."),
    ("expandrpt", DebugFlags::EXPAND_RPT, |_| true, "Writes out each repetition, in place of (rptN)."),
    (
        "nosched",
        DebugFlags::NO_SCHEDULE,
        |_| true,
        "Leaves each block in the order that it was written in. Mesa has no such flag.",
    ),
];

fn idle_on(gpu: Option<&Gpu>, applies_to: Capability) -> Option<String> {
    let gpu = gpu.filter(|gpu| !applies_to(gpu))?;
    let others: Vec<_> = Gpu::ALL.iter().filter(|gpu| applies_to(gpu)).map(|gpu| gpu.name).collect();
    Some(match others[..] {
        [] => "it changes the code on no GPU, as in Mesa".to_owned(),
        [only] => format!("it matters on {only}, not on {}", gpu.name),
        [first, .., last] => format!("it matters on {first} to {last}, not on {}", gpu.name),
    })
}

/// The fields of the variant key. `stage` is as in [`Compiled::stage`](crate::Compiled::stage).
pub fn key_fields(options: &Options, stage: Option<&str>) -> Vec<Setting> {
    let stage = Stage::ALL.into_iter().find(|known| Some(known.name()) == stage);
    let describe = |field: &backend::KeyField| Setting {
        names: match field.count {
            1 => vec![field.name.to_owned()],
            count => (0..count).map(|index| format!("{}.{index}", field.name)).collect(),
        },
        doc: field.doc.to_owned(),
        most: field.most,
        idle_because: idle_on(options.gpu().ok(), field.applies_to).or_else(|| {
            stage
                .filter(|stage| !field.stages.contains(stage))
                .map(|stage| format!("it does not concern {stage} shaders"))
        }),
    };
    Key::FIELDS.iter().map(describe).collect()
}

pub fn debug_flags(options: &Options) -> Vec<Setting> {
    let describe = |&(name, _, applies_to, doc): &(&str, _, _, &str)| Setting {
        names: vec![name.to_owned()],
        doc: doc.to_owned(),
        most: 1,
        idle_because: idle_on(options.gpu().ok(), applies_to),
    };
    DEBUG_FLAGS.iter().map(describe).collect()
}

fn unknown<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Error {
    Error::new(
        ErrorKind::Options,
        format!("unknown {what} `{name}`: choose from {}", known.collect::<Vec<_>>().join(", ")),
    )
}

impl Options {
    pub(crate) fn variant_key(&self) -> Result<Key> {
        let mut key = Key::default();
        for (name, &value) in &self.key {
            key.set(name, value).map_err(|cause| Error::new(ErrorKind::Options, cause))?;
        }
        Ok(key)
    }

    pub(crate) fn given_rules(&self) -> Result<Option<GivenRules>> {
        let read = |text: &String| {
            GivenRules::read(text)
                .map_err(|fault| Error::new(ErrorKind::Options, fault.cause).at(text, fault.line, 1))
        };
        self.rules.as_ref().map(read).transpose()
    }

    pub(crate) fn for_front_end(&self) -> Result<backend::Options> {
        Ok(backend::Options {
            #[cfg(test)]
            sabotage: self.sabotage,
            ..backend::Options::new(self.gpu()?)
        })
    }

    pub(crate) fn for_backend(&self, loaded: &Loaded) -> Result<backend::Options> {
        let mut options = self.for_front_end()?;
        options.key = self.variant_key()?;
        for name in &self.debug {
            let flag = DEBUG_FLAGS.iter().find(|flag| flag.0 == name);
            options.debug |=
                flag.ok_or_else(|| unknown("debug flag", name, DEBUG_FLAGS.iter().map(|flag| flag.0)))?.1;
        }
        let optional = || backend::passes().filter(|pass| pass.optional).map(|pass| pass.name);
        options.skip = self.skip.iter().map(|name| super::present_name(name).to_owned()).collect();
        if let Some(name) = options.skip.iter().find(|&name| !optional().any(|known| known == name)) {
            return Err(unknown("optional pass", name, optional()));
        }
        options.effort =
            if self.effort == Effort::Best { backend::Effort::Best } else { backend::Effort::Fast };
        if self.max_regs == Some(0) {
            return Err(Error::new(ErrorKind::Options, "the limit on registers must be at least 1"));
        }
        (options.most_registers, options.orders) = (self.max_regs, self.orders.clone());
        options.rules = self.given_rules()?.map(Into::into);
        let facts = self.facts()?;
        options.facts = backend::Facts {
            variant: facts.variant,
            constant_data: facts.constant_data.unwrap_or_default(),
            is_final: loaded.is_final,
            layout: loaded
                .listing
                .as_ref()
                .filter(|_| loaded.is_final)
                .and_then(|listing| listing.layout(options.gpu)),
            ..backend::Facts::default()
        };
        Ok(options)
    }
}
