//! Tells the user how a structure was laid out, where its text does not say.

use super::Prepared;
use crate::diagnostic::quote;
use crate::layout::Rules;
use crate::*;

const MEMBERS_SHOWN: usize = 64;

/// Reports what was assumed of a structure, as a declaration to correct. `placed` has its members' offsets.
pub fn note_members(
    types: &Types,
    structure: TypeId,
    placed: Option<(Rules, &[u32])>,
    origin: Origin,
    prepared: &mut Prepared,
) {
    let members = types.members(structure);
    if types.is_declared(structure)
        && (placed.is_none() || members.iter().all(|member| member.offset.is_some()))
    {
        return;
    }
    let declare = |index: u32| {
        let Member { name, ty, .. } = &members[index as usize];
        let layout = placed.map(|(_, offsets)| format!("layout(offset={}) ", offsets[index as usize]));
        format!("{}{} {name}; ", layout.unwrap_or_default(), types.name(*ty))
    };
    let list: String = types.member_order(structure).into_iter().take(MEMBERS_SHOWN).map(declare).collect();
    let (name, rules) = (types.name(structure), placed.map_or("this", |(rules, _)| rules.name()));
    let message = format!(
        "the layout of {} is not printed, so {rules} is assumed; to correct it, put this in the header and edit it:",
        quote(&name)
    );
    prepared.assume(origin, format!("{message} struct {name} {{ {list}}}"));
}
