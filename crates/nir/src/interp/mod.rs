//! The interpreter: the reference that passes and generated code are checked against.
//!
//! All invocations of a workgroup, a quad or a patch run in step, each instruction for all that reach it.
//! So a barrier needs no work, and a subgroup is a run of neighbouring lanes. It runs a shader in any form, with
//! its calls, variables and derefs, and so is independent of the front end too.

mod alu;
mod ballot;
mod calls;
mod clip;
mod flow;
mod io;
mod liberty;
mod memory;
mod pointer;
mod private;
mod races;
mod subgroup;
mod system;
mod texture;
mod variables;
mod watch;

use cranelift_entity::SecondaryMap;
use launch::{ConstFile, Domain, Driver, Fragment, Inputs, Memory, Outputs, RunResult};
use rustc_hash::FxHashMap;

use self::calls::Frame;
pub use self::liberty::Liberty;
pub use self::watch::{Step, Watcher};
use crate::layout::Layouts;
use crate::*;

/// The most scalars that a run holds for values, and the most for private arrays.
const MAX_SCALARS: usize = 1 << 25;
/// The budget also pays for work that takes as long as many instructions.
const BYTES_CLEARED_IN_A_STEP: usize = 4096;
const LANES_REDUCED_IN_A_STEP: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct RunOptions<'a> {
    /// How many instructions may be run, counted once for each wave that runs them.
    pub budget: u64,
    /// Whether an array texture's layer is rounded. Otherwise it is cut, as the NIR has added 0.5 to it.
    pub rounds_layers: bool,
    /// Whether `load_instance_id` includes the base instance.
    pub instance_id_has_base: bool,
    /// A bit for each user clip plane: a vertex gets its distance, and a fragment outside it is discarded.
    pub clip_planes: u8,
    /// What the tessellator divides, if the header does not say or is overruled.
    pub domain: Option<Domain>,
    pub liberty: Liberty,
    /// What the front end made of the shader's variables. A lowered shader needs none.
    pub placement: Option<&'a Placement>,
}

impl Default for RunOptions<'_> {
    fn default() -> Self {
        Self {
            budget: 20_000_000,
            rounds_layers: false,
            instance_id_has_base: false,
            clip_planes: 0,
            domain: None,
            liberty: Liberty::None,
            placement: None,
        }
    }
}

/// Runs one vertex, fragment, patch, primitive or dispatch of a shader that [`complete`] has been over.
pub fn interpret(
    shader: &Shader,
    inputs: &Inputs,
    driver: &Driver,
    options: &RunOptions,
) -> Result<RunResult> {
    let mut machine = Machine::new(shader, inputs, driver, *options)?;
    machine.run()?;
    Ok(machine.finish())
}

/// Runs like [`interpret`], and tells `watcher` of each step.
pub fn interpret_watched(
    shader: &Shader,
    inputs: &Inputs,
    driver: &Driver,
    options: &RunOptions,
    watcher: &mut dyn Watcher,
) -> Result<RunResult> {
    let mut machine = Machine::new(shader, inputs, driver, *options)?;
    machine.watcher = Some(watcher);
    machine.run()?;
    Ok(machine.finish())
}

/// The resources that are too small for what a run, or as much of it as the budget allows, reads and writes.
pub(crate) fn overruns(
    shader: &Shader,
    inputs: &Inputs,
    driver: &Driver,
    budget: u64,
) -> Vec<launch::Overrun> {
    let Ok(mut machine) =
        Machine::new(shader, inputs, driver, RunOptions { budget, ..RunOptions::default() })
    else {
        return Vec::new();
    };
    machine.run().ok();
    machine.memory.overruns().to_vec()
}

static NO_PLACEMENT: std::sync::LazyLock<Placement> = std::sync::LazyLock::new(Placement::default);

type Result<T> = std::result::Result<T, Diagnostic>;

/// An invocation's number within its group.
type Lane = usize;

/// The components of one value in one lane.
type Vector = [u64; MAX_COMPONENTS];

