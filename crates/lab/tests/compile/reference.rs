//! Keeps docs/targets.md in step with the tables that it is made from. `BLESS=1` rewrites it.

use isa::{Gpu, Storage};

type Feature = (&'static str, fn(&Gpu) -> String);

fn mark(has: bool) -> String {
    if has { "yes" } else { "" }.to_owned()
}

const FEATURES: &[Feature] = &[
    ("register file, in vec4s", |gpu| gpu.register_file.to_string()),
    ("fibers in a single wave", |gpu| gpu.wave_size.to_string()),
    ("double waves", |gpu| mark(gpu.has_double_waves)),
    ("slots from ALU to ALU, and to others", |gpu| format!("{}, {}", gpu.alu_delay, gpu.non_alu_delay)),
    ("predicate registers", |gpu| gpu.predicates.to_string()),
    ("consts for compute, in vec4s", |gpu| gpu.compute_consts.to_string()),
    ("compute shaders", |gpu| mark(gpu.has_compute)),
    ("SSBOs and images", |gpu| mark(gpu.storage != Storage::None)),
    ("16-bit arithmetic", |gpu| mark(gpu.has_16bit_alu)),
    ("private memory, for spills", |gpu| mark(gpu.has_private_memory)),
    ("shared registers", |gpu| mark(gpu.has_shared_regs)),
    ("halves merged with full registers", |gpu| mark(gpu.merged_regs)),
    ("tessellation and geometry", |gpu| mark(gpu.has_tessellation && gpu.has_geometry)),
    ("descriptor sets", |gpu| mark(gpu.has_bindless)),
    ("preamble", |gpu| mark(gpu.has_preamble)),
    ("texture prefetch", |gpu| mark(gpu.has_tex_prefetch)),
    ("predication", |gpu| mark(gpu.has_predication)),
    ("subgroup operations", |gpu| mark(gpu.has_subgroups)),
    ("scalar ALU", |gpu| mark(gpu.has_scalar_alu)),
    ("16-bit storage", |gpu| mark(gpu.has_16bit_storage)),
    ("dot products of bytes", |gpu| mark(gpu.has_dp4acc)),
    ("early preamble", |gpu| mark(gpu.has_early_preamble)),
    ("`alias.tex`", |gpu| mark(gpu.has_alias_tex)),
    ("64-bit atomics", |gpu| mark(gpu.has_64bit_atomics)),
    ("8-bit storage", |gpu| mark(gpu.has_8bit_storage)),
    ("`alias.rt`", |gpu| mark(gpu.has_alias_rt)),
    ("all consts loaded by the preamble", |gpu| mark(gpu.loads_consts_by_preamble)),
    ("Qualcomm's image processing", |gpu| mark(gpu.has_image_processing)),
    ("waves launched in pairs", |gpu| mark(gpu.pairs_waves)),
    ("denormal halves kept", |gpu| mark(gpu.keeps_half_denormals)),
    ("shading rates in Vulkan's order", |gpu| mark(gpu.has_vulkan_shading_rates)),
];

fn table(heading: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let rule = vec!["---".to_owned(); heading.len()];
    let lines = [heading.iter().map(|&cell| cell.to_owned()).collect(), rule].into_iter().chain(rows);
    lines.map(|cells: Vec<String>| format!("| {} |\n", cells.join(" | "))).collect()
}

fn span(applies_to: fn(&Gpu) -> bool) -> String {
    match Gpu::ALL.iter().filter(|gpu| applies_to(gpu)).collect::<Vec<_>>()[..] {
        [] => "none".to_owned(),
        [only] => only.name.to_owned(),
        [first, .., last] => format!("{} to {}", first.name, last.name),
    }
}

fn page() -> String {
    let heading: Vec<&str> = [""].into_iter().chain(workbench::gpu_designs()).collect();
    let gpus = table(
        &heading,
        FEATURES
            .iter()
            .map(|(name, cell)| [(*name).to_owned()].into_iter().chain(Gpu::distinct().map(cell)).collect()),
    );
    let relatives = |design: &Gpu| {
        let alike = Gpu::CHIPS.iter().filter(|chip| *chip != design && chip.is_like(design));
        let names: Vec<_> = alike.map(|chip| chip.name).collect();
        (!names.is_empty()).then(|| vec![design.name.to_owned(), names.join(", ")])
    };
    let chips = table(&["as", "these chips"], Gpu::distinct().filter_map(relatives));
    let field = |field: &backend::KeyField| {
        let stages: Vec<_> = field.stages.iter().map(|stage| stage.name()).collect();
        let name = format!("`{}{}`", field.name, if field.count > 1 { ".N" } else { "" });
        vec![
            name,
            format!("{:#x}", field.most),
            span(field.applies_to),
            stages.join(", "),
            field.doc.to_owned(),
        ]
    };
    let key =
        table(&["field", "at most", "GPUs", "stages", "effect"], backend::Key::FIELDS.iter().map(field));
    let flags = lab::debug_flags(&lab::Options::default())
        .into_iter()
        .map(|flag| vec![format!("`{}`", flag.names[0]), flag.doc]);
    let passes = backend::passes()
        .map(|pass| vec![format!("`{}`", pass.name), mark(pass.optional), pass.doc.to_owned()]);
    format!(
        "# GPUs, key options and passes\n\nThese tables are made from the code's own. `BLESS=1 cargo test -p ir3lab-lab reference` writes them again.\n\n\
        ## GPUs\n\nChoose one with `--gpu`. A shader that needs what a GPU lacks is refused, with the first GPU that has it.\n\n{gpus}\n\
        A name may also be written as `650`, `Adreno 650` or `FD650`. To a shader, the other chips are the same as one above.\n\n{chips}\n\
        ## The variant key\n\nSet a field with `--key NAME=NUMBER`; all are 0 by default.\n\n{key}\n\
        ## Debug flags\n\nSet one with `--debug FLAG`.\n\n{}\n\
        ## Passes\n\nIn order. `compile --emit passes` shows the program after each, and `--skip PASS` leaves out an optional one.\n\n{}",
        table(&["flag", "effect"], flags),
        table(&["pass", "optional", "what it does"], passes),
    )
}

#[test]
fn the_reference_tables_are_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/targets.md");
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(path, page()).expect("the page can be written");
    }
    assert_eq!(std::fs::read_to_string(path).ok(), Some(page()), "run with BLESS=1");
}
