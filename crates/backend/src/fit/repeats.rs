//! Computes a value twice where it is needed in two registers. A copy would take the same slot, and
//! would have to wait for the original as well.
//!
//! This is rematerialisation at the point of definition. Needs and ensures: SSA form.

use cranelift_entity::SecondaryMap;
use isa::{Category, Opcode};
use smallvec::SmallVec;

use crate::ir::{Block, File, Function, Inst, Place, Value, Values, new_value};

pub fn repeat_instead_of_copying(func: &mut Function) {
    for block in func.blocks.values_mut().filter(|block| !block.in_preamble) {
        let rivals = rivals(block);
        if !rivals.is_empty() {
            repeat(block, &mut func.values, &rivals);
        }
    }
}

/// The sources, by instruction and position, whose value already has a place beside other neighbours.
fn rivals(block: &Block) -> Vec<(usize, usize)> {
    let (mut rivals, mut placed) = (Vec::new(), SecondaryMap::<Value, Option<[Option<Place>; 2]>>::new());
    for (index, inst) in block.insts.iter().enumerate() {
        if !inst.is(Opcode::End) && inst.category() != Some(Category::Texture) || inst.is_tied() {
            continue;
        }
        for (position, src) in inst.srcs.iter().enumerate() {
            let Some(value) = src.place.scalar() else { continue };
            let before = src.joined.then(|| inst.srcs[position - 1].place);
            let after = inst.srcs.get(position + 1).filter(|next| next.joined).map(|next| next.place);
            let known = *placed[value].get_or_insert([before, after]);
            let differs = |known: Option<Place>, now: Option<Place>| {
                known.zip(now).is_some_and(|(known, now)| known != now)
            };
            if before == Some(src.place) || differs(known[0], before) || differs(known[1], after) {
                rivals.push((index, position));
            }
        }
    }
    rivals
}

fn repeat(block: &mut Block, values: &mut Values, rivals: &[(usize, usize)]) {
    let is_cheap = |inst: &Inst, values: &Values| {
        inst.opcode().is_some_and(Opcode::is_alu)
            && inst.address.is_none()
            && inst
                .reads()
                .chain(inst.writes())
                .all(|value| values[value].class.file == File::Fiber && values[value].len == 1)
    };
    let mut twins: SecondaryMap<Value, SmallVec<[Value; 2]>> = SecondaryMap::new();
    let mut can_repeat: SecondaryMap<Value, bool> = SecondaryMap::new();
    for inst in block.insts.iter().filter(|inst| is_cheap(inst, values)) {
        inst.result().into_iter().for_each(|value| can_repeat[value] = true);
    }
    for &(index, position) in rivals {
        let place = &mut block.insts[index].srcs[position].place;
        if let Some(value) = place.scalar().filter(|&value| can_repeat[value]) {
            let twin = new_value(values, values[value].class);
            twins[value].push(twin);
            *place = Place::Value(twin);
        }
    }
    for inst in std::mem::take(&mut block.insts) {
        for &twin in inst.result().iter().flat_map(|&value| &twins[value]) {
            block.insts.push(Inst { dsts: smallvec::smallvec![Place::Value(twin)], ..inst.clone() });
        }
        block.insts.push(inst);
    }
}
