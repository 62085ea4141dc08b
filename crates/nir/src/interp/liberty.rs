//! Runs that use the freedom which NIR leaves to a compiler and a GPU.
//!
//! A word of the result that changes in such a run cannot be held against generated code.

use super::{Lane, Machine, Vector};
use crate::*;

/// A float result is moved by up to this many units in the last place: for 16 bits, and for more.
const ULPS: [f64; 2] = [2.0, 4.0];

/// One kind of freedom, with a seed that says how it is used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Liberty {
    #[default]
    None,
    /// Float results are a little off.
    Rounding(u32),
    /// Unwritten storage and `undefined` hold noise, and so does whatever is computed from an infinity, a NaN
    /// or a denormal.
    Undefined(u32),
    /// Workgroups, waves, and the invocations within an instruction go in another order.
    Order(u32),
}

/// The same bits on every host, unlike a hasher's.
fn noise(seed: u32, a: usize, b: usize) -> u64 {
    let mix = |x: u64, shift: u32| (x ^ x >> shift).wrapping_mul(0xd6e8_feb8_6659_fd93);
    let mixed = [a, b].into_iter().fold(u64::from(seed) + 1, |sum, part| mix(mix(sum, 32) ^ part as u64, 29));
    mixed ^ mixed >> 32
}

impl Liberty {
    /// What fills storage that nothing has written.
    pub(super) fn unwritten(self) -> u64 {
        if let Liberty::Undefined(seed) = self { noise(seed, 0, 0) | 1 } else { 0 }
    }

    /// Which of `count` things comes at place `turn`.
    pub(super) fn in_turn(self, turn: usize, count: usize) -> usize {
        let Liberty::Order(seed) = self else { return turn };
        let turn = (turn + count * seed as usize / 5) % count;
        if seed % 2 == 0 { count - 1 - turn } else { turn }
    }
}

/// Whether any liberty can change what an instruction gives.
fn has_freedom(inst: &Inst) -> bool {
    match &inst.kind {
        InstKind::Alu(alu) => {
            alu.op.info().output.ty.base == BaseType::Float
                || alu.float_sources().next().is_some()
                || matches!(alu.op, AluOp::B2b1 | AluOp::Amul)
        }
        InstKind::Intrinsic(load) => {
            load.op() == IntrinsicOp::LoadInterpolatedInput && inst.def.bit_size == 16
        }
        kind => matches!(kind, InstKind::Tex(_) | InstKind::Undef),
    }
}

