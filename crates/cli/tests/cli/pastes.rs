//! What people bring: dumps, odd names, and shaders that no application made.

use std::fs;
use std::path::Path;

use crate::ir3lab;

const STORE: &str = "impl main {\n32 %0 = load_const (0)\n@store_ssbo (%0, %0, %0)\n}\n";

#[test]
fn no_direction_mark_reaches_the_terminal_and_json_keeps_it() {
    let source = format!("shader: compute\nname: a\u{202e}b\u{2066}c\n{STORE}");
    let broken = format!("{source}frob \u{200f}");
    let link = ir3lab(&["link", "-"], source.as_bytes()).1;
    let cases: [(&[&str], &str); 7] = [
        (&["list", "-"], &source),
        (&["nir", "-"], &source),
        (&["compile", "-", "--emit", "json"], &source),
        (&["compile", "-"], &broken),
        (&["link", "--open", "-"], &link),
        (&["list", "no\u{202e}file"], ""),
        (&["list", "-", "extra\u{202e}"], ""),
    ];
    for (arguments, input) in cases {
        let (_, output, errors) = ir3lab(arguments, input.as_bytes());
        assert!(!(output + &errors).contains(['\u{202e}', '\u{2066}', '\u{200f}']), "{arguments:?}");
    }
    let opened: serde_json::Value = serde_json::from_str(&ir3lab(&["link", "--open", &link], b"").1).unwrap();
    assert_eq!(opened["source"], source);
}

#[cfg(unix)]
#[test]
fn a_file_s_name_cannot_forge_a_line_of_a_report() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("names");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("a\nHURT: 99"), format!("shader: compute\n{STORE}")).unwrap();
    let (_, report, _) = ir3lab(&["report", folder.to_str().unwrap(), "--", "--debug", "fullnop"], b"");
    assert!(report.contains("a\u{fffd}HURT: 99") && !report.contains("\nHURT: 99"), "{report}");
}

#[test]
fn a_shader_from_mesa_s_builder_is_the_driver_s_only_by_its_name_or_beside_others() {
    let shader =
        |name: &str, internal: bool| format!("shader: compute\nname: {name}\ninternal: {internal}\n{STORE}");
    let is_disowned =
        |paste: String| ir3lab(&["list", "-", "--all"], paste.as_bytes()).1.contains("the driver's own");
    assert!(!is_disowned(shader("r_16_4", true)));
    assert!(
        is_disowned(shader("blit fs", true)) && is_disowned(shader("decode", true) + &shader("game", false))
    );
}

#[test]
fn a_fault_of_our_own_code_is_not_blamed_on_a_listing() {
    let (status, _, message) = ir3lab(&["run", "static/examples/mandelbrot.nir", "--budget", "5"], b"");
    assert!(status == 1 && message.starts_with("error: in the compiled code"), "{message}");
}

#[test]
fn a_dump_sets_the_gpu_and_an_address_picks_the_shader() {
    let dump = b"gpu_id: 530\nSP_CS_OBJ_START: 0x8000
        :0:0000:0000[00000000x_00000000x] nop\n:0:0001:0001[03000000x_00000000x] end
        SP_CS_OBJ_START: 0x9000\n:0:0000:0000[03000000x_00000000x] end\n";
    let (_, text, notes) = ir3lab(&["disasm", "-", "--address", "0x8008"], dump);
    assert_eq!(text, "nop\nend\t; <- the address\n");
    assert!(notes.contains("from an a530") && notes.contains("instruction 1 of shader 1"), "{notes}");
    let report = ir3lab(&["check", "-"], b"1000: 0000004d 204cc00d 2009000d 4210000e 00000000 03000000").1;
    assert!(report.contains("2 | add.u r3.z, r3.y, 9"), "{report}");
    assert_eq!(ir3lab(&["check", "-"], &[0, 0, 0, 0, 0, 0, 0, 3]).1, "0 hazards, 0 notes\n");
}
