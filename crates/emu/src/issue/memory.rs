//! cat6: loads, stores and atomics. They reach memory at once, fiber by fiber.

use isa::{AtomicOp, Opcode, Options, Reg, Storage, Type};
use launch::{BufferId, ResourceKind, ResourceName, TextureId};

use super::texture::narrow_texel;
use super::{Done, Issue};
use crate::alu::f16_to_f32;
use crate::wave::{GARBAGE, Row, lanes_of};

/// The bytes per texel, row and layer that the driver reports for every image before a6xx.
pub(crate) const IMAGE_PITCHES: [u32; 3] = [16, 1 << 14, 1 << 22];
/// The most private memory of a fiber, which is what it gets if its shader does not say.
pub(crate) const MAX_PRIVATE_BYTES: u32 = 1 << 16;

/// Where one fiber's access goes; offsets are in bytes.
#[derive(Clone, Copy)]
enum Address {
    Local(u32),
    Private(u32),
    Buffer(BufferId, u64),
    /// An SSBO seen as an image of single bytes.
    Byte(BufferId, u64),
    Texel(TextureId, [i32; 3]),
    Nowhere,
}

impl Issue<'_, '_> {
    pub(super) fn memory(&mut self) -> Done {
        use Opcode::*;
        let (opcode, fields) = (self.instr.opcode, &self.instr.fields);
        match opcode {
            Stc | Stsc | LdcK | LdgK => self.load_consts(),
            Shfl => self.shuffle(),
            GetFiberId => self.write_each(|_, lane| [lane as u32; 4]),
            Ldc | ResInfoB if self.instr.dsts.iter().all(|dst| dst.reg() == Some(Reg::NONE)) => {}
            ResInfo | ResInfoB => self.resource_size(),
            _ if fields.count > 4 => return Err(self.undefined()),
            Ldlv => self.write_each(|issue, _| {
                [0, 1, 2, 3].map(|i| issue.machine.varying((fields.offset + i) as u32, None))
            }),
            _ if opcode.is_atomic() => self.atomic()?,
            _ if opcode.is_store() => {
                let addresses = self.addresses()?;
                let is_texel = |address: &Address| matches!(address, Address::Texel(..));
                let data = if self.instr.may_access_byte(self.gpu) && !addresses.iter().any(is_texel) {
                    vec![self.source(self.position_of("data").unwrap_or(0), 0)]
                } else {
                    self.named_vector("data")
                };
                let fibers = if opcode == Stp { self.lanes } else { self.lanes & !self.wave.fibers.helpers };
                for lane in lanes_of(fibers) {
                    let words: [u32; 4] = std::array::from_fn(|i| data.get(i).map_or(0, |row| row[lane]));
                    self.store(addresses[lane], lane, &words[..data.len().min(4)]);
                }
            }
            _ => {
                let addresses = self.addresses()?;
                self.write_each(|issue, lane| issue.load(addresses[lane], lane, fields.count.into()));
            }
        }
        Ok(())
    }

    /// The number of the source that the opcode's row calls `name`.
    fn position_of(&self, name: &str) -> Option<usize> {
        self.instr.opcode.info().srcs.iter().position(|known| *known == name)
    }

    fn named_vector(&mut self, name: &str) -> Vec<Row> {
        self.position_of(name).map(|source| self.vector(source)).unwrap_or_default()
    }

    /// The first word of that source.
    fn named_source(&mut self, name: &str) -> Row {
        self.named_vector(name).into_iter().next().unwrap_or_else(|| self.garbage(false))
    }

    pub(super) fn descriptors(&mut self) -> Vec<ResourceName> {
        let mut indices = self.source(0, 0);
        self.make_uniform(&mut indices);
        indices
            .into_iter()
            .map(|index| ResourceName { set: self.instr.fields.base.map(u32::from), index })
            .collect()
    }

    pub(super) fn pointers(&mut self) -> Vec<u64> {
        let words = self.vector(0);
        let pointer = |lane: usize| words.iter().rev().fold(0, |high, row| high << 32 | u64::from(row[lane]));
        (0..self.wave.width()).map(pointer).collect()
    }

    fn element_bytes(&self) -> u32 {
        self.instr.fields.ty.bits().min(32) / 8
    }

