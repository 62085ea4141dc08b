//! How fast the emulator draws the raymarch example, and how that compares with the NIR interpreter.

use std::time::Instant;

use ir3lab_lab::{Options, RunOptions, Runner};
use launch::{Driver, Inputs, Stage, Varying};
use nir::PICTURE_SIZE;

/// As in the command line.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const NIR: &str = include_str!("../../../static/examples/raymarch.nir");
const MESA: &str = include_str!("../../../static/examples/raymarch.mesa.asm");
const STRIP_ROWS: u32 = 16;

/// The least time of several, for pieces so short that a busy machine leaves some alone.
fn seconds(rounds: u32, mut work: impl FnMut()) -> f64 {
    let once = |_| {
        let start = Instant::now();
        work();
        start.elapsed().as_secs_f64()
    };
    (0..rounds).map(once).fold(f64::INFINITY, f64::min)
}

fn main() {
    let mut run = RunOptions::default();
    run.listing = Some(MESA.to_owned());
    let runner = Runner::new(NIR, &Options::default(), &run).expect("the example runs");
    let (mut emulated, mut instructions) = (0.0, 0);
    for row in (0..PICTURE_SIZE).step_by(STRIP_ROWS as usize) {
        let draw = || runner.draw(0, row, PICTURE_SIZE, STRIP_ROWS).expect("the example draws");
        instructions += draw().lane_instructions;
        emulated += seconds(30, || drop(draw()));
    }
    let interpreted =
        interpret_picture(&Inputs::from_json(&runner.inputs()).expect("the samples are inputs"));
    println!("emulator: {:.0} million lane-instructions a second", instructions as f64 / emulated / 1e6);
    println!(
        "the picture takes it {:.0} ms, and the interpreter {:.0} times as long",
        emulated * 1e3,
        interpreted / emulated
    );
}

/// The interpreter runs a quad at a time.
fn interpret_picture(inputs: &Inputs) -> f64 {
    let (shader, driver) =
        (nir::parse(NIR).expect("the example parses").shader, Driver::new(Stage::Fragment));
    let corners =
        (0..PICTURE_SIZE).step_by(2).flat_map(|y| (0..PICTURE_SIZE).step_by(2).map(move |x| (x, y)));
    let time = |corner: launch::Fragment| {
        let mut moved = inputs.clone();
        moved.sysvals.set("frag_coord", corner.frag_coord.map(f32::to_bits));
        for varying in moved.varyings.values_mut() {
            *varying = Varying {
                value: launch::Vec4([0, 1, 2, 3].map(|i| varying.at(i, corner.offset))),
                ..*varying
            };
        }
        seconds(2, || {
            drop(
                nir::interpret(&shader, &moved, &driver, &nir::RunOptions::default())
                    .expect("the example runs"),
            )
        })
    };
    inputs.pixels(corners).into_iter().map(time).sum()
}
