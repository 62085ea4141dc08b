//! Playground links: a whole [`Session`] in the fragment of a URL.
//!
//! A fragment is `v1.` and then, in URL-safe base64 without padding, a zlib stream with a preset
//! dictionary. The stream holds one line of JSON with everything but the source, and then the source.
//! Links are kept for ever, so neither the dictionary nor the meaning of a field may change: add
//! fields, or add a version.

mod one_shader;

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD};
use flate2::{Compress, Compression, Decompress, FlushCompress, FlushDecompress, Status};
use serde::{Deserialize, Serialize};

use crate::{Compiler, Error, ErrorKind, Options, Reduction, Result, RunOptions};
pub use one_shader::with_one_shader;

const PREFIX: &str = "v1.";
/// What follows the stream is ignored, so its last character need not be a clean end.
const BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::URL_SAFE, NO_PAD.with_decode_allow_trailing_bits(true));
const DICTIONARY: &[u8] = include_bytes!("dictionary-1.txt");
/// The limit of a paste.
const LARGEST_CONTENT: usize = 64 << 20;
/// An item of a list takes many times its JSON in memory.
const MOST_SETTINGS: usize = 10_000;
const CHUNK: usize = 64 << 10;

/// Everything that the playground shows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Session {
    /// NIR, a log, assembly or hex.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub source: String,
    pub options: Options,
    /// The inputs, and any code that runs in place of the compiler's.
    #[serde(skip_serializing_if = "is_default")]
    pub run: RunOptions,
    /// The options that `options` are compared with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pinned: Option<Options>,
    /// Another source, listing or log that `source` is compared with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other: Option<String>,
    /// The file of the exercise that this is an answer to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exercise: Option<String>,
    /// What is open and selected. The page chooses the keys, and ignores those that it does not know.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub view: BTreeMap<String, String>,
    /// The version of ir3lab that made the link.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub version: String,
    /// The [`fingerprint`] of the code that its compiler made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<String>,
}

fn is_default(run: &RunOptions) -> bool {
    *run == RunOptions::default()
}

/// Eight hex digits that tell one program from another: FNV-1a over its words in hex.
pub fn fingerprint(hex: &[String]) -> String {
    let bytes = hex.iter().flat_map(|word| word.bytes());
    format!(
        "{:08x}",
        bytes.fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
    )
}

/// The session with the fingerprint of its code, and with only the chosen shader if its source is a log of several.
pub fn for_sharing(session: Session) -> Session {
    let session = with_one_shader(session);
    let compiled = Compiler::for_run(&session.source, &session.options, &session.run)
        .and_then(|compiler| compiler.words());
    Session { fingerprint: compiled.ok().map(|words| fingerprint(&crate::hex(&words))), ..session }
}

/// The session of a reduced case, ready to share. `options` and `run` are those that it was reduced with.
pub fn of_reduction(reduction: &Reduction, options: &Options, run: &RunOptions) -> Session {
    for_sharing(Session {
        source: reduction.source.clone(),
        options: options.for_another_text(),
        run: RunOptions {
            inputs: reduction.inputs.clone(),
            listing: reduction.listing.clone(),
            ..run.clone()
        },
        ..Session::default()
    })
}

/// The fragment of a link, without its `#`. It records this version of ir3lab.
pub fn encode(session: &Session) -> Result<String> {
    let head =
        Session { source: String::new(), version: env!("CARGO_PKG_VERSION").to_owned(), ..session.clone() };
    let content = serde_json::to_string(&head).map_err(refusal)? + "\n" + &session.source;
    if content.len() > LARGEST_CONTENT {
        return Err(too_large());
    }
    Ok(PREFIX.to_owned() + &BASE64.encode(deflate(content.as_bytes())?))
}

/// Whether a text is a link and no more, whole or damaged. It may be quoted or wrapped.
pub fn is_link(text: &str) -> bool {
    let first_word = text.split_whitespace().next().unwrap_or_default();
    first_word.split_once('#').is_some_and(|(address, fragment)| {
        (address.is_empty() || address.contains("://")) && is_versioned(fragment)
    })
}

/// Reads a whole URL, or its fragment. Blanks that a mail program has put in are ignored, as is what comes after it.
pub fn decode(link: &str) -> Result<Session> {
    let fragment = link.split_once('#').map_or(link, |(_, fragment)| fragment);
    let fragment =
        ["%20", "%0A", "%0D", "%09"].iter().fold(fragment.to_owned(), |it, blank| it.replace(blank, ""));
    let fragment: String = fragment.split_whitespace().collect();
    let Some(encoded) = fragment.strip_prefix(PREFIX) else {
        return Err(refusal(if is_versioned(&fragment) {
            "this link was made by a newer version of ir3lab"
        } else {
            "this is not a playground link: it has no `#v1.`"
        }));
    };
    let length =
        encoded.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte)).count();
    // One character alone holds no byte.
    let whole_bytes = &encoded[..length - usize::from(length % 4 == 1)];
    let content = inflate(&BASE64.decode(whole_bytes).map_err(|_| damaged())?)?;
    let mut source = String::from_utf8(content).map_err(|_| damaged())?;
    let head_length = source.find('\n').ok_or_else(damaged)? + 1;
    if count_items(&source[..head_length]) > MOST_SETTINGS {
        return Err(refusal(format!("a link holds at most {MOST_SETTINGS} settings")));
    }
    let head = serde_json::from_str(&source[..head_length])
        .map_err(|error| refusal(format!("the link's settings are unreadable: {error}")))?;
    source.replace_range(..head_length, "");
    Ok(Session { source, ..head })
}

