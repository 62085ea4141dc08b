//! Operations across the fibers of a quad or a wave.
//!
//! Most are small pieces of control flow around a shared register, which all fibers see.

use isa::{Fields, Opcode, Shuffle};
use nir::{AluOp, BaseType, Def, Family, Intrinsic, IntrinsicOp as Op, Jump};
use smallvec::smallvec;

use super::emit::unsigned;
use super::texture::texel_fields;
use super::{Selector, Vector};
use crate::error::{Error, Result, require};
use crate::ir::{Class, Effect, Inst, Memory, Place, Src, Value};

/// What depends on which fibers are active.
const ACTIVE: Effect = Effect::reads(Memory::FIBERS);

fn element(array: Value, offset: usize) -> Place {
    Place::Element { array, offset: offset as i16, relative: false }
}

pub(super) fn is_used_with_terminate(func: &nir::Function) -> bool {
    let operations = || func.insts.values().filter_map(|inst| Some(inst.as_intrinsic()?.op()));
    let sees_the_wave = |op: Op| {
        op.info().effect == nir::Effect::Convergent
            && !op.is(Family::DERIVATIVE)
            && !matches!(op, Op::PreambleStartIr3 | Op::ElectAnyIr3)
    };
    operations().any(|op| matches!(op, Op::Terminate | Op::TerminateIf)) && operations().any(sees_the_wave)
}

/// What one pass over the fibers gives each of them.
struct Scan {
    exclusive: Src,
    inclusive: Src,
    total: Src,
}

