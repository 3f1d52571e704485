//! A serde type's full shape as text, such as `{ via: [(i8, str)], mood: <Calm, Angry f32> }`, so
//! that two builds can tell whether they would read each other's values.
//!
//! A type's `Deserialize` asks for one thing at a time, and asks for a part only when it is led
//! there. So each probe follows one path of parts, notes what is asked for at its end, and stops
//! with an error. No value has to be made up, but for the earlier elements of a tuple.

use super::filler::Filler;
use serde::de::{
    self, DeserializeOwned, DeserializeSeed, Deserializer, Error as _, IntoDeserializer, Visitor,
    value::Error,
};
use std::any::type_name;

type Names = &'static [&'static str];

/// Stands for the asker of a variant's fields, which have no type of their own.
const VARIANT: &str = "";

/// What a type asks for.
#[derive(Clone, Copy)]
enum Kind {
    Leaf(&'static str),
    Newtype,
    Option,
    List,
    Map,
    Tuple(usize),
    Struct(Names),
    Enum(Names),
}

/// The kind, and the Rust type that asked.
type Found = Option<(Kind, &'static str)>;

/// Types' own names are left out, since they do not travel. A part that decides its shape by what
/// it is given, as an untagged enum does, is `any`.
pub(crate) fn of<T: DeserializeOwned>() -> String {
    let probe = |path: &[usize]| {
        let mut found = None;
        let _ = T::deserialize(Probe {
            path,
            found: &mut found,
        });
        found
    };
    describe(&probe, &[], &[])
}

/// `outer` are the types that hold this one. A type that holds itself is `^n`, for n levels up.
fn describe(probe: &dyn Fn(&[usize]) -> Found, path: &[usize], outer: &[&str]) -> String {
    let Some((kind, asker)) = probe(path) else {
        return "any".to_owned();
    };
    if let Some(level) = outer.iter().rev().position(|holder| *holder == asker)
        && asker != VARIANT
    {
        return format!("^{}", level + 1);
    }
    let outer = [outer, &[asker]].concat();
    let part = |index: usize| describe(probe, &[path, &[index]].concat(), &outer);
    let named = |names: Names, between: &str| {
        let part = |(index, name)| format!("{name}{between}{}", part(index));
        let parts: Vec<_> = names.iter().enumerate().map(part).collect();
        parts.join(", ")
    };
    match kind {
        Kind::Leaf(name) => name.to_owned(),
        Kind::Newtype => part(0),
        Kind::Option => format!("{}?", part(0)),
        Kind::List => format!("[{}]", part(0)),
        Kind::Map => format!("[{} => {}]", part(0), part(1)),
        Kind::Tuple(len) => format!("({})", (0..len).map(part).collect::<Vec<_>>().join(", ")),
        Kind::Struct(fields) => format!("{{ {} }}", named(fields, ": ")),
        Kind::Enum(variants) => format!("<{}>", named(variants, " ")),
    }
}

struct Probe<'a> {
    path: &'a [usize],
    found: &'a mut Found,
}

impl<'a> Probe<'a> {
    /// The next part on the path. At the path's end, notes the kind and stops.
    fn step(self, kind: Kind, asker: &'static str) -> Result<Member<'a>, Error> {
        let Some((&index, path)) = self.path.split_first() else {
            *self.found = Some((kind, asker));
            return Err(stop());
        };
        Ok(Member {
            index,
            name: None,
            probe: Some(Probe {
                path,
                found: self.found,
            }),
        })
    }

    fn leaf<T>(self, name: &'static str) -> Result<T, Error> {
        self.step(Kind::Leaf(name), name)?;
        Err(stop())
    }

    fn tuple<'de, V: Visitor<'de>>(
        self,
        len: usize,
        asker: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_seq(self.step(Kind::Tuple(len), asker)?)
    }

    fn fields<'de, V: Visitor<'de>>(
        self,
        fields: Names,
        asker: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_map(self.step(Kind::Struct(fields), asker)?.among(fields))
    }
}

fn stop() -> Error {
    Error::custom("the probe is over")
}

macro_rules! leaves {
    ($($method:ident $name:literal),*) => {$(
        fn $method<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
            self.leaf($name)
        }
    )*};
}

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = Error;

