//! The limits on sizes that the text declares.

use rustc_hash::FxHashMap;

use crate::diagnostic::quote;
use crate::*;

/// `header` is where to report what is wrong with the header.
pub fn sizes(shader: &Shader, header: Origin) -> Vec<Diagnostic> {
    let info = &shader.info;
    let declared = [
        ("workgroup size", info.workgroup_invocations(), limits::WORKGROUP_INVOCATIONS),
        ("shared size", info.shared_size, limits::MEMORY_BYTES),
        ("scratch size", info.scratch_size, limits::MEMORY_BYTES),
        ("size of the constant data", info.constant_data_size, limits::MEMORY_BYTES),
    ];
    let mut errors: Vec<_> = declared
        .iter()
        .filter(|(_, size, limit)| size > limit)
        .map(|(what, size, limit)| {
            Diagnostic::new(header, format!("the {what}, {size}, passes the limit of {limit}"))
        })
        .collect();

    let mut measurer = Measurer { types: &shader.types, known: FxHashMap::default() };
    let variables = shader.variables.values().map(|variable| (variable.ty, variable.origin));
    let insts = shader.functions.values().flat_map(|func| func.insts.values());
    let derefs = insts.filter_map(|inst| Some((inst.as_deref()?.ty, inst.origin)));
    errors.extend(variables.chain(derefs).find_map(|(ty, origin)| {
        let complaint = match measurer.measure(ty, 0) {
            None => format!("contains itself, or nests past the limit of {}", limits::TYPE_NESTING),
            Some((size, _)) if size > limits::ARRAY_SCALARS => {
                format!("passes the limit of {} scalars", limits::ARRAY_SCALARS)
            }
            Some(_) => return None,
        };
        Some(Diagnostic::new(origin, format!("the type {} {complaint}", quote(&shader.types.name(ty)))))
    }));
    errors
}

struct Measurer<'a> {
    types: &'a Types,
    known: FxHashMap<TypeId, (u32, usize)>,
}

impl Measurer<'_> {
    /// A type's size, where nothing counts for less than 1, and its height. `None` if it nests too deeply.
    fn measure(&mut self, ty: TypeId, depth: usize) -> Option<(u32, usize)> {
        let (size, height) = match self.known.get(&ty) {
            Some(&known) => known,
            None if depth > limits::TYPE_NESTING => return None,
            None => {
                let elements = self.types.elements(ty);
                let mut parts =
                    elements.into_iter().chain(self.types.members(ty).iter().map(|member| (member.ty, 1)));
                let (size, height) = parts.try_fold((0u32, 0), |(size, height), (part, count)| {
                    let part = self.measure(part, depth + 1)?;
                    Some((size.saturating_add(part.0.saturating_mul(count.max(1))), height.max(part.1 + 1)))
                })?;
                (size.max(self.types.def(ty).map_or(1, |def| def.components.into())), height)
            }
        };
        self.known.insert(ty, (size, height));
        (depth + height <= limits::TYPE_NESTING).then_some((size, height))
    }
}
