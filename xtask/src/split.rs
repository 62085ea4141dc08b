//! Cuts the worker's module into a first file, which is enough to compile NIR, and parts that come later.
//!
//! The first file is a valid module, in which the functions that it lacks only trap. A part is a list of bodies: one for
//! each function that is still such a stub, in order. `www/worker-module.ts` puts them in. A worker that runs into a
//! stub is started again with the next part, so a function in the wrong part costs a download and no more.

use anyhow::{Context, Result};
use wasmparser::{ElementItems, ExternalKind, KnownCustom, Name, Operator, Parser, Payload, TypeRef};

/// Each part's name, and how the paths of the functions begin that are left to it or to a later one.
pub const PARTS: [(&str, &[&str]); 3] = [
    (
        "runs",
        &[
            "playground::query::answered::<playground::query::Run>",
            "playground::query::answered::<playground::query::Result",
            "playground::query::answered::<playground::query::Draw>",
            "playground::query::answered::<playground::query::Play>",
            "ir3lab_emu::alu::kernels",
            "ir3lab_emu::issue",
            "ir3lab_nir::interp",
        ],
    ),
    (
        "sources",
        &[
            "ir3lab_nir::frontend::calls",
            "ir3lab_nir::frontend::copies",
            "ir3lab_nir::frontend::io",
            "ir3lab_nir::frontend::memory",
            "ir3lab_nir::frontend::ssa",
            "ir3lab_nir::frontend::subgroups",
            "ir3lab_nir::frontend::system",
            "ir3lab_nir::frontend::temporaries",
            "ir3lab_spirv::body",
            "ir3lab_spirv::constants",
            "ir3lab_spirv::execution",
            "ir3lab_spirv::globals",
            "ir3lab_spirv::read",
            "ir3lab_spirv::Reader",
            "ir3lab_spirv::structure",
            "ir3lab_spirv::types",
            "ir3lab_workbench::source::glsl::translate",
            "ir3lab_workbench::source::spirv_text::read",
            "ir3lab_workbench::source::wgsl::translate",
        ],
    ),
    (
        "tools",
        &[
            "playground::query::Request>::answer_as_clerk",
            "playground::query::Request>::answer_as_inspector",
            "playground::query::Request>::answer_as_verifier",
            "ir3lab_backend::allocate::record",
            "ir3lab_backend::interpret",
            "ir3lab_backend::replace::inputs",
            "ir3lab_backend::schedule::beam",
            "ir3lab_backend::schedule::exact",
            "ir3lab_backend::schedule::record",
            "ir3lab_inspect::debugger",
            "ir3lab_nir::passes::rules::check",
            "ir3lab_nir::passes::rules::given",
            "ir3lab_spirv::disassemble",
            "ir3lab_timing",
            "ir3lab_workbench::diff",
            "ir3lab_workbench::exercise",
            "ir3lab_workbench::export",
            "ir3lab_workbench::profile",
            "ir3lab_workbench::reduce",
            "ir3lab_workbench::verify::blame",
            "ir3lab_workbench::verify::search",
            "toml",
        ],
    ),
];

/// No locals, `unreachable`, `end`.
const STUB: &[u8] = &[0x00, 0x00, 0x0b];
/// The linker merges equal functions under one of their names, so the name of a small one says nothing.
const SMALL_BYTES: usize = 100;
const CODE_SECTION: u8 = 10;

#[derive(Default)]
struct Function<'a> {
    name: String,
    body: &'a [u8],
    callees: Vec<usize>,
    /// Exported, or called through a pointer.
    is_entry: bool,
}

