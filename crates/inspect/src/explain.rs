//! One-line explanations of what stands in NIR and in assembly, from the compiler's own tables.

use isa::{Gpu, Opcode, Reg};
use nir::{AluOp, IntrinsicOp, TexOp};
use serde::{Deserialize, Serialize};
use workbench::Options;

#[rustfmt::skip]
const FLAGS: [(&str, &str); 19] = [
    ("sy", "Waits until all texture and memory results have arrived."),
    ("ss", "Waits for SFU, workgroup-memory and shared results, and for units that read their sources late."),
    ("jp", "Fibers that were parked at a branch rejoin here."),
    ("sat", "Clamps a float result to 0..1, and an integer one to its type's range."),
    ("ul", "The last use of the present value of a0.x."),
    ("ei", "The last varying read, which frees the varying storage. On an integer add, halves the sum."),
    ("eq", "Stops the helper fibers: no derivative is needed from here on."),
    ("eolm", "A hint that no load or store follows."),
    ("eogm", "A hint that no load, store or texture access follows."),
    ("eostsc", "A mark that the encoding has and Mesa never sets. Its name suggests that no stsc follows."),
    ("rpt", "Issues this many more times; the destination and each (r) source advance by one."),
    ("nop", "This many idle slots follow, with no nop instruction."),
    ("r", "This source advances with each repetition."),
    ("neg", "Negates the source; on a .b operation, inverts its bits."),
    ("abs", "Takes the absolute value of the source."),
    ("absneg", "Takes the absolute value of the source, and negates that."),
    ("last", "A hint that the register is dead after this read."),
    ("even", "Rounds to nearest, ties to even, where the default is toward zero."),
    ("xyzw", "The components that are written."),
];

/// A named part of an instruction word.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BitField {
    pub name: String,
    pub mask: u64,
    /// What these bits say.
    pub meaning: String,
}

/// What an operation of NIR does. An intrinsic has its `@`.
pub fn explain_nir(token: &str) -> Option<String> {
    let doc = match token.strip_prefix('@') {
        Some(name) => IntrinsicOp::from_name(name)?.info().doc,
        None if token == "con" => "Convergent: the same in every invocation of a wave.",
        None if token == "div" => "Divergent: may differ between the invocations of a wave.",
        None if token == "phi" => "Takes the value that belongs to the block from which control came.",
        None if token == "load_const" => "A constant.",
        None => AluOp::from_name(token)
            .map(|op| op.info().doc)
            .or_else(|| TexOp::from_name(token).map(TexOp::doc))?,
    };
    Some(doc.to_owned())
}

/// What a mnemonic, a flag in parentheses, a register or a const stands for.
pub fn explain_assembly(token: &str) -> Option<String> {
    if let Some(flag) = token.strip_prefix('(') {
        let name = flag.trim_end_matches(|c: char| c == ')' || c.is_ascii_digit());
        return FLAGS.iter().find(|(known, _)| *known == name).map(|(_, doc)| (*doc).to_owned());
    }
    storage(token).or_else(|| opcode(token).map(|opcode| opcode.info().doc.to_owned()))
}

/// The fields of a word in hex, highest first; none if it is no instruction.
pub fn bit_fields(hex: &str, options: &Options) -> Vec<BitField> {
    let (Some(gpu), Ok(words)) = (Gpu::by_name(&options.gpu), isa::parse_words(hex)) else { return vec![] };
    let fields = words.words.first().map(|&word| isa::bit_fields(word, gpu)).unwrap_or_default();
    fields.into_iter().map(|isa::BitField { name, mask, meaning }| BitField { name, mask, meaning }).collect()
}

/// The opcode with the longest name that the mnemonic starts with.
fn opcode(mnemonic: &str) -> Option<Opcode> {
    let stem = mnemonic.split('.').next()?;
    if stem == "ldc" && mnemonic.contains(".k.") {
        return Some(Opcode::LdcK);
    }
    let starts = |opcode: &Opcode| {
        mnemonic.strip_prefix(opcode.name()).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    Opcode::ALL
        .iter()
        .copied()
        .filter(starts)
        .max_by_key(|opcode| opcode.name().len())
        .or(Opcode::spelt_otherwise(stem))
}

fn storage(token: &str) -> Option<String> {
    let (file, place) = token.split_at(token.find(|c: char| c.is_ascii_digit())?);
    let vec4: u16 = place.split_once('.')?.0.parse().ok()?;
    let (reg, bits) = (Reg(vec4.checked_mul(4)?), if file.starts_with('h') { 16 } else { 32 });
    Some(match file {
        "r" | "hr" if reg.is_shared() => {
            format!("A {bits}-bit shared register: one value for the whole wave.")
        }
        "r" | "hr" if reg == Reg::NONE => "No register: the result is discarded.".to_owned(),
        "r" | "hr" => format!("A {bits}-bit register, with a value for each fiber."),
        "c" => "A word of the const file, which all waves share.".to_owned(),
        "hc" => "A word of the const file, narrowed to 16 bits as it is read.".to_owned(),
        "p" | "up" => "A predicate: one bit for each fiber, which branches read.".to_owned(),
        "a" if vec4 == 0 => {
            "The index that relative operands add to their register or const number.".to_owned()
        }
        "a" => "A position in the const file, or the upper bits of a descriptor.".to_owned(),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mnemonic_finds_its_opcode_through_its_suffixes() {
        let cases = [
            ("cmps.f.lt", Opcode::CmpsF),
            ("cov.f32f16", Opcode::Mov),
            ("samb.3d", Opcode::Samb),
            ("ldg.a.u32", Opcode::LdgA),
            ("ldc.4.k.imm", Opcode::LdcK),
            ("atomic.b.add.untyped", Opcode::AtomicB),
        ];
        for (mnemonic, expected) in cases {
            assert_eq!(opcode(mnemonic), Some(expected));
        }
    }

    #[test]
    fn every_flag_of_an_instruction_is_explained() {
        assert!(
            isa::Flags::all()
                .spellings()
                .chain(["(rpt3)", "(nop2)"])
                .all(|flag| explain_assembly(flag).is_some())
        );
    }

    #[test]
    fn registers_are_explained_by_their_file() {
        assert!(explain_assembly("hr49.y").unwrap().contains("16-bit shared"));
        assert_eq!(explain_assembly("q1.x"), None);
    }
}
