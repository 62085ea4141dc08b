//! Times the compiler on shaders that double in size. Where the time about doubles too, it grows linearly.
//!
//! `cargo run --release -p ir3lab-soak --example growth`

use std::time::Instant;

const SIZES: [u32; 4] = [500, 1000, 2000, 4000];

/// Each part of the shader is written once for each number below `size`.
/// A part that has a `break` goes inside a loop.
fn shader(size: u32, parts: &[fn(u32) -> String]) -> String {
    let start = "shader: compute\nworkgroup_size: 64\n32 %zero = load_const (0)\n32x3 %id = @load_local_invocation_id\n";
    let write = |part: &fn(u32) -> String| match (0..size).map(part).collect::<String>() {
        text if text.contains("break") => format!("loop {{\n{text}}}\n"),
        text => text,
    };
    start.to_owned() + &parts.iter().map(write).collect::<String>()
}

fn load(n: u32) -> String {
    format!("32 %at{n} = load_const ({})\n32 %value{n} = @load_ssbo (%zero, %at{n})\n", 4 * n)
}

fn test_of_value(n: u32) -> String {
    format!("1 %test{n} = ult %value{n}, %id.x\n")
}

fn branch(n: u32) -> String {
    format!("if %test{n} {{\n@store_ssbo (%zero, %zero, %at{n})\n}}\n")
}

fn exit(n: u32) -> String {
    format!("if %test{n} {{\n@store_ssbo (%zero, %zero, %at{n})\nbreak\n}}\n")
}

fn branch_on_id(n: u32) -> String {
    format!("1 %test{n} = ult %at{n}, %id.x\n{}", branch(n))
}

fn store(n: u32) -> String {
    format!("@store_ssbo (%value{n}, %zero, %at{n})\n")
}

fn measure(name: &str, parts: &[fn(u32) -> String]) -> lab::Result<()> {
    for size in SIZES {
        let source = shader(size, parts);
        let start = Instant::now();
        lab::compile(&source, &lab::Options::default())?;
        println!("{size} {name}: {} ms", start.elapsed().as_millis());
    }
    Ok(())
}

fn main() -> lab::Result<()> {
    measure("conditions live across as many ifs", &[load, test_of_value, branch])?;
    measure("conditions live across as many breaks", &[load, test_of_value, exit])?;
    measure("values live across as many ifs", &[load, branch_on_id, store])
}
