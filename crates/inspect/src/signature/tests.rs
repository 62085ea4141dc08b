//! The types and names that inputs and results are given, and the tables that show them.

use std::collections::BTreeSet;

use workbench::{Options, RunOptions, Runner};

use crate::inputs::{Change, Fill, List, RowContents, Typed, warnings};
use crate::results::{Row, Standing, Table};
use crate::{Picture, Signature};

macro_rules! example {
    ($file:literal) => {
        include_str!(concat!("../../../../static/examples/", $file))
    };
}

struct Case {
    runner: Runner,
    signature: Signature,
}

impl Case {
    fn new(source: &str, inputs: Option<&str>, listing: Option<&str>) -> Case {
        let mut run = RunOptions::default();
        (run.inputs, run.listing) = (inputs.map(str::to_owned), listing.map(str::to_owned));
        let runner = Runner::new(source, &Options::default(), &run).unwrap();
        Case { signature: Signature::of(&runner), runner }
    }

    fn of(source: &str) -> Case {
        Case::new(source, None, None)
    }

    fn typed(&self) -> Typed<'_> {
        Typed { inputs: self.runner.parts().inputs, signature: &self.signature }
    }

    /// The name and type of the first words of a list.
    fn fields(&self, title: &str, count: usize) -> String {
        let rows = self.typed().sheet(0..u32::MAX, &BTreeSet::from([List::Buffer(0)])).rows;
        let fields = rows.into_iter().filter(|row| row.title == title).flat_map(|row| match row.contents {
            RowContents::Words(fields) => fields,
            _ => vec![],
        });
        Vec::from_iter(fields.take(count).map(|it| format!("{} {}", it.meaning.name, it.meaning.ty.name())))
            .join(", ")
    }

    fn results(&self) -> Vec<Row> {
        let table = Table { typed: self.typed(), run: &self.runner.side_by_side().unwrap() };
        table.excerpt(&table.standings(), 0..u32::MAX, false).rows
    }
}

/// `%at` is the invocation's number times 16.
fn kernel(body: &str) -> String {
    format!(
        "shader: compute\nworkgroup_size: 2\nshared_size: 64\n32 %zero = load_const (0)\n32 %one = load_const (1)
        32 %four = load_const (4)\n32 %sixteen = load_const (16)\n32x3 %id = @load_local_invocation_id
        32 %at = ishl %id.x, %four\n{body}\n"
    )
}

#[test]
fn declarations_give_names_and_types() {
    let case = Case::of(example!("transform.source.nir"));
    let model = "model[0].x float, model[0].y float, model[0].z float, model[0].w float, model[1].x float";
    assert_eq!(case.fields("UBO 0 of set 0", 5), model);
    assert_eq!(case.fields("VERT_ATTRIB_GENERIC1", 1), "normal.x float");
    assert_eq!(case.results()[0].meaning.name, "gl_Position.x");

    let case = Case::of(example!("histogram.source.nir"));
    assert_eq!(case.fields("SSBO 0 of set 0", 2), "values[0] uint, values[1] uint");
    assert!(case.results()[0].meaning.name.starts_with("modes["));
}

#[test]
fn without_declarations_the_uses_tell_and_else_nothing_does() {
    let case = Case::of(&kernel(
        "32x4 %v = @load_ssbo (%zero, %at)\n32 %x = fneg %v.x\n32 %y = i2f32 %v.y\n32 %z = u2f32 %v.z
        32x4 %out = vec4 %y, %z, %v.w, %x\n@store_ssbo (%out, %one, %at)",
    ));
    assert_eq!(case.fields("SSBO 0", 6), "[0] float, [1] int, [2] uint, [3] bits, [4] float, [5] int");
    assert_eq!(case.fields("SSBO 1", 4), "[0] float, [1] float, [2] bits, [3] float");
}

