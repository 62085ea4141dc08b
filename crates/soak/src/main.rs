//! `cargo soak`: runs many generated cases, and lists those that fail.

use std::ops::Range;
use std::process::ExitCode;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use clap::Parser;
use ir3lab_soak::{Features, Inputs, case, judge, trial};

const PROGRESS_STEP: u64 = 10_000;

/// Compile and verify generated shaders, over all GPUs, both efforts, the debug flags and the optional passes
#[derive(Parser)]
#[command(bin_name = "cargo soak")]
struct Args {
    /// FIRST..END
    #[arg(default_value = "0..10000", value_parser = seeds)]
    seeds: Range<u64>,
    /// Leave out these features: phis, loops, arrays, widths, floats, pressure, memory, barriers, subgroups,
    /// textures, discard, derivatives, vulkan, calls, structs, global, handles, shapes, geometry
    #[arg(long, value_delimiter = ',', value_parser = feature)]
    without: Vec<Features>,
    /// Run each shader on its own inputs only, and not on five sets of samples too
    #[arg(long)]
    own_inputs: bool,
    /// How many threads to use [default: one for each core]
    #[arg(long)]
    jobs: Option<usize>,
    /// Print the shader of one seed, and a link to its case; reduce it first if it fails
    #[arg(long, value_name = "SEED")]
    show: Option<u64>,
}

fn seeds(text: &str) -> Result<Range<u64>, &'static str> {
    let bounds = text.split_once("..").and_then(|(first, end)| first.parse().ok().zip(end.parse().ok()));
    bounds.map(|(first, end)| first..end).ok_or("expected FIRST..END")
}

fn feature(name: &str) -> Result<Features, &'static str> {
    Features::from_name(&name.to_uppercase()).ok_or("there is no such feature")
}

fn main() -> lab::Result<ExitCode> {
    let args = Args::parse();
    let allowed = !Features::from_iter(args.without);
    if let Some(seed) = args.show {
        return show(seed, allowed).map(|()| ExitCode::SUCCESS);
    }
    let jobs = args.jobs.or(std::thread::available_parallelism().ok().map(usize::from)).unwrap_or(1);
    let inputs = if args.own_inputs { Inputs::Own } else { Inputs::OwnAndSamples };
    let failures = soak(args.seeds.clone(), allowed, inputs, jobs.max(1));
    println!("{failures} of {} cases failed", args.seeds.count());
    Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn soak(seeds: Range<u64>, allowed: Features, inputs: Inputs, jobs: usize) -> u64 {
    let (next, failures) = (AtomicU64::new(seeds.start), AtomicU64::new(0));
    let work = || {
        for seed in std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&seed| seed < seeds.end)
        {
            let outcome = std::panic::catch_unwind(|| trial(seed, allowed, inputs));
            if let Err(failure) = outcome.unwrap_or_else(|_| Err("panic".to_owned())) {
                failures.fetch_add(1, Relaxed);
                println!("seed {seed}: {}", failure.lines().next().unwrap_or_default());
            }
            if (seed + 1) % PROGRESS_STEP == 0 {
                eprintln!("at seed {}, with {} failures", seed + 1, failures.load(Relaxed));
            }
        }
    };
    std::thread::scope(|scope| (0..jobs).for_each(|_| drop(scope.spawn(work))));
    failures.into_inner()
}

fn show(seed: u64, allowed: Features) -> lab::Result<()> {
    let mut case = case(seed, allowed);
    let reduced =
        std::panic::catch_unwind(|| lab::reduce(&case.source, &case.options, &case.run, &mut |_| {}));
    if let Ok(Ok(reduction)) = reduced {
        (case.source, case.run.inputs) = (reduction.source, reduction.inputs);
        eprintln!("{}", judge(&case, Inputs::OwnAndSamples).err().unwrap_or(reduction.failure));
    }
    print!("{}", case.source);
    eprintln!("{:?}\n#{}", case.options, lab::link::encode(&case)?);
    Ok(())
}
