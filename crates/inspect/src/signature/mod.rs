//! The types and names of what a shader reads and writes.
//!
//! A declaration is believed where there is one. Else the type follows from how the loaded value is used, or how the
//! stored one is made. The bits of a word are never looked at.

mod clues;
mod memory;
mod slots;
pub(crate) mod sysvals;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use launch::{Alias, Descriptor, Inputs, Names, ResourceKind, Stage};
use nir::{Bound, Declaration, Members, Modes, Types};
use serde::{Deserialize, Serialize};
use workbench::Runner;

use crate::WordType;
use clues::{Clues, ValueClues};
use memory::{Accesses, AllAccesses};
pub(crate) use slots::{LETTERS, Slots};

/// What the shader calls a word, which may be nothing, and its type.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Meaning {
    pub name: String,
    pub ty: WordType,
}

/// When a word of a buffer is looked at, since a run may store another type than it loads.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Moment {
    Before,
    After,
}

pub struct Signature {
    pub(crate) stage: Stage,
    pub(crate) inputs: Slots,
    pub(crate) outputs: Slots,
    /// Those that the shader reads.
    pub(crate) sysvals: BTreeSet<&'static str>,
    /// Those under which inputs are written out.
    pub(crate) names: Names,
    types: Types,
    declarations: Vec<Declaration>,
    accesses: AllAccesses,
    /// From the shader's names for resources to those of the inputs.
    aliases: Vec<Alias>,
}

/// The meanings of the words of one buffer.
pub(crate) struct Block<'a> {
    declarations: Vec<&'a Declaration>,
    members: Members<'a>,
    accesses: Accesses,
}

impl Signature {
    pub fn of(runner: &Runner) -> Signature {
        let parts = runner.parts();
        let mut signature = Signature {
            stage: parts.emulator.interface().driver.stage,
            inputs: Slots::default(),
            outputs: Slots::default(),
            sysvals: BTreeSet::new(),
            names: runner.written_names(),
            types: Types::default(),
            declarations: Vec::new(),
            accesses: AllAccesses::new(),
            aliases: Vec::new(),
        };
        let Some(nir) = runner.nir() else {
            return Signature { outputs: Slots::written_by(parts), ..signature };
        };
        let func = nir.lowered.entry();
        let values = ValueClues::of(func);
        let read = func.values().filter_map(|value| sysvals::read_by(func[value].as_intrinsic()?.op()));
        signature.sysvals.extend(read.map(|sysval| sysval.name));
        signature.sysvals.extend((nir.clip_planes != 0).then_some(sysvals::CLIP_PLANES));
        nir.placement.bindings.redirect(&mut signature.aliases, parts.inputs);
        Signature {
            inputs: Slots::of_nir(nir.pasted, nir.lowered, &values, Modes::SHADER_IN),
            outputs: Slots::of_nir(nir.pasted, nir.lowered, &values, Modes::SHADER_OUT),
            types: nir.placement.types(nir.pasted).clone(),
            declarations: nir.placement.declarations(nir.pasted),
            accesses: memory::accesses(func, nir.driver, &values),
            ..signature
        }
    }

    /// Whether the shader means this resource of the inputs by a name of its own.
    fn means(&self, bound: Bound, kind: ResourceKind, given: Descriptor) -> bool {
        let Bound::Resource(own_kind, name) = bound else { return false };
        let alias = self.aliases.iter().find(|alias| (alias.kind, alias.name) == (own_kind, name));
        own_kind == kind && given.answers_to(alias.map_or(name, |alias| alias.target))
    }

    /// What the shader calls a resource of the inputs.
    pub(crate) fn resource_name(&self, kind: ResourceKind, given: Descriptor) -> String {
        let declared = self.declarations.iter().find(|it| it.is_whole && self.means(it.bound, kind, given));
        declared.map(|it| it.name.clone()).unwrap_or_default()
    }

    /// By its place among the inputs. One that the shader never names can only be reached through a pointer.
    pub(crate) fn buffer(&self, inputs: &Inputs, place: usize) -> Block<'_> {
        let (kind, given) = (inputs.buffers[place].kind, inputs.buffers[place].descriptor());
        let is_meant = |bound| self.means(bound, kind, given);
        let is_named = self.accesses.keys().flatten().any(|&bound| is_meant(bound));
        self.block(|bound| bound.map_or(!is_named, is_meant))
    }

    pub(crate) fn push_constants(&self) -> Block<'_> {
        self.block(|bound| bound == Some(Bound::PushConstants))
    }

    fn block(&self, is_meant: impl Fn(Option<Bound>) -> bool) -> Block<'_> {
        let mut accesses = Accesses::default();
        self.accesses
            .iter()
            .filter(|&(&bound, _)| is_meant(bound))
            .for_each(|(_, more)| accesses.merge(more));
        let declarations = self.declarations.iter().filter(|it| is_meant(Some(it.bound))).collect();
        Block { declarations, members: Members::new(&self.types), accesses }
    }
}

impl Block<'_> {
    /// Several blocks may be declared over one buffer. Where they disagree, the accesses decide.
    pub fn meaning(&mut self, word: usize, moment: Moment) -> Meaning {
        let (mut name, mut declared) = (None, Clues::empty());
        for declaration in &self.declarations {
            if let Some((path, ty)) = self.members.at(declaration, (word as u32).saturating_mul(4)) {
                name.get_or_insert(path);
                declared |= Clues::of(ty.base).in_memory(ty.bits);
            }
        }
        let ty = match declared.word_type() {
            WordType::Unknown => self.accesses.clues(word, moment).word_type(),
            ty => ty,
        };
        Meaning { name: name.unwrap_or_default(), ty }
    }
}
