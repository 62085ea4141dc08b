//! Which registers are taken when: a row of bits for each cell of a file, one bit for each moment.
//! It stands in for an interference graph, and tests 64 moments at once.

use std::ops::Range;

use crate::ir::Point;

/// Which part of a value's stay in its register is meant.
#[derive(Clone, Copy)]
pub enum Span {
    Live,
    /// While it is live, or a queued instruction may still be using it. Another write then would need a sync flag.
    InUse,
}

/// Sixty-four moments of one cell, for each kind of [`Span`].
#[derive(Clone, Copy, Default)]
struct Word {
    live: u64,
    in_use: u64,
}

impl Word {
    fn bits(self, kind: Span) -> u64 {
        match kind {
            Span::Live => self.live,
            Span::InUse => self.in_use,
        }
    }
}

/// What a run of values would take of a grid, counted from its first cell.
#[derive(Default)]
pub struct Shape {
    /// Places in the grid, and the bits there.
    parts: Vec<(usize, Word)>,
    /// The number of cells.
    width: usize,
}

pub struct Grid {
    words_per_row: usize,
    /// Rows are added as they come into use.
    words: Vec<Word>,
}

impl Shape {
    pub fn clear(&mut self) {
        self.parts.clear();
        self.width = 0;
    }
}

impl Grid {
    pub fn new(end: Point) -> Grid {
        Grid { words_per_row: end.0 as usize / 64 + 1, words: Vec::new() }
    }

    /// Adds to a shape that a cell is taken for a span. What is live is in use too.
    pub fn draw(&self, shape: &mut Shape, cell: usize, span: &Range<Point>, kind: Span) {
        let (first, last) = (span.start.0 as usize, span.end.0 as usize - 1);
        shape.width = shape.width.max(cell + 1);
        for word in first / 64..last / 64 + 1 {
            let mut bits = u64::MAX;
            if word == first / 64 {
                bits <<= first % 64;
            }
            if word == last / 64 {
                bits &= u64::MAX >> (63 - last % 64);
            }
            let live = if matches!(kind, Span::Live) { bits } else { 0 };
            shape.parts.push((cell * self.words_per_row + word, Word { live, in_use: bits }));
        }
    }

    #[inline]
    pub fn is_free(&self, shape: &Shape, first_cell: usize, kind: Span) -> bool {
        let rows = self.words.get(first_cell * self.words_per_row..).unwrap_or_default();
        shape
            .parts
            .iter()
            .all(|(place, bits)| rows.get(*place).is_none_or(|word| word.bits(kind) & bits.bits(kind) == 0))
    }

    pub fn take(&mut self, shape: &Shape, first_cell: usize) {
        let needed = (first_cell + shape.width).next_multiple_of(16) * self.words_per_row;
        if self.words.len() < needed {
            self.words.resize(needed, Word::default());
        }
        for &(place, bits) in &shape.parts {
            let word = &mut self.words[first_cell * self.words_per_row + place];
            word.live |= bits.live;
            word.in_use |= bits.in_use;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_clash_only_where_they_share_a_moment() {
        let mut grid = Grid::new(Point(300));
        let shape = |grid: &Grid, span: Range<u32>, kind| {
            let mut shape = Shape::default();
            grid.draw(&mut shape, 0, &(Point(span.start)..Point(span.end)), kind);
            shape
        };
        grid.take(&shape(&grid, 60..192, Span::Live), 3);
        grid.take(&shape(&grid, 192..200, Span::InUse), 3);
        let is_free = |span, cell, kind| grid.is_free(&shape(&grid, span, Span::Live), cell, kind);
        assert!(is_free(0..60, 3, Span::InUse) && is_free(60..192, 2, Span::InUse));
        assert!(!is_free(0..61, 3, Span::Live) && !is_free(191..192, 3, Span::Live));
        assert!(is_free(192..300, 3, Span::Live) && !is_free(199..300, 3, Span::InUse));
    }
}
