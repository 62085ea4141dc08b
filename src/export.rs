//! The listings that the page hands out.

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_for_mesa_keeps_the_directives_and_drops_the_banner() {
        assert_eq!(for_mesa("Native code for x:\nSIMD0\n@in(r0.x)\tin0\nend\n"), "@in(r0.x)\tin0\nend\n");
    }
}
