//! Which GPU a log was made on. Mesa does not say, but its code and its figures fit only some.

use isa::check::Declared;
use isa::{Gpu, Listing, MesaVersion, Needs, Opcode, Program, Stats};
use launch::Stage;

use super::{Code, Language};
use crate::check::findings;

/// Of GPUs that fit equally well, the first of these is taken.
const LIKELY: [&str; 8] = ["a630", "a530", "a306", "a660", "a750", "a740", "a830", "a840"];
/// The evidence is taken from the last listings, up to this many bytes of them.
const EVIDENCE_BYTES: usize = 64 << 10;
const EVIDENCE_WORDS: usize = 2048;

/// The GPU that the paste names, or else the one that its listings fit best. `preferred` wins a tie.
pub(super) fn guess<'a>(
    source: &str,
    listings: impl DoubleEndedIterator<Item = &'a str>,
    preferred: Option<&Gpu>,
) -> Option<&'static Gpu> {
    named(source).or_else(|| {
        let mut bytes = 0;
        let fits = |text: &&str| {
            bytes += text.len();
            bytes <= EVIDENCE_BYTES
        };
        best_fit(
            &Vec::from_iter(listings.rev().filter(|text| text.len() <= EVIDENCE_BYTES).take_while(fits)),
            preferred,
        )
    })
}

/// A renderer's name, such as `FD630` or `Adreno (TM) 750`.
fn named(source: &str) -> Option<&'static Gpu> {
    let mut mentions =
        ["Adreno (TM) ", "Adreno ", "FD"].into_iter().flat_map(|start| source.split(start).skip(1));
    mentions.find_map(|rest| {
        let length =
            rest.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'-').take(8).count();
        Gpu::by_name(&rest[..length])
    })
}

fn best_fit(listings: &[&str], preferred: Option<&Gpu>) -> Option<&'static Gpu> {
    let rank = |gpu: &&Gpu| {
        let misfits: u32 = listings.iter().map(|text| misfits(text, gpu)).sum();
        (misfits, preferred.is_none_or(|it| it.name != gpu.name), unlikelihood(gpu))
    };
    Gpu::ALL.iter().min_by_key(rank).filter(|_| !listings.is_empty())
}

fn unlikelihood(gpu: &Gpu) -> usize {
    LIKELY.iter().position(|&name| name == gpu.name).unwrap_or(LIKELY.len())
}

/// The GPU on which the fewest words of these shaders are no instruction.
pub(super) fn best_decoder<'a>(shaders: impl Iterator<Item = &'a Code>) -> Option<&'static Gpu> {
    let words_of = |code: &Code| match code.language {
        Language::Words => isa::parse_words(&code.text).unwrap_or_default().words,
        _ => code.traced_words(),
    };
    let without_filler = |mut words: Vec<u64>| {
        let length = Gpu::ALL.iter().find_map(|gpu| isa::code_length(&words, gpu).ok());
        words.truncate(length.unwrap_or(words.len()));
        words
    };
    let words: Vec<u64> = shaders.map(words_of).flat_map(without_filler).take(EVIDENCE_WORDS).collect();
    let rank = |gpu: &&Gpu| {
        let undecoded = words.iter().filter(|&&word| isa::decode_word(word, gpu).is_none()).count();
        (undecoded, unlikelihood(gpu))
    };
    Gpu::ALL.iter().min_by_key(rank)
}

