//! Sample inputs that make sense for what a source declares. Links hold seeds, so these must never change.

use launch::{Inputs, ResourceKind, Stage};
use nir::{BaseType, Bound, Field, PICTURE_SIZE};

use crate::shader::Loaded;

const SIDE: f32 = PICTURE_SIZE as f32;
const MOMENT: f32 = 1.5;

/// The uniforms that Shadertoy and its relatives fill in, by their names in lower case and without a prefix.
const CUSTOMARY: [(&str, &[f32]); 8] = [
    ("resolution", &[SIDE, SIDE, 1.0]),
    ("time", &[MOMENT]),
    ("mouse", &[0.0; 4]),
    ("timedelta", &[1.0 / 60.0]),
    ("framerate", &[60.0]),
    ("samplerate", &[44_100.0]),
    ("date", &[2026.0, 0.0, 1.0, MOMENT]),
    ("channeltime", &[MOMENT; 4]),
];

/// The name that [`CUSTOMARY`] has for a uniform such as `iTime`, `u_time` or `params.time`.
pub fn customary_name(path: &str) -> String {
    let name = path.rsplit('.').next().unwrap_or(path);
    let is_prefixed =
        name.starts_with(['i', 'u']) && name[1..].starts_with(|c: char| c == '_' || c.is_uppercase());
    name[usize::from(is_prefixed)..].replace('_', "").to_lowercase()
}

/// Changes the general samples. Those of other seeds than 0 stay as various as they are, but for the picture's size.
pub fn adapt(inputs: &mut Inputs, loaded: &Loaded, seed: u64) {
    let first_texture = inputs.textures.first().map(|texture| texture.size.map(|side| side as f32));
    for field in loaded.placement.fields(&loaded.pasted) {
        let name = customary_name(&field.path);
        let floats = match CUSTOMARY.iter().find(|row| row.0 == name) {
            _ if field.scalar.base != BaseType::Float => None,
            _ if field.shape[0] > 1 => Some(transform(&field, seed)),
            _ if name == "channelresolution" => first_texture.map(Vec::from),
            _ if loaded.pasted.info.stage != Stage::Fragment => None,
            Some((_, floats)) if seed == 0 || name == "resolution" => Some(floats.to_vec()),
            _ => None,
        };
        let Some(block) = block(inputs, field.bound) else { continue };
        for (index, &place) in field.words.iter().enumerate() {
            let default =
                loaded.names.uniform_defaults.get(&place).copied().filter(|_| seed == 0 && field.is_loose());
            let word = default.or(floats.as_ref().map(|floats| floats[index % floats.len()].to_bits()));
            block.get_mut(place as usize).zip(word).into_iter().for_each(|(old, word)| *old = word);
        }
    }
}

/// The words of the inputs that hold what is bound there.
pub fn block(inputs: &mut Inputs, bound: Bound) -> Option<&mut Vec<u32>> {
    match bound {
        Bound::PushConstants => Some(&mut inputs.push_constants),
        Bound::Resource(_, name) => {
            let mut buffers = inputs.buffers.iter_mut().filter(|buffer| buffer.kind == ResourceKind::Ubo);
            Some(&mut buffers.find(|buffer| buffer.descriptor().answers_to(name))?.data)
        }
    }
}

/// A turn about z and a small shift, by columns. The sines and cosines are those of right triangles with whole sides.
fn transform(field: &Field, seed: u64) -> Vec<f32> {
    const TURNS: [[f32; 2]; 3] = [[0.96, 0.28], [0.8, -0.6], [0.6, 0.8]];
    let [cosine, sine] = TURNS
        [((seed % 3) as usize + field.words.first().map_or(0, |&word| word as usize / 16)) % TURNS.len()];
    let whole =
        [[cosine, sine, 0.0, 0.0], [-sine, cosine, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.125, -0.25, 0.5, 1.0]];
    let [columns, rows] = field.shape.map(usize::from);
    whole.iter().take(columns).flat_map(|column| column.iter().take(rows).copied()).collect()
}
