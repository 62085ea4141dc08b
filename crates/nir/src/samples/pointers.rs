//! Gives a buffer of its own to each pointer that a shader reads from its inputs.

use launch::{Buffer, Driver, Inputs, Memory, ResourceKind, ResourceName};

use super::needs::{Needs, Words};
use super::numbers::Numbers;
use super::usage::Usage;
use super::{Filler, Sampling, TRIAL_BUDGET, TRIAL_RUNS};
use crate::*;

/// Such buffers have plain slots from this one on, which no shader is likely to name.
const FIRST_SLOT: u32 = 100;
const MOST_BUFFERS: usize = 32;
/// In words. A buffer starts with the first length, and grows as far as the second if trial runs ask for that.
const LENGTHS: [usize; 2] = [256, 1 << 16];

/// The first words of the pointers among `length` words.
fn pointers_in(words: &Words, length: usize) -> impl Iterator<Item = usize> {
    (0..length.saturating_sub(1)).filter(|&word| {
        words.usage(word).contains(Usage::POINTER)
            || words.usage(word).contains(Usage::POINTER_LOW)
                && words.usage(word + 1).contains(Usage::POINTER_HIGH)
    })
}

/// Changes only the words of `inputs` that are used as global addresses, and adds the buffers that they point to.
pub fn point_at_buffers(shader: &Shader, driver: &Driver, sampling: Sampling, inputs: &mut Inputs) {
    let needs = Needs::of(shader, driver);
    let (first, mut count) = (inputs.buffers.len(), 0);
    let buffers = inputs.buffers.iter_mut().filter_map(|buffer| {
        Some((needs.buffers.get(&(buffer.kind, buffer.descriptor().name))?, &mut buffer.data))
    });
    for (words, data) in buffers.chain([(&needs.push_constants, &mut inputs.push_constants)]) {
        for word in pointers_in(words, data.len()) {
            let address = Memory::address_of_input(first + count % MOST_BUFFERS);
            data[word..word + 2].copy_from_slice(&[address as u32, (address >> 32) as u32]);
            count += 1;
        }
    }
    let mut numbers = Numbers::new(sampling);
    let mut fill = |length| {
        Filler { has_matrices: false, bound: needs.bound }.fill_to(length, &needs.global, &mut numbers)
    };
    let names = (FIRST_SLOT..).take(count.min(MOST_BUFFERS)).map(ResourceName::slot);
    inputs.buffers.extend(names.map(|name| Buffer::new(ResourceKind::Ssbo, name, fill(LENGTHS[0]))));
    for _ in 0..if count > 0 { TRIAL_RUNS } else { 0 } {
        for overrun in crate::interp::overruns(shader, inputs, driver, 10 * TRIAL_BUDGET) {
            let buffer =
                inputs.buffers[first..].iter_mut().find(|buffer| buffer.descriptor().name == overrun.name);
            if let Some(buffer) = buffer.filter(|_| overrun.size[0] as usize <= LENGTHS[1]) {
                buffer.data = fill((overrun.size[0] as usize).next_power_of_two());
            }
        }
    }
}
