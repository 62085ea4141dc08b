//! `ir3lab draw`

use std::path::PathBuf;

use base64::Engine;
use rayon::prelude::*;
use workbench::{LARGEST_PICTURE, Presentation, Runner, Scene};

use super::run::RunArgs;
use crate::options::{Opened, OptionArgs};
use crate::status::{Failure, Outcome, Status};
use crate::{files, terminal};

/// A whole number of waves high.
const STRIP_ROWS: u32 = 8;

const EXAMPLES: &str = "\
Examples:
  ir3lab draw toy.glsl --size 640x360 --time 2.5 --output toy.png
  ir3lab draw shader.nir --listing mesa.asm > mesa.png";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A fragment shader in any language, or its machine code; - is standard input
    file: PathBuf,
    /// In pixels. Without --inputs, iResolution and the varyings follow it
    #[arg(long, value_name = "WxH", default_value = "256x256", value_parser = size)]
    size: [u32; 2],
    /// The value of iTime, or of a uniform named like it
    #[arg(long, value_name = "SECONDS")]
    time: Option<f32>,
    /// The file to write [default: standard output]
    #[arg(long, value_name = "PNG")]
    output: Option<PathBuf>,
    /// Print the pixels as JSON: "rgba8" in base64, row after row from y = 0.5
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    options: OptionArgs,
}

pub fn run(args: Args) -> Outcome {
    let Opened { source, options, .. } = args.options.open(&args.file)?;
    let run = args.run.read()?;
    let runner = Runner::new(&source, &options, &run)?;
    runner.notes().iter().for_each(|note| terminal::remark(&format!("note: {note}")));
    let [width, height] = args.size;
    let scene =
        Scene { size: run.inputs.is_none().then_some(args.size), time: args.time, ..Scene::default() };
    terminal::progress("drawing");
    let strip = |top: u32| {
        runner.draw_scene(&scene, 0, top, width, STRIP_ROWS.min(height - top)).map(|strip| strip.rgba)
    };
    let strips: Vec<_> =
        Vec::from_iter((0..height).step_by(STRIP_ROWS as usize)).into_par_iter().map(strip).collect();
    let rgba = strips.into_iter().collect::<Result<Vec<_>, _>>()?.concat();
    let file = || {
        png(rgba.clone(), args.size, runner.presentation())
            .map_err(|error| Failure::refused(error.to_string()))
    };
    if let Some(path) = &args.output {
        files::write(path, &file()?)?;
    }
    if args.json {
        let rgba8 = base64::engine::general_purpose::STANDARD.encode(&rgba);
        terminal::print_json(&serde_json::json!({ "size": args.size, "rgba8": rgba8 }))?;
    } else if args.output.is_none() {
        terminal::write_bytes(&file()?)?;
    }
    Ok(Status::Fine)
}

fn png(
    mut rgba: Vec<u8>,
    [width, height]: [u32; 2],
    presentation: Presentation,
) -> Result<Vec<u8>, png::EncodingError> {
    presentation.apply(&mut rgba, width);
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header()?.write_image_data(&rgba)?;
    Ok(file)
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=LARGEST_PICTURE).contains(side));
    let sides =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| format!("expected a size such as 640x360, from 1 to {LARGEST_PICTURE} each way"))
}
