//! The public names of a program's statistics and of its variant's facts.
//!
//! They are in links, in JSON and in people's scripts, so they are written out here and follow no field's name.

use std::collections::BTreeMap;

use isa::{Interface, Needs, Occupancy, Stats, Variant};

use crate::Runner;

pub(crate) fn of_stats(stats: &Stats) -> BTreeMap<String, u32> {
    by_name([
        ("instrs", stats.instrs),
        ("nops", stats.nops),
        ("movs", stats.movs),
        ("covs", stats.covs),
        ("preamble_instrs", stats.preamble_instrs),
        ("full_regs", stats.full_regs),
        ("half_regs", stats.half_regs),
        ("constlen", stats.constlen),
        ("ss", stats.ss),
        ("sy", stats.sy),
        ("sstall", stats.sstall),
        ("systall", stats.systall),
        ("stp", stats.stp),
        ("ldp", stats.ldp),
        ("max_waves", stats.max_waves),
        ("loops", stats.loops),
        ("dwords", stats.dwords),
        ("last_baryf", stats.last_baryf),
        ("last_helper", stats.last_helper),
    ])
}

/// A switch is 0 or 1, and an absent UBO is -1.
pub(crate) fn of_variant(variant: &Variant) -> BTreeMap<String, i64> {
    let ubo = |index: Option<u32>| index.map_or(-1, i64::from);
    by_name([
        ("double_threadsize", variant.double_threadsize.into()),
        ("mergedregs", variant.mergedregs.into()),
        ("early_preamble", variant.early_preamble.into()),
        ("pvtmem_size", variant.pvtmem_size.into()),
        ("shared_size", variant.shared_size.into()),
        ("branchstack", variant.branchstack.into()),
        ("push_ubo_with_preamble", variant.push_ubo_with_preamble.into()),
        ("push_consts_type", variant.push_consts_type.into()),
        ("push_consts_base", variant.push_consts_base.into()),
        ("push_consts_dwords", variant.push_consts_dwords.into()),
        ("consts_ubo", ubo(variant.consts_ubo)),
        ("driver_params_ubo", ubo(variant.driver_params_ubo)),
        ("constant_data_size", variant.constant_data_size.into()),
    ])
}

fn by_name<T, const N: usize>(figures: [(&str, T); N]) -> BTreeMap<String, T> {
    figures.map(|(name, figure)| (name.to_owned(), figure)).into()
}

impl Runner {
    /// The statistics that can be counted from the code, by their names in a compile's `stats`.
    pub fn figures(&self) -> BTreeMap<String, u32> {
        let mut figures = of_stats(&self.stats());
        // Only the NIR tells how many there are.
        figures.remove("loops");
        figures
    }

    /// What limits the number of waves.
    pub fn occupancy(&self) -> Occupancy {
        self.stats().occupancy(self.executable.interface.driver.stage, self.executable.gpu, &self.needs())
    }

    pub(crate) fn stats(&self) -> Stats {
        Stats::of(self.emulator.program(), self.executable.gpu, &self.needs())
    }

    pub(crate) fn needs(&self) -> Needs {
        let Interface { driver, declared, .. } = &self.executable.interface;
        let workgroup_fibers =
            driver.workgroup_size.iter().fold(1, |all: u32, &side| all.saturating_mul(side));
        Needs {
            full_regs: declared.full_regs.unwrap_or(0),
            half_regs: declared.half_regs.unwrap_or(0),
            branchstack: declared.branch_stack.unwrap_or(0),
            shared_size: declared.workgroup_bytes.unwrap_or(0),
            workgroup_fibers: Some(workgroup_fibers),
            double_threadsize: Some(driver.subgroup_size > self.executable.gpu.wave_size),
            ..Needs::default()
        }
    }
}
