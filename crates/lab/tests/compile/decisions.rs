//! The records of the compiler's decisions, and the options that overrule those.

use lab::{Compiler, Options, RunOptions, Verdict};
use workbench::decisions::{self, Reason, Records};

const GRADIENT: &str = include_str!("../../../../static/examples/gradient.nir");
const MANDELBROT: &str = include_str!("../../../../static/examples/mandelbrot.nir");
const SHADERS: [&str; 4] = [
    MANDELBROT,
    include_str!("../../../../static/examples/lit-sphere.nir"),
    include_str!("../../../../static/examples/ripple.nir"),
    include_str!("../../../../static/examples/prefix-sum.nir"),
];

fn options(change: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::default();
    change(&mut options);
    options
}

fn records(source: &str, options: &Options) -> Records {
    decisions::records(&Compiler::new(source, options).unwrap()).unwrap()
}

fn assert_right(source: &str, options: &Options) {
    let mut run = RunOptions::default();
    run.tries = Some(0);
    let verification = lab::verify(source, options, &run).unwrap();
    assert_eq!(verification.verdict, Verdict::Match, "{}", verification.grounds);
}

#[test]
fn each_step_has_the_reason_that_its_ready_list_shows() {
    let mut contested = 0;
    for block in SHADERS.iter().flat_map(|source| records(source, &Options::default()).blocks) {
        assert_eq!(block.steps.len(), block.nodes.len());
        assert_eq!(block.steps.iter().map(|step| step.chosen.nops).sum::<u32>(), block.nops);
        for step in block.steps.iter().filter(|step| step.reason == Reason::LongestPath) {
            let wait = |it: &decisions::Ready| (it.nops, it.stall);
            let mut equals =
                step.ready.iter().filter(|it| wait(it) == wait(&step.chosen) && !it.lacks_registers);
            assert!(
                equals
                    .all(|it| block.nodes[it.node as usize].path
                        <= block.nodes[step.chosen.node as usize].path)
            );
            contested += 1;
        }
    }
    assert!(contested > 10);
}

#[test]
fn the_critical_path_of_the_gradient_goes_through_its_product() {
    let block = records(GRADIENT, &Options::default()).blocks.remove(0);
    let opcode = |node: u32| {
        block.nodes[node as usize].text.split(' ').find(|word| !word.starts_with(['%', '=', '{'])).unwrap()
    };
    let path = block.dependences.iter().filter(|edge| edge.is_critical).map(|edge| opcode(edge.to));
    assert_eq!(Vec::from_iter(path), ["bary.f", "mad.f32", "end"]);
}

/// The last of those that are ready goes first, which is about as far from the scheduler's choice as can be.
#[test]
fn any_order_that_the_graph_allows_is_taken_and_is_right() {
    for (source, gpu) in SHADERS.iter().flat_map(|source| [(source, "a630"), (source, "a750")]) {
        let mut options = options(|it| it.gpu = gpu.to_owned());
        for block in records(source, &options).blocks {
            let mut order = Vec::new();
            while order.len() < block.nodes.len() {
                let is_ready = |&node: &u32| {
                    !order.contains(&node)
                        && block.dependences.iter().all(|it| it.to != node || order.contains(&it.from))
                };
                let movable = (0..block.length)
                    .rev()
                    .filter(|&node| !block.nodes[node as usize].is_fixed)
                    .find(is_ready);
                order.push(
                    movable.filter(|_| !block.nodes[order.len()].is_fixed).unwrap_or(order.len() as u32),
                );
            }
            options.orders.insert(block.key, order);
        }
        for block in records(source, &options).blocks {
            assert_eq!(
                Vec::from_iter(block.steps.iter().map(|step| step.chosen.node)),
                options.orders[&block.key]
            );
        }
        assert_right(source, &options);
    }
}

