//! Reads SPIR-V into the NIR that the front end starts from, with the source's names, layouts and lines.
//!
//! [`Module`] splits the words into instructions. [`read`] then declares the types, constants and variables, and
//! translates each function that the entry point reaches. Whatever is not supported is refused only once it is used,
//! so that one entry point does not fail for another's sake.

mod body;
mod constants;
mod disassemble;
mod execution;
mod globals;
mod instruction;
mod module;
mod names;
mod pointer;
mod structure;
mod types;

use std::collections::BTreeMap;

use nir::{Api, Diagnostic, FuncId, Function, InputForm, Origin, Shader};
use rustc_hash::FxHashMap;

pub use disassemble::disassemble;
use instruction::{Id, Instruction};
pub use module::{EntryPoint, MAGIC, Module, SourceLine};

/// Why something is refused. The caller knows which instruction it was at.
type Result<T = ()> = std::result::Result<T, String>;

pub struct Settings<'a> {
    /// For GL, the words are what glslang makes without a target: uniforms are loose, and locations may be missing.
    pub api: Api,
    /// Whether arithmetic of relaxed precision is done in 16 bits.
    pub narrows_mediump: bool,
    /// Whether a variable without an initialiser starts as 0, as in WebGL.
    pub zeroes_variables: bool,
    /// Values for specialisation constants, by their numbers or their names.
    pub specialisation: &'a BTreeMap<String, String>,
    /// Where an instruction comes from, given its index in the module and its debug line.
    pub locate: &'a dyn Fn(usize, Option<SourceLine>) -> Origin,
}

pub struct Translation {
    pub shader: Shader,
    /// The first value of each word of GL's loose uniforms that has one, by the word's place in their block.
    pub uniform_defaults: BTreeMap<u32, u32>,
}

/// What is known of the module as a whole. An `Err` in a table is the refusal that a use of that id gets.
struct Reader<'a> {
    module: &'a Module<'a>,
    settings: &'a Settings<'a>,
    shader: Shader,
    types: types::Table,
    constants: constants::Table,
    globals: globals::Table,
    names: names::Unique,
    functions: FxHashMap<Id, FuncId>,
    /// The functions that are called, but not translated yet.
    pending: Vec<(Id, FuncId)>,
    /// The widths of floats whose zeros, infinities and NaNs must be kept.
    preserved_widths: Vec<u8>,
    /// How many more parts of values may be made.
    budget: usize,
}

/// Translates one of the module's entry points.
pub fn read(
    module: &Module,
    entry: &EntryPoint,
    settings: &Settings,
) -> std::result::Result<Translation, Diagnostic> {
    let unplaced = |why| Diagnostic::new(Origin::default(), why);
    let mut reader = Reader {
        module,
        settings,
        shader: Shader::new(entry.stage.clone().map_err(unplaced)?),
        types: Default::default(),
        constants: Default::default(),
        globals: Default::default(),
        names: Default::default(),
        functions: Default::default(),
        pending: Vec::new(),
        preserved_widths: Vec::new(),
        budget: 4 * nir::limits::INSTRUCTIONS,
    };
    let info = &mut reader.shader.info;
    (info.api, info.form, info.states_layouts) = (settings.api, InputForm::Source, true);

    for instruction in module.declarations() {
        reader.declare(instruction);
    }
    reader.check_specialisation().map_err(unplaced)?;
    reader.apply_execution_modes(entry).map_err(unplaced)?;
    reader.declare_globals();
    reader.translate_from(entry)?;
    reader.assign_gl_places()?;
    nir::validate(&reader.shader).map_err(|mut errors| errors.swap_remove(0))?;
    Ok(Translation { shader: reader.shader, uniform_defaults: reader.globals.uniform_defaults })
}

impl Reader<'_> {
    fn declare(&mut self, instruction: &Instruction) {
        if instruction.op.is_type() || instruction.op == spv::Op::TypeForwardPointer {
            self.declare_type(instruction);
        } else if instruction.op.is_constant() || instruction.op == spv::Op::Undef {
            self.declare_constant(instruction);
        }
    }

    fn translate_from(&mut self, entry: &EntryPoint) -> std::result::Result<(), Diagnostic> {
        self.names.function("main");
        self.functions.insert(entry.function, self.shader.entry_point);
        self.pending.push((entry.function, self.shader.entry_point));
        while let Some((id, func)) = self.pending.pop() {
            self.shader.functions[func] = body::translate(self, id, func)?;
        }
        Ok(())
    }

    /// The NIR function for one that is called.
    fn function(&mut self, id: Id) -> FuncId {
        *self.functions.entry(id).or_insert_with(|| {
            let name = self.names.function(self.module.name(id));
            let func = self.shader.functions.push(Function::new(&name));
            self.pending.push((id, func));
            func
        })
    }

    fn origin(&self, instruction: &Instruction) -> Origin {
        (self.settings.locate)(instruction.index, self.module.source_line(instruction))
    }

    /// A few words can describe a value of any size, so the work on values is counted.
    fn spend(&mut self, parts: usize) -> Result {
        self.budget = self.budget.checked_sub(parts).ok_or_else(|| {
            format!("the shader passes the limit of {} instructions", nir::limits::INSTRUCTIONS)
        })?;
        Ok(())
    }
}

fn unsupported(what: impl std::fmt::Display) -> String {
    format!("{what} is not supported")
}

fn malformed(what: impl std::fmt::Display) -> String {
    format!("malformed SPIR-V: {what}")
}
