//! Works out the shape of each texture, which NIR does not print in full.

use launch::{Dim, ResourceName, Shape};

use super::Prepared;
use crate::*;

/// The texture that an instruction reads, or the first that it may read if it picks one at run time.
pub fn texture_name(func: &Function, tex: &Tex) -> ResourceName {
    let handle = tex.src(TexSrc::TextureHandle).and_then(|handle| func.resource_name(handle));
    handle.unwrap_or(ResourceName::slot(tex.texture_index))
}

/// One sample of machine code for the shader.
#[derive(Clone, Copy, Debug)]
pub struct Sampled {
    /// `None` if a register picks the texture.
    pub name: Option<ResourceName>,
    pub is_array: bool,
}

/// What is known of textures beside the NIR.
#[derive(Clone, Debug, Default)]
pub struct TextureClues {
    pub given: Vec<(ResourceName, Shape)>,
    pub sampled: Vec<Sampled>,
}

impl TextureClues {
    fn given(&self, wanted: ResourceName) -> Option<Shape> {
        self.given.iter().find(|(name, _)| *name == wanted).map(|&(_, shape)| shape)
    }

    /// By the samples of that texture, or else by those whose texture is not known, if they agree.
    fn is_array(&self, wanted: ResourceName) -> Option<bool> {
        let name = self.sampled.iter().any(|sample| sample.name == Some(wanted)).then_some(wanted);
        let mut samples =
            self.sampled.iter().filter(|sample| sample.name == name).map(|sample| sample.is_array);
        samples.next().filter(|&first| samples.all(|other| other == first))
    }
}

/// Keeps the shapes that are `wanted`, unless that leaves none.
fn narrow(shapes: &mut Vec<Shape>, wanted: impl Fn(&Shape) -> bool) {
    if shapes.iter().any(&wanted) {
        shapes.retain(wanted);
    }
}

/// Fills in [`Tex::shape`]: as given, else from the declared type, else by the code and the number of coordinates.
pub fn resolve(shader: &mut Shader, clues: &TextureClues, prepared: &mut Prepared) {
    let func = shader.entry();
    let accesses: Vec<_> = func.values().filter_map(|value| Some((value, func[value].as_tex()?))).collect();
    let mut shapes = Vec::new();
    let in_slots = shader.declared_textures();
    let opaques =
        || shader.variables_of(Modes::UNIFORM).filter_map(|(_, variable)| shader.types.opaque(variable.ty));
    let declared: Vec<_> =
        CANDIDATES.into_iter().filter(|&shape| opaques().any(|opaque| opaque.shape() == shape)).collect();
    for &(value, tex) in accesses.iter().filter(|(_, tex)| tex.shape.is_none()) {
        let name = texture_name(func, tex);
        let mut possible: Vec<_> =
            CANDIDATES.into_iter().filter(|&shape| fits(func, value, tex, shape)).collect();
        let in_slot = name.set.is_none().then(|| in_slots.get(name.index)).flatten().map(Opaque::shape);
        let stated =
            [clues.given(name), in_slot].into_iter().flatten().find(|shape| possible.contains(shape));
        let shape = stated.unwrap_or_else(|| {
            // A bindless texture cannot be matched with its variable, but the variables narrow the choice.
            narrow(&mut possible, |shape| declared.contains(shape));
            narrow(&mut possible, |shape| Some(shape.array) == clues.is_array(name));
            let shape = possible.first().copied().unwrap_or_default();
            if possible.len() > 1 && shape != Shape::default() {
                prepared.may_mistake_arrays |= possible.iter().any(|other| other.array != shape.array);
                let message = format!(
                    "the shape of texture {name} is not printed, so it is assumed to be {}",
                    describe(shape)
                );
                prepared.assume(func[value].origin, message);
            }
            shape
        });
        shapes.push((value, shape));
    }
    for (value, shape) in shapes {
        shader.entry_mut()[value].as_tex_mut().into_iter().for_each(|tex| tex.shape = Some(shape));
    }
}

fn describe(shape: Shape) -> String {
    let dim = match shape.dim {
        Dim::D1 => "1D",
        Dim::D2 | Dim::Rect | Dim::Multisample => "2D",
        Dim::D3 => "3D",
        Dim::Cube => "a cube",
        Dim::Buffer => "a buffer",
    };
    format!("{dim}{}", if shape.array { " array" } else { "" })
}

const fn shape(dim: Dim, array: bool) -> Shape {
    Shape { dim, array }
}

/// The likeliest first.
const CANDIDATES: [Shape; 11] = [
    shape(Dim::D2, false),
    shape(Dim::Cube, false),
    shape(Dim::D2, true),
    shape(Dim::D3, false),
    shape(Dim::Cube, true),
    shape(Dim::Multisample, false),
    shape(Dim::Multisample, true),
    shape(Dim::Buffer, false),
    shape(Dim::D1, false),
    shape(Dim::D1, true),
    shape(Dim::Rect, false),
];

fn fits(func: &Function, value: Value, tex: &Tex, shape: Shape) -> bool {
    let count = |role| tex.src(role).map(|src| usize::from(func.components(src)));
    let coordinates = if tex.op == TexOp::Lod { shape.dim.coordinates() } else { shape.coordinates() };
    let extents = shape.coordinates() - usize::from(shape.dim == Dim::Cube);
    let suits_operation = match tex.op {
        TexOp::Txs => usize::from(func.components(value)) == extents,
        TexOp::TxfMs | TexOp::TxfMsFb | TexOp::TextureSamples | TexOp::SamplesIdentical => {
            shape.dim == Dim::Multisample
        }
        TexOp::Txf => !matches!(shape.dim, Dim::Cube | Dim::Multisample),
        _ => !matches!(shape.dim, Dim::Buffer | Dim::Multisample),
    };
    suits_operation
        && tex.dim.is_none_or(|dim| Dim::from(dim) == shape.dim)
        && count(TexSrc::Coord).is_none_or(|count| count == coordinates)
        && count(TexSrc::Ddx).is_none_or(|count| count == shape.dim.coordinates())
        && count(TexSrc::Offset)
            .is_none_or(|count| count == shape.dim.coordinates() && shape.dim != Dim::Cube)
}