#[test]
fn a_header_and_the_array_after_it_keep_their_own_types() {
    let case = Case::of(&kernel(
        "32 %count = @load_ssbo (%zero, %zero)\n32 %index = umin %count, %id.x\n32 %bytes = imul %index, %four
        32 %offset = iadd %bytes, %four\n32 %old = @load_ssbo (%zero, %offset)\n32 %new = fsqrt %old
        @store_ssbo (%new, %zero, %offset)",
    ));
    assert_eq!(case.fields("SSBO 0", 3), "[0] uint, [1] float, [2] float");
}

#[test]
fn halves_contradictions_and_copies_through_shared_memory() {
    let case = Case::of(&kernel(
        "32x4 %v = @load_ssbo (%zero, %at)\n32 %high = ushr %v.x, %sixteen\n16 %half = u2u16 %high\n32 %x = f2f32 %half
        32 %y = fadd %x, %v.y\n32 %z = iadd %v.y, %one\n32 %copy = mov %v.z\n@store_shared (%copy, %at)
        32 %back = @load_shared (%zero)\n32 %w = fabs %back\n1 %flag = b2b1 %v.w\n32 %picked = bcsel %flag, %y, %w
        32x2 %out = vec2 %picked, %z\n@store_ssbo (%out, %one, %at)",
    ));
    assert_eq!(case.fields("SSBO 0", 4), "[0] half2, [1] bits, [2] float, [3] bool");
    assert_eq!(case.fields("SSBO 1", 2), "[0] float, [1] (u)int");
}

#[test]
fn halves_are_known_as_mesa_packs_them() {
    let case = Case::of(&kernel(
        "16 %half = u2f16 %id.x\n32 %low = u2u32 %half\n32 %high = ishl %low, %sixteen\n32 %both = ior %high, %low
        @store_ssbo (%both, %zero, %at)",
    ));
    assert_eq!(case.fields("SSBO 0", 1), "[0] half2");
}

#[test]
fn a_flat_varying_is_no_float_for_being_called_one() {
    let case = Case::of(
        "shader: fragment\n32 %zero = load_const (0)
        32x3 %in = @load_input (%zero) (dest_type=float32, io location=VARYING_SLOT_VAR0)
        32 %x = i2f32 %in.x\n1 %y = ieq %in.y, %zero\n32 %out = bcsel %y, %x, %in.z
        @store_output (%out, %zero) (io location=FRAG_RESULT_DATA0)",
    );
    assert_eq!(case.fields("VARYING_SLOT_VAR0", 3), "x int, y bits, z float");
}

#[test]
fn a_preset_keeps_the_types_and_the_slopes() {
    let json = Case::of(example!("gradient.nir")).typed().changed(&[Change::Fill(Fill::Zeros)]).unwrap();
    assert!(
        json.contains(r#""value": [0.0, 0.0, 0.0, 0.0]"#) && json.contains(r#""ddx": [0.00390625,"#),
        "{json}"
    );
    assert_eq!(
        Case::new(example!("gradient.nir"), Some(&json), None).fields("VARYING_SLOT_VAR0", 1),
        "uv.x float"
    );
    let json = Case::of(example!("prefix-sum.nir")).typed().changed(&[Change::Fill(Fill::Counting)]).unwrap();
    assert!(json.contains("0, 1, 2, 3,"), "{json}");
}

#[test]
fn the_json_reads_back_as_the_same_inputs() {
    let odd = r#"{"buffers": [{"kind": "ssbo", "set": 1, "binding": 3, "data": [7, "inf", -1]}], "more_quads": [[2, 4]],
        "textures": [{"size": [1, 1, 1], "data": ["nan", "0xffc00001", -0.0, "-inf"]}], "workgroups": [2, 1, 1],
        "vertices": [{}, {"VARYING_SLOT_POS": [1e-40]}], "sysvals": {"a \"b\"": [1]}, "push_constants": [1e30]}"#;
    let sources = [example!("ripple.nir"), example!("transform.nir"), example!("histogram.source.nir")];
    for case in
        sources.map(Case::of).into_iter().chain([Case::new(example!("gradient.nir"), Some(odd), None)])
    {
        let json = case.typed().json();
        assert_eq!(launch::Inputs::from_json(&json).as_ref(), Ok(case.typed().inputs), "{json}");
    }
}

