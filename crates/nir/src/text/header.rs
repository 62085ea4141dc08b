//! The header's `key: text` lines, and the typed facts that they stand for in each version of Mesa.

use std::sync::Arc;

use launch::Domain;

use crate::*;

/// The lines of a pasted header, kept so that they print back. Nothing outside `text` can look into them.
#[derive(Clone, Debug, Default)]
pub struct WrittenHeader(Arc<Vec<HeaderLine>>);

#[derive(Clone, Debug)]
pub(super) struct HeaderLine {
    pub key: String,
    pub text: String,
}

/// Where a version of Mesa has the float controls. Each takes three bits, for 16, 32 and 64-bit floats.
#[derive(Clone, Copy)]
struct FloatControlBits {
    flush: u32,
    round_to_zero: u32,
}

impl FloatControlBits {
    const MESA_23: Self = Self { flush: 3, round_to_zero: 12 };
    const MESA_25: Self = Self { flush: 12, round_to_zero: 18 };
    const MESA_26: Self = Self { flush: 3, round_to_zero: 9 };

    fn decode(self, word: u32) -> FloatControls {
        let [half, single, double] = [0, 1, 2].map(|width| FloatMode {
            flushes_denormals: word >> (self.flush + width) & 1 != 0,
            rounds_to_zero: word >> (self.round_to_zero + width) & 1 != 0,
        });
        FloatControls { half, single, double }
    }

    fn encode(self, controls: FloatControls) -> u32 {
        let bits = |mode: FloatMode| {
            u32::from(mode.flushes_denormals) << self.flush
                | u32::from(mode.rounds_to_zero) << self.round_to_zero
        };
        bits(controls.half) | bits(controls.single) << 1 | bits(controls.double) << 2
    }
}

/// In the order of Mesa's numbers, from 1.
const DERIVATIVE_GROUPS: [DerivativeGroup; 2] = [DerivativeGroup::Quads, DerivativeGroup::Linear];
const DOMAINS: [Domain; 3] = [Domain::Triangles, Domain::Quads, Domain::Isolines];
/// Smaller values of `subgroup_size` are modes, not sizes.
const LEAST_SUBGROUP_SIZE: u32 = 4;

impl WrittenHeader {
    pub(super) fn lines(&self) -> &[HeaderLine] {
        &self.0
    }

    /// A later line with the same key replaces the earlier one.
    pub(super) fn set(&mut self, key: &str, text: &str) {
        let lines = Arc::make_mut(&mut self.0);
        match lines.iter_mut().find(|line| line.key == key) {
            Some(line) => text.clone_into(&mut line.text),
            None => lines.push(HeaderLine { key: key.to_owned(), text: text.to_owned() }),
        }
    }

    fn text(&self, key: &str) -> Option<&str> {
        self.0.iter().find(|line| line.key == key).map(|line| line.text.as_str())
    }

    fn flag(&self, key: &str) -> bool {
        self.text(key) == Some("true")
    }

    /// A decimal or hexadecimal line. Mesa leaves out those that are 0.
    fn number(&self, key: &str) -> u32 {
        let text = self.text(key).unwrap_or_default();
        text.strip_prefix("0x").map_or_else(|| text.parse(), |hex| u32::from_str_radix(hex, 16)).unwrap_or(0)
    }

    /// The slot numbers in `inputs_read: 0,15-17`.
    pub(super) fn inputs_read(&self) -> impl Iterator<Item = u8> {
        let range = |item: &str| {
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            Some(first.trim().parse().ok()?..=last.trim().parse().ok()?)
        };
        self.text("inputs_read").unwrap_or_default().split(',').filter_map(range).flatten()
    }

    fn choice<T: Copy>(&self, key: &str, choices: &[T]) -> Option<T> {
        choices.get(self.number(key).checked_sub(1)? as usize).copied()
    }

    /// The text has no version mark, but other lines give its age away.
    fn float_control_bits(&self) -> FloatControlBits {
        let has = |key| self.text(key).is_some();
        let is_16_bits =
            self.text("float_controls_execution_mode").is_some_and(|text| text.len() <= "0x0000".len());
        if has("api_subgroup_size") || has("min_subgroup_size") || has("max_subgroup_size") {
            FloatControlBits::MESA_26
        } else if has("source_sha1") && is_16_bits {
            FloatControlBits::MESA_23
        } else {
            FloatControlBits::MESA_25
        }
    }

    fn required_subgroup_size(&self) -> Option<u32> {
        let least = self.number("min_subgroup_size");
        let size = if least != 0 && least == self.number("max_subgroup_size") {
            least
        } else {
            self.number("subgroup_size")
        };
        (size >= LEAST_SUBGROUP_SIZE).then_some(size)
    }
}

