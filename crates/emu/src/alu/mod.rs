//! What cat1 to cat4 instructions compute, for many fibers at once.
//!
//! An instruction becomes a short list of plain loops over slices, which the compiler vectorises.

mod convert;
mod kernels;
#[cfg(test)]
mod tests;

use isa::{Category, Flags, Gpu, Instr, Kind, Mods, Opcode, Operand, Reg, Round, Type};
use smallvec::SmallVec;

use convert::Conversion;
pub use convert::{f16_to_f32, f32_to_f16};
use kernels::Kernel;

/// A change made to every lane of a source or of the result.
#[derive(Clone, Copy, Debug)]
enum Adjust {
    And(u32),
    Xor(u32),
    SignExtend,
    Abs,
    Negate,
    Saturate,
    IsNonZero,
    /// To the f32 that kernels work on, and back.
    FromHalfFloat {
        flushes: bool,
    },
    ToHalfFloat {
        flushes: bool,
    },
    /// To the range of a narrower integer.
    Clamp {
        from: Type,
        to: Type,
    },
    Convert(Conversion),
}

type Adjustments = SmallVec<[Adjust; 3]>;

/// The function that one repetition of an instruction computes, with its modifiers and widths.
///
/// A half value has zeros on top, in the sources and in the result.
#[derive(Clone, Debug)]
pub struct Meaning {
    sources: [Adjustments; 3],
    kernel: Kernel,
    kernel_for_flushed: Option<Kernel>,
    result: Adjustments,
    denormals: Denormals,
}

/// Whether a result can be a 32-bit denormal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Denormals {
    Never,
    IfSourceIs,
    Maybe,
}

impl Meaning {
    /// `None` for what is not arithmetic, and for opcodes whose meaning is not established.
    /// For `swz`, `gat`, `sct` and `movs` it is the conversion of one value.
    pub fn of(instr: &Instr, gpu: &Gpu) -> Option<Meaning> {
        if instr.opcode.category() == Category::Move {
            return (!matches!(instr.opcode, Opcode::MovMsk | Opcode::MovaR))
                .then(|| Meaning::of_move(instr, gpu));
        }
        let half = instr.srcs.iter().any(|src| src.half);
        let flushes = !gpu.keeps_half_denormals;
        let source =
            |i| instr.srcs.get(i).map(|&src| read_as(instr.opcode, src, half, flushes)).unwrap_or_default();
        let dst = *instr.dsts.first()?;
        let gives_float = instr.opcode.kind() == Kind::Float && instr.opcode != Opcode::CmpsF && !dst.half;
        Some(Meaning {
            kernel: kernels::select(instr, half, flushes)?,
            kernel_for_flushed: kernels::for_flushed_sources(instr.opcode),
            denormals: if gives_float { Denormals::Never } else { Denormals::Maybe },
            sources: [0, 1, 2].map(source),
            result: written_as(instr, dst, half, flushes),
        })
    }

    fn of_move(instr: &Instr, gpu: &Gpu) -> Meaning {
        let (from, to) = (instr.fields.src_ty, instr.fields.ty);
        let mut result = Adjustments::new();
        if instr.has(Flags::SAT) && to.is_float() {
            result.extend([convert(from, Type::F32, instr.fields.round), Adjust::Saturate]);
            result.push(convert(Type::F32, to, instr.fields.round));
        } else if from != to {
            result.extend(instr.saturates_by_quirk(gpu).then_some(Adjust::Clamp { from, to }));
            result.push(convert(from, to, instr.fields.round));
        }
        let denormals = if result.is_empty() { Denormals::IfSourceIs } else { Denormals::Maybe };
        Meaning {
            sources: Default::default(),
            kernel: kernels::COPY,
            kernel_for_flushed: None,
            result,
            denormals,
        }
    }

    /// Whether a source must go through [`Self::prepare`], or can be used as it is.
    #[inline]
    pub fn prepares(&self, source: usize) -> bool {
        !self.sources[source].is_empty()
    }

    /// Widens a source and applies its modifiers.
    #[inline]
    pub fn prepare(&self, source: usize, lanes: &mut [u32]) {
        self.sources[source].iter().for_each(|adjust| adjust.apply(lanes));
    }

    /// Computes a result for each lane of the prepared sources. Those that the opcode does not read may be empty.
    #[inline]
    pub fn compute(&self, results: &mut [u32], [a, b, c]: [&[u32]; 3]) {
        (self.kernel)(results, a, b, c);
        self.result.iter().for_each(|adjust| adjust.apply(results));
    }

    /// The same, and quicker if no source holds a denormal. Says whether that is then known of the results.
    #[inline]
    pub fn compute_knowing(&self, are_flushed: bool, results: &mut [u32], [a, b, c]: [&[u32]; 3]) -> bool {
        self.kernel_for_flushed.filter(|_| are_flushed).unwrap_or(self.kernel)(results, a, b, c);
        self.result.iter().for_each(|adjust| adjust.apply(results));
        self.denormals == Denormals::Never || self.denormals == Denormals::IfSourceIs && are_flushed
    }

    /// The result for one fiber.
    pub fn eval(&self, sources: [u32; 3]) -> u32 {
        let (mut sources, mut result) = (sources.map(|word| [word]), [0]);
        sources.iter_mut().enumerate().for_each(|(source, lane)| self.prepare(source, lane));
        self.compute(&mut result, [&sources[0], &sources[1], &sources[2]]);
        result[0]
    }
}