    fn each_lane(&mut self, mut address: impl FnMut(&mut Self, usize) -> Address) -> Vec<Address> {
        let mut addresses = vec![Address::Nowhere; self.wave.width()];
        lanes_of(self.lanes).for_each(|lane| addresses[lane] = address(self, lane));
        addresses
    }

    fn addresses(&mut self) -> Result<Vec<Address>, crate::Cause> {
        use Opcode::*;
        let (opcode, offset) = (self.instr.opcode, self.instr.fields.offset);
        Ok(match opcode {
            Ldl | Stl | Ldlw | Stlw | AtomicL | Ldp | Stp => {
                let space = if matches!(opcode, Ldp | Stp) { Address::Private } else { Address::Local };
                self.source(0, 0).into_iter().map(|base| space(base.wrapping_add_signed(offset))).collect()
            }
            Ldg | Stg | AtomicG | LdgA | StgA => self.global_addresses(),
            Ldc => {
                let (names, vec4s) = (self.descriptors(), self.source(1, 0));
                self.each_lane(|issue, lane| {
                    let ubo = issue.machine.memory.buffer(ResourceKind::Ubo, names[lane]);
                    Address::Buffer(
                        ubo,
                        (16 * u64::from(vec4s[lane])).wrapping_add_signed(4 * i64::from(offset)),
                    )
                })
            }
            LdibB | StibB | AtomicB => self.bindless_addresses(),
            Ldgb | Ldib | Stgb | Stib | AtomicS => self.slot_addresses(),
            _ => return Err(self.undefined()),
        })
    }

    fn global_addresses(&mut self) -> Vec<Address> {
        let (fields, pointers) = (&self.instr.fields, self.pointers());
        let indices = self.named_vector("index").pop();
        self.each_lane(|issue, lane| {
            let offset = i64::from(fields.offset);
            let bytes = match &indices {
                None => offset,
                Some(indices) if issue.gpu.has_byte_indexed_global => i64::from(indices[lane]) + offset,
                Some(indices) => {
                    ((i64::from(indices[lane]) << (fields.shift % 4)) + offset)
                        * i64::from(issue.element_bytes())
                }
            };
            let (buffer, offset) = issue.machine.memory.at_address(pointers[lane].wrapping_add_signed(bytes));
            Address::Buffer(buffer, offset)
        })
    }

    /// The texel that integer coordinates name, the layer or face coming last.
    fn texel(&self, image: TextureId, coords: &[Row], lane: usize) -> Address {
        let coords = std::array::from_fn(|axis| coords.get(axis).map_or(0, |row| row[lane].cast_signed()));
        Address::Texel(image, self.machine.memory.texels(image).shape().position(coords))
    }

    fn bindless_addresses(&mut self) -> Vec<Address> {
        let (fields, names, coords) = (&self.instr.fields, self.descriptors(), self.named_vector("coords"));
        let unit =
            if fields.ty == Type::U64 { self.gpu.wide_atomic_offset_unit } else { self.element_bytes() };
        self.each_lane(|issue, lane| {
            let memory = &mut issue.machine.memory;
            let element =
                u64::from(coords.first().map_or(GARBAGE, |row| row[lane]).wrapping_add_signed(fields.offset));
            if !fields.has(Options::TYPED) {
                return Address::Buffer(
                    memory.buffer(ResourceKind::Ssbo, names[lane]),
                    element * u64::from(unit),
                );
            }
            match memory
                .find_buffer(ResourceKind::Ssbo, names[lane])
                .filter(|_| issue.instr.may_access_byte(issue.gpu))
            {
                Some(ssbo) => Address::Byte(ssbo, element),
                None => {
                    let image = memory.texture(ResourceKind::Image, names[lane]);
                    issue.texel(image, &coords, lane)
                }
            }
        })
    }

