//! `ir3lab diff`

use crate::ir3lab;

#[test]
fn two_sets_of_options_differ_in_code_and_cycles_but_agree() {
    let (status, report, _) =
        ir3lab(&["diff", "static/examples/gradient.nir", "--", "--debug", "fullnop"], b"");
    assert_eq!(status, 0);
    for part in ["\n+(rpt5)nop", "\nnops ", "\ncycles ", "\nmatch: the results agree"] {
        assert!(report.contains(part), "{part} in {report}");
    }
}

#[test]
fn a_miscompile_has_status_3() {
    let files = ["static/examples/vote-in-branch.nir", "static/examples/vote-in-branch.mesa.asm"];
    let (status, json, _) = ir3lab(&["diff", files[0], files[1], "--json"], b"");
    let report: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!(
        (status, &report["agreement"], &report["figures"][0]["hazards"]),
        (3, &"differ".into(), &0.into())
    );
}

#[test]
fn a_refusal_names_its_side() {
    let (status, _, message) = ir3lab(&["diff", "static/examples/gradient.nir", "-"], b"nop\nfrob\n");
    assert!(status == 1 && message.contains("line 2, column 1: in B: "), "{message}");
}
