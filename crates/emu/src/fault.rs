//! Why a run could not go on.

use isa::Opcode;

/// The end of a run that did not finish.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct Fault {
    /// In the listing, from 1.
    pub line: u32,
    pub cause: Cause,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    #[error("still running after {0} cycles; if this is not an endless loop, raise the budget")]
    OutOfBudget(u64),
    #[error(
        "this barrier cannot complete: {ended} of the workgroup's {waves} waves have ended without reaching it"
    )]
    StuckBarrier { ended: usize, waves: usize },
    #[error("what {0} does here is not established, so it cannot be emulated")]
    Undefined(Opcode),
    #[error("the wave runs out of the program without reaching an end")]
    NoEnd,
    #[error("a workgroup has 1 to {limit} fibers, not {fibers}")]
    WorkgroupSize { fibers: u64, limit: u32 },
    #[error("a fiber needs {bytes} bytes of private memory, and the emulator has {limit}")]
    PrivateMemory { bytes: u32, limit: u32 },
    #[error("only a fragment shader draws a picture")]
    NotAFragmentShader,
}
