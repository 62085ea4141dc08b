//! The text of the ir3 view.

use std::fmt::{self, Write};

use isa::{Category, Flags, IndexMode, Mods, Opcode, Options};

use super::{BlockId, File, Function, Inst, Op, Origin, Phi, Place, Src, Value};

/// Suffixes for the options that an instruction can have.
pub(super) const SUFFIXES: [(Options, &str); 16] = [
    (Options::THREE_D, "3d"),
    (Options::ARRAY, "a"),
    (Options::OFFSETS, "o"),
    (Options::SHADOW, "s"),
    (Options::LOD_CLAMP, "clp"),
    (Options::RESIDENCY, "rck"),
    (Options::VECTOR, "v"),
    (Options::A1, "a1"),
    (Options::TYPED, "typed"),
    (Options::SCALAR, "u"),
    (Options::MIXED, "mixed"),
    (Options::HIGH, "high"),
    (Options::GLOBAL, "g"),
    (Options::LOCAL, "l"),
    (Options::READ, "r"),
    (Options::WRITE, "w"),
];

#[derive(Clone, Debug, Default)]
pub struct Printed {
    pub text: String,
    /// For each line, the instruction of the final NIR that it comes from.
    pub origins: Vec<Option<nir::Value>>,
}

impl Printed {
    fn line(&mut self, origin: Origin, text: fmt::Arguments) {
        self.origins.push(origin.nir);
        // Writing to a string cannot fail.
        let _ = writeln!(self.text, "{text}");
    }
}

impl Function {
    pub fn print(&self) -> Printed {
        let mut printed = Printed::default();
        for (id, block) in &self.blocks {
            let preds: String = block.preds.iter().map(|pred| format!(" {pred}")).collect();
            let notes = [
                (!preds.is_empty()).then(|| format!("from{preds}")),
                block.in_preamble.then(|| "preamble".to_owned()),
            ];
            let notes = notes.into_iter().flatten().collect::<Vec<_>>().join(", ");
            printed.line(
                Origin::default(),
                format_args!("{id}:{}{notes}", if notes.is_empty() { "" } else { "  ; " }),
            );
            for phi in &block.phis {
                printed.line(phi.origin, format_args!("    {}", self.phi_text(id, phi)));
            }
            for (index, inst) in block.insts.iter().enumerate() {
                let ways = match block.succs[..] {
                    [target] if index + 1 == block.insts.len() => format!(" {target}"),
                    [target, other] if index + 1 == block.insts.len() => format!(" ? {target} : {other}"),
                    _ => String::new(),
                };
                printed.line(inst.origin, format_args!("    {}{ways}", self.instruction_text(inst)));
            }
        }
        printed
    }

    /// Tells each instruction the line that [`Self::print`] gives it now.
    pub fn remember_lines(&mut self) {
        let mut line = 0;
        for block in self.blocks.values_mut() {
            line += 1;
            let origins = block
                .phis
                .iter_mut()
                .map(|phi| &mut phi.origin)
                .chain(block.insts.iter_mut().map(|inst| &mut inst.origin));
            for origin in origins {
                line += 1;
                origin.ir3_line = std::num::NonZeroU32::new(line);
            }
        }
    }

    pub fn phi_text(&self, block: BlockId, phi: &Phi) -> String {
        let edges = self.blocks[block].preds.iter().zip(&phi.srcs);
        let srcs: Vec<_> = edges.map(|(pred, &src)| format!("{pred}: {}", self.source(src, false))).collect();
        format!("{} = phi {}", self.name(phi.dst), srcs.join(", "))
    }

    /// `%7` is a full register, `%h7` a half, `%s7` shared, `%p7` a predicate and `%a7` an address.
    pub(super) fn name(&self, value: Value) -> String {
        let info = self.values[value];
        let half = if info.class.half && !info.class.is_special() { "h" } else { "" };
        let file = match info.class.file {
            File::Fiber => "",
            File::Shared => "s",
            File::Predicate => "p",
            File::A0 | File::A1 => "a",
        };
        let reg = info.reg.map(|reg| format!(":{half}{reg}")).unwrap_or_default();
        format!("%{half}{file}{}{reg}", value.as_u32())
    }

    pub fn place_text(&self, place: Place) -> String {
        match place {
            Place::Value(value) => self.name(value),
            Place::Element { array, offset, relative } => {
                format!("{}[{}{offset}]", self.name(array), if relative { "a0.x + " } else { "" })
            }
            Place::Const(word) => format!("c{}.{}", word / 4, ['x', 'y', 'z', 'w'][usize::from(word % 4)]),
            Place::RelativeConst(offset) => format!("c<a0.x + {offset}>"),
            Place::Imm(bits) if (-4096..=4096).contains(&(bits as i32)) => (bits as i32).to_string(),
            Place::Imm(bits) => format!("{bits:#x}"),
            Place::Nowhere => "_".to_owned(),
        }
    }

