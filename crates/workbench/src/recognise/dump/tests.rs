use crate::{Options, RunOptions, assemble, check, disassemble, gpu_of_dump, list, locate, run};

const CFFDUMP: &str = "\
gpu_id: 640
\t\twrite SP_VS_OBJ_START (a81c)
\t\t\tSP_VS_OBJ_START: 0x4000\t\tbase=4000, offset=0, size=4096
0000000000004000:\t\t0000: 0000004d 204cc00d 2009000d 4210000e 00000000 03000000
*
\t\t\t:1:0000:0000[204cc00dx_0000004dx] mov.u32u32 r3.y, 77
\t\t\t:2:0001:0001[4210000ex_2009000dx] add.u r3.z, r3.y, 9
\t\t\t:0:0002:0002[03000000x_00000000x] end
\t\t\tStats:
\t\t\t- shaderdb: 3 instr, 0 nops, 3 non-nops, 1 mov, 0 cov
0000000000009000:\t0000: 48a81c02 00004000 00000000
\t\topcode: CP_LOAD_STATE6_FRAG (34) (4 dwords)
\t\t\t{ DST_OFF = 0 | STATE_TYPE = ST6_SHADER | STATE_SRC = SS6_INDIRECT | STATE_BLOCK = SB6_FS_SHADER | NUM_UNIT = 1 }
\t\t\t{ EXT_SRC_ADDR = 0x4080 }
\t\t\t{ EXT_SRC_ADDR_HI = 0x1 }
\t\t\t:1:0000:0000[204cc010x_000004d2x] mov.u32u32 r4.x, 1234
\t\t\t:0:0001:0001[03000000x_00000000x] end
";

fn shader(number: u32) -> Options {
    Options { shader: Some(number), ..Options::default() }
}

/// The stage and the address of each shader, and a star for the default.
fn summary(text: &str) -> Vec<String> {
    let row = |it: crate::ShaderEntry| {
        format!("{} {}{}", it.stage, it.address.unwrap_or_default(), if it.default { "*" } else { "" })
    };
    list(text).unwrap().into_iter().map(row).collect()
}

#[test]
fn cffdump_gives_each_shader_once_with_its_stage_and_address() {
    let two_draws = CFFDUMP.repeat(2);
    assert_eq!(summary(&two_draws), ["vertex 0x4000", "fragment 0x100004080*"]);
    assert_eq!(gpu_of_dump(&two_draws), Some("a640"));
    assert_eq!(check(&two_draws, &shader(1)).unwrap()[0].line, 7);
    assert_eq!(disassemble(two_draws.as_bytes(), &shader(2)).unwrap(), "mov.u32u32 r4.x, 1234\nend\n");
}

#[test]
fn an_address_leads_to_its_instruction() {
    let found = |address| locate(CFFDUMP, &Options::default(), address).map(|at| (at.shader, at.instruction));
    assert_eq!([found(0x4010), found(0x1_0000_408c), found(8)], [Ok((1, 2)), Ok((2, 1)), Ok((2, 1))]);
    assert!(found(0x4018).unwrap_err().cause.ends_with("shader 1, at 0x4000"));
}

#[test]
fn the_words_in_brackets_are_disassembled_whatever_their_text() {
    for text in ["nop", "frob r0.x"] {
        let line = format!("0000 [03000000_00000000] {text}\n");
        assert_eq!(disassemble(line.as_bytes(), &Options::default()).unwrap(), "end\n");
    }
}

#[test]
fn rows_whose_addresses_look_like_times_are_read_with_their_gaps() {
    let rows = "00001000: 000004d2 204cc010\n*\n00001020: 00000000 03000000\n";
    assert_eq!(
        assemble(rows, &Options::default()).unwrap(),
        [0x204c_c010_0000_04d2, 0, 0, 0, 0x0300_0000 << 32]
    );
    assert_eq!(summary(rows), ["unknown 0x1000*"]);
}

fn ascii85(dwords: &[u32]) -> String {
    let digits = |dword: u32| {
        (0..5).rev().map(|place| char::from(b'!' + (dword / 85u32.pow(place) % 85) as u8)).collect()
    };
    dwords.iter().map(|&dword| if dword == 0 { "z".to_owned() } else { digits(dword) }).collect()
}

/// Three shaders in one buffer: one that a packet points at, one in the registers, and one that nothing points at.
fn devcoredump() -> String {
    let options = Options { gpu: "a740".to_owned(), ..Options::default() };
    let mut code = vec![0x3f80_0000; 32];
    for number in [11, 22, 33] {
        let words = assemble(&format!("mov.u32u32 r0.x, {number}\nend"), &options).unwrap();
        code.extend(words.iter().flat_map(|&word| [word as u32, (word >> 32) as u32]));
        code.resize(code.len().next_multiple_of(32), 0);
    }
    format!(
        "---\nmodule: msm\nrevision: 0 (67.5.10.1)\nbos:
  - iova: 0x0000000100001000\n    size: 4096\n    name: shaders\n    data: !!ascii85 |\n     {}
  - iova: 0x0000000100002000\n    size: 4096\n    data: !!ascii85 |\n     {}
clusters:\n  - cluster-name: CLUSTER_SP_PS\n    - context: 0
      - {{ offset: 0x02a60c, value: 0x00001100 }}\n      - {{ offset: 0x02a610, value: 0x00000001 }}\n",
        ascii85(&code),
        ascii85(&[0x48a8_1c02, 0x1080, 1]),
    )
}

#[test]
fn a_devcoredump_opens_at_the_shader_that_was_bound() {
    let dump = devcoredump();
    assert_eq!(summary(&dump), ["vertex 0x100001080", "fragment 0x100001100*", "unknown 0x100001180"]);
    assert_eq!(gpu_of_dump(&dump), Some("a740"));
    assert_eq!(disassemble(dump.as_bytes(), &shader(3)).unwrap(), "mov.u32u32 r0.x, 33\nend\n");
    assert!(run(&dump, &Options::default(), &RunOptions::default()).unwrap().cycles > 0);
    let session = crate::link::Session { source: dump, ..Default::default() };
    assert_eq!(summary(&crate::link::for_sharing(session).source), ["unknown 0x100001100*"]);
}

#[test]
fn a_damaged_or_empty_devcoredump_is_refused_with_its_place() {
    let dump = devcoredump();
    let error = list(&dump.replacen("|\n     ", "|\n     ~", 1)).unwrap_err();
    assert_eq!((error.line, error.column), (9, 6));
    let empty = "bos:\n  - iova: 0x1000\n    data: !!ascii85 |\n     zzz\n";
    assert!(check(empty, &Options::default()).unwrap_err().cause.contains("no shader was found"));
    for end in (0..dump.len()).step_by(7) {
        assert!(list(&dump[..end]).is_ok_and(|shaders| shaders.len() <= 3) || end < 600, "cut at {end}");
    }
}
