//! The `fyrox-naia` command, on a project that has no engine and so builds at once.

use std::{
    env::consts::{ARCH, EXE_SUFFIX, OS},
    fs,
    path::Path,
    process::Command,
};
use tempfile::TempDir;

/// Its `check` fails while `data/bad` exists.
const EXECUTOR: &str = r#"fn main() {
    if std::path::Path::new("data/bad").exists() {
        eprintln!("error: 1 mistake in data/");
        std::process::exit(1);
    }
}"#;

fn write(root: &Path, path: &str, text: impl AsRef<[u8]>) {
    fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
    fs::write(root.join(path), text).unwrap();
}

fn project() -> TempDir {
    let folder = TempDir::with_prefix("Jeux vidéo ").unwrap();
    let package = |name| format!("[package]\nname = '{name}'\nedition = '2024'");
    for (path, text) in [
        (
            "Cargo.toml",
            "[workspace]\nresolver = '3'\nmembers = ['executor', 'game']",
        ),
        ("executor/Cargo.toml", &package("executor")),
        ("executor/src/main.rs", EXECUTOR),
        ("game/Cargo.toml", &package("darts")),
        ("game/src/lib.rs", ""),
        ("data/levels/é.rgs", "level"),
        ("data/resources.registry", ""),
        ("data/.git/config", ""),
        ("LICENSE.txt", ""),
    ] {
        write(folder.path(), path, text);
    }
    folder
}

/// The standard output, or the last line of errors.
fn run_with(folder: &Path, arguments: &[&str], flags: &str) -> Result<String, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_fyrox-naia"));
    command
        .args(arguments)
        .current_dir(folder)
        .env("RUSTFLAGS", flags);
    let output = command.env_remove("CARGO_TARGET_DIR").output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    match output.status.success() {
        true => Ok(text(output.stdout)),
        false => Err(text(output.stderr).lines().last().unwrap().to_owned()),
    }
}

fn run(folder: &Path, arguments: &str) -> Result<String, String> {
    run_with(folder, &Vec::from_iter(arguments.split(' ')), "")
}

fn files(folder: &Path) -> Vec<String> {
    let entries = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .flatten();
    let name = |it: walkdir::DirEntry| {
        it.path()
            .strip_prefix(folder)
            .unwrap()
            .to_string_lossy()
            .replace('\\', "/")
    };
    entries
        .filter(|it| it.file_type().is_file())
        .map(name)
        .collect()
}

#[test]
fn a_package_has_only_what_plays_and_a_failure_keeps_the_older_one() {
    let project = project();
    let root = project.path();
    run(
        &root.join("game"),
        "package --target server --target desktop",
    )
    .unwrap();
    let program = format!("executor{EXE_SUFFIX}");
    let desktop = ["LICENSE.txt", "data/levels/é.rgs", &program];
    assert_eq!(
        files(&root.join(format!("dist/darts-{OS}-{ARCH}"))),
        desktop
    );
    let server = files(&root.join(format!("dist/darts-server-{OS}-{ARCH}")));
    assert_eq!(server, [&desktop[..], &["server.toml"]].concat());

    let served = root.join(format!("dist/darts-server-{OS}-{ARCH}"));
    for file in ["server.key", "server.toml", "data/gone.rgs"] {
        write(&served, file, "own");
    }
    write(root, &format!("dist/.darts-server-{OS}-{ARCH}/left"), "");
    run(root, "package --target server").unwrap();
    assert_eq!(
        files(&served),
        [&desktop[..], &["server.key", "server.toml"]].concat()
    );
    assert_eq!(fs::read(served.join("server.toml")).unwrap(), b"own");
    assert_eq!(fs::read_dir(root.join("dist")).unwrap().count(), 4);

    let before = files(&root.join("dist"));
    write(root, "data/bad", "");
    let failure = run(root, "package").unwrap_err();
    assert_eq!(failure, "error: Checking data/ failed: 1 mistake in data/");
    write(root, "executor/src/main.rs", "fn main() { oops }");
    assert!(
        run(root, "package")
            .unwrap_err()
            .contains("cannot find value `oops`")
    );
    assert_eq!(files(&root.join("dist")), before);
}

#[test]
#[cfg(not(windows))]
fn a_windows_package_is_a_zip_of_a_windowed_program() {
    let project = project();
    let mut program = vec![0; 0x200];
    program[0x3c] = 0x80;
    program[0x80..0x82].copy_from_slice(b"PE");
    program[0xdc] = 3;
    write(project.path(), "executor.exe", &program);
    let made = run(
        project.path(),
        "package --target windows --binary executor.exe",
    )
    .unwrap();
    let mut zip =
        zip::ZipArchive::new(fs::File::open(made.lines().last().unwrap()).unwrap()).unwrap();
    assert!(
        zip.by_name("darts-windows-x86_64/data/levels/é.rgs")
            .is_ok()
    );
    let mut packaged = Vec::new();
    let mut entry = zip.by_name("darts-windows-x86_64/executor.exe").unwrap();
    std::io::copy(&mut entry, &mut packaged).unwrap();
    program[0xdc] = 2;
    assert_eq!(packaged, program);

    let failure = run(
        project.path(),
        "package --target windows --binary Cargo.toml",
    );
    assert_eq!(
        failure.unwrap_err(),
        "error: Cargo.toml is not a Windows program"
    );
}

#[test]
fn what_is_missing_is_named_before_anything_is_built() {
    let project = project();
    let web = run_with(
        project.path(),
        &["package", "--target=web"],
        "--sysroot=nowhere",
    );
    assert!(
        web.unwrap_err()
            .ends_with("run `rustup target add wasm32-unknown-unknown`")
    );
    assert!(
        run(project.path(), "package --out data/dist")
            .unwrap_err()
            .contains("inside data/")
    );
    assert!(!project.path().join("target").exists());
    fs::remove_dir_all(project.path().join("data")).unwrap();
    assert!(
        run(project.path(), "package")
            .unwrap_err()
            .contains("has no data/")
    );
}

#[test]
fn a_new_project_is_a_workspace_under_its_folders_name() {
    let parent = TempDir::new().unwrap();
    run_with(parent.path(), &["new", "Space Darts"], "").unwrap();
    let root = parent.path().join("Space Darts");
    let metadata = cargo_metadata::MetadataCommand::new()
        .current_dir(&root)
        .no_deps()
        .exec()
        .unwrap();
    let mut names = Vec::from_iter(metadata.packages.iter().map(|it| it.name.as_str()));
    names.sort_unstable();
    assert_eq!(names, ["editor", "executor", "space_darts"]);
    let made = files(&root);
    assert_eq!(made.iter().filter(|it| it.starts_with("data/")).count(), 10);
    for file in &made {
        assert!(
            !fs::read_to_string(root.join(file))
                .unwrap()
                .contains("my_game"),
            "{file}"
        );
    }

    for (folder, cause) in [
        ("Space Darts", "not empty"),
        ("3d", "start with a letter"),
        ("editor", "taken"),
    ] {
        let failure = run_with(parent.path(), &["new", folder], "").unwrap_err();
        assert!(failure.contains(cause), "{failure}");
    }
    assert!(
        run(parent.path(), "new a --library b")
            .unwrap_err()
            .contains("no checkout")
    );
    assert_eq!(files(parent.path()).len(), made.len());
}
