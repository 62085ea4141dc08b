//! Varyings, derivatives, sampling, helpers and pictures.

use ir3lab_emu::Tile;
use launch::Slot;

use super::*;

const TABLES: &str = "; FRAG: outputs: r1.x (FRAG_RESULT_DATA0)
; FRAG: inputs: r0.x (SYSTEM_VALUE_BARYCENTRIC_PERSP_PIXEL slot=56 cm=3,il=0,b=0) r0.z (VARYING_SLOT_VAR0 slot=32 cm=3,il=0,b=1)";

/// The varying is (1.25, 0.5) at pixel (1, 1), and goes up by (1, 0) a column and by (0, 0.25) a row.
/// The texture is 2x1, with 10 and 20 in level 0 and 30 in level 1.
const INPUTS: &str = r#"{
    "sysvals": {"frag_coord": [1.5, 1.5, 0.0, 1.0]},
    "varyings": {"VARYING_SLOT_VAR0": {"value": [1.25, 0.5], "ddx": [1, 0, 0, 0], "ddy": [0, 0.25, 0, 0]}},
    "buffers": [{"kind": "ssbo", "set": 4, "data": [0]}],
    "textures": [{"size": [2, 1, 1], "levels": 2, "data": [10.0, 0, 0, 0, 20.0, 0, 0, 0, 30.0, 0, 0, 0]}]}"#;

/// `code` finds the varying in `r2.x` and `r2.y`, and zeros in `r3`.
fn fragment(gpu: &'static Gpu, code: &str) -> Bench {
    let code = format!("(rpt1)bary.f (ei)r2.x, (r)0, r0.x|(rpt3)mov.u32u32 r3.x, 0|(rpt5)nop|{code}|(sy)end");
    Bench::new(gpu, Stage::Fragment, &code, TABLES).with_inputs(INPUTS)
}

fn red(bench: &Bench) -> f32 {
    assert_eq!(bench.hazards(), [""; 0]);
    f32::from_bits(bench.run().outputs[&Slot::DATA0][0].unwrap())
}

#[test]
fn helpers_give_the_fragment_its_derivatives() {
    assert_eq!(red(&fragment(A630, "mov.f32f32 r1.x, r2.x")), 1.25);
    assert_eq!(red(&fragment(A630, "dsy (f32)(x)r1.x, r2.y")), 0.25);
    let product = "mul.f r3.x, r2.x, r2.y|(rpt5)nop";
    assert_eq!(red(&fragment(A630, &format!("{product}|dsx (f32)(x)r1.x, r3.x"))), 0.25);
    assert_eq!(
        red(&fragment(A630, &format!("{product}|dsxpp.1 (x)r1.x, r3.x|dsxpp.1.p (x)r1.x, r3.x"))),
        0.5
    );
    assert!(red(&fragment(A630, &format!("(eq)nop|{product}|dsx (f32)(x)r1.x, r3.x"))) != 0.25);
}

#[test]
fn the_level_comes_from_the_quad_or_from_the_instruction() {
    assert_eq!(red(&fragment(A630, "sam (f32)(x)r1.x, r2.x, s#0, t#0")), 30.0);
    assert_eq!(red(&fragment(A630, "saml (f32)(x)r1.x, r2.x, r3.x, s#0, t#0")), 10.0);
    assert_eq!(
        red(&fragment(A630, "mov.u32u32 r3.x, 1|(rpt5)nop|saml.o (f32)(x)r1.x, r2.x, r3.x, s#0, t#0")),
        20.0
    );
    assert_eq!(red(&fragment(A630, "samgq (f32)(x)r1.x, r2.x, s#0, t#0")), 10.0);
    assert_eq!(fragment(A630, "getlod (s32)(x)r1.x, r2.x, s#0, t#0").clean_r1x(), [256; 4]);
}

#[test]
fn an_alias_stands_in_for_one_source_register() {
    assert_eq!(
        red(&fragment(A750, "alias.tex.b32.0 r2.x, (0x3f400000)|saml (f32)(x)r1.x, r2.x, r3.x, s#0, t#0")),
        20.0
    );
}

