//! Kernels for Mesa's computerator, each of whose times depends mostly on one parameter.

use isa::Gpu;

use crate::Parameter::{self, *};

/// Enough workgroups to fill any chip several times.
const MANY: u32 = 3072;
const LARGE_BUFFER_WORDS: u32 = 1 << 22;

/// What keeps the index of a word within a ring of so many KB.
const fn ring_mask(kilobytes: u32) -> u32 {
    256 * kilobytes - 1
}

pub struct Probe {
    /// `None` for the kernel that does nothing, whose time is the cost of measuring.
    pub parameter: Option<Parameter>,
    pub workgroups: u32,
    pub text: String,
}

impl Probe {
    pub fn name(&self) -> &'static str {
        self.parameter.map_or("empty", Parameter::name)
    }
}

/// `body`, so many times over. It may use r2 and above.
fn repeated(label: &str, rounds: u32, body: &str) -> String {
    format!(
        "mov.u32u32 r1.x, 0\nmov.u32u32 r1.y, {rounds}\n(rpt5)nop\n{label}:\n(jp)add.u r1.x, r1.x, 1\n{body}\
         (rpt2)nop\ncmps.u.lt p0.x, r1.x, r1.y\n(rpt5)nop\nbr p0.x, #{label}\n(jp)nop\n"
    )
}

/// Four results of `line`, into r4 to r7 for `$`, and the wait for them.
fn four(line: &str, flag: &str) -> String {
    String::from_iter((4..8).map(|vec4| line.replace('$', &format!("r{vec4}.x")) + "\n")) + flag + "nop\n"
}

/// Gives each fiber the address in r3.x that is its id shifted left, with the workgroup's id above that if asked.
fn address(shift: u32, workgroup_shift: Option<u32>) -> String {
    let base = workgroup_shift.map_or("mov.u32u32 r3.y, 0\n".to_owned(), |shift| {
        format!("mov.u32u32 r3.y, r48.x\n(rpt5)nop\nshl.b r3.y, r3.y, {shift}\n")
    });
    format!("{base}shl.b r3.x, r0.x, {shift}\n(rpt5)nop\nadd.u r3.x, r3.x, r3.y\n(rpt5)nop\n")
}

/// Loads so many words at r3.x, waits for them, and moves on round a ring.
fn walk(label: &str, rounds: u32, words: u32, step: u32, kilobytes: u32) -> String {
    let body = format!(
        "ldib.b.untyped.1d.u32.{words}.imm r4.x, r3.x, 0\n(sy)add.u r3.x, r3.x, r3.z\n(rpt2)nop\nand.b r3.x, r3.x, r3.w\n"
    );
    format!(
        "mov.u32u32 r3.z, {step}\nmov.u32u32 r3.w, {}\n{}",
        ring_mask(kilobytes),
        repeated(label, rounds, &body)
    )
}

/// In an order in which each depends mostly on the parameters of those before it.
pub fn probes(gpu: &Gpu) -> Vec<Probe> {
    let wave = gpu.wave_size;
    let probe = |parameter, fibers: u32, workgroups, head: &str, code: String| Probe {
        parameter,
        workgroups,
        text: format!(
            "@localsize {fibers}, 1, 1\n@invocationid(r0.x)\n@wgid(r48.x)\n@branchstack 2\n{head}\n{}{code}(sy)(ss)end\n",
            "(rpt3)mov.u32u32 r3.x, 0\n(rpt5)nop\n"
        ),
    };
    let (small, large) = ("@buf 4096", &*format!("@buf {LARGE_BUFFER_WORDS}"));
    let local = "@buf 1\n@localmem 1024";
    let looped = |rounds, body: &str| repeated("again", rounds, body);
    let alone = |parameter, head, code| probe(Some(parameter), wave, 1, head, code);
    let one_fiber = |parameter, head, code| probe(Some(parameter), 1, 1, head, code);
    let everywhere = |parameter, head, code| probe(Some(parameter), wave, MANY, head, code);
    let arithmetic = |line: &str| format!("(rpt3){line}\n").repeat(64);
    let mads = arithmetic("mad.f32 r2.x, r3.x, r3.y, r3.z");
    let load = "ldib.b.untyped.1d.u32.1.imm $, r3.x, 0";
    let rings = [32, 64, 128, 256, 512, 1024, 2048, 4096];
    let rings =
        rings.map(|kilobytes| walk(&format!("ring{kilobytes}"), (1 << 16) / wave, 1, 16 * wave, kilobytes));
    vec![
        probe(None, 1, 1, small, String::new()),
        alone(Lanes, small, looped(800, &mads)),
        alone(BranchCycles, small, looped(10_000, "")),
        alone(InstructionMiss, small, looped(16, &"nop\n".repeat(4096))),
        probe(Some(LaunchRate), 4 * wave, 50_000, small, String::new()),
        everywhere(Cores, small, looped(8, &mads)),
        everywhere(IntegerRate, small, looped(8, &arithmetic("add.u r2.x, r3.x, r3.y"))),
        everywhere(MultiplyRate, small, looped(8, &arithmetic("mull.u r2.x, r3.x, r3.y"))),
        everywhere(SfuRate, small, looped(64, &four("rsq $, r3.x", "(ss)"))),
        alone(SfuLatency, small, looped(2000, &"rsq r2.x, r3.x\n(ss)nop\n".repeat(8))),
        probe(Some(BarrierCycles), 4 * wave, 1, small, looped(1000, &"bar.l\n(sy)(ss)nop\n".repeat(8))),
        everywhere(
            WorkgroupBytes,
            local,
            address(4, None) + &looped(16, &four("ldl.u32 $, l[r3.x], 4", "(ss)")),
        ),
        one_fiber(WorkgroupLatency, local, looped(1000, &"ldl.u32 r2.x, l[r3.x], 1\n(ss)nop\n".repeat(8))),
        everywhere(BufferRate, small, address(0, None) + &looped(8, &four(load, "(sy)"))),
        everywhere(UcheBytes, small, address(4, None) + &looped(8, &four(load, "(sy)"))),
        one_fiber(BufferLatency, small, walk("again", 4000, 1, 0, 16)),
        everywhere(
            DramGbps,
            large,
            address(2, Some((16 * wave).ilog2())) + &walk("again", 4, 4, 4 * wave, 16_384),
        ),
        one_fiber(DramLatency, large, walk("again", 40_000, 1, 80, 16_384)),
        alone(UcheKb, large, address(4, None) + &rings.concat()),
    ]
}
