//! Reads the lines of a listing that are not code: banner, const layout, directives and footer.

use launch::{Region, RegionKind, ResourceName, Slot, Stage, UboRange};

use super::Reported;
use crate::cursor::Cursor;
use crate::encoding::parse::{self, Fault};
use crate::{ConstVec4, Input, LiveInput, MesaVersion, Output, Prefetch, Program, Reg};

/// Directives of Mesa's assembler that set up a computerator run, and say nothing about the code.
const LAUNCH_DIRECTIVES: [&str; 11] = [
    "localsize",
    "buf",
    "ubo",
    "invocationid",
    "wgid",
    "numwg",
    "branchstack",
    "pvtmem",
    "localmem",
    "constlen",
    "earlypreamble",
];

#[derive(Default)]
pub struct Tables {
    program: Program,
    reported: Reported,
    /// The `@out` directives, which name no slots.
    unnamed_outputs: Vec<LiveInput>,
}

impl Tables {
    /// Takes the line if it is not code.
    pub fn read(&mut self, mut cursor: Cursor) -> Result<bool, Fault> {
        let understood = if cursor.eat("Native code for") {
            self.banner(cursor.rest());
            Some(())
        } else if cursor.eat("SIMD") {
            cursor.number::<u32>().map(drop)
        } else if cursor.eat("@") {
            self.directive(&mut cursor)
        } else if cursor.eat(";") {
            self.comment(&mut cursor)
        } else {
            return Ok(false);
        };
        let cause = "this line of the listing's tables is not as Mesa prints it".to_owned();
        understood.map(|()| true).ok_or(Fault { at: cursor.skip_blanks(), cause })
    }

    pub fn finish(mut self) -> (Program, Reported) {
        if self.program.outputs.is_empty() {
            let is_fragment = self.program.stage.is_none_or(|stage| stage == Stage::Fragment);
            let first = if is_fragment { Slot::DATA0 } else { Slot::VAR0 };
            let slots = (0..).map_while(|index| first.offset(index));
            let named = slots.zip(self.unnamed_outputs).map(|(slot, out)| Output {
                slot,
                reg: out.reg,
                half: out.half,
            });
            self.program.outputs.extend(named);
        }
        (self.program, self.reported)
    }

    /// `unnamed FRAG shader NAME with sha1 HASH:`
    fn banner(&mut self, text: &str) {
        let Some((kind, rest)) = text.split_once(" shader ") else { return };
        self.stage(kind.split_whitespace().last().unwrap_or_default());
        if rest.contains(" with blake3 ") {
            self.reported.version = MesaVersion::V26_1;
        }
        let name = rest.rsplit_once(" with ").map_or(rest.trim_end().trim_end_matches(':'), |(name, _)| name);
        self.program.name = (name != "(null)").then(|| name.to_owned());
    }

    fn stage(&mut self, name: &str) -> Option<()> {
        self.program.stage = Some(Stage::from_listing_name(name)?);
        self.program.binning |= name == "BVERT";
        Some(())
    }

    fn directive(&mut self, cursor: &mut Cursor) -> Option<()> {
        match cursor.word() {
            "in" => self.program.live_inputs.push(live_registers(cursor)?),
            "out" => self.unnamed_outputs.push(live_registers(cursor)?),
            "tex" => self.program.prefetches.push(prefetch(cursor)?),
            "const" => self.program.immediates.push(const_vec4(cursor)?),
            other => LAUNCH_DIRECTIVES.contains(&other).then_some(())?,
        }
        Some(())
    }

    /// Only the tables of inputs and outputs can be malformed; any other comment may be a remark.
    fn comment(&mut self, cursor: &mut Cursor) -> Option<()> {
        let whole = *cursor;
        let first_word = cursor.word();
        if self.stage(first_word).is_none() {
            cursor.attempt(|cursor| self.layout(first_word, cursor));
        } else if cursor.eat(": outputs:") {
            self.program.outputs = entries(cursor, output)?;
        } else if cursor.eat(": inputs:") {
            self.program.inputs = entries(cursor, input)?;
        }
        self.figures(whole.rest());
        Some(())
    }

    fn layout(&mut self, key: &str, cursor: &mut Cursor) -> Option<()> {
        let layout = &mut self.program.layout;
        if let Some(kind) = RegionKind::from_name(key) {
            let offset_vec4 = const_position(cursor)?.into();
            cursor.need("(")?;
            layout.regions.push(Region { kind, offset_vec4, size_vec4: cursor.number()? });
            return Some(());
        }
        if key == "range" {
            cursor.need("[")?;
            layout.ubo_ranges.push(UboRange {
                ubo: ResourceName { set: None, index: 0 },
                offset_vec4: 0,
                start: 0,
                end: 0,
            });
            return Some(());
        }
        cursor.need(":")?;
        match (key, layout.ubo_ranges.last_mut()) {
            ("num_ubos", _) => layout.num_ubos = cursor.number()?,
            ("num_driver_params", _) => layout.num_driver_params = cursor.number()?,
            ("block", Some(range)) => range.ubo.index = cursor.number()?,
            ("bindless_base", Some(range)) => range.ubo.set = Some(cursor.number()?),
            ("offset", Some(range)) => range.offset_vec4 = const_position(cursor)?.into(),
            ("size", Some(range)) => {
                cursor.number::<u32>()?;
                range.start = after(cursor, "vec4 (")?;
                range.end = after(cursor, "b ->")?;
            }
            _ => {}
        }
        Some(())
    }

