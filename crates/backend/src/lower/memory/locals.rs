//! Local arrays: constant ones go to the constant data, small ones to registers, and the rest to
//! private memory.

use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use nir::{
    BlockId, Builder, Cfg, Cursor, Def, DerefKind, Function, Initializer, Intrinsic, IntrinsicOp as Op,
    Modes, Rewrite, Shader, Types, Value, VarId,
};

use crate::allocate::{Budget, needs_of};
use crate::error::{Error, Result};
use crate::lower::{Lowering, intrinsics, may_use, rewrite_intrinsics};

/// A larger array goes to private memory, where the GPU has that.
const MOST_BYTES_IN_REGISTERS: u32 = 256;
const MOST_TABLE_WORDS: u32 = nir::limits::MEMORY_BYTES / 4;

/// A variable, seen as a flat array of vectors.
#[derive(Clone, Copy)]
struct Shape {
    elements: u32,
    element: Def,
}

impl Shape {
    fn of(types: &Types, mut ty: nir::TypeId) -> Option<Shape> {
        let elements = types.slot_count(ty);
        while let Some((inner, _)) = types.elements(ty) {
            ty = inner;
        }
        Some(Shape { elements, element: types.def(ty)? })
    }

    /// Booleans take a word.
    fn element_bytes(self) -> u32 {
        u32::from(self.element.components)
            * if self.element.bit_size == 1 { 4 } else { u32::from(self.element.bit_size / 8) }
    }

    fn bytes(self) -> u32 {
        self.elements.saturating_mul(self.element_bytes())
    }
}

fn is_access(op: Op) -> bool {
    matches!(op, Op::LoadDeref | Op::StoreDeref)
}

/// The temporary variable that an access goes to.
fn accessed(shader: &Shader, access: &Intrinsic) -> Option<(VarId, Shape)> {
    let variable = shader.entry().deref_variable(*access.srcs.first().filter(|_| is_access(access.op()))?)?;
    let is_temporary = shader.variables[variable].mode.intersects(Modes::TEMPORARY | Modes::CONSTANT);
    Some((variable, Shape::of(&shader.types, shader.variables[variable].ty).filter(|_| is_temporary)?))
}

/// The indices along a deref, each with the elements that one step of it skips.
fn steps<'a>(func: &'a Function, types: &'a Types, deref: Value) -> impl Iterator<Item = (Value, u32)> + 'a {
    func.deref_path(deref).into_iter().filter_map(|step| match func[step].as_deref()? {
        &nir::Deref { kind: DerefKind::Array { index, .. }, ty, .. } => Some((index, types.slot_count(ty))),
        _ => None,
    })
}

/// The element that a deref names: a part that varies, if any, and a constant part.
fn element_of(b: &mut Builder, types: &Types, deref: Value) -> (Option<Value>, u32) {
    let (mut variable, mut constant) = (None, 0_u32);
    for (index, stride) in steps(b, types, deref).collect::<Vec<_>>() {
        match b.constant_u32(index) {
            Some(index) => constant = constant.wrapping_add(index.wrapping_mul(stride)),
            None => {
                let index = b.u2u(index, 32);
                let scaled = scale(b, index, stride);
                variable = Some(variable.map_or(scaled, |sum| b.iadd(sum, scaled)));
            }
        }
    }
    (variable, constant)
}

/// An index that is in range is small, so a 24-bit product will do.
fn scale(b: &mut Builder, index: Value, factor: u32) -> Value {
    if factor.is_power_of_two() {
        b.imul_imm(index, factor.into())
    } else {
        b.alu_imm(nir::AluOp::Imul24, index, factor.into())
    }
}

fn byte_offset(b: &mut Builder, types: &Types, deref: Value, start: u32, stride: u32) -> Value {
    let (variable, constant) = element_of(b, types, deref);
    let fixed = start.wrapping_add(constant.wrapping_mul(stride));
    match variable.map(|index| scale(b, index, stride)) {
        Some(offset) => b.iadd_imm(offset, fixed.into()),
        None => b.imm_u32(fixed),
    }
}

