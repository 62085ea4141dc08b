//! Running the NIR itself, and making inputs for it.

use std::collections::BTreeMap;

use launch::{
    CONST_WORDS, Driver, Inputs, NamedWords, Names, PushConsts, PushKind, RegionKind, RunResult, Stage,
    WrittenInputs,
};
use nir::{Diagnostic, FuncId, IntrinsicOp, Shader, Value};

use super::{Executable, RunOptions, Runner};
use crate::recognise::{Entry, Paste};
use crate::shader::{Loaded, load, refusal};
use crate::{ErrorKind, Note, Options, Result, printable};

/// A shader ready for either engine, with its inputs.
#[derive(Clone)]
pub(crate) struct Subject {
    pub loaded: Loaded,
    /// The options, with the shapes of the given inputs' textures.
    pub options: Options,
    /// What the NIR, as opposed to any code for it, expects of the driver.
    pub driver: Driver,
    pub inputs: Inputs,
    /// What the paste calls the value that each of its lines defines.
    names: BTreeMap<u32, String>,
    variables: BTreeMap<(FuncId, Value), String>,
}

impl Subject {
    pub fn new(paste: &Paste, options: &Options, run: &RunOptions) -> Result<Subject> {
        let written = run.written_inputs()?;
        let options =
            written.as_ref().map_or_else(|| options.clone(), |inputs| options.with_shapes_of(inputs));
        let mut loaded = load(paste, &options, run.given_code(&options)?.as_ref())?;
        let (given, unused) = written.map(|written| run.bind(written, &loaded.names)).transpose()?.unzip();
        loaded.notes.extend(unused.as_deref().and_then(note_unused));
        let (driver, names) = (driver(&loaded, &options)?, value_names(paste.text, &loaded.pasted));
        let variables = if loaded.is_from_source { variable_names(&loaded.pasted) } else { BTreeMap::new() };
        let subject = Subject { loaded, options, driver, inputs: Inputs::default(), names, variables };
        Ok(Subject {
            inputs: given.unwrap_or_else(|| subject.sample_inputs(run.sampling(), run.real_pointers)),
            ..subject
        })
    }

    pub fn sample_inputs(&self, sampling: nir::Sampling, with_real_pointers: bool) -> Inputs {
        let mut inputs = nir::sample_inputs(&self.loaded.shader, &self.driver, sampling);
        if with_real_pointers {
            nir::point_at_buffers(&self.loaded.shader, &self.driver, sampling, &mut inputs);
        }
        if self.loaded.is_from_source {
            crate::source::samples::adapt(&mut inputs, &self.loaded, sampling.seed);
            inputs.label_resources(&self.loaded.names);
        }
        inputs
    }

    /// The inputs of a shader from a source language go by its names.
    pub fn json(&self, inputs: &Inputs) -> String {
        WrittenInputs::of(inputs, &self.written_names()).to_json()
    }

    /// The names under which inputs are written out. A uniform that is never read is left out.
    pub fn written_names(&self) -> Names {
        let Loaded { names, placement, pasted, shader, is_from_source, .. } = &self.loaded;
        if !is_from_source {
            return Names::default();
        }
        let read =
            placement.fields(pasted).into_iter().filter(|field| field.is_loose() && field.is_read_by(shader));
        let uniforms = read.map(|field| NamedWords { name: field.path, places: field.words }).collect();
        Names { uniforms, ..names.clone() }
    }

    /// What the paste calls a value. In a source language, that is a variable which it is stored to or loaded from.
    pub fn value_name(&self, function: FuncId, value: Value) -> String {
        let line = self.loaded.pasted.functions[function][value].origin.line;
        match self.loaded.is_from_source {
            true => {
                self.variables.get(&(function, value)).cloned().unwrap_or_else(|| format!("(line {line})"))
            }
            false => self.names.get(&line).map_or("a value of the NIR", String::as_str).to_owned(),
        }
    }

    pub fn interpret(&self, source: &str, run: &RunOptions) -> Result<RunResult> {
        let options =
            nir::RunOptions { budget: run.budget.unwrap_or(super::DEFAULT_BUDGET), ..Default::default() };
        self.interpret_as(&self.loaded.pasted, self.driver.clone(), &self.inputs, options)
            .map_err(|error| refusal(source, error))
    }

    /// Runs some form of the shader, such as a pass has left it, on any inputs.
    pub fn interpret_as(
        &self,
        shader: &Shader,
        driver: Driver,
        inputs: &Inputs,
        options: nir::RunOptions,
    ) -> std::result::Result<RunResult, Diagnostic> {
        let (driver, options) = self.set_up(driver, inputs, options);
        nir::interpret(shader, inputs, &driver, &options)
    }

    /// Completes what the interpreter needs for these inputs and this GPU.
    pub fn set_up(
        &self,
        mut driver: Driver,
        inputs: &Inputs,
        options: nir::RunOptions<'_>,
    ) -> (Driver, nir::RunOptions<'_>) {
        self.loaded.placement.bindings.redirect(&mut driver.aliases, inputs);
        let options = nir::RunOptions {
            budget: options.budget,
            liberty: options.liberty,
            rounds_layers: self.options.gpu().is_ok_and(|gpu| gpu.rounds_array_layers),
            instance_id_has_base: self.options.gpu().is_ok_and(|gpu| gpu.has_instance_id_with_base),
            clip_planes: self.clip_planes(),
            domain: self
                .options
                .variant_key()
                .ok()
                .and_then(|key| backend::abi::domain(&self.loaded.shader, &key)),
            placement: Some(&self.loaded.placement),
        };
        (driver, options)
    }

