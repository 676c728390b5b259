//! `nqueens status`, on live coordinators and on ledgers.

use std::net::TcpListener;

use nqueens_common::KernelName::Avx2;
use serde_json::{Value, json};

use crate::ledgers::{Forge, by, on, wrong};
use crate::support::{Folder, Process, assert_has, coordinate, eventually, wait_for};

/// Units of a moment each, and far more of them than any test waits for.
const ENDLESS: &str = "20 --method prefix --prefix-rows 8";

fn watching(folder: &Folder, arguments: &str) -> Process {
    let watcher = folder.spawn(&format!("status {arguments} --watch"));
    watcher.await_printed("\n");
    watcher
}

#[test]
fn a_coordinator_and_its_ledger_in_use_tell_of_a_run() {
    let (folder, coordinator) = coordinate(&format!("{ENDLESS} --state run.db"));
    assert_has(folder.run("status @address").success(), &["N = 20", "0.0%", "for a worker"]);

    let _worker = coordinator.worker("--name a\u{1b}[31m --threads 1");
    let live = eventually("a projection", || {
        let status = folder.run("status @address --json").json();
        (status["projection"].is_object() && status["seconds_left"].is_number()).then_some(status)
    });
    let worker = &live["workers"][0];
    assert_eq!((&live["count"], &worker["threads"], &worker["state"]), (&Value::Null, &json!(1), &json!("working")));
    assert!(worker["units_per_second"].as_f64().unwrap() > 0.0 && live["cpu_seconds"].as_f64().unwrap() > 0.0);
    let [low, high] = ["low", "high"].map(|end| live["seconds_left_range"][end].as_f64().unwrap());
    assert!((low..high).contains(&live["seconds_left"].as_f64().unwrap()), "{live}");
    let facts = ["Time left   about", " spent", " left (", "Projection  about", "1 working", r"a\u{1b}[31m"];
    wait_for("every fact", || {
        let text = folder.run("status @address").stdout;
        facts.iter().all(|fact| text.contains(fact))
    });

    let stored = eventually("a forecast from the ledger", || {
        Some(folder.status("run.db")).filter(|it| it["cpu_seconds_left"].is_number())
    });
    assert!(stored["progress"].as_f64() >= live["progress"].as_f64());
    assert_eq!((&stored["seconds_left"], &stored["workers"][0]["kernel"]), (&Value::Null, &worker["kernel"]));
    let watcher = watching(&folder, "--state run.db --json");
    let last_look = || serde_json::from_str::<Value>(watcher.stdout().lines().last()?).ok();
    eventually("time left, from a growing ledger", || last_look()?["seconds_left"].as_f64());
}

#[test]
fn watching_ends_with_the_count() {
    let (folder, coordinator) = coordinate("13 --state run.db");
    let [json, text, ledger] =
        ["@address --json", "@address", "--state run.db"].map(|source| watching(&folder, source));
    let _worker = coordinator.worker("--threads 1");
    let looks = json.finish().json_lines();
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
    let start = || folder.coordinator("12 --state run.db");
    let coordinator = start();
    let patient = watching(&folder, "@address --patience 1h");
    let hasty = watching(&folder, "@address --patience 0s");
    coordinator.kill();
    hasty.finish().exited(1).logged("error: the coordinator at @address is gone");
    patient.logged_after("is gone");
    let _coordinator = start();
    patient.logged_after("the coordinator is back");
    patient.signal("TERM").finish().exited(143);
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
    let (first, second) = (folder.status("0.db"), folder.status("2.db"));
    std::fs::copy(folder.path("0.db"), folder.path("copy.db")).unwrap();
    assert_eq!(folder.status("0.db copy.db 0.db"), first);

    let both = folder.status("0.db 2.db --state copy.db");
    assert_eq!((&both["part"], &both["plan"]), (&json!(false), &json!("15 --method colour")));
    for key in ["/units/done", "/cpu_seconds"] {
        let [first, second, both] = [&first, &second, &both].map(|it| it.pointer(key).unwrap().as_f64().unwrap());
        assert!((first + second - both).abs() < 1e-9, "{key}: {first} + {second} is not {both}");
    }
    assert_eq!(both["shards_not_begun"], json!(["1/8", "3/8", "4/8", "5/8", "6/8", "7/8"]));
    let stuck = folder.run("status --state 0.db 2.db --watch");
    stuck.exited(1).logged("is for shards 1/8, 3/8 to 7/8").printed("Not begun   shards 1/8, 3/8 to 7/8\n");

    // These two do not exist yet, and the first overlaps both of the others.
    let watcher = watching(&folder, "--state 0.db 2.db low.db high.db --json");
    count("0/2", "low.db");
    count("1/2", "high.db");
    let last = watcher.finish().logged("low.db").json_lines().pop().unwrap();
    assert_eq!((&last["count"], &last["shards_not_begun"]), (&json!("2279184"), &json!([])));
}

