//! What a control shader hands to the evaluation shader, through two buffers in global memory.
//!
//! In the patch buffer a patch has its own slots first, then each per-vertex slot for all its
//! vertices. In the factor buffer it has the primitive id, the outer levels and the inner levels.

use std::ops::Range;

use launch::{Domain, Linkage, Slot, Stage};
use nir::{Builder, Cursor, Def, Intrinsic, IntrinsicOp as Op, Rewrite, Value};

use super::link;
use crate::abi;
use crate::error::{Error, Result};
use crate::lower::consts::preamble;
use crate::lower::{Lowering, may_use, rewrite_intrinsics, runs_of};

struct Patches {
    stage: Stage,
    domain: Domain,
    /// In a control shader: its output vertices, the words of patch slots, and the per-vertex slots.
    vertices: u32,
    patch_words: u32,
    vertex_slots: Vec<Slot>,
}

pub fn lower(cx: &mut Lowering) -> Result<()> {
    let stage = cx.target.stage;
    if !matches!(stage, Stage::TessCtrl | Stage::TessEval)
        || may_use(cx.func(), |op| op == Op::LoadRelPatchIdIr3)
    {
        return Ok(());
    }
    if abi::domain(&cx.shader, cx.target.key).is_none() {
        let message =
            "the key's tessellation is 0 and the header has no primitive mode, so triangles are assumed";
        cx.note(nir::Origin::default(), message);
    }
    let Linkage { domain, output_vertices: vertices, patch_outputs, outputs, .. } =
        cx.resources.linkage.clone();
    let stores_id = cx.target.key.tcs_store_primid != 0;
    if stage == Stage::TessCtrl && !(1..=32).contains(&vertices) {
        return Err(Error::new("a control shader's header needs a tcs_vertices_out of 1 to 32"));
    }
    let func = cx.func();
    let patches = Patches { stage, domain, vertices, patch_words: 4 * patch_outputs, vertex_slots: outputs };
    rewrite_intrinsics(func, |_| true, |b, value, intrinsic| patches.lower(b, b[value].def, &intrinsic));
    if stage == Stage::TessCtrl {
        if stores_id {
            func.build(Cursor::End, |b| {
                let id = b.load(Op::LoadPrimitiveId, &[], Def::WORD);
                let first = b.imm_u32(0);
                let (buffer, word) = patches.factor_address(b, first);
                b.effect(Intrinsic::new(Op::StoreGlobalIr3, &[id, buffer, word]));
            });
        }
        // The wave has a fiber for each input vertex too, if those are more.
        preamble::guard_main(func, |b| {
            let invocation = link::invocation_id(b, Stage::TessCtrl);
            b.alu_imm(nir::AluOp::Ult, invocation, vertices.into())
        });
    }
    Ok(())
}

impl Patches {
    fn lower(&self, b: &mut Builder, def: Def, intrinsic: &Intrinsic) -> Rewrite {
        let is_control = self.stage == Stage::TessCtrl;
        match intrinsic.op() {
            Op::LoadTessCoord => {
                let xy = b.load(Op::LoadTessCoordXy, &[], Def::new(2, 32));
                let one = b.imm_f32(1.0);
                let rest = b.fsub(one, xy.channel(1));
                let z = if self.domain == Domain::Triangles {
                    b.fsub(rest, xy.channel(0))
                } else {
                    b.imm_f32(0.0)
                };
                Rewrite::Replace(b.vec(&[xy.channel(0), xy.channel(1), z.into()]))
            }
            Op::LoadTessLevelOuter | Op::LoadTessLevelInner => {
                let first = b.imm_u32(if intrinsic.op() == Op::LoadTessLevelOuter {
                    1
                } else {
                    1 + self.domain.outer_levels()
                });
                let (buffer, word) = self.factor_address(b, first);
                Rewrite::Replace(b.load(Op::LoadGlobalIr3, &[buffer, word], def))
            }
            Op::LoadOutput | Op::LoadPerVertexOutput if is_control => self.load(b, def, intrinsic),
            Op::LoadInput | Op::LoadPerVertexInput if !is_control => self.load(b, def, intrinsic),
            Op::StoreOutput | Op::StorePerVertexOutput if is_control => self.store(b, intrinsic),
            _ => Rewrite::Keep,
        }
    }

