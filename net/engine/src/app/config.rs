//! The `--config` file. Each key becomes the flag of the same name, so both are checked alike.

use super::{
    Outcome,
    options::{self, Options},
    settings,
};
use clap::{CommandFactory, Parser};
use std::{env, error::Error, ffi::OsString, fs::File, io::Read, path::Path};
use toml::de::{DeTable, DeValue};

const PASSWORD_VARIABLE: &str = "FYROX_NAIA_PASSWORD";
const MAX_FILE_BYTES: u64 = 1 << 20;
/// The value names of the flags that take a number.
const NUMBERS: [&str; 5] = ["N", "MS", "SECONDS", "PERCENT", "BYTES"];

#[derive(Debug, Default, PartialEq)]
struct Config {
    flags: Vec<OsString>,
    limits: Vec<(String, u32)>,
}

/// Puts the environment and then the config file beneath `given`, which was parsed from `arguments`.
pub(super) fn complete(mut given: Options, arguments: &[OsString]) -> Outcome<Options> {
    if given.access.password.is_none() && given.access.password_file.is_none() {
        given.access.password = match env::var(PASSWORD_VARIABLE) {
            Ok(password) => Some(password),
            Err(env::VarError::NotPresent) => None,
            Err(_) => return Err(format!("{PASSWORD_VARIABLE} is not valid Unicode")),
        };
    }
    let Some(path) = &given.config else {
        return Ok(given);
    };
    let config = parse(&read_text(path)?, path)?;
    let (program, flags) = arguments.split_at(1);
    let mut merged = Options::try_parse_from([program, &config.flags, flags].concat())
        .map_err(|error| options::one_line(&error))?;
    merged.access.limit = [config.limits, given.access.limit].concat();
    if given.access.password.is_some() || given.access.password_file.is_some() {
        merged.access.password = given.access.password;
        merged.access.password_file = given.access.password_file;
    }
    Ok(merged)
}

/// Reads a small file as any system's editors save it: UTF-8 or UTF-16, with any line ending.
pub(super) fn read_text(path: &Path) -> Outcome<String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(format!(
            "{} is larger than {MAX_FILE_BYTES} bytes",
            path.display()
        ));
    }
    let text = decode(&bytes).map_err(|cause| format!("{}: {cause}", path.display()))?;
    Ok(text
        .trim_start_matches('\u{feff}')
        .replace("\r\n", "\n")
        .replace('\r', "\n"))
}

fn decode(bytes: &[u8]) -> Outcome<String> {
    let unit: fn([u8; 2]) -> u16 = match bytes {
        [0xff, 0xfe, ..] | [_, 0, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] | [0, _, ..] => u16::from_be_bytes,
        _ => {
            return str::from_utf8(bytes).map(str::to_owned).map_err(|error| {
                let line = line_at(bytes, error.valid_up_to());
                format!("line {line} is not UTF-8; save the file as UTF-8")
            });
        }
    };
    let (pairs, rest) = bytes.as_chunks();
    let text = char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<_, _>>();
    text.ok()
        .filter(|_| rest.is_empty())
        .ok_or_else(|| "not text; save the file as UTF-8".into())
}

fn line_at(bytes: &[u8], offset: usize) -> usize {
    1 + bytes
        .iter()
        .take(offset)
        .filter(|byte| **byte == b'\n')
        .count()
}

fn parse(text: &str, path: &Path) -> Outcome<Config> {
    let at = |offset: usize, cause: String| {
        format!(
            "{} line {}: {cause}",
            path.display(),
            line_at(text.as_bytes(), offset)
        )
    };
    // Only the message is shown: the error's own display quotes the line, which may be a password.
    let table = DeTable::parse(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let after_backslash = text
            .get(..offset)
            .is_some_and(|before| before.ends_with('\\'));
        let hint = if after_backslash {
            "; put a Windows path in 'single quotes'"
        } else {
            ""
        };
        at(offset, format!("{}{hint}", error.message()))
    })?;
    let mut config = Config::default();
    for (key, value) in table.get_ref() {
        let name = key.get_ref();
        if let ("limits", DeValue::Table(limits)) = (name.as_ref(), value.get_ref()) {
            for (key, value) in limits {
                let limit = limit(key.get_ref(), value.get_ref());
                config
                    .limits
                    .push(limit.map_err(|cause| at(key.span().start, cause))?);
            }
        } else {
            let flag = flag(name, value.get_ref(), path.parent().unwrap_or(path));
            config
                .flags
                .extend(flag.map_err(|cause| at(key.span().start, cause))?);
        }
    }
    Ok(config)
}

fn number(key: &str, value: &DeValue) -> Outcome<String> {
    match value {
        DeValue::Integer(number) => i128::from_str_radix(number.as_str(), number.radix())
            .map(|number| number.to_string())
            .map_err(|_| format!("`{key}` is too large")),
        DeValue::Float(number) => Ok(number.as_str().to_owned()),
        _ => Err(wrong_type(key, "a number", value)),
    }
}

fn wrong_type(key: &str, expected: &str, found: &DeValue) -> String {
    format!("`{key}` must be {expected}, found {}", found.type_str())
}

fn limit(key: &str, value: &DeValue) -> Outcome<(String, u32)> {
    settings::parse_limit(&format!("{key}={}", number(key, value)?))
}

/// The flag for one key; none for a switch that is off. Files are relative to `folder`.
fn flag(key: &str, value: &DeValue, folder: &Path) -> Outcome<Option<OsString>> {
    let long = key.replace('_', "-");
    let command = Options::command();
    let argument = command
        .get_arguments()
        .find(|it| it.get_long() == Some(&long) && !matches!(&*long, "config" | "limit"))
        .ok_or_else(|| {
            format!("unknown key `{key}`; the keys are the flags in --help, and [limits]")
        })?;
    if !argument.get_action().takes_values() {
        let on = value
            .as_bool()
            .ok_or_else(|| wrong_type(key, "true or false", value))?;
        return Ok(on.then(|| format!("--{long}").into()));
    }
    let kind = argument
        .get_value_names()
        .and_then(<[_]>::first)
        .map_or("", |name| name.as_str());
    let mut flag = OsString::from(format!("--{long}="));
    match value.as_str() {
        _ if NUMBERS.contains(&kind) => flag.push(number(key, value)?),
        Some(text) if kind == "FILE" => flag.push(folder.join(text)),
        Some(text) => flag.push(text),
        None => return Err(wrong_type(key, "a string in quotes", value)),
    }
    match Options::try_parse_from([OsString::new(), flag.clone()]) {
        Ok(_) => Ok(Some(flag)),
        Err(error) => {
            let cause = error
                .source()
                .map_or_else(|| options::one_line(&error), ToString::to_string);
            Err(format!("`{key}`: {cause}"))
        }
    }
}
