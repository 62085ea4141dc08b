//! Files in source languages.

use std::fs;
use std::path::Path;

use crate::ir3lab;

#[test]
fn a_file_s_name_gives_its_stage_and_its_folder_the_includes() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("includes");
    fs::create_dir_all(folder.join("lib")).unwrap();
    fs::write(
        folder.join("a.vert"),
        "\u{feff}#version 330\r\n#include \"near.h\"\r\nout float y; void main() { y = NEAR; }",
    )
    .unwrap();
    fs::write(folder.join("near.h"), "#include <far.h>\n#define NEAR FAR * GIVEN").unwrap();
    fs::write(folder.join("lib/far.h"), "#define FAR 3.0").unwrap();
    let [file, library] = ["a.vert", "lib"].map(|name| folder.join(name).to_str().unwrap().to_owned());
    let (status, printed, said) = ir3lab(&["run", &file, "-I", &library, "-D", "GIVEN=2.0"], b"");
    assert_eq!((status, printed.lines().next()), (0, Some("y: 6.0")), "{said}");
    assert!(ir3lab(&["list", &file], b"").1.contains("vertex"));
    let (status, _, said) = ir3lab(&["run", &file], b"");
    assert!(status == 1 && said.contains("line 2, column 1: in near.h, at its line 1"), "{said}");
}

#[test]
fn a_picture_has_gl_s_first_row_at_its_bottom() {
    let toy = b"void mainImage(out vec4 c, vec2 p) { c = vec4(p / iResolution.xy, iTime, 0); }";
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("toy.png");
    let (status, json, _) = ir3lab(
        &["draw", "-", "--size", "1x2", "--time", "1", "--json", "--output", file.to_str().unwrap()],
        toy,
    );
    // The base64 of 128, 64, 255, 0 and 128, 191, 255, 0.
    assert!(status == 0 && json.contains("gED/AIC//wA="), "{json}");
    let mut pixels = [0; 8];
    png::Decoder::new(std::io::Cursor::new(fs::read(file).unwrap()))
        .read_info()
        .unwrap()
        .next_frame(&mut pixels)
        .unwrap();
    assert_eq!(pixels, [128, 191, 255, 255, 128, 64, 255, 255]);
}

#[test]
fn two_sources_are_compared_by_the_names_in_them() {
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("before.frag");
    let source = |declared: &str, sum: &str| {
        format!("#version 330\n{declared} out float y; void main() {{ y = {sum}; }}")
    };
    fs::write(&file, source("uniform float a, b; in float u, v;", "a - b + u * 2.0 - v")).unwrap();
    let status = |sum| {
        ir3lab(
            &["diff", file.to_str().unwrap(), "-"],
            source("uniform float b, a; in float v, u;", sum).as_bytes(),
        )
        .0
    };
    assert_eq!([status("a - b + u * 2.0 - v"), status("b - a + u * 2.0 - v")], [0, 3]);
}
