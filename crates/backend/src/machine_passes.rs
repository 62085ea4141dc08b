//! The passes from final NIR to machine code, as the one table that both lists and runs them.

use isa::{Gpu, Needs};

use crate::allocate::{self, Budget, Bundles};
use crate::error::{Error, Result};
use crate::fit::{self, Immediates};
use crate::ir::{Function, Phase, Printed};
use crate::legalize::{self, Code};
use crate::pass::Pass;
use crate::pipeline::Pipeline;
use crate::resources::Resources;
use crate::search::{Allocated, Search};
use crate::target::Target;
use crate::validate::{self, Original};
use crate::{optimize, replace, schedule, select, varyings};

pub struct Step {
    pub pass: Pass,
    /// The phase that it leaves the function in. It takes the function as the step before leaves it.
    pub phase: Phase,
    run: fn(&mut Compilation) -> Result<()>,
}

const fn step(phase: Phase, pass: Pass, run: fn(&mut Compilation) -> Result<()>) -> Step {
    Step { pass, phase, run }
}

#[rustfmt::skip]
pub const STEPS: &[Step] = &[
    step(Phase::Selected, Pass::required("select", "Picks machine instructions for the final NIR."), select),
    step(Phase::Selected, Pass::optional("fold", "Folds modifiers, saturation, conversions and indexed loads into their neighbours."), fold),
    step(Phase::Selected, Pass::optional("cse", "Merges repeated conversions and addresses."), cse),
    step(Phase::Selected, Pass::required("dce", "Removes unused instructions and components."), dce),
    step(Phase::Selected, Pass::optional("scalar-alu", "Moves work that is the same for a whole wave to shared registers."), scalar_alu),
    step(Phase::Selected, Pass::required("place-varyings", "Settles which varyings are read, and at which locations."), place_varyings),
    step(Phase::Fitted, Pass::required("fit-operands", "Moves what a word cannot hold to the const file or a register."), fit_operands),
    step(Phase::Fitted, Pass::optional("repeat", "Computes a value twice where two vectors need it, as a copy would have to wait."), repeat),
    step(Phase::Fitted, Pass::required("binning-inputs", "Puts the inputs of a binning pass in the registers where its main variant has them."), binning_inputs),
    step(Phase::Fitted, Pass::required("override-inputs", "Puts the inputs and prefetches of an override in the registers where Mesa's code has them."), override_inputs),
    step(Phase::Fitted, Pass::optional("speculate", "Moves arithmetic up into the wait before a branch."), speculate),
    step(Phase::SpecialsAssigned, Pass::required("special-registers", "Gives out a0.x, a1.x and the predicates."), special_registers),
    step(Phase::SpecialsAssigned, Pass::optional("scalar-predicates", "Compares what is the same for a whole wave on the scalar ALU, into up0."), scalar_predicates),
    step(Phase::Coalesced, Pass::required("coalesce-phis", "Leaves SSA form, with copies only where lives overlap."), coalesce_phis),
    step(Phase::LinedUp, Pass::required("line-up-vectors", "Puts the parts of each vector side by side, copying the few that cannot be."), line_up_vectors),
    step(Phase::LinedUp, Pass::required("pin-inputs", "Settles the registers of the inputs, where a binning pass has to share them."), pin_inputs),
    step(Phase::LinedUp, Pass::required("early-preamble", "Lets a preamble that needs nothing of a wave run before any is launched."), early_preamble),
    step(Phase::Scheduled, Pass::required("schedule", "Orders each block to hide delays, within a budget of registers."), schedule),
    step(Phase::Allocated, Pass::required("allocate", "Packs the live ranges into registers, spilling if it must."), allocate),
    step(Phase::Allocated, Pass::required("override-outputs", "Moves the outputs of an override to the registers where Mesa's code has them."), override_outputs),
    step(Phase::Allocated, Pass::optional("hoist", "Fills the wait before a branch with work from its arms."), hoist),
    step(Phase::Allocated, Pass::optional("reschedule", "Reorders again, now that the registers are known."), reschedule),
    step(Phase::Legalized, Pass::required("legalize", "Lays out the jumps, and adds nops, sync flags and repeats."), legalize),
];

/// The ir3 view shows the function as this pass leaves it.
pub const LAST_IN_VIEW: &str = "repeat";
/// By the end of this pass, all is settled that a binning pass takes over from its main variant.
pub const LAST_FOR_BINNING: &str = "pin-inputs";

