//! The lessons. `claims.rs` holds them to the compiler's output, and `tests/browser/lessons.spec.ts` to the page.

use lab::link::Session;

use super::*;
use crate::views::Form::{FinalNir, Scheduled};

fn edit_source(session: &mut Session, from: &str, to: &str) {
    session.source = session.source.replacen(from, to, 1);
}

fn edit_listing(session: &mut Session, from: &str, to: &str) {
    session.run.listing = session.run.listing.take().map(|listing| listing.replace(from, to));
}

fn set_flag(session: &mut Session, flag: &str) {
    session.options.debug.insert(flag.to_owned());
}

pub const LESSONS: &[Lesson] = &[
    Lesson {
        title: "SSA and phis",
        text: "In NIR each value is defined once. A variable that a loop changes becomes a `phi`, which takes one \
               value on entry and another from the previous turn. One is selected in Final NIR, and the strip at the \
               bottom lists its uses. The scheduled code has none: all of a phi's values were given one register.",
        invitation: "Start the counter at its limit",
        outcome: "The counter's `phi` now starts at the limit, so the loop ends after one turn and the run takes fewer cycles.",
        sights: [(FinalNir, "= phi"), (FinalNir, "= phi")],
        view: &[],
        start: || MANDELBROT.compiled(),
        change: |session| edit_source(session, "%111 = phi b0: %136 (0x0)", "%111 = phi b0: %29"),
    },
    Lesson {
        title: "Lowering",
        text: "Lowering rewrites what the hardware lacks in terms of what it has. The variant key tells the compiler \
               about state outside the shader. This GPU knows nothing of OpenGL's user clip planes, for one.",
        invitation: "Enable a clip plane",
        outcome: "Final NIR now computes a distance from the position and stores it to `VARYING_SLOT_CLIP_DIST0`, \
                  though the source has not changed. Under Passes, `clip-planes` is the one that did it. The plane \
                  is `user_clip_plane` under Inputs: type another, and the distance in Result follows.",
        sights: [(FinalNir, "location=VARYING_SLOT_POS"), (FinalNir, "location=VARYING_SLOT_CLIP_DIST0")],
        view: &[],
        start: || {
            // The samples of seed 0 have no plane.
            let mut session = TRANSFORM.compiled();
            session.run.seed = 1;
            session
        },
        change: |session| session.options.key.extend([("ucp_enables".to_owned(), 1)]),
    },
    Lesson {
        title: "Instruction selection",
        text: "One machine instruction can cover several of NIR. Here `fmul`, `fneg` and `fadd` became a single \
               `mad.f32` with a `(neg)` on a source. It is selected, so those three lines are lit in Source.",
        invitation: "Change fadd to fmax",
        outcome: "No instruction multiplies and takes a maximum, so there are now a `mul.f` and a `max.f`.",
        sights: [(Scheduled, "mad.f32"), (Scheduled, "max.f")],
        view: &[],
        start: || GRADIENT.compiled(),
        change: |session| edit_source(session, "= fadd", "= fmax"),
    },
    Lesson {
        title: "Delay slots",
        text: "Nothing in the hardware waits for an ALU result: three other slots must pass before it is read. This \
               is Mesa's code, where `(rpt1)nop` fills two of those between `bary.f` and `mad.f32`.",
        invitation: "Delete the nop",
        outcome: "The `mad.f32` now reads its sources before they are written. The check names both instructions, \
                  and the blue channel is wrong.",
        sights: [(Scheduled, "(rpt1)nop"), (Scheduled, "mad.f32")],
        view: &[],
        start: || GRADIENT.running_mesas(),
        change: |session| edit_listing(session, "(rpt1)nop\n", ""),
    },
    Lesson {
        title: "Sync flags",
        text: "A texture result takes too long, and too variable a time, for nops. The first instruction that needs \
               it carries `(sy)`, and stalls until it has arrived. `(ss)` does the same for `sqrt` and `sin`. The \
               Debugger's timeline shows stalls hatched.",
        invitation: "Delete every (sy)",
        outcome: "The run takes fewer cycles, and is wrong: the texels are used before they have come.",
        sights: [(Scheduled, "(sy)"), (Scheduled, "sam")],
        view: &[],
        start: || RIPPLE.running_mesas(),
        change: |session| edit_listing(session, "(sy)", ""),
    },
    Lesson {
        title: "Allocation and occupancy",
        text: "All waves on a core share one register file, and each gets room up to the highest register that the \
               shader names. This one stays within six vec4s, so all 16 waves fit. The bars in Scheduled count \
               the live registers, Resources shows what limits the waves, and Profile what that costs.",
        invitation: "Write to r23.x",
        outcome: "An idle `mov` has raised the footprint to 24 vec4s. Only 4 waves fit, so little can run while one waits \
                  for its samples, and a frame takes twice as long.",
        sights: [(Scheduled, "mad.f32"), (Scheduled, "r23.x")],
        view: &[("ir3", "resources"), ("editing", "false"), ("result", "profile")],
        start: || RIPPLE.running_mesas(),
        change: |session| {
            edit_listing(session, "(rpt2)nop", "mov.u32u32 r23.x, 0\n(rpt1)nop");
            edit_listing(session, "6 full", "24 full");
        },
    },
    Lesson {
        title: "Spilling",
        text: "When more values are live than registers exist, some are kept in the fiber's private memory. This \
               shader needs none of that, but a debug flag forces it.",
        invitation: "Set spillall",
        outcome: "`stp` stores values and `ldp` brings them back. The result is the same, in more cycles.",
        sights: [(Scheduled, "bary.f"), (Scheduled, "stp.")],
        view: &[],
        start: || RAYMARCH.compiled(),
        change: |session| set_flag(session, "spillall"),
    },
    Lesson {
        title: "Divergence",
        text: "The fibers of a wave share one program counter. Those that leave this loop early are parked until the \
               slowest has finished, and rejoin at `(jp)`. Turn on the heat map to see what each wave pays, then \
               click a pixel on the set's edge: its lanes go out as the Debugger goes round the loop.",
        invitation: "Delete every (jp)",
        outcome: "The check names the line where the flag is missing, and the branch that parks fibers there. The \
                  emulator reports the hazard and lets them rejoin all the same, so the picture has not changed.",
        sights: [(Scheduled, "(jp)"), (Scheduled, "cov.s32f32")],
        view: &[],
        start: || MANDELBROT.running_mesas(),
        change: |session| edit_listing(session, "(jp)", ""),
    },
    Lesson {
        title: "The preamble",
        text: "Normalising the light's direction gives the same answer for every pixel. Such work is moved between \
               `shps` and `shpe`, where one fiber does it once for the whole draw and leaves it in the const file.",
        invitation: "Set nopreamble",
        outcome: "Every wave now does that work itself, in more issue slots.",
        sights: [(Scheduled, "shps"), (Scheduled, "rsq")],
        view: &[],
        start: || LIT_SPHERE.compiled(),
        change: |session| set_flag(session, "nopreamble"),
    },
    Lesson {
        title: "Half precision",
        text: "16-bit values live in half registers such as `hr0.x`, and `cov` converts to and from them. On this GPU \
               two halves make up one full register, so they cost half the room.",
        invitation: "Compile for the a420",
        outcome: "That GPU's compiler does no 16-bit arithmetic, so `mad.f16` is gone and the work is done in 32 bits.",
        sights: [(Scheduled, "mad.f16"), (Scheduled, "mul.f")],
        view: &[],
        start: || HALF_PRECISION.compiled(),
        change: |session| session.options.gpu = "a420".to_owned(),
    },
    Lesson {
        title: "Arrays and a0.x",
        text: "A small array stays in consecutive registers. To read an element that is only known at run time, \
               `mova` puts the index in `a0.x`, and an operand such as `r<a0.x + 4>` adds it to a register number.",
        invitation: "Use a fixed index",
        outcome: "Now the register is known when compiling, and `mova` is gone.",
        sights: [(Scheduled, "mova "), (Scheduled, "bary.f")],
        view: &[],
        start: || of_source(include_str!("../../static/lessons/array.nir").to_owned()),
        change: |session| {
            edit_source(session, "@load_reg_indirect (%0, %13) (base=0", "@load_reg (%0) (base=2")
        },
    },
    Lesson {
        title: "Encoding",
        text: "Each instruction is one 64-bit word, whose top three bits choose one of eight layouts. The strip at \
               the bottom names the fields of the selected `mad.f32`. Point at another word in Hex to compare.",
        invitation: "Add (sat) to mad.f32",
        outcome: "One bit of one word has changed, bit 42, which the strip names `sat`. Clamping to 0..1 costs no instruction.",
        sights: [(Scheduled, "mad.f32"), (Scheduled, "mad.f32")],
        view: &[],
        start: || GRADIENT.running_mesas(),
        change: |session| edit_listing(session, "mad.f32", "(sat)mad.f32"),
    },
    Lesson {
        title: "Between generations",
        text: "On the a630 an ALU result needs three slots before the next ALU instruction reads it. The All GPUs \
               tab shows this shader on every generation.",
        invitation: "Compile for the a750",
        outcome: "The a750 needs only two, so fewer slots are idle.",
        sights: [(Scheduled, "nop"), (Scheduled, "nop")],
        view: &[("ir3", "gpus")],
        start: || RAYMARCH.compiled(),
        change: |session| session.options.gpu = "a750".to_owned(),
    },
    Lesson {
        title: "A real miscompile",
        text: "This is the code that Mesa 25.0.7 made for a vote inside a branch. Its `prede` ends predication before \
               the stores, so lanes write that should not, and the results differ from the interpreter's. The check \
               sees only what is left of the `else`: a `predf` that is still in force at `end`. Later Mesa versions \
               get it right.",
        invitation: "Run ir3lab's code instead",
        outcome: "The emulator now agrees with the interpreter. Share turns either state into a bug report.",
        sights: [(Scheduled, "prede"), (Scheduled, "stib")],
        view: &[],
        start: || VOTE_IN_BRANCH.running_mesas(),
        change: |session| session.run.listing = None,
    },
];
