//! The names of passes are in permanent links, so a pass that is renamed or merged into another leaves an alias.

/// A name that has been released, and the pass that does its work now.
struct Alias {
    released: &'static str,
    present: &'static str,
}

/// The test below fails until each released name that is gone has its row here.
const ALIASES: &[Alias] = &[];

/// The present name of a pass that a link or a command line names.
pub fn present_name(name: &str) -> &str {
    resolve(name, ALIASES)
}

fn resolve<'a>(name: &'a str, aliases: &[Alias]) -> &'a str {
    aliases.iter().find(|alias| alias.released == name).map_or(name, |alias| alias.present)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_name_with_an_alias_changes() {
        let aliases = [Alias { released: "gvn", present: "cse" }];
        assert_eq!(["gvn", "cse", "fold"].map(|name| resolve(name, &aliases)), ["cse", "cse", "fold"]);
    }

    #[test]
    fn every_released_name_leads_to_a_pass_that_is_as_optional() {
        for row in include_str!("../../../../tests/released/passes.txt").lines() {
            let (name, was_optional) =
                row.strip_suffix(" optional").map_or((row, false), |name| (name, true));
            let pass = backend::passes().find(|pass| pass.name == present_name(name));
            assert!(pass.is_some_and(|pass| pass.optional || !was_optional), "`{name}` needs an alias");
        }
    }
}