/// The steps up to and including the named one.
pub fn steps_through(name: &str) -> &'static [Step] {
    STEPS.split_inclusive(|step| step.pass.name == name).next().unwrap_or(STEPS)
}

/// What the passes work on: the function, and what each finds out for those after it.
pub struct Compilation<'a> {
    shader: &'a nir::Shader,
    target: &'a Target<'a>,
    /// The variant that this one is the binning pass of.
    main: Option<&'a Compilation<'a>>,
    pub resources: Resources,
    pub needs: Needs,
    pub func: Function,
    pub varyings: Vec<isa::Input>,
    pub immediates: Immediates,
    /// Empty unless the observer wants the views.
    pub view: Printed,
    bundles: Bundles,
    pub early_preamble: bool,
    /// Between `schedule` and `allocate`, which may ask it for another order.
    search: Option<Search<'a>>,
    pub allocated: Allocated,
    pub code: Code,
    /// In debug builds, the last SSA form, against which the allocation is checked.
    original: Option<Original>,
}

impl<'a> Compilation<'a> {
    /// `shader` is final NIR.
    pub fn new(
        shader: &'a nir::Shader,
        resources: Resources,
        target: &'a Target<'a>,
        main: Option<&'a Compilation<'a>>,
    ) -> Self {
        Compilation {
            shader,
            target,
            main,
            resources,
            needs: allocate::needs_of(shader, target.gpu),
            func: Function::default(),
            varyings: Vec::new(),
            immediates: Immediates::default(),
            view: Printed::default(),
            bundles: Bundles::default(),
            early_preamble: false,
            search: None,
            allocated: Allocated::default(),
            code: Code::default(),
            original: None,
        }
    }

    pub fn run(&mut self, steps: &[Step], pipeline: &mut Pipeline) -> Result<()> {
        for step in steps {
            if cfg!(debug_assertions) && self.func.phase.is_ssa() && !step.phase.is_ssa() {
                self.original = Some(Original::mark(&mut self.func));
            }
            if pipeline.start(&step.pass) {
                (step.run)(self)?;
                self.func.phase = step.phase;
                self.finish(&step.pass, pipeline)?;
            }
            if step.pass.name == LAST_IN_VIEW && pipeline.observer.wants_views() {
                self.func.remember_lines();
                self.view = self.func.print();
            }
        }
        Ok(())
    }

    fn finish(&mut self, pass: &Pass, pipeline: &mut Pipeline) -> Result<()> {
        if self.func.phase == Phase::Legalized {
            pipeline.finish_code(pass, &mut self.code.instrs);
            return Ok(());
        }
        pipeline.finish_ir3(pass, &mut self.func);
        if cfg!(debug_assertions) {
            validate::validate(&self.func, self.original.as_ref(), self.gpu()).map_err(|fault| {
                Error::new(format!("internal error: {} left invalid ir3: {fault}", pass.name))
            })?;
        }
        Ok(())
    }

    fn gpu(&self) -> &'static Gpu {
        self.target.gpu
    }
}

fn select(cx: &mut Compilation) -> Result<()> {
    cx.func = select::select(cx.shader, cx.target, &cx.resources).map_err(|error| error.within(cx.shader))?;
    Ok(())
}

fn fold(cx: &mut Compilation) -> Result<()> {
    optimize::fold_operands(&mut cx.func, cx.target.gpu);
    Ok(())
}

fn cse(cx: &mut Compilation) -> Result<()> {
    optimize::eliminate_common_subexpressions(&mut cx.func);
    Ok(())
}

fn dce(cx: &mut Compilation) -> Result<()> {
    optimize::remove_dead_code(&mut cx.func);
    Ok(())
}

fn scalar_alu(cx: &mut Compilation) -> Result<()> {
    optimize::use_scalar_alu(&mut cx.func, cx.target.gpu);
    Ok(())
}

fn place_varyings(cx: &mut Compilation) -> Result<()> {
    cx.varyings = varyings::place(&mut cx.func, cx.target)?;
    Ok(())
}

fn fit_operands(cx: &mut Compilation) -> Result<()> {
    let given = cx.main.map(|main| &main.immediates);
    cx.immediates = fit::fit(&mut cx.func, cx.target, &mut cx.resources, given)?;
    Ok(())
}

fn repeat(cx: &mut Compilation) -> Result<()> {
    fit::repeat_instead_of_copying(&mut cx.func);
    Ok(())
}

