//! The in-memory form of a shader.

mod cfg;
mod function;
mod info;
mod inst;
mod query;
mod shader;
mod source;
mod types;

pub use cfg::Cfg;
pub use function::{Block, BlockId, Function, Hint, If, Loop, Node, visit_nodes, visit_nodes_mut};
pub use info::{
    Api, DerivativeGroup, FloatControls, FloatMode, Geometry, ResourceCounts, ShaderInfo, TessPrimitive,
    Tessellation,
};
pub use inst::{
    Alu, AluFlags, Call, Constant, Def, Deref, DerefKind, Inst, InstKind, Jump, Origin, Phi, Unknown, Value,
};
pub use shader::{FuncId, Initializer, Location, Modes, Qualifiers, Shader, VarId, Variable, Variables};
pub use source::{AluSrc, MAX_COMPONENTS, Operand, Scalar, Swizzle};
pub use types::{Member, Opaque, OpaqueKind, Type, TypeId, Types};
