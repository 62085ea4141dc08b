//! Makes the SSA form fit the hardware: operands that encode, and few enough special registers.

mod immediates;
mod operands;
mod special;

pub use immediates::Immediates;
pub use operands::fit_operands;
pub use special::assign_special_registers;