#[test]
fn ledgers_of_different_plans_are_shown_one_after_another() {
    let folder = Folder::new();
    folder.count("10,8").success();
    let counts = folder.run("status --state run-10.db run-8.db --json").json_lines();
    assert_eq!(counts.iter().map(|look| &look["count"]).collect::<Vec<_>>(), ["92", "724"]);
    assert_has(folder.run("status --state run-10.db run-8.db --watch").success(), &["Count       92\n", "\n\nN = 10"]);
}

#[test]
fn disputed_ledgers_are_judged_as_their_merge_is_in_any_order() {
    let (folder, counts) = Forge::truth("12");
    // Read one after another, two of a kind would outvote the first of the others.
    folder.store("1.db", &[by("a", &counts), by("b", &counts[..1])]);
    folder.store("2.db", &["c", "d"].map(|name| by(name, &wrong(&counts[..1]))));
    folder.run("merge --state merged.db 1.db 2.db").assert_failed(1, "disagree");

    let [merged, forth, back] = ["merged.db", "1.db 2.db", "2.db 1.db"].map(|files| folder.status(files));
    assert!(merged["count"].is_null() && merged["units"]["disputed"] == 1, "{merged}");
    assert_eq!([&forth, &back], [&merged; 2]);
}

#[test]
fn it_shows_what_is_verified_and_takes_no_recount_for_a_worker_s_own_kernel() {
    let (folder, counts) = Forge::truth("13");
    folder.store("run.db", &[on(Avx2, "a", &counts[..6]), by("b", &counts[..2]), on(Avx2, "b", &counts[6..])]);
    // The same kernel again verifies nothing.
    folder.store("run.db", &[by("c", &counts[1..3]), on(Avx2, "b", &counts[3..5])]);
    let status = folder.status("run.db");
    assert_eq!([0, 1, 2].map(|index| &status["workers"][index]["kernel"]), ["avx2", "avx2", "unknown"]);
    assert_eq!(status["verified_units"], 3);
    assert_has(
        folder.run("status --state run.db").success(),
        &[&format!("Verified    3 of {} units done", status["units"]["done"])],
    );
}

#[test]
fn a_ledger_gives_no_forecast_from_a_few_results_or_from_the_quickest_of_many() {
    let (folder, counts) = Forge::made_up(None);
    let overtakers: Vec<_> = counts.iter().step_by(4).take(100).copied().collect();
    for (name, counts, is_believed) in
        [("few", &counts[..10], false), ("quickest", &overtakers[..], false), ("fair", &counts[..100], true)]
    {
        folder.store(name, &[by("w", counts)]);
        let status = folder.status(name);
        let shown = ["cpu_seconds_left", "cpu_seconds_left_range", "projection"].map(|key| !status[key].is_null());
        assert_eq!(shown, [is_believed; 3], "{name}: {status}");
    }
}

#[test]
fn a_dispute_is_shown_and_a_wrong_total_is_never_a_count() {
    let (folder, counts) = Forge::truth("13");
    let (mut ledger, (unit, right)) = (folder.own("run.db"), counts[0]);
    ledger.append(&by("w1", &wrong(&counts))).unwrap();
    assert!(!folder.run("status --state run.db --watch").exited(1).logged("73712").stdout.contains("Count"));

    ledger.append(&by("w2", &counts[..1])).unwrap();
    let claims = format!("unit {unit}: w1 says {}, w2 says {right}", right + 8);
    assert_has(folder.run("status --state run.db").success(), &["for a third worker", "1 open", &claims]);
}

#[test]
fn the_token_is_needed_and_a_typed_address_overrides_an_inherited_ledger() {
    let folder = Folder::with_file("token", "secret");
    let _coordinator = folder.coordinator("12 --no-state --token-file token");
    folder.run("status @address --watch").assert_refused(1, "give --token-file");
    assert_eq!(folder.run("NQUEENS_STATE=none.db status @address --token-file token --json").json()["n"], 12);
}

#[test]
fn bad_input_is_refused() {
    let folder = Folder::with_file("notes.txt", "not a ledger\n".repeat(100));
    // It hangs up on every caller.
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = server.local_addr().unwrap();
    std::thread::spawn(move || server.incoming().for_each(drop));
    let cases = [
        ("", 2, "--state FILE"),
        (&format!("{address} --state run.db"), 2, "contradict"),
        ("notes.txt", 2, "--state FILE"),
        ("./notes.txt", 2, "--state FILE"),
        ("--state run.db", 1, "does not exist"),
        ("--state run.db other.db", 1, "does not exist"),
        ("--state run.db notes.txt", 1, "not an nqueens ledger"),
        ("--state notes.txt --watch", 1, "not an nqueens ledger"),
        (&format!("{address} --watch"), 1, "no status from the coordinator at 127.0.0.1:"),
    ];
    folder.assert_refuses("status", &cases);
}
