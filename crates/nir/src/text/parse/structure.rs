//! Declarations of structures. Mesa seldom prints them, but with one a user can say how a buffer is laid out.

use super::Parser;
use super::scanner::{Result, Scanner, integer};
use crate::text::names::type_named;
use crate::*;

impl<'a> Parser<'a> {
    /// `NAME { layout(offset=16) vec4 a; float b[2]; }`, on one line or several.
    pub(super) fn structure(&mut self, mut line: Scanner<'a>) -> Result<()> {
        let start = line;
        let structure = self.type_named(line.take_while(|byte| !b" \t{".contains(&byte)), start.origin())?;
        if !matches!(self.shader.types[structure], Type::Struct { .. }) {
            return Err(start.expected("the name of a structure"));
        }
        line.expect("{")?;
        self.shader.types.mark_declared(structure);
        while !line.eat("}") {
            if line.at_end() {
                line = self
                    .next_line()
                    .ok_or_else(|| start.error("the text ends before this is closed with `}`"))?;
            } else if !line.eat(";") && !line.eat(",") {
                let member = self.member(&mut line)?;
                self.shader.types.intern_member(structure, member);
            }
        }
        Ok(())
    }

    fn member(&mut self, line: &mut Scanner<'a>) -> Result<Member> {
        let start = *line;
        let layout = if line.eat_word("layout") { line.bracketed()? } else { "" };
        let offset = layout.split(',').find_map(|entry| entry.trim().strip_prefix("offset"));
        let offset = offset.map(|text| {
            integer(text.trim_start_matches([' ', '='])).and_then(|offset| offset.try_into().ok())
        });
        let words: Vec<_> = line.take_while(|byte| !b";,}/".contains(&byte)).split_whitespace().collect();
        let (&[.., ty, name], false) = (&words[..], offset == Some(None)) else {
            return Err(start.expected("a member such as `layout(offset=16) vec4 color;`"));
        };
        let (name, lengths) = name.split_at(name.find('[').unwrap_or(name.len()));
        let ty =
            type_named(&mut self.shader.types, &[ty, lengths].concat()).map_err(|why| start.error(why))?;
        Ok(Member { name: name.replace(char::is_control, "_").into(), ty, offset: offset.flatten() })
    }
}
