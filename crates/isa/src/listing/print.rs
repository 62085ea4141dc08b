//! Prints programs and words in the grammar of Mesa's listings.

use launch::{ConstLayout, Stage};

use super::words::{HexWord, raw_text};
use crate::cursor::Cursor;
use crate::encoding::parse;
use crate::{Gpu, Instr, MesaVersion, Operand, Program, Reg, Stats, Value, Variant, decode_word};

/// Text, and where its instructions stand.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Printed {
    pub text: String,
    /// The line of each instruction, from 1.
    pub lines: Vec<u32>,
    line_count: u32,
}

/// One line for each word, and the labels between them. A word that is no instruction is printed as `raw`.
pub fn disassemble(words: &[u64], gpu: &Gpu, version: MesaVersion) -> Printed {
    let code: Vec<_> = words.iter().map(|&word| decode_word(word, gpu)).collect();
    let mut printed = Printed::default();
    printed.code(code.iter().map(Option::as_ref), |index, instr, label| {
        let Some(instr) = instr else { return raw_text(words[index]) };
        let text = instr.text_with_label(gpu, label, version);
        match read_back(instr, gpu, version)
            .filter(|&word| word == words[index] || decode_word(word, gpu).as_ref() == Some(instr))
        {
            Some(word) if word == words[index] => text,
            Some(word) => format!("{text}\t; the text leaves out bits {}", HexWord(word ^ words[index])),
            None => format!("{}\t; {text}", raw_text(words[index])),
        }
    });
    printed
}

/// The word that an instruction's text assembles to.
fn read_back(instr: &Instr, gpu: &Gpu, version: MesaVersion) -> Option<u64> {
    let text = instr.text_with_label(gpu, None, version);
    let read = parse::instruction(Cursor::new(&text), Default::default(), gpu).ok()?.instr;
    read.encode(gpu).ok().map(|word| version.word(word, &read))
}

impl Program {
    /// The whole listing.
    pub fn listing(&self, gpu: &Gpu, stats: &Stats, variant: &Variant, version: MesaVersion) -> Printed {
        let stage = if self.binning { "BVERT" } else { self.stage.unwrap_or(Stage::Compute).listing_name() };
        let name = self.name.as_deref().unwrap_or("(null)").replace(char::is_control, " ");
        let mut printed = Printed::default();
        printed.line(format!("Native code for unnamed {stage} shader {name}:"));
        if self.stage == Some(Stage::Fragment) {
            printed.line("SIMD0");
        }
        printed.layout(&self.layout);
        printed.directives(self, version);
        printed.code(self.code.iter().map(Some), |_, instr, label| {
            instr.map(|instr| instr.text_with_label(gpu, label, version)).unwrap_or_default()
        });
        printed.interface(self, stage);
        printed.footer(stats, variant, stage, version);
        printed
    }
}

fn register(reg: Reg, half: bool) -> Operand {
    Operand::new(Value::Reg(reg), half)
}

impl Printed {
    fn line(&mut self, text: impl AsRef<str>) {
        self.text.extend([text.as_ref(), "\n"]);
        self.line_count += 1;
    }