/// Fills in the facts that the written lines give.
pub(super) fn decide_facts(info: &mut ShaderInfo) {
    let header = &info.as_written;
    info.name = header.text("name").map(Arc::from);
    info.api = if header.flag("first_ubo_is_default_ubo") { Api::Gl } else { Api::Vulkan };
    info.float_controls = header.float_control_bits().decode(header.number("float_controls_execution_mode"));
    info.required_subgroup_size = header.required_subgroup_size();
    info.declared = ResourceCounts {
        ubos: header.number("num_ubos"),
        ssbos: header.number("num_ssbos"),
        images: header.number("num_images"),
        textures: header.number("num_textures"),
    };
    info.derivative_group = header.choice("derivative_group", &DERIVATIVE_GROUPS);
    info.shared_variables_overlap = header.flag("shared_memory_explicit_layout");
    info.tessellation = Tessellation {
        domain: header.choice("primitive_mode", &DOMAINS),
        output_vertices: header.number("tcs_vertices_out"),
    };
    info.geometry = Geometry {
        input_vertices: header.number("vertices_in"),
        output_vertices: header.number("vertices_out"),
    };
    info.states_layouts = header.flag("states_layouts");
    info.reads_framebuffer = header.flag("uses_fbfetch_output");
}

/// The lines to print: those that were pasted, or for a shader that was built, its facts as Mesa 25.0 has them.
pub(super) fn to_print(info: &ShaderInfo) -> WrittenHeader {
    fn number_of<T: PartialEq>(choice: Option<T>, choices: &[T]) -> u32 {
        choices.iter().position(|known| Some(known) == choice.as_ref()).map_or(0, |index| index as u32 + 1)
    }
    let mut header = info.as_written.clone();
    if !header.lines().is_empty() {
        return header;
    }
    if let Some(name) = &info.name {
        header.set("name", &name.replace(char::is_control, " "));
    }
    let numbers = [
        ("num_ubos", info.declared.ubos),
        ("num_ssbos", info.declared.ssbos),
        ("num_images", info.declared.images),
        ("num_textures", info.declared.textures),
        ("float_controls_execution_mode", FloatControlBits::MESA_25.encode(info.float_controls)),
        ("subgroup_size", info.required_subgroup_size.unwrap_or(0)),
        ("derivative_group", number_of(info.derivative_group, &DERIVATIVE_GROUPS)),
        ("primitive_mode", number_of(info.tessellation.domain, &DOMAINS)),
        ("tcs_vertices_out", info.tessellation.output_vertices),
        ("vertices_in", info.geometry.input_vertices),
        ("vertices_out", info.geometry.output_vertices),
    ];
    for (key, number) in numbers.into_iter().filter(|&(_, number)| number != 0) {
        header.set(key, &number.to_string());
    }
    let flags = [
        ("first_ubo_is_default_ubo", info.api == Api::Gl),
        ("shared_memory_explicit_layout", info.shared_variables_overlap),
        ("uses_fbfetch_output", info.reads_framebuffer),
        ("states_layouts", info.states_layouts),
    ];
    for (key, _) in flags.into_iter().filter(|&(_, is_set)| is_set) {
        header.set(key, "true");
    }
    header
}

#[cfg(test)]
mod tests {
    use super::*;

    fn info(header: &str) -> ShaderInfo {
        parse(&format!("shader: MESA_SHADER_COMPUTE\n{header}\nimpl main {{\n}}")).unwrap().shader.info
    }

    #[test]
    fn each_version_numbers_the_float_controls_its_own_way() {
        let expected = FloatControls {
            half: FloatMode { rounds_to_zero: true, flushes_denormals: false },
            single: FloatMode { rounds_to_zero: false, flushes_denormals: true },
            double: FloatMode::default(),
        };
        for header in [
            "source_sha1: {0x0}\nfloat_controls_execution_mode: 0x1010",
            "float_controls_execution_mode: 0x00042000",
            "float_controls_execution_mode: 0x00000210\napi_subgroup_size: 128",
        ] {
            assert_eq!(info(header).float_controls, expected, "{header}");
        }
    }

    #[test]
    fn a_subgroup_size_is_required_only_if_it_is_the_only_one() {
        for (header, size) in [
            ("subgroup_size: 2", None),
            ("subgroup_size: 64", Some(64)),
            ("min_subgroup_size: 64\nmax_subgroup_size: 128", None),
            ("min_subgroup_size: 128\nmax_subgroup_size: 128", Some(128)),
        ] {
            assert_eq!(info(header).required_subgroup_size, size, "{header}");
        }
    }

    #[test]
    fn the_facts_of_a_built_shader_print_and_read_back() {
        let mut shader = Shader::new(Stage::Compute);
        shader.info.api = Api::Gl;
        shader.info.derivative_group = Some(DerivativeGroup::Linear);
        shader.info.float_controls.half.rounds_to_zero = true;
        shader.info.declared.ssbos = 3;
        let mut read = parse(&print(&shader).text).unwrap().shader.info;
        read.as_written = WrittenHeader::default();
        assert_eq!(format!("{read:?}"), format!("{:?}", shader.info));
    }
}
