//! The whole way from NIR to words.

use isa::{Interface, Needs, Program, Stats, Variant};
use launch::Stage;

use crate::allocate::Bundles;
use crate::error::{Error, Result};
use crate::fit::{self, Immediates};
use crate::ir::{Function, Inst, Printed};
use crate::legalize::{self, Provenance};
use crate::lower::{self, Lowered, Note, Resources};
use crate::options::{Effort, Options};
use crate::pipeline::{Observer, Pass, Pipeline, Unobserved};
use crate::target::{Target, Tuning};
use crate::{allocate, best, optimize, program, schedule, search, select, varyings};

const SELECT: Pass = Pass::required("select", "Picks machine instructions for the final NIR.");
const FOLD: Pass = Pass::optional(
    "fold",
    "Folds modifiers, saturation, conversions and indexed loads into their neighbours.",
);
const CSE: Pass = Pass::optional("cse", "Merges repeated conversions and addresses.");
const DCE: Pass = Pass::required("dce", "Removes unused instructions and components.");
const SCALAR: Pass =
    Pass::optional("scalar-alu", "Moves work that is the same for a whole wave to shared registers.");
const FIT: Pass =
    Pass::required("fit-operands", "Moves what a word cannot hold to the const file or a register.");
const REPEAT: Pass = Pass::optional(
    "repeat",
    "Computes a value twice where two vectors need it, as a copy would have to wait.",
);
const SPECULATE: Pass =
    Pass::optional("speculate", "With the best effort, moves arithmetic up into the wait before a branch.");
const SPECIAL: Pass = Pass::required("special-registers", "Gives out a0.x, a1.x and the predicates.");
const PHIS: Pass = Pass::required("coalesce-phis", "Leaves SSA form, with copies only where lives overlap.");
const VECTORS: Pass = Pass::required(
    "line-up-vectors",
    "Puts the parts of each vector side by side, copying the few that cannot be.",
);
const LEGALIZE: Pass =
    Pass::required("legalize", "Lays out the jumps, and adds nops, sync flags and repeats.");

/// Every pass, in order.
pub fn passes() -> impl Iterator<Item = Pass> {
    let machine = [
        SELECT,
        FOLD,
        CSE,
        DCE,
        SCALAR,
        FIT,
        REPEAT,
        SPECULATE,
        SPECIAL,
        PHIS,
        VECTORS,
        search::SCHEDULE,
        search::ALLOCATE,
        search::HOIST,
        search::RESCHEDULE,
        LEGALIZE,
    ];
    lower::passes().chain(machine)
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
    /// What had to be assumed.
    pub notes: Vec<Note>,
    pub(crate) estimated_cycles: u64,
}

/// `shader` is as Mesa's variant compiler gets it, or in its final form.
pub fn compile(shader: &nir::Shader, options: &Options, observer: &mut dyn Observer) -> Result<Compiled> {
    match options.effort {
        Effort::Fast => compile_tuned(shader, options, Tuning::FAST, observer),
        Effort::Best => best::compile(shader, options, observer),
    }
}

pub(crate) fn compile_tuned(
    shader: &nir::Shader,
    options: &Options,
    tuning: Tuning,
    observer: &mut dyn Observer,
) -> Result<Compiled> {
    let target = Target::new(options, shader.info.stage, tuning);
    let mut pipeline = Pipeline { observer, options };
    let mut lowered = lower::lower(shader, &target, &options.facts, &mut pipeline)?;
    let mut main = None;
    if options.key.binning_pass != 0 && target.is_last_vertex_stage() {
        // The driver sets up both passes alike, so this one has to follow the other's choices.
        let mut unseen = Pipeline { observer: &mut Unobserved { views: false }, options };
        main = Some(prepare(&lowered.shader, &mut lowered.resources.clone(), &target, None, &mut unseen)?);
        lower::keep_binning_outputs(&mut lowered, &mut pipeline)?;
    }
    let prepared = prepare(&lowered.shader, &mut lowered.resources, &target, main.as_ref(), &mut pipeline)?;
    finish(lowered, prepared, &target, &mut pipeline)
}

/// A function that has all its instructions, but no order and few registers yet.
struct Prepared {
    func: Function,
    bundles: Bundles,
    varyings: Vec<isa::Input>,
    immediates: Immediates,
    ir3: Printed,
}

/// `main` is the variant that this one is the binning pass of.
fn prepare(
    shader: &nir::Shader,
    resources: &mut Resources,
    target: &Target,
    main: Option<&Prepared>,
    pipeline: &mut Pipeline,
) -> Result<Prepared> {
    let gpu = target.gpu;
    let mut func = Function::default();
    pipeline.produce(&SELECT, &mut func, |func| {
        let selected = select::select(shader, target, resources);
        selected.map(|selected| *func = selected).map_err(|error| with_excerpt(error, shader))
    })?;
    pipeline.run(&FOLD, &mut func, |func| optimize::fold_operands(func, gpu));
    pipeline.run(&CSE, &mut func, optimize::eliminate_common_subexpressions);
    pipeline.run(&DCE, &mut func, optimize::remove_dead_code);
    pipeline.run(&SCALAR, &mut func, |func| optimize::use_scalar_alu(func, gpu));
    let varyings = varyings::place(&mut func, gpu);
    let immediates = pipeline.produce(&FIT, &mut func, |func| {
        fit::fit(func, target, resources, main.map(|main| &main.immediates))
    });
    pipeline.run(&REPEAT, &mut func, fit::repeat_instead_of_copying);
    let mut ir3 = Printed::default();
    if pipeline.observer.wants_views() {
        func.remember_lines();
        ir3 = func.print();
    }

    if let Some(main) = main.filter(|_| gpu.has_preamble) {
        copy_input_registers(&mut func, &main.func);
    }
    pipeline.run(&SPECULATE, &mut func, |func| {
        if target.tuning.speculates {
            schedule::speculate(func, gpu);
        }
    });
    pipeline.run(&SPECIAL, &mut func, |func| fit::assign_special_registers(func, gpu));
    pipeline.run(&PHIS, &mut func, allocate::coalesce_phis);
    let bundles = pipeline.produce(&VECTORS, &mut func, |func| {
        let mut bundles = allocate::line_up_vectors(func);
        if gpu.has_preamble && target.is_last_vertex_stage() {
            allocate::pin_inputs(func, &mut bundles);
        }
        bundles
    });
    Ok(Prepared { func, bundles, varyings, immediates, ir3 })
}

