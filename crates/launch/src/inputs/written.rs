//! Inputs as JSON has them, where things may go by the names in a shader's source.

use std::collections::BTreeMap;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

use super::varying::{InputWords, WrittenVarying};
use super::words::{self, Words};
use super::{
    Buffer, Descriptor, Inputs, InputsError, MAX_RESOURCES, MAX_WORDS, Names, SysVals, Varying, Vec4,
};
use crate::{ResourceKind, ResourceName, Slot, Texture};

const MAX_JSON_BYTES: usize = 64 << 20;
const MAX_WORKGROUPS: u32 = 65535;
/// No shader has a resource here, so those that it does not use are put from here on.
const UNUSED_INDEX: u32 = 1 << 16;

#[derive(Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WrittenInputs {
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    uniforms: BTreeMap<String, Words<MAX_WORDS>>,
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "resource_list")]
    buffers: Vec<Buffer>,
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "resource_list")]
    pub textures: Vec<Texture>,
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "resource_list")]
    images: Vec<Texture>,
    #[serde(skip_serializing_if = "Vec::is_empty", with = "words")]
    push_constants: Vec<u32>,
    #[serde(skip_serializing_if = "Keyed::is_empty")]
    attributes: Keyed<InputWords>,
    #[serde(skip_serializing_if = "Keyed::is_empty")]
    varyings: Keyed<WrittenVarying>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    vertices: Vec<Keyed<InputWords>>,
    #[serde(skip_serializing_if = "SysVals::is_empty")]
    pub sysvals: SysVals,
    #[serde(skip_serializing_if = "is_one_workgroup", deserialize_with = "workgroup_counts")]
    workgroups: [u32; 3],
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "resource_list")]
    more_quads: Vec<[u16; 2]>,
}

/// By the name of a slot or of a variable.
type Keyed<T> = BTreeMap<String, T>;

/// A name in the inputs that cannot be used.
#[derive(Debug)]
pub struct BadName {
    name: String,
    complaint: String,
}

impl BadName {
    pub fn placed_in(self, json: &str) -> InputsError {
        let before = &json[..json.find(&format!("\"{}\"", self.name)).unwrap_or(0)];
        let column = before.rsplit('\n').next().map_or(0, |line| line.chars().count());
        let name = String::from_iter(self.name.chars().take(60)).replace(char::is_control, "\u{fffd}");
        let message = format!("`{name}` {}", self.complaint);
        InputsError { line: before.matches('\n').count() as u32 + 1, column: column as u32 + 1, message }
    }
}

impl Default for WrittenInputs {
    fn default() -> Self {
        WrittenInputs::of(&Inputs::default(), &Names::default())
    }
}

