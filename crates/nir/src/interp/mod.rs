//! The interpreter: the reference that passes and generated code are checked against.
//!
//! All invocations of a workgroup, a quad or a patch run in step, each instruction for all that reach it.
//! So a barrier needs no work, and a subgroup is a run of neighbouring lanes.

mod alu;
mod clip;
mod computed;
mod flow;
mod io;
mod liberty;
mod memory;
mod private;
mod subgroup;
mod system;
mod texture;

use cranelift_entity::SecondaryMap;
use launch::{ConstFile, Driver, Fragment, Inputs, Memory, Outputs, Overrun, RunResult};
use rustc_hash::FxHashMap;

pub use self::computed::Computed;
pub use self::liberty::Liberty;
use crate::*;

/// The most scalars that a run holds for values, and the most for private arrays.
const MAX_SCALARS: usize = 1 << 25;
/// The budget also pays for work that takes as long as many instructions.
const BYTES_CLEARED_IN_A_STEP: usize = 4096;
const LANES_REDUCED_IN_A_STEP: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct RunOptions {
    /// How many instructions may be run, counted once for each wave that runs them.
    pub budget: u64,
    /// Whether an array texture's layer is rounded. Otherwise it is cut, as the NIR has added 0.5 to it.
    pub rounds_layers: bool,
    /// A bit for each user clip plane: a vertex gets its distance, and a fragment outside it is discarded.
    pub clip_planes: u8,
    pub liberty: Liberty,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self { budget: 20_000_000, rounds_layers: false, clip_planes: 0, liberty: Liberty::None }
    }
}

/// Runs one vertex, fragment, patch, primitive or dispatch of a shader that [`prepare`] has been over.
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

/// Runs like [`interpret`], and gives the words that instructions computed.
pub fn words_computed(
    shader: &Shader,
    inputs: &Inputs,
    driver: &Driver,
    options: &RunOptions,
) -> Result<Computed> {
    let mut machine = Machine::new(shader, inputs, driver, *options)?;
    machine.computed = Some(Computed::default());
    machine.run()?;
    Ok(machine.computed.unwrap_or_default())
}

/// The resources that are too small for what a run, or as much of it as the budget allows, reads and writes.
pub(crate) fn overruns(shader: &Shader, inputs: &Inputs, driver: &Driver, budget: u64) -> Vec<Overrun> {
    let Ok(mut machine) =
        Machine::new(shader, inputs, driver, RunOptions { budget, ..RunOptions::default() })
    else {
        return Vec::new();
    };
    machine.run().ok();
    machine.memory.overruns().to_vec()
}

type Result<T> = std::result::Result<T, Diagnostic>;

/// An invocation's number within its group.
type Lane = usize;

/// The components of one value in one lane.
type Vector = [u64; MAX_COMPONENTS];

struct Machine<'a> {
    shader: &'a Shader,
    func: &'a Function,
    cfg: Cfg,
    inputs: &'a Inputs,
    driver: &'a Driver,
    options: RunOptions,
    steps: u64,
    lanes: usize,
    workgroup: [u32; 3],
    /// Each value's first row in `file`. A row is one component in every lane.
    rows: SecondaryMap<Value, usize>,
    file: Vec<u64>,
    memory: Memory<'a>,
    consts: ConstFile,
    shared: Vec<u8>,
    private: private::Private,
    preamble: FxHashMap<i32, Vector>,
    quad: [Fragment; 4],
    /// Lanes whose stores have no effect.
    is_helper: Vec<bool>,
    outputs: Outputs,
    vertices: Vec<Outputs>,
    computed: Option<Computed>,
}

