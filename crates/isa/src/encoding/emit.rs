//! From an instruction to its word, its text and the names of its bits.

use std::fmt::Display;

use super::bits::{Bits, bit};
use super::forms::{self, CATEGORY};
use super::grammar::{Digest, Field, Form, Item, Style};
use super::operand_field::{Choice, OperandField, Place, Syntax, Width};
use super::operand_text::Spelt;
use super::slot::Slot;
use super::{MesaVersion, NOP_BITS, decode_word};
use crate::operand::component_letter;
use crate::{Flags, Gpu, Instr, Mods, Operand, Options, Reg};

/// An instruction that no word can hold.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot encode `{text}`: {cause}")]
pub struct EncodeError {
    pub index: usize,
    pub text: String,
    pub cause: String,
}

/// A named part of a word.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BitField {
    pub name: String,
    pub mask: u64,
    /// What these bits say.
    pub meaning: String,
}

pub fn encode(code: &[Instr], gpu: &Gpu) -> Result<Vec<u64>, EncodeError> {
    let mut words: Vec<u64> = Vec::with_capacity(code.len());
    for (index, instr) in code.iter().enumerate() {
        // The padding is a good part of a short program.
        let repeated = words.last().filter(|_| instr.srcs.is_empty() && *instr == code[index - 1]);
        let word = repeated.map_or_else(|| instr.encode(gpu), |&word| Ok(word));
        words.push(word.map_err(|cause| EncodeError { index, text: instr.text(gpu), cause })?);
    }
    Ok(words)
}

/// The fields of a word, highest first; none if it is no instruction.
pub fn bit_fields(word: u64, gpu: &Gpu) -> Vec<BitField> {
    let Some(instr) = decode_word(word, gpu) else { return vec![] };
    let mut emitter = Emitter::new(&instr, gpu, Wanted::Fields);
    if emitter.run().is_err() {
        return vec![];
    }
    emitter.fields.sort_by_key(|field| std::cmp::Reverse(field.mask));
    emitter.fields
}

impl Instr {
    /// Its word, or why it has none. Nothing that it holds is dropped silently.
    pub fn encode(&self, gpu: &Gpu) -> Result<u64, String> {
        Emitter::new(self, gpu, Wanted::Word).run()
    }

    /// Its assembly text, with any target as a distance.
    pub fn text(&self, gpu: &Gpu) -> String {
        self.text_with_label(gpu, None, MesaVersion::V25_0)
    }

    /// Its assembly text, with any target as the label of instruction `target`.
    pub(crate) fn text_with_label(&self, gpu: &Gpu, target: Option<usize>, version: MesaVersion) -> String {
        let mut emitter = Emitter { label: target, version, ..Emitter::new(self, gpu, Wanted::Text) };
        if emitter.run().is_ok() {
            return prefix(self, emitter.state.shown) + &emitter.text;
        }
        let operands: Vec<_> = self.dsts.iter().chain(&self.srcs).map(Operand::to_string).collect();
        format!("{}{} {}", prefix(self, Parts::NONE), self.opcode, operands.join(", "))
    }
}

/// The flags and counts that the rest of the text does not show.
fn prefix(instr: &Instr, shown: Parts) -> String {
    let flags = instr.flags - shown.flags;
    let mut text: String = (flags - Flags::UL).spellings().collect();
    if instr.repeat > 0 && !shown.repeat {
        text += &format!("(rpt{})", instr.repeat);
    }
    if instr.nop > 0 && !shown.nop {
        text += &format!("(nop{}) ", instr.nop);
    }
    text.extend((flags & Flags::UL).spellings());
    text
}

#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Word,
    Text,
    Fields,
}

/// A set of the parts that an instruction may or may not have.
#[derive(Clone, Copy)]
struct Parts {
    flags: Flags,
    options: Options,
    repeat: bool,
    nop: bool,
}

impl Parts {
    const NONE: Parts = Parts { flags: Flags::empty(), options: Options::empty(), repeat: false, nop: false };

    fn add(&mut self, slot: Slot) {
        match slot {
            Slot::Flag(flag) => self.flags |= flag,
            Slot::Option(option) => self.options |= option,
            Slot::Repeat => self.repeat = true,
            Slot::Nop => self.nop = true,
            _ => {}
        }
    }
}

/// What an alternative that fails must undo.
#[derive(Clone, Copy)]
struct State {
    word: u64,
    /// Width bits that an operand has written.
    width_bits: u64,
    encoded: Parts,
    shown: Parts,
    dsts: usize,
    srcs: usize,
}

