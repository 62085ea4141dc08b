//! Inputs and outputs.

use launch::Outputs;

use super::{Invocation, Machine, Vector, narrow, widen};
use crate::*;

/// The most vertices of a patch, and the most that a geometry shader emits.
pub(super) const MAX_VERTICES: usize = 1024;

impl Machine<'_> {
    fn slot(&self, at: Invocation) -> Slot {
        let IoSemantics { location, flags, .. } = at.intrinsic.io();
        let location = if flags.contains(IoFlags::DUALSRC) { Slot::DUAL_SRC_BLEND } else { location };
        location.offset(self.source(at, Role::Offset) as u32).unwrap_or(location)
    }

    /// The outputs that an access is to: a control point's, or the common ones.
    fn outputs_of(&mut self, at: Invocation) -> &mut Outputs {
        if at.intrinsic.src(Role::Vertex).is_none() {
            return &mut self.outputs;
        }
        let vertex = (self.source(at, Role::Vertex) as usize).min(MAX_VERTICES - 1);
        self.vertices.resize(self.vertices.len().max(vertex + 1), Outputs::new());
        &mut self.vertices[vertex]
    }

    pub(super) fn io(&mut self, at: Invocation) -> Option<Vector> {
        use IntrinsicOp::*;
        let intrinsic = at.intrinsic;
        let first = intrinsic.component() as usize;
        let words = match intrinsic.op() {
            LoadInput if self.shader.info.stage == Stage::Vertex => self.inputs.attribute(self.slot(at)),
            LoadInput => self.inputs.varying(self.slot(at)).value.0,
            LoadInterpolatedInput => {
                let bits = self.func.bit_size(intrinsic.srcs[0]);
                let weights = [0, 1]
                    .map(|i| number::to_float(self.get(intrinsic.srcs[0].channel(i), at.lane), bits) as f32);
                let varying = self.inputs.varying(self.slot(at));
                std::array::from_fn(|component| varying.at(component, weights))
            }
            LoadPerVertexInput => {
                let (vertex, info) = (self.source(at, Role::Vertex), &self.shader.info);
                let count = if info.stage == Stage::Geometry {
                    info.geometry.input_vertices
                } else {
                    self.inputs.sysvals.get("patch_vertices_in", 0)
                };
                if vertex >= count.into() {
                    self.memory
                        .warn("vertex", format_args!("vertex {vertex} is read, but there are only {count}"));
                }
                self.inputs.vertex_input(vertex as usize, self.slot(at))
            }
            LoadOutput | LoadPerVertexOutput => {
                let slot = self.slot(at);
                self.outputs_of(at).get(&slot).copied().unwrap_or_default().map(Option::unwrap_or_default)
            }
            StorePerViewOutput
                if self.source(at, Role::View) != u64::from(self.inputs.sysvals.get("view_index", 0)) =>
            {
                [0; 4]
            }
            StoreOutput | StorePerVertexOutput | StorePerViewOutput => {
                self.store_output(at);
                [0; 4]
            }
            EmitVertex | EmitVertexWithCounter => {
                self.vertices.extend((self.vertices.len() < MAX_VERTICES).then(|| self.outputs.clone()));
                [0; 4]
            }
            EndPrimitive | EndPrimitiveWithCounter => [0; 4],
            _ => return None,
        };
        Some(at.result(|i| narrow(words[first + i], intrinsic.dest_type(), at.def.bit_size)))
    }

    fn store_output(&mut self, at: Invocation) {
        if self.is_helper[at.lane] {
            return;
        }
        let (value, slot) = (at.intrinsic.srcs[0], self.slot(at));
        let stored = self.func[value].def;
        for i in at.written(stored) {
            let scalar = value.channel(i as u8);
            let is_defined = !matches!(self.func[self.func.chase(scalar).value].kind, InstKind::Undef);
            let word = widen(self.get(scalar, at.lane), at.intrinsic.src_type(), stored.bit_size);
            self.outputs_of(at).entry(slot).or_default()[at.intrinsic.component() as usize + i] =
                is_defined.then_some(word);
        }
    }
}
