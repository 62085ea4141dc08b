//! The table of immediates that live in the const file.

use rustc_hash::FxHashMap;

#[derive(Clone, Debug, Default)]
pub struct Immediates {
    first_word: u32,
    capacity: usize,
    words: Vec<u32>,
    positions: FxHashMap<u32, u32>,
}

impl Immediates {
    /// A table that may fill these vec4s.
    pub fn new(vec4s: std::ops::Range<u32>) -> Immediates {
        Immediates { first_word: 4 * vec4s.start, capacity: 4 * vec4s.len(), ..Immediates::default() }
    }

    /// The same table, closed to new entries.
    pub fn frozen(&self) -> Immediates {
        Immediates { capacity: 0, ..self.clone() }
    }

    pub fn first_vec4(&self) -> u32 {
        self.first_word / 4
    }

    pub fn words(&self) -> &[u32] {
        &self.words
    }

    pub fn find(&self, bits: u32) -> Option<u16> {
        self.positions.get(&bits).map(|position| (self.first_word + position) as u16)
    }

    /// The const word that holds these bits, if there is room.
    pub fn intern(&mut self, bits: u32) -> Option<u16> {
        if self.words.len() < self.capacity && !self.positions.contains_key(&bits) {
            self.positions.insert(bits, self.words.len() as u32);
            self.words.push(bits);
        }
        self.find(bits)
    }
}
