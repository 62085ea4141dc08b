//! The static check: each rule with code that breaks it, and the same code mended.

use ir3lab_isa::check::{Declared, Finding, Severity, check, endless_loops};
use ir3lab_isa::{Gpu, Listing};

/// `code` has `|` between its lines.
fn findings(gpu: &Gpu, code: &str) -> Vec<Finding> {
    let listing = Listing::parse(&format!("{}\n@in(r0.x) in0", code.replace('|', "\n")), gpu).unwrap();
    check(&listing.program, &listing.lines, gpu, &Declared::default())
}

fn hazards(gpu: &Gpu, code: &str) -> Vec<String> {
    let hazards = findings(gpu, code).into_iter().filter(|finding| finding.severity == Severity::Hazard);
    hazards.map(|finding| finding.message).collect()
}

/// The code is clean with its `{..}` part, and has a hazard that says `expected` without it.
fn needs(gpu: &Gpu, code: &str, expected: &str) {
    assert_eq!(hazards(gpu, &code.replace(['{', '}'], "")), [""; 0], "{code}");
    let (before, rest) = code.split_once('{').unwrap();
    refuses(gpu, &format!("{before}{}", rest.split_once('}').unwrap().1), expected);
}

fn refuses(gpu: &Gpu, code: &str, expected: &str) {
    let found = hazards(gpu, code);
    assert!(found.iter().any(|message| message.contains(expected)), "{code}: {found:?}");
}

const A630: &Gpu = &Gpu::A630;
const A660: &Gpu = &Gpu::A660;
const DIVERGE: &str = "cmps.u.eq p0.x, r0.x, 0|(rpt5)nop";

#[test]
fn a_finding_names_both_instructions_the_register_and_the_fix() {
    let [finding] = &findings(A630, "mov.u32u32 r1.x, 0|nop|rcp r2.x, r1.x|(ss)end")[..] else { panic!() };
    assert_eq!((finding.line, finding.related_line), (3, Some(1)));
    assert_eq!(
        finding.message,
        "rcp reads r1.x 5 slots too soon after the mov at line 1 wrote it; put (rpt4)nop between them"
    );
}

#[test]
fn delay_slots_hold_on_every_path() {
    needs(
        A630,
        "top: add.u r1.y, r1.x, 1|add.u r1.x, r2.x, 1|(rpt1)nop|{nop|}br p0.x, #top|end",
        "1 slot too soon",
    );
    needs(
        A630,
        "mov.u32u32 r1.x, 0|{(rpt2)nop|}br p0.x, #skip|(rpt2)nop|skip: add.u r1.y, r1.x, 1|end",
        "3 slots too soon",
    );
    needs(A630, "(rpt3)mov.u32u32 r1.x, 0|{(rpt2)nop|}(rpt3)sin r2.x, (r)r1.x|(ss)end", "3 slots too soon");
    needs(A630, "mov.u16u16 hr2.y, 0|(rpt4)nop|{nop|}add.u r2.x, r1.x, 1|end", "reads r1.x");
}

#[test]
fn pending_results_and_sources_need_their_flag() {
    needs(
        A630,
        "sam (f32)(y)r1.x, r0.x, s#0, t#0|{(sy)}mov.u16u16 hr9.x, hr2.z|end",
        "reads hr2.z before the sam",
    );
    needs(A630, "rcp r1.x, r0.x|{(ss)}mov.u32u32 r1.x, 0|end", "still to deliver there");
    needs(A630, "sam (f32)(x)r1.x, r0.x, s#0, t#0|{(ss)}mov.u32u32 r0.y, 0|(sy)end", "add (sy) or (ss)");
    needs(A630, "rcp r1.x, r0.x|{(ss)nop|}stl.u32 l[r0.x], r1.x, 1|end", "add (ss) on a nop before it");
    needs(A660, "mov.u32u32 r48.x, 1|add.u r49.x, r48.x, 1|{(ss)}mov.u16u16 hr48.x, 0|end", "add (ss)");
    needs(
        &Gpu::A750,
        "sam (f32)(x)r1.x, r0.x, s#0, t#0|alias.tex.b32.0 r5.x, r1.x|{(sy)}sam (f32)(x)r2.x, r5.x, s#0, t#0|(sy)end",
        "reads r1.x",
    );
    needs(
        A630,
        "mova1 a1.x, 4|(rpt5)nop|ldc.1.k.imm c[a1.x], 0, 0|mov.u32u32 r1.x, c0.x|{(sy)}mov.u32u32 r1.y, c1.x|end",
        "reads c1.x",
    );
}