/// Why an item does not fit.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Misfit {
    /// It describes some other instruction.
    OtherForm,
    OtherGpu,
    /// It is the right form, but cannot hold this.
    Because(String),
}

struct Emitter<'a> {
    instr: &'a Instr,
    gpu: &'a Gpu,
    wanted: Wanted,
    label: Option<usize>,
    version: MesaVersion,
    state: State,
    text: String,
    fields: Vec<BitField>,
}

impl<'a> Emitter<'a> {
    fn new(instr: &'a Instr, gpu: &'a Gpu, wanted: Wanted) -> Self {
        let state =
            State { word: 0, width_bits: 0, encoded: Parts::NONE, shown: Parts::NONE, dsts: 0, srcs: 0 };
        let version = MesaVersion::V25_0;
        Emitter { instr, gpu, wanted, label: None, version, state, text: String::new(), fields: vec![] }
    }

    fn run(&mut self) -> Result<u64, String> {
        let opcode = self.instr.opcode;
        match self.first_fit(forms::of_opcode(opcode), |emitter, &(form, code)| emitter.form(form, code)) {
            Ok(()) => Ok(self.state.word),
            Err(Misfit::Because(cause)) => Err(cause),
            Err(Misfit::OtherGpu) => Err(format!("{} has no {opcode} of this form", self.gpu)),
            Err(Misfit::OtherForm) => Err(format!("{opcode} has no form with these operands and options")),
        }
    }

    /// Tries each alternative from the same state. If none fits, the most telling misfit is kept.
    fn first_fit<T>(
        &mut self,
        alternatives: &[T],
        emit: impl Fn(&mut Self, &T) -> Result<(), Misfit>,
    ) -> Result<(), Misfit> {
        let (state, text_len, field_count) = (self.state, self.text.len(), self.fields.len());
        let mut best = Misfit::OtherForm;
        for alternative in alternatives {
            let Err(misfit) = emit(self, alternative) else { return Ok(()) };
            if !matches!(best, Misfit::Because(_)) {
                best = best.max(misfit);
            }
            self.state = state;
            self.text.truncate(text_len);
            self.fields.truncate(field_count);
        }
        Err(best)
    }

    fn form(&mut self, form: &Form, code: i64) -> Result<(), Misfit> {
        let opcode = self.instr.opcode;
        let category = opcode.category() as i64;
        self.write(CATEGORY, category, || ("category".into(), format!("cat{category}")));
        self.write(form.opcode_bits, code, || ("opcode".into(), opcode.to_string()));
        if self.wanted == Wanted::Word {
            let Digest { all_flags, flags, rest } = form.digest();
            self.state.encoded.flags |= *all_flags;
            if !self.instr.flags.is_empty() {
                flags
                    .iter()
                    .filter(|(flag, _)| self.instr.has(*flag))
                    .for_each(|(_, bit)| self.state.word |= bit);
            }
            self.items(rest)?;
        } else {
            self.items(std::slice::from_ref(&form.body))?;
        }
        self.nothing_is_left()
    }

    fn nothing_is_left(&self) -> Result<(), Misfit> {
        let (instr, State { encoded, dsts, srcs, .. }) = (self.instr, self.state);
        let no_room = |what: &str| Err(Misfit::Because(format!("{} has no room for {what}", instr.opcode)));
        if !encoded.flags.contains(instr.flags) {
            no_room((instr.flags - encoded.flags).spellings().next().unwrap_or_default())
        } else if !encoded.options.contains(instr.fields.options) {
            no_room((instr.fields.options - encoded.options).iter_names().next().map_or("", |(name, _)| name))
        } else if instr.repeat > 0 && !encoded.repeat {
            no_room("(rptN)")
        } else if instr.nop > 0 && !encoded.nop {
            no_room(if instr.repeat > 0 { "(nopN) beside (rptN)" } else { "(nopN)" })
        } else if (dsts, srcs) != (instr.dsts.len(), instr.srcs.len()) {
            no_room("so many operands")
        } else {
            Ok(())
        }
    }

    fn items(&mut self, items: &[Item]) -> Result<(), Misfit> {
        items.iter().try_for_each(|item| self.item(item))
    }

