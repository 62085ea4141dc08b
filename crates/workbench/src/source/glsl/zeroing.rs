//! WebGL sets a local variable to 0 each time that its declaration is reached, and short shaders rely on that.
//!
//! The reader can zero a variable only once, at the start of its function, since SPIR-V does not say where it was
//! declared. So numbers, vectors and matrices get an initialiser in the text.

use crate::source::tokens::tokens;

/// `None` if no declaration lacks an initialiser. Every line stays where it was.
pub fn with_zeroed_locals(text: &str) -> Option<String> {
    let tokens = Vec::from_iter(tokens(text));
    let word = |index: usize| tokens.get(index).map_or("", |token| token.text);
    // For each open bracket, whether statements stand within it, and the type that is being declared there.
    let mut levels: Vec<(bool, Option<&str>)> = Vec::new();
    let (mut zeroed, mut copied) = (String::new(), 0);
    for (index, token) in tokens.iter().enumerate() {
        let [second_before, before] = [2, 1].map(|back| word(index.wrapping_sub(back)));
        let is_in_function = levels.last().is_some_and(|level| level.0);
        match (token.text, levels.last_mut()) {
            ("{", _) => {
                let is_struct = before == "struct" || second_before == "struct";
                levels.push((!is_struct && (is_in_function || before == ")"), None));
            }
            ("(" | "[", _) => levels.push((is_in_function && before == "for", None)),
            ("}" | ")" | "]", _) => drop(levels.pop()),
            (";", Some((_, declared))) => *declared = None,
            (ty, Some((true, declared))) if is_numeric_type(ty) && is_name(word(index + 1)) => {
                *declared = Some(ty)
            }
            (_, Some((_, Some(ty))))
                if (before == *ty || before == ",") && matches!(word(index + 1), "," | ";") =>
            {
                zeroed.extend([&text[copied..token.end], "=", ty, "(0)"]);
                copied = token.end;
            }
            _ => {}
        }
    }
    (copied > 0).then(|| zeroed + &text[copied..])
}

fn is_numeric_type(word: &str) -> bool {
    let family = word.trim_end_matches(['2', '3', '4', 'x']);
    matches!(word, "float" | "int" | "uint" | "bool")
        || family != word && matches!(family, "vec" | "ivec" | "uvec" | "bvec" | "mat")
}

fn is_name(word: &str) -> bool {
    word.starts_with(|c: char| c.is_alphabetic() || c == '_')
}
