//! Which edits of Mesa's listing its driver would honour.

use isa::{Listing, Opcode};

use super::kept::{self, Shader};
use crate::run::Executable;
use crate::{Error, ErrorKind, Result};

/// The directives that an override may set, besides `@const`.
const HONOURED: [&str; 5] = ["@branchstack", "@pvtmem", "@localmem", "@constlen", "@earlypreamble"];

/// The lines of `text` that are such directives.
pub fn directives(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| HONOURED.iter().any(|name| line.starts_with(name)))
}

/// Fails with each edit that would have no effect, or would not work. `text` is what `edited` was read from.
pub fn check(edited: &Listing, text: &str, original: &Listing, mesa: &Executable) -> Result<()> {
    let mut faults = Vec::new();
    let mut fault =
        |line: u32, cause: String| faults.push(Error::new(ErrorKind::Listing, cause).at(text, line, 1));
    let line_with =
        |mark: &str| text.lines().position(|line| line.contains(mark)).map(|index| index as u32 + 1);

    let (new, old) = (&edited.program, &original.program);
    let (new_footer, old_footer) = (edited.reported, original.reported);
    let changed = [
        (new.layout != old.layout, "; offsets:", "const layout"),
        (new.live_inputs != old.live_inputs, "@in(", "input registers"),
        (new.inputs != old.inputs, ": inputs:", "inputs"),
        (new.prefetches != old.prefetches, "@tex(", "prefetches"),
        (new.outputs != old.outputs, ": outputs:", "output registers"),
        (new.outputs != old.outputs, "@out(", "output registers"),
        (
            new_footer.double_threadsize != old_footer.double_threadsize,
            "double_threadsize",
            "choice of the wave size",
        ),
        (new_footer.early_preamble < old_footer.early_preamble, "early-preamble", "early preamble"),
    ];
    for (_, mark, what) in changed.into_iter().filter(|(is_changed, ..)| *is_changed) {
        line_with(mark)
            .into_iter()
            .for_each(|line| fault(line, format!("the driver keeps its own {what}, and this differs")));
    }
    let first_uploaded = old.immediates.first().map_or(old.layout.end_vec4(), |row| row.vec4.into());
    for row in new.immediates.iter().filter(|row| !old.immediates.contains(row)) {
        let line = line_with(&format!("@const(c{}.x)", row.vec4)).unwrap_or(1);
        if mesa.gpu.loads_consts_by_preamble {
            fault(line, format!("on {} the driver uploads no @const; change the preamble's stc", mesa.gpu));
        } else if u32::from(row.vec4) < first_uploaded {
            fault(line, format!("the driver takes @const only from c{first_uploaded}.x on"));
        }
    }

    let shader = Shader { code: &mesa.code, interface: &mesa.interface };
    for (index, what) in kept::unmet(&new.code, shader) {
        fault(
            edited.lines[index],
            format!("this needs {what}, which the driver has not set up for Mesa's code"),
        );
    }
    let aliased = |code: &[isa::Instr]| {
        code.iter()
            .filter(|it| it.opcode == Opcode::AliasRt)
            .fold(0_u64, |mask, it| mask | 1 << it.fields.offset)
    };
    if aliased(&new.code) != aliased(&old.code) {
        fault(
            line_with("alias.rt").unwrap_or(1),
            "the driver keeps its own choice of the colours that come from alias.rt".to_owned(),
        );
    }
    if old_footer.early_preamble == Some(true) && new.preamble().is_empty() {
        fault(
            edited.lines[0],
            "the driver starts an early preamble here, so shps and shpe must stay".to_owned(),
        );
    }
    for (opcodes, directive) in
        [([Opcode::Ldp, Opcode::Stp], "@pvtmem"), ([Opcode::Ldl, Opcode::Stl], "@localmem")]
    {
        let first_use = |code: &[isa::Instr]| code.iter().position(|instr| opcodes.contains(&instr.opcode));
        if let (Some(index), None, None) = (first_use(&new.code), first_use(&old.code), line_with(directive))
        {
            fault(
                edited.lines[index],
                format!("Mesa's code has no such memory; ask for it with `{directive} BYTES`"),
            );
        }
    }
    faults.sort_by_key(|fault| fault.line);
    let mut faults = faults.into_iter();
    faults.next().map_or(Ok(()), |first| Err(Error { more: faults.collect(), ..first }))
}
