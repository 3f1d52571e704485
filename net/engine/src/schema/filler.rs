//! Makes up a value of a serde type, to get past it in a tuple.

use serde::{
    de::{
        self, DeserializeSeed, Deserializer, Error as _, IntoDeserializer, Visitor,
        value::{Error, MapDeserializer, SeqDeserializer},
    },
    forward_to_deserialize_any,
};
use std::iter;

/// Gives one for a number, which the non-zero types take too, and nothing for what can be empty.
#[derive(Clone, Copy)]
pub(super) struct Filler {
    /// How many more enums may nest. One that holds itself would have no end.
    depth: u8,
}

impl Filler {
    pub(super) fn new() -> Self {
        Self { depth: 4 }
    }

    fn times(self, count: usize) -> SeqDeserializer<iter::RepeatN<Self>, Error> {
        SeqDeserializer::new(iter::repeat_n(self, count))
    }
}

impl IntoDeserializer<'_> for Filler {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

macro_rules! fill {
    ($($method:ident($($argument:ty),*) => $visit:ident($($value:expr)?)),*) => {$(
        fn $method<V: Visitor<'de>>(self, $(_: $argument,)* visitor: V) -> Result<V::Value, Error> {
            visitor.$visit($($value)?)
        }
    )*};
}

impl<'de> Deserializer<'de> for Filler {
    type Error = Error;

    forward_to_deserialize_any!(i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 ignored_any);

    fill!(
        deserialize_any() => visit_u8(1),
        deserialize_identifier() => visit_u64(0),
        deserialize_bool() => visit_bool(false),
        deserialize_char() => visit_char('a'),
        deserialize_str() => visit_str(""),
        deserialize_string() => visit_str(""),
        // The length of a UUID.
        deserialize_bytes() => visit_bytes(&[0; 16]),
        deserialize_byte_buf() => visit_bytes(&[0; 16]),
        deserialize_option() => visit_none(),
        deserialize_unit() => visit_unit(),
        deserialize_unit_struct(&str) => visit_unit(),
        deserialize_seq() => visit_seq(Filler::new().times(0)),
        deserialize_map() => visit_map(MapDeserializer::new(iter::empty::<((), ())>()))
    );

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(self.times(len))
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        len: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_tuple(len, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_tuple(fields.len(), visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let Some(depth) = self.depth.checked_sub(1) else {
            return Err(Error::custom("the enum has no end"));
        };
        visitor.visit_enum(Self { depth })
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

impl<'de> de::EnumAccess<'de> for Filler {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Error> {
        Ok((seed.deserialize(self)?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Filler {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_tuple(len, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_tuple(fields.len(), visitor)
    }
}
