//! System values.

use super::{Invocation, Lane, Machine, Vector, narrow};
use crate::*;

impl Machine<'_> {
    /// A view that does not exist has no parameters.
    pub(super) fn check_view(&mut self, at: Invocation) {
        let view =
            at.intrinsic.src(Role::View).filter(|_| at.def.exists()).map(|view| self.get(view, at.lane));
        if view.is_some_and(|view| view >= u64::from(at.intrinsic.range().max(1))) {
            self.memory.warn("view", format_args!("the parameters of a view that does not exist are read"));
        }
    }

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
        let local_id = self.shader.info.fiber_order().local_id(size, lane);
        let global_id =
            std::array::from_fn(|i| self.workgroup[i].wrapping_mul(size[i]).wrapping_add(local_id[i]));
        let linear = |[x, y, z]: [u32; 3], [columns, rows, _]: [u32; 3]| {
            z.wrapping_mul(rows).wrapping_add(y).wrapping_mul(columns).wrapping_add(x)
        };
        let fragment = self.fragment(at.lane);
        let (floats, words): (bool, [u32; 4]) = match op {
            LoadLocalInvocationId => (false, three(local_id)),
            LoadLocalInvocationIndex => (false, [linear(local_id, size); 4]),
            LoadWorkgroupId => (false, three(self.workgroup)),
            LoadNumWorkgroups => (false, three(self.inputs.workgroups)),
            LoadWorkgroupSize => (false, three([width, height, depth])),
            LoadWorkgroupIndex => (false, [linear(self.workgroup, self.inputs.workgroups); 4]),
            LoadGlobalSize => (false, three(global_size)),
            LoadGlobalInvocationId => (false, three(global_id)),
            LoadGlobalInvocationIndex => (false, [linear(global_id, global_size); 4]),
            LoadNumSubgroups => (false, [(self.lanes as u32).div_ceil(wave); 4]),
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
            | LoadBarycentricAtOffset => {
                let [x, y] = self.interpolation_point(at);
                (true, [x, y, 0.0, 0.0].map(f32::to_bits))
            }
            LoadSamplePosFromId => (true, [0; 4]),
            LoadUserClipPlane => (true, given("user_clip_plane", 4 * at.intrinsic.ucp_id() as usize)),
            LoadTessCoord => (true, self.tess_coord()),
            LoadTessCoordXy => (true, given("tess_coord", 0)),
            LoadSampleIdNoPerSample => (false, given("sample_id", 0)),
            LoadSamplePos
            | LoadFragSizeIr3
            | LoadFragOffsetIr3
            | LoadGmemFragScaleIr3
            | LoadGmemFragOffsetIr3
            | LoadPointCoord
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

    /// The tessellator gives two coordinates, from which the third follows.
    fn tess_coord(&self) -> [u32; 4] {
        let [u, v] = [0, 1].map(|axis| f32::from_bits(self.inputs.sysvals.get("tess_coord", axis)));
        let domain = self.options.domain.or(self.shader.info.tessellation.domain).unwrap_or_default();
        [u, v, if domain == launch::Domain::Triangles { 1.0 - u - v } else { 0.0 }, 0.0].map(f32::to_bits)
    }

    /// One component of a variable that stands for a system value.
    pub(super) fn system_variable(&self, slot: Slot, component: usize, bits: u8, lane: Lane) -> u64 {
        let load = |op| {
            let at = Invocation { intrinsic: &Intrinsic::new(op, &[]), lane, def: Def::new(4, bits) };
            self.system_value(at).or_else(|| self.ballot_operation(at)).map_or(0, |vector| vector[component])
        };
        let boolean = |op| if load(op) != 0 { number::mask(bits) } else { 0 };
        match slot {
            Slot::SV_INSTANCE_INDEX if self.options.instance_id_has_base => load(IntrinsicOp::LoadInstanceId),
            Slot::SV_INSTANCE_ID if self.options.instance_id_has_base => {
                load(IntrinsicOp::LoadInstanceId).wrapping_sub(load(IntrinsicOp::LoadBaseInstance))
            }
            Slot::SV_INSTANCE_INDEX => {
                load(IntrinsicOp::LoadInstanceId) + load(IntrinsicOp::LoadBaseInstance)
            }
            Slot::SV_FRONT_FACE => boolean(IntrinsicOp::LoadFrontFace),
            Slot::SV_HELPER_INVOCATION => boolean(IntrinsicOp::LoadHelperInvocation),
            Slot::SV_VERTICES_IN => load(IntrinsicOp::LoadPatchVerticesIn),
            Slot::SV_POINT_COORD => {
                self.inputs.varying(Slot::PNTC).at(component, self.pixel_offset(lane)).into()
            }
            _ => IntrinsicOp::loading(slot).map_or(0, load),
        }
    }

    /// The distance in pixels from the inputs' fragment, which serves as the barycentric pair; see
    /// [`launch::Varying::at`].
    pub(super) fn interpolation_point(&self, at: Invocation) -> [f32; 2] {
        let shift = |axis: u8| match at.intrinsic.src(Role::Offset) {
            Some(offset) => {
                number::to_float(self.get(offset.channel(axis), at.lane), self.func.bit_size(offset)) as f32
            }
            None => 0.0,
        };
        let [x, y] = self.pixel_offset(at.lane);
        [x + shift(0), y + shift(1)]
    }
}
