//! The whole way from NIR to words, for one choice of tuning.

use isa::{Interface, Needs, Program, Stats, Variant};
use launch::Stage;

use crate::allocate;
use crate::error::{Error, Result};
use crate::ir::Printed;
use crate::legalize::Provenance;
use crate::lower::{self, Lowered, Note};
use crate::machine_passes::{Compilation, LAST_FOR_BINNING, STEPS, steps_through};
use crate::options::Options;
use crate::pass::Pass;
use crate::pipeline::{Observer, Pipeline, Unobserved};
use crate::program;
use crate::target::{Target, Tuning};

/// Private memory is handed out in multiples of this many bytes.
const PRIVATE_MEMORY_UNIT: u32 = 512;

/// Every pass, in order.
pub fn passes() -> impl Iterator<Item = Pass> {
    crate::front_end::passes().chain(lower::passes()).chain(STEPS.iter().map(|step| step.pass))
}

pub struct Compiled {
    pub final_nir: nir::Shader,
    /// Empty unless the observer wants the views.
    pub ir3: Printed,
    /// The words and their interface are all that a driver needs.
    pub words: Vec<u64>,
    pub interface: Interface,
    /// What the listing is printed from, with `stats` and `variant`.
    pub program: Program,
    /// One for each instruction but the padding.
    pub provenance: Vec<Provenance>,
    pub stats: Stats,
    pub needs: Needs,
    pub variant: Variant,
    /// What had to be assumed, and what a search has proved.
    pub notes: Vec<Note>,
    /// By [`crate::estimate`], in issue slots of a wave.
    pub estimated_time: f32,
    /// Empty unless the options ask for them.
    pub records: crate::record::Records,
}

pub(crate) fn compile_tuned(
    shader: &nir::Shader,
    options: &Options,
    tuning: Tuning,
    observer: &mut dyn Observer,
) -> Result<Compiled> {
    resume(begin(shader, options, observer)?, options, tuning, observer)
}

/// The part of the way that no tuning changes, and that a binning pass shares with its main variant.
pub(crate) fn begin(shader: &nir::Shader, options: &Options, observer: &mut dyn Observer) -> Result<Lowered> {
    let target = Target::new(options, shader.info.stage, Tuning::FAST);
    allocate::require_subgroup_size(shader, target.gpu)?;
    lower::begin(shader, &target, &mut Pipeline { observer, options })
}

pub(crate) fn resume(
    begun: Lowered,
    options: &Options,
    tuning: Tuning,
    observer: &mut dyn Observer,
) -> Result<Compiled> {
    let target = Target::new(options, begun.shader.info.stage, tuning);
    let mut pipeline = Pipeline { observer, options };
    let mut lowered = lower::resume(begun, &target, &mut pipeline)?;

    // The driver sets up a binning pass and its main variant alike, so it has to follow the other's choices.
    let is_binning = options.key.binning_pass != 0 && target.is_last_vertex_stage();
    let main_shader = (is_binning && target.replaced.is_none()).then(|| lowered.shader.clone());
    let mut main = None;
    if let Some(shader) = &main_shader {
        let mut unseen = Pipeline { observer: &mut Unobserved { views: false }, options };
        main.insert(Compilation::new(shader, lowered.resources.clone(), &target, None))
            .run(steps_through(LAST_FOR_BINNING), &mut unseen)?;
    }
    if is_binning {
        lower::keep_binning_outputs(&mut lowered, &mut pipeline)?;
    }

    let Lowered { shader, resources, mut notes } = lowered;
    let mut compilation = Compilation::new(&shader, resources, &target, main.as_ref());
    compilation.run(STEPS, &mut pipeline)?;

    let distance = compilation.allocated.distance.map(|distance| distance.to_string());
    let misfit = (compilation.allocated.unused_orders > 0).then(|| {
        "an order that was given by hand is not used, since it fits no block of this code".to_owned()
    });
    notes.extend(
        distance.into_iter().chain(misfit).map(|message| Note { origin: nir::Origin::default(), message }),
    );

    let Compilation { mut resources, mut needs, func, varyings, immediates, view, code, .. } = compilation;
    let gpu = target.gpu;
    (needs.full_regs, needs.half_regs) = program::array_footprint(&func, gpu.merged_regs);
    let mut program = Program {
        stage: Some(target.stage),
        binning: is_binning && target.stage == Stage::Vertex,
        name: shader.info.name.as_deref().map(str::to_owned),
        layout: std::mem::take(&mut resources.layout),
        immediates: if gpu.loads_consts_by_preamble {
            Vec::new()
        } else {
            program::immediate_table(&immediates)
        },
        code: code.instrs,
        inputs: varyings,
        ..Program::default()
    };
    program::describe_registers(&mut program, &func);
    program.pad(gpu);
    let words = encode(&program, &code.provenance, &shader, gpu)?;
    // The count from before scheduling had no nops in it.
    needs.has_much_half_work &= program.has_much_half_work();
    let stats = Stats::of(&program, gpu, &needs);
    let variant = Variant {
        double_threadsize: stats.occupancy(target.stage, gpu, &needs).double_threadsize,
        early_preamble: compilation.early_preamble,
        mergedregs: gpu.merged_regs,
        pvtmem_size: func.private_bytes.next_multiple_of(PRIVATE_MEMORY_UNIT),
        shared_size: needs.shared_size,
        branchstack: needs.branchstack,
        push_ubo_with_preamble: resources.preamble_loads_ubos,
        push_consts_type: resources.push.kind as u32,
        push_consts_base: resources.push.base,
        push_consts_dwords: resources.push.dwords,
        consts_ubo: resources.consts_ubo,
        driver_params_ubo: resources.driver_params_ubo,
        constant_data_size: 4 * resources.constant_data.len() as u32,
    };
    let interface = program::interface(gpu, &shader, &program, &stats, &variant, resources);
    // A listing marks only a vertex shader as a binning pass.
    let interface = Interface { binning: is_binning, ..interface };
    Ok(Compiled {
        estimated_time: compilation.allocated.time,
        records: compilation.allocated.records,
        final_nir: shader,
        ir3: view,
        program,
        words,
        provenance: code.provenance,
        stats,
        needs,
        variant,
        interface,
        notes,
    })
}

/// An instruction that does not encode is blamed on the NIR that it was made from.
fn encode(
    program: &Program,
    provenance: &[Provenance],
    shader: &nir::Shader,
    gpu: &isa::Gpu,
) -> Result<Vec<u64>> {
    isa::encode(&program.code, gpu).map_err(|cause| {
        let instruction = provenance.get(cause.index).and_then(|provenance| provenance.origins[0].nir);
        let origin = instruction.map(|value| shader.entry()[value].origin).unwrap_or_default();
        let error = Error::new(format!("{} cannot encode what this needs: {cause}", gpu.name));
        Error { instruction, ..error.at(origin) }.within(shader)
    })
}
