//! What bad text is told.

use crate::*;

fn messages(text: &str) -> Vec<String> {
    parse(text).unwrap_err().iter().map(Diagnostic::to_string).collect()
}

#[track_caller]
fn check(text: &str, expected: &str) {
    assert_eq!(messages(text), lines(expected));
}

#[test]
fn each_bad_line_is_reported_once() {
    check(
        "32x2 %a = undefined\n16 %h = undefined\n32 %b = fadd %a.z, %a.x\n32 %c = fadd %b, %h\n32 %d = fneg %e\n32 %b = fneg %d",
        "line 3, column 17: `z` does not name components of a value that has 2
         line 4, column 9: source 2 of `fadd` has 16 bits, but needs 32
         line 5, column 14: `%e` is not defined before this use
         line 6, column 4: `%b` is already defined on line 3",
    );
}

#[test]
fn control_flow_is_checked() {
    check(
        "1 %c = undefined\nif %c {\n32 %a = undefined\n}\n32 %p = phi b1: %a\n32 %b = fneg %a\nbreak",
        "line 5, column 9: this phi needs one source for each predecessor (b1, b2)
         line 6, column 9: the `undefined` of line 3 is not computed on every path to this use
         line 7, column 1: `break` is not inside a loop",
    );
    check(
        "impl main {\nloop {\n32 %a = undefined",
        "line 2, column 1: the text ends before this is closed with `}`",
    );
}

#[test]
fn limits_are_refused_by_name() {
    let many: String = (0..=limits::INSTRUCTIONS).map(|i| format!("1 %{i} = undef\n")).collect();
    for (text, limit) in [
        (many, "200000 instructions"),
        ("impl main {\n".to_owned() + &"loop {\n".repeat(100_000), "limit of 256"),
        ("shader: compute\nworkgroup_size: 65536, 65536, 2\n@nop".into(), "workgroup size"),
        ("shader: compute\nworkgroup_size: 8, 0\n@nop".into(), "at least one"),
        ("shader: compute\nscratch: 4000000000\n@nop".into(), "scratch size"),
        ("decl_var vec4[65536][65536] a\n@nop".into(), "16777216 scalars"),
        ("struct S { S inner; }\ndecl_var S s\n@nop".into(), "contains itself"),
        (" ".repeat(limits::PASTE_BYTES + 1), "64 MB"),
    ] {
        assert!(messages(&text)[0].contains(limit), "{:?}", messages(&text));
    }
}

#[test]
fn a_text_cut_anywhere_never_panics() {
    let text = examples().remove(3).1;
    let refused = text.char_indices().step_by(7).filter(|&(end, _)| parse(&text[..end]).is_err()).count();
    assert!(refused + 1 >= text.len() / 7);
}

#[test]
fn goto_is_refused_once() {
    let errors = messages("impl main {\nblock b0:\ngoto b1\nblock b1:\ngoto b0\n}");
    assert!(matches!(&errors[..], [only] if only.starts_with("line 3, column 1: `goto` is not supported")));
}

#[test]
fn a_register_needs_a_name() {
    check(
        "decl_reg 32\n32 %1 = mystery (1)",
        "line 1, column 12: expected a register's name, such as `r0`, but the line ends",
    );
}

#[test]
fn nothing_after_a_word_of_control_flow_is_dropped() {
    let start = "1 %c = undefined\n";
    for (text, place) in [
        ("if %c {\n} else if %c {\n}", "line 3, column 8"),
        ("loop {\nbreak if %c\n}", "line 3, column 7"),
        ("if %c { halt\n}", "line 2, column 9"),
    ] {
        let message = messages(&[start, text].concat()).remove(0);
        assert!(message.starts_with(&format!("{place}: expected the end of the line")), "{message}");
    }
}

#[test]
fn a_spare_brace_does_not_end_a_shader() {
    let shaders = paste::split("shader: compute\n32 %a = undefined\n}\n32 %b = fneg %a\n").unwrap().shaders;
    let errors = shaders[0].best_dump().parse().unwrap_err();
    assert_eq!(errors[0].to_string(), "line 3, column 1: there is no `if` or loop for this to close");
}

#[test]
fn an_index_without_its_comma_is_not_taken_for_a_flag() {
    let text = "32 %z = undefined\n32 %s = @load_input (%z) (io location=VERT_ATTRIB_GENERIC0 component=2)";
    assert!(messages(text)[0].starts_with("line 2"));
}

#[test]
fn punctuation_is_no_type_and_no_name() {
    for (declaration, word) in [("(a", "(a"), ("vec4\u{b}=", "="), ("vec4\u{b}//a", "//a")] {
        let message = messages(&format!("decl_var {declaration}\n32 %1 = undefined")).remove(0);
        assert!(message.ends_with(&format!("expected a type and a name, but found `{word}`")), "{message}");
    }
}
