//! Makes the editor's own Play button use the engine that the editor was built with.
//!
//! Fyrox's stock profiles run `cargo run --package executor`, which has other features than the
//! editor's build, and so compiles the engine a second time.

use crate::executor::Executor;
use fyrox::core::log::Log;
use fyroxed_base::{Editor, Message, Mode, settings::build::BuildSettings};
use std::{
    process::{Command, Stdio},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

#[derive(Default)]
pub(crate) struct PlayButton {
    /// The index and the stock form of the profile that is redirected while a build runs.
    redirected: Option<(usize, BuildSettings)>,
    /// Fyrox leaves this set after Stop, and the threads that read the game's output then spin.
    readers_active: Option<Arc<AtomicBool>>,
}

impl PlayButton {
    pub(crate) fn on_mode_changed(&mut self, executor: &Executor, editor: &mut Editor) {
        self.restore_profile(editor);
        match &editor.mode {
            Mode::Build { .. } if is_hot_reloading(&editor.settings.build) => {
                Log::err(
                    "fyrox-naia cannot be hot reloaded; choose the Debug or Release profile beside Play",
                );
                editor.message_sender.send(Message::SwitchToEditMode);
            }
            Mode::Build { .. } if is_stock_profile(&editor.settings.build, executor) => {
                self.redirect(executor, editor);
            }
            Mode::Build { .. } => {}
            Mode::Play { active, .. } => self.readers_active = Some(active.clone()),
            Mode::Edit => {
                if let Some(active) = self.readers_active.take() {
                    active.store(false, Ordering::SeqCst);
                }
            }
        }
    }

    /// Keeps this machine's paths out of `settings.ron`.
    pub(crate) fn restore_profile(&mut self, editor: &mut Editor) {
        if let Some((index, mut before)) = self.redirected.take()
            && let Some(profile) = editor.settings.build.profiles.get_mut(index)
        {
            *profile = before.profiles.swap_remove(index);
        }
    }

    fn redirect(&mut self, executor: &Executor, editor: &mut Editor) {
        let Mode::Build { queue, process, .. } = &mut editor.mode else {
            return;
        };
        queue.clear();
        // The editor plays only after some command has succeeded.
        let mut command = executor.build_command().unwrap_or_else(|| {
            let mut probe = Command::new(&executor.path);
            probe.arg("--help");
            probe
        });
        let mut child = match command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
        {
            Ok(child) => child,
            Err(error) => {
                return Log::err(format!(
                    "cannot run {}: {error}",
                    command.get_program().display()
                ));
            }
        };
        if let (Some(window), Some(pipes)) = (
            &mut editor.build_window,
            child.stderr.take().zip(child.stdout.take()),
        ) {
            window.listen(pipes, editor.engine.user_interfaces.first());
        }
        *process = Some(child);

        let build = &mut editor.settings.data_mut().build;
        self.redirected = Some((build.selected_profile, build.clone()));
        let run = &mut build.profiles[build.selected_profile].run_command;
        run.command = executor.path.to_string_lossy().into_owned();
        run.args.clear();
        run.skip_passthrough_marker = true;
    }
}

/// Whether the selected profile is one of Fyrox's for hot reloading, unedited.
fn is_hot_reloading(build: &BuildSettings) -> bool {
    let selected = build.profiles.get(build.selected_profile);
    let stock = BuildSettings::default().profiles;
    selected.is_some_and(|profile| profile.name.ends_with("(HR)") && stock.contains(profile))
}

/// Whether the selected profile is Fyrox's default, or its namesake of the editor's cargo profile.
/// Any other, or an edited one, is the user's choice.
fn is_stock_profile(build: &BuildSettings, executor: &Executor) -> bool {
    let stock = BuildSettings::default();
    let selected = build.profiles.get(build.selected_profile);
    stock.profiles.iter().enumerate().any(|(index, profile)| {
        let is_namesake = executor.profile == Some(profile.name.to_lowercase());
        Some(profile) == selected && (index == stock.selected_profile || is_namesake)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chosen_or_edited_profile_is_left_alone() {
        let redirected = |build: &mut BuildSettings, cargo_profile: &str| -> Vec<String> {
            let executor = Executor {
                path: "executor".into(),
                profile: Some(cargo_profile.into()),
            };
            let mut names = Vec::new();
            for index in 0..build.profiles.len() {
                build.selected_profile = index;
                names.extend(
                    is_stock_profile(build, &executor).then(|| build.profiles[index].name.clone()),
                );
            }
            names
        };
        let mut build = BuildSettings::default();
        assert_eq!(redirected(&mut build, "dev"), ["Debug"]);
        assert_eq!(redirected(&mut build, "release"), ["Debug", "Release"]);
        build.profiles[0].run_command.args.push("--quiet".into());
        assert!(redirected(&mut build, "dev").is_empty());
    }
}