/// What is known of a variable that may hold nothing but constants.
#[derive(Clone)]
struct Table {
    shape: Shape,
    scalars: Vec<u64>,
    written_in: Option<BlockId>,
    is_read: bool,
    is_constant: bool,
}

/// Where a table lies in the constant data, in bytes. Narrow scalars take a word each.
#[derive(Clone, Copy)]
struct TablePlace {
    start: u32,
    stride: u32,
    size: u32,
}

/// A variable is constant if all its stores are of constants to constant places, in one block that dominates
/// every load, and before any of them.
fn constant_tables(shader: &Shader) -> SecondaryMap<VarId, Option<Table>> {
    let (func, mut tables) = (shader.entry(), SecondaryMap::<VarId, Option<Table>>::new());
    let (cfg, mut words_left) = (Cfg::new(func), nir::limits::MEMORY_BYTES as usize / 4);
    for (block, value) in
        cfg.order.iter().flat_map(|&block| func[block].insts.iter().map(move |&value| (block, value)))
    {
        let Some((access, (variable, shape))) =
            func[value].as_intrinsic().and_then(|access| Some((access, accessed(shader, access)?)))
        else {
            continue;
        };
        let width = usize::from(shape.element.components);
        let table = tables[variable].get_or_insert_with(|| {
            let words = (shape.elements as usize).saturating_mul(width);
            let is_constant =
                shape.bytes() <= 4 * MOST_TABLE_WORDS && shape.elements > 1 && words <= words_left;
            words_left -= if is_constant { words } else { 0 };
            let mut scalars = if let Some(Initializer::Scalars(raw)) = &shader.variables[variable].initializer
            {
                raw.clone()
            } else {
                Vec::new()
            };
            scalars.resize(if is_constant { words } else { 0 }, 0);
            Table { shape, scalars, written_in: None, is_read: false, is_constant }
        });
        if access.op() == Op::LoadDeref {
            table.is_read = true;
            table.is_constant &= table.written_in.is_none_or(|written| cfg.dominates(written, block));
            continue;
        }
        let element: Option<u64> = steps(func, &shader.types, access.srcs[0])
            .map(|(index, stride)| Some(u64::from(func.constant_u32(index)?) * u64::from(stride)))
            .sum();
        table.is_constant &= !table.is_read && *table.written_in.get_or_insert(block) == block;
        for scalar in
            func.channels(access.srcs[1]).filter(|scalar| access.write_mask() >> scalar.component & 1 != 0)
        {
            let slot = element.and_then(|element| {
                table.scalars.chunks_mut(width).nth(element as usize)?.get_mut(usize::from(scalar.component))
            });
            match slot.zip(func.constant(scalar)) {
                Some((slot, raw)) => *slot = raw,
                None => table.is_constant = false,
            }
        }
    }
    tables
}

/// A local array that holds nothing but constants.
pub struct ConstantTable {
    pub element: Def,
    /// Element by element.
    pub scalars: Vec<u64>,
}

/// The arrays that a compiler may move to the constant data.
pub fn tables_of_constants(shader: &Shader) -> Vec<ConstantTable> {
    let tables = constant_tables(shader);
    let read = tables.values().flatten().filter(|table| table.is_constant && table.is_read);
    read.map(|table| ConstantTable { element: table.shape.element, scalars: table.scalars.clone() }).collect()
}

