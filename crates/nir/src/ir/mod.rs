//! The in-memory form of a shader.

mod cfg;
mod function;
mod info;
mod inst;
mod ledger;
mod origin;
mod query;
mod shader;
mod source;
mod types;

pub use cfg::Cfg;
pub use function::{Block, BlockId, Function, Hint, If, Loop, Node, visit_nodes, visit_nodes_mut};
pub use info::{
    Api, DerivativeGroup, FloatControls, FloatMode, Geometry, InputForm, ResourceCounts, ShaderInfo,
    Tessellation,
};
pub use inst::{
    Alu, AluFlags, Call, Constant, Def, Deref, DerefKind, Inst, InstKind, Jump, Phi, Unknown, Value,
};
pub use ledger::{Firing, Ledger, Making, Stamp};
pub(crate) use origin::Inlining;
pub use origin::{FileId, InlinedSpan, Origin, Origins, Position, Span, SpanReader};
pub use shader::{
    DeclaredTextures, FuncId, Initializer, Location, Modes, Qualifiers, Shader, VarId, Variable, Variables,
};
pub use source::{AluSrc, MAX_COMPONENTS, Operand, Scalar, Swizzle};
pub use types::{Member, Opaque, OpaqueKind, Type, TypeId, Types};
