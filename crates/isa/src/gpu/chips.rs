//! Every chip by its own name, and those names as people write them.

use crate::Gpu;

const fn chip(name: &'static str, design: Gpu) -> Gpu {
    Gpu { name, ..design }
}

/// What may stand around a chip's number, once spaces and punctuation are gone.
const PREFIXES: [&str; 7] = ["turnip", "qualcomm", "r", "adreno", "tm", "fd", "a"];
const SUFFIX: &str = "gpu";

/// The other names of some chips, in the kernel, in Qualcomm's driver or in shops.
const ALIASES: [(&str, &str); 11] = [
    ("307", "306"),
    ("305b", "305"),
    ("619l", "619"),
    ("635", "643"),
    ("642l", "643"),
    ("7cgen3", "643"),
    ("7cgen3lite", "643"),
    ("8cgen3", "643"),
    ("662", "644"),
    ("740v3", "740"),
    ("32", "740"),
];

impl Gpu {
    /// Every chip, by generation and number. To a shader, each is the same as one of [`Gpu::ALL`].
    pub const CHIPS: &'static [Gpu] = &[
        chip("a305", Gpu::A330),
        Gpu::A306,
        chip("a320", Gpu::A330),
        Gpu::A330,
        chip("a405", Gpu::A420),
        Gpu::A420,
        chip("a430", Gpu::A420),
        chip("a505", Gpu::A530),
        chip("a506", Gpu::A530),
        chip("a508", Gpu::A530),
        chip("a509", Gpu::A530),
        chip("a510", Gpu::A530),
        chip("a512", Gpu::A530),
        Gpu::A530,
        chip("a540", Gpu::A530),
        chip("a605", Gpu::A610),
        Gpu::A608,
        Gpu::A610,
        chip("a612", Gpu::A608),
        chip("a615", Gpu::A618),
        chip("a616", Gpu::A618),
        Gpu::A618,
        chip("a619", Gpu::A618),
        chip("a620", Gpu::A618),
        chip("a621", Gpu::A650),
        chip("a623", Gpu::A650),
        Gpu::A630,
        chip("a640", Gpu::A630),
        chip("a643", Gpu::A660),
        chip("a644", Gpu::A660),
        Gpu::A650,
        Gpu::A660,
        chip("a663", Gpu::A660),
        chip("a680", Gpu::A630),
        chip("a690", Gpu::A660),
        Gpu::A702,
        chip("a725", Gpu::A730),
        Gpu::A730,
        chip("a735", Gpu::A740),
        Gpu::A740,
        Gpu::A750,
        chip("x1-45", Gpu::A740),
        chip("x1-85", Gpu::A740),
        Gpu::A810,
        chip("a829", Gpu::A840),
        Gpu::A830,
        Gpu::A840,
        Gpu::X2_85,
    ];

    /// Whether a shader could not tell the two apart.
    pub fn is_like(&self, other: &Gpu) -> bool {
        Gpu { name: other.name, model: other.model, ..self.clone() } == *other
    }

    /// [`Gpu::ALL`] without those that are like a later one.
    pub fn distinct() -> impl Iterator<Item = &'static Gpu> {
        let is_last_of_its_kind = |gpu: &&Gpu| Gpu::ALL.iter().rfind(|other| other.is_like(gpu)) == Some(gpu);
        Gpu::ALL.iter().filter(is_last_of_its_kind)
    }

    /// Takes `a650`, `650`, `FD650`, `Adreno 650`, `Turnip Adreno (TM) 650`, `X1-85` and the like.
    pub fn by_name(name: &str) -> Option<&'static Gpu> {
        Gpu::CHIPS.iter().find(|gpu| gpu.name == name).or_else(|| {
            let written = model_number(name);
            let alias = ALIASES.iter().find(|(alias, _)| *alias == written);
            let wanted = alias.map_or(written.as_str(), |(_, number)| number);
            Gpu::CHIPS.iter().find(|gpu| model_number(gpu.name) == wanted)
        })
    }
}

/// `650` or `x185`.
fn model_number(name: &str) -> String {
    let letters = name.replace(|c: char| " -_()+™®".contains(c), "").to_ascii_lowercase();
    let rest =
        PREFIXES.iter().fold(letters.as_str(), |rest, prefix| rest.strip_prefix(prefix).unwrap_or(rest));
    rest.strip_suffix(SUFFIX).unwrap_or(rest).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_taken_as_people_write_them() {
        for (written, name) in [
            ("Adreno 650", "a650"),
            ("A640", "a640"),
            ("619", "a619"),
            ("FD740", "a740"),
            ("Turnip Adreno (TM) 750", "a750"),
            ("Qualcomm(R) Adreno(TM) X1-85 GPU", "x1-85"),
            ("Adreno (TM) 830", "a830"),
            ("Adreno (TM) X2-85", "x2-85"),
            ("Adreno 7c+ Gen 3", "a643"),
        ] {
            assert_eq!(Gpu::by_name(written).map(|gpu| gpu.name), Some(name), "{written}");
        }
        for unknown in ["", "a", "a6", "a6500", "a850", "mali 650"] {
            assert_eq!(Gpu::by_name(unknown), None, "{unknown}");
        }
    }

    #[test]
    fn every_design_is_a_chip_and_every_chip_has_a_design() {
        assert!(Gpu::ALL.iter().all(|design| Gpu::by_name(design.name) == Some(design)));
        for gpu in Gpu::CHIPS {
            assert!(Gpu::ALL.iter().any(|design| design.is_like(gpu)), "{gpu}");
        }
    }
}