#[test]
fn files_become_words_and_texels() {
    let case = Case::of(example!("prefix-sum.nir"));
    let after =
        |change| case.typed().changed(&[change]).map(|json| launch::Inputs::from_json(&json).unwrap());
    let words = |change| after(change).map(|inputs| inputs.buffers[0].data.clone());
    assert_eq!(words(Change::Bytes(List::Buffer(0), vec![1, 2, 0, 0, 3])), Ok(vec![0x201, 3]));
    assert_eq!(words(Change::Numbers(List::Buffer(0), "[1, 0x10;\n3]".to_owned())), Ok(vec![1, 16, 3]));
    assert!(
        words(Change::Numbers(List::Buffer(0), "1 2.5".to_owned()))
            .unwrap_err()
            .starts_with("word 1 is `2.5`")
    );
    assert!(words(Change::Word { list: List::Buffer(9), index: 0, word: 0 }).is_err());

    let picture = Picture { width: 2, height: 1, rgba: vec![255, 0, 0, 255, 0, 51, 0, 255] };
    let json = Case::of(example!("ripple.nir"))
        .typed()
        .changed(&[Change::Picture(List::Texture(0), picture.clone())]);
    let texture = &launch::Inputs::from_json(&json.unwrap()).unwrap().textures[0];
    assert_eq!((f32::from_bits(texture.data[5]), Picture::of(texture, &texture.data)), (0.2, picture));
}

#[test]
fn a_misspelt_system_value_is_named_with_its_line() {
    let json = "{\"sysvals\": {\"load_front_face\": [0],\n\"frag_cord\": [1.0]}}";
    let warning =
        "`frag_cord` is no system value that can be given, so it is ignored; did you mean `frag_coord`?";
    assert_eq!(warnings(json, &launch::Inputs::from_json(json).unwrap().sysvals), [(2, warning.to_owned())]);
}

#[test]
fn what_changed_comes_first_and_sets_are_told_apart() {
    let source = kernel(
        "32 %from = @bindless_resource_ir3 (%zero) (desc_set=0)\n32 %to = @bindless_resource_ir3 (%zero) (desc_set=1)
        32 %old = @load_ssbo (%from, %at)\n32 %new = iadd %old, %one\n@store_ssbo (%new, %to, %at)",
    );
    let inputs = r#"{"buffers": [{"kind": "ssbo", "set": 0, "data": [1, 2, 3, 4, 5]},
        {"kind": "ssbo", "set": 1, "data": [2, 0, 0, 0, 0]}]}"#;
    let rows = Case::new(&source, Some(inputs), None).results();
    let told = Vec::from_iter(rows.iter().take(3).map(|row| (row.place.as_str(), row.standing, row.found)));
    let expected = [
        ("SSBO 0 of set 1 [4]", Standing::Changed, Some(6)),
        ("SSBO 0 of set 1 [0]", Standing::Rewritten, Some(2)),
        ("SSBO 0 of set 0 [0]", Standing::Untouched, Some(1)),
    ];
    assert_eq!((told, rows.len()), (expected.to_vec(), 10));
}

#[test]
fn a_wrong_word_comes_before_all_others() {
    let wrong = example!("gradient.mesa.asm").replace("(neg)", "");
    let rows = Case::new(example!("gradient.nir"), None, Some(&wrong)).results();
    assert_eq!((rows[0].meaning.name.as_str(), rows[0].standing), ("color.z", Standing::Wrong));
    assert!(rows[1..].iter().all(|row| row.standing == Standing::Changed));
}
