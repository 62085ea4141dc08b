//! The lines of the listing at which Continue and Rewind stop.

use std::collections::BTreeSet;

use yew::prelude::*;

use crate::page::answer::Answer;
use crate::page::store::{Action, Store};
use crate::page::widgets::Gutter;
use crate::query::Code;

const KEY: &str = "breakpoints";

#[derive(Clone)]
pub struct Breakpoints {
    pub lines: BTreeSet<u32>,
    store: Store,
    code: Answer<Code>,
}

fn stored(store: &Store) -> BTreeSet<u32> {
    store.view::<String>(KEY).unwrap_or_default().split(',').filter_map(|line| line.parse().ok()).collect()
}

impl Breakpoints {
    pub fn of(store: &Store, code: &Answer<Code>) -> Breakpoints {
        Breakpoints { lines: stored(store), store: store.clone(), code: code.clone() }
    }

    /// For when other code takes the listing's place.
    pub fn clear() -> Action {
        Action::View(KEY, String::new())
    }

    fn set(&self, lines: BTreeSet<u32>) {
        if lines != stored(&self.store) {
            self.store
                .dispatch(Action::View(KEY, Vec::from_iter(lines.iter().map(u32::to_string)).join(",")));
        }
    }

    /// A label or a comment never issues, so it takes no breakpoint. Any line can lose one.
    fn can_toggle(&self, line: u32) -> bool {
        self.lines.contains(&line)
            || self.code.latest().is_some_and(|code| code.machine.lines.binary_search(&line).is_ok())
    }

    fn toggler(&self) -> Callback<u32> {
        let this = self.clone();
        Callback::from(move |line| {
            if this.can_toggle(line) {
                this.set(&stored(&this.store) ^ &[line].into());
            }
        })
    }

    pub fn button(&self, line: u32) -> Html {
        let can_toggle = self.can_toggle(line);
        html! {
            <button aria-pressed={self.lines.contains(&line).to_string()} disabled={!can_toggle}
                title={(!can_toggle).then_some("This line has no instruction")} onclick={self.toggler().reform(move |_| line)}>
                {format!("Break at {line}")}
            </button>
        }
    }

    /// The place for one beside a row.
    pub fn marker(&self, line: u32) -> Html {
        let (class, title) = if self.lines.contains(&line) {
            ("stop breakpoint", "Breakpoint")
        } else {
            ("stop", "Break here")
        };
        html! { <span {class} {title} onclick={self.toggler().reform(move |_| line)} /> }
    }

    pub fn gutter(&self) -> Gutter {
        let this = self.clone();
        let moved = Callback::from(move |lines: Vec<u32>| this.set(lines.into_iter().collect()));
        Gutter { lines: self.lines.iter().copied().collect(), toggle: self.toggler(), moved }
    }
}
