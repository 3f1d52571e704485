//! From a project to folders and archives that need neither Rust nor the project.

use crate::{
    Monitor, Outcome, Progress, Target, archive, build,
    files::{self, cannot},
    project::Project,
    tool::run,
    web,
};
use std::{
    env, fs,
    path::{self, Path, PathBuf},
    process::Command,
};

/// What to package. Its paths may be relative to the working directory.
#[derive(Clone, Debug)]
pub struct Order {
    /// Any folder in the project's workspace.
    pub project: PathBuf,
    /// One package is made for each.
    pub targets: Vec<Target>,
    /// In place of the project's `dist/`.
    pub out: Option<PathBuf>,
    /// A finished program for the one target, in place of a build.
    pub binary: Option<PathBuf>,
    /// A finished program for this machine, which checks the data for other systems.
    pub checker: Option<PathBuf>,
}

/// Returns each package's folder and then its archive. A failure leaves the older package whole.
pub fn package(order: &Order, monitor: &dyn Monitor) -> Outcome<Vec<PathBuf>> {
    let project = Project::find(&order.project)?;
    let mut targets = order.targets.clone();
    targets.sort();
    targets.dedup_by_key(|target| target.suffix());
    let absolute = |path: &PathBuf| path::absolute(path).map_err(cannot("find", path));
    let binary = order.binary.as_ref().map(absolute).transpose()?;
    match &binary {
        Some(_) if targets.len() > 1 => return Err("--binary is for one target".into()),
        Some(binary) => _ = fs::metadata(binary).map_err(cannot("read", binary))?,
        None => (targets.iter()).try_for_each(|target| target.check_tools(project.root()))?,
    }
    let out = absolute(&order.out.clone().unwrap_or(project.root().join("dist")))?;
    let mut packer = Packer::new(&project, out, monitor)?;
    if targets.iter().any(|it| it.foreign_triple().is_some()) {
        let build = || build::development(&project, monitor);
        let checker = order.checker.as_ref().map_or_else(build, absolute)?;
        check_data(&checker, project.root(), monitor)?;
    }
    let mut made = Vec::new();
    for target in targets {
        let build = || build::release(&project, target, monitor);
        made.extend(packer.pack(target, &binary.clone().map_or_else(build, Ok)?)?);
    }
    Ok(made)
}

fn check_data(program: &Path, folder: &Path, monitor: &dyn Monitor) -> Outcome {
    let mut check = Command::new(program);
    run(
        "Checking data/",
        check.arg("check").current_dir(folder),
        monitor,
    )
    .map(drop)
}

struct Packer<'a> {
    project: &'a Project,
    name: &'a str,
    out: PathBuf,
    monitor: &'a dyn Monitor,
    /// The web package of this run.
    web: Option<PathBuf>,
}

impl<'a> Packer<'a> {
    fn new(project: &'a Project, out: PathBuf, monitor: &'a dyn Monitor) -> Outcome<Self> {
        if out.starts_with(project.root().join("data")) {
            return Err("the packages cannot go inside data/, which they hold".into());
        }
        let name = project.name()?;
        fs::create_dir_all(&out).map_err(cannot("make", &out))?;
        Ok(Self {
            project,
            name,
            out,
            monitor,
            web: None,
        })
    }

    fn pack(&mut self, target: Target, program: &Path) -> Outcome<[PathBuf; 2]> {
        let name = format!("{}-{}", self.name, target.suffix());
        // Always the same name, so that what an interrupted run has left goes at the next.
        let hidden = format!(".{name}");
        let _ = fs::remove_dir_all(self.out.join(&hidden));
        let draft = tempfile::Builder::new()
            .prefix(&hidden)
            .rand_bytes(0)
            .tempdir_in(&self.out);
        let draft = draft.map_err(cannot("write in", &self.out))?;
        let folder = draft.path().join(&name);
        self.fill(target, program, &folder)?;

        self.monitor
            .report(Progress::Step(format!("Archiving {name}")));
        let is_zip = target.is_for_windows() || target == Target::Web;
        let file = format!("{name}.{}", if is_zip { "zip" } else { "tar.gz" });
        // Sites that host web games look for index.html at the top.
        let base = if target == Target::Web {
            &folder
        } else {
            draft.path()
        };
        let write = if is_zip {
            archive::zip
        } else {
            archive::tar_gz
        };
        write(base, &files::list(base)?, &draft.path().join(&file))?;

        let made = [self.out.join(&name), self.out.join(&file)];
        if made[0].exists() {
            keep_own_files(&made[0], &folder)?;
            fs::rename(&made[0], draft.path().join("old")).map_err(cannot("replace", &made[0]))?;
        }
        for (new, place) in [name, file].iter().zip(&made) {
            fs::rename(draft.path().join(new), place).map_err(cannot("write", place))?;
        }
        self.web = (target == Target::Web).then(|| made[0].clone());
        Ok(made)
    }

