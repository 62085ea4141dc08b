//! Inputs, system values and outputs.

use isa::{Cond, Fields, FlatVaryings, Opcode, Reg, Type};
use launch::{Slot, Stage};
use nir::{Def, InterpMode, Intrinsic, IntrinsicOp as Op, IoFlags};
use smallvec::smallvec;

use super::{Selector, Vector};
use crate::error::{Error, Result, require};
use crate::ir::{self, Class, Effect, Inst, Memory, Place, Src};

/// Varying locations are 8-bit immediates, and there are 32 vec4s of storage.
const MOST_VARYINGS: u32 = 32;

pub struct Output {
    slot: Slot,
    components: [Src; 4],
}

pub struct Varying {
    pub slot: Slot,
    /// The vec4 of storage that it is given for now.
    pub base: u32,
}

impl Selector<'_> {
    /// The registers in which the hardware leaves something.
    fn input(&mut self, slot: Slot, count: usize, class: Class) -> Vector {
        if let Some(known) = self.launch.iter().find(|inst| inst.op == ir::Op::Input(slot)) {
            return known.dsts.iter().map(|&place| Src::new(place, class.half)).collect();
        }
        let results = self.new_vector(count, class);
        let pinned = match self.target.handed_on().iter().position(|pair| pair.0 == slot) {
            None if slot == Slot::SV_BARYCENTRIC_PERSP_PIXEL => Some(Reg(0)),
            position => position.map(|position| Reg(position as u16)),
        };
        for (value, position) in results.iter().filter_map(|src| src.place.scalar()).zip(0..) {
            self.func.values[value].reg = pinned.map(|reg| reg.offset(position));
        }
        let mut inst = Inst::new(ir::Op::Input(slot), Fields::default(), self.origin);
        inst.dsts.extend(results.iter().map(|src| src.place));
        self.launch.push(inst);
        results
    }

    pub(super) fn pixel_barycentrics(&mut self) -> Vector {
        self.input(Slot::SV_BARYCENTRIC_PERSP_PIXEL, 2, Class::FULL)
    }

    pub(super) fn system_value(&mut self, intrinsic: &Intrinsic, def: Def) -> Result<Option<Vector>> {
        let (slot, count) = match intrinsic.op() {
            Op::LoadVertexId => (Slot::SV_VERTEX_ID, 1),
            Op::LoadVertexIdZeroBase => (Slot::SV_VERTEX_ID_ZERO_BASE, 1),
            Op::LoadInstanceId => (Slot::SV_INSTANCE_ID, 1),
            Op::LoadViewIndex => (Slot::SV_VIEW_INDEX, 1),
            Op::LoadPrimitiveId => (Slot::SV_PRIMITIVE_ID, 1),
            Op::LoadGsHeaderIr3 => (Slot::SV_GS_HEADER, 1),
            Op::LoadTcsHeaderIr3 => (Slot::SV_TCS_HEADER, 1),
            Op::LoadRelPatchIdIr3 => (Slot::SV_REL_PATCH_ID, 1),
            Op::LoadTessCoordXy => (Slot::SV_TESS_COORD, 2),
            Op::LoadSampleMaskIn => (Slot::SV_SAMPLE_MASK_IN, 1),
            Op::LoadPerspCenterRhwIr3 => (Slot::SV_BARYCENTRIC_PERSP_CENTER_RHW, 1),
            Op::LoadLocalInvocationId => (Slot::SV_LOCAL_INVOCATION_ID, 3),
            Op::LoadFragShadingRate => {
                if self.gpu.needs_sample_mask_with_shading_rate {
                    self.input(Slot::SV_SAMPLE_MASK_IN, 1, Class::FULL);
                }
                let rate = self.input(Slot::SV_FRAG_SHADING_RATE, 1, Class::FULL)[0];
                let rate = self.other_shading_rate(rate);
                return Ok(Some(smallvec![self.resize(rate, def.bit_size <= 16)]));
            }
            Op::LoadBarycentricPixel | Op::LoadBarycentricCentroid | Op::LoadBarycentricSample => {
                (barycentric_slot(intrinsic), 2)
            }
            _ => return self.derived_system_value(intrinsic),
        };
        let results = self.input(slot, count, Class::FULL);
        Ok(Some(results.into_iter().map(|src| self.resize(src, def.bit_size <= 16)).collect()))
    }

    /// From the API's form to the chip's, or back: the two fields of two bits change places.
    fn other_shading_rate(&mut self, rate: Src) -> Src {
        if !crate::abi::swaps_shading_rates(self.info, self.gpu) || rate.place == Place::Nowhere {
            return rate;
        }
        let number = |bits| Src::imm(bits, rate.half);
        let shifted = self.op(Opcode::ShrB, &[rate, number(2)]);
        let mixed = self.op(Opcode::XorB, &[rate, shifted]);
        let difference = self.op(Opcode::AndB, &[mixed, number(0b11)]);
        let in_both_fields = self.op(Opcode::MulU24, &[difference, number(0b101)]);
        self.op(Opcode::XorB, &[rate, in_both_fields])
    }

    fn derived_system_value(&mut self, intrinsic: &Intrinsic) -> Result<Option<Vector>> {
        Ok(Some(match intrinsic.op() {
            Op::LoadWorkgroupId => self.input(Slot::SV_WORKGROUP_ID, 3, Class::shared(false)),
            Op::LoadFragCoord | Op::LoadFragCoordUnscaledIr3 => {
                let mut coord = self.input(Slot::SV_FRAG_COORD, 4, Class::FULL);
                for sixteenths in &mut coord[..2] {
                    let scaled = self.convert(*sixteenths, Type::U32, Type::F32);
                    *sixteenths = self.op(Opcode::MulF, &[scaled, Src::word(0.0625_f32.to_bits())]);
                }
                coord
            }
            Op::LoadFrontFace => {
                let face = self.input(Slot::SV_FRONT_FACE, 1, Class::fiber(true))[0];
                smallvec![self.compare(Opcode::CmpsS, Cond::Eq, face, Src::imm(0, true))]
            }
            Op::LoadSampleId | Op::LoadSampleIdNoPerSample => {
                let id = self.input(Slot::SV_SAMPLE_ID, 1, Class::fiber(true))[0];
                smallvec![self.resize(id, false)]
            }
            Op::LoadSamplePosFromId => {
                let fields = Fields { ty: Type::F32, wrmask: 0b11, ..Fields::default() };
                self.push_vector(
                    self.inst(Opcode::RGetPos, fields).reading(self.src(intrinsic.srcs[0])),
                    2,
                    false,
                )
            }
            Op::LoadSubgroupInvocation => {
                require(self.gpu, "fiber id outside compute shaders", |gpu| gpu.has_getfiberid)?;
                smallvec![self.push_scalar(self.inst(Opcode::GetFiberId, Fields::default()), false)]
            }
            _ => return Ok(None),
        }))
    }

    /// The slot that an access names with its constant offset, and that offset.
    fn slot_of(&self, intrinsic: &Intrinsic) -> Result<(Slot, u32)> {
        let offset = intrinsic.srcs.last().and_then(|&offset| self.nir.constant_u32(offset));
        let slot = offset.and_then(|offset| intrinsic.io().location.offset(offset));
        slot.zip(offset).ok_or_else(|| Error::new("this offset names no input or output slot"))
    }

    /// The provisional location of a varying's first component.
    pub(super) fn varying_location(&mut self, intrinsic: &Intrinsic) -> Result<u32> {
        let (slot, offset) = self.slot_of(intrinsic)?;
        let is_taken = |base: u32| self.varyings.iter().any(|varying| varying.base == base);
        let base = match self.varyings.iter().find(|varying| varying.slot == slot) {
            Some(known) => known.base,
            None => {
                let declared = u32::try_from(intrinsic.base()).ok().map(|base| base.saturating_add(offset));
                let free = declared
                    .into_iter()
                    .chain(0..MOST_VARYINGS)
                    .find(|&base| base < MOST_VARYINGS && !is_taken(base));
                let base = free.ok_or_else(|| {
                    Error::unsupported(format_args!("reading more than {MOST_VARYINGS} varyings"))
                })?;
                self.varyings.push(Varying { slot, base });
                base
            }
        };
        Ok(4 * base + intrinsic.component())
    }

    pub(super) fn load_input(&mut self, intrinsic: &Intrinsic, def: Def) -> Result<Vector> {
        let first = intrinsic.component() as usize;
        let count = usize::from(def.components);
        if def.bit_size == 64 || first.saturating_add(count) > 4 {
            return Err(Error::unsupported("an input that does not fit one slot"));
        }
        let half = def.bit_size <= 16;
        let is_float = intrinsic.dest_type().base == nir::BaseType::Float;
        let words = match self.target.stage {
            Stage::Vertex => {
                Vector::from_slice(&self.input(self.slot_of(intrinsic)?.0, 4, Class::FULL)[first..][..count])
            }
            Stage::Fragment => {
                let location = self.varying_location(intrinsic)?;
                let locations = location..location + count as u32;
                if intrinsic.op() == Op::LoadInterpolatedInput {
                    let ij = self.vector(intrinsic.srcs[0]);
                    return Ok(locations.map(|location| self.interpolate(location, &ij, half)).collect());
                }
                self.flat_varyings(locations)
            }
            stage => return Err(Error::unsupported(format_args!("this input of a {stage} shader"))),
        };
        let narrow = |word| {
            if half && is_float { self.convert(word, Type::F32, Type::F16) } else { self.resize(word, half) }
        };
        Ok(words.into_iter().map(narrow).collect())
    }

    /// Varyings must be read before any fiber is killed.
    fn read_varying(&self, opcode: Opcode, fields: Fields) -> Inst {
        self.inst(opcode, fields).with_effect(Effect::reads(Memory::FIBERS))
    }

    fn interpolate(&mut self, location: u32, ij: &[Src], half: bool) -> Src {
        self.push_scalar(
            self.read_varying(Opcode::BaryF, Fields::default())
                .reading(Src::word(location))
                .reading_vector(ij),
            half,
        )
    }

    fn flat_varyings(&mut self, locations: std::ops::Range<u32>) -> Vector {
        let read = |location: u32| match self.gpu.flat_varyings {
            FlatVaryings::Bary => {
                let ij = self.pixel_barycentrics();
                self.interpolate(location, &ij, false)
            }
            FlatVaryings::Ldlv => {
                let fields = Fields { offset: location as i32, count: 1, ..Fields::default() };
                self.push_scalar(self.read_varying(Opcode::Ldlv, fields), false)
            }
            FlatVaryings::FlatB => {
                let inst = self.read_varying(Opcode::FlatB, Fields::default());
                self.push_scalar(inst.reading(Src::word(location)).reading(Src::word(location)), false)
            }
        };
        locations.map(read).collect()
    }

    pub(super) fn store_output(&mut self, intrinsic: &Intrinsic) -> Result<()> {
        let (mut slot, _) = self.slot_of(intrinsic)?;
        let mut values = self.vector(intrinsic.srcs[0]);
        if slot == Slot::PRIMITIVE_SHADING_RATE {
            values[0] = self.other_shading_rate(values[0]);
        }
        let first = intrinsic.component() as usize;
        if !self.flow.is_top_level()
            || first.saturating_add(values.len()) > 4
            || self.nir.bit_size(intrinsic.srcs[0]) == 64
        {
            return Err(Error::unsupported("an output that does not fit one slot"));
        }
        if intrinsic.io().flags.contains(IoFlags::DUALSRC) {
            slot = Slot::DATA0.offset(1).unwrap_or(slot);
        }
        let half = values[0].half;
        let index = self.outputs.iter().position(|output| output.slot == slot).unwrap_or_else(|| {
            self.outputs.push(Output { slot, components: [Src::new(Place::Nowhere, half); 4] });
            self.outputs.len() - 1
        });
        if self.outputs[index].components[0].half != half {
            return Err(Error::unsupported("an output with components of two sizes"));
        }
        for (component, value) in values
            .into_iter()
            .enumerate()
            .filter(|(component, _)| intrinsic.write_mask() >> component & 1 != 0)
        {
            self.outputs[index].components[first + component] = value;
        }
        Ok(())
    }

    pub(super) fn end(&mut self) {
        let is_chained = self.target.chained_to().is_some();
        for &(input, output) in self.target.handed_on().iter().filter(|_| is_chained) {
            let nowhere = Src::new(Place::Nowhere, false);
            let value = self.input(input, 1, Class::FULL)[0];
            self.outputs.push(Output { slot: output, components: [value, nowhere, nowhere, nowhere] });
        }
        let mut outputs = std::mem::take(&mut self.outputs);
        // With two blend sources, the first goes to one target only.
        if outputs.iter().any(|output| Some(output.slot) == Slot::DATA0.offset(1)) {
            outputs
                .iter_mut()
                .filter(|output| output.slot == Slot::COLOR)
                .for_each(|output| output.slot = Slot::DATA0);
        }
        let mut end = self.inst(if is_chained { Opcode::ChMask } else { Opcode::End }, Fields::default());
        for Output { slot, components } in outputs {
            if let Some(last) = components.iter().rposition(|src| src.place != Place::Nowhere) {
                end = end.reading_vector(&components[..=last]);
                self.func.outputs.push(slot);
            }
        }
        self.push(end.with_effect(Effect::BARRIER));
    }
}

fn barycentric_slot(intrinsic: &Intrinsic) -> Slot {
    match (intrinsic.op(), intrinsic.interp_mode() == InterpMode::NoPerspective) {
        (Op::LoadBarycentricCentroid, false) => Slot::SV_BARYCENTRIC_PERSP_CENTROID,
        (Op::LoadBarycentricCentroid, true) => Slot::SV_BARYCENTRIC_LINEAR_CENTROID,
        (Op::LoadBarycentricSample, false) => Slot::SV_BARYCENTRIC_PERSP_SAMPLE,
        (Op::LoadBarycentricSample, true) => Slot::SV_BARYCENTRIC_LINEAR_SAMPLE,
        (_, false) => Slot::SV_BARYCENTRIC_PERSP_PIXEL,
        (_, true) => Slot::SV_BARYCENTRIC_LINEAR_PIXEL,
    }
}
