//! What the cluster costs, measured on the real binary over loopback. Linux only: it reads `/proc`.
//!
//! `cargo bench -p nqueens-cluster --bench cluster [-- PART...]`, with the parts that `main` lists.

mod balance;
mod load;
mod meter;
mod overhead;
mod referee;
mod resume;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/support/mod.rs"]
mod support;

fn main() {
    let parts: [(&str, fn()); 9] = [
        ("start", overhead::start),
        ("overhead", overhead::overhead),
        ("interrupted", overhead::interrupted),
        ("load", load::load),
        ("resume", resume::resume),
        ("referee", referee::referee),
        ("balance", balance::colour),
        ("balance-rings", balance::rings),
        ("balance-prefix", balance::prefix),
    ];
    let wanted: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    for (name, run) in parts {
        if wanted.is_empty() || wanted.iter().any(|part| part == name) {
            println!("{name}:");
            run();
        }
    }
}
