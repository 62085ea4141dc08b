//! The small changes that are tried on an instruction.

use std::collections::BTreeSet;

use isa::check::Name;
use isa::{Cond, Flags, Instr, Kind, Mods, Opcode, Operand, Reg, Value};

use super::flow::Location;
use super::ties::Examination;

/// How many of the likeliest suspects say which registers may be waiting for a value.
const READERS_ASKED: usize = 6;

/// Changes of one kind are about as likely as each other, and kinds with few members go first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Change {
    /// A modifier, a count, a neighbouring const or an immediate that is one off.
    Detail,
    /// Reads a result that nothing else reads.
    StraySource,
    /// Writes a register that a suspect reads.
    AwaitedDestination,
    Operation,
    AnySource,
    AnyDestination,
    AnyConstant,
}

impl Change {
    /// Each kind, with about how many changes it has.
    pub const ALL: [(Change, usize); 7] = [
        (Change::Detail, 10),
        (Change::StraySource, 11),
        (Change::AwaitedDestination, 12),
        (Change::AnySource, 70),
        (Change::AnyDestination, 80),
        (Change::Operation, 90),
        (Change::AnyConstant, 400),
    ];
}

/// What a listing has to offer as operands.
pub(super) struct Operands {
    registers: BTreeSet<Name>,
    never_read: BTreeSet<Name>,
    awaited: BTreeSet<Name>,
    consts: BTreeSet<u16>,
    immediates: BTreeSet<u32>,
}

impl Operands {
    pub fn new(examination: &Examination, suspects: &[usize]) -> Operands {
        let (flow, runner) = (&examination.flow, examination.judge.runner);
        let register = |location| if let Location::Register(name) = location { Some(name) } else { None };
        let reads =
            || flow.steps.iter().flat_map(|step| step.reads.iter().map(move |read| (step.index, read)));
        let is_asked = |index| suspects.iter().take(READERS_ASKED).any(|&suspect| suspect == index);
        let inputs = || isa::check::input_registers(runner.emulator.program());
        let outputs = runner
            .executable
            .interface
            .outputs
            .iter()
            .flat_map(|&output| isa::check::output_registers(output));
        let mut registers: BTreeSet<Name> =
            flow.writes.iter().filter_map(|write| register(write.location)).collect();
        registers
            .extend(reads().filter_map(|(_, read)| register(read.location)).chain(inputs()).chain(outputs));
        let is_read = |name: &Name| {
            reads().any(|(_, read)| read.location == Location::Register(*name) && read.producers.is_empty())
        };
        let stray = flow
            .writes
            .iter()
            .filter(|write| write.readers.is_empty())
            .filter_map(|write| register(write.location));
        let const_of = |location| if let Location::Const(word) = location { Some(word & !3) } else { None };
        let vec4s =
            reads().map(|(_, read)| read.location).chain(flow.writes.iter().map(|write| write.location));
        let tables = runner.executable.interface.immediates.iter().map(|immediate| 4 * immediate.vec4);
        let func = examination.judge.subject.loaded.shader.entry();
        Operands {
            registers,
            never_read: stray.chain(inputs().filter(|name| !is_read(name))).collect(),
            awaited: reads()
                .filter(|&(index, _)| is_asked(index))
                .filter_map(|(_, read)| register(read.location))
                .collect(),
            consts: vec4s.filter_map(const_of).chain(tables).flat_map(|first| first..first + 4).collect(),
            immediates: func
                .values()
                .filter_map(|value| func[value].as_const())
                .flatten()
                .map(|&raw| raw as u32)
                .collect(),
        }
    }