    /// Before a6xx an access says twice where it goes, as coordinates and in bytes, and the two must agree.
    fn slot_addresses(&mut self) -> Vec<Address> {
        let (names, bytes) = (self.descriptors(), self.named_source("bytes"));
        let is_image = |name| self.machine.memory.find_texture(ResourceKind::Ssbo, name).is_some();
        let on_images =
            self.instr.fields.has(Options::TYPED) || lanes_of(self.lanes).any(|lane| is_image(names[lane]));
        let source = self.position_of("coords").unwrap_or(0);
        let dims = if on_images { self.instr.fields.dims.clamp(1, 3) } else { 1 };
        let coords: Vec<Row> = (0..dims).map(|axis| self.source(source, axis.into())).collect();
        self.each_lane(|issue, lane| {
            let memory = &mut issue.machine.memory;
            let (address, base, expected) = if on_images {
                let image = memory.find_texture(ResourceKind::Ssbo, names[lane]);
                let image = image.unwrap_or_else(|| memory.texture(ResourceKind::Image, names[lane]));
                let offset = coords
                    .iter()
                    .zip(IMAGE_PITCHES)
                    .fold(0u32, |sum, (row, pitch)| sum.wrapping_add(row[lane].wrapping_mul(pitch)));
                let in_words = issue.instr.opcode.is_atomic() && issue.gpu.storage == Storage::ByOffset;
                (issue.texel(image, &coords, lane), 0, if in_words { offset >> 2 } else { offset })
            } else {
                let ssbo = memory.buffer(ResourceKind::Ssbo, names[lane]);
                let base =
                    if issue.gpu.storage == Storage::ByAddress { memory.address_of(ssbo) as u32 } else { 0 };
                (Address::Buffer(ssbo, 4 * u64::from(coords[0][lane])), base, coords[0][lane].wrapping_mul(4))
            };
            let is_plausible = coords.iter().all(|row| row[lane] < 1 << 23);
            if is_plausible && bytes[lane].wrapping_sub(base) & !3 != expected & !3 {
                let message = format_args!(
                    "the byte operand is {:#x}, but the coordinates need {:#x}",
                    bytes[lane],
                    base.wrapping_add(expected)
                );
                issue.hazard("byte operand", message);
            }
            address
        })
    }

    fn log(&mut self, address: Address, lane: usize, elements: usize) {
        let bytes = elements as u32 * self.element_bytes();
        let Some(log) = self.machine.log.as_mut().filter(|_| self.instr.opcode != Opcode::Ldc) else {
            return;
        };
        match address {
            Address::Buffer(buffer, offset) | Address::Byte(buffer, offset) => {
                log.touch_buffer(buffer, offset, bytes)
            }
            Address::Texel(image, position) => {
                log.touch_texel(image, self.machine.memory.texels(image), position, 0)
            }
            Address::Private(offset) => log.touch_private(offset, bytes, lane),
            Address::Local(_) | Address::Nowhere => {}
        }
    }

    fn load(&mut self, address: Address, lane: usize, count: usize) -> [u32; 4] {
        self.log(address, lane, count);
        let (ty, bytes) = (self.instr.fields.ty, self.element_bytes());
        if self.instr.fields.has(Options::RESIDENCY) {
            return [0; 4];
        }
        if let Address::Texel(image, position) = address {
            return self.machine.memory.load_texel(image, position, 0, 0).map(|word| narrow_texel(word, ty));
        }
        std::array::from_fn(|i| match address {
            _ if i >= count => 0,
            Address::Buffer(buffer, offset) => {
                self.machine.memory.load(buffer, offset + i as u64 * u64::from(bytes), bytes)
            }
            Address::Byte(buffer, offset) if i == 0 => self.machine.memory.load(buffer, offset, 1),
            _ => self
                .bytes_at(address, lane, i)
                .map_or(0, |bytes| bytes.iter().rev().fold(0, |high, &byte| high << 8 | u32::from(byte))),
        })
    }

    fn store(&mut self, address: Address, lane: usize, words: &[u32]) {
        self.log(address, lane, words.len());
        let (ty, bytes) = (self.instr.fields.ty, self.element_bytes());
        if let Address::Texel(image, position) = address {
            let channels: Vec<u32> = words.iter().map(|&word| widen_texel(word, ty)).collect();
            return self.machine.memory.store_texel(image, position, 0, &channels);
        }
        for (i, &word) in words.iter().enumerate() {
            match address {
                Address::Buffer(buffer, offset) => {
                    self.machine.memory.store(buffer, offset + i as u64 * u64::from(bytes), bytes, word)
                }
                Address::Byte(buffer, offset) if i == 0 => {
                    self.machine.memory.store(buffer, offset, 1, word.min(0xff))
                }
                _ => {
                    let places = self.bytes_at(address, lane, i).unwrap_or_default();
                    places.iter_mut().zip(word.to_le_bytes()).for_each(|(place, byte)| *place = byte);
                }
            }
        }
    }

