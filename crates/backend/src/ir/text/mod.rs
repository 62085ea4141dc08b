//! The ir3 form as text that can be read back, for the file tests.
//!
//! It is the ir3 view, with what the view leaves out: declarations come first, and an instruction or a block has its
//! other attributes after a `;`. docs/backend.md has an example.

mod attributes;
mod operand;
mod parse;

use super::{Class, Function};
pub use parse::parse;

/// All of a function but its phase and origins.
pub fn print(func: &Function) -> String {
    let mut lines = Vec::new();
    if func.private_bytes > 0 {
        lines.push(format!("private {}", func.private_bytes));
    }
    if func.ends_terminated_fibers {
        lines.push("ends-terminated-fibers".to_owned());
    }
    lines.extend(func.varyings.iter().map(|(location, slot)| format!("varying {location} {slot}")));
    let uses = func.use_counts();
    for (value, info) in func.values.iter().filter(|&(value, _)| uses[value] > 0) {
        lines.extend((info.len > 1).then(|| format!("array {} {}", func.name(value), info.len)));
        lines.extend(
            (info.class == Class::A1 && info.reg.is_none()).then(|| format!("a1 {}", func.name(value))),
        );
    }

    let view = func.print().text;
    let mut view = view.lines().map(str::to_owned);
    for block in func.blocks.values() {
        let mut label = view.next().unwrap_or_default();
        let divergent = block.divergent.then(|| "divergent".to_owned());
        let depth = (block.loop_depth > 0).then(|| format!("depth {}", block.loop_depth));
        for note in divergent.into_iter().chain(depth) {
            label += if label.contains(';') { ", " } else { "  ; " };
            label += &note;
        }
        lines.push(label);
        lines.extend(view.by_ref().take(block.phis.len()));
        for (inst, line) in block.insts.iter().zip(view.by_ref()) {
            let shown =
                parse::instruction(&mut Function::default(), &line).expect("the view can be read back");
            let hidden = attributes::differences(inst, &shown.inst);
            lines.push(if hidden.is_empty() { line } else { format!("{line}  ; {}", hidden.join(" ")) });
        }
    }
    lines.join("\n") + "\n"
}
