//! Why a text is not valid inputs, in words that need no knowledge of the parser.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {message}")]
pub struct InputsError {
    pub line: u32,
    pub column: u32,
    pub message: String,
}

const NO_VALUE: &str =
    r#"a number, a list or an object belongs here; words such as "inf" and "0x1f" need quotes"#;

/// The start of each of the parser's messages about syntax, and what is said in its place.
const SYNTAX: [(&str, &str); 13] = [
    ("EOF while parsing a list", "the text ends before a list's `]`"),
    ("EOF while parsing an object", "the text ends before an object's `}`"),
    ("EOF while parsing a string", "the text ends before a closing quote"),
    ("EOF while parsing", "the text ends where a value belongs"),
    ("expected `,` or `]`", "a comma or a `]` is missing"),
    ("expected `,` or `}`", "a comma or a `}` is missing"),
    ("expected `:`", "a colon is missing after the name"),
    ("expected value", NO_VALUE),
    ("expected ident", NO_VALUE),
    ("key must be a string", "a name in double quotes belongs here"),
    ("trailing comma", "JSON allows no comma after the last entry"),
    ("trailing characters", "there is more here than belongs: check the brackets"),
    ("control character", "a closing quote is missing"),
];

/// The parser's names for kinds of values, and ours.
const TERMS: [(&str, &str); 13] = [
    ("invalid type: sequence", "this is a list"),
    ("invalid type: map", "this is an object"),
    ("invalid type: ", "this is the "),
    ("invalid value: ", "this is the "),
    ("invalid length ", "the list's length is "),
    ("unknown variant", "unknown choice"),
    ("floating point", "float"),
    (", expected ", ", but it must be "),
    ("be a sequence", "be a list"),
    ("be a map", "be an object"),
    ("be u32", "be a whole number from 0 to 4294967295"),
    ("be u16", "be a whole number from 0 to 65535"),
    ("be f32", "be a number"),
];

fn plain(cause: &str) -> String {
    if let Some((_, said)) = SYNTAX.iter().find(|(start, _)| cause.starts_with(start)) {
        return (*said).to_owned();
    }
    let said = TERMS.iter().fold(cause.to_owned(), |said, (theirs, ours)| said.replace(theirs, ours));
    match said.split_once("be struct ") {
        Some((start, _)) => format!("{start}be an object"),
        None => said,
    }
}

impl From<serde_json::Error> for InputsError {
    fn from(error: serde_json::Error) -> Self {
        let text = error.to_string();
        let cause = text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause);
        // The cause may quote a key of the input.
        let cause: String =
            cause.chars().take(300).map(|c| if c.is_control() { '\u{fffd}' } else { c }).collect();
        let (line, column) = (error.line().max(1) as u32, error.column().max(1) as u32);
        InputsError { line, column, message: plain(&cause) }
    }
}

#[cfg(test)]
mod tests {
    use crate::Inputs;

    #[test]
    fn typos_are_told_in_plain_words() {
        let typos = [
            (r#"{"push_constants": [1 2]}"#, "line 1, column 23: a comma or a `]` is missing"),
            (r#"{"push_constants": [1,]}"#, "JSON allows no comma after the last entry"),
            (r#"{"push_constants": [inf]}"#, r#"words such as "inf" and "0x1f" need quotes"#),
            (r#"{"push_constants": [1]"#, "the text ends before an object's `}`"),
            ("{buffers: []}", "a name in double quotes belongs here"),
            (r#"{"buffers": {}}"#, "this is an object, but it must be a list"),
            (r#"{"buffers": [7]}"#, "this is the integer `7`, but it must be an object"),
            (
                r#"{"workgroups": [1.5, 1, 1]}"#,
                "the float `1.5`, but it must be a whole number from 0 to 4294967295",
            ),
        ];
        for (json, end) in typos {
            let said = Inputs::from_json(json).unwrap_err().to_string();
            assert!(said.ends_with(end), "{json}: {said}");
        }
    }
}
