//! A run's inputs as tables of words, which can be changed a word at a time.

use std::rc::Rc;

use launch::{Inputs, ResourceKind, ResourceName, TexelType, Varying};

/// How many words of a list are looked at to guess its type.
const WORDS_JUDGED: usize = 32;

/// One list of numbers in the inputs.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub title: String,
    pub words: Rc<[u32]>,
    pub has_floats: bool,
}

/// What a list stands for.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// What the shader computes with: buffers, attributes and varyings.
    Data,
    Texels(TexelType),
    /// How a varying changes from one pixel to the next.
    Slope,
    /// What the driver sets up: system values and the size of a dispatch.
    Setting,
}

/// The tables, always in the same order. None, if the text is not valid inputs.
pub fn tables(json: &str) -> Vec<Table> {
    let mut tables = vec![];
    change(json, &mut |title, role, words| {
        tables.push(Table { title, has_floats: has_floats(role, words), words: Rc::from(&*words) });
    });
    tables
}

/// The inputs with one word changed. `table` counts in the order of [`tables`].
pub fn with_word(json: &str, table: usize, index: usize, word: u32) -> Option<String> {
    let mut numbers = 0..;
    change(json, &mut |_, _, words| {
        if let Some(place) = words.get_mut(index).filter(|_| numbers.start == table) {
            *place = word;
        }
        numbers.next();
    })
}

/// Fills buffers, attributes and varyings with numbers by their index, as floats where there were floats.
pub fn filled(json: &str, by_index: fn(u32) -> u32) -> Option<String> {
    change(json, &mut |_, role, words| {
        if role == Role::Data {
            let has_floats = has_floats(role, words);
            for (word, number) in words.iter_mut().zip((0..).map(by_index)) {
                *word = if has_floats { (number as f32).to_bits() } else { number };
            }
        }
    })
}

fn has_floats(role: Role, words: &[u32]) -> bool {
    match role {
        Role::Slope => true,
        Role::Texels(ty) => ty == TexelType::F32,
        Role::Data | Role::Setting => {
            words.iter().take(WORDS_JUDGED).any(|&word| workbench::word_text(word).contains('.'))
        }
    }
}

/// Takes the title, the role and the words of a list.
type Visitor<'a> = dyn FnMut(String, Role, &mut [u32]) + 'a;

/// Hands each list to `visit`, and gives the inputs as they are afterwards.
fn change(json: &str, visit: &mut Visitor) -> Option<String> {
    let mut inputs = Inputs::from_json(json).ok()?;
    for (slot, varying) in &mut inputs.varyings {
        visit_varying(slot.to_string(), varying, visit);
    }
    for (slot, value) in &mut inputs.attributes {
        visit(slot.to_string(), Role::Data, &mut value.0);
    }
    for (vertex, slots) in inputs.vertices.iter_mut().enumerate() {
        for (slot, value) in slots {
            visit(format!("vertex {vertex} {slot}"), Role::Data, &mut value.0);
        }
    }
    for buffer in &mut inputs.buffers {
        let kind = if buffer.kind == ResourceKind::Ubo { "ubo" } else { "ssbo" };
        visit(resource_title(kind, buffer.descriptor().name), Role::Data, &mut buffer.data);
    }
    if !inputs.push_constants.is_empty() {
        visit("push_constants".to_owned(), Role::Data, &mut inputs.push_constants);
    }
    for (kind, textures) in [("image", &mut inputs.images), ("texture", &mut inputs.textures)] {
        for texture in textures {
            visit(
                resource_title(kind, texture.descriptor().name),
                Role::Texels(texture.texel_type),
                &mut texture.data,
            );
        }
    }
    for (name, words) in inputs.sysvals.iter_mut() {
        visit(name.to_owned(), Role::Setting, words);
    }
    if inputs.workgroups != [1; 3] {
        visit("workgroups".to_owned(), Role::Setting, &mut inputs.workgroups);
    }
    Some(inputs.to_json())
}

fn visit_varying(title: String, varying: &mut Varying, visit: &mut Visitor) {
    let is_constant = *varying == Varying::constant(varying.value.0);
    visit(title.clone(), Role::Data, &mut varying.value.0);
    if is_constant {
        return;
    }
    for (name, slope) in [("ddx", &mut varying.ddx), ("ddy", &mut varying.ddy)] {
        let mut words = slope.map(f32::to_bits);
        visit(format!("{title} {name}"), Role::Slope, &mut words);
        // JSON has no way to write any other slope.
        if words.iter().all(|&word| f32::from_bits(word).is_finite()) {
            *slope = words.map(f32::from_bits);
        }
    }
}

fn resource_title(kind: &str, ResourceName { set, index }: ResourceName) -> String {
    format!("{kind} {index}{}", set.map(|set| format!(" of set {set}")).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    const INPUTS: &str = r#"{"buffers": [{"data": [7, "inf", 7], "kind": "ssbo", "set": 1}],
        "varyings": {"VARYING_SLOT_VAR0": {"ddx": [0.5], "value": [0.5, 1.0]}}}"#;

    fn words_of(json: &str, table: usize) -> Vec<u32> {
        tables(json)[table].words.to_vec()
    }

    #[test]
    fn tables_are_titled_by_their_place() {
        let titles: Vec<_> = tables(INPUTS).into_iter().map(|table| table.title).collect();
        assert_eq!(
            titles,
            ["VARYING_SLOT_VAR0", "VARYING_SLOT_VAR0 ddx", "VARYING_SLOT_VAR0 ddy", "ssbo 0 of set 1"]
        );
    }

    #[test]
    fn a_word_changes_alone() {
        assert_eq!(words_of(&with_word(INPUTS, 3, 2, 9).unwrap(), 3), [7, 0x7f80_0000, 9]);
        assert_eq!(words_of(&with_word(INPUTS, 2, 0, 2f32.to_bits()).unwrap(), 2), [2f32.to_bits(), 0, 0, 0]);
    }

    #[test]
    fn a_preset_keeps_the_types_and_the_slopes() {
        let counted = filled(INPUTS, |index| index).unwrap();
        assert_eq!(words_of(&counted, 0), [0.0, 1.0, 2.0, 3.0].map(f32::to_bits));
        assert_eq!(words_of(&counted, 1), words_of(INPUTS, 1));
        assert_eq!(words_of(&counted, 3), [0, 1, 2]);
    }
}
