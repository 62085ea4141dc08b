//! Brings NIR to its final form for one GPU and variant key.

mod arithmetic;
mod consts;
mod memory;
mod resources;
mod stage_io;

use launch::Stage;
use nir::{Builder, Family, Function, Intrinsic, IntrinsicOp, Rewrite, Role, Shader, Value, passes};

pub use self::memory::locals::{ConstantTable, tables_of_constants};
use crate::error::{Error, Result, require};
use crate::options::Facts;
use crate::pass::Pass;
use crate::pipeline::Pipeline;
use crate::resources::{ImageSlots, Resources};
use crate::target::Target;
use arithmetic::{algebra, multiply, narrow, reassociate, subgroups, vectorize};
use consts::{hoist, push_constants, ubo_ranges};
pub use memory::bindings::descriptor_sets;
use memory::{access_sizes, atomics, bindings, images, locals, offsets, prefetch, sampler_key, textures};
use stage_io::{clip, fragment, link, output_key, outputs, system_values, tessellation};

/// Something that the text left out, and what was taken for it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub origin: nir::Origin,
    pub message: String,
}

#[derive(Clone)]
pub struct Lowered {
    pub shader: Shader,
    pub resources: Resources,
    pub notes: Vec<Note>,
}

/// What the passes work on.
struct Lowering<'a> {
    target: &'a Target<'a>,
    facts: &'a Facts,
    shader: Shader,
    resources: Resources,
    notes: Vec<Note>,
}

type Step = (Pass, fn(&mut Lowering) -> Result<()>);

#[rustfmt::skip]
const STEPS: &[Step] = &[
    (Pass::required("push-constants", "Moves push constants to where this GPU keeps them."), push_constants::place),
    (Pass::required("outputs", "Leaves one store of each output, at the end; a geometry shader keeps one emit."), outputs::gather),
    (Pass::required("clip-planes", "Computes the distances to the user clip planes."), clip::lower),
    (Pass::required("dual-color-blend", "Makes the second colour the second blend source."), output_key::force_dual_blend),
    (Pass::required("tessellation-io", "Passes patches and their factors through global memory."), tessellation::lower),
    (Pass::required("stage-link", "Passes outputs to a control or geometry shader through memory."), link::lower),
    (Pass::required("fragment-inputs", "Applies rasterflat and msaa, and reads the varyings first."), fragment::lower_inputs),
    (Pass::required("subgroups", "Builds subgroup operations from the few that the hardware has."), subgroups::lower),
    (Pass::required("system-values", "Reads system values from the driver's parameters."), system_values::lower),
    (Pass::required("large-constants", "Moves arrays that only hold constants to the constant data."), locals::lower_constant_tables),
    (Pass::required("locals", "Puts small arrays in registers, and large ones in private memory."), locals::lower_variables),
    (Pass::required("bindings", "Names resources by descriptor or by slot, as this GPU does."), bindings::lower),
    (Pass::required("textures", "Expands the texture operations that the hardware lacks."), textures::lower),
    (Pass::required("sampler-key", "Works around multisample, ASTC and gather quirks, as the key says."), sampler_key::lower),
    (Pass::required("images", "Expands the image operations that the hardware lacks."), images::lower),
    (Pass::required("atomics", "Builds 64-bit and float atomics from loops of compare-and-swap."), atomics::lower),
    (Pass::required("access-sizes", "Splits memory accesses into those that the hardware can do."), access_sizes::lower),
    (Pass::required("expand", "Expands compound and 64-bit arithmetic."), algebra::expand),
    (Pass::required("widen", "Widens the 8-bit and 16-bit arithmetic that this GPU lacks."), narrow::widen),
    (Pass::required("optimize", "Folds constants, and removes copies and repeated or dead code."), algebra::optimize),
    (Pass::required("given-rules", "Applies the rewrite rules that you have given."), algebra::apply_given_rules),
    (Pass::optional("known-bits", "Removes integer arithmetic that changes no bit which matters."), algebra::simplify_integers),
    (Pass::optional("rotate-loops", "Moves a loop's test to its bottom, where the body fills the wait for it."), algebra::rotate_loops),
    (Pass::optional("flatten", "Turns short branches into selects."), algebra::flatten),
    (Pass::optional("reassociate", "Regroups float sums and products that are not exact."), reassociate::reassociate),
    (Pass::optional("narrow-imul", "Gives a product of 16-bit factors its one instruction, while their bounds are in sight."), multiply::narrow),
    (Pass::optional("preamble", "Computes what is the same for a whole draw once, before it."), hoist::hoist),
    (Pass::optional("ubo-ranges", "Keeps the parts of UBOs that are read in the const file."), ubo_ranges::promote),
    (Pass::required("io-offsets", "Counts buffer offsets in the units that the hardware takes."), offsets::lower),
    (Pass::required("imul", "Builds 32-bit products from narrower ones."), multiply::lower),
    (Pass::optional("hoist-common", "Computes once what several branches compute alike."), algebra::hoist_common),
    (Pass::optional("late-algebraic", "Fuses operations into the hardware's three-source ones."), algebra::fuse),
    (Pass::required("late-given-rules", "Applies your rules again, now that operations are fused."), algebra::apply_given_rules_late),
    (Pass::optional("branch-conditions", "Shapes conditions for branches on two predicates."), algebra::shape_conditions),
    (Pass::optional("prefetch", "Lets the hardware start plain samples before the shader."), prefetch::choose),
    (Pass::optional("vectorize", "Joins like arithmetic into vectors, for (rptN)."), vectorize::vectorize),
    (Pass::required("divergence", "Closes loops over their values, and finds what differs between fibers."), finish),
];

