//! Checks that a shader is well formed, so that passes can index and unwrap freely.

mod flow;
mod shapes;
mod sizes;

pub(crate) use shapes::{instruction, is_legal_shape};
pub(crate) use sizes::sizes;

use crate::{Diagnostic, Origin, Shader, limits};

/// Checks all that the parser guarantees. Use it after a pass.
pub fn validate(shader: &Shader) -> Result<(), Vec<Diagnostic>> {
    let mut errors = sizes(shader, Origin::default());
    for func in shader.functions.values() {
        if func.float_controls != shader.info.float_controls {
            errors
                .push(Diagnostic::new(Origin::default(), "a function's float controls are not the shader's"));
        }
        for inst in func.values().map(|value| &func[value]) {
            errors.extend(instruction(shader, func, inst).err().map(|why| Diagnostic::new(inst.origin, why)));
        }
    }
    errors.extend(structure(shader));
    errors.truncate(limits::DIAGNOSTICS);
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

/// What cannot be seen from one instruction alone.
pub(crate) fn structure(shader: &Shader) -> Vec<Diagnostic> {
    shader.functions.values().flat_map(|func| flow::check(shader, func)).collect()
}

/// Refuses the operations that parse, but that nothing can compile or run.
pub fn require_known_operations(shader: &Shader) -> Result<(), Diagnostic> {
    let mut insts = shader.functions.values().flat_map(|func| func.values().map(move |value| &func[value]));
    insts.try_for_each(|inst| match &inst.kind {
        crate::InstKind::Unknown(unknown) => Err(Diagnostic::new(inst.origin, unknown.complaint())),
        _ => Ok(()),
    })
}

impl crate::Unknown {
    pub(crate) fn complaint(&self) -> String {
        use crate::diagnostic::{quote, suggestion};
        if ["@rq_", "@ray_intersection_ir3", "@load_uav_ir3"].iter().any(|start| self.name.starts_with(start))
        {
            return format!(
                "{} is part of a ray query, and ir3lab does not support those",
                quote(&self.name)
            );
        }
        let (kind, name, known): (_, _, Vec<_>) = match self.name.strip_prefix('@') {
            Some(name) => ("intrinsic", name, crate::IntrinsicOp::ALL.iter().map(|op| op.name()).collect()),
            None => ("operation", &self.name, crate::AluOp::ALL.iter().map(|op| op.name()).collect()),
        };
        format!("the {kind} {} is not known{}", quote(name), suggestion(name, known))
    }
}
