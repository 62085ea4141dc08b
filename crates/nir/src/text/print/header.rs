//! The header and the declarations of variables.

use super::Printed;
use crate::text::header::{HeaderLine, to_print};
use crate::text::names::{access_names, flag_names};
use crate::*;

pub fn header(out: &mut Printed, info: &ShaderInfo) {
    out.plain(format_args!("shader: {}", info.stage.nir_name()));
    let header = to_print(info);
    let is_identity =
        |line: &&HeaderLine| line.key.starts_with("source_") || line.key == "name" || line.key == "label";
    for HeaderLine { key, text } in header.lines().iter().filter(is_identity) {
        out.plain(format_args!("{key}: {text}"));
    }
    if info.stage == Stage::Compute {
        let [x, y, z] = info.workgroup_size;
        let variable = if info.workgroup_size_is_variable { " (variable)" } else { "" };
        out.plain(format_args!("workgroup_size: {x}, {y}, {z}{variable}"));
    }
    for HeaderLine { key, text } in header.lines().iter().filter(|line| !is_identity(line)) {
        out.plain(format_args!("{key}: {text}"));
    }
    let sizes = [
        ("shared_size", info.shared_size),
        ("scratch", info.scratch_size),
        ("constants", info.constant_data_size),
    ];
    for (key, size) in sizes.into_iter().filter(|size| size.1 != 0) {
        out.plain(format_args!("{key}: {size}"));
    }
}

pub fn structures(out: &mut Printed, types: &Types) {
    for structure in types.declared() {
        let member = |member: &Member| {
            let layout = member.offset.map(|offset| format!("layout(offset={offset}) ")).unwrap_or_default();
            format!("{layout}{} {}; ", types.name(member.ty), member.name)
        };
        let members: String = types.members(structure).iter().map(member).collect();
        out.plain(format_args!("struct {} {{ {members}}}", types.name(structure)));
    }
}

pub fn variable(shader: &Shader, variable: &Variable) -> String {
    let among = |qualifiers: Qualifiers| flag_names(variable.qualifiers & qualifiers);
    let mut words = vec!["decl_var".to_owned()];
    words.extend(among(!(Qualifiers::PRECISION | Qualifiers::COMPACT)));
    words.push(flag_names(variable.mode - Modes::TEMPORARY).join("|"));
    words.push(variable.interpolation.name().into());
    words.extend(access_names(variable.access));
    if shader.types.opaque(variable.ty).is_some_and(|opaque| opaque.kind == OpaqueKind::Image) {
        words.push(variable.format.name().into());
    }
    words.extend(among(Qualifiers::PRECISION));
    words.extend([shader.types.name(variable.ty), variable.name.clone()]);
    // Without a place before it, `compact` would be read as the name.
    if let Some(place) = place(shader, variable) {
        words.push(place);
        words.extend(among(Qualifiers::COMPACT));
    }
    words.extend(variable.initializer.as_ref().map(|initializer| match initializer {
        Initializer::Zero => "= null".into(),
        Initializer::Scalars(raw) => format!("= {}", scalars(&shader.types, variable.ty, raw)),
        Initializer::Text(text) => format!("= {text}"),
    }));
    words.join(" ")
}

fn place(shader: &Shader, variable: &Variable) -> Option<String> {
    let is_io = variable.mode.intersects(Modes::SHADER_IN | Modes::SHADER_OUT);
    let location = match variable.location {
        Location::Slot(slot) if variable.mode == Modes::SYSTEM => return Some(format!("({slot})")),
        _ if !is_io
            && !variable.mode.intersects(Modes::UNIFORM | Modes::IMAGE | Modes::UBO | Modes::SSBO) =>
        {
            return None;
        }
        Location::None => "~0".into(),
        Location::Number(number) => number.to_string(),
        Location::Slot(slot) => {
            let count =
                shader.types.def(shader.types.without_arrays(variable.ty)).map_or(0, |def| def.components);
            let letters = crate::text::names::component_letters(variable.component + count).iter();
            let own = letters.skip(variable.component.into()).take(count.into());
            let own: String = own.copied().map(char::from).collect();
            if own.is_empty() { slot.to_string() } else { format!("{slot}.{own}") }
        }
    };
    let set = variable.set.map(|set| format!(", set={set}")).unwrap_or_default();
    Some(format!("({location}, {}, {}{set})", variable.driver_location, variable.binding))
}

fn scalars(types: &Types, ty: TypeId, raw: &[u64]) -> String {
    let items: Vec<_> = match (&types[ty], types.scalar(ty)) {
        (&Type::Array { element, .. }, _) => raw
            .chunks(types.scalar_count(element).max(1) as usize)
            .map(|part| scalars(types, element, part))
            .collect(),
        (_, Some(AluType { base: BaseType::Float, bits })) => {
            raw.iter().map(|&raw| exact_float(raw, bits)).collect()
        }
        (Type::Struct { .. }, _) => raw.iter().map(|raw| format!("{raw:#x}")).collect(),
        (_, scalar) => {
            raw.iter().map(|&raw| super::inst::hex(raw, scalar.map_or(32, |scalar| scalar.bits))).collect()
        }
    };
    format!("{{ {} }}", items.join(", "))
}

/// Six decimals as in Mesa, or the bits where those would lose some.
fn exact_float(raw: u64, bits: u8) -> String {
    let text = format!("{:.6}", number::to_float(raw, bits));
    if text.parse().is_ok_and(|value| number::from_float(value, bits) == raw) {
        text
    } else {
        format!("{raw:#x}")
    }
}
