//! Inputs and outputs.

use launch::Outputs;

use super::{Invocation, Lane, Machine, Vector, narrow, widen};
use crate::*;

/// The most vertices of a patch, and the most that a geometry shader emits.
pub(super) const MAX_VERTICES: usize = 1024;

/// The tessellation levels are arrays of floats within one slot, and an offset counts those.
fn counts_components(location: Slot) -> bool {
    matches!(location, Slot::TESS_LEVEL_OUTER | Slot::TESS_LEVEL_INNER)
}

impl Machine<'_> {
    fn slot(&self, at: Invocation) -> Slot {
        let IoSemantics { location, flags, .. } = at.intrinsic.io();
        let location = if flags.contains(IoFlags::DUALSRC) { Slot::DUAL_SRC_BLEND } else { location };
        if counts_components(location) {
            return location;
        }
        location.offset(self.source(at, Role::Offset) as u32).unwrap_or(location)
    }

    fn first_component(&self, at: Invocation) -> usize {
        let offset = if counts_components(at.intrinsic.io().location) {
            self.source(at, Role::Offset).min(4)
        } else {
            0
        };
        at.intrinsic.component() as usize + offset as usize
    }

    fn vertex(&self, at: Invocation) -> Option<u64> {
        at.intrinsic.src(Role::Vertex).map(|vertex| self.get(vertex, at.lane))
    }

    /// A control point's outputs, or else those that the lane writes.
    pub(super) fn outputs_of(&mut self, vertex: Option<u64>, lane: Lane) -> &mut Outputs {
        let Some(vertex) = vertex.map(|vertex| (vertex as usize).min(MAX_VERTICES - 1)) else {
            let last = self.outputs.len() - 1;
            return &mut self.outputs[lane.min(last)];
        };
        self.vertices.resize(self.vertices.len().max(vertex + 1), Outputs::new());
        &mut self.vertices[vertex]
    }

    pub(super) fn output(&mut self, slot: Slot, vertex: Option<u64>, lane: Lane) -> [u32; 4] {
        self.outputs_of(vertex, lane).get(&slot).copied().unwrap_or_default().map(Option::unwrap_or_default)
    }

    /// An input that is not interpolated.
    pub(super) fn input(&mut self, slot: Slot, vertex: Option<u64>) -> [u32; 4] {
        let info = &self.shader.info;
        let Some(vertex) = vertex else {
            let is_attribute = info.stage == Stage::Vertex;
            return if is_attribute {
                self.inputs.attribute(slot)
            } else {
                self.inputs.varying(slot).value.0
            };
        };
        let count = if info.stage == Stage::Geometry {
            info.geometry.input_vertices
        } else {
            self.inputs.sysvals.get("patch_vertices_in", 0)
        };
        if vertex >= count.into() {
            self.memory.warn("vertex", format_args!("vertex {vertex} is read, but there are only {count}"));
        }
        self.inputs.vertex_input(vertex as usize, slot)
    }

    fn emit_vertex(&mut self) {
        let most = self.shader.info.geometry.output_vertices as usize;
        if most > 0 && self.vertices.len() >= most {
            self.memory
                .warn("emit", format_args!("more vertices are emitted than the {most} of `vertices_out`"));
        }
        self.vertices.extend((self.vertices.len() < MAX_VERTICES).then(|| self.outputs[0].clone()));
    }

    pub(super) fn io(&mut self, at: Invocation) -> Option<Vector> {
        use IntrinsicOp::*;
        let intrinsic = at.intrinsic;
        let words = match intrinsic.op() {
            LoadInput | LoadPerVertexInput => self.input(self.slot(at), self.vertex(at)),
            LoadInterpolatedInput => {
                let bits = self.func.bit_size(intrinsic.srcs[0]);
                let weights = [0, 1]
                    .map(|i| number::to_float(self.get(intrinsic.srcs[0].channel(i), at.lane), bits) as f32);
                let varying = self.inputs.varying(self.slot(at));
                std::array::from_fn(|component| varying.at(component, weights))
            }
            LoadOutput | LoadPerVertexOutput => self.output(self.slot(at), self.vertex(at), at.lane),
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
                self.emit_vertex();
                [0; 4]
            }
            EndPrimitive | EndPrimitiveWithCounter => [0; 4],
            _ => return None,
        };
        let first = self.first_component(at);
        Some(at.result(|i| {
            narrow(words.get(first + i).copied().unwrap_or(0), intrinsic.dest_type(), at.def.bit_size)
        }))
    }

    fn store_output(&mut self, at: Invocation) {
        let (value, slot) = (at.intrinsic.srcs[0], self.slot(at));
        let stored = self.func[value].def;
        let first = self.first_component(at);
        for i in at.written(stored).filter(|i| first + i < 4) {
            let scalar = value.channel(i as u8);
            let is_defined = !matches!(self.func[self.func.chase(scalar).value].kind, InstKind::Undef);
            let word = widen(self.get(scalar, at.lane), at.intrinsic.src_type(), stored.bit_size);
            self.outputs_of(self.vertex(at), at.lane).entry(slot).or_default()[first + i] =
                is_defined.then_some(word);
        }
    }
}
