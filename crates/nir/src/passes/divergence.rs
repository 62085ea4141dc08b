//! Finds which values can differ between the invocations of a wave.
//!
//! After Sampaio and others, "Divergence Analysis" (2013): everything starts out uniform, and sweeps
//! spread divergence through data and through the phis that divergent branches control. A value that is uniform
//! within a loop is temporally divergent after it, if invocations leave in different iterations.

use cranelift_entity::SecondaryMap;

use crate::*;

/// Why a value can differ between invocations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Divergent {
    /// As an input or an invocation's number does.
    ByNature,
    /// It reads this value, which differs.
    Reads(Value),
    /// It reads this value of a loop that invocations leave in different iterations.
    AfterLoop(Value),
    /// It is a phi where invocations meet that have taken different ways.
    AtJoin,
}

pub type Causes = SecondaryMap<Value, Option<Divergent>>;

/// Sets `divergent` on every value and loop.
///
/// A uniform value that is used after a divergent loop stays uniform, though its users do not. Run
/// [`super::convert_to_lcssa`] first to give it a divergent phi.
pub fn analyze_divergence(shader: &mut Shader) {
    shader.info.has_divergence = true;
    for func in shader.functions.values_mut() {
        analyze(func, None);
    }
}

/// The same analysis, which also gives the first cause that it finds for each divergent value.
pub fn explain_divergence(func: &mut Function) -> Causes {
    let mut causes = Causes::new();
    analyze(func, Some(&mut causes));
    causes
}

fn analyze(func: &mut Function, causes: Option<&mut Causes>) {
    func.insts.values_mut().for_each(|inst| inst.def.divergent = false);
    let mut body = std::mem::take(&mut func.body);
    let is_temporally_divergent = vec![false; func.insts.len()];
    let mut analysis =
        Analysis { func, causes, is_temporally_divergent, loops: Vec::new(), loops_seen: 0, changed: true };
    while std::mem::take(&mut analysis.changed) {
        analysis.loops_seen = 0;
        analysis.list(&mut body, None, false, Join::Uniform);
        analysis.changed &= !analysis.loops.is_empty();
    }
    func.body = body;
}

#[derive(Clone, Copy, Default, PartialEq)]
struct LoopState {
    divergent_break: bool,
    divergent_continue: bool,
}

/// How the invocations of a wave arrive at a block.
#[derive(Clone, Copy, PartialEq)]
enum Join {
    Uniform,
    /// By different edges, or at different times.
    Divergent,
    /// Together from before a loop, but by different back edges.
    DivergentBackEdges,
}

struct Analysis<'a, 'c> {
    func: &'a mut Function,
    causes: Option<&'c mut Causes>,
    /// Values of a finished loop that invocations left in different iterations.
    is_temporally_divergent: Vec<bool>,
    loops: Vec<LoopState>,
    loops_seen: usize,
    changed: bool,
}

impl Analysis<'_, '_> {
    fn is_divergent(&self, value: Value) -> bool {
        self.func[value].def.divergent || self.is_temporally_divergent[value.as_u32() as usize]
    }

    /// `is_split`: whether only some of the invocations in `innermost`'s iteration run this list.
    fn list(&mut self, list: &mut [Node], innermost: Option<usize>, is_split: bool, mut join: Join) {
        for node in list {
            match node {
                Node::Block(block) => {
                    self.block(*block, join);
                    if let Some((state, jump)) =
                        innermost.map(|i| &mut self.loops[i]).zip(self.func.jump(*block))
                    {
                        let before = *state;
                        state.divergent_continue |= jump == Jump::Continue && is_split;
                        state.divergent_break |=
                            jump == Jump::Break && (is_split || state.divergent_continue);
                        self.changed |= *state != before;
                    }
                }
                Node::If(branch) => {
                    let divergent = self.is_divergent(branch.condition);
                    self.list(&mut branch.then_body, innermost, is_split || divergent, Join::Uniform);
                    self.list(&mut branch.else_body, innermost, is_split || divergent, Join::Uniform);
                    let arms = [&branch.then_body, &branch.else_body];
                    let both_arrive = arms.iter().all(|arm| self.func.jump(Node::last_block(arm)).is_none());
                    join = if divergent && both_arrive { Join::Divergent } else { Join::Uniform };
                }
                Node::Loop(repeat) => join = self.repeat(repeat),
            }
        }
    }