struct Machine<'a> {
    shader: &'a Shader,
    types: &'a Types,
    layouts: Layouts<'a>,
    placement: &'a Placement,
    /// The function that is running.
    func: &'a Function,
    frame: Frame,
    /// The frames of the functions that are neither running nor waiting for a call to return.
    idle_frames: SecondaryMap<FuncId, Option<Frame>>,
    inputs: &'a Inputs,
    driver: &'a Driver,
    options: RunOptions<'a>,
    steps: u64,
    lanes: usize,
    workgroup: [u32; 3],
    groups_run: usize,
    /// The values of all functions, row by row.
    file: Vec<u64>,
    memory: Memory<'a>,
    consts: ConstFile,
    shared: Vec<u8>,
    private: private::Private,
    preamble: FxHashMap<i32, Vector>,
    /// By lane, in a fragment shader.
    fragments: Vec<Fragment>,
    /// Lanes whose stores have no effect.
    is_helper: Vec<bool>,
    /// One set for each fragment. In other stages there is only one.
    outputs: Vec<Outputs>,
    vertices: Vec<Outputs>,
    /// Only under [`Liberty::Order`], and not during an atomic.
    races: Option<races::Races>,
    watcher: Option<&'a mut dyn Watcher>,
}

impl<'a> Machine<'a> {
    fn new(
        shader: &'a Shader,
        inputs: &'a Inputs,
        driver: &'a Driver,
        options: RunOptions<'a>,
    ) -> Result<Self> {
        let fragments = inputs.fragments();
        let lanes = match shader.info.stage {
            Stage::Compute => shader.info.workgroup_invocations() as usize,
            Stage::Fragment => fragments.len(),
            Stage::TessCtrl => shader.info.tessellation.output_vertices.clamp(1, 32) as usize,
            _ => 1,
        };
        let (mut idle_frames, row_count) = calls::frames(shader, lanes)?;
        let placement = options.placement.unwrap_or(&NO_PLACEMENT);
        // Passes only add types, so of two tables the longer has all that the other has.
        let types = placement
            .types
            .iter()
            .chain([&shader.types])
            .max_by_key(|types| types.size())
            .unwrap_or(&shader.types);
        let private = private::Private::new(shader, types, &idle_frames, lanes, options.liberty.unwritten())?;
        let (memory, consts) = driver.prepare(inputs);
        Ok(Self {
            shader,
            types,
            layouts: Layouts::new(types),
            placement,
            func: shader.entry(),
            frame: idle_frames[shader.entry_point].take().expect("each function has a frame"),
            idle_frames,
            inputs,
            driver,
            options,
            steps: 0,
            lanes,
            workgroup: [0; 3],
            groups_run: 0,
            file: vec![0; row_count * lanes],
            memory,
            consts,
            shared: vec![0; shader.info.shared_size.max(placement.shared_size) as usize],
            private,
            preamble: FxHashMap::default(),
            is_helper: Vec::new(),
            outputs: vec![Outputs::new(); if shader.info.stage == Stage::Fragment { lanes } else { 1 }],
            fragments,
            vertices: Vec::new(),
            races: matches!(options.liberty, Liberty::Order(_)).then(Default::default),
            watcher: None,
        })
    }

    fn run(&mut self) -> Result<()> {
        if self.func.has_intrinsic(IntrinsicOp::LoadGsHeaderIr3) {
            return self.run_for_each_vertex();
        }
        self.repeat_geometry_shader()?;
        let [columns, rows, layers] =
            if self.shader.info.stage == Stage::Compute { self.inputs.workgroups } else { [1; 3] };
        let groups = u64::from(columns) * u64::from(rows) * u64::from(layers);
        if groups.saturating_mul(self.steps_to_launch()) > self.options.budget {
            return Err(self.dispatch_too_large());
        }
        let liberty = self.options.liberty;
        let in_turn = |turn: u32, count: u32| liberty.in_turn(turn as usize, count as usize) as u32;
        for z in 0..layers {
            for y in 0..rows {
                for x in 0..columns {
                    self.run_group([in_turn(x, columns), in_turn(y, rows), in_turn(z, layers)])?;
                }
            }
        }
        Ok(())
    }

