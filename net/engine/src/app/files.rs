//! Writing a file whole or not at all.

use std::{
    fs,
    io::{self, ErrorKind, Write},
    path::Path,
};

/// Writes beside the old file and then renames, so that a full disk leaves the old one whole.
pub(super) fn replace_file(path: &Path, text: &str) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    // A link is followed, and stays a link.
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    // Such as /dev/stdout, which names an open file even if that is an ordinary one.
    let is_descriptor = path.starts_with("/dev") && path.is_symlink();
    let is_pipe_or_device = old.as_ref().is_some_and(|old| !old.is_file());
    if is_descriptor || is_pipe_or_device || target.is_symlink() {
        return fs::write(path, text);
    }
    let draft = target.with_file_name(format!(".draft-{:016x}.tmp", fastrand::u64(..)));
    let replace = || {
        let mut file = fs::File::create_new(&draft)?;
        if let Some(old) = &old {
            file.set_permissions(old.permissions())?;
        }
        file.write_all(text.as_bytes())?;
        file.sync_all()?;
        fs::rename(&draft, &target)
    };
    let Err(error) = replace() else {
        return Ok(());
    };
    let _ = fs::remove_file(&draft);
    match error.kind() {
        // The file may be writable though its folder is not, or be mounted into a container.
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem | ErrorKind::ResourceBusy => {
            fs::write(path, text)
        }
        _ => Err(error),
    }
}
