//! Inputs as JSON for people to edit: laid out in lines, and each word spelt as its type.

use launch::{Buffer, Inputs, NamedWords, Slot, SysVals, Texture, Varying};
use serde::Serialize;

use super::{Axis, List, Typed, texel_type};
use crate::WordType;
use crate::signature::{Moment, sysvals};

const WORDS_IN_LINE: usize = 8;

impl Typed<'_> {
    /// Reads back as the same inputs.
    pub fn json(self) -> String {
        let Inputs {
            buffers,
            textures,
            images,
            push_constants,
            attributes,
            varyings,
            vertices,
            sysvals,
            workgroups,
            more_quads,
        } = self.inputs;
        let names = &self.signature.names;
        // A variable may have fewer components than its slot.
        let of_slot = |slot: Slot, list: List| self.part(&list, &Vec::from_iter(0..names.key(slot).1 as u32));
        let varying = |(&slot, varying): (_, &Varying)| {
            let [value, ddx, ddy] =
                [List::Varying(slot), List::Slope(slot, Axis::X), List::Slope(slot, Axis::Y)]
                    .map(|list| of_slot(slot, list));
            let is_constant = *varying == Varying::constant(varying.value.0);
            entry(
                names.key(slot).0,
                if is_constant {
                    value
                } else {
                    group("{}", [entry("value", value), entry("ddx", ddx), entry("ddy", ddy)])
                },
            )
        };
        let attribute = |&slot| entry(names.key(slot).0, of_slot(slot, List::Attribute(slot)));
        let vertex = |vertex: usize| {
            group(
                "{}",
                vertices[vertex]
                    .keys()
                    .map(|&slot| entry(names.key(slot).0, of_slot(slot, List::OfVertex(vertex, slot)))),
            )
        };
        let buffer = |(place, buffer): (_, &Buffer)| {
            with_data(
                &Buffer { data: Vec::new(), name: buffer.name.clone(), ..*buffer },
                &self.list(&List::Buffer(place)),
            )
        };
        let texture = |texture: &Texture| {
            with_data(
                &Texture { data: Vec::new(), name: texture.name.clone(), ..*texture },
                &words(&texture.data, |_| texel_type(texture)),
            )
        };
        let sysval = |(name, given)| {
            entry(name, words(given, |_| sysvals::named(name).map(|it| it.ty).unwrap_or_default()))
        };
        let loose =
            buffers.iter().position(Buffer::holds_loose_uniforms).filter(|_| !names.uniforms.is_empty());
        let uniform = |NamedWords { name, places }: &NamedWords<u32>| {
            Some(entry(name, self.part(&List::Buffer(loose?), places)))
        };
        let blocks = buffers.iter().enumerate().filter(|&(place, _)| Some(place) != loose);
        let fields = [
            ("uniforms", group("{}", names.uniforms.iter().filter_map(uniform))),
            ("varyings", group("{}", varyings.iter().map(varying))),
            ("attributes", group("{}", attributes.keys().map(attribute))),
            ("vertices", group("[]", (0..vertices.len()).map(vertex))),
            ("sysvals", group("{}", sysvals.iter().map(sysval))),
            ("workgroups", if *workgroups == [1; 3] { "[]".to_owned() } else { format!("{workgroups:?}") }),
            ("more_quads", format!("{more_quads:?}")),
            (
                "push_constants",
                if push_constants.is_empty() { "[]".to_owned() } else { self.list(&List::PushConstants) },
            ),
            ("buffers", group("[]", blocks.map(buffer))),
            ("textures", group("[]", textures.iter().map(texture))),
            ("images", group("[]", images.iter().map(texture))),
        ];
        let given = fields.into_iter().filter(|(_, value)| !["[]", "{}"].contains(&value.as_str()));
        group("{}", given.map(|(name, value)| entry(name, value))) + "\n"
    }

    /// The words at these places of a list, as far as it has them.
    fn part(self, list: &List, places: &[u32]) -> String {
        let (all, mut meanings) = (self.words(list), self.meanings(list, Moment::Before));
        let picked = Vec::from_iter(places.iter().map_while(|&place| all.get(place as usize).copied()));
        words(&picked, |index| meanings(places[index] as usize).ty)
    }

    fn list(self, list: &List) -> String {
        let mut meanings = self.meanings(list, Moment::Before);
        words(&self.words(list), |index| meanings(index).ty)
    }
}

fn entry(name: impl ToString, value: String) -> String {
    format!("{}: {value}", serde_json::Value::from(name.to_string()))
}

/// Items on lines of their own, between two brackets.
fn group(brackets: &str, items: impl IntoIterator<Item = String>) -> String {
    let (open, close) = brackets.split_at(1);
    match Vec::from_iter(items).join(",\n") {
        lines if lines.is_empty() => brackets.to_owned(),
        lines => format!("{open}\n {}\n{close}", lines.replace('\n', "\n ")),
    }
}

/// `settings` is a resource without its words.
fn with_data(settings: &impl Serialize, data: &str) -> String {
    let json = serde_json::to_string(settings).unwrap_or_default();
    json.replace(',', ", ").replace(':', ": ").replace(r#""data": []"#, &entry("data", data.to_owned()))
}

fn words(words: &[u32], mut type_of: impl FnMut(usize) -> WordType) -> String {
    let mut lines = words.chunks(WORDS_IN_LINE).zip((0..).step_by(WORDS_IN_LINE)).map(|(line, first)| {
        Vec::from_iter(line.iter().zip(first..).map(|(&word, index)| spell(word, type_of(index)))).join(", ")
    });
    if words.len() > WORDS_IN_LINE {
        group("[]", lines)
    } else {
        format!("[{}]", lines.next().unwrap_or_default())
    }
}

/// Hex stands in where JSON has no other way to give these very bits.
fn spell(word: u32, ty: WordType) -> String {
    let float = f32::from_bits(word);
    match ty {
        WordType::Float if float.is_finite() => ty.show(word),
        WordType::Float if float.is_infinite() => format!(r#""{float}""#),
        WordType::Float if word == 0x7fc0_0000 => r#""nan""#.to_owned(),
        WordType::Int | WordType::Uint => ty.show(word),
        WordType::Integer if word < 0x8000_0000 => ty.show(word),
        _ if word < 10 => word.to_string(),
        _ => format!(r#""{word:#010x}""#),
    }
}

/// What is valid in inputs, but cannot be what was meant, each with its line of `json`.
pub fn warnings(json: &str, given: &SysVals) -> Vec<(u32, String)> {
    let unknown = given.iter().filter(|(name, _)| sysvals::named(name).is_none());
    let warning = |(name, _): (&str, _)| {
        let line = json.find(&format!("{name}\"")).map_or(0, |at| json[..at].matches('\n').count() + 1);
        let suggestion = nir::suggestion(name, sysvals::ALL.iter().map(|sysval| sysval.name));
        let name = workbench::printable(&String::from_iter(name.chars().take(60)));
        (line as u32, format!("`{name}` is no system value that can be given, so it is ignored{suggestion}"))
    };
    unknown.take(20).map(warning).collect()
}
