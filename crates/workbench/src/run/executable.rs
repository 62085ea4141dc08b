//! Machine code together with all that the driver would know of it.

use emu::{Emulator, Fault};
use isa::{Gpu, Instr, Interface, Listing, Opcode, Value};
use launch::Inputs;
use nir::Shader;

use super::unknowns::Unknowns;
use super::{RunOptions, Subject, infer};
use crate::recognise::Code;
use crate::shader::Loaded;
use crate::{Error, ErrorKind, Options, Result};

#[derive(Clone)]
pub(crate) struct Executable {
    pub gpu: &'static Gpu,
    pub words: Vec<u64>,
    /// Decoded from the words, so that what runs is what they say.
    pub code: Vec<Instr>,
    pub interface: Interface,
    pub unknowns: Unknowns,
    /// The listing that messages point into, and the line of each word in it.
    pub text: String,
    pub lines: Vec<u32>,
    /// The argument that a fault of the run is blamed on.
    pub fault_kind: ErrorKind,
}

impl Executable {
    /// Pasted code for a shader, whose interface has to be inferred.
    pub fn of_code(code: &Code, loaded: &Loaded, options: &Options, kind: ErrorKind) -> Result<Executable> {
        let (listing, text) = code.listing(options.gpu()?, kind)?;
        let mut pasted = Executable::of_listing(listing, text, &loaded.shader, options, kind)?;
        pasted.unknowns.missing.extend(loaded.may_mistake_arrays.then_some(Unknowns::TEXTURE_SHAPE));
        // Mesa's banner names the shader's hash. Code without one may be ours, as it was or edited.
        let banner = code.text.lines().find(|line| line.contains("Native code for"));
        if !banner.is_some_and(|banner| banner.contains(" with "))
            && let Ok(own) = Executable::compiled("", loaded, options)
        {
            pasted.adopt_conventions_of(own.interface, banner.is_some());
        }
        Ok(pasted)
    }

    /// Takes over what our compiler would have told the driver, and a listing does not show.
    fn adopt_conventions_of(&mut self, own: Interface, has_banner: bool) {
        let interface = &mut self.interface;
        if has_banner
            && (&own.driver.layout, &own.immediates) == (&interface.driver.layout, &interface.immediates)
        {
            let sets = own.prefetches.iter().map(|fetch| fetch.set);
            interface.prefetches.iter_mut().zip(sets).for_each(|(fetch, set)| fetch.set = set);
            interface.driver = launch::Driver { subgroup_size: interface.driver.subgroup_size, ..own.driver };
            interface.linkage = own.linkage;
            self.unknowns.missing.clear();
        } else {
            // Where the NIR has slots and the GPU descriptors, or the other way round, names of that kind are free.
            let changes_kind = |alias: &launch::Alias| alias.name.set.is_some() != alias.target.set.is_some();
            interface.driver.aliases.extend(own.driver.aliases.into_iter().filter(changes_kind));
        }
    }

    /// `text` is what `listing` was read from.
    pub fn of_listing(
        listing: Listing,
        text: String,
        shader: &Shader,
        options: &Options,
        kind: ErrorKind,
    ) -> Result<Executable> {
        let gpu = options.gpu()?;
        if let Some(stage) = listing.program.stage.filter(|&stage| stage != shader.info.stage) {
            let cause = format!(
                "this is the code of a {stage} shader, but the NIR is of a {} shader",
                shader.info.stage
            );
            return Err(Error::new(kind, cause).at(&text, 1, 1));
        }
        let facts = options.facts()?;
        let (interface, unknowns) = infer::interface(&listing, shader, gpu, &options.variant_key()?, &facts);
        let Listing { program, words, lines, .. } = listing;
        let mut code = program.code;
        for (instr, word) in code.iter_mut().zip(facts.words()?.unwrap_or_default()) {
            restore_rounded_float(instr, word, gpu);
        }
        Ok(Executable { gpu, words, code, interface, unknowns, text, lines, fault_kind: kind })
    }

    pub fn compiled(source: &str, loaded: &Loaded, options: &Options) -> Result<Executable> {
        let built =
            crate::compile::build(source, loaded, options, &mut backend::Unobserved { views: false })?;
        Executable::of_built(built, options)
    }

    /// Our own code. Its listing is printed only for messages to point into.
    pub fn of_built(built: backend::Compiled, options: &Options) -> Result<Executable> {
        let gpu = options.gpu()?;
        let isa::Printed { text, lines, .. } =
            built.program.listing(gpu, &built.stats, &built.variant, options.mesa_version());
        let backend::Compiled { words, interface, .. } = built;
        let code = isa::decode(&words, gpu)
            .map_err(|error| Error::new(ErrorKind::Source, format!("internal error: {error}")))?;
        Ok(Executable {
            gpu,
            words,
            code,
            interface,
            unknowns: Unknowns::default(),
            text,
            lines,
            fault_kind: ErrorKind::Listing,
        })
    }

    /// Front-end NIR finds its resources by binding, so an emulator is made for one set of inputs.
    pub fn emulator(&self, run: &RunOptions, subject: Option<&Subject>, inputs: &Inputs) -> Result<Emulator> {
        let mut interface = self.interface.clone();
        subject.iter().for_each(|subject| {
            subject.loaded.placement.bindings.redirect(&mut interface.driver.aliases, inputs)
        });
        let settings = run.settings(self.gpu, &interface)?;
        Ok(Emulator::new(self.gpu, self.code.clone(), self.lines.clone(), interface, settings))
    }

    pub fn error(&self, fault: &Fault) -> Error {
        Error::new(self.fault_kind, &fault.cause).at(&self.text, fault.line, 1)
    }
}

/// Mesa prints a float immediate with six decimals. If `word` is the same instruction but for that, it is exact.
fn restore_rounded_float(instr: &mut Instr, word: u64, gpu: &Gpu) {
    let float = |instr: &Instr| match *instr.srcs {
        [isa::Operand { value: Value::Imm(bits), half, .. }] => {
            Some(if half { half::f16::from_bits(bits as u16).to_f32() } else { f32::from_bits(bits) })
        }
        _ => None,
    };
    let is_float = if instr.opcode == Opcode::Mov { instr.fields.src_ty } else { instr.fields.ty }.is_float();
    let Some(exact) = isa::decode_word(word, gpu).filter(|exact| is_float && exact.opcode == instr.opcode)
    else {
        return;
    };
    if float(instr)
        .zip(float(&exact))
        .is_some_and(|(printed, exact)| format!("{printed:.6}") == format!("{exact:.6}"))
    {
        instr.srcs = exact.srcs;
    }
}