    fn repeat(&mut self, repeat: &mut Loop) -> Join {
        let id = self.loops_seen;
        self.loops_seen += 1;
        self.loops.resize(self.loops.len().max(self.loops_seen), LoopState::default());
        self.set_temporally_divergent(&repeat.body, false);
        let header = if self.loops[id].divergent_continue { Join::DivergentBackEdges } else { Join::Uniform };
        self.list(&mut repeat.body, Some(id), false, header);
        let LoopState { divergent_break, divergent_continue } = self.loops[id];
        repeat.divergent = divergent_break || divergent_continue;
        if !divergent_break {
            return Join::Uniform;
        }
        self.set_temporally_divergent(&repeat.body, true);
        Join::Divergent
    }

    /// Clearing spares the loops within, which have finished as far as this loop's header sees.
    fn set_temporally_divergent(&mut self, list: &[Node], marked: bool) {
        for node in list {
            match node {
                Node::Block(block) => {
                    for &value in &self.func[*block].insts {
                        self.is_temporally_divergent[value.as_u32() as usize] =
                            marked && self.func[value].as_const().is_none();
                    }
                }
                Node::If(branch) => [&branch.then_body, &branch.else_body]
                    .iter()
                    .for_each(|arm| self.set_temporally_divergent(arm, marked)),
                Node::Loop(repeat) if marked || !repeat.divergent => {
                    self.set_temporally_divergent(&repeat.body, marked)
                }
                Node::Loop(_) => {}
            }
        }
    }

    fn block(&mut self, block: BlockId, join: Join) {
        for i in 0..self.func[block].insts.len() {
            let value = self.func[block].insts[i];
            if !self.func[value].def.divergent
                && self.func[value].def.exists()
                && self.diverges(&self.func[value], join)
            {
                if let Some(causes) = self.causes.take() {
                    causes[value] = Some(self.cause(&self.func[value], join));
                    self.causes = Some(causes);
                }
                self.func[value].def.divergent = true;
                self.changed = true;
            }
        }
    }

    /// For an instruction that [`Self::diverges`].
    fn cause(&self, inst: &Inst, join: Join) -> Divergent {
        let mut culprit = None;
        inst.for_each_src(|src| culprit = culprit.or(Some(src).filter(|&src| self.is_divergent(src))));
        if let Some(read) = inst.as_intrinsic().filter(|it| it.op() == IntrinsicOp::ReadInvocation) {
            culprit = Some(read.srcs[1]);
        }
        let is_by_nature =
            inst.as_intrinsic().is_some_and(|it| it.op().info().divergence == Divergence::Divergent);
        match culprit {
            _ if is_by_nature => Divergent::ByNature,
            Some(src) if self.func[src].def.divergent => Divergent::Reads(src),
            Some(src) => Divergent::AfterLoop(src),
            None if inst.is_phi() && join != Join::Uniform => Divergent::AtJoin,
            None => Divergent::ByNature,
        }
    }

    fn diverges(&self, inst: &Inst, join: Join) -> bool {
        let mut any_source = false;
        inst.for_each_src(|src| any_source |= self.is_divergent(src));
        match &inst.kind {
            InstKind::Phi(phi) => {
                any_source
                    || join == Join::Divergent
                    || (join == Join::DivergentBackEdges && phi.srcs.len() > 2)
            }
            InstKind::Intrinsic(intrinsic) => self.intrinsic_diverges(intrinsic, any_source),
            InstKind::Unknown(_) => true,
            _ => any_source,
        }
    }

    fn intrinsic_diverges(&self, intrinsic: &Intrinsic, any_source: bool) -> bool {
        let shared_by_all =
            Modes::UNIFORM | Modes::UBO | Modes::PUSH_CONST | Modes::SSBO | Modes::SHARED | Modes::CONSTANT;
        match (intrinsic.op(), intrinsic.op().info().divergence) {
            (IntrinsicOp::LoadReg | IntrinsicOp::LoadRegIndirect, _) => true,
            (IntrinsicOp::ReadInvocation, _) => self.is_divergent(intrinsic.srcs[1]),
            (IntrinsicOp::Reduce, _) => intrinsic.cluster_size() != 0,
            (IntrinsicOp::LoadDeref, _) => {
                any_source
                    || !self.func[intrinsic.srcs[0]]
                        .as_deref()
                        .is_some_and(|deref| shared_by_all.contains(deref.modes))
            }
            (_, Divergence::Uniform) => false,
            (_, Divergence::Divergent) => true,
            (_, Divergence::Sources) => any_source,
        }
    }
}
