//! Brings any pasted shader to the form that ir3 is given: one function of scalar arithmetic, whose inputs,
//! outputs and resources are reached by intrinsics, and whose only variables are indexed local arrays.
//!
//! [`complete`] fills in what the text leaves open, after which the shader has a meaning that the interpreter can
//! run. The passes of [`FRONT_END`] keep that meaning. A shader that is lowered already keeps its code.

mod calls;
mod copies;
mod declarations;
pub(crate) mod descriptors;
mod form;
mod io;
mod members;
mod memory;
mod naming;
mod placement;
mod returns;
mod shapes;
mod ssa;
mod subgroups;
mod system;
mod temporaries;
mod textures;
mod units;

pub use declarations::{Bound, Declaration, Members};
pub use descriptors::Bindings;
pub use naming::Field;
pub use placement::Placement;
pub use shapes::{Sampled, TextureClues, texture_name};

use crate::InputForm::{Lowered, PartlyLowered, Source};
use crate::passes::*;
use crate::*;

/// The invocations of a workgroup whose size the text leaves open.
const ASSUMED_WORKGROUP: u32 = 64;

type Result<T = ()> = std::result::Result<T, Diagnostic>;

/// The little that ir3's input form has of the GPU and the pipeline.
#[derive(Clone, Debug, Default)]
pub struct Target {
    /// Whether the hardware rounds an array texture's layer; otherwise the NIR adds 0.5 to it.
    pub rounds_layers: bool,
    /// Whether `load_instance_id` includes the base instance.
    pub instance_id_has_base: bool,
    /// Whether there is an instruction to shuffle by a uniform distance.
    pub has_uniform_shuffle: bool,
    /// Whether there is a dot product of bytes, and whether both sides can be signed.
    pub has_byte_dot: bool,
    pub has_signed_byte_dot: bool,
    /// `get_ssbo_size` gives bytes shifted right by this.
    pub ssbo_size_shift: u32,
    pub textures: TextureClues,
}

/// What the passes had to decide.
#[derive(Clone, Debug, Default)]
pub struct Prepared {
    /// What the text did not say, and what was taken for it.
    pub assumptions: Vec<Diagnostic>,
    pub placement: Placement,
    /// Whether it had to guess if a texture is an array. Code from elsewhere may have been made for the other.
    pub may_mistake_arrays: bool,
}

impl Prepared {
    fn assume(&mut self, origin: Origin, message: String) {
        crate::diagnostic::note(&mut self.assumptions, origin, message);
    }
}

pub struct FrontEndPass {
    pub name: &'static str,
    pub doc: &'static str,
    /// The most lowered form that still needs it.
    needed_until: InputForm,
    pub run: fn(&mut Shader, &Target, &mut Prepared) -> Result,
}

/// The passes, in order.
pub const FRONT_END: &[FrontEndPass] = &[
    FrontEndPass {
        name: "initializers",
        doc: "Stores each variable's first value at the start of its function.",
        needed_until: PartlyLowered,
        run: |shader, _, prepared| copies::lower_initializers(shader, prepared),
    },
    FrontEndPass {
        name: "inline",
        doc: "Replaces early returns by a flag, and calls by the code that they run.",
        needed_until: PartlyLowered,
        run: |shader, _, _| calls::inline(shader).map(|()| copies::remove_casts(shader)),
    },
    FrontEndPass {
        name: "split-copies",
        doc: "Gives outputs temporaries, and reduces copies to loads and stores of vectors.",
        needed_until: PartlyLowered,
        run: |shader, _, _| {
            io::shadow_with_temporaries(shader);
            copies::split(shader).map(|()| copies::lower_component_derefs(shader))
        },
    },
    FrontEndPass {
        name: "to-ssa",
        doc: "Turns variables and registers into scalar values, and cleans up.",
        needed_until: PartlyLowered,
        run: |shader, _, _| {
            lower_register_modifiers(shader.entry_mut());
            ssa::build(shader);
            Ok(())
        },
    },
    FrontEndPass {
        name: "unroll",
        doc: "Writes out short loops whose count is known.",
        needed_until: PartlyLowered,
        run: |shader, _, _| {
            ssa::unroll(shader);
            Ok(())
        },
    },
    FrontEndPass {
        name: "io-variables",
        doc: "Reaches inputs, outputs and system values by intrinsics.",
        needed_until: PartlyLowered,
        run: |shader, target, prepared| {
            io::expand_compact_indices(shader);
            io::lower(shader, target, prepared)
        },
    },
    FrontEndPass {
        name: "texture-variables",
        doc: "Names textures, samplers and images by slots or handles.",
        needed_until: PartlyLowered,
        run: |shader, _, prepared| textures::lower(shader, prepared),
    },
    FrontEndPass {
        name: "api-meanings",
        doc: "Rounds the layers of array textures, and brings angles into the hardware's range.",
        needed_until: Source,
        run: |shader, target, _| {
            textures::round_layers(shader, target);
            units::reduce_angles(shader.entry_mut());
            Ok(())
        },
    },
    FrontEndPass {
        name: "memory-variables",
        doc: "Lays out buffers and shared memory, and turns derefs into them into offsets.",
        needed_until: PartlyLowered,
        run: |shader, _, prepared| {
            descriptors::lower(shader, prepared);
            memory::lower(shader, prepared)?;
            descriptors::note_assumptions(shader, prepared);
            units::lower_uniform_loads(shader, prepared);
            Ok(())
        },
    },
    FrontEndPass {
        name: "derived-intrinsics",
        doc: "Builds the subgroup operations and system values that ir3 lacks from those that it has.",
        needed_until: PartlyLowered,
        run: |shader, target, _| {
            subgroups::lower(shader, target);
            system::lower_derived(shader);
            Ok(())
        },
    },
    FrontEndPass {
        name: "clean-up",
        doc: "Optimises what the lowering has left, and narrows loads to the components in use.",
        needed_until: PartlyLowered,
        run: |shader, _, _| ssa::finish(shader),
    },
    FrontEndPass {
        name: "conventions",
        doc: "Settles what differs between GPUs before ir3 starts: byte dot products, units and texture shapes.",
        needed_until: Lowered,
        run: |shader, target, prepared| {
            adopt_conventions(shader, target, prepared);
            Ok(())
        },
    },
];

