//! Writes a run as a file for computerator, Mesa's tool that runs compute assembly on a real GPU.

use isa::{Fields, Gpu, Instr, Opcode, Operand, Options, Reg, Value};
use launch::{BufferId, CONST_WORDS, ConstFile, Memory, PushKind, ResourceKind, ResourceName, Slot, Stage};

use super::samples::{is_texture_access, resource};
use crate::{Error, ErrorKind, Result, Runner};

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
    /// slots, and `isam` on an SSBO becomes `ldib`. Code that needs anything else is refused.
    pub fn computerator(&self) -> Result<String> {
        let gpu = self.executable.gpu;
        let mut driver = self.emulator.interface().driver.clone();
        if driver.stage != Stage::Compute || gpu.storage != isa::Storage::ByDescriptor {
            return Err(refusal("computerator runs compute shaders, from a618 on"));
        }
        if driver.push.kind == PushKind::Shared && !self.inputs.push_constants.is_empty() {
            return Err(refusal("computerator has no shared consts to hold the push constants"));
        }
        driver.push.kind =
            if driver.push.kind == PushKind::Shared { PushKind::None } else { driver.push.kind };
        let (memory, consts) = driver.prepare(&self.inputs);

        let mut slots = Slots::default();
        let word = |(instr, line): (&Instr, &u32)| {
            slots.rebind(instr, &memory).and_then(|instr| instr.encode(gpu).ok()).ok_or_else(|| {
                refusal(&format!(
                    "computerator binds only plain buffers, and {} on line {line} needs more",
                    instr.opcode
                ))
            })
        };
        let words = self
            .emulator
            .program()
            .unpadded_code()
            .iter()
            .zip(&self.executable.lines)
            .map(word)
            .collect::<Result<Vec<_>>>()?;

        let mut lines = self.launch_lines(gpu);
        lines.extend(slots.0.iter().map(|bound| buffer_line(bound, &memory)));
        lines.extend(self.const_lines(consts));
        Ok(lines.join("\n") + "\n" + &isa::disassemble(&words, gpu).text)
    }

    fn launch_lines(&self, gpu: &Gpu) -> Vec<String> {
        let (driver, declared) = (&self.executable.interface.driver, &self.executable.interface.declared);
        let ([x, y, z], [columns, rows, layers]) = (driver.workgroup_size, self.inputs.workgroups);
        let mut lines = vec![
            format!("; For {}, with waves of {} fibers:", gpu.name, driver.subgroup_size),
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
            ("branchstack", declared.branch_stack.or(Some(joins as u32))),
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

    /// What the driver would upload, and the immediates.
    fn const_lines(&self, mut consts: ConstFile) -> Vec<String> {
        for immediates in &self.executable.interface.immediates {
            let first = (usize::from(immediates.vec4) * 4).min(CONST_WORDS);
            consts[first..].iter_mut().zip(immediates.words).for_each(|(place, word)| *place = Some(word));
        }
        let filled = consts.chunks(4).enumerate().filter(|(_, words)| words.iter().any(Option::is_some));
        let line = |(vec4, words): (usize, &[Option<u32>])| {
            format!("@const(c{vec4}.x) {}", listed(words.iter().map(|word| word.unwrap_or(0))))
        };
        filled.map(line).collect()
    }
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

fn listed(words: impl Iterator<Item = u32>) -> String {
    Vec::from_iter(words.map(|word| format!("{word:#x}"))).join(", ")
}

fn refusal(cause: &str) -> Error {
    Error::new(ErrorKind::Options, cause)
}