impl WrittenInputs {
    pub fn from_json(text: &str) -> Result<WrittenInputs, InputsError> {
        if text.len() > MAX_JSON_BYTES {
            let message = format!("the inputs are larger than the limit of {} MB", MAX_JSON_BYTES >> 20);
            return Err(InputsError { line: 1, column: 1, message });
        }
        Ok(serde_json::from_str(&text.trim_start_matches('\u{feff}').replace('\u{a0}', " "))?)
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    /// The inputs by these names, so that they still fit when an edit of the shader moves things.
    pub fn of(inputs: &Inputs, names: &Names) -> WrittenInputs {
        let keyed = |slots: &BTreeMap<Slot, Vec4>| {
            let entry = |(&slot, words): (_, &Vec4)| {
                let (key, count) = names.key(slot);
                (key, Words(words.0[..count].to_vec()))
            };
            slots.iter().map(entry).collect()
        };
        let varying = |(&slot, Varying { value, ddx, ddy }): (_, &Varying)| {
            let (key, count) = names.key(slot);
            (
                key,
                WrittenVarying {
                    value: Words(value.0[..count].to_vec()),
                    ddx: ddx[..count].to_vec(),
                    ddy: ddy[..count].to_vec(),
                },
            )
        };
        let is_named = |buffer: &&Buffer| buffer.holds_loose_uniforms() && !names.uniforms.is_empty();
        let block = inputs.buffers.iter().find(is_named).map_or(&[][..], |block| &block.data);
        let uniforms = names.uniforms.iter().filter_map(|uniform| {
            let words =
                Vec::from_iter(uniform.places.iter().map_while(|&place| block.get(place as usize).copied()));
            (!words.is_empty()).then(|| (uniform.name.clone(), Words(words)))
        });
        WrittenInputs {
            uniforms: uniforms.collect(),
            buffers: inputs.buffers.iter().filter(|buffer| !is_named(buffer)).cloned().collect(),
            textures: inputs.textures.clone(),
            images: inputs.images.clone(),
            push_constants: inputs.push_constants.clone(),
            attributes: keyed(&inputs.attributes),
            varyings: inputs.varyings.iter().map(varying).collect(),
            vertices: inputs.vertices.iter().map(keyed).collect(),
            sysvals: inputs.sysvals.clone(),
            workgroups: inputs.workgroups,
            more_quads: inputs.more_quads.clone(),
        }
    }

    /// The inputs for a shader that has these names, and the names that it has no use for.
    pub fn bind(self, names: &Names) -> Result<(Inputs, Vec<String>), BadName> {
        let mut binder = Binder { names, unused: Vec::new() };
        let mut inputs = Inputs {
            attributes: binder.vectors(&self.attributes)?,
            varyings: binder.varyings(&self.varyings)?,
            vertices: self.vertices.iter().map(|vertex| binder.vectors(vertex)).collect::<Result<_, _>>()?,
            buffers: self.buffers,
            textures: self.textures,
            images: self.images,
            push_constants: self.push_constants,
            sysvals: self.sysvals,
            workgroups: self.workgroups,
            more_quads: self.more_quads,
        };
        for kind in [ResourceKind::Ubo, ResourceKind::Ssbo, ResourceKind::Texture, ResourceKind::Image] {
            let mut handles = inputs.handles(kind);
            handles.iter_mut().try_for_each(|handle| binder.resource(kind, handle))?;
            tell_apart(handles.into_iter().map(|handle| (handle.descriptor(), handle.index)).collect());
        }
        binder.uniforms(&self.uniforms, &mut inputs.buffers)?;
        Ok((inputs, binder.unused))
    }
}

/// The fields by which a buffer, texture or image is found.
struct Handle<'a> {
    name: &'a mut Option<String>,
    index: &'a mut u32,
    set: &'a mut Option<u32>,
    binding: &'a mut Option<u32>,
    element: &'a mut Option<u32>,
    slots: Option<u32>,
}

impl Handle<'_> {
    fn descriptor(&self) -> Descriptor {
        let name = ResourceName { set: *self.set, index: *self.index };
        Descriptor { name, slots: self.slots.unwrap_or(1), binding: *self.binding, element: *self.element }
    }
}

impl Inputs {
    fn handles(&mut self, kind: ResourceKind) -> Vec<Handle<'_>> {
        let textures = match kind {
            ResourceKind::Texture => &mut self.textures[..],
            ResourceKind::Image => &mut self.images[..],
            ResourceKind::Ubo | ResourceKind::Ssbo => &mut [],
        };
        let textures =
            textures.iter_mut().map(|Texture { name, index, set, binding, element, slots, .. }| Handle {
                name,
                index,
                set,
                binding,
                element,
                slots: *slots,
            });
        let buffers = self.buffers.iter_mut().filter(|buffer| buffer.kind == kind);
        let buffers = buffers.map(|Buffer { name, index, set, binding, element, slots, .. }| Handle {
            name,
            index,
            set,
            binding,
            element,
            slots: *slots,
        });
        buffers.chain(textures).collect()
    }

    /// Notes on each resource that goes by the code's own number what the source calls it.
    pub fn label_resources(&mut self, names: &Names) {
        for own in &names.resources {
            for handle in
                self.handles(own.kind).into_iter().filter(|handle| handle.descriptor().answers_to(own.own))
            {
                *handle.name = own.names.first().cloned();
                if own.own.set.is_some() {
                    (*handle.binding, *handle.element) = (Some(own.binding), own.element);
                }
            }
        }
    }
}

