//! Turns accesses to input, output and system variables into intrinsics.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Prepared, Result, Target, add_scaled, system, try_rewrite};
use crate::diagnostic::quote;
use crate::*;

/// The most clip and cull distances.
const MAX_COMPACT_LENGTH: u32 = 8;

/// Gives each output a temporary that is copied out once, as ir3 expects; likewise each input that is indexed.
///
/// A control shader's outputs are memory that its invocations share, so they stay as they are.
pub fn shadow_with_temporaries(shader: &mut Shader) {
    let Shader { info, variables, functions, entry_point, .. } = shader;
    let func = &mut functions[*entry_point];
    let mut shadows = BTreeMap::new();
    for value in func.values() {
        let Some((deref, id)) = func[value].as_deref().zip(func.deref_variable(value)) else { continue };
        let is_indexed =
            matches!(deref.kind, DerefKind::Array { index, .. } if func.constant(index).is_none());
        let needs_shadow = match variables[id].mode {
            Modes::SHADER_OUT => info.stage != Stage::TessCtrl,
            Modes::SHADER_IN | Modes::SYSTEM => is_indexed && !variables[id].is_per_vertex(info.stage),
            _ => false,
        };
        if needs_shadow {
            shadows.entry(id).or_insert_with(|| {
                let name = format!("{}#temp", variables[id].name);
                variables.push(Arc::new(Variable::new(name, Modes::SHADER_TEMP, variables[id].ty)))
            });
        }
    }
    let copy_all = |b: &mut Builder, outward: bool| {
        for (&real, &shadow) in &shadows {
            let is_output = variables[real].mode == Modes::SHADER_OUT;
            if is_output == outward || (!outward && variables[real].is(Qualifiers::FB_FETCH_OUTPUT)) {
                b.origin = variables[real].origin;
                let ends = if outward { [real, shadow] } else { [shadow, real] }
                    .map(|id| b.deref_var(id, &variables[id]));
                b.effect(Intrinsic::new(IntrinsicOp::CopyDeref, &ends));
            }
        }
    };
    func.rewrite(|b, value| {
        match &mut b[value].kind {
            InstKind::Deref(Deref { kind: DerefKind::Var(id), .. }) => {
                *id = shadows.get(id).copied().unwrap_or(*id)
            }
            InstKind::Intrinsic(emit)
                if matches!(emit.op(), IntrinsicOp::EmitVertex | IntrinsicOp::EmitVertexWithCounter) =>
            {
                copy_all(b, true);
            }
            _ => {}
        }
        Rewrite::Keep
    });
    func.build(Cursor::Start, |b| copy_all(b, false));
    if info.stage != Stage::Geometry {
        func.build(Cursor::End, |b| copy_all(b, true));
    }
}

/// A compact array's elements are components, which no offset can pick, so each gets an access of its own.
pub fn expand_compact_indices(shader: &mut Shader) {
    let Shader { variables, types, functions, entry_point, .. } = shader;
    functions[*entry_point].rewrite(|b, value| {
        let mut expand = || {
            let access = b[value]
                .as_intrinsic()
                .filter(|access| access.op().position(Role::Deref) == Some(0))?
                .clone();
            let DerefKind::Array { parent, index } = b[access.srcs[0]].as_deref()?.kind else { return None };
            (variables[b.deref_variable(parent)?].is(Qualifiers::COMPACT) && b.constant(index).is_none())
                .then_some(())?;
            let length = types.elements(b[parent].as_deref()?.ty)?.1.min(MAX_COMPACT_LENGTH);
            let (def, mut picked) = (b[value].def, None);
            for element in 0..length {
                let mut one = access.clone();
                one.srcs[0] = b.deref_array_imm(types, parent, element);
                let is_this = b.ieq_imm(index, element.into());
                if def.exists() {
                    let loaded = b.intrinsic(one, def);
                    picked = Some(picked.map_or(loaded, |other| b.bcsel(is_this, loaded, other)));
                } else {
                    b.if_then(is_this, |b| _ = b.effect(one));
                }
            }
            if def.exists() { picked.map(Rewrite::Replace) } else { Some(Rewrite::Remove) }
        };
        expand().unwrap_or(Rewrite::Keep)
    });
}

