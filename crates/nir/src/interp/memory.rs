//! Loads, stores and atomics on memory that is addressed in bytes, and the const file.

use launch::{BufferId, ResourceKind, ResourceName};

use super::{Invocation, Lane, Machine, Vector};
use crate::frontend::descriptors::{buffer_kind, stride};
use crate::*;

#[derive(Clone, Copy)]
pub enum Space {
    Buffer(BufferId),
    Shared,
    Scratch,
    PushConstants,
    ConstantData,
    ConstFile,
}

/// A handle holds its descriptor set above its index. This bit tells it from a plain slot's number.
fn handle(set: u32, index: u64) -> u64 {
    1 << 31 | u64::from(set & 0x7f) << 24 | index & 0xff_ffff
}

/// Stands for a binding that the front end found unused, and gave no place.
pub const NO_HANDLE: u64 = u32::MAX as u64;

pub fn resource_name(handle: u64) -> ResourceName {
    let raw = handle as u32;
    if raw >> 31 == 0 {
        ResourceName::slot(raw)
    } else {
        ResourceName::bindless(raw >> 24 & 0x7f, raw & 0xff_ffff)
    }
}

/// What an atomic leaves in memory that held `old`.
pub fn atomic_result(op: AtomicOp, old: u64, compare: u64, data: u64, bits: u8) -> u64 {
    match (op, op.alu_op()) {
        (_, Some(combine)) => combine.evaluate_binary(old, data, bits),
        (AtomicOp::Cmpxchg, _) if old != compare => old,
        (AtomicOp::Fcmpxchg, _) if number::to_float(old, bits) != number::to_float(compare, bits) => old,
        _ => data,
    }
}

