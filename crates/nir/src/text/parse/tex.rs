//! Texture instructions.

use super::body::Body;
use super::scanner::{Result, Scanner};
use crate::diagnostic::{quote, suggestion};
use crate::text::names::flag_named;
use crate::*;

impl<'a> Body<'a, '_, '_, '_> {
    /// `(float32)txl %3 (coord), %0 (lod), 1 (texture), 0 (sampler), 2D`
    pub fn tex(&mut self, line: &mut Scanner<'a>, def: Def) -> Result<Value> {
        let start = *line;
        let stated_type = match line.peek() {
            b'(' => Some(
                AluType::from_name(line.bracketed()?)
                    .ok_or_else(|| start.expected("a type such as `(float32)`"))?,
            ),
            _ => None,
        };
        let name = line.word();
        let op = match TexOp::from_name(name) {
            Some(TexOp::Tex) if line.eat("(pre-dispatchable)") => TexOp::TexPrefetch,
            Some(op) => op,
            None if name.is_empty() => return Err(line.expected("a texture operation")),
            None => return self.unknown(name.to_owned(), line, def),
        };
        let mut tex = Tex::new(op, AluType::new(BaseType::Float, def.bit_size), &[]);
        line.eat(",");
        while !line.at_end() {
            self.tex_entry(line, &mut tex)?;
            if !line.eat(",") {
                break;
            }
        }
        // ir3 goes by the sources where they say more than the name does.
        if tex.op == TexOp::Tex && tex.src(TexSrc::Lod).is_some() {
            tex.op = TexOp::Txl;
        } else if tex.op == TexOp::Tex && tex.src(TexSrc::Bias).is_some() {
            tex.op = TexOp::Txb;
        }
        if self.has_packed_sources(&tex) {
            tex.flags |= TexFlags::PACKED;
        }
        tex.dest_type.base = stated_type.map_or_else(|| self.likely_texel_type(&tex), |ty| ty.base);
        self.checked(InstKind::Tex(Box::new(tex)), def)
    }

    /// Mesa prints image processing alike before and after it has packed the sources.
    fn has_packed_sources(&self, tex: &Tex) -> bool {
        let is_inverse_area = |size: Value| {
            let second = self.b.chase(size.channel(self.b.components(size).min(2) - 1));
            self.b.constant(second).is_some_and(|bits| bits >> 16 == 0)
                || self.b.operands_of::<1>(second, AluOp::U2u32).is_some()
                || [IntrinsicOp::PreambleStartIr3, IntrinsicOp::LoadPreamble]
                    .into_iter()
                    .any(|op| self.b.has_intrinsic(op))
        };
        tex.src(TexSrc::RefCoord).is_some_and(|place| self.b.components(place) == 1)
            || tex.src(TexSrc::BoxSize).is_some_and(is_inverse_area)
    }

    /// The result's type was not printed before 2020.
    fn likely_texel_type(&mut self, tex: &Tex) -> BaseType {
        if matches!(tex.op, TexOp::Txs | TexOp::QueryLevels | TexOp::TextureSamples) {
            return BaseType::Int;
        }
        let shader = &self.parser.shader;
        let declared = match tex.src(TexSrc::TextureDeref) {
            Some(deref) => self.b[deref].as_deref().and_then(|deref| shader.types.opaque(deref.ty)),
            None => {
                self.parser.textures.get_or_insert_with(|| shader.declared_textures()).get(tex.texture_index)
            }
        };
        declared.map_or(BaseType::Float, |opaque| opaque.texel)
    }

    fn tex_entry(&mut self, line: &mut Scanner<'a>, tex: &mut Tex) -> Result<()> {
        if self.at_source(*line) {
            let value = self.source(line)?;
            let start = *line;
            let role = line.bracketed()?;
            let unknown = || {
                let hint = suggestion(role, TexSrc::ALL.iter().map(|role| role.name()));
                start.error(format!("{} is not a kind of texture source{hint}", quote(role)))
            };
            tex.srcs.push((TexSrc::from_name(role).ok_or_else(unknown)?, value));
            return Ok(());
        }
        if line.eat("{") {
            return gather_offsets(line).map(|offsets| tex.gather_offsets = Some(offsets));
        }
        let start = *line;
        let entry = line.take_while(|byte| byte != b',' && byte != b'/').trim();
        let (number, label) = entry.split_once(" (").unwrap_or_default();
        match (number.parse::<u32>(), label) {
            (Ok(index), "texture)") => tex.texture_index = index,
            (Ok(index), "sampler)") => tex.sampler_index = index,
            (Ok(component @ 0..4), "gather_component)") => tex.gather_component = component as u8,
            (Ok(_), _) => {
                return Err(start.expected("`N (texture)`, `N (sampler)` or a gather component below 4"));
            }
            _ => match (SamplerDim::from_name(entry), flag_named(&entry.replace(' ', "_"))) {
                (Some(dim), _) => tex.dim = Some(dim),
                (_, Some(flag)) => tex.flags |= flag,
                _ if entry == "skip_helpers" || entry.starts_with("backend_flags") => {}
                _ => self
                    .parser
                    .warn(start.origin(), format!("{} is not known, and has no effect", quote(entry))),
            },
        }
        Ok(())
    }
}

/// `(0, 1), (1, 1), (1, 0), (0, 0) } (offsets)`
fn gather_offsets(line: &mut Scanner) -> Result<[[i8; 2]; 4]> {
    let mut offsets = [[0; 2]; 4];
    for [x, y] in &mut offsets {
        line.eat(",");
        line.expect("(")?;
        *x = line.number()?;
        line.expect(",")?;
        *y = line.number()?;
        line.expect(")")?;
    }
    line.expect("}")?;
    line.expect("(offsets)").map(|()| offsets)
}
