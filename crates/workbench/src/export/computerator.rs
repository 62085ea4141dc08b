//! Writes a run as a file for computerator, Mesa's tool that runs compute assembly on a real GPU.

use backend::Unobserved;
use isa::{Fields, Gpu, Instr, Needs, Opcode, Operand, Options, Program, Reg, Stats, Value};
use launch::{BufferId, CONST_WORDS, ConstFile, Memory, PushConsts, ResourceKind, ResourceName, Slot, Stage};

use super::{Export, assembly, gets_double_waves, listed, refusal, require_residency};
use crate::recognise::{Entry, Paste};
use crate::run::{Executable, Subject};
use crate::standalone::{is_texture_access, resource};
use crate::{Error, ErrorKind, Result, RunOptions, Runner};

/// It crashes on more.
const MOST_BUFFERS: usize = 4;

/// The shader with the buffers and consts of a run, for Mesa's computerator. Code that it could not run is refused.
pub fn export_computerator(source: &str, options: &crate::Options, run: &RunOptions) -> Result<Export> {
    let paste = Paste::of_source(source, options)?;
    let is_compiled = run.listing.is_none()
        && matches!(paste.choose(options.shader)?, Some(Entry::Nir(_) | Entry::Source(_)));
    let runner = if is_compiled {
        let subject = Subject::new(&paste, options, run)?;
        let mut settings = subject.options.for_backend(&subject.loaded)?;
        settings.facts.lacks_shared_consts = true;
        let built = backend::compile(&subject.loaded.shader, &settings, &mut Unobserved { views: false });
        let built = built.map_err(|error| crate::compile::refusal(source, error))?;
        Runner::of(subject, Executable::of_built(built, options)?, run)?
    } else {
        Runner::of_paste(&paste, options, run)?
    };
    Ok(Export {
        file_name: "computerator.asm".to_owned(),
        text: runner.for_computerator()?,
        notes: runner.notes,
    })
}

/// The buffers that the code uses. Each kind is numbered from 0, in this order.
#[derive(Default)]
struct Slots(Vec<Bound>);

struct Bound {
    kind: ResourceKind,
    name: ResourceName,
    buffer: BufferId,
}

impl Runner {
    /// The code with its buffers and consts, for computerator. That binds only plain buffers, so descriptors become
    /// slots, `isam` on an SSBO becomes `ldib`, and what the driver would supply becomes `@const`.
    pub fn computerator(&self) -> Result<String> {
        self.for_computerator().map_err(|error| Error { kind: ErrorKind::Options, ..error })
    }

    fn for_computerator(&self) -> Result<String> {
        let gpu = self.executable.gpu;
        let mut driver = self.emulator.interface().driver.clone();
        if driver.stage != Stage::Compute || gpu.storage != isa::Storage::ByDescriptor {
            return Err(refusal("computerator runs compute shaders, from a6xx on"));
        }
        let mut program = self.emulator.program().clone();
        let declared = self.executable.interface.declared;
        let needs = Needs { full_regs: declared.full_regs.unwrap_or(0), ..Needs::default() };
        let mut stats = Stats::of(&program, gpu, &needs);
        driver.subgroup_size = self.wave_size_in_computerator(&program, &stats)?;

        let (memory, mut consts) = driver.prepare(&self.inputs);
        for immediates in &self.executable.interface.immediates {
            fill(&mut consts, 4 * usize::from(immediates.vec4), immediates.words);
        }
        let own_ubos = [driver.consts_ubo, driver.driver_params_ubo].map(|ubo| ubo.map(ResourceName::slot));
        upload_instead_of_copying(&mut program.code, &mut consts, &self.inputs.push_constants, |name| {
            Some(memory.words(
                memory.find_buffer(ResourceKind::Ubo, name).filter(|_| own_ubos.contains(&Some(name)))?,
            ))
        });
        stats.constlen = stats.constlen.max(declared.constlen.unwrap_or(0));
        if driver.push.kind == launch::PushKind::Shared {
            stats.constlen = move_shared_consts(&mut program.code, &mut consts, stats.constlen, gpu)?;
        }

        let mut slots = Slots::default();
        for (instr, line) in program.code.iter_mut().zip(&self.executable.lines) {
            *instr = slots.rebind(instr, &memory).ok_or_else(|| {
                refusal(format!(
                    "computerator binds only plain buffers, and {} on line {line} needs more",
                    instr.opcode
                ))
            })?;
        }
        if slots.0.len() > MOST_BUFFERS {
            return Err(refusal(format!(
                "computerator holds {MOST_BUFFERS} buffers, and this code uses {}",
                slots.0.len()
            )));
        }
        let mut lines = self.launch_lines(gpu, driver.subgroup_size);
        lines.extend(slots.0.iter().map(|bound| buffer_line(bound, &memory)));
        lines.extend(const_lines(&consts[..CONST_WORDS.min(4 * stats.constlen as usize)]));
        lines.push(format!("@constlen {}", stats.constlen));
        Ok(lines.join("\n") + "\n" + &assembly(&program, &stats, gpu)?)
    }

