//! Buffers, textures, samplers and images.

use nir::{Access, Api, ImageFormat, Location, Modes, OpaqueKind, Variable};
use spv::{Decoration, Op};

use crate::Reader;
use crate::instruction::Id;
use crate::module::Target;
use crate::pointer::Pointer;

const ACCESSES: [(Decoration, Access); 5] = [
    (Decoration::Coherent, Access::COHERENT),
    (Decoration::Volatile, Access::VOLATILE),
    (Decoration::Restrict, Access::RESTRICT),
    (Decoration::NonWritable, Access::READONLY),
    (Decoration::NonReadable, Access::WRITEONLY),
];

/// Mesa's names for the image formats, in the order of SPIR-V's numbers.
const FORMATS: &str = "none r32g32b32a32_float r16g16b16a16_float r32_float r8g8b8a8_unorm r8g8b8a8_snorm \
    r32g32_float r16g16_float r11g11b10_float r16_float r16g16b16a16_unorm r10g10b10a2_unorm r16g16_unorm r8g8_unorm \
    r16_unorm r8_unorm r16g16b16a16_snorm r16g16_snorm r8g8_snorm r16_snorm r8_snorm r32g32b32a32_sint \
    r16g16b16a16_sint r8g8b8a8_sint r32_sint r32g32_sint r16g16_sint r8g8_sint r16_sint r8_sint r32g32b32a32_uint \
    r16g16b16a16_uint r8g8b8a8_uint r32_uint r10g10b10a2_uint r32g32_uint r16g16_uint r8g8_uint r16_uint r8_uint \
    r64_uint r64_sint";

impl Reader<'_> {
    /// `block` is the structure's type.
    pub(super) fn declare_buffer(&mut self, id: Id, block: Id, mut variable: Variable) -> Pointer {
        let count = self.shader.types.members(self.shader.types.without_arrays(variable.ty)).len() as u32;
        let members = || (0..count).map(|member| self.access((block, Some(member))));
        // A promise holds for the block if it does for every member, and a demand if it does for any.
        let promised = members().reduce(Access::intersection).unwrap_or_default();
        let demanded = members().collect::<Access>() & (Access::COHERENT | Access::VOLATILE);
        variable.access = self.access((id, None)) | promised | demanded;
        variable.ty = self.shader.types.laid_out(variable.ty, variable.mode);
        self.bind(Some(id), variable)
    }

    pub(super) fn declare_opaque(&mut self, id: Id, image_type: Id, mut variable: Variable) -> Pointer {
        let definition =
            self.module.definition(image_type).filter(|definition| definition.op == Op::TypeImage);
        let format = definition.and_then(|image| FORMATS.split(' ').nth(*image.words.get(6)? as usize));
        variable.format = format.and_then(ImageFormat::from_name).unwrap_or_default();
        variable.access = self.access((id, None));
        self.bind_opaque(Some(id), variable)
    }

    pub(super) fn bind_opaque(&mut self, id: Option<Id>, mut variable: Variable) -> Pointer {
        let is_image =
            self.shader.types.opaque(variable.ty).is_some_and(|opaque| opaque.kind == OpaqueKind::Image);
        variable.mode = if is_image { Modes::IMAGE } else { Modes::UNIFORM };
        if self.settings.api == Api::Gl {
            variable.location = Location::Number(0);
        }
        self.bind(id, variable)
    }

    pub(super) fn bind(&mut self, id: Option<Id>, mut variable: Variable) -> Pointer {
        let decoration = |wanted| self.module.decoration(id?, wanted);
        let binding = decoration(Decoration::Binding);
        variable.binding = binding.unwrap_or(0);
        variable.set =
            (self.settings.api == Api::Vulkan).then(|| decoration(Decoration::DescriptorSet).unwrap_or(0));
        variable.initializer = None;
        // glslang also writes a binding of 0 where the source has none.
        self.add_global(variable, binding.is_none_or(|binding| binding == 0))
    }

    fn access(&self, target: Target) -> Access {
        let stated = ACCESSES
            .iter()
            .filter(|(decoration, _)| self.module.decoration_of(target, *decoration).is_some());
        stated.map(|&(_, access)| access).collect()
    }
}
