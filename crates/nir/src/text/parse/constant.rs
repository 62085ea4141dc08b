//! `load_const`. Mesa prints each component's bits, and then the same again as a float or an integer.

use super::Parser;
use super::body::Body;
use super::scanner::{Result, Scanner, integer, literal};
use crate::diagnostic::quote;
use crate::*;

/// Whether `reading` says something else than `raw`, beyond the rounding of Mesa's printer. A remark does not.
fn contradicts(reading: &str, raw: u64, bits: u8) -> bool {
    /// Floats have six decimals, or seven significant digits.
    const PRINTED_PRECISION: f64 = 1e-6;
    if let Ok(truth) = reading.parse::<bool>() {
        return truth != (raw != 0);
    }
    if integer(reading).is_some() && literal(reading, bits) == Some(raw) {
        return false;
    }
    let Ok(number) = reading.parse::<f64>() else {
        // Windows prints `-nan(ind)` and `1.#INF00`.
        let starts_as_number = reading.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c));
        return starts_as_number && !reading.contains("nan") && !reading.contains('#');
    };
    let float = number::to_float(raw, bits);
    let is_the_float = number::from_float(number, bits) == raw
        || (number.is_nan() && float.is_nan())
        || (float.is_finite() && (number - float).abs() <= PRINTED_PRECISION * float.abs().max(1.0));
    !(bits >= 16 && is_the_float)
}

/// The first of `readings` that contradicts its component, and that component as the reading would show it.
fn disagreement(readings: &str, raw: &[u64], bits: u8) -> Option<(String, String)> {
    let mut pairs = readings.split(',').map(str::trim).zip(raw);
    let (reading, &raw) = pairs.find(|&(reading, &raw)| contradicts(reading, raw, bits))?;
    let meaning = match (bits, integer(reading)) {
        (1, _) => (raw != 0).to_string(),
        (16 | 32, None) => format!("{:?}", number::to_float(raw, bits) as f32),
        (64, None) => format!("{:?}", number::to_float(raw, bits)),
        _ => number::to_int(raw, bits).to_string(),
    };
    Some((quote(reading).to_string(), format!("{raw:#x} = {meaning}")))
}

impl Parser<'_> {
    /// The readings beside a use of a constant are only a reminder, which an edit of its definition leaves stale.
    pub(super) fn check_use(&mut self, origin: Origin, readings: &str, func: &Function, value: Value) {
        let found = func[value].as_const().and_then(|raw| disagreement(readings, raw, func.bit_size(value)));
        if let Some((reading, used)) = found {
            self.warn(
                origin,
                format!("{reading} disagrees with the constant's bits, so it is ignored: {used} is used"),
            );
        }
    }
}

impl<'a> Body<'a, '_, '_, '_> {
    /// Only the first reading of each component is exact. If another contradicts it, one of the two was edited,
    /// and nothing tells which.
    pub(super) fn constant(&mut self, line: &mut Scanner<'a>, def: Def) -> Result<Value> {
        let start = *line;
        let check = |readings: &str, raw: &[u64]| match disagreement(readings, raw, def.bit_size) {
            Some((reading, exact)) => Err(start.error(format!(
                "{reading} disagrees with the constant's bits, {exact}: delete the one that you did not edit"
            ))),
            None => Ok(()),
        };
        let mut raw = Constant::new();
        for item in line.bracketed()?.split(',') {
            let mut readings = item.split(['=', '/', '*']);
            let first = readings.next().unwrap_or(item).trim();
            let not_a_number =
                || start.error(format!("{} is not a number of {} bits", quote(first), def.bit_size));
            let bits = literal(first, def.bit_size).ok_or_else(not_a_number)?;
            readings.try_for_each(|reading| check(reading, &[bits]))?;
            raw.push(bits);
        }
        while line.eat("=") {
            check(line.bracketed()?, &raw)?;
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
