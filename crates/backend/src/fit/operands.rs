//! Puts every operand where its instruction can read it: in the word, the const file or a register.
//!
//! This is operand legalisation. Needs: SSA form, where any source may be a const or an immediate. Ensures: SSA form,
//! and operands that encode. A move that it adds serves the rest of its block.

use isa::{Category, Gpu, Kind, Mods, Opcode, TableFloat};
use rustc_hash::FxHashMap;

use super::Immediates;
use super::aliases::takes_alias;
use crate::ir::{Class, File, Function, Inst, Place, Src, Value, Values, new_value};

pub fn fit_operands(func: &mut Function, gpu: &Gpu, immediates: &mut Immediates) {
    let mut fitter = Fitter {
        gpu,
        vectors: FxHashMap::default(),
        values: &mut func.values,
        immediates,
        in_register: FxHashMap::default(),
        insts: Vec::new(),
    };
    for block in func.blocks.values_mut() {
        fitter.in_register.clear();
        fitter.vectors.clear();
        fitter.insts.reserve(block.insts.len() + block.insts.len() / 4);
        for mut inst in block.insts.drain(..) {
            fitter.fit(&mut inst);
            fitter.insts.push(inst);
        }
        std::mem::swap(&mut block.insts, &mut fitter.insts);
    }
}

/// Whether at least `least` different immediates would be better off in the const file.
pub fn has_immediates_for_table(func: &Function, least: usize) -> bool {
    let mut magnitudes = smallvec::SmallVec::<[u32; 4]>::new();
    for (inst, opcode) in func.insts().filter_map(|inst| Some((inst, inst.opcode()?))) {
        for (index, &src) in inst.srcs.iter().enumerate() {
            let Place::Imm(bits) = src.place else { continue };
            let is_wanted = match opcode.category() {
                Category::Alu2 => {
                    !opcode.reads_varying()
                        && inline_immediate(opcode, src).is_none()
                        && !inst.srcs.iter().any(|other| other.place.is_const())
                }
                Category::Alu3 => {
                    takes_const(opcode)
                        && (index != 1 || commutes(inst, opcode) && inst.srcs[0].place.value().is_some())
                }
                _ => false,
            };
            let magnitude = if opcode.kind() == Kind::Float { bits << 1 >> 1 } else { bits };
            if is_wanted && !magnitudes.contains(&magnitude) {
                magnitudes.push(magnitude);
            }
        }
        if magnitudes.len() >= least {
            return true;
        }
    }
    false
}

/// Whether the first two of three sources can change places.
fn commutes(inst: &Inst, opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, MadF16 | MadF32 | MadS24 | MadU24 | Andg)
        || matches!(opcode, SadS16 | SadS32) && inst.srcs[1].mods.is_empty()
}

/// Whether the first and last of three sources can be consts.
fn takes_const(opcode: Opcode) -> bool {
    !opcode.is_shift_logic() && !matches!(opcode, Opcode::Dp2Acc | Opcode::Dp4Acc)
}

type Operand = smallvec::SmallVec<[Src; 4]>;

/// Where a source is, as far as the encoding cares.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Home {
    Register,
    Immediate,
    Shared,
    Const,
    Relative,
}

struct Fitter<'a> {
    gpu: &'a Gpu,
    /// The registers of the vectors that this block has built, by what they were built from.
    vectors: FxHashMap<Operand, Operand>,
    values: &'a mut Values,
    immediates: &'a mut Immediates,
    /// What this block has already moved into a register, at which width.
    in_register: FxHashMap<(Place, bool), Value>,
    insts: Vec<Inst>,
}

