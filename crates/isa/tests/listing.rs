//! Listings and statistics, against what Mesa printed for the examples.

use ir3lab_isa::{Gpu, Limit, Listing, Needs, Occupancy, Stats, Variant, Words, assemble, parse_words};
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
        let printed = program.listing(GPU, &stats, &Variant::default(), ir3lab_isa::MesaVersion::V25_0);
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

fn words(text: &str) -> Vec<u64> {
    assemble(text, GPU).unwrap_or_else(|error| panic!("{text}: {error}"))
}

#[test]
fn what_mesas_assembler_takes_means_the_same_here() {
    let cases = [
        ("add.f r0.x, 2, r1.x", "add.f r0.x, (1.0), r1.x"),
        ("max.f hr0.x, hr1.x, (neg)1", "max.f hr0.x, hr1.x, (neg)h(0.5)"),
        ("rcp r0.x, 3", "rcp r0.x, (2.0)"),
        ("mul.f hr0.x, hr1.x, (4.0)", "mul.f hr0.x, hr1.x, h(4.0)"),
        ("sub.s hr0.x, -3, hr1.x", "sub.s hr0.x, h(-3), hr1.x"),
        ("mul.s r0.x, r1.x, 7", "mul.s24 r0.x, r1.x, 7"),
        ("stib.b.untyped.1d.u16.1.imm r2.x, r0.x, 0", "stib.b.untyped.1d.u16.1.imm hr2.x, r0.x, 0"),
        ("ldg.f16 r2.x, g[r0.x], 1", "ldg.f16 hr2.x, g[r0.x], 1"),
        ("mov.u32u32 r0.x, 1 (ss)\n(sy)\n(rpt2)\nnop", "mov.u32u32 r0.x, 1\n(sy)(ss)(rpt2)nop"),
        (
            "@fullsyncstart\n@fullnopstart\ntop: (jp)nop\n@fullnopend\njump #top\n@fullsyncend\nend",
            "top: (rpt5)nop\n(sy)(ss)nop\n(jp)nop\n(sy)(ss)nop\njump #top\nend",
        ),
    ];
    for (lenient, plain) in cases {
        assert_eq!(words(lenient), words(plain), "{lenient}");
    }
    for (text, cause) in [("mul.f r0.x, r1.x, 16", "index of the float table"), ("nop (sy)", "none follows")]
    {
        assert!(assemble(text, GPU).unwrap_err().cause.contains(cause), "{text}");
    }
}

#[test]
fn a_trace_tool_s_disassembly_is_read_without_its_remarks_and_filler() {
    let text = "\t:0:0000:0000[00000200x_00000000x] (rpt2)nop\n\t0000[                   ] nop
        :0:0001:0003[03000000x_00000000x] end
        :0:0002:0004[01000000x_00000400x] jump #l1026
        :7:0003:0005[fffffffex_ffffffffx] no match: fffffffeffffffff
        Register Stats:\n- used (full): 0-3 (cnt=4, max=3)\n- shaderdb: 4 instr, 3 nops";
    let all = [0x0000_0200_0000_0000, END, 0x0100_0000_0000_0400, 0xffff_fffe_ffff_ffff];
    assert_eq!(words(text), all);
    assert_eq!(parse_words(text).unwrap().words, all);
    let listing = Listing::parse(text, GPU).unwrap();
    assert_eq!((&listing.words[..], &listing.lines[..]), (&all[..2], &[1, 3][..]));

    let reached = "br p0.x, #on\nend\non: raw 0xFFFFFFFFFFFFFFFF";
    assert_eq!(Listing::parse(reached, GPU).unwrap_err().line, 3);
}

const END: u64 = 0x0300_0000_0000_0000;

#[test]
fn words_are_read_from_arrays_and_dumps() {
    const MOV: u64 = 0x204c_c001_0000_007c;
    let texts = [
        ("code = [0x7c, 0x204cc001, 0, 0, 0, 0, 0, 0, 0, 0x3000000]", None),
        ("0x204cc0010000007c, 0x0, 0, 0, 0x300000000000000", None),
        ("0x204cc0010000007cull, 0, 0, 0, 03000000_00000000", None),
        (
            "static const uint32_t fs[] = { /* a\n é */ 0x0000007cu, 0x204cc001,\n0, 0, 0, 0x0, 0, 0, // nops\n0,\n0x3000000 };",
            None,
        ),
        (
            "0000000100001000:\t\t0000: 0000007c 204cc001\n*\n0000000100001020:\t\t0020: 00000000 03000000",
            Some(0x1_0000_1000),
        ),
        (
            "000000: 0000007c 204cc001 00000000 00000000\t||=/*;L .|\n*\n000020: 00000000 03000000\t|....|",
            Some(0),
        ),
        (
            "0x40 <fs>:\t0x204cc0010000007c\t0x0000000000000000\n0x50 <fs+16>:\t0\t0\n0x60 <fs+32>:\t0x0300000000000000",
            Some(0x40),
        ),
        ("00000000: 7c00 0000 01c0 4c20  |.....L \n*\n00000020: 0000 0000 0000 0003  ........", Some(0)),
        (
            "00000000  7c 00 00 00  01 c0 4c 20  ||.....L |\n00000008  00 00 00 00  00 00 00 00  |........|\n*\n00000020  00 00 00 00  00 00 00 03  |........|\n00000028",
            Some(0),
        ),
    ];
    assert_eq!(parse_words("7c 00 00 00 01 c0 4c 20").unwrap().words, [MOV]);
    for (text, address) in texts {
        assert_eq!(parse_words(text), Ok(Words { words: vec![MOV, 0, 0, 0, END], address }), "{text}");
    }
    let refused = [
        ("00000000 03000000\n00000000", "the last word is cut off"),
        ("1000: 00000000 00000000\n1010: 00000000 03000000", "expected the row at address 0x1008"),
        ("03000000_00000000\n00000000", "expected a word of 16"),
    ];
    for (text, cause) in refused {
        let error = parse_words(text).unwrap_err();
        assert!(error.line == 2 && error.cause.starts_with(cause), "{text}: {error}");
    }
}

#[test]
fn an_attribute_without_a_name_is_known_by_its_number() {
    let listing =
        Listing::parse("end\n; VERT: inputs: r6.y (UNKNOWN slot=33 cm=f,il=0,b=0)", &Gpu::A630).unwrap();
    assert_eq!(listing.program.inputs[0].slot.to_string(), "VERT_ATTRIB_GENERIC18");
}
