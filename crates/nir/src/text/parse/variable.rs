//! `decl_var` lines.

use std::sync::Arc;

use super::Parser;
use super::scanner::{Result, Scanner, integer, literal};
use crate::diagnostic::quote;
use crate::text::names::flag_named;
use crate::*;

/// The slot that a bare number means for an input or an output of this stage.
pub fn numbered_slot(stage: Stage, mode: Modes, number: u8) -> Slot {
    match (stage, mode) {
        (Stage::Vertex, Modes::SHADER_IN) => Slot::Attribute(number),
        (Stage::Fragment, Modes::SHADER_OUT) => Slot::FragResult(number),
        _ => Slot::Varying(number),
    }
}

/// Until 2020 the generic varyings began at 31, a number that is now next to unused.
pub fn renumber_old_varyings(shader: &mut Shader) {
    let is_tessellation = matches!(shader.info.stage, Stage::TessCtrl | Stage::TessEval);
    if is_tessellation && shader.variables.values().any(|variable| variable.slot() == Some(Slot::Varying(31)))
    {
        for variable in shader.variables.values_mut() {
            if let Some(Slot::Varying(number @ 31..=94)) = variable.slot() {
                Arc::make_mut(variable).location = Location::Slot(Slot::Varying(number + 1));
            }
        }
    }
}

/// Applies a word that stands before the type, if it is one that can.
fn qualify(variable: &mut Variable, word: &str) -> bool {
    if let Some(interpolation) = InterpMode::from_name(word) {
        variable.interpolation = interpolation;
    } else if word.bytes().any(|byte| byte.is_ascii_uppercase()) {
        return false;
    } else if let Some(qualifier) = flag_named(word).filter(|&known| known != Qualifiers::COMPACT) {
        variable.qualifiers |= qualifier;
    } else if let Some(mode) = flag_named(word).filter(|_| Modes::TEMPORARY.contains(variable.mode)) {
        variable.mode = mode;
    } else if let Some(access) = flag_named(word) {
        variable.access |= access;
    } else if let Some(format) = ImageFormat::from_name(word) {
        variable.format = format;
    } else {
        return false;
    }
    true
}

impl<'a> Parser<'a> {
    pub(super) fn variable(&mut self, line: Scanner<'a>, owner: Option<FuncId>) -> Result<()> {
        let text = line.rest().split(" //").next().unwrap_or_default();
        let (text, initializer) =
            text.split_once(" = ").map_or((text, None), |(text, rest)| (text, Some(rest)));
        let (text, place) = text.split_once(" (").map_or((text, None), |(text, rest)| (text, Some(rest)));
        let words: Vec<_> = text.split_whitespace().collect();
        // Printed after a space, such a word would start another part of the line.
        if let Some(word) =
            words.iter().find(|&&word| word == "=" || word.starts_with('(') || word.starts_with("//"))
        {
            return Err(line.error(format!("expected a type and a name, but found {}", quote(word))));
        }
        let mode = if owner.is_some() { Modes::FUNCTION_TEMP } else { Modes::SHADER_TEMP };
        let mut variable = Variable::new("", mode, TypeId::from_u32(0));
        // A name can be empty, and then the word before the last is a qualifier.
        let (qualifiers, type_name, name) = match words[..] {
            [ref before @ .., ty, name] if !qualify(&mut variable.clone(), ty) => (before, ty, name),
            [ref before @ .., ty] => (before, ty, ""),
            [] => return Err(line.expected("a type and a name")),
        };
        for word in qualifiers {
            if !qualify(&mut variable, word) {
                self.warn(
                    line.origin(),
                    format!("the qualifier {} is not known, and has no effect", quote(word)),
                );
            }
        }
        variable.name = name.replace(char::is_control, "_");
        variable.owner = owner;
        variable.origin = line.origin();
        variable.ty = self.type_named(type_name, line.origin())?;
        variable.initializer = initializer.map(|text| self.initializer(text.trim(), variable.ty));
        let placed = place.is_none_or(|place| self.place(&mut variable, place).is_some());
        self.declare(name, variable);
        if placed {
            Ok(())
        } else {
            Err(line.error("expected a location such as `(VARYING_SLOT_VAR0.xy, 0, 0)`"))
        }
    }

