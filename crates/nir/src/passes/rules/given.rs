//! Rules that a user has typed. Each is checked before it may touch a shader.

use std::borrow::Cow;

use super::syntax::{self, Term};
use super::{CONDITIONS, Rule, Rules};
use crate::{AluOp, BaseType, Function};

const MOST_RULES: usize = 32;
const LONGEST_RULE: usize = 300;
/// The check tries each variable at each size, and the matcher each order of commuting operands.
const MOST_VARIABLES: usize = 4;
const MOST_OPERATIONS: usize = 8;
const TRIALS: u64 = 600;

/// Why the rule on this line, from 1, is refused.
#[derive(Debug, PartialEq, Eq)]
pub struct RuleFault {
    pub line: u32,
    pub cause: String,
}

pub struct GivenRules {
    rules: Rules,
    /// For each rule: its line, its text, and on how many sets of numbers it has held.
    pub checked: Vec<(u32, String, u32)>,
}

impl std::fmt::Debug for GivenRules {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.checked.fmt(f)
    }
}

impl GivenRules {
    /// One rule a line. `//` starts a comment.
    #[inline(never)]
    pub fn read(text: &str) -> Result<GivenRules, RuleFault> {
        let mut checked = Vec::new();
        for (line, text) in (1..).zip(text.lines()) {
            let text = text.split("//").next().unwrap_or_default().trim();
            if !text.is_empty() {
                let trials = check(text, checked.len()).map_err(|cause| RuleFault { line, cause })?;
                checked.push((line, text.to_owned(), trials));
            }
        }
        let texts = checked.iter().map(|(_, text, _)| Cow::Owned(text.clone())).collect();
        // A replacement may well match its own pattern, and would then grow at each turn.
        Ok(GivenRules { rules: Rules { most_depth: 0, ..Rules::of_texts(texts, &[]) }, checked })
    }

    pub fn apply(&self, func: &mut Function) -> bool {
        self.rules.apply(func)
    }
}

fn check(text: &str, earlier_rules: usize) -> Result<u32, String> {
    if earlier_rules == MOST_RULES || text.len() > LONGEST_RULE {
        return Err(format!("there may be {MOST_RULES} rules of up to {LONGEST_RULE} characters"));
    }
    let mut rule = syntax::rule(text, CONDITIONS)?;
    let Rule { pattern, replacement, .. } = &rule;
    let roots = pattern.term.ops();
    if roots.is_empty() {
        return Err("a pattern starts with an operation, as in `fadd(a, b)`".to_owned());
    }
    let operations = pattern.parts().iter().filter(|part| !part.operands.is_empty()).count();
    if operations > MOST_OPERATIONS || pattern.variables().any(|index| index >= MOST_VARIABLES) {
        return Err(format!("a pattern may have {MOST_OPERATIONS} operations, and the variables `a` to `d`"));
    }
    if let Some(index) = replacement.variables().find(|&index| pattern.variables().all(|own| own != index)) {
        return Err(format!("`{}` is not in the pattern", char::from(b'a' + index as u8)));
    }
    let is_unknown = |term: Term| matches!(term, Term::Convert(..)) && term.ops().is_empty();
    if pattern.parts().iter().chain(&replacement.parts()).any(|part| is_unknown(part.term)) {
        return Err("NIR has no such conversion".to_owned());
    }
    // Only floats may be off by rounding.
    let is_float = |op: &AluOp| op.info().output.ty.base == BaseType::Float;
    rule.is_inexact &= roots.iter().any(is_float);
    rule.check(TRIALS)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cause(text: &str) -> String {
        GivenRules::read(text).map_or_else(|fault| fault.cause, |_| "holds".to_owned())
    }

    #[test]
    fn a_wrong_rule_gets_a_counterexample() {
        assert_eq!(
            cause("fadd(a, 0.0) => a"),
            "it is wrong for a = -0.0: the pattern gives 0.0, and the replacement -0.0"
        );
        assert_eq!(
            cause("ieq(a@32, 12345) => false"),
            "it is wrong for a = 12345: the pattern gives true, and the replacement false"
        );
        assert!(cause("ushr(ishl(a, b), b) => a").starts_with("it is wrong for a = "));
        assert!(cause("iadd(a, 1) ~> a").starts_with("it is wrong"));
        assert_eq!(
            [cause("fadd(a, 0.0) ~> a"), cause("iadd(iand(a, b), ior(a, b)) => iadd(a, b)")],
            ["holds"; 2]
        );
    }

    #[test]
    fn a_malformed_rule_is_named_by_its_line() {
        let fault = GivenRules::read("// mine\r\n\nfneg(fneg(a)) => a // fine\r\nfadd(a) => a").unwrap_err();
        assert_eq!((fault.line, &*fault.cause), (4, "`fadd` takes 2 operands in brackets"));
        assert_eq!(cause("fneg(a) => b"), "`b` is not in the pattern");
        assert_eq!(cause("fneg(a@7) => a"), "`@7` is no size and no condition");
    }

    #[test]
    fn any_operation_on_either_side_is_judged() {
        const LEAVES: [&str; 8] = ["a", "b", "a@16", "#b", "1", "0.5", "1.0@8", "true"];
        let ops = Vec::from_iter(AluOp::ALL.iter().filter(|op| op.is_per_component()));
        let call = |index: usize| {
            let op = ops[index % ops.len()];
            let leaves = (0..op.info().inputs.len()).map(|place| LEAVES[(index + 3 * place) % LEAVES.len()]);
            format!("{}({})", op.name(), Vec::from_iter(leaves).join(", "))
        };
        let causes = (0..ops.len()).flat_map(|index| {
            [format!("{} => {}", call(index), call(7 * index + 1)), format!("ixor(a, b) => {}", call(index))]
        });
        assert!(causes.filter(|rule| cause(rule) != "holds").count() > ops.len());
    }
}
