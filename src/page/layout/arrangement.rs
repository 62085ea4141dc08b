//! Which panes are open and where: columns of slots, each with tabs.
//!
//! The view's `panes` is such as `source/inputs,facts|scheduled`, where `|` parts columns, `/` the slots of a column, and
//! `,` the tabs of a slot. Its `front` lists the tabs that are in front.

use std::collections::{BTreeMap, BTreeSet};

use super::catalogue::{Family, Pane};

pub type View = BTreeMap<String, String>;
pub type Slot = Vec<&'static Pane>;

pub const PANES: &str = "panes";
const FRONT: &str = "front";
/// Names a tab of the slot that has been enlarged.
pub const LARGE: &str = "large";

/// Set once a pane has been moved by hand. Until then, a phone puts the panes in an order of its own.
pub const MOVED: &str = "panes-moved";

pub const MOST_COLUMNS: usize = 4;
pub const MOST_SLOTS: usize = 3;

/// What a view without `panes` stands for, as in all links of version 0.1.0.
const EVERYTHING: &str = "source/inputs,inputs-json,facts,lesson\
    |final-nir,first-nir,legacy,passes/ir3,flow,resources,compare,gpus\
    |scheduled/hex/result,profile,debugger,verify";

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Left,
    Right,
    Up,
    Down,
}

#[derive(Clone, PartialEq)]
pub struct Arrangement {
    /// No column and no slot is empty, and there is at least one.
    pub columns: Vec<Vec<Slot>>,
    front: Vec<&'static Pane>,
}

impl std::fmt::Display for Arrangement {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let column = |slots: &Vec<Slot>| Vec::from_iter(slots.iter().map(|slot| ids(slot))).join("/");
        f.write_str(&Vec::from_iter(self.columns.iter().map(column)).join("|"))
    }
}

fn ids(panes: &[&Pane]) -> String {
    Vec::from_iter(panes.iter().map(|pane| pane.id)).join(",")
}

/// Unknown and repeated panes are left out.
fn columns_of(text: &str) -> Vec<Vec<Slot>> {
    let (mut columns, mut seen) = (Vec::new(), BTreeSet::new());
    for column in text.split('|').take(MOST_COLUMNS) {
        let mut is_new = |pane: &&Pane| seen.insert(pane.id);
        let slot = |slot: &str| Slot::from_iter(slot.split(',').filter_map(Pane::by_id).filter(&mut is_new));
        columns.push(Vec::from_iter(
            column.split('/').take(MOST_SLOTS).map(slot).filter(|slot| !slot.is_empty()),
        ));
    }
    columns.retain(|column| !column.is_empty());
    columns
}

impl Arrangement {
    pub fn of(view: &View) -> Arrangement {
        let given = view.get(PANES).map(|text| columns_of(text)).filter(|columns| !columns.is_empty());
        let columns = given.unwrap_or_else(|| columns_of(EVERYTHING));
        // Version 0.1.0 named each slot's front tab under the name of its first.
        let by_slot = columns.iter().flatten().filter_map(|slot| view.get(slot[0].id));
        let named = view.get(FRONT).into_iter().chain(by_slot).flat_map(|list| list.split(','));
        Arrangement { front: named.filter_map(Pane::by_id).collect(), columns }
    }

    /// Sizes that were chosen for other columns and slots are forgotten.
    pub fn write_to(&self, view: &mut View) {
        let before = Arrangement::of(view);
        if before.shape() != self.shape() {
            view.retain(|key, _| !key.starts_with("split-"));
        }
        if before.columns != self.columns {
            view.insert(PANES.to_owned(), self.to_string());
            if before.slots().flatten().count() == self.slots().flatten().count() {
                view.insert(MOVED.to_owned(), true.to_string());
            }
        }
        let front = self.slots().filter(|slot| slot.len() > 1).map(|slot| self.front_of(slot));
        view.insert(FRONT.to_owned(), ids(&Vec::from_iter(front)));
    }

    /// How many slots each column has.
    pub fn shape(&self) -> Vec<usize> {
        self.columns.iter().map(Vec::len).collect()
    }

    pub fn slots(&self) -> impl Iterator<Item = &Slot> {
        self.columns.iter().flatten()
    }

    pub fn slot_of(&self, id: &str) -> Option<&Slot> {
        self.slots().find(|slot| slot.iter().any(|pane| pane.id == id))
    }