impl Buffer {
    /// Under GL, that is.
    pub fn holds_loose_uniforms(&self) -> bool {
        self.kind == ResourceKind::Ubo
            && self.descriptor().name == ResourceName::slot(0)
            && self.binding.is_none()
    }
}

struct Binder<'a> {
    names: &'a Names,
    unused: Vec<String>,
}

impl Binder<'_> {
    fn unknown(&mut self, name: &str, complaint: &str) -> Result<(), BadName> {
        let is_misspelt_slot = name.starts_with("VERT_ATTRIB_") || name.starts_with("VARYING_SLOT_");
        if !self.names.is_open || is_misspelt_slot {
            return Err(BadName { name: name.to_owned(), complaint: complaint.to_owned() });
        }
        self.unused.push(name.to_owned());
        Ok(())
    }

    /// The slot and component of each word of an input. A vector's spare words are dropped.
    fn places(&mut self, key: &str, words: usize) -> Result<Vec<(Slot, u8)>, BadName> {
        let named =
            self.names.inputs.iter().find(|named| named.name == key).map(|named| named.places.clone());
        let Some(places) =
            named.or_else(|| Slot::from_name(key).map(|slot| (0..4).map(|at| (slot, at)).collect()))
        else {
            let complaint = "is not the name of a slot, such as VERT_ATTRIB_GENERIC0 or VARYING_SLOT_VAR0";
            return self.unknown(key, complaint).map(|()| Vec::new());
        };
        check_length(key, words, places.len().max(4)).map(|()| places)
    }

    fn vectors(&mut self, written: &Keyed<InputWords>) -> Result<BTreeMap<Slot, Vec4>, BadName> {
        let mut slots = BTreeMap::<Slot, Vec4>::new();
        for (key, Words(words)) in written {
            for (at, (slot, component)) in self.places(key, words.len())?.into_iter().enumerate() {
                slots.entry(slot).or_default().0[usize::from(component)] =
                    words.get(at).copied().unwrap_or(0);
            }
        }
        Ok(slots)
    }

    fn varyings(&mut self, written: &Keyed<WrittenVarying>) -> Result<BTreeMap<Slot, Varying>, BadName> {
        let mut slots = BTreeMap::<Slot, Varying>::new();
        for (key, WrittenVarying { value: Words(words), ddx, ddy }) in written {
            for (at, (slot, component)) in
                self.places(key, words.len().max(ddx.len()).max(ddy.len()))?.into_iter().enumerate()
            {
                let (varying, component) = (slots.entry(slot).or_default(), usize::from(component));
                varying.value.0[component] = words.get(at).copied().unwrap_or(0);
                [varying.ddx[component], varying.ddy[component]] =
                    [ddx, ddy].map(|slopes| slopes.get(at).copied().unwrap_or(0.0));
            }
        }
        Ok(slots)
    }

    /// A resource is found by its name, or else by its binding. Vulkan's then keep a binding, and GL's get their slot.
    fn resource(&mut self, kind: ResourceKind, handle: &mut Handle) -> Result<(), BadName> {
        let candidates = || self.names.resources.iter().filter(|own| own.kind == kind);
        let by_name = handle.name.as_ref().and_then(|name| candidates().find(|own| own.names.contains(name)));
        match by_name.or_else(|| candidates().find(|own| own.is_bound_as(handle.descriptor()))) {
            Some(own) if own.own.set.is_some() => {
                (*handle.set, *handle.binding, *handle.element) =
                    (own.own.set, Some(own.binding), own.element)
            }
            Some(own) => {
                (*handle.index, *handle.set, *handle.binding, *handle.element) =
                    (own.own.index, None, None, None)
            }
            None => {
                if let Some(name) = handle.name.as_ref().filter(|_| handle.binding.is_none()) {
                    self.unknown(name, &format!("is not the name of a {kind} of the shader"))?;
                    *handle.index = UNUSED_INDEX + self.unused.len() as u32;
                }
            }
        }
        Ok(())
    }

    /// Puts the loose uniforms into UBO 0, which is added after the other buffers unless it is given.
    fn uniforms(
        &mut self,
        written: &BTreeMap<String, Words<MAX_WORDS>>,
        buffers: &mut Vec<Buffer>,
    ) -> Result<(), BadName> {
        let places = self.names.uniforms.iter().flat_map(|uniform| &uniform.places);
        let length = places.max().map_or(0, |&last| (last as usize + 1).min(MAX_WORDS));
        if length > 0 && !buffers.iter().any(Buffer::holds_loose_uniforms) {
            let default = |place| self.names.uniform_defaults.get(&place).copied().unwrap_or(0);
            buffers.push(Buffer::new(
                ResourceKind::Ubo,
                ResourceName::slot(0),
                (0..length as u32).map(default).collect(),
            ));
        }
        let mut block = buffers.iter_mut().find(|buffer| buffer.holds_loose_uniforms());
        for (name, Words(words)) in written {
            let uniform = self.names.uniforms.iter().find(|uniform| uniform.name == *name);
            let Some((uniform, block)) = uniform.zip(block.as_mut()) else {
                self.unknown(name, "is not the name of a loose uniform of the shader")?;
                continue;
            };
            check_length(name, words.len(), uniform.places.len())?;
            block.data.resize(block.data.len().max(length), 0);
            for (&place, &word) in uniform.places.iter().zip(words) {
                block.data.get_mut(place as usize).into_iter().for_each(|old| *old = word);
            }
        }
        Ok(())
    }
}

