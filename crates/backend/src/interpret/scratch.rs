//! Lends registers to the operands of one instruction, and notes what must be moved in and out of them.

use cranelift_entity::SecondaryMap;
use isa::check::{Cell, Name};
use isa::{Fields, Gpu, Instr, Opcode, Operand, Reg, Transfer, Transfers, Type};

use crate::ir::{Class, File, Function, Inst, Place, Src, Value};

/// For each value, the places of its registers in the unbounded file.
pub struct Homes(SecondaryMap<Value, Vec<u32>>);

impl Homes {
    pub fn of(func: &Function, gpu: &Gpu) -> Homes {
        let (mut homes, mut next) = (SecondaryMap::new(), 2 * Cell::ROWS as u32);
        for (value, info) in &func.values {
            let home = |offset: u16| {
                let cell =
                    info.reg.and_then(|reg| Name { reg, half: info.class.half }.offset(offset).cell(gpu));
                next += 2;
                cell.map_or(next, |cell| 2 * u32::from(cell.row) + u32::from(cell.halves == 2))
            };
            homes[value] = (0..info.len).map(home).collect();
        }
        Homes(homes)
    }
}

pub struct Scratch<'a> {
    func: &'a Function,
    homes: &'a Homes,
    /// How many half and full registers are lent in the fibers' file, the shared file and the predicates.
    lent: [[u16; 2]; 3],
    /// What must run first, to put constants and elements into vectors.
    pub moves: Vec<Instr>,
    pub transfers: Transfers,
}

impl<'a> Scratch<'a> {
    pub fn new(func: &'a Function, homes: &'a Homes) -> Self {
        Scratch { func, homes, lent: [[0; 2]; 3], moves: Vec::new(), transfers: Transfers::default() }
    }

    /// Half registers count up from the start of a file and full ones down from its end, so they never overlap.
    fn lend(&mut self, class: Class, count: u16) -> Option<Name> {
        let (file, first, size) = match class.file {
            File::Fiber => (0, Reg(0), Reg::FIBER_COUNT),
            File::Shared => (1, Reg::FIRST_SHARED, Reg::SHARED_COUNT),
            File::Predicate => (2, Reg::P0, 4),
            File::A0 => return Some(Name::A0),
            File::A1 => return Some(Name::A1),
        };
        self.lent[file][usize::from(!class.half)] += count;
        let [halves, fulls] = self.lent[file];
        let fits = halves <= size && halves.div_ceil(2) + fulls <= size;
        fits.then(|| Name {
            reg: first.offset(if class.half { halves - count } else { size - fulls }),
            half: class.half,
        })
    }

    fn transfers_of(&self, value: Value, first: Name) -> impl Iterator<Item = Transfer> + use<'a> {
        self.homes.0[value]
            .iter()
            .zip(0..)
            .map(move |(&place, at)| Transfer { register: first.offset(at), place })
    }

    /// Brings a value, or a whole array, into registers.
    fn load(&mut self, value: Value) -> Option<Name> {
        let (info, home) = (self.func.values[value], self.homes.0[value].first());
        if let Some(known) =
            self.transfers.loads.iter().find(|load| info.len > 1 && Some(&load.place) == home)
        {
            return Some(known.register);
        }
        let first = self.lend(info.class, info.len)?;
        self.transfers.loads.extend(self.transfers_of(value, first));
        Some(first)
    }

    pub fn address(&mut self, address: Value) -> Option<()> {
        self.load(address).map(drop)
    }

    fn element(first: Name, offset: i16, relative: bool) -> isa::Value {
        let number = first.reg.0.wrapping_add_signed(offset);
        if relative { isa::Value::RelativeReg(number as i16) } else { isa::Value::Reg(Reg(number)) }
    }

    pub fn source(&mut self, operand: &[Src]) -> Option<Operand> {
        let &[Src { place, half, mods, .. }] = operand else { return self.vector(operand) };
        let value = match place {
            Place::Value(value) => isa::Value::Reg(self.load(value)?.reg),
            Place::Element { array, offset, relative } => Self::element(self.load(array)?, offset, relative),
            Place::Const(word) => isa::Value::Const(word),
            Place::RelativeConst(offset) => isa::Value::RelativeConst(offset),
            Place::Imm(bits) => isa::Value::Imm(bits),
            Place::Nowhere => isa::Value::Imm(0),
        };
        Some(Operand { value, half, mods })
    }

    /// Puts the parts of an operand side by side.
    pub fn vector(&mut self, parts: &[Src]) -> Option<Operand> {
        let Src { half, mods, .. } = parts[0];
        let first = self.lend(Class::fiber(half), parts.len() as u16)?;
        for (&part, at) in parts.iter().zip(0..) {
            let name = first.offset(at);
            if let Place::Value(value) = part.place {
                self.transfers.loads.extend(self.transfers_of(value, name));
                continue;
            }
            let (ty, source) = (if half { Type::U16 } else { Type::U32 }, self.source(&[part.plain()])?);
            let target = Operand::new(isa::Value::Reg(name.reg), half);
            self.moves.push(Instr::new(Opcode::Mov, Fields::convert(ty, ty), [target], [source]));
        }
        Some(Operand { value: isa::Value::Reg(first.reg), half, mods })
    }

    /// A `tied` destination is in the registers of a source.
    pub fn destination(&mut self, inst: &Inst, tied: Option<Reg>) -> Option<Operand> {
        if let [Place::Element { array, offset, relative }, ..] = inst.dsts[..] {
            let first = self.load(array)?;
            self.transfers.stores.extend(self.transfers_of(array, first));
            return Some(Operand::new(Self::element(first, offset, relative), first.half));
        }
        let written = inst.writes().next().map(|value| self.func.values[value].class);
        let class = written.unwrap_or(Class::fiber(inst.fields.ty.is_half()));
        let first = match tied {
            Some(reg) => Name { reg, half: class.half },
            None => self.lend(class, inst.dsts.len() as u16)?,
        };
        for (value, at) in inst.dsts.iter().zip(0..).filter_map(|(dst, at)| Some((dst.value()?, at))) {
            self.transfers.stores.extend(self.transfers_of(value, first.offset(at)));
        }
        Some(Operand::new(isa::Value::Reg(first.reg), class.half))
    }
}
