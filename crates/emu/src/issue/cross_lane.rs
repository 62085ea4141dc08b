//! The instructions that move values between the fibers of a wave.

use isa::check::Name;
use isa::{Opcode, Round, Shuffle};

use super::Issue;
use crate::alu::{f16_to_f32, f32_to_f16};
use crate::wave::{GARBAGE, first_lanes, lanes_of};

/// A fiber's word. A wave that is not full has garbage in the rest.
pub(super) fn word_of(row: &[u32], lane: usize) -> u32 {
    row.get(lane).copied().unwrap_or(GARBAGE)
}

impl Issue<'_, '_> {
    pub(super) fn derivative(&mut self) {
        use Opcode::*;
        let step = if matches!(self.instr.opcode, Dsx | DsxPp) { 1 } else { 2 };
        let is_fine = matches!(self.instr.opcode, DsxPp | DsyPp);
        let [from_half, to_half] = [&*self.instr.srcs, &*self.instr.dsts]
            .map(|operands| operands.iter().any(|operand| operand.half));
        let values = self.vector(0);
        self.write_each(|_, lane| {
            let first = lane & !if is_fine { step } else { 3 };
            std::array::from_fn(|i| {
                let at = |lane| values.get(i).map_or(0, |row| word_of(row, lane));
                let [near, far] = [first, first + step]
                    .map(|lane| f32::from_bits(if from_half { f16_to_f32(at(lane)) } else { at(lane) }));
                let slope = if (far - near).is_nan() { f32::NAN } else { far - near }.to_bits();
                if to_half { f32_to_f16(slope, Round::Even) } else { slope }
            })
        });
    }

    pub(super) fn quad_shuffle(&mut self) {
        let values = self.vector(0);
        let chosen = (self.instr.opcode == Opcode::QuadBrcst).then(|| self.source(1, 0));
        self.write_each(|issue, lane| {
            let other = match (&chosen, issue.instr.opcode) {
                (Some(chosen), _) => lane & !3 | chosen[lane] as usize & 3,
                (_, Opcode::QuadHoriz) => lane ^ 1,
                (_, Opcode::QuadVert) => lane ^ 2,
                _ => lane ^ 3,
            };
            std::array::from_fn(|i| values.get(i).map_or(0, |row| word_of(row, other)))
        });
    }

    /// `brcst.active`.
    pub(super) fn cluster_broadcast(&mut self) {
        let Some((reg, half)) = self.instr.dsts.first().and_then(|dst| Some((dst.reg()?, dst.half))) else {
            return;
        };
        let (values, kept) = (self.source(0, 0), self.read(Name { reg, half }, 1, self.lanes));
        let size = usize::from(self.instr.fields.count).clamp(2, 8);
        self.write_each(|issue, lane| {
            let lower_half = first_lanes(size / 2) << (lane / size * size);
            let sender = lanes_of(issue.lanes & lower_half).last().filter(|_| lane % size >= size / 2);
            [sender.map_or(kept[lane], |sender| values[sender]); 4]
        });
    }

    /// `shfl`.
    pub(super) fn shuffle(&mut self) {
        let (values, distance) = (self.source(0, 0), self.uniform_source(1) as usize);
        let size = self.machine.emulator.wave_size();
        self.write_each(|issue, lane| {
            let other = match issue.instr.fields.shuffle {
                Shuffle::Xor => lane ^ distance,
                Shuffle::Up => lane.wrapping_sub(distance),
                Shuffle::Down => lane.saturating_add(distance),
                Shuffle::RotateUp => lane.wrapping_sub(distance) % size,
                Shuffle::RotateDown => lane.wrapping_add(distance) % size,
            };
            [word_of(&values, other); 4]
        });
    }
}
