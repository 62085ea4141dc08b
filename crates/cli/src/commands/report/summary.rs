//! The text of a report, in the form of shader-db's.

use std::collections::BTreeMap;

pub type Figures = BTreeMap<String, u64>;

/// One shader's figures, or why it has none.
pub struct Measured {
    pub name: String,
    pub before: Result<Figures, String>,
    pub after: Option<Result<Figures, String>>,
}

const FIGURES: [&str; 16] = [
    "instrs",
    "nops",
    "movs",
    "covs",
    "dwords",
    "preamble_instrs",
    "full_regs",
    "half_regs",
    "constlen",
    "ss",
    "sy",
    "sstall",
    "systall",
    "stp",
    MORE_IS_BETTER,
    TIME,
];
/// A shader that cannot be timed lacks it.
pub const TIME: &str = "modelled_ns";
const MORE_IS_BETTER: &str = "max_waves";

fn value(figures: &Figures, name: &str) -> u64 {
    figures.get(name).copied().unwrap_or(0)
}

pub fn totals(shaders: &[Measured]) -> String {
    let compiled: Vec<_> = shaders.iter().filter_map(|shader| shader.before.as_ref().ok()).collect();
    let total = |name| {
        format!("total {name}: {}\n", compiled.iter().map(|figures| value(figures, name)).sum::<u64>())
    };
    let refusals = shaders
        .iter()
        .filter_map(|it| Some(format!("REFUSED: {}: {}\n", it.name, it.before.as_ref().err()?)));
    let count = format!("\n{} of {} shaders compiled\n", compiled.len(), shaders.len());
    refusals.chain(FIGURES.map(total)).chain([count]).collect()
}

/// Each shader that changed, then each that only one side compiles, then the totals.
pub fn comparison(shaders: &[Measured]) -> String {
    let (mut shared, mut lost, mut gained, mut neither) = (vec![], vec![], vec![], vec![]);
    for Measured { name, before, after } in shaders {
        match (before, after.as_ref().unwrap_or(before)) {
            (Ok(before), Ok(after)) => shared.push((name.as_str(), before, after)),
            (Ok(_), Err(cause)) => lost.push(format!("LOST: {name}: {cause}\n")),
            (Err(_), Ok(_)) => gained.push(format!("GAINED: {name}\n")),
            (Err(_), Err(cause)) => neither.push(format!("REFUSED: {name}: {cause}\n")),
        }
    }
    let (details, sums): (Vec<_>, Vec<_>) =
        FIGURES.iter().map(|figure| compare_figure(figure, &shared)).unzip();
    let counts = format!(
        "LOST:   {}\nGAINED: {}\n{} of {} shaders compared\n",
        lost.len(),
        gained.len(),
        shared.len(),
        shaders.len()
    );
    let parts =
        details.into_iter().chain([[lost, gained, neither].concat().concat()]).chain(sums).chain([counts]);
    Vec::from_iter(parts.filter(|part| !part.is_empty())).join("\n")
}

/// The shaders whose figure changed, from the most helped to the most hurt, and the figure's totals.
fn compare_figure(figure: &str, shared: &[(&str, &Figures, &Figures)]) -> (String, String) {
    let all: Vec<_> = shared
        .iter()
        .filter(|(_, before, after)| before.contains_key(figure) == after.contains_key(figure))
        .map(|&(name, before, after)| (name, Change(value(before, figure), value(after, figure))))
        .collect();
    let harm = |change: &Change| if figure == MORE_IS_BETTER { -change.percent() } else { change.percent() };
    let mut affected: Vec<_> = all.iter().copied().filter(|(_, change)| change.0 != change.1).collect();
    affected.sort_by(|a, b| harm(&a.1).total_cmp(&harm(&b.1)));

    let helped = affected.partition_point(|(_, change)| harm(change) < 0.0);
    let line = |(index, (name, change))| {
        format!("{figure} {} {name}: {change}\n", if index < helped { "helped:" } else { "HURT:  " })
    };
    let sum = |changes: &[(&str, Change)]| {
        changes.iter().fold(Change(0, 0), |sum, (_, it)| Change(sum.0 + it.0, sum.1 + it.1))
    };
    let sums = format!(
        "total {figure} in shared programs: {}\n{figure} in affected programs: {}\nhelped: {helped}\nHURT: {}\n",
        sum(&all),
        sum(&affected),
        affected.len() - helped
    );
    (affected.iter().copied().enumerate().map(line).collect(), sums)
}

/// Before, and after.
#[derive(Clone, Copy)]
struct Change(u64, u64);

impl Change {
    /// Infinite for a rise from nothing.
    fn percent(self) -> f64 {
        100.0 * (self.1 as f64 - self.0 as f64) / self.0 as f64
    }
}

impl std::fmt::Display for Change {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} -> {}", self.0, self.1)?;
        if self.0 == 0 { Ok(()) } else { write!(f, " ({:.2}%)", self.percent()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shader(name: &str, before: Option<u64>, after: Option<u64>) -> Measured {
        let figures = |count: Option<u64>| {
            count
                .map(|count| ["instrs", "max_waves"].map(|name| (name.to_owned(), count)).into())
                .ok_or("no".to_owned())
        };
        Measured { name: name.to_owned(), before: figures(before), after: Some(figures(after)) }
    }

    #[test]
    fn only_shaders_that_both_sides_compile_are_added_up() {
        let report = comparison(&[
            shader("worse", Some(10), Some(11)),
            shader("same", Some(70), Some(70)),
            shader("better", Some(20), Some(15)),
            shader("gone", Some(500), None),
            shader("new", None, Some(500)),
        ]);
        for expected in [
            "instrs helped: better: 20 -> 15 (-25.00%)\ninstrs HURT:   worse: 10 -> 11 (10.00%)\n",
            "max_waves helped: worse: 10 -> 11 (10.00%)\nmax_waves HURT:   better",
            "total instrs in shared programs: 100 -> 96 (-4.00%)\ninstrs in affected programs: 30 -> 26 (-13.33%)\nhelped: 1\nHURT: 1\n",
            "LOST: gone: no\nGAINED: new\n",
            "LOST:   1\nGAINED: 1\n3 of 5 shaders compared\n",
        ] {
            assert!(report.contains(expected), "{expected} is not in\n{report}");
        }
    }
}
