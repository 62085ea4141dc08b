//! The options for GLSL, WGSL and SPIR-V, and what a file's name and folder add to them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::Args;
use lab::SourceLanguage;
use workbench::Language;

use crate::files;
use crate::status::Failure;

const STAGES: [&str; 6] = ["vertex", "tess_ctrl", "tess_eval", "geometry", "fragment", "compute"];
/// The endings of GLSL files for each of those.
const STAGE_ENDINGS: [&[&str]; 6] = [
    &["vert", "vs", "vsh", "vp"],
    &["tesc", "tcs"],
    &["tese", "tes"],
    &["geom", "gs", "gsh"],
    &["frag", "fs", "fsh", "fp"],
    &["comp"],
];
const MOST_INCLUDES: usize = 1000;

#[derive(Args)]
#[command(next_help_heading = "Source languages")]
pub struct SourceArgs {
    /// What the file is in [default: recognised]
    #[arg(long, value_parser = ["nir", "glsl", "spirv", "wgsl"])]
    language: Option<String>,
    /// The stage of a GLSL file, or of the entry point to take [default: recognised]
    #[arg(long, value_parser = STAGES)]
    stage: Option<String>,
    /// The entry point to take, in WGSL or SPIR-V [default: the last]
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// A GLSL macro; repeatable
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    define: Vec<String>,
    /// A folder in which #include looks, after that of the including file; repeatable
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,
    /// A specialisation constant or override, by its number or name; repeatable
    #[arg(long, value_name = "ID=VALUE", value_parser = assignment)]
    spec: Vec<(String, String)>,
}

impl SourceArgs {
    pub fn change(&self, options: &mut lab::Options) {
        options.language = match self.language.as_deref() {
            Some("nir") => Some(SourceLanguage::Nir),
            Some("glsl") => Some(SourceLanguage::Glsl),
            Some("spirv") => Some(SourceLanguage::Spirv),
            Some(_) => Some(SourceLanguage::Wgsl),
            None => options.language,
        };
        options.stage = self.stage.clone().or(options.stage.take());
        options.entry = self.entry.clone().or(options.entry.take());
        options.defines.extend(
            self.define
                .iter()
                .map(|text| assignment(text).unwrap_or_else(|_| (text.clone(), "1".to_owned()))),
        );
        options.spec.extend(self.spec.iter().cloned());
    }

    /// Adds what the options leave open and the file's name says, and the files that it includes.
    pub fn complete(&self, options: &mut lab::Options, path: &Path, source: &str) -> Result<(), Failure> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let has_ending =
            |wanted: &&str| name.rsplit('.').take(2).any(|ending| ending == *wanted) && name.contains('.');
        let stage = STAGE_ENDINGS
            .iter()
            .position(|endings| endings.iter().any(has_ending))
            .map(|index| STAGES[index]);
        let by_name = match path.extension().and_then(|ending| ending.to_str()) {
            Some("wgsl") => Some(SourceLanguage::Wgsl),
            Some("glsl") => Some(SourceLanguage::Glsl),
            ending => {
                STAGE_ENDINGS.concat().contains(&ending.unwrap_or_default()).then_some(SourceLanguage::Glsl)
            }
        };
        let recognised = workbench::recognised_language(source);
        options.language = options.language.or(by_name.filter(|_| recognised.is_none()));
        if options
            .language
            .map_or(recognised == Some(Language::Glsl), |language| language == SourceLanguage::Glsl)
        {
            options.stage = options.stage.take().or(stage.map(str::to_owned));
            options.includes = self.included_files(path, source)?;
        }
        Ok(())
    }

    /// A file that is not found is left to the preprocessor, as the line that names it may be switched off.
    fn included_files(&self, path: &Path, source: &str) -> Result<BTreeMap<String, String>, Failure> {
        let (mut texts, mut pending) =
            (BTreeMap::<String, String>::new(), vec![(path.to_owned(), source.to_owned())]);
        while let Some((path, source)) = pending.pop().filter(|_| texts.len() < MOST_INCLUDES) {
            for (name, _) in workbench::included_names(&source) {
                let folders = path.parent().into_iter().chain(self.include.iter().map(PathBuf::as_path));
                let Some(found) = folders.map(|folder| folder.join(name)).find(|file| file.is_file()) else {
                    continue;
                };
                let text = files::read_text(&found)?;
                match texts.insert(name.to_owned(), text.clone()) {
                    None => pending.push((found, text)),
                    Some(other) if other != text => {
                        return Err(Failure::refused(format!(
                            "two different files are included as `{}`",
                            files::one_line(name)
                        )));
                    }
                    Some(_) => {}
                }
            }
        }
        Ok(texts)
    }
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())).ok_or("expected ID=VALUE")
}
