//! What can be told of machine code without running it.

use std::collections::{BTreeMap, BTreeSet};

use isa::{Instr, Limit, Program};
use serde::{Deserialize, Serialize};
use workbench::liveness::{live_counts, successors, touched};
use workbench::{Parts, Runner};

/// Lines are those of the listing, from 1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Anatomy {
    pub stage: String,
    pub hex: Vec<String>,
    /// The line of each word.
    pub lines: Vec<u32>,
    /// For each word, the per-fiber registers that hold a value which it or a later one reads.
    pub live: Vec<u32>,
    /// By the register's name.
    pub registers: BTreeMap<String, Accesses>,
    /// The statistics that can be counted from the code, by their names in a compile's `stats`.
    pub figures: BTreeMap<String, u32>,
    pub wave_size: u32,
    /// How many waves each resource would allow; the first is the most that a core holds.
    pub wave_limits: Vec<(String, u32)>,
    /// In the order of their addresses.
    pub consts: Vec<ConstRegion>,
    pub blocks: Vec<Block>,
}

/// The lines that write a register, and those that read it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Accesses {
    pub written: Vec<u32>,
    pub read: Vec<u32>,
}

/// A run of vec4s in the const file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ConstRegion {
    pub name: String,
    pub first: u32,
    pub count: u32,
}

/// Instructions that run one after the other.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Block {
    pub first_line: u32,
    pub last_line: u32,
    pub slots: u32,
    pub is_preamble: bool,
    /// Indices of the blocks that may follow.
    pub successors: Vec<usize>,
}

impl Anatomy {
    pub fn of(runner: &Runner) -> Anatomy {
        let Parts { gpu, words, lines, emulator, .. } = runner.parts();
        let (program, driver) = (emulator.program(), &emulator.interface().driver);
        let touched = touched(program, gpu);
        let mut registers = BTreeMap::<_, Accesses>::new();
        for (touched, &line) in touched.iter().zip(lines) {
            touched.writes.iter().for_each(|&name| registers.entry(name).or_default().written.push(line));
            BTreeSet::from_iter(&touched.reads)
                .into_iter()
                .for_each(|&name| registers.entry(name).or_default().read.push(line));
        }
        Anatomy {
            stage: driver.stage.name().to_owned(),
            hex: workbench::hex(words),
            lines: lines.to_vec(),
            live: live_counts(program, &touched),
            registers: registers.into_iter().map(|(name, accesses)| (name.to_string(), accesses)).collect(),
            figures: runner.figures(),
            wave_size: driver.subgroup_size,
            wave_limits: runner
                .occupancy()
                .limits
                .into_iter()
                .map(|(limit, waves)| (limit_name(limit).to_owned(), waves))
                .collect(),
            consts: const_regions(program),
            blocks: blocks(program, lines),
        }
    }
}

fn limit_name(limit: Limit) -> &'static str {
    match limit {
        Limit::WaveSlots => "wave slots",
        Limit::Registers => "registers",
        Limit::BranchStack => "branch stack",
        Limit::WorkgroupMemory => "workgroup memory",
    }
}

fn const_regions(program: &Program) -> Vec<ConstRegion> {
    let region = |name: &str, first, count| ConstRegion { name: name.to_owned(), first, count };
    let laid_out =
        program.layout.regions.iter().map(|it| region(it.kind.name(), it.offset_vec4, it.size_vec4));
    let first_immediate = program.immediates.iter().map(|immediates| immediates.vec4).min();
    let immediates =
        first_immediate.map(|first| region("immediates", first.into(), program.immediates.len() as u32));
    let mut regions: Vec<_> = laid_out.chain(immediates).collect();
    regions.sort_by_key(|region| region.first);
    regions
}

fn blocks(program: &Program, lines: &[u32]) -> Vec<Block> {
    let (code, preamble) = (program.unpadded_code(), program.preamble());
    let mut starts = BTreeSet::from([0, code.len()]);
    for index in (0..code.len()).filter(|&index| !successors(code, index).eq([index + 1])) {
        starts.extend(successors(code, index).chain([index + 1]));
    }
    let starts = Vec::from_iter(starts);
    let block = |bounds: &[usize]| Block {
        first_line: lines[bounds[0]],
        last_line: lines[bounds[1] - 1],
        slots: code[bounds[0]..bounds[1]].iter().map(Instr::slots).sum(),
        is_preamble: preamble.contains(&bounds[0]),
        successors: successors(code, bounds[1] - 1)
            .filter_map(|next| starts.binary_search(&next).ok())
            .collect(),
    };
    starts.windows(2).map(block).collect()
}
