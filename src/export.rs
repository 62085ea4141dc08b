//! The files and reports that the page hands out.

use lab::link::Session;

use crate::query::{Code, Ran};

/// Whether a line of a listing is part of what surrounds its code.
pub fn is_table(line: &str) -> bool {
    is_banner(line) || line.starts_with(['@', ';'])
}

fn is_banner(line: &str) -> bool {
    line.starts_with("Native code") || line.starts_with("SIMD")
}

/// A listing without the banner, which Mesa's assembler does not take.
pub fn for_mesa(listing: &str) -> String {
    listing.lines().filter(|line| !is_banner(line)).flat_map(|line| [line, "\n"]).collect()
}

/// The options as the command line takes them.
fn flags(options: &lab::Options) -> String {
    let mut flags = format!("--gpu {}", options.gpu);
    flags.extend(options.key.iter().map(|(name, value)| format!(" --key {name}={value}")));
    flags.extend(options.debug.iter().map(|flag| format!(" --debug {flag}")));
    flags.extend(options.skip.iter().map(|pass| format!(" --skip {pass}")));
    flags + if options.effort == lab::Effort::Best { " --effort best" } else { "" }
}

/// Markdown for an issue tracker.
pub fn bug_report(
    session: &Session,
    code: Option<&lab::Result<Code>>,
    ran: Option<&Ran>,
    url: &str,
) -> String {
    let mut facts = vec![format!("ir3lab {} {}", env!("CARGO_PKG_VERSION"), flags(&session.options))];
    facts.extend(
        session.run.listing.as_ref().map(|_| "The code was pasted or edited, not compiled here.".to_owned()),
    );
    facts.extend(
        ran.into_iter()
            .flat_map(|ran| [ran.trial.grounds.clone()].into_iter().chain(ran.trial.cause.clone())),
    );
    match code {
        Some(Err(error)) => facts.push(error.to_string()),
        Some(Ok(code)) => {
            let hazards = code.findings.iter().filter(|finding| finding.is_hazard);
            facts.extend(hazards.map(|hazard| format!("line {}: {}", hazard.line, hazard.message)));
        }
        None => {}
    }
    // Indented, so that nothing from the paste can become markup.
    let block: String =
        facts.iter().flat_map(|fact| fact.lines()).map(|line| format!("    {line}\n")).collect();
    format!("[Open this shader in ir3lab]({url})\n\n{block}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_for_mesa_keeps_the_directives_and_drops_the_banner() {
        assert_eq!(for_mesa("Native code for x:\nSIMD0\n@in(r0.x)\tin0\nend\n"), "@in(r0.x)\tin0\nend\n");
    }
}
