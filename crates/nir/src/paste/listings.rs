//! Reads the lines of one listing, from its banner to the end of its footer.

use std::iter::Peekable;

use super::clean::CleanLine;
use super::statement::{is_boundary, starts_shader};
use crate::Stage;

/// A listing without the log's prefixes.
#[derive(Clone, Debug)]
pub struct Listing {
    /// Lines that were passed over stay as empty ones, so that line numbers still count.
    pub text: String,
    pub first_line: u32,
    /// The width of the prefix that has come off.
    pub indent: usize,
    pub stage: Stage,
    pub name: String,
    /// Whether it is the copy of a vertex shader for the binning pass.
    pub is_binning: bool,
}

/// The stage in ir3's `Native code for unnamed FRAG shader`; other drivers spell theirs out.
fn stage_word(text: &str) -> Option<&str> {
    text.strip_prefix("Native code for ")?.split(' ').find(|word| Stage::from_listing_name(word).is_some())
}

/// A line such as `@localsize 8, 1, 1`, which people add above or below a listing.
pub(super) fn is_directive(text: &str) -> bool {
    text.starts_with('@')
}

fn is_banner(text: &str) -> bool {
    ["NIR (", "dump nir", "Native code for"].iter().any(|start| text.starts_with(start))
}

/// Whether a banner is followed by what it announces. If not, another thread has printed it here.
fn is_followed_by(next: &str) -> bool {
    starts_shader(next)
        || ["SIMD", "; num_ubos", "@in(", "@out(", "@const("].iter().any(|start| next.starts_with(start))
}

impl Listing {
    /// `directives` came just before `banner`. Also gives the next banner, if that had to be read to find the end.
    pub(super) fn read<'a>(
        directives: &[CleanLine],
        banner: &CleanLine,
        rest: &mut Peekable<impl Iterator<Item = CleanLine<'a>>>,
    ) -> Option<(Listing, Option<CleanLine<'a>>)> {
        let stage_word = stage_word(banner.text.trim_start())?;
        let name = banner.text.split_once(" shader ").map_or("", |(_, rest)| rest.trim_end_matches(':'));
        let name = name.rsplit_once(" with ").map_or(name, |(name, _hash)| name);
        let first_line = directives.first().unwrap_or(banner).origin.line;
        let mut listing = Listing {
            text: String::new(),
            first_line,
            indent: banner.origin.column as usize - 1,
            stage: Stage::from_listing_name(stage_word)?,
            name: if name == "(null)" { String::new() } else { name.to_owned() },
            is_binning: stage_word == "BVERT",
        };
        let mut last_line = first_line;
        let mut push = |line: &CleanLine| {
            listing.text.extend((last_line..line.origin.line).map(|_| '\n'));
            listing.text += &line.text;
            last_line = line.origin.line;
        };
        directives.iter().chain([banner]).for_each(&mut push);

        let mut progress = Progress::Tables;
        let mut next_banner = None;
        while let Some(line) = rest.next_if(|line| progress.admits(line.text.trim_start())) {
            let text = line.text.trim_start();
            if is_banner(text) {
                if progress == Progress::Ended
                    || rest.peek().is_none_or(|next| is_followed_by(next.text.trim_start()))
                {
                    next_banner = Some(line);
                    break;
                }
            } else if line.channel == banner.channel || is_directive(text) {
                progress = progress.after(text);
                push(&line);
            }
        }
        Some((listing, next_banner))
    }
}

/// How far the lines of a listing have come.
#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Tables,
    Code,
    /// Past an instruction that ends a shader. More may follow, but the listing could be whole.
    Ended,
    Footer,
}

impl Progress {
    fn admits(self, text: &str) -> bool {
        match self {
            Progress::Footer => text.starts_with(';') || is_directive(text),
            _ => is_banner(text) || !is_boundary(text),
        }
    }

    fn after(self, text: &str) -> Progress {
        let is_table = text.is_empty() || text.starts_with([';', '@']) || text.starts_with("SIMD");
        match self {
            Progress::Code | Progress::Ended if text.starts_with(';') && text.contains(": outputs:") => {
                Progress::Footer
            }
            Progress::Tables | Progress::Code if text.ends_with("end") || text.ends_with("chsh") => {
                Progress::Ended
            }
            Progress::Tables if !is_table => Progress::Code,
            _ => self,
        }
    }
}
