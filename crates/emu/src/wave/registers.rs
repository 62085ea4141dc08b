//! The register file, as one row of words for each register.

use std::ops::Range;

use isa::check::Cell;

use super::{Mask, first_lanes};

/// One word for each fiber.
pub(crate) type Row = Vec<u32>;

/// What unwritten storage holds: a NaN as an f32 and as two f16s, and no plausible integer.
pub(crate) const GARBAGE: u32 = 0x7fa5_7ea5;
const MAX_SPARE_ROWS: usize = 32;
/// Loops are quickest over a multiple of this many lanes.
const VECTOR: usize = 32;

pub(crate) struct Registers {
    /// Empty until written. A shared register has its value in every lane.
    rows: Vec<Row>,
    /// The halves of each row that have ever been written.
    written: Vec<u8>,
    /// The lanes of each row that are known to hold no denormal.
    flushed: Vec<Mask>,
    garbage: Row,
    all_lanes: Mask,
    /// The last mask written under, with all ones in the lanes that it has.
    selection: (Mask, Row),
    /// Rows to use again, since allocating one costs as much as computing it.
    spare: Vec<Row>,
}

impl Registers {
    pub fn new(width: usize) -> Registers {
        Registers {
            rows: vec![Row::new(); Cell::ROWS],
            written: vec![0; Cell::ROWS],
            flushed: vec![0; Cell::ROWS],
            garbage: vec![GARBAGE; width],
            all_lanes: first_lanes(width),
            selection: (0, vec![0; width]),
            spare: Vec::new(),
        }
    }

    pub fn row(&self, row: u16) -> &[u32] {
        let words = &self.rows[usize::from(row)];
        if words.is_empty() { &self.garbage } else { words }
    }

    pub fn width(&self) -> usize {
        self.garbage.len()
    }

    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    pub fn was_written(&self, cell: Cell) -> bool {
        self.written[usize::from(cell.row)] & cell.halves != 0
    }

    /// A row with whatever it held last.
    pub fn scratch(&mut self) -> Row {
        self.spare.pop().unwrap_or_else(|| self.garbage.clone())
    }

    /// A row with this value in every lane.
    pub fn splat(&mut self, word: u32) -> Row {
        let mut row = self.scratch();
        row.fill(word);
        row
    }

    pub fn copy_of(&mut self, row: u16) -> Row {
        let mut copy = self.scratch();
        copy.copy_from_slice(self.row(row));
        copy
    }

    pub fn recycle(&mut self, row: Row) {
        if self.spare.len() < MAX_SPARE_ROWS && row.len() == self.garbage.len() {
            self.spare.push(row);
        }
    }

    /// The lanes to loop over for a set of fibers, in whole vectors.
    pub fn span(&self, lanes: Mask) -> Range<usize> {
        let end =
            ((Mask::BITS - lanes.leading_zeros()) as usize).next_multiple_of(VECTOR).min(self.garbage.len());
        (lanes.trailing_zeros() as usize / VECTOR * VECTOR).min(end)..end
    }

    /// Puts `values` into some lanes of a cell. The row returned has what those lanes of the cell's row held.
    #[inline(always)]
    pub fn replace(&mut self, cell: Cell, lanes: Mask, mut values: Row) -> Row {
        let index = usize::from(cell.row);
        if self.rows[index].is_empty() {
            self.rows[index] = self.splat(GARBAGE);
        }
        self.written[index] |= cell.halves;
        self.flushed[index] &= !lanes;
        if cell.halves == Cell::WHOLE && lanes & self.all_lanes == self.all_lanes {
            return std::mem::replace(&mut self.rows[index], values);
        }
        self.select(lanes);
        let span = self.span(lanes);
        let (row, selection) = (&mut self.rows[index][span.clone()], &self.selection.1[span.clone()]);
        exchange(&mut values[span], row, selection, cell);
        values
    }

    #[inline(always)]
    pub fn is_flushed(&self, row: u16, lanes: Mask) -> bool {
        lanes & !self.flushed[usize::from(row)] == 0
    }