    /// The instruction with each change of one kind.
    pub fn changed(&self, instr: &Instr, change: Change) -> Vec<Instr> {
        let mut changes = Changes { instr, all: Vec::new() };
        let sources = || instr.srcs.iter().copied().enumerate();
        let like = |names: &BTreeSet<Name>, operand: Operand| -> Vec<Value> {
            let fits = |name: &&Name| {
                operand.reg().is_some_and(|reg| name.half == operand.half && class(reg) == class(name.reg))
            };
            names.iter().filter(fits).map(|name| Value::Reg(name.reg)).collect()
        };
        match change {
            Change::Detail => changes.details(),
            Change::Operation => changes.operations(),
            Change::StraySource | Change::AnySource => {
                let names = if change == Change::StraySource { &self.never_read } else { &self.registers };
                sources().for_each(|(place, source)| changes.sources(place, like(names, source)));
            }
            Change::AwaitedDestination | Change::AnyDestination => {
                let own =
                    sources().filter_map(|(_, source)| Some(Name { reg: source.reg()?, half: source.half }));
                let names = match change {
                    Change::AwaitedDestination => &self.awaited.iter().copied().chain(own).collect(),
                    _ => &self.registers,
                };
                for value in instr.dsts.first().into_iter().flat_map(|&dst| like(names, dst)) {
                    changes.add(|other| other.dsts[0].value = value);
                }
            }
            Change::AnyConstant => {
                for (place, source) in sources() {
                    match source.value {
                        Value::Const(_) => {
                            changes.sources(place, self.consts.iter().copied().map(Value::Const))
                        }
                        Value::Imm(_) => {
                            changes.sources(place, self.immediates.iter().copied().map(Value::Imm))
                        }
                        _ => {}
                    }
                }
            }
        }
        changes.all
    }
}

/// Registers that can stand for each other.
fn class(reg: Reg) -> (bool, bool) {
    (reg.is_address(), reg.is_predicate())
}

struct Changes<'a> {
    instr: &'a Instr,
    all: Vec<Instr>,
}

impl Changes<'_> {
    fn add(&mut self, change: impl FnOnce(&mut Instr)) {
        let mut other = self.instr.clone();
        change(&mut other);
        self.all.extend((other != *self.instr).then_some(other));
    }

    fn sources(&mut self, place: usize, values: impl IntoIterator<Item = Value>) {
        values.into_iter().for_each(|value| self.add(|other| other.srcs[place].value = value));
    }

    fn details(&mut self) {
        let (instr, opcode) = (self.instr, self.instr.opcode);
        for (place, source) in instr.srcs.iter().enumerate() {
            match source.value {
                Value::Const(word) => {
                    self.sources(place, (0..4).map(|component| Value::Const(word & !3 | component)))
                }
                Value::Imm(bits) => {
                    self.sources(place, [bits.wrapping_sub(1), bits.wrapping_add(1)].map(Value::Imm))
                }
                Value::RelativeConst(offset) => {
                    self.sources(place, [offset - 1, offset + 1].map(Value::RelativeConst))
                }
                Value::RelativeReg(offset) => {
                    self.sources(place, [offset - 1, offset + 1].map(Value::RelativeReg))
                }
                Value::Reg(_) => {}
            }
            if opcode.is_known_arithmetic() || opcode.has_target() {
                for modifier in [Mods::NEG, Mods::ABS, Mods::REPEAT] {
                    if !source.is_imm() && (modifier != Mods::REPEAT || instr.repeat > 0) {
                        self.add(|other| other.srcs[place].mods ^= modifier);
                    }
                }
            }
        }
        if opcode.is_known_arithmetic() {
            self.add(|other| other.flags ^= Flags::SAT);
        }
        if opcode.category() == isa::Category::Memory {
            for step in [1, -1] {
                self.add(|other| other.fields.count = other.fields.count.saturating_add_signed(step));
                self.add(|other| other.fields.offset += i32::from(step));
            }
        }
    }

    /// Another condition or operation, or two sources swapped.
    fn operations(&mut self) {
        let (opcode, sources) = (self.instr.opcode, self.instr.srcs.len());
        let compares = |opcode| matches!(opcode, Opcode::CmpsF | Opcode::CmpsS | Opcode::CmpsU);
        let family = |opcode: Opcode| {
            let is_vote = matches!(opcode, Opcode::Br | Opcode::Bany | Opcode::Ball);
            let is_member = opcode.is_known_arithmetic() || is_vote;
            is_member.then(|| {
                (opcode.category(), opcode.info().srcs.len(), opcode.kind() == Kind::Float, compares(opcode))
            })
        };
        for cond in [Cond::Eq, Cond::Ne, Cond::Lt, Cond::Ge, Cond::Gt, Cond::Le]
            .into_iter()
            .filter(|_| compares(opcode))
        {
            self.add(|other| other.fields.cond = cond);
        }
        for &relative in
            Opcode::ALL.iter().filter(|&&other| family(other).is_some() && family(other) == family(opcode))
        {
            self.add(|other| other.opcode = relative);
        }
        for place in (1..sources).filter(|_| opcode.is_known_arithmetic()) {
            self.add(|other| other.srcs.swap(place - 1, place));
        }
    }
}