#[test]
fn the_other_arm_waits_only_for_shared_registers() {
    let arms = |first: &str, second: &str| {
        format!("{DIVERGE}|br p0.x, #else|{first}|jump #join|else: {second}|join: (ss)(jp)end")
    };
    assert_eq!(hazards(A630, &arms("rcp r1.x, r0.x", "(jp)mov.u32u32 r1.x, 0")), [""; 0]);
    needs(A630, &arms("mov.u32u32 r48.x, r0.x", "{(ss)}(jp)mov.u32u32 r1.x, r48.x"), "reads r48.x");
    needs(
        A630,
        &format!(
            "{DIVERGE}|predt|rcp r1.x, r0.x|predf|mov.u32u32 r1.x, 0|prede|{{(ss)}}mov.u32u32 r1.x, 1|end"
        ),
        "add (ss)",
    );
}

#[test]
fn parked_fibers_need_jp() {
    needs(
        A630,
        &format!("{DIVERGE}|br p0.x, #else|jump #join|else: (jp)nop|join: {{(jp)}}end"),
        "the jump at line 4 can park",
    );
    needs(A630, &format!("top: {DIVERGE}|br p0.x, #top|{{(jp)}}end"), "add (jp)");
    assert_eq!(hazards(A630, "cmps.u.eq p0.x, c0.x, 0|(rpt5)nop|br p0.x, #out|nop|out: end"), [""; 0]);
}

#[test]
fn released_things_stay_released() {
    refuses(A630, "bary.f (ei)r1.x, 0, r0.x|bary.f r1.y, 1, r0.x|end", "move (ei)");
    refuses(
        A630,
        "mova a0.x, hr0.x|(rpt5)nop|(ul)mov.u32u32 r1.x, c<a0.x + 1>|mov.u32u32 r1.y, c<a0.x + 2>|end",
        "move (ul)",
    );
    needs(
        A630,
        "mova a0.x, hr0.x|(rpt5)nop|{(ul)}mov.u32u32 r1.x, c<a0.x + 1>|mova a0.x, hr0.y|end",
        "add (ul)",
    );
    refuses(A630, "(eq)nop|mov.u32u32 r1.x, 0|(rpt5)nop|dsx (f32)(x)r2.x, r1.x|(sy)end", "move (eq)");
}

#[test]
fn fixed_sequences_are_complete() {
    needs(A630, "predt|nop|{prede|}end", "put prede before it");
    needs(A660, "predt|nop|prede|{(rpt6)nop|}end", "add (rpt6)nop");
    needs(A630, "bar.g|{(sy)(ss)}mov.u32u32 r1.x, 0|end", "add (sy)(ss)");
    needs(A630, "top: kill p0.x|{br p0.x, #out|}br p0.y, #top|out: (jp)end", "could spin");
    needs(A630, "dsxpp.1 (x)r1.x, r0.x|{dsxpp.1.p (x)r1.x, r0.x|}(sy)end", "a copy with .p");
    refuses(
        A630,
        "shps #main|getone #main|mov.u32u32 r0.x, 0|(sy)(ss)shpe|main: (jp)mov.u32u32 r1.x, r0.x|end",
        "overwrites the input in r0.x",
    );
}

#[test]
fn operands_that_encode_may_still_be_illegal() {
    for (gpu, code, expected) in [
        (A630, "add.f r1.x, c0.x, c0.y", "two consts"),
        (A630, "add.u r1.x, r48.x, c0.y", "beside a const"),
        (A630, "add.u r1.x, (neg)r0.x, 1", "modifier"),
        (A630, "mad.f32 r1.x, r0.x, r48.x, r0.x", "second source"),
        (&Gpu::A530, "mad.f32 r1.x, r0.x, r0.x, c<a0.x + 0>", "misreads"),
        (A660, "ldc.offset0.1.imm r1.x, r48.x, 0", "cannot read a shared register"),
        (A630, "rcp r1.x, c0.x", "reads only registers"),
        (A630, "(rpt1)rcp r1.x, (r)r0.x", "cannot be repeated"),
        (A630, "(rpt1)add.u r1.x, r1.x, 1", "what an earlier one wrote"),
        (A630, "(rpt3)mov.u32u32 r47.z, 0", "does not exist"),
        (A630, "add.u r48.x, c0.x, 1", "a630 has no scalar ALU; the first GPU with it is a650"),
        (A660, "mad.f32 r48.x, r48.x, r48.y, r48.z", "not in the scalar ALU"),
        (&Gpu::A530, "(nop1) add.u r1.x, r0.x, 1", "has no (nopN)"),
    ] {
        refuses(gpu, code, expected);
    }
    let half_to_shared = "mov.u16u16 hr48.x, hr0.x|(ss)end";
    refuses(A660, half_to_shared, "go through a full one");
    assert_eq!(hazards(&Gpu::A730, half_to_shared), [""; 0]);
}

