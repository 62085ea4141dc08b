//! `check`: the static hazard check of a listing.

use isa::check::{Declared, Severity};
use isa::{Gpu, Program};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::recognise::Paste;
use crate::{ErrorKind, Options, Result};

/// Something to say about one line of a listing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[non_exhaustive]
pub struct Finding {
    /// From 1.
    pub line: u32,
    /// The code may go wrong. Otherwise this is only a note.
    pub is_hazard: bool,
    /// The line of the other instruction, where two are involved.
    pub related_line: Option<u32>,
    /// Names the instructions and the register, and says the fix.
    pub message: String,
}

/// Checks a listing, bare instructions or the listing in a log, along every path. The findings are in the order of their lines.
pub fn check(text: &str, options: &Options) -> Result<Vec<Finding>> {
    let gpu = options.gpu()?;
    let code = Paste::read(text, ErrorKind::Source)?.code(options.shader, ErrorKind::Source)?;
    let (listing, _) = code.listing(gpu, ErrorKind::Source)?;
    let declared = Declared::new(listing.reported, options.facts()?.variant.as_ref());
    let mut found = findings(&listing.program, &listing.lines, gpu, &declared);
    found.extend(isa::check::endless_loops(&listing.program, &listing.lines, gpu).into_iter().map(public));
    found.sort_by_key(|finding| finding.line);
    Ok(found)
}

pub(crate) fn findings(program: &Program, lines: &[u32], gpu: &Gpu, declared: &Declared) -> Vec<Finding> {
    isa::check::check(program, lines, gpu, declared).into_iter().map(public).collect()
}

fn public(finding: isa::check::Finding) -> Finding {
    Finding {
        line: finding.line,
        is_hazard: finding.severity == Severity::Hazard,
        related_line: finding.related_line,
        message: finding.message,
    }
}