    fn source(&self, src: Src, is_float: bool) -> String {
        let is_predicate =
            src.place.value().is_some_and(|value| self.values[value].class.file == File::Predicate);
        let mods = match (src.mods.contains(Mods::NEG), src.mods.contains(Mods::ABS)) {
            (true, _) if is_predicate => "!",
            (true, true) => "(absneg)",
            (true, false) => "(neg)",
            (false, true) => "(abs)",
            (false, false) => "",
        };
        let mods = format!("{mods}{}", if src.mods.contains(Mods::REPEAT) { "(r)" } else { "" });
        let is_nan =
            |bits: u32| if src.half { bits & 0x7fff > 0x7c00 } else { f32::from_bits(bits).is_nan() };
        match src.place {
            Place::Imm(bits) if src.half && (!is_float || is_nan(bits)) => {
                format!("{mods}h({})", self.place_text(src.place))
            }
            Place::Imm(bits) if is_float && src.half => {
                format!("{mods}h({:?})", half::f16::from_bits(bits as u16).to_f32())
            }
            Place::Imm(bits) if is_float && !is_nan(bits) => format!("{mods}({:?})", f32::from_bits(bits)),
            place => {
                format!(
                    "{mods}{}{}",
                    if src.half && place.is_const() { "h" } else { "" },
                    self.place_text(place)
                )
            }
        }
    }

    pub fn instruction_text(&self, inst: &Inst) -> String {
        let group = |mut parts: Vec<String>| {
            if parts.len() == 1 { parts.remove(0) } else { format!("{{{}}}", parts.join(", ")) }
        };
        let is_float = inst.opcode().is_some_and(|opcode| opcode.kind() == isa::Kind::Float);
        let mut operands: Vec<_> = inst
            .operands()
            .map(|operand| group(operand.iter().map(|&src| self.source(src, is_float)).collect()))
            .collect();
        if matches!(inst.opcode(), Some(Opcode::End | Opcode::ChMask)) {
            operands
                .iter_mut()
                .zip(&self.outputs)
                .for_each(|(operand, slot)| *operand = format!("{slot}: {operand}"));
        }
        operands.extend(settings(inst));
        operands.extend(inst.address.map(|address| self.name(address)));
        let result = match inst.dsts.len() {
            0 => String::new(),
            _ => group(inst.dsts.iter().map(|&dst| self.place_text(dst)).collect()) + " = ",
        };
        let saturation = if inst.flags.contains(Flags::SAT) { "(sat)" } else { "" };
        format!("{result}{saturation}{} {}", mnemonic(inst), operands.join(", ")).trim_end().to_owned()
    }
}

fn mnemonic(inst: &Inst) -> String {
    let fields = &inst.fields;
    let opcode = match inst.op {
        Op::Machine(opcode) => opcode,
        Op::Input(slot) => return format!("input {slot}"),
        Op::Prefetch => return "prefetch".to_owned(),
        Op::Demote => return "demote".to_owned(),
        Op::Undef => return "undefined".to_owned(),
    };
    if opcode == Opcode::Mov {
        let name = if fields.ty == fields.src_ty { "mov" } else { "cov" };
        return format!("{name}.{}{}{}", fields.src_ty.name(), fields.ty.name(), fields.round.name());
    }
    let is_typed = matches!(opcode.category(), Category::Texture | Category::Memory);
    let parts = [
        Some(opcode.name()),
        matches!(opcode, Opcode::CmpsF | Opcode::CmpsS | Opcode::CmpsU).then(|| fields.cond.name()),
        opcode.is_atomic().then(|| fields.atomic.name()),
        (opcode == Opcode::Shfl).then(|| fields.shuffle.name()),
        is_typed.then(|| fields.ty.name()),
    ];
    let suffixes = SUFFIXES.iter().filter(|(option, _)| fields.has(*option)).map(|&(_, suffix)| suffix);
    parts.into_iter().flatten().chain(suffixes).collect::<Vec<_>>().join(".")
}

/// The fields that are not part of the mnemonic, where they say something.
fn settings(inst: &Inst) -> impl Iterator<Item = String> {
    let fields = inst.fields;
    let is_quad = matches!(
        inst.opcode(),
        Some(Opcode::Dsx | Opcode::Dsy | Opcode::DsxPp | Opcode::DsyPp | Opcode::RGetPos)
    );
    let names_texture = inst.op == Op::Prefetch
        || inst.category() == Some(Category::Texture)
            && inst.opcode() < Some(Opcode::BrcstActive)
            && !is_quad;
    [
        (names_texture && fields.index_mode == IndexMode::Imm)
            .then(|| format!("s#{}, t#{}", fields.sampler, fields.texture)),
        fields.base.map(|set| format!("set={set}")),
        (fields.offset != 0).then(|| format!("offset={}", fields.offset)),
        matches!(inst.opcode(), Some(Opcode::Stc | Opcode::Stsc | Opcode::LdgK))
            .then(|| format!("to=c[{}]", fields.const_dst)),
        matches!(inst.opcode(), Some(Opcode::LdcK | Opcode::Stsc | Opcode::LdgK | Opcode::BrcstActive))
            .then(|| format!("count={}", fields.count)),
    ]
    .into_iter()
    .flatten()
}
