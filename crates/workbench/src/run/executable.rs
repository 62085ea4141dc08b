//! Machine code together with all that the driver would know of it.

use emu::{Emulator, Fault, Launch};
use isa::{Gpu, Instr, Listing, Needs, Occupancy, Opcode, Value, Variant};
use launch::{Alias, Driver, Inputs, PushKind, RegionKind, Stage};
use nir::Shader;

use super::{RunOptions, hints};
use crate::check::{declared, read_listing};
use crate::{Error, ErrorKind, Options, Result};

/// What a listing leaves out.
#[derive(Clone, Debug, Default)]
pub(crate) struct Beside {
    /// Without it, what it would say is inferred from the code and the NIR.
    pub variant: Option<Variant>,
    pub constant_data: Vec<u32>,
    /// The resources that the code names otherwise than the NIR does.
    pub aliases: Vec<Alias>,
}

pub(crate) struct Executable {
    pub gpu: &'static Gpu,
    pub text: String,
    pub listing: Listing,
    pub launch: Launch,
    /// The argument that a fault of the run is blamed on.
    pub fault_kind: ErrorKind,
}

impl Executable {
    /// Somebody else's code for `shader`, as Mesa lays it out.
    pub fn of_listing(text: &str, shader: &Shader, options: &Options) -> Result<Executable> {
        let (gpu, facts) = (options.gpu()?, options.facts()?);
        let words = facts.words()?.unwrap_or_default();
        let aliases = hints::image_slots(shader, gpu);
        let beside = Beside {
            variant: facts.variant,
            constant_data: facts.constant_data.unwrap_or_default(),
            aliases,
        };
        let mut executable = Executable::new(text.to_owned(), shader, options, beside)?;
        for (instr, &word) in executable.listing.program.code.iter_mut().zip(&words) {
            restore_rounded_float(instr, word, gpu);
        }
        Ok(executable)
    }

    /// Our own code. It goes through its listing, like anybody's.
    pub fn compiled(source: &str, loaded: &crate::shader::Loaded, options: &Options) -> Result<Executable> {
        let built =
            crate::compile::build(source, loaded, options, &mut backend::Unobserved { views: false })?;
        Executable::of_built(built, &loaded.shader, options)
    }

    pub fn of_built(built: backend::Compiled, shader: &Shader, options: &Options) -> Result<Executable> {
        let text = built.program.listing(options.gpu()?, &built.stats, &built.variant).text;
        let backend::Compiled { variant, constant_data, aliases, .. } = built;
        Executable::new(text, shader, options, Beside { variant: Some(variant), constant_data, aliases })
    }

    /// The code of a listing. It is assembled and decoded, so that what runs is what the words say.
    pub fn new(text: String, shader: &Shader, options: &Options, beside: Beside) -> Result<Executable> {
        let gpu = options.gpu()?;
        let mut listing = read_listing(&text, gpu, ErrorKind::Listing)?;
        hints::restore_output_names(shader, &mut listing.program);
        let (info, program) = (&shader.info, &listing.program);
        if let Some(stage) = program.stage.filter(|&stage| stage != info.stage) {
            let cause =
                format!("this is the code of a {stage} shader, but the NIR is of a {} shader", info.stage);
            return Err(Error::new(ErrorKind::Listing, cause).at(&text, 1, 1));
        }
        let mut declared = declared(listing.reported, beside.variant.as_ref());
        declared.workgroup_bytes =
            declared.workgroup_bytes.max((info.shared_size > 0).then_some(info.shared_size));
        let variant = beside.variant.unwrap_or_else(|| infer_variant(&listing, shader, gpu));
        let driver = Driver {
            layout: program.layout.clone(),
            push: variant.push_consts(),
            workgroup_size: info.workgroup_size,
            subgroup_size: gpu.wave_size << u32::from(variant.double_threadsize),
            pointer_words: gpu.pointer_bits / 32,
            ssbo_size_unit: if gpu.has_16bit_storage && shader.is_vulkan() { 2 } else { 4 },
            uploads_ubo_ranges: !variant.push_ubo_with_preamble,
            uploads_constant_data: !gpu.loads_consts_by_preamble,
            consts_ubo: variant.consts_ubo,
            constant_data: beside.constant_data,
            driver_params_ubo: variant.driver_params_ubo,
            aliases: beside.aliases,
            ..Driver::new(info.stage)
        };
        let launch = Launch {
            declared,
            output_types: hints::output_types(shader),
            prefetch_sets: hints::prefetch_sets(shader, &program.prefetches),
            linkage: hints::linkage(
                shader,
                gpu,
                &variant,
                options.key.get("tessellation").copied().unwrap_or(0),
            ),
            ..Launch::new(driver)
        };
        Ok(Executable { gpu, text, listing, launch, fault_kind: ErrorKind::Listing })
    }

