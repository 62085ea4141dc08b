//! File tests: each file in `tests/passes` names some passes, and has NIR from before and after them.
//!
//! `BLESS=1` writes the text after `// expect:` again. It cannot bless a change of meaning: the passes must also keep
//! the shader valid, and keep what it stores.

use ir3lab_nir::passes::*;

use crate::*;

const RUN: &str = "// run:";
const EXPECT: &str = "// expect:\n";

fn run_pass(name: &str, shader: &mut Shader) {
    if name == "divergence" {
        return analyze_divergence(shader);
    }
    match name {
        "combine" => combine_accesses(shader),
        "forward" => forward_memory(shader),
        "ranges" => fold_ranges(shader),
        _ => run_function_pass(name, shader.entry_mut()),
    };
}

fn run_function_pass(name: &str, func: &mut Function) -> bool {
    match name {
        "conditions" => propagate_conditions(func),
        "conversions" => expand_conversions(func),
        "copies" => copy_propagate(func),
        "cse" => eliminate_common_subexpressions(func),
        "dead-code" => remove_dead_code(func),
        "dead-flow" => remove_dead_control_flow(func),
        "expand" => expand_alu(func),
        "flatten" => flatten_ifs(func, 2),
        "ifs" => simplify_ifs(func),
        "int64" => lower_int64(func),
        "invariants" => hoist_invariants(func),
        "lcssa" => convert_to_lcssa(func),
        "narrow-division" => divide_narrow_as_floats(func),
        "optimize" => optimize(func),
        "peel" => peel_loops(func),
        "promote" => promote_registers(func),
        "scalarize" => scalarize_alu(func) | scalarize_phis(func),
        "shrink" => shrink_loads(func),
        "unroll" => unroll_loops(func),
        "widen" => widen_loops(func),
        _ => panic!("there is no pass `{name}`"),
    }
}

/// SSBO 0 after a run that finds small numbers there.
fn stored(shader: &Shader) -> Vec<u32> {
    let inputs = r#"{"buffers": [{"kind": "ssbo", "data": [7, 3, 0, 1, 12, 5, 2, 9]}]}"#;
    let inputs = Inputs::from_json(inputs).unwrap();
    let result = interpret(shader, &inputs, &Driver::new(shader.info.stage), &RunOptions::default());
    result.unwrap().buffers.remove(0).data
}

/// The function's body, without the comments on blocks.
fn body(shader: &Shader) -> String {
    let text = print(shader).text;
    let lines = text.lines().skip_while(|line| !line.starts_with("impl "));
    let lines = lines.map(|line| line.split("// preds").next().unwrap().split("// succs").next().unwrap());
    lines.map(str::trim_end).filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]).collect()
}

#[test]
fn passes_give_the_expected_text_and_keep_the_meaning() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/passes");
    for path in std::fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()) {
        let file = std::fs::read_to_string(&path).unwrap();
        let (input, expected) = file.split_once(EXPECT).unwrap_or((&file, ""));
        let passes = input.lines().find_map(|line| line.strip_prefix(RUN)).expect("a line names the passes");
        let mut shader = parsed(input);
        let before = stored(&shader);
        for pass in passes.split_whitespace() {
            run_pass(pass, &mut shader);
            assert_eq!(validate(&shader), Ok(()), "{path:?}, after {pass}");
            assert_eq!(stored(&shader), before, "{path:?}, after {pass}");
        }
        let got = body(&shader);
        if std::env::var_os("BLESS").is_some() {
            std::fs::write(&path, [input, EXPECT, &got].concat()).unwrap();
        } else {
            assert!(got == expected, "{path:?} gives the text below; BLESS=1 accepts it\n{got}");
        }
    }
}
