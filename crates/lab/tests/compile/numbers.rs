//! Arithmetic at its edges: float controls, odd sizes and 64 bits.

use crate::*;

const HALVES_ROUND_TO_ZERO: &str = "float_controls_execution_mode: 0x200\napi_subgroup_size: 128";
const HALVES_AND_SINGLES_FLUSH: &str = "float_controls_execution_mode: 0x18\napi_subgroup_size: 128";

#[test]
fn the_rounding_mode_holds_for_constants_and_variables_alike() {
    let body = "32 %constant = load_const (1.0019)
        32x2 %singles = vec2 %constant, %in.x
        16x2 %halves = f2f16 %singles
        32x2 %out = u2u32 %halves";
    let words = [1.0019_f32.to_bits(), 0, 0, 0];
    assert_eq!(kernel(HALVES_ROUND_TO_ZERO, body).stores(&words, "")[..2], [0x3c01; 2]);
    assert_eq!(kernel("", body).stores(&words, "")[..2], [0x3c02; 2]);
}

#[test]
fn flushing_survives_simplification_and_keeps_the_sign() {
    let negative_denormal = 0x8000_0007;
    for operation in ["fmul! %in.x, %one", "fcanonicalize %in.x", "fmin %in.x, %in.x", "fmax %in.x, %in.x"] {
        let case =
            kernel(HALVES_AND_SINGLES_FLUSH, &format!("32 %one = load_const (1.0)\n32 %out = {operation}"));
        for gpu in ["a530", "a630", "a750"] {
            assert_eq!(case.on(gpu).stores(&[negative_denormal, 0, 0, 0], "")[0], 0x8000_0000, "{operation}");
        }
    }
    let body = "16 %narrowed = f2f16 %in.x\n32 %bits = u2u32 %narrowed
        16 %half = u2u16 %in.y\n32 %widened = f2f32 %half\n32x2 %out = vec2 %bits, %widened";
    assert_eq!(
        kernel(HALVES_AND_SINGLES_FLUSH, body).stores(&[1e-6_f32.to_bits(), 5, 0, 0], "")[..2],
        [0, 0]
    );
}

#[test]
fn packed_halves_and_conversions_to_the_same_size_flush_too() {
    let body = "32 %packed = pack_half_2x16_split %in.x, %in.x
        32x2 %unpacked = unpack_half_2x16 %in.y
        32 %denormal = f2f32 %in.z
        32x4 %out = vec4 %packed, %unpacked.x, %unpacked.y, %denormal";
    let stored = kernel(HALVES_AND_SINGLES_FLUSH, body).stores(&[1e-6_f32.to_bits(), 0x3c00_8005, 5, 0], "");
    assert_eq!(stored[..4], [0, 0x8000_0000, 1_f32.to_bits(), 0]);
}

#[test]
fn dot_products_of_halves_clamp_only_their_final_sum() {
    let body = "32 %signed = sdot_2x16_iadd_sat %in.x, %in.x, %in.y
        32 %clamped = sdot_2x16_iadd_sat %in.x, %in.x, %in.z
        32 %unsigned = udot_2x16_uadd_sat %in.x, %in.x, %in.y
        32 %wrapped = udot_2x16_uadd %in.x, %in.x, %in.y
        32x4 %out = vec4 %signed, %clamped, %unsigned, %wrapped";
    let stored = kernel("", body).stores(&[0x8000_8000, -5_i32 as u32, 5, 0], "");
    assert_eq!(stored[..4], [0x7fff_fffb, 0x7fff_ffff, u32::MAX, 0x7fff_fffb]);
}

#[test]
fn an_exact_product_and_sum_fuse_and_still_round_twice() {
    let case = kernel("", "32 %product = fmul! %in.x, %in.x\n32 %out = fadd! %product, %in.y");
    assert_has(&case.compiled().scheduled.text, &["mad.f32"], &["mul.f"]);
    let x = 1.0 + 2.0_f32.powi(-13);
    assert_eq!(case.stores(&[x, -(x * x), 0.0, 0.0].map(f32::to_bits), "")[0], 0);
}

#[test]
fn ldexp_reaches_both_ends_of_the_range() {
    for (x, exponent, result) in
        [(0.25, 129, 2.0_f32.powi(127)), (2.0_f32.powi(100), -200, 2.0_f32.powi(-100))]
    {
        for power in ["%constant", "%in.y"] {
            let case = kernel(
                "",
                &format!("32 %constant = load_const ({exponent})\n32 %out = ldexp %in.x, {power}"),
            );
            assert_eq!(case.stores(&[f32::to_bits(x), exponent as u32, 0, 0], "")[0], result.to_bits());
        }
    }
}

#[test]
fn a_widened_shift_counts_modulo_its_own_width() {
    for (bits, op, result) in
        [(16, "shlg_ir3", 0x1a), (16, "shrm_ir3", 0), (8, "shlm_ir3", 2), (8, "shrg_ir3", 6)]
    {
        let body = format!(
            "{bits}x4 %narrow = u2u{bits} %in\n{bits} %r = {op} %narrow.x, %in.y, %narrow.z\n32 %out = u2u32 %r"
        );
        for case in [kernel("", &body).debug("nofp16"), kernel("", &body).on("a420")] {
            assert_eq!(case.stores(&[9 + 4 * u32::from(op == "shlg_ir3"), 17, 2, 0], "")[0], result, "{op}");
        }
    }
}