    #[inline(always)]
    fn item(&mut self, item: &Item) -> Result<(), Misfit> {
        let fits = |holds: bool, misfit| if holds { Ok(()) } else { Err(misfit) };
        match item {
            Item::Text(text) => self.print(text),
            Item::Name => self.print(self.instr.opcode),
            Item::Fixed(pattern) => self.state.word |= pattern.value,
            Item::Field(field) => self.field(field)?,
            Item::Operand(field) => self.operand(field)?,
            Item::Is(slot, value) => {
                fits(slot.get(self.instr) == *value, Misfit::OtherForm)?;
                self.state.encoded.add(*slot);
            }
            Item::Implied(place, rule, words) => {
                if self.take(*place)?.0.value != rule(self.instr).value {
                    return Err(Misfit::Because((*words).to_owned()));
                }
            }
            Item::When(holds) => fits(holds(self.instr), Misfit::OtherForm)?,
            Item::On(has) => fits(has(self.gpu), Misfit::OtherGpu)?,
            Item::OnlyRead => return Err(Misfit::OtherForm),
            Item::SpeltBy(version) => fits(*version == self.version, Misfit::OtherForm)?,
            Item::All(items) => self.items(items)?,
            Item::OneOf(alternatives) => self.first_fit(alternatives, |emitter, item| match item {
                Item::All(items) => emitter.items(items),
                _ => emitter.items(std::slice::from_ref(item)),
            })?,
        }
        Ok(())
    }

    fn field(&mut self, field: &Field) -> Result<(), Misfit> {
        let (slot, value) = (field.slot, field.slot.get(self.instr));
        self.state.encoded.add(slot);
        if !matches!(field.style, Style::Silent) {
            self.state.shown.add(slot);
        }
        if let Style::Names(spellings) = &field.style {
            let row = spellings.iter().find(|row| row.value == value).ok_or_else(|| {
                Misfit::Because(format!("{} cannot have this {}", self.instr.opcode, slot.name()))
            })?;
            self.write(field.bits, row.code, || match (slot, spellings.last()) {
                (Slot::Option(_) | Slot::Flag(_), Some(on)) => (on.text.into(), value.to_string()),
                _ => (slot.name().into(), row.text.into()),
            });
            self.print(row.text);
        } else if field.bits.holds(value - field.bias) {
            self.write(field.bits, value - field.bias, || (slot.name().into(), value.to_string()));
            if self.wanted == Wanted::Text {
                self.print_number(&field.style, value);
            }
        } else {
            return Err(Misfit::Because(field.out_of_range(value)));
        }
        Ok(())
    }

    fn print_number(&mut self, style: &Style, value: i64) {
        match (style, self.label) {
            (Style::Decimal(plus), _) => self.print(value + plus),
            (Style::Offset, _) if value != 0 => self.print(format_args!("{value:+}")),
            (Style::Target, Some(index)) => self.print(format_args!("l{index}")),
            (Style::Target, None) => self.print(value),
            (Style::Mask, _) => {
                (0..4).filter(|i| value >> i & 1 != 0).for_each(|i| self.print(component_letter(i)))
            }
            (Style::Component, _) => {
                self.print(format_args!("{}.{}", value / 4, component_letter(value as u16)))
            }
            _ => {}
        }
    }

    fn take(&mut self, place: Place) -> Result<(Operand, Role), Misfit> {
        let (index, list, met): (_, &[Operand], _) = match place {
            Place::Dst(index) => (index, &self.instr.dsts, &mut self.state.dsts),
            Place::Src(index) => (index, &self.instr.srcs, &mut self.state.srcs),
            Place::NextSrc => (self.state.srcs, &self.instr.srcs, &mut self.state.srcs),
        };
        *met = (*met).max(index + 1);
        let role = if matches!(place, Place::Dst(_)) { Role::Dst } else { Role::Src(index) };
        list.get(index)
            .map(|&operand| (operand, role))
            .ok_or_else(|| Misfit::Because(format!("its {role} is missing")))
    }

