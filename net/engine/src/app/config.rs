//! The `--config` file and the environment, which lie beneath the flags.
//!
//! serde reads each group of options from the file, and clap updates it with the flags that were given.

use super::{
    Outcome,
    options::{Access, Browsers, Options, Testing, Watching, Window},
    toml_values, values,
};
use clap::{ArgMatches, CommandFactory, FromArgMatches, parser::ValueSource};
use fyrox_naia_io::text_file;
use serde::de::{DeserializeOwned, IntoDeserializer};
use std::{env, fmt::Display, mem, path::Path};
use toml::{Spanned, de::DeTable};

const PASSWORD_VARIABLE: &str = "FYROX_NAIA_PASSWORD";

/// The options of these flags, of the environment and of the config file, in that precedence.
pub(super) fn options(flags: &ArgMatches) -> Outcome<Options> {
    let mut given = Options::from_arg_matches(flags).map_err(|error| error.to_string())?;
    if given.access.password.is_none() && given.access.password_file.is_none() {
        given.access.password = match env::var(PASSWORD_VARIABLE) {
            Ok(password) => Some(password),
            Err(env::VarError::NotPresent) => None,
            Err(_) => return Err(format!("{PASSWORD_VARIABLE} is not valid Unicode")),
        };
    }
    // Clap sees no conflict between flags on the two sides of a command.
    if given.connection.no_lobby && given.connection.lobby.is_some() {
        return Err("give --lobby or --no-lobby, not both".into());
    }
    let Some(path) = &given.config else {
        return Ok(given);
    };
    let text = text_file::read(path)
        .map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    let file = ConfigFile::parse(path, &text)?;

    let mut options = file.options()?;
    let limits = [mem::take(&mut options.access.limit), given.access.limit].concat();
    override_with(&mut options, flags).map_err(|error| error.to_string())?;
    options.access.limit = limits;
    if given.access.password.is_some() || given.access.password_file.is_some() {
        options.access.password = given.access.password;
        options.access.password_file = given.access.password_file;
    }
    options.connection.no_lobby &= given.connection.lobby.is_none();
    options.command = given.command;
    Ok(options)
}

fn override_with(options: &mut Options, flags: &ArgMatches) -> Result<(), clap::Error> {
    let mut given = flags.clone();
    for id in flags.ids() {
        if flags.value_source(id.as_str()) == Some(ValueSource::DefaultValue) {
            let _ = given.try_clear_id(id.as_str());
        }
    }
    options.play.update_from_arg_matches(&given)?;
    options.window.update_from_arg_matches(&given)?;
    options.connection.update_from_arg_matches(&given)?;
    options.access.update_from_arg_matches(&given)?;
    options.operation.update_from_arg_matches(&given)?;
    options.browsers.update_from_arg_matches(&given)?;
    options.watching.update_from_arg_matches(&given)?;
    options.testing.update_from_arg_matches(&given)
}

struct ConfigFile<'a> {
    path: &'a Path,
    text: &'a str,
    /// Its keys are spelt with `_`, as the fields are.
    table: DeTable<'a>,
}

impl<'a> ConfigFile<'a> {
    fn parse(path: &'a Path, text: &'a str) -> Outcome<Self> {
        let mut file = Self {
            path,
            text,
            table: DeTable::new(),
        };
        let table = DeTable::parse(text).map_err(|error| file.syntax_error(&error))?;
        let command = Options::command();
        let flags: Vec<_> = command
            .get_arguments()
            .filter_map(|flag| flag.get_long())
            .collect();
        for (key, value) in table.into_inner() {
            let flag = key.get_ref().replace('_', "-");
            let is_key =
                flags.contains(&&*flag) && !matches!(&*flag, "config" | "limit" | "editor-link");
            if !is_key && (flag != "limits" || !value.get_ref().is_table()) {
                let cause =
                    format!("unknown key `{key}`; the keys are the flags in --help, and [limits]");
                return Err(file.error_at(key.span().start, cause));
            }
            let field = Spanned::new(key.span(), flag.replace('-', "_").into());
            file.table.insert(field, value);
        }
        Ok(file)
    }

