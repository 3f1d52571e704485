//! The nested regions of a file in Fyrox's own format, text or binary, with few of their values.
//!
//! Fyrox's readers recurse without a limit, and reserve whatever a length in the file asks for.
//! Either ends the process, which nothing can catch, so a file is read here first.

use fyrox::core::{uuid::Uuid, visitor::Visitor};

/// A real file nests about 30 regions.
const MAX_DEPTH: usize = 400;
const MERGE_MARKER: &[u8] = b"<<<<<<< ";
const ENDS_EARLY: &str = "it ends too early; restore it";

#[derive(Debug, Default, PartialEq)]
pub(super) struct Region<'a> {
    pub(super) name: &'a [u8],
    /// Its fields `Index` and `Generation`, which make up a handle. Zero if it has none.
    pub(super) index: u32,
    pub(super) generation: u32,
    /// Its field `Uuid`, which names an asset, or `TypeUuid`. Nil if it has neither.
    pub(super) id: Uuid,
    /// Its field `Length` or `IsSome`, for a list or an option.
    length: Option<u32>,
    pub(super) children: Vec<Region<'a>>,
}

impl Region<'_> {
    pub(super) fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|it| it.name == name.as_bytes())
    }

    /// The children of a list or an option, of which Fyrox reads only as many as it says it has.
    pub(super) fn items(&self) -> &[Self] {
        let length = self.length.unwrap_or(u32::MAX) as usize;
        &self.children[..length.min(self.children.len())]
    }

    pub(super) fn descend(&self, path: &[&str]) -> Option<&Self> {
        path.iter()
            .try_fold(self, |region, name| region.child(name))
    }

    fn set_id(&mut self, field: &[u8], id: Uuid) {
        if matches!(field, b"Uuid" | b"TypeUuid") {
            self.id = id;
        }
    }

    fn set(&mut self, field: &[u8], value: u32) {
        match field {
            b"Index" => self.index = value,
            b"Generation" => self.generation = value,
            b"Length" | b"IsSome" => self.length = Some(value),
            _ => {}
        }
    }
}

/// The outermost region, or `None` for a file in another format. An `Err` says what is wrong.
pub(super) fn read(bytes: &[u8]) -> Result<Option<Region<'_>>, String> {
    if let Some(text) = bytes.strip_prefix(Visitor::MAGIC_ASCII_CURRENT.as_bytes()) {
        let mut lines = text.split(|byte| *byte == b'\n');
        if let Some(index) = lines.position(|line| line.starts_with(MERGE_MARKER)) {
            let line = index + 1;
            return Err(format!("line {line} starts a merge conflict; resolve it"));
        }
        let mut reader = Reader(text);
        let _version = reader.until(b';')?;
        return reader.text_region(0).map(Some);
    }
    if let Some(binary) = bytes.strip_prefix(Visitor::MAGIC_BINARY_CURRENT.as_bytes()) {
        let mut reader = Reader(binary);
        let _version = reader.number()?;
        return reader.binary_region(0).map(Some);
    }
    Ok(None)
}

fn check_depth(depth: usize) -> Result<(), String> {
    if depth > MAX_DEPTH {
        return Err(format!(
            "its contents are nested more than {MAX_DEPTH} deep; restore it"
        ));
    }
    Ok(())
}

/// The bytes that are yet to be read.
struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, count: usize) -> Result<&'a [u8], String> {
        Ok(self.0.split_off(..count).ok_or(ENDS_EARLY)?)
    }

    /// What comes before `stop`, which is passed too.
    fn until(&mut self, stop: u8) -> Result<&'a [u8], String> {
        let length = self.0.iter().position(|byte| *byte == stop);
        let before = self.take(length.ok_or(ENDS_EARLY)?)?;
        self.take(1)?;
        Ok(before.trim_ascii())
    }

    /// Passes white space, and then `mark` if that is next.
    fn passes(&mut self, mark: u8) -> bool {
        self.0 = self.0.trim_ascii_start();
        let is_next = self.0.first() == Some(&mark);
        self.0 = &self.0[usize::from(is_next)..];
        is_next
    }

    /// `Name[Field<type:value>...]{regions}`
    fn text_region(&mut self, depth: usize) -> Result<Region<'a>, String> {
        check_depth(depth)?;
        let mut region = Region {
            name: self.until(b'[')?,
            ..Region::default()
        };
        while !self.passes(b']') {
            let (name, kind) = (self.until(b'<')?, self.until(b':')?);
            if kind == b"str" {
                self.until(b'"')?;
                self.skip_string()?;
            }
            let value = self.until(b'>')?;
            if matches!(kind, b"u8" | b"u32")
                && let Ok(number) = String::from_utf8_lossy(value).parse()
            {
                region.set(name, number);
            } else if kind == b"uuid" {
                region.set_id(name, Uuid::try_parse_ascii(value).unwrap_or_default());
            }
        }
        self.until(b'{')?;
        while !self.passes(b'}') {
            region.children.push(self.text_region(depth + 1)?);
        }
        Ok(region)
    }

    /// Passes the closing quote. Fyrox escapes quotes, but not backslashes.
    fn skip_string(&mut self) -> Result<(), String> {
        loop {
            match self.take(1)? {
                b"\"" => return Ok(()),
                b"\\" if self.0.starts_with(b"\"") => _ = self.take(1)?,
                _ => {}
            }
        }
    }

    fn number(&mut self) -> Result<u32, String> {
        let (bytes, rest) = self.0.split_first_chunk().ok_or(ENDS_EARLY)?;
        self.0 = rest;
        Ok(u32::from_le_bytes(*bytes))
    }

    /// A length, and then that many bytes.
    fn counted(&mut self) -> Result<&'a [u8], String> {
        let length = self.number()?;
        self.take(length as usize)
    }

    fn binary_region(&mut self, depth: usize) -> Result<Region<'a>, String> {
        check_depth(depth)?;
        let mut region = Region {
            name: self.counted()?,
            ..Region::default()
        };
        for _ in 0..self.number()? {
            let name = self.counted()?;
            match self.take(1)?[0] {
                U8 => region.set(name, self.take(1)?[0].into()),
                U32 => region.set(name, self.number()?),
                UUID => region.set_id(name, Uuid::from_slice(self.take(16)?).unwrap_or_default()),
                BLOB | STRING => _ = self.counted()?,
                ARRAY => self.skip_array()?,
                kind => _ = self.take(value_size(kind)?)?,
            }
        }
        for _ in 0..self.number()? {
            region.children.push(self.binary_region(depth + 1)?);
        }
        Ok(region)
    }

    fn skip_array(&mut self) -> Result<(), String> {
        let _element_type_and_size = self.take(5)?;
        let (low, high) = (self.number()?, self.number()?);
        let length = u64::from(high) << 32 | u64::from(low);
        self.take(usize::try_from(length).unwrap_or(usize::MAX))?;
        Ok(())
    }
}

