//! A bug report in Markdown, which can be read without opening its link.

use std::collections::BTreeSet;

use lab::link::Session;
use lab::{Verdict, Verification};

use crate::query::{Code, MesaVerification, Ran};
use crate::ties::Ties;
use crate::views::{Form, Text};

const MOST_HAZARDS: usize = 5;
const LONGEST_QUOTE: usize = 160;

/// What the page knows of a session. Each answer is there only if it is current.
pub struct Findings<'a> {
    pub code: Option<&'a lab::Result<Code>>,
    pub ran: Option<&'a lab::Result<Ran>>,
    pub verification: Option<&'a Verification>,
    pub mesa: Option<&'a MesaVerification>,
    pub ties: Option<&'a Ties>,
}

pub fn markdown(session: &Session, findings: &Findings, url: &str) -> String {
    let mut facts = vec![format!("ir3lab {} {}", env!("CARGO_PKG_VERSION"), flags(&session.options))];
    match findings.code {
        Some(Ok(code)) => facts.extend(about_code(session, code, findings)),
        Some(Err(error)) => facts.push(error.to_string()),
        None => facts.push("The compile did not end: it was stopped, or was still going.".to_owned()),
    }
    // Indented, so that nothing from the paste can become markup.
    let text = lab::printable(&facts.join("\n"));
    let block: String = text.lines().flat_map(|line| ["    ", line, "\n"]).collect();
    format!("[Open this shader in ir3lab]({url})\n\n{block}")
}

/// The options as the command line takes them.
fn flags(options: &lab::Options) -> String {
    let mut flags = format!("--gpu {}", options.gpu);
    flags.extend(options.key.iter().map(|(name, value)| format!(" --key {name}={value}")));
    flags.extend(options.debug.iter().map(|flag| format!(" --debug {flag}")));
    flags.extend(options.skip.iter().map(|pass| format!(" --skip {pass}")));
    flags.extend(options.max_regs.map(|most| format!(" --max-regs {most}")));
    flags.extend(
        options
            .rules
            .iter()
            .flat_map(|rules| rules.lines())
            .map(|rule| format!(" --rule '{}'", rule.replace('\'', ""))),
    );
    flags.extend(
        (!options.orders.is_empty()).then_some(" (and blocks ordered by hand, which only the link holds)"),
    );
    flags + if options.effort == lab::Effort::Best { " --effort best" } else { "" }
}

fn about_code(session: &Session, code: &Code, findings: &Findings) -> Vec<String> {
    let hash = code.hash.as_ref().map(|hash| format!(", {hash}")).unwrap_or_default();
    let mut facts = vec![format!("{} shader{hash}", code.machine.stage)];
    let (source, listing) = (Text::from(session.source.clone()), &code.views.of(Form::Scheduled).text);
    let whose = match &session.run.listing {
        None if code.has_nir => "ir3lab's code",
        Some(running) if code.mesa_listing.as_ref().is_some_and(|mesa_s| mesa_s.whole() == running) => {
            "Mesa's listing"
        }
        _ => "The pasted code",
    };
    let mut said = findings.verification.map(sentences).unwrap_or_default();
    match findings.ran {
        Some(Ok(ran)) if findings.verification.is_some_and(|all| all.verdict == ran.trial.verdict) => {}
        Some(Ok(ran)) => said.push(format!("on the link's inputs: {}", ran.trial.grounds)),
        Some(Err(error)) if error.line == 0 => said.push(format!("the run fails: {}", error.cause)),
        Some(Err(error)) => said.push(format!("the run fails at line {}: {}", error.line, error.cause)),
        None => said.push("the run did not end: it was stopped, or was still going".to_owned()),
    }
    let hazards = code.findings.iter().filter(|finding| finding.is_hazard && findings.verification.is_none());
    said.extend(hazards.take(MOST_HAZARDS).map(|hazard| format!("line {}: {}", hazard.line, hazard.message)));
    let ties = findings.ties.cloned().unwrap_or_default();
    facts.extend(section(
        &format!("{whose} on {}", session.options.gpu),
        said,
        listing,
        &source,
        &ties.pasted,
    ));
    if let Some(MesaVerification { gpu, verification }) = findings.mesa {
        facts.extend(section(
            &format!("Mesa's listing on {gpu}"),
            sentences(verification),
            &source,
            &source,
            &ties.logged,
        ));
    }
    facts
}

fn sentences(verification: &Verification) -> Vec<String> {
    let verdict = match verification.verdict {
        Verdict::Match => "match",
        Verdict::Mismatch => "mismatch",
        Verdict::Hazard => "hazard",
        _ => "not compared",
    };
    let mut said = vec![format!("{verdict}: {}", verification.grounds)];
    said.extend(verification.trials.iter().find_map(|trial| trial.cause.clone()));
    for hazard in verification.hazards.iter().take(MOST_HAZARDS) {
        if !said.iter().any(|sentence| sentence.contains(&hazard.message)) {
            said.push(format!("line {}: {}", hazard.line, hazard.message));
        }
    }
    said
}

/// What is said of some code, the lines of it that this names, and the lines of the NIR that those compute.
fn section(
    title: &str,
    said: Vec<String>,
    listing: &Text,
    source: &Text,
    ties: &[workbench::TiedValue],
) -> Vec<String> {
    let lines = BTreeSet::from_iter(said.iter().flat_map(|sentence| lines_named(sentence)));
    let is_named = |name: &str| said.iter().any(|it| it.split([' ', ',', ';']).any(|word| word == name));
    let tied = ties.iter().filter(|tie| lines.contains(&tie.line) || is_named(&tie.name));
    let nir_lines = BTreeSet::from_iter(tied.map(|tie| tie.source_line));
    let quote = |text: &Text, label, line: u32| {
        let quoted = Some(text.line(line).trim()).filter(|quoted| !quoted.is_empty())?;
        Some(format!("  {label} {line:>5} | {quoted:.LONGEST_QUOTE$}"))
    };
    let quotes = lines.iter().filter_map(|&line| quote(listing, "code", line));
    let nir_quotes = nir_lines.iter().filter_map(|&line| quote(source, "NIR ", line));
    [String::new(), format!("{title}:")]
        .into_iter()
        .chain(said.iter().cloned())
        .chain(quotes)
        .chain(nir_quotes)
        .collect()
}

/// Each `line N` of a sentence.
pub fn lines_named(sentence: &str) -> impl Iterator<Item = u32> {
    sentence
        .split("line ")
        .skip(1)
        .filter_map(|rest| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok())
}
