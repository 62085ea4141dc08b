//! From replays on one processor to the whole launch on the whole GPU.

use crate::Parameter::{Clock, Lanes, Processors};
use crate::parameters::Bearing;
use crate::processor::Processor;
use crate::{Demands, Model, Parameter, Residency, Sample, Source, Tally, Timeline, Unit};

/// The most instructions that are replayed.
const MOST_STEPS: f64 = 200e6;
/// A unit limits a launch if it is busy for this share of the time. Otherwise latency does.
const LIMITING_LOAD: f64 = 0.7;

/// Its waves issue so many instructions each that replaying a processor full of them would take too long.
#[derive(Debug)]
pub struct TooLong(pub u64);

pub struct Estimate {
    /// `cycles` is from start to end, and `busy` the mean over all processors. The other counts are sums.
    pub tally: Tally,
    pub microseconds: f64,
    pub residency: Residency,
    pub timeline: Timeline,
    /// By instruction, how often a wave issued it.
    pub executions: Vec<f64>,
}

/// A small launch is dealt out, and lasts as long as the slowest processor takes. In a large one all are alike: one is
/// given a few fillings of groups, and then twice as many. The difference is the cost of further groups once all has
/// settled, without the start and the end.
pub fn estimate(model: &Model, sample: &Sample, demands: Demands) -> Result<Estimate, TooLong> {
    let residency = Residency::of(model, sample, demands);
    let (sampled, all) = (sample.groups.len(), sample.all_groups);
    let processors = u64::from(model.count(Processors)).min(all).max(1);
    let each = all.div_ceil(processors);
    let few = sampled.max(2 * residency.groups as usize).next_multiple_of(residency.groups as usize);
    let steps = sample.waves().map(emu::Activity::steps).sum::<u64>() / sampled.max(1) as u64;
    if steps as f64 * all.min(3 * few as u64) as f64 > MOST_STEPS {
        return Err(TooLong(steps / u64::from(sample.waves_in_group())));
    }

    let replay = |groups| Processor::new(model, sample, residency, processors).replay(groups);
    let (mut tally, timeline) = replay(0..each.min(2 * few as u64) as usize);
    if sampled as u64 == all {
        for first in (0..sampled).step_by(each.max(1) as usize).skip(1) {
            let (other, _) = replay(first..sampled.min(first + each as usize));
            tally.cycles = tally.cycles.max(other.cycles);
            tally.combine(other, |own, other| own + other);
        }
    } else {
        if each > 2 * few as u64 {
            let (shorter, further) = (replay(0..few).0, (each - 2 * few as u64) as f64 / few as f64);
            tally.cycles += (tally.cycles - shorter.cycles).max(0.0) * further;
            tally.combine(shorter, |long, short| long + (long - short).max(0.0) * further);
        }
        tally.counts_mut().for_each(|count| *count *= all as f64 / each as f64);
    }
    tally.busy = tally.busy.map(|busy| busy / model[Processors]);
    // A unit cannot be busy for longer than the launch lasts, however the two replays happened to end.
    tally.cycles = tally.busy.into_iter().fold(tally.cycles, f64::max);
    tally.cycles +=
        sample.result.preamble_cycles as f64 * (f64::from(sample.wave_size) / model[Lanes]).max(1.0);
    Ok(Estimate {
        microseconds: tally.cycles / model[Clock],
        tally,
        residency,
        timeline,
        executions: executions(sample),
    })
}

fn executions(sample: &Sample) -> Vec<f64> {
    let mut changes = vec![0i64; sample.code.len() + 1];
    for stretch in sample.waves().flat_map(|wave| &wave.stretches) {
        changes[stretch.start as usize] += 1;
        changes[stretch.end as usize] -= 1;
    }
    let mut count = 0;
    let running_sum = |change: &i64| {
        count += change;
        count as f64 * sample.scale()
    };
    changes[..sample.code.len()].iter().map(running_sum).collect()
}

impl Estimate {
    /// The share of the time in which it is busy.
    pub fn load(&self, unit: Unit) -> f64 {
        self.tally.busy[unit as usize] / self.tally.cycles.max(1.0)
    }

    fn highest_load(&self) -> f64 {
        Unit::ALL.into_iter().map(|unit| self.load(unit)).fold(0.0, f64::max)
    }

    /// `None` if the waves mostly wait, with too few others to run meanwhile.
    pub fn bound(&self) -> Option<Unit> {
        let highest = self.highest_load();
        Unit::ALL.into_iter().find(|&unit| self.load(unit) == highest && highest >= LIMITING_LOAD)
    }

    /// The least and the most microseconds to expect. The doubts are taken to be independent, so their logarithms add
    /// as squares: that in the model, two standard errors of the sample, and that in each guess, as far as it matters.
    pub fn range(&self, model: &Model, sample: &Sample) -> [f64; 2] {
        let of_guess = |parameter: &Parameter| {
            let weight = match parameter.row().bearing {
                Bearing::All => 1.0,
                Bearing::Rate(unit) => self.load(unit),
                Bearing::Latency(unit) => f64::from(self.load(unit) > 0.0) * (1.0 - self.highest_load()),
            };
            weight * libm::log(parameter.row().doubt)
        };
        let guesses = Parameter::ALL.iter().filter(|&&it| matches!(model.source(it), Source::Guessed(_)));
        let squares: f64 = guesses.map(of_guess).chain([2.0 * sample.error]).map(|doubt| doubt * doubt).sum();
        let [below, above] =
            crate::chips::doubt(model.gpu).map(libm::log).map(|own| libm::exp((own * own + squares).sqrt()));
        [self.microseconds / below, self.microseconds * above]
    }
}
