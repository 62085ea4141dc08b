//! Smaller shaders to try. They need not mean the same, only be valid.

use nir::{Builder, Function, Inst, InstKind, IntrinsicOp, Rewrite, Shader, Value, passes};

/// Whether a text still fails. It is also told the size of the best shader so far.
type Test<'a> = dyn FnMut(&str, u32) -> bool + 'a;

/// A way to get rid of one instruction.
#[derive(Clone, Copy)]
enum Edit {
    /// Drops one that has only an effect.
    Remove,
    /// Puts this integer in its place. On a condition, that takes a whole arm away.
    Integer(u8),
    /// Puts 1.0 in its place.
    Float,
    /// Puts one of its own sources in its place.
    Source(usize),
    /// Puts the first value of its shape in its place, which cuts out a way through memory.
    Earliest,
}

const EDITS: [Edit; 8] = [
    Edit::Remove,
    Edit::Integer(0),
    Edit::Integer(1),
    Edit::Float,
    Edit::Source(0),
    Edit::Source(1),
    Edit::Source(2),
    Edit::Earliest,
];

impl Edit {
    /// `earlier` are the instructions before it.
    fn apply(self, b: &mut Builder<'_>, value: Value, earlier: &[Value]) -> Rewrite {
        let def = b[value].def;
        let splat = |b: &mut Builder, raw| b.imm_vector(&vec![raw; def.components.into()], def.bit_size);
        let fits = |other: &Value| b[*other].def.same_shape(def) && !is_pointer(&b[*other]);
        match self {
            _ if matches!(b[value].kind, InstKind::Jump(_) | InstKind::Deref(_)) => Rewrite::Keep,
            Edit::Remove if !def.exists() => Rewrite::Remove,
            _ if !def.exists() => Rewrite::Keep,
            Edit::Integer(number) => Rewrite::Replace(splat(b, number.into())),
            Edit::Float if def.bit_size >= 16 => {
                Rewrite::Replace(splat(b, nir::number::from_float(1.0, def.bit_size)))
            }
            Edit::Source(which) if !b[value].is_phi() => {
                let mut sources = Vec::new();
                b[value].for_each_src(|source| sources.push(source));
                sources.into_iter().filter(fits).nth(which).into()
            }
            Edit::Earliest => earlier.iter().copied().find(fits).into(),
            _ => Rewrite::Keep,
        }
    }
}

/// Its bits are the compiler's own choice, so as data it would fail in a new way.
fn is_pointer(inst: &Inst) -> bool {
    let is_handle = |intrinsic: &nir::Intrinsic| {
        matches!(intrinsic.op(), IntrinsicOp::BindlessResourceIr3 | IntrinsicOp::DeclReg)
    };
    inst.as_deref().is_some() || inst.as_intrinsic().is_some_and(is_handle)
}

fn counts(inst: &Inst) -> bool {
    !matches!(inst.kind, InstKind::Const(_) | InstKind::Undef)
}

fn instructions(function: &Function) -> impl Iterator<Item = Value> + '_ {
    function.values().filter(|&value| counts(&function[value]))
}

fn size_of(shader: &Shader) -> usize {
    instructions(shader.entry()).count()
}

/// The instructions of a printed shader's entry point, constants aside.
pub(super) fn size(text: &str) -> u32 {
    nir::parse(text).map_or(0, |parsed| size_of(&parsed.shader) as u32)
}

/// Edits runs of instructions, long ones first, until no single one can go.
pub(super) fn shrink(text: String, fails: &mut Test<'_>) -> String {
    let Ok(nir::Parsed { mut shader, .. }) = nir::parse(&text) else { return text };
    let mut length = size_of(&shader).div_ceil(2);
    while length > 0 {
        let before = size_of(&shader);
        EDITS.into_iter().for_each(|edit| sweep(&mut shader, edit, length, fails));
        if length > 1 || size_of(&shader) == before {
            length /= 2;
        }
    }
    drop_declarations(&nir::print(&shader).text, size_of(&shader) as u32, fails)
}

/// From the end, where one edit frees the most.
fn sweep(shader: &mut Shader, edit: Edit, length: usize, fails: &mut Test<'_>) {
    let mut end = size_of(shader);
    while end > 0 {
        let (start, size) = (end.saturating_sub(length), size_of(shader));
        if let Some(smaller) =
            edited(shader, edit, start..end).filter(|smaller| fails(&nir::print(smaller).text, size as u32))
        {
            *shader = smaller;
        }
        end = start.min(size_of(shader));
    }
}

fn edited(shader: &Shader, edit: Edit, range: std::ops::Range<usize>) -> Option<Shader> {
    let all: Vec<Value> = instructions(shader.entry()).collect();
    let (earlier, mut chosen) = (&all[..range.start], all[range].to_vec());
    chosen.sort();
    let mut smaller = shader.clone();
    let function = smaller.entry_mut();
    let changed = function.rewrite(|b, value| {
        if chosen.binary_search(&value).is_ok() { edit.apply(b, value, earlier) } else { Rewrite::Keep }
    });
    if !changed || nir::validate(&smaller).is_err() {
        return None;
    }
    let function = smaller.entry_mut();
    while passes::remove_dead_control_flow(function)
        | passes::remove_trivial_phis(function)
        | passes::remove_dead_code(function)
    {}
    function.compact();
    (size_of(&smaller) < size_of(shader)).then_some(smaller)
}

/// Drops the header's lines and the variables that the failure does without.
fn drop_declarations(text: &str, size: u32, fails: &mut Test<'_>) -> String {
    let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
    let header = 1..lines.iter().position(|line| line.starts_with("decl_")).unwrap_or(0);
    for place in (0..lines.len()).rev() {
        let is_spare = header.contains(&place) || lines[place].trim_start().starts_with("decl_var");
        if is_spare && fails(&[&lines[..place], &lines[place + 1..]].concat().concat(), size) {
            lines.remove(place);
        }
    }
    lines.concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_goes_but_what_the_failure_needs() {
        let text = include_str!("../../../../static/examples/raymarch.nir");
        // As if the compiler went wrong on a square root inside a loop.
        let mut fails = |text: &str, _| {
            nir::parse(text).is_ok()
                && text.split_once("loop {").is_some_and(|(_, body)| body.contains("fsqrt"))
        };
        let reduced = shrink(text.to_owned(), &mut fails);
        assert!(fails(&reduced, 0));
        assert!(size(text) > 100 && size(&reduced) <= 6, "{reduced}");
    }
}
