//! From a function's blocks to a tree of ifs and loops.
//!
//! The merge instructions give the constructs, so a recursive descent finds the tree. SPIR-V can also jump forward to
//! the end of a selection, a switch or a loop's body, which NIR cannot. Each such place closes a *scope*. A jump out
//! of a scope is removed by moving what follows it into the other arm of its `if`; where both arms may go on, a flag
//! guards the rest instead. No loop is added and no code is copied, so what converged in the source still does.

use nir::{Hint, limits};
use rustc_hash::{FxHashMap, FxHashSet};
use spv::{LoopControl, Op, SelectionControl};

use crate::instruction::{Id, Instruction, literal};
use crate::{Result, malformed};

/// The cases of a switch form chains of `else if` that are at most this long, as each link nests one deeper.
const LONGEST_CHAIN: usize = 32;
const FUNCTION_SCOPE: Scope = 0;

pub type Scope = u32;

pub struct Block<'a> {
    /// Without the label, the merge and the terminator.
    pub body: &'a [Instruction<'a>],
    merge: Option<&'a Instruction<'a>>,
    pub terminator: &'a Instruction<'a>,
}

pub enum Statement {
    /// The instructions of a block, and what its terminator does besides going somewhere.
    Block(Id),
    /// Gives the phis of a block their values.
    Edge {
        from: Id,
        to: Id,
    },
    /// `header` is the block whose terminator it stands for.
    If {
        condition: Condition,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
        hint: Option<Hint>,
        header: Id,
    },
    Loop {
        body: Vec<Statement>,
        hint: Option<Hint>,
        header: Id,
    },
    Break,
    Return,
    /// Notes whether a scope has been left.
    SetFlag(Scope, bool),
    /// None is left in the finished tree.
    Leave(Scope),
}

pub enum Condition {
    Value(Id),
    /// Whether the selector is one of the literals, or none of them.
    Case {
        selector: Id,
        literals: Vec<u64>,
        is_negated: bool,
    },
    StillIn(Scope),
}

/// What a branch to a label means, while a construct that ends there is open.
#[derive(Clone, Copy)]
struct Target {
    /// `None` for the end of a loop.
    scope: Option<Scope>,
    loop_depth: usize,
}

pub struct Blocks<'a> {
    pub by_label: FxHashMap<Id, Block<'a>>,
    first: Id,
}

struct Descent<'a> {
    blocks: &'a Blocks<'a>,
    /// The words in each literal of a switch on this selector.
    literal_words: &'a dyn Fn(Id) -> usize,
    targets: FxHashMap<Id, Vec<Target>>,
    /// The targets that have been branched to, in order.
    reached: Vec<Id>,
    visited: FxHashSet<Id>,
    scopes: Scope,
    depth: usize,
    loop_depth: usize,
}

/// The cases of a switch that start at one block.
struct Case {
    label: Id,
    body: Vec<Statement>,
    falls_into: Option<Id>,
}

impl<'a> Blocks<'a> {
    pub fn new(function: &'a [Instruction<'a>]) -> Result<Blocks<'a>> {
        let mut blocks = Blocks { by_label: FxHashMap::default(), first: 0 };
        for run in function.chunk_by(|_, next| next.op != Op::Label).filter(|run| run[0].op == Op::Label) {
            let end = run.iter().position(|instruction| is_terminator(instruction.op));
            let end = end.ok_or_else(|| malformed(format_args!("the block %{} has no end", run[0].id)))?;
            let merge = run[..end].iter().position(|it| matches!(it.op, Op::LoopMerge | Op::SelectionMerge));
            let block = Block {
                body: &run[1..merge.unwrap_or(end)],
                merge: merge.map(|at| &run[at]),
                terminator: &run[end],
            };
            if blocks.by_label.is_empty() {
                blocks.first = run[0].id;
            }
            blocks.by_label.insert(run[0].id, block);
        }
        Ok(blocks)
    }

    pub fn tree(&self, literal_words: &dyn Fn(Id) -> usize) -> Result<Vec<Statement>> {
        let mut descent = Descent {
            blocks: self,
            literal_words,
            targets: FxHashMap::default(),
            reached: Vec::new(),
            visited: FxHashSet::default(),
            scopes: FUNCTION_SCOPE,
            depth: 0,
            loop_depth: 0,
        };
        let body = descent.nested(|descent, out| descent.walk(Some(self.first), out))?;
        close(FUNCTION_SCOPE, body, self.first)
    }
}

