//! Text on its way in from files, and on its way out to terminals.

/// Reads a file as editors and shells save it: UTF-8 or UTF-16, with or without a byte order mark, with any
/// line ending. Bytes that are no text become U+FFFD, and non-breaking spaces become spaces.
pub fn decode_text(bytes: &[u8]) -> String {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    let text = match bytes {
        [0xff, 0xfe, ..] | [1..0x80, 0, 1..0x80, 0, ..] => utf16(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..0x80, 0, 1..0x80, ..] => utf16(u16::from_be_bytes),
        _ => String::from_utf8_lossy(bytes).into_owned(),
    };
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " ")
}

/// The text with each control character but tab and newline replaced, so that it cannot steer a terminal. So are the
/// marks that reorder or break a line.
pub fn printable(text: &str) -> String {
    text.replace(is_unprintable, "\u{fffd}")
}

pub fn is_unprintable(c: char) -> bool {
    let is_direction_mark =
        matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let is_line_break = matches!(c, '\u{2028}' | '\u{2029}');
    c.is_control() && c != '\n' && c != '\t' || is_direction_mark || is_line_break
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_saved_form_gives_the_same_text() {
        let saved = "nop\u{a0}; é\r\nend\r\n";
        let marked = format!("\u{feff}{saved}");
        let forms = [
            saved.as_bytes().to_vec(),
            marked.as_bytes().to_vec(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            saved.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        ];
        for bytes in forms {
            assert_eq!(decode_text(&bytes), "nop ; é\nend\n");
        }
    }
}
