//! Integer expressions and conditions.

use super::{Features, Generator, Kind, Name};

const BINARY: &[&str] = &[
    "iadd", "iadd", "iadd", "isub", "isub", "imul", "iand", "ior", "ixor", "ixor", "umin", "umax", "imin",
    "imax", "uadd_sat", "usub_sat", "iadd_sat", "isub_sat",
];
const UNARY_ON_WORDS: &[&str] =
    &["bit_count", "ufind_msb", "ifind_msb", "find_lsb", "bitfield_reverse", "uclz"];
const BINARY_ON_WORDS: &[&str] = &["imul24", "umul24", "umul_high", "uhadd", "uadd_carry", "urol"];

impl Generator {
    pub(super) fn integer(&mut self, bits: u8, depth: u32) -> Name {
        let Some(depth) = depth.checked_sub(1) else { return self.integer_leaf(bits) };
        let kind = Kind::Int(bits);
        match self.rng.u32(0..20) {
            0 | 1 => {
                let sources = [Kind::Bool, kind, kind].map(|kind| self.value(kind, depth));
                self.text.alu(bits, "bcsel", &sources)
            }
            2 => self.apply(bits, &["ineg", "iabs", "inot"], &[kind], depth),
            3 | 4 => self.apply(bits, &["ishl", "ushr", "ishr"], &[kind, Kind::WORD], depth),
            5 => self.apply(bits, &[&format!("b2i{bits}")], &[Kind::Bool], depth),
            6 if bits == 32 && self.one_in(4) => self.compound(depth),
            6 if bits == 32 && self.one_in(2) => self.apply(bits, UNARY_ON_WORDS, &[kind], depth),
            6 if bits == 32 => self.apply(bits, BINARY_ON_WORDS, &[kind, kind], depth),
            7 | 8 if self.has(Features::WIDTHS) => self.resized(bits, depth),
            9 | 10 if self.has(Features::FLOATS) && bits > 8 => self.integer_of_float(bits, depth),
            11..16 if bits == 32 => self.fetched(depth).unwrap_or_else(|| self.uniform_word()),
            _ => self.apply(bits, BINARY, &[kind, kind], depth),
        }
    }

    /// One of `ops`, on new values of these kinds.
    fn apply(&mut self, bits: u8, ops: &[&str], kinds: &[Kind], depth: u32) -> Name {
        let levels = |this: &mut Self| this.rng.u32(0..=depth);
        let sources = Vec::from_iter(kinds.iter().map(|&kind| {
            let depth = levels(self);
            self.value(kind, depth)
        }));
        let op = self.pick(ops);
        self.text.alu(bits, op, &sources)
    }

    fn integer_leaf(&mut self, bits: u8) -> Name {
        if let Some(variable) = self.variable(Kind::Int(bits)).filter(|_| !self.one_in(4)) {
            return variable;
        }
        match self.rng.u32(0..8) {
            0..3 => self.text.constant(bits, self.rng.i32(..) >> self.rng.u8(32 - bits..32)),
            _ if bits != 32 => {
                let word = self.integer_leaf(32);
                self.text.alu(bits, format_args!("u2u{bits}"), &[word])
            }
            3 | 4 if !self.is_uniform => self.input_word(),
            _ => self.uniform_word(),
        }
    }

    /// An integer that is worked out at another width.
    fn resized(&mut self, bits: u8, depth: u32) -> Name {
        let others = Vec::from_iter([8, 16, 16, 32, 32, 64].into_iter().filter(|&other| other != bits));
        let other = self.pick(&others);
        let value = self.value(Kind::Int(other), depth);
        let op = self.pick(&["u2u", "i2i"]);
        self.text.alu(bits, format_args!("{op}{bits}"), &[value])
    }

    pub(super) fn long(&mut self, depth: u32) -> Name {
        let kind = Kind::Int(64);
        match (depth.checked_sub(1), self.variable(kind), self.rng.u32(0..4)) {
            (None, Some(variable), _) => variable,
            (None, None, _) | (_, _, 0) => self.apply(64, &["pack_64_2x32_split"], &[Kind::WORD; 2], 0),
            (Some(depth), _, 1) => self.apply(64, &["ushr", "ishr", "ishl"], &[kind, Kind::WORD], depth),
            (Some(depth), ..) => {
                self.apply(64, &["iadd", "isub", "ixor", "umin", "imax"], &[kind, kind], depth)
            }
        }
    }

    /// An operation that the compiler has to expand, with a last operand for which it is defined.
    fn compound(&mut self, depth: u32) -> Name {
        let (value, small) = (self.word(depth), self.index(16));
        let positive = self.text.with_word("iadd", small, 1);
        match self.pick(&[
            "udiv",
            "umod",
            "idiv",
            "irem",
            "ubitfield_extract",
            "ibitfield_extract",
            "udot_4x8_uadd",
        ]) {
            op if op.contains('_') => self.text.alu(32, op, &[value, small, positive]),
            op => self.text.alu(32, op, &[value, positive]),
        }
    }

    /// A word from memory, a texture or other invocations, if the shader may have the one that is drawn.
    fn fetched(&mut self, depth: u32) -> Option<Name> {
        let sources =
            [Features::ARRAYS, Features::MEMORY, Features::TEXTURES, Features::SUBGROUPS, Features::STRUCTS];
        let sources = Vec::from_iter(sources.into_iter().filter(|&source| self.has(source)));
        match self.rng.choice(sources)? {
            Features::TEXTURES => Some(self.texel()),
            _ if self.is_uniform => None,
            Features::ARRAYS => self.load_element(),
            Features::STRUCTS => self.load_member(),
            Features::MEMORY => Some(self.load_memory()),
            _ => Some(self.subgroup_word(depth)),
        }
    }

    pub(super) fn condition(&mut self, depth: u32) -> Name {
        let inner = depth.saturating_sub(1);
        let has_subgroups = self.has(Features::SUBGROUPS) && !self.is_uniform;
        match (self.rng.u32(0..12), self.variable(Kind::Bool)) {
            (0..3, Some(variable)) => variable,
            (3, _) if depth > 0 => self.apply(1, &["inot"], &[Kind::Bool], inner),
            (4 | 5, _) if depth > 0 => {
                self.apply(1, &["iand", "ior", "ixor", "ieq"], &[Kind::Bool; 2], inner)
            }
            (6, _) if has_subgroups && self.one_in(3) => self.text.load(1, "elect", &[], ""),
            (6, _) if has_subgroups && depth > 0 => {
                let (vote, op) = (self.condition(inner), self.pick(&["vote_any", "vote_all"]));
                self.text.load(1, op, &[vote], "")
            }
            (7, _) => {
                let (word, bit) = (self.word(inner), 1 << self.rng.u32(0..8));
                let sources = [self.text.with_word("iand", word, bit), self.text.word(0)];
                let op = self.pick(&["ine", "ieq"]);
                self.text.alu(1, op, &sources)
            }
            _ => match self.any_kind() {
                Kind::Float(bits) if depth > 0 => self.float_comparison(bits, inner),
                kind => {
                    let kind = Kind::Int(kind.bits().max(if self.has(Features::WIDTHS) { 8 } else { 32 }));
                    self.apply(1, &["ult", "ige", "ilt", "uge"], &[kind, kind], inner)
                }
            },
        }
    }
}