const BINNING: Pass = Pass::required("binning", "Drops the outputs that sorting into tiles does not need.");

pub fn passes() -> impl Iterator<Item = Pass> {
    STEPS.iter().map(|step| step.0).chain([BINNING])
}

/// The first pass that looks at the tuning. `--effort best` starts from here for each that it tries.
const FIRST_TUNED: &str = "flatten";

fn common_and_tuned_steps() -> (&'static [Step], &'static [Step]) {
    STEPS.split_at(STEPS.iter().position(|step| step.0.name == FIRST_TUNED).unwrap_or(0))
}

/// Runs the passes that are the same for every tuning.
pub fn begin(shader: &Shader, target: &Target, pipeline: &mut Pipeline) -> Result<Lowered> {
    check_stage(shader, target)?;
    let unlowered = Lowered { shader: shader.clone(), resources: Resources::default(), notes: Vec::new() };
    let mut lowering = Lowering::new(unlowered, target, &pipeline.options.facts);
    lowering.adopt_facts();
    lowering.run(common_and_tuned_steps().0, pipeline)
}

/// Takes what [`begin`] has left to the final form.
pub fn resume(begun: Lowered, target: &Target, pipeline: &mut Pipeline) -> Result<Lowered> {
    Lowering::new(begun, target, &pipeline.options.facts).run(common_and_tuned_steps().1, pipeline)
}

pub fn keep_binning_outputs(lowered: &mut Lowered, pipeline: &mut Pipeline) -> Result<()> {
    pipeline.start(&BINNING);
    output_key::keep_for_binning(lowered.shader.entry_mut());
    pipeline.finish_nir(&BINNING, &mut lowered.shader, &lowered.resources)
}

fn check_stage(shader: &Shader, target: &Target) -> Result<()> {
    let (gpu, info) = (target.gpu, &shader.info);
    for stage in [Some(target.stage), target.chained_to()].into_iter().flatten() {
        match stage {
            Stage::TessCtrl | Stage::TessEval => require(gpu, "tessellation", |gpu| gpu.has_tessellation)?,
            Stage::Geometry => require(gpu, "geometry shaders", |gpu| gpu.has_geometry)?,
            Stage::Compute => require(gpu, "compute shaders", |gpu| gpu.has_compute)?,
            Stage::Vertex | Stage::Fragment => {}
        }
    }
    let func = shader.entry();
    // Other loads and stores are split to fit; these are one instruction already.
    let is_unsplit = |op: IntrinsicOp| op.is(Family::IR3) && op != IntrinsicOp::LoadConstIr3;
    let too_wide = intrinsics(func).find(|(value, access)| {
        is_unsplit(access.op()) && func.components(access.src(Role::Value).unwrap_or(*value)) > 4
    });
    if let Some((value, access)) = too_wide {
        return Err(Error::new(format!("@{} takes at most four components", access.op().name()))
            .at(func[value].origin));
    }
    if gpu.keeps_half_denormals && info.float_controls.half.flushes_denormals {
        let gives_half_float = |value: &Value| {
            func.bit_size(*value) == 16
                && func[*value]
                    .as_alu()
                    .is_some_and(|alu| alu.op.info().output.ty.base == nir::BaseType::Float)
        };
        if let Some(value) = func.values().find(gives_half_float) {
            let message =
                format!("the header asks for 16-bit denormals to be flushed, and {gpu} always keeps them");
            return Err(Error::new(message).at(func[value].origin));
        }
    }
    if info.workgroup_invocations() > gpu.max_workgroup_fibers() {
        return Err(Error::new(format!(
            "a workgroup has at most {} invocations",
            gpu.max_workgroup_fibers()
        )));
    }
    if info.shared_size > gpu.workgroup_memory_bytes {
        return Err(Error::new(format!(
            "a workgroup has at most {} bytes of shared memory",
            gpu.workgroup_memory_bytes
        )));
    }
    Ok(())
}

