//! Writes down where each value has come to live, and for how long.

use cranelift_entity::EntityRef;
use isa::{Gpu, Opcode};

use super::{Bundles, Committed};
use crate::ir::{File, Function, Inst, Liveness, Value};
use crate::record::{self, Allocation, Place};

#[inline(never)]
pub fn record(func: &Function, bundles: &Bundles, committed: &Committed, gpu: &Gpu) -> Allocation {
    let (liveness, bundles) = (Liveness::of(func), committed.bundles.as_ref().unwrap_or(bundles));
    let is_temporary = |value: Value| value.index() >= committed.first_temporary;
    let place = |inst: &Inst| Place {
        text: func.instruction_text(inst),
        ir3_line: inst.origin.ir3_line.map(u32::from),
        is_spill: (inst.is(Opcode::Stp) || inst.is(Opcode::Ldp))
            && inst.srcs.iter().all(|src| src.place.value().is_none_or(is_temporary))
            && inst.writes().all(is_temporary)
            && inst.reads().any(is_temporary),
    };
    let places = func.blocks.iter().flat_map(|(id, block)| {
        [Place { text: format!("{id}:"), ir3_line: None, is_spill: false }]
            .into_iter()
            .chain(block.insts.iter().map(place))
    });
    let values =
        func.values.iter().filter(|(_, info)| info.class.file == File::Fiber).filter_map(|(value, info)| {
            let spans = liveness.ranges[value].spans();
            Some(record::Value {
                name: func.place_text(crate::ir::Place::Value(value)),
                register: info.reg.filter(|_| !spans.is_empty())?.0.into(),
                count: info.len.into(),
                is_half: info.class.half,
                spans: spans
                    .iter()
                    .map(|span| [span.start, span.end].map(|point| point.step() as u32))
                    .collect(),
                bundle: bundles
                    .place(value)
                    .filter(|&(id, _)| bundles.run(id).len() > 1)
                    .map(|(id, _)| id.as_u32()),
                is_spilled: is_temporary(value),
            })
        });
    Allocation {
        places: places.collect(),
        values: values.collect(),
        footprint: committed.footprint.0,
        are_halves_merged: gpu.merged_regs,
    }
}