#[test]
fn narrow_and_wide_integers_have_every_operation() {
    let run = |bits: u32, op: &str, words| {
        let body = format!(
            "64 %x = pack_64_2x32 %in.xy\n64 %y = pack_64_2x32 %in.zw\n{bits} %a = u2u{bits} %x\n{bits} %b = u2u{bits} %y
            32 %four = load_const (4)\n{bits} %r = {op}\n64 %wide = u2u64 %r\n32x2 %out = unpack_64_2x32 %wide"
        );
        kernel("", &body).stores(words, "")[..2].to_vec()
    };
    assert_eq!(run(8, "umul_high %a, %b", &[200, 0, 100, 0]), [78, 0]);
    assert_eq!(run(8, "imul_high %a, %b", &[200, 0, 100, 0]), [234, 0]);
    assert_eq!(run(16, "ibitfield_extract %a, %four, %four", &[0xa5, 0, 0, 0]), [0xfffa, 0]);
    assert_eq!(run(64, "umul_high %a, %b", &[u32::MAX; 4]), [u32::MAX - 1, u32::MAX]);
    assert_eq!(run(64, "iadd_sat %a, %b", &[0, 1 << 31, 0, 1 << 31]), [0, 1 << 31]);
}

#[test]
fn a_64_bit_integer_rounds_once_on_its_way_to_a_float() {
    let x: u64 = (1 << 56) + (1 << 32) + 1;
    let case = kernel("", "64 %x = pack_64_2x32 %in.xy\n32 %out = u2f32 %x");
    assert_eq!(case.stores(&[x as u32, (x >> 32) as u32, 0, 0], "")[0], (x as f32).to_bits());
}

#[test]
fn a_conversion_rounds_as_it_states() {
    let body = "32x4 %out = @convert_alu_types (%in) (src_type=float32, dest_type=uint32, rounding_mode=ru, saturate=1)";
    assert_eq!(
        kernel("", body).stores(&[1.25, -3.0, 1e20, f32::NAN].map(f32::to_bits), ""),
        [2, 0, u32::MAX, 0]
    );
}

#[test]
fn a_reading_that_disagrees_with_its_constant_is_refused_there_and_noted_beside_a_use() {
    let notes = |body: &str| {
        Vec::from_iter(kernel("", body).compiled().notes.into_iter().map(|note| note.message)).join("\n")
    };
    let defined = "32 %out = load_const (0x40000000 = 2.500000)";
    assert_has(&kernel("", defined).refusal().cause, &["`2.500000` disagrees", "0x40000000 = 2.0"], &[]);

    let used =
        |reading| format!("32x2 %c = load_const (0x3e22f983, 0xffffffff)\n32 %out = mov %c ({reading}).x");
    for agreeing in ["0.159155, -nan", "0x3e22f983, -1", "1.591549e-01, 4294967295", ""] {
        assert_has(&notes(&used(agreeing)), &[], &["disagrees"]);
    }
    for disagreeing in ["0.16, -1", "0.159155, 0x1", "inf, -1", "0.159155f, -1"] {
        assert_has(&notes(&used(disagreeing)), &["disagrees"], &[]);
    }
}

#[test]
fn scans_of_64_bits_carry_between_words() {
    let scan = |operation: &str| {
        let body = format!(
            "64 %x = pack_64_2x32_split %in, %id\n64 %r = {operation}\n32 %out = unpack_64_2x32_split_y %r"
        );
        ["a630", "a750"].map(|gpu| compute("", &body).on(gpu).stores(&[1 << 31; 32], "")[5])
    };
    assert_eq!(scan("@reduce (%x) (reduction_op=iadd)"), [496 + 16; 2]);
    assert_eq!(scan("@reduce (%x) (reduction_op=umax, cluster_size=4)"), [7; 2]);
    assert_eq!(scan("@inclusive_scan (%x) (reduction_op=iadd)"), [15 + 3; 2]);
    assert_eq!(scan("@exclusive_scan (%x) (reduction_op=imax)"), [4; 2]);
    assert_eq!(scan("@inclusive_scan (%x) (reduction_op=ior)"), [7; 2]);
}

#[test]
fn atomics_that_the_hardware_lacks_are_loops_in_which_every_fiber_counts() {
    let of_32_fibers = |body: &str| {
        Case::new(format!(
            "shader: compute\nworkgroup_size: 32\n32 %zero = load_const (0)\n32x4 %origin = load_const (0, 0, 0, 0)
            64 %buffer = load_const (0x1000000)\n64 %big = load_const (0x80000001)\n32 %half = load_const (0.5)\n{body}"
        ))
        .on("a750")
    };
    for atomic in ["ssbo_atomic (%zero, %zero, %big)", "global_atomic (%buffer, %big)"] {
        let case = of_32_fibers(&format!("64 %old = @{atomic} (atomic_op=iadd)"));
        assert_has(&case.compiled().scheduled.text, &["cmpxchg"], &["add.untyped"]);
        assert_eq!(case.stores(&[3, 1], ""), [35, 17]);
        assert!(case.on("a660").refusal().cause.contains("64-bit atomics"));
    }
    let image = of_32_fibers(
        "64 %old = @image_atomic (%zero, %origin, %zero, %big) (format=r64_sint, atomic_op=imax)",
    );
    let inputs = r#"{"images": [{"size": [1, 1, 1], "type": "i32", "data": [-1, -1, 0, 0]}]}"#;
    assert_eq!(image.agreed(inputs).images[0].data, [0x8000_0001, 0, 0, 0]);
    let float = of_32_fibers("32 %old = @ssbo_atomic (%zero, %zero, %half) (atomic_op=fadd)");
    for gpu in ["a530", "a630"] {
        assert_eq!(float.on(gpu).stores(&[1.0_f32.to_bits()], ""), [17.0_f32.to_bits()]);
    }
}
