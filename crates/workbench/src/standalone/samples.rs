//! Plain inputs for code that has no NIR to tell what it reads.

use isa::{Category, IndexMode, Instr, Opcode, Options, Program, Value};
use launch::{Buffer, Inputs, MAX_RESOURCES, ResourceKind, ResourceName, Stage, Texture, Varying, Vec4};

const BUFFER_WORDS: u32 = 256;
const FRACTIONS: [f32; 4] = [0.25, 0.5, 0.75, 1.0];

/// The resource that an instruction names by a number of its own, if it is a buffer or a texture.
pub fn resource(instr: &Instr) -> Option<(ResourceKind, ResourceName)> {
    use Opcode::*;
    let fields = &instr.fields;
    let descriptor = || {
        instr.srcs.first().and_then(|src| if let Value::Imm(index) = src.value { Some(index) } else { None })
    };
    let (kind, index) = match instr.opcode {
        _ if fields.index_mode != IndexMode::Imm || fields.has(Options::TYPED) || fields.has(Options::A1) => {
            return None;
        }
        Ldc | LdcK => (ResourceKind::Ubo, descriptor()?),
        LdibB | StibB | AtomicB | ResInfoB | Ldgb | Stgb | AtomicS => (ResourceKind::Ssbo, descriptor()?),
        Isam if fields.base.is_some() && !fields.ty.is_float() => (ResourceKind::Ssbo, fields.texture.into()),
        _ if is_texture_access(instr) => (ResourceKind::Texture, fields.texture.into()),
        _ => return None,
    };
    Some((kind, ResourceName { set: fields.base.map(u32::from), index }))
}

/// The texture unit also takes derivatives, and moves values between fibers.
pub fn is_texture_access(instr: &Instr) -> bool {
    let is_local =
        ["dsx", "dsy", "quad_shuffle", "brcst", "rget"].iter().any(|it| instr.opcode.name().starts_with(it));
    instr.opcode.category() == Category::Texture && !is_local
}

/// `declared` are the buffers of a computerator file, which has no others.
pub fn add(inputs: &mut Inputs, program: &Program, stage: Stage, declared: &[Buffer]) {
    inputs.buffers.extend_from_slice(declared);
    let uploaded = program.layout.ubo_ranges.iter().map(|range| (ResourceKind::Ubo, range.ubo));
    let set = program.code.iter().find_map(|instr| instr.fields.base).map_or(0, u32::from);
    let prefetched = program.prefetches.iter().map(|fetch| {
        (
            ResourceKind::Texture,
            ResourceName { set: fetch.bindless.then_some(set), index: fetch.texture.into() },
        )
    });
    let named = program.code.iter().filter_map(resource).chain(uploaded).chain(prefetched);
    for (kind, name) in named.filter(|_| declared.is_empty()) {
        let is_full = inputs.buffers.len().max(inputs.textures.len()) == MAX_RESOURCES;
        if !is_full && !inputs.descriptors(kind).any(|known| known.answers_to(name)) {
            add_resource(inputs, kind, name);
        }
    }
    for input in &program.inputs {
        if stage == Stage::Fragment && input.varying {
            inputs.varyings.insert(input.slot, across_the_picture(inputs.sysvals.frag_coord()));
        } else if stage == Stage::Vertex && input.slot.to_string().starts_with("VERT_ATTRIB") {
            inputs.attributes.insert(input.slot, Vec4(FRACTIONS.map(f32::to_bits)));
        }
    }
}

/// An SSBO counts, a UBO repeats four fractions, and a texture is red, green, blue and white.
fn add_resource(inputs: &mut Inputs, kind: ResourceKind, name: ResourceName) {
    if kind == ResourceKind::Texture {
        let texels = [[1, 0, 0, 1], [0, 1, 0, 1], [0, 0, 1, 1], [1u8; 4]];
        let data = texels.as_flattened().iter().map(|&channel| f32::from(channel).to_bits()).collect();
        inputs.textures.push(Texture {
            index: name.index,
            set: name.set,
            size: [2, 2, 1],
            data,
            ..Texture::default()
        });
    } else {
        let word = |at| if kind == ResourceKind::Ubo { FRACTIONS[at as usize % 4].to_bits() } else { at };
        inputs.buffers.push(Buffer::new(kind, name, (0..BUFFER_WORDS).map(word).collect()));
    }
}

fn across_the_picture([x, y, ..]: [f32; 4]) -> Varying {
    let step = 1.0 / nir::PICTURE_SIZE as f32;
    let mut varying = Varying::constant([x * step, y * step, 0.5, 1.0].map(f32::to_bits));
    (varying.ddx[0], varying.ddy[1]) = (step, step);
    varying
}
