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

/// The tables lie one after another, ordered by size and then by content, and equal ones lie there once.
pub(super) fn rebuild(shader: &Shader) -> Vec<u32> {
    let mut tables: Vec<_> = tables_of_constants(shader).iter().map(bytes_of).collect();
    tables.retain(|bytes| bytes.len() > LARGEST_IN_REGISTERS);
    tables.sort_by(|one, other| (one.len(), one).cmp(&(other.len(), other)));
    tables.dedup();
    tables.concat().as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}
