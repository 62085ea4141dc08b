use super::*;

macro_rules! example {
    ($file:literal) => {
        include_str!(concat!("../../../../static/examples/", $file))
    };
}

const KERNEL: &str = "@localsize 1, 1, 1\n@buf 4
mov.u32u32 r0.x, 0\nmov.u32u32 r0.y, 7\nmov.u32u32 r0.z, 9
top: (rpt5)nop\n(nop3) add.u r0.x, r0.x, r0.y\n(nop3) cmps.u.lt p0.x, r0.x, r0.z\n(rpt2)nop\nbr p0.x, #top
mov.u32u32 r0.y, 0\n(rpt5)nop\nstib.b.untyped.1d.u32.1.imm r0.x, r0.y, 0\nend\n";

fn pair(old: &str, new: &str) -> Pair {
    let options = Options::default();
    let side = |name, source| Side { name, source, options: &options, code: Choice::Logged };
    Pair::new(side("A", old), side("B", new), &RunOptions::default()).unwrap()
}

fn changes(rows: Vec<Row>) -> Vec<String> {
    let changed = rows.into_iter().filter(|row| matches!(row.change, Change::Added | Change::Removed));
    changed.map(|row| row.change.sign().to_owned() + &row.text).collect()
}

#[test]
fn other_registers_and_labels_are_no_change_even_where_one_is_reused() {
    let renamed = KERNEL.replace("r0.x", "r5.w").replace("p0.x", "p0.y").replace("top", "again");
    let renamed = renamed.replace("r0.y, 0\n", "r2.x, 0\n");
    let pair = pair(KERNEL, &renamed);
    assert_eq!((pair.code(), pair.results().unwrap().agreement), (vec![], Agreement::Agree));
}

#[test]
fn reading_another_value_is_a_change_of_that_line_alone() {
    let pair = pair(KERNEL, &KERNEL.replace("r0.x, r0.x, r0.y", "r0.x, r0.x, r0.z"));
    assert_eq!(changes(pair.code()), ["-(nop3) add.u r0.x, r0.x, r0.y", "+(nop3) add.u r0.x, r0.x, r0.z"]);
    let Results { agreement, grounds, cycles, nanoseconds } = pair.results().unwrap();
    assert_eq!(
        (agreement, &*grounds),
        (Agreement::Differ, "SSBO 0[0] is 14 by A, and 9 by B, on the samples of seed 0")
    );
    assert!(cycles[0] > cycles[1]);
    assert!(nanoseconds[0] >= nanoseconds[1] && nanoseconds[1] > Some(0));
}

#[test]
fn a_jump_to_another_place_and_a_result_in_the_wrong_register_are_changes() {
    let moved = KERNEL.replace("top: ", "").replace("mov.u32u32 r0.z", "top: mov.u32u32 r0.z");
    assert_eq!(changes(pair(KERNEL, &moved).code()), ["-br p0.x, #-4", "+br p0.x, #-5"]);
    let colour = |register| {
        format!(
            "mov.u32u32 r1.x, 1\nmov.u32u32 {register}, 2\nend\n; FRAG: outputs: r1.x (FRAG_RESULT_DATA0)"
        )
    };
    assert_eq!(changes(pair(&colour("r1.y"), &colour("r1.z")).code()), ["-end", "+end"]);
}

#[test]
fn a_listing_is_judged_by_the_other_side_s_nir() {
    let agreement = |nir, listing| pair(nir, listing).results().unwrap();
    assert_eq!(agreement(example!("ripple.nir"), example!("ripple.mesa.asm")).agreement, Agreement::Agree);
    let wrong = agreement(example!("vote-in-branch.nir"), example!("vote-in-branch.mesa.asm"));
    assert!(wrong.agreement == Agreement::Differ && wrong.grounds.starts_with("B does not do"), "{wrong:?}");
}

#[test]
fn a_log_stands_for_its_listing_and_a_source_for_ours() {
    let log = [example!("gradient.nir"), example!("gradient.mesa.asm")].concat();
    let edited = example!("gradient.nir").replace("fneg %12", "fabs %12");
    let pair = pair(&log, &edited);
    assert_eq!(
        (pair.makers(), pair.results().unwrap().agreement),
        ([Maker::Mesa, Maker::Compiler], Agreement::Differ)
    );
}

#[test]
fn programs_that_write_nothing_do_not_agree() {
    assert_eq!(pair("end", "nop\nend").results().unwrap().agreement, Agreement::NotCompared);
}

#[test]
fn in_texts_renumbered_values_are_no_change_and_only_neighbours_are_shown() {
    assert_eq!(changes(of_texts("%0 = fneg %7\n", "%0 = undef\n%1 = fneg %8\n")), ["+%0 = undef"]);
    let texts: Vec<_> = of_texts("a\nb\nc\nd\n", "a\nb\nc\ne\n").into_iter().map(|row| row.text).collect();
    assert_eq!(texts, ["line 2 before, line 2 after", "b", "c", "d", "e"]);
}