pub fn lower_constant_tables(cx: &mut Lowering) -> Result<()> {
    lower_constant_loads(cx);
    if !may_use(cx.func(), is_access) {
        return Ok(());
    }
    let mut places: SecondaryMap<VarId, Option<TablePlace>> = SecondaryMap::new();
    for (variable, table) in constant_tables(&cx.shader).iter() {
        let Some(table) = table.as_ref().filter(|table| table.is_constant && table.is_read) else { continue };
        let element = table.shape.element;
        let words_per_scalar = if element.bit_size == 64 { 2 } else { 1 };
        // Mesa starts a vec4 with each element.
        let least_stride = if cx.target.replaced.is_some() { 4 } else { 1 };
        let stride =
            (usize::from(element.components) * words_per_scalar).next_power_of_two().max(least_stride);
        let mut words = Vec::new();
        for scalars in table.scalars.chunks(element.components.into()) {
            words.extend(
                scalars
                    .iter()
                    .flat_map(|&raw| [raw as u32, (raw >> 32) as u32].into_iter().take(words_per_scalar)),
            );
            words.resize(words.len().next_multiple_of(stride), 0);
        }
        let data = &mut cx.resources.constant_data;
        let start = if cx.target.replaced.is_some() {
            (0..data.len()).step_by(stride).find(|&start| data[start..].starts_with(&words))
        } else {
            data.resize(data.len().next_multiple_of(stride.max(4)), 0);
            data.extend(&words);
            Some(data.len() - words.len())
        };
        places[variable] = start.map(|start| TablePlace {
            start: 4 * start as u32,
            stride: 4 * stride as u32,
            size: 4 * words.len() as u32,
        });
    }
    if places.values().all(Option::is_none) {
        return Ok(());
    }
    for (variable, _) in places.iter().filter(|(_, place)| place.is_some()) {
        Arc::make_mut(&mut cx.shader.variables[variable]).initializer = None;
    }
    let ubo = cx.resources.constant_data_ubo();
    let types = cx.shader.types.clone();
    rewrite_intrinsics(cx.func(), is_access, |b, value, access| {
        let Some(TablePlace { start, stride, size }) =
            b.deref_variable(access.srcs[0]).and_then(|variable| places[variable])
        else {
            return Rewrite::Keep;
        };
        let def = b[value].def;
        if !def.exists() {
            return Rewrite::Remove;
        }
        let (ubo, offset) = (b.imm_u32(ubo), byte_offset(b, &types, access.srcs[0], start, stride));
        let load = Intrinsic::new(Op::LoadUbo, &[ubo, offset])
            .with_align_mul(stride)
            .with_range_base(start)
            .with_range(size);
        let wide = b.intrinsic(load, Def::new(def.components, def.bit_size.max(32)));
        Rewrite::Replace(if def.bit_size == 1 { b.ine_imm(wide, 0) } else { b.u2u(wide, def.bit_size) })
    });
    Ok(())
}

/// `load_constant` reads data that no dump prints.
fn lower_constant_loads(cx: &mut Lowering) {
    let func = cx.shader.entry();
    let Some(origin) =
        intrinsics(func).find(|(_, load)| load.op() == Op::LoadConstant).map(|(value, _)| func[value].origin)
    else {
        return;
    };
    if cx.resources.constant_data.is_empty() {
        cx.note(origin, "the text does not hold the shader's constant data, so it is taken as zeros; give it as constant_data in the facts");
        cx.resources
            .constant_data
            .resize(cx.shader.info.constant_data_size.div_ceil(4).clamp(1, MOST_TABLE_WORDS) as usize, 0);
    }
    let ubo = cx.resources.constant_data_ubo();
    rewrite_intrinsics(
        cx.func(),
        |op| op == Op::LoadConstant,
        |b, value, load| {
            let (ubo, offset) = (b.imm_u32(ubo), b.iadd_imm(load.srcs[0], load.base().into()));
            Rewrite::Replace(b.intrinsic(
                load.converted(Op::LoadUbo, &[ubo, offset]).with_range_base(load.base() as u32),
                b[value].def,
            ))
        },
    );
}

#[derive(Clone, Copy)]
enum Home {
    Register(Value),
    /// In bytes.
    Scratch {
        start: u32,
        stride: u32,
    },
}