#[test]
fn a_spare_flag_is_only_a_note() {
    let found = findings(A630, "(sy)mov.u32u32 r1.x, 0|(jp)end");
    assert_eq!(
        found.iter().map(|finding| (finding.line, finding.severity)).collect::<Vec<_>>(),
        [(1, Severity::Note), (2, Severity::Note)]
    );
}

#[test]
fn what_mesa_emits_is_no_hazard() {
    let preamble = |body: &str| format!("shps #main|getone #main|{body}|(sy)(ss)shpe|main: (jp)");
    for (gpu, code) in [
        (&Gpu::A730, "or.b hup0.y, hr50.w, hr49.w|(ss)end".to_owned()),
        (&Gpu::A730, "mov.u16u16 hr4.w, 1|stib.b.typed.1d.u16.4.imm.base0 hr4.x, r0.x, 1|end".to_owned()),
        (&Gpu::A740, preamble("ldc.u.offset0.1.imm.base0 r63.x, 0, 3") + "end"),
        (&Gpu::A650, "ldc.u.offset0.4.imm.base0 r52.x, r50.z, 8|(sy)(ss)end".to_owned()),
        (&Gpu::A650, preamble("mova1 a1.x, 0|(rpt5)nop|ldc.1.k.imm c[a1.x], r50.z, 1") + "end"),
        (&Gpu::A650, "predt|nop|predf|nop|prede|(rpt6)nop|end".to_owned()),
        (A630, "fence.g.l.r.w|nop|end".to_owned()),
        (A630, "(ul)mad.f32 r1.x, r0.x, r0.x, c<a0.x + 0>|end".to_owned()),
        (A660, "top: getlast.w8 #out|getone #top|jump #out|nop|out: (jp)end".to_owned()),
        (&Gpu::A420, "(rpt3)bary.f (ei)r2.x, (r)0, r0.x|end".to_owned()),
        (A630, preamble("mov.u32u32 r0.x, 0") + "mov.u32u32 r0.x, 1|(rpt2)nop|add.u r1.x, r0.x, 1|end"),
    ] {
        assert_eq!(hazards(gpu, &code), [""; 0], "{code}");
    }
}

#[test]
fn an_early_preamble_has_only_uniform_predicates() {
    let early = |compare: &str| {
        let code = format!("shps #main\ngetone #main\n{compare}, c0.x, 4\n(sy)(ss)shpe\nmain: (jp)end");
        let listing = Listing::parse(&code, &Gpu::A750).unwrap();
        let declared = Declared { early_preamble: true, ..Declared::default() };
        let found = check(&listing.program, &listing.lines, &Gpu::A750, &declared);
        found.iter().filter(|finding| finding.severity == Severity::Hazard).count()
    };
    assert_eq!([early("cmps.u.ge up0.x"), early("cmps.u.ge p0.x")], [0, 1]);
}

#[test]
fn varyings_are_released_after_their_reads_and_on_every_path() {
    needs(&Gpu::A420, "ldlv.u32 r2.y, l[4], 1|{(ss)}bary.f (ei)r2.x, 0, r0.x|(ss)end", "add (ss)");
    let header = "Native code for unnamed FRAG shader test with sha1 0:";
    let branching = |inside: &str, after: &str| {
        format!("{header}|{DIVERGE}|br p0.x, #out|bary.f {inside}r2.x, 0, r0.x|out: (jp){after}|end")
    };
    let release = "bary.f (ei)r63.x, 0, r0.x";
    assert_eq!(hazards(&Gpu::A420, &branching("", release)), [""; 0]);
    assert_eq!(hazards(&Gpu::A530, &branching("", "nop")), [""; 0]);
    refuses(&Gpu::A420, &branching("", "nop"), "add (ei)");
    refuses(&Gpu::A306, &branching("(ei)", "nop"), "where all paths pass");
}

/// What is said of the loop `top: BODY`, which is entered after `before` and repeated while `p0.x` holds.
fn endless(before: &str, body: &str) -> Vec<String> {
    let code = format!("{before}|top: {body}|br p0.x, #top|out: end").replace('|', "\n");
    let listing = Listing::parse(&code, A660).unwrap();
    let found = endless_loops(&listing.program, &listing.lines, A660).into_iter();
    found.filter(|finding| finding.severity == Severity::Hazard).map(|finding| finding.message).collect()
}

