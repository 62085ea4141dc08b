//! The panes, one module each.

mod compare;
mod debugger;
mod drawing;
mod flow;
mod inputs;
mod json;
mod language;
mod lesson;
mod machine;
mod passes;
mod picture;
mod player;
mod profile;
mod resources;
mod results;
mod texts;
mod verify;
mod words;

pub use compare::{Comparer, GpuTable};
pub use debugger::Debugger;
pub use flow::Flow;
pub use inputs::Inputs;
pub use json::{Facts, InputsJson};
pub use lesson::Lesson;
pub use machine::{Hex, Scheduled};
pub use passes::PassList;
pub use profile::Profiler;
pub use resources::Resources;
pub use results::Results;
pub use texts::{Reprinted, Source, Stage};
pub use verify::Verifier;