pub fn lower_variables(cx: &mut Lowering) -> Result<()> {
    if !may_use(cx.func(), is_access) {
        return Ok(());
    }
    let mut variables: Vec<_> =
        intrinsics(cx.shader.entry()).filter_map(|(_, access)| accessed(&cx.shader, access)).collect();
    variables.sort_unstable_by_key(|&(variable, shape)| (shape.bytes(), variable));
    variables.dedup_by_key(|entry| entry.0);
    let has_barrier = cx.shader.entry().has_intrinsic(Op::Barrier);
    let words = u32::from(
        Budget::new(cx.target, needs_of(&cx.shader, cx.target.gpu), has_barrier).most.full_regs().0,
    );
    // Arrays cannot be spilled, so they leave a third of the registers to other values.
    let (mut homes, mut words_left) = (SecondaryMap::<VarId, Option<Home>>::new(), words * 2 / 3);
    for (variable, shape) in variables {
        let declared = cx.shader.variables[variable].clone();
        if matches!(declared.initializer, Some(Initializer::Scalars(_) | Initializer::Text(_))) {
            return Err(Error::unsupported("a variable that has an initialiser and is written too")
                .at(declared.origin));
        }
        let (bytes, has_scratch) = (shape.bytes(), cx.target.gpu.has_private_memory);
        homes[variable] =
            Some(if !has_scratch || bytes <= MOST_BYTES_IN_REGISTERS && bytes / 4 <= words_left {
                words_left = words_left.saturating_sub(bytes / 4);
                let register = Intrinsic::new(Op::DeclReg, &[])
                    .with_num_components(shape.element.components.into())
                    .with_num_array_elems(shape.elements);
                Home::Register(cx.func().build(Cursor::Start, |b| {
                    b.origin = declared.origin;
                    b.intrinsic(
                        register.with_bit_size(shape.element.bit_size.into()).with_divergent(1),
                        Def::WORD,
                    )
                }))
            } else {
                let start = cx.shader.info.scratch_size.next_multiple_of(4);
                cx.shader.info.scratch_size = start.saturating_add(bytes);
                if cx.shader.info.scratch_size > nir::limits::MEMORY_BYTES {
                    let message = format!(
                        "the arrays pass the limit of {} bytes of scratch memory",
                        nir::limits::MEMORY_BYTES
                    );
                    return Err(Error::new(message).at(declared.origin));
                }
                Home::Scratch { start, stride: shape.element_bytes() }
            });
    }
    let types = cx.shader.types.clone();
    rewrite_intrinsics(cx.func(), is_access, |b, value, access| {
        match b.deref_variable(access.srcs[0]).and_then(|variable| homes[variable]) {
            Some(Home::Register(register)) => {
                let (index, base) = element_of(b, &types, access.srcs[0]);
                let srcs: Vec<Value> =
                    access.srcs.get(1).copied().into_iter().chain([register]).chain(index).collect();
                let op = match (access.op(), index) {
                    (Op::LoadDeref, None) => Op::LoadReg,
                    (Op::LoadDeref, Some(_)) => Op::LoadRegIndirect,
                    (_, None) => Op::StoreReg,
                    (_, Some(_)) => Op::StoreRegIndirect,
                };
                replace(b, value, access.converted(op, &srcs).with_base(base as i32))
            }
            Some(Home::Scratch { start, stride }) => {
                let offset = byte_offset(b, &types, access.srcs[0], start, stride);
                let access = access.srcs.get(1).map_or_else(
                    || access.converted(Op::LoadScratch, &[offset]),
                    |&data| access.converted(Op::StoreScratch, &[data, offset]),
                );
                replace(b, value, access)
            }
            None => Rewrite::Keep,
        }
    });
    nir::passes::remove_dead_code(cx.func());
    Ok(())
}

fn replace(b: &mut Builder, value: Value, new: Intrinsic) -> Rewrite {
    b[value].kind = nir::InstKind::Intrinsic(new);
    Rewrite::Changed
}
