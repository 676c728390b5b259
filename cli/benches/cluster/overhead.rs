//! What starting, the network and interruptions add to a count.

use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::meter::{children_cpu_seconds, median, peak_mebibytes};
use crate::support::{Finished, Folder};

const PLAN: &str = "18 --method prefix --state run.db --json";
const TOTAL: &str = "666090624";

pub fn start() {
    let folder = Folder::new();
    let milliseconds = |_| {
        let start = Instant::now();
        assert_eq!(folder.command("count 8").output().unwrap().stdout, b"92\n");
        start.elapsed().as_secs_f64() * 1000.0
    };
    println!("  count 8: {:.1} ms, the median of 101", median((0..101).map(milliseconds).collect()));
    for method in ["colour", "prefix"] {
        let start = Instant::now();
        let coordinator = folder.coordinator(&format!("32 --method {method}"));
        let seconds = start.elapsed().as_secs_f64();
        println!(
            "  coordinator 32, {method}: listens after {seconds:.2} s, in {:.0} MiB",
            peak_mebibytes(&coordinator)
        );
    }
}

/// The CPU time of all the processes of `run`, and the part of it that the ledger records for the kernels.
fn cpu_seconds(run: impl FnOnce(&Folder) -> Finished) -> (f64, f64) {
    let mut answer = None;
    let all = children_cpu_seconds(|| answer = Some(run(&Folder::new()).json()));
    let answer = answer.unwrap();
    assert_eq!(answer["count"], TOTAL);
    (all, answer["cpu_seconds"].as_f64().unwrap())
}

pub fn overhead() {
    let pair = |_| {
        let (alone, alone_kernels) = cpu_seconds(|folder| folder.run(&format!("count {PLAN} --threads 2")));
        let (cluster, cluster_kernels) = cpu_seconds(|folder| {
            let coordinator = folder.coordinator(PLAN);
            let workers = [(); 2].map(|()| coordinator.worker("--threads 1"));
            assert!(workers.into_iter().all(|worker| worker.finish().success().is_empty()));
            coordinator.finish()
        });
        println!(
            "  count: {alone:.2} CPU s, {alone_kernels:.2} in kernels; \
             a coordinator and two workers: {cluster:.2} CPU s, {cluster_kernels:.2} in kernels"
        );
        // Both count the same units, so dividing by the kernels' time takes the machine's changes of speed out.
        (cluster / cluster_kernels) / (alone / alone_kernels)
    };
    println!("  median ratio, at equal kernel speed: {:.3}", median((0..3).map(pair).collect()));
}

/// The two runs go side by side, so that the machine's changes of speed hit both.
pub fn interrupted() {
    const STRETCH: Duration = Duration::from_secs(1);
    let count = format!("count {PLAN} --threads 1");
    let recorded = |run: Finished| run.json()["cpu_seconds"].as_f64().unwrap();
    let (calm, folder) = (Folder::new(), Folder::new());
    let unbroken = calm.spawn(&count);
    for signals in [&["KILL"][..], &["STOP", "CONT", "TERM"]] {
        let run = folder.spawn(&count);
        for &signal in signals {
            sleep(if signal == "CONT" { 10 * STRETCH } else { STRETCH });
            #[cfg(unix)]
            run.signal(signal);
        }
        assert_eq!(run.finish().stdout, "", "the count ended before it was interrupted");
    }
    let (broken, unbroken) = (recorded(folder.run(&count)), recorded(unbroken.finish()));
    println!("  recorded: {unbroken:.2} CPU s unbroken; {broken:.2} after a kill, a freeze and a SIGTERM");
}
