//! What the page asks of the worker, and what it gets back. Both travel in the postcard format, which is read
//! several times faster than JSON but cannot leave fields out.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use workbench::{decisions, diff, exercise};

use crate::ties::Ties;
use crate::views::{Form, Text, View, Views};

/// The picture is a square of this side, and is drawn in strips of so many rows.
pub const PICTURE_SIZE: u32 = 256;
pub const STRIP_ROWS: u32 = 8;
pub const STRIPS: u32 = PICTURE_SIZE / STRIP_ROWS;
/// A sketch has one pixel for each square of this side.
pub const SKETCH_STRIDE: u32 = 8;
pub const MOST_PAINTERS: usize = 7;
/// The debug flag that switches the scheduler off.
pub const NO_SCHEDULER: &str = "nosched";

#[derive(Serialize, Deserialize)]
pub struct Message {
    /// The session that this and later requests are about, if it has changed, as JSON.
    pub session: Option<String>,
    pub request: Request,
}

#[derive(Serialize, Deserialize)]
pub enum Reply<'a> {
    Progress(Progress),
    /// The worker has to fetch and start this first.
    Loading(workbench::Library),
    /// Holds a `lab::Result` of the query's answer.
    Answer(&'a [u8]),
}

/// What the worker is doing.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub activity: String,
    /// How much is done, and of how much, where that is known.
    pub share: Option<(u32, u32)>,
}

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).unwrap_or_default()
}

pub fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Option<T> {
    postcard::from_bytes(bytes).ok()
}

pub trait Query: Clone + PartialEq + Into<Request> + 'static {
    type Answer: Serialize + DeserializeOwned;
    const ROLE: Role;
}

/// Each has a thread of its own. All but the first wait for the whole of the module.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Compiles and runs: all that the first screen shows.
    Worker,
    /// What the user waits for in the other panes.
    Inspector,
    /// Short errands that compile nothing, so that they are done even while a shader hangs.
    Clerk,
    /// Work that takes many runs, or that the first screen does not show. It holds up no keystroke.
    Verifier,
    /// Helps the worker with a slow picture.
    Painter(usize),
}

impl Role {
    pub const COUNT: usize = Role::Painter(MOST_PAINTERS).index();

    pub const fn index(self) -> usize {
        match self {
            Role::Worker => 0,
            Role::Inspector => 1,
            Role::Clerk => 2,
            Role::Verifier => 3,
            Role::Painter(number) => Role::Verifier.index() + 1 + number,
        }
    }

    /// Its long work is shown with a way to cancel it, and is not started again after it has hung the page.
    pub fn is_waited_for(self) -> bool {
        matches!(self, Role::Worker | Role::Inspector)
    }
}

/// The published module is cut at this function too.
#[inline(never)]
fn answered<Q: crate::answers::Answer>(query: Q, bench: &crate::answers::Bench) -> Vec<u8> {
    encode(&query.answer(bench))
}

macro_rules! queries {
    ($($role:ident by $answerer:ident { $($query:ident -> $answer:ty, $activity:literal;)* })*) => {
        #[derive(Clone, Serialize, Deserialize)]
        pub enum Request { $($($query($query),)*)* }

        impl Request {
            /// What the page says while it waits.
            pub fn activity(&self) -> &'static str {
                match self { $($(Request::$query(_) => $activity,)*)* }
            }

            pub fn role(&self) -> Role {
                match self { $($(Request::$query(_) => Role::$role,)*)* }
            }

            pub fn answer(self, bench: &crate::answers::Bench) -> Option<Vec<u8>> {
                match self.role() { $(Role::$role => self.$answerer(bench),)* Role::Painter(_) => None }
            }

            $(
                /// Answers the requests of one role by their [`crate::answers::Answer`]. The published module is
                /// cut at these functions.
                #[inline(never)]
                fn $answerer(self, bench: &crate::answers::Bench) -> Option<Vec<u8>> {
                    match self {
                        $(Request::$query(query) => Some(answered(query, bench)),)*
                        _ => None,
                    }
                }
            )*
        }

        $($(
            impl Query for $query {
                type Answer = $answer;
                const ROLE: Role = Role::$role;
            }

            impl From<$query> for Request {
                fn from(query: $query) -> Request { Request::$query(query) }
            }
        )*)*
    };
}

