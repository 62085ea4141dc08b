//! Says what a paste is, when it is not NIR.

use super::statement::defines_value;
use crate::diagnostic::quote;
use crate::{Diagnostic, Origin};

const FROM_SOURCE: &str =
    "Run a program that uses it under Mesa with IR3_SHADER_DEBUG=disasm (or TU_DEBUG=nir), and paste the log";
const FROM_LOG: &str = "Paste the NIR that comes before it in the log, from `shader: MESA_SHADER_` on";

/// How many `: ` are tried as the start of a single instruction in a message.
const MOST_COLONS: usize = 1000;

/// Text that gives a language away, its name, and what to do.
const LANGUAGES: &[(&[&str], &str, &str)] = &[
    (&["\x03\x02#\x07", "\x07#\x02\x03", "OpCapability", "OpEntryPoint", "; SPIR-V"], "SPIR-V", FROM_SOURCE),
    (&["#version", "void main", "gl_FragColor =", "gl_Position ="], "GLSL", FROM_SOURCE),
    (&["SV_Target", "SV_Position", "[numthreads"], "HLSL", FROM_SOURCE),
    (&["@fragment", "@vertex", "@compute"], "WGSL", FROM_SOURCE),
    (&["DCL IN[", "DCL OUT["], "TGSI", FROM_SOURCE),
    (&["_meta:"], "the debug IR of Mesa's back end", FROM_LOG),
    (&["Native code for", "(ss)", "(sy)", "(rpt", "mov.u32u32", "mov.f32f32"], "assembly", FROM_LOG),
];

pub fn explain(paste: &str) -> Diagnostic {
    let at = |offset: usize| {
        let before = &paste[..offset];
        let column = before.rsplit('\n').next().map_or(0, |line| line.chars().count());
        Origin::at(before.matches('\n').count() as u32 + 1, column as u32 + 1)
    };
    for (clues, language, advice) in LANGUAGES {
        if let Some(offset) = clues.iter().find_map(|clue| paste.find(clue)) {
            return Diagnostic::new(at(offset), format!("this is {language}, not NIR. {advice}"));
        }
    }
    let after_colon = |(offset, _): (usize, &str)| {
        let rest = paste[offset + 2..].chars().take(200).take_while(|&c| c != '\n').collect::<String>();
        let operation = rest.split_once('=').filter(|_| defines_value(rest.trim_start()))?.1;
        Some((offset + 2, quote(operation.split_whitespace().find(|&word| word != "intrinsic")?)))
    };
    match paste.match_indices(": ").take(MOST_COLONS).find_map(after_colon) {
        Some((offset, operation)) => {
            let message = format!(
                "this is a single instruction, {operation}, but a whole shader is needed. {FROM_LOG}"
            );
            Diagnostic::new(at(offset), message)
        }
        None => Diagnostic::new(
            at(0),
            "no NIR was found: a shader starts with `shader: MESA_SHADER_` or with `impl main {`",
        ),
    }
}
