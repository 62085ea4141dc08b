//! The listings that the page hands out.

/// Whether a line of a listing is part of what surrounds its code.
pub fn is_table(line: &str) -> bool {
    is_banner(line) || line.starts_with(['@', ';'])
}

fn is_banner(line: &str) -> bool {
    line.starts_with("Native code") || line.starts_with("SIMD")
}

/// A listing without the banner, which Mesa's assembler does not take, and without the room that it had in a log.
pub fn for_mesa(listing: &str) -> String {
    let lines = listing.lines().map(str::trim_start);
    lines.filter(|line| !line.is_empty() && !is_banner(line)).flat_map(|line| [line, "\n"]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_for_mesa_keeps_the_directives_and_drops_the_banner() {
        assert_eq!(
            for_mesa("\n\n  Native code for x:\n  SIMD0\n  @in(r0.x)\tin0\n  end\n"),
            "@in(r0.x)\tin0\nend\n"
        );
    }
}
