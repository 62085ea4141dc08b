//! Runs the passes that each file in `tests/passes` names on its ir3, and compares what they leave with the text after
//! its `---`. `BLESS=1` writes that text anew, so that a change to a pass shows as a diff.

use std::path::{Path, PathBuf};

use isa::Gpu;

use crate::ir::{Function, Phase, text};
use crate::machine_passes::{Compilation, STEPS};
use crate::pipeline::Pipeline;
use crate::target::{Target, Tuning};
use crate::{Observer, Options, Pass, Resources, State, Unobserved};

const SEPARATOR: &str = "\n---\n";

fn files(folder: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

/// The rest of the line `// NAME:`.
fn setting<'a>(input: &'a str, name: &str) -> Option<&'a str> {
    input.lines().find_map(|line| Some(line.strip_prefix(&format!("// {name}:"))?.trim()))
}

fn run(input: &str) -> Result<String, Box<dyn std::error::Error>> {
    let gpu = Gpu::by_name(setting(input, "gpu").unwrap_or("a630")).ok_or("unknown GPU")?;
    let header = format!("shader: {}\n@nop", setting(input, "stage").unwrap_or("fragment"));
    let shader = nir::parse(&header).map_err(|_| "unknown stage")?.shader;
    let beam = setting(input, "beam").unwrap_or("0").parse()?;
    let place_of = |name| STEPS.iter().position(|step| step.pass.name == name).filter(|&place| place > 0);
    let places = setting(input, "passes").ok_or("it names no passes")?.split_whitespace().map(place_of);
    let places: Vec<usize> = places.collect::<Option<_>>().ok_or("unknown pass")?;

    let options = Options::new(gpu);
    let target = Target::new(&options, shader.info.stage, Tuning { beam, speculates: true, ..Tuning::FAST });
    let resources = Resources { limit: gpu.graphics_consts, ..Resources::default() };
    let mut compilation = Compilation::new(&shader, resources, &target, None);
    compilation.func = Function { phase: STEPS[places[0] - 1].phase, ..text::parse(input)? };
    crate::validate::validate(&compilation.func, None, gpu)?;
    let mut pipeline = Pipeline { observer: &mut Unobserved { views: false }, options: &options };
    for place in places {
        compilation.run(&STEPS[place..=place], &mut pipeline)?;
    }
    Ok(match compilation.func.phase {
        Phase::Legalized => {
            isa::disassemble(&isa::encode(&compilation.code.instrs, gpu)?, gpu, isa::MesaVersion::default())
                .text
        }
        _ => text::print(&compilation.func),
    })
}

#[test]
fn passes_leave_the_expected_text() {
    let mut failures = Vec::new();
    for path in files("tests/passes") {
        let file = std::fs::read_to_string(&path).unwrap();
        let (input, expected) = file.split_once(SEPARATOR).unwrap_or((file.trim_end(), ""));
        match run(input) {
            Ok(found) if found == expected => {}
            Ok(found) if std::env::var_os("BLESS").is_some() => {
                std::fs::write(&path, [input, SEPARATOR, &found].concat()).unwrap();
            }
            Ok(found) => {
                failures.push(format!("{} now gives this; BLESS=1 takes it:\n{found}", path.display()))
            }
            Err(error) => failures.push(format!("{}: {error}", path.display())),
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// Reads back the function that each pass leaves.
struct RoundTrip {
    passes: usize,
}

impl Observer for RoundTrip {
    fn finished(&mut self, pass: &Pass, state: State) {
        let State::Ir3(crate::Ir3(func)) = state else { return };
        let printed = text::print(func);
        let read = text::parse(&printed).unwrap_or_else(|error| panic!("after {}: {error}", pass.name));
        assert_eq!(text::print(&read), printed, "after {}", pass.name);
        for (inst, copy) in func.insts().zip(read.insts()) {
            let parts = |inst: &crate::ir::Inst| {
                (
                    inst.op,
                    inst.fields,
                    inst.flags,
                    inst.dsts.clone(),
                    inst.srcs.clone(),
                    inst.address,
                    inst.effect,
                )
            };
            assert_eq!(parts(inst), parts(copy), "after {}", pass.name);
        }
        self.passes += 1;
    }
}

#[test]
fn the_text_holds_the_whole_function() {
    let mut observer = RoundTrip { passes: 0 };
    let is_lowered = |path: &PathBuf| {
        path.to_string_lossy().ends_with(".nir") && !path.to_string_lossy().contains(".source")
    };
    for path in files("../../static/examples").into_iter().filter(is_lowered) {
        let shader = nir::parse(&std::fs::read_to_string(path).unwrap()).unwrap().shader;
        for gpu in [&Gpu::A630, &Gpu::A750] {
            crate::compile(&shader, &Options::new(gpu), &mut observer).unwrap();
        }
    }
    assert!(observer.passes > 100);
}

#[test]
fn an_unreadable_line_is_named() {
    let error = text::parse("b0:\n    %1 = add.x %0, 1").unwrap_err();
    assert_eq!(error.to_string(), "line 2: cannot read `%1 = add.x %0, 1`");
}
