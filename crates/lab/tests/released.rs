//! Every function and type of version 0.1.0, by its signature.

use ir3lab_lab::link::{self, Session};
use ir3lab_lab::*;

const GRADIENT: &str = include_str!("../../../static/examples/gradient.nir");

#[test]
fn text_goes_to_code_and_back() -> Result<()> {
    let mut options = Options::default();
    options.effort = Effort::Best;
    options.shapes = Vec::<TextureShape>::new();
    let source = decode_text(GRADIENT.as_bytes());
    let entries: Vec<ShaderEntry> = list(&source)?;
    let Extract { source, listing, .. } = extract(&source, &options)?;
    assert_eq!((entries.len(), listing, is_code(&source, &options)), (1, None, false));
    let NirText { text, notes, .. } = nir(&source, &options, NirView::Plain)?;
    assert_eq!(notes, Vec::<Note>::new());

    let compiler = Compiler::for_run(&text, &options, &RunOptions::default())?;
    let compiled: Compiled = compile(&text, &options)?;
    assert_eq!(
        [Compiler::new(&text, &options)?.compile()?, compiler.compile_timed(&|| 0.0)?.0],
        [compiled.clone(), compiled.clone()]
    );
    let passes: Vec<Pass> = compiler.passes(&|| 0.0)?;
    assert_eq!(passes[0].name, "input");
    let View { text: listing, lines, .. } = &compiled.scheduled;
    assert!(lines.iter().any(|line: &Line| !line.source.is_empty()));
    assert_eq!(assemble(listing, &options)?, compiler.words()?);
    assert_eq!(hex(&assemble(&disassemble(&binary(&compiled.hex), &options)?, &options)?), compiled.hex);
    assert!(check(listing, &options)?.iter().all(|finding: &Finding| !finding.is_hazard));
    let Error { kind, .. } = compile("", &options).unwrap_err();
    assert_eq!(kind, ErrorKind::Source);
    Ok(())
}

#[test]
fn a_runner_runs_draws_and_steps() -> Result<()> {
    let options = Options::default();
    let mut settings = RunOptions::default();
    settings.engine = Engine::Emu;
    settings.budget = Some(DEFAULT_BUDGET);
    let runner = Runner::new(GRADIENT, &options, &settings)?;
    let (_, compiled) = Runner::with_views(GRADIENT, &options, &settings, &mut |_, _| {})?;
    assert_eq!(
        (runner.listing(), runner.inputs()),
        (&*compiled.scheduled.text, sample_inputs(GRADIENT, &options, &settings)?)
    );
    assert_eq!((runner.run()?, runner.findings()), (run(GRADIENT, &options, &settings)?, vec![]));
    let RunReport { buffers, hazards, .. } = runner.run()?;
    assert_eq!((buffers, hazards), (Vec::<Contents>::new(), Vec::<Hazard>::new()));
    let Verification { verdict, .. } = verify(GRADIENT, &options, &settings)?;
    let Trial { tally: Tally { different, .. }, .. } = runner.compare()?;
    assert_eq!((verdict, runner.verify()?.verdict, different), (Verdict::Match, Verdict::Match, 0));
    let Strip { rgba, .. } = runner.draw(0, 0, 2, 1)?;
    assert_eq!((rgba.len(), runner.computerator().is_ok()), (8, false));

    let Anatomy { registers, blocks, consts, .. } = runner.anatomy();
    assert!(registers.values().any(|accesses: &Accesses| !accesses.written.is_empty()));
    assert!(
        blocks.iter().any(|block: &Block| block.slots > 0)
            && consts.iter().any(|region: &ConstRegion| region.count > 0)
    );
    let mut request = FrameRequest::default();
    request.wave = Wave::Number(0);
    request.step = 1;
    let Frame { timeline, registers, pending, .. } = runner.frame(&request);
    assert!(
        timeline
            .iter()
            .all(|event: &Event| event.lanes == "1hhh"
                && event.stall.iter().all(|stall: &Stall| stall.cycles > 0)),
        "{timeline:?}"
    );
    assert!(registers.iter().any(|register: &Register| register.changed));
    assert!(pending.iter().any(|write: &PendingWrite| write.needs.contains("slot")));
    Ok(())
}

#[test]
fn a_reduced_case_becomes_a_link() -> Result<()> {
    let options = Options::default();
    let mut with_code = RunOptions::default();
    with_code.listing = Some(include_str!("../../../static/examples/vote-in-branch.mesa.asm").to_owned());
    let source = include_str!("../../../static/examples/vote-in-branch.nir");
    let reduction: Reduction = reduce(source, &options, &with_code, &mut |_: Progress| {})?;
    let session: Session = link::for_sharing(link::of_reduction(&reduction, &options, &with_code));
    assert_eq!(link::decode(&link::encode(&session)?)?.source, reduction.source);
    assert_eq!(link::fingerprint(&[]), "811c9dc5");
    Ok(())
}

#[test]
fn the_tables_can_be_read() {
    let options = Options::default();
    let settings: Vec<Setting> = [key_fields(&options, Some("fragment")), debug_flags(&options)].concat();
    assert!(settings.iter().any(|setting| setting.names == ["nopreamble"]));
    assert!(gpu_names().contains(&"a750") && latencies(true).iter().any(|(name, _)| *name == "texture"));
    assert!(explain_nir("fadd").is_some() && explain_assembly("(ss)").is_some());
    assert!(bit_fields("03000000_00000000", &options).iter().any(|field: &BitField| field.mask != 0));
    assert_eq!([word_text(0x3f80_0000), printable("\x1b")], ["1.0", "\u{fffd}"]);
}
