//! Holds each lesson to what it says about the output, before and after its change.

use lab::Verdict;
use lab::link::Session;
use playground::answers::{Answer, Bench, Surroundings};

use super::LESSONS;
use crate::query::{Code, Compile, Ran, Run, TimeLaunch};
use crate::views::Form;

/// What the page would show.
struct Shown {
    code: Code,
    ran: Ran,
    bench: Bench,
}

impl Shown {
    fn of(session: Session) -> Shown {
        let bench = Bench::new(session, Surroundings::default());
        Shown { code: Compile.answer(&bench).unwrap(), ran: Run.answer(&bench).unwrap(), bench }
    }

    fn has(&self, form: Form, text: &str) -> bool {
        self.code.views.of(form).text.whole().contains(text)
    }

    fn lists(&self, text: &str) -> bool {
        self.has(Form::Scheduled, text)
    }

    fn figure(&self, name: &str) -> u32 {
        self.code.machine.figures[name]
    }

    fn cycles(&self) -> u64 {
        self.ran.emulated.cycles
    }

    fn reports(&self, text: &str) -> bool {
        self.code.findings.iter().any(|finding| finding.is_hazard && finding.message.contains(text))
    }

    fn is_right(&self) -> bool {
        self.ran.trial.verdict == Verdict::Match && !self.reports("")
    }
}

fn bits_changed(before: &Shown, after: &Shown) -> Vec<u64> {
    let word = |hex: &String| u64::from_str_radix(&hex.replace('_', ""), 16).unwrap();
    let pairs = before.code.machine.hex.iter().zip(&after.code.machine.hex);
    pairs.map(|(old, new)| word(old) ^ word(new)).filter(|&bits| bits != 0).collect()
}

fn claims(title: &str, before: &Shown, after: &Shown) -> Vec<bool> {
    let both_right = before.is_right() && after.is_right();
    let only_before = |text| before.lists(text) && !after.lists(text);
    let only_after = |text| !before.lists(text) && after.lists(text);
    match title {
        "SSA and phis" => {
            vec![
                both_right,
                before.has(Form::FinalNir, "= phi"),
                !before.lists("phi"),
                after.cycles() < before.cycles(),
            ]
        }
        "Lowering" => {
            let clips = |shown: &Shown| shown.has(Form::FinalNir, "VARYING_SLOT_CLIP_DIST0");
            vec![both_right, !clips(before), clips(after)]
        }
        "Instruction selection" => {
            vec![
                both_right,
                only_before("mad.f32"),
                before.lists("(neg)"),
                only_after("mul.f"),
                only_after("max.f"),
            ]
        }
        "Delay slots" => {
            let blue = |shown: &Shown| shown.ran.emulated.outputs["FRAG_RESULT_DATA0"][2];
            vec![
                before.is_right(),
                after.reports("bary.f"),
                after.reports("mad.f32"),
                blue(before) != blue(after),
            ]
        }
        "Sync flags" => {
            let is_wrong = after.ran.trial.verdict == Verdict::Mismatch;
            vec![before.is_right(), after.reports("(sy)"), after.cycles() < before.cycles(), is_wrong]
        }
        "Allocation and occupancy" => {
            let room = |shown: &Shown| (shown.figure("full_regs"), shown.figure("max_waves"));
            let time =
                |shown: &Shown| TimeLaunch(Default::default()).answer(&shown.bench).unwrap().microseconds;
            vec![
                both_right,
                room(before) == (6, 16),
                room(after) == (24, 4),
                (time(after) / time(before)).round() == 2.0,
            ]
        }
        "Spilling" => {
            vec![both_right, only_after("stp."), only_after("ldp."), after.cycles() > before.cycles()]
        }
        "Divergence" => vec![before.is_right(), after.reports("(jp)")],
        "The preamble" => {
            vec![
                both_right,
                before.lists("shps"),
                after.figure("preamble_instrs") < before.figure("preamble_instrs"),
                after.figure("instrs") > before.figure("instrs"),
            ]
        }
        "Half precision" => {
            vec![both_right, before.lists("cov.f32f16") || before.lists("cov.f16f32"), only_before("mad.f16")]
        }
        "Arrays and a0.x" => vec![both_right, only_before("mova "), only_before("r<a0.x")],
        "Encoding" => vec![both_right, bits_changed(before, after) == [1 << 42]],
        "Between generations" => vec![both_right, after.figure("nops") < before.figure("nops")],
        "A real miscompile" => vec![before.reports("pred"), after.is_right()],
        _ => panic!("the lesson `{title}` has no claims"),
    }
}

#[test]
fn every_lesson_shows_what_it_says() {
    let broken = LESSONS.iter().filter_map(|lesson| {
        let shown = [lesson.session(), lesson.tried()].map(Shown::of);
        let mut held = claims(lesson.title, &shown[0], &shown[1]);
        held.extend(shown.iter().zip(lesson.sights).map(|(shown, (form, text))| shown.has(form, text)));
        held.contains(&false).then(|| format!("{}: {held:?}", lesson.title))
    });
    assert_eq!(broken.collect::<Vec<_>>(), [""; 0]);
}
