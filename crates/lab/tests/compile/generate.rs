//! Random compute shaders, as text. They use integers only, so that results compare bit for bit.

use std::fmt::Write;

use fastrand::Rng;

/// The words that each fiber has to itself in the buffer, in workgroup memory and in its array.
pub const WORDS: usize = 8;

pub struct Features {
    pub subgroups: bool,
    /// How many values the program keeps alive throughout.
    pub variables: usize,
}

pub fn shader(seed: u64, features: &Features) -> String {
    let text = format!(
        "shader: compute\nworkgroup_size: 16\nfirst_ubo_is_default_ubo: true\nshared_size: 512\ndecl_var INTERP_MODE_NONE none uint[{WORDS}] table\n"
    );
    let mut writer = Writer { rng: Rng::with_seed(seed), text, names: 0, subgroups: features.subgroups };
    writer.line("32x3 %ids = @load_local_invocation_id\n32x3 %group = @load_workgroup_id\n32 %zero = load_const (0)\n32 %five = load_const (5)");
    writer.line(&format!(
        "32 %own = ishl %ids.x, %five\n32 %table = deref_var &table (function_temp uint[{WORDS}])"
    ));
    let mut variables = Vec::new();
    for word in 0..features.variables.max(WORDS) {
        let index = writer.constant(word as u32);
        let address = writer.address(&index);
        let loaded = writer.word(&format!("@load_ssbo (%zero, {address})"));
        if word < WORDS {
            let element = writer.element(&index);
            writer.line(&format!("@store_shared ({loaded}, {address})\n@store_deref ({element}, {loaded})"));
        }
        variables.push(writer.word(&format!("iadd {loaded}, {index}")));
    }
    writer.statements(&mut variables, 0, None);
    for (word, sharing) in variables.chunks(variables.len().div_ceil(WORDS)).enumerate() {
        let mixed = sharing
            .iter()
            .fold("%zero".to_owned(), |mixed, next| writer.word(&format!("ixor {mixed}, {next}")));
        let index = writer.constant(word as u32);
        let address = writer.address(&index);
        writer.line(&format!("@store_ssbo ({mixed}, %zero, {address})"));
    }
    writer.text
}

struct Writer {
    rng: Rng,
    text: String,
    names: u32,
    subgroups: bool,
}

/// The variables as they stand at each way out of a loop, and round it.
#[derive(Default)]
struct Exits {
    breaks: Vec<Vec<String>>,
    continues: Vec<Vec<String>>,
}

impl Writer {
    fn line(&mut self, line: &str) {
        writeln!(self.text, "{line}").expect("a string takes any text");
    }

    fn define(&mut self, shape: &str, expression: &str) -> String {
        self.names += 1;
        let name = format!("%v{}", self.names);
        self.line(&format!("{shape} {name} = {expression}"));
        name
    }

    fn word(&mut self, expression: &str) -> String {
        self.define("32", expression)
    }