fn binning_inputs(cx: &mut Compilation) -> Result<()> {
    if let Some(main) = cx.main.filter(|_| cx.gpu().binning_shares_inputs) {
        allocate::copy_input_registers(&mut cx.func, &main.func);
    }
    Ok(())
}

fn override_inputs(cx: &mut Compilation) -> Result<()> {
    let Some(replaced) = cx.target.replaced else { return Ok(()) };
    cx.needs.double_threadsize = Some(replaced.interface.has_double_waves(cx.gpu()));
    replace::aim_outputs(&mut cx.func, replaced)?;
    optimize::remove_dead_code(&mut cx.func);
    replace::take_over_inputs(&mut cx.func, replaced)
}

fn override_outputs(cx: &mut Compilation) -> Result<()> {
    cx.allocated.is_as_planned &= !replace::move_outputs(&mut cx.func, cx.target.gpu)?;
    Ok(())
}

fn speculate(cx: &mut Compilation) -> Result<()> {
    if cx.target.tuning.speculates {
        schedule::speculate(&mut cx.func, cx.target.gpu);
    }
    Ok(())
}

fn special_registers(cx: &mut Compilation) -> Result<()> {
    fit::assign_special_registers(&mut cx.func, cx.target.gpu);
    Ok(())
}

fn scalar_predicates(cx: &mut Compilation) -> Result<()> {
    fit::use_scalar_predicates(&mut cx.func, cx.target.gpu);
    Ok(())
}

fn coalesce_phis(cx: &mut Compilation) -> Result<()> {
    allocate::coalesce_phis(&mut cx.func);
    Ok(())
}

fn line_up_vectors(cx: &mut Compilation) -> Result<()> {
    cx.bundles = allocate::line_up_vectors(&mut cx.func);
    Ok(())
}

fn pin_inputs(cx: &mut Compilation) -> Result<()> {
    if cx.gpu().binning_shares_inputs && cx.target.is_last_vertex_stage() {
        allocate::pin_inputs(&mut cx.func, &mut cx.bundles);
    }
    Ok(())
}

fn early_preamble(cx: &mut Compilation) -> Result<()> {
    let is_wanted = cx.target.replaced.is_none() || cx.target.needs_early_preamble();
    cx.early_preamble = is_wanted && optimize::make_preamble_early(&mut cx.func, cx.target.gpu);
    if cx.target.needs_early_preamble() && !cx.early_preamble {
        return Err(Error::new("the driver runs the preamble early, and ours needs the registers of a wave"));
    }
    Ok(())
}

fn schedule(cx: &mut Compilation) -> Result<()> {
    cx.needs.has_much_half_work = allocate::has_much_half_work(&cx.func);
    cx.search = Some(Search::schedule(&mut cx.func, cx.target, cx.needs)?);
    Ok(())
}

fn allocate(cx: &mut Compilation) -> Result<()> {
    let search = cx.search.take().ok_or_else(|| Error::new("internal error: allocate needs a schedule"))?;
    cx.allocated = search.allocate(&mut cx.func, &cx.bundles)?;
    Ok(())
}

fn hoist(cx: &mut Compilation) -> Result<()> {
    let has_moved = schedule::hoist(&mut cx.func, cx.target.gpu);
    cx.allocated.is_as_planned &= !has_moved;
    Ok(())
}

fn reschedule(cx: &mut Compilation) -> Result<()> {
    if !cx.allocated.is_as_planned {
        let gpu = cx.gpu();
        schedule::reschedule(
            &mut cx.func,
            gpu,
            gpu.model.latencies(cx.allocated.is_double_wave),
            cx.allocated.price_of_nop,
            cx.target.tuning.beam / 2,
            &cx.allocated.given,
        );
    }
    Ok(())
}

fn legalize(cx: &mut Compilation) -> Result<()> {
    let gpu = cx.gpu();
    cx.code = legalize::legalize(&cx.func, cx.target);
    if cx.code.branch_stack > gpu.branch_stack {
        return Err(Error::new(format!(
            "fibers part {} branches deep, and the stack of {gpu} holds {}",
            cx.code.branch_stack, gpu.branch_stack
        )));
    }
    // The branch stack limits the waves too, and only now is its depth known.
    cx.needs.branchstack = cx.code.branch_stack;
    Budget::new(cx.target, cx.needs, cx.func.has_barrier()).require_launch(cx.allocated.footprint)
}
