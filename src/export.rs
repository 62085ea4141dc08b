//! The files and reports that the page hands out.

use lab::link::Session;

use crate::query::{Code, Ran};

/// The words as the GPU fetches them.
pub fn binary(hex: &[String]) -> Vec<u8> {
    hex.iter()
        .filter_map(|word| u64::from_str_radix(&word.replace('_', ""), 16).ok())
        .flat_map(u64::to_le_bytes)
        .collect()
}

/// A listing without the banner, which Mesa's assembler does not take.
pub fn for_mesa(listing: &str) -> String {
    let is_banner = |line: &&str| line.starts_with("Native code") || line.starts_with("SIMD");
    listing.lines().filter(|line| !is_banner(line)).flat_map(|line| [line, "\n"]).collect()
}

/// Markdown for an issue tracker.
pub fn bug_report(
    session: &Session,
    code: Option<&lab::Result<Code>>,
    ran: Option<&Ran>,
    url: &str,
) -> String {
    let options = &session.options;
    let mut facts = vec![format!("ir3lab {}, --gpu {}", env!("CARGO_PKG_VERSION"), options.gpu)];
    facts[0].extend(options.key.iter().map(|(name, value)| format!(" --key {name}={value}")));
    facts[0].extend(options.debug.iter().map(|flag| format!(" --debug {flag}")));
    facts.extend(
        session.run.listing.as_ref().map(|_| "The code was pasted or edited, not compiled here.".to_owned()),
    );
    facts.extend(ran.map(|ran| ran.trial.grounds.clone()));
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
    fn the_binary_is_little_endian() {
        assert_eq!(binary(&["03000000_00000102".to_owned()]), [2, 1, 0, 0, 0, 0, 0, 3]);
    }

    #[test]
    fn text_for_mesa_keeps_the_directives_and_drops_the_banner() {
        assert_eq!(for_mesa("Native code for x:\nSIMD0\n@in(r0.x)\tin0\nend\n"), "@in(r0.x)\tin0\nend\n");
    }
}