impl Fitter<'_> {
    fn home(&self, src: Src) -> Home {
        match src.place {
            place if place.is_relative() => Home::Relative,
            Place::Imm(_) => Home::Immediate,
            Place::Const(_) => Home::Const,
            place if place.value().is_some_and(|value| self.values[value].class.file == File::Shared) => {
                Home::Shared
            }
            _ => Home::Register,
        }
    }

    fn fit(&mut self, inst: &mut Inst) {
        let Some(opcode) = inst.opcode() else { return };
        if inst.srcs.iter().all(|&src| self.home(src) == Home::Register) {
            return;
        }
        let is_scalar = inst.writes().any(|value| self.values[value].class.file == File::Shared);
        match opcode.category() {
            Category::Move if opcode == Opcode::MovS => {
                if self.home(inst.srcs[0]) != Home::Register {
                    self.move_to_register(inst, 0, false);
                }
                return;
            }
            Category::Move => {}
            Category::Alu2 if opcode.reads_varying() => self.fit_queued(inst, opcode),
            Category::Alu2 => self.fit_two(inst, opcode, is_scalar),
            Category::Alu3 => self.fit_three(inst, opcode, is_scalar),
            Category::Sfu if is_scalar && self.home(inst.srcs[0]) == Home::Shared => {}
            Category::Sfu => self.move_to_register(inst, 0, is_scalar),
            _ => self.fit_queued(inst, opcode),
        }
        let is_relative =
            inst.srcs.iter().map(|src| src.place).chain(inst.dsts.iter().copied()).any(Place::is_relative);
        inst.address = inst.address.filter(|&address| is_relative || self.values[address].class != Class::A0);
    }

    fn fit_two(&mut self, inst: &mut Inst, opcode: Opcode, is_scalar: bool) {
        let mut spare_immediate = true;
        for index in 0..inst.srcs.len() {
            let Place::Imm(_) = inst.srcs[index].place else { continue };
            if let Some(inline) = inline_immediate(opcode, inst.srcs[index]).filter(|_| spare_immediate) {
                (inst.srcs[index], spare_immediate) = (inline, false);
                continue;
            }
            let other = inst.srcs.get(1 - index).map_or(Home::Register, |&other| self.home(other));
            let takes_const = other <= Home::Immediate || other == Home::Shared && is_scalar;
            if !(takes_const && self.move_to_consts(inst, index, opcode)) {
                self.move_to_register(inst, index, is_scalar);
            }
        }
        if let [a, b] = inst.srcs[..] {
            let homes = [self.home(a), self.home(b)];
            let competes = |home: &Home| *home >= Home::Const || *home == Home::Shared && !is_scalar;
            if homes.iter().all(competes) {
                let keeps_first = homes[0] == Home::Relative || self.is_in_register(b);
                self.move_to_register(inst, usize::from(keeps_first), is_scalar);
            }
        }
    }

    fn fit_three(&mut self, inst: &mut Inst, opcode: Opcode, is_scalar: bool) {
        let register = if is_scalar { Home::Shared } else { Home::Register };
        let cost = |src: Src| {
            (self.home(src) != register, !self.is_in_register(src), self.home(src) == Home::Relative)
        };
        if commutes(inst, opcode) && cost(inst.srcs[0]) < cost(inst.srcs[1]) {
            inst.srcs.swap(0, 1);
        }
        let is_dot = matches!(opcode, Opcode::Dp2Acc | Opcode::Dp4Acc);
        let takes_const = takes_const(opcode);
        for index in 0..3 {
            let fits = match (self.home(inst.srcs[index]), inst.srcs[index].place) {
                (home, _) if index == 1 => home == register,
                (_, Place::Imm(bits)) if opcode.is_shift_logic() => bits < 1 << 12,
                (Home::Immediate, _) => takes_const && self.move_to_consts(inst, index, opcode),
                (Home::Const, _) => takes_const,
                (_, Place::RelativeConst(_)) => !is_dot,
                _ => true,
            };
            if !fits {
                self.move_to_register(inst, index, is_scalar);
            }
        }
    }

    /// Texture and memory instructions, branches and outputs: nearly everything is a register.
    fn fit_queued(&mut self, inst: &mut Inst, opcode: Opcode) {
        let mut start = 0;
        for position in 0.. {
            let Some(operand) = inst.operands().nth(position).map(Operand::from_slice) else { break };
            let range = start..start + operand.len();
            start = range.end;
            let role = opcode.info().srcs.get(position).copied().unwrap_or_default();
            let stores_shared =
                opcode == Opcode::Stc && operand.iter().any(|&src| self.home(src) == Home::Shared);
            let misfits: smallvec::SmallVec<[usize; 4]> = range
                .clone()
                .filter(|&index| !self.fits_role(inst.srcs[index], role, stores_shared))
                .collect();
            if misfits.is_empty() || takes_alias(self.gpu, inst, &operand) || opcode == Opcode::AliasRt {
                continue;
            }
            if operand.len() == 1 {
                self.move_to_register(inst, range.start, false);
            } else if let Some(known) = self.vectors.get(&operand).filter(|_| !inst.is_tied()) {
                inst.srcs[range].copy_from_slice(known);
            } else {
                // A register can be in only one place, so each vector gets copies of its own.
                misfits.into_iter().for_each(|index| {
                    inst.srcs[index].place = Place::Value(self.copy(inst, inst.srcs[index], stores_shared))
                });
                self.vectors.insert(operand, Operand::from_slice(&inst.srcs[range]));
            }
        }
    }

    fn fits_role(&self, src: Src, role: &str, stores_shared: bool) -> bool {
        match (self.home(src), src.place) {
            (Home::Register, _) => true,
            (_, Place::Imm(bits)) => {
                bits < 256 && matches!(role, "descriptor" | "vec4" | "distance" | "location" | "unused")
            }
            (Home::Shared, _) => role == "distance" || stores_shared,
            _ => false,
        }
    }

    fn is_in_register(&self, src: Src) -> bool {
        self.in_register.contains_key(&(src.place, src.half))
    }

    fn move_to_register(&mut self, inst: &mut Inst, index: usize, shared: bool) {
        let src = inst.srcs[index];
        let is_fixed = matches!(src.place, Place::Imm(_) | Place::Value(_))
            || matches!(src.place, Place::Const(_)) && !src.half;
        let known = self.in_register.get(&(src.place, src.half)).copied();
        let value = known.filter(|_| !shared).unwrap_or_else(|| self.copy(inst, src, shared));
        // Shared registers are too few to keep copies in.
        if is_fixed && !shared {
            self.in_register.insert((src.place, src.half), value);
        }
        inst.srcs[index].place = Place::Value(value);
    }

    fn copy(&mut self, user: &Inst, src: Src, shared: bool) -> Value {
        let value =
            new_value(self.values, if shared { Class::shared(src.half) } else { Class::fiber(src.half) });
        let mut copy = Inst::copy(Place::Value(value), src, user.origin);
        copy.address = user.address.filter(|_| src.place.is_relative());
        if src.half && src.place.is_const() {
            // The word is narrowed as the user would have narrowed it.
            let is_float = user.opcode().is_some_and(|opcode| opcode.kind() == Kind::Float);
            let (from, to) =
                if is_float { (isa::Type::F32, isa::Type::F16) } else { (isa::Type::U32, isa::Type::U16) };
            (copy.fields, copy.srcs[0].half) = (isa::Fields::convert(from, to), false);
        }
        self.insts.push(copy);
        value
    }

    fn move_to_consts(&mut self, inst: &mut Inst, index: usize, opcode: Opcode) -> bool {
        let src = &mut inst.srcs[index];
        let Place::Imm(mut bits) = src.place else { return false };
        let is_float = opcode.kind() == Kind::Float;
        if is_float && src.half {
            bits = half::f16::from_bits(bits as u16).to_f32().to_bits();
        }
        let negated =
            self.immediates.find(bits ^ 1 << 31).filter(|_| is_float && !src.mods.contains(Mods::ABS));
        match self.immediates.find(bits).is_none().then_some(negated).flatten() {
            Some(word) => *src = Src { place: Place::Const(word), ..src.negated() },
            None => match self.immediates.intern(bits) {
                Some(word) => src.place = Place::Const(word),
                None => return false,
            },
        }
        true
    }
}

/// The form in which a cat2 word can hold an immediate.
fn inline_immediate(opcode: Opcode, src: Src) -> Option<Src> {
    let Place::Imm(bits) = src.place else { return None };
    if opcode.kind() != Kind::Float {
        let number = if src.half { i32::from(bits as i16) } else { bits as i32 };
        return (-511..=511).contains(&number).then_some(src);
    }
    let sign = if src.half { 1 << 15 } else { 1 << 31 };
    TableFloat::index_of(bits & !sign, src.half)?;
    let is_negative = bits & sign != 0 && !src.mods.contains(Mods::ABS);
    let magnitude = Src { place: Place::Imm(bits & !sign), mods: src.mods & Mods::NEG, ..src };
    Some(if is_negative { magnitude.negated() } else { magnitude })
}
