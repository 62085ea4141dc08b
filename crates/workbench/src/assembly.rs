//! `asm` and `disasm`: between assembly text and words.

use isa::HexWord;

use crate::recognise::{Language, Paste, text_of_file};
use crate::{ErrorKind, Options, Result};

/// The words of a listing, of bare instructions, or of the listing in a log.
pub fn assemble(text: &str, options: &Options) -> Result<Vec<u64>> {
    let code = Paste::read(text, ErrorKind::Source)?.code(options.shader, ErrorKind::Source)?;
    code.words(options.gpu()?, ErrorKind::Source)
}

/// The assembly text of words in hex, of a raw binary, or of a shader in a dump.
pub fn disassemble(input: &[u8], options: &Options) -> Result<String> {
    let (gpu, text) = (options.gpu()?, text_of_file(input)?);
    let paste = Paste::read(&text, ErrorKind::Source)?;
    let mut code = paste.code(options.shader, ErrorKind::Source)?;
    if paste.language == Language::Unknown {
        code.language = Language::Words;
    }
    let traced = code.traced_words();
    let words = if traced.is_empty() { code.words(gpu, ErrorKind::Source)? } else { traced };
    Ok(isa::disassemble(&words, gpu, options.mesa_version()).text)
}

/// The text that the lines of a paste's code count in. Assembly keeps its lines, and words are disassembled.
pub fn listing_text(text: &str, options: &Options) -> Result<String> {
    let code = Paste::read(text, ErrorKind::Source)?.code(options.shader, ErrorKind::Source)?;
    match code.language {
        Language::Words => Ok(code.listing(options.gpu()?, ErrorKind::Source)?.1),
        _ => Ok(code.placed()),
    }
}

/// One `hhhhhhhh_llllllll` for each word.
pub fn hex(words: &[u64]) -> Vec<String> {
    words.iter().map(|&word| HexWord(word).to_string()).collect()
}

/// Words in [`hex`] as the GPU fetches them.
pub fn binary(hex: &[String]) -> Vec<u8> {
    let words = isa::parse_words(&hex.join("\n")).unwrap_or_default();
    words.words.into_iter().flat_map(u64::to_le_bytes).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hex_and_binary_give_the_same_text() {
        let options = Options::default();
        let words = assemble("top: (rpt2)nop\njump #top", &options).unwrap();
        let binary = binary(&hex(&words));
        assert_eq!(binary[..8], [0, 0, 0, 0, 0, 2, 0, 0]);
        for input in [hex(&words).join("\r\n").as_bytes(), &binary] {
            assert_eq!(disassemble(input, &options).unwrap(), "l0:\n(rpt2)nop\njump #l0\n");
        }
    }

    #[test]
    fn code_and_words_can_come_straight_from_a_log() {
        let options = Options::default();
        let logged = |text: &str| format!("```\n> MESA: info: \x1b[1m{text}\x1b[0m\n```");
        assert_eq!(assemble(&logged("end"), &options), assemble("end", &options));
        assert_eq!(disassemble(logged("03000000_00000000").as_bytes(), &options).unwrap(), "end\n");
        assert_eq!(assemble(&logged("edn"), &options).unwrap_err().line, 2);
    }

    #[test]
    fn a_short_word_and_a_cut_binary_are_refused() {
        let refusal = |input: &[u8]| disassemble(input, &Options::default()).unwrap_err();
        assert_eq!(refusal(b"03000000_00000000\n0300_0000\n").line, 2);
        assert!(refusal(&[0, 0, 0, 0, 3]).cause.contains("5 bytes"));
    }
}
