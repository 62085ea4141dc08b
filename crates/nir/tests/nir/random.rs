//! Random programs with divergent control flow keep their results through every pass and both views.

use std::fmt::Write;

use ir3lab_nir::passes::*;

use crate::*;

const PROGRAMS: u64 = 300;
const LANES: usize = 8;
const REGISTERS: u64 = 4;

/// Writes a program on registers in the old syntax, which needs no phis.
struct Generator {
    state: u64,
    text: String,
    names: u32,
}

impl Generator {
    fn below(&mut self, limit: u64) -> u64 {
        self.state =
            self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) % limit
    }

    fn pick(&mut self, words: &[&'static str]) -> &'static str {
        words[self.below(words.len() as u64) as usize]
    }

    fn line(&mut self, line: String) {
        writeln!(self.text, "{line}").unwrap();
    }

    fn name(&mut self) -> u32 {
        self.names += 1;
        self.names
    }

    fn operand(&mut self) -> String {
        match self.below(4) {
            0 => format!("%k{}", self.below(4)),
            _ => format!("r{}.{}", self.below(REGISTERS), self.pick(&["x", "y"])),
        }
    }

    fn open_if(&mut self) {
        let (name, op, a, b) =
            (self.name(), self.pick(&["ult", "ieq", "ine", "ige"]), self.operand(), self.operand());
        self.line(format!("1 %{name} = {op} {a}, {b}\nif %{name} {{"));
    }

    fn list(&mut self, depth: u32, in_loop: bool) {
        for _ in 0..self.below(5) {
            match self.below(if depth < 4 { 9 } else { 5 }) {
                0..4 => {
                    let op =
                        self.pick(&["iadd", "isub", "imul", "ixor", "umin", "ushr", "iand", "umul_high"]);
                    let (register, mask, a, b) =
                        (self.below(REGISTERS), self.pick(&[".x", ".y", ""]), self.operand(), self.operand());
                    self.line(format!("r{register}{mask} = {op} {a}, {b}"));
                }
                4 => self.store(),
                5..8 => {
                    self.open_if();
                    self.arm(depth, in_loop);
                    self.line("} else {".into());
                    self.arm(depth, in_loop);
                    self.line("}".into());
                }
                _ => self.counted_loop(depth),
            }
        }
    }

    fn arm(&mut self, depth: u32, in_loop: bool) {
        self.list(depth + 1, in_loop);
        match self.below(16) {
            0 => self.line("return".into()),
            1 | 2 if in_loop => self.line("break".into()),
            3 if in_loop => self.line("continue".into()),
            _ => {}
        }
    }

    fn counted_loop(&mut self, depth: u32) {
        let (name, trips) = (100 + self.name(), self.below(4));
        self.line(format!(
            "decl_reg 32 r{name}\nr{name} = mov %k0\nloop {{\n1 %done{name} = uge r{name}, %k{trips}"
        ));
        self.line(format!(
            "if %done{name} {{\nbreak\n}}\nr{name} = iadd r{name}, %k1\nr0.x = iadd r0.x, r{name}"
        ));
        self.arm(depth, true);
        self.line("}".into());
    }

    /// Mixes a register into the invocation's word of the result.
    fn store(&mut self) {
        let (name, value) = (self.name(), self.operand());
        self.line(format!(
            "32 %old{name} = @load_ssbo (%k0, %at)\n32 %new{name} = imad %old{name}, %k3, {value}"
        ));
        self.line(format!("@store_ssbo (%new{name}, %k0, %at)"));
    }
}

fn program(seed: u64) -> String {
    let mut generator = Generator {
        state: seed,
        text: format!("shader: compute\nworkgroup_size: {LANES}\nimpl main {{\n"),
        names: 0,
    };
    (0..4).for_each(|k| generator.line(format!("32 %k{k} = load_const ({k})")));
    generator.line("32x3 %id = @load_local_invocation_id\n32 %at = ishl %id.x, %k2".into());
    for register in 0..REGISTERS {
        let start = generator.pick(&["%id.x", "%k1", "%k2"]);
        generator.line(format!("decl_reg 32x2 r{register}\nr{register} = vec2 {start}, %k3"));
    }
    (0..3).for_each(|_| generator.list(0, false));
    (0..4).for_each(|_| generator.store());
    generator.text + "}\n"
}

fn result(shader: &Shader) -> Vec<u32> {
    validate(shader).unwrap_or_else(|errors| panic!("{}\n{}", errors[0], print(shader).text));
    let inputs =
        Inputs::from_json(&format!(r#"{{"buffers": [{{"kind": "ssbo", "data": {:?}}}]}}"#, [1; LANES]))
            .unwrap();
    interpret(shader, &inputs, &Driver::new(Stage::Compute), &RunOptions::default())
        .unwrap()
        .buffers
        .remove(0)
        .data
}

type Pass = fn(&mut Function) -> bool;

const PASSES: [Pass; 21] = [
    copy_propagate,
    remove_dead_code,
    remove_dead_control_flow,
    remove_trivial_phis,
    eliminate_common_subexpressions,
    scalarize_alu,
    scalarize_phis,
    expand_alu,
    convert_to_lcssa,
    unroll_loops,
    optimize,
    propagate_conditions,
    hoist_invariants,
    peel_loops,
    |func| optimize(func) | peel_loops(func),
    |func| optimize(func) | simplify_ifs(func),
    |func| optimize(func) | rotate_loops(func),
    |func| hoist_common_subexpressions(func, Node::first_block(&func.body)),
    |func| flatten_ifs(func, 6),
    |func| optimize(func) | unroll_loops(func),
    |func| optimize(func) | widen_loops(func),
];

#[test]
fn passes_in_any_order_keep_the_result() {
    for seed in 0..PROGRAMS {
        let mut shader = parsed(&program(seed));
        let expected = result(&shader);
        assert!(promote_registers(shader.entry_mut()));
        let mut order = Generator { state: !seed, text: String::new(), names: 0 };
        for _ in 0..8 {
            let pass = order.below(PASSES.len() as u64) as usize;
            PASSES[pass](shader.entry_mut());
            assert_eq!(result(&shader), expected, "seed {seed}, pass {pass}");
        }
        for text in [print(&shader).text, print_legacy(&shader).text] {
            assert_eq!(result(&parsed(&text)), expected, "seed {seed}\n{text}");
        }
        let mut shader = parsed(&print(&shader).text);
        prepare(&mut shader, &Target::default()).unwrap();
        assert_eq!(result(&shader), expected, "seed {seed}, prepared");
    }
}

#[test]
fn the_legacy_view_of_registers_keeps_the_result() {
    for seed in 0..PROGRAMS {
        let shader = parsed(&program(seed));
        assert_eq!(result(&parsed(&print_legacy(&shader).text)), result(&shader), "seed {seed}");
    }
}

/// Each value that the analysis calls uniform is replaced by that of the first active lane.
#[test]
fn uniform_values_are_the_same_in_all_active_lanes() {
    for seed in 0..PROGRAMS {
        let mut shader = parsed(&program(seed));
        let expected = result(&shader);
        promote_registers(shader.entry_mut());
        optimize(shader.entry_mut());
        analyze_divergence(&mut shader);
        shader.entry_mut().rewrite(|b, value| {
            let def = b[value].def;
            if b[value].as_alu().is_none() || def.divergent {
                return Rewrite::Keep;
            }
            let own = b.insert(b[value].kind.clone(), def);
            Rewrite::Replace(b.load(IntrinsicOp::ReadFirstInvocation, &[own], def))
        });
        assert_eq!(result(&shader), expected, "seed {seed}");
    }
}

/// Straight runs of loads and stores that lie close together, some out of range, in three kinds of memory.
fn memory_program(seed: u64) -> String {
    let mut generator = Generator { state: seed, text: String::new(), names: 0 };
    generator.line("shader: compute\nworkgroup_size: 1\nshared_size: 256\nimpl main {".into());
    generator.line("decl_var uint[16] array\n32 %array = deref_var &array (function_temp uint[16])".into());
    (0..8).for_each(|k| generator.line(format!("32 %k{k} = load_const ({k})")));
    generator.line("32 %one = @load_ssbo (%k0, %k0)\n32 %sum0 = iand %one, %k1".into());
    generator
        .line("32 %i0 = mov %k0\n32 %i1 = mov %sum0\n32 %i2 = ishl %one, %k2\n32 %i3 = ineg %one".into());
    let (mut sum, space) = (0, generator.below(4));
    for name in 1..24 {
        let space = if space == 3 { generator.below(3) } else { space };
        let (base, step) = (generator.below(if space == 0 { 4 } else { 3 }), generator.below(6));
        generator.line(format!("32 %e{name} = iadd %i{base}, %k{step}\n32 %o{name} = ishl %e{name}, %k2"));
        let (kind, place) = match space {
            0 => ("ssbo", format!("%k0, %o{name}")),
            1 => ("shared", format!("%o{name}")),
            _ => ("deref", format!("%p{name}")),
        };
        generator.line(format!("32 %p{name} = deref_array &(*%array)[%e{name}] (function_temp uint)"));
        if generator.below(2) == 0 {
            generator.line(format!("32 %v{name} = @load_{kind} ({place})"));
            generator.line(format!("32 %sum{name} = imad %sum{sum}, %k7, %v{name}"));
            sum = name;
        } else {
            let value = format!("%w{name}");
            let sources = if space == 2 { [place, value] } else { [value, place] }.join(", ");
            let store = format!("32 %w{name} = iadd %sum{sum}, %e{name}\n@store_{kind} ({sources})");
            let is_guarded = generator.below(6) == 0;
            let guarded = format!("1 %c{name} = ult %sum{sum}, %k7\nif %c{name} {{\n{store}\n}}");
            generator.line(if is_guarded { guarded } else { store });
        }
    }
    generator.text + &format!("32 %last = ishl %k7, %k2\n@store_ssbo (%sum{sum}, %k0, %last)\n}}\n")
}

#[test]
fn forwarding_and_combining_keep_the_result() {
    let mut changes = [0, 0];
    for seed in 0..PROGRAMS {
        let mut shader = parsed(&memory_program(seed));
        let expected = result(&shader);
        optimize(shader.entry_mut());
        for pass in [seed as usize % 2, 1 - seed as usize % 2] {
            changes[pass] += u64::from([forward_memory, combine_accesses][pass](&mut shader));
            assert_eq!(result(&shader), expected, "seed {seed}, pass {pass}");
        }
    }
    assert!(changes.iter().all(|&count| count > PROGRAMS / 4), "{changes:?}");
}
