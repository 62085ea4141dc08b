//! The preamble, which one fiber runs before a draw: finding it, and building in it.

use nir::{BlockId, Builder, Cursor, Def, Function, Intrinsic, IntrinsicOp as Op, Node, Value};

pub fn existing(func: &Function) -> Option<&nir::If> {
    let Some(Node::If(start)) = func.body.get(1) else { return None };
    func.intrinsic_of(start.condition, Op::PreambleStartIr3).map(|_| start)
}

/// The place in the function's body at which the main program starts.
pub fn main_start(func: &Function) -> usize {
    if existing(func).is_some() { 2 } else { 0 }
}

pub fn first_main_block(func: &Function) -> BlockId {
    Node::first_block(&func.body[main_start(func)..])
}

/// Puts the whole main program under a condition.
pub fn guard_main(func: &mut Function, condition: impl FnOnce(&mut Builder) -> Value) {
    let [head, idle, tail] = [(); 3].map(|()| Node::Block(func.new_block()));
    let then_body = func.body.split_off(main_start(func));
    func.body.push(head);
    let condition = func.build(Cursor::End, condition);
    let guard =
        nir::If { condition, then_body, else_body: vec![idle], hint: None, origin: nir::Origin::default() };
    func.body.extend([Node::If(guard), tail]);
}

/// The block that the elected fiber starts with.
pub fn body(func: &Function) -> Option<BlockId> {
    let Some(Node::If(election)) = existing(func)?.then_body.get(1) else { return None };
    Some(Node::first_block(&election.then_body))
}

/// Builds at the start of the preamble, where copies to the const file belong.
pub fn prepend(func: &mut Function, build: impl FnOnce(&mut Builder)) {
    build_at(func, body(func).map(Cursor::BlockStart), build);
}

pub fn append(func: &mut Function, build: impl FnOnce(&mut Builder)) {
    build_at(func, body(func).and_then(|body| func[body].insts.last().copied()).map(Cursor::Before), build);
}

/// Without a cursor, there is no preamble yet.
fn build_at(func: &mut Function, cursor: Option<Cursor>, build: impl FnOnce(&mut Builder)) {
    match cursor {
        Some(cursor) => func.build(cursor, build),
        None => func.build(Cursor::Start, |b| {
            for op in [Op::PreambleStartIr3, Op::ElectAnyIr3] {
                let is_chosen = b.load(op, &[], Def::BOOL);
                b.push_if(is_chosen);
            }
            build(b);
            b.effect(Intrinsic::new(Op::PreambleEndIr3, &[]));
            b.pop_if();
            b.pop_if();
        }),
    }
}
