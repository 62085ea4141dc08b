//! A file for `IR3_SHADER_OVERRIDE_PATH`. The driver takes only the code from it, so that must fit Mesa's tables.

use backend::{DebugFlags, Replaced, Unobserved};
use isa::{Flags, Gpu, Listing, Needs, Program, Reg, Stats};
use launch::{RegionKind, Slot, Stage};

use super::kept::{self, Shader};
use super::{Export, assembly, edits, gets_double_waves, listed, refusal, require_residency};
use crate::recognise::{Code, Entry, Paste};
use crate::run::{Executable, Subject, Unknowns};
use crate::{ErrorKind, Note, Options, Result, RunOptions, Runner, Verdict};

/// The sets of inputs that the search of `verify` tries. A misplaced input or output shows on nearly any.
const TRIES: u32 = 20;

/// Ways to compile, each asking less of the driver than the one before: debug flags, and passes to leave out.
const FALLBACKS: [(DebugFlags, &[&str]); 4] = [
    (DebugFlags::empty(), &[]),
    (DebugFlags::NO_PREAMBLE, &[]),
    (DebugFlags::NO_PREAMBLE.union(DebugFlags::NO_UBO_OPT), &[]),
    (DebugFlags::NO_PREAMBLE.union(DebugFlags::NO_UBO_OPT), &["prefetch"]),
];

/// Code to put in the place of Mesa's listing in `log`: ours, or else the edited listing in `run.listing`.
///
/// Ours is compiled against the tables of Mesa's, and verified with them. Where the driver would not run the result
/// rightly, there is an error and no file.
pub fn export_override(log: &str, options: &Options, run: &RunOptions) -> Result<Export> {
    let paste = Paste::of_source(log, options)?;
    let (code, mut notes) = replaced_listing(&paste, options)?;
    let file_name = file_name(&code)?;
    require_own_name(&paste, &code)?;
    let (original, text) = code.listing(options.gpu()?, ErrorKind::Source)?;
    let own_run = RunOptions { listing: Some(code.text.clone()), ..run.clone() };
    let runner = Runner::of_paste(&paste, options, &own_run)?;
    if let Some(hazard) =
        runner.hazards().first().filter(|_| paste.gpu_preferring(options.gpu().ok()) != options.gpu().ok())
    {
        let fitting = paste.gpu().map_or(String::new(), |gpu| format!("; it fits {gpu}"));
        return Err(refusal(format!(
            "Mesa's listing is not for {}: {}{fitting}",
            options.gpu, hazard.message
        )));
    }
    let mesa = Mesa { listing: original, executable: Executable { text, ..runner.executable } };
    let body = match (run.given_code(options)?, runner.subject) {
        (Some(edited), _) => mesa.edited(&edited, &mut notes)?,
        (None, Some(subject)) => mesa.compiled(paste.text, subject, run, &mut notes)?,
        (None, None) => {
            let message = "there is no NIR, so this is the listing's own code; of its tables, the driver takes only @const";
            notes.push(Note { line: 0, message: message.to_owned() });
            mesa.edited(&code, &mut notes)?
        }
    };
    let text = format!(
        "; For Mesa 26.1 on {}. Save it as {file_name} in IR3_SHADER_OVERRIDE_PATH.\n{body}",
        mesa.gpu()
    );
    Ok(Export { file_name, text, notes })
}

/// The driver compiles a vertex shader twice, and `binning_pass` says which of the two is meant.
fn replaced_listing(paste: &Paste, options: &Options) -> Result<(Code, Vec<Note>)> {
    let wants_binning = options.variant_key()?.binning_pass != 0;
    let listings: Vec<Code> = match paste.choose(options.shader)? {
        Some(Entry::Code(code)) => return Ok((code.clone(), Vec::new())),
        Some(Entry::Nir(shader)) => {
            let all = shader
                .listing()
                .into_iter()
                .chain(shader.dumps.iter().filter_map(|dump| dump.listing.as_ref()));
            all.map(Code::of_listing).collect()
        }
        Some(Entry::Source(_)) | None => Vec::new(),
    };
    let chosen = listings.iter().find(|code| code.is_binning == wants_binning).ok_or_else(|| {
        let which = if wants_binning { "binning listing" } else { "listing" };
        refusal(format!(
            "an override has to fit the tables of Mesa's own {which}, and there is none here; \
             paste a log made with IR3_SHADER_DEBUG=disasm"
        ))
    })?;
    let note = listings
        .iter()
        .find(|code| code.is_binning && !wants_binning && hash(code) != hash(chosen))
        .map(|code| {
            Note {
        line: code.first_line,
        message:
            "the binning pass has code of its own, which stays Mesa's; the key binning_pass=1 replaces that"
                .to_owned(),
    }
        });
    Ok((chosen.clone(), Vec::from_iter(note)))
}