#[test]
fn a_prefetch_is_pending_at_the_first_instruction() {
    let tables = format!("@tex(r1.x) src=0, bindless=0, samp=0, tex=0, wrmask=0x1, opc=sam\n{TABLES}");
    let bench = |code| Bench::new(A630, Stage::Fragment, code, &tables).with_inputs(INPUTS);
    assert_eq!((red(&bench("(sy)end")), bench("(sy)end").run().cycles), (30.0, 52));
    assert_eq!(
        bench("end").hazards(),
        ["1: end reads r1.x before the texture prefetch has delivered it; add (sy)"]
    );
}

#[test]
fn helpers_and_killed_fibers_have_no_effects() {
    let count = |kill_below: &str| {
        let code = format!(
            "cmps.f.lt p0.x, r2.x, {kill_below}|mov.u32u32 r1.y, 1|(rpt5)nop|kill p0.x|atomic.b.add.untyped.1d.u32.1.imm.base4 r1.x, r3.x, 0"
        );
        let result = fragment(A630, &code).run();
        (result.discarded, result.buffers[0].data[0])
    };
    assert_eq!([count("(0.0)"), count("(2.0)")], [(false, 1), (true, 0)]);
}

#[test]
fn a_tile_has_each_pixels_own_value() {
    let bench = fragment(A630, "cmps.f.gt p0.x, r2.y, (2.0)|mov.f32f32 r1.x, r2.x|(rpt5)nop|kill p0.x");
    let (pixels, outcome) =
        bench.emulator().draw(&bench.inputs, Tile { x: 7, y: 7, width: 2, height: 2 }).unwrap();
    let reds: Vec<_> = pixels
        .iter()
        .map(|pixel| (!pixel.discarded).then(|| f32::from_bits(pixel.colour[0].unwrap())))
        .collect();
    assert_eq!(reds, [Some(7.25), Some(8.25), None, None]);
    assert_eq!((outcome.work.waves, pixels[0].cycles, pixels[0].colour[3]), (4, 22, None));
}

/// The red of the picture's pixel (1, 1), and its wave's cycles.
fn drawn(bench: &Bench) -> (Option<u32>, u64) {
    let (pixels, _) = bench.emulator().draw(&bench.inputs, Tile { x: 1, y: 1, width: 1, height: 1 }).unwrap();
    (pixels[0].colour[0], pixels[0].cycles)
}

#[test]
fn a_picture_of_checked_code_flushes_denormals_and_keeps_the_time() {
    // Half of the wave replaces a float by a denormal, which counts as 0 however large the factor.
    let code = "add.f r1.y, r2.x, (1.0)|cmps.f.lt p0.x, r2.x, (4.0)|mov.u32u32 r1.z, 0x7e000000|(rpt5)nop|br !p0.x, #2
        mov.u32u32 r1.y, 0x400000|(jp)(rpt2)nop|mul.f r1.x, r1.y, r1.z|(rpt5)nop|sqrt r1.x, r1.x|(ss)nop";
    let bench = fragment(A630, code);
    assert_eq!(red(&bench), 0.0);
    assert_eq!(drawn(&bench), (Some(0), bench.run().cycles));
}

#[test]
fn a_picture_of_code_with_a_hazard_shows_the_old_value() {
    let bench = fragment(A630, "mov.f32f32 r3.x, r2.x|add.f r1.x, r3.x, (1.0)");
    assert_eq!(drawn(&bench).0, Some(1_f32.to_bits()));
}

#[test]
fn a_sketch_has_every_few_pixels() {
    let bench = fragment(A630, "mov.f32f32 r1.x, r2.x");
    let pixels = bench.emulator().sketch(&bench.inputs, 2, 8).unwrap();
    assert_eq!(
        Vec::from_iter(pixels.iter().map(|it| f32::from_bits(it.colour[0].unwrap()))),
        [4.25, 12.25, 4.25, 12.25]
    );
}
