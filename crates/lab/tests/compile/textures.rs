//! Levels of detail, residency, and the less usual shapes of images.

use crate::*;

/// A texture of 8 by 8 whose texels hold the number of their level.
fn levels(settings: &str) -> String {
    let data: Vec<_> = [64, 16, 4, 1]
        .into_iter()
        .zip(0u8..)
        .flat_map(|(texels, level)| vec![f32::from(level); 4 * texels])
        .collect();
    format!(r#", "textures": [{{"size": [8, 8, 1], "levels": 4, {settings} "data": {data:?}}}]"#)
}

/// What a fragment shader gives where `%uv` is the same everywhere, or moves by `slope` for each pixel.
fn shaded(case: &Case, slope: f32, settings: &str) -> Vec<f32> {
    let varying = format!(r#"{{"value": [0.5, 0.5, 0, 0], "ddx": [{slope:?}, 0, 0, 0]}}"#);
    let report =
        case.agreed(&format!(r#"{{"varyings": {{"VARYING_SLOT_VAR0": {varying}}}{}}}"#, levels(settings)));
    report.outputs["FRAG_RESULT_DATA0"].iter().flatten().map(|&word| f32::from_bits(word)).collect()
}

#[test]
fn a_least_level_holds_even_beyond_the_last() {
    for (operation, least, level) in
        [("tex", 2.0, 2.0), ("tex", 0.0, 1.0), ("txb %one (bias),", 9.0, 3.0), ("txl %one (lod),", 2.0, 2.0)]
    {
        let case = fragment(&format!(
            "32 %least = load_const ({least:?})\n32x4 %color = {operation} %uv (coord), %least (min_lod), 0 (texture), 0 (sampler)"
        ));
        for gpu in ["a630", "a750"] {
            assert_eq!(shaded(&case.on(gpu), 0.25, "")[0], level, "{operation} {least}");
        }
    }
}

#[test]
fn a_query_of_the_level_comes_in_the_hardware_steps() {
    let case = fragment("32x2 %color = lod %uv (coord), 0 (texture), 0 (sampler)");
    assert_eq!(shaded(&case, 0.375, ""), [2.0, 406.0 / 256.0]);
    assert_eq!(shaded(&case, 0.375, r#""filter": "linear","#), [406.0 / 256.0; 2]);
    assert_eq!(shaded(&case, 0.0, ""), [0.0, -128.0]);
}

#[test]
fn a_sparse_read_gives_its_texels_and_says_that_they_are_resident() {
    for read in [
        "tex %uv (coord)",
        "tg4 %uv (coord), 0 (gather_component), { (0, 0), (1, 0), (0, 1), (1, 1) } (offsets)",
    ] {
        let case = fragment(&format!(
            "32x5 %t = {read}, 0 (texture), 0 (sampler), sparse
            32 %code = mov %t.e
            32 %both = @sparse_residency_code_and (%code, %code)
            1 %resident = @is_sparse_texels_resident (%both)
            32 %flag = b2f32 %resident
            32x2 %color = vec2 %t.d, %flag"
        ));
        assert_has(&case.compiled().scheduled.text, &[".rck"], &[]);
        assert_eq!(shaded(&case, 0.25, ""), [f32::from(read.starts_with("tex")), 1.0]);
        assert!(case.on("a530").refusal().cause.contains("sparse residency"));
    }
    let case = kernel("", "32x3 %out = @image_sparse_load (%zero, %in, %zero, %zero) (dest_type=uint32)");
    let image = r#", "images": [{"size": [1, 1, 1], "type": "u32", "data": [5, 6, 7, 8]}]"#;
    assert_has(&case.compiled().scheduled.text, &["ldib.b.typed.2d.u32.rck.1"], &[]);
    assert_eq!(case.stores(&[0, 0, 9, 9], image), [5, 6, 0, 9]);
}

#[test]
fn an_array_of_cubes_counts_cubes_and_the_same_image_as_squares_counts_faces() {
    let image = format!(
        r#", "images": [{{"dim": "cube", "array": true, "size": [1, 1, 18], "data": {:?}}}]"#,
        [0; 72]
    );
    for (dim, layers) in [("Cube", 3), ("2D", 18)] {
        let case = kernel(
            "",
            &format!("32x3 %out = @image_size (%zero, %zero) (image_dim={dim}, image_array=true)"),
        );
        for gpu in ["a530", "a750"] {
            assert_eq!(case.on(gpu).stores(&[0; 4], &image), [1, 1, layers, 0]);
        }
    }
}

#[test]
fn a_multisampled_image_is_read_by_sample_and_cannot_be_written() {
    let image = r#", "images": [{"dim": "ms", "samples": 2, "size": [1, 1, 1], "type": "u32", "data": [1, 2, 3, 4, 5, 6, 7, 8]}]"#;
    let body = "32 %sample = mov %in.w
        32x4 %texel = @image_load (%zero, %in, %sample, %zero) (image_dim=2D-MSAA, dest_type=uint32)
        32 %samples = @image_samples (%zero) (image_dim=2D-MSAA)
        32x2 %out = vec2 %texel.y, %samples";
    assert_eq!(kernel("", body).stores(&[0, 0, 0, 1], image)[..2], [6, 2]);
    let store = "@image_store (%zero, %in, %zero, %in, %zero) (image_dim=2D-MSAA)\n32 %out = mov %zero";
    assert!(kernel("", store).refusal().cause.contains("multisampled"));
}

#[test]
fn a_texel_of_64_bits_is_two_words() {
    let body = "32x4 %origin = load_const (0, 0, 0, 0)
        64x4 %texel = @image_load (%zero, %origin, %zero, %zero) (format=r64_uint, dest_type=uint64)
        64x4 %twice = iadd %texel, %texel
        @image_store (%zero, %origin, %zero, %twice, %zero) (format=r64_uint, src_type=uint64)
        32x4 %out = u2u32 %twice";
    let inputs = r#"{"buffers": [{"kind": "ssbo", "data": [9, 9, 9, 9]}],
        "images": [{"size": [1, 1, 1], "type": "u32", "data": ["0x80000001", 1, 0, 0]}]}"#;
    let report = kernel("", body).on("a750").agreed(inputs);
    assert_eq!((&report.buffers[0].data[..], &report.images[0].data[..2]), (&[2, 0, 0, 2][..], &[2, 3][..]));
}

#[test]
fn a_compute_shader_with_quads_has_derivatives_and_levels() {
    for (size, group, level) in
        [("4, 4, 2", 1, 2.0), ("2, 8, 2", 1, 2.0), ("16, 2, 1", 1, 2.0), ("32, 1, 1", 2, 1.0)]
    {
        let case = Case::new(format!(
            "shader: compute\nworkgroup_size: {size}\nderivative_group: {group}
            32 %zero = load_const (0)
            32 %four = load_const (4)
            32x3 %id = @load_local_invocation_id
            32 %index = @load_local_invocation_index
            32x2 %place = u2f32 %id.xy
            32x2 %scale = load_const (0.125, 0.5)
            32x2 %uv = fmul %place, %scale
            32x4 %texel = tex %uv (coord), 0 (texture), 0 (sampler)
            32 %fiber = @load_subgroup_invocation
            32 %beside = @quad_swap_vertical (%fiber)
            32 %apart = ixor %fiber, %beside
            32x4 %out = vec4 %texel.x, %apart, %fiber, %index
            32 %at = ishl %index, %four
            @store_ssbo (%out, %zero, %at)"
        ));
        for gpu in ["a630", "a750"] {
            let stored = case.on(gpu).stores(&[0; 128], &levels(""));
            assert!(
                stored.chunks(4).all(|words| words[..2] == [f32::to_bits(level), 2]),
                "{size}: {stored:?}"
            );
        }
    }
}
