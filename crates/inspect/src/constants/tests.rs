use super::*;

/// The text after what stands between `«` and `»` has been each of `states` in turn.
fn typed(text: &str, states: &[&str]) -> String {
    let (head, rest) = text.split_once('«').unwrap();
    let (old, tail) = rest.split_once('»').unwrap();
    let (mut text, mut span, mut typing) =
        ([head, old, tail].concat(), head.len()..head.len() + old.len(), None);
    let number = head.matches('\n').count() as u32 + 1;
    for state in states {
        let line = |text: &str, number: u32| text.lines().nth(number as usize - 1).map(str::to_owned);
        let before = line(&text, number).unwrap();
        text.replace_range(span.clone(), state);
        span.end = span.start + state.len();
        let followed = follow_edit(number, &before, |number| line(&text, number), typing.take());
        let Some((rewrites, next)) = followed else { continue };
        typing = Some(next);
        for Rewrite { line, span: within, text: new } in rewrites.into_iter().rev() {
            let start: usize = text.split_inclusive('\n').take(line as usize - 1).map(str::len).sum();
            text.replace_range(start + within.start..start + within.end, &new);
            if start + within.end <= span.start {
                span = span.start + new.len() - within.len()..span.end + new.len() - within.len();
            }
        }
    }
    text
}

fn check(text: &str, states: &[&str], expected: &str) {
    assert_eq!(typed(text, states), expected);
}

#[test]
fn any_number_of_a_constant_rewrites_the_others() {
    let text = |exact, readable, used, bits| {
        format!(
            "32 %1 = load_const ({exact} = {readable})\n32 %2 = fmul %1 ({used}), %12 (7.0)\n32x2 %3 = vec2 %1 ({bits}), %2"
        )
    };
    check(
        &text("0x40333333", "«2.800000»", "2.800000", "0x40333333"),
        &["1"],
        &text("0x3f800000", "1", "1.000000", "0x3f800000"),
    );
    check(
        &text("0x40333333", "2.800000", "«2.800000»", "0x40333333"),
        &["1e-7"],
        &text("0x33d6bf95", "1e-7", "1e-7", "0x33d6bf95"),
    );
    check(
        &text("0x40333333", "2.800000", "2.800000", "«0x40333333»"),
        &["2"],
        &text("0x40000000", "2.000000", "2.000000", "2"),
    );
    check(
        &text("«0x40333333»", "2.800000", "2.800000", "0x40333333"),
        &["0x0"],
        &text("0x0", "0.000000", "0.000000", "0x0"),
    );
}

#[test]
fn every_size_and_every_era_is_followed() {
    let cases = [
        ("16 %1 = load_const (0x3c00 = «1.000000»)", "-2", "16 %1 = load_const (0xc000 = -2)"),
        (
            "64 %1 = load_const (0x0000000000000000 = «0.000000»)",
            "0.1",
            "64 %1 = load_const (0x3fb999999999999a = 0.1)",
        ),
        (
            "64 %1 = load_const (0x0000000000000040 = «64»)",
            "-1",
            "64 %1 = load_const (0xffffffffffffffff = -1)",
        ),
        ("8 %1 = load_const (0x40 = «64»)", "200", "8 %1 = load_const (0xc8 = 200)"),
        ("1 %1 = load_const (true)\nif %1 («true») {", "false", "1 %1 = load_const (false)\nif %1 (false) {"),
        (
            "32 %1 = load_const (0xffffffff = -nan = «-1» = 4294967295)",
            "-2",
            "32 %1 = load_const (0xfffffffe = nan = -2 = 4294967294)",
        ),
        (
            "vec1 32 con ssa_1 = load_const (0x00000004 = «0.000000»)",
            "5",
            "vec1 32 con ssa_1 = load_const (0x00000005 = 5)",
        ),
        (
            "\tvec2 32 ssa_1 = load_const (0x3f800000 /* 1.000000 */, 0x00000000 /* «0.000000» */)",
            "2",
            "\tvec2 32 ssa_1 = load_const (0x3f800000 /* 1.000000 */, 0x40000000 /* 2 */)",
        ),
        (
            "MESA: info: é 32x2 %1 = load_const (0x00000001, 0x00000010) = (1, 16)\nMESA: info: 32 %2 = mov %1 (0x1, «0x10»).y",
            "17",
            "MESA: info: é 32x2 %1 = load_const (0x00000001, 0x00000011) = (1, 17)\nMESA: info: 32 %2 = mov %1 (0x1, 17).y",
        ),
    ];
    for (text, state, expected) in cases {
        check(text, &[state], expected);
    }
}

#[test]
fn half_typed_text_leaves_the_constant_and_its_type_as_they_were() {
    let float = "32 %1 = load_const (0x3f000000 = «0.500000»)";
    check(float, &["0.5", "0.", "0", ""], "32 %1 = load_const (0x3f000000 = )");
    check(float, &["0.", "0", "", "-", "-3"], "32 %1 = load_const (0xc0400000 = -3)");
    check(float, &["1", "1e"], "32 %1 = load_const (0x3f000000 = 1e)");
    check("32 %1 = load_const (0x00000040 = «64»)", &["6.", "6"], "32 %1 = load_const (0x00000006 = 6)");
    check("8 %1 = load_const (0x40 = «64»)", &["30", "300"], "8 %1 = load_const (0x40 = 300)");
}

#[test]
fn other_functions_and_other_edits_are_left_alone() {
    let function =
        |bits, used| format!("impl main {{\n32 %1 = load_const ({bits})\n32 %2 = iadd %0, %1 ({used})\n}}\n");
    let others = function("0x00000001", "0x1");
    let log = |middle: String| [&*others, &middle, &others].concat();
    check(&log(function("0x00000001", "«0x1»")), &["3"], &log(function("0x00000003", "3")));
    let renamed = "32 %1 = load_const (0x1)\n32 %2 = load_const (0x2)\n32 %3 = ineg «%1» (0x1)";
    check(renamed, &["%2"], &renamed.replace("«%1»", "%2"));
    let role = "32 %1 = load_const (0x1)\nvec4 32 %2 = tex %1 («lod»)";
    check(role, &["bias"], &role.replace("«lod»", "bias"));
}
