//! Taking vectors apart, putting them together, and reading their bits at another size.

use smallvec::SmallVec;

use super::Builder;
use crate::ir::{AluSrc, Operand, Scalar, Value};
use crate::ops::AluOp;

type Scalars = SmallVec<[Scalar; 4]>;

impl Builder<'_> {
    /// An operand as a value of its own. It costs a `mov` only if it is not a whole value already.
    pub fn value(&mut self, operand: impl Into<Operand>) -> Value {
        let operand = operand.into();
        let count = self.operand_def(operand).components;
        let is_whole =
            |b: &Self, src: AluSrc| b.components(src.value) == count && src.swizzle.is_identity(count);
        if is_whole(self, operand.src) {
            return operand.src.value;
        }
        let made = self.chase(operand.src.channel(0));
        if count == 1 && is_whole(self, made.into()) { made.value } else { self.mov(operand) }
    }

    pub fn swizzle(&mut self, value: Value, components: &[u8]) -> Value {
        let src = AluSrc { value, swizzle: components.iter().copied().collect() };
        self.value(src.operand(components.len() as u8))
    }

    /// `count` components, from `first` on.
    pub fn slice(&mut self, value: Value, first: u8, count: u8) -> Value {
        self.value(AluSrc { value, swizzle: (first..first + count).collect() }.operand(count))
    }

    /// Gathers 1 to 5, 8 or 16 scalars. Values stand for their first components.
    pub fn vec<S: Into<Scalar> + Copy>(&mut self, scalars: &[S]) -> Value {
        let scalars: Scalars = scalars.iter().map(|&scalar| scalar.into()).collect();
        let value = scalars[0].value;
        if scalars.iter().all(|scalar| scalar.value == value) {
            let swizzle = scalars.iter().map(|scalar| scalar.component).collect();
            return self.value(AluSrc { value, swizzle }.operand(scalars.len() as u8));
        }
        let operands: SmallVec<[Operand; 4]> = scalars.iter().map(|&scalar| scalar.into()).collect();
        self.alu(AluOp::vec(scalars.len()).expect("a vector has 1 to 5, 8 or 16 components"), &operands)
    }

    /// Gathers what `component` builds for each of `count` components.
    pub fn vec_with<S: Into<Scalar>>(
        &mut self,
        count: u8,
        mut component: impl FnMut(&mut Self, u8) -> S,
    ) -> Value {
        let scalars: Scalars = (0..count).map(|i| component(self, i).into()).collect();
        self.vec(&scalars)
    }

    /// Joins the components of `value`, the first lowest, into one scalar.
    pub fn pack_bits(&mut self, value: Value) -> Value {
        let parts: Scalars = self.channels(value).collect();
        let joined = self.join(&parts);
        self.value(joined)
    }

    /// Splits a scalar into components of `bit_size` bits, the lowest first.
    pub fn unpack_bits(&mut self, scalar: impl Into<Scalar>, bit_size: u8) -> Value {
        let mut parts = Scalars::new();
        self.split(scalar.into(), bit_size, &mut parts);
        self.vec(&parts)
    }

    /// The same bits as components of `bit_size` bits.
    pub fn bitcast_vector(&mut self, value: Value, bit_size: u8) -> Value {
        let mut parts = Scalars::new();
        self.channels(value).for_each(|scalar| self.split(scalar, bit_size, &mut parts));
        let group = usize::from(bit_size / self.bit_size(parts[0].value));
        let joined: Scalars = parts.chunks(group).map(|parts| self.join(parts)).collect();
        self.vec(&joined)
    }

    fn join(&mut self, parts: &[Scalar]) -> Scalar {
        if let [only] = parts {
            return *only;
        }
        let (low, high) = parts.split_at(parts.len() / 2);
        let (low, high) = (self.join(low), self.join(high));
        let bits = self.bit_size(low.value);
        if bits == 32 {
            return self.pack_64_2x32_split(low, high).into();
        }
        let low = self.u2u(low, 2 * bits);
        let high = self.u2u(high, 2 * bits);
        let high = self.ishl_imm(high, bits.into());
        self.ior(low, high).into()
    }

    fn split(&mut self, scalar: Scalar, bit_size: u8, parts: &mut Scalars) {
        match self.bit_size(scalar.value) {
            bits if bits <= bit_size => parts.push(scalar),
            64 => {
                for half in [self.unpack_64_2x32_split_x(scalar), self.unpack_64_2x32_split_y(scalar)] {
                    self.split(half.into(), bit_size, parts);
                }
            }
            bits => {
                for shift in (0..bits).step_by(bit_size.into()) {
                    let shifted = self.ushr_imm(scalar, shift.into());
                    parts.push(self.u2u(shifted, bit_size).into());
                }
            }
        }
    }
}
