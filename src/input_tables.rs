//! A run's inputs, which are JSON, seen as tables of words.

use std::rc::Rc;

use serde_json::Value;

/// A list of numbers somewhere in the inputs.
#[derive(Clone, PartialEq)]
pub struct Table {
    pub title: String,
    /// Its JSON pointer.
    pub pointer: String,
    pub words: Rc<[u32]>,
}

impl Table {
    /// None, if the text is not JSON.
    pub fn all_of(json: &str) -> Vec<Table> {
        let mut tables = vec![];
        serde_json::from_str(json).ok().inspect(|inputs| collect(inputs, "", "", &mut tables));
        tables
    }

    /// Judged by its first words.
    pub fn has_floats(&self) -> bool {
        is_slope(&self.pointer) || self.words.iter().take(32).any(|&word| lab::word_text(word).contains('.'))
    }
}

/// The slopes of a varying are plain floats, in which a whole number would not stand for its bits.
fn is_slope(pointer: &str) -> bool {
    pointer.contains("/dd")
}

/// Finds the lists of words. A resource is titled by its kind and number, and only its data is listed.
fn collect(value: &Value, pointer: &str, title: &str, tables: &mut Vec<Table>) {
    match value {
        Value::Array(items) => match items.iter().map(word_of).collect::<Option<Rc<[u32]>>>() {
            Some(words) => {
                tables.push(Table { title: title.trim().to_owned(), pointer: pointer.to_owned(), words })
            }
            None => items.iter().enumerate().for_each(|(index, item)| {
                let kind = item["kind"].as_str().unwrap_or(title.trim_end_matches('s'));
                let set = item["set"].as_u64().map(|set| format!(" of set {set}")).unwrap_or_default();
                let title = format!("{kind} {}{set}", item["index"].as_u64().unwrap_or(index as u64));
                collect(item, &format!("{pointer}/{index}"), &title, tables);
            }),
        },
        Value::Object(fields) => {
            let (leading, rest): (Vec<_>, Vec<_>) =
                fields.iter().partition(|(name, _)| ["value", "varyings"].contains(&name.as_str()));
            for (name, field) in leading.into_iter().chain(rest).filter(|(name, _)| *name != "size") {
                let is_implied =
                    ["data", "value", "attributes", "varyings", "sysvals"].contains(&name.as_str());
                let title = if is_implied { title.to_owned() } else { format!("{title} {name}") };
                collect(field, &format!("{pointer}/{name}"), &title, tables);
            }
        }
        _ => {}
    }
}

/// In inputs, a number with a fraction is a float.
fn word_of(number: &Value) -> Option<u32> {
    number.as_i64().map(|whole| whole as u32).or_else(|| Some((number.as_f64()? as f32).to_bits()))
}

fn number(word: u32, pointer: &str) -> Value {
    let text = if is_slope(pointer) { format!("{:?}", f32::from_bits(word)) } else { lab::word_text(word) };
    serde_json::from_str(&text).unwrap_or(word.into())
}

pub fn with_word(json: &str, pointer: &str, word: u32) -> Option<String> {
    let mut inputs: Value = serde_json::from_str(json).ok()?;
    *inputs.pointer_mut(pointer)? = number(word, pointer);
    Some(inputs.to_string())
}

/// Fills buffers, attributes and varyings with numbers by their index, as floats where there were floats.
pub fn filled(json: &str, by_index: fn(u32) -> u32) -> Option<String> {
    let mut inputs: Value = serde_json::from_str(json).ok()?;
    let is_data = |table: &Table| {
        let parts = ["/buffers", "/push_constants", "/attributes", "/varyings", "/vertices"];
        parts.iter().any(|part| table.pointer.starts_with(part)) && !is_slope(&table.pointer)
    };
    for table in Table::all_of(json).into_iter().filter(is_data) {
        let has_floats = table.has_floats();
        let numbers = (0..table.words.len() as u32).map(by_index);
        *inputs.pointer_mut(&table.pointer)? =
            numbers.map(|n| if has_floats { Value::from(f64::from(n)) } else { n.into() }).collect();
    }
    Some(inputs.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    const INPUTS: &str =
        r#"{"buffers":[{"data":[7,7,7],"kind":"ssbo"}],"varyings":{"V":{"ddx":[0.5],"value":[0.5,1.0]}}}"#;

    #[test]
    fn tables_are_titled_by_their_place() {
        let titles: Vec<_> = Table::all_of(INPUTS).into_iter().map(|table| table.title).collect();
        assert_eq!(titles, ["V", "V ddx", "ssbo 0"]);
    }

    #[test]
    fn a_preset_keeps_the_types_and_the_slopes() {
        assert_eq!(
            filled(INPUTS, |index| index).unwrap(),
            INPUTS.replace("7,7,7", "0,1,2").replace("0.5,1.0", "0.0,1.0")
        );
    }
}
