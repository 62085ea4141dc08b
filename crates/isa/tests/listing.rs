//! Listings and statistics, against what Mesa printed for the examples.

use ir3lab_isa::{Gpu, Limit, Listing, Needs, Occupancy, Stats, Variant};
use launch::Stage;

const GPU: &Gpu = &Gpu::A630;

fn mesa_listings() -> impl Iterator<Item = String> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../static/examples")).unwrap();
    let paths = folder
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|end| end == "asm"));
    paths.map(|path| std::fs::read_to_string(path).unwrap())
}

/// The lines that we print as Mesa does, without the number of the program.
fn comparable(listing: &str) -> Vec<&str> {
    let is_table = |line: &&str| {
        !line.starts_with(';') || ["puts:", "vec4", "instr,", "(ss)"].iter().any(|key| line.contains(key))
    };
    let lines =
        listing.lines().skip(1).filter(is_table).filter(|line| !line.is_empty() && !line.starts_with("@in"));
    lines
        .map(|line| {
            line.split_once(" prog ")
                .and_then(|(_, rest)| rest.split_once(':'))
                .map_or(line, |(_, figures)| figures)
        })
        .collect()
}

#[test]
fn a_listing_prints_as_it_was_read_with_the_same_figures() {
    assert!(mesa_listings().count() >= 10);
    for text in mesa_listings() {
        let Listing { program, reported, .. } = Listing::parse(&text, GPU).unwrap();
        let loops = text.split(" loops").next().unwrap().rsplit(' ').next().unwrap().parse().unwrap();
        let stats = Stats::of(&program, GPU, &Needs { loops, ..Needs::default() });
        let printed = program.listing(GPU, &stats, &Variant::default());
        let (ours, mesas) = (comparable(&printed.text), comparable(&text));
        ours.iter().zip(&mesas).for_each(|(our_line, mesas_line)| assert_eq!(our_line, mesas_line));
        assert_eq!(ours.len(), mesas.len());
        assert_eq!((Some(stats.full_regs), Some(stats.constlen)), (reported.full_regs, reported.constlen));
        let again = Listing::parse(&printed.text, GPU).unwrap();
        assert_eq!((again.program, again.lines), (program, printed.lines));
    }
}

#[test]
fn the_scarcest_resource_bounds_the_waves() {
    let fragment = |full_regs| Occupancy::of(Stage::Fragment, GPU, &Needs { full_regs, ..Needs::default() });
    assert_eq!((fragment(12).double_threadsize, fragment(12).waves()), (true, 8));
    assert_eq!((fragment(49).double_threadsize, fragment(49).waves()), (false, 2));

    let needs = Needs { full_regs: 2, shared_size: 9000, workgroup_fibers: Some(64), ..Needs::default() };
    let compute = Occupancy::of(Stage::Compute, GPU, &needs);
    assert_eq!(
        compute.limits[..],
        [(Limit::WaveSlots, 16), (Limit::Registers, 96), (Limit::WorkgroupMemory, 6)]
    );
}