/// Whether the SFU does it.
fn is_special_function(op: nir::AluOp) -> bool {
    use nir::AluOp::*;
    matches!(op, Frcp | Frsq | Fsqrt | Fexp2 | Flog2 | Fsin | Fcos)
}

/// Selection relies on values being numbered in program order.
fn finish(cx: &mut Lowering) -> Result<()> {
    passes::remove_dead_code(cx.func());
    passes::convert_to_lcssa(cx.func());
    cx.func().compact();
    passes::analyze_divergence(&mut cx.shader);
    cx.target.replaced.map_or(Ok(()), |replaced| replaced.check_resources(&cx.resources))?;
    cx.resources.check_size(cx.target)
}

impl<'a> Lowering<'a> {
    fn new(Lowered { shader, resources, notes }: Lowered, target: &'a Target<'a>, facts: &'a Facts) -> Self {
        Lowering { target, facts, shader, resources, notes }
    }

    fn run(mut self, steps: &[Step], pipeline: &mut Pipeline) -> Result<Lowered> {
        for (pass, run) in steps {
            if pipeline.start(pass) {
                run(&mut self)?;
                pipeline.finish_nir(pass, &mut self.shader, &self.resources)?;
            }
        }
        let Lowering { shader, resources, notes, .. } = self;
        Ok(Lowered { shader, resources, notes })
    }

    fn func(&mut self) -> &mut Function {
        self.shader.entry_mut()
    }

    fn note(&mut self, origin: nir::Origin, message: impl Into<String>) {
        self.notes.push(Note { origin, message: message.into() });
    }
}

/// The intrinsics of a function, in program order.
fn intrinsics(func: &Function) -> impl Iterator<Item = (Value, &Intrinsic)> {
    func.values().filter_map(|value| Some((value, func[value].as_intrinsic()?)))
}

/// Quicker than a sweep, though it may see an instruction that has been removed.
fn may_use(func: &Function, wanted: impl Fn(IntrinsicOp) -> bool) -> bool {
    func.insts.values().any(|inst| inst.as_intrinsic().is_some_and(|intrinsic| wanted(intrinsic.op())))
}

/// Visits the intrinsics that `wanted` picks, each with a copy of itself.
fn rewrite_intrinsics(
    func: &mut Function,
    wanted: impl Fn(IntrinsicOp) -> bool,
    mut visit: impl FnMut(&mut Builder, Value, Intrinsic) -> Rewrite,
) -> bool {
    may_use(func, &wanted)
        && func.rewrite(|b, value| {
            match b[value].as_intrinsic().filter(|intrinsic| wanted(intrinsic.op())).cloned() {
                Some(intrinsic) => visit(b, value, intrinsic),
                None => Rewrite::Keep,
            }
        })
}

/// The runs of set bits in a write mask, as first component and count.
fn runs_of(mut mask: u32) -> impl Iterator<Item = (u8, u8)> {
    std::iter::from_fn(move || {
        let first = (mask != 0).then(|| mask.trailing_zeros())?;
        let count = (mask >> first).trailing_ones();
        mask &= u32::MAX.checked_shl(first + count).unwrap_or(0);
        Some((first as u8, count as u8))
    })
}
