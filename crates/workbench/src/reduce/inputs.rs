//! Smaller inputs to try.

use launch::{Inputs, Varying};

/// Changes the `n`th thing of some kind; `None` if there are not that many.
type Edit = fn(&mut Inputs, usize) -> Option<()>;

fn remove<T>(list: &mut Vec<T>, n: usize) -> Option<()> {
    (n < list.len()).then(|| drop(list.remove(n)))
}

fn halve(words: &mut Vec<u32>) {
    words.truncate(words.len() / 2);
}

const EDITS: [Edit; 11] = [
    |inputs, n| inputs.workgroups.get_mut(n).map(|count| *count = count.div_ceil(2)),
    |inputs, n| remove(&mut inputs.buffers, n),
    |inputs, n| remove(&mut inputs.textures, n),
    |inputs, n| remove(&mut inputs.images, n),
    |inputs, n| inputs.buffers.get_mut(n).map(|buffer| halve(&mut buffer.data)),
    |inputs, n| (n == 0).then(|| halve(&mut inputs.push_constants)),
    |inputs, n| inputs.attributes.remove(&inputs.attributes.keys().copied().nth(n)?).map(drop),
    |inputs, n| inputs.varyings.remove(&inputs.varyings.keys().copied().nth(n)?).map(drop),
    |inputs, n| {
        inputs.varyings.values_mut().nth(n).map(|varying| *varying = Varying::constant(varying.value.0))
    },
    |inputs, n| (n == 0).then(|| inputs.sysvals = Default::default()),
    |inputs, n| {
        let texture = inputs.textures.get_mut(n)?;
        (texture.size, texture.levels) = ([1, 1, texture.size[2]], None);
        texture.data.truncate(texture.words_in_levels(1) as usize);
        Some(())
    },
];

/// Repeats each edit for as long as it changes something and the failure stays.
pub(super) fn shrink(mut inputs: Inputs, fails: &mut dyn FnMut(&Inputs) -> bool) -> Inputs {
    for edit in EDITS {
        let (mut n, mut smaller) = (0, inputs.clone());
        while edit(&mut smaller, n).is_some() {
            if smaller != inputs && fails(&smaller) {
                inputs.clone_from(&smaller);
            } else {
                smaller.clone_from(&inputs);
                n += 1;
            }
        }
    }
    inputs
}
