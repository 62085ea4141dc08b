//! Every pane that the page has.

use yew::prelude::*;

use crate::page::panes::*;
use crate::views::Form;

pub struct Pane {
    /// Its name in links.
    pub id: &'static str,
    pub title: &'static str,
    /// A pane that is opened joins the others of its family.
    pub family: Family,
    /// For a newcomer. What stands in square brackets is in the glossary.
    pub about: &'static str,
    pub contents: fn() -> Html,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    Source,
    Given,
    Nir,
    Ir3,
    Code,
    Run,
}

macro_rules! panes {
    ($($id:literal $title:literal $family:ident $about:literal { $($contents:tt)* })*) => {
        pub static PANES: &[Pane] =
            &[$(Pane { id: $id, title: $title, family: Family::$family, about: $about, contents: || html! { $($contents)* } }),*];
    };
}

panes! {
    "source" "Source" Source "The [shader]: a small program for the GPU." { <Source /> }
    "final-nir" "Final NIR" Nir "Step 1: simple operations, in [NIR]." { <Stage form={Form::FinalNir} /> }
    "ir3" "ir3" Ir3 "Step 2: the GPU's own instructions, [ir3]." { <Stage form={Form::Ir3} /> }
    "scheduled" "Scheduled" Code "Step 3: assembly, with [registers] and [nops]." { <Scheduled /> }
    "hex" "Hex" Code "Step 4: its bits." { <Hex /> }
    "picture" "Picture" Run "Drawn by that very code, on an [emulator]." { <LargePicture /> }
    "result" "Result" Run "The [emulator] beside the [interpreter]." { <Results /> }
    "profile" "Profile" Run "How long the whole GPU would take, and what limits it." { <Profiler /> }
    "wave" "Wave" Run "One [wave] over time, with a row for each [fiber]." { <WavePlayer /> }
    "debugger" "Debugger" Run "One [wave], an instruction at a time." { <Debugger /> }
    "verify" "Verify" Run "Whether the code does what the source says, on many inputs." { <Verifier /> }
    "scheduler" "Scheduler" Ir3 "The order of one [block], and why each instruction went when it did." { <SchedulerSteps /> }
    "allocator" "Allocator" Ir3 "Each value's [live range], in its [register]." { <Allocator /> }
    "why" "Why" Nir "Where the selected line came from, and whether it is [divergent]." { <Why /> }
    "passes" "Passes" Nir "What each [pass] of the compiler changed." { <PassList /> }
    "rules" "Rules" Given "Rewrite rules of your own, one on each line." { <GivenRules /> }
    "first-nir" "First NIR" Nir "The source as [NIR], before any [pass]." { <Reprinted form={Form::FirstNir} /> }
    "legacy" "Legacy NIR" Nir "The source as older versions of Mesa printed it." { <Reprinted form={Form::Legacy} /> }
    "flow" "Flow" Ir3 "The [blocks], and the branches between them." { <Flow /> }
    "resources" "Resources" Ir3 "What limits the [occupancy]." { <Resources /> }
    "compare" "Compare" Ir3 "Two programs side by side." { <Comparer /> }
    "gpus" "All GPUs" Ir3 "This shader on each design of GPU." { <GpuTable /> }
    "inputs" "Inputs" Given "The numbers and textures that the shader is run on." { <Inputs /> }
    "inputs-json" "JSON" Given "The inputs as text." { <InputsJson /> }
    "facts" "Facts" Given "What a pasted log leaves out." { <Facts /> }
    "lesson" "Lessons" Given "The course, or the exercise that you are doing." { <Lesson /> }
    "author" "Write an exercise" Given "Set a task for others, and hand it out as a link." { <Author /> }
}

/// The shader at four points of the compiler, in order.
pub const FOUR_VIEWS: [&str; 4] = ["final-nir", "ir3", "scheduled", "hex"];

impl Pane {
    pub fn by_id(id: &str) -> Option<&'static Pane> {
        PANES.iter().find(|pane| pane.id == id)
    }

    pub fn plain_about(&self) -> String {
        self.about.replace(['[', ']'], "")
    }
}

impl PartialEq for Pane {
    fn eq(&self, other: &Pane) -> bool {
        self.id == other.id
    }
}
