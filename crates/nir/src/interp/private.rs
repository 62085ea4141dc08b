//! What each invocation has to itself: registers, temporary variables and scratch memory.

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::Frame;
use super::{Invocation, Lane, MAX_SCALARS, Machine, Result, Vector, too_large};
use crate::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Owner {
    /// By the row of its declaration.
    Register(usize),
    Variable(VarId),
}

pub struct Private {
    /// Where each owner's scalars start within a lane's.
    starts: FxHashMap<Owner, usize>,
    /// These need no copies.
    tables: FxHashSet<VarId>,
    scalars_per_lane: usize,
    scalars: Vec<u64>,
    scratch_size: usize,
    scratch: Vec<u8>,
}

/// A constant or a uniform with an initialiser is taken to keep it, so each invocation can have a copy.
fn is_private(variable: &Variable) -> bool {
    Modes::TEMPORARY.contains(variable.mode)
        || variable.initializer.is_some() && !variable.mode.intersects(Modes::SHADER_OUT | Modes::SHARED)
}

impl Private {
    /// `unwritten` is what all of it holds at first.
    pub fn new(
        shader: &Shader,
        types: &Types,
        frames: &SecondaryMap<FuncId, Option<Frame>>,
        lanes: usize,
        unwritten: u64,
    ) -> Result<Self> {
        let (mut starts, mut count, mut scratch_size) = (FxHashMap::default(), 0, 0);
        let tables = shader.lookup_tables();
        for frame in frames.values().flatten() {
            let func = &shader.functions[frame.id];
            for value in func.values() {
                scratch_size = shader.info.scratch_size as usize;
                let owned = match &func[value].kind {
                    &InstKind::Deref(Deref { kind: DerefKind::Var(variable), ty, .. })
                        if is_private(&shader.variables[variable]) && !tables.contains(&variable) =>
                    {
                        Some((Owner::Variable(variable), types.scalar_count(ty)))
                    }
                    InstKind::Intrinsic(register) if register.op() == IntrinsicOp::DeclReg => {
                        let size = register.num_array_elems().max(1) * register.num_components();
                        Some((Owner::Register(frame.rows[value]), size))
                    }
                    _ => None,
                };
                if let Some((owner, size)) = owned.filter(|(owner, _)| !starts.contains_key(owner)) {
                    starts.insert(owner, count);
                    count += size as usize;
                }
                if (count + scratch_size / 8).saturating_mul(lanes) > MAX_SCALARS {
                    return Err(too_large(func[value].origin));
                }
            }
        }
        Ok(Self {
            starts,
            tables,
            scalars_per_lane: count,
            scalars: vec![unwritten; count * lanes],
            scratch_size,
            scratch: vec![unwritten as u8; scratch_size * lanes],
        })
    }

    /// `None` unless the variable is private, and in use.
    pub fn start_of(&self, variable: VarId) -> Option<usize> {
        self.starts.get(&Owner::Variable(variable)).copied()
    }

    pub fn is_table(&self, variable: VarId) -> bool {
        self.tables.contains(&variable)
    }

    pub fn scalar(&mut self, lane: Lane, place: usize) -> Option<&mut u64> {
        self.scalars[lane * self.scalars_per_lane..][..self.scalars_per_lane].get_mut(place)
    }

    pub fn scratch(&mut self, lane: Lane) -> &mut [u8] {
        &mut self.scratch[lane * self.scratch_size..][..self.scratch_size]
    }
}

impl Machine<'_> {
    /// The first scalar of a register access; `Some(None)` if its index is out of range.
    fn register_scalar(&self, at: Invocation) -> Option<Option<usize>> {
        let handle = at.intrinsic.src(Role::Reg)?;
        let register = self.func[handle].as_intrinsic()?;
        let element = (self.source(at, Role::Offset) as u32).wrapping_add_signed(at.intrinsic.base());
        let start = self.private.starts.get(&Owner::Register(self.frame.rows[handle]))?;
        Some(
            (element < register.num_array_elems().max(1))
                .then(|| start + (element * register.num_components()) as usize),
        )
    }

    pub(super) fn private_access(&mut self, at: Invocation) -> Option<Vector> {
        use IntrinsicOp::*;
        let intrinsic = at.intrinsic;
        let first = match intrinsic.op() {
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
        let modified = |raw, bits, modifiers: &[(u32, AluOp)]| {
            let applied = modifiers.iter().filter(|(is_set, _)| *is_set != 0);
            applied.fold(raw, |raw, (_, op)| {
                let mut result = [0];
                op.evaluate(&[Lanes { raw: &[raw], bits }], &mut result, bits);
                result[0]
            })
        };
        if let Some(value) = intrinsic.src(Role::Value) {
            let (stored, saturate) = (self.func[value].def, [(intrinsic.legacy_fsat(), AluOp::Fsat)]);
            for i in at.written(stored) {
                let raw = self.get(value.channel(i as u8), at.lane);
                self.private.scalars[first + i] = modified(raw, stored.bit_size, &saturate);
            }
        }
        let signs = [(intrinsic.legacy_fabs(), AluOp::Fabs), (intrinsic.legacy_fneg(), AluOp::Fneg)];
        Some(at.result(|i| modified(self.private.scalars[first + i], at.def.bit_size, &signs)))
    }
}