    fn options(&self) -> Outcome<Options> {
        let (mut access, mut testing): (Access, Testing) = (self.group()?, self.group()?);
        let (mut window, mut browsers): (Window, Browsers) = (self.group()?, self.group()?);
        let mut watching: Watching = self.group()?;
        access.limit = self.limits()?;
        let folder = self.path.parent().unwrap_or(self.path);
        let files = [
            &mut access.password_file,
            &mut access.key,
            &mut access.certificate,
            &mut testing.report,
            &mut window.preferences,
            &mut browsers.web_folder,
            &mut browsers.web_certificate,
            &mut browsers.web_key,
            &mut watching.record,
        ];
        for file in files.into_iter().flatten() {
            *file = folder.join(&file);
        }
        Ok(Options {
            command: None,
            config: Some(self.path.to_owned()),
            play: self.group()?,
            window,
            connection: self.group()?,
            access,
            operation: self.group()?,
            browsers,
            watching,
            testing,
        })
    }

    fn group<T: DeserializeOwned>(&self) -> Outcome<T> {
        let table = Spanned::new(0..self.text.len(), self.table.clone());
        T::deserialize(table.into_deserializer()).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            let at_fault = self
                .table
                .iter()
                .find(|(_, value)| value.span().contains(&offset));
            match at_fault {
                Some((key, _)) => self.value_error(key, &error),
                None => self.error_at(offset, error.message()),
            }
        })
    }

    fn limits(&self) -> Outcome<Vec<(String, u32)>> {
        let table = self
            .table
            .get("limits")
            .and_then(|limits| limits.get_ref().as_table());
        let mut limits = Vec::new();
        for (key, value) in table.into_iter().flatten() {
            let number = toml_values::number(value.clone().into_deserializer())
                .map_err(|error| self.value_error(key, &error))?;
            let limit = values::parse_limit(&format!("{key}={number}"));
            limits.push(limit.map_err(|cause| self.error_at(key.span().start, cause))?);
        }
        Ok(limits)
    }

    /// Shows only the message: the error's own display quotes the line, which may be a password.
    fn syntax_error(&self, error: &toml::de::Error) -> String {
        let offset = error.span().map_or(0, |span| span.start);
        let before = self.text.get(..offset).unwrap_or("");
        let hint = if before.ends_with('\\') {
            "; put a Windows path in 'single quotes'"
        } else {
            ""
        };
        self.error_at(offset, format!("{}{hint}", error.message()))
    }

    fn value_error(&self, key: &Spanned<impl Display>, error: &toml::de::Error) -> String {
        self.error_at(key.span().start, format!("`{key}` {}", error.message()))
    }

    fn error_at(&self, offset: usize, cause: impl Display) -> String {
        let line = text_file::line_at(self.text, offset);
        format!("{} line {line}: {cause}", self.path.display())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::{fs, time::Duration};

    fn merged(text: &str, flags: &str) -> (Options, std::path::PathBuf) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("server.toml");
        fs::write(&path, text).unwrap();
        let start = ["game", "--config", path.to_str().unwrap()];
        let arguments = start.into_iter().chain(flags.split_whitespace());
        let flags = Options::command().get_matches_from(arguments);
        (options(&flags).unwrap(), folder.path().to_owned())
    }

    #[test]
    fn a_flag_overrides_the_file_but_its_default_does_not() {
        let text = "volume = 50\nloss = 5\nwindow = '400x300'\nno-migration = true\n\
            draw_server-poses = true\nseed = 18446744073709551615\nlatency = 0x10";
        let (options, _) = merged(text, "server --loss 0 --bot");
        assert_eq!(
            (options.window.volume(), options.window.size),
            (0.5, Some((400, 300)))
        );
        assert_eq!(
            (options.testing.loss, options.testing.seed),
            (0.0, Some(u64::MAX))
        );
        assert_eq!(options.testing.latency, Duration::from_millis(16));
        assert!(options.play.bot && options.connection.no_migration);
        assert!(options.testing.draw_server_poses && options.command.is_some());
        assert_eq!(options.connection.bind.port(), 7777);
    }

    #[test]
    fn only_the_files_own_paths_are_relative_to_it() {
        let text =
            "key = 'a.key'\nreport = 'a.json'\noverride_scene = 'data/a.rgs'\npassword = 'x'";
        let (options, folder) = merged(text, "--report b.json --password-file secret");
        assert_eq!(options.access.key, Some(folder.join("a.key")));
        assert_eq!(options.testing.report, Some("b.json".into()));
        assert_eq!(options.play.override_scene, Some("data/a.rgs".into()));
        assert_eq!(options.access.password, None);
        assert_eq!(options.access.password_file, Some("secret".into()));
    }
}
