//! What a listing gives away about its NIR that the NIR's own text does not say.

use isa::{Category, Gpu, IndexMode, Listing, Opcode, Options};
use launch::{ConstLayout, PushConsts, RegionKind, ResourceName, Stage};
use nir::{IntrinsicOp, Sampled, Shader};

use crate::recognise::Code;
use crate::{ErrorKind, Note};

/// Where Turnip puts the push constants of an a7xx vertex shader that has driver parameters: at `c8.x`.
const PUSH_CONSTANTS_AFTER_PARAMS: i32 = 32;

impl Code {
    /// The const layout at its head. Code for another GPU may not assemble for this one, but its head reads the same.
    pub(crate) fn layout(&self, gpu: &Gpu) -> Option<ConstLayout> {
        let head: String = self.text.split_inclusive('\n').filter(|line| line.starts_with(';')).collect();
        Listing::parse(&(head + "\nend"), gpu).ok().map(|listing| listing.program.layout)
    }
}

/// Which textures the code samples as arrays. It is only read if the NIR leaves a shape in doubt.
pub(crate) fn sampled_textures(shader: &Shader, code: Option<&Code>, gpu: &Gpu) -> Vec<Sampled> {
    let func = shader.entry();
    let is_in_doubt = func.values().filter_map(|value| func[value].as_tex()).any(|tex| tex.shape.is_none());
    let mut gpus = [gpu].into_iter().chain(Gpu::ALL.iter().rev().map(|gpu| -> &Gpu { gpu }));
    let listing = code
        .filter(|_| is_in_doubt)
        .and_then(|code| gpus.find_map(|gpu| code.listing(gpu, ErrorKind::Listing).ok()));
    let sampled = |instr: &isa::Instr| {
        let fields = &instr.fields;
        let is_named = fields.index_mode == IndexMode::Imm && !fields.has(Options::A1);
        let name =
            is_named.then(|| ResourceName { set: fields.base.map(u32::from), index: fields.texture.into() });
        let shows_shape = instr.opcode.category() == Category::Texture
            && !matches!(
                instr.opcode,
                Opcode::Dsx | Opcode::Dsy | Opcode::DsxPp | Opcode::DsyPp | Opcode::GetInfo
            )
            && (is_named || fields.options.intersects(Options::ARRAY | Options::THREE_D));
        let is_prefetch = instr.dsts.iter().all(|dst| dst.reg() == Some(isa::Reg::NONE));
        // A level of detail does not depend on the layer.
        (shows_shape && !is_prefetch && instr.opcode != Opcode::GetLod)
            .then(|| Sampled { name, is_array: fields.has(Options::ARRAY) })
    };
    listing.iter().flat_map(|(listing, _)| &listing.program.code).filter_map(sampled).collect()
}

/// Makes each `load_const_ir3` of NIR that is not final count from the first push constant.
///
/// Turnip has added the place of the push constants in the const file, which only its listing states.
pub(crate) fn rebase_push_constants(shader: &mut Shader, code: Option<&Code>, gpu: &Gpu) -> Option<Note> {
    let func = shader.entry();
    let loads: Vec<_> = func
        .values()
        .filter(|&value| func.intrinsic_of(value, IntrinsicOp::LoadConstIr3).is_some())
        .collect();
    let base_of = |&value: &nir::Value| Some((func[value].as_intrinsic()?.base(), func[value].origin.line));
    let (least, line) = loads
        .iter()
        .filter_map(base_of)
        .min()
        .filter(|&(least, _)| least < PushConsts::SHARED_FIRST_WORD as i32 / 2)?;
    let stated = code
        .and_then(|code| code.layout(gpu)?.region(RegionKind::PushConsts))
        .map(|region| region.first_word() as i32);
    let has_params = [
        IntrinsicOp::LoadBaseInstance,
        IntrinsicOp::LoadDrawId,
        IntrinsicOp::LoadFirstVertex,
        IntrinsicOp::LoadBaseVertex,
    ]
    .into_iter()
    .any(|op| func.has_intrinsic(op));
    let is_likely = gpu.has_stsc && shader.info.stage == Stage::Vertex && has_params;
    let first = stated
        .or(is_likely.then_some(PUSH_CONSTANTS_AFTER_PARAMS))
        .filter(|&first| 0 < first && first <= least)?;
    for load in loads {
        shader.entry_mut()[load]
            .as_intrinsic_mut()
            .into_iter()
            .for_each(|load| load.set_base(load.base() - first));
    }
    let message = "the push constants are assumed to start at c8.x, behind the driver's parameters; the log's listing would say";
    stated.is_none().then(|| Note { line, message: message.to_owned() })
}
