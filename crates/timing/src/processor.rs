//! One shader processor, replaying the waves of some groups.
//!
//! It is a simulation by events: the wave whose next instruction is due first goes next. A wave's delay slots and waits
//! cost only itself, so others run in them. The units are shared, and serve requests in the order that they come.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use emu::{Activity, Sector};
use isa::Flags;

use crate::Parameter::*;
use crate::cache::Cache;
use crate::costs::{Cost, Work};
use crate::memory::{Memory, Owner};
use crate::tally::{Port, TICKS, ticks};
use crate::timeline::Scribe;
use crate::{Hits, LineTime, Model, Residency, Sample, Span, State, Tally, Timeline, Unit};

const SCHEDULERS_IN_CORE: usize = 2;
const INSTRUCTIONS_IN_LINE: u32 = 16;
const INSTRUCTION_BYTES: u32 = 8;

struct Wave<'a> {
    activity: &'a Activity,
    /// Its group among those that have started, and its number in that.
    group: usize,
    number: u32,
    owner: Owner,
    scheduler: usize,
    /// `None` until it first runs.
    state: Option<State>,
    /// What is left of the present stretch, and how many stretches, steps, accesses and sectors are behind it.
    stretch: Range<u32>,
    stretches: usize,
    step: u64,
    accesses: usize,
    sectors: usize,
    /// The line of the instruction cache that it runs from.
    fetched: Option<u32>,
    /// When `(ss)` and `(sy)` would let it go on, and when the units have taken its stores.
    ss: u64,
    sy: u64,
    drained: u64,
}

struct Group {
    place: [u32; 3],
    /// Its waves that have not ended.
    waves: u32,
    /// The slots of those at the barrier, with the `bar` and the time of their arrival.
    waiting: Vec<(usize, u32, u64)>,
}

#[derive(Clone, Default)]
struct Scheduler {
    waves: u32,
    alu: Port,
    sfu: Port,
}

#[derive(Clone, Default)]
struct Core {
    texture: Port,
    load_store: Port,
}

pub struct Processor<'a> {
    sample: &'a Sample,
    costs: Vec<Cost>,
    prefetch: Cost,
    residency: Residency,
    branch_time: u64,
    fetch_time: u64,
    launch_time: u64,

    /// The groups still to start, by numbers that go round the sample, and the next wave of the first.
    queue: Range<usize>,
    next_wave: usize,
    groups: Vec<Group>,
    live_groups: u32,
    slots: Vec<Option<Wave<'a>>>,
    due: BinaryHeap<Reverse<(u64, usize)>>,

    schedulers: Vec<Scheduler>,
    cores: Vec<Core>,
    workgroup_memory: Port,
    launcher: Port,
    /// `None` if all the code fits.
    instruction_cache: Option<Cache>,
    memory: Memory<'a>,

    /// By instruction: the ticks spent issuing it or waiting for the ALU, and those stalled.
    spent: Vec<[u64; 2]>,
    scribe: Scribe,
}

