//! Reads the text of a rule.

use super::{Condition, Rule};
use crate::*;

pub const MAX_VARIABLES: usize = 8;
/// The most usual first.
pub const SIZES: [u8; 5] = [32, 16, 8, 1, 64];

/// Or why the text is no rule.
type Read<T> = Result<T, String>;

#[derive(Clone, Copy)]
pub enum Term {
    Variable {
        index: usize,
        is_constant: bool,
    },
    Int(i64),
    Float(f64),
    Op(AluOp),
    /// A conversion whose size is left open.
    Convert(BaseType, BaseType),
}

#[derive(Clone)]
pub struct Expr {
    pub term: Term,
    pub operands: Vec<Expr>,
    pub bits: Option<u8>,
    pub once: bool,
    pub condition: Option<Condition>,
}

impl Expr {
    /// Itself, and all that is within it.
    pub fn parts(&self) -> Vec<&Expr> {
        [self].into_iter().chain(self.operands.iter().flat_map(Expr::parts)).collect()
    }

    pub fn variables(&self) -> impl Iterator<Item = usize> {
        let index =
            |part: &Expr| if let Term::Variable { index, .. } = part.term { Some(index) } else { None };
        self.parts().into_iter().filter_map(index)
    }
}

impl Term {
    /// The operations that it can be.
    pub fn ops(self) -> Vec<AluOp> {
        match self {
            Term::Op(op) => vec![op],
            Term::Convert(from, to) => [8, 16, 32, 64]
                .into_iter()
                .filter_map(|bits| AluOp::conversion(from, AluType::new(to, bits)))
                .collect(),
            _ => Vec::new(),
        }
    }

    /// A literal's raw bits at this size.
    pub fn literal(self, bits: u8) -> Option<u64> {
        match self {
            Self::Int(value) => Some(value as u64 & number::mask(bits)),
            Self::Float(value) => Some(number::from_float(value, bits)),
            _ => None,
        }
    }
}

/// What a rule's pattern starts with.
pub fn root(text: &str) -> Option<Term> {
    term(text.split(['(', '@']).next()?.trim())
}

pub fn rule(text: &str, conditions: &[Condition]) -> Read<Rule> {
    let sides = text.split_once("=>").or_else(|| text.split_once("~>"));
    let (pattern, replacement) = sides.ok_or("a rule is `pattern => replacement`, or the same with `~>`")?;
    let side = |mut rest: &str| {
        let side = expr(&mut rest, conditions)?;
        if rest.trim().is_empty() { Ok(side) } else { Err(format!("`{}` is left over", rest.trim())) }
    };
    Ok(Rule { pattern: side(pattern)?, replacement: side(replacement)?, is_inexact: text.contains("~>") })
}

fn eat(rest: &mut &str, token: char) -> bool {
    rest.trim_start().strip_prefix(token).map(|after| *rest = after).is_some()
}

fn expr(rest: &mut &str, conditions: &[Condition]) -> Read<Expr> {
    let word;
    (word, *rest) = rest.split_at(rest.find(['(', ',', ')']).unwrap_or(rest.len()));
    let mut parts = word.trim().split('@');
    let name = parts.next().unwrap_or_default();
    let term = term(name).ok_or_else(|| match name {
        "" => "an operation, a variable or a number is missing".to_owned(),
        _ => format!("`{name}` is no scalar operation of NIR, no variable such as `a`, and no number"),
    })?;
    let mut result = Expr { term, operands: Vec::new(), bits: None, once: false, condition: None };
    for attribute in parts {
        match (attribute.parse(), conditions.iter().find(|condition| condition.0 == attribute)) {
            (Ok(bits), _) if SIZES.contains(&bits) => result.bits = Some(bits),
            (_, Some(condition)) => result.condition = Some(*condition),
            _ if attribute == "once" => result.once = true,
            _ => return Err(format!("`@{attribute}` is no size and no condition")),
        }
    }
    let arity = match result.term {
        Term::Op(op) => op.info().inputs.len(),
        Term::Convert(..) => 1,
        _ => return Ok(result),
    };
    let expect = |rest: &mut &str, token| {
        let operands = if arity == 1 { "operand" } else { "operands" };
        if eat(rest, token) { Ok(()) } else { Err(format!("`{name}` takes {arity} {operands} in brackets")) }
    };
    for i in 0..arity {
        expect(rest, if i == 0 { '(' } else { ',' })?;
        result.operands.push(expr(rest, conditions)?);
    }
    expect(rest, ')').map(|()| result)
}

fn term(word: &str) -> Option<Term> {
    let base = |letter: u8| BaseType::ALL.iter().copied().find(|base| base.name().as_bytes()[0] == letter);
    let variable =
        |letter: u8, is_constant| Term::Variable { index: usize::from(letter - b'a'), is_constant };
    Some(match *word.as_bytes() {
        [letter @ b'a'..=b'h'] => variable(letter, false),
        [b'#', letter @ b'a'..=b'h'] => variable(letter, true),
        [b'0', b'x', ..] => Term::Int(u64::from_str_radix(&word[2..], 16).ok()? as i64),
        [b'0'..=b'9' | b'-', ..] => {
            word.parse().map(Term::Int).or_else(|_| word.parse().map(Term::Float)).ok()?
        }
        [from, b'2', to] => Term::Convert(base(from)?, base(to)?),
        _ => match word {
            "true" => Term::Int(-1),
            "false" => Term::Int(0),
            "inf" => Term::Float(f64::INFINITY),
            "lo" => Term::Op(AluOp::Unpack64To2x32SplitX),
            "hi" => Term::Op(AluOp::Unpack64To2x32SplitY),
            "pair" => Term::Op(AluOp::Pack64From2x32Split),
            _ => Term::Op(AluOp::from_name(word).filter(|op| op.is_per_component())?),
        },
    })
}