fn is_terminator(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        Branch | BranchConditional | Switch | Return | ReturnValue | Kill | TerminateInvocation | Unreachable
    )
}

fn too_deep() -> String {
    format!("control flow nests past the limit of {}", limits::NESTING)
}

impl<'a> Descent<'a> {
    fn block(&self, label: Id) -> Result<&'a Block<'a>> {
        self.blocks.by_label.get(&label).ok_or_else(|| malformed(format_args!("%{label} is no block")))
    }

    fn nested(
        &mut self,
        fill: impl FnOnce(&mut Self, &mut Vec<Statement>) -> Result,
    ) -> Result<Vec<Statement>> {
        if self.depth == limits::NESTING {
            return Err(too_deep());
        }
        let mut list = Vec::new();
        self.depth += 1;
        fill(self, &mut list)?;
        self.depth -= 1;
        Ok(list)
    }

    /// From here on, a branch to the label leaves a new scope.
    fn open(&mut self, label: Id) -> Scope {
        self.scopes += 1;
        self.targets
            .entry(label)
            .or_default()
            .push(Target { scope: Some(self.scopes), loop_depth: self.loop_depth });
        self.scopes
    }

    /// Ends the label's meaning, and says whether it has been branched to since `reached` was this long.
    fn shut(&mut self, label: Id, since: usize) -> bool {
        self.targets.get_mut(&label).and_then(Vec::pop);
        self.reached[since..].contains(&label)
    }

    fn is_target(&self, label: Id) -> bool {
        self.targets.get(&label).is_some_and(|targets| !targets.is_empty())
    }

    /// Gives the label back, unless going there is a jump.
    fn arrive(&mut self, label: Id, out: &mut Vec<Statement>) -> Result<Option<Id>> {
        let Some(target) = self.targets.get(&label).and_then(|targets| targets.last()) else {
            return Ok(Some(label));
        };
        if target.loop_depth != self.loop_depth {
            return Err(malformed(format_args!(
                "a branch to %{label} leaves a loop by another way than its merge"
            )));
        }
        out.push(target.scope.map_or(Statement::Break, Statement::Leave));
        self.reached.push(label);
        Ok(None)
    }

    fn edge(&self, from: Id, to: Id, out: &mut Vec<Statement>) -> Result {
        let has_phis = self.block(to)?.body.iter().any(|instruction| instruction.op == Op::Phi);
        out.extend(has_phis.then_some(Statement::Edge { from, to }));
        Ok(())
    }

    fn branch(&mut self, from: Id, to: Id, out: &mut Vec<Statement>) -> Result<Option<Id>> {
        self.edge(from, to, out)?;
        self.arrive(to, out)
    }

    fn arm(&mut self, from: Id, to: Id) -> Result<Vec<Statement>> {
        self.nested(|descent, out| descent.branch(from, to, out).and_then(|next| descent.walk(next, out)))
    }

    /// Follows blocks until one jumps or ends the function.
    fn walk(&mut self, mut next: Option<Id>, out: &mut Vec<Statement>) -> Result {
        while let Some(label) = next {
            if !self.visited.insert(label) {
                return Err(malformed(format_args!("the control flow into %{label} is not structured")));
            }
            next = match self.block(label)?.merge {
                Some(merge) if merge.op == Op::LoopMerge => self.repeat(label, merge, out)?,
                _ => self.straight(label, out)?,
            };
        }
        Ok(())
    }