    pub fn emulator(&self, run: &RunOptions, bindings: &nir::Bindings, inputs: &Inputs) -> Result<Emulator> {
        let launch = self.launch_for(run, bindings, inputs)?;
        Ok(Emulator::new(self.gpu, self.listing.program.clone(), self.listing.lines.clone(), launch))
    }

    pub fn launch_for(&self, run: &RunOptions, bindings: &nir::Bindings, inputs: &Inputs) -> Result<Launch> {
        let mut launch = self.launch.clone();
        bindings.redirect(&mut launch.driver.aliases, inputs);
        launch.budget = run.budget.unwrap_or(launch.budget);
        for (name, &cycles) in &run.latencies {
            let mut named = launch.latencies.named();
            let names = named.each_ref().map(|(name, _)| *name).join(", ");
            let (_, latency) = named.iter_mut().find(|(known, _)| known == name).ok_or_else(|| {
                Error::new(ErrorKind::Options, format!("unknown latency `{name}`: choose from {names}"))
            })?;
            **latency = cycles;
        }
        Ok(launch)
    }

    pub fn error(&self, fault: &Fault) -> Error {
        Error::new(self.fault_kind, &fault.cause).at(&self.text, fault.line, 1)
    }
}

/// Mesa prints a float immediate with six decimals. If `word` is the same instruction but for that, it is exact.
fn restore_rounded_float(instr: &mut Instr, word: u64, gpu: &Gpu) {
    let float = |instr: &Instr| match *instr.srcs {
        [isa::Operand { value: Value::Imm(bits), half, .. }] => {
            Some(if half { half::f16::from_bits(bits as u16).to_f32() } else { f32::from_bits(bits) })
        }
        _ => None,
    };
    let is_float = if instr.opcode == Opcode::Mov { instr.fields.src_ty } else { instr.fields.ty }.is_float();
    let Some(exact) = isa::decode_word(word, gpu).filter(|exact| is_float && exact.opcode == instr.opcode)
    else {
        return;
    };
    if float(instr)
        .zip(float(&exact))
        .is_some_and(|(printed, exact)| format!("{printed:.6}") == format!("{exact:.6}"))
    {
        instr.srcs = exact.srcs;
    }
}

/// What Mesa would most likely have told the driver about this code.
fn infer_variant(listing: &Listing, shader: &Shader, gpu: &Gpu) -> Variant {
    let (info, program) = (&shader.info, &listing.program);
    let uses = |opcode| program.code.iter().any(|instr| instr.opcode == opcode);
    let needs = Needs {
        full_regs: listing.reported.full_regs.unwrap_or(0),
        workgroup_fibers: (!info.workgroup_size_is_variable).then(|| info.workgroup_invocations()),
        double_threadsize: listing.reported.double_threadsize.or(hints::mask_width(program, gpu)),
        ..Needs::default()
    };
    let push = match program.layout.region(RegionKind::PushConsts) {
        _ if uses(Opcode::Stsc) => PushKind::ByPreamble,
        Some(_) => PushKind::PerStage,
        None if gpu.has_shared_push_consts() => PushKind::Shared,
        None => PushKind::None,
    };
    let mut spare = hints::spare_ubos(shader);
    let consts_ubo = if info.constant_data_size > 0 { spare.next() } else { None };
    // A stage that reads vertices from memory has its two tables before the driver params.
    let tables = if matches!(info.stage, Stage::Fragment | Stage::Compute) { 0 } else { 2 };
    let has_params = gpu.loads_consts_by_preamble && info.stage != Stage::Vertex;
    Variant {
        double_threadsize: Occupancy::of(info.stage, gpu, &needs).double_threadsize,
        push_ubo_with_preamble: uses(Opcode::LdcK),
        push_consts_type: push as u32,
        consts_ubo,
        driver_params_ubo: spare.nth(tables).filter(|_| has_params),
        ..Variant::default()
    }
}