    /// Computerator goes by the registers alone, whatever the workgroup or the shader asks for.
    fn wave_size_in_computerator(&self, program: &Program, stats: &Stats) -> Result<u32> {
        let gpu = self.executable.gpu;
        let is_double = gets_double_waves(program, stats, gpu);
        let (size, fibers) =
            (gpu.wave_fibers(is_double), self.executable.interface.driver.workgroup_size.iter().product());
        require_residency(program, stats, fibers, is_double, gpu)?;
        let required = self.subject.as_ref().and_then(|subject| {
            let shader = &subject.loaded.shader;
            shader.info.required_subgroup_size.filter(|_| backend::abi::shows_subgroup_size(shader))
        });
        match required {
            Some(required) if required != size && fibers > required.min(size) => Err(refusal(format!(
                "the shader requires subgroups of {required}, and computerator would choose {size}"
            ))),
            _ if fibers > size * gpu.max_waves => Err(refusal(format!(
                "computerator would choose waves of {size}, too narrow for {fibers} invocations"
            ))),
            _ => Ok(size),
        }
    }

    fn launch_lines(&self, gpu: &Gpu, wave_size: u32) -> Vec<String> {
        let (driver, declared) = (&self.executable.interface.driver, &self.executable.interface.declared);
        let ([x, y, z], [columns, rows, layers]) = (driver.workgroup_size, self.inputs.workgroups);
        let mut lines = vec![
            format!("; For {}, with waves of {wave_size} fibers:", gpu.name),
            format!(";   computerator -g {columns},{rows},{layers} -f FILE"),
            format!("@localsize {x}, {y}, {z}"),
        ];
        let inputs = &self.executable.interface.inputs;
        for (name, slot) in [("invocationid", Slot::SV_LOCAL_INVOCATION_ID), ("wgid", Slot::SV_WORKGROUP_ID)]
        {
            let input = inputs.iter().find(|input| input.slot == slot && input.reg != Reg::NONE);
            lines.extend(input.map(|input| format!("@{name}({})", input.reg)));
        }
        // Mesa's listings do not tell the depth of the branch stack; it is at most the number of places to rejoin.
        let joins = self.executable.code.iter().filter(|instr| instr.has(isa::Flags::JP)).count();
        let sizes = [
            ("branchstack", declared.branch_stack.or(Some(gpu.branch_stack.min(joins as u32)))),
            ("pvtmem", declared.private_bytes),
            ("localmem", declared.workgroup_bytes),
        ];
        lines.extend(
            sizes
                .into_iter()
                .filter_map(|(name, size)| Some(format!("@{name} {}", size.filter(|&size| size > 0)?))),
        );
        lines.extend(declared.early_preamble.then(|| "@earlypreamble".to_owned()));
        lines
    }
}

fn fill(consts: &mut ConstFile, first: usize, words: impl IntoIterator<Item = u32>) {
    consts.iter_mut().skip(first).zip(words).for_each(|(place, word)| *place = Some(word));
}

/// Takes out the copies of push constants and of the driver's own UBOs, and the accesses that only warm a cache.
fn upload_instead_of_copying<'a>(
    code: &mut [Instr],
    consts: &mut ConstFile,
    push_constants: &[u32],
    own_ubo: impl Fn(ResourceName) -> Option<&'a [u32]>,
) {
    let padded = |words: &[u32], first: usize, count: usize| {
        Vec::from_iter((first..first + count).map(|index| words.get(index).copied().unwrap_or(0)))
    };
    let mut a1 = None;
    for instr in code {
        let (count, last_source) = (usize::from(instr.fields.count), instr.srcs.last().map(|src| src.value));
        let dst = instr.dsts.first().and_then(|dst| dst.reg());
        match (instr.opcode, resource(instr).and_then(|(_, name)| own_ubo(name)), last_source, a1) {
            (Opcode::Stsc, ..) => {
                fill(
                    consts,
                    instr.fields.const_dst.into(),
                    padded(push_constants, instr.fields.offset as usize, count),
                );
            }
            (Opcode::LdcK, Some(words), Some(Value::Imm(vec4)), Some(Value::Imm(to))) => {
                fill(consts, to as usize, padded(words, 4 * vec4 as usize, 4 * count));
            }
            (Opcode::Sam | Opcode::Ldc | Opcode::ResInfoB, ..) if dst == Some(Reg::NONE) => {}
            _ => {
                a1 = if dst == Some(Reg::A1) { last_source } else { a1 };
                continue;
            }
        }
        *instr = Instr { flags: instr.flags, ..Instr::bare(Opcode::Nop) };
    }
}

