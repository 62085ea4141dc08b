//! The sources of phis. They can name blocks and values that come later, so they are read once the body has been.

use rustc_hash::FxHashMap;

use super::Parser;
use super::operand::{Named, defined_value};
use super::scanner::{Result, Scanner};
use crate::diagnostic::quote;
use crate::*;

pub struct PendingPhi<'a> {
    pub phi: Value,
    /// The position of its block in program order.
    pub block: usize,
    pub sources: Scanner<'a>,
}

/// What a finished body's names stand for.
pub struct Scope<'s, 'a> {
    pub cfg: &'s Cfg,
    pub values: &'s FxHashMap<&'a str, Named<'a>>,
    /// The position of each block in program order.
    pub labels: &'s FxHashMap<&'a str, usize>,
    /// Whether `cfg` has the text's blocks and edges, so that a source's place or a label's number is enough.
    pub matches_text: bool,
}

impl Scope<'_, '_> {
    /// `b0: %1, b4: %9`. Without labels, the sources follow the order of the predecessors.
    pub fn sources(&self, parser: &mut Parser, func: &Function, pending: &PendingPhi) -> Result<Phi> {
        let (mut line, mut phi) = (pending.sources, Phi::default());
        while !line.at_end() && (phi.srcs.is_empty() || line.eat(",")) {
            let block = self.predecessor(&mut line, pending, phi.srcs.len())?;
            let start = line;
            let (value, readings) = defined_value(&mut line, self.values)?;
            if let Some(readings) = readings {
                parser.check_use(start.origin(), readings, func, value);
            }
            let (own, source) = (func[pending.phi].def, func[value].def);
            if !own.same_shape(source) {
                return Err(start.error(format!("this phi is a {own}, but has a source that is a {source}")));
            }
            phi.srcs.push((block, value));
        }
        phi.srcs.sort_by_cached_key(|src| self.cfg.position(src.0));
        line.expect_end().map(|()| phi)
    }

    fn predecessor(&self, line: &mut Scanner, pending: &PendingPhi, place: usize) -> Result<BlockId> {
        let start = *line;
        let label = line.word();
        if line.eat(":") {
            let number = label.trim_start_matches(|c: char| !c.is_ascii_digit());
            let by_number = || number.parse().ok().filter(|_| self.matches_text);
            let position = self.labels.get(label).copied().or_else(by_number);
            let block = position.and_then(|position| self.cfg.order.get(position).copied());
            return block.ok_or_else(|| start.error(format!("there is no block {}", quote(label))));
        }
        *line = start;
        if !self.matches_text {
            return Err(start.expected("a block's label, which a function with a continue construct needs"));
        }
        let block = self.cfg.predecessors(self.cfg.order[pending.block]).get(place).copied();
        block.ok_or_else(|| start.error("the phi has more sources than its block has predecessors"))
    }
}
