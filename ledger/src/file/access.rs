//! Gives the files beside a ledger its permissions, so that they lock none of its users out.

use std::fs::{self, File};
use std::io;
use std::path::Path;

/// Gives a new `file` the permissions, the group and the owner of `ledger`. Only root may give a file to another user.
pub(super) fn copy_access(ledger: &Path, file: &File) -> io::Result<()> {
    let ledger = fs::metadata(ledger)?;
    file.set_permissions(ledger.permissions())?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Some file systems refuse even a change that changes nothing.
        let made = file.metadata()?;
        if made.gid() != ledger.gid() {
            fchown(file, None, Some(ledger.gid()))?;
        }
        if made.uid() != ledger.uid() {
            fchown(file, Some(ledger.uid()), None)?;
        }
    }
    Ok(())
}
