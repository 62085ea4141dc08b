//! Checks allocated code against the SSA form that it came from, as regalloc2's checker does.
//!
//! Requires: each instruction of the SSA form carries the serial number that [`Original::mark`] gave it, and
//! its blocks and edges are still the same.
//!
//! Ensures: on every path, each instruction finds in its registers the values that it read in SSA form; and
//! accesses to memory and to arrays have kept their order. That covers the assignment of special registers,
//! phi coalescing, lining up vectors, scheduling, assignment, spilling, hoisting and rescheduling.
//!
//! It is an abstract interpretation. An instruction with a serial number puts its SSA results in its registers.
//! One without is a copy, a spill or a reload, and moves whatever is there. An edge does the phis that it had.
//! Paths meet by intersection, and loops are swept until nothing more is lost.
//!
//! It follows the path of one fiber, so it does not see one arm of a branch overwrite a shared register that the
//! other arm needs. The emulator does.

use cranelift_entity::SecondaryMap;
use isa::check::Name;
use isa::{Gpu, Opcode};
use rustc_hash::FxHashMap;

use super::form::register;
use super::holdings::{Assignment, Holdings, Location, Locations};
use super::{Fault, Kind, Operand, operands, reachable};
use crate::ir::{Block, BlockId, Effect, Function, Inst, Memory, Op, Place, Serial, Value};

/// A function in SSA form.
pub struct Original {
    func: Function,
    /// The block and index of each instruction, by serial number.
    positions: SecondaryMap<Serial, Option<(BlockId, usize)>>,
    /// The scalars that `undefined` defines. It is no real instruction, so passes may drop it.
    undefined: SecondaryMap<Value, bool>,
    /// For each phi, the one thing that it can be, or else itself.
    phi_meanings: SecondaryMap<Value, Option<Place>>,
}

impl Original {
    /// Numbers the instructions, and keeps a copy of the function.
    pub fn mark(func: &mut Function) -> Original {
        let mut positions = SecondaryMap::new();
        let mut undefined = SecondaryMap::new();
        let mut count = 0;
        for (id, block) in &mut func.blocks {
            for (index, inst) in block.insts.iter_mut().enumerate() {
                let serial = Serial::from_u32(count);
                count += 1;
                inst.serial = Some(serial).into();
                positions[serial] = Some((id, index));
                if let Some(value) = inst.result().filter(|_| inst.op == Op::Undef) {
                    undefined[value] = true;
                }
            }
        }
        Original { func: func.clone(), positions, undefined, phi_meanings: phi_meanings(func) }
    }

    /// The block and the instruction that an instruction was, unless a later pass made it.
    fn of(&self, inst: &Inst) -> Option<(BlockId, &Inst)> {
        let (block, index) = self.positions[inst.serial.expand()?]?;
        Some((block, &self.func.blocks[block].insts[index]))
    }

    /// `Nowhere` for what has no meaning.
    fn meaning(&self, place: Place) -> Place {
        let place = place.scalar().and_then(|value| self.phi_meanings[value]).unwrap_or(place);
        if place.scalar().is_some_and(|value| self.undefined[value]) { Place::Nowhere } else { place }
    }
}

/// Sees through phis that merge only one thing, since the spiller may make a constant again in their place.
/// The guess is optimistic, as in constant propagation, so that it also sees through cycles of phis.
fn phi_meanings(func: &Function) -> SecondaryMap<Value, Option<Place>> {
    let phis = || func.blocks.values().flat_map(|block| &block.phis);
    let mut is_phi = SecondaryMap::new();
    phis().for_each(|phi| is_phi[phi.dst] = true);
    let mut meanings: SecondaryMap<Value, Option<Place>> = SecondaryMap::new();
    let mut is_settled = false;
    while !std::mem::replace(&mut is_settled, true) {
        for phi in phis() {
            let meaning_of = |place: Place| match place {
                Place::Value(value) if is_phi[value] => meanings[value],
                _ => Some(place),
            };
            let mut guesses =
                phi.srcs.iter().filter_map(|src| meaning_of(src.place)).chain(meanings[phi.dst]);
            let Some(first) = guesses.next() else { continue };
            let meaning = if guesses.all(|guess| guess == first) { first } else { Place::Value(phi.dst) };
            is_settled &= meanings[phi.dst].replace(meaning) == Some(meaning);
        }
    }
    meanings
}

