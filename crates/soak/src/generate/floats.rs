//! Float expressions that never round, so that any correct code gives the same bits in any order of operations.

use super::{Features, Generator, Kind, Name};

/// A whole float variable lies within this of 0.
const LARGEST_WHOLE: f32 = 7.0;

/// A value, with how many binary digits it can have before and after the point.
#[derive(Clone, Copy)]
struct Exact {
    name: Name,
    whole: u32,
    fraction: u32,
}

impl Exact {
    fn small_whole(name: Name) -> Exact {
        Exact { name, whole: 3, fraction: 0 }
    }

    fn digits(self) -> u32 {
        self.whole + self.fraction
    }
}

impl Generator {
    pub(super) fn whole_float(&mut self, bits: u8, depth: u32) -> Name {
        let value = self.float(bits, depth);
        self.settled(bits, value).name
    }

    pub(super) fn integer_of_float(&mut self, bits: u8, depth: u32) -> Name {
        let from = self.word_or_half();
        // No operand has more than 11 digits, which fit an integer of any size that is asked for.
        let value = self.operand(from, depth + 1, 11).name;
        if self.one_in(2) {
            return self.text.alu(bits, format_args!("f2i{bits}"), &[value]);
        }
        let magnitude = self.text.alu(from, "fabs", &[value]);
        self.text.alu(bits, format_args!("f2u{bits}"), &[magnitude])
    }

    pub(super) fn float_comparison(&mut self, bits: u8, depth: u32) -> Name {
        let sources = [(); 2].map(|()| self.float(bits, depth).name);
        let op = self.pick(&["flt", "fge", "feq", "fneu"]);
        self.text.alu(1, op, &sources)
    }

    fn float_constant(&mut self, bits: u8, value: f32) -> Name {
        self.text.constant(bits, format_args!("{value:?}"))
    }

    /// Rounds and clamps a value to a small whole number.
    fn settled(&mut self, bits: u8, Exact { mut name, whole, fraction }: Exact) -> Exact {
        if fraction > 0 {
            let op = self.pick(&["ffloor", "fceil", "ftrunc", "fround_even"]);
            name = self.text.alu(bits, op, &[name]);
        }
        if whole + fraction.min(1) > 3 {
            for (op, bound) in [("fmin", LARGEST_WHOLE), ("fmax", -LARGEST_WHOLE)] {
                let bound = self.float_constant(bits, bound);
                name = self.text.alu(bits, op, &[name, bound]);
            }
        }
        Exact::small_whole(name)
    }

    /// An expression of at most this many digits.
    fn operand(&mut self, bits: u8, depth: u32, digits: u32) -> Exact {
        let depth = self.rng.u32(0..=depth);
        let value = self.float(bits, depth);
        if value.digits() > digits { self.settled(bits, value) } else { value }
    }

    fn float(&mut self, bits: u8, depth: u32) -> Exact {
        let Some(depth) = depth.checked_sub(1) else { return self.float_leaf(bits) };
        // A product of two operands, plus a third, still fits the significand.
        let digits = if bits == 16 { 3 } else { 7 };
        let a = self.operand(bits, depth, digits);
        let choice = self.rng.u32(0..14);
        if choice < 5 {
            return self.unary(bits, choice, a);
        }
        let b = self.operand(bits, depth, digits);
        let (whole, fraction) = (a.whole.max(b.whole), a.fraction.max(b.fraction));
        let (op, sources, whole, fraction) = match choice {
            5..8 => (self.pick(&["fadd", "fadd", "fsub"]), vec![a.name, b.name], whole + 1, fraction),
            8 | 9 => ("fmul", vec![a.name, b.name], a.whole + b.whole, a.fraction + b.fraction),
            10 | 11 => {
                let c = self.operand(bits, depth, digits);
                let (whole, fraction) =
                    (c.whole.max(a.whole + b.whole), c.fraction.max(a.fraction + b.fraction));
                ("ffma", vec![a.name, b.name, c.name], whole + 1, fraction)
            }
            12 => (self.pick(&["fmin", "fmax"]), vec![a.name, b.name], whole, fraction),
            _ => ("bcsel", vec![self.value(Kind::Bool, depth), a.name, b.name], whole, fraction),
        };
        let exact = if op != "bcsel" && self.one_in(8) { "!" } else { "" };
        Exact { name: self.text.alu(bits, format_args!("{op}{exact}"), &sources), whole, fraction }
    }

    fn unary(&mut self, bits: u8, choice: u32, a: Exact) -> Exact {
        let (ops, whole, fraction): (&[&str], _, _) = match choice {
            0 | 1 => (self.pick(&[&["fneg"][..], &["fabs"], &["fabs", "fneg"]]), a.whole, a.fraction),
            2 => (self.pick(&[&["fsat"][..], &["fsign"], &["ffract"]]), 1, a.fraction),
            3 if self.has(Features::WIDTHS) => (
                if bits == 16 { &["f2f32", "fneg", "f2f16"] } else { &["f2f16", "fabs", "f2f32"] },
                a.whole,
                a.fraction,
            ),
            // The special functions, where their results are exact or far from the next step.
            _ => self.pick(&[
                (&["fsign", "fexp2"][..], 2, 1),
                (&["fsign", "fexp2", "frcp"], 2, 1),
                (&["fsign", "fexp2", "flog2"], 1, 0),
                (&["fabs", "ffloor", "fsqrt", "fround_even"], 4, 0),
                (&["fsign", "fsin", "fsign"], 1, 0),
            ]),
        };
        let (name, _) = ops.iter().fold((a.name, bits), |(name, bits), op| {
            let bits = op.strip_prefix("f2f").and_then(|size| size.parse().ok()).unwrap_or(bits);
            (self.text.alu(bits, op, &[name]), bits)
        });
        Exact { name, whole, fraction }
    }

    fn float_leaf(&mut self, bits: u8) -> Exact {
        if let Some(variable) = self.variable(Kind::Float(bits)).filter(|_| !self.one_in(3)) {
            return Exact::small_whole(variable);
        }
        if self.one_in(2) {
            let value = self.pick(&[0.0, 0.5, 1.0, 2.0, -1.0, 3.0, -1.5, 2.5]);
            return Exact { name: self.float_constant(bits, value), whole: 2, fraction: 1 };
        }
        let word = self.word(0);
        let (small, op) = if self.one_in(2) {
            (self.text.with_word("iand", word, 7), "u2f")
        } else {
            (self.text.with_word("ishr", word, 29), "i2f")
        };
        Exact::small_whole(self.text.alu(bits, format_args!("{op}{bits}"), &[small]))
    }
}
