//! Folds modifiers, saturation, conversions and loads into the instructions that can do them for free.
//!
//! One forward pass of copy propagation and peepholes. Needs and ensures: SSA form. What it makes unused is left for
//! `dce`, and an operand that no longer encodes for `fit`.

use cranelift_entity::SecondaryMap;
use isa::{Category, Flags, Gpu, Kind, Mods, Opcode, Round, Type};

use crate::ir::{Block, BlockId, File, Function, Inst, Place, Src, Value, Values};

pub fn fold_operands(func: &mut Function, gpu: &Gpu) {
    let uses = func.use_counts();
    let count = func.values.len();
    let mut folder = Folder {
        gpu,
        values: &func.values,
        uses,
        sources: SecondaryMap::with_capacity(count),
        defined_at: SecondaryMap::with_capacity(count),
    };
    func.blocks.iter_mut().for_each(|(id, block)| folder.block(id, block));
}

/// A part of a block in which neither `a0.x` nor an array changes.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Era {
    block: BlockId,
    number: u32,
}

/// A result that is no more than another operand.
#[derive(Clone, Copy)]
enum Source {
    Same(Src),
    /// With modifiers that mean something to instructions of this kind.
    Modified(Kind, Src),
    /// A const word narrowed to 16 bits, as a float or not.
    Narrowed {
        word: u16,
        is_float: bool,
    },
    /// What an indexed or array read gives, for as long as the era lasts.
    Loaded {
        src: Src,
        address: Option<Value>,
        era: Era,
    },
}

struct Folder<'a> {
    gpu: &'a Gpu,
    values: &'a Values,
    uses: SecondaryMap<Value, u32>,
    sources: SecondaryMap<Value, Option<Source>>,
    defined_at: SecondaryMap<Value, Option<(BlockId, u32)>>,
}

impl Folder<'_> {
    fn block(&mut self, id: BlockId, block: &mut Block) {
        let mut era = Era { block: id, number: 0 };
        let mut address = None;
        for index in 0..block.insts.len() {
            let (earlier, rest) = block.insts.split_at_mut(index);
            let inst = &mut rest[0];
            if inst.address.is_some() && std::mem::replace(&mut address, inst.address) != inst.address {
                era.number += 1;
            }
            (0..inst.srcs.len()).for_each(|operand| self.fold_source(inst, operand, era));
            era.number += u32::from(inst.dsts.iter().any(|dst| matches!(dst, Place::Element { .. })));
            let Some(result) = inst.result() else { continue };
            let producer = inst.srcs.first().and_then(|src| src.place.scalar()).and_then(|value| match self
                .defined_at[value]
            {
                Some((block, at)) if block == id => Some((value, &mut earlier[at as usize])),
                _ => None,
            });
            if let Some((value, producer)) = producer {
                self.fold_into_producer(inst, result, value, producer);
            }
            if inst.result() == Some(result) {
                self.defined_at[result] = Some((id, index as u32));
                self.sources[result] = self.as_source(inst, result, era);
            }
        }
    }

    fn as_source(&self, inst: &Inst, result: Value, era: Era) -> Option<Source> {
        let class = self.values[result].class;
        let src = *inst.srcs.first().filter(|_| class.file == File::Fiber && inst.flags.is_empty())?;
        let is_fiber = src.place.value().is_none_or(|value| self.values[value].class.file == File::Fiber);
        let is_fixed = !matches!(src.place, Place::Element { .. } | Place::RelativeConst(_));
        match (inst.opcode()?, src.place) {
            (Opcode::Mov, _) if inst.copied().is_some() && is_fiber => Some(if is_fixed {
                Source::Same(src)
            } else {
                Source::Loaded { src, address: inst.address, era }
            }),
            (Opcode::Mov, Place::Const(word)) if class.half && inst.fields.round == Round::Zero => {
                let (from, to) = (inst.fields.src_ty, inst.fields.ty);
                (from.is_float() == to.is_float() && !from.is_half())
                    .then_some(Source::Narrowed { word, is_float: to.is_float() })
            }
            (Opcode::AbsNegF, _) if is_fixed && src.half == class.half => {
                Some(Source::Modified(Kind::Float, src))
            }
            (Opcode::AbsNegS, _) if is_fixed && src.half == class.half => {
                Some(Source::Modified(Kind::Signed, src))
            }
            (Opcode::NotB, _) if is_fixed && src.half == class.half => {
                Some(Source::Modified(Kind::Bits, src.negated()))
            }
            _ => None,
        }
    }

    fn fold_source(&mut self, inst: &mut Inst, operand: usize, era: Era) {
        let old = inst.srcs[operand];
        let (Some(value), Some(opcode)) = (old.place.scalar(), inst.opcode()) else { return };
        let is_arithmetic =
            matches!(opcode.category(), Category::Alu2 | Category::Alu3) && opcode.kind() != Kind::Other;
        let new = match self.sources[value] {
            Some(Source::Same(src)) => src.with(old.mods),
            Some(Source::Modified(kind, src)) => {
                let mods = if old.mods.contains(Mods::ABS) { old.mods } else { src.mods ^ old.mods };
                if !takes_modifiers(opcode, operand, kind, mods) {
                    return;
                }
                Src { mods, ..src }
            }
            Some(Source::Narrowed { word, is_float })
                if is_arithmetic && is_float == (opcode.kind() == Kind::Float) =>
            {
                Src::new(Place::Const(word), true).with(old.mods)
            }
            Some(Source::Loaded { src, address, era: loaded })
                if loaded == era && self.takes_load(inst, operand, src) =>
            {
                inst.address = inst.address.or(address);
                src.with(old.mods)
            }
            _ => return,
        };
        self.uses[value] -= 1;
        new.place.value().into_iter().for_each(|value| self.uses[value] += 1);
        inst.srcs[operand] = Src { joined: old.joined, ..new };
    }

    fn takes_load(&self, inst: &Inst, operand: usize, load: Src) -> bool {
        let Some(opcode) = inst.opcode().filter(|opcode| opcode.is_alu()) else { return false };
        let writes_register = inst.result().is_some_and(|value| self.values[value].class.file == File::Fiber);
        let takes_relative = match opcode.category() {
            Category::Alu2 => self.gpu.has_relative_cat2,
            Category::Alu3 => {
                self.gpu.has_relative_cat2
                    && (operand == 0
                        || operand == 2 && load.place != Place::RelativeConst(0)
                        || operand == 1 && opcode == Opcode::MadF32)
            }
            _ => opcode == Opcode::Mov,
        };
        // Only the first and third source of cat3 may both be relative.
        let rivals = if opcode.category() != Category::Alu3 {
            0..inst.srcs.len()
        } else if operand == 2 {
            0..0
        } else {
            0..2
        };
        let is_only_one =
            !inst.srcs[rivals].iter().any(|src| src.place.is_relative()) && !inst.dsts[0].is_relative();
        writes_register
            && opcode != Opcode::BaryF
            && (!load.place.is_relative() || takes_relative && is_only_one)
    }

    /// `inst` reads `value` as its first source, and `producer` made that in the same block.
    fn fold_into_producer(&mut self, inst: &mut Inst, result: Value, value: Value, producer: &mut Inst) {
        let Some(opcode) = producer.opcode() else { return };
        let (from, to) = (self.values[value].class, self.values[result].class);
        let is_only_use = self.uses[value] == 1;
        let keeps_width = producer.srcs.iter().all(|src| src.half == from.half);
        let saturates = inst.is(Opcode::AddF)
            && inst.flags == Flags::SAT
            && inst.srcs[0].mods.is_empty()
            && inst.srcs[1].as_imm() == Some(0);
        if saturates && is_only_use && keeps_width && can_saturate(opcode) {
            producer.flags |= Flags::SAT;
            self.sources[value] = None;
            *inst = Inst::copy(Place::Value(result), inst.srcs[0], inst.origin);
        } else if inst.is(Opcode::Mov)
            && from.half != to.half
            && to.file == File::Fiber
            && from.file == File::Fiber
            && self.gpu.has_converting_alu
        {
            let is_comparison = matches!(opcode, Opcode::CmpsF | Opcode::CmpsS | Opcode::CmpsU);
            let is_movable = producer
                .srcs
                .iter()
                .all(|src| !matches!(src.place, Place::Element { .. } | Place::RelativeConst(_)));
            let converts = is_comparison && !inst.fields.ty.is_float() && !inst.fields.src_ty.is_float()
                || is_only_use
                    && (keeps_width || opcode == Opcode::BaryF)
                    && can_convert(producer, opcode, inst);
            if converts && is_only_use {
                // The two trade results, which leaves this one dead.
                std::mem::swap(&mut producer.dsts, &mut inst.dsts);
                self.defined_at[result] = self.defined_at[value].take();
                *inst = Inst::undef(value, inst.origin);
            } else if converts && is_movable {
                self.uses[value] -= 1;
                producer.reads().for_each(|value| self.uses[value] += 1);
                *inst = Inst { dsts: inst.dsts.clone(), ..producer.clone() };
            }
        }
    }
}