    /// The bytes of one element in workgroup or private memory.
    fn bytes_at(&mut self, address: Address, lane: usize, element: usize) -> Option<&mut [u8]> {
        let (offset, size, space) = match address {
            Address::Local(offset) => (offset, self.machine.local.len() as u32, "workgroup memory"),
            Address::Private(offset) => {
                let declared = self.machine.emulator.interface.declared.private_bytes;
                (offset, declared.unwrap_or(MAX_PRIVATE_BYTES), "private memory")
            }
            _ => return None,
        };
        let bytes = u64::from(self.element_bytes());
        let start = u64::from(offset) + element as u64 * bytes;
        if start + bytes > size.into() {
            self.warn(space, format_args!("byte {start} is beyond the {size} bytes of {space}"));
            return None;
        }
        let storage = if matches!(address, Address::Local(_)) {
            &mut self.machine.local
        } else {
            &mut self.wave.private[lane]
        };
        let range = start as usize..(start + bytes) as usize;
        storage.resize(storage.len().max(range.end), GARBAGE as u8);
        Some(&mut storage[range])
    }

    fn atomic(&mut self) -> Done {
        let fields = &self.instr.fields;
        if matches!(fields.atomic, AtomicOp::Inc | AtomicOp::Dec) {
            return Err(self.undefined());
        }
        let (addresses, data) = (self.addresses()?, self.named_vector("data"));
        let words = if fields.ty == Type::U64 { 2 } else { 1 };
        self.write_each(|issue, lane| {
            let operand = |which: usize| {
                data.iter()
                    .skip(which * words)
                    .take(words)
                    .rev()
                    .fold(0, |high, row| high << 32 | u64::from(row[lane]))
            };
            let found = issue.load(addresses[lane], lane, words);
            let old = found[..words].iter().rev().fold(0, |high, &word| high << 32 | u64::from(word));
            if issue.wave.fibers.helpers >> lane & 1 == 0 {
                let new = combine(fields.atomic, fields.ty.is_signed(), old, operand(0), operand(1));
                issue.store(addresses[lane], lane, &[new as u32, (new >> 32) as u32][..words]);
            }
            found
        });
        Ok(())
    }

    fn resource_size(&mut self) {
        let names = self.descriptors();
        let is_bindless = self.instr.opcode == Opcode::ResInfoB;
        self.write_each(|issue, lane| {
            let memory = &mut issue.machine.memory;
            let image_kind = if is_bindless { ResourceKind::Image } else { ResourceKind::Ssbo };
            if let Some(image) = memory.find_texture(image_kind, names[lane]) {
                let [width, height, depth] = memory.texels(image).size;
                let is_row_array =
                    memory.texels(image).shape().coordinates() == 2 && memory.texels(image).array;
                return [width, if is_row_array { depth } else { height }, depth, 0];
            }
            let ssbo = memory.buffer(ResourceKind::Ssbo, names[lane]);
            let size =
                memory.size_in_bytes(ssbo) / issue.machine.emulator.interface.driver.ssbo_size_unit.max(1);
            match issue.gpu.storage {
                Storage::ByAddress | Storage::ByOffset => [size & 0xffff, size >> 16, GARBAGE, 0],
                _ => [size, GARBAGE, GARBAGE, 0],
            }
        });
    }
}

/// A register's value as a 32-bit channel.
fn widen_texel(word: u32, ty: Type) -> u32 {
    match ty {
        Type::F16 => f16_to_f32(word),
        Type::S16 => word as i16 as u32,
        _ => word,
    }
}

/// What an atomic leaves in memory.
fn combine(op: AtomicOp, signed: bool, old: u64, value: u64, expected: u64) -> u64 {
    let rank = |x: &u64| if signed { i128::from(*x as i32) } else { i128::from(*x) };
    match op {
        AtomicOp::Add | AtomicOp::Inc => old.wrapping_add(value),
        AtomicOp::Sub | AtomicOp::Dec => old.wrapping_sub(value),
        AtomicOp::Xchg => value,
        AtomicOp::CmpXchg => {
            if old == expected {
                value
            } else {
                old
            }
        }
        AtomicOp::Min => std::cmp::min_by_key(old, value, rank),
        AtomicOp::Max => std::cmp::max_by_key(old, value, rank),
        AtomicOp::And => old & value,
        AtomicOp::Or => old | value,
        AtomicOp::Xor => old ^ value,
    }
}