pub fn lower(shader: &mut Shader, target: &Target, prepared: &mut Prepared) -> Result {
    let Shader { info, variables, types, functions, entry_point } = shader;
    let func = &mut functions[*entry_point];
    let mut made = Vec::new();
    try_rewrite(func, |b, value| {
        let access = b[value].as_intrinsic().filter(|access| access.op().position(Role::Deref) == Some(0));
        let Some((access, id)) =
            access.and_then(|access| Some((access.clone(), b.deref_variable(access.srcs[0])?)))
        else {
            return Ok(Rewrite::Keep);
        };
        let (variable, def) = (&*variables[id], b[value].def);
        if !variable.mode.intersects(Modes::SHADER_IN | Modes::SHADER_OUT | Modes::SYSTEM) {
            return Ok(Rewrite::Keep);
        }
        if variable.slot().is_none() {
            return Err(format!("the text gives no location for {}", quote(&variable.name)));
        }
        if let Some(system_value) = variable.system_value(info.stage) {
            return system::load(b, info, target, system_value, access.srcs[0], def).map(Rewrite::Replace);
        }
        let place = Place::new(b, types, info.stage, variable, access.srcs[0], prepared)?;
        let new = place.access(b, types, info.stage, &access, def)?;
        made.extend(new);
        Ok(new.filter(|_| def.exists()).map_or(Rewrite::Remove, Rewrite::Replace))
    })?;
    number_bases(func, &made);
    Ok(())
}

/// Hand-written NIR may store past the `slots` that it states, or leaves out.
pub fn cover_constant_offsets(func: &mut Function) {
    for value in Vec::from_iter(func.insts.keys()) {
        let store = func[value].as_intrinsic().filter(|store| {
            matches!(store.op(), IntrinsicOp::StoreOutput | IntrinsicOp::StorePerVertexOutput)
        });
        let offset =
            store.and_then(|store| func.constant_u32(*store.srcs.last()?)).filter(|&offset| offset < 32);
        if let Some((store, offset)) = func[value].as_intrinsic_mut().zip(offset) {
            let io = store.io();
            store.set_io(IoSemantics {
                slots: io.slots.max(if offset > 0 { offset as u8 + 1 } else { 0 }),
                ..io
            });
        }
    }
}

/// Numbers the slots in use from 0, the inputs and the outputs apart.
fn number_bases(func: &mut Function, accesses: &[Value]) {
    let key = |access: &Intrinsic| (access.op().io_mode() == Modes::SHADER_OUT, access.io().location);
    let reach = |access: &Intrinsic| {
        let (is_output, first) = key(access);
        (0..access.io().slots).filter_map(move |i| Some((is_output, first.offset(i.into())?)))
    };
    let used: BTreeSet<_> =
        accesses.iter().filter_map(|&value| func[value].as_intrinsic()).flat_map(reach).collect();
    for &value in accesses {
        if let Some(access) = func[value].as_intrinsic_mut() {
            let (is_output, slot) = key(access);
            access.set_base(used.range(..(is_output, slot)).filter(|other| other.0 == is_output).count() as i32);
        }
    }
}

struct Place<'a> {
    variable: &'a Variable,
    vertex: Option<Value>,
    io: IoSemantics,
    offset: Value,
    component: u32,
}

impl<'a> Place<'a> {
    fn new(
        b: &mut Builder,
        types: &Types,
        stage: Stage,
        variable: &'a Variable,
        deref: Value,
        prepared: &mut Prepared,
    ) -> std::result::Result<Self, String> {
        let path = b.deref_path(deref);
        let (mut vertex, mut offset, mut component) = (None, b.imm_u32(0), u32::from(variable.component));
        let (mut whole, mut slots) = (variable.ty, types.slot_count(variable.ty));
        for (level, step) in path[1..]
            .iter()
            .filter_map(|&step| b[step].as_deref().copied())
            .collect::<Vec<_>>()
            .into_iter()
            .enumerate()
        {
            match step.kind {
                DerefKind::Array { index, .. } if level == 0 && variable.is_per_vertex(stage) => {
                    (vertex, slots) = (Some(b.u2u(index, 32)), types.slot_count(step.ty));
                }
                DerefKind::Array { index, .. } if variable.is(Qualifiers::COMPACT) => {
                    let element =
                        b.constant_u32(index).ok_or("this array can only be indexed by a constant")? % 64
                            + component;
                    (offset, component) = (b.imm_u32(element / 4), element % 4);
                }
                DerefKind::Array { index, .. } => {
                    offset = add_scaled(b, offset, index, types.slot_count(step.ty))
                }
                DerefKind::Struct { member, .. } => {
                    let before = types.member_order(whole).into_iter().take_while(|&other| other != member);
                    let skipped: u32 =
                        before.map(|other| types.slot_count(types.members(whole)[other as usize].ty)).sum();
                    offset = b.iadd_imm(offset, skipped.into());
                    super::members::note_members(types, whole, None, b.origin, prepared);
                }
                _ => return Err("an input or output cannot be reached this way".into()),
            }
            whole = step.ty;
        }
        let first = variable.slot().unwrap_or(Slot::VAR0);
        let mut io = IoSemantics { slots: slots.min(32) as u8, ..first.into() };
        if let Some(constant) = b.constant_u32(offset) {
            (io, offset) =
                (first.offset(constant).ok_or("this is beyond the last slot")?.into(), b.imm_u32(0));
        }
        io.flags.set(IoFlags::MEDIUMP, variable.is(Qualifiers::MEDIUMP));
        io.flags.set(IoFlags::FBFETCH, variable.is(Qualifiers::FB_FETCH_OUTPUT));
        Ok(Self { variable, vertex, io, offset, component })
    }

