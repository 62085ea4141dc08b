//! The whole way from NIR to words.

use isa::{Needs, Program, Stats, Variant};
use launch::{Alias, Slot, Stage};

use crate::error::{Error, Result};
use crate::fit::{self, Immediates};
use crate::ir::{Function, Op, Printed};
use crate::key::Key;
use crate::legalize::{self, Provenance};
use crate::lower::{self, Lowered, Note, Resources};
use crate::options::{Effort, Options};
use crate::pipeline::{Observer, Pass, Pipeline, Unobserved};
use crate::target::Target;
use crate::{allocate, optimize, program, search, select, varyings};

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
    pub program: Program,
    pub words: Vec<u64>,
    /// One for each instruction but the padding.
    pub provenance: Vec<Provenance>,
    pub stats: Stats,
    pub needs: Needs,
    pub variant: Variant,
    pub constant_data: Vec<u32>,
    /// The resources that the code names otherwise than the NIR did.
    pub aliases: Vec<Alias>,
    /// What had to be assumed.
    pub notes: Vec<Note>,
    immediates: Immediates,
}

/// `shader` is as Mesa's variant compiler gets it, or in its final form.
pub fn compile(shader: &nir::Shader, options: &Options, observer: &mut dyn Observer) -> Result<Compiled> {
    match options.effort {
        Effort::Fast => compile_once(shader, options, observer),
        Effort::Best => {
            let settings = best_settings(shader, options, observer);
            compile_once(shader, &settings, observer)
        }
    }
}

/// Passes whose gain is a matter of luck, so that the search also tries leaving each out.
const DOUBTFUL: [&str; 2] = ["flatten", "vectorize"];

/// The settings that give the fewest issue slots, without fewer waves than the fast ones give.
/// A binning pass takes those of its main variant, which it has to match.
fn best_settings(shader: &nir::Shader, options: &Options, observer: &mut dyn Observer) -> Options {
    let mut tries = 0;
    let mut measure = |options: &Options| {
        observer.searched(tries, DOUBTFUL.len() as u32 + 3);
        tries += 1;
        let main = Options { key: Key { binning_pass: 0, ..options.key.clone() }, ..options.clone() };
        compile_once(shader, &main, &mut Unobserved { views: false }).map(|compiled| compiled.stats).ok()
    };
    let fast = Options { effort: Effort::Fast, ..options.clone() };
    let Some(baseline) = measure(&fast) else { return fast };
    let without = |pass: &str| Options {
        skip: options.skip.iter().cloned().chain([pass.to_owned()]).collect(),
        ..options.clone()
    };
    let searched = [options.clone()]
        .into_iter()
        .chain(DOUBTFUL.map(without))
        .filter_map(|options| Some((measure(&options)?, options)));
    let least_waves = baseline.max_waves;
    let candidates = [(baseline, fast.clone())]
        .into_iter()
        .chain(searched)
        .filter(|(stats, _)| stats.max_waves >= least_waves);
    let best = candidates
        .min_by_key(|(stats, _)| (stats.instrs, stats.sstall + stats.systall, stats.preamble_instrs));
    best.map_or(fast, |(_, options)| options)
}

fn compile_once(shader: &nir::Shader, options: &Options, observer: &mut dyn Observer) -> Result<Compiled> {
    let target = Target::new(options, shader.info.stage);
    let mut pipeline = Pipeline { observer, options };
    let mut lowered = lower::lower(shader, &target, &options.facts, &mut pipeline)?;
    if options.key.binning_pass == 0 || !target.is_last_vertex_stage() {
        return generate(lowered, &target, None, &mut pipeline);
    }
    // The driver sets up both passes alike, so this one has to follow the other's choices.
    let main = generate(
        lowered.clone(),
        &target,
        None,
        &mut Pipeline { observer: &mut Unobserved { views: false }, options },
    )?;
    lower::keep_binning_outputs(&mut lowered, &mut pipeline)?;
    generate(lowered, &target, Some(&main), &mut pipeline)
}

