//! `nqueens status`, on live coordinators and on ledgers.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::Stdio;
use std::time::Duration;

use nqueens_common::{BoardSize, KernelName, Layout, Method, Plan, Report, UnitId, WorkerId};
use nqueens_coordinator::Record;
use nqueens_coordinator::ledger::Ledger;
use serde_json::{Value, json};

use crate::ledgers;
use crate::support::{Folder, Process, eventually};

/// Units of a moment each, and far more of them than any test waits for.
const ENDLESS: &str = "20 --method prefix --prefix-rows 8";

/// The complete lines that `--watch --json` has printed so far.
fn looks(stdout: &str) -> Vec<Value> {
    stdout.split_inclusive('\n').filter_map(|line| serde_json::from_str(line.strip_suffix('\n')?).ok()).collect()
}

#[track_caller]
fn assert_has(text: &str, facts: &[&str]) {
    for fact in facts {
        assert!(text.contains(fact), "no {fact:?} in\n{text}");
    }
}

fn watching(folder: &Folder, arguments: &str) -> Process {
    let watcher = folder.spawn(&format!("status {arguments} --watch"));
    eventually("the first look", || watcher.stdout().contains('\n').then_some(()));
    watcher
}

#[test]
fn a_coordinator_and_its_ledger_in_use_tell_of_a_run() {
    let folder = Folder::new();
    let (_coordinator, address) = folder.coordinator(&format!("{ENDLESS} --state run.db"));
    assert_has(folder.run(&format!("status {address}")).success(), &["N = 20", "0.0%", "for a worker"]);

    let _worker = folder.spawn(&format!("worker {address} --name a\u{1b}[31m --threads 1"));
    let live = eventually("a projection", || {
        let status = folder.run(&format!("status {address} --json")).json();
        (status["projection"].is_object() && status["seconds_left"].is_number()).then_some(status)
    });
    let worker = &live["workers"][0];
    assert_eq!((&live["count"], &worker["threads"], &worker["state"]), (&Value::Null, &json!(1), &json!("working")));
    assert!(worker["units_per_second"].as_f64().unwrap() > 0.0 && live["cpu_seconds"].as_f64().unwrap() > 0.0);
    let [low, high] = ["low", "high"].map(|end| live["seconds_left_range"][end].as_f64().unwrap());
    assert!((low..high).contains(&live["seconds_left"].as_f64().unwrap()), "{live}");
    let facts = ["Time left   about", " spent", " left (", "Projection  about", "1 working", r"a\u{1b}[31m"];
    eventually("every fact", || {
        let text = folder.run(&format!("status {address}")).stdout;
        facts.iter().all(|fact| text.contains(fact)).then_some(())
    });

    let stored = eventually("a forecast from the ledger", || {
        Some(folder.run("status --state run.db --json").json()).filter(|it| it["cpu_seconds_left"].is_number())
    });
    assert!(stored["progress"].as_f64() >= live["progress"].as_f64());
    assert_eq!((&stored["seconds_left"], &stored["workers"][0]["kernel"]), (&Value::Null, &worker["kernel"]));
    let watcher = watching(&folder, "--state run.db --json");
    eventually("time left, from a growing ledger", || looks(&watcher.stdout()).last()?["seconds_left"].as_f64());
}

#[test]
fn watching_ends_with_the_count() {
    let folder = Folder::new();
    let (coordinator, address) = folder.coordinator("13 --state run.db");
    let [json, text, ledger] =
        [&format!("{address} --json"), &address, "--state run.db"].map(|source| watching(&folder, source));
    let _worker = folder.spawn(&format!("worker {address} --threads 1"));
    let looks = looks(json.finish().success());
    assert!(looks.is_sorted_by_key(|look| look["progress"].as_f64()));
    assert_eq!((&looks[0]["progress"], &looks.last().unwrap()["count"]), (&json!(0.0), &json!("73712")));
    for watcher in [text, ledger] {
        assert_has(watcher.finish().success(), &[" 0.0%", "100.0%", "Count       73712\n"]);
    }
    assert_eq!(coordinator.finish().count(), 73712);
}

#[test]
#[cfg(unix)]
fn watching_outlasts_a_restart_and_says_when_the_coordinator_is_gone() {
    let folder = Folder::new();
    let start = || folder.coordinator("12 --state run.db --address-file address").0;
    let coordinator = start();
    let mut patient = watching(&folder, "@address --patience 1h");
    let hasty = watching(&folder, "@address --patience 0s");
    coordinator.kill();
    let hasty = hasty.finish();
    assert!(
        hasty.status == Some(1) && hasty.stderr.contains("error: the coordinator at @address is gone"),
        "{hasty:?}"
    );
    patient.logged_after("is gone");
    let _coordinator = start();
    patient.logged_after("the coordinator is back");
    patient.signal("TERM");
    assert_eq!(patient.finish().status, Some(143));
}

