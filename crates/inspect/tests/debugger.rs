//! Asking a run who wrote a value, and what its consts hold.

use ir3lab_inspect::{Debugger, FrameRequest, Moment, Wave};
use workbench::Runner;

/// Only the first fiber overwrites `r1.y`. Then comes a loop that is longer than a record of steps.
const CODE: &str = "@localsize 2, 1, 1\n@invocationid(r0.x)\n@const(c0.x) 0x2710, 0x0, 0x0, 0x0
mov.u32u32 r1.y, 5\n(nop3) cmps.u.eq p0.x, r0.x, 0\n(rpt5)nop\nbr !p0.x, #join\nmov.u32u32 r1.y, 6
join: (jp)mov.u32u32 r1.x, 0
top: (rpt5)nop\n(nop3) add.u r1.x, r1.x, 1\n(nop3) cmps.u.lt p0.x, r1.x, c0.x\n(rpt2)nop\nbr p0.x, #top\nend";

fn debugger() -> Debugger {
    Debugger::new(Runner::new(CODE, &Default::default(), &Default::default()).unwrap())
}

#[test]
fn the_writer_is_that_of_the_fiber_however_long_ago() {
    let (debugger, moment) = (debugger(), Moment { wave: Wave::Number(0), step: 20_006 });
    let writer = |lane, register| debugger.writer(moment, lane, register);
    assert_eq!([writer(0, "r1.y"), writer(1, "r1.y"), writer(1, "r1.x")], [Some(4), Some(0), Some(20_002)]);
    assert_eq!(writer(0, "r0.x"), None);
}

#[test]
fn a_frame_has_the_consts_that_the_code_reads() {
    let mut request = FrameRequest::default();
    request.step = 8;
    let consts = debugger().frame(&request).consts;
    assert_eq!(
        Vec::from_iter(consts.iter().map(|it| (&*it.name, it.value, it.is_read_next))),
        [("c0.x", Some(10_000), true)]
    );
}