    fn constant(&mut self, bits: u32) -> String {
        self.word(&format!("load_const ({bits:#x})"))
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.rng.usize(0..choices.len())]
    }

    fn index(&mut self, any: &str) -> String {
        let mask = self.constant(WORDS as u32 - 1);
        self.word(&format!("iand {any}, {mask}"))
    }

    fn address(&mut self, any: &str) -> String {
        let (index, two) = (self.index(any), self.constant(2));
        let bytes = self.word(&format!("ishl {index}, {two}"));
        self.word(&format!("iadd %own, {bytes}"))
    }

    fn element(&mut self, any: &str) -> String {
        let index = self.index(any);
        self.word(&format!("deref_array &(*%table)[{index}] (function_temp uint)"))
    }

    fn operand(&mut self, variables: &[String]) -> String {
        match self.rng.usize(0..12) {
            0 => {
                let bits = self.rng.i32(..) >> self.rng.usize(0..32);
                self.constant(bits as u32)
            }
            1 => {
                let offset = 4 * self.rng.u32(0..WORDS as u32);
                let offset = self.constant(offset);
                self.word(&format!("@load_ubo (%zero, {offset}) (align_mul=4)"))
            }
            2 => {
                let id = self.pick(&["mov %ids.x", "mov %group.x"]);
                self.word(id)
            }
            _ => variables[self.rng.usize(0..variables.len())].clone(),
        }
    }

    fn condition(&mut self, variables: &[String]) -> String {
        let expression = match self.rng.usize(0..8) {
            0 => format!("inot {}", self.condition(variables)),
            1 | 2 => format!(
                "{} {}, {}",
                self.pick(&["iand", "ior", "ixor"]),
                self.condition(variables),
                self.condition(variables)
            ),
            _ => format!(
                "{} {}, {}",
                self.pick(&["ult", "ige", "ilt", "uge"]),
                self.operand(variables),
                self.operand(variables)
            ),
        };
        self.define("1", &expression)
    }

    fn expression(&mut self, variables: &[String]) -> String {
        const BINARY: [&str; 10] =
            ["iadd", "isub", "imul", "iand", "ior", "ixor", "umin", "imax", "uadd_sat", "iadd"];
        let (a, b) = (self.operand(variables), self.operand(variables));
        let expression = match self.rng.usize(0..20) {
            0 => format!("bcsel {}, {a}, {b}", self.condition(variables)),
            1 => format!(
                "{} {a}",
                self.pick(&[
                    "ineg",
                    "iabs",
                    "inot",
                    "bit_count",
                    "ufind_msb",
                    "ifind_msb",
                    "find_lsb",
                    "mov"
                ])
            ),
            2 | 3 => format!("{} {a}, {b}", self.pick(&["ishl", "ushr", "ishr"])),
            4 | 5 => {
                let bits = self.pick(&["16", "16", "8"]);
                let [a, b] = [a, b].map(|wide| self.define(bits, &format!("u2u{bits} {wide}")));
                let op = self.pick(&BINARY);
                let narrow = self.define(bits, &format!("{op} {a}, {b}"));
                format!("{} {narrow}", self.pick(&["u2u32", "i2i32"]))
            }
            6 => format!("b2i32 {}", self.condition(variables)),
            7 => format!("@load_deref ({})", self.element(&a)),
            8 => format!("@load_shared ({})", self.address(&a)),
            9 => format!("@load_ssbo (%zero, {})", self.address(&a)),
            10 => format!(
                "@ssbo_atomic (%zero, {}, {b}) (atomic_op={})",
                self.address(&a),
                self.pick(&["iadd", "umax", "xchg"])
            ),
            11 => {
                let (data, components) = (
                    self.define("32x3", &format!("vec3 {a}, {b}, {}", variables[0])),
                    self.pick(&["xyz", "xy", "yz"]),
                );
                self.line(&format!("@store_shared ({data}, %own) (wrmask={components})"));
                let loaded = self.define("32x4", "@load_shared (%own)");
                format!("iadd {loaded}.y, {loaded}.w")
            }
            12 if self.subgroups => {
                match self.pick(&["@reduce", "@exclusive_scan", "@read_first_invocation"]) {
                    "@read_first_invocation" => format!("@read_first_invocation ({a})"),
                    scan => format!("{scan} ({a}) (reduction_op=iadd)"),
                }
            }
            _ => format!("{} {a}, {b}", self.pick(&BINARY)),
        };
        self.word(&expression)
    }

    fn statements(&mut self, variables: &mut [String], depth: u32, mut exits: Option<&mut Exits>) {
        for _ in 0..self.rng.usize(0..(24 >> depth).max(3)) {
            let (target, a, b) =
                (self.rng.usize(0..variables.len()), self.operand(variables), self.operand(variables));
            match (self.rng.usize(0..20), exits.as_deref_mut()) {
                (0 | 1, exits) if depth < 4 => self.branch(variables, depth + 1, exits),
                (2, _) if depth < 3 => self.repeat(variables, depth + 1),
                (3 | 4, Some(exits)) => {
                    let (condition, jump) = (self.condition(variables), self.pick(&["break", "continue"]));
                    self.line(&format!("if {condition} {{\n{jump}\n}}"));
                    if jump == "break" { &mut exits.breaks } else { &mut exits.continues }
                        .push(variables.to_vec());
                }
                (5, _) => {
                    let element = self.element(&a);
                    self.line(&format!("@store_deref ({element}, {b})"));
                }
                (6, _) => {
                    let address = self.address(&a);
                    self.line(&format!("@store_shared ({b}, {address})"));
                }
                (7, _) => variables.swap(0, target),
                _ => variables[target] = self.expression(variables),
            }
        }
    }

    fn merge(&mut self, variables: &mut [String], ways: &[Vec<String>]) {
        for (index, variable) in variables.iter_mut().enumerate() {
            *variable = self.word(&format!(
                "phi {}",
                ways.iter().map(|way| &way[index][..]).collect::<Vec<_>>().join(", ")
            ));
        }
    }

    fn branch(&mut self, variables: &mut [String], depth: u32, mut exits: Option<&mut Exits>) {
        let condition = self.condition(variables);
        let arms = [format!("if {condition} {{"), "} else {".to_owned()].map(|opening| {
            let mut arm = variables.to_vec();
            self.line(&opening);
            self.statements(&mut arm, depth, exits.as_deref_mut());
            arm
        });
        self.line("}");
        self.merge(variables, &arms);
    }

    /// The header's phis name values that come later, so the body is written first and put after them.
    fn repeat(&mut self, variables: &mut [String], depth: u32) {
        let (any, one) = (self.operand(variables), self.constant(1));
        let (limit, before) = (self.index(&any), std::mem::take(&mut self.text));
        let label = self.names;
        let mut inside: Vec<String> =
            (0..variables.len()).map(|index| format!("%l{label}_{index}")).collect();
        let next = self.word(&format!("iadd %turn{label}, {one}"));
        let done = self.define("1", &format!("uge %turn{label}, {limit}"));
        self.line(&format!("if {done} {{\nbreak\n}}"));
        let mut exits = Exits { breaks: vec![inside.clone()], continues: Vec::new() };
        self.statements(&mut inside, depth, Some(&mut exits));
        exits.continues.push(inside);

        let body = std::mem::replace(&mut self.text, before);
        self.line(&format!(
            "loop {{\n32 %turn{label} = phi %zero{}",
            format!(", {next}").repeat(exits.continues.len())
        ));
        for (index, initial) in variables.iter().enumerate() {
            let later: String = exits.continues.iter().map(|way| format!(", {}", way[index])).collect();
            self.line(&format!("32 %l{label}_{index} = phi {initial}{later}"));
        }
        self.line(&format!("{body}}}"));
        self.merge(variables, &exits.breaks);
    }
}
