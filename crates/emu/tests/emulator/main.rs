//! Small programs whose results and cycles were worked out from the hardware's rules.

mod flow;
mod geometry;
mod memory;
mod pixels;
mod timing;

use ir3lab_emu::{Emulator, Settings, Trace, TraceRequest, Traced};
use isa::check::Name;
use isa::{Gpu, Interface, Listing, Reg, Variant};
use launch::{Inputs, RunResult, Stage};

/// A program being set up. Its first instruction is on line 1.
struct Bench {
    gpu: &'static Gpu,
    listing: Listing,
    interface: Interface,
    settings: Settings,
    inputs: Inputs,
}

impl Bench {
    /// `code` has `|` between its lines; `tables` are the listing's other lines.
    fn new(gpu: &'static Gpu, stage: Stage, code: &str, tables: &str) -> Bench {
        let listing = Listing::parse(&format!("{}\n{tables}", code.replace('|', "\n")), gpu).unwrap();
        let interface = Interface::new(gpu, stage, &listing.program, &Variant::default());
        let settings = Settings::new(gpu, &interface);
        Bench { gpu, listing, interface, settings, inputs: Inputs::default() }
    }

    /// One workgroup, with each fiber's number in `r0.x`.
    fn compute(gpu: &'static Gpu, fibers: u32, code: &str) -> Bench {
        let tables = "; CL: inputs: r0.x (SYSTEM_VALUE_LOCAL_INVOCATION_ID slot=40 cm=1,il=0,b=0)";
        let mut bench = Bench::new(gpu, Stage::Compute, code, tables);
        bench.interface.driver.workgroup_size = [fibers, 1, 1];
        bench
    }

    fn with_inputs(self, json: &str) -> Bench {
        Bench { inputs: Inputs::from_json(json).unwrap(), ..self }
    }

    fn emulator(&self) -> Emulator {
        let Listing { program, lines, .. } = self.listing.clone();
        Emulator::new(self.gpu, program.code, lines, self.interface.clone(), self.settings.clone())
    }

    fn run(&self) -> RunResult {
        self.emulator().run(&self.inputs).unwrap().result
    }

    fn fault(&self) -> String {
        self.emulator().run(&self.inputs).unwrap_err().to_string()
    }

    fn hazards(&self) -> Vec<String> {
        self.run().hazards.iter().map(|hazard| format!("{}: {}", hazard.line, hazard.message)).collect()
    }

    fn trace(&self, first_step: u64, max_steps: usize) -> Trace {
        self.emulator().trace(&self.inputs, TraceRequest { wave: Traced::Wave(0), first_step, max_steps })
    }

    /// The first wave's `r1.x` at the end.
    fn r1x(&self) -> Vec<u32> {
        self.trace(0, usize::MAX).register(usize::MAX, R1X).unwrap()
    }

    /// The same, for a run that must have no hazard.
    fn clean_r1x(&self) -> Vec<u32> {
        assert_eq!(self.hazards(), [""; 0]);
        self.r1x()
    }
}

const R1X: Name = Name::full(Reg(4));
const A630: &Gpu = &Gpu::A630;
const A660: &Gpu = &Gpu::A660;
const A750: &Gpu = &Gpu::A750;