/// `main` is the variant that this one is the binning pass of.
fn generate(
    lowered: Lowered,
    target: &Target,
    main: Option<&Compiled>,
    pipeline: &mut Pipeline,
) -> Result<Compiled> {
    let Lowered { shader, mut resources, notes } = lowered;
    let gpu = target.gpu;
    let mut func = Function::default();
    pipeline.produce(&SELECT, &mut func, |func| {
        let selected = select::select(&shader, target, &resources);
        selected.map(|selected| *func = selected).map_err(|error| with_excerpt(error, &shader))
    })?;
    pipeline.run(&FOLD, &mut func, |func| optimize::fold_operands(func, gpu));
    pipeline.run(&CSE, &mut func, optimize::eliminate_common_subexpressions);
    pipeline.run(&DCE, &mut func, optimize::remove_dead_code);
    pipeline.run(&SCALAR, &mut func, |func| optimize::use_scalar_alu(func, gpu));
    let inputs = varyings::place(&mut func, gpu);
    let immediates = pipeline.produce(&FIT, &mut func, |func| {
        fit::fit(func, target, &mut resources, main.map(|main| &main.immediates))
    });
    let mut ir3 = Printed::default();
    if pipeline.observer.wants_views() {
        func.remember_lines();
        ir3 = func.print();
    }

    if let Some(main) = main.filter(|_| gpu.has_preamble) {
        pin_inputs(&mut func, &main.program);
    }
    pipeline.run(&SPECIAL, &mut func, |func| fit::assign_special_registers(func, gpu));
    pipeline.run(&PHIS, &mut func, allocate::coalesce_phis);
    let bundles = pipeline.produce(&VECTORS, &mut func, allocate::line_up_vectors);
    let early_preamble = optimize::make_preamble_early(&mut func, gpu);
    let mut needs = needs_of(&shader);
    search::schedule_and_allocate(&mut func, &bundles, target, needs, pipeline)?;

    pipeline.start(&LEGALIZE);
    let mut code = legalize::legalize(&func, target);
    pipeline.finish_code(&LEGALIZE, &mut code.instrs);
    (needs.full_regs, needs.half_regs) = program::array_footprint(&func, gpu.merged_regs);
    needs.branchstack = code.branch_stack;
    let mut program = Program {
        stage: Some(target.stage),
        binning: main.is_some() && target.stage == Stage::Vertex,
        name: shader.info.get("name").map(str::to_owned),
        layout: std::mem::take(&mut resources.layout),
        immediates: if gpu.loads_consts_by_preamble {
            Vec::new()
        } else {
            program::immediate_table(&immediates)
        },
        code: code.instrs,
        inputs,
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
    let Resources { constant_data, aliases, .. } = resources;
    Ok(Compiled {
        final_nir: shader,
        ir3,
        program,
        words,
        provenance: code.provenance,
        stats,
        needs,
        variant,
        constant_data,
        aliases,
        notes,
        immediates,
    })
}

fn needs_of(shader: &nir::Shader) -> Needs {
    let info = &shader.info;
    let mut loops = 0;
    nir::visit_nodes(&shader.entry().body, &mut |node| {
        loops += u32::from(matches!(node, nir::Node::Loop(_)))
    });
    let has_fixed_workgroup = info.stage == Stage::Compute && !info.workgroup_size_is_variable;
    Needs {
        shared_size: info.shared_size,
        workgroup_fibers: has_fixed_workgroup.then(|| info.workgroup_invocations()),
        loops,
        ..Needs::default()
    }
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
fn pin_inputs(func: &mut Function, main: &Program) {
    let launch = func.blocks.values().flat_map(|block| &block.insts).take_while(|inst| inst.is_launch());
    for inst in launch {
        let is_same = |slot: Slot| inst.op == Op::Input(slot);
        if let Some(input) = main.inputs.iter().find(|input| is_same(input.slot)) {
            inst.writes()
                .zip(0..)
                .for_each(|(value, position)| func.values[value].reg = Some(input.reg.offset(position)));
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
