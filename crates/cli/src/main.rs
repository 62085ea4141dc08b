//! The `ir3lab` command line.

fn main() {}
