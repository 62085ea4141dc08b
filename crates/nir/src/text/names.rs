//! Spellings that the parser and the printer share: flags, swizzles and types.

use bitflags::Flags;

use crate::*;

/// The flag whose name, but for case and hyphens, is `word`.
pub fn flag_named<F: Flags + Copy>(word: &str) -> Option<F> {
    let same = |(a, b): (u8, u8)| a.eq_ignore_ascii_case(&b) || (a, b) == (b'_', b'-');
    let matches = |name: &str| name.len() == word.len() && name.bytes().zip(word.bytes()).all(same);
    F::FLAGS.iter().find(|flag| matches(flag.name())).map(|flag| *flag.value())
}

/// The names of the flags that are set, in lower case.
pub fn flag_names<F: Flags>(flags: F) -> Vec<String> {
    flags.iter_names().map(|(name, _)| name.to_ascii_lowercase()).collect()
}

pub fn access_names(access: Access) -> Vec<String> {
    match flag_names(access) {
        names if names.is_empty() => vec!["none".into()],
        names => names.iter().map(|name| name.replace('_', "-")).collect(),
    }
}

/// The letters of the components of a value that has this many.
pub fn component_letters(components: u8) -> &'static [u8] {
    if components > 4 { b"abcdefghijklmnop" } else { b"xyzw" }
}

pub fn component_named(letter: u8) -> Option<u8> {
    match letter {
        b'w' => Some(3),
        b'x'..=b'z' => Some(letter - b'x'),
        b'a'..=b'p' => Some(letter - b'a'),
        _ => None,
    }
}

/// Each scalar type with its name and the prefix of its vectors and matrices.
const SCALARS: &[(BaseType, u8, &str, &str)] = &[
    (BaseType::Float, 32, "float", ""),
    (BaseType::Int, 32, "int", "i"),
    (BaseType::Uint, 32, "uint", "u"),
    (BaseType::Bool, 1, "bool", "b"),
    (BaseType::Float, 16, "float16_t", "f16"),
    (BaseType::Float, 64, "double", "d"),
    (BaseType::Int, 8, "int8_t", "i8"),
    (BaseType::Uint, 8, "uint8_t", "u8"),
    (BaseType::Int, 16, "int16_t", "i16"),
    (BaseType::Uint, 16, "uint16_t", "u16"),
    (BaseType::Int, 64, "int64_t", "i64"),
    (BaseType::Uint, 64, "uint64_t", "u64"),
];

fn scalar_names(scalar: AluType) -> (&'static str, &'static str) {
    let row = SCALARS.iter().find(|row| AluType::new(row.0, row.1) == scalar).unwrap_or(&SCALARS[3]);
    (row.2, row.3)
}

pub fn type_name(types: &Types, ty: TypeId) -> String {
    let inner = types.without_arrays(ty);
    let mut name = match &types[inner] {
        Type::Vector { scalar, components: 1 } => scalar_names(*scalar).0.to_owned(),
        Type::Vector { scalar, components } => format!("{}vec{components}", scalar_names(*scalar).1),
        &Type::Matrix { column, columns, stride, row_major } => {
            let column = type_name(types, column);
            let (prefix, rows) = column.split_once("vec").unwrap_or_default();
            let rows = if rows == columns.to_string() { String::new() } else { format!("x{rows}") };
            let layout = if stride == 0 { String::new() } else { format!("x{stride}a0B") };
            format!("{prefix}mat{columns}{rows}{layout}{}", if row_major { "RM" } else { "" })
        }
        Type::Struct { .. } => types.unique_name(inner).to_owned(),
        Type::Opaque(Opaque { name, .. }) => name.to_string(),
        Type::Array { .. } => String::new(),
    };
    let mut level = ty;
    while let Type::Array { element, length, stride } = types[level] {
        let length = if length == 0 { String::new() } else { length.to_string() };
        name += &if stride == 0 { format!("[{length}]") } else { format!("[{length}x{stride}B]") };
        level = element;
    }
    name
}

/// The type with this GLSL name. A name that is not known is a structure's.
pub fn type_named(types: &mut Types, name: &str) -> Result<TypeId, String> {
    let (base, lengths) = name.split_at(name.find('[').unwrap_or(name.len()));
    // Mesa 26 numbers array types that would otherwise print alike.
    let lengths = lengths.split('#').next().unwrap_or(lengths);
    let mut ty = numeric_type(types, base).unwrap_or_else(|| {
        types.intern(
            opaque_type(base).map_or_else(|| Type::Struct { name: base.into(), members: None }, Type::Opaque),
        )
    });
    for (depth, length) in lengths.split_terminator(']').rev().enumerate() {
        if depth == limits::TYPE_NESTING {
            return Err(format!("arrays nest deeper than the limit of {depth}"));
        }
        let (length, stride) = array_level(length).ok_or("an array's length must be a number below 2^32")?;
        ty = types.intern(Type::Array { element: ty, length, stride });
    }
    Ok(ty)
}

/// The length and stride in `[4`, `[`, or with a stride in bytes, which Mesa never prints, `[4x12B`.
fn array_level(text: &str) -> Option<(u32, u32)> {
    let text = text.strip_prefix('[')?;
    let (length, stride) =
        text.strip_suffix('B').and_then(|text| text.split_once('x')).unwrap_or((text, "0"));
    Some((if length.is_empty() { 0 } else { length.parse().ok()? }, stride.parse().ok()?))
}