    #[inline(always)]
    pub fn note_flushed(&mut self, row: u16, lanes: Mask, is_flushed: bool) {
        let known = &mut self.flushed[usize::from(row)];
        *known = if is_flushed { *known | lanes } else { *known & !lanes };
    }

    /// Chooses the lanes for [`Self::merge_selected`], and says whether those are all.
    #[inline(always)]
    pub fn select_lanes(&mut self, lanes: Mask) -> bool {
        let is_whole = lanes & self.all_lanes == self.all_lanes;
        if !is_whole {
            self.select(lanes);
        }
        is_whole
    }

    /// Makes `values` a row, and leaves a spare one in their place.
    #[inline(always)]
    pub fn swap_in(&mut self, row: u16, values: &mut Row) {
        self.written[usize::from(row)] = Cell::WHOLE;
        std::mem::swap(&mut self.rows[usize::from(row)], values);
        if values.is_empty() {
            *values = self.scratch();
        }
    }

    #[inline(always)]
    pub fn merge_selected(&mut self, row: u16, span: &Range<usize>, values: &[u32]) {
        let index = usize::from(row);
        if self.rows[index].is_empty() {
            self.rows[index] = self.splat(GARBAGE);
        }
        self.written[index] = Cell::WHOLE;
        let words = self.rows[index][span.clone()].iter_mut();
        for ((word, value), selected) in words.zip(&values[span.clone()]).zip(&self.selection.1[span.clone()])
        {
            *word ^= (*word ^ value) & selected;
        }
    }

    /// Empties the file for another wave of the same width, and keeps its rows to use again.
    pub fn cleared(mut self) -> Registers {
        let written = self.rows.iter_mut().filter(|row| !row.is_empty());
        self.spare.extend(written.map(std::mem::take));
        self.written.fill(0);
        self.flushed.fill(0);
        self
    }

    #[inline(always)]
    fn select(&mut self, lanes: Mask) {
        if self.selection.0 != lanes {
            self.selection.0 = lanes;
            for (i, chunk) in self.selection.1.chunks_mut(32).enumerate() {
                let bits = (lanes >> (32 * i)) as u32;
                chunk
                    .iter_mut()
                    .zip(LANE_BITS)
                    .for_each(|(lane, bit)| *lane = u32::from(bits & bit != 0).wrapping_neg());
            }
        }
    }
}

/// Puts the selected `values` into the cell's part of `row`, and leaves what `row` held in `values`.
#[inline(always)]
fn exchange(values: &mut [u32], row: &mut [u32], selection: &[u32], cell: Cell) {
    let triples = values.iter_mut().zip(row).zip(selection);
    if cell.halves == Cell::WHOLE {
        triples.for_each(|((value, word), selected)| {
            (*value, *word) = (*word, *word ^ (*word ^ *value) & selected)
        });
    } else {
        let (bits, shift) = (bits_of(cell.halves), shift_of(cell));
        triples.for_each(|((value, word), selected)| {
            (*value, *word) = (*word, *word ^ (*word ^ *value << shift) & selected & bits)
        });
    }
}

/// As a table, so that spreading a mask needs no shift by a different count in each lane.
pub(super) const LANE_BITS: [u32; 32] = {
    let mut bits = [0; 32];
    let mut lane = 0;
    while lane < 32 {
        bits[lane] = 1 << lane;
        lane += 1;
    }
    bits
};

pub(super) fn bits_of(halves: u8) -> u32 {
    [0, 0xffff, 0xffff_0000, u32::MAX][usize::from(halves & Cell::WHOLE)]
}

fn shift_of(cell: Cell) -> u32 {
    if cell.halves == 2 { 16 } else { 0 }
}

/// Turns a copy of a cell's row into the cell's values.
pub(crate) fn extract(cell: Cell, row: &mut [u32]) {
    if cell.halves != Cell::WHOLE {
        let shift = shift_of(cell);
        row.iter_mut().for_each(|word| *word = *word >> shift & 0xffff);
    }
}
