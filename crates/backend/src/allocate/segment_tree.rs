//! The pressure at each step of a program, with quick changes and maxima over whole spans.

use std::ops::Range;

/// A segment tree whose additions stay at the nodes that cover them. Node 1 is the root, and node `n` has the children `2n` and `2n + 1`.
pub struct SegmentTree {
    /// The highest pressure under each node, leaving out what was added to the nodes above it.
    highest: Vec<i64>,
    /// What was added to the whole span of each node.
    added: Vec<i64>,
}

impl SegmentTree {
    pub fn new(steps: usize) -> SegmentTree {
        let nodes = 2 * steps.next_power_of_two();
        SegmentTree { highest: vec![0; nodes], added: vec![0; nodes] }
    }

    pub fn add(&mut self, span: &Range<usize>, amount: i64) {
        self.add_under(1, 0..self.added.len() / 2, span, amount);
    }

    pub fn exceeds(&self, span: &Range<usize>, limit: i64) -> bool {
        self.exceeds_under(1, 0..self.added.len() / 2, span, limit)
    }

    fn add_under(&mut self, node: usize, own: Range<usize>, span: &Range<usize>, amount: i64) {
        if span.start <= own.start && own.end <= span.end {
            self.added[node] += amount;
            self.highest[node] += amount;
        } else if span.start < own.end && own.start < span.end {
            let middle = own.start.midpoint(own.end);
            self.add_under(2 * node, own.start..middle, span, amount);
            self.add_under(2 * node + 1, middle..own.end, span, amount);
            self.highest[node] = self.added[node] + self.highest[2 * node].max(self.highest[2 * node + 1]);
        }
    }

    fn exceeds_under(&self, node: usize, own: Range<usize>, span: &Range<usize>, limit: i64) -> bool {
        if self.highest[node] <= limit || span.end <= own.start || own.end <= span.start {
            return false;
        }
        let (middle, left) = (own.start.midpoint(own.end), limit - self.added[node]);
        span.start <= own.start && own.end <= span.end
            || self.exceeds_under(2 * node, own.start..middle, span, left)
            || self.exceeds_under(2 * node + 1, middle..own.end, span, left)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_a_plain_list() {
        const STEPS: usize = 11;
        let spans = || (0..STEPS).flat_map(|start| (start + 1..=STEPS).map(move |end| start..end));
        let (mut tree, mut plain) = (SegmentTree::new(STEPS), [0; STEPS]);
        for (span, amount) in spans().zip([2, 1, -2, 3, -1].into_iter().cycle()) {
            tree.add(&span, amount);
            plain[span].iter_mut().for_each(|pressure| *pressure += amount);
            for asked in spans() {
                let highest = plain[asked.clone()].iter().copied().fold(i64::MIN, i64::max);
                assert!(tree.exceeds(&asked, highest - 1) && !tree.exceeds(&asked, highest));
            }
        }
    }
}