/// Splits off an explicit layout, as in `mat4x3x16a0BRM`: the stride, and whether rows are contiguous.
fn split_layout(name: &str) -> Option<(&str, u32, bool)> {
    let without_order = name.strip_suffix("RM");
    let (rest, _alignment) = without_order.unwrap_or(name).strip_suffix('B')?.rsplit_once('a')?;
    let (base, stride) = rest.rsplit_once('x')?;
    Some((base, stride.parse().ok()?, without_order.is_some()))
}

fn numeric_type(types: &mut Types, name: &str) -> Option<TypeId> {
    let (name, stride, row_major) = split_layout(name).unwrap_or((name, 0, false));
    if let Some(row) = SCALARS.iter().find(|row| row.2 == name) {
        return Some(types.vector(AluType::new(row.0, row.1), 1));
    }
    let scalar = |prefix| SCALARS.iter().find(|row| row.3 == prefix).map(|row| AluType::new(row.0, row.1));
    let count =
        |text: &str| text.parse().ok().filter(|&count: &u8| count > 1 && AluOp::vec(count.into()).is_some());
    if let Some((prefix, components)) = name.split_once("vec") {
        return Some(types.vector(scalar(prefix)?, count(components)?));
    }
    let (prefix, size) = name.split_once("mat")?;
    let (columns, rows) = size.split_once('x').unwrap_or((size, size));
    let column = types.vector(scalar(prefix)?, count(rows)?);
    let columns = count(columns)?;
    Some(types.intern(Type::Matrix { column, columns, stride, row_major }))
}

pub fn opaque_name(opaque: &Opaque) -> String {
    let (family, shape) = match (opaque.kind, opaque.dim) {
        (OpaqueKind::Sampler, _) => return "sampler".into(),
        (_, SamplerDim::Subpass) => ("subpassInput", ""),
        (_, SamplerDim::SubpassMs) => ("subpassInput", "MS"),
        (kind, dim) => (
            match kind {
                OpaqueKind::Texture => "texture",
                OpaqueKind::Image => "image",
                _ => "sampler",
            },
            match dim {
                SamplerDim::Rect => "2DRect",
                SamplerDim::Ms => "2DMS",
                SamplerDim::Buf => "Buffer",
                SamplerDim::External => "ExternalOES",
                _ => dim.name(),
            },
        ),
    };
    let word = |is_wanted, word| if is_wanted { word } else { "" };
    let prefix = scalar_names(AluType::new(opaque.texel, 32)).1;
    [prefix, family, shape, word(opaque.is_array, "Array"), word(opaque.is_shadow, "Shadow")].concat()
}

fn opaque_type(name: &str) -> Option<Opaque> {
    let families = [
        ("sampler", OpaqueKind::Combined),
        ("texture", OpaqueKind::Texture),
        ("image", OpaqueKind::Image),
        ("subpassInput", OpaqueKind::Image),
    ];
    let (family, kind, (prefix, shape)) =
        families.into_iter().find_map(|(family, kind)| Some((family, kind, name.split_once(family)?)))?;
    let texel = match prefix {
        "" | "v" | "f16" => BaseType::Float,
        "i" | "i64" => BaseType::Int,
        "u" | "u64" => BaseType::Uint,
        _ => return None,
    };
    let (shape, is_shadow) = shape.strip_suffix("Shadow").map_or((shape, false), |rest| (rest, true));
    let (shape, is_array) = shape.strip_suffix("Array").map_or((shape, false), |rest| (rest, true));
    let (kind, dim) = match (family, shape) {
        ("sampler", "") => (OpaqueKind::Sampler, SamplerDim::D2),
        ("subpassInput", "") => (kind, SamplerDim::Subpass),
        ("subpassInput", "MS") => (kind, SamplerDim::SubpassMs),
        (_, "2DRect") => (kind, SamplerDim::Rect),
        (_, "2DMS") => (kind, SamplerDim::Ms),
        (_, "Buffer") => (kind, SamplerDim::Buf),
        (_, "ExternalOES") => (kind, SamplerDim::External),
        _ => (kind, SamplerDim::from_name(shape)?),
    };
    Some(Opaque { name: name.into(), kind, dim, is_array, is_shadow, texel })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn type_names_read_back() {
        let mut types = Types::default();
        for (name, scalars) in [
            ("f16vec3", 3),
            ("mat3x4", 12),
            ("mat4x16a0BRM", 16),
            ("vec4[2][3]", 24),
            ("uint[]", 0),
            ("vec3[2x12B]", 6),
            ("material", 0),
        ] {
            let ty = type_named(&mut types, name).unwrap();
            assert_eq!((type_name(&types, ty).as_str(), types.scalar_count(ty)), (name, scalars));
        }
    }

    #[test]
    fn structures_of_one_name_are_told_apart_by_their_members() {
        let mut types = Types::default();
        let float = type_named(&mut types, "float").unwrap();
        let [first, second, again] = [0, 4, 0].map(|offset| {
            types.structure("S", vec![Member { name: "x".into(), ty: float, offset: Some(offset) }])
        });
        assert_eq!(first, again);
        assert_eq!([first, second].map(|ty| type_name(&types, ty)), ["S", "S#1"]);
        assert_eq!(types.members(second)[0].offset, Some(4));
    }

    #[test]
    fn a_sampler_type_gives_its_shape() {
        let opaque = opaque_type("samplerCubeArrayShadow").unwrap();
        assert_eq!((opaque.dim, opaque.is_array, opaque.is_shadow), (SamplerDim::Cube, true, true));
        assert_eq!(opaque_type("uimageBuffer").unwrap().texel, BaseType::Uint);
        assert_eq!(opaque_type("imageParams"), None);
    }
}
