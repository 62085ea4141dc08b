//! System values.

use super::{Invocation, Machine, Vector, narrow};
use crate::*;

impl Machine<'_> {
    pub(super) fn system_value(&self, at: Invocation) -> Option<Vector> {
        use IntrinsicOp::*;
        let (op, lane, wave) = (at.intrinsic.op(), at.lane as u32, self.wave_size() as u32);
        let [width, height, depth] = self.shader.info.workgroup_size.map(|side| side.max(1));
        let three = |[x, y, z]: [u32; 3]| [x, y, z, 0];
        let given = |name: &str, first: usize| -> [u32; 4] {
            std::array::from_fn(|i| self.inputs.sysvals.get(name, first + i))
        };
        let size = [width, height, depth];
        let global_size = std::array::from_fn(|i| self.inputs.workgroups[i].wrapping_mul(size[i]));
        let linear = |[x, y, z]: [u32; 3], [columns, rows, _]: [u32; 3]| {
            z.wrapping_mul(rows).wrapping_add(y).wrapping_mul(columns).wrapping_add(x)
        };
        let fragment = self.quad[at.lane % 4];
        let (floats, words): (bool, [u32; 4]) = match op {
            LoadLocalInvocationId => {
                (false, three([lane % width, lane / width % height, lane / width / height]))
            }
            LoadLocalInvocationIndex => (false, [lane; 4]),
            LoadWorkgroupId => (false, three(self.workgroup)),
            LoadNumWorkgroups => (false, three(self.inputs.workgroups)),
            LoadWorkgroupSize => (false, three([width, height, depth])),
            LoadWorkgroupIndex => (false, [linear(self.workgroup, self.inputs.workgroups); 4]),
            LoadGlobalSize => (false, three(global_size)),
            LoadGlobalInvocationIndex => {
                let local = [lane % width, lane / width % height, lane / width / height];
                let global =
                    std::array::from_fn(|i| self.workgroup[i].wrapping_mul(size[i]).wrapping_add(local[i]));
                (false, [linear(global, global_size); 4])
            }
            LoadPixelCoord => (false, fragment.frag_coord.map(|along| along as u32)),
            LoadFrontFaceFsign => {
                (true, [if given("front_face", 0)[0] != 0 { 1f32 } else { -1.0 }.to_bits(); 4])
            }
            LoadSamplePosOrCenter => (true, given("sample_pos", 0)),
            LoadBaseGlobalInvocationId | LoadBaseWorkgroupId => (false, [0; 4]),
            LoadSampleMaskIn if self.began_as_helper(at.lane) => (false, [0; 4]),
            LoadWorkDim => (false, [3; 4]),
            LoadSubgroupSize => (false, [wave; 4]),
            LoadSubgroupIdShiftIr3 => (false, [wave.ilog2(); 4]),
            LoadSubgroupInvocation => (false, [lane % wave; 4]),
            LoadSubgroupId => (false, [lane / wave; 4]),
            LoadInvocationId if self.shader.info.stage == Stage::TessCtrl => (false, [lane; 4]),
            LoadGsHeaderIr3 => (false, [self.workgroup[0] << 16 | given("invocation_id", 0)[0] << 11; 4]),
            LoadHelperInvocation => (false, [self.began_as_helper(at.lane).into(); 4]),
            IsHelperInvocation => (false, [self.is_helper[at.lane].into(); 4]),
            PreambleStartIr3 => (false, [1; 4]),
            LoadFragCoord | LoadFragCoordUnscaledIr3 => (true, fragment.frag_coord.map(f32::to_bits)),
            LoadPerspCenterRhwIr3 => (true, [1f32.to_bits(); 4]),
            LoadBarycentricPixel
            | LoadBarycentricCentroid
            | LoadBarycentricSample
            | LoadBarycentricAtSample
            | LoadBarycentricAtOffset => (true, self.barycentric(at)),
            LoadSamplePosFromId => (true, [0; 4]),
            LoadUserClipPlane => (true, given("user_clip_plane", 4 * at.intrinsic.ucp_id() as usize)),
            LoadTessCoordXy => (true, given("tess_coord", 0)),
            LoadSampleIdNoPerSample => (false, given("sample_id", 0)),
            LoadSamplePos
            | LoadFragSizeIr3
            | LoadFragOffsetIr3
            | LoadPointCoord
            | LoadTessCoord
            | LoadTessLevelOuter
            | LoadTessLevelInner
            | LoadTessLevelOuterDefault
            | LoadTessLevelInnerDefault => (true, given(op.input_key(), 0)),
            LoadFirstVertex
            | LoadBaseVertex
            | LoadIsIndexedDraw
            | LoadBaseInstance
            | LoadDrawId
            | LoadVertexId
            | LoadVertexIdZeroBase
            | LoadInstanceId
            | LoadViewIndex
            | LoadPrimitiveId
            | LoadInvocationId
            | LoadPatchVerticesIn
            | LoadFragShadingRate
            | LoadFrontFace
            | LoadLayerId
            | LoadFragSize
            | LoadFragInvocationCount
            | LoadAlphaToCoverageEnableIr3
            | LoadSampleId
            | LoadSampleMaskIn => (false, given(op.input_key(), 0)),
            _ => return None,
        };
        let ty = AluType::new(if floats { BaseType::Float } else { BaseType::Uint }, 32);
        Some(at.result(|i| narrow(words[i], ty, at.def.bit_size)))
    }

    /// The pair is the distance in pixels from the inputs' fragment; see [`launch::Varying::at`].
    fn barycentric(&self, at: Invocation) -> [u32; 4] {
        let shift = |axis: u8| match at.intrinsic.src(Role::Offset) {
            Some(offset) => {
                number::to_float(self.get(offset.channel(axis), at.lane), self.func.bit_size(offset)) as f32
            }
            None => 0.0,
        };
        let [x, y] = self.quad[at.lane % 4].offset;
        [x + shift(0), y + shift(1), 0.0, 0.0].map(f32::to_bits)
    }
}