fn banner(code: &Code) -> &str {
    code.text.lines().find(|line| line.contains("Native code")).unwrap_or_default()
}

fn hash(code: &Code) -> Option<&str> {
    let hash = banner(code).rsplit_once(" with blake3 ")?.1.trim_end().trim_end_matches(':');
    (hash.len() == 64 && hash.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(hash)
}

fn file_name(code: &Code) -> Result<String> {
    if banner(code).contains(" with sha1 ") {
        return Err(refusal(
            "this log is from a Mesa before 26.1, which names and reads overrides in another way",
        ));
    }
    Ok(format!(
        "{}.asm",
        hash(code).ok_or_else(|| refusal("the listing's banner has no hash to name the file by"))?
    ))
}

/// The hash is of the words alone, so the file also replaces any other shader that has the same words.
fn require_own_name(paste: &Paste, code: &Code) -> Result<()> {
    let tables = |code: &Code| -> Vec<String> {
        let lines = code.text.lines().filter(|line| line.starts_with('@') || line.contains(": outputs:"));
        lines.map(str::to_owned).collect()
    };
    let dumps = paste
        .entries
        .iter()
        .flat_map(|entry| if let Entry::Nir(shader) = entry { &shader.dumps[..] } else { &[] });
    let mut others = dumps
        .filter_map(|dump| dump.listing.as_ref())
        .filter(|other| !other.is_binning)
        .map(Code::of_listing);
    match others.find(|other| hash(other) == hash(code) && tables(other) != tables(code)) {
        Some(other) => Err(refusal(format!(
            "the listing at line {} has the same hash but other tables, and the file would replace that code too",
            other.first_line
        ))),
        None => Ok(()),
    }
}

/// The code that is replaced.
struct Mesa {
    listing: Listing,
    executable: Executable,
}

impl Mesa {
    fn gpu(&self) -> &'static Gpu {
        self.executable.gpu
    }

    fn compiled(
        &self,
        source: &str,
        subject: Subject,
        run: &RunOptions,
        notes: &mut Vec<Note>,
    ) -> Result<String> {
        let Executable { code, interface, unknowns, .. } = &self.executable;
        if subject.loaded.pasted.info.form == nir::InputForm::Source {
            return Err(refusal(
                "this NIR is from before the driver placed its resources; paste the dump that precedes the listing",
            ));
        }
        if interface.driver.layout.region(RegionKind::Tfbo).is_some() {
            return Err(refusal("Mesa's code writes the transform feedback itself, and ours does not"));
        }
        if interface
            .outputs
            .iter()
            .filter(|output| output.slot == Slot::POS && output.reg != Reg::NONE)
            .count()
            > 1
        {
            return Err(refusal(
                "Mesa's code gives the positions of all views at once, and ours runs for each view",
            ));
        }
        let mut replaced = Replaced { interface: interface.clone(), code: code.clone() };
        if unknowns.missing.contains(&Unknowns::CONSTANT_DATA) {
            replaced.interface.driver.constant_data.clear();
        }
        let mut options = subject.options.for_backend(&subject.loaded)?;
        options.facts.replaced = Some(replaced);
        let mut first_error = None;
        for (debug, skip) in FALLBACKS {
            options.debug |= debug;
            options.skip.extend(skip.iter().map(|&name| name.to_owned()));
            let built = backend::compile(&subject.loaded.shader, &options, &mut Unobserved { views: false });
            match built
                .map_err(|error| crate::compile::refusal(source, error))
                .and_then(|built| self.vouch_for(built, &subject, run, notes))
            {
                Ok(text) => return Ok(text),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        Err(first_error.unwrap_or_default())
    }

    /// Runs our code with Mesa's tables, as the driver would, and gives the file's text if it does what the NIR says.
    fn vouch_for(
        &self,
        built: backend::Compiled,
        subject: &Subject,
        run: &RunOptions,
        notes: &mut Vec<Note>,
    ) -> Result<String> {
        let mesa = &self.executable;
        if let Some((_, what)) =
            kept::unmet(&built.program.code, Shader { code: &mesa.code, interface: &mesa.interface }).first()
        {
            return Err(refusal(format!(
                "our code needs {what}, which the driver has not set up for Mesa's"
            )));
        }
        let sizes = [("branchstack", built.variant.branchstack), ("pvtmem", built.variant.pvtmem_size)];
        let directives = sizes.map(|(name, size)| format!("@{name} {size}"));
        let text = self.file(&built.program, &built.stats, directives.iter().map(String::as_str))?;

        let own = Executable::of_built(built, &subject.options)?;
        let mut interface = mesa.interface.clone();
        interface.immediates.clone_from(&own.interface.immediates);
        let isa::check::Declared { constlen, workgroup_bytes, early_preamble, .. } = interface.declared;
        let full_regs = own.interface.declared.full_regs.max(interface.declared.full_regs);
        interface.declared = isa::check::Declared {
            full_regs,
            constlen,
            workgroup_bytes,
            early_preamble,
            ..own.interface.declared
        };
        let executable = Executable { interface, unknowns: mesa.unknowns.clone(), ..own };
        let run = RunOptions { listing: None, tries: run.tries.or(Some(TRIES)), ..run.clone() };
        let verification = Runner::of(subject.clone(), executable, &run)?.verify_with(false)?;
        match verification.verdict {
            Verdict::Match => {}
            Verdict::NotCompared => {
                notes.push(Note {
                    line: 0,
                    message: format!("the override could not be verified: {}", verification.grounds),
                });
            }
            _ => {
                return Err(refusal(format!(
                    "our code would go wrong with the tables of Mesa's: {}",
                    verification.grounds
                )));
            }
        }
        Ok(text)
    }

    fn edited(&self, code: &Code, notes: &mut Vec<Note>) -> Result<String> {
        let (edited, text) = code.listing(self.gpu(), ErrorKind::Listing)?;
        edits::check(&edited, &text, &self.listing, &self.executable)?;
        let original = &self.listing.program;
        let mut program = Program { code: edited.program.code.clone(), ..original.clone() };
        program.immediates.retain(|old| edited.program.immediates.iter().all(|new| new.vec4 != old.vec4));
        program.immediates.extend(&edited.program.immediates);
        program.immediates.sort_by_key(|row| row.vec4);

        // Only the footer tells how far an indexed array reaches.
        let footer =
            if edited.reported.full_regs.is_some() { edited.reported } else { self.listing.reported };
        let needs = Needs {
            full_regs: footer.full_regs.unwrap_or(0),
            half_regs: footer.half_regs.unwrap_or(0),
            ..Needs::default()
        };
        let stats = Stats::of(&program, self.gpu(), &needs);
        let declared = isa::check::Declared {
            early_preamble: footer.early_preamble == Some(true),
            ..Default::default()
        };
        let hazards = crate::check::findings(&program, &edited.lines, self.gpu(), &declared)
            .into_iter()
            .filter(|it| it.is_hazard);
        notes.extend(
            hazards.map(|hazard| Note { line: hazard.line, message: format!("hazard: {}", hazard.message) }),
        );

        // The branch stack is at most as deep as there are places to rejoin.
        let joins =
            |program: &Program| program.code.iter().filter(|instr| instr.has(Flags::JP)).count() as u32;
        let constlen = stats.constlen.max(footer.constlen.unwrap_or(0));
        let grown = [
            (joins(&program) > joins(original))
                .then(|| format!("@branchstack {}", joins(&program).min(self.gpu().branch_stack))),
            (Some(constlen) > self.listing.reported.constlen).then(|| format!("@constlen {constlen}")),
            (footer.early_preamble > self.listing.reported.early_preamble && declared.early_preamble)
                .then(|| "@earlypreamble".to_owned()),
        ];
        self.file(
            &program,
            &stats,
            grown.iter().flatten().map(String::as_str).chain(edits::directives(&text)),
        )
    }

    fn file<'a>(
        &self,
        program: &Program,
        stats: &Stats,
        directives: impl Iterator<Item = &'a str>,
    ) -> Result<String> {
        let (gpu, original, driver) = (self.gpu(), &self.listing.program, &self.executable.interface.driver);
        if driver.stage == Stage::Compute {
            let fibers = driver.workgroup_size.iter().product();
            for is_double in
                [self.executable.interface.has_double_waves(gpu), gets_double_waves(program, stats, gpu)]
            {
                require_residency(program, stats, fibers, is_double, gpu)?;
            }
        }
        // The assembler counts from the first immediate.
        let first = original.immediates.first().map_or(original.layout.end_vec4(), |row| row.vec4.into());
        let uploaded = program.immediates.iter().filter(|_| !gpu.loads_consts_by_preamble);
        let consts = uploaded.map(|row| {
            format!("@const(c{}.x) {}\n", u32::from(row.vec4).saturating_sub(first), listed(row.words))
        });
        let header: String = consts.chain(directives.map(|line| format!("{line}\n"))).collect();
        Ok(header + &assembly(program, stats, gpu)?)
    }
}
