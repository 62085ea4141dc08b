//! The driver's side of a shader run: resources, const layout and results.
//!
//! This crate knows neither NIR nor machine code. It holds the vocabulary that they share, and all that
//! the interpreter and the emulator must see alike: [`Inputs`] become a [`Memory`] and a const file
//! through a [`Driver`], and end as a [`RunResult`].

mod driver;
pub mod driver_param;
mod inputs;
mod layout;
pub mod linkage;
mod memory;
mod quad;
mod resource;
mod result;
mod slot;
mod stage;
mod texture;
mod workgroup;

pub use driver::{CLOCK_ADDRESS, CONST_WORDS, ConstFile, Driver};
pub use inputs::{
    Buffer, Descriptor, Inputs, InputsError, MAX_RESOURCES, MAX_WORDS, NamedResource, NamedWords, Names,
    SysVals, Varying, Vec4, WrittenInputs,
};
pub use layout::{ConstLayout, PushConsts, PushKind, Region, RegionKind, UboRange};
pub use linkage::{Domain, Linkage};
pub use memory::{BufferId, Memory, Overrun, TextureId};
pub use quad::Fragment;
pub use resource::{Alias, Dim, ResourceKind, ResourceName, Shape};
pub use result::{Contents, Hazard, Outputs, RunResult};
pub use slot::Slot;
pub use stage::Stage;
pub use texture::{Compare, Distance, Filter, Lookup, TexelType, Texture, Wrap, unpack_pair};
pub use workgroup::FiberOrder;
