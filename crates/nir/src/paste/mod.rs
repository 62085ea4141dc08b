//! Finds the shaders in whatever was pasted: a clean dump, a log of hundreds, a mail or a fragment.

mod clean;
mod dumps;
mod listings;
mod reader;
mod statement;

use rustc_hash::FxHashMap;

use self::clean::CleanLine;
pub use self::clean::{repair, without_prefixes};
pub use self::listings::Listing;
pub use self::statement::quoted_instruction;
use crate::{Diagnostic, Origin, Parsed, Stage, limits, text};

/// What to say of a text in which no dump was found.
pub const NO_NIR: &str =
    "no NIR was found: a shader starts with `shader: MESA_SHADER_` or with `impl main {`";

/// What a paste holds.
pub struct Log<'a> {
    pub shaders: Vec<PastedShader<'a>>,
    /// The listings that follow no dump.
    pub loose_listings: Vec<Listing>,
}

/// How far Mesa had compiled a shader when it printed it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Form {
    /// Straight from SPIR-V or GLSL.
    FrontEnd,
    /// What the back end is given.
    Input,
    /// What instructions are selected from.
    Final,
    /// Nothing says.
    Other,
}

/// One printing of a shader.
pub struct Dump<'a> {
    pub form: Form,
    /// Whether it has both its start and its end.
    pub is_whole: bool,
    /// Mesa's code for this dump, where that follows it.
    pub listing: Option<Listing>,
    stage: Stage,
    lines: Vec<CleanLine<'a>>,
    /// Whether a banner or the name of a pass comes just before it.
    is_announced: bool,
}

/// All the dumps of one shader, in the order of the paste.
pub struct PastedShader<'a> {
    pub stage: Stage,
    pub name: String,
    /// Whether the driver made it for its own use.
    pub is_internal: bool,
    pub dumps: Vec<Dump<'a>>,
}

impl Dump<'_> {
    pub fn first_line(&self) -> u32 {
        self.lines[0].origin.line
    }

    /// For each line of [`Dump::text`], the line of the paste at which it starts.
    pub fn line_numbers(&self) -> impl Iterator<Item = u32> {
        self.lines.iter().map(|line| line.origin.line)
    }

    /// The clean text, which parses to the same shader.
    pub fn text(&self) -> String {
        self.lines.iter().flat_map(|line| [&line.text, "\n"]).collect()
    }

    pub fn parse(&self) -> Result<Parsed, Vec<Diagnostic>> {
        text::parse_lines(&self.lines.iter().map(CleanLine::as_line).collect::<Vec<_>>())
    }

    fn header(&self, key: &str) -> &str {
        let mut header =
            self.lines.iter().map(|line| line.text.trim()).take_while(|text| !text.starts_with("impl "));
        header.find_map(|text| text.strip_prefix(key)?.split_once(':')).map_or("", |parts| parts.1.trim())
    }
}

impl<'a> PastedShader<'a> {
    /// The dump to compile: the back end's input, else a final form with its listing, else the last whole one.
    pub fn best_dump(&self) -> &Dump<'a> {
        let rank = |dump: &&Dump| {
            let has_main_listing = dump.listing.as_ref().is_some_and(|listing| !listing.is_binning);
            (dump.is_whole, dump.form == Form::Input, has_main_listing)
        };
        self.dumps.iter().max_by_key(rank).expect("a shader has a dump")
    }

    /// The back end's input, if that is passed over for being cut off.
    pub fn cut_input(&self) -> Option<&Dump<'a>> {
        self.dumps.iter().find(|dump| dump.form == Form::Input && !dump.is_whole && self.best_dump().is_whole)
    }

    /// Mesa's code for it, and not for the binning pass if there is a choice.
    pub fn listing(&self) -> Option<&Listing> {
        let all = self.dumps.iter().filter_map(|dump| dump.listing.as_ref());
        self.best_dump().listing.as_ref().or_else(|| all.min_by_key(|listing| listing.is_binning))
    }
}

/// Fails only if the paste passes a limit.
pub fn split(paste: &str) -> Result<Log<'_>, Diagnostic> {
    if paste.len() > limits::PASTE_BYTES {
        let message = format!("the paste passes the limit of {} MB", limits::PASTE_BYTES >> 20);
        return Err(Diagnostic::new(Origin::at(1, 1), message));
    }
    if memchr::memchr_iter(b'\n', paste.as_bytes()).count() > limits::PASTE_LINES {
        let message = format!("the paste passes the limit of {} lines", limits::PASTE_LINES);
        return Err(Diagnostic::new(Origin::at(1, 1), message));
    }
    let (dumps, loose_listings) = dumps::find(clean::lines(paste))?;
    Ok(Log { shaders: group(dumps), loose_listings })
}

/// The last whole shader that is not the driver's own, or the nearest thing to that.
pub fn default_choice(shaders: &[PastedShader]) -> usize {
    (0..shaders.len())
        .max_by_key(|&i| (shaders[i].best_dump().is_whole, !shaders[i].is_internal))
        .unwrap_or(0)
}

/// Reads and validates the default shader of a paste.
pub fn parse(paste: &str) -> Result<Parsed, Vec<Diagnostic>> {
    let shaders = split(paste).map_err(|error| vec![error])?.shaders;
    let chosen = shaders
        .get(default_choice(&shaders))
        .ok_or_else(|| vec![Diagnostic::new(Origin::at(1, 1), NO_NIR)])?;
    chosen.best_dump().parse()
}

/// Parts of the names that Turnip and Gallium give their own shaders.
const DRIVERS_NAMES: [&str; 7] = ["TTN", "blit vs", "blit fs", "clear vs", "clear fs", "copy fs", "noop_fs"];

/// Dumps of one shader share a hash. Those without one must follow each other, under a name or a banner.
fn group(dumps: Vec<Dump>) -> Vec<PastedShader> {
    let mut shaders: Vec<PastedShader> = Vec::new();
    let mut latest: FxHashMap<_, (usize, bool)> = FxHashMap::default();
    for dump in dumps {
        let (stage, name) = (dump.stage, dump.header("name").to_owned());
        let hash = dump.header("source_").trim_matches(['{', '}', '0', 'x', ',', ' ']).to_owned();
        let is_related = |index: usize| match hash.is_empty() {
            true => index + 1 == shaders.len() && (dump.is_announced || !name.is_empty()),
            false => true,
        };
        let key = (stage, name.clone(), hash.clone());
        let is_input = dump.form == Form::Input;
        let (index, had_input) = match latest.get(&key) {
            Some(&(index, had_input)) if is_related(index) && !(had_input && is_input) => (index, had_input),
            _ => {
                let is_internal = dump.header("internal") == "true" || name.starts_with("TTN");
                shaders.push(PastedShader { stage, name, is_internal, dumps: Vec::new() });
                (shaders.len() - 1, false)
            }
        };
        latest.insert(key, (index, had_input || is_input));
        shaders[index].dumps.push(dump);
    }
    // Mesa marks all that is made with its builder as internal, as tinygrad's kernels and hand-made shaders are.
    // Where a paste has nothing else, only the name tells that a shader is the driver's.
    if shaders.iter().all(|shader| shader.is_internal) {
        for shader in &mut shaders {
            shader.is_internal = DRIVERS_NAMES.iter().any(|part| shader.name.contains(part));
        }
    }
    shaders
}
