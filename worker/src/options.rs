//! The values of `--threads` and `--memory`, as users type them.

use std::num::NonZeroU16;

use bytesize::ByteSize;

/// A number of threads.
pub fn threads(text: &str) -> Result<NonZeroU16, &'static str> {
    text.parse().map_err(|_| "the number of threads is a whole number from 1 to 65535")
}

/// `M` and `G` are powers of two, as for Slurm and Docker. `MB` and `GB` are powers of ten.
pub fn memory(text: &str) -> Result<u64, &'static str> {
    let binary = if text.ends_with(['K', 'M', 'G', 'T', 'k', 'm', 'g', 't']) { "iB" } else { "" };
    let size = format!("{text}{binary}").parse::<ByteSize>().ok().filter(|size| size.0 > 0);
    size.map(|size| size.0).ok_or("a size is written like 512M or 4G")
}
