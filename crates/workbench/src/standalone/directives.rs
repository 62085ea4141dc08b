//! The lines that set up a computerator run, which the assembler passes over.

use isa::{ConstVec4, Input, Interface, LiveInput, Reg};
use launch::{Buffer, Inputs, MAX_RESOURCES, Memory, ResourceKind, ResourceName, Slot};

use crate::{Error, ErrorKind, Result};

const LARGEST_BUFFER: u32 = 1 << 22;
/// In all buffers together, so that they stay within memory.
const MOST_WORDS: usize = MAX_RESOURCES << 18;
const XYZ: u8 = 0b111;

#[derive(Default)]
pub struct Directives {
    pub local_size: Option<[u32; 3]>,
    pub buffers: Vec<Buffer>,
    /// System values of three components, and their first registers.
    ids: Vec<(Slot, Reg)>,
    /// The const vec4s that get the size of the dispatch, and the addresses of buffers.
    dispatch_size: Option<u16>,
    addresses: Vec<(u16, ResourceKind, ResourceName)>,
}

impl Directives {
    pub fn read(text: &str, kind: ErrorKind) -> Result<Directives> {
        let mut directives = Directives::default();
        for (number, line) in (1..).zip(text.lines()) {
            let Some(line) = line.split(';').next().and_then(|line| line.trim().strip_prefix('@')) else {
                continue;
            };
            let words: Vec<_> = line.split([' ', '\t', ',', '(', ')']).filter(|it| !it.is_empty()).collect();
            directives
                .take(&words)
                .map_err(|usage| Error::new(kind, format!("expected {usage}")).at(text, number, 1))?;
        }
        Ok(directives)
    }

    /// Fails with how the directive is written.
    fn take(&mut self, words: &[&str]) -> std::result::Result<(), String> {
        let (taken, usage) = match words {
            ["localsize", sides @ ..] => (self.take_size(sides), "`@localsize X, Y, Z`".to_owned()),
            [name @ ("buf" | "ubo"), rest @ ..] => (
                self.take_buffer(if *name == "buf" { ResourceKind::Ssbo } else { ResourceKind::Ubo }, rest),
                format!(
                    "`@{name} WORDS (c0.x) FIRST, SECOND…` of at most {LARGEST_BUFFER} words, with the const and the values optional"
                ),
            ),
            ["invocationid", rest @ ..] => (
                self.take_id(Slot::SV_LOCAL_INVOCATION_ID, rest),
                "a register, as in `@invocationid(r0.x)`".to_owned(),
            ),
            ["wgid", rest @ ..] => {
                (self.take_id(Slot::SV_WORKGROUP_ID, rest), "a register, as in `@wgid(r48.x)`".to_owned())
            }
            ["numwg", rest @ ..] => {
                self.dispatch_size = rest.first().and_then(|word| const_vec4(word));
                (self.dispatch_size.map(drop), "a const, as in `@numwg(c2.x)`".to_owned())
            }
            _ => return Ok(()),
        };
        taken.ok_or(usage)
    }

    fn take_size(&mut self, sides: &[&str]) -> Option<()> {
        self.local_size = Some(numbers(sides)?.try_into().ok()?);
        Some(())
    }

    fn take_id(&mut self, slot: Slot, words: &[&str]) -> Option<()> {
        let (vec4, letter) = words.first()?.strip_prefix('r')?.split_once('.')?;
        let component = ["x", "y", "z", "w"].iter().position(|known| *known == letter)?;
        let reg = Reg(u16::from(vec4.parse::<u8>().ok()?) * 4 + component as u16);
        (reg.is_per_fiber() || reg.is_shared()).then(|| self.ids.push((slot, reg)))
    }

    fn take_buffer(&mut self, kind: ResourceKind, words: &[&str]) -> Option<()> {
        let (size, rest) = words.split_first()?;
        let before: usize = self.buffers.iter().map(|buffer| buffer.data.len()).sum();
        let fits = |&size: &u32| size <= LARGEST_BUFFER && before + size as usize <= MOST_WORDS;
        let size = number(size).filter(|size| fits(size) && self.buffers.len() < MAX_RESOURCES)?;
        let address = rest.first().and_then(|word| const_vec4(word));
        let mut data = numbers(&rest[usize::from(address.is_some())..])?;
        data.resize(size as usize, 0);
        let name = ResourceName::slot(self.buffers.iter().filter(|other| other.kind == kind).count() as u32);
        self.addresses.extend(address.map(|vec4| (vec4, kind, name)));
        self.buffers.push(Buffer::new(kind, name, data));
        Some(())
    }

    /// Enters in the interface what a listing would have there.
    pub fn set_up(&self, interface: &mut Interface, inputs: &Inputs) {
        // Computerator uploads consts on every GPU.
        interface.driver.uploads_immediates |= self.local_size.is_some() || !self.buffers.is_empty();
        for &(slot, reg) in &self.ids {
            interface.inputs.push(Input { slot, reg, mask: XYZ, location: 0, varying: false });
            interface.live_inputs.push(LiveInput { reg, half: false, mask: XYZ });
        }
        let ([x, y, z], memory) = (inputs.workgroups, Memory::new(inputs));
        interface.immediates.extend(self.dispatch_size.map(|vec4| ConstVec4 { vec4, words: [x, y, z, 0] }));
        for &(vec4, kind, name) in &self.addresses {
            let address = memory.find_buffer(kind, name).map_or(0, |buffer| memory.address_of(buffer));
            interface
                .immediates
                .push(ConstVec4 { vec4, words: [address as u32, (address >> 32) as u32, 0, 0] });
        }
    }
}

/// `c4.x`, as 4.
fn const_vec4(word: &str) -> Option<u16> {
    word.strip_prefix('c')?.strip_suffix(".x")?.parse().ok()
}

fn number(word: &str) -> Option<u32> {
    match word.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None if word.contains('.') => word.parse().ok().map(f32::to_bits),
        None => word.parse().ok().or(word.parse().ok().map(i32::cast_unsigned)),
    }
}

fn numbers(words: &[&str]) -> Option<Vec<u32>> {
    words.iter().map(|word| number(word)).collect()
}
