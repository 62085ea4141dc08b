//! Names that NIR's text can hold. A module's own may be empty, repeated, or any string at all.

use rustc_hash::FxHashMap;

const LONGEST_NAME: usize = 200;

/// Cuts off a function's mangled parameters, and replaces what is no part of an identifier.
pub fn plain(name: &str) -> String {
    let kept = |c: char| if c.is_alphanumeric() || c == '.' { c } else { '_' };
    name.chars().take_while(|&c| c != '(').take(LONGEST_NAME).map(kept).collect()
}

/// How often each name has been given out.
#[derive(Default)]
pub struct Unique {
    variables: FxHashMap<String, u32>,
    functions: FxHashMap<String, u32>,
}

impl Unique {
    /// A repeated or empty name gets a number after a `#`, as in Mesa's dumps.
    pub fn variable(&mut self, name: &str) -> String {
        numbered(&mut self.variables, plain(name))
    }

    pub fn function(&mut self, name: &str) -> String {
        let name = plain(name);
        numbered(&mut self.functions, if name.is_empty() { "function".into() } else { name })
    }
}

fn numbered(counts: &mut FxHashMap<String, u32>, name: String) -> String {
    let count = counts.entry(name.clone()).or_default();
    *count += 1;
    if *count == 1 && !name.is_empty() { name } else { format!("{name}#{}", *count - 1) }
}