fn finish(
    lowered: Lowered,
    prepared: Prepared,
    target: &Target,
    pipeline: &mut Pipeline,
) -> Result<Compiled> {
    let Lowered { shader, mut resources, notes } = lowered;
    let Prepared { mut func, bundles, varyings, immediates, ir3 } = prepared;
    let gpu = target.gpu;
    let early_preamble = optimize::make_preamble_early(&mut func, gpu);
    let mut needs = allocate::needs_of(&shader);
    let allocated = search::schedule_and_allocate(&mut func, &bundles, target, needs, pipeline)?;
    search::refine(&mut func, &allocated, target, pipeline);

    pipeline.start(&LEGALIZE);
    let mut code = legalize::legalize(&func, target);
    pipeline.finish_code(&LEGALIZE, &mut code.instrs);
    if code.branch_stack > gpu.branch_stack {
        let (deep, most) = (code.branch_stack, gpu.branch_stack);
        return Err(Error::new(format!(
            "fibers part {deep} branches deep, and the stack of {gpu} holds {most}"
        )));
    }
    (needs.full_regs, needs.half_regs) = program::array_footprint(&func, gpu.merged_regs);
    needs.branchstack = code.branch_stack;
    let mut program = Program {
        stage: Some(target.stage),
        binning: target.key.binning_pass != 0
            && target.stage == Stage::Vertex
            && target.is_last_vertex_stage(),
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
    let words = isa::encode(&program.code, gpu).map_err(|error| {
        let instruction = code.provenance.get(error.index).and_then(|provenance| provenance.origins[0].nir);
        let error = Error::new(format!("{} cannot encode what this needs: {error}", gpu.name));
        with_excerpt(
            Error {
                instruction,
                origin: instruction.map(|value| shader.entry()[value].origin).unwrap_or_default(),
                ..error
            },
            &shader,
        )
    })?;
    let stats = Stats::of(&program, gpu, &needs);
    let double_threadsize = stats.occupancy(target.stage, gpu, &needs).double_threadsize;
    let variant = Variant { double_threadsize, early_preamble, ..variant(&resources, &func, &needs, target) };
    let interface = program::interface(gpu, &shader, &program, &stats, &variant, resources);
    Ok(Compiled {
        final_nir: shader,
        ir3,
        program,
        words,
        provenance: code.provenance,
        stats,
        needs,
        variant,
        interface,
        notes,
        estimated_cycles: allocated.cycles,
    })
}

fn variant(resources: &Resources, func: &Function, needs: &Needs, target: &Target) -> Variant {
    Variant {
        mergedregs: target.gpu.merged_regs,
        pvtmem_size: func.private_bytes.next_multiple_of(512),
        shared_size: needs.shared_size,
        branchstack: needs.branchstack,
        push_ubo_with_preamble: resources.preamble_loads_ubos,
        push_consts_type: resources.push.kind as u32,
        push_consts_base: resources.push.base,
        push_consts_dwords: resources.push.dwords,
        consts_ubo: resources.consts_ubo,
        driver_params_ubo: resources.driver_params_ubo,
        constant_data_size: 4 * resources.constant_data.len() as u32,
        ..Variant::default()
    }
}

/// Puts the inputs in the registers where `main` has them.
fn copy_input_registers(func: &mut Function, main: &Function) {
    let launch = func.blocks.values().flat_map(|block| &block.insts).take_while(|inst| inst.is_launch());
    for inst in launch {
        let theirs = main.insts().take_while(|other| other.is_launch()).find(|other| other.op == inst.op);
        for (value, other) in inst.writes().zip(theirs.into_iter().flat_map(Inst::writes)) {
            func.values[value].reg = main.values[other].reg;
        }
    }
}

/// Shows the instruction at fault among its neighbours in the final NIR.
fn with_excerpt(error: Error, shader: &nir::Shader) -> Error {
    const CONTEXT: u32 = 3;
    let printed = nir::print(shader);
    let excerpt = error.instruction.and_then(|value| printed.line_of(shader.entry_point, value)).map(|at| {
        let near = printed.text.lines().zip(1..).filter(|(_, line)| at.abs_diff(*line) <= CONTEXT);
        near.map(|(text, line)| format!("{} {text}\n", if line == at { '>' } else { ' ' })).collect()
    });
    Error { excerpt, ..error }
}
