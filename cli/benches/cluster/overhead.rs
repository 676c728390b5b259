//! What starting, the network and interruptions add to a count.

use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::meter::{children_cpu_seconds, median, peak_mebibytes};
use crate::support::Folder;

const PLAN: &str = "18 --method prefix --state run.db";
const TOTAL: u128 = 666_090_624;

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
        let (coordinator, _) = folder.coordinator(&format!("32 --method {method}"));
        let seconds = start.elapsed().as_secs_f64();
        println!(
            "  coordinator 32, {method}: listens after {seconds:.2} s, in {:.0} MiB",
            peak_mebibytes(&coordinator)
        );
    }
}

pub fn overhead() {
    let pair = |_| {
        let alone = children_cpu_seconds(|| {
            assert_eq!(Folder::new().run(&format!("count {PLAN} --threads 2")).count(), TOTAL);
        });
        let cluster = children_cpu_seconds(|| {
            let folder = Folder::new();
            let (coordinator, address) = folder.coordinator(PLAN);
            let workers = [(); 2].map(|()| folder.spawn(&format!("worker {address} --threads 1")));
            assert_eq!(coordinator.finish().count(), TOTAL);
            assert!(workers.into_iter().all(|worker| worker.finish().success().is_empty()));
        });
        println!("  count: {alone:.2} CPU s; a coordinator and two workers: {cluster:.2} CPU s");
        cluster / alone
    };
    println!("  median ratio: {:.3}", median((0..3).map(pair).collect()));
}

pub fn interrupted() {
    let count = format!("count {PLAN} --threads 1 --json");
    let recorded = |folder: &Folder| folder.run(&count).json()["cpu_seconds"].as_f64().unwrap();
    let unbroken = recorded(&Folder::new());
    let (folder, stretch) = (Folder::new(), Duration::from_secs_f64(unbroken / 5.0));
    for signals in [&["KILL"][..], &["STOP", "CONT", "TERM"]] {
        let run = folder.spawn(&count);
        for &signal in signals {
            sleep(if signal == "CONT" { 5 * stretch } else { stretch });
            run.signal(signal);
        }
        assert_eq!(run.finish().stdout, "", "the count ended before it was interrupted");
    }
    let broken = recorded(&folder);
    println!("  recorded: {unbroken:.2} CPU s unbroken; {broken:.2} after a kill, a freeze and a SIGTERM");
}
