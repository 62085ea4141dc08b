//! Upper bounds of unsigned values, which let narrower and cheaper instructions do.
//!
//! An interval analysis with upper ends only, which widens at once at a loop's back edge. A sum or a product that
//! might wrap has no bound. It needs scalar arithmetic.

use cranelift_entity::SecondaryMap;

use crate::{AluOp, Def, Function, InstKind, IntrinsicOp as Op, Scalar, Shader, Value, number};

/// The most workgroups along one axis that either API allows.
const MOST_WORKGROUPS: u32 = 65535;

pub struct Bounds {
    /// For scalar ALU results; absent for those made since.
    known: SecondaryMap<Value, Option<u32>>,
    workgroup_size: [u32; 3],
}

impl Bounds {
    /// One forward sweep: what comes round a loop is unbounded.
    pub fn of(shader: &Shader) -> Bounds {
        let (func, info) = (shader.entry(), &shader.info);
        let workgroup_size = if info.workgroup_size_is_variable { [1024; 3] } else { info.workgroup_size };
        let mut bounds = Bounds { known: SecondaryMap::with_capacity(func.insts.len()), workgroup_size };
        for value in func.values().filter(|&value| func[value].def.same_shape(Def::WORD)) {
            bounds.known[value] = bounds.of_result(func, value);
        }
        bounds
    }

    pub fn most(&self, func: &Function, scalar: impl Into<Scalar>) -> u32 {
        let scalar = func.chase(scalar);
        let of_width = number::mask(func.bit_size(scalar.value).min(32)) as u32;
        match &func[scalar.value].kind {
            InstKind::Const(raw) => raw[usize::from(scalar.component)] as u32,
            InstKind::Intrinsic(load) => match load.op() {
                Op::LoadLocalInvocationId => {
                    self.workgroup_size[usize::from(scalar.component) % 3].saturating_sub(1)
                }
                Op::LoadWorkgroupId => MOST_WORKGROUPS,
                Op::LoadSubgroupInvocation => 127,
                _ => of_width,
            },
            _ => self.known[scalar.value].unwrap_or(of_width),
        }
    }

    fn of_result(&self, func: &Function, value: Value) -> Option<u32> {
        if let Some(phi) = func[value].as_phi() {
            return phi.srcs.iter().map(|src| self.most(func, src.1)).max();
        }
        let alu = func[value].as_alu()?;
        let most = |index: usize| self.most(func, alu.srcs[index].channel(0));
        let shift = || func.constant_u32(alu.srcs[1].channel(0)).map(|count| count % 32);
        let is_positive = |index| most(index) <= i32::MAX as u32;
        let filled = |bound: u32| u32::MAX.checked_shr(bound.leading_zeros()).unwrap_or(0);
        match alu.op {
            AluOp::Iadd => most(0).checked_add(most(1)),
            AluOp::Imul => most(0).checked_mul(most(1)),
            AluOp::Imul24 | AluOp::Umul24 => {
                most(0).checked_mul(most(1)).filter(|_| most(0).max(most(1)) < 1 << 23)
            }
            AluOp::UmulLow => Some(most(0).min(0xffff) * most(1).min(0xffff)),
            AluOp::Ishl => most(0).checked_mul(1 << shift()?),
            AluOp::Ushr => Some(most(0) >> shift().unwrap_or(0)),
            AluOp::Ishr if is_positive(0) => Some(most(0) >> shift().unwrap_or(0)),
            AluOp::Iand | AluOp::Umin => Some(most(0).min(most(1))),
            AluOp::Ior | AluOp::Ixor => Some(filled(most(0).max(most(1)))),
            AluOp::Umax => Some(most(0).max(most(1))),
            AluOp::Imin if is_positive(0) && is_positive(1) => Some(most(0).min(most(1))),
            AluOp::Imax if is_positive(0) && is_positive(1) => Some(most(0).max(most(1))),
            AluOp::Bcsel => Some(most(1).max(most(2))),
            AluOp::B2i32 => Some(1),
            AluOp::U2u32 => Some(most(0)),
            AluOp::BitCount => Some(32),
            _ => None,
        }
    }
}
