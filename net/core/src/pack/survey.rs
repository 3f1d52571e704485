//! Looks a value over before it is encoded, and writes nothing.

use rmp_serde::encode::Error;
use serde::{
    Serialize,
    ser::{self, Error as _},
};

/// Whether any struct in the value leaves a field out. An error if a number could not be decoded.
pub(super) fn skips_fields<T: Serialize + ?Sized>(value: &T) -> Result<bool, Error> {
    let mut survey = Survey { skips: false };
    value.serialize(&mut survey)?;
    Ok(survey.skips)
}

/// The sender chooses a float's width, and a large `f64` read into an `f32` would be infinite.
pub(super) fn check_number(number: f64) -> Result<(), &'static str> {
    if (number as f32).is_finite() {
        Ok(())
    } else {
        Err("a number is NaN, infinite or beyond 3.4e38")
    }
}

struct Survey {
    skips: bool,
}

type Name = &'static str;
type Done = Result<(), Error>;

/// Methods that have nothing to check, and return `$result`.
macro_rules! pass {
    ($result:ty, |$survey:ident| $value:expr; $($method:ident($($argument:ty),*)),*) => {$(
        fn $method(self $(, _: $argument)*) -> Result<$result, Error> {
            let $survey = self;
            Ok($value)
        }
    )*};
}

impl ser::Serializer for &mut Survey {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    pass!((), |_survey| ();
        serialize_bool(bool), serialize_char(char), serialize_str(&str), serialize_bytes(&[u8]),
        serialize_i8(i8), serialize_i16(i16), serialize_i32(i32), serialize_i64(i64),
        serialize_u8(u8), serialize_u16(u16), serialize_u32(u32), serialize_u64(u64),
        serialize_i128(i128), serialize_u128(u128), serialize_none(), serialize_unit(),
        serialize_unit_struct(Name), serialize_unit_variant(Name, u32, Name)
    );
    pass!(Self, |survey| survey;
        serialize_seq(Option<usize>), serialize_map(Option<usize>), serialize_tuple(usize),
        serialize_tuple_struct(Name, usize), serialize_tuple_variant(Name, u32, Name, usize),
        serialize_struct(Name, usize), serialize_struct_variant(Name, u32, Name, usize)
    );

    fn serialize_f32(self, number: f32) -> Done {
        self.serialize_f64(number.into())
    }

    fn serialize_f64(self, number: f64) -> Done {
        check_number(number).map_err(Error::custom)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Done {
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: Name, value: &T) -> Done {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T>(self, _: Name, _: u32, _: Name, value: &T) -> Done
    where
        T: Serialize + ?Sized,
    {
        value.serialize(self)
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

/// Implements a trait for the parts of a compound value, by looking at each part.
macro_rules! compound {
    ($name:ident: $($method:ident($($key:ty)?)),* $(; $skip:ident)?) => {
        impl ser::$name for &mut Survey {
            type Ok = ();
            type Error = Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $(_: $key,)? part: &T) -> Done {
                part.serialize(&mut **self)
            })*

            $(fn $skip(&mut self, _: Name) -> Done {
                self.skips = true;
                Ok(())
            })?

            fn end(self) -> Done {
                Ok(())
            }
        }
    };
}

compound!(SerializeSeq: serialize_element());
compound!(SerializeTuple: serialize_element());
compound!(SerializeTupleStruct: serialize_field());
compound!(SerializeTupleVariant: serialize_field());
compound!(SerializeMap: serialize_key(), serialize_value());
compound!(SerializeStruct: serialize_field(Name); skip_field);
compound!(SerializeStructVariant: serialize_field(Name); skip_field);
