//! The stages that pass their vertices through memory.

use launch::{Linkage, Outputs, RegionKind, Slot};

use super::*;

/// `primitive_param` is in `c0` and `c1`, and `primitive_map` from `c2`, so `VAR0`'s entry is `c5.y`.
fn stage(stage: Stage, code: &str, tables: &str, linkage: Linkage) -> RunResult {
    let inputs = r#"{"attributes": {"VERT_ATTRIB_GENERIC0": [4]}, "varyings": {"VARYING_SLOT_PATCH1": [70]},
        "vertices": [{"VARYING_SLOT_VAR0": [10]}, {"VARYING_SLOT_VAR0": [11]}, {"VARYING_SLOT_VAR0": [12]}]}"#;
    let mut bench =
        Bench::new(A630, stage, &code.replace('|', "|(sy)(ss)(rpt5)nop|"), tables).with_inputs(inputs);
    bench.interface.driver.layout.allocate(RegionKind::PrimitiveParam, 2, 1);
    bench.interface.driver.layout.allocate(RegionKind::PrimitiveMap, 4, 1);
    bench.interface.linkage = linkage;
    let result = bench.run();
    assert_eq!((&*result.hazards, &*result.warnings), (&[][..], &[][..]));
    result
}

fn xs(vertices: &[Outputs]) -> Vec<Option<u32>> {
    vertices.iter().map(|vertex| vertex[&Slot::VAR0][0]).collect()
}

#[test]
fn a_vertex_shader_hands_its_slots_on_in_their_order() {
    let tables = "; VERT: inputs: r0.x (SYSTEM_VALUE_GS_HEADER_IR3 slot=84 cm=1,il=0,b=0) r0.y (VERT_ATTRIB_GENERIC0 slot=15 cm=1,il=0,b=0)";
    let code = "and.b r1.x, r0.x, 63|shrm r1.y, 6, r0.x, 31|shl.b r1.y, r1.y, 5|mad.s24 r1.x, c0.x, r1.x, r1.y|stlw.u32 l[r1.x+20], r0.y, 1|chmask|chsh";
    let result = stage(
        Stage::Vertex,
        code,
        tables,
        Linkage { outputs: vec![Slot::POS, Slot::VAR0], ..Linkage::default() },
    );
    assert_eq!(result.outputs[&Slot::VAR0], [None, Some(4), None, None]);
}

#[test]
fn a_geometry_shader_has_a_fiber_for_each_vertex_that_it_may_emit() {
    let tables = "; GEOM: outputs: r2.x (VARYING_SLOT_VAR0)\n; GEOM: inputs: r0.x (SYSTEM_VALUE_GS_HEADER_IR3 slot=84 cm=1,il=0,b=0)";
    let code = "and.b r1.x, r0.x, 63|shr.b r1.y, r0.x, 16|mad.s24 r1.x, c0.x, r1.x, c5.y|mad.s24 r1.x, c0.y, r1.y, r1.x|\
                cmps.u.ge p0.x, r1.y, 2|kill p0.x|ldlw.u32 r2.x, l[r1.x], 1|end";
    let result = stage(
        Stage::Geometry,
        code,
        tables,
        Linkage { input_vertices: 3, output_vertices: 3, ..Linkage::default() },
    );
    assert_eq!(xs(&result.vertices), [Some(10), Some(11)]);
}

#[test]
fn a_control_shader_stores_its_points_and_levels() {
    let tables = "; TCS: inputs: r0.x (SYSTEM_VALUE_TCS_HEADER_IR3 slot=85 cm=1,il=0,b=0) r0.y (SYSTEM_VALUE_REL_PATCH_ID_IR3 slot=86 cm=1,il=0,b=0)";
    let code = "(rpt3)mov.u32u32 r3.x, (r)c1.x|shrm r1.y, 11, r0.x, 31|cmps.u.lt p0.x, r1.y, 2|br !p0.x, #out|\
                and.b r1.x, r0.x, 63|mad.s24 r1.x, c0.x, r1.x, c5.y|mad.s24 r1.x, c0.y, r1.y, r1.x|ldlw.u32 r2.x, l[r1.x], 1|\
                shl.b r1.z, r1.y, 2|mad.s24 r1.z, c0.z, r0.y, r1.z|stg.a.u32 g[r3.x+(r1.z<<2)], r2.x, 1|\
                mul.s24 r1.z, r0.y, 5|add.u r1.z, r1.z, r1.y|add.u r1.z, r1.z, 1|stg.a.u32 g[r3.z+(r1.z<<2)], r1.y, 1|out: (jp)end";
    let linkage = Linkage { outputs: vec![Slot::VAR0], output_vertices: 2, ..Linkage::default() };
    let result = stage(Stage::TessCtrl, code, tables, linkage);
    assert_eq!(xs(&result.vertices), [Some(10), Some(11)]);
    assert_eq!(result.outputs, Outputs::from([(Slot::TESS_LEVEL_OUTER, [Some(0), Some(1), None, None])]));
}

#[test]
fn an_evaluation_shader_finds_points_and_patch_slots() {
    let tables = "; TES: outputs: r2.x (VARYING_SLOT_VAR0)\n; TES: inputs: r0.x (SYSTEM_VALUE_REL_PATCH_ID_IR3 slot=86 cm=1,il=0,b=0)";
    let code = "(rpt1)mov.u32u32 r3.x, (r)c1.x|mul.s24 r1.x, c0.z, r0.x|add.u r1.y, r1.x, c5.y|add.u r1.y, r1.y, 8|add.u r1.x, r1.x, 4|\
                ldg.a.u32 r2.x, g[r3.x+(r1.y<<2)], 1|ldg.a.u32 r2.y, g[r3.x+(r1.x<<2)], 1|end";
    assert_eq!(
        stage(Stage::TessEval, code, tables, Linkage::default()).outputs[&Slot::VAR0][..2],
        [Some(12), Some(70)]
    );
}