    leaves!(
        deserialize_any "any", deserialize_ignored_any "any", deserialize_identifier "any",
        deserialize_i8 "i8", deserialize_i16 "i16", deserialize_i32 "i32", deserialize_i64 "i64",
        deserialize_u8 "u8", deserialize_u16 "u16", deserialize_u32 "u32", deserialize_u64 "u64",
        deserialize_i128 "i128", deserialize_u128 "u128", deserialize_f32 "f32",
        deserialize_f64 "f64", deserialize_bool "bool", deserialize_char "char",
        deserialize_str "str", deserialize_string "str", deserialize_bytes "bytes",
        deserialize_byte_buf "bytes", deserialize_unit "()"
    );

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, _: V) -> Result<V::Value, Error> {
        self.leaf("()")
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self.step(Kind::Newtype, type_name::<V::Value>())?.take()?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self.step(Kind::Option, type_name::<V::Value>())?.take()?)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(self.step(Kind::List, type_name::<V::Value>())?)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_map(self.step(Kind::Map, type_name::<V::Value>())?)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Error> {
        self.tuple(len, type_name::<V::Value>(), visitor)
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
        fields: Names,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.fields(fields, type_name::<V::Value>(), visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: Names,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_enum(
            self.step(Kind::Enum(variants), type_name::<V::Value>())?
                .among(variants),
        )
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

/// Leads a type to one of its parts.
struct Member<'a> {
    /// How many parts are still to be passed.
    index: usize,
    /// Of a field or a variant, which is reached at once.
    name: Option<&'static str>,
    probe: Option<Probe<'a>>,
}

impl<'a> Member<'a> {
    fn among(self, names: Names) -> Self {
        Self {
            name: names.get(self.index).copied(),
            index: 0,
            ..self
        }
    }

    fn take(&mut self) -> Result<Probe<'a>, Error> {
        self.probe.take().ok_or_else(stop)
    }

    fn next<'de, S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        if let Some(name) = self.name.take() {
            return seed.deserialize(name.into_deserializer());
        }
        if self.index > 0 {
            self.index -= 1;
            return seed.deserialize(Filler::new());
        }
        seed.deserialize(self.take()?)
    }
}

impl<'de> de::SeqAccess<'de> for Member<'_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        self.next(seed).map(Some)
    }
}

impl<'de> de::MapAccess<'de> for Member<'_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        self.next(seed).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        self.next(seed)
    }
}

impl<'de, 'a> de::EnumAccess<'de> for Member<'a> {
    type Error = Error;
    type Variant = Probe<'a>;

    fn variant_seed<S: DeserializeSeed<'de>>(
        mut self,
        seed: S,
    ) -> Result<(S::Value, Probe<'a>), Error> {
        Ok((self.next(seed)?, self.take()?))
    }
}

impl<'de> de::VariantAccess<'de> for Probe<'_> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        self.leaf("()")
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Error> {
        self.tuple(len, VARIANT, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: Names, visitor: V) -> Result<V::Value, Error> {
        self.fields(fields, VARIANT, visitor)
    }
}

#[cfg(test)]
#[allow(dead_code)]
mod tests {
    use super::of;
    use serde::Deserialize;
    use std::{collections::BTreeMap, net::Ipv4Addr, num::NonZeroU8};

    #[derive(Deserialize)]
    enum Order {
        Then(u8, Box<Order>),
        Stop,
        Go { speed: f32, mood: Mood },
    }

    #[derive(Deserialize)]
    enum Mood {
        Calm,
        Angry { level: Level },
    }

    #[derive(Deserialize)]
    struct Level(i16);

    #[test]
    fn reaches_every_variant_and_ends_on_a_type_that_holds_itself() {
        assert_eq!(
            of::<Order>(),
            "<Then (u8, ^2), Stop (), Go { speed: f32, mood: <Calm (), Angry { level: i16 }> }>"
        );
    }

    #[test]
    fn reaches_into_collections() {
        assert_eq!(
            of::<BTreeMap<String, Vec<Option<[u8; 2]>>>>(),
            "[str => [(u8, u8)?]]"
        );
    }

    #[test]
    fn gets_past_parts_that_are_particular() {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Loose {
            Text(String),
        }
        #[derive(Deserialize)]
        struct Fussy {
            loose: Loose,
            rest: (NonZeroU8, Ipv4Addr, bool),
        }
        assert_eq!(
            of::<Fussy>(),
            "{ loose: any, rest: (u8, (u8, u8, u8, u8), bool) }"
        );
    }
}
