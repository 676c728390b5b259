//! The time and memory of a report and of its audit, with ten million units.

use std::time::Instant;

use crate::meter::peak_mebibytes_until_exit;
use crate::resume::{made_up_results, store};
use crate::support::Folder;

const RESULTS: usize = 10_000_000;

pub fn referee() {
    let folder = Folder::new();
    store(&folder, made_up_results().take(RESULTS));
    // The run is unfinished, so an audit of its table ends with status 1. A recount would find the counts made up.
    for (command, proof) in [
        ("report --state run.db --out .", format!("with {RESULTS} of")),
        ("audit --units units.csv --sample 0", format!("it counts {RESULTS} of")),
        ("audit --state run.db --against units.csv", format!("not compared: {RESULTS};")),
    ] {
        let (start, process) = (Instant::now(), folder.spawn(command));
        let memory = peak_mebibytes_until_exit(&process);
        let (seconds, finished) = (start.elapsed().as_secs_f64(), process.finish());
        assert!(finished.stdout.contains(&proof) || finished.stderr.contains(&proof), "{finished:#?}");
        println!("  {command}: {seconds:.0} s, {memory:.0} MiB");
    }
    println!("  units.csv has {} MiB", folder.path("units.csv").metadata().unwrap().len() >> 20);
}
