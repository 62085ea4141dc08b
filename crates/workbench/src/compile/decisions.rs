//! Why the compiler did as it did, from the passes' own records. Each function here compiles once more to get them.

pub use backend::record::*;
use backend::{Observer, Pass, State, Unobserved};
use nir::passes::{Divergent, explain_divergence};
use serde::{Deserialize, Serialize};

use super::{Compiler, refusal};
use crate::{Result, shader};

/// All that is known of one instruction of the final NIR.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lineage {
    /// Of the final NIR.
    pub line: u32,
    /// `None` if it gives no value.
    pub is_divergent: Option<bool>,
    /// If it is divergent, the line and the name of each value from itself to where that starts. Each is made from the next.
    pub chain: Vec<(u32, String)>,
    /// What the last of those does. What stands between backquotes is code.
    pub cause: String,
    /// The earliest first.
    pub makings: Vec<Making>,
}

/// An operation of NIR, or machine instructions, as a pass left them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Making {
    pub code: Vec<String>,
    /// Its name and what it does; `None` if the shader came so.
    pub pass: Option<(String, String)>,
    pub rule: Option<String>,
}

/// What became of a rule that was given.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RuleUse {
    pub text: String,
    /// On how many sets of numbers it has held.
    pub trials: u32,
    /// The line of the source for each time that it fired, or 0.
    pub firings: Vec<u32>,
}

pub fn records(compiler: &Compiler) -> Result<Records> {
    let options = backend::Options { records: true, ..compiler.options.clone() };
    let built = backend::compile(&compiler.loaded.shader, &options, &mut Unobserved { views: true });
    Ok(built.map_err(|error| refusal(compiler.source, error))?.records)
}

fn with_ledger(compiler: &Compiler, observer: &mut dyn Observer) -> Result<nir::Shader> {
    let Compiler { source, loaded, given, options } = compiler;
    let mut pasted = loaded.pasted.clone();
    pasted.entry_mut().open_ledger();
    let (shader, _) =
        shader::run_front_end(source, &pasted, &loaded.textures, given, &mut Unobserved { views: false })?;
    Ok(backend::compile(&shader, options, observer).map_err(|error| refusal(source, error))?.final_nir)
}

pub fn rule_uses(compiler: &Compiler) -> Result<Vec<RuleUse>> {
    let shader = with_ledger(compiler, &mut Unobserved { views: false })?;
    let firings = || shader.entry().ledger.iter().flat_map(|ledger| &ledger.firings);
    let usage = |(_, text, trials): &(u32, String, u32)| {
        let is_own =
            |it: &&nir::Firing| it.rule == *text && it.pass.is_some_and(|pass| pass.ends_with("given-rules"));
        RuleUse {
            text: text.clone(),
            trials: *trials,
            firings: firings().filter(is_own).map(|it| it.origin.line).collect(),
        }
    };
    Ok(compiler.options.rules.iter().flat_map(|rules| &rules.checked).map(usage).collect())
}

/// For each of these lines of the final NIR that is an instruction.
pub fn lineages(compiler: &Compiler, lines: &[u32]) -> Result<Vec<Lineage>> {
    let mut snapshots = Snapshots::default();
    let mut shader = with_ledger(compiler, &mut snapshots)?;
    let (printed, causes) = (nir::print(&shader), explain_divergence(shader.entry_mut()));
    let func = shader.entry();
    let line_of = |value| printed.line_of(shader.entry_point, value).unwrap_or(0);
    let text = Vec::from_iter(printed.text.lines());
    let name = |value| {
        let line = text.get((line_of(value) as usize).wrapping_sub(1)).unwrap_or(&"");
        line.split_whitespace().find(|word| word.starts_with('%')).unwrap_or_default()
    };
    let cause = |&(value, why): &(nir::Value, Divergent)| match why {
        Divergent::ByNature => {
            format!("comes from `{}`, of which each fiber has its own", func[value].name())
        }
        Divergent::Reads(other) => format!("is made from `{}`", name(other)),
        Divergent::AfterLoop(other) => {
            format!(
                "takes `{}` out of a loop that the fibers leave after different numbers of turns",
                name(other)
            )
        }
        Divergent::AtJoin => "is a phi where fibers meet that took different ways".to_owned(),
    };
    let lineage = |value: nir::Value| {
        let with_cause = |value| Some((value, causes[value]?));
        let chain = Vec::from_iter(std::iter::successors(with_cause(value), |&(_, why)| match why {
            Divergent::Reads(other) => with_cause(other),
            _ => None,
        }));
        let in_nir = func.history(value).into_iter().map(|making| Making {
            code: vec![making.operation.clone()],
            // Only the entry point has a ledger, so the source's other functions first appear when they are inlined.
            pass: making
                .pass
                .filter(|&name| name != "inline")
                .and_then(|name| backend::passes().find(|pass| pass.name == name))
                .map(described),
            rule: making.rule.clone(),
        });
        Lineage {
            line: line_of(value),
            is_divergent: func[value].def.exists().then_some(func[value].def.divergent),
            chain: chain.iter().map(|&(value, _)| (line_of(value), name(value).to_owned())).collect(),
            cause: chain.last().map(cause).unwrap_or_default(),
            makings: in_nir.chain(snapshots.makings(value)).collect(),
        }
    };
    Ok(func.values().filter(|&value| lines.contains(&line_of(value))).map(lineage).collect())
}

fn described(pass: Pass) -> (String, String) {
    (pass.name.to_owned(), pass.doc.to_owned())
}

/// The ir3 form after each pass.
#[derive(Default)]
struct Snapshots(Vec<(Pass, backend::Printed)>);

impl Observer for Snapshots {
    fn finished(&mut self, pass: &Pass, state: State) {
        if let State::Ir3(func) = state {
            self.0.push((*pass, func.print()));
        }
    }
}

impl Snapshots {
    /// The instructions that come from a value, at each pass that changes more than their order and their operands' names.
    fn makings(&self, value: nir::Value) -> Vec<Making> {
        let is_plain = |word: &&str| !word.starts_with(['%', '{']);
        let shape = |making: &Making| {
            let words = |line: &String| Vec::from_iter(line.split([' ', ')']).filter(is_plain)).join(" ");
            let mut shapes = Vec::from_iter(making.code.iter().map(words));
            shapes.sort();
            shapes
        };
        let making = |(pass, printed): &(Pass, backend::Printed)| {
            let own =
                printed.text.lines().zip(&printed.origins).filter(|(_, origin)| **origin == Some(value));
            Making {
                code: own.map(|(line, _)| line.trim().to_owned()).collect(),
                pass: Some(described(*pass)),
                rule: None,
            }
        };
        let mut makings = Vec::from_iter(self.0.iter().map(making));
        makings.dedup_by(|later, earlier| shape(later) == shape(earlier));
        makings
    }
}
