//! The lessons of the course, and `grade`.

use std::fs;
use std::path::{Path, PathBuf};

use lab::link::{self, Session};
use workbench::decisions::{self, BlockSchedule};
use workbench::exercise::{self, Exercise};

use crate::{ROOT, ir3lab};

fn lessons() -> Vec<PathBuf> {
    let files = walkdir::WalkDir::new(Path::new(ROOT).join("static/course")).sort_by_file_name().min_depth(2);
    files.into_iter().map(|entry| entry.unwrap().into_path()).collect()
}

fn name(path: &Path) -> &str {
    &path.file_stem().unwrap().to_str().unwrap()["00-".len()..]
}

fn lesson(wanted: &str) -> (PathBuf, Session) {
    let path = lessons().into_iter().find(|path| name(path) == wanted).unwrap();
    let start = exercise::start(&fs::read_to_string(&path).unwrap()).unwrap();
    (path, start)
}

fn only_block(session: &Session) -> BlockSchedule {
    let compiler = lab::Compiler::new(&session.source, &session.options).unwrap();
    decisions::records(&compiler).unwrap().blocks.into_iter().max_by_key(|block| block.length).unwrap()
}

/// As each lesson's hint says.
fn answer(name: &str, mut session: Session) -> Session {
    let edits: &[(&str, &str)] = match name {
        "first-shader" => &[("0.0, 1.0", "uv.x * uv.y, 1.0")],
        "ssa" => &[("for (uint k = 1u; k <= n; k++) sum += k;", "sum = n * (n + 1u) / 2u;")],
        "lowering" => &[("/ size", ">> (i & 7u)")],
        "selection" => &[(
            "mul.f r1.x, r0.z, r0.z\n(rpt2)nop\nabsneg.f r1.x, (neg)r1.x\n(rpt2)nop\nadd.f r1.x, r1.x, r0.w",
            "mad.f32 r1.x, (neg)r0.z, r0.z, r0.w",
        )],
        "encoding" => &[("mad.f32", "(sat)mad.f32")],
        "preamble" => &[("(data[i] * scale + offset) * gain", "data[i] * (scale * gain) + offset * gain")],
        "divergence" => &[(
            "if ((i & 4u) == 0u) x = scramble(x + 1u);\n    else x = scramble(~x);",
            "x = scramble((i & 4u) == 0u ? x + 1u : ~x);",
        )],
        "arrays" => &[("table[i & 7u];", "x << (i & 7u);")],
        "delay-slots" => &[
            ("mov.f32f32 r1.w, (1.0)\n", ""),
            ("mul.f r1.x", "mov.f32f32 r1.w, (1.0)\n(rpt1)nop\nmul.f r1.x"),
            ("add.f", "(rpt2)nop\nadd.f"),
            ("mul.f r1.z", "(rpt2)nop\nmul.f r1.z"),
        ],
        "generations" => &[
            ("mov.f32f32 r1.w, (1.0)\n", ""),
            ("(rpt2)nop\nmul.f r1.x", "mov.f32f32 r1.w, (1.0)\nnop\nmul.f r1.x"),
            ("(rpt2)", "(rpt1)"),
        ],
        "sync-flags" => &[("sqrt", "(sy)sqrt"), ("add.f", "(ss)add.f")],
        "occupancy" => &[("r23.x", "r2.x")],
        "half-precision" => &[("    vec2", "    mediump vec2"), ("    float", "    mediump float")],
        "miscompile" => &[
            ("predt\n", "br !p0.x, #done\n"),
            ("predf\nend", "done:\n(jp)end"),
            (
                "mov.u16u16 hr6.z, 0\n(rpt1)nop\nprede\nmov.u16u16 hr6.z, 1\n",
                "mov.u16u16 hr6.z, 1\n(rpt5)nop\nbany p0.y, #any\nmov.u16u16 hr6.z, 0\nany:\n",
            ),
        ],
        _ => &[],
    };
    let text = session.run.listing.as_mut().unwrap_or(&mut session.source);
    edits.iter().for_each(|(old, new)| *text = text.replace(old, new));
    match name {
        "rules" => session.options.rules = Some("iadd(iand(a, b), ior(a, b)) => iadd(a, b)".to_owned()),
        "spilling" => session.options.max_regs = Some(4),
        // The longest way to go first, which starts all chains and all loads early.
        "scheduling" | "latency-hiding" => {
            let block = only_block(&session);
            let mut order = Vec::from_iter(0..block.length);
            let movable = block.nodes.iter().take_while(|node| node.is_fixed).count()..order.len() - 1;
            order[movable].sort_by_key(|&node| std::cmp::Reverse(block.nodes[node as usize].path));
            session.options.orders.insert(block.key, order);
        }
        _ => {}
    }
    session
}

#[test]
fn no_lesson_passes_as_it_starts_and_each_passes_with_its_hint() {
    let mut broken = Vec::new();
    for path in lessons() {
        let file = fs::read_to_string(&path).unwrap();
        let (exercise, start) = (Exercise::read(&file).unwrap(), exercise::start(&file).unwrap());
        let [before, after] =
            [start.clone(), answer(name(&path), start)].map(|it| exercise.grade(&it).unwrap());
        if before.has_passed || !after.has_passed || exercise.brief().hint.is_empty() {
            broken.push(format!("{}: {before:?}, then {after:?}", name(&path)));
        }
    }
    assert_eq!((broken, lessons().len()), (vec![], 18));
}