/// The first file, and one file for each of [`PARTS`]. `module` must have its functions' names, which are dropped.
pub fn split(module: &[u8]) -> Result<(Vec<u8>, Vec<Vec<u8>>)> {
    let functions = functions(module)?;
    let mut is_there = reached(&functions, 0);
    let body = |index: usize, is_there: &[bool]| if is_there[index] { functions[index].body } else { STUB };
    let defined = || (0..functions.len()).filter(|&index| !functions[index].body.is_empty());

    let mut code = Vec::new();
    leb128::write::unsigned(&mut code, defined().count() as u64)?;
    defined().try_for_each(|index| write_sized(&mut code, body(index, &is_there)))?;
    let mut first = module[..8].to_vec();
    for payload in Parser::new(0).parse_all(module) {
        if let Some((id @ 1.., range)) = payload?.as_section() {
            first.push(id);
            write_sized(&mut first, if id == CODE_SECTION { &code } else { &module[range] })?;
        }
    }

    let mut parts = Vec::new();
    for count in 1..=PARTS.len() {
        let before = std::mem::replace(&mut is_there, reached(&functions, count));
        let mut part = Vec::new();
        let mut stubs = defined().filter(|&index| body(index, &before) == STUB);
        stubs.try_for_each(|index| write_sized(&mut part, body(index, &is_there)))?;
        parts.push(part);
    }
    Ok((first, parts))
}

fn write_sized(out: &mut Vec<u8>, bytes: &[u8]) -> Result<()> {
    leb128::write::unsigned(out, bytes.len() as u64)?;
    out.extend(bytes);
    Ok(())
}

/// Which functions are there with the first `parts`: those that calls lead to from an entry, without going into a later
/// part's. An entry is also left to a later part if it is generic over one of that part's types.
fn reached(functions: &[Function], parts: usize) -> Vec<bool> {
    let later = || PARTS[parts..].iter().flat_map(|(_, modules)| *modules);
    let is_late = |function: &Function, is_of: fn(&str, &str) -> bool| {
        let path = function.name.trim_start_matches('<');
        function.body.len() > SMALL_BYTES && later().any(|module| is_of(path, module))
    };
    let is_wanted = |it: &Function| parts == PARTS.len() || it.is_entry && !is_late(it, |a, b| a.contains(b));
    let mut pending = Vec::from_iter((0..functions.len()).filter(|&index| is_wanted(&functions[index])));
    let mut is_reached = vec![false; functions.len()];
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut is_reached[index], true) {
            let callees = functions[index].callees.iter();
            pending.extend(callees.filter(|&&it| !is_late(&functions[it], |a, b| a.starts_with(b))));
        }
    }
    is_reached
}

/// By their indices. Those that are imported have no body.
fn functions(module: &[u8]) -> Result<Vec<Function<'_>>> {
    let (mut functions, mut entries) = (Vec::<Function>::new(), Vec::new());
    for payload in Parser::new(0).parse_all(module) {
        match payload? {
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    functions.extend(matches!(import?.ty, TypeRef::Func(_)).then(Function::default));
                }
            }
            Payload::ExportSection(exports) => {
                for export in exports {
                    entries
                        .extend(Some(export?).filter(|it| it.kind == ExternalKind::Func).map(|it| it.index));
                }
            }
            Payload::ElementSection(elements) => {
                for element in elements {
                    if let ElementItems::Functions(indices) = element?.items {
                        entries.extend(indices.into_iter().collect::<Result<Vec<_>, _>>()?);
                    }
                }
            }
            Payload::CodeSectionEntry(body) => {
                let mut callees = Vec::new();
                for operator in body.get_operators_reader()? {
                    if let Operator::Call { function_index } = operator? {
                        callees.push(function_index as usize);
                    }
                }
                functions.push(Function { body: body.as_bytes(), callees, ..Function::default() });
            }
            Payload::CustomSection(section) => {
                let KnownCustom::Name(names) = section.as_known() else { continue };
                for names in names {
                    let Name::Function(names) = names? else { continue };
                    for naming in names {
                        let naming = naming?;
                        let function = functions.get_mut(naming.index as usize).context("a stray name")?;
                        function.name = without_hashes(naming.name);
                    }
                }
            }
            _ => {}
        }
    }
    entries.into_iter().for_each(|index| functions[index as usize].is_entry = true);
    Ok(functions)
}

/// `crate[1f2e]::name` as `crate::name`.
fn without_hashes(name: &str) -> String {
    name.split(['[', ']']).step_by(2).collect()
}
