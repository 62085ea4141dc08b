//! Taking the outputs from their registers at the end.

use isa::check::output_registers;
use isa::{Output, Round, Value};
use launch::{Slot, TexelType};

use super::Issue;
use crate::alu::{f16_to_f32, f32_to_f16};
use crate::wave::Row;

impl Issue<'_, '_> {
    pub(super) fn take_outputs(&mut self) {
        let interface = &self.machine.emulator.interface;
        let take = |&output: &Output| (interface.output_format(output.slot).name, self.output(output));
        let mut taken: Vec<_> = interface.outputs.iter().map(take).collect();
        // An unused entry has no register, and may bear the name of another.
        taken.retain(|(_, rows)| rows.iter().any(Option::is_some));
        self.wave.outputs = taken;
    }

    fn output(&mut self, output: Output) -> [Option<Row>; 4] {
        let mut names = output_registers(output);
        std::array::from_fn(|component| {
            let name = names.next();
            let (mut row, half) = self.aliased_output(output.slot, component as u32).or_else(|| {
                let name = name.filter(|name| {
                    name.cell(self.gpu).is_some_and(|cell| self.wave.registers.was_written(cell))
                })?;
                Some((self.read(name, 0, self.wave.fibers.active & !self.wave.fibers.helpers), name.half))
            })?;
            if half {
                let widen: fn(u32) -> u32 =
                    match self.machine.emulator.interface.output_format(output.slot).ty {
                        TexelType::F32 => f16_to_f32,
                        TexelType::I32 => |half| half as i16 as u32,
                        TexelType::U32 => |half| half,
                    };
                row.iter_mut().for_each(|word| *word = widen(*word));
            }
            if output.slot == Slot::PRIMITIVE_SHADING_RATE {
                row.iter_mut()
                    .for_each(|rate| *rate = self.machine.emulator.interface.driver.shading_rate(*rate));
            }
            Some(row)
        })
    }

    /// What `alias.rt` has put in the place of a component, and whether that is half.
    fn aliased_output(&mut self, slot: Slot, component: u32) -> Option<(Row, bool)> {
        let target = match slot {
            Slot::COLOR => 0,
            Slot::FragResult(_) => slot.number().checked_sub(Slot::DATA0.number())?,
            _ => return None,
        };
        let &(source, ty) = self.machine.aliased_outputs.get(&(4 * target + component))?;
        let value = match source.value {
            Value::Imm(bits) => bits,
            Value::Const(word) => match self.read_const(word.into(), false, false) {
                word if ty.is_half() && ty.is_float() => f32_to_f16(word, Round::Zero),
                word if ty.is_half() => word & 0xffff,
                word => word,
            },
            _ => return None,
        };
        Some((self.wave.registers.splat(value), ty.is_half()))
    }
}
