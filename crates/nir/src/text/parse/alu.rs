//! ALU instructions. Source modifiers and `.sat` become instructions of their own.

use smallvec::SmallVec;

use super::body::Body;
use super::operand::components;
use super::renamed::{self, Removed};
use super::scanner::{Result, Scanner};
use crate::*;

/// Mesa 26 prints float controls in a comment.
fn commented_flags(comment: &str) -> AluFlags {
    if comment.is_empty() {
        return AluFlags::empty();
    }
    let flag = |word| match word {
        "exact" | "no-contract" | "no-reassoc" | "no-transform" => AluFlags::EXACT,
        "sz" => AluFlags::PRESERVE_SIGNED_ZERO,
        "inf" => AluFlags::PRESERVE_INF,
        "nan" => AluFlags::PRESERVE_NAN,
        _ => AluFlags::empty(),
    };
    let is_controls =
        ["exact", "no-", "preserve:"].iter().any(|start| comment.trim_start().starts_with(start));
    if is_controls { comment.split([' ', ',', ':']).map(flag).collect() } else { AluFlags::empty() }
}

impl<'a> Body<'a, '_, '_, '_> {
    pub fn alu(&mut self, name: &str, line: &mut Scanner<'a>, def: Def) -> Result<Value> {
        let (op, removed) = match AluOp::from_name(name).map(|op| (op, None)).or_else(|| renamed::alu(name)) {
            Some(found) => found,
            None => return self.unknown(name.to_owned(), line, def),
        };
        let mut flags = commented_flags(line.comment());
        let op = self.multiply_add(name, flags).unwrap_or(op);
        flags.set(AluFlags::EXACT, line.eat("!") || flags.contains(AluFlags::EXACT));
        let saturate = line.eat(".sat");
        flags.set(AluFlags::NO_SIGNED_WRAP, line.eat(".nsw"));
        flags.set(AluFlags::NO_UNSIGNED_WRAP, line.eat(".nuw"));
        self.b.flags = flags & AluFlags::FLOAT_CONTROLS;

        let inputs = op.info().inputs;
        let mut srcs = SmallVec::new();
        for (i, input) in inputs.iter().enumerate() {
            if i > 0 && !line.eat(",") {
                return Err(line.expected(&format!("`,`, as `{name}` takes {} sources", inputs.len())));
            }
            let count = if input.components == 0 { def.components } else { input.components };
            let is_float = input.ty.base == BaseType::Float || name == "fmov";
            let src = self.alu_source(line, count, is_float)?;
            let is_wide_bool =
                input.ty.base == BaseType::Bool && self.b.bit_size(src.value) != 1 && op != AluOp::B2b1;
            srcs.push(if is_wide_bool { AluSrc::whole(self.narrow_bool(src.operand(count))) } else { src });
        }
        let value = self.alu_result(Alu { op, flags, srcs }, removed, def)?;
        if saturate { self.modifier(AluOp::Fsat, AluSrc::whole(value), def.components) } else { Ok(value) }
    }

    /// Mesa after 26.1 has made `ffma` fused. Nothing in a text tells its version, but that it has the new names.
    fn multiply_add(&mut self, name: &str, commented: AluFlags) -> Option<AluOp> {
        let fused = match name {
            "ffma" => AluOp::FfmaFused,
            "ffmaz" => AluOp::FfmazFused,
            _ => return None,
        };
        let lines = self.parser.lines;
        let is_new_name = |line: &Line| ["= fmad", "= ffma_weak"].iter().any(|name| line.text.contains(name));
        if *self.parser.has_split_ffma.get_or_insert_with(|| lines.iter().any(is_new_name)) {
            return Some(fused);
        }
        if commented.contains(AluFlags::EXACT) {
            let message = format!(
                "`{name}` is taken to round its product, as in Mesa 26.1; if this is from a later Mesa, write `{}`",
                fused.name()
            );
            self.parser.warn(self.b.origin, message);
        }
        None
    }

    fn alu_result(&mut self, alu: Alu, removed: Option<Removed>, def: Def) -> Result<Value> {
        match removed {
            Some(Removed::Intrinsic(op)) => {
                let source = self.b.value(alu.srcs[0].operand(def.components));
                self.checked(InstKind::Intrinsic(Intrinsic::new(op, &[source])), def)
            }
            Some(Removed::NotZero(compare)) => {
                let zero = self.b.imm(0, self.b.bit_size(alu.srcs[0].value));
                let srcs = [alu.srcs[0], zero.channel(0).into()].into_iter().collect();
                self.alu_result(Alu { op: compare, srcs, ..alu }, None, def)
            }
            Some(Removed::AsFloat) => {
                let answer = self.checked(InstKind::Alu(alu), Def::BOOL)?;
                self.checked(InstKind::Alu(Alu::new(AluOp::B2f32, &[answer])), def)
            }
            Some(Removed::FloatLogic(logic)) => {
                let truth = Def { bit_size: 1, ..def };
                let is_set = |&src: &AluSrc| {
                    let test = Alu { srcs: [src].into_iter().collect(), ..alu };
                    self.alu_result(test, Some(Removed::NotZero(AluOp::Fneu)), truth)
                };
                let operands: Vec<_> = alu.srcs.iter().map(is_set).collect::<Result<_>>()?;
                let answer = self.checked(InstKind::Alu(Alu::new(logic, &operands)), truth)?;
                self.checked(InstKind::Alu(Alu::new(AluOp::B2f32, &[answer])), def)
            }
            Some(Removed::Replicated) => {
                let scalar = self.checked(InstKind::Alu(alu), Def { components: 1, ..def })?;
                Ok(self.b.value(AluSrc::from(scalar.channel(0)).operand(def.components)))
            }
            None if alu.op.info().output.ty == AluType::new(BaseType::Bool, 1) && def.bit_size != 1 => {
                let narrow = self.checked(InstKind::Alu(alu), Def { bit_size: 1, ..def })?;
                self.widen_bool(narrow, def)
            }
            None => self.checked(InstKind::Alu(alu), def),
        }
    }

    /// `-abs(%1.xy)`, of which `count` components are read.
    fn alu_source(&mut self, line: &mut Scanner<'a>, count: u8, is_float: bool) -> Result<AluSrc> {
        let negate = line.eat("-");
        let absolute = line.eat("abs(");
        let start = *line;
        let value = self.source(line)?;
        let available = self.b.components(value);
        let swizzle = match components(line, available)? {
            Some((swizzle, given)) if given == count => swizzle,
            Some((swizzle, 1)) => Swizzle::splat(swizzle.get(0)),
            None if available == count => Swizzle::IDENTITY,
            None if available == 1 => Swizzle::splat(0),
            other => {
                let given = other.map_or(available, |swizzle| swizzle.1);
                return Err(
                    start.error(format!("this source gives {given} components where {count} are read"))
                );
            }
        };
        let mut src = AluSrc { value, swizzle };
        if absolute {
            line.expect(")")?;
            src =
                AluSrc::whole(self.modifier(if is_float { AluOp::Fabs } else { AluOp::Iabs }, src, count)?);
        }
        if negate {
            src =
                AluSrc::whole(self.modifier(if is_float { AluOp::Fneg } else { AluOp::Ineg }, src, count)?);
        }
        Ok(src)
    }

    pub fn modifier(&mut self, op: AluOp, src: AluSrc, components: u8) -> Result<Value> {
        let alu = Alu { op, flags: self.b.flags, srcs: [src].into_iter().collect() };
        self.checked(InstKind::Alu(alu), Def { components, ..self.b[src.value].def })
    }
}