queries! {
    Worker by answer_as_worker {
        Compile -> Code, "Compiling";
        Shaders -> Contents, "Reading the log";
        Run -> Ran, "Running";
        ShaderLine -> Option<Located>, "Reading the log";
        ResultRows -> inspect::results::Excerpt, "Running";
        ResultPictures -> Vec<(String, inspect::Picture)>, "Drawing";
        Draw -> Drawn, "Drawing";
        Play -> Drawn, "Playing";
    }
    Inspector by answer_as_inspector {
        Writer -> Option<u64>, "Tracing";
        SampleInputs -> String, "Making inputs";
        InputRows -> inspect::inputs::Sheet, "Making inputs";
        CheckInputs -> Vec<(u32, String)>, "Reading the inputs";
        ChangeInputs -> String, "Changing the inputs";
        Time -> f64, "Timing the compiler";
        AllGpus -> Vec<(String, lab::Result<Figures>)>, "Compiling for every GPU";
        Debug -> inspect::Frame, "Tracing";
        TimeLaunch -> lab::Profile, "Profiling";
        TryChange -> lab::WhatIf, "Timing the change";
        Binary -> Vec<u8>, "Making the file";
        Explain -> Explanation, "Explaining";
        Disassemble -> Option<String>, "Disassembling";
        Schedule -> Scheduling, "Recording the scheduler";
        Allocate -> decisions::Allocation, "Recording the allocator";
        Lineages -> Vec<decisions::Lineage>, "Recording the passes";
        RuleUses -> Vec<decisions::RuleUse>, "Trying the rules";
        Effect -> [lab::Result<Cost>; 2], "Timing the change";
        Lanes -> inspect::LanesOverTime, "Tracing";
        Grade -> exercise::Marks, "Checking the answer";
    }
    Clerk by answer_as_clerk {
        Link -> String, "Making the link";
        SetParameter -> String, "Changing the model";
        ReadFile -> String, "Reading the file";
        ShowSpirv -> Option<String>, "Reading the SPIR-V";
        ReadExercise -> exercise::Brief, "Reading the exercise";
        StartExercise -> (String, String), "Reading the exercise";
        ExerciseLink -> String, "Making the link";
        DraftExercise -> String, "Writing the exercise";
    }
    Verifier by answer_as_verifier {
        Verify -> lab::Verification, "Verifying";
        VerifyMesa -> MesaVerification, "Verifying";
        Tie -> Ties, "Naming the values";
        NirValues -> Vec<inspect::LineValues>, "Interpreting";
        FirstDifference -> Option<inspect::Moment>, "Looking for the first difference";
        Reprint -> View, "Converting";
        Passes -> Vec<Pass>, "Recording the passes";
        PassDiff -> Diff, "Comparing";
        Computerator -> lab::Export, "Making the file";
        Override -> lab::Export, "Making the file";
        Locate -> Located, "Looking for the address";
        Reduce -> Reduced, "Reducing";
        Compare -> Comparison, "Comparing";
        CompareResults -> diff::Results, "Running both";
    }
}

