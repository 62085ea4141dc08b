use lab::Options;

use super::{refusal, run};

/// A loop whose two phis swap places, and that leaves from its middle, as `spirv-opt` would leave it:
/// `for (i = 0, a = 1, b = 2; i < words[0]; i++) (a, b) = (b + 10, a); words[0] = a;`
#[rustfmt::skip]
const INSTRUCTIONS: &[(u32, &[u32])] = &[
    (17, &[1]), (14, &[0, 1]), (15, &[5, 1, 0x6e69_616d, 0]), (16, &[1, 17, 1, 1, 1]),
    (71, &[6, 3]), (72, &[6, 0, 35, 0]), (71, &[9, 34, 0]), (71, &[9, 33, 4]),
    (19, &[2]), (33, &[3, 2]), (21, &[4, 32, 0]), (20, &[5]), (30, &[6, 4]), (32, &[7, 2, 6]), (32, &[8, 2, 4]),
    (59, &[7, 9, 2]), (43, &[4, 10, 0]), (43, &[4, 11, 1]), (43, &[4, 12, 2]), (43, &[4, 13, 10]),
    (54, &[2, 1, 0, 3]),
    (248, &[20]), (65, &[8, 21, 9, 10]), (61, &[4, 22, 21]), (249, &[30]),
    (248, &[30]), (245, &[4, 31, 10, 20, 41, 40]), (245, &[4, 32, 11, 20, 42, 40]), (245, &[4, 33, 12, 20, 32, 40]),
    (176, &[5, 34, 31, 22]), (246, &[50, 40, 0]), (250, &[34, 40, 50]),
    (248, &[40]), (128, &[4, 41, 31, 11]), (128, &[4, 42, 33, 13]), (249, &[30]),
    (248, &[50]), (62, &[21, 32]), (253, &[]), (56, &[]),
];

fn words() -> Vec<u32> {
    let body = INSTRUCTIONS
        .iter()
        .flat_map(|&(op, operands)| [&[(operands.len() as u32 + 1) << 16 | op], operands].concat());
    [0x0723_0203, 0x1_0000, 0, 60, 0].into_iter().chain(body).collect()
}

fn bytes(order: fn(u32) -> [u8; 4]) -> Vec<u8> {
    words().into_iter().flat_map(order).collect()
}

#[test]
fn every_form_of_a_module_runs_alike() {
    let shown = lab::text_of_file(&bytes(u32::to_le_bytes)).unwrap();
    let forms = [
        lab::text_of_file(&bytes(u32::to_be_bytes)).unwrap(),
        shown.replace('\n', " \r\n"),
        shown.rsplit_once(").\n").unwrap().1.to_owned(),
        format!(
            "const uint32_t code[] = {{\n{}}};",
            String::from_iter(words().iter().map(|word| format!("{word:#x}, ")))
        ),
        bytes(u32::to_le_bytes).iter().map(|byte| format!("{byte:02x} ")).collect(),
        words().iter().map(|word| format!("{word:08x}\n")).collect(),
    ];
    for text in forms {
        let report =
            run(&text, &Options::default(), r#"{"buffers": [{"kind": "ssbo", "binding": 4, "data": [3]}]}"#);
        assert_eq!(report.buffers[0].data, [22], "{text}");
    }
}

#[test]
fn its_instructions_are_shown_and_light_up_but_cannot_be_edited() {
    let shown = lab::text_of_file(&bytes(u32::to_le_bytes)).unwrap();
    let line = shown.lines().position(|line| line.trim() == "%42 = OpIAdd %4 %33 %13").unwrap() as u32 + 1;
    let listing = lab::compile(&shown, &Options::default()).unwrap().scheduled;
    assert!(listing.lines.iter().any(|it| it.source.contains(&line)));
    assert!(
        refusal(&shown.replace("OpIAdd", "OpISub"), &Options::default()).cause.contains("has been edited")
    );
}

#[test]
fn a_module_that_is_cut_off_anywhere_is_refused() {
    let whole = bytes(u32::to_le_bytes);
    for length in 4..whole.len() {
        let compiled =
            lab::text_of_file(&whole[..length]).and_then(|text| lab::compile(&text, &Options::default()));
        assert!(compiled.unwrap_err().cause.contains("SPIR-V"), "{length} bytes");
    }
}
