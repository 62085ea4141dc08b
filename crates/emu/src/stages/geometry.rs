//! The stages before the rasteriser. Each runs alone: we play the part of its neighbours, by laying out
//! its inputs in memory as the stage before would, and reading its outputs as the stage after would.

use isa::{Interface, Opcode};
use launch::driver_param::primitive;
use launch::linkage::{HeaderField, MAPPED_SLOTS, SLOT_BYTES, mapped_slots};
use launch::{Buffer, BufferId, Outputs, RegionKind, ResourceKind, ResourceName, RunResult, Slot, Stage};

use super::plain_sysval;
use crate::Fault;
use crate::machine::Machine;
use crate::wave::Wave;

/// The number of our primitive in its wave, and of our vertex in that; not 0, so that the strides count.
const PLACE: u32 = 1;
/// Bytes in workgroup memory, and words in the patch buffer. With one primitive any stride will do.
const PRIMITIVE_STRIDE: u32 = 64;
const MAX_PATCH_VERTICES: u32 = 32;
const MAX_EMITTED_VERTICES: u32 = 1024;
/// What a word of memory holds until it is written.
const UNWRITTEN: u32 = u32::from_ne_bytes([crate::wave::GARBAGE as u8; 4]);

fn patch_slots(count: u32) -> impl Iterator<Item = Slot> {
    (0..count.min(32)).filter_map(|n| Slot::PATCH0.offset(n))
}

/// The buffers between the control and the evaluation shader.
#[derive(Clone, Copy)]
struct PatchBuffers {
    vertices: BufferId,
    factors: BufferId,
}

pub(super) fn run(machine: &mut Machine<'_>) -> Result<RunResult, Fault> {
    let emulator = machine.emulator;
    let (stage, linkage) = (emulator.interface.driver.stage, &emulator.interface.linkage);
    machine.clear_local_memory(None);
    let buffers = prepare_inputs(machine);
    machine.start()?;
    let mut result = RunResult::default();
    match stage {
        Stage::TessCtrl => {
            // One fiber too many, as on the chip, where the patch may have more inputs than outputs.
            let count = linkage.output_vertices.min(MAX_PATCH_VERTICES);
            let primitive = if emulator.gpu.has_tess_in_workgroup_memory {
                HeaderField::WORKGROUP_PRIMITIVE
            } else {
                HeaderField::PRIMITIVE
            };
            run_wave(machine, (count + 1).min(MAX_PATCH_VERTICES), |lane| {
                primitive.holding(PLACE) | HeaderField::INVOCATION.holding(lane)
            })?;
            read_patch(machine, buffers, count, &mut result);
        }
        Stage::Geometry => {
            let (count, size) = (linkage.output_vertices.min(MAX_EMITTED_VERTICES), emulator.wave_size());
            let invocation = machine.inputs.sysvals.get("invocation_id", 0);
            for first in (0..count).step_by(size) {
                let wave = run_wave(machine, (count - first).min(size as u32), |lane| {
                    HeaderField::PRIMITIVE.holding(PLACE)
                        | HeaderField::INVOCATION.holding(invocation)
                        | HeaderField::EMITTED_VERTEX.holding(first + lane)
                })?;
                let emitted = (0..wave.width()).filter(|lane| wave.fibers.helpers >> lane & 1 == 0);
                result.vertices.extend(emitted.map(|lane| wave.outputs_of(lane)));
            }
        }
        _ => {
            let header = HeaderField::PRIMITIVE.holding(PLACE) | HeaderField::VERTEX.holding(PLACE);
            let wave = run_wave(machine, 1, |_| header)?;
            let is_chained = emulator.program.code.iter().any(|instr| instr.opcode == Opcode::ChSh);
            result.outputs = if is_chained { read_handed_on(machine) } else { wave.outputs_of(0) };
        }
    }
    Ok(result)
}

fn run_wave(machine: &mut Machine<'_>, width: u32, header: impl Fn(u32) -> u32) -> Result<Wave, Fault> {
    let inputs = machine.inputs;
    let mut wave = machine.launch_wave(width as usize, 0, |slot, component, lane| match slot {
        Slot::Attribute(_) => inputs.attribute(slot)[component],
        Slot::SV_GS_HEADER | Slot::SV_TCS_HEADER => header(lane as u32),
        Slot::SV_REL_PATCH_ID => PLACE,
        _ => plain_sysval(inputs, slot, component),
    })?;
    machine.run_together(std::slice::from_mut(&mut wave))?;
    Ok(wave)
}

