//! The time and memory that a profile of a 1080p frame of the raymarch example takes.

use std::time::Instant;

use ir3lab_lab::{Options, ProfileOptions, RunOptions, profile};

#[global_allocator]
static ALLOCATOR: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

fn main() {
    let source = include_str!("../../../static/examples/raymarch.nir");
    let seconds = |_| {
        let start = Instant::now();
        profile(source, &Options::default(), &RunOptions::default(), &ProfileOptions::default())
            .expect("the example runs");
        start.elapsed().as_secs_f64()
    };
    let mut times = [(); 5].map(seconds);
    times.sort_by(f64::total_cmp);
    println!(
        "profile of raymarch at 1080p: {:.2} s, the median of 5, in {:.0} MB",
        times[2],
        ALLOCATOR.peak_usage_as_mb()
    );
}
