//! Calls. A shader cannot be recursive, so each function has one fixed place for its values.

use cranelift_entity::SecondaryMap;

use super::pointer::Pointer;
use super::{Invocation, Lane, MAX_SCALARS, Machine, Result, Vector, flow, too_large};
use crate::*;

/// What a run keeps for one function.
#[derive(Clone)]
pub struct Frame {
    pub id: FuncId,
    pub cfg: Cfg,
    /// Each value's first row in the file. A row is one component in every lane.
    pub rows: SecondaryMap<Value, usize>,
    /// By parameter, then by lane.
    arguments: Vec<Vec<Argument>>,
}

#[derive(Clone, Copy, Default)]
pub struct Argument {
    value: Vector,
    pub pointer: Option<Pointer>,
}

/// The frames of all functions, and the number of rows that they take together.
pub fn frames(shader: &Shader, lanes: usize) -> Result<(SecondaryMap<FuncId, Option<Frame>>, usize)> {
    let (mut frames, mut row_count) = (SecondaryMap::new(), 0);
    for (id, func) in shader.functions.iter() {
        let mut rows = SecondaryMap::new();
        for value in func.values() {
            rows[value] = row_count;
            row_count += usize::from(func.components(value));
            if row_count * lanes > MAX_SCALARS {
                return Err(too_large(func[value].origin));
            }
        }
        frames[id] = Some(Frame { id, cfg: Cfg::new(func), rows, arguments: Vec::new() });
    }
    Ok((frames, row_count))
}

impl Machine<'_> {
    /// Leaves in `active` the lanes that come back.
    pub(super) fn call(&mut self, call: &Call, origin: Origin, active: &mut Vec<Lane>) -> Result<()> {
        self.spend(1, origin)?;
        let mut frame = self.idle_frames[call.callee]
            .take()
            .ok_or_else(|| Diagnostic::new(origin, "a shader cannot be recursive"))?;
        frame.arguments = call.args.iter().map(|&argument| self.pass(argument, active)).collect();
        let caller = self.enter(frame);
        let returned = self.run_function(std::mem::take(active));
        self.idle_frames[call.callee] = Some(self.enter(caller));
        *active = returned?;
        Ok(())
    }

    /// Runs the current function, and gives the lanes that reach its end or return.
    pub(super) fn run_function(&mut self, active: Vec<Lane>) -> Result<Vec<Lane>> {
        self.initialise_variables(Some(self.frame.id), &active);
        let mut exits = flow::Exits::default();
        let finished = self.run_list(&self.func.body, active, &mut exits)?;
        Ok(flow::merge(finished, exits.returned))
    }

    /// Makes a frame the current one, and gives the one that was.
    fn enter(&mut self, frame: Frame) -> Frame {
        self.func = &self.shader.functions[frame.id];
        std::mem::replace(&mut self.frame, frame)
    }

    fn pass(&mut self, value: Value, active: &[Lane]) -> Vec<Argument> {
        let mut arguments = vec![Argument::default(); self.lanes];
        for &lane in active {
            arguments[lane] =
                Argument { value: self.vector(value, lane), pointer: self.pointer(value, lane) };
        }
        arguments
    }

    pub(super) fn argument(&self, load: &Intrinsic, lane: Lane) -> Option<Argument> {
        let parameter = (load.op() == IntrinsicOp::LoadParam).then(|| load.param_idx() as usize)?;
        Some(self.frame.arguments.get(parameter)?[lane])
    }

    pub(super) fn load_param(&self, at: Invocation) -> Option<Vector> {
        self.argument(at.intrinsic, at.lane).map(|argument| argument.value)
    }
}
