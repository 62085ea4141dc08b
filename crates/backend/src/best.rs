//! `--effort best`: compiles with other tunings, one change at a time, and searches for the best
//! schedule of the one that wins. Each starts from the lowering that they all share. The number of steps depends on the shader alone.

use crate::compile::{Compiled, begin, compile_tuned, resume};
use crate::error::Result;
use crate::key::Key;
use crate::options::Options;
use crate::pipeline::{Observer, Unobserved};
use crate::target::{Reassociation, Target, Tuning};

const BEAM: usize = 16;

/// Whether a change could matter to a shader, and the change.
type Change = (fn(&nir::Function) -> bool, fn(&mut Tuning));

const CHANGES: [Change; 6] = [
    (has_arithmetic, |tuning| tuning.reassociation = Reassociation::Distribute),
    (has_arithmetic, |tuning| tuning.reassociation = Reassociation::Order),
    (has_arithmetic, |tuning| tuning.reassociation = Reassociation::Off),
    (has_branches, |tuning| tuning.speculates = false),
    (has_branches, |tuning| tuning.longest_flattened = 2 * Tuning::FAST.longest_flattened + 8),
    (has_branches, |tuning| tuning.longest_flattened = Tuning::FAST.longest_flattened / 4),
];

fn count(func: &nir::Function, test: fn(&nir::Inst) -> bool) -> usize {
    func.values().filter(|&value| test(&func[value])).count()
}

fn has_arithmetic(func: &nir::Function) -> bool {
    use nir::AluOp::{Fadd, Ffma, Fmul};
    count(func, |inst| inst.as_alu().is_some_and(|alu| matches!(alu.op, Fadd | Ffma | Fmul))) > 1
}

fn has_branches(func: &nir::Function) -> bool {
    func.body.len() > 1
}

/// What code is judged by.
#[derive(Clone, Copy)]
struct Figures {
    slots: u32,
    preamble_slots: u32,
    time: f32,
    waves: u32,
}

impl Figures {
    fn of(compiled: &Compiled) -> Figures {
        let stats = &compiled.stats;
        let (slots, preamble_slots, waves) = (stats.instrs, stats.preamble_instrs, stats.max_waves);
        Figures { slots, preamble_slots, time: compiled.estimated_time, waves }
    }

    fn is_no_worse_than(self, fast: Figures) -> bool {
        self.slots <= fast.slots && self.waves >= fast.waves
    }

    /// Lower is better. Slots and time count alike; the preamble, which runs once, far less.
    fn relative_to(self, fast: Figures) -> f64 {
        let ratio = |ours: u64, theirs: u64| (ours + 1) as f64 / (theirs + 1) as f64;
        let whole = |figures: Figures| u64::from(figures.slots + figures.preamble_slots);
        ratio(self.slots.into(), fast.slots.into())
            + f64::from(self.time / fast.time)
            + ratio(whole(self), whole(fast)) / 4.0
    }
}

pub fn compile(shader: &nir::Shader, options: &Options, observer: &mut dyn Observer) -> Result<Compiled> {
    let Ok(begun) = begin(shader, options, &mut Unobserved { views: false }) else {
        return compile_tuned(shader, options, Tuning::FAST, observer);
    };
    let attempt =
        |options: &Options, tuning| resume(begun.clone(), options, tuning, &mut Unobserved { views: false });
    let changes: Vec<_> = CHANGES.iter().filter(|change| change.0(shader.entry())).collect();
    // The beam takes about as long as all the rest.
    let steps = 2 * (changes.len() as u32 + 1);
    observer.searched(0, steps);

    // A main variant and its binning pass are compiled apart, and must come to the same tuning.
    let pass = |binning_pass| Options { key: Key { binning_pass, ..options.key.clone() }, ..options.clone() };
    let has_binning = Target::new(options, shader.info.stage, Tuning::FAST).is_last_vertex_stage();
    let passes: Vec<Options> = (0..=u32::from(has_binning)).map(pass).collect();
    let measure = |tuning| -> Result<Vec<Figures>> {
        passes.iter().map(|pass| Ok(Figures::of(&attempt(pass, tuning)?))).collect()
    };
    let Ok(fast) = measure(Tuning::FAST) else {
        return compile_tuned(shader, options, Tuning::FAST, observer);
    };
    let total = |all: &[Figures]| -> f64 {
        all.iter().zip(&fast).map(|(figures, &fast)| figures.relative_to(fast)).sum()
    };
    let (mut tuning, mut best) = (Tuning::FAST, fast.clone());
    for ((_, change), done) in changes.into_iter().zip(1..) {
        observer.searched(done, steps);
        let mut other = tuning;
        change(&mut other);
        let Ok(figures) = measure(other) else { continue };
        if figures.iter().zip(&fast).all(|(figures, &fast)| figures.is_no_worse_than(fast))
            && total(&figures) < total(&best)
        {
            (tuning, best) = (other, figures);
        }
    }

    observer.searched(steps / 2, steps);
    let own = usize::from(has_binning && options.key.binning_pass != 0);
    let searching = Tuning { beam: BEAM, ..tuning };
    let is_better = |compiled: &Compiled| {
        let figures = Figures::of(compiled);
        figures.is_no_worse_than(fast[own])
            && figures.relative_to(fast[own]) <= best[own].relative_to(fast[own])
    };
    match attempt(options, searching).ok().filter(is_better) {
        Some(compiled) if !observer.watches_passes() && !observer.wants_views() => Ok(compiled),
        Some(_) => compile_tuned(shader, options, searching, observer),
        None => compile_tuned(shader, options, tuning, observer),
    }
}