impl Machine<'_> {
    fn buffer(&mut self, at: Invocation, kind: ResourceKind) -> BufferId {
        self.memory.buffer(kind, resource_name(self.source(at, Role::Buffer)))
    }

    fn global(&mut self, at: Invocation, offset: u64) -> Option<(Space, u64)> {
        let [low, high, ..] = self.vector(at.intrinsic.src(Role::Address)?, at.lane);
        let (buffer, address) = self.memory.at_address((low | high << 32).wrapping_add(offset));
        Some((Space::Buffer(buffer), address))
    }

    /// The space and the byte that an access starts at.
    fn locate(&mut self, at: Invocation) -> Option<(Space, u64)> {
        use IntrinsicOp::*;
        let intrinsic = at.intrinsic;
        let offset = u64::from((self.source(at, Role::Offset) as u32).wrapping_add_signed(intrinsic.base()));
        Some(match intrinsic.op() {
            LoadUbo => {
                // A compiler may keep only this range at hand.
                let (first, size) = (u64::from(intrinsic.range_base()), u64::from(intrinsic.range()));
                if size != 0 && !(first..first + size).contains(&offset) {
                    let message =
                        format_args!("a load at byte {offset} of a UBO is outside the range that it states");
                    self.memory.warn("range", message);
                }
                (Space::Buffer(self.buffer(at, ResourceKind::Ubo)), offset)
            }
            LoadUniform => {
                (Space::Buffer(self.memory.buffer(ResourceKind::Ubo, ResourceName::slot(0))), offset * 4)
            }
            LoadUboVec4 => {
                let component = u64::from(intrinsic.component()) * u64::from(at.def.bit_size / 8);
                (Space::Buffer(self.buffer(at, ResourceKind::Ubo)), offset * 16 + component)
            }
            LoadSsbo | StoreSsbo | SsboAtomic | SsboAtomicSwap => {
                (Space::Buffer(self.buffer(at, ResourceKind::Ssbo)), offset << intrinsic.offset_shift())
            }
            LoadSsboIr3 | StoreSsboIr3 | SsboAtomicIr3 | SsboAtomicSwapIr3 => {
                let element = (self.source(at, Role::Element) as u32).wrapping_add_signed(intrinsic.base());
                let bits =
                    intrinsic.src(Role::Value).map_or(at.def.bit_size, |value| self.func.bit_size(value));
                // A 64-bit atomic counts in 16 bits.
                let unit = if bits == 64 && intrinsic.op().is(Family::ATOMIC) { 2 } else { bits.min(32) / 8 };
                (Space::Buffer(self.buffer(at, ResourceKind::Ssbo)), u64::from(element) * u64::from(unit))
            }
            LoadShared | StoreShared | SharedAtomic | SharedAtomicSwap => (Space::Shared, offset),
            LoadScratch | StoreScratch => (Space::Scratch, offset),
            LoadPushConstant => (Space::PushConstants, offset),
            LoadConstant => (Space::ConstantData, offset),
            LoadConstIr3 | StoreConstIr3 => (Space::ConstFile, offset * 4),
            ShaderClock => {
                let (buffer, address) = self.memory.at_address(launch::CLOCK_ADDRESS);
                (Space::Buffer(buffer), address)
            }
            LoadGlobalIr3 | StoreGlobalIr3 => return self.global(at, offset * 4),
            LoadGlobal | LoadGlobalConstant | StoreGlobal | GlobalAtomic | GlobalAtomicSwap
            | GlobalAtomicIr3 | GlobalAtomicSwapIr3 => return self.global(at, offset),
            _ => return None,
        })
    }

    pub(super) fn memory_access(&mut self, at: Invocation) -> Option<Vector> {
        let Some((space, address)) = self.locate(at) else { return self.descriptor_operation(at) };
        let has_effect = !self.is_helper[at.lane] || matches!(space, Space::Scratch | Space::ConstFile);
        // Each number in the const file has a word to itself.
        let stride = |bits: u8| {
            u64::from(if bits == 1 || matches!(space, Space::ConstFile) { bits.max(32) } else { bits } / 8)
        };
        if let Some(value) = at.intrinsic.src(Role::Value) {
            let stored = self.func[value].def;
            for i in at.written(stored).filter(|_| has_effect) {
                let raw = self.get(value.channel(i as u8), at.lane);
                self.store(
                    space,
                    at.lane,
                    address + i as u64 * stride(stored.bit_size),
                    stride(stored.bit_size),
                    raw,
                );
            }
            return Some(Vector::default());
        }
        let bytes = stride(at.def.bit_size);
        let loaded = at.result(|i| self.load(space, at.lane, address + i as u64 * bytes, bytes));
        if at.intrinsic.op().has(Index::AtomicOp) && has_effect {
            let (compare, data) = (self.source(at, Role::Compare), self.source(at, Role::Data));
            self.store(
                space,
                at.lane,
                address,
                bytes,
                atomic_result(at.intrinsic.atomic_op(), loaded[0], compare, data, at.def.bit_size),
            );
        }
        Some(loaded)
    }

    /// Vulkan's way to a buffer: a vector with its handle, and an offset in the last component.
    fn buffer_pointer(&self, at: Invocation) -> Option<Vector> {
        let intrinsic = at.intrinsic;
        let handle = match intrinsic.op() {
            IntrinsicOp::LoadVulkanDescriptor => return Some(self.vector(intrinsic.srcs[0], at.lane)),
            IntrinsicOp::VulkanResourceIndex => {
                let wanted =
                    (Some(buffer_kind(intrinsic).0), Some(intrinsic.desc_set()), intrinsic.binding());
                let element = self.source(at, Role::Element) as u32;
                let name =
                    self.placement.bindings.find(|key| (key.kind, key.set, key.binding) == wanted, element);
                name.map_or(NO_HANDLE, |name| handle(intrinsic.desc_set(), name.index.into()))
            }
            IntrinsicOp::VulkanResourceReindex => {
                let step = self.source(at, Role::Step) * u64::from(stride(Some(buffer_kind(intrinsic).0)));
                self.source(at, Role::Resource).wrapping_add(step)
            }
            _ => return None,
        };
        Some(at.result(|i| if i > 0 && i + 1 == usize::from(at.def.components) { 0 } else { handle }))
    }

    fn descriptor_operation(&mut self, at: Invocation) -> Option<Vector> {
        use IntrinsicOp::*;
        let intrinsic = at.intrinsic;
        if let Some(pointer) = self.buffer_pointer(at) {
            return Some(pointer);
        }
        let (base, range) = (intrinsic.base() as u32 as usize, intrinsic.range() as usize);
        let mut size = |kind| {
            let buffer = self.buffer(at, kind);
            u64::from(self.memory.size_in_bytes(buffer) >> intrinsic.offset_shift())
        };
        let result = match intrinsic.op() {
            GetSsboSize => size(ResourceKind::Ssbo),
            GetUboSize => size(ResourceKind::Ubo),
            BindlessResourceIr3 => handle(intrinsic.desc_set(), self.source(at, Role::Index)),
            CopyUboToUniformIr3 => {
                let (buffer, first) =
                    (self.buffer(at, ResourceKind::Ubo), self.source(at, Role::Offset) as usize);
                copy_words(
                    &mut self.consts,
                    base,
                    range.saturating_mul(4),
                    self.memory.words(buffer),
                    first.saturating_mul(4),
                )
            }
            CopyPushConstToUniformIr3 => {
                let destination = self.source(at, Role::Offset) as usize;
                copy_words(&mut self.consts, destination, range, &self.inputs.push_constants, base)
            }
            _ => return None,
        };
        Some(at.result(|_| result))
    }

    fn bytes(&mut self, space: Space, lane: Lane, address: u64, count: u64) -> Option<&mut [u8]> {
        let (all, name) = match space {
            Space::Shared => (&mut self.shared[..], "shared memory"),
            _ => (self.private.scratch(lane), "scratch memory"),
        };
        let size = all.len();
        if address + count > size as u64 {
            self.memory
                .warn(name, format_args!("an access at byte {address} of {name} is beyond its {size} bytes"));
            return None;
        }
        Some(&mut all[address as usize..][..count as usize])
    }

    pub(super) fn load(&mut self, space: Space, lane: Lane, address: u64, bytes: u64) -> u64 {
        if bytes == 8 {
            return self.load(space, lane, address, 4) | self.load(space, lane, address + 4, 4) << 32;
        }
        self.note_access(space, lane, address, false);
        let index = usize::try_from(address / 4).unwrap_or(usize::MAX);
        let (word, name) = match space {
            Space::Buffer(buffer) => return self.memory.load(buffer, address, bytes as u32).into(),
            Space::Shared | Space::Scratch => {
                let bytes = self.bytes(space, lane, address, bytes).unwrap_or_default();
                return bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
            }
            Space::PushConstants => (self.inputs.push_constants.get(index).copied(), "push constants"),
            Space::ConstantData => (self.driver.constant_data.get(index).copied(), "constant data"),
            Space::ConstFile => (self.consts.get(index).copied().flatten(), "const file"),
        };
        if word.is_none() {
            self.memory
                .warn(name, format_args!("nothing gives word {index} of the {name}, so it reads as 0"));
        }
        u64::from(word.unwrap_or(0) >> (address % 4 * 8))
    }

    pub(super) fn store(&mut self, space: Space, lane: Lane, address: u64, bytes: u64, mut raw: u64) {
        if bytes < 8
            && matches!(space, Space::Shared | Space::Buffer(_))
            && let Some(races) = self.races.take()
        {
            let changes = self.load(space, lane, address, bytes) != raw & number::mask(8 * bytes as u8);
            self.races = Some(races);
            if changes && self.note_access(space, lane, address, true) {
                raw = !raw;
            }
        }
        match space {
            _ if bytes == 8 => {
                self.store(space, lane, address, 4, raw);
                self.store(space, lane, address + 4, 4, raw >> 32);
            }
            Space::Buffer(buffer) => self.memory.store(buffer, address, bytes as u32, raw as u32),
            Space::ConstFile => _ = copy_words(&mut self.consts, (address / 4) as usize, 1, &[raw as u32], 0),
            _ => {
                let place = self.bytes(space, lane, address, bytes).unwrap_or_default();
                place.copy_from_slice(&raw.to_le_bytes()[..place.len()]);
            }
        }
    }
}

/// Fills `count` consts from `destination` on. Words past the end of `source` are 0, and so is the result.
fn copy_words(
    consts: &mut [Option<u32>],
    destination: usize,
    count: usize,
    source: &[u32],
    first: usize,
) -> u64 {
    let words = source.iter().copied().skip(first).chain(std::iter::repeat(0));
    consts.iter_mut().skip(destination).take(count).zip(words).for_each(|(place, word)| *place = Some(word));
    0
}
