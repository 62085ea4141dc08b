//! The constant indices of an intrinsic.

use crate::ops::indices::Word;
use crate::text::names::{access_names, component_letters, flag_names};
use crate::*;

/// `base=0, wrmask=xy`
pub fn indices(intrinsic: &Intrinsic, stage: Stage) -> String {
    let indices = intrinsic.op().info().indices.iter();
    indices.filter_map(|&index| entry(intrinsic, index, stage)).collect::<Vec<_>>().join(", ")
}

/// Whether only later versions of Mesa give the operation this index.
fn is_newer(op: IntrinsicOp, index: Index) -> bool {
    use IntrinsicOp::*;
    matches!((op, index), (_, Index::OffsetShift) | (LoadShared | StoreShared, Index::Access))
        || matches!((op, index), (LoadSsboIr3 | StoreSsboIr3, Index::Base))
}

fn entry(intrinsic: &Intrinsic, index: Index, stage: Stage) -> Option<String> {
    let word = intrinsic.word(index);
    let or_none = |names: Vec<String>| if names.is_empty() { "none".into() } else { names.join("|") };
    let text = match index {
        _ if word == 0 && is_newer(intrinsic.op(), index) => return None,
        Index::GsStreams => return None,
        Index::Io => return Some(io(intrinsic, stage)),
        Index::Xfb => return Some(format!("xfb({})", transform_feedback(word, 0))),
        Index::Xfb2 => return Some(format!("xfb2({})", transform_feedback(word, 2))),
        Index::Base | Index::Range | Index::RangeBase => (word as i32).to_string(),
        Index::WriteMask => mask_letters(word),
        Index::DestType | Index::SrcType => AluType::from_word(word).to_string(),
        Index::Access | Index::DstAccess | Index::SrcAccess => {
            access_names(Access::from_word(word)).join("|")
        }
        Index::MemorySemantics => or_none(flag_names(MemorySemantics::from_word(word))).to_ascii_uppercase(),
        Index::MemoryModes => or_none(flag_names(Modes::from_word(word))),
        Index::InterpMode => intrinsic.interp_mode().name().into(),
        Index::ImageDim => intrinsic.image_dim().name().into(),
        Index::ImageArray => intrinsic.image_array().to_string(),
        Index::Format => intrinsic.format().name().into(),
        Index::RoundingMode => intrinsic.rounding_mode().name().into(),
        Index::AtomicOp => intrinsic.atomic_op().name().into(),
        Index::ReductionOp => intrinsic.reduction_op().name().into(),
        Index::ExecutionScope | Index::MemoryScope => Scope::from_word(word).name().into(),
        Index::DescType => intrinsic.desc_type().name().into(),
        _ => word.to_string(),
    };
    Some(format!("{}={text}", index.name()))
}

pub fn mask_letters(mask: u32) -> String {
    let letters = component_letters(32 - mask.leading_zeros() as u8).iter().enumerate();
    letters.filter(|(i, _)| mask >> i & 1 != 0).map(|(_, &letter)| char::from(letter)).collect()
}

fn io(intrinsic: &Intrinsic, stage: Stage) -> String {
    let IoSemantics { location, slots, flags } = intrinsic.io();
    let mut words = vec![format!("io location={location} slots={slots}")];
    words.extend(flag_names(flags));
    if stage == Stage::Geometry && intrinsic.op().has(Index::GsStreams) {
        let [x, y, z, w] = [0, 2, 4, 6].map(|shift| intrinsic.gs_streams() >> shift & 3);
        words.push(format!("gs_streams(x={x} y={y} z={z} w={w})"));
    }
    words.join(" ")
}

fn transform_feedback(word: u32, first: u32) -> String {
    let outputs =
        [(first, word & 0xffff), (first + 1, word >> 16)].into_iter().filter(|output| output.1 & 15 != 0);
    let entries = outputs.map(|(component, bits)| {
        let components = match bits & 15 {
            1 => format!("component={component}"),
            count => format!("components={component}..{}", component + count - 1),
        };
        format!("{components} buffer={} offset={}", bits >> 4 & 15, (bits >> 8) * 4)
    });
    entries.collect::<Vec<_>>().join(", ")
}