    /// The key's clip planes, if it falls to this shader to apply them.
    pub fn clip_planes(&self) -> u8 {
        let key = |name: &str| self.options.key.get(name).copied().unwrap_or(0);
        let applies = match self.loaded.shader.info.stage {
            Stage::Vertex => key("tessellation") == 0 && key("has_gs") == 0,
            Stage::TessEval => key("has_gs") == 0,
            Stage::Geometry => true,
            Stage::Fragment => self.options.gpu().is_ok_and(|gpu| !gpu.has_clip_distances),
            Stage::TessCtrl | Stage::Compute => false,
        };
        if applies && !self.loaded.is_final { key("ucp_enables") as u8 } else { 0 }
    }
}

fn note_unused(names: &[String]) -> Option<Note> {
    const SHOWN: usize = 5;
    let quote = |name: &String| format!("`{}`", printable(&String::from_iter(name.chars().take(60))));
    let list = Vec::from_iter(names.iter().take(SHOWN).map(quote)).join(", ");
    let more = if names.len() > SHOWN { " and more" } else { "" };
    (!names.is_empty()).then(|| Note {
        line: 0,
        message: format!("the inputs give {list}{more}, which the shader does not use"),
    })
}

fn variable_names(shader: &Shader) -> BTreeMap<(FuncId, Value), String> {
    let mut names = BTreeMap::new();
    for (id, func) in &shader.functions {
        for (value, access) in func.values().filter_map(|value| Some((value, func[value].as_intrinsic()?))) {
            let named = match access.op() {
                IntrinsicOp::LoadDeref => value,
                IntrinsicOp::StoreDeref => access.srcs[1],
                _ => continue,
            };
            if let Some(name) = shader.place_name(func, access.srcs[0]).filter(|name| !name.is_empty()) {
                names.entry((id, named)).or_insert(name);
            }
        }
    }
    names
}

fn value_names(paste: &str, shader: &Shader) -> BTreeMap<u32, String> {
    let lines =
        || shader.functions.values().flat_map(|func| func.insts.values()).map(|inst| inst.origin.line);
    let (first, last) = (lines().min().unwrap_or(0), lines().max().unwrap_or(0));
    let name = |text: &str| Some(text.split_once(" = ")?.0.split_whitespace().next_back()?.to_owned());
    let own = (1..=last).zip(paste.lines()).filter(|&(line, _)| line >= first);
    own.filter_map(|(line, text)| Some((line, name(text)?))).collect()
}

/// Final NIR has its listing's const layout. Before that, the const file holds push constants alone.
fn driver(loaded: &Loaded, options: &Options) -> Result<Driver> {
    let (shader, facts) = (&loaded.shader, options.facts()?);
    if let Some(listing) = loaded.listing.as_ref().filter(|_| loaded.is_final) {
        return Ok(Driver {
            aliases: Vec::new(),
            ..Executable::of_code(listing, loaded, options, ErrorKind::Source)?.interface.driver
        });
    }
    let func = shader.entry();
    let mut loads = func.values().filter_map(|value| func.intrinsic_of(value, IntrinsicOp::LoadConstIr3));
    let is_shared = loads.any(|load| load.base() >= PushConsts::SHARED_FIRST_WORD as i32);
    let push = facts.variant.map(|variant| variant.push_consts()).unwrap_or_default();
    let mut driver = Driver {
        push: PushConsts {
            kind: if is_shared || push.kind == PushKind::Shared {
                PushKind::Shared
            } else {
                PushKind::PerStage
            },
            ..push
        },
        workgroup_size: shader.info.workgroup_size,
        subgroup_size: shader.info.required_subgroup_size.unwrap_or(options.gpu()?.wave_size),
        constant_data: facts.constant_data.unwrap_or_default(),
        ..Driver::new(shader.info.stage)
    };
    if !loaded.is_final {
        driver.layout.allocate(RegionKind::PushConsts, CONST_WORDS as u32 / 4, 1);
    }
    Ok(driver)
}

/// Says why the given inputs cannot be used. What is wrong with the shader itself is left to a run.
pub fn check_inputs(source: &str, options: &Options, run: &RunOptions) -> Result<()> {
    let Some(written) = run.written_inputs()? else { return Ok(()) };
    let Err(error) = run.bind(written.clone(), &Names::default()) else { return Ok(()) };
    match Paste::of_source(source, options).and_then(|paste| load(&paste, options, None)) {
        Ok(loaded) => run.bind(written, &loaded.names).map(drop),
        Err(_) if crate::source_language(source, options).is_some() => Ok(()),
        Err(_) => Err(error),
    }
}

/// The inputs that a run would use, as JSON: those given, or else samples made from what the shader reads.
pub fn sample_inputs(source: &str, options: &Options, run: &RunOptions) -> Result<String> {
    let paste = Paste::of_source(source, options)?;
    Ok(match paste.choose(options.shader)? {
        Some(Entry::Code(_)) => Runner::of_paste(&paste, options, run)?.inputs(),
        _ => Subject::new(&paste, options, run).map(|subject| subject.json(&subject.inputs))?,
    })
}