impl Machine<'_> {
    /// Changes the value that an instruction has just defined, as far as the liberty allows.
    pub(super) fn take_liberty(&mut self, value: Value, active: &[Lane]) {
        let (Liberty::Rounding(seed) | Liberty::Undefined(seed)) = self.options.liberty else { return };
        let (rounds, bits) =
            (matches!(self.options.liberty, Liberty::Rounding(_)), self.func.bit_size(value));
        if !rounds {
            self.spoil_divergent_read(value, active);
        }
        if !has_freedom(&self.func[value]) {
            return;
        }
        for scalar in self.func.channels(value) {
            let row = self.row(scalar).start;
            for &lane in active {
                // Lanes with one value keep one value, so that what is uniform stays so.
                let noise = noise(seed, row, self.file[row + lane] as u32 as usize);
                let changed = match &self.func[value].kind {
                    InstKind::Alu(alu) if rounds => self.rounded_otherwise(scalar, alu, lane, noise),
                    InstKind::Alu(alu) if self.is_irregular(scalar, alu, lane) => {
                        // A NaN gets through a product with 0, and a number through a comparison, so the seeds take turns.
                        let is_nan = seed % 2 == 1 && alu.op.info().output.ty.base == BaseType::Float;
                        Some(if is_nan {
                            number::from_float(f64::NAN, bits)
                        } else {
                            any_value(bits, seed, noise)
                        })
                    }
                    InstKind::Tex(tex) if rounds && tex.dest_type.base == BaseType::Float => {
                        self.moved(scalar, lane, 0.0, noise).filter(|_| !self.looks_exact(scalar, lane))
                    }
                    // Code may keep more bits of a varying than its precision asks for.
                    InstKind::Intrinsic(_) if rounds => self.moved(scalar, lane, 0.0, noise),
                    InstKind::Undef if !rounds => Some(any_value(bits, seed, noise)),
                    _ => None,
                };
                self.file[row + lane] = changed.unwrap_or(self.file[row + lane]);
            }
        }
    }

    /// Unless a read says that its resource may differ within a wave, the hardware takes the first lane's for all.
    fn spoil_divergent_read(&mut self, value: Value, active: &[Lane]) {
        let resource = match &self.func[value].kind {
            InstKind::Tex(tex) if !tex.flags.contains(TexFlags::TEXTURE_NON_UNIFORM) => {
                tex.src(TexSrc::TextureHandle).or(tex.src(TexSrc::TextureOffset))
            }
            InstKind::Intrinsic(read) if !read.access().contains(Access::NON_UNIFORM) => {
                read.src(Role::Buffer).or(read.src(Role::Image))
            }
            _ => None,
        };
        let (Some(resource), size) = (resource, self.wave_size()) else { return };
        for wave in active.chunk_by(|one, next| one / size == next / size) {
            if wave.iter().any(|&lane| self.get(resource, lane) != self.get(resource, wave[0])) {
                wave.iter().for_each(|&lane| {
                    self.set(value, lane, &self.undefined(self.func.bit_size(value), lane))
                });
            }
        }
    }

    /// What an operation gives whose result is not defined: zeros, or noise.
    pub(super) fn undefined(&self, bits: u8, lane: Lane) -> Vector {
        let Liberty::Undefined(seed) = self.options.liberty else { return Vector::default() };
        std::array::from_fn(|component| any_value(bits, seed, noise(seed, lane, component)))
    }

    /// A sum that no instruction of the NIR works out, as the liberty may leave it.
    pub(super) fn sum_of(&self, terms: [f32; 4]) -> f32 {
        let sum: f32 = terms.iter().sum();
        match self.options.liberty {
            Liberty::Rounding(seed) => {
                let scale = terms.iter().fold(0f32, |scale, term| scale.max(term.abs()));
                sum + scale
                    * f32::EPSILON
                    * (ULPS[1] * fraction(noise(seed, 0, sum.to_bits() as usize))) as f32
            }
            Liberty::Undefined(seed) if !sum.is_finite() => fraction(noise(seed, 0, 0)) as f32,
            _ => sum,
        }
    }

    fn float(&self, scalar: Scalar, lane: Lane) -> f64 {
        number::to_float(self.get(scalar, lane), self.func.bit_size(scalar.value))
    }

    /// The float operands of one component of a result.
    fn float_sources<'s>(&'s self, result: Scalar, alu: &'s Alu) -> impl Iterator<Item = Scalar> + 's {
        let floats =
            alu.srcs.iter().zip(alu.op.info().inputs).filter(|(_, port)| port.ty.base == BaseType::Float);
        floats.flat_map(move |(src, port)| {
            let components = if port.components == 0 {
                result.component..result.component + 1
            } else {
                0..port.components
            };
            components.map(|component| src.channel(component))
        })
    }

    fn is_irregular(&self, result: Scalar, alu: &Alu, lane: Lane) -> bool {
        let is_irregular = |scalar: Scalar| {
            let least = if self.func.bit_size(scalar.value) == 16 {
                half::f16::MIN_POSITIVE.to_f64()
            } else {
                f32::MIN_POSITIVE.into()
            };
            let size = self.float(scalar, lane).abs();
            let is_exact_test = alu.is_exact() && alu.op.info().output.ty.base == BaseType::Bool;
            let is_preserved = |flag| alu.flags.contains(flag) || is_exact_test;
            size.is_nan() && !is_preserved(AluFlags::PRESERVE_NAN)
                || size.is_infinite() && !is_preserved(AluFlags::PRESERVE_INF)
                || size != 0.0 && size < least
        };
        if alu.op == AluOp::B2b1 {
            // A wide boolean is 0 or all ones.
            let wide = alu.srcs[0].channel(result.component);
            return ![0, number::mask(self.func.bit_size(wide.value))].contains(&self.get(wide, lane));
        }
        if alu.op == AluOp::Amul {
            // A product for an address may be worked out at 24 bits.
            let factor = |src: &AluSrc| number::to_int(self.get(src.channel(result.component), lane), 32);
            return alu.srcs.iter().any(|src| factor(src).unsigned_abs() >= 1 << 23);
        }
        let output = alu.op.info().output.ty.base;
        // A float outside an integer's range has no defined conversion.
        let overflows = |source| {
            alu.op.is_conversion() && matches!(output, BaseType::Int | BaseType::Uint) && {
                let limit =
                    (1u128 << (self.func.bit_size(result.value) - u8::from(output == BaseType::Int))) as f64;
                !(if output == BaseType::Int { -limit } else { -0.999 }..limit)
                    .contains(&self.float(source, lane))
            }
        };
        output == BaseType::Float && is_irregular(result)
            || self.float_sources(result, alu).any(|source| is_irregular(source) || overflows(source))
    }

    fn rounded_otherwise(&self, result: Scalar, alu: &Alu, lane: Lane, noise: u64) -> Option<u64> {
        use AluOp::*;
        let largest_source = || {
            self.float_sources(result, alu).map(|source| self.float(source, lane).abs()).fold(0.0, f64::max)
        };
        match alu.op {
            PackHalf2x16Split => Some(self.get(result, lane) ^ noise & 0x1_0001),
            _ if alu.op.info().output.ty.base != BaseType::Float => None,
            Fneg | Fabs | Fsat | Fmin | Fmax | Fsign | Ffloor | Fceil | Ftrunc | FroundEven => None,
            // A GPU makes these out of approximations, so it may miss even a round result.
            Fsin | Fcos => self.moved(result, lane, largest_source().max(1.0), noise),
            Fdiv | Fpow | Fmod | Frem | Flrp => self.moved(
                result,
                lane,
                if matches!(alu.op, Fdiv | Fpow) { 0.0 } else { largest_source() },
                noise,
            ),
            _ if self.looks_exact(result, lane)
                && self.float_sources(result, alu).all(|source| self.looks_exact(source, lane)) =>
            {
                None
            }
            // A sum may be regrouped, which leaves errors on the scale of its terms.
            Fadd | Fsub | Ffma => self.moved(result, lane, largest_source(), noise),
            _ => self.moved(result, lane, 0.0, noise),
        }
    }

    /// So many of the last bits are 0 that nothing is likely to have been rounded off.
    fn looks_exact(&self, scalar: Scalar, lane: Lane) -> bool {
        self.get(scalar, lane).trailing_zeros() >= if self.func.bit_size(scalar.value) == 16 { 7 } else { 12 }
    }

    /// A float that is off by a few units in the last place of itself, or of `scale` if that is larger.
    fn moved(&self, scalar: Scalar, lane: Lane, scale: f64, noise: u64) -> Option<u64> {
        let (float, bits) = (self.float(scalar, lane), self.func.bit_size(scalar.value));
        let reach = if bits == 16 {
            ULPS[0] * half::f16::EPSILON.to_f64()
        } else {
            ULPS[1] * f64::from(f32::EPSILON)
        };
        let moved = float + reach * fraction(noise) * float.abs().max(scale);
        moved.is_finite().then(|| number::from_float(moved, bits))
    }
}

/// A float of modest size, which as an integer is any at all. Under the first seeds all booleans are alike, and under
/// some all numbers are 0, as a flushed denormal is.
fn any_value(bits: u8, seed: u32, noise: u64) -> u64 {
    match bits {
        1 if seed < 2 => seed.into(),
        1 | 8 => noise & number::mask(bits),
        _ if seed % 4 == 2 => 0,
        _ => number::from_float(4.0 * fraction(noise), bits),
    }
}

/// From -1 to 1.
fn fraction(noise: u64) -> f64 {
    f64::from(noise as i32) / -f64::from(i32::MIN)
}
