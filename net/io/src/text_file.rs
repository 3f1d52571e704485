//! Small text files as any system's editors save them: UTF-8 or UTF-16, with any line ending.

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};
use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

/// Far above any real file of settings or keys. It ends the reading of a device such as `/dev/zero`.
const MAX_BYTES: u64 = 1 << 20;

/// The file's text, with `\n` for each line ending. Bytes that are not text are an error.
pub fn read(path: &Path) -> io::Result<String> {
    let (text, is_damaged) = decode(path)?;
    if is_damaged {
        let line = line_at(&text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
        let cause = format!("line {line} is not UTF-8; save the file as UTF-8");
        return Err(io::Error::new(io::ErrorKind::InvalidData, cause));
    }
    Ok(text)
}

/// As [`read`], but bytes that are not text become U+FFFD.
#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn read_lossy(path: &Path) -> io::Result<String> {
    Ok(decode(path)?.0)
}

/// The number, from 1, of the line that holds the byte at `offset`.
pub fn line_at(text: &str, offset: usize) -> usize {
    let before = text.bytes().take(offset);
    1 + before.filter(|byte| *byte == b'\n').count()
}

/// The text, and whether any bytes had to be replaced.
fn decode(path: &Path) -> io::Result<(String, bool)> {
    let mut bytes = Vec::new();
    File::open(path)?
        .take(MAX_BYTES + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_BYTES {
        let cause = format!("it is larger than {MAX_BYTES} bytes");
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, cause));
    }
    // A byte order mark overrides this. Version 0.1.0 read UTF-16 without one, so that must stay.
    let unmarked = match bytes[..] {
        [_, 0, ..] => UTF_16LE,
        [0, _, ..] => UTF_16BE,
        _ => UTF_8,
    };
    let (text, _, is_damaged) = unmarked.decode(&bytes);
    let text = text.trim_start_matches('\u{feff}');
    Ok((text.replace("\r\n", "\n").replace('\r', "\n"), is_damaged))
}