#[test]
fn a_part_is_labelled_and_its_ledger_is_left_alone() {
    let folder = Folder::new();
    let count = folder.run("count 13 --shard 1/2 --state part.db").count();
    let before = folder.snapshot();
    let part = format!("Count       {count} for this part, not for all of N = 13");
    assert_has(folder.run("status --state part.db").success(), &["A part of N = 13", &part]);
    let status = folder.run("status --state part.db --json --watch").json();
    assert_eq!((&status["part"], &status["count"]), (&json!(true), &json!(count.to_string())));
    assert_eq!(folder.snapshot(), before);
}

#[test]
fn shards_are_shown_as_one_run_and_no_result_counts_twice() {
    let folder = Folder::new();
    let count = |shard: &str, name: &str| folder.run(&format!("count 15 --shard {shard} --state {name}")).count();
    count("0/8", "0.db");
    count("2/8", "2.db");
    let one = |name| folder.run(&format!("status --state {name} --json")).json();
    let (first, second) = (one("0.db"), one("2.db"));
    std::fs::copy(folder.path("0.db"), folder.path("copy.db")).unwrap();
    assert_eq!(one("0.db copy.db 0.db"), first);

    let both = one("0.db 2.db --state copy.db");
    assert_eq!((&both["part"], &both["plan"]), (&json!(false), &json!("15 --method colour")));
    for key in ["/units/done", "/cpu_seconds"] {
        let [first, second, both] = [&first, &second, &both].map(|it| it.pointer(key).unwrap().as_f64().unwrap());
        assert!((first + second - both).abs() < 1e-9, "{key}: {first} + {second} is not {both}");
    }
    assert_eq!(both["shards_not_begun"], json!(["1/8", "3/8", "4/8", "5/8", "6/8", "7/8"]));
    let stuck = folder.run("status --state 0.db 2.db --watch");
    assert!(stuck.status == Some(1) && stuck.stderr.contains("is for shards 1/8, 3/8 to 7/8"), "{stuck:?}");
    assert_has(&stuck.stdout, &["Not begun   shards 1/8, 3/8 to 7/8\n"]);

    // These two do not exist yet, and the first overlaps both of the others.
    let watcher = watching(&folder, "--state 0.db 2.db low.db high.db --json");
    count("0/2", "low.db");
    count("1/2", "high.db");
    let watched = watcher.finish();
    let last = looks(watched.success()).pop().unwrap();
    assert_eq!((&last["count"], &last["shards_not_begun"]), (&json!("2279184"), &json!([])));
    assert_has(&watched.stderr, &["low.db"]);
}

#[test]
fn ledgers_of_different_plans_are_shown_one_after_another() {
    let folder = Folder::new();
    for n in [10, 8] {
        folder.run(&format!("count {n} --state {n}.db")).success();
    }
    let counts: Vec<_> = looks(folder.run("status --state 10.db 8.db --json").success());
    assert_eq!(counts.iter().map(|look| &look["count"]).collect::<Vec<_>>(), ["92", "724"]);
    assert_has(folder.run("status --state 10.db 8.db --watch").success(), &["Count       92\n", "\n\nN = 10"]);
}

#[test]
fn disputed_ledgers_are_judged_as_their_merge_is_in_any_order() {
    let folder = Folder::new();
    let (plan, counts) = ledgers::truth(12, Method::Colour);
    let (unit, right) = counts[0];
    // Read one after another, two of a kind would outvote the first of the others.
    let wrong = ["c", "d"].map(|name| ledgers::record(name, unit, right + 8));
    ledgers::write(&folder, "1.db", &plan, &[ledgers::by("a", &counts), ledgers::by("b", &counts[..1])].concat());
    ledgers::write(&folder, "2.db", &plan, &wrong);
    folder.run("merge --state merged.db 1.db 2.db").assert_failed(1, "disagree");

    let [merged, forth, back] = ["merged.db", "1.db 2.db", "2.db 1.db"]
        .map(|files| folder.run(&format!("status --json --state {files}")).json());
    assert!(merged["count"].is_null() && merged["units"]["disputed"] == 1, "{merged}");
    assert_eq!([&forth, &back], [&merged; 2]);
}