pub fn check(func: &Function, original: &Original, gpu: &Gpu) -> Result<(), Fault> {
    let checker = Checker { func, original, gpu };
    checker.check_values()?;
    let reached = reachable(func);
    func.blocks.keys().filter(|&id| reached[id]).try_for_each(|id| checker.check_order(id))
}

struct Checker<'a> {
    func: &'a Function,
    original: &'a Original,
    gpu: &'a Gpu,
}

/// One register that an operand stands for, and what the SSA form has there.
struct Binding {
    register: Name,
    meaning: Place,
}

impl Checker<'_> {
    fn check_values(&self) -> Result<(), Fault> {
        // Only loop headers keep their state from one sweep to the next.
        let mut at_start: SecondaryMap<BlockId, Option<Holdings>> = SecondaryMap::new();
        loop {
            let mut is_settled = true;
            at_start[BlockId::from_u32(0)] = Some(Holdings::default());
            for (id, block) in &self.func.blocks {
                let is_header = block.preds.iter().any(|&pred| pred >= id);
                let start = if is_header { at_start[id].clone() } else { at_start[id].take() };
                let Some(mut holdings) = start else { continue };
                for (index, inst) in block.insts.iter().enumerate() {
                    self.execute(&mut holdings, inst, &block.insts[..index])
                        .map_err(|kind| kind.at(self.func, id, inst))?;
                }
                for (mut holdings, &succ) in
                    std::iter::repeat_n(holdings, block.succs.len()).zip(&block.succs)
                {
                    holdings.assign(&self.phis_on_edge(id, succ));
                    match &mut at_start[succ] {
                        Some(known) => is_settled &= !known.intersect(&holdings) || succ > id,
                        unknown => *unknown = Some(holdings),
                    }
                }
            }
            if is_settled {
                return Ok(());
            }
        }
    }

    fn phis_on_edge(&self, from: BlockId, to: BlockId) -> Vec<Assignment> {
        let Block { phis, preds, .. } = &self.original.func.blocks[to];
        let Some(edge) = preds.iter().position(|&pred| pred == from) else { return Vec::new() };
        phis.iter()
            .map(|phi| Assignment { dst: phi.dst, src: self.original.meaning(phi.srcs[edge].place) })
            .collect()
    }

    /// `earlier` is what precedes the instruction in its block.
    fn execute(&self, holdings: &mut Holdings, inst: &Inst, earlier: &[Inst]) -> Result<(), Kind> {
        let Some((_, was)) = self.original.of(inst) else { return self.transfer(holdings, inst) };
        if operands(inst).count() != operands(was).count() {
            return Err(Kind::Malformed("it has gained or lost an operand"));
        }
        for ((operand, place), (_, meant)) in operands(inst).zip(operands(was)) {
            let is_result = matches!(operand, Operand::Result(_));
            if is_result {
                self.check_result(operand, place, meant, inst, earlier)?;
            }
            // Writing an element updates the array, which has to be there.
            if !is_result || matches!(meant, Place::Element { .. }) {
                self.check_read(holdings, operand, place, self.original.meaning(meant))?;
            }
        }
        for (&place, &meant) in inst.dsts.iter().zip(&was.dsts) {
            for Binding { register, meaning } in self.bindings(place, meant) {
                holdings.write(&self.locations(register), meaning);
            }
        }
        Ok(())
    }

    /// `place` is an operand as it is now, and `meant` as it was.
    fn bindings(&self, place: Place, meant: Place) -> Vec<Binding> {
        let Some((first, value)) = register(self.func, place).zip(meant.value()) else { return Vec::new() };
        let is_whole_array = match meant {
            Place::Element { relative, .. } => relative,
            _ => self.original.undefined[value],
        };
        if !is_whole_array {
            return vec![Binding { register: first, meaning: meant }];
        }
        let element = |index: u16| Binding {
            register: first.offset(index),
            meaning: Place::Element { array: value, offset: index as i16, relative: false },
        };
        (0..self.original.func.values[value].len).map(element).collect()
    }

    fn locations(&self, register: Name) -> Locations {
        let Some(cell) = register.cell(self.gpu) else { return Locations::new() };
        let halves = (0..2).filter(|half| cell.halves & (1 << half) != 0);
        halves.map(|half| Location::Register(2 * cell.row + half)).collect()
    }

    fn check_read(
        &self,
        holdings: &Holdings,
        operand: Operand,
        place: Place,
        meant: Place,
    ) -> Result<(), Kind> {
        let bindings = match (register(self.func, place), meant) {
            (_, Place::Nowhere) => return Ok(()),
            (None, _) if place == meant && meant.value().is_none() => return Ok(()),
            (None, _) => return Err(Kind::BadOperand { operand, rule: "is not what it was in SSA form" }),
            (Some(_), Place::Element { .. }) => self.bindings(place, meant),
            (Some(register), meaning) => vec![Binding { register, meaning }],
        };
        for Binding { register, meaning } in bindings {
            let locations = self.locations(register);
            if !holdings.holds(&locations, meaning) {
                let text = |place| self.original.func.place_text(place);
                let held: Vec<String> = holdings.held_in(&locations).into_iter().map(text).collect();
                let found =
                    if held.is_empty() { "nothing for certain".to_owned() } else { held.join(" and ") };
                return Err(Kind::WrongValue { operand, register, expected: text(meaning), found });
            }
        }
        Ok(())
    }

    fn check_result(
        &self,
        operand: Operand,
        place: Place,
        meant: Place,
        inst: &Inst,
        earlier: &[Inst],
    ) -> Result<(), Kind> {
        let Some(written) = register(self.func, place) else { return Ok(()) };
        if let Some(required) = register(&self.original.func, meant).filter(|&required| required != written) {
            return Err(Kind::Misplaced { operand, register: written, required });
        }
        // The hardware fills all inputs at once, and an instruction that is issued twice reads twice.
        let in_use: Vec<Place> = match () {
            _ if inst.is_launch() => earlier.iter().flat_map(|input| input.dsts.iter().copied()).collect(),
            _ if inst.rereads_sources() => inst.srcs.iter().map(|src| src.place).collect(),
            _ => return Ok(()),
        };
        let own = self.locations(written);
        let mut others = in_use.into_iter().filter_map(|place| register(self.func, place));
        match others.any(|other| self.locations(other).iter().any(|location| own.contains(location))) {
            true => Err(Kind::Overlapping { operand, register: written }),
            false => Ok(()),
        }
    }

    /// Does an instruction that the SSA form did not have.
    fn transfer(&self, holdings: &mut Holdings, inst: &Inst) -> Result<(), Kind> {
        let locations =
            |place| register(self.func, place).map(|name| self.locations(name)).unwrap_or_default();
        match (inst.copied().map(|src| src.place), inst.opcode()) {
            (Some(from), _) if from.value().is_some() => {
                holdings.copy(&locations(inst.dsts[0]), &locations(from))
            }
            (Some(constant), _) => holdings.write(&locations(inst.dsts[0]), constant),
            (_, Some(Opcode::Ldp)) => holdings.copy(&locations(inst.dsts[0]), &self.slot(holdings, inst)?),
            (_, Some(Opcode::Stp)) => {
                holdings.copy(&self.slot(holdings, inst)?, &locations(inst.srcs[1].place))
            }
            _ if inst.op == Op::Undef => {}
            _ => {
                return Err(Kind::Malformed(
                    "it is neither in the SSA form, nor a copy, a spill or a reload",
                ));
            }
        }
        Ok(())
    }

    /// The private memory that a spill or a reload names.
    fn slot(&self, holdings: &Holdings, access: &Inst) -> Result<Locations, Kind> {
        let operand = Operand::Source(0);
        let base = register(self.func, access.srcs[0].place).ok_or(Kind::Unassigned { operand })?;
        let locations = self.locations(base);
        let address = holdings.held_in(&locations).into_iter().find_map(|place| match place {
            Place::Imm(base) if holdings.holds(&locations, place) => {
                base.checked_add_signed(access.fields.offset)
            }
            _ => None,
        });
        let address = address.ok_or_else(|| Kind::WrongValue {
            operand,
            register: base,
            expected: "the base of the spill slots".to_owned(),
            found: "no constant".to_owned(),
        })?;
        let end = address + access.fields.ty.bits() / 8;
        if address < self.original.func.private_bytes || end > self.func.private_bytes {
            return Err(Kind::BadOperand { operand, rule: "points outside the memory for spills" });
        }
        Ok((address..end).step_by(2).map(Location::Private).collect())
    }

    /// Each access to memory or to an array must follow as many writes to it as it did in SSA form.
    fn check_order(&self, id: BlockId) -> Result<(), Fault> {
        let before = &self.original.func.blocks[id].insts;
        let mut writes = WriteCounts::default();
        let expected: FxHashMap<_, _> =
            before.iter().map(|was| (was.serial, writes.step(&self.original.func, was))).collect();
        let all_writes = std::mem::take(&mut writes);

        let mut times: FxHashMap<_, u32> = FxHashMap::default();
        for inst in &self.func.blocks[id].insts {
            let Some((_, was)) = self.original.of(inst) else { continue };
            *times.entry(was.serial).or_default() += 1;
            let seen = writes.step(&self.original.func, was);
            let misplaced = match expected.get(&was.serial) {
                Some(expected) => {
                    seen.iter().zip(expected).find(|(seen, expected)| seen != expected).map(|pair| pair.0)
                }
                // What has come up from a later block follows everything here.
                None => seen.iter().find(|(state, count)| *count != all_writes.of(*state)),
            };
            let kind = match misplaced {
                Some((State::Memory(memory), _)) => Kind::Reordered { state: format!("{memory:?}") },
                Some(&(State::Element(element), _)) => {
                    Kind::Reordered { state: self.original.func.place_text(element) }
                }
                None if was.effect != Effect::NONE && !expected.contains_key(&was.serial) => {
                    Kind::Malformed("it has an effect, and has left its block")
                }
                None => continue,
            };
            return Err(kind.at(self.func, id, inst));
        }
        for was in before.iter().filter(|was| was.has_side_effect()) {
            let times = times.get(&was.serial).copied().unwrap_or(0);
            if times != 1 {
                return Err(Kind::NotOnce { times }.at(&self.original.func, id, was));
            }
        }
        Ok(())
    }
}

