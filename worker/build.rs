//! Tells the program which commit it is built from. Outside a checkout, the variable `NQUEENS_COMMIT` may say so.

use std::path::Path;
use std::process::Command;

/// What goes into the program.
const SOURCES: [&str; 12] = [
    "../Cargo.lock",
    "../Cargo.toml",
    "../cli/src",
    "../common/src",
    "../coordinator/src",
    "../ledger/src",
    "../proto",
    "../scheduler/src",
    "../solver/src",
    "../ssh/src",
    "../tally/src",
    "src",
];

fn git(arguments: &[&str]) -> Option<String> {
    let output = Command::new("git").arg("--no-optional-locks").args(arguments).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn commit() -> Option<String> {
    // Sources that merely lie within some other repository have no commit.
    git(&["ls-files", "--error-unmatch", "build.rs"])?;
    let history = git(&["rev-parse", "--git-path", "HEAD", "--git-path", "logs/HEAD"])?;
    for path in history.lines().chain(SOURCES).filter(|path| Path::new(path).exists()) {
        println!("cargo::rerun-if-changed={path}");
    }
    let changes = git(&[&["status", "--porcelain", "--"][..], &SOURCES].concat())?;
    Some(git(&["rev-parse", "--short=12", "HEAD"])? + if changes.is_empty() { "" } else { ".modified" })
}

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=NQUEENS_COMMIT");
    let commit = commit().or(std::env::var("NQUEENS_COMMIT").ok()).filter(|commit| !commit.is_empty());
    let build = env!("CARGO_PKG_VERSION").to_owned() + &commit.map_or(String::new(), |commit| format!("+{commit}"));
    // A coordinator takes no more than this.
    println!("cargo::rustc-env=NQUEENS_BUILD={:.32}", build.replace(|letter: char| !letter.is_ascii_graphic(), ""));
}
