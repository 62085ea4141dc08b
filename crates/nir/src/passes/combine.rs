//! Combines neighbouring loads, and neighbouring stores, into vector accesses.

use cranelift_entity::SecondaryMap;

use super::Bounds;
use super::places::{Memory, Place, Touch, Transfer};
use crate::*;

const WORD_BYTES: u32 = 4;
/// What one instruction can move.
const MOST_BYTES: u32 = 16;
/// How many groups are open at once. It bounds the work, and how far an access moves.
const WINDOW: usize = 8;

/// Accesses that become one.
struct Group {
    place: Place,
    /// In program order.
    members: Vec<(Value, Transfer)>,
}

/// Makes one access of the loads, or of the stores, that a block makes within 16 bytes of an SSBO or shared memory.
///
/// Memory access coalescing, after Davidson and Jinturkar (1994): loads move up to the first, and stores down to the
/// last, if nothing between them may touch the same place. It needs equal values to be merged, and leaves copies.
pub fn combine_accesses(shader: &mut Shader) -> bool {
    let bounds = Bounds::of(shader);
    let func = shader.entry_mut();
    let mut groups = Vec::new();
    func.block_order().into_iter().for_each(|block| gather(func, &bounds, block, &mut groups));
    groups.retain(|group| group.members.len() > 1);
    let mut group_of = SecondaryMap::<Value, Option<u32>>::new();
    for (index, group) in (0..).zip(&groups) {
        group.members.iter().for_each(|member| group_of[member.0] = Some(index));
    }
    !groups.is_empty()
        && func.rewrite(|b, value| {
            group_of[value].map_or(Rewrite::Keep, |index| groups[index as usize].emit(b, value))
        })
}

fn gather(func: &Function, bounds: &Bounds, block: BlockId, groups: &mut Vec<Group>) {
    let mut open: Vec<usize> = Vec::new();
    for &value in &func[block].insts {
        let access = match Touch::of(func, bounds, value) {
            Touch::Nothing => continue,
            Touch::Plain(access) => access,
            Touch::Fence => {
                open.retain(|&index| groups[index].is_read_only(func));
                continue;
            }
        };
        let Some(intrinsic) = func[value].as_intrinsic() else { continue };
        let can_join = matches!(access.place.memory, Memory::Buffer(_) | Memory::Shared)
            && access.unit == WORD_BYTES
            && (intrinsic.align_mul() | intrinsic.align_offset() | access.place.start) % WORD_BYTES == 0;
        let joined = open.iter().filter(|_| can_join).find_map(|&index| {
            let first = func[groups[index].members[0].0].as_intrinsic()?;
            let is_alike = (first.op(), first.access()) == (intrinsic.op(), intrinsic.access());
            Some((index, groups[index].widened(&access).filter(|_| is_alike)?))
        });
        open.retain(|&index| {
            joined.as_ref().is_some_and(|joined| joined.0 == index)
                || intrinsic.can_reorder()
                || groups[index].may_pass(func, &access)
        });
        if let Some((index, place)) = joined {
            groups[index].place = place;
            groups[index].members.push((value, access));
        } else if can_join {
            open.drain(..open.len().saturating_sub(WINDOW));
            open.push(groups.len());
            groups.push(Group { place: access.place.clone(), members: vec![(value, access)] });
        }
    }
}

impl Group {
    fn stores(&self) -> bool {
        self.members[0].1.is_store
    }

    fn is_read_only(&self, func: &Function) -> bool {
        func[self.members[0].0].as_intrinsic().is_some_and(Intrinsic::can_reorder)
    }

    /// Whether it can gain members beyond `access`. Where the loads still to come will go is not known yet.
    fn may_pass(&self, func: &Function, access: &Transfer) -> bool {
        if self.stores() {
            return !self.place.may_overlap(&access.place);
        }
        !access.is_store || self.is_read_only(func) || !self.place.memory.may_be(access.place.memory)
    }

    /// Its place, stretched over that of `access`. A vector that starts out of range is so as a whole, so it must
    /// not wrap; and the vectors that two invocations store must not overlap in part, as their order is open.
    fn widened(&self, access: &Transfer) -> Option<Place> {
        let distance = self.place.distance(&access.place)?;
        let (low, high) =
            (distance.min(0), (distance + i64::from(access.place.size)).max(self.place.size.into()));
        let mut place = self.place.clone();
        place.start = place.start.wrapping_add(low as u32);
        place.size = u32::try_from(high - low).ok().filter(|&size| size <= MOST_BYTES)?;
        let collides = self.stores() && (1..place.size.into()).contains(&place.stride());
        (!place.may_wrap() && !collides).then_some(place)
    }

    /// The component of the whole at which a member starts.
    fn first_component(&self, member: &Transfer) -> u8 {
        (member.place.start.wrapping_sub(self.place.start) / WORD_BYTES) as u8
    }

    /// Builds the whole access at the first load or the last store. Loads keep their ids, as stores may name them.
    fn emit(&self, b: &mut Builder, value: Value) -> Rewrite {
        let (leader, led) = &self.members[if self.stores() { self.members.len() - 1 } else { 0 }];
        let Some(mut whole) = b[value].as_intrinsic().filter(|_| value == *leader).cloned() else {
            return if self.stores() { Rewrite::Remove } else { Rewrite::Keep };
        };
        self.members.iter().for_each(|member| b.absorb(member.0));
        let (back, last) = (u32::from(self.first_component(led)) * WORD_BYTES, whole.srcs.len() - 1);
        whole.srcs[last] = b.iadd_imm(whole.srcs[last], -i64::from(back));
        whole.set_align_offset(
            whole.align_offset().wrapping_sub(back).checked_rem(whole.align_mul()).unwrap_or(0),
        );
        let count = (self.place.size / WORD_BYTES) as u8;
        if !self.stores() {
            let loaded = b.intrinsic(whole, Def::new(count, 32));
            for (load, member) in &self.members {
                let (first, mut copy) = (self.first_component(member), Alu::new(AluOp::Mov, &[loaded]));
                copy.srcs[0].swizzle = (first..first + b.components(*load)).collect();
                b[*load].kind = InstKind::Alu(copy);
            }
            return Rewrite::Changed;
        }
        let (mut words, mut mask) = ([b.undef(Def::WORD).channel(0); 4], 0);
        for (_, member) in &self.members {
            let first = self.first_component(member);
            for word in b.channels(member.data).filter(|word| member.mask >> word.component & 1 != 0) {
                words[usize::from(first + word.component)] = word;
            }
            mask |= member.mask << first;
        }
        whole.srcs[0] = b.vec(&words[..count.into()]);
        b.effect(whole.with_write_mask(mask));
        Rewrite::Remove
    }
}