/// In how many ways the listing is not what Mesa would make for this GPU.
fn misfits(text: &str, gpu: &Gpu) -> u32 {
    const UNREADABLE: u32 = 10;
    let Ok(listing) = Listing::parse(text, gpu) else { return UNREADABLE };
    let is_hazardous =
        findings(&listing.program, &listing.lines, gpu, &Declared::new(listing.reported, None))
            .iter()
            .any(|found| found.is_hazard);
    let Listing { mut program, reported, .. } = listing;
    program.pad(gpu);
    let needs = Needs {
        full_regs: reported.full_regs.unwrap_or(0),
        double_threadsize: reported.double_threadsize,
        has_much_half_work: reported.version == MesaVersion::V25_0 || program.has_much_half_work(),
        ..Default::default()
    };
    let stats = Stats::of(&program, gpu, &needs);
    let own_choice = Needs { double_threadsize: None, ..needs };
    let would_double = program.stage == Some(Stage::Fragment)
        && stats.occupancy(Stage::Fragment, gpu, &own_choice).double_threadsize;
    let has_last_use = program.code.iter().flat_map(|instr| &instr.srcs).any(|src| src.has(isa::Mods::LAST));
    let is_compute = program.stage == Some(Stage::Compute);
    let differs = |name, ours| figure(text, name).is_some_and(|theirs| theirs != ours);
    let signs = [
        is_hazardous,
        differs(" dwords", stats.dwords),
        differs(" constlen", stats.constlen),
        differs(" half,", stats.half_regs),
        !is_compute && differs(" max_waves", stats.max_waves),
        // Workgroup memory and the branch stack, which a listing does not show, can only lower the number.
        figure(text, " max_waves").is_some_and(|theirs| theirs > stats.max_waves),
        reported
            .double_threadsize
            .is_some_and(|is_double| if is_double { !gpu.has_double_waves } else { would_double }),
        !program.prefetches.is_empty() && !gpu.has_tex_prefetch,
        has_last_use && !gpu.has_last_use,
    ];
    let lacks = |opcode| !program.code.iter().any(|instr| instr.opcode == opcode);
    let by_version = match reported.version {
        MesaVersion::V25_0 => [
            gpu.pairs_waves,
            gpu.loads_consts_by_preamble && !program.immediates.is_empty(),
            is_compute && gpu.needs_closing_lock && lacks(Opcode::Lock),
        ],
        MesaVersion::V26_1 => [
            has_idle_delays(&program, gpu),
            gpu.has_last_use && !has_last_use && !(lacks(Opcode::MulF) && lacks(Opcode::AddU)),
            !program.immediates.is_empty() && gpu.loads_consts_by_preamble != stores_immediates(&program),
        ],
    };
    signs.into_iter().chain(by_version).map(u32::from).sum()
}

/// Whether it waits longer than anything on this GPU needs. Mesa adds only the nops that it must.
fn has_idle_delays(program: &Program, gpu: &Gpu) -> bool {
    program.unpadded_code().windows(2).any(|pair| {
        pair[1].opcode == Opcode::Nop && u32::from(pair[0].nop) + pair[1].slots() > gpu.longest_delay()
    })
}

/// Whether the preamble puts the first `@const` in place itself.
fn stores_immediates(program: &Program) -> bool {
    const STC_REACH: u16 = 256;
    let first = program.immediates.first().map(|row| row.vec4.wrapping_mul(4) % STC_REACH);
    program
        .code
        .iter()
        .any(|instr| instr.opcode == Opcode::Stc && Some(instr.fields.const_dst % STC_REACH) == first)
}

/// The number before a name in the footer.
fn figure(text: &str, name: &str) -> Option<u32> {
    text.rsplit_once(name)?.0.rsplit(' ').next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Options;

    fn guessed(log: &str) -> Option<String> {
        crate::list(log).unwrap().remove(0).gpu
    }

    #[test]
    fn a_renderer_s_name_settles_it() {
        let after = |line: &str| guessed(&format!("{line}\nshader: compute\n@nop"));
        assert_eq!(after("GL_RENDERER: FD530").as_deref(), Some("a530"));
        assert_eq!(after("Turnip Adreno (TM) 740").as_deref(), Some("a740"));
        assert_eq!(after("deviceName = Adreno X1-85").as_deref(), Some("x1-85"));
        assert_eq!([after("hash 00FD530A"), after("")], [None, None]);
    }

    #[test]
    fn listings_tell_the_generation() {
        let source = "shader: vertex\nimpl main {\n32 %0 = load_const (0)\n32 %k = load_const (1.7)
            32x4 %in = @load_input (%0) (io location=VERT_ATTRIB_GENERIC0)\n32 %x = fmul %in.x, %k\n32 %y = fmax %x, %in.y
            32x4 %out = mov %y\n@store_output (%out, %0) (io location=VARYING_SLOT_POS)\n}\n";
        for gpu in [&Gpu::A330, &Gpu::A530, &Gpu::A630, &Gpu::A740, &Gpu::A750] {
            let options = Options { gpu: gpu.name.to_owned(), ..Options::default() };
            let log = source.to_owned() + &crate::compile(source, &options).unwrap().scheduled.text;
            let found = guessed(&log).and_then(|name| Gpu::by_name(&name));
            assert_eq!(found.map(|found| found.generation), Some(gpu.generation));
        }
    }
}
