//! What follows an instruction's `=`.

use super::FunctionPrinter;
use crate::text::names::{component_letters, flag_names};
use crate::*;

pub fn for_each_float_source(inst: &Inst, mut visit: impl FnMut(Value)) {
    match &inst.kind {
        InstKind::Alu(alu) => alu.float_sources().for_each(visit),
        InstKind::Intrinsic(store)
            if store.op() == IntrinsicOp::StoreOutput && store.src_type().base == BaseType::Float =>
        {
            visit(store.srcs[0]);
        }
        _ => {}
    }
}

/// A constant's bits in full.
pub fn hex(raw: u64, bits: u8) -> String {
    if bits == 1 { (raw != 0).to_string() } else { format!("0x{raw:00$x}", usize::from(bits / 4)) }
}

fn float(raw: u64, bits: u8) -> String {
    format!("{:.6}", number::to_float(raw, bits)).replace("NaN", "nan")
}

fn join(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

/// `.xy`, or nothing if all of the value is read in order.
pub fn swizzle(swizzle: Swizzle, count: u8, available: u8) -> String {
    if count == available && swizzle.is_identity(count) {
        return String::new();
    }
    let letters =
        swizzle.iter(count).map(|component| char::from(component_letters(available)[usize::from(component)]));
    std::iter::once('.').chain(letters).collect()
}

impl FunctionPrinter<'_> {
    /// Whether a constant is best shown as floats: some use reads it so, or it is far from any small integer.
    fn is_float(&self, value: Value, raw: &[u64]) -> bool {
        let bits = self.func.bit_size(value);
        let looks_float = |&raw: &u64| bits == 32 && (1e-4..1e6).contains(&number::to_float(raw, bits).abs());
        self.read_as_float[value] || raw.iter().any(looks_float)
    }

    pub(super) fn source(&self, value: Value) -> String {
        let is_folded = self.folding.as_ref().is_some_and(|folding| folding.is_folded[value]);
        if let Some((load, handle)) = legacy::register_access(self.func, value).filter(|_| is_folded) {
            return self.register(load, handle);
        }
        let name = format!("%{}", self.numbers[value]);
        let Some(raw) = self.func[value].as_const() else { return name };
        let bits = self.func.bit_size(value);
        let is_float = self.is_float(value, raw);
        let readings = raw.iter().map(|&raw| match bits {
            1 => hex(raw, 1),
            _ if is_float => float(raw, bits),
            _ => format!("{raw:#x}"),
        });
        format!("{name} ({})", join(readings))
    }

    fn sources(&self, values: &[Value]) -> String {
        join(values.iter().map(|&value| self.source(value)))
    }

    pub(super) fn operation(&self, value: Value) -> String {
        let inst = &self.func[value];
        let name = inst.name();
        match &inst.kind {
            InstKind::Alu(alu) => self.alu(alu, inst.def),
            InstKind::Const(raw) => self.constant(value, raw),
            InstKind::Undef | InstKind::Jump(_) => name.into(),
            InstKind::Intrinsic(intrinsic) => {
                let groups = [
                    self.sources(&intrinsic.srcs),
                    super::indices::indices(intrinsic, self.shader.info.stage),
                ];
                let groups = groups.iter().filter(|group| !group.is_empty());
                groups.fold(format!("@{name}"), |text, group| format!("{text} ({group})"))
            }
            InstKind::Tex(tex) => self.tex(tex),
            InstKind::Deref(deref) => format!("{name} {}", self.deref(deref)),
            InstKind::Phi(phi) => {
                let mut srcs: Vec<_> =
                    phi.srcs.iter().map(|&(from, value)| (self.cfg.position(from), value)).collect();
                srcs.sort_unstable();
                format!(
                    "phi {}",
                    join(srcs.iter().map(|&(from, value)| format!("b{from}: {}", self.source(value))))
                )
            }
            InstKind::Call(call) => {
                format!("call {} {}", self.shader.functions[call.callee].name, self.sources(&call.args))
            }
            InstKind::Unknown(unknown) => {
                let srcs = unknown.srcs.iter().map(|&src| self.source(src)).chain([String::new()]);
                unknown
                    .text
                    .iter()
                    .zip(srcs)
                    .fold(name.into(), |text: String, (piece, src)| text + piece + &src)
            }
        }
    }

    fn alu(&self, alu: &Alu, def: Def) -> String {
        let srcs = alu.srcs.iter().enumerate().map(|(i, src)| {
            self.source(src.value)
                + &swizzle(src.swizzle, alu.src_components(i, def), self.func.components(src.value))
        });
        alu_text(alu, "", srcs)
    }

    fn constant(&self, value: Value, raw: &[u64]) -> String {
        let bits = self.func.bit_size(value);
        let exact = join(raw.iter().map(|&raw| hex(raw, bits)));
        let reading = if self.is_float(value, raw) {
            join(raw.iter().map(|&raw| float(raw, bits)))
        } else if raw.iter().any(|&raw| raw > 9) {
            join(raw.iter().map(|&raw| number::to_int(raw, bits).to_string()))
        } else {
            return format!("load_const ({exact})");
        };
        match raw.len() {
            1 => format!("load_const ({exact} = {reading})"),
            _ => format!("load_const ({exact}) = ({reading})"),
        }
    }

    fn tex(&self, tex: &Tex) -> String {
        let mut entries: Vec<_> = tex
            .srcs
            .iter()
            .map(|&(role, value)| format!("{} ({})", self.source(value), role.name()))
            .collect();
        if tex.op == TexOp::Tg4 {
            entries.push(format!("{} (gather_component)", tex.gather_component));
        }
        if let Some(offsets) = tex.gather_offsets {
            entries.push(format!(
                "{{ {} }} (offsets)",
                join(offsets.iter().map(|[x, y]| format!("({x}, {y})")))
            ));
        }
        if tex.src(TexSrc::TextureDeref).is_none() {
            entries.push(format!("{} (texture)", tex.texture_index));
        }
        if tex.src(TexSrc::SamplerDeref).is_none() && tex.op.needs_sampler() {
            entries.push(format!("{} (sampler)", tex.sampler_index));
        }
        entries.extend(flag_names(tex.flags).iter().map(|name| name.replacen('_', " ", 1).replace('_', "-")));
        entries.extend(tex.dim.map(|dim| dim.name().into()));
        format!("({}){} {}", tex.dest_type, tex.op.name(), entries.join(", "))
    }

    fn deref(&self, deref: &Deref) -> String {
        let types = &self.shader.types;
        let pointee = format!("({} {})", flag_names(deref.modes).join("|"), types.name(deref.ty));
        let name = |value: Value| format!("%{}", self.numbers[value]);
        match deref.kind {
            DerefKind::Var(variable) => format!("&{} {pointee}", self.shader.variables[variable].name),
            DerefKind::Array { parent, index } | DerefKind::PtrAsArray { parent, index } => {
                let constant = self
                    .func
                    .constant_int(index)
                    .filter(|&number| number >= 0 && self.func[index].as_const().is_some());
                format!(
                    "&(*{})[{}] {pointee}",
                    name(parent),
                    constant.map_or_else(|| name(index), |n| n.to_string())
                )
            }
            DerefKind::Wildcard { parent } => format!("&(*{})[*] {pointee}", name(parent)),
            DerefKind::Struct { parent, member } => {
                let members = self.func[parent].as_deref().map_or(&[][..], |parent| types.members(parent.ty));
                format!(
                    "&{}->{} {pointee}",
                    name(parent),
                    members.get(member as usize).map_or("?", |member| &member.name)
                )
            }
            DerefKind::Cast { parent, stride, align_mul, align_offset } => format!(
                "({} *){} {pointee}  (ptr_stride={stride}, align_mul={align_mul}, align_offset={align_offset})",
                types.name(deref.ty),
                name(parent)
            ),
        }
    }
}

/// `fadd!.nsw a, b`, with `suffix` after the exactness mark.
pub fn alu_text(alu: &Alu, suffix: &str, srcs: impl Iterator<Item = String>) -> String {
    let marks = |table: &[(AluFlags, &'static str)]| -> Vec<_> {
        table.iter().filter(|row| alu.flags.contains(row.0)).map(|row| row.1).collect()
    };
    let exact = if alu.is_exact() { "!" } else { "" };
    let wraps = marks(&[(AluFlags::NO_SIGNED_WRAP, ".nsw"), (AluFlags::NO_UNSIGNED_WRAP, ".nuw")]).concat();
    let preserved = marks(&[
        (AluFlags::PRESERVE_SIGNED_ZERO, "sz"),
        (AluFlags::PRESERVE_INF, "inf"),
        (AluFlags::PRESERVE_NAN, "nan"),
    ]);
    let comment =
        if preserved.is_empty() { String::new() } else { format!(" // preserve:{}", preserved.join(",")) };
    format!("{}{exact}{suffix}{wraps} {}{comment}", alu.op.name(), join(srcs))
}