fn takes_modifiers(opcode: Opcode, operand: usize, kind: Kind, mods: Mods) -> bool {
    match (kind, opcode.category()) {
        (Kind::Float, Category::Alu2 | Category::Sfu) => opcode.kind() == Kind::Float,
        (Kind::Float, Category::Alu3) => {
            matches!(opcode, Opcode::MadF16 | Opcode::MadF32) && !mods.contains(Mods::ABS)
        }
        (Kind::Signed, Category::Alu2) => opcode == Opcode::AbsNegS,
        (Kind::Signed, Category::Alu3) => {
            matches!(opcode, Opcode::SadS16 | Opcode::SadS32) && operand == 1 && !mods.contains(Mods::ABS)
        }
        (Kind::Bits, _) => matches!(opcode, Opcode::AndB | Opcode::OrB | Opcode::XorB),
        _ => false,
    }
}

fn can_saturate(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(
        opcode,
        AddF | MulF | MadF16 | MadF32 | MinF | MaxF | AbsNegF | FloorF | CeilF | TruncF | RndNeF | SignF
    )
}

/// Whether giving `producer` a destination of the other width does what the conversion does.
fn can_convert(producer: &Inst, opcode: Opcode, conversion: &Inst) -> bool {
    use Opcode::*;
    let (from, to) = (conversion.fields.src_ty, conversion.fields.ty);
    if from.is_float() || to.is_float() {
        let is_plain = from.is_float() && to.is_float() && conversion.fields.round == Round::Zero;
        return is_plain
            && (matches!(opcode, AddF | MulF | MadF16 | MadF32) || opcode == BaryF && to.is_half());
    }
    let extends_sign = matches!(opcode, AddS | SubS | MinS | MaxS | AbsNegS);
    let is_integer = extends_sign
        || opcode.is_shift_logic()
        || matches!(opcode, AddU | SubU | MinU | MaxU | AndB | OrB | XorB | NotB | ShlB | ShrB | AshrB);
    is_integer
        && producer.flags.is_empty()
        && from != Type::U8
        && (to.is_half() || extends_sign == from.is_signed())
}