    /// The slot of a vertex attribute that Mesa has no name for. Drivers either number the attributes that are
    /// read from 0, or use the API's locations; `driver_location` is `None` before they have done either.
    pub(super) fn unnamed_attribute(&mut self, driver_location: Option<u32>, origin: Origin) -> Option<Slot> {
        let first_unnamed = Slot::ATTRIB_EDGEFLAG.offset(1)?;
        let key = driver_location.unwrap_or(u32::MAX - self.unnamed_attributes.len() as u32);
        if let Some(&known) = self.unnamed_attributes.get(&key) {
            return Some(known);
        }
        let is_free = |slot: &Slot| {
            *slot >= first_unnamed
                && slot.offset(0).is_some()
                && !self.unnamed_attributes.values().any(|taken| taken == slot)
        };
        let read = || self.shader.info.as_written.inputs_read().map(Slot::Attribute);
        let stated = driver_location.and_then(|number| {
            [read().nth(number as usize), Slot::ATTRIB_GENERIC0.offset(number)]
                .into_iter()
                .flatten()
                .find(is_free)
        });
        let slot = stated
            .or_else(|| read().chain((0..).map_while(|step| first_unnamed.offset(step))).find(is_free))?;
        if stated.is_none() {
            self.warn(
                origin,
                format!("Mesa does not print this attribute's location, so it is assumed to be {slot}"),
            );
        }
        self.unnamed_attributes.insert(key, slot);
        Some(slot)
    }

    /// `LOCATION[.xyzw], DRIVER_LOCATION, BINDING[, set=SET]) [compact]`
    fn place(&mut self, variable: &mut Variable, text: &str) -> Option<()> {
        let (fields, after) = text.split_once(')')?;
        let mut fields = fields.split(',').map(str::trim);
        let location = fields.next()?;
        let (location, components) = location.split_once('.').unwrap_or((location, ""));
        variable.component = components.bytes().next().map_or(Some(0), text::names::component_named)?;
        let is_io = variable.mode.intersects(Modes::SHADER_IN | Modes::SHADER_OUT);
        let is_unnamed = location == "UNKNOWN"
            && numbered_slot(self.shader.info.stage, variable.mode, 0) == Slot::Attribute(0);
        variable.location = match (Slot::from_name(location), location.parse::<u32>()) {
            (Some(slot), _) => Location::Slot(slot),
            (None, Ok(number @ ..=255)) if is_io => {
                Location::Slot(numbered_slot(self.shader.info.stage, variable.mode, number as u8))
            }
            // Mesa 19 cut 4294967295 to three digits.
            (None, Ok(number)) if number != 429 && number != u32::MAX => Location::Number(number),
            (None, Err(_)) if is_unnamed => Location::None,
            (None, Err(_)) if is_io && location != "~0" => return None,
            (None, _) => Location::None,
        };
        for field in [&mut variable.driver_location, &mut variable.binding] {
            *field = fields.next().map_or(Some(0), integer)? as u32;
        }
        if let Some(set) = fields.next().and_then(|field| field.strip_prefix("set=")) {
            variable.set = Some(integer(set)? as u32);
        }
        if is_unnamed {
            let assigned = Some(variable.driver_location).filter(|&number| number != 0);
            variable.location = Location::Slot(self.unnamed_attribute(assigned, variable.origin)?);
        }
        variable.qualifiers.set(Qualifiers::COMPACT, after.contains("compact"));
        Some(())
    }

    fn initializer(&self, text: &str, ty: TypeId) -> Initializer {
        match text {
            "null" | "{ null }" => Initializer::Zero,
            _ => self
                .scalars(text, ty)
                .map_or_else(|| Initializer::Text(text.replace(char::is_control, " ")), Initializer::Scalars),
        }
    }

    fn scalars(&self, text: &str, ty: TypeId) -> Option<Vec<u64>> {
        let types = &self.shader.types;
        // The members of a declared structure are given by their bits.
        let is_declared = types.is_declared(types.without_arrays(ty));
        let scalar = types.scalar(ty).or(is_declared.then_some(AluType::new(BaseType::Uint, 64)))?;
        let read = |item: &str| match scalar.base {
            _ if is_declared && !item.starts_with("0x") => None,
            BaseType::Float if !item.starts_with("0x") => {
                item.parse().ok().map(|x| number::from_float(x, scalar.bits))
            }
            _ => literal(item, scalar.bits),
        };
        let items = text.split([' ', ',', '{', '}']).filter(|item| !item.is_empty());
        items.map(read).collect::<Option<Vec<_>>>().filter(|all| all.len() == types.scalar_count(ty) as usize)
    }
}
