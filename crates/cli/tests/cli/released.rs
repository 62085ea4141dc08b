//! The commands, links and sample inputs of version 0.1.0, from `tests/released`.

use serde_json::Value;

use crate::{ROOT, ir3lab};

fn fixture(name: &str) -> String {
    std::fs::read_to_string(format!("{ROOT}/tests/released/{name}")).unwrap()
}

fn is_type_name(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.starts_with('<'))
}

fn has_type_names(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_type_names),
        Value::Object(fields) => fields.values().any(has_type_names),
        _ => is_type_name(value),
    }
}

/// Panics unless `found` has all that `recorded` has. A list with types in it describes the first item alone.
fn assert_has(found: &Value, recorded: &Value, place: &str) {
    match recorded {
        Value::Object(fields) => {
            for (name, field) in fields {
                let found = found.get(name).unwrap_or_else(|| panic!("{place} has lost `{name}`"));
                assert_has(found, field, &format!("{place}.{name}"));
            }
        }
        Value::Array(items) => {
            let found = found.as_array().unwrap_or_else(|| panic!("{place} is no list"));
            let is_long_enough = if has_type_names(recorded) || items.is_empty() {
                found.len() >= items.len()
            } else {
                found.len() == items.len()
            };
            assert!(is_long_enough, "{place} has {} items", found.len());
            for (index, (found, item)) in found.iter().zip(items).enumerate() {
                assert_has(found, item, &format!("{place}[{index}]"));
            }
        }
        _ => {
            let fits = match recorded.as_str() {
                Some("<string>") => found.is_string(),
                Some("<number>") => found.is_number(),
                Some("<boolean>") => found.is_boolean(),
                Some("<any>") => true,
                _ => found == recorded,
            };
            assert!(fits, "{place} is {found}, not {recorded}");
        }
    }
}

fn replay(name: &str) {
    for line in fixture(name).lines() {
        let recorded: Value = serde_json::from_str(line).unwrap();
        let command = recorded["command"].as_str().unwrap();
        let input = recorded["stdin"].as_str().unwrap_or_default();
        let (status, output, errors) = ir3lab(&Vec::from_iter(command.split(' ')), input.as_bytes());
        assert_eq!(recorded["status"], status, "{command}\n{output}{errors}");
        for text in recorded["prints"].as_array().into_iter().flatten() {
            assert!(output.contains(text.as_str().unwrap()), "{command} does not print {text}:\n{output}");
        }
        if let Some(json) = recorded.get("json") {
            assert_has(&serde_json::from_str(&output).unwrap(), json, &format!("`{command}`"));
        }
    }
}

#[test]
fn every_command_keeps_its_flags_status_and_fields() {
    replay("commands.jsonl");
}

#[test]
fn a_seed_stands_for_the_same_inputs() {
    replay("samples.jsonl");
}

#[test]
fn links_hold_what_they_held_and_their_shaders_still_run() {
    let links: serde_json::Map<String, Value> = serde_json::from_str(&fixture("links.json")).unwrap();
    for (name, recorded) in &links {
        let link = recorded["link"].as_str().unwrap();
        let (_, json, _) = ir3lab(&["link", "--open", link], b"");
        assert_has(&serde_json::from_str(&json).unwrap(), &recorded["holds"], name);

        let session = lab::link::decode(link).unwrap();
        let verification = lab::verify(&session.source, &session.options, &session.run).unwrap();
        assert_eq!(verification.verdict, lab::Verdict::Match, "{name}");
    }
}