/// What `instr` gets when it reads a const word as `hc`: a float is converted, anything else is cut.
pub fn narrow_const(instr: &Instr, word: u32) -> u32 {
    let is_float = match instr.opcode.category() {
        Category::Move => instr.fields.src_ty.is_float(),
        Category::Sync => instr.fields.ty.is_float(),
        _ => instr.opcode.kind() == Kind::Float,
    };
    if is_float { f32_to_f16(word, Round::Zero) } else { word & 0xffff }
}

fn convert(from: Type, to: Type, round: Round) -> Adjust {
    Adjust::Convert(Conversion { from, to, round })
}

/// Brings a source to 32 bits and applies its modifiers.
fn read_as(opcode: Opcode, src: Operand, half: bool, flushes: bool) -> Adjustments {
    const SIGN: u32 = 1 << 31;
    let (widen, abs, neg) = match opcode.kind() {
        Kind::Float => (Some(Adjust::FromHalfFloat { flushes }), Some(Adjust::And(!SIGN)), Adjust::Xor(SIGN)),
        Kind::Signed => (Some(Adjust::SignExtend), Some(Adjust::Abs), Adjust::Negate),
        Kind::Bits if opcode.category() == Category::Alu3 => {
            (None, None, Adjust::Xor(if half { 0x8000 } else { SIGN }))
        }
        Kind::Bits => (None, None, Adjust::Xor(if half { 0xffff } else { u32::MAX })),
        Kind::Unsigned | Kind::Other => (None, None, Adjust::Negate),
    };
    let steps =
        [widen.filter(|_| half), abs.filter(|_| src.has(Mods::ABS)), src.has(Mods::NEG).then_some(neg)];
    steps.into_iter().flatten().collect()
}

/// Brings a kernel's 32-bit result to the width of the operation, and then to that of the destination.
fn written_as(instr: &Instr, dst: Operand, half: bool, flushes: bool) -> Adjustments {
    use Opcode::{CmpsF, CmpsS, CmpsU, MulS24, MulU24};
    let mut steps = Adjustments::new();
    let is_comparison = matches!(instr.opcode, CmpsF | CmpsS | CmpsU);
    if instr.opcode.kind() == Kind::Float && !is_comparison {
        if instr.has(Flags::SAT) && instr.opcode.category() != Category::Sfu {
            steps.push(Adjust::Saturate);
        }
        match (half, dst.half) {
            (true, true) => steps.push(Adjust::ToHalfFloat { flushes }),
            (true, false) => {
                steps.extend([Adjust::ToHalfFloat { flushes }, Adjust::FromHalfFloat { flushes }])
            }
            (false, true) => steps.push(convert(Type::F32, Type::F16, Round::Zero)),
            (false, false) => {}
        }
    } else if !is_comparison {
        let keeps_product = matches!(instr.opcode, MulS24 | MulU24);
        if dst.half || half && !keeps_product {
            let extends = !dst.half && instr.opcode.kind() == Kind::Signed;
            steps.push(if extends { Adjust::SignExtend } else { Adjust::And(0xffff) });
        }
        if dst.reg().is_some_and(Reg::is_predicate) {
            steps.push(Adjust::IsNonZero);
        }
    }
    steps
}

impl Adjust {
    #[inline]
    fn apply(self, lanes: &mut [u32]) {
        match self {
            // The commonest by far, which should not pay for a call.
            Adjust::Xor(mask) => lanes.iter_mut().for_each(|lane| *lane ^= mask),
            _ => self.apply_any(lanes),
        }
    }

    #[inline(never)]
    fn apply_any(self, lanes: &mut [u32]) {
        fn map(lanes: &mut [u32], f: impl Fn(u32) -> u32) {
            lanes.iter_mut().for_each(|lane| *lane = f(*lane));
        }
        match self {
            Adjust::And(mask) => map(lanes, |x| x & mask),
            Adjust::Xor(mask) => map(lanes, |x| x ^ mask),
            Adjust::SignExtend => map(lanes, |x| x as i16 as u32),
            Adjust::Abs => map(lanes, |x| x.cast_signed().unsigned_abs()),
            Adjust::Negate => map(lanes, u32::wrapping_neg),
            Adjust::Saturate => map(lanes, |x| {
                let x = f32::from_bits(x);
                if x > 0.0 { x.min(1.0).to_bits() } else { 0 }
            }),
            Adjust::IsNonZero => map(lanes, |x| u32::from(x != 0)),
            Adjust::FromHalfFloat { flushes: true } => map(lanes, |x| f16_to_f32(convert::flush_f16(x))),
            Adjust::FromHalfFloat { flushes: false } => map(lanes, f16_to_f32),
            Adjust::ToHalfFloat { flushes: true } => {
                map(lanes, |x| convert::flush_f16(f32_to_f16(x, Round::Even)))
            }
            Adjust::ToHalfFloat { flushes: false } => map(lanes, |x| f32_to_f16(x, Round::Even)),
            Adjust::Clamp { from, to } => map(lanes, |x| convert::clamp_to_range(x, from, to)),
            Adjust::Convert(conversion) => map(lanes, |x| conversion.apply(x)),
        }
    }
}
