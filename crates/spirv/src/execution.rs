//! The execution modes of the entry point, as facts of the shader.

use launch::{Domain, Stage};
use nir::{DerivativeGroup, FloatMode};
use spv::{BuiltIn, Decoration, ExecutionMode, Op};

use crate::{EntryPoint, Reader, Result};

impl Reader<'_> {
    pub(crate) fn apply_execution_modes(&mut self, entry: &EntryPoint) -> Result {
        for instruction in self.module.declarations() {
            if let (Op::ExecutionMode | Op::ExecutionModeId, [function, mode, operands @ ..]) =
                (instruction.op, instruction.words)
                && let Some(mode) = ExecutionMode::from_u32(*mode).filter(|_| *function == entry.function)
            {
                self.apply_mode(mode, operands)?;
            }
        }
        if self.shader.info.stage == Stage::Compute {
            // A constant with this decoration overrules the modes.
            let is_size =
                |id| self.module.decoration(id, Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize as u32);
            let stated =
                self.module.declarations().filter(|it| is_size(it.id)).find_map(|it| self.constant(it.id));
            if let Some(size) = stated.transpose()? {
                self.shader.info.workgroup_size = [0, 1, 2].map(|axis| size.scalar(axis) as u32);
            }
            if self.shader.info.workgroup_invocations() == 0 {
                return Err("a workgroup has at least one invocation each way".into());
            }
        }
        Ok(())
    }

    fn apply_mode(&mut self, mode: ExecutionMode, operands: &[u32]) -> Result {
        use ExecutionMode::*;
        if let (LocalSizeId, &[x, y, z]) = (mode, operands) {
            return self.apply_mode(LocalSize, &[self.integer(x)?, self.integer(y)?, self.integer(z)?]);
        }
        let info = &mut self.shader.info;
        let is_geometry = info.stage == Stage::Geometry;
        match (mode, operands) {
            (LocalSize, &[x, y, z]) if info.stage == Stage::Compute => info.workgroup_size = [x, y, z],
            (SubgroupSize, &[size]) => info.required_subgroup_size = Some(size),
            (DerivativeGroupQuadsKHR, _) => info.derivative_group = Some(DerivativeGroup::Quads),
            (DerivativeGroupLinearKHR, _) => info.derivative_group = Some(DerivativeGroup::Linear),
            (OutputVertices, &[count]) if is_geometry => info.geometry.output_vertices = count,
            (OutputVertices, &[count]) => info.tessellation.output_vertices = count,
            (InputPoints, _) => info.geometry.input_vertices = 1,
            (InputLines, _) => info.geometry.input_vertices = 2,
            (Triangles, _) if is_geometry => info.geometry.input_vertices = 3,
            (InputLinesAdjacency, _) => info.geometry.input_vertices = 4,
            (InputTrianglesAdjacency, _) => info.geometry.input_vertices = 6,
            (Triangles, _) => info.tessellation.domain = Some(Domain::Triangles),
            (Quads, _) => info.tessellation.domain = Some(Domain::Quads),
            (Isolines, _) => info.tessellation.domain = Some(Domain::Isolines),
            (DenormFlushToZero, &[bits]) => self.float_mode(bits).flushes_denormals = true,
            (RoundingModeRTZ, &[bits]) => self.float_mode(bits).rounds_to_zero = true,
            (SignedZeroInfNanPreserve, &[bits]) => self.preserved_widths.push(bits as u8),
            // The others concern the fixed-function units around the shader.
            _ => {}
        }
        Ok(())
    }

    fn float_mode(&mut self, bits: u32) -> &mut FloatMode {
        let controls = &mut self.shader.info.float_controls;
        match bits {
            16 => &mut controls.half,
            64 => &mut controls.double,
            _ => &mut controls.single,
        }
    }
}
