//! 32-bit words in JSON, typed so that people can write them: `1.5` is a float and `-3` a signed integer.

use std::fmt;

use serde::de::{self, Deserializer, SeqAccess, Visitor};
use serde::{Deserialize, Serialize, Serializer};

use super::MAX_WORDS;

struct Word(u32);

impl<'de> Deserialize<'de> for Word {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(WordVisitor).map(Word)
    }
}

/// Writes whichever reading looks intended; each reads back as the same bits.
impl Serialize for Word {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (float, signed) = (f32::from_bits(self.0), self.0.cast_signed());
        if (1e-6..1e9).contains(&float.abs()) {
            serializer.serialize_f32(float)
        } else if (-0x10000..0).contains(&signed) {
            serializer.serialize_i32(signed)
        } else {
            serializer.serialize_u32(self.0)
        }
    }
}

struct WordVisitor;

impl Visitor<'_> for WordVisitor {
    type Value = u32;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"a 32-bit word: an integer, a float, "0x1f", "inf" or "nan""#)
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<u32, E> {
        Ok(value.into())
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<u32, E> {
        u32::try_from(value).map_err(|_| E::custom(format_args!("{value} does not fit in 32 bits")))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<u32, E> {
        let word = u32::try_from(value).or(i32::try_from(value).map(i32::cast_unsigned));
        word.map_err(|_| E::custom(format_args!("{value} does not fit in 32 bits")))
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<u32, E> {
        match value as f32 {
            float if float.is_finite() => Ok(float.to_bits()),
            _ => {
                Err(E::custom(format_args!(r#"{value:e} is too large for an f32; write "inf" for infinity"#)))
            }
        }
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<u32, E> {
        let word = match text {
            "inf" => Some(f32::INFINITY.to_bits()),
            "-inf" => Some(f32::NEG_INFINITY.to_bits()),
            "nan" | "NaN" => Some(0x7fc0_0000),
            _ => text.strip_prefix("0x").and_then(|digits| u32::from_str_radix(digits, 16).ok()),
        };
        word.ok_or_else(|| E::invalid_value(de::Unexpected::Str(text), &self))
    }
}

/// A list of at most `LIMIT` words.
#[derive(Clone, Default)]
pub(super) struct Words<const LIMIT: usize>(pub Vec<u32>);

impl<'de, const LIMIT: usize> Deserialize<'de> for Words<LIMIT> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Words(Vec::new()))
    }
}

impl<'de, const LIMIT: usize> Visitor<'de> for Words<LIMIT> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of numbers")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        while let Some(Word(word)) = list.next_element()? {
            if self.0.len() == LIMIT {
                return Err(de::Error::custom(format_args!("this list may hold at most {LIMIT} words")));
            }
            self.0.push(word);
        }
        Ok(self)
    }
}

impl<const LIMIT: usize> Serialize for Words<LIMIT> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize(&self.0, serializer)
    }
}

pub(crate) fn serialize<S: Serializer>(words: &[u32], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(words.iter().map(|&word| Word(word)))
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u32>, D::Error> {
    Words::<MAX_WORDS>::deserialize(deserializer).map(|words| words.0)
}