/// Lays out the input vertices, each with every slot, and fills the tables that lead to them.
fn prepare_inputs(machine: &mut Machine<'_>) -> PatchBuffers {
    let Interface { driver, linkage, .. } = &machine.emulator.interface;
    let inputs = machine.inputs;
    let stage = driver.stage;
    let patch_size = inputs.sysvals.get("patch_vertices_in", 0).min(MAX_PATCH_VERTICES);
    let vertices =
        if stage == Stage::Geometry { linkage.input_vertices.min(MAX_PATCH_VERTICES) } else { patch_size };
    let mut map: Vec<u32> = (0..MAPPED_SLOTS).map(|index| index * SLOT_BYTES).collect();
    let mut patch = vec![UNWRITTEN; (PLACE * PRIMITIVE_STRIDE) as usize];
    let mut factors = vec![UNWRITTEN; (linkage.domain.factor_words() * PLACE) as usize];
    match stage {
        Stage::TessCtrl | Stage::Geometry => {
            let words = (0..vertices as usize)
                .flat_map(|vertex| mapped_slots().flat_map(move |slot| inputs.vertex_input(vertex, slot)));
            let places = machine.local.iter_mut().skip((PLACE * PRIMITIVE_STRIDE) as usize);
            places.zip(words.flat_map(u32::to_le_bytes)).for_each(|(place, byte)| *place = byte);
            patch.resize(patch.len() + (4 * (32 + MAPPED_SLOTS * MAX_PATCH_VERTICES)) as usize, UNWRITTEN);
            factors.extend_from_within(..);
        }
        Stage::TessEval => {
            patch.extend(patch_slots(32).flat_map(|slot| inputs.varying(slot).value.0));
            map = (0..MAPPED_SLOTS).map(|index| 4 * (32 + index * vertices)).collect();
            patch.extend(mapped_slots().flat_map(|slot| {
                (0..vertices as usize).flat_map(move |vertex| inputs.vertex_input(vertex, slot))
            }));
            factors.push(inputs.sysvals.get("primitive_id", 0));
            for (slot, count) in [
                (Slot::TESS_LEVEL_OUTER, linkage.domain.outer_levels()),
                (Slot::TESS_LEVEL_INNER, linkage.domain.inner_levels()),
            ] {
                factors.extend(inputs.varying(slot).value.0.into_iter().take(count as usize));
            }
        }
        _ => {}
    }
    let [vertex_buffer, factor_buffer] =
        [(u32::MAX, patch), (u32::MAX - 1, factors)].map(|(index, words)| {
            machine.memory.bind(Buffer::new(ResourceKind::Ssbo, ResourceName::slot(index), words))
        });

    let mut params = vec![0; primitive::COUNT as usize];
    for (word, value) in [
        (primitive::PRIMITIVE_STRIDE, PRIMITIVE_STRIDE),
        (primitive::VERTEX_STRIDE, MAPPED_SLOTS * SLOT_BYTES),
        (primitive::PATCH_STRIDE, PRIMITIVE_STRIDE),
        (primitive::INPUT_VERTICES, vertices),
        (primitive::PATCH_BUFFER, machine.memory.address_of(vertex_buffer) as u32),
        (primitive::FACTOR_BUFFER, machine.memory.address_of(factor_buffer) as u32),
    ] {
        params[word as usize] = value;
    }
    map.resize(map.len().next_multiple_of(4), 0);
    if let Some(ubos) = linkage.table_ubos {
        for (ubo, words) in [(ubos.params, params), (ubos.map, map)] {
            machine.memory.bind(Buffer::new(ResourceKind::Ubo, ResourceName::slot(ubo), words));
        }
    } else {
        driver.fill_region(&mut machine.consts, RegionKind::PrimitiveParam, params);
        driver.fill_region(&mut machine.consts, RegionKind::PrimitiveMap, map);
    }
    PatchBuffers { vertices: vertex_buffer, factors: factor_buffer }
}

/// The first `count` components of a slot that starts at word `first`.
fn slot_at(words: &[u32], first: u32, count: u32) -> [Option<u32>; 4] {
    [0, 1, 2, 3]
        .map(|i| words.get((first + i) as usize).copied().filter(|&word| i < count && word != UNWRITTEN))
}

/// What a vertex or evaluation shader has stored for the stage that continues its wave.
fn read_handed_on(machine: &Machine<'_>) -> Outputs {
    let slots = &machine.emulator.interface.linkage.outputs;
    let words: Vec<u32> =
        machine.local.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect();
    let first = PLACE * (PRIMITIVE_STRIDE + SLOT_BYTES * slots.len() as u32) / 4;
    (0..).zip(slots).map(|(index, &slot)| (slot, slot_at(&words, first + 4 * index, 4))).collect()
}

/// What a control shader has stored: the slots of the patch, then each slot for all vertices in turn.
fn read_patch(machine: &Machine<'_>, buffers: PatchBuffers, vertices: u32, result: &mut RunResult) {
    let linkage = &machine.emulator.interface.linkage;
    let (words, first) = (machine.memory.words(buffers.vertices), PLACE * PRIMITIVE_STRIDE);
    result.outputs.extend(
        (0..)
            .zip(patch_slots(linkage.patch_outputs))
            .map(|(index, slot)| (slot, slot_at(words, first + 4 * index, 4))),
    );
    let vertex = |vertex: u32| {
        let place = |index: u32| first + 4 * (linkage.patch_outputs + index * vertices + vertex);
        (0..).zip(&linkage.outputs).map(|(index, &slot)| (slot, slot_at(words, place(index), 4))).collect()
    };
    result.vertices = (0..vertices).map(vertex).collect();

    let factors = machine.memory.words(buffers.factors);
    let domain = linkage.domain;
    let outer = domain.factor_words() * PLACE + 1;
    let inner = outer + domain.outer_levels();
    result.outputs.insert(Slot::TESS_LEVEL_OUTER, slot_at(factors, outer, domain.outer_levels()));
    result.outputs.insert(Slot::TESS_LEVEL_INNER, slot_at(factors, inner, domain.inner_levels()));
    result.outputs.retain(|_, words| words.iter().any(Option::is_some));
}