/// The exit status, and the line for each answer.
fn grade(name: &str, answers: &[Vec<u8>]) -> (i32, Vec<String>) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("answers-{name}"));
    fs::remove_dir_all(&folder).ok();
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join(".DS_Store"), [0, 1]).unwrap();
    answers
        .iter()
        .zip('a'..)
        .for_each(|(answer, file)| fs::write(folder.join(file.to_string()), answer).unwrap());
    let (status, output, _) =
        ir3lab(&["grade", lesson(name).0.to_str().unwrap(), folder.to_str().unwrap()], b"");
    (status, output.lines().map(str::to_owned).collect())
}

fn as_link(session: &Session) -> Vec<u8> {
    format!("https://example.org/#{}\r\n", link::encode(session).unwrap()).into_bytes()
}

#[test]
fn an_answer_that_is_right_only_on_the_samples_does_not_pass() {
    let start = lesson("lowering").1;
    let right = answer("lowering", start.clone());
    let wrong = [
        "(data[i] >> (i & 7u)) + i / 64u",
        "(data[i] >> (i & 7u)) + uint(data[i] == 0u)",
        "data[i] == 0x12345u ? 0u : data[i] >> (i & 7u)",
    ];
    let wrong = wrong.map(|expression| start.source.replace("data[i] / size", expression));
    let outputs = |source: &str| lab::run(source, &start.options, &start.run).unwrap().buffers;
    assert!(wrong.iter().all(|source| outputs(source) == outputs(&start.source)));

    let as_windows_saves = format!("\u{feff}{}", right.source.replace('\n', "\r\n")).into_bytes();
    let mut answers = vec![as_link(&right), as_windows_saves, as_link(&start), b"void main() {".to_vec()];
    answers.extend(wrong.map(String::into_bytes));
    let (status, lines) = grade("lowering", &answers);
    let verdicts = Vec::from_iter(lines.iter().map(|line| line.split(": ").nth(1).unwrap_or(line)));
    let wanted = [
        "passed",
        "passed",
        "right, but short of the target",
        "wrong",
        "wrong",
        "wrong",
        "wrong",
        "2 of 7 passed",
    ];
    assert_eq!((status, verdicts), (3, wanted.to_vec()), "{lines:?}");
}

#[test]
fn a_listing_that_goes_wrong_for_one_number_does_not_pass() {
    let right = answer("occupancy", lesson("occupancy").1).run.listing.unwrap();
    let trap = "mov.u32u32 r2.y, 0x3e123456\n(rpt2)nop\ncmps.u.eq r2.y, r0.z, r2.y\n(rpt2)nop\nadd.u r1.y, r1.y, r2.y\nshl.b r2.y, r2.y, 22\n(rpt2)nop\nadd.u r1.y, r1.y, r2.y\nend";
    let (_, lines) = grade("occupancy", &[right.replace("end", trap).into_bytes(), right.into_bytes()]);
    assert!(lines[0].starts_with("a: wrong: where every input is 0x3e123456"), "{lines:?}");
    assert_eq!(lines[1], "b: passed: score 100 (16 waves, the compiler 16)");
}

#[test]
fn what_an_exercise_locks_is_not_taken_from_the_answer() {
    let mut unlocked = lesson("scheduling").1;
    unlocked.options.debug.clear();
    unlocked.exercise = None;
    let (_, lines) = grade("scheduling", &[as_link(&unlocked), b"end".to_vec()]);
    assert!(lines[0].starts_with("a: right, but short of the target"), "{lines:?}");
    assert_eq!(lines[1], "b: wrong: an answer to this exercise must be a link");
}

#[test]
fn a_fault_in_the_file_is_named_by_its_line() {
    let file = exercise::template("void main() {} // '''", "a750", 40);
    assert_eq!(exercise::start(&file).unwrap().source, "void main() {} // '''");
    let (status, _, errors) =
        ir3lab(&["grade", "-", "static"], file.replace("{ instrs", "{ slots").as_bytes());
    assert!(
        status == 1 && errors.contains("line 19") && errors.contains("unknown figure `slots`"),
        "{errors}"
    );
}

#[test]
fn rules_and_a_register_limit_travel_in_a_link() {
    let options = ["--rule", "fadd(a, a) => fmul(a, 2.0)", "--max-regs", "3"];
    let (_, link, _) = ir3lab(&[&["link", "static/examples/raymarch.nir"], &options[..]].concat(), b"");
    let options = link::decode(&link).unwrap().options;
    assert_eq!((options.rules.as_deref(), options.max_regs), (Some("fadd(a, a) => fmul(a, 2.0)"), Some(3)));
    let (status, _, errors) =
        ir3lab(&["compile", "static/examples/gradient.nir", "--rules", "-"], b"\r\nfadd(a, b) => a\r\n");
    assert!(status == 1 && errors.contains("line 2, column 1: it is wrong for a = 0.0, b = 1.0"), "{errors}");
}