macro_rules! messages {
    ($($item:item)*) => { $(#[derive(Clone, PartialEq, Serialize, Deserialize)] $item)* };
}

/// Statistics by name.
pub type Figures = BTreeMap<String, u32>;

messages! {
    pub struct Compile;
    pub struct Shaders;
    pub struct Run;
    pub struct Verify;
    /// Of the listing that follows the NIR in the paste, at its lines there.
    pub struct VerifyMesa;
    pub struct Tie;
    /// What the NIR computes in one fiber.
    pub struct NirValues {
        pub wave: inspect::Wave,
        pub lane: u32,
    }
    pub struct FirstDifference;
    /// The last step before a moment that wrote this register in this fiber.
    pub struct Writer {
        pub moment: inspect::Moment,
        pub lane: u32,
        pub register: String,
    }
    pub struct Reduce;
    /// As JSON.
    pub struct SampleInputs;
    pub struct InputRows {
        pub lines: Range<u32>,
        pub unfolded: BTreeSet<inspect::inputs::List>,
    }
    /// Why the given inputs cannot be read, or else warnings about them, each with its line.
    pub struct CheckInputs;
    /// The inputs after these changes, as JSON.
    pub struct ChangeInputs(pub Vec<inspect::inputs::Change>);
    pub struct ResultRows {
        pub rows: Range<u32>,
        /// Otherwise what differs and what has changed comes first.
        pub in_order: bool,
    }
    /// The images that the run has stored to, with their titles.
    pub struct ResultPictures;
    /// The source as NIR, in a form that [`Form::is_reprint`].
    pub struct Reprint(pub Form);
    /// The source or the instructions of SPIR-V in base64 or hex, above the module itself; `None` for any other text.
    pub struct ShowSpirv;
    /// The whole picture of a scene, as one strip.
    pub struct Play(pub workbench::Scene);
    /// The chosen shader of a log, and the line of the source where its code starts; `None` if the source is one shader and nothing else.
    pub struct ShaderLine;
    pub struct Passes;
    /// What the pass of this name changed.
    pub struct PassDiff(pub String);
    /// The least time of a compile, from parsed NIR to words, in microseconds.
    pub struct Time;
    pub struct TimeLaunch(pub lab::ProfileOptions);
    /// With a change as [`lab::WhatIf`] names it.
    pub struct TryChange(pub lab::ProfileOptions, pub String);
    /// The session's model file, with this parameter set.
    pub struct SetParameter(pub String, pub f64);
    pub struct AllGpus;
    pub struct Computerator;
    pub struct Override;
    /// Of these strips of the picture, as many as can be drawn in a moment.
    pub struct Draw(pub Range<u32>);
    pub struct Debug(pub inspect::FrameRequest);

    /// Of the block of this name, or else of the one that takes longest.
    pub struct Schedule(pub Option<String>);
    pub struct Scheduling {
        /// Each block's name, and a few words on it.
        pub blocks: Vec<(String, String)>,
        pub chosen: decisions::BlockSchedule,
    }
    pub struct Allocate;
    /// Of these lines of the final NIR.
    pub struct Lineages(pub Vec<u32>);
    pub struct RuleUses;
    /// The cost of the compiler's code as the options are, and as they would be.
    #[derive(Copy)]
    pub enum Effect {
        WithoutLimit,
        WithoutRules,
        /// With no order given by hand.
        WithScheduler,
        WithoutScheduler,
    }
    pub struct Cost {
        pub figures: Figures,
        /// Of a usual frame or the inputs' dispatch, on a GPU that has a model.
        pub microseconds: Option<f64>,
    }
    pub struct Lanes(pub inspect::Wave);

    /// The session, as an answer to its exercise.
    pub struct Grade;
    pub struct ReadExercise(pub String);
    /// The title of the exercise in this file, and as JSON the session that it starts from.
    pub struct StartExercise(pub String);
    /// The fragment of a link to the start of the session's exercise.
    pub struct ExerciseLink;
    /// A file for the session's source, with this many slots as its target.
    pub struct DraftExercise(pub u32);

    pub struct Binary;
    /// The source that a file's bytes stand for.
    pub struct ReadFile(pub Vec<u8>);
    /// The text of words in hex; `None` if the text is anything else.
    pub struct Disassemble(pub String);

    /// Explains the token under the pointer; or else, as for the keyboard, the whole line.
    pub struct Explain {
        pub form: Form,
        pub line: u32,
        pub pointed: String,
        /// The line's word, in hex.
        pub word: Option<String>,
    }

    pub struct Explanation {
        /// Terms, each with its meaning.
        pub meanings: Vec<(String, String)>,
        pub word: u64,
        pub fields: Vec<inspect::BitField>,
    }

    /// A program that can be compared.
    #[derive(Copy, Debug)]
    pub enum Contender {
        Compiled,
        Mesa,
        /// The edited listing.
        Edited,
        /// The compiler's, with the pinned options.
        Pinned,
        /// That of the session's other text.
        Other,
    }

    pub struct Compare {
        /// Any other than `Scheduled` needs two compiled programs.
        pub form: Form,
        pub sides: [Contender; 2],
    }

    pub struct CompareResults(pub [Contender; 2]);

    /// An address on the GPU, or an offset in bytes. Its line is one of the listing.
    pub struct Locate(pub u64);

    pub struct Located {
        pub shader: u32,
        pub line: u32,
    }

    /// What the source holds.
    pub struct Contents {
        pub shaders: Vec<lab::ShaderEntry>,
        pub source_language: Option<workbench::Language>,
        /// Of a dump, whose words mean nothing on another.
        pub dumped_gpu: Option<String>,
        /// Whether the source's listings may be for the chosen GPU.
        pub fits_gpu: bool,
    }

    pub struct Link {
        pub view: BTreeMap<String, String>,
        /// Of the compiler's code, if that is known.
        pub fingerprint: Option<String>,
    }

    /// The compiler's work. Where assembly has been edited, `Scheduled` and all that follows from it are of that.
    pub struct Code {
        pub views: Views,
        /// Otherwise the source is machine code, which runs as it is.
        pub has_nir: bool,
        /// Why a scheduled line has its nops or flags.
        pub reasons: Vec<(u32, String)>,
        /// What was assumed, each with its line of the source or 0.
        pub notes: Vec<(u32, String)>,
        /// Of the compiler's own code.
        pub fingerprint: Option<String>,
        /// The listing that follows the NIR in the paste.
        pub mesa_listing: Option<Text>,
        /// How many lines of the source come before that.
        pub lines_before_mesa: u32,
        /// As Mesa prints it, with the name of its kind.
        pub hash: Option<String>,
        pub machine: inspect::Anatomy,
        pub is_double_wave: bool,
        /// Whether the source is GLSL, WGSL or SPIR-V.
        pub is_from_source: bool,
        pub presentation: workbench::Presentation,
        pub findings: Vec<lab::Finding>,
    }

    pub struct MesaVerification {
        /// The one that the listing is for.
        pub gpu: String,
        pub verification: lab::Verification,
    }

    /// Buffers and images may be large, so they are left to [`ResultRows`].
    pub struct Ran {
        pub emulated: lab::RunReport,
        /// `None` without NIR.
        pub interpreted: Option<lab::Result<lab::RunReport>>,
        pub trial: lab::Trial,
    }

    pub struct Reduced {
        pub reduction: lab::Reduction,
        /// Of the link to the reduced case.
        pub fragment: String,
    }

    pub struct Drawn {
        pub strips: Vec<lab::Strip>,
        /// The whole picture, coarsely; it comes with the first strips of a slow one.
        pub sketch: Option<Vec<u8>>,
        pub microseconds: f64,
    }

    pub struct Pass {
        /// Without its text.
        pub about: lab::Pass,
        /// In lines of text; `None` if it changed nothing.
        pub growth: Option<i64>,
    }

    pub struct Diff(pub Rc<[diff::Row]>);

    pub struct Comparison {
        /// Why the two may not be of a kind.
        pub caveats: Vec<Caveat>,
        /// For each side, its GPU and whatever else sets it apart from the other.
        pub traits: [String; 2],
        pub programs: lab::Result<ComparedPrograms>,
    }

    pub struct Caveat {
        pub text: String,
        /// Choosing this GPU removes it.
        pub gpu: Option<String>,
    }

    pub struct ComparedPrograms {
        pub diff: Diff,
        pub figures: [Figures; 2],
        pub are_both_compiled: bool,
        pub has_binning: bool,
    }
}