// The binary format's numbers for the types of fields.
const U8: u8 = 1;
const U32: u8 = 5;
const BLOB: u8 = 14;
const UUID: u8 = 19;
const ARRAY: u8 = 21;
const STRING: u8 = 50;
const FIRST_VECTOR: u8 = 23;

/// The bytes in a value of a type whose size is fixed.
fn value_size(kind: u8) -> Result<usize, String> {
    Ok(match kind {
        2 | 15 => 1,
        3 | 4 => 2,
        6 | 9 => 4,
        7 | 8 | 10 | 17 | 20 => 8,
        11 => 12,
        12 | 18 | 22 => 16,
        16 => 36,
        13 => 64,
        // Vectors of 2, 3 and 4 elements, for f64 and then for each integer type.
        FIRST_VECTOR..STRING => {
            let place = usize::from(kind - FIRST_VECTOR);
            [8, 1, 1, 2, 2, 4, 4, 8, 8][place / 3] * (2 + place % 3)
        }
        _ => return Err(format!("it has a value of the unknown type {kind}")),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use fyrox::core::{
        algebra::{Matrix2, Matrix3, Matrix4, SVector, UnitComplex, UnitQuaternion},
        pool::Handle,
        uuid::Uuid,
        visitor::{BinaryBlob, Visit, pod::PodVecView},
    };

    /// A value of every type, and then a handle, which is found only if each was passed exactly.
    fn every_type() -> Visitor {
        let mut visitor = Visitor::new();
        let mut count = 0;
        let mut add = |value: &mut dyn Visit| {
            count += 1;
            value.visit(&format!("Field{count}"), &mut visitor).unwrap();
        };
        macro_rules! numbers {
            ($($kind:ty)*) => {$(
                add(&mut (1 as $kind));
                add(&mut SVector::<$kind, 2>::zeros());
                add(&mut SVector::<$kind, 3>::zeros());
                add(&mut SVector::<$kind, 4>::zeros());
            )*};
        }
        numbers!(u8 i8 u16 i16 u32 i32 u64 i64 f32 f64);
        add(&mut true);
        add(&mut Uuid::nil());
        add(&mut UnitQuaternion::<f32>::identity());
        add(&mut UnitComplex::<f32>::identity());
        add(&mut Matrix2::<f32>::identity());
        add(&mut Matrix3::<f32>::identity());
        add(&mut Matrix4::<f32>::identity());
        add(&mut "a \"quote\" \\ >]{} and\n<<<<<<< a line".to_owned());
        add(&mut BinaryBlob {
            vec: &mut vec![1u8, 2, 3],
        });
        add(&mut PodVecView::from_pod_vec(&mut vec![1u16, 2, 3]));
        Handle::<()>::new(7, 2).visit("Last", &mut visitor).unwrap();
        visitor
    }

    fn both_formats(visitor: &Visitor) -> [Vec<u8>; 2] {
        [
            visitor.save_ascii_to_string().into_bytes(),
            visitor.save_binary_to_vec().unwrap(),
        ]
    }

    #[test]
    fn whatever_fyrox_writes_is_read() {
        for bytes in both_formats(&every_type()) {
            let root = read(&bytes).unwrap().unwrap();
            let last = root.child("Last").unwrap();
            assert_eq!((last.index, last.generation), (7, 2));
        }
        assert_eq!(read(b"\x89PNG"), Ok(None));
    }

    #[test]
    fn a_file_that_is_cut_anywhere_is_refused() {
        for bytes in both_formats(&every_type()) {
            for length in 4..bytes.trim_ascii_end().len() {
                assert_eq!(
                    read(&bytes[..length]),
                    Err(ENDS_EARLY.to_owned()),
                    "{length}"
                );
            }
        }
    }

    #[test]
    fn what_fyrox_reads_after_random_damage_is_read() {
        // A line break before the marker would make a real conflict.
        let text = every_type().save_ascii_to_string().replace("<<<<<<<", "");
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let mut bytes = text.clone().into_bytes();
            let place = random.usize(8..bytes.len());
            bytes[place] = random.choice(*b" \r\n\\\"<>[]{}:;x").unwrap();
            let is_read = read(&bytes).is_ok();
            let text = String::from_utf8_lossy(&bytes);
            assert!(
                is_read || Visitor::load_from_memory(&bytes).is_err(),
                "{text}"
            );
        }
    }
}