fn check_length(name: &str, given: usize, most: usize) -> Result<(), BadName> {
    let complaint = || format!("may hold at most {most} words, but has {given}");
    if given <= most { Ok(()) } else { Err(BadName { name: name.to_owned(), complaint: complaint() }) }
}

/// Resources that are given by their bindings alone all have index 0. Each but the first gets a free one.
fn tell_apart(mut resources: Vec<(Descriptor, &mut u32)>) {
    for place in 0..resources.len() {
        let Descriptor { name, binding, .. } = resources[place].0;
        let is_taken =
            |name, among: &[(Descriptor, &mut u32)]| among.iter().any(|other| other.0.answers_to(name));
        if binding.is_some() && is_taken(name, &resources[..place]) {
            let ends = resources.iter().map(|(other, _)| other.name.index.saturating_add(other.slots));
            let free = ends.max().unwrap_or(0);
            (resources[place].0.name.index, *resources[place].1) = (free, free);
        }
    }
}

fn resource_list<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    let list = Vec::deserialize(deserializer)?;
    if list.len() > MAX_RESOURCES {
        return Err(D::Error::custom(format_args!("this list may hold at most {MAX_RESOURCES} entries")));
    }
    Ok(list)
}

fn workgroup_counts<'de, D: Deserializer<'de>>(deserializer: D) -> Result<[u32; 3], D::Error> {
    let counts = <[u32; 3]>::deserialize(deserializer)?;
    if counts.iter().any(|&count| count > MAX_WORKGROUPS) {
        return Err(D::Error::custom(format_args!(
            "a dispatch is at most {MAX_WORKGROUPS} workgroups each way"
        )));
    }
    Ok(counts)
}

fn is_one_workgroup(counts: &[u32; 3]) -> bool {
    *counts == [1; 3]
}
