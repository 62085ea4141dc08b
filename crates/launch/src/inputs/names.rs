//! What a shader's source calls the slots, uniforms and resources that a run knows by number.

use std::collections::BTreeMap;

use crate::{Descriptor, Outputs, ResourceKind, ResourceName, Slot};

#[derive(Clone, Debug, Default)]
pub struct Names {
    /// Whether inputs may name what the shader does not use, as they do once a line of it is deleted.
    pub is_open: bool,
    /// Each place is a slot and a component.
    pub inputs: Vec<NamedWords<(Slot, u8)>>,
    pub outputs: Vec<NamedWords<(Slot, u8)>>,
    /// GL's loose uniforms. Each place is a word of UBO 0.
    pub uniforms: Vec<NamedWords<u32>>,
    /// What such a word is when its uniform is not given, if not 0.
    pub uniform_defaults: BTreeMap<u32, u32>,
    pub resources: Vec<NamedResource>,
}

#[derive(Clone, Debug)]
pub struct NamedWords<Place> {
    pub name: String,
    pub places: Vec<Place>,
}

#[derive(Clone, Debug)]
pub struct NamedResource {
    pub kind: ResourceKind,
    /// A block goes by the name of its variable, and by that of its type.
    pub names: Vec<String>,
    /// What the compiled code calls it. Under Vulkan, this has the API's set.
    pub own: ResourceName,
    pub binding: u32,
    pub element: Option<u32>,
}

impl NamedResource {
    pub(super) fn is_bound_as(&self, given: Descriptor) -> bool {
        given.binding == Some(self.binding)
            && given.element.unwrap_or(0) == self.element.unwrap_or(0)
            && self.own.set.is_none_or(|set| set == given.name.set.unwrap_or(0))
    }
}

impl Names {
    /// The key of an input in JSON, and how many of its words count: its variable's name, if that has the slot to itself.
    pub fn key(&self, slot: Slot) -> (String, usize) {
        let is_within = |named: &&NamedWords<(Slot, u8)>| named.places.iter().all(|place| place.0 == slot);
        match Vec::from_iter(self.inputs.iter().filter(is_within))[..] {
            [only] if only.places.first() == Some(&(slot, 0)) => (only.name.clone(), only.places.len()),
            _ => (slot.to_string(), 4),
        }
    }

    /// The shader's resource that one of the inputs stands for.
    pub fn resource(&self, kind: ResourceKind, given: Descriptor) -> Option<&NamedResource> {
        let is_it = |own: &&NamedResource| {
            if given.binding.is_some() { own.is_bound_as(given) } else { own.own == given.name }
        };
        self.resources.iter().filter(|own| own.kind == kind).find(is_it)
    }

    /// The outputs that were written, by their variables' names.
    pub fn named_outputs(&self, outputs: &Outputs) -> BTreeMap<String, Vec<Option<u32>>> {
        let word = |&(slot, component): &(Slot, u8)| outputs.get(&slot)?[usize::from(component)];
        let all = self
            .outputs
            .iter()
            .map(|named| (named.name.clone(), Vec::from_iter(named.places.iter().map(word))));
        all.filter(|(_, words)| words.iter().any(Option::is_some)).collect()
    }
}