/// Puts the consts that all stages would share after the shader's own. Returns the new `constlen`.
fn move_shared_consts(code: &mut [Instr], consts: &mut ConstFile, constlen: u32, gpu: &Gpu) -> Result<u32> {
    let (from, count) = (PushConsts::SHARED_FIRST_WORD as u16, PushConsts::SHARED_WORDS as u16);
    let is_shared = |src: &Operand| matches!(src.value, Value::Const(word) if word >= from);
    let sources = || code.iter().flat_map(|instr| &instr.srcs);
    let has_words = consts[from.into()..].iter().any(|word| word.is_some_and(|word| word != 0));
    if has_words && sources().any(|src| matches!(src.value, Value::RelativeConst(_))) {
        return Err(refusal(
            "this code may index push constants in the shared consts, which computerator lacks",
        ));
    }
    if !sources().any(is_shared) {
        return Ok(constlen);
    }
    let grown = constlen + u32::from(count) / 4;
    if grown > gpu.compute_consts {
        return Err(refusal("the const file has no room left for the push constants"));
    }
    consts.copy_within(usize::from(from)..usize::from(from + count), 4 * constlen as usize);
    for src in code.iter_mut().flat_map(|instr| &mut instr.srcs).filter(|src| is_shared(src)) {
        if let Value::Const(word) = &mut src.value {
            *word = *word - from + 4 * constlen as u16;
        }
    }
    Ok(grown)
}

fn const_lines(consts: &[Option<u32>]) -> impl Iterator<Item = String> {
    let filled = consts.chunks(4).enumerate().filter(|(_, words)| words.iter().any(Option::is_some));
    filled.map(|(vec4, words)| {
        format!("@const(c{vec4}.x) {}", listed(words.iter().map(|word| word.unwrap_or(0))))
    })
}

impl Slots {
    /// The instruction as it must be for computerator, if it can be.
    fn rebind(&mut self, instr: &Instr, memory: &Memory) -> Option<Instr> {
        let Some((kind, name)) = resource(instr) else {
            return needs_no_binding(instr).then(|| instr.clone());
        };
        // Its descriptors are all of 32-bit words.
        let buffer = memory
            .find_buffer(kind, name)
            .filter(|_| instr.fields.ty.bits() == 32 && kind != ResourceKind::Texture)?;
        let mut instr = if instr.opcode == Opcode::Isam { as_load(instr)? } else { instr.clone() };
        instr.srcs[0].value = Value::Imm(self.number(Bound { kind, name, buffer }));
        instr.fields.base = None;
        Some(instr)
    }

    /// Several descriptors may name one buffer.
    fn number(&mut self, bound: Bound) -> u32 {
        let number = self
            .0
            .iter()
            .filter(|it| it.kind == bound.kind)
            .take_while(|it| it.buffer != bound.buffer)
            .count();
        if self.0.iter().all(|it| it.buffer != bound.buffer) {
            self.0.push(bound);
        }
        number as u32
    }
}

/// Global addresses are the emulator's own, so they would mean nothing on a GPU.
fn needs_no_binding(instr: &Instr) -> bool {
    use Opcode::*;
    match instr.opcode {
        Ldg | LdgA | LdgK | Stg | StgA | AtomicG | Stsc => false,
        Ldc | LdcK | LdibB | StibB | AtomicB | ResInfoB | ResBase => false,
        _ => !is_texture_access(instr),
    }
}

/// The `ldib` that reads what an `isam` does. Both are waited for with `(sy)`.
fn as_load(isam: &Instr) -> Option<Instr> {
    let Fields { ty, wrmask, offset, .. } = isam.fields;
    let count = wrmask.trailing_ones();
    let is_plain = count == wrmask.count_ones() && (count == 1 || isam.fields.has(Options::VECTOR));
    let fields = Fields { ty, offset, dims: 1, count: count as u16, ..Fields::default() };
    let sources = [Operand::new(Value::Imm(0), false), *isam.srcs.first()?];
    is_plain
        .then(|| Instr { flags: isam.flags, ..Instr::new(Opcode::LdibB, fields, isam.dsts.clone(), sources) })
}

fn buffer_line(&Bound { kind, name, buffer }: &Bound, memory: &Memory) -> String {
    let (words, directive) = (memory.words(buffer), if kind == ResourceKind::Ubo { "ubo" } else { "buf" });
    let given = words.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1);
    format!("@{directive} {} {} ; {kind} {name}", words.len(), listed(words[..given].iter().copied()))
}
