//! `load_const`. Mesa prints each component's bits, and then the same again as a float or an integer.

use super::body::Body;
use super::scanner::{Result, Scanner, literal};
use crate::diagnostic::quote;
use crate::*;

/// Whether `reading` is a way that Mesa prints `raw`. What is no plain number cannot contradict it.
fn agrees(reading: &str, raw: u64, bits: u8) -> bool {
    /// Floats have six decimals, or seven significant digits.
    const PRINTED_PRECISION: f64 = 1e-6;
    let Some(number) = reading.parse::<f64>().ok().filter(|number| number.is_finite()) else { return true };
    let float = number::to_float(raw, bits);
    let is_the_float = bits >= 16
        && (number::from_float(number, bits) == raw
            || (number - float).abs() <= PRINTED_PRECISION * float.abs().max(1.0));
    is_the_float || number == raw as f64 || number == number::to_int(raw, bits) as f64
}

impl<'a> Body<'a, '_, '_, '_> {
    /// Only the first reading of each component is exact. If another contradicts it, one of the two was edited,
    /// and nothing tells which.
    pub(super) fn constant(&mut self, line: &mut Scanner<'a>, def: Def) -> Result<Value> {
        let start = *line;
        let check = |reading: &str, raw: u64| {
            if def.bit_size == 1 || agrees(reading.trim(), raw, def.bit_size) {
                return Ok(());
            }
            Err(start.error(format!(
                "{raw:#x} and {} disagree: they should be one number, so delete the one that you did not edit",
                quote(reading.trim())
            )))
        };
        let mut raw = Constant::new();
        for item in line.bracketed()?.split(',') {
            let mut readings = item.split(['=', '/', '*']);
            let first = readings.next().unwrap_or(item).trim();
            let not_a_number =
                || start.error(format!("{} is not a number of {} bits", quote(first), def.bit_size));
            let bits = literal(first, def.bit_size).ok_or_else(not_a_number)?;
            readings.try_for_each(|reading| check(reading, bits))?;
            raw.push(bits);
        }
        while line.eat("=") {
            line.bracketed()?.split(',').zip(&raw).try_for_each(|(reading, &bits)| check(reading, bits))?;
        }
        let first = raw[0];
        let value = self.checked(InstKind::Const(raw), def)?;
        if def.components == 1 && def.bit_size >= 16 && !self.constants.contains_key(&first) {
            self.constants.insert(first, value);
            self.open.last_mut().into_iter().for_each(|open| open.constants.push(first));
        }
        Ok(value)
    }

    pub fn index_constant(&mut self, index: i64) -> Value {
        let known = self.constants.get(&(index as u64)).copied();
        let known = known.filter(|&value| self.b.constant_int(value) == Some(index));
        known.unwrap_or_else(|| self.b.imm_int(index, 32))
    }
}
