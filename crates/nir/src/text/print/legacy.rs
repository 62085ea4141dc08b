//! The lines of the legacy view that differ from the usual ones.

use super::FunctionPrinter;
use super::indices::mask_letters;
use super::inst::{alu_text, swizzle};
use crate::legacy::{Folding, Modified, register_access};
use crate::*;

impl FunctionPrinter<'_> {
    /// `r0`, `r0[2]` or `r0[2 + %5]`
    pub(super) fn register(&self, access: &Intrinsic, handle: Value) -> String {
        let name = format!("r{}", self.numbers[handle]);
        let is_array =
            self.func[handle].as_intrinsic().is_some_and(|declaration| declaration.num_array_elems() > 0);
        match access.src(Role::Offset) {
            Some(offset) => format!("{name}[{} + %{}]", access.base(), self.numbers[offset]),
            None if is_array => format!("{name}[{}]", access.base()),
            None => name,
        }
    }

    /// An instruction's definition and operation; `None` if it has no line.
    pub(super) fn legacy_line(&self, folding: &Folding, value: Value) -> Option<(String, String)> {
        let inst = &self.func[value];
        if let Some(declaration) = self.func.intrinsic_of(value, IntrinsicOp::DeclReg) {
            let length = Some(declaration.num_array_elems()).filter(|&length| length > 0);
            let length = length.map(|length| format!("[{length}]")).unwrap_or_default();
            return Some((
                format!("decl_reg {} r{}{length}", declaration.register_def(), self.numbers[value]),
                String::new(),
            ));
        }
        let store = register_access(self.func, folding.store[value].unwrap_or(value))
            .filter(|(access, _)| !access.can_eliminate());
        let mask = store.map_or(inst.def.full_mask(), |(store, _)| store.write_mask());
        if folding.is_folded[value] || (store.is_some() && mask == 0) {
            return None;
        }
        let definition = match store {
            None => self.definition(folding.saturation[value].unwrap_or(value)),
            Some((store, handle)) => {
                let letters = if mask == self.func[store.srcs[0]].def.full_mask() {
                    String::new()
                } else {
                    format!(".{}", mask_letters(mask))
                };
                format!(
                    "{:>1$} = ",
                    self.register(store, handle) + &letters,
                    self.divergence(true).len() + self.width
                )
            }
        };
        let operation = match (&inst.kind, register_access(self.func, value)) {
            (_, Some((load, handle))) if load.can_eliminate() => {
                format!("mov {}", self.register(load, handle))
            }
            (_, Some((store, _))) => {
                self.legacy_alu(folding, &Alu::new(AluOp::Mov, &store.srcs[..1]), "", mask)
            }
            (InstKind::Alu(alu), _) => self.legacy_alu(
                folding,
                alu,
                if folding.saturation[value].is_some() { ".sat" } else { "" },
                mask,
            ),
            _ => self.operation(value),
        };
        Some((definition, operation))
    }

    /// Under a write mask, each source has a letter only for the components that are written.
    fn legacy_alu(&self, folding: &Folding, alu: &Alu, suffix: &str, mask: u32) -> String {
        let srcs = alu.srcs.iter().zip(alu.op.info().inputs).map(|(&src, input)| {
            let Modified { src, negate, absolute } = folding.chase(self.func, src);
            let read = if input.components == 0 { mask } else { (1 << input.components) - 1 };
            let letters = (0..MAX_COMPONENTS as u8)
                .filter(|i| read >> i & 1 != 0)
                .map(|i| src.swizzle.get(i))
                .collect();
            let text = self.source(src.value)
                + &swizzle(letters, read.count_ones() as u8, self.func.components(src.value));
            let text = if absolute { format!("abs({text})") } else { text };
            if negate { format!("-{text}") } else { text }
        });
        alu_text(alu, suffix, srcs)
    }
}