    fn load(&self, b: &mut Builder, def: Def, load: &Intrinsic) -> Rewrite {
        self.address(b, load, 0).map(|(buffer, word)| b.load(Op::LoadGlobalIr3, &[buffer, word], def)).into()
    }

    fn store(&self, b: &mut Builder, store: &Intrinsic) -> Rewrite {
        // The arrays of levels are longer than this primitive needs, and the rest would hit the next patch.
        let levels = self.levels(store.io().location).map(|words| words.len() as u32);
        let offset = store.srcs[store.srcs.len() - 1];
        let mut mask = store.write_mask();
        let guard = levels.and_then(|levels| match b.constant_u32(offset) {
            Some(offset) => {
                mask &= (1 << levels.saturating_sub(store.component().saturating_add(offset))) - 1;
                None
            }
            None => {
                let room = b.imm_u32(levels.saturating_sub(store.component()));
                Some(b.ult(offset, room))
            }
        });
        guard.into_iter().for_each(|guard| b.push_if(guard));
        for (first, count) in runs_of(mask) {
            if let Some((buffer, word)) = self.address(b, store, first.into()) {
                let data = b.slice(store.srcs[0], first, count);
                b.effect(Intrinsic::new(Op::StoreGlobalIr3, &[data, buffer, word]));
            }
        }
        guard.into_iter().for_each(|_| b.pop_if());
        Rewrite::Remove
    }

    /// The words of a slot of levels among a patch's factors.
    fn levels(&self, slot: Slot) -> Option<Range<u32>> {
        let first_inner = 1 + self.domain.outer_levels();
        match slot {
            Slot::TESS_LEVEL_OUTER => Some(1..first_inner),
            Slot::TESS_LEVEL_INNER => Some(first_inner..first_inner + self.domain.inner_levels()),
            _ => None,
        }
    }

    fn factor_address(&self, b: &mut Builder, word: Value) -> (Value, Value) {
        let patch = b.load(Op::LoadRelPatchIdIr3, &[], Def::WORD);
        let stride = b.imm_u32(self.domain.factor_words());
        (b.load(Op::LoadTessFactorBaseIr3, &[], Def::new(2, 32)), b.imad24_ir3(patch, stride, word))
    }

    /// The buffer and the word of a component of an access.
    fn address(&self, b: &mut Builder, access: &Intrinsic, component: u32) -> Option<(Value, Value)> {
        let slot = access.io().location;
        let offset = access.src(nir::Role::Offset)?;
        let component = i64::from(access.component()) + i64::from(component);
        if let Some(words) = self.levels(slot) {
            let word = b.iadd_imm(offset, i64::from(words.start) + component);
            return Some(self.factor_address(b, word));
        }
        let within = match access.src(nir::Role::Vertex) {
            None => {
                let index = b.iadd_imm(offset, slot.number().checked_sub(Slot::PATCH0.number())?.into());
                b.ishl_imm(index, 2)
            }
            Some(vertex) => {
                let (start, vertices) = if self.stage == Stage::TessCtrl {
                    let position = self.vertex_slots.binary_search(&slot).unwrap_or(0) as u32;
                    (b.imm_u32(self.patch_words + 4 * self.vertices * position), b.imm_u32(self.vertices))
                } else {
                    (link::slot_location(b, slot)?, b.load(Op::LoadPatchVerticesIn, &[], Def::WORD))
                };
                let vec4 = if b.constant(offset) == Some(0) {
                    vertex
                } else {
                    b.imad24_ir3(offset, vertices, vertex)
                };
                let words = b.ishl_imm(vec4, 2);
                b.iadd(start, words)
            }
        };
        let patch = b.load(Op::LoadRelPatchIdIr3, &[], Def::WORD);
        let stride = b.load(Op::LoadHsPatchStrideIr3, &[], Def::WORD);
        let word = b.iadd_imm(within, component);
        Some((b.load(Op::LoadTessParamBaseIr3, &[], Def::new(2, 32)), b.imad24_ir3(patch, stride, word)))
    }
}
