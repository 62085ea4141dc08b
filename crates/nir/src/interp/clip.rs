//! User clip planes, which the variant key adds to what the NIR says.

use launch::Outputs;

use super::Machine;
use crate::Slot;

impl Machine<'_> {
    /// Each enabled plane, with the slot and the component of its distance.
    fn clip_planes(&self) -> impl Iterator<Item = (usize, Slot, usize)> {
        let enabled = (0..8).filter(|plane| self.options.clip_planes >> plane & 1 != 0);
        enabled
            .filter_map(|plane: usize| Some((plane, Slot::CLIP_DIST0.offset(plane as u32 / 4)?, plane % 4)))
    }

    pub(super) fn is_clipped(&self, offset: [f32; 2]) -> bool {
        self.clip_planes()
            .any(|(_, slot, component)| f32::from_bits(self.inputs.varying(slot).at(component, offset)) < 0.0)
    }

    /// Turns the clip vertex, or else the position, into distances, unless the shader gave those itself.
    pub(super) fn add_clip_distances(&self, outputs: &mut Outputs) {
        if self.options.clip_planes == 0
            || self.shader.info.stage == crate::Stage::Fragment
            || outputs.contains_key(&Slot::CLIP_DIST0)
        {
            return;
        }
        let Some(vertex) = outputs.remove(&Slot::CLIP_VERTEX).or(outputs.get(&Slot::POS).copied()) else {
            return;
        };
        for (plane, slot, component) in self.clip_planes() {
            let coefficient =
                |i: usize| f32::from_bits(self.inputs.sysvals.get("user_clip_plane", 4 * plane + i));
            let distance =
                self.sum_of([0, 1, 2, 3].map(|i| coefficient(i) * f32::from_bits(vertex[i].unwrap_or(0))));
            outputs.entry(slot).or_default()[component] = Some(distance.to_bits());
        }
    }
}
