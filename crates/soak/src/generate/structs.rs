//! A local array of two structures, each with a word, a vector and an array.

use super::{Generator, Name};

const RECORDS: u32 = 2;
const ITEMS: u32 = 4;

#[derive(Clone, Copy)]
enum Member {
    Count,
    Pair,
    /// With its index.
    Item(Name),
}

impl Generator {
    pub(super) fn declare_structs(&mut self) {
        self.text.line(format_args!("decl_var Record[{RECORDS}] records"));
        for record in 0..RECORDS {
            let record = self.text.word(record);
            let items = Vec::from_iter((0..ITEMS).map(|item| Member::Item(self.text.word(item))));
            for member in [Member::Count, Member::Pair].into_iter().chain(items) {
                self.store_member(record, member, 0);
            }
        }
        self.has_structs = true;
    }

    fn record(&mut self, index: Name) -> Name {
        let all = self.text.define(32, format_args!("deref_var &records (function_temp Record[{RECORDS}])"));
        self.text.define(32, format_args!("deref_array &(*{all})[{index}] (function_temp Record)"))
    }

    fn member(&mut self, record: Name, member: Member) -> Name {
        let record = self.record(record);
        let (name, ty) = match member {
            Member::Count => ("count", "uint".to_owned()),
            Member::Pair => ("pair", "uvec2".to_owned()),
            Member::Item(_) => ("items", format!("uint[{ITEMS}]")),
        };
        let field = self.text.define(32, format_args!("deref_struct &{record}->{name} (function_temp {ty})"));
        match member {
            Member::Item(index) => {
                self.text.define(32, format_args!("deref_array &(*{field})[{index}] (function_temp uint)"))
            }
            _ => field,
        }
    }

    fn any_member(&mut self) -> Member {
        match self.rng.u32(0..4) {
            0 => Member::Count,
            1 => Member::Pair,
            _ => Member::Item(self.index(ITEMS)),
        }
    }

    fn store_member(&mut self, record: Name, member: Member, depth: u32) {
        let count = if matches!(member, Member::Pair) { 2 } else { 1 };
        let words = Vec::from_iter((0..count).map(|_| self.word(depth)));
        let sources = [self.member(record, member), self.text.vector(32, &words)];
        self.text.effect("store_deref", &sources, "");
    }

    pub(super) fn load_member(&mut self) -> Option<Name> {
        let record = self.has_structs.then(|| self.index(RECORDS))?;
        let member = self.any_member();
        let place = self.member(record, member);
        if !matches!(member, Member::Pair) {
            return Some(self.text.load(32, "load_deref", &[place], ""));
        }
        let pair = self.text.load("32x2", "load_deref", &[place], "");
        Some(self.text.component(32, pair, self.rng.u32(0..2)))
    }

    /// Stores to a member, or copies a whole structure, perhaps onto itself.
    pub(super) fn change_struct(&mut self) {
        let record = self.index(RECORDS);
        if self.one_in(3) {
            let other = self.index(RECORDS);
            let sources = [record, other].map(|index| self.record(index));
            return self.text.effect("copy_deref", &sources, "");
        }
        let member = self.any_member();
        self.store_member(record, member, 1);
    }
}