    fn fill(&self, target: Target, program: &Path, folder: &Path) -> Outcome {
        let root = self.project.root();
        let data = files::list(&root.join("data"))?.into_iter();
        // Fyrox's registry is the editor's, and the game makes its own.
        let data = data.filter(|file| file != Path::new("resources.registry"));
        let data = Vec::from_iter(data.map(|file| Path::new("data").join(file)));
        files::copy_all(&licences(root)?, root, folder)?;
        if target == Target::Web {
            return web::assemble(self.project, program, &data, folder, self.monitor);
        }
        files::copy_all(&data, root, folder)?;
        let packaged = folder.join(match target.is_for_windows() {
            true => "executor.exe",
            false => "executor",
        });
        files::copy(program, &packaged)?;
        if target.foreign_triple().is_none() {
            check_data(&packaged, folder, self.monitor)?;
        }
        if target == Target::Server {
            self.add_server_files(folder)
        } else if target.is_for_windows() {
            hide_console(program, &packaged)
        } else {
            Ok(())
        }
    }

    fn add_server_files(&self, folder: &Path) -> Outcome {
        let mut config = include_str!("../templates/server.toml").to_owned();
        if let Some(web) = &self.web {
            files::copy_all(&files::list(web)?, web, &folder.join("web"))?;
            config = config.replace("# web = ", "web = ");
        }
        let program = format!("executor{}", env::consts::EXE_SUFFIX);
        files::write(
            &folder.join("server.toml"),
            config.replace("{program}", &program),
        )
    }
}

/// A server that has been run in its package has its key and its settings there. They go on in the
/// new folder, and never into the archive.
fn keep_own_files(old: &Path, new: &Path) -> Outcome {
    let is_own = |file: &PathBuf| {
        let is_rebuilt = ["data", "web", "snippets"]
            .iter()
            .any(|it| file.starts_with(it));
        file == Path::new("server.toml") || !(is_rebuilt || new.join(file).exists())
    };
    let own = Vec::from_iter(files::list(old)?.into_iter().filter(is_own));
    files::copy_all(&own, old, new)
}

fn licences(root: &Path) -> Outcome<Vec<PathBuf>> {
    let entries = fs::read_dir(root).map_err(cannot("read", root))?.flatten();
    let is_licence = |entry: &fs::DirEntry| {
        let name = entry.file_name().to_string_lossy().to_uppercase();
        let starts = ["LICENSE", "LICENCE", "COPYING"];
        starts.iter().any(|start| name.starts_with(start)) && entry.path().is_file()
    };
    Ok(entries
        .filter(is_licence)
        .map(|it| it.file_name().into())
        .collect())
}

/// Marks a Windows program as windowed, so that a game's `main.rs` needs no attribute, and one build
/// makes the server's package too.
fn hide_console(program: &Path, packaged: &Path) -> Outcome {
    const HEADER_POINTER: usize = 0x3c;
    /// From the header's signature.
    const SUBSYSTEM: usize = 0x5c;
    const WINDOWED: u8 = 2;
    let mut bytes = fs::read(program).map_err(cannot("read", program))?;
    let mut mark = || {
        let pointer = bytes.get(HEADER_POINTER..)?.first_chunk()?;
        let start = u32::from_le_bytes(*pointer) as usize;
        let header = bytes
            .get_mut(start..)
            .filter(|it| it.starts_with(b"PE\0\0"))?;
        header
            .get_mut(SUBSYSTEM)
            .map(|subsystem| *subsystem = WINDOWED)
    };
    let name = program.file_name().unwrap_or_default().display();
    mark().ok_or_else(|| format!("{name} is not a Windows program"))?;
    files::write(packaged, bytes)
}