    /// The APIs let a GPU run a geometry shader several times for one primitive, side effects and all. There is a
    /// reason to only if it emits.
    fn repeat_geometry_shader(&mut self) -> Result<()> {
        let (Stage::Geometry, Liberty::Order(seed)) = (self.shader.info.stage, self.options.liberty) else {
            return Ok(());
        };
        let emits = |func: &Function| {
            [IntrinsicOp::EmitVertex, IntrinsicOp::EmitVertexWithCounter]
                .into_iter()
                .any(|op| func.has_intrinsic(op))
        };
        if !self.shader.functions.values().any(emits) {
            return Ok(());
        }
        let once_for_each_vertex = self.shader.info.geometry.output_vertices.min(io::MAX_VERTICES as u32);
        for _ in 1..if seed % 2 == 0 { once_for_each_vertex } else { 2 } {
            self.run_group([0; 3])?;
            self.vertices.clear();
            self.outputs[0].clear();
        }
        Ok(())
    }

    /// A geometry shader as ir3 has it runs once for each vertex that it may emit, and discards if there is none.
    fn run_for_each_vertex(&mut self) -> Result<()> {
        for vertex in 0..self.shader.info.geometry.output_vertices.min(io::MAX_VERTICES as u32) {
            self.run_group([vertex, 0, 0])?;
            let mut outputs = std::mem::take(&mut self.outputs[0]);
            // Mesa numbers the flags as the second slot after the last, and prints the name that goes with that.
            let flags = Slot::PATCH0.offset(1).and_then(|slot| outputs.remove(&slot));
            outputs.extend(flags.map(|flags| (Slot::GS_VERTEX_FLAGS, flags)));
            self.vertices.extend((!self.is_helper[0]).then_some(outputs));
        }
        Ok(())
    }

    fn run_group(&mut self, workgroup: [u32; 3]) -> Result<()> {
        self.workgroup = workgroup;
        self.shared.fill(self.options.liberty.unwritten() as u8);
        let is_clipped = |lane: Lane| {
            self.shader.info.stage == Stage::Fragment && self.is_clipped(self.pixel_offset(lane))
        };
        self.is_helper = (0..self.lanes).map(|lane| self.began_as_helper(lane) || is_clipped(lane)).collect();
        self.spend(self.steps_to_launch() as usize, Origin::default())
            .map_err(|_| self.dispatch_too_large())?;
        self.initialise_variables(None, &Vec::from_iter(0..self.lanes));
        // With no barrier to hold them together, one wave may run to its end before another starts.
        let is_staggered =
            matches!(self.options.liberty, Liberty::Order(seed) if seed >= 2) && !has_barrier(self.shader);
        let together = if is_staggered { self.wave_size() } else { self.lanes.max(1) };
        let count = self.lanes.div_ceil(together);
        for turn in 0..count {
            let first = together * self.options.liberty.in_turn(turn, count);
            let mut lanes = Vec::from_iter(first..self.lanes.min(first + together));
            // A preamble gives the same whoever runs it, so all do.
            if let Some(callee) = self.func.preamble {
                self.call(&Call { callee, args: Vec::new() }, Origin::default(), &mut lanes)?;
            }
            self.run_function(lanes)?;
        }
        self.groups_run += 1;
        self.races.iter_mut().for_each(races::Races::pass_barrier);
        Ok(())
    }

    fn steps_to_launch(&self) -> u64 {
        (self.lanes.div_ceil(self.wave_size()) + self.shared.len() / BYTES_CLEARED_IN_A_STEP) as u64
    }

    fn dispatch_too_large(&self) -> Diagnostic {
        let message = format!("the dispatch passes the run's budget of {} instructions", self.options.budget);
        Diagnostic::new(Origin::default(), message)
    }

    /// Other stages see the inputs' own fragment, should they ask.
    fn fragment(&self, lane: Lane) -> Fragment {
        self.fragments[lane % self.fragments.len()]
    }

    fn pixel_offset(&self, lane: Lane) -> [f32; 2] {
        self.fragment(lane).offset
    }

    fn began_as_helper(&self, lane: Lane) -> bool {
        self.shader.info.stage == Stage::Fragment && self.fragment(lane).helper
    }

