//! What each instruction asks of a processor, worked out once. Times are in ticks.

use isa::check::Timing;
use isa::{Category, Flags, Instr, Kind, Opcode, Options};

use crate::Model;
use crate::Parameter::*;
use crate::tally::ticks;

/// Mesa measured an `ldc` of n words at 18 + 4n cycles in a single wave, and at 21 + 8n in a double one.
const UNIFORM_LOAD_CYCLES: f64 = 18.0;
const UNIFORM_WORDS_IN_CYCLE: f64 = 16.0;

/// What an instruction waits its turn for.
#[derive(Clone, Copy)]
pub enum Work {
    None,
    Alu { duration: u64 },
    Sfu { duration: u64 },
    Texture { per_request: u64 },
    LoadStore { per_request: u64, writes: bool },
    WorkgroupMemory { per_request: u64 },
    Barrier,
}

#[derive(Clone, Copy)]
pub struct Cost {
    pub work: Work,
    /// From the end of the work until the result.
    pub latency: u64,
    /// How long its repetitions take its own wave, and its `(nopN)` after them.
    pub issue: u64,
    pub idle: u64,
    pub waits_for: Flags,
    pub awaited_by: Flags,
    /// `(ss)` waits until the unit has read its registers.
    pub holds_sources: bool,
    pub is_access: bool,
}

impl Cost {
    pub fn of(instr: &Instr, model: &Model, wave_size: u32) -> Cost {
        let timing = Timing::of(instr, model.gpu);
        let slot = (f64::from(wave_size) / model[Lanes]).max(1.0);
        let repetitions = f64::from(instr.repetitions());
        // However few fibers are enabled, an instruction passes over the whole wave.
        let at_rate = |rate: f64| ticks(repetitions * (slot / rate).max(1.0));
        let (work, latency) = match instr.opcode.category() {
            _ if instr.opcode == Opcode::Bar => (Work::Barrier, model[BarrierCycles]),
            Category::Flow | Category::Sync => (Work::None, 0.0),
            Category::Sfu => (Work::Sfu { duration: at_rate(model[SfuRate]) }, model[SfuLatency]),
            Category::Texture | Category::Memory => access(instr, model),
            Category::Move | Category::Alu2 | Category::Alu3 => (
                if timing.scalar {
                    Work::None
                } else {
                    Work::Alu { duration: at_rate(alu_rate(instr, model)) }
                },
                model.gpu.model.latencies(false).shared.into(),
            ),
        };
        Cost {
            work,
            latency: ticks(latency),
            issue: ticks(repetitions * slot),
            idle: ticks(f64::from(instr.nop) * slot),
            waits_for: instr.flags & (Flags::SS | Flags::SY),
            awaited_by: timing.awaited_by,
            holds_sources: timing.released_by.contains(Flags::SS)
                && instr.srcs.iter().any(|src| src.reg().is_some()),
            is_access: crate::sample::is_access(instr),
        }
    }

    /// Of a sample that starts before the shader does.
    pub fn of_prefetch(model: &Model, wave_size: u32) -> Cost {
        Cost { issue: 0, ..Cost::of(&Instr::bare(Opcode::Sam), model, wave_size) }
    }
}

/// Over that of 32-bit floats.
fn alu_rate(instr: &Instr, model: &Model) -> f64 {
    let is_half = |operand: &isa::Operand| operand.half;
    let registers = || instr.dsts.iter().chain(instr.srcs.iter().filter(|src| src.reg().is_some()));
    let by_width = if registers().all(is_half) { model[HalfRate] } else { 1.0 };
    let by_kind = match (instr.opcode, instr.opcode.kind()) {
        (opcode, _) if opcode.multiplies_integers() => model[MultiplyRate],
        (_, Kind::Signed | Kind::Unsigned | Kind::Bits) => model[IntegerRate],
        (_, Kind::Float | Kind::Other) => return by_width,
    };
    // Where integers are slow, they were measured to gain nothing from being narrow.
    if model[IntegerRate] < 1.0 { by_kind } else { by_kind * by_width }
}

/// The work of cat5 or cat6, and its latency in cycles.
fn access(instr: &Instr, model: &Model) -> (Work, f64) {
    use Opcode::*;
    let words = f64::from(instr.fields.count.max(1));
    match instr.opcode {
        Dsx | Dsy | DsxPp | DsyPp | QuadBrcst | QuadHoriz | QuadVert | QuadDiag | BrcstActive | Shfl
        | GetFiberId | GetSpId | GetWId | Ldlv | ResInfo | ResInfoB | ResBase => {
            (Work::None, model[WorkgroupLatency])
        }
        Ldl | Ldlw | Stl | Stlw | AtomicL => {
            let bytes = words
                * f64::from(instr.fields.ty.bits() / 8)
                * if instr.opcode == AtomicL { 2.0 } else { 1.0 };
            let per_request = ticks(bytes / (model[WorkgroupBytes] * model[Cores]));
            (Work::WorkgroupMemory { per_request }, model[WorkgroupLatency])
        }
        Ldc if instr.fields.has(Options::SCALAR) => (Work::None, UNIFORM_LOAD_CYCLES + words),
        Ldc => (
            Work::LoadStore { per_request: ticks(words / UNIFORM_WORDS_IN_CYCLE), writes: false },
            UNIFORM_LOAD_CYCLES,
        ),
        opcode if opcode.category() == Category::Texture => {
            (Work::Texture { per_request: ticks(1.0 / model[TextureRate]) }, model[TextureLatency])
        }
        opcode => {
            let writes = opcode.is_store() || opcode.is_atomic();
            (Work::LoadStore { per_request: ticks(1.0 / model[BufferRate]), writes }, model[BufferLatency])
        }
    }
}