    /// One block, with the selection that it heads. Gives the block that comes after.
    fn straight(&mut self, label: Id, out: &mut Vec<Statement>) -> Result<Option<Id>> {
        let Block { body, merge, terminator } = self.block(label)?;
        let has_effect = matches!(terminator.op, Op::ReturnValue | Op::Kill | Op::TerminateInvocation);
        if has_effect || body.iter().any(|instruction| !matches!(instruction.op, Op::Line | Op::NoLine)) {
            out.push(Statement::Block(label));
        }
        match (terminator.op, merge.filter(|merge| merge.op == Op::SelectionMerge)) {
            (Op::Branch, _) => self.branch(label, terminator.operands::<1>()?[0], out),
            (Op::BranchConditional | Op::Switch, Some(merge)) => {
                self.selection(label, merge, terminator, out)
            }
            (Op::BranchConditional, None) => self.conditional_jump(label, terminator, out),
            (Op::Switch, None) => Err(malformed("a switch has no merge")),
            (Op::Return | Op::ReturnValue, _) => {
                out.push(if self.loop_depth == 0 {
                    Statement::Leave(FUNCTION_SCOPE)
                } else {
                    Statement::Return
                });
                Ok(None)
            }
            // It does not matter where an invocation goes that is dead, or that cannot be here.
            _ => Ok(None),
        }
    }

    fn conditional_jump(
        &mut self,
        header: Id,
        branch: &Instruction,
        out: &mut Vec<Statement>,
    ) -> Result<Option<Id>> {
        let [condition, if_true, if_false] = branch.operands()?;
        if if_true == if_false {
            return self.branch(header, if_true, out);
        }
        let stays =
            [if_true, if_false].into_iter().filter(|&label| !self.is_target(label)).collect::<Vec<_>>();
        let after = if let [only] = stays[..] { Some(only) } else { None };
        let mut arm = |to| if after == Some(to) { Ok(Vec::new()) } else { self.arm(header, to) };
        let (then, otherwise) = (arm(if_true)?, arm(if_false)?);
        out.push(Statement::If {
            condition: Condition::Value(condition),
            then,
            otherwise,
            hint: None,
            header,
        });
        after.map_or(Ok(None), |next| self.branch(header, next, out))
    }

    fn selection(
        &mut self,
        header: Id,
        merge: &Instruction,
        branch: &Instruction,
        out: &mut Vec<Statement>,
    ) -> Result<Option<Id>> {
        let ([end, control], since) = (merge.operands()?, self.reached.len());
        let scope = self.open(end);
        if branch.op == Op::Switch {
            self.switch(header, branch, scope, out)?;
        } else {
            let [condition, if_true, if_false] = branch.operands()?;
            let hints = [
                (SelectionControl::FLATTEN, Hint::Flatten),
                (SelectionControl::DONT_FLATTEN, Hint::DontFlatten),
            ];
            let hint = hints.into_iter().find(|row| control & row.0.bits() != 0).map(|row| row.1);
            let then = self.arm(header, if_true)?;
            let list = match if_true == if_false {
                true => then,
                false => {
                    let otherwise = self.arm(header, if_false)?;
                    vec![Statement::If {
                        condition: Condition::Value(condition),
                        then,
                        otherwise,
                        hint,
                        header,
                    }]
                }
            };
            out.extend(close(scope, list, header)?);
        }
        if self.shut(end, since) { self.arrive(end, out) } else { Ok(None) }
    }