    fn finish(mut self) -> RunResult {
        let (mut all, mut vertices) = (std::mem::take(&mut self.outputs), std::mem::take(&mut self.vertices));
        vertices.iter_mut().chain(&mut all).for_each(|outputs| self.add_clip_distances(outputs));
        let stage = self.shader.info.stage;
        let shaded = all.into_iter().enumerate().filter(|&(lane, _)| !self.began_as_helper(lane));
        let mut pixels: Vec<_> = shaded
            .map(|(lane, outputs)| (stage != Stage::Fragment || !self.is_helper[lane]).then_some(outputs))
            .collect();
        let own = pixels.remove(0);
        RunResult {
            discarded: own.is_none(),
            outputs: own.filter(|_| stage != Stage::Geometry).unwrap_or_default(),
            vertices,
            pixels,
            ..self.memory.into_result()
        }
    }

    fn spend(&mut self, steps: usize, origin: Origin) -> Result<()> {
        self.steps += steps as u64;
        if self.steps <= self.options.budget {
            return Ok(());
        }
        let message = format!(
            "the run passed its budget of {} instructions here; a loop may never end",
            self.options.budget
        );
        Err(Diagnostic::new(origin, message))
    }

    fn wave_size(&self) -> usize {
        self.driver.subgroup_size.clamp(4, 128) as usize
    }

    fn row(&self, scalar: Scalar) -> std::ops::Range<usize> {
        let start = (self.frame.rows[scalar.value] + usize::from(scalar.component)) * self.lanes;
        start..start + self.lanes
    }

    fn get(&self, scalar: impl Into<Scalar>, lane: Lane) -> u64 {
        self.file[self.row(scalar.into()).start + lane]
    }

    /// Components that the value lacks are 0.
    fn vector(&self, value: Value, lane: Lane) -> Vector {
        let mut vector = Vector::default();
        self.func
            .channels(value)
            .for_each(|scalar| vector[usize::from(scalar.component)] = self.get(scalar, lane));
        vector
    }

    fn set(&mut self, value: Value, lane: Lane, vector: &[u64]) {
        let mask = number::mask(self.func.bit_size(value));
        for (scalar, raw) in self.func.channels(value).zip(vector) {
            let place = self.row(scalar).start + lane;
            self.file[place] = raw & mask;
        }
    }

    fn execute(&mut self, value: Value, active: &mut Vec<Lane>) -> Result<()> {
        let inst = &self.func[value];
        match &inst.kind {
            InstKind::Alu(alu) => self.alu(value, alu, active),
            InstKind::Const(raw) => {
                for (scalar, &raw) in self.func.channels(value).zip(raw) {
                    let row = self.row(scalar);
                    self.file[row].fill(raw & number::mask(inst.def.bit_size));
                }
            }
            InstKind::Intrinsic(intrinsic) => {
                let paused = self.races.take_if(|_| intrinsic.op().is(Family::ATOMIC));
                self.intrinsic(value, intrinsic, active).ok_or_else(|| unsupported(inst))?;
                self.races = self.races.take().or(paused);
            }
            InstKind::Tex(tex) => self.tex(value, tex, active),
            InstKind::Call(call) => self.call(call, inst.origin, active)?,
            InstKind::Undef | InstKind::Deref(_) | InstKind::Phi(_) | InstKind::Jump(_) => {}
            InstKind::Unknown(_) => return Err(unsupported(inst)),
        }
        self.take_liberty(value, active);
        self.report(value, active);
        Ok(())
    }

