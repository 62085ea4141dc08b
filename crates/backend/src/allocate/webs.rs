//! Sets of values that will share a register, because their lives never overlap: a union-find forest, with the
//! merged live range at each root.

use cranelift_entity::SecondaryMap;

use crate::ir::{LiveRange, Value, Values};

pub struct Webs {
    parent: SecondaryMap<Value, Option<Value>>,
    /// Valid for the leader of each web.
    ranges: SecondaryMap<Value, LiveRange>,
}

impl Webs {
    pub fn new(ranges: SecondaryMap<Value, LiveRange>) -> Webs {
        Webs { parent: SecondaryMap::new(), ranges }
    }

    pub fn leader(&mut self, mut value: Value) -> Value {
        while let Some(parent) = self.parent[value] {
            self.parent[value] = self.parent[parent].or(Some(parent));
            value = parent;
        }
        value
    }

    pub fn range(&mut self, leader: Value) -> &mut LiveRange {
        &mut self.ranges[leader]
    }

    /// Whether two leaders could be one register.
    pub fn can_join(&self, values: &Values, a: Value, b: Value) -> bool {
        let unconstrained = |value: Value| values[value].reg.is_none() && values[value].len == 1;
        a == b
            || values[a].class == values[b].class
                && unconstrained(a)
                && unconstrained(b)
                && !self.ranges[a].overlaps(&self.ranges[b])
    }

    /// Puts the web of the leader `other` under `leader`.
    pub fn join(&mut self, leader: Value, other: Value) {
        if leader != other {
            let range = std::mem::take(&mut self.ranges[other]);
            self.ranges[leader].absorb(range);
            self.parent[other] = Some(leader);
        }
    }
}
