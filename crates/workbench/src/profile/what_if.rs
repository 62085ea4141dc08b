//! The same launch with one thing changed. The shader is compiled and sampled again.

use backend::Unobserved;
use isa::Gpu;
use launch::{Slot, Stage};
use nir::{IntrinsicOp, PICTURE_SIZE, Shader};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{ProfileOptions, Timed, advice};
use crate::run::{Executable, Subject};
use crate::{Error, ErrorKind, Options, Result, Runner, printable};

/// One of each generation, for comparison.
const OTHER_GPUS: [&str; 4] = ["a630", "a660", "a750", "a830"];
/// The pictures are compared in strips of a wave's height, so many rows apart.
const STRIP_ROWS: u32 = 8;
const STRIP_DISTANCE: usize = 32;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[non_exhaustive]
pub struct WhatIf {
    /// `half`, `wave=FIBERS`, `registers=VEC4S`, `workgroup=XxYxZ` or `gpu=NAME`.
    pub change: String,
    pub title: String,
    /// With the change. `None` if it has not been tried, or cannot be made.
    pub microseconds: Option<f64>,
    /// What it costs, or why it cannot be made.
    pub remark: String,
}

#[derive(Clone, Copy)]
enum Change {
    Half,
    Wave(u32),
    Registers(u32),
    Workgroup([u32; 3]),
    Gpu(&'static Gpu),
}

impl Change {
    fn read(text: &str) -> Option<Change> {
        let number = |text: &str| text.parse().ok().filter(|number| (1..=1024).contains(number));
        Some(match text.split_once('=').unwrap_or((text, "")) {
            ("half", "") => Change::Half,
            ("wave", size) => Change::Wave(number(size)?),
            ("registers", count) => Change::Registers(number(count)?),
            ("workgroup", size) => {
                Change::Workgroup(super::sides(size).filter(|it| it.iter().all(|&side| side <= 1024))?)
            }
            ("gpu", name) => Change::Gpu(Gpu::by_name(name)?),
            _ => return None,
        })
    }

