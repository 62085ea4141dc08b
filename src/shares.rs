//! Shares the strips of a picture among its painters, by work stealing: one that has finished takes the far half of
//! the largest share. A share shrinks only as it is drawn or taken, so a painter that is slow to start, or fails,
//! holds nothing up. A strip may be drawn twice.

use std::ops::Range;

pub struct Shares(Vec<Range<u32>>);

impl Shares {
    /// The first painter starts with all the strips.
    pub fn new(strips: u32, painters: usize) -> Shares {
        Shares((0..painters).map(|painter| 0..if painter == 0 { strips } else { 0 }).collect())
    }

    /// What a painter is to draw, given that it has drawn its share up to this strip.
    pub fn next(&mut self, painter: usize, reached: u32) -> Option<Range<u32>> {
        self.0[painter].start = self.0[painter].start.max(reached);
        if self.0[painter].is_empty() {
            let largest = self.0.iter_mut().max_by_key(|share| share.len())?;
            let taken = largest.start + largest.len() as u32 / 2..largest.end;
            largest.end = taken.start;
            self.0[painter] = taken;
        }
        Some(self.0[painter].clone()).filter(|share| !share.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::Shares;

    #[test]
    fn a_new_painter_takes_the_far_half() {
        let mut shares = Shares::new(32, 2);
        assert_eq!(shares.next(0, 2), Some(2..32));
        assert_eq!(shares.next(1, 0), Some(17..32));
        assert_eq!(shares.next(0, 5), Some(5..17));
    }

    #[test]
    fn the_share_of_a_painter_that_never_answers_is_drawn_by_another() {
        let mut shares = Shares::new(32, 2);
        shares.next(1, 0);
        let (mut drawn, mut reached) = (vec![], 0);
        while let Some(share) = shares.next(0, reached) {
            reached = share.end;
            drawn.extend(share);
        }
        drawn.sort_unstable();
        assert_eq!(drawn, Vec::from_iter(0..32));
    }
}