#[test]
fn an_order_that_does_not_fit_is_left_out_with_a_note() {
    let (usual, block) = (
        lab::compile(GRADIENT, &Options::default()).unwrap(),
        records(GRADIENT, &Options::default()).blocks.remove(0),
    );
    let all = || 0..block.length;
    for (key, order) in [
        (&*block.key, all().rev().collect()),
        (&block.key, vec![9; all().len()]),
        (&block.key, vec![]),
        ("b0-0", all().collect()),
    ] {
        let compiled =
            lab::compile(GRADIENT, &options(|it| it.orders.extend([(key.to_owned(), order)]))).unwrap();
        assert_eq!(compiled.hex, usual.hex);
        assert!(compiled.notes.iter().any(|note| note.message.contains("fits no block")));
    }
}

#[test]
fn without_the_scheduler_the_code_is_right_and_longer() {
    let off = options(|it| it.debug.extend(["nosched".to_owned()]));
    let slots = |source, options| lab::compile(source, options).unwrap().stats["instrs"];
    let on = Options::default();
    for source in SHADERS {
        assert_right(source, &off);
        assert!(slots(source, &off) > slots(source, &on));
    }
}

#[test]
fn a_register_limit_spills_and_no_two_values_share_a_register() {
    let limited = options(|it| it.max_regs = Some(2));
    let source = SHADERS[2];
    let (stats, allocation) =
        (lab::compile(source, &limited).unwrap().stats, records(source, &limited).allocation);
    assert_right(source, &limited);
    assert_eq!((stats["full_regs"], allocation.footprint), (2, 2));
    let spills = allocation.places.iter().filter(|place| place.is_spill).count() as u32;
    assert!(spills > 0 && spills == stats["stp"] + stats["ldp"], "{spills} {stats:?}");
    assert!(allocation.values.iter().any(|value| value.bundle.is_some()));
    let mut lives = Vec::from_iter(
        allocation.values.iter().flat_map(|it| it.spans.iter().map(|&span| (it.register, span))),
    );
    lives.sort();
    assert!(lives.windows(2).all(|pair| pair[0].0 != pair[1].0 || pair[0].1[1] <= pair[1].1[0]));
}

#[test]
fn a_value_s_lineage_names_its_passes_and_where_its_divergence_starts() {
    let lineage = |source, text: &str| {
        let compiler = Compiler::new(source, &Options::default()).unwrap();
        let line =
            compiler.compile().unwrap().final_nir.text.lines().position(|line| line.contains(text)).unwrap();
        decisions::lineages(&compiler, &[line as u32 + 1]).unwrap().remove(0)
    };
    let fused = lineage(GRADIENT, "= ffma");
    let steps = fused
        .makings
        .iter()
        .map(|it| (it.pass.as_ref().map_or("", |pass| &pass.0), it.code[0].contains("mad.f32")));
    assert_eq!(
        Vec::from_iter(steps.take(4)),
        [("", false), ("late-algebraic", false), ("select", true), ("fold", true)]
    );
    assert!(fused.cause.contains("comes from `load_"), "{}", fused.cause);

    let count = lineage(MANDELBROT, "= i2f32");
    assert!(count.cause.contains("out of a loop"), "{}", count.cause);
    assert_eq!(lineage(MANDELBROT, "= iadd").is_divergent, Some(false));
}

#[test]
fn a_given_rule_fires_where_it_matches_and_may_use_any_operation() {
    let rules = "fmul(a, b) ~> fdiv(a, frcp(b))\niadd(a@32, 1) => isub(imul(a, 3), isub(iadd(a, a), 1))\nfsqrt(fsqrt(a)) => fsqrt(fsqrt(a))";
    let options = options(|it| it.rules = Some(rules.to_owned()));
    let uses = decisions::rule_uses(&Compiler::new(MANDELBROT, &options).unwrap()).unwrap();
    let sum = MANDELBROT.lines().position(|line| line.contains("= iadd")).unwrap() as u32 + 1;
    assert_eq!((uses[0].firings.is_empty(), uses[1].firings[0], uses[2].firings.len()), (false, sum, 0));
    assert_right(GRADIENT, &options);
    assert!(lab::compile(MANDELBROT, &options).is_ok());
}
