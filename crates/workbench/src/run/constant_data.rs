//! The constant data of Mesa's code, which no listing holds, rebuilt from the tables in its NIR.

use backend::{ConstantTable, tables_of_constants};
use nir::Shader;

/// Mesa leaves a table of up to this many bytes in registers.
const LARGEST_IN_REGISTERS: usize = 32;
/// Each element starts a vec4.
const ELEMENT_ALIGNMENT: usize = 16;

fn bytes_of(table: &ConstantTable) -> Vec<u8> {
    // A boolean takes a word, of all ones or zeros.
    let is_boolean = table.element.bit_size == 1;
    let size = if is_boolean { 4 } else { usize::from(table.element.bit_size / 8) };
    let mut bytes = Vec::new();
    for element in table.scalars.chunks(table.element.components.into()) {
        for &raw in element {
            bytes.extend_from_slice(
                &(if is_boolean { raw.wrapping_neg() } else { raw }).to_le_bytes()[..size],
            );
        }
        bytes.resize(bytes.len().next_multiple_of(ELEMENT_ALIGNMENT), 0);
    }
    bytes
}

/// Whether Mesa packs the whole table into one immediate: four or more whole numbers, of 64 bits together.
fn is_packed(table: &ConstantTable) -> bool {
    let bits = table.element.bit_size;
    let as_whole = |&raw: &u64| {
        let float = (bits >= 16).then(|| nir::number::to_float(raw, bits))?;
        (float >= 0.0 && float.fract() == 0.0).then_some(float as u64)
    };
    let numbers = table
        .scalars
        .iter()
        .map(as_whole)
        .collect::<Option<Vec<_>>>()
        .unwrap_or_else(|| table.scalars.clone());
    let widest =
        numbers.iter().map(|number| (u64::BITS - number.leading_zeros()) as usize).max().unwrap_or(0);
    table.element.components == 1 && numbers.len() >= 4 && widest.next_power_of_two() * numbers.len() <= 64
}

pub(super) struct Rebuilt {
    pub words: Vec<u32>,
    /// With several tables, each one's place hangs on which others this version of Mesa takes.
    pub is_certain: bool,
}

/// The tables lie one after another, ordered by size and then by content, and equal ones lie there once.
pub(super) fn rebuild(shader: &Shader) -> Rebuilt {
    let all = tables_of_constants(shader);
    let mut tables: Vec<_> = all.iter().filter(|table| !is_packed(table)).map(bytes_of).collect();
    tables.retain(|bytes| bytes.len() > LARGEST_IN_REGISTERS);
    tables.sort_unstable_by(|one, other| (one.len(), one).cmp(&(other.len(), other)));
    tables.dedup();
    let words = tables.concat().as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    Rebuilt { words, is_certain: all.len() <= 1 }
}