    /// The footer's figures, such as `4 full, 8 constlen`.
    fn figures(&mut self, text: &str) {
        for figure in text.split([',', ':']) {
            let mut cursor = Cursor::new(figure);
            let Some(value) = cursor.number::<u32>() else { continue };
            match cursor.rest().trim_end() {
                "full" => self.reported.full_regs = Some(value),
                "half" => self.reported.half_regs = Some(value),
                "constlen" => self.reported.constlen = Some(value),
                "double_threadsize" => self.reported.double_threadsize = Some(value != 0),
                "early-preamble" => self.reported.early_preamble = Some(value != 0),
                _ => {}
            }
        }
    }
}

fn after<T: TryFrom<i64>>(cursor: &mut Cursor, text: &str) -> Option<T> {
    cursor.need(text)?;
    cursor.number()
}

/// `c4.x`, as 4.
fn const_position(cursor: &mut Cursor) -> Option<u16> {
    let vec4 = after(cursor, "c")?;
    cursor.need(".x").map(|()| vec4)
}

/// A register, and whether it is half.
fn register(cursor: &mut Cursor) -> Option<(Reg, bool)> {
    let operand = parse::operand(cursor)?;
    Some((operand.reg().filter(|&reg| reg <= Reg::NONE)?, operand.half))
}

fn bracketed<T>(cursor: &mut Cursor, read: impl FnOnce(&mut Cursor) -> Option<T>) -> Option<T> {
    cursor.need("(")?;
    let inside = read(cursor)?;
    cursor.need(")").map(|()| inside)
}

/// `(r0.x) in0 (wrmask=0x3)`
fn live_registers(cursor: &mut Cursor) -> Option<LiveInput> {
    let (reg, half) = bracketed(cursor, register)?;
    cursor.word();
    let mask = if cursor.eat("(wrmask =") { cursor.number()? } else { 1 };
    Some(LiveInput { reg, half, mask })
}

/// `(r0.z) src=0, bindless=1, samp=1, tex=0, wrmask=0x1, opc=sam`; older Mesa has no `bindless`.
fn prefetch(cursor: &mut Cursor) -> Option<Prefetch> {
    let (reg, half) = bracketed(cursor, register)?;
    let location = after(cursor, "src =")?;
    let bindless = after::<u8>(cursor, ", bindless =").is_some_and(|flag| flag != 0);
    let (sampler, texture) = (after(cursor, ", samp =")?, after(cursor, ", tex =")?);
    let wrmask = after(cursor, ", wrmask =")?;
    Some(Prefetch { reg, half, location, bindless, set: None, sampler, texture, wrmask })
}

/// `(c4.x) 0x3f800000, 1.5, 7, -1`
fn const_vec4(cursor: &mut Cursor) -> Option<ConstVec4> {
    let vec4 = bracketed(cursor, const_position)?;
    let mut words = [0; 4];
    for word in &mut words {
        let crate::Value::Imm(bits) = parse::operand(cursor)?.value else { return None };
        *word = bits;
        cursor.eat(",");
    }
    Some(ConstVec4 { vec4, words })
}

fn entries<T>(cursor: &mut Cursor, entry: fn(&mut Cursor) -> Option<T>) -> Option<Vec<T>> {
    std::iter::from_fn(|| (!cursor.rest().is_empty()).then(|| entry(cursor))).collect()
}

fn slot(cursor: &mut Cursor) -> Option<Slot> {
    cursor.attempt(|cursor| Slot::from_name(cursor.word()))
}

/// `r0.z (FRAG_RESULT_DATA0)`
fn output(cursor: &mut Cursor) -> Option<Output> {
    let (reg, half) = register(cursor)?;
    Some(Output { reg, half, slot: bracketed(cursor, slot)? })
}

/// `r0.z (VARYING_SLOT_VAR0 slot=32 cm=3,il=0,b=1)`
fn input(cursor: &mut Cursor) -> Option<Input> {
    const FIRST_GENERIC_ATTRIBUTE: u32 = 15;
    let (reg, _) = register(cursor)?;
    bracketed(cursor, |cursor| {
        let named = if cursor.eat("UNKNOWN") { None } else { Some(slot(cursor)?) };
        let number = after::<u32>(cursor, "slot =")?;
        // Mesa has no names for the last generic attributes of Vulkan.
        let slot =
            named.or_else(|| Slot::ATTRIB_GENERIC0.offset(number.checked_sub(FIRST_GENERIC_ATTRIBUTE)?))?;
        cursor.need("cm =")?;
        let mask = u8::from_str_radix(cursor.word(), 16).ok()?;
        let location = after(cursor, ", il =")?;
        Some(Input { slot, reg, mask, location, varying: after::<u8>(cursor, ", b =")? != 0 })
    })
}