/// The commas outside the strings of a JSON text.
fn count_items(json: &str) -> usize {
    let (mut count, mut is_in_string) = (0, false);
    let mut bytes = json.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'"' => is_in_string = !is_in_string,
            b',' if !is_in_string => count += 1,
            _ => {}
        }
    }
    count
}

fn is_versioned(fragment: &str) -> bool {
    let number = fragment.strip_prefix('v').and_then(|rest| rest.split_once('.'));
    number.is_some_and(|(digits, _)| digits.parse::<u32>().is_ok())
}

fn deflate(content: &[u8]) -> Result<Vec<u8>> {
    let mut stream = Compress::new(Compression::best(), true);
    stream.set_dictionary(DICTIONARY).map_err(refusal)?;
    let mut packed = vec![];
    loop {
        packed.reserve(CHUNK);
        let rest = &content[stream.total_in() as usize..];
        if stream.compress_vec(rest, &mut packed, FlushCompress::Finish).map_err(refusal)?
            == Status::StreamEnd
        {
            return Ok(packed);
        }
    }
}

/// The stream's checksum catches damage, and its missing end a link that was cut off.
fn inflate(packed: &[u8]) -> Result<Vec<u8>> {
    let mut stream = Decompress::new(true);
    let mut content = vec![];
    while content.len() <= LARGEST_CONTENT {
        content.reserve_exact(CHUNK.max(content.len() / 4));
        let rest = &packed[stream.total_in() as usize..];
        match stream.decompress_vec(rest, &mut content, FlushDecompress::None) {
            Ok(Status::StreamEnd) if content.len() <= LARGEST_CONTENT => return Ok(content),
            Ok(Status::BufError) => return Err(damaged()),
            Ok(_) => {}
            Err(error) if error.needs_dictionary().is_some() => {
                stream.set_dictionary(DICTIONARY).map_err(|_| damaged())?;
            }
            Err(_) => return Err(damaged()),
        }
    }
    Err(too_large())
}

fn refusal(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Link, cause)
}

fn damaged() -> Error {
    refusal(
        "the link is cut off or damaged; chat and mail programs shorten long ones, so ask for it as a file",
    )
}

fn too_large() -> Error {
    refusal(format!("a link holds at most {} MB", LARGEST_CONTENT >> 20))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn full_session() -> Session {
        let mut options = Options { gpu: "a750".to_owned(), shader: Some(2), ..Options::default() };
        options.key.insert("ucp_enables".to_owned(), 3);
        options.debug.insert("nopreamble".to_owned());
        Session {
            source: "shader: MESA_SHADER_FRAGMENT\nname: <é>\n".to_owned(),
            options,
            run: RunOptions {
                inputs: Some("{\n}".to_owned()),
                listing: Some("end\n".to_owned()),
                ..RunOptions::default()
            },
            pinned: Some(Options::default()),
            other: None,
            exercise: None,
            view: [("selection".to_owned(), "source:2".to_owned())].into(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            fingerprint: Some(fingerprint(&["03000000_00000000".to_owned()])),
        }
    }

    #[test]
    fn a_link_of_version_1_still_opens() {
        let link = include_str!("version-1.link");
        assert_eq!(decode(link), Ok(Session { version: "0.1.0".to_owned(), ..full_session() }));
    }

    #[test]
    fn a_session_survives_its_link_even_when_that_is_wrapped() {
        let mut link = format!("https://example.org/lab/#{}", encode(&full_session()).unwrap());
        link.insert_str(72, "\n  ");
        assert_eq!(decode(&link), Ok(full_session()));
    }

    #[test]
    fn what_a_sentence_puts_around_a_link_is_ignored() {
        for length in 0..4 {
            let session = Session { source: "nop\n"[..length].to_owned(), ..full_session() };
            let link = format!("https://example.org/#{}", encode(&session).unwrap());
            for (before, after) in
                [("", "."), ("", "%20"), ("(", ")."), ("<", ">"), ("", " Thanks"), ("", " x #2")]
            {
                let quoted = format!("{before}{link}{after}");
                assert_eq!((is_link(&quoted), decode(&quoted)), (true, Ok(session.clone())), "{quoted}");
            }
        }
        assert!(!is_link("// see https://example.org/#v1.AAAA\nshader: compute") && !is_link("#version 450"));
    }

    #[test]
    fn every_cut_and_every_changed_character_is_noticed() {
        let link = encode(&full_session()).unwrap();
        for at in PREFIX.len()..link.len() {
            assert_eq!(decode(&link[..at]), Err(damaged()), "cut at {at}");
            let mut changed = link.clone();
            changed.replace_range(at..=at, if link[at..].starts_with('Q') { "g" } else { "Q" });
            assert!(decode(&changed).ok().is_none_or(|session| session == full_session()), "changed at {at}");
        }
    }

    #[test]
    fn other_versions_and_other_fragments_are_told_apart() {
        assert!(decode("#v2.AAAA").unwrap_err().cause.contains("newer version"));
        assert!(decode("https://example.org/").unwrap_err().cause.contains("not a playground link"));
    }

    #[test]
    fn endless_settings_are_refused_but_long_inputs_are_not() {
        let mut session = Session::default();
        session.run.inputs = Some(format!("\"\\{}", "0,".repeat(2 * MOST_SETTINGS)));
        assert!(decode(&encode(&session).unwrap()).is_ok());
        session.options.shapes = vec![Default::default(); MOST_SETTINGS];
        assert!(decode(&encode(&session).unwrap()).unwrap_err().cause.contains("settings"));
    }

    #[test]
    fn a_link_that_inflates_past_the_limit_is_refused() {
        let bomb = deflate(&vec![b' '; LARGEST_CONTENT + 1]).unwrap();
        assert_eq!(inflate(&bomb), Err(too_large()));
    }
}