impl<'a> Machine<'a> {
    fn new(shader: &'a Shader, inputs: &'a Inputs, driver: &'a Driver, options: RunOptions) -> Result<Self> {
        let func = shader.entry();
        let lanes = match shader.info.stage {
            Stage::Compute => shader.info.workgroup_invocations(),
            Stage::Fragment => 4,
            Stage::TessCtrl => shader.info.tessellation.output_vertices.clamp(1, 32),
            _ => 1,
        } as usize;
        let (mut rows, mut row_count) = (SecondaryMap::new(), 0);
        for value in func.values() {
            rows[value] = row_count;
            row_count += usize::from(func.components(value));
            if row_count * lanes > MAX_SCALARS {
                return Err(too_large(func[value].origin));
            }
        }
        let (memory, consts) = driver.prepare(inputs);
        Ok(Self {
            shader,
            func,
            cfg: Cfg::new(func),
            inputs,
            driver,
            options,
            steps: 0,
            lanes,
            workgroup: [0; 3],
            rows,
            file: vec![0; row_count * lanes],
            memory,
            consts,
            shared: vec![0; shader.info.shared_size as usize],
            private: private::Private::new(shader, lanes, options.liberty.unwritten())?,
            preamble: FxHashMap::default(),
            quad: inputs.quad(),
            is_helper: Vec::new(),
            outputs: Outputs::new(),
            vertices: Vec::new(),
            computed: None,
        })
    }

    fn run(&mut self) -> Result<()> {
        if self.func.has_intrinsic(IntrinsicOp::LoadGsHeaderIr3) {
            return self.run_for_each_vertex();
        }
        let [columns, rows, layers] =
            if self.shader.info.stage == Stage::Compute { self.inputs.workgroups } else { [1; 3] };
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

    /// A geometry shader as ir3 has it runs once for each vertex that it may emit, and discards if there is none.
    fn run_for_each_vertex(&mut self) -> Result<()> {
        for vertex in 0..self.shader.info.geometry.output_vertices.min(io::MAX_VERTICES as u32) {
            self.run_group([vertex, 0, 0])?;
            let mut outputs = std::mem::take(&mut self.outputs);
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
        let is_clipped =
            |lane: Lane| self.shader.info.stage == Stage::Fragment && self.is_clipped(self.quad[lane].offset);
        self.is_helper = (0..self.lanes).map(|lane| self.began_as_helper(lane) || is_clipped(lane)).collect();
        self.spend(1 + self.shared.len() / BYTES_CLEARED_IN_A_STEP, Origin::default()).map_err(|error| {
            let budget = self.options.budget;
            Diagnostic {
                message: format!("the dispatch passes the run's budget of {budget} instructions"),
                ..error
            }
        })?;
        // With no barrier to hold them together, one wave may run to its end before another starts.
        let is_staggered = matches!(self.options.liberty, Liberty::Order(seed) if seed >= 2)
            && !self.func.has_intrinsic(IntrinsicOp::Barrier);
        let together = if is_staggered { self.wave_size() } else { self.lanes.max(1) };
        let count = self.lanes.div_ceil(together);
        (0..count).try_for_each(|turn| {
            let first = together * self.options.liberty.in_turn(turn, count);
            let lanes = (first..self.lanes.min(first + together)).collect();
            self.run_list(&self.func.body, lanes, &mut flow::Exits::default()).map(drop)
        })
    }

    fn began_as_helper(&self, lane: Lane) -> bool {
        self.shader.info.stage == Stage::Fragment && self.quad[lane].helper
    }

    fn finish(mut self) -> RunResult {
        let discarded =
            self.shader.info.stage == Stage::Fragment && self.is_helper.iter().all(|&helper| helper);
        let (mut outputs, mut vertices) =
            (std::mem::take(&mut self.outputs), std::mem::take(&mut self.vertices));
        if discarded || self.shader.info.stage == Stage::Geometry {
            outputs.clear();
        }
        vertices.iter_mut().chain([&mut outputs]).for_each(|outputs| self.add_clip_distances(outputs));
        RunResult { outputs, vertices, discarded, ..self.memory.into_result() }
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
        let start = (self.rows[scalar.value] + usize::from(scalar.component)) * self.lanes;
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
            InstKind::Const(raw) => active.iter().for_each(|&lane| self.set(value, lane, raw)),
            InstKind::Intrinsic(intrinsic) => {
                return self.intrinsic(value, intrinsic, active).ok_or_else(|| unsupported(inst));
            }
            InstKind::Tex(tex) => self.tex(value, tex, active),
            InstKind::Undef | InstKind::Deref(_) | InstKind::Phi(_) | InstKind::Jump(_) => {}
            InstKind::Call(_) | InstKind::Unknown(_) => return Err(unsupported(inst)),
        }
        self.take_liberty(value, active);
        self.note_computed(value, active);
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
                        .or_else(|| self.system_value(access))?;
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