/// The passes that a shader of this form goes through.
pub fn front_end_for(form: InputForm) -> impl Iterator<Item = &'static FrontEndPass> {
    FRONT_END.iter().filter(move |pass| form <= pass.needed_until)
}

/// Fills in what a shader's text leaves open and its meaning depends on, and tells what was assumed.
///
/// `ssbo_size_shift` is as in [`Target`].
pub fn complete(shader: &mut Shader, ssbo_size_shift: u32) -> Result<Vec<Diagnostic>> {
    require_known_operations(shader)?;
    let mut assumptions = Vec::new();
    if shader.info.stage == Stage::Compute && shader.info.workgroup_invocations() == 0 {
        shader.info.workgroup_size = [ASSUMED_WORKGROUP, 1, 1];
        let message =
            format!("the workgroup's size is variable, and a run takes it to be {ASSUMED_WORKGROUP}");
        diagnostic::note(&mut assumptions, Origin::default(), message);
    }
    units::state_ssbo_size_units(shader, ssbo_size_shift, &mut assumptions);
    Ok(assumptions)
}

fn adopt_conventions(shader: &mut Shader, target: &Target, prepared: &mut Prepared) {
    shader.keep_only_entry_point();
    shader.info.form = Lowered;
    let func = shader.entry_mut();
    io::cover_constant_offsets(func);
    expand_byte_dot_products(func, |op| match op {
        AluOp::Sdot4x8Iadd | AluOp::Sdot4x8IaddSat => !target.has_signed_byte_dot,
        _ => !target.has_byte_dot,
    });
    units::convert_ssbo_sizes(func, target);
    shapes::resolve(shader, &target.textures, prepared);
}

/// [`Function::rewrite`] for a pass that can refuse an instruction, and says why.
fn try_rewrite(
    func: &mut Function,
    mut visit: impl FnMut(&mut Builder, Value) -> std::result::Result<Rewrite, String>,
) -> Result {
    let mut outcome = Ok(());
    func.rewrite(|b, value| match outcome.is_ok().then(|| visit(b, value)) {
        Some(Ok(rewrite)) => rewrite,
        Some(Err(why)) => {
            outcome = Err(Diagnostic::new(b[value].origin, why));
            Rewrite::Keep
        }
        None => Rewrite::Keep,
    });
    outcome
}

fn too_many_instructions() -> String {
    format!("expanding this passes the limit of {} instructions", limits::INSTRUCTIONS)
}

/// An index of any size as a word.
fn word_index(b: &mut Builder, index: Value) -> Value {
    match b.constant_int(index) {
        Some(constant) => b.imm_int(constant, 32),
        None => b.i2i(index, 32),
    }
}

/// `sum + index * stride`, folded where it is constant.
fn add_scaled(b: &mut Builder, sum: Value, index: Value, stride: u32) -> Value {
    let index = word_index(b, index);
    let scaled = b.imul_imm(index, stride.into());
    match b.constant_int(sum) {
        Some(constant) => b.iadd_imm(scaled, constant),
        None => b.iadd(sum, scaled),
    }
}
