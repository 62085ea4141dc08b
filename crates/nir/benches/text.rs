//! How fast a log is split and parsed. Two sizes show whether that is linear.

use std::time::Instant;

const SHADER: &str = include_str!("../../../static/examples/raymarch.nir");

fn main() {
    let dump: String = SHADER.lines().map(|line| format!("MESA: info: {line}\n")).collect();
    for megabytes in [4, 40] {
        let log = format!("MESA: info: dump nir1: type=4\n{dump}").repeat((megabytes << 20) / dump.len());
        let once = |_| {
            let start = Instant::now();
            let shaders = ir3lab_nir::paste::split(&log).expect("the log is within the limits").shaders;
            assert!(shaders.iter().all(|shader| shader.best_dump().parse().is_ok()));
            start.elapsed()
        };
        let best = (0..5).map(once).min().unwrap_or_default();
        println!(
            "split, parse and validate {megabytes} MB: {:.0} MB/s",
            log.len() as f64 / 1e6 / best.as_secs_f64()
        );
    }
}
