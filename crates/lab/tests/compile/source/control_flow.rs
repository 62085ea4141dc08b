//! Random functions with every kind of jump, which are run here too. Each statement leaves its mark in a hash.

use std::fmt::Write;

use lab::Options;

const FUNCTIONS: usize = 24;
const INVOCATIONS: u32 = 32;

enum Statement {
    Mark(u32),
    /// The number is the bit of the hash that decides, here and in a switch.
    If(u32, Vec<Statement>, Vec<Statement>),
    For(Vec<Statement>),
    DoWhile(Vec<Statement>),
    /// The cases in their order in the text. The default is `None`.
    Switch(u32, Vec<(Option<u32>, Vec<Statement>)>),
    Jump(&'static str),
}

struct Random(u64);

impl Random {
    fn below(&mut self, limit: u32) -> u32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as u32 % limit
    }

    /// `jumps` are those that are allowed here.
    fn list(&mut self, depth: u32, jumps: &[&'static str]) -> Vec<Statement> {
        let mut list = Vec::from_iter((0..=self.below(2)).map(|_| self.statement(depth, jumps)));
        if depth < 3 && self.below(3) == 0 {
            list.push(Statement::Jump(jumps[self.below(jumps.len() as u32) as usize]));
        }
        list
    }

    fn statement(&mut self, depth: u32, jumps: &[&'static str]) -> Statement {
        let in_loop = ["return", "break", "continue", "continue"];
        match if depth == 0 { 0 } else { self.below(8) } {
            0 | 1 => Statement::Mark(self.below(1000)),
            2..=4 => Statement::If(self.below(6), self.list(depth - 1, jumps), self.list(depth - 1, jumps)),
            5 if self.below(2) == 0 => Statement::For(self.list(depth - 1, &in_loop)),
            5 => Statement::DoWhile(self.list(depth - 1, &in_loop)),
            _ => {
                let (default, jumps) = (self.below(4), [jumps, &["break"; 2]].concat());
                let cases =
                    (0..3).map(|case| ((case != default).then_some(2 - case), self.list(depth - 1, &jumps)));
                let cases = cases.collect();
                Statement::Switch(self.below(6), cases)
            }
        }
    }
}

fn glsl(list: &[Statement]) -> String {
    let one = |statement: &Statement| match statement {
        Statement::Mark(mark) => format!("h = (h ^ h >> 3) * 5u + {mark}u;"),
        Statement::If(bit, then, otherwise) => {
            format!("if ((h >> {bit} & 1u) != 0u) {{ {} }} else {{ {} }}", glsl(then), glsl(otherwise))
        }
        Statement::For(body) => format!("for (uint i = 0u; i < 2u; i++, h += 7u) {{ {} }}", glsl(body)),
        Statement::DoWhile(body) => {
            format!("{{ uint i = 0u; do {{ {} }} while (++i < 1u + (h & 1u)); }}", glsl(body))
        }
        Statement::Switch(bit, cases) => {
            let label =
                |case: &Option<u32>| case.map_or("default".to_owned(), |case| format!("case {case}u"));
            let cases = cases.iter().map(|(case, body)| format!("{}: {} ", label(case), glsl(body)));
            format!("switch (h >> {bit} & 3u) {{ {} }}", String::from_iter(cases))
        }
        Statement::Jump("return") => "return ~h;".to_owned(),
        Statement::Jump(jump) => format!("{jump};"),
    };
    list.iter().map(one).collect()
}

/// Gives the jump that ends the list, if one does.
fn execute(list: &[Statement], h: &mut u32) -> Result<(), &'static str> {
    for statement in list {
        match statement {
            Statement::Mark(mark) => *h = (*h ^ *h >> 3).wrapping_mul(5).wrapping_add(*mark),
            Statement::If(bit, then, otherwise) => {
                execute(if *h >> bit & 1 != 0 { then } else { otherwise }, h)?
            }
            Statement::For(body) | Statement::DoWhile(body) => {
                for _ in 0..2 {
                    match execute(body, h) {
                        Err("break") => break,
                        Err("return") => return Err("return"),
                        _ if matches!(statement, Statement::For(_)) => *h = h.wrapping_add(7),
                        _ if *h & 1 == 0 => break,
                        _ => {}
                    }
                }
            }
            Statement::Switch(bit, cases) => {
                let start = [Some(*h >> bit & 3), None]
                    .into_iter()
                    .find_map(|label| cases.iter().position(|case| case.0 == label));
                match cases[start.unwrap_or(cases.len())..].iter().try_for_each(|case| execute(&case.1, h)) {
                    Err("break") => {}
                    other => other?,
                }
            }
            Statement::Jump(jump) => return Err(jump),
        }
    }
    Ok(())
}

#[test]
fn every_jump_goes_where_the_source_says() {
    let mut random = Random(1);
    let functions = Vec::from_iter((0..FUNCTIONS).map(|_| random.list(3, &["return"])));
    let mut source = format!(
        "#version 450\nlayout(local_size_x = {INVOCATIONS}) in; layout(binding = 0) buffer B {{ uint words[]; }};\n"
    );
    let (mut calls, mut wanted) = (String::new(), Vec::new());
    for (number, body) in functions.iter().enumerate() {
        writeln!(source, "uint f{number}(uint h) {{ {} return h; }}", glsl(body)).unwrap();
        writeln!(calls, "words[{number} * {INVOCATIONS} + gl_LocalInvocationID.x] = f{number}(gl_LocalInvocationID.x * 37u);").unwrap();
        wanted.extend(
            (0..INVOCATIONS)
                .map(|lane| lane * 37)
                .map(|mut h| if execute(body, &mut h).is_err() { !h } else { h }),
        );
    }
    let inputs =
        format!(r#"{{"buffers": [{{"kind": "ssbo", "binding": 0, "data": {:?}}}]}}"#, vec![0; wanted.len()]);
    let report = super::run(&format!("{source}void main() {{ {calls} }}"), &Options::default(), &inputs);
    assert_eq!(report.buffers[0].data, wanted);
}
