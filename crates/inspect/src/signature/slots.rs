//! The names and types of a shader's input and output slots.

use std::collections::BTreeMap;

use isa::check::output_registers;
use isa::{Kind, Opcode};
use launch::Slot;
use nir::{Index, IntrinsicOp, IoFlags, Modes, Qualifiers, Role, Shader};
use workbench::Parts;
use workbench::liveness::touched;

use super::Meaning;
use super::clues::{Clues, ValueClues, stated_by};
use crate::WordType;

pub const LETTERS: [char; 4] = ['x', 'y', 'z', 'w'];
/// No array is taken to span more slots.
const MOST_SLOTS: u32 = 32;

#[derive(Clone, Default)]
struct Component {
    /// The variable's, and the path within that.
    variable: String,
    path: String,
    declared: Clues,
    /// By the accesses.
    stated: Clues,
    /// By how the value is made or used.
    proven: Clues,
}

#[derive(Clone, Default)]
pub struct SlotFacts {
    components: [Component; 4],
    pub is_interpolated: bool,
    /// Whether it is read for one vertex of several, and whether without naming one.
    pub is_read_by_vertex: bool,
    pub is_read_plainly: bool,
}

/// Either the inputs or the outputs.
#[derive(Default)]
pub struct Slots(pub BTreeMap<Slot, SlotFacts>);

impl Slots {
    pub fn of_nir(pasted: &Shader, lowered: &Shader, values: &ValueClues, mode: Modes) -> Slots {
        let mut slots = Slots::default();
        slots.note_accesses(lowered, values, mode);
        slots.note_variables(pasted, mode);
        slots
    }

    /// Machine code gives away no more than that an output was last written by float arithmetic.
    pub fn written_by(Parts { emulator, gpu, .. }: Parts) -> Slots {
        let (mut slots, program) = (Slots::default(), emulator.program());
        let touched = touched(program, gpu);
        for &output in &program.outputs {
            let components = &mut slots.0.entry(output.slot).or_default().components;
            for (component, register) in components.iter_mut().zip(output_registers(output)) {
                let writer = touched.iter().rposition(|touched| touched.writes.contains(&register));
                let gives_float = |opcode: Opcode| {
                    opcode == Opcode::BaryF
                        || opcode.kind() == Kind::Float && !opcode.name().starts_with("cmp")
                };
                if writer.is_some_and(|at| gives_float(program.code[at].opcode)) {
                    component.proven = Clues::FLOAT;
                }
            }
        }
        slots
    }

    /// The variables that lie in a slot.
    pub fn name(&self, slot: Slot) -> String {
        let components = self.0.get(&slot).into_iter().flat_map(|facts| &facts.components);
        let mut names =
            Vec::from_iter(components.map(|it| it.variable.as_str()).filter(|name| !name.is_empty()));
        names.dedup();
        names.join(", ")
    }

    pub fn meaning(&self, slot: Slot, component: usize) -> Meaning {
        let components = self.0.get(&slot).map(|facts| facts.components.clone()).unwrap_or_default();
        let clues = |it: &Component| {
            let said = it.declared.or(it.stated);
            // Mesa's linker calls every varying a float, whatever it packs into it.
            let is_doubtful = matches!(slot, Slot::Varying(_)) && !holds_floats(slot) && said == Clues::FLOAT;
            match it.proven.word_type() {
                _ if !is_doubtful => said.or(it.proven),
                _ if it.proven == Clues::BITS => Clues::FLOAT | Clues::INTEGER,
                WordType::Unknown | WordType::Halves => said,
                _ => it.proven,
            }
        };
        // A component of which nothing is known is taken to be like the rest of its vector.
        let fixed = if holds_floats(slot) { Clues::FLOAT } else { Clues::empty() };
        let own = &components[component];
        let ty = clues(own).or(fixed).or(components.iter().map(clues).collect()).word_type();
        Meaning { name: if own.variable.is_empty() { String::new() } else { own.path.clone() }, ty }
    }

    fn note_accesses(&mut self, shader: &Shader, values: &ValueClues, mode: Modes) {
        let func = shader.entry();
        for (value, access) in func.values().filter_map(|value| Some((value, func[value].as_intrinsic()?))) {
            if !access.op().has(Index::Io) || access.op().io_mode() != mode {
                continue;
            }
            let (io, data) = (access.io(), access.src(Role::Value).unwrap_or(value));
            let first = if io.flags.contains(IoFlags::DUALSRC) { Slot::DUAL_SRC_BLEND } else { io.location };
            let offset = access.src(Role::Offset).and_then(|offset| func.constant_u32(offset));
            let offsets = offset.map_or(0..io.slots.into(), |offset| offset..offset.saturating_add(1));
            for slot in offsets.filter_map(|offset| first.offset(offset)) {
                let facts = self.0.entry(slot).or_default();
                facts.is_interpolated |= access.op() == IntrinsicOp::LoadInterpolatedInput;
                facts.is_read_by_vertex |= access.src(Role::Vertex).is_some();
                facts.is_read_plainly |= access.src(Role::Vertex).is_none();
                let components = facts.components.iter_mut().skip(access.component() as usize);
                for (component, scalar) in components.zip(func.channels(data)) {
                    if data == value || access.write_mask() >> scalar.component & 1 != 0 {
                        component.stated |= stated_by(access);
                        component.proven |= values.get(scalar);
                    }
                }
            }
        }
    }

    /// Only slots that are accessed are named.
    fn note_variables(&mut self, shader: &Shader, mode: Modes) {
        let types = &shader.types;
        for (_, variable) in shader.variables_of(mode) {
            let Some(first) = variable.slot() else { continue };
            let of_vertex = types.elements(variable.ty).filter(|_| variable.is_per_vertex(shader.info.stage));
            let ty = of_vertex.map_or(variable.ty, |(element, _)| element);
            let (count, is_compact) = (types.slot_count(ty).max(1), variable.is(Qualifiers::COMPACT));
            let width = (types.scalar_count(ty) / count).min(4);
            let scalar = types.scalar(ty).filter(|scalar| scalar.bits <= 32);
            for (element, lane) in
                (0..count.min(MOST_SLOTS)).flat_map(|it| (0..width).map(move |lane| (it, lane)))
            {
                let place = u32::from(variable.component) + lane + element * if is_compact { 1 } else { 4 };
                let Some(facts) = first.offset(place / 4).and_then(|slot| self.0.get_mut(&slot)) else {
                    continue;
                };
                let component = &mut facts.components[place as usize % 4];
                component.declared |= scalar.map(Clues::stated).unwrap_or_default();
                variable.plain_name().clone_into(&mut component.variable);
                component.path = component.variable.clone();
                component.path.extend((count > 1).then(|| format!("[{element}]")));
                component.path.extend((width > 1).then(|| format!(".{}", LETTERS[lane as usize])));
            }
        }
    }
}

/// Whether the hardware or the API reads floats from it.
fn holds_floats(slot: Slot) -> bool {
    (Slot::POS..Slot::PRIMITIVE_ID).contains(&slot)
        || (Slot::PNTC..Slot::VIEW_INDEX).contains(&slot)
        || slot == Slot::DEPTH
}