impl<'a> Processor<'a> {
    /// It is one of `processors` that have work.
    pub fn new(model: &Model, sample: &'a Sample, residency: Residency, processors: u64) -> Processor<'a> {
        let cores = model.count(Cores) as usize;
        let slots = cores * residency.waves_on_core as usize;
        let code_fits = sample.code.len() as u32 * INSTRUCTION_BYTES <= 1024 * model.count(InstructionKb);
        Processor {
            sample,
            costs: sample.code.iter().map(|instr| Cost::of(instr, model, sample.wave_size)).collect(),
            prefetch: Cost::of_prefetch(model, sample.wave_size),
            residency,
            branch_time: ticks(model[BranchCycles]),
            fetch_time: ticks(model[InstructionMiss]),
            launch_time: ticks(1.0 / model[LaunchRate]),
            queue: 0..0,
            next_wave: 0,
            groups: Vec::new(),
            live_groups: 0,
            slots: (0..slots).map(|_| None).collect(),
            due: BinaryHeap::new(),
            schedulers: vec![Scheduler::default(); cores * SCHEDULERS_IN_CORE],
            cores: vec![Core::default(); cores],
            workgroup_memory: Port::default(),
            launcher: Port::default(),
            instruction_cache: (!code_fits)
                .then(|| Cache::new(model.count(InstructionKb), INSTRUCTIONS_IN_LINE * INSTRUCTION_BYTES)),
            memory: Memory::new(model, sample, processors),
            spent: vec![[0; 2]; sample.code.len()],
            scribe: Scribe::new(slots),
        }
    }

    /// Runs these groups of the sample. Numbers beyond its end go round it.
    pub fn replay(mut self, groups: Range<usize>) -> (Tally, Timeline) {
        self.queue = groups;
        self.launch(0);
        let mut end = 0;
        while let Some(Reverse((now, slot))) = self.due.pop() {
            end = now;
            let Some(mut wave) = self.slots[slot].take() else { continue };
            if wave.stretch.is_empty() {
                self.retire(&wave, now);
                continue;
            }
            let next = self.run(&mut wave, now);
            self.due.extend(next.map(|time| Reverse((time, slot))));
            self.slots[slot] = Some(wave);
        }
        (self.tally(end), self.scribe.finish())
    }

    /// Starts as many waves as there is room for, each on the core and the scheduler that have the fewest.
    fn launch(&mut self, now: u64) {
        let (sample, on_core) = (self.sample, self.residency.waves_on_core as usize);
        while !self.queue.is_empty() {
            let group = &sample.groups[self.queue.start % sample.groups.len()];
            let has_room =
                self.next_wave > 0 || self.residency.trickles || self.live_groups < self.residency.groups;
            let waves_on =
                |slot: usize| self.slots[slot - slot % on_core..][..on_core].iter().flatten().count();
            let free = (0..self.slots.len()).filter(|&slot| has_room && self.slots[slot].is_none());
            let Some(slot) = free.min_by_key(|&slot| waves_on(slot)) else { return };
            if self.next_wave == 0 {
                self.groups.push(Group {
                    place: group.place,
                    waves: group.waves.len() as u32,
                    waiting: Vec::new(),
                });
                self.live_groups += 1;
            }
            let owner = Owner { core: slot / on_core, slot, lap: self.queue.start / sample.groups.len() };
            self.start(&group.waves[self.next_wave], owner, now);
            self.next_wave = (self.next_wave + 1) % group.waves.len();
            self.queue.start += usize::from(self.next_wave == 0);
        }
    }

    fn start(&mut self, activity: &'a Activity, owner: Owner, now: u64) {
        let first = owner.core * SCHEDULERS_IN_CORE;
        let scheduler =
            (first..first + SCHEDULERS_IN_CORE).min_by_key(|&it| self.schedulers[it].waves).unwrap_or(first);
        self.schedulers[scheduler].waves += 1;
        let wave = Wave {
            activity,
            group: self.groups.len() - 1,
            number: self.next_wave as u32,
            owner,
            scheduler,
            state: None,
            stretch: activity.stretches.first().cloned().unwrap_or_default(),
            stretches: 1,
            step: 0,
            accesses: 0,
            sectors: 0,
            fetched: None,
            ss: 0,
            sy: 0,
            drained: 0,
        };
        let start =
            self.launcher.take(now, self.launch_time * u64::from(activity.fibers * self.sample.packing));
        self.due.push(Reverse((start, owner.slot)));
        self.slots[owner.slot] = Some(wave);
    }

    fn retire(&mut self, wave: &Wave, now: u64) {
        self.scribe.change(wave.owner.slot, now, || None);
        self.schedulers[wave.scheduler].waves -= 1;
        self.groups[wave.group].waves -= 1;
        self.live_groups -= u32::from(self.groups[wave.group].waves == 0);
        self.launch(now);
    }

    #[inline]
    fn enter(&mut self, wave: &mut Wave, state: State, time: u64) {
        if wave.state.replace(state) != Some(state) {
            let (groups, slot, index) = (&self.groups, wave.owner.slot, wave.stretch.start);
            self.scribe.change(slot, time, || {
                let (place, step) = (groups[wave.group].place, wave.step);
                Some(Span {
                    place,
                    wave: wave.number,
                    slot: slot as u32,
                    state,
                    start: 0.0,
                    end: 0.0,
                    index,
                    step,
                })
            });
        }
    }

    /// Runs a wave until another is due first. Gives the time at which it is due again, unless it is at a barrier.
    fn run(&mut self, wave: &mut Wave<'a>, mut now: u64) -> Option<u64> {
        while wave.accesses < self.sample.prefetches {
            self.work(wave, self.prefetch, now);
        }
        let horizon = self.due.peek().map_or(u64::MAX, |Reverse((time, _))| *time);
        loop {
            let index = wave.stretch.start;
            let cost = self.costs[index as usize];
            if let Some(until) = self.stall(wave, cost.waits_for, now) {
                self.spent[index as usize][1] += until - now;
                return Some(until);
            }
            self.enter(wave, State::Running, now);
            let mut next = self.work(wave, cost, now) + cost.idle;
            let is_barrier = matches!(cost.work, Work::Barrier);
            if is_barrier {
                self.enter(wave, State::AtBarrier, next);
            }
            (wave.stretch.start, wave.step) = (index + 1, wave.step + 1);
            if wave.stretch.is_empty() {
                wave.stretch = wave.activity.stretches.get(wave.stretches).cloned().unwrap_or_default();
                wave.stretches += 1;
                next += if wave.stretch.is_empty() { 0 } else { self.branch_time };
            }
            self.spent[index as usize][0] += next - now;
            if is_barrier {
                self.arrive(wave, index, next, cost.latency);
                return None;
            }
            if wave.stretch.is_empty() {
                let end = next.max(wave.ss).max(wave.sy).max(wave.drained);
                self.spent[index as usize][1] += end - next;
                wave.stretch = index..index;
                self.enter(wave, State::AwaitingSy, next);
                return Some(end);
            }
            if next >= horizon {
                return Some(next);
            }
            now = next;
        }
    }

    /// Until when the wave cannot issue its next instruction, if that is later than now.
    #[inline]
    fn stall(&mut self, wave: &mut Wave, flags: Flags, now: u64) -> Option<u64> {
        let line = wave.stretch.start / INSTRUCTIONS_IN_LINE;
        if let Some(cache) = &mut self.instruction_cache
            && wave.fetched.replace(line) != Some(line)
        {
            let (line, is_hit) = cache.use_line(line.into());
            if !is_hit {
                line.ready_at = now + self.fetch_time;
            }
            if line.ready_at > now {
                return Some(line.ready_at);
            }
        }
        let (state, until) = match flags {
            _ if flags.contains(Flags::SY) && wave.sy > now => (State::AwaitingSy, wave.sy),
            _ if flags.contains(Flags::SS) && wave.ss > now => (State::AwaitingSs, wave.ss),
            _ => return None,
        };
        self.enter(wave, state, now);
        Some(until)
    }

    /// Hands an instruction to its unit. Gives the time at which the wave is through with it.
    #[inline]
    fn work(&mut self, wave: &mut Wave<'a>, cost: Cost, now: u64) -> u64 {
        let (requests, sectors) = if cost.is_access { wave.next_access() } else { (0, &[][..]) };
        let requests = requests * u64::from(self.sample.packing);
        let scheduler = &mut self.schedulers[wave.scheduler];
        let mut issued = now + cost.issue;
        // When the unit has read the sources, and when it has all that the result needs.
        let (read, served) = match cost.work {
            Work::None | Work::Barrier => (issued, issued),
            Work::Alu { duration } => {
                let end = scheduler.alu.take(now, duration);
                issued = end.max(end - duration + cost.issue);
                (issued, issued)
            }
            Work::Sfu { duration } => [scheduler.sfu.take(now, duration); 2].into(),
            Work::WorkgroupMemory { per_request } => {
                [self.workgroup_memory.take(now, per_request * requests); 2].into()
            }
            Work::Texture { per_request } => {
                let read = self.cores[wave.owner.core].texture.take(now, per_request * requests);
                (read, read.max(self.memory.fetch(now, sectors, wave.owner)))
            }
            Work::LoadStore { per_request, writes } => {
                let read = self.cores[wave.owner.core].load_store.take(now, per_request * requests);
                let served = read.max(self.memory.transfer(now, sectors, wave.owner, writes));
                wave.drained = wave.drained.max(served);
                (read, served)
            }
        };
        if cost.holds_sources {
            wave.ss = wave.ss.max(read);
        }
        for (flag, due) in [(Flags::SS, &mut wave.ss), (Flags::SY, &mut wave.sy)] {
            if cost.awaited_by.contains(flag) {
                *due = (served + cost.latency).max(*due);
            }
        }
        issued
    }

    /// The last wave of a group to reach its barrier lets all go on.
    fn arrive(&mut self, wave: &Wave, index: u32, time: u64, latency: u64) {
        let group = &mut self.groups[wave.group];
        group.waiting.push((wave.owner.slot, index, time));
        if group.waiting.len() == group.waves as usize {
            let release = group.waiting.iter().fold(time, |last, &(.., arrival)| last.max(arrival)) + latency;
            for (slot, index, arrival) in group.waiting.drain(..) {
                self.spent[index as usize][1] += release - arrival;
                self.due.push(Reverse((release, slot)));
            }
        }
    }

    fn tally(&self, end: u64) -> Tally {
        let cycles = |ticks: u64| ticks as f64 / TICKS;
        let of_schedulers = |port: fn(&Scheduler) -> Port| {
            cycles(self.schedulers.iter().map(|it| port(it).busy).sum()) / self.schedulers.len() as f64
        };
        let of_cores = |port: fn(&Core) -> Port| {
            cycles(self.cores.iter().map(|it| port(it).busy).sum()) / self.cores.len() as f64
        };
        let busy = Unit::ALL.map(|unit| match unit {
            Unit::Alu => of_schedulers(|it| it.alu),
            Unit::Sfu => of_schedulers(|it| it.sfu),
            Unit::Texture => of_cores(|it| it.texture),
            Unit::LoadStore => of_cores(|it| it.load_store),
            Unit::WorkgroupMemory => cycles(self.workgroup_memory.busy),
            Unit::Uche => cycles(self.memory.uche_port.busy),
            Unit::Dram => cycles(self.memory.dram_port.busy),
            Unit::Launch => cycles(self.launcher.busy),
        });
        let line = |&[issuing, stalled]: &[u64; 2]| LineTime {
            cycles: cycles(issuing + stalled),
            stalls: cycles(stalled),
        };
        Tally {
            cycles: cycles(end),
            busy,
            instruction_cache: self.instruction_cache.as_ref().map_or(Hits::default(), |cache| cache.hits),
            texture_cache: self.memory.texture_hits(),
            uche: self.memory.uche_hits(),
            lines: self.spent.iter().map(line).collect(),
        }
    }
}

impl<'a> Wave<'a> {
    /// Its requests and its sectors.
    fn next_access(&mut self) -> (u64, &'a [Sector]) {
        let access = self.activity.accesses[self.accesses];
        let sectors = &self.activity.sectors[self.sectors..][..access.sectors.into()];
        (self.accesses, self.sectors) = (self.accesses + 1, self.sectors + sectors.len());
        (access.requests.into(), sectors)
    }
}
