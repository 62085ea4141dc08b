//! Reads the text of a rule.

use super::{Condition, Rule};
use crate::*;

pub const MAX_VARIABLES: usize = 8;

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

pub fn rule(text: &str, conditions: &[Condition]) -> Option<Rule> {
    let (pattern, replacement) = text.split_once("=>").or_else(|| text.split_once("~>"))?;
    let side = |mut rest: &str| expr(&mut rest, conditions).filter(|_| rest.trim().is_empty());
    Some(Rule { pattern: side(pattern)?, replacement: side(replacement)?, is_inexact: text.contains("~>") })
}

fn eat(rest: &mut &str, token: char) -> bool {
    rest.trim_start().strip_prefix(token).map(|after| *rest = after).is_some()
}

fn expr(rest: &mut &str, conditions: &[Condition]) -> Option<Expr> {
    let word;
    (word, *rest) = rest.split_at(rest.find(['(', ',', ')']).unwrap_or(rest.len()));
    let mut parts = word.trim().split('@');
    let mut result =
        Expr { term: term(parts.next()?)?, operands: Vec::new(), bits: None, once: false, condition: None };
    for attribute in parts {
        match attribute.parse() {
            Ok(bits) => result.bits = Some(bits),
            Err(_) if attribute == "once" => result.once = true,
            Err(_) => result.condition = Some(*conditions.iter().find(|condition| condition.0 == attribute)?),
        }
    }
    let arity = match result.term {
        Term::Op(op) => op.info().inputs.len(),
        Term::Convert(..) => 1,
        _ => return Some(result),
    };
    for i in 0..arity {
        eat(rest, if i == 0 { '(' } else { ',' }).then_some(())?;
        result.operands.push(expr(rest, conditions)?);
    }
    eat(rest, ')').then_some(result)
}

fn term(word: &str) -> Option<Term> {
    let base = |letter: u8| BaseType::ALL.iter().copied().find(|base| base.name().as_bytes()[0] == letter);
    let variable =
        |letter: u8, is_constant| Term::Variable { index: usize::from(letter - b'a'), is_constant };
    Some(match *word.as_bytes() {
        [letter @ b'a'..=b'h'] => variable(letter, false),
        [b'#', letter @ b'a'..=b'h'] => variable(letter, true),
        [b'0', b'x', ..] => Term::Int(i64::from_str_radix(&word[2..], 16).ok()?),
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
