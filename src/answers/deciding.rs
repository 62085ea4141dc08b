//! The records of the compiler's decisions, and what another decision would cost.

use lab::link::Session;
use lab::{Compiler, Options, Result};
use workbench::Runner;
use workbench::decisions::{self, BlockSchedule};

use super::{Answer, Bench};
use crate::query::{Allocate, Cost, Effect, Lanes, Lineages, NO_SCHEDULER, RuleUses, Schedule, Scheduling};

impl Bench {
    fn compiler(&self) -> Result<Compiler<'_>> {
        Compiler::for_run(&self.session.source, &self.session.options, self.readable_run())
    }

    fn cost(&self, options: &Options) -> Result<Cost> {
        let mut run = self.readable_run().clone();
        run.listing = None;
        let runner = Runner::new(&self.session.source, options, &run)?;
        let profile = runner.profile(&Default::default(), None).ok();
        Ok(Cost { figures: runner.figures(), microseconds: profile.map(|profile| profile.microseconds) })
    }
}

impl Answer for Schedule {
    fn answer(self, bench: &Bench) -> Result<Scheduling> {
        let mut blocks = decisions::records(&bench.compiler()?)?.blocks;
        // A name that the code no longer has is passed over. The measure is one that no order changes.
        let weight = |block: &BlockSchedule| {
            let is_chosen = self.0.as_ref() == Some(&block.name);
            (is_chosen, !block.is_preamble, u64::from(block.length) << (2 * block.loop_depth.min(8)))
        };
        let chosen = (0..blocks.len()).rev().max_by_key(|&index| weight(&blocks[index])).unwrap_or(0);
        let described = |block: &BlockSchedule| {
            let place = if block.is_preamble {
                ", preamble"
            } else if block.loop_depth > 0 {
                ", in a loop"
            } else {
                ""
            };
            (block.name.clone(), format!("{} ({} long{place})", block.name, block.length))
        };
        let listed = blocks.iter().enumerate().filter(|&(index, block)| index == chosen || block.length > 2);
        Ok(Scheduling {
            blocks: listed.map(|(_, block)| described(block)).collect(),
            chosen: blocks.swap_remove(chosen),
        })
    }
}

impl Answer for Allocate {
    fn answer(self, bench: &Bench) -> Result<Self::Answer> {
        Ok(decisions::records(&bench.compiler()?)?.allocation)
    }
}

impl Answer for Lineages {
    fn answer(self, bench: &Bench) -> Result<Self::Answer> {
        decisions::lineages(&bench.compiler()?, &self.0)
    }
}

impl Answer for RuleUses {
    fn answer(self, bench: &Bench) -> Result<Self::Answer> {
        decisions::rule_uses(&bench.compiler()?)
    }
}

impl Answer for Effect {
    fn answer(self, bench: &Bench) -> Result<Self::Answer> {
        let Session { options, .. } = &bench.session;
        let mut other = options.clone();
        match self {
            Effect::WithoutLimit => other.max_regs = None,
            Effect::WithoutRules => other.rules = None,
            Effect::WithScheduler => {
                other.orders.clear();
                other.debug.remove(NO_SCHEDULER);
            }
            Effect::WithoutScheduler => drop(other.debug.insert(NO_SCHEDULER.to_owned())),
        }
        let own = bench.cost(options);
        Ok([own.clone(), if other == *options { own } else { bench.cost(&other) }])
    }
}

impl Answer for Lanes {
    fn answer(self, bench: &Bench) -> Result<Self::Answer> {
        Ok(inspect::LanesOverTime::of(bench.debugger()?, self.0))
    }
}
