//! Which registers are taken when: a row of bits for each cell of a file, one bit for each moment.

use std::ops::Range;

use crate::ir::Point;

/// A value is live for its `Exact` range. Over its `Calm` one, a queued instruction may also still be
/// using it, so that another write there would need a sync flag.
#[derive(Clone, Copy)]
pub enum Span {
    Exact,
    Calm,
}

/// What a run of values would take of a grid, counted from its first cell.
#[derive(Default)]
pub struct Shape {
    /// Places in the grid, and the bits there for each kind of [`Span`].
    parts: Vec<(usize, [u64; 2])>,
    /// The number of cells.
    width: usize,
}

pub struct Grid {
    words_per_row: usize,
    /// Rows are added as they come into use.
    words: Vec<[u64; 2]>,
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

    /// Adds to a shape that a cell is taken for a span. An exact span is a calm one too.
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
            let exact = if matches!(kind, Span::Exact) { bits } else { 0 };
            shape.parts.push((cell * self.words_per_row + word, [exact, bits]));
        }
    }

    #[inline]
    pub fn is_free(&self, shape: &Shape, first_cell: usize, kind: Span) -> bool {
        let rows = self.words.get(first_cell * self.words_per_row..).unwrap_or_default();
        let kind = kind as usize;
        shape
            .parts
            .iter()
            .all(|(place, bits)| rows.get(*place).is_none_or(|word| word[kind] & bits[kind] == 0))
    }

    pub fn take(&mut self, shape: &Shape, first_cell: usize) {
        let needed = (first_cell + shape.width).next_multiple_of(16) * self.words_per_row;
        if self.words.len() < needed {
            self.words.resize(needed, [0; 2]);
        }
        for &(place, [exact, calm]) in &shape.parts {
            let word = &mut self.words[first_cell * self.words_per_row + place];
            *word = [word[0] | exact, word[1] | calm];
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
        grid.take(&shape(&grid, 60..192, Span::Exact), 3);
        grid.take(&shape(&grid, 192..200, Span::Calm), 3);
        let is_free = |span, cell, kind| grid.is_free(&shape(&grid, span, Span::Exact), cell, kind);
        assert!(is_free(0..60, 3, Span::Calm) && is_free(60..192, 2, Span::Calm));
        assert!(!is_free(0..61, 3, Span::Exact) && !is_free(191..192, 3, Span::Exact));
        assert!(is_free(192..300, 3, Span::Exact) && !is_free(199..300, 3, Span::Calm));
    }
}
