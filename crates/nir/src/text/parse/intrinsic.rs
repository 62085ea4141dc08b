//! Intrinsic instructions, and what old dumps leave out of them.

use super::body::Body;
use super::renamed;
use super::scanner::{Result, Scanner};
use super::variable::numbered_slot;
use crate::*;

impl<'a> Body<'a, '_, '_, '_> {
    pub fn intrinsic(&mut self, line: &mut Scanner<'a>, def: Def) -> Result<Value> {
        let name = line.word();
        if let Some(part) = renamed::part_of_frag_coord(name) {
            let coord = self.b.load(IntrinsicOp::LoadFragCoord, &[], Def::new(4, 32));
            let channels: Vec<_> = part.iter().map(|&i| coord.channel(i)).collect();
            let part = self.b.vec(&channels);
            return self.modifier(AluOp::Mov, AluSrc::whole(part), def.components);
        }
        let known = match name {
            // Before it had scopes, this was the workgroup's execution barrier.
            "barrier" if !line.rest().contains("scope") => renamed::barrier("control_barrier"),
            _ => IntrinsicOp::from_name(name)
                .map(|op| Intrinsic::new(op, &[]))
                .or_else(|| renamed::intrinsic(name)),
        };
        let Some(mut intrinsic) = known else { return self.unknown(format!("@{name}"), line, def) };
        self.intrinsic_sources(line, &mut intrinsic)?;
        self.default_indices(&mut intrinsic, def);
        let has_io = self.indices(line, &mut intrinsic)?;
        if intrinsic.op().has(Index::Io) && !has_io {
            self.infer_io(&mut intrinsic, line.raw_rest());
        }
        if intrinsic.op().is(Family::BOOLEAN) && def.bit_size > 1 {
            let narrow = self.checked(InstKind::Intrinsic(intrinsic), Def { bit_size: 1, ..def })?;
            return self.widen_bool(narrow, def);
        }
        self.checked(InstKind::Intrinsic(intrinsic), def)
    }

    fn intrinsic_sources(&mut self, line: &mut Scanner<'a>, intrinsic: &mut Intrinsic) -> Result<()> {
        let mut ahead = *line;
        if ahead.eat("(") && (ahead.peek() == b')' || self.at_source(ahead)) {
            *line = ahead;
            while !line.eat(")") {
                if !intrinsic.srcs.is_empty() && !line.eat(",") {
                    let why = if line.peek() == b'.' { " (only ALU sources take a swizzle)" } else { "" };
                    return Err(line.expected(&format!("`,` or `)`{why}")));
                }
                intrinsic.srcs.push(self.source(line)?);
            }
        }
        let sources = intrinsic.op().info().sources;
        if sources.get(intrinsic.srcs.len()).is_some_and(|source| source.role == Role::Lod) {
            intrinsic.srcs.push(self.b.imm_u32(0));
        }
        // How many counters these take has changed, and nothing here reads them.
        use IntrinsicOp::{EmitVertexWithCounter, EndPrimitiveWithCounter, Nop};
        if let (Nop | EmitVertexWithCounter | EndPrimitiveWithCounter, Some(&first)) =
            (intrinsic.op(), intrinsic.srcs.first())
        {
            intrinsic.srcs.resize(sources.len(), first);
        }
        for (src, _) in
            intrinsic.srcs.iter_mut().zip(sources).filter(|(_, source)| source.role == Role::Condition)
        {
            *src = self.narrow_bool((*src).into());
        }
        Ok(())
    }

    /// What the indices that the text leaves out should be, where that is not zero.
    fn default_indices(&self, intrinsic: &mut Intrinsic, def: Def) {
        let stored = intrinsic.op().position(Role::Value).and_then(|i| intrinsic.srcs.get(i));
        let stored = stored.map_or(Def::NONE, |&value| self.b[value].def);
        intrinsic.set_write_mask(stored.full_mask());
        intrinsic.set_src_type(AluType::new(BaseType::Float, stored.bit_size));
        intrinsic.set_dest_type(AluType::new(BaseType::Float, def.bit_size));
        intrinsic.set_reduction_op(AluOp::Iadd);
        intrinsic.set_image_dim(SamplerDim::D2);
        intrinsic.set_range(if intrinsic.op().has(Index::Io) { 1 } else { u32::MAX });
    }

    /// Until 2020, only `base` told which input or output was meant.
    fn infer_io(&mut self, intrinsic: &mut Intrinsic, comments: &str) {
        let mode = intrinsic.op().io_mode();
        let shader = &self.parser.shader;
        let base = intrinsic.base() as u32;
        let declared = (base.saturating_sub(32)..=base).rev().find_map(|first| {
            let variable = &shader.variables[*self.parser.by_driver_location.get(&(mode, first))?];
            Some((variable.slot()?.offset(base - first)?, variable.ty, base - first))
        });
        if let Some((location, ty, skipped)) = declared {
            let slots = shader
                .types
                .elements(ty)
                .map_or(1, |elements| elements.1)
                .saturating_sub(skipped)
                .clamp(1, 32) as u8;
            intrinsic.set_io(IoSemantics { slots, ..location.into() });
            if let Some(scalar) = shader.types.scalar(ty) {
                intrinsic.set_dest_type(AluType { base: scalar.base, ..intrinsic.dest_type() });
                intrinsic.set_src_type(AluType { base: scalar.base, ..intrinsic.src_type() });
            }
            return;
        }
        let first = match numbered_slot(shader.info.stage, mode, 0) {
            Slot::Attribute(_) => Slot::ATTRIB_GENERIC0,
            Slot::FragResult(_) => Slot::DATA0,
            _ => Slot::VAR0,
        };
        let is_position = mode == Modes::SHADER_OUT && comments.contains("gl_Position");
        let location = if is_position { Slot::POS } else { first.offset(base).unwrap_or(first) };
        intrinsic.set_io(location.into());
        let message = format!("nothing says which slot `base={base}` is, so it is assumed to be {location}");
        self.parser.warn(self.b.origin, message);
    }
}
