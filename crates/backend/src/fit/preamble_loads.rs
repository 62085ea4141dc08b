//! Immediates for a GPU whose driver uploads none: they go at the end of the constant data, and the
//! preamble copies them to the const file with one instruction.

use isa::{Fields, Opcode, Type};
use launch::{RegionKind, ResourceName, UboRange};

use super::Immediates;
use crate::ir::{Class, Effect, Function, Inst, Memory, Origin, Place, Src, new_value};
use crate::resources::Resources;
use crate::target::Target;

/// The first block that only the elected fiber runs.
pub fn body(func: &Function) -> Option<crate::ir::BlockId> {
    let mut preamble = func.blocks.values().take_while(|block| block.in_preamble);
    preamble
        .find(|block| block.insts.last().is_some_and(|exit| exit.is(Opcode::GetOne)))
        .map(|election| election.succs[1])
}

/// Whether the preamble does anything but end.
pub fn has_work(func: &Function) -> bool {
    let preamble = func.blocks.values().skip(1).take_while(|block| block.in_preamble);
    preamble.flat_map(|block| &block.insts).any(|inst| inst.category() != Some(isa::Category::Flow))
}

pub fn load_immediates(
    func: &mut Function,
    immediates: &Immediates,
    resources: &mut Resources,
    target: &Target,
) {
    let Some(block) = body(func).filter(|_| !immediates.words().is_empty()) else { return };
    let unit = target.gpu.const_upload_unit;
    let vec4s = (immediates.words().len() as u32).div_ceil(4).next_multiple_of(unit);
    let (ubo, data) = (resources.constant_data_ubo(), &mut resources.constant_data);
    let start = data.len().next_multiple_of(4 * unit as usize);
    data.resize(start, 0);
    data.extend(immediates.words());
    data.resize(start + 4 * vec4s as usize, 0);

    let (first, layout) = (immediates.first_vec4(), &mut resources.layout);
    layout.ubo_ranges.push(UboRange {
        ubo: ResourceName::slot(ubo),
        offset_vec4: first,
        start: 4 * start as u32,
        end: 4 * data.len() as u32,
    });
    if layout.region(RegionKind::UboRanges).is_none() {
        layout.allocate(RegionKind::UboRanges, vec4s, unit);
    }

    let origin = Origin::default();
    let (a1, from) = (new_value(&mut func.values, Class::A1), new_value(&mut func.values, Class::FULL));
    let from_vec4 = Src::word(start as u32 / 4);
    let mut insts = vec![
        Inst::machine(Opcode::Mov, Fields::convert(Type::U16, Type::U16), origin)
            .writing(Place::Value(a1))
            .reading(Src::imm(4 * first, true)),
    ];
    let is_near = start / 4 < 256;
    insts.extend((!is_near).then(|| Inst::copy(Place::Value(from), from_vec4, origin)));
    let copy = Inst::machine(Opcode::LdcK, Fields { count: vec4s as u16, ..Fields::default() }, origin)
        .reading(Src::word(ubo));
    let copy = copy
        .reading(if is_near { from_vec4 } else { Src::value(from, false) })
        .with_effect(Effect::writes(Memory::CONSTS));
    insts.push(Inst { address: Some(a1), ..copy });
    func.blocks[block].insts.splice(0..0, insts);
}

/// Makes the entry jump straight past a preamble that has nothing to do.
pub fn drop_if_idle(func: &mut Function) {
    let main = func.blocks.iter().find(|(_, block)| !block.in_preamble).map(|(id, _)| id);
    let Some((entry, main)) =
        func.blocks.keys().next().zip(main).filter(|(entry, main)| entry != main && !has_work(func))
    else {
        return;
    };
    for (id, block) in func.blocks.iter_mut().take_while(|(id, _)| *id != main) {
        block.insts.retain(|inst| id == entry && !inst.is(Opcode::Shps));
        block.insts.push(Inst::machine(Opcode::Jump, Fields::default(), Origin::default()));
        (block.succs, block.divergent) = (smallvec::smallvec![main], false);
        block.preds.clear();
    }
    func.blocks[main].preds = smallvec::smallvec![entry];
}