    /// `text` is given each index, its instruction, and the instruction that it jumps to if that exists.
    fn code<'a>(
        &mut self,
        code: impl ExactSizeIterator<Item = Option<&'a Instr>> + Clone,
        text: impl Fn(usize, Option<&Instr>, Option<usize>) -> String,
    ) {
        let len = code.len();
        let target = |index, instr: Option<&Instr>| instr?.target(index).filter(|&target| target < len);
        let mut labelled = vec![false; len];
        code.clone()
            .enumerate()
            .filter_map(|(index, instr)| target(index, instr))
            .for_each(|to| labelled[to] = true);
        for (index, instr) in code.enumerate() {
            if labelled[index] {
                self.line(format!("l{index}:"));
            }
            self.line(text(index, instr, target(index, instr)));
            self.lines.push(self.line_count);
        }
    }

    fn layout(&mut self, layout: &ConstLayout) {
        self.line(format!("; num_ubos:           {}", layout.num_ubos));
        self.line(format!("; num_driver_params:  {}", layout.num_driver_params));
        self.line("; offsets:");
        for region in &layout.regions {
            self.line(format!(
                ";   {:26} c{}.x ({} vec4)",
                region.kind.name(),
                region.offset_vec4,
                region.size_vec4
            ));
        }
        self.line("; ubo_state:");
        self.line(format!(";   num_enabled:      {}", layout.ubo_ranges.len()));
        for (index, range) in layout.ubo_ranges.iter().enumerate() {
            self.line(format!(";   range[{index}]:"));
            self.line(format!(";     block:          {}", range.ubo.index));
            if let Some(set) = range.ubo.set {
                self.line(format!(";     bindless_base:  {set}"));
            }
            self.line(format!(";     offset:         c{}.x", range.offset_vec4));
            self.line(format!(
                ";     size:           {} vec4 ({}b -> {}b)",
                range.size_vec4(),
                range.start,
                range.end
            ));
        }
    }

    fn directives(&mut self, program: &Program, version: MesaVersion) {
        for (index, input) in program.live_inputs.iter().enumerate() {
            let is_implied = input.mask == 1 && version == MesaVersion::V25_0;
            let mask = if is_implied { String::new() } else { format!(" (wrmask={:#x})", input.mask) };
            self.line(format!("@in({})\tin{index}{mask}", register(input.reg, input.half)));
        }
        for tex in &program.prefetches {
            self.line(format!(
                "@tex({})\tsrc={}, bindless={}, samp={}, tex={}, wrmask={:#x}, opc=sam",
                register(tex.reg, tex.half),
                tex.location,
                u8::from(tex.bindless),
                tex.sampler,
                tex.texture,
                tex.wrmask
            ));
        }
        for vec4 in &program.immediates {
            self.line(format!(
                "@const(c{}.x)\t{}",
                vec4.vec4,
                vec4.words.map(|word| format!("{word:#010x}")).join(", ")
            ));
        }
    }

    fn interface(&mut self, program: &Program, stage: &str) {
        let outputs = program
            .outputs
            .iter()
            .map(|out| format!(" {} ({})", register(out.reg, out.half), out.slot.listing_name()));
        self.line(format!("; {stage}: outputs:{}", String::from_iter(outputs)));
        let inputs = program.inputs.iter().map(|input| {
            let (slot, varying) = (input.slot, u8::from(input.varying));
            format!(
                " {} ({slot} slot={} cm={:x},il={},b={varying})",
                input.reg,
                slot.number(),
                input.mask,
                input.location
            )
        });
        self.line(format!("; {stage}: inputs:{}", String::from_iter(inputs)));
    }

    fn footer(&mut self, stats: &Stats, variant: &Variant, stage: &str, version: MesaVersion) {
        let mut figures = |prefix: &str, figures: &[(u32, &str)]| {
            let texts: Vec<_> = figures.iter().map(|(value, name)| format!("{value} {name}")).collect();
            self.line(format!("; {prefix}{}", texts.join(", ")));
        };
        let Stats {
            instrs,
            nops,
            movs,
            covs,
            dwords,
            last_baryf,
            last_helper,
            half_regs,
            full_regs,
            constlen,
            ..
        } = *stats;
        let Stats { sstall, ss, systall, sy, loops, max_waves, preamble_instrs, .. } = *stats;
        let prog = &format!("{stage} prog 0/0: ");
        let categories = ["cat0", "cat1", "cat2", "cat3", "cat4", "cat5", "cat6", "cat7"];
        let non_nops = instrs.saturating_sub(nops);
        figures(
            prog,
            &[
                (instrs, "instr"),
                (nops, "nops"),
                (non_nops, "non-nops"),
                (movs, "mov"),
                (covs, "cov"),
                (dwords, "dwords"),
            ],
        );
        figures(
            prog,
            &[
                (last_baryf, "last-baryf"),
                (last_helper, "last-helper"),
                (half_regs, "half"),
                (full_regs, "full"),
                (constlen, "constlen"),
            ],
        );
        figures(prog, &Vec::from_iter(stats.by_category.into_iter().zip(categories)));
        figures(
            prog,
            &[(sstall, "sstall"), (ss, "(ss)"), (systall, "systall"), (sy, "(sy)"), (loops, "loops")],
        );
        figures(prog, &[(max_waves, "max_waves"), (variant.double_threadsize.into(), "double_threadsize")]);
        if preamble_instrs > 0 {
            let name = if version == MesaVersion::V25_0 { "preamble instr" } else { "preamble-instr" };
            figures("", &[(preamble_instrs, name), (variant.early_preamble.into(), "early-preamble")]);
        }
    }
}
