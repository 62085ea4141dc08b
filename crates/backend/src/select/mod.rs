//! Instruction selection: final NIR to ir3 in SSA form.
//!
//! A NIR scalar maps to whatever holds it, be that a value, a const or an immediate. Operands are
//! written as if any could go anywhere; `fit` sees to what the encoding allows.
//!
//! It is macro expansion, one NIR instruction at a time; `optimize` does the combining afterwards. It needs what the
//! last lowering pass ensures: loop-closed SSA form, divergence marks, and values numbered in program order.

mod alu;
mod buffer;
mod condition;
mod consts;
mod control;
mod descriptor;
mod emit;
mod image;
mod image_processing;
mod intrinsic;
mod io;
mod legacy_storage;
mod memory;
mod subgroup;
mod texture;

use cranelift_entity::SecondaryMap;
use isa::Gpu;
use nir::{InstKind, Scalar};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::error::{Error, Result};
use crate::ir::{Block, BlockId, Function, Inst, Origin, Place, Src, Value};
use crate::resources::Resources;
use crate::target::Target;

/// The scalars of a vector.
type Vector = SmallVec<[Src; 4]>;

pub fn select(shader: &nir::Shader, target: &Target, resources: &Resources) -> Result<Function> {
    let nir = shader.entry();
    let mut func = Function { private_bytes: shader.info.scratch_size, ..Function::default() };
    func.values.reserve(2 * nir.insts.len());
    let block = func.blocks.push(Block::default());
    let mut selector = Selector {
        target,
        gpu: target.gpu,
        info: &shader.info,
        resources,
        nir,
        nir_uses: nir.use_counts(),
        func,
        block,
        origin: Origin::default(),
        scalars: Vec::with_capacity(2 * nir.insts.len()),
        first_scalar: SecondaryMap::with_capacity(nir.insts.len()),
        definitions: SecondaryMap::with_capacity(2 * nir.insts.len()),
        predicates: FxHashMap::default(),
        addresses: FxHashMap::default(),
        arrays: FxHashMap::default(),
        launch: Vec::new(),
        outputs: Vec::new(),
        varyings: Vec::new(),
        flow: control::Flow::new(nir, block),
    };
    selector.func.ends_terminated_fibers = subgroup::is_used_with_terminate(nir);
    selector.program()?;
    let varyings = selector.varyings.iter().map(|varying| (4 * varying.base, varying.slot)).collect();
    Ok(Function { varyings, ..selector.func })
}

struct Selector<'a> {
    target: &'a Target<'a>,
    gpu: &'static Gpu,
    info: &'a nir::ShaderInfo,
    resources: &'a Resources,
    nir: &'a nir::Function,
    nir_uses: SecondaryMap<nir::Value, u32>,
    func: Function,
    /// Where instructions go, and what they are made from.
    block: BlockId,
    origin: Origin,
    /// What holds each word of each NIR value, from its `first_scalar` on.
    scalars: Vec<Src>,
    first_scalar: SecondaryMap<nir::Value, u32>,
    definitions: SecondaryMap<Value, Option<(BlockId, u32)>>,
    /// The predicate that has been made from a boolean.
    predicates: FxHashMap<Place, Value>,
    /// The `a0.x` that each block has made from an index.
    addresses: FxHashMap<(BlockId, Place), Value>,
    /// The array of each NIR register.
    arrays: FxHashMap<nir::Value, Value>,
    /// The inputs and prefetches, which go before everything else.
    launch: Vec<Inst>,
    outputs: Vec<io::Output>,
    varyings: Vec<io::Varying>,
    flow: control::Flow,
}

impl Selector<'_> {
    fn instruction(&mut self, value: nir::Value) -> Result<()> {
        let inst = &self.nir[value];
        self.origin = Origin { nir: Some(value), ir3_line: None };
        let results = self
            .results_of(value, inst)
            .map_err(|error| Error { instruction: Some(value), ..error.at(inst.origin) })?;
        self.define(value, &results);
        Ok(())
    }

    fn results_of(&mut self, value: nir::Value, inst: &nir::Inst) -> Result<Vector> {
        let half = self.is_half(inst.def.bit_size);
        let words = usize::from(inst.def.components) * words_in(inst.def.bit_size);
        let mut results = match &inst.kind {
            InstKind::Alu(alu) => self.alu(alu, inst.def)?,
            InstKind::Const(raw) if inst.def.bit_size == 64 => {
                raw.iter().flat_map(|&raw| [Src::word(raw as u32), Src::word((raw >> 32) as u32)]).collect()
            }
            InstKind::Const(raw) => raw.iter().map(|&raw| Src::imm(raw as u32, half)).collect(),
            InstKind::Undef | InstKind::Jump(_) => Vector::new(),
            InstKind::Intrinsic(intrinsic) => self.intrinsic(value, intrinsic, inst.def)?,
            InstKind::Tex(tex) => self.texture(tex, inst.def)?,
            InstKind::Phi(_) => (0..words).map(|word| self.phi(value, word, half)).collect(),
            InstKind::Deref(_) => return Err(Error::unsupported("a pointer to this kind of variable")),
            InstKind::Call(_) => return Err(Error::unsupported("a call that cannot be inlined")),
            InstKind::Unknown(unknown) => {
                return Err(Error::new(format!("the operation {} is not known", unknown.name)));
            }
        };
        results.resize(words, Src::new(Place::Nowhere, half));
        Ok(results)
    }

    fn define(&mut self, value: nir::Value, results: &[Src]) {
        self.first_scalar[value] = self.scalars.len() as u32;
        self.scalars.extend_from_slice(results);
    }

    fn is_half(&self, bit_size: u8) -> bool {
        if bit_size == 1 { self.gpu.half_bools } else { bit_size <= 16 }
    }

    /// Every word of a value; undefined ones are nowhere.
    fn vector(&self, value: nir::Value) -> Vector {
        let def = self.nir[value].def;
        Vector::from_slice(
            &self.scalars[self.first_scalar[value] as usize..]
                [..usize::from(def.components) * words_in(def.bit_size)],
        )
    }

    /// One word of a scalar, which has two if it has 64 bits.
    fn word(&self, scalar: Scalar, word: usize) -> Src {
        let words = words_in(self.nir.bit_size(scalar.value));
        self.scalars[self.first_scalar[scalar.value] as usize + usize::from(scalar.component) * words + word]
    }

    /// A scalar as an operand of its own, where undefined is 0.
    fn src(&self, scalar: impl Into<Scalar>) -> Src {
        let src = self.word(scalar.into(), 0);
        if src.place == Place::Nowhere { Src::imm(0, src.half) } else { src }
    }
}

fn words_in(bit_size: u8) -> usize {
    if bit_size == 64 { 2 } else { 1 }
}
