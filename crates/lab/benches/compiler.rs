//! The compiler's time by pass on the examples, and how its time and memory grow with a shader.

#[path = "../tests/examples/mod.rs"]
mod examples;

use std::collections::BTreeMap;
use std::time::Instant;

use ir3lab_lab::{Compiler, Effort, Options};

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

/// Writes a shader of about so many instructions.
type Shape = fn(usize) -> String;

const SIZES: [usize; 2] = [2_000, 20_000];

fn main() {
    time_by_pass();
    let shapes: [(&str, Shape); 3] =
        [("one long block", long_block), ("many blocks", many_blocks), ("high pressure", high_pressure)];
    for effort in [Effort::Fast, Effort::Best] {
        println!("\n{effort:?}, from {} to {} instructions:", SIZES[0], SIZES[1]);
        for (name, shape) in shapes {
            let [(time, bytes), (more_time, more_bytes)] = SIZES.map(|size| measure(&shape(size), effort));
            println!(
                "  {name:16} {time:6.1} to {more_time:6.1} ms ({:4.1} times), {bytes:4.1} to {more_bytes:5.1} MB ({:4.1} times)",
                more_time / time,
                more_bytes / bytes,
            );
        }
    }
}

fn time_by_pass() {
    let mut totals: BTreeMap<String, f64> = BTreeMap::new();
    for name in examples::names() {
        let source = examples::read(&format!("{name}.nir"));
        let compiler = Compiler::new(&source, &Options::default()).expect("the example parses");
        let start = Instant::now();
        let run = |_| compiler.passes(&|| start.elapsed().as_secs_f64() * 1e6).expect("the example compiles");
        let runs: Vec<_> = (0..20).map(run).collect();
        for (index, pass) in runs[0].iter().enumerate() {
            let least = runs.iter().map(|run| run[index].microseconds).fold(f64::INFINITY, f64::min);
            *totals.entry(pass.name.clone()).or_default() += least;
        }
    }
    let whole: f64 = totals.values().sum();
    let mut passes: Vec<_> = totals.into_iter().filter(|(_, time)| *time >= whole / 100.0).collect();
    passes.sort_by(|a, b| b.1.total_cmp(&a.1));
    println!("The passes take {whole:.0} us on all examples together. Those with 1% or more:");
    passes.iter().for_each(|(name, time)| println!("  {name:18} {:4.1}%", 100.0 * time / whole));
}

/// The least time of a few compiles in ms, and their most heap in MB.
fn measure(source: &str, effort: Effort) -> (f64, f64) {
    let mut options = Options::default();
    options.effort = effort;
    let compiler = Compiler::new(source, &options).expect("the shader parses");
    let before = HEAP.current_usage();
    HEAP.reset_peak_usage();
    let once = |_| {
        let start = Instant::now();
        compiler.words().expect("the shader compiles");
        start.elapsed().as_secs_f64() * 1e3
    };
    let time = (0..if effort == Effort::Fast { 7 } else { 2 }).map(once).fold(f64::INFINITY, f64::min);
    (time, (HEAP.peak_usage() - before) as f64 / 1e6)
}

/// A compute shader whose body goes from `%v0` to `%v{steps}`.
fn shader(steps: usize, before: &str, step: impl Fn(usize, usize) -> String) -> String {
    let body: String = (0..steps).map(|index| step(index, index + 1)).collect();
    format!(
        "shader: compute
        workgroup_size: 64
        32 %zero = load_const (0)
        32 %two = load_const (2)
        32 %four = load_const (4)
        32x3 %ids = @load_local_invocation_id
        32 %at = ishl %ids.x, %two
        32 %v0 = @load_ssbo (%zero, %at)
        32 %w0 = fsqrt %v0
        {before}
        {body}
        @store_ssbo (%v{steps}, %zero, %at)"
    )
}

fn long_block(size: usize) -> String {
    shader(size / 8, "", |this, next| {
        format!(
            "32 %a{this} = fmul %v{this}, %w{this}
            32 %b{this} = fadd %v{this}, %w0
            32 %c{this} = fmax %w{this}, %v0
            32 %d{this} = frsq %a{this}
            32 %e{this} = fmul %b{this}, %c{this}
            32 %f{this} = fmin %a{this}, %b{this}
            32 %w{next} = fadd %e{this}, %f{this}
            32 %v{next} = fmul %d{this}, %c{this}\n"
        )
    })
}

/// Each step is a loop round a branch, whose store keeps it from being flattened.
fn many_blocks(size: usize) -> String {
    shader(size / 10, "", |this, next| {
        format!(
            "loop {{
                32 %v{next} = phi %v{this}, %d{this}
                1 %done{this} = flt %v0, %v{next}
                if %done{this} {{
                    break
                }}
                32 %a{this} = fadd %v{next}, %w0
                1 %low{this} = flt %a{this}, %v{this}
                if %low{this} {{
                    32 %b{this} = fmul %a{this}, %w0
                    @store_ssbo (%b{this}, %zero, %at)
                }} else {{
                    32 %c{this} = fsqrt %a{this}
                }}
                32 %d{this} = phi %b{this}, %c{this}
            }}\n"
        )
    })
}

/// A chain is made forwards and used backwards, so all of it is live at once, and most is spilled.
fn high_pressure(size: usize) -> String {
    let steps = size / 4;
    let link =
        |this: usize| format!("32 %a{this} = fmul %w{this}, %v0\n32 %w{} = fmax %a{this}, %w0\n", this + 1);
    shader(steps, &(0..steps).map(link).collect::<String>(), |this, next| {
        let far = steps - this;
        format!("32 %b{this} = fmin %v{this}, %w{far}\n32 %v{next} = fadd %b{this}, %w{far}\n")
    })
}
