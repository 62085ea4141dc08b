//! Pictures, and stepping through a wave.

use ir3lab_lab::{Frame, FrameRequest, Options, RunOptions, Runner, Wave};

/// Counts to 10,000 in `r1.x`, by a loop of five instructions on lines 2 to 6.
const COUNTER: &str = "mov.u32u32 r1.x, 0
top: (nop3) add.u r2.x, c0.x, 0
(nop3) add.u r1.x, r1.x, 1
(nop3) cmps.u.lt p0.x, r1.x, c0.x
(rpt2)nop
br p0.x, #top
rcp r2.y, r2.x
(ss)end
@const(c0.x) 0x2710, 0x0, 0x0, 0x0";

fn counter() -> Runner {
    let mut run = RunOptions::default();
    run.listing = Some(COUNTER.to_owned());
    Runner::new(
        "shader: MESA_SHADER_COMPUTE\nworkgroup_size: 2, 1, 1\nimpl main {\n}\n",
        &Options::default(),
        &run,
    )
    .unwrap()
}

fn at(step: u64) -> FrameRequest {
    let mut request = FrameRequest::default();
    (request.step, request.reach) = (step, 2);
    request
}

fn register<'a>(frame: &'a Frame, name: &str) -> &'a [u32] {
    &frame.registers.iter().find(|register| register.name == name).unwrap().values
}

#[test]
fn any_step_of_a_long_run_can_be_had_in_any_order() {
    let runner = counter();
    for rounds in [9_000, 3, 5_000, 4_999] {
        let frame = runner.frame(&at(1 + 5 * rounds));
        assert_eq!((frame.total_steps, register(&frame, "r1.x")), (50_003, &[rounds as u32; 2][..]));
        assert_eq!(frame.timeline.iter().map(|event| event.line).collect::<Vec<_>>(), [5, 6, 2, 3, 4]);
    }
}

#[test]
fn breakpoints_are_found_both_ways() {
    let (runner, mut request) = (counter(), at(0));
    request.breakpoints.insert(8);
    let frame = runner.frame(&request);
    assert_eq!((frame.step, &*frame.pending[0].register, &*frame.pending[0].needs), (50_002, "r2.y", "(ss)"));
    let stall = frame.timeline.last().unwrap().stall.clone().unwrap();
    assert_eq!((stall.cycles, stall.producer_line), (10, Some(7)));

    (request.step, request.backwards, request.breakpoints) = (frame.step, true, [3].into());
    assert_eq!(register(&runner.frame(&request), "r1.x"), [9_999; 2]);
}

#[test]
fn a_pixel_is_the_same_in_any_strip_and_leads_to_its_own_fiber() {
    let source = include_str!("../../../static/examples/mandelbrot.nir");
    let runner = Runner::new(source, &Options::default(), &RunOptions::default()).unwrap();
    let (row, pixel) = (runner.draw(0, 101, 256, 1).unwrap(), runner.draw(99, 101, 1, 1).unwrap());
    assert_eq!((&row.rgba[4 * 99..][..4], row.cycles[99]), (&pixel.rgba[..], pixel.cycles[0]));
    assert!(row.rgba.chunks(4).any(|other| other != pixel.rgba));

    let mut request = at(u64::MAX);
    request.wave = Wave::Pixel(99, 101);
    let frame = runner.frame(&request);
    let last = frame.timeline.last().unwrap();
    assert_eq!((frame.lanes, frame.lane, last.cycle + last.cycles), (128, 71, pixel.cycles[0].into()));
}