#[test]
fn it_shows_what_is_verified_and_takes_no_recount_for_a_worker_s_own_kernel() {
    let folder = Folder::new();
    let (plan, counts) = ledgers::truth(13, Method::Colour);
    let by = |name, kernel, range: std::ops::Range<usize>| {
        ledgers::by(name, &counts[range]).into_iter().map(|record| ledgers::on(kernel, record)).collect::<Vec<_>>()
    };
    let records = [
        by("a", KernelName::Avx2, 0..6),
        by("b", KernelName::Portable, 0..2),
        by("b", KernelName::Avx2, 6..counts.len()),
        by("c", KernelName::Portable, 1..3),
        // The same kernel again verifies nothing.
        by("b", KernelName::Avx2, 3..5),
    ];
    ledgers::write(&folder, "run.db", &plan, &records.concat());
    let status = folder.run("status --state run.db --json").json();
    assert_eq!([0, 1, 2].map(|index| &status["workers"][index]["kernel"]), ["avx2", "avx2", "unknown"]);
    assert_eq!(status["verified_units"], 3);
    assert_has(folder.run("status --state run.db").success(), &[&format!("Verified    3 of {} units", counts.len())]);
}

#[test]
fn a_ledger_gives_no_forecast_from_a_few_results_or_from_the_quickest_of_many() {
    let folder = Folder::new();
    let (plan, records) = ledgers::made_up(None);
    let overtakers: Vec<_> = records.iter().step_by(4).take(100).cloned().collect();
    for (name, records, is_believed) in
        [("few", &records[..10], false), ("quickest", &overtakers[..], false), ("fair", &records[..100], true)]
    {
        ledgers::write(&folder, name, &plan, records);
        let status = folder.run(&format!("status --state {name} --json")).json();
        let shown = ["cpu_seconds_left", "cpu_seconds_left_range", "projection"].map(|key| !status[key].is_null());
        assert_eq!(shown, [is_believed; 3], "{name}: {status}");
    }
}

#[test]
fn a_dispute_is_shown_and_a_wrong_total_is_never_a_count() {
    let folder = Folder::new();
    let layout = Layout::new(Plan::whole(BoardSize::new(13).unwrap(), Method::Colour));
    let record = |worker: u64, unit: UnitId, count| Record {
        report: Report::new(unit, count, KernelName::Portable, Duration::from_secs(1)),
        worker: WorkerId(worker),
        name: format!("w{worker}").parse().unwrap(),
        version: "1".into(),
        attempt: 0,
    };
    let mut ledger = Ledger::open(&folder.path("run.db"), &layout).unwrap();
    ledger.append(&layout.units().map(|unit| record(1, unit, 8)).collect::<Vec<_>>()).unwrap();
    let wrong = folder.run("status --state run.db --watch");
    assert!(wrong.status == Some(1) && wrong.stderr.contains("73712") && !wrong.stdout.contains("Count"), "{wrong:?}");

    let unit = layout.units().next().unwrap();
    ledger.append(&[record(2, unit, 16)]).unwrap();
    let claims = format!("unit {unit}: w1 says 8, w2 says 16");
    assert_has(folder.run("status --state run.db").success(), &["for a third worker", "1 open", &claims]);
}

#[test]
fn the_token_is_needed_and_a_typed_address_overrides_an_inherited_ledger() {
    let folder = Folder::new();
    folder.write("token", "secret");
    let (_coordinator, address) = folder.coordinator("12 --no-state --token-file token");
    folder.run(&format!("status {address} --watch")).assert_refused(1, "give --token-file");
    let mut command = folder.command(&format!("status {address} --token-file token --json"));
    assert_eq!(Process::spawn(command.env("NQUEENS_STATE", "none.db")).finish().json()["n"], 12);
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let folder = Folder::new();
    let (_coordinator, address) = folder.coordinator("12 --no-state");
    let mut command = folder.command(&format!("status {address} --watch --json"));
    let mut watcher = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(watcher.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    let ended = watcher.wait_with_output().unwrap();
    assert!(ended.status.success() && ended.stderr.is_empty(), "{ended:?}");
}

#[test]
fn bad_input_is_refused() {
    let folder = Folder::new();
    folder.write("notes.txt", "not a ledger\n".repeat(100));
    let before = folder.snapshot();
    // It hangs up on every caller.
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = server.local_addr().unwrap();
    std::thread::spawn(move || server.incoming().for_each(drop));
    for (arguments, status, cause) in [
        ("", 2, "--state FILE"),
        (&format!("{address} --state run.db"), 2, "contradict"),
        ("notes.txt", 2, "--state FILE"),
        ("./notes.txt", 2, "--state FILE"),
        ("--state run.db", 1, "does not exist"),
        ("--state run.db other.db", 1, "does not exist"),
        ("--state run.db notes.txt", 1, "not an nqueens ledger"),
        ("--state notes.txt --watch", 1, "not an nqueens ledger"),
        (&format!("{address} --watch"), 1, "no status from the coordinator at 127.0.0.1:"),
    ] {
        folder.run(&format!("status {arguments}")).assert_refused(status, cause);
    }
    assert_eq!(folder.snapshot(), before);
    assert_has(folder.run("status --help").success(), &["Examples:\n  nqueens status"]);
}
