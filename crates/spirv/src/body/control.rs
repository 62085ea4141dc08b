//! Builds the tree of ifs and loops. Phis and the flags of scopes become variables, which the front end promotes.

use nir::{AluType, BaseType, Intrinsic, IntrinsicOp, Jump, Node, Value};
use rustc_hash::FxHashMap;
use spv::Op;

use super::{Body, Object};
use crate::instruction::{Id, Instruction};
use crate::pointer::Pointer;
use crate::structure::{Block, Blocks, Condition, Scope, Statement};
use crate::{Result, malformed};

impl Body<'_, '_, '_, '_> {
    pub(super) fn function(&mut self, id: Id) -> Result {
        let instructions = self.reader.module.function(id)?;
        self.result_types = instructions.iter().filter(|it| it.ty != 0).map(|it| (it.id, it.ty)).collect();
        self.enter(&instructions[0]);
        self.receive_parameters(instructions)?;
        let mut literal_words = FxHashMap::default();
        for switch in instructions.iter().filter(|instruction| instruction.op == Op::Switch) {
            let [selector] = switch.operands()?;
            literal_words
                .insert(selector, self.reader.vector_type(self.type_of(selector))?.0.bit_size.div_ceil(32));
        }
        let blocks = Blocks::new(instructions)?;
        let tree = blocks.tree(&|selector| literal_words.get(&selector).map_or(1, |&words| words.into()))?;
        self.statements(&blocks, &tree)
    }

    fn statements(&mut self, blocks: &Blocks, list: &[Statement]) -> Result {
        for statement in list {
            match statement {
                Statement::Block(label) => self.block(&blocks.by_label[label])?,
                Statement::Edge { from, to } => self.edge(*from, &blocks.by_label[to])?,
                Statement::If { condition, then, otherwise, hint, header } => {
                    self.enter(blocks.by_label[header].terminator);
                    let (condition, origin) = (self.condition(condition)?, self.b.origin);
                    self.b.push_if(condition);
                    let outcome = self.statements(blocks, then).and_then(|()| {
                        self.b.push_else();
                        self.statements(blocks, otherwise)
                    });
                    self.b.pop_if();
                    if let Some(Node::If(branch)) = self.b.last_node() {
                        (branch.hint, branch.origin) = (*hint, origin);
                    }
                    outcome?;
                }
                Statement::Loop { body, hint, header } => {
                    self.b.push_loop();
                    let outcome = self.statements(blocks, body);
                    self.b.pop_loop();
                    let origin = self.reader.origin(blocks.by_label[header].terminator);
                    if let Some(Node::Loop(repeat)) = self.b.last_node() {
                        (repeat.hint, repeat.origin) = (*hint, origin);
                    }
                    outcome?;
                }
                Statement::SetFlag(scope, has_left) => {
                    let (flag, value) = (self.flag(*scope), self.b.imm_bool(*has_left));
                    self.store(&flag, &Object::Vector(value))?;
                }
                Statement::Break | Statement::Return => {
                    self.b.insert_jump(if matches!(statement, Statement::Break) {
                        Jump::Break
                    } else {
                        Jump::Return
                    });
                    break;
                }
                Statement::Leave(_) => {
                    return Err(malformed("a branch leaves a construct that it is not in"));
                }
            }
        }
        Ok(())
    }

    fn block(&mut self, block: &Block) -> Result {
        for instruction in block.body {
            if instruction.op == Op::Phi {
                self.enter(instruction);
                let variable = self.phi(instruction)?;
                let object = self.load(&variable)?;
                self.objects.insert(instruction.id, object);
            } else {
                self.instruction(instruction)?;
            }
        }
        self.enter(block.terminator);
        match block.terminator.op {
            Op::Kill | Op::TerminateInvocation => self.fragment_effect(IntrinsicOp::Terminate),
            Op::ReturnValue => {
                let place =
                    self.result.clone().ok_or_else(|| malformed("a void function returns a value"))?;
                let object = self.object(block.terminator.operands::<1>()?[0])?;
                self.store(&place, &object)
            }
            _ => Ok(()),
        }
    }

    pub(super) fn fragment_effect(&mut self, op: IntrinsicOp) -> Result {
        if self.reader.shader.info.stage != launch::Stage::Fragment {
            return Err("only a fragment shader can discard".into());
        }
        self.b.effect(Intrinsic::new(op, &[]));
        Ok(())
    }

    /// A phi is read at the top of its block, so these stores cannot disturb each other.
    fn edge(&mut self, from: Id, to: &Block) -> Result {
        for phi in to.body.iter().filter(|instruction| instruction.op == Op::Phi) {
            self.reader.spend(1)?;
            if let Some(&[value, _]) =
                phi.words.as_chunks().0.iter().find(|[_, predecessor]| *predecessor == from)
            {
                let (variable, object) = (self.phi(phi)?, self.object(value)?);
                self.store(&variable, &object)?;
            }
        }
        Ok(())
    }

    fn phi(&mut self, phi: &Instruction) -> Result<Pointer> {
        if !self.phis.contains_key(&phi.id) {
            let name = Some(self.reader.module.name(phi.id)).filter(|name| !name.is_empty());
            let ty = self.reader.data_type(phi.ty)?;
            let variable = self.temporary(name.unwrap_or(".phi"), ty);
            self.phis.insert(phi.id, variable);
        }
        Ok(self.phis[&phi.id].clone())
    }

    fn flag(&mut self, scope: Scope) -> Pointer {
        if !self.flags.contains_key(&scope) {
            let ty = self.reader.shader.types.vector(AluType::new(BaseType::Bool, 1), 1);
            let variable = self.temporary(".skips_rest", ty);
            self.flags.insert(scope, variable);
        }
        self.flags[&scope].clone()
    }

    fn condition(&mut self, condition: &Condition) -> Result<Value> {
        match condition {
            Condition::Value(id) => self.sized(*id, 1),
            Condition::StillIn(scope) => {
                let flag = self.flag(*scope);
                let has_left = self.load(&flag).and_then(|object| self.as_vector(&object))?;
                Ok(self.b.inot(has_left))
            }
            Condition::Case { selector, literals, is_negated } => {
                self.reader.spend(literals.len())?;
                let (selector, b) = (self.numbers(*selector, 1)?, &mut *self.b);
                let tests =
                    Vec::from_iter(literals.iter().map(|&literal| b.ieq_imm(selector, literal as i64)));
                let any = tests
                    .into_iter()
                    .reduce(|any, test| b.ior(any, test))
                    .unwrap_or_else(|| b.imm_bool(false));
                Ok(if *is_negated { b.inot(any) } else { any })
            }
        }
    }
}
