//! The lessons. `claims.rs` checks what each of them claims.

use lab::link::Session;

use super::*;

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
               value on entry and another from the previous turn. Point at a `phi` in Final NIR to see its uses. \
               The scheduled code has none: all of a phi's values were given one register.",
        invitation: "Start the counter at its limit",
        outcome: "The counter's `phi` now starts at the limit, so the loop ends at once and the run takes fewer cycles.",
        start: || MANDELBROT.compiled(),
        change: |session| edit_source(session, "%111 = phi b0: %136 (0x0)", "%111 = phi b0: %29"),
    },
    Lesson {
        title: "Lowering",
        text: "Lowering rewrites what the hardware lacks in terms of what it has. The variant key tells the compiler \
               about state outside the shader. This GPU knows nothing of OpenGL's user clip planes, for one.",
        invitation: "Enable a clip plane",
        outcome: "Final NIR now computes a distance from the position and stores it to `VARYING_SLOT_CLIP_DIST0`, \
                  though the source has not changed. The Passes tab shows which pass did it.",
        start: || TRANSFORM.compiled(),
        change: |session| session.options.key.extend([("ucp_enables".to_owned(), 1)]),
    },
    Lesson {
        title: "Instruction selection",
        text: "One machine instruction can cover several of NIR. Here `fmul`, `fneg` and `fadd` became a single \
               `mad.f32` with a `(neg)` on a source. Select it to see where it came from.",
        invitation: "Change fadd to fmax",
        outcome: "No instruction multiplies and takes a maximum, so there are now a `mul.f` and a `max.f`.",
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
        start: || RIPPLE.running_mesas(),
        change: |session| edit_listing(session, "(sy)", ""),
    },
    Lesson {
        title: "Allocation and occupancy",
        text: "All waves on a core share one register file, and each gets room up to the highest register that the \
               shader names. This one stays within two vec4s, so all 16 waves fit. The bars beside compiled code \
               count live registers; the Resources tab shows the limit.",
        invitation: "Write to r23.x once",
        outcome: "One idle `mov` has raised the footprint to 24 vec4s. Only 4 waves fit, so less can run during a stall.",
        start: || GRADIENT.running_mesas(),
        change: |session| {
            edit_listing(session, "(rpt1)nop", "mov.u32u32 r23.x, 0\nnop");
            edit_listing(session, "2 full", "24 full");
        },
    },
    Lesson {
        title: "Spilling",
        text: "When more values are live than registers exist, some are kept in the fiber's private memory. This \
               shader needs none of that, but a debug flag forces it.",
        invitation: "Set spillall",
        outcome: "`stp` stores values and `ldp` brings them back. The result is the same, in more cycles.",
        start: || RAYMARCH.compiled(),
        change: |session| set_flag(session, "spillall"),
    },
    Lesson {
        title: "Divergence",
        text: "The fibers of a wave share one program counter. Those that leave this loop early are parked until the \
               slowest has finished, and rejoin at `(jp)`. Turn on the heat map to see what each wave pays, then \
               click a pixel on the set's edge and watch its lanes go out.",
        invitation: "Delete every (jp)",
        outcome: "Parked fibers are never picked up again, and the check says where the flag is missing.",
        start: || MANDELBROT.running_mesas(),
        change: |session| edit_listing(session, "(jp)", ""),
    },
    Lesson {
        title: "The preamble",
        text: "Normalising the light's direction gives the same answer for every pixel. Such work is moved between \
               `shps` and `shpe`, where one fiber does it once for the whole draw and leaves it in the const file.",
        invitation: "Set nopreamble",
        outcome: "Every wave now does that work itself, in more issue slots.",
        start: || LIT_SPHERE.compiled(),
        change: |session| set_flag(session, "nopreamble"),
    },
    Lesson {
        title: "Half precision",
        text: "16-bit values live in half registers such as `hr0.x`, and `cov` converts to and from them. On this GPU \
               two halves make up one full register, so they cost half the room.",
        invitation: "Compile for the a420",
        outcome: "That GPU's compiler does no 16-bit arithmetic, so `mad.f16` is gone and the work is done in 32 bits.",
        start: || HALF_PRECISION.compiled(),
        change: |session| session.options.gpu = "a420".to_owned(),
    },
    Lesson {
        title: "Arrays and a0.x",
        text: "A small array stays in consecutive registers. To read an element that is only known at run time, \
               `mova` puts the index in `a0.x`, and an operand such as `r<a0.x + 4>` adds it to a register number.",
        invitation: "Use a fixed index",
        outcome: "Now the register is known when compiling, and `mova` is gone.",
        start: || of_source(include_str!("../../static/lessons/array.nir").to_owned()),
        change: |session| {
            edit_source(session, "@load_reg_indirect (%0, %13) (base=0", "@load_reg (%0) (base=2")
        },
    },
    Lesson {
        title: "Encoding",
        text: "Each instruction is one 64-bit word, whose top three bits choose one of eight layouts. Point at the \
               third and fourth word in Hex: the strip at the bottom names their fields.",
        invitation: "Add (sat) to mad.f32",
        outcome: "One bit of one word has changed, bit 42. Clamping to 0..1 costs no instruction.",
        start: || GRADIENT.running_mesas(),
        change: |session| edit_listing(session, "mad.f32", "(sat)mad.f32"),
    },
    Lesson {
        title: "Between generations",
        text: "On the a630 an ALU result needs three slots before the next ALU instruction reads it. The All GPUs \
               tab shows this shader on every generation.",
        invitation: "Compile for the a750",
        outcome: "The a750 needs only two, so fewer slots are idle.",
        start: || RAYMARCH.compiled(),
        change: |session| session.options.gpu = "a750".to_owned(),
    },
    Lesson {
        title: "A real miscompile",
        text: "This is the code that Mesa 25.0.7 made for a vote inside a branch. Its `prede` ends predication before \
               the stores, so lanes write that should not, and the check reports it. Later Mesa versions get it right.",
        invitation: "Run ir3lab's code instead",
        outcome: "The emulator now agrees with the interpreter. Share turns either state into a bug report.",
        start: || VOTE_IN_BRANCH.running_mesas(),
        change: |session| session.run.listing = None,
    },
];