/// What is written in place, so that the order of its accesses matters.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum State {
    Memory(Memory),
    Element(Place),
}

#[derive(Default)]
struct WriteCounts(FxHashMap<State, u32>);

impl WriteCounts {
    fn of(&self, state: State) -> u32 {
        self.0.get(&state).copied().unwrap_or(0)
    }

    /// Returns each state that an instruction of `func` touches, with the writes to it so far; then counts its own.
    fn step(&mut self, func: &Function, inst: &Inst) -> Vec<(State, u32)> {
        let states = |memory: Memory, places: &mut dyn Iterator<Item = Place>| -> Vec<State> {
            let elements = places.flat_map(|place| elements(func, place)).map(State::Element);
            memory.iter().map(State::Memory).chain(elements).collect()
        };
        let read = states(inst.effect.reads, &mut inst.srcs.iter().map(|src| src.place));
        let written = states(inst.effect.writes, &mut inst.dsts.iter().copied());
        let seen = read.iter().chain(&written).map(|&state| (state, self.of(state))).collect();
        written.into_iter().for_each(|state| *self.0.entry(state).or_default() += 1);
        seen
    }
}

/// The elements of an array that a place may name.
fn elements(func: &Function, place: Place) -> Vec<Place> {
    match place {
        Place::Element { array, relative: true, .. } => (0..func.values[array].len as i16)
            .map(|offset| Place::Element { array, offset, relative: false })
            .collect(),
        Place::Element { .. } => vec![place],
        _ => Vec::new(),
    }
}
