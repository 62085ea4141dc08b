//! What each invocation has to itself: registers, temporary variables and scratch memory.

use rustc_hash::FxHashMap;

use super::{Invocation, Lane, MAX_SCALARS, Machine, Result, Vector, too_large};
use crate::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Owner {
    Register(Value),
    Variable(VarId),
}

pub struct Private {
    /// Where each owner's scalars start within a lane's.
    starts: FxHashMap<Owner, usize>,
    scalars_per_lane: usize,
    scalars: Vec<u64>,
    scratch_size: usize,
    scratch: Vec<u8>,
}

impl Private {
    pub fn new(shader: &Shader, lanes: usize, unwritten: u64) -> Result<Self> {
        let func = shader.entry();
        let scratch_size = shader.info.scratch_size as usize;
        let (mut starts, mut count) = (FxHashMap::default(), 0);
        for value in func.values() {
            let (owner, size) = match &func[value].kind {
                &InstKind::Deref(Deref { kind: DerefKind::Var(variable), ty, modes })
                    if Modes::TEMPORARY.contains(modes) =>
                {
                    (Owner::Variable(variable), shader.types.scalar_count(ty))
                }
                InstKind::Intrinsic(register) if register.op() == IntrinsicOp::DeclReg => {
                    (Owner::Register(value), register.num_array_elems().max(1) * register.num_components())
                }
                _ => (Owner::Register(value), 0),
            };
            if size > 0 && *starts.entry(owner).or_insert(count) == count {
                count += size as usize;
            }
            if (count + scratch_size / 8).saturating_mul(lanes) > MAX_SCALARS {
                return Err(too_large(func[value].origin));
            }
        }
        let scratch = if func.values().next().is_some() {
            vec![unwritten as u8; scratch_size * lanes]
        } else {
            Vec::new()
        };
        Ok(Self {
            starts,
            scalars_per_lane: count,
            scalars: vec![unwritten; count * lanes],
            scratch_size,
            scratch,
        })
    }

    pub fn scratch(&mut self, lane: Lane) -> &mut [u8] {
        &mut self.scratch[lane * self.scratch_size..][..self.scratch_size]
    }
}

impl Machine<'_> {
    /// The first scalar that a deref points to; `Some(None)` if an index is out of range.
    fn variable_scalar(&self, deref: Value, lane: Lane) -> Option<Option<usize>> {
        let step = self.func[deref].as_deref()?;
        let types = &self.shader.types;
        match step.kind {
            DerefKind::Var(variable) => {
                self.private.starts.get(&Owner::Variable(variable)).map(|&start| Some(start))
            }
            DerefKind::Array { parent, index } => {
                let (size, whole) =
                    (types.scalar_count(step.ty), types.scalar_count(self.func[parent].as_deref()?.ty));
                let offset =
                    self.get(index, lane).checked_mul(size.into()).filter(|&offset| offset < whole.into());
                Some(
                    self.variable_scalar(parent, lane)?
                        .zip(offset)
                        .map(|(start, offset)| start + offset as usize),
                )
            }
            _ => None,
        }
    }

    fn register_scalar(&self, at: Invocation) -> Option<Option<usize>> {
        let handle = at.intrinsic.src(Role::Reg)?;
        let register = self.func[handle].as_intrinsic()?;
        let element = (self.source(at, Role::Offset) as u32).wrapping_add_signed(at.intrinsic.base());
        let start = self.private.starts.get(&Owner::Register(handle))?;
        Some(
            (element < register.num_array_elems().max(1))
                .then(|| start + (element * register.num_components()) as usize),
        )
    }

    pub(super) fn private_access(&mut self, at: Invocation) -> Option<Vector> {
        use IntrinsicOp::*;
        let intrinsic = at.intrinsic;
        let first = match intrinsic.op() {
            LoadDeref | StoreDeref => self.variable_scalar(intrinsic.srcs[0], at.lane)?,
            LoadReg | LoadRegIndirect | StoreReg | StoreRegIndirect => self.register_scalar(at)?,
            LoadPreamble => return Some(self.preamble.get(&intrinsic.base()).copied().unwrap_or_default()),
            StorePreamble => {
                return Some(
                    self.preamble
                        .insert(intrinsic.base(), self.vector(intrinsic.srcs[0], at.lane))
                        .unwrap_or_default(),
                );
            }
            _ => return None,
        };
        let Some(first) = first.map(|first| at.lane * self.private.scalars_per_lane + first) else {
            self.memory.warn("array", format_args!("an index is beyond the end of a local array"));
            return Some(Vector::default());
        };
        if let Some(value) = intrinsic.src(Role::Value) {
            for i in at.written(self.func[value].def) {
                self.private.scalars[first + i] = self.get(value.channel(i as u8), at.lane);
            }
        }
        Some(at.result(|i| self.private.scalars[first + i]))
    }
}
