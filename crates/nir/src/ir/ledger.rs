//! Which pass or rule made each instruction. Nothing is written down unless a [`Ledger`] has been opened.
//!
//! An instruction carries a [`Stamp`]. What a sweep builds takes the stamp of the instruction that it stands in for, as
//! an heir. After each pass the heirs, and those whose operation has changed, get entries of their own.

use super::{Function, Origin, Value};

/// Names an entry of the ledger, from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp(u32);

impl Stamp {
    const HEIR: u32 = 1 << 31;

    pub(crate) fn heir(self) -> Stamp {
        Stamp(self.0 | Stamp::HEIR)
    }

    fn is_heir(self) -> bool {
        self.0 & Stamp::HEIR != 0
    }

    fn index(self) -> Option<usize> {
        ((self.0 & !Stamp::HEIR) as usize).checked_sub(1)
    }
}

/// One step in the life of an instruction.
#[derive(Clone, Debug)]
pub struct Making {
    pub operation: String,
    /// `None` if the shader came with it.
    pub pass: Option<&'static str>,
    pub rule: Option<String>,
    earlier: Stamp,
}

/// A rule has rewritten the instruction that came from this place.
#[derive(Clone, Debug)]
pub struct Firing {
    pub rule: String,
    pub pass: Option<&'static str>,
    pub origin: Origin,
}

#[derive(Clone, Debug, Default)]
pub struct Ledger {
    makings: Vec<Making>,
    pub firings: Vec<Firing>,
    /// How many of each were there when the present pass began.
    settled: (usize, usize),
}

impl Ledger {
    fn making(&self, stamp: Stamp) -> Option<&Making> {
        self.makings.get(stamp.index()?)
    }

    fn add(&mut self, operation: &str, rule: Option<&str>, earlier: Stamp) -> Stamp {
        let (operation, rule) = (operation.to_owned(), rule.map(str::to_owned));
        self.makings.push(Making { operation, pass: None, rule, earlier });
        Stamp(self.makings.len() as u32)
    }
}

impl Function {
    pub fn open_ledger(&mut self) {
        self.ledger = Some(Box::default());
        self.settle_ledger(None);
    }

    /// Puts all that is new down to this pass.
    pub fn settle_ledger(&mut self, pass: Option<&'static str>) {
        let Some(mut ledger) = self.ledger.take() else { return };
        for value in Vec::from_iter(self.values()) {
            let inst = &mut self[value];
            if inst.stamp.is_heir() || ledger.making(inst.stamp).is_none_or(|it| it.operation != inst.name())
            {
                inst.stamp = ledger.add(inst.name(), None, inst.stamp);
            }
        }
        let (makings, firings) = ledger.settled;
        ledger.makings[makings..].iter_mut().for_each(|making| making.pass = pass);
        ledger.firings[firings..].iter_mut().for_each(|firing| firing.pass = pass);
        ledger.settled = (ledger.makings.len(), ledger.firings.len());
        self.ledger = Some(ledger);
    }

    pub(crate) fn note_firing(&mut self, rule: &str, matched: Value) {
        if let Some(ledger) = &mut self.ledger {
            ledger.firings.push(Firing {
                rule: rule.to_owned(),
                pass: None,
                origin: self.insts[matched].origin,
            });
        }
    }

    pub(crate) fn note_making(&mut self, rule: &str, matched: Value, new: Value) {
        if let Some(ledger) = &mut self.ledger {
            self.insts[new].stamp = ledger.add(self.insts[new].name(), Some(rule), self.insts[matched].stamp);
        }
    }

    /// The earliest first. Steps that only copied the instruction are left out.
    pub fn history(&self, value: Value) -> Vec<&Making> {
        let Some(ledger) = &self.ledger else { return Vec::new() };
        let mut steps = Vec::from_iter(std::iter::successors(ledger.making(self[value].stamp), |it| {
            ledger.making(it.earlier)
        }));
        steps.reverse();
        steps.dedup_by(|later, earlier| later.operation == earlier.operation && later.rule.is_none());
        steps
    }
}
