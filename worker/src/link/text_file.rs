//! Reads the small files that options name: tokens, addresses and certificates.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use bytesize::ByteSize;
use tokio::task::spawn_blocking;

/// The text of a file of at most `limit` bytes. It is read on another thread, because a pipe may block for ever.
pub async fn read_text(path: &Path, limit: ByteSize) -> io::Result<String> {
    let path = path.to_owned();
    let read = move || {
        let mut bytes = Vec::new();
        if File::open(path)?.take(limit.0 + 1).read_to_end(&mut bytes)? as u64 > limit.0 {
            return Err(io::Error::other(format!("it is larger than the limit of {limit}")));
        }
        // Files that `cat` has joined keep their byte-order marks.
        Ok(encoding_rs::UTF_8.decode(&bytes).0.replace('\u{feff}', ""))
    };
    spawn_blocking(read).await?
}
