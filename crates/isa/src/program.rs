//! A whole shader as the driver sees it: the code, and the tables around it.

use std::ops::Range;

use launch::{ConstLayout, Slot, Stage};

use crate::{Gpu, Instr, Opcode, Reg};

/// Everything that a listing says.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Program {
    /// Unknown for bare assembly.
    pub stage: Option<Stage>,
    /// The copy of a vertex shader that the binning pass runs.
    pub binning: bool,
    pub name: Option<String>,
    pub layout: ConstLayout,
    pub live_inputs: Vec<LiveInput>,
    pub prefetches: Vec<Prefetch>,
    pub immediates: Vec<ConstVec4>,
    /// With the padding, if it has any.
    pub code: Vec<Instr>,
    pub outputs: Vec<Output>,
    pub inputs: Vec<Input>,
}

impl Program {
    /// The code without the `nop`s that follow its end.
    pub fn unpadded_code(&self) -> &[Instr] {
        let padding = Instr::bare(Opcode::Nop);
        let len = self.code.iter().rposition(|instr| *instr != padding).map_or(0, |last| last + 1);
        &self.code[..len]
    }

    /// The instructions from `shps` to `shpe`; empty if there is no preamble.
    pub fn preamble(&self) -> Range<usize> {
        let find = |opcode| self.code.iter().position(|instr| instr.opcode == opcode);
        find(Opcode::Shps).zip(find(Opcode::Shpe)).map_or(0..0, |(start, last)| start..last + 1)
    }

    /// Appends the `nop`s that the instruction fetcher needs after the end.
    pub fn pad(&mut self, gpu: &Gpu) {
        const LEAST_PADDING: usize = 4;
        let len = (self.unpadded_code().len() + LEAST_PADDING).next_multiple_of(gpu.code_alignment as usize);
        self.code.resize(len, Instr::bare(Opcode::Nop));
    }
}

/// `@in`: registers that hold a value at the first instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LiveInput {
    pub reg: Reg,
    pub half: bool,
    /// Bit `i` stands for `reg` plus `i`.
    pub mask: u8,
}

/// `@tex`: a 2D sample that the hardware starts before the launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Prefetch {
    pub reg: Reg,
    pub half: bool,
    pub wrmask: u8,
    /// The varying location of the first coordinate.
    pub location: u16,
    pub bindless: bool,
    /// The descriptor set of a bindless one. A listing does not show it.
    pub set: Option<u8>,
    pub sampler: u16,
    pub texture: u16,
}

/// `@const`: one vec4 of immediates that the driver uploads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ConstVec4 {
    pub vec4: u16,
    pub words: [u32; 4],
}

impl ConstVec4 {
    /// What Mesa puts in the words that nothing reads.
    pub const UNUSED: u32 = 0xd0d0_d0d0;
}

/// An entry of the outputs line: up to four registers from `reg` on, or [`Reg::NONE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Output {
    pub slot: Slot,
    pub reg: Reg,
    pub half: bool,
}

/// An entry of the inputs line. Whether its register is half is said by the [`LiveInput`]s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Input {
    pub slot: Slot,
    /// Meaningless for a varying; [`Reg::NONE`] if unused.
    pub reg: Reg,
    /// `cm`: the components in use.
    pub mask: u8,
    /// `il`: a varying's first location.
    pub location: u16,
    /// `b`: read from varying storage, not from registers.
    pub varying: bool,
}
