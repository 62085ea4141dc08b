//! Deref instructions. They are also all that the text says about the members of structures.

use super::body::Body;
use super::scanner::{Result, Scanner, integer};
use crate::diagnostic::quote;
use crate::text::names::flag_named;
use crate::*;

impl<'a> Body<'a, '_, '_, '_> {
    pub fn deref(&mut self, name: &str, line: &mut Scanner<'a>, def: Def) -> Result<Value> {
        let deref = match name {
            "deref_var" => self.deref_var(line)?,
            "deref_struct" => self.deref_struct(line)?,
            "deref_cast" => self.deref_cast(line)?,
            "deref_array" | "deref_array_wildcard" | "deref_ptr_as_array" => {
                let kind = self.deref_element(line, name == "deref_ptr_as_array")?;
                let (modes, ty) = self.pointee(line)?;
                Deref { kind, modes, ty }
            }
            _ => return self.unknown(name.to_owned(), line, def),
        };
        line.eat("(in bounds)");
        self.checked(InstKind::Deref(deref), def)
    }

    /// `(ssbo|global [precision] vec4)`
    fn pointee(&mut self, line: &mut Scanner<'a>) -> Result<(Modes, TypeId)> {
        line.eat("(in bounds)");
        let start = *line;
        let mut words = line.bracketed()?.split_whitespace();
        let modes = words.next().and_then(|modes| modes.split('|').map(flag_named::<Modes>).collect());
        match modes.zip(words.last()) {
            Some((modes, name)) => Ok((modes, self.parser.type_named(name, start.origin())?)),
            None => Err(start.expected("a mode and a type, such as `(function_temp vec4)`")),
        }
    }

    fn deref_var(&mut self, line: &mut Scanner<'a>) -> Result<Deref> {
        line.expect("&")?;
        let name = if line.is_attached() { line.chunk() } else { "" };
        let (modes, ty) = self.pointee(line)?;
        // Mesa declares only one of the inputs or outputs that share a place.
        let id = self.parser.variables.get(name).copied().unwrap_or_else(|| {
            self.parser.warn(self.b.origin, format!("the variable {} is not declared", quote(name)));
            let owner = (modes == Modes::FUNCTION_TEMP).then_some(self.id);
            let variable = Variable::new(name.replace(|c: char| c.is_control() || c == '(', "_"), modes, ty);
            self.parser.declare(name, Variable { owner, origin: self.b.origin, ..variable })
        });
        Ok(Deref { kind: DerefKind::Var(id), modes, ty })
    }

    /// `&(*%1)[%7]`, `&(*%1)[20]` or `&(*%1)[*]`
    fn deref_element(&mut self, line: &mut Scanner<'a>, steps_pointer: bool) -> Result<DerefKind> {
        line.expect("&")?;
        let bracketed = line.eat("(*") || line.eat("(");
        let parent = self.source(line)?;
        if bracketed {
            line.expect(")")?;
        }
        line.expect("[")?;
        let index = match line.peek() {
            b'*' => return line.expect("*]").map(|()| DerefKind::Wildcard { parent }),
            b'0'..=b'9' | b'-' => self.index_constant(line.number()?),
            _ => self.source(line)?,
        };
        line.expect("]")?;
        Ok(if steps_pointer {
            DerefKind::PtrAsArray { parent, index }
        } else {
            DerefKind::Array { parent, index }
        })
    }

    /// `&%2->member`
    fn deref_struct(&mut self, line: &mut Scanner<'a>) -> Result<Deref> {
        line.expect("&")?;
        let start = *line;
        let parent = self.source(line)?;
        line.expect("->")?;
        let name = if line.is_attached() { line.chunk() } else { "" };
        let (modes, ty) = self.pointee(line)?;
        let types = &mut self.parser.shader.types;
        let structure = self.b[parent]
            .as_deref()
            .map(|deref| deref.ty)
            .filter(|&ty| matches!(types[ty], Type::Struct { .. }));
        let structure = structure.ok_or_else(|| start.error("this does not point to a structure"))?;
        if types.is_declared(structure) && types.member_index(structure, name, ty).is_none() {
            let structure = quote(&types.name(structure));
            let ty = types.name(ty);
            return Err(start.error(format!(
                "the declaration of {structure} has no member {}",
                quote(&format!("{ty} {name}"))
            )));
        }
        let member = types.intern_member(
            structure,
            Member { name: name.replace(char::is_control, "_").into(), ty, offset: None },
        );
        Ok(Deref { kind: DerefKind::Struct { parent, member }, modes, ty })
    }

    /// `(vec2 *)%0 (ssbo vec2)  (ptr_stride=0, align_mul=0, align_offset=0)`; the last was once a comment.
    fn deref_cast(&mut self, line: &mut Scanner<'a>) -> Result<Deref> {
        line.bracketed()?;
        let parent = self.source(line)?;
        let (modes, ty) = self.pointee(line)?;
        let properties = line.raw_rest();
        let [stride, align_mul, align_offset] = ["ptr_stride=", "align_mul=", "align_offset="].map(|key| {
            let value = properties.split_once(key).and_then(|(_, rest)| rest.split([',', ')', ' ']).next());
            value.and_then(integer).unwrap_or(0) as u32
        });
        if line.peek() == b'(' {
            line.bracketed()?;
        }
        Ok(Deref { kind: DerefKind::Cast { parent, stride, align_mul, align_offset }, modes, ty })
    }
}