    fn repeat(&mut self, header: Id, merge: &Instruction, out: &mut Vec<Statement>) -> Result<Option<Id>> {
        let ([end, continuing, control], since) = (merge.operands()?, self.reached.len());
        self.loop_depth += 1;
        self.targets.entry(end).or_default().push(Target { scope: None, loop_depth: self.loop_depth });
        let iteration = self.open(header);
        let body = self.nested(|descent, out| {
            let before_continuing = descent.open(continuing);
            let next = descent.straight(header, out)?;
            descent.walk(next, out)?;
            *out = close(before_continuing, std::mem::take(out), header)?;
            let continues = descent.shut(continuing, since) && continuing != header;
            descent.walk(continues.then_some(continuing), out)
        })?;
        self.shut(header, since);
        let is_left = self.shut(end, since);
        self.loop_depth -= 1;
        let hints = [(LoopControl::UNROLL, Hint::Unroll), (LoopControl::DONT_UNROLL, Hint::DontUnroll)];
        let hint = hints.into_iter().find(|row| control & row.0.bits() != 0).map(|row| row.1);
        out.push(Statement::Loop { body: close(iteration, body, header)?, hint, header });
        if is_left { self.arrive(end, out) } else { Ok(None) }
    }

    /// Cases that fall into each other form a run. One run excludes the others, so the runs are a chain of `else if`.
    /// Within a run, a case is done if the selector names it or an earlier one.
    fn switch(&mut self, header: Id, switch: &Instruction, scope: Scope, out: &mut Vec<Statement>) -> Result {
        let ([selector, default], pairs) = switch.split()?;
        let width = (self.literal_words)(selector);
        let pairs =
            Vec::from_iter(pairs.chunks_exact(width + 1).map(|pair| (literal(&pair[..width]), pair[width])));
        let mut seen = FxHashSet::default();
        let labels = Vec::from_iter(
            pairs.iter().map(|pair| pair.1).chain([default]).filter(|&label| seen.insert(label)),
        );
        labels.iter().try_for_each(|&label| self.edge(header, label, out))?;
        let test = |cases: &[Id], then| {
            let is_negated = cases.contains(&default);
            let literals = pairs
                .iter()
                .filter(|pair| cases.contains(&pair.1) != is_negated)
                .map(|pair| pair.0)
                .collect();
            let condition = Condition::Case { selector, literals, is_negated };
            Statement::If { condition, then, otherwise: Vec::new(), hint: None, header }
        };
        let mut runs = runs(self.cases(header, &labels)?)?;
        runs.sort_by_cached_key(|run| run.iter().any(|case| case.label == default));
        let is_one_chain = runs.len() <= LONGEST_CHAIN;
        let mut tests = Vec::new();
        for run in runs {
            let labels = Vec::from_iter(run.iter().map(|case| case.label));
            let mut body = Vec::new();
            for (count, case) in (1..).zip(run) {
                if count == labels.len() {
                    body.extend(case.body)
                } else {
                    body.push(test(&labels[..count], case.body))
                }
            }
            tests.push(test(&labels, close(scope, body, header)?));
        }
        while !tests.is_empty() {
            let mut chain = Vec::new();
            for mut link in tests.drain(..tests.len().min(LONGEST_CHAIN)).rev() {
                if let Statement::If {
                    condition: Condition::Case { is_negated, .. }, then, otherwise, ..
                } = &mut link
                {
                    if *is_negated && is_one_chain {
                        chain = std::mem::take(then);
                        continue;
                    }
                    *otherwise = chain;
                }
                chain = vec![link];
            }
            out.extend(chain);
        }
        Ok(())
    }

    fn cases(&mut self, header: Id, labels: &[Id]) -> Result<Vec<Case>> {
        let own = Vec::from_iter(labels.iter().copied().filter(|&label| !self.is_target(label)));
        let scopes: FxHashMap<Id, Scope> = own.iter().map(|&label| (label, self.open(label))).collect();
        let mut cases = Vec::new();
        for &label in labels {
            let since = self.reached.len();
            let mut body = self.nested(|descent, out| match scopes.contains_key(&label) {
                true => descent.walk(Some(label), out),
                false => descent.arrive(label, out).map(drop),
            })?;
            let falls_into = self.reached[since..]
                .iter()
                .copied()
                .find(|&next| next != label && scopes.contains_key(&next));
            if let Some(next) = falls_into {
                body = close(scopes[&next], body, header)?;
            }
            cases.push(Case { label, body, falls_into });
        }
        own.into_iter().for_each(|label| _ = self.shut(label, self.reached.len()));
        Ok(cases)
    }
}

