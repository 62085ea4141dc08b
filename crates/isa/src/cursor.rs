//! A position in one line of text, with the small readers that assembly and listings share.

/// Blanks are skipped before everything that is read.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    line: &'a str,
    /// In bytes.
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(line: &'a str) -> Cursor<'a> {
        Cursor { line, at: 0 }
    }

    pub fn skip_blanks(&mut self) -> usize {
        self.at = self.line.len() - self.rest().len();
        self.at
    }

    pub fn rest(&self) -> &'a str {
        self.line[self.at..].trim_start()
    }

    pub fn whole(&self) -> &'a str {
        self.line
    }

    /// Whether `text` comes next, with no blank skipped.
    pub fn is_before(&self, text: &str) -> bool {
        self.line[self.at..].starts_with(text)
    }

    /// Takes `text` if it comes next. A space in it stands for any number of blanks.
    pub fn eat(&mut self, text: &str) -> bool {
        let mut ahead = *self;
        for piece in text.split_whitespace() {
            if !ahead.rest().starts_with(piece) {
                return false;
            }
            ahead.at = ahead.skip_blanks() + piece.len();
        }
        *self = ahead;
        true
    }

    /// [`Cursor::eat`], for use with `?`.
    pub fn need(&mut self, text: &str) -> Option<()> {
        self.eat(text).then_some(())
    }

    /// Whether the very next character would continue a word.
    pub fn is_inside_word(&self) -> bool {
        self.line[self.at..].starts_with(is_word_char)
    }

    pub fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let taken = &rest[..rest.find(|c| !wanted(c)).unwrap_or(rest.len())];
        self.at = self.skip_blanks() + taken.len();
        taken
    }

    pub fn word(&mut self) -> &'a str {
        self.take_while(is_word_char)
    }

    /// Runs `read`, and goes back if it fails.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Cursor<'a>) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        let found = read(&mut ahead)?;
        *self = ahead;
        Some(found)
    }

    /// A number in decimal, or in hex after `0x`, that fits `T`.
    pub fn number<T: TryFrom<i64>>(&mut self) -> Option<T> {
        self.attempt(|cursor| {
            let sign = if cursor.eat("-") { -1 } else { 1 };
            let radix = if cursor.eat("0x") { 16 } else { 10 };
            let magnitude = i64::from_str_radix(cursor.take_while(|c| c.is_digit(radix)), radix).ok()?;
            T::try_from(sign * magnitude).ok()
        })
    }

    /// One of `xyzw`, as 0 to 3.
    pub fn component(&mut self) -> Option<u16> {
        (0..).zip(["x", "y", "z", "w"]).find(|(_, letter)| self.eat(letter)).map(|(index, _)| index)
    }

    /// `2.y`, as 9.
    pub fn vec4_and_component(&mut self) -> Option<u16> {
        self.attempt(|cursor| {
            let vec4: u16 = cursor.number()?;
            cursor.need(".")?;
            vec4.checked_mul(4)?.checked_add(cursor.component()?)
        })
    }
}

fn is_word_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}