    /// `None` if the interpreter has no meaning for it.
    fn intrinsic(&mut self, value: Value, intrinsic: &Intrinsic, active: &mut Vec<Lane>) -> Option<()> {
        use IntrinsicOp::*;
        match intrinsic.op() {
            Terminate | TerminateIf | Demote | DemoteIf => active.retain(|&lane| {
                let discards = intrinsic.srcs.first().is_none_or(|&condition| self.get(condition, lane) != 0);
                self.is_helper[lane] |= discards;
                !discards || matches!(intrinsic.op(), Demote | DemoteIf)
            }),
            Barrier if intrinsic.execution_scope() >= Scope::Workgroup => {
                self.races.iter_mut().for_each(races::Races::pass_barrier);
                if self.shader.info.stage == Stage::Compute && active.len() < self.lanes {
                    let message = format_args!("only some invocations of a workgroup reach a barrier");
                    self.memory.warn("barrier", message);
                }
            }
            Barrier | Nop | Use | DeclReg | PreambleEndIr3 | PrefetchSamIr3 | PrefetchTexIr3
            | PrefetchUboIr3 => {}
            ConvertAluTypes => {
                let source = intrinsic.srcs[0];
                let conversion =
                    Conversion::of(intrinsic, self.func.bit_size(source), self.func.bit_size(value));
                for &lane in active.iter() {
                    self.set(value, lane, &self.vector(source, lane).map(|raw| conversion.evaluate(raw)));
                }
            }
            op if op.info().effect == Effect::Convergent => {
                let size = self.wave_size();
                if op.has(Index::ReductionOp) {
                    self.steps += (active.len() / LANES_REDUCED_IN_A_STEP) as u64;
                }
                active
                    .chunk_by(|a, b| a / size == b / size)
                    .try_for_each(|wave| self.subgroup(value, intrinsic, wave))?;
            }
            _ => {
                for turn in 0..active.len() {
                    let lane = active[self.options.liberty.in_turn(turn, active.len())];
                    let access = Invocation { intrinsic, lane, def: self.func[value].def };
                    let result = self.memory_access(access).or_else(|| self.private_access(access));
                    let result = result
                        .or_else(|| self.io(access))
                        .or_else(|| self.image(access))
                        .or_else(|| self.residency(access))
                        .or_else(|| self.system_value(access).inspect(|_| self.check_view(access)))
                        .or_else(|| self.variable_access(access))
                        .or_else(|| self.load_param(access))
                        .or_else(|| self.ballot_operation(access))?;
                    self.set(value, lane, &result);
                }
            }
        }
        Some(())
    }

    /// The first component of the source with this name, or 0 if the operation has none.
    fn source(&self, at: Invocation, role: Role) -> u64 {
        at.intrinsic.src(role).map_or(0, |src| self.get(src, at.lane))
    }
}

/// An intrinsic, as one lane runs it.
#[derive(Clone, Copy)]
struct Invocation<'i> {
    intrinsic: &'i Intrinsic,
    lane: Lane,
    def: Def,
}

impl Invocation<'_> {
    /// A vector of what `component` gives for each of the result's.
    fn result(self, mut component: impl FnMut(usize) -> u64) -> Vector {
        std::array::from_fn(|i| if i < usize::from(self.def.components) { component(i) } else { 0 })
    }

    /// The components of `stored` that a store writes.
    fn written(self, stored: Def) -> impl Iterator<Item = usize> {
        let mask = if self.intrinsic.op().has(Index::WriteMask) {
            self.intrinsic.write_mask()
        } else {
            stored.full_mask()
        };
        (0..MAX_COMPONENTS).filter(move |i| mask >> i & 1 != 0)
    }
}

fn has_barrier(shader: &Shader) -> bool {
    shader.functions.values().any(|func| func.has_intrinsic(IntrinsicOp::Barrier))
}

fn unsupported(inst: &Inst) -> Diagnostic {
    Diagnostic::new(inst.origin, format!("the interpreter cannot run `{}` in this form", inst.name()))
}

fn too_large(origin: Origin) -> Diagnostic {
    Diagnostic::new(
        origin,
        format!("a run of this shader passes the interpreter's limit of {MAX_SCALARS} scalars"),
    )
}

/// A word of the inputs as a number of `ty`'s size.
fn narrow(word: u32, ty: AluType, bits: u8) -> u64 {
    match (ty.base, bits) {
        (BaseType::Float, 16) => number::from_float(f32::from_bits(word).into(), 16),
        (_, 1) => (word != 0).into(),
        _ => word.into(),
    }
}

/// A number as a word of the result.
fn widen(raw: u64, ty: AluType, bits: u8) -> u32 {
    match (ty.base, bits) {
        (BaseType::Float, 16) => number::from_float(number::to_float(raw, 16), 32) as u32,
        (BaseType::Int | BaseType::Bool, _) => number::to_int(raw, bits) as u32,
        _ => raw as u32,
    }
}