/// Lines up the cases that fall into each other.
fn runs(cases: Vec<Case>) -> Result<Vec<Vec<Case>>> {
    let entered: FxHashSet<Id> = cases.iter().filter_map(|case| case.falls_into).collect();
    let (firsts, later): (Vec<_>, Vec<_>) =
        cases.into_iter().partition(|case| !entered.contains(&case.label));
    let mut later: FxHashMap<Id, Case> = later.into_iter().map(|case| (case.label, case)).collect();
    let tangled = || malformed("the cases of a switch fall into each other in no one order");
    let mut runs = Vec::new();
    for first in firsts {
        let mut run = vec![first];
        while let Some(next) = run[run.len() - 1].falls_into {
            run.push(later.remove(&next).ok_or_else(tangled)?);
        }
        runs.push(run);
    }
    if later.is_empty() { Ok(runs) } else { Err(tangled()) }
}

/// The same list without the jumps to its own end.
fn close(scope: Scope, list: Vec<Statement>, header: Id) -> Result<Vec<Statement>> {
    let mut closing = Closing { scope, header, has_flag: false };
    let mut list = closing.list(list, false, 0)?;
    if closing.has_flag {
        list.insert(0, Statement::SetFlag(scope, false));
    }
    Ok(list)
}

struct Closing {
    scope: Scope,
    header: Id,
    has_flag: bool,
}

impl Closing {
    /// Nothing of the scope follows the list, or else `sets_flag` is true and what does follow tests the flag.
    fn list(&mut self, mut list: Vec<Statement>, sets_flag: bool, depth: usize) -> Result<Vec<Statement>> {
        if depth == limits::NESTING {
            return Err(too_deep());
        }
        let Some(first) = list.iter().position(|statement| self.may_leave(statement)) else {
            return Ok(list);
        };
        let mut rest = list.split_off(first + 1);
        let leave = sets_flag.then_some(Statement::SetFlag(self.scope, true));
        let Some(Statement::If { condition, mut then, mut otherwise, hint, header }) = list.pop() else {
            list.extend(leave);
            return Ok(list);
        };
        let leaves_anyway = matches!(rest[..], [Statement::Leave(scope)] if scope == self.scope);
        match (goes_on(&then), goes_on(&otherwise)) {
            _ if leaves_anyway => rest.clear(),
            (false, false) => rest.clear(),
            (false, true) => otherwise.append(&mut rest),
            (true, false) => then.append(&mut rest),
            (true, true) => {}
        }
        let arms_set_flag = !rest.is_empty() || sets_flag && !leaves_anyway;
        let (then, otherwise) =
            (self.list(then, arms_set_flag, depth + 1)?, self.list(otherwise, arms_set_flag, depth + 1)?);
        list.push(Statement::If { condition, then, otherwise, hint, header });
        list.extend(leave.filter(|_| leaves_anyway));
        if !rest.is_empty() {
            self.has_flag = true;
            let (condition, then) = (Condition::StillIn(self.scope), self.list(rest, sets_flag, depth + 1)?);
            list.push(Statement::If {
                condition,
                then,
                otherwise: Vec::new(),
                hint: None,
                header: self.header,
            });
        }
        Ok(list)
    }

    /// No jump out of a scope passes the bounds of a loop.
    fn may_leave(&self, statement: &Statement) -> bool {
        match statement {
            Statement::Leave(scope) => *scope == self.scope,
            Statement::If { then, otherwise, .. } => {
                then.iter().chain(otherwise).any(|inner| self.may_leave(inner))
            }
            _ => false,
        }
    }
}

/// Whether control can come out at the end of a list.
fn goes_on(list: &[Statement]) -> bool {
    match list.last() {
        Some(Statement::Break | Statement::Return | Statement::Leave(_)) => false,
        Some(Statement::If { then, otherwise, .. }) => goes_on(then) || goes_on(otherwise),
        _ => true,
    }
}