    /// The new access; `None` for a store of nothing.
    fn access(
        &self,
        b: &mut Builder,
        types: &Types,
        stage: Stage,
        old: &Intrinsic,
        def: Def,
    ) -> std::result::Result<Option<Value>, String> {
        use IntrinsicOp::*;
        let stored = old.src(Role::Value);
        let data = stored.map_or(def, |value| b[value].def);
        if !matches!(data.bit_size, 16 | 32) || self.component + u32::from(data.components) > 4 {
            return Err(format!("an input or output of the shape {data} is not supported"));
        }
        let pointee = b[old.srcs[0]].as_deref().and_then(|deref| types.scalar(deref.ty));
        let ty = AluType::new(pointee.map_or(BaseType::Float, |scalar| scalar.base), data.bit_size);
        let is_input = self.variable.mode == Modes::SHADER_IN;
        let is_smooth = ty.base == BaseType::Float && self.variable.interpolation != InterpMode::Flat;
        let (op, first) = match (stored, self.vertex) {
            _ if old.op().has(Index::AtomicOp) => {
                return Err("an input or output cannot be updated atomically".into());
            }
            (Some(_), _) if is_input => return Err("an input cannot be written".into()),
            (Some(_), Some(_)) => (StorePerVertexOutput, stored),
            (Some(_), None) => (StoreOutput, stored),
            (None, Some(_)) => (if is_input { LoadPerVertexInput } else { LoadPerVertexOutput }, None),
            (None, None) if !is_input => (LoadOutput, None),
            (None, None) if stage == Stage::Fragment && is_smooth => {
                (LoadInterpolatedInput, Some(self.barycentric(b, old)))
            }
            (None, None) => (LoadInput, None),
        };
        let is_undefined = |scalar: &Scalar| matches!(b[b.chase(*scalar).value].kind, InstKind::Undef);
        let undefined: u32 = stored
            .iter()
            .flat_map(|&value| b.channels(value))
            .filter(is_undefined)
            .map(|c| 1 << c.component)
            .sum();
        let mask = old.write_mask() & !undefined;
        let srcs: Vec<_> = [first, self.vertex, Some(self.offset)].into_iter().flatten().collect();
        let new = Intrinsic::new(op, &srcs)
            .with_io(self.io)
            .with_range(self.io.slots.into())
            .with_component(self.component);
        let new = new.with_dest_type(ty).with_src_type(ty).with_write_mask(mask);
        Ok((stored.is_none() || mask != 0).then(|| b.intrinsic(new, def)))
    }

    fn barycentric(&self, b: &mut Builder, access: &Intrinsic) -> Value {
        use IntrinsicOp::*;
        let op = match access.op() {
            InterpDerefAtOffset => LoadBarycentricAtOffset,
            InterpDerefAtSample => LoadBarycentricAtSample,
            InterpDerefAtCentroid => LoadBarycentricCentroid,
            _ if self.variable.is(Qualifiers::SAMPLE) => LoadBarycentricSample,
            _ if self.variable.is(Qualifiers::CENTROID) => LoadBarycentricCentroid,
            _ => LoadBarycentricPixel,
        };
        // Only for colours does the lack of a qualifier mean something: that the rasteriser's state decides.
        let is_colour = (Slot::COL0..Slot::FOGC).contains(&self.io.location);
        let mode = Some(self.variable.interpolation).filter(|&mode| mode != InterpMode::None || is_colour);
        b.intrinsic(
            Intrinsic::new(op, &access.srcs[1..]).with_interp_mode(mode.unwrap_or(InterpMode::Smooth)),
            Def::new(2, 32),
        )
    }
}