    pub fn front_of(&self, slot: &Slot) -> &'static Pane {
        self.front.iter().find(|pane| slot.contains(pane)).unwrap_or(&slot[0])
    }

    pub fn shows(&self, id: &str) -> bool {
        self.slot_of(id).is_some_and(|slot| self.front_of(slot).id == id)
    }

    /// Its column, and its slot within that.
    fn place(&self, is_wanted: impl Fn(&Pane) -> bool) -> Option<(usize, usize)> {
        let in_column =
            |slots: &Vec<Slot>| slots.iter().position(|slot| slot.iter().any(|pane| is_wanted(pane)));
        self.columns.iter().enumerate().find_map(|(column, slots)| Some((column, in_column(slots)?)))
    }

    /// Brings it to the front, after opening it if it is closed.
    pub fn show(&mut self, pane: &'static Pane) {
        self.front.insert(0, pane);
        if self.slot_of(pane.id).is_some() {
            return;
        }
        let is_first = matches!(pane.family, Family::Source | Family::Given);
        match self.place(|other| other.family == pane.family && other.id != "lesson") {
            Some((column, slot)) if pane.family != Family::Code => self.columns[column][slot].push(pane),
            Some((column, _)) => self.add_to_column(column, pane),
            None => self.add_to_column(if is_first { 0 } else { self.columns.len() - 1 }, pane),
        }
    }

    fn add_to_column(&mut self, column: usize, pane: &'static Pane) {
        match &mut self.columns[column] {
            slots if slots.len() < MOST_SLOTS => slots.push(vec![pane]),
            slots => slots[MOST_SLOTS - 1].push(pane),
        }
    }

    /// The last pane stays.
    pub fn close(&mut self, pane: &Pane) {
        if self.slots().flatten().count() > 1 {
            self.take_out(pane);
            self.drop_empty();
        }
    }

    fn take_out(&mut self, pane: &Pane) {
        self.columns.iter_mut().flatten().for_each(|slot| slot.retain(|other| *other != pane));
    }

    fn drop_empty(&mut self) {
        self.columns.iter_mut().for_each(|slots| slots.retain(|slot| !slot.is_empty()));
        self.columns.retain(|slots| !slots.is_empty());
    }

    /// Makes it a tab beside another pane.
    pub fn join(&mut self, pane: &'static Pane, other: &Pane) {
        let Some((column, slot)) = self.place(|it| it == other) else { return };
        self.take_out(pane);
        self.columns[column][slot].push(pane);
        self.front.insert(0, pane);
        self.drop_empty();
    }

    /// As in a tiling window manager: a pane that shares its column or slot gets one of its own on that side, and one that
    /// is alone joins its neighbour.
    pub fn shift(&mut self, pane: &'static Pane, direction: Direction) {
        let Some((column, slot)) = self.place(|it| it == pane) else { return };
        let is_onwards = matches!(direction, Direction::Right | Direction::Down);
        let neighbour = |index: usize, count| {
            index.checked_add_signed(if is_onwards { 1 } else { -1 }).filter(|&it| it < count)
        };
        let (columns, slots) = (self.columns.len(), self.columns[column].len());
        let shares_slot = self.columns[column][slot].len() > 1;
        if matches!(direction, Direction::Left | Direction::Right) {
            if (shares_slot || slots > 1) && columns < MOST_COLUMNS {
                self.take_out(pane);
                self.columns.insert(column + usize::from(is_onwards), vec![vec![pane]]);
            } else if let Some(other) = neighbour(column, columns) {
                self.take_out(pane);
                self.add_to_column(other, pane);
            }
        } else if shares_slot && slots < MOST_SLOTS {
            self.take_out(pane);
            self.columns[column].insert(slot + usize::from(is_onwards), vec![pane]);
        } else if let Some(other) = neighbour(slot, slots) {
            self.take_out(pane);
            self.columns[column][other].push(pane);
        }
        self.front.insert(0, pane);
        self.drop_empty();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn view(entries: &[(&str, &str)]) -> View {
        entries.iter().map(|&(key, value)| (key.to_owned(), value.to_owned())).collect()
    }

    fn changed(panes: &str, id: &str, change: impl Fn(&mut Arrangement, &'static Pane)) -> String {
        let mut arrangement = Arrangement::of(&view(&[(PANES, panes)]));
        change(&mut arrangement, Pane::by_id(id).unwrap());
        arrangement.to_string()
    }

    #[test]
    fn an_old_view_has_its_tabs_in_front_until_others_are_chosen() {
        let mut old = view(&[("result", "debugger"), ("ir3", "compare"), ("split-source", "40")]);
        let mut arrangement = Arrangement::of(&old);
        assert!(
            arrangement.shows("debugger") && arrangement.shows("compare") && arrangement.shows("final-nir")
        );
        arrangement.show(Pane::by_id("result").unwrap());
        arrangement.write_to(&mut old);
        assert!(Arrangement::of(&old).shows("result") && Arrangement::of(&old).shows("compare"));
        assert_eq!((old.get(PANES), &*old["split-source"]), (None, "40"));
    }

    #[test]
    fn what_a_link_gets_wrong_is_left_out() {
        assert_eq!(changed("source,source,<b>||hex//ir3,hex", "source", |_, _| ()), "source|hex/ir3");
        assert_eq!(changed("nothing", "source", |_, _| ()), EVERYTHING);
    }

    #[test]
    fn panes_are_opened_moved_and_closed() {
        assert_eq!(changed("source|picture", "debugger", Arrangement::show), "source|picture,debugger");
        assert_eq!(changed("source|picture", "rules", Arrangement::show), "source/rules|picture");
        let shifted = |panes, direction| changed(panes, "hex", |it, pane| it.shift(pane, direction));
        assert_eq!(shifted("source|ir3,hex", Direction::Left), "source|hex|ir3");
        assert_eq!(shifted("source|hex|ir3", Direction::Left), "source/hex|ir3");
        assert_eq!(shifted("source/hex|ir3", Direction::Up), "source,hex|ir3");
        assert_eq!(shifted("source,hex|ir3", Direction::Down), "source/hex|ir3");
        assert_eq!(shifted("source|hex", Direction::Right), "source|hex");
        assert_eq!(
            [
                changed("source|hex", "hex", |it, pane| it.close(pane)),
                changed("hex", "hex", |it, pane| it.close(pane))
            ],
            ["source", "hex"]
        );
    }
}
