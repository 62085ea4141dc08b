//! Sets of ordered things, held as their runs.

use std::ops::Range;

use smallvec::SmallVec;

/// Sorted spans that neither overlap nor touch.
#[derive(Debug, Default)]
pub struct Intervals<T>(SmallVec<[Range<T>; 2]>);

/// Tables of these are filled by cloning an empty one, which `SmallVec` is slow at.
impl<T: Copy> Clone for Intervals<T> {
    #[inline]
    fn clone(&self) -> Self {
        Intervals(if self.0.is_empty() { SmallVec::new() } else { self.0.clone() })
    }
}

impl<T: Copy + Ord> Intervals<T> {
    pub fn of(span: Range<T>) -> Self {
        Intervals(smallvec::smallvec![span])
    }

    pub fn spans(&self) -> &[Range<T>] {
        &self.0
    }

    pub fn start(&self) -> Option<T> {
        self.0.first().map(|span| span.start)
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The first span that ends after `place`.
    fn next_after(&self, place: T) -> Option<&Range<T>> {
        self.0.get(self.0.partition_point(|span| span.end <= place))
    }

    pub fn contains(&self, place: T) -> bool {
        self.next_after(place).is_some_and(|span| span.start <= place)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let (few, many) = if self.0.len() < other.0.len() { (self, other) } else { (other, self) };
        few.0.iter().any(|span| many.next_after(span.start).is_some_and(|next| next.start < span.end))
    }

    pub fn add(&mut self, span: Range<T>) {
        // Spans mostly come in order.
        match self.0.last_mut() {
            Some(last) if span.start < last.start => {}
            Some(last) if span.start <= last.end => return last.end = last.end.max(span.end),
            _ => return self.0.push(span),
        }
        let first = self.0.partition_point(|other| other.end < span.start);
        let after = self.0.partition_point(|other| other.start <= span.end);
        if first == after {
            return self.0.insert(first, span);
        }
        self.0[first] = span.start.min(self.0[first].start)..span.end.max(self.0[after - 1].end);
        self.0.drain(first + 1..after);
    }

    pub fn absorb(&mut self, mut other: Self) {
        if other.0.len() > self.0.len() {
            std::mem::swap(self, &mut other);
        }
        other.0.iter().for_each(|span| self.add(span.clone()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn set(spans: &[Range<u32>]) -> Intervals<u32> {
        let mut set = Intervals::default();
        spans.iter().for_each(|span| set.add(span.clone()));
        set
    }

    #[test]
    fn touching_spans_join_and_do_not_overlap() {
        let joined = set(&[8..12, 0..4, 20..24, 4..8]);
        assert_eq!(joined.spans(), [0..12, 20..24]);
        assert!(joined.contains(11) && !joined.contains(12) && joined.contains(20));
        assert!(!joined.overlaps(&set(&[12..20, 24..30])));
        assert!(joined.overlaps(&Intervals::of(12..21)));
    }
}
