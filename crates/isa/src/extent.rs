//! How many consecutive registers each operand of an instruction covers.

use crate::{AtomicOp, Category, Gpu, IndexMode, Instr, Mods, Opcode, Options, Storage, Type};

impl Instr {
    /// Bit `i` is set if the instruction writes its destination plus `i`, over all repetitions.
    /// The name of an `alias` is not written.
    pub fn dst_mask(&self) -> u32 {
        use Opcode::*;
        let count = match self.opcode {
            AliasTex | AliasMem => 0,
            Gat => 4,
            ResInfo | ResInfoB => 3,
            ResBase => 2,
            RayIntersection => 5,
            Shfl | GetFiberId | GetSpId | GetWId => 1,
            opcode if opcode.is_atomic() => self.atomic_words(),
            opcode => match opcode.category() {
                Category::Texture => return self.fields.wrmask.into(),
                Category::Memory => self.fields.count,
                _ => 1 + u16::from(self.repeat),
            },
        };
        1u32.checked_shl(count.into()).map_or(u32::MAX, |bit| bit - 1)
    }

    /// How many consecutive registers or consts source `index` reads, over all repetitions.
    pub fn src_len(&self, index: usize, gpu: &Gpu) -> u16 {
        match self.opcode.category() {
            Category::Texture => self.texture_src_len(index),
            Category::Memory => self.memory_src_len(index, gpu),
            _ if self.opcode == Opcode::Sct => 4,
            _ => {
                let advances = self.srcs.get(index).is_some_and(|src| src.has(Mods::REPEAT));
                let pair = self.opcode == Opcode::BaryF && index == 1;
                1 + u16::from(pair) + if advances { self.repeat.into() } else { 0 }
            }
        }
    }

    /// Whether it has the form of a load or store of one byte. Such a store says four components, and reads one.
    /// Only the descriptor tells that from an access to a 16-bit texel buffer.
    pub fn may_access_byte(&self, gpu: &Gpu) -> bool {
        let fields = &self.fields;
        gpu.has_8bit_storage
            && matches!(self.opcode, Opcode::LdibB | Opcode::StibB)
            && fields.has(Options::TYPED)
            && (fields.ty, fields.dims) == (Type::U16, 1)
    }

    fn atomic_words(&self) -> u16 {
        if self.fields.ty == Type::U64 { 2 } else { 1 }
    }

    fn texture_src_len(&self, index: usize) -> u16 {
        use Opcode::*;
        let one_if = |option| u16::from(self.fields.has(option));
        let dims = 2 + one_if(Options::THREE_D);
        let coords = dims + one_if(Options::SHADOW) + one_if(Options::ARRAY) + one_if(Options::PROJECT);
        if self.fields.index_mode != IndexMode::Imm && index + 1 == self.srcs.len() {
            return 2 + u16::from(self.opcode.reads_two_textures());
        }
        match (self.opcode, index) {
            (BoxFilter | BlockSad | BlockSsd, 1) => 2,
            (GetSize | GetPos | RGetPos | BrcstActive, _) | (QuadBrcst, 1) => 1,
            (Dsx | Dsy | DsxPp | DsyPp | QuadBrcst | QuadHoriz | QuadVert | QuadDiag, _) => {
                (u8::BITS - self.fields.wrmask.leading_zeros()) as u16
            }
            (Isam, 0) if self.fields.has(Options::VECTOR) => 1,
            (Isamm, 0) => coords + 1,
            (Samgq | Samgp0 | Samgp1 | Samgp2 | Samgp3, 0) => coords.max(4) + 2 * dims,
            (_, 0) => coords,
            (opcode, _) => {
                let level = u16::from(opcode.info().srcs.len() > 1);
                one_if(Options::OFFSETS) * dims + level + one_if(Options::LOD_CLAMP)
            }
        }
    }

    fn memory_src_len(&self, index: usize, gpu: &Gpu) -> u16 {
        let fields = &self.fields;
        let typed = fields.has(Options::TYPED);
        match self.opcode.info().srcs.get(index).copied() {
            Some("pointer") => (gpu.pointer_bits / 32) as u16,
            Some("data") if self.opcode.is_atomic() => {
                self.atomic_words() * if fields.atomic == AtomicOp::CmpXchg { 2 } else { 1 }
            }
            Some("data") => fields.count,
            Some("coords") if typed => fields.dims.into(),
            Some("bytes") if gpu.storage == Storage::ByOffset => 2,
            Some("ray") => 8,
            _ => 1,
        }
    }
}