impl Selector<'_> {
    pub(super) fn subgroup_operation(&mut self, intrinsic: &Intrinsic, def: Def) -> Result<Option<Vector>> {
        let quad = |selector: &mut Self, opcode, base, fiber| {
            Ok(Some(selector.quad_operation(opcode, base, intrinsic.srcs[0], fiber)))
        };
        match intrinsic.op() {
            Op::Ddx | Op::DdxCoarse => return quad(self, Opcode::Dsx, BaseType::Float, None),
            Op::Ddy | Op::DdyCoarse => return quad(self, Opcode::Dsy, BaseType::Float, None),
            Op::DdxFine => return quad(self, Opcode::DsxPp, BaseType::Float, None),
            Op::DdyFine => return quad(self, Opcode::DsyPp, BaseType::Float, None),
            _ if intrinsic.op().info().effect != nir::Effect::Convergent => return Ok(None),
            _ => require(self.gpu, "subgroup operations", |gpu| gpu.has_subgroups)?,
        }
        Ok(Some(match intrinsic.op() {
            Op::QuadSwapHorizontal => return quad(self, Opcode::QuadHoriz, BaseType::Uint, None),
            Op::QuadSwapVertical => return quad(self, Opcode::QuadVert, BaseType::Uint, None),
            Op::QuadSwapDiagonal => return quad(self, Opcode::QuadDiag, BaseType::Uint, None),
            Op::QuadBroadcast => {
                return quad(self, Opcode::QuadBrcst, BaseType::Uint, Some(self.src(intrinsic.srcs[1])));
            }
            Op::Elect | Op::ElectAnyIr3 => {
                smallvec![self.whether(self.inst(Opcode::GetOne, Fields::default()), true)]
            }
            Op::VoteAny | Op::VoteAll => {
                let fails = self.predicate(intrinsic.srcs[0].into()).negated();
                let opcode = if intrinsic.op() == Op::VoteAny { Opcode::Ball } else { Opcode::Bany };
                smallvec![self.whether(self.inst(opcode, Fields::default()).reading(fails), false)]
            }
            Op::Ballot => self.ballot(intrinsic.srcs[0]),
            Op::ReadFirstInvocation => self.broadcast(intrinsic.srcs[0], None),
            Op::ReadInvocation if self.gpu.has_movs => self.read_fiber(intrinsic.srcs[0], intrinsic.srcs[1]),
            Op::ReadInvocationCondIr3 => {
                let skip = self.skip_unless(intrinsic.srcs[1]);
                self.broadcast(intrinsic.srcs[0], Some(skip))
            }
            Op::ReadGetlastIr3 => self.broadcast(intrinsic.srcs[0], Some(self.last_of_cluster()?)),
            Op::ShuffleXorUniformIr3 => self.shuffle(intrinsic, Shuffle::Xor),
            Op::ShuffleUpUniformIr3 => self.shuffle(intrinsic, Shuffle::RotateUp),
            Op::ShuffleDownUniformIr3 => self.shuffle(intrinsic, Shuffle::RotateDown),
            Op::Rotate if intrinsic.cluster_size() == 0 => self.shuffle(intrinsic, Shuffle::RotateDown),
            Op::BrcstActiveIr3 => {
                self.last_of_cluster()?;
                let [kept, value] = [0, 1].map(|index| self.src(intrinsic.srcs[index]));
                let fields = Fields {
                    count: intrinsic.cluster_size() as u16,
                    ..texel_fields(unsigned(value.half), isa::Options::empty(), 1)
                };
                smallvec![self.push_scalar(
                    self.inst(Opcode::BrcstActive, fields).reading(value).reading(kept).with_effect(ACTIVE),
                    value.half
                )]
            }
            Op::Reduce
            | Op::InclusiveScan
            | Op::ExclusiveScan
            | Op::ReduceClustersIr3
            | Op::InclusiveScanClustersIr3
            | Op::ExclusiveScanClustersIr3
                if intrinsic.cluster_size() == 0 && def.bit_size < 64 =>
            {
                (0..def.components)
                    .map(|component| self.scan_component(intrinsic, component, def.bit_size))
                    .collect::<Result<_>>()?
            }
            _ => return Ok(None),
        }))
    }

    fn skip_unless(&mut self, condition: nir::Value) -> Inst {
        let predicate = self.predicate(condition.into());
        self.inst(Opcode::Br, Fields::default()).reading(predicate.negated())
    }

    fn last_of_cluster(&self) -> Result<Inst> {
        require(self.gpu, "cluster broadcasts", |gpu| gpu.has_cluster_broadcast)?;
        Ok(self.inst(Opcode::GetLast, Fields { count: 8, ..Fields::default() }))
    }

    /// True in the fibers that `skip` lets through.
    fn whether(&mut self, skip: Inst, diverges: bool) -> Src {
        let fork = self.fork(skip, diverges);
        self.join_without_else(fork);
        self.merge(&[1, 0].map(|bit| Src::imm(bit, self.gpu.half_bools)))
    }

    /// Shared registers are only ever written and read whole.
    fn share(&mut self, place: Place, value: Src) {
        let word = self.resize(value, false);
        self.push(Inst::copy(place, word, self.origin).with_effect(ACTIVE));
    }

    fn unshare(&mut self, place: Place, half: bool) -> Src {
        let word = self.copy(Src::new(place, false));
        self.resize(word, half)
    }

    /// The value of the first fiber that `skip` lets through.
    fn broadcast(&mut self, value: nir::Value, skip: Option<Inst>) -> Vector {
        let words: Vector = self
            .vector(value)
            .into_iter()
            .map(|src| if src.place == Place::Nowhere { Src::imm(0, src.half) } else { src })
            .collect();
        let shared = self.new_array(Class::shared(false), words.len() as u16);
        let fork = skip.map(|skip| self.fork(skip, true));
        words.iter().enumerate().for_each(|(index, &word)| self.share(element(shared, index), word));
        fork.into_iter().for_each(|fork| self.join_without_else(fork));
        words
            .iter()
            .enumerate()
            .map(|(index, word)| self.unshare(element(shared, index), word.half))
            .collect()
    }

    /// `movs`, whose fiber is a number or `a0.x`.
    fn read_fiber(&mut self, value: nir::Value, fiber: nir::Value) -> Vector {
        const LAST_FIBER: u32 = 127;
        let (words, fiber) = (self.vector(value), self.src(fiber));
        let read = |word: Src| {
            let source = if word.place == Place::Nowhere { Src::word(0) } else { self.resize(word, false) };
            let movs = self.inst(Opcode::MovS, Fields::default()).reading(source).with_effect(ACTIVE);
            let movs = match fiber.as_imm() {
                Some(number) => movs.reading(Src::word(number & LAST_FIBER)),
                None => Inst { address: Some(self.index_register(fiber)), ..movs },
            };
            let shared = element(self.new_array(Class::shared(false), 1), 0);
            self.push(movs.writing(shared));
            self.unshare(shared, word.half)
        };
        words.into_iter().map(read).collect()
    }

    fn ballot(&mut self, condition: nir::Value) -> Vector {
        let count = self.gpu.wave_fibers(self.gpu.has_double_waves).div_ceil(32) as usize;
        let mask = self.new_array(Class::shared(false), count as u16);
        let words: Vec<Place> = (0..count).map(|index| element(mask, index)).collect();
        let fork = (self.nir.constant(condition) != Some(1)).then(|| {
            words.iter().for_each(|&word| self.share(word, Src::word(0)));
            let skip = self.skip_unless(condition);
            self.fork(skip, true)
        });
        self.push(
            words
                .iter()
                .copied()
                .fold(self.inst(Opcode::MovMsk, Fields::default()), Inst::writing)
                .with_effect(ACTIVE),
        );
        fork.into_iter().for_each(|fork| self.join_without_else(fork));
        let mut ballot: Vector = words.into_iter().map(|word| self.unshare(word, false)).collect();
        ballot.resize(4, Src::word(0));
        ballot
    }

    fn shuffle(&mut self, intrinsic: &Intrinsic, shuffle: Shuffle) -> Vector {
        let distance = self.src(intrinsic.srcs[1]);
        let words = self.vector(intrinsic.srcs[0]);
        let exchange = |word: Src| {
            let inst =
                self.inst(Opcode::Shfl, Fields { ty: unsigned(word.half), shuffle, ..Fields::default() });
            self.push_scalar(inst.reading(word).reading(distance).with_effect(ACTIVE), word.half)
        };
        words.into_iter().map(exchange).collect()
    }

    fn scan_component(&mut self, intrinsic: &Intrinsic, component: u8, bits: u8) -> Result<Src> {
        let op = intrinsic.reduction_op();
        let value = self.src(intrinsic.srcs[0].channel(component));
        let by_cluster = !matches!(intrinsic.op(), Op::Reduce | Op::InclusiveScan | Op::ExclusiveScan);
        let scan = self.scan(op, value, bits, by_cluster)?;
        Ok(match intrinsic.op() {
            Op::Reduce | Op::ReduceClustersIr3 => scan.total,
            Op::ExclusiveScan => scan.exclusive,
            Op::ExclusiveScanClustersIr3 => {
                self.combine(op, scan.exclusive, self.src(intrinsic.srcs[1]), bits)?
            }
            _ => scan.inclusive,
        })
    }

    /// Admits one fiber at a time to a running total; or one cluster, where `value` is already
    /// scanned within each.
    fn scan(&mut self, op: AluOp, value: Src, bits: u8, by_cluster: bool) -> Result<Scan> {
        let identity = op
            .identity(bits)
            .ok_or_else(|| Error::unsupported(format_args!("a reduction by {}", op.name())))?;
        let total = element(self.new_array(Class::shared(false), 1), 0);
        self.share(total, Src::word(identity as u32));
        let header = self.begin_loop();
        let exclusive = self.unshare(total, value.half);
        let inclusive = self.combine(op, exclusive, value, bits)?;
        let first = self.inst(Opcode::GetOne, Fields::default());
        let mut turn = if by_cluster {
            self.fork(self.last_of_cluster()?, true)
        } else {
            self.fork(first.clone(), true)
        };
        if by_cluster {
            // The last fibers of later clusters come here too, and must go round again.
            self.share(total, inclusive);
            let is_first = self.fork(first, true);
            self.leave_iteration(Jump::Break);
            self.join_without_else(is_first);
            self.otherwise(&mut turn);
        } else {
            self.share(total, inclusive);
        }
        self.leave_iteration(Jump::Break);
        if by_cluster {
            self.join(turn)
        } else {
            self.join_without_else(turn)
        }
        self.end_loop(header);
        Ok(Scan { exclusive, inclusive, total: self.unshare(total, value.half) })
    }

    fn combine(&mut self, op: AluOp, a: Src, b: Src, bits: u8) -> Result<Src> {
        if op == AluOp::Imul && bits == 32 {
            let low = self.op(Opcode::MullU, &[a, b]);
            let partial = self.op(Opcode::MadShM16, &[a, b, low]);
            return Ok(self.op(Opcode::MadShM16, &[b, a, partial]));
        }
        self.scalar_alu(op, &[a, b], bits, bits)
    }
}