    fn untried(self) -> WhatIf {
        let (change, title) = match self {
            Change::Half => ("half".to_owned(), "16-bit arithmetic".to_owned()),
            Change::Wave(size) => (format!("wave={size}"), format!("Waves of {size}")),
            Change::Registers(count) => {
                (format!("registers={count}"), format!("A limit of {count} vec4 registers"))
            }
            Change::Workgroup([x, y, z]) => {
                (format!("workgroup={x}x{y}x{z}"), format!("Workgroups of {x}x{y}x{z}"))
            }
            Change::Gpu(gpu) => (format!("gpu={gpu}"), format!("On the {gpu}")),
        };
        WhatIf { change, title, ..WhatIf::default() }
    }
}

/// Other code than ours can only be moved to a chip that runs the same.
pub(super) fn suggestions(runner: &Runner, timed: &Timed, is_ours: bool) -> Vec<WhatIf> {
    let (gpu, stage) = (timed.model.gpu, runner.stage());
    let mut changes = Vec::new();
    let Some(subject) = runner.subject.as_ref().filter(|_| is_ours) else {
        let alike = Gpu::CHIPS.iter().filter(|other| *other != gpu && other.is_like(gpu));
        return alike.map(|other| Change::Gpu(other).untried()).collect();
    };
    let pasted = &subject.loaded.pasted;
    changes.extend(narrow(&mut pasted.clone()).then_some(Change::Half));
    if gpu.has_double_waves && matches!(stage, Stage::Fragment | Stage::Compute) && can_change_waves(subject)
    {
        changes.push(Change::Wave(gpu.wave_fibers(timed.sample.wave_size == gpu.wave_size)));
    }
    changes.extend(advice::next_step(timed).map(Change::Registers));
    if stage == Stage::Compute && ignores_workgroups(pasted) {
        let (own, [_, rows, _]) = (pasted.info.workgroup_size, timed.inputs.workgroups);
        let sizes =
            if own[1] > 1 || rows > 1 { [[8, 8], [16, 8], [16, 16]] } else { [[64, 1], [128, 1], [256, 1]] };
        changes.extend(
            sizes.map(|[x, y]| [x, y, 1]).into_iter().filter(|&size| size != own).map(Change::Workgroup),
        );
    }
    changes.extend(
        OTHER_GPUS.into_iter().filter_map(Gpu::by_name).filter(|other| *other != gpu).map(Change::Gpu),
    );
    changes.into_iter().map(Change::untried).collect()
}

fn narrow(shader: &mut Shader) -> bool {
    shader.functions.values_mut().fold(false, |changed, func| nir::passes::narrow_floats(func) | changed)
}

fn can_change_waves(subject: &Subject) -> bool {
    !backend::abi::shows_subgroup_size(&subject.loaded.shader)
}

/// Whether an invocation knows only its global id, so that it does the same in any workgroup.
fn ignores_workgroups(shader: &Shader) -> bool {
    use IntrinsicOp::*;
    let tells = |op: IntrinsicOp| {
        matches!(op, LoadWorkgroupId | LoadNumWorkgroups | LoadWorkgroupIndex | LoadWorkgroupSize | Barrier)
            || matches!(
                op,
                LoadLocalInvocationId | LoadLocalInvocationIndex | LoadSubgroupId | LoadNumSubgroups
            )
            || op.info().effect == nir::Effect::Convergent
    };
    let is_told = |func: &nir::Function| {
        func.values().filter_map(|it| func[it].as_intrinsic()).any(|it| tells(it.op()))
    };
    let mut system_values =
        shader.variables.values().filter_map(|variable| variable.system_value(Stage::Compute));
    shader.info.shared_size == 0
        && !shader.functions.values().any(is_told)
        && system_values.all(|slot| slot == Slot::SV_GLOBAL_INVOCATION_ID)
}

/// Tries a change on what `runner` runs, which was made from `source` and `options`. Only a change that cannot be read is
/// an error.
pub fn what_if(
    source: &str,
    options: &Options,
    runner: &Runner,
    launch: &ProfileOptions,
    change: &str,
) -> Result<WhatIf> {
    let change = Change::read(change).ok_or_else(|| {
        let choices = "half, wave=FIBERS, registers=VEC4S, workgroup=XxYxZ, gpu=NAME or all";
        Error::new(
            ErrorKind::Options,
            format!("unknown what-if `{}`: choose from {choices}", printable(change)),
        )
    })?;
    let tried = changed(source, options, runner, launch, change).and_then(|(other, launch)| {
        let microseconds = other.timed(&launch, 1)?.estimate.microseconds;
        Ok((microseconds, remark(runner, &other, change)?))
    });
    Ok(match tried {
        Ok((microseconds, remark)) => WhatIf { microseconds: Some(microseconds), remark, ..change.untried() },
        Err(error) => WhatIf { remark: error.cause, ..change.untried() },
    })
}

fn changed(
    source: &str,
    options: &Options,
    runner: &Runner,
    launch: &ProfileOptions,
    change: Change,
) -> Result<(Runner, ProfileOptions)> {
    let refusal = |cause: &str| Error::new(ErrorKind::Options, cause);
    let (gpu, mut launch) = (runner.executable.gpu, launch.clone());
    let subject = runner.subject.clone().filter(|_| runner.run.listing.is_none());
    if let Change::Gpu(other) = change {
        if subject.is_none() && !other.is_like(gpu) {
            return Err(refusal("that GPU needs other code than this listing"));
        }
        let options = Options { gpu: other.name.to_owned(), ..options.clone() };
        return Ok((Runner::new(source, &options, &runner.run)?, launch));
    }
    let mut subject =
        subject.ok_or_else(|| refusal("this needs our own code, since it compiles the shader again"))?;
    let can_change_waves = can_change_waves(&subject);
    let pasted = &mut subject.loaded.pasted;
    match change {
        Change::Half => _ = narrow(pasted),
        Change::Wave(_) if !can_change_waves => {
            return Err(refusal("the shader's results depend on its subgroups' size"));
        }
        Change::Wave(size) => pasted.info.required_subgroup_size = Some(size),
        Change::Workgroup(size) if runner.stage() == Stage::Compute && ignores_workgroups(pasted) => {
            let (own, count) =
                (pasted.info.workgroup_size, launch.workgroups.unwrap_or(runner.inputs.workgroups));
            launch.workgroups =
                Some([0, 1, 2].map(|axis| count[axis].saturating_mul(own[axis]).div_ceil(size[axis])));
            pasted.info.workgroup_size = size;
        }
        Change::Workgroup(_) => {
            return Err(refusal("only a compute shader that knows just its global id can be regrouped"));
        }
        Change::Registers(_) | Change::Gpu(_) => {}
    }
    let (loaded, unseen) = (&mut subject.loaded, &mut Unobserved { views: false });
    (loaded.shader, _) =
        crate::shader::run_front_end(source, &loaded.pasted, &loaded.textures, &subject.options, unseen)?;
    let mut settings = subject.options.for_backend(loaded)?;
    settings.most_registers =
        if let Change::Registers(count) = change { Some(count) } else { settings.most_registers };
    let built = backend::compile(&loaded.shader, &settings, unseen)
        .map_err(|error| crate::compile::refusal(source, error))?;
    let executable = Executable::of_built(built, options)?;
    if matches!(change, Change::Wave(size) if size != executable.interface.driver.subgroup_size) {
        return Err(refusal("the GPU has no such waves for this shader"));
    }
    Ok((Runner::of(subject, executable, &runner.run)?, launch))
}

fn remark(before: &Runner, after: &Runner, change: Change) -> Result<String> {
    let stats = after.stats();
    Ok(match change {
        Change::Half if before.stage() == Stage::Fragment => picture_error(before, after)?,
        Change::Half => "floats keep about three digits, and overflow at 65504".to_owned(),
        Change::Registers(_) if stats.stp > before.stats().stp => {
            format!("it spills, with {} stores", stats.stp)
        }
        _ => String::new(),
    })
}

/// How far the colours of a quarter of the usual picture move.
fn picture_error(before: &Runner, after: &Runner) -> Result<String> {
    let mut errors = Vec::new();
    for top in (STRIP_ROWS..PICTURE_SIZE).step_by(STRIP_DISTANCE) {
        let [old, new] = [before, after].map(|runner| runner.draw(0, top, PICTURE_SIZE, STRIP_ROWS));
        errors.extend(old?.rgba.into_iter().zip(new?.rgba).map(|(old, new)| u32::from(old.abs_diff(new))));
    }
    let mean = f64::from(errors.iter().sum::<u32>()) / errors.len() as f64;
    Ok(match errors.into_iter().max() {
        Some(worst @ 1..) => {
            format!("colours are off by {mean:.2} of 255 on average, and by at most {worst}")
        }
        _ => "no colour changes in the rows that were compared".to_owned(),
    })
}