#[test]
fn a_loop_whose_test_cannot_change_is_found() {
    let from_zero = "mov.u32u32 r1.x, 0";
    for (before, body) in [
        ("nop", "add.u r1.y, r1.y, 1|cmps.u.lt p0.x, r1.x, c0.x"),
        ("nop", "add.u r1.x, r1.x, 0|cmps.u.lt p0.x, r1.x, c0.x"),
        ("nop", "add.u r2.x, r1.x, 1|cmps.s.lt p0.x, r2.x, r1.x"),
        ("cmps.f.lt p0.x, r1.x, c0.x", "add.f r1.x, r1.x, (1.0)"),
        ("nop", "mov.u32u32 r1.x, 0|add.u r1.x, r1.x, 1|cmps.u.lt p0.x, r1.x, c0.x"),
        ("nop", "sub.u r1.x, r1.x, 1|cmps.u.ge p0.x, r1.x, 0"),
        ("nop", "add.u r1.x, r1.x, 1|and.b r1.x, r1.x, 7|cmps.s.lt p0.x, r1.x, 8"),
        (from_zero, "add.u r1.x, r1.x, 2|cmps.s.ne p0.x, r1.x, 7"),
        (from_zero, "shl.b r1.x, r1.x, 1|cmps.u.lt p0.x, r1.x, 64"),
    ] {
        let found = endless(before, body);
        assert!(matches!(&found[..], [message] if message.contains("r1.x")), "{body}: {found:?}");
    }
    assert!(endless("nop", "add.u r1.x, r1.x, 1|jump #top")[0].contains("no way out"));
}

#[test]
fn a_loop_that_can_end_is_left_alone() {
    let from_zero = "mov.u32u32 r1.x, 0";
    for (before, body) in [
        (from_zero, "add.u r1.x, r1.x, 1|cmps.u.lt p0.x, r1.x, 10"),
        (from_zero, "add.u r1.x, r1.x, 2|cmps.s.ne p0.x, r1.x, 8"),
        (from_zero, "sub.u r1.x, r1.x, 1|cmps.s.gt p0.x, r1.x, -5"),
        (from_zero, "cmps.u.eq p0.x, r1.x, 0|mov.u32u32 r1.x, 1"),
        (from_zero, "cmps.u.ne p0.x, r1.x, 0"),
        (from_zero, "add.u hr2.y, hr2.y, h(1)|cmps.u.lt p0.x, r1.x, 10"),
        (from_zero, "mov.u32u32 r<a0.x + 0>, 1|cmps.u.eq p0.x, r1.x, 0"),
        ("nop", "cmps.s.eq p0.x, c4.y, 2"),
        ("nop", "ldl.u32 r1.x, l[r0.x], 1|cmps.u.eq p0.x, r1.x, 0"),
        ("nop", "mov.u32u32 r48.x, r0.x|cmps.u.ne p0.x, r48.x, r0.x"),
        ("nop", "add.u r1.x, r1.x, 1|cmps.u.eq p0.y, r1.x, 9|br p0.y, #out|cmps.u.eq p0.x, r0.x, 0"),
        ("nop", "add.u r1.x, r1.x, 1|cmps.u.lt p0.y, r1.x, 9|br p0.y, #top|cmps.u.eq p0.x, r0.x, 0"),
        ("nop", "add.u r1.x, r1.x, 1|cmps.u.lt p0.x, r1.x, 9|predf|cmps.u.eq p0.x, r0.x, 0|prede"),
    ] {
        assert_eq!(endless(before, body), [""; 0], "{body}");
    }
}

#[test]
fn a8xx_has_rules_of_its_own() {
    let a830 = &Gpu::A830;
    let uniform_branch = "; CL: outputs:|cmps.s.eq up0.x, c0.x, 0|(ss)br p0.x, #2|nop|{(jp)}end";
    needs(a830, uniform_branch, "the two waves of a pair");
    assert_eq!(hazards(&Gpu::A750, &uniform_branch.replace("{(jp)}", "")), [""; 0]);

    let early = |wait: &str| {
        let code =
            format!("shps #5\ngetone #4\nldc.u.offset0.1.imm r48.x, 0, 0\n{wait}nop\n(sy)(ss)shpe\n(jp)end");
        let listing = Listing::parse(&code, a830).unwrap();
        let found = check(
            &listing.program,
            &listing.lines,
            a830,
            &Declared { early_preamble: true, ..Declared::default() },
        );
        found.iter().filter(|finding| finding.severity == Severity::Hazard).count()
    };
    assert_eq!([early("(sy)"), early("")], [0, 1]);
}

#[test]
fn a_read_after_last_is_noted() {
    let found = findings(&Gpu::A750, "add.f r1.x, (last)r0.x, (1.0)|add.f r1.y, r0.x, (2.0)|end");
    assert_eq!(Vec::from_iter(found.iter().map(|it| (it.line, it.severity))), [(2, Severity::Note)]);
}