    fn operand(&mut self, field: &OperandField) -> Result<(), Misfit> {
        let (mut operand, role) = self.take(field.place)?;
        let fit = |choice: &Choice| choice.number_for(operand).filter(|&number| choice.bits.holds(number));
        let Some((choice, number)) = field.choices.iter().find_map(|choice| Some((choice, fit(choice)?)))
        else {
            return Err(Misfit::Because(format!("its {role} cannot be {operand}")));
        };
        self.operand_width(field, operand, role)?;
        self.operand_mods(field, choice, operand, role)?;
        self.state.word |= choice.selector.value | choice.bits.place(number);
        if self.wanted == Wanted::Word {
            return Ok(());
        }
        if self.version == MesaVersion::V26_1 {
            // `mova.u` shows the mark in its name.
            if operand.is_imm()
                && self.instr.dsts.first().and_then(|dst| dst.reg()).is_some_and(Reg::is_address)
            {
                operand.mods -= Mods::REPEAT;
            }
        } else if let (true, Role::Src(index)) = (self.instr.opcode.reads_varying(), role) {
            self.state.shown.nop = true;
            if NOP_BITS.get(index).is_some_and(|bit| self.instr.nop & bit != 0) {
                operand.mods |= Mods::REPEAT;
            }
        }
        let spelt = Spelt {
            operand,
            names: choice.names,
            syntax: field.syntax,
            fields: &self.instr.fields,
            version: self.version,
            has_half_sources: self.instr.srcs.first().is_some_and(|src| src.half),
        };
        if self.wanted == Wanted::Fields {
            self.describe(choice.bits.mask() | choice.selector.mask, (role.to_string(), spelt.to_string()));
        }
        self.print(spelt);
        Ok(())
    }

    fn operand_width(&mut self, field: &OperandField, operand: Operand, role: Role) -> Result<(), Misfit> {
        let spelling_has_width = matches!(field.syntax, Syntax::Alu | Syntax::Alias);
        if let Some(position) = field.convert {
            let sources = self.instr.srcs.iter().min_by_key(|src| src.is_imm()).is_some_and(|src| src.half);
            let converts = operand.half != sources && !operand.reg().is_some_and(|reg| reg.is_predicate());
            self.write(bit(position), converts.into(), || {
                ("other width".into(), u8::from(converts).to_string())
            });
            return Ok(());
        }
        if field.own_width(operand).is_some() || (operand.is_imm() && !spelling_has_width) {
            return Ok(());
        }
        let half = match field.width {
            Width::HalfIf(rule) => rule(self.instr),
            Width::FullBit(position) if self.state.width_bits >> position & 1 != 0 => {
                bit(position).read(self.state.word) == 0
            }
            Width::FullBit(position) => {
                self.state.width_bits |= 1 << position;
                self.write(bit(position), (!operand.half).into(), || {
                    ("width".into(), width_name(operand.half).into())
                });
                operand.half
            }
        };
        if half == operand.half {
            return Ok(());
        }
        Err(Misfit::Because(format!("its {role} must be {}", width_name(half))))
    }

    fn operand_mods(
        &mut self,
        field: &OperandField,
        choice: &Choice,
        operand: Operand,
        role: Role,
    ) -> Result<(), Misfit> {
        let mut left = operand.mods - Mods::UNIFORM;
        if left.is_empty() && self.wanted == Wanted::Word {
            return Ok(());
        }
        for &(modifier, position) in
            field.mods.iter().chain(&choice.last.map(|position| (Mods::LAST, position)))
        {
            let is_set = operand.has(modifier);
            left.remove(modifier);
            self.write(bit(position), is_set.into(), || {
                (format!("{role} {}", mod_name(modifier)), u8::from(is_set).to_string())
            });
        }
        left.iter().next().map_or(Ok(()), |modifier| {
            Err(Misfit::Because(format!("its {role} has no room for {}", mod_name(modifier))))
        })
    }

    /// `description` gives the name of the bits, and what they say.
    #[inline]
    fn write(&mut self, bits: Bits, value: i64, description: impl FnOnce() -> (String, String)) {
        self.state.word |= bits.place(value);
        if self.wanted == Wanted::Fields {
            self.describe(bits.mask(), description());
        }
    }

    /// Names bits for the view. Where two items share bits, the first keeps them.
    #[cold]
    fn describe(&mut self, mask: u64, (name, meaning): (String, String)) {
        let mask = self.fields.iter().fold(mask, |mask, field| mask & !field.mask);
        if mask != 0 {
            self.fields.push(BitField { name, mask, meaning });
        }
    }

    fn print(&mut self, text: impl Display) {
        if self.wanted == Wanted::Text {
            self.text += &text.to_string();
        }
    }
}

/// How messages name an operand.
#[derive(Clone, Copy)]
enum Role {
    Dst,
    Src(usize),
}

impl Display for Role {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Role::Dst => f.write_str("destination"),
            Role::Src(index) => write!(f, "source {}", index + 1),
        }
    }
}

fn width_name(half: bool) -> &'static str {
    if half { "half" } else { "full" }
}

fn mod_name(modifier: Mods) -> &'static str {
    super::operand_text::MOD_SPELLINGS.iter().find(|(mods, _)| *mods == modifier).map_or("", |(_, text)| text)
}
