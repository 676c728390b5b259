//! `nqueens report`, and the dates, CPU models and commits that a ledger keeps for it.

use std::fs;
use std::time::{Duration, SystemTime};

use nqueens_common::{KernelName, Method};
use nqueens_worker::Resources;
use serde_json::{Value, json};

use crate::ledgers::{self, by, record};
use crate::support::{Folder, Process};

const RELEASED: &[u8] = include_bytes!("released/format-1-colour.sqlite");

fn read(folder: &Folder, name: &str) -> String {
    fs::read_to_string(folder.path("out").join(name)).unwrap()
}

fn facts(folder: &Folder) -> Value {
    serde_json::from_str(&read(folder, "report.json")).unwrap()
}

/// The page and the facts of a new report, which passes.
fn report(folder: &Folder, ledger: &str) -> (String, Value) {
    let _ = fs::remove_dir_all(folder.path("out"));
    assert_eq!(folder.run(&format!("report --state {ledger} --out out")).success(), "");
    (read(folder, "README.md"), facts(folder))
}

fn files(folder: &Folder) -> Vec<String> {
    let names = fs::read_dir(folder.path("out")).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<_> = names.collect();
    names.sort();
    names
}

fn contents(folder: &Folder) -> Vec<(String, String)> {
    files(folder).into_iter().map(|name| (read(folder, &name), name)).collect()
}

/// Asserts that a report of `ledger` is refused, and leaves the folder as it was.
#[track_caller]
fn assert_kept(folder: &Folder, ledger: &str, cause: &str) {
    let before = contents(folder);
    folder.run(&format!("report --state {ledger} --out out")).assert_failed(1, cause);
    assert!(contents(folder) == before);
}

fn names(list: &Value) -> Vec<Option<&str>> {
    list.as_array().unwrap().iter().map(|entry| entry["name"].as_str()).collect()
}

fn date(text: &Value) -> SystemTime {
    humantime::parse_rfc3339(text.as_str().unwrap()).unwrap()
}

#[test]
fn a_verified_run_is_reported_with_its_checks_dates_cpu_and_commit() {
    let (folder, began) = (Folder::new(), SystemTime::now() - Duration::from_secs(1));
    let count = folder.run("count 14 --verify 100 --state run.db");
    assert!(count.stderr.contains("checks passed: the total equals the published Q(14)"), "{count:#?}");
    assert!(count.stderr.contains("(100.0%)"), "{count:#?}");
    let before = fs::read(folder.path("run.db")).unwrap();
    let (page, facts) = report(&folder, "run.db");
    assert!(fs::read(folder.path("run.db")).unwrap() == before);

    assert_eq!(files(&folder), ["README.md", "SHA256SUMS", "report.json", "units.csv"]);
    assert!(page.starts_with("# Q(14) = 365596\n") && page.contains("(100.0%)") && page.lines().count() < 60, "{page}");
    assert_eq!([&facts["state"], &facts["total"], &facts["checks"][0]["name"]], ["finished", "365596", "published"]);
    assert!(facts["checks"].as_array().unwrap().iter().all(|check| check["outcome"] == "passed"));
    assert_eq!(facts["units"]["confirmed"], facts["units"]["total"]);
    assert!([began, date(&facts["first_result"]), date(&facts["last_result"]), SystemTime::now()].is_sorted());
    assert_eq!(names(&facts["cpu_models"]), [Resources::cpu_model().filter(|model| !model.is_empty())]);
    assert_eq!(facts["programs"][0]["commit"], json!(option_env!("NQUEENS_COMMIT")));
}

#[test]
#[cfg(target_os = "linux")]
fn the_commands_on_the_page_pass_as_they_stand() {
    let folder = Folder::new();
    folder.run("count 16 --chunk 243 --state run.db").success();
    let (page, _) = report(&folder, "run.db");
    assert!(page.starts_with("# A part of N = 16, not its total: "), "{page}");
    assert_eq!(read(&folder, "chunks.csv"), folder.run("export --state run.db --by chunk").success());
    let script = format!(
        "cd out; nqueens() {{ {} \"$@\"; }}{}",
        crate::support::NQUEENS,
        page.split("```").nth(1).unwrap().trim_start_matches("sh")
    );
    let checked = Process::spawn(folder.program("sh").args(["-ec", &script])).finish();
    assert_eq!(checked.success().matches(": OK\n").count(), 4);
    assert_eq!(checked.stdout.matches("equal: 1; different: 0").count(), 3, "{checked:#?}");
}

#[test]
fn an_unfinished_run_and_a_wrong_total_say_so_first() {
    let (plan, mut counts) = ledgers::truth(12, Method::Colour);
    let folder = Folder::new();
    ledgers::write(&folder, "run.db", &plan, &by("w", &counts[1..]));
    let (page, unfinished) = report(&folder, "run.db");
    assert!(page.starts_with("# Unfinished: N = 12, with ") && unfinished["total"].is_null(), "{page}");

    counts[0].1 += 8;
    ledgers::write(&folder, "run.db", &plan, &by("w", &counts[..1]));
    folder.run("report --state run.db --out out").assert_refused(1, "differs from the published Q(12), which is 14200");
    assert!(read(&folder, "README.md").starts_with("# Failed: the results for N = 12 add up to 14208"));
    assert_eq!([&facts(&folder)["state"], &facts(&folder)["checks"][0]["outcome"]], ["failed"; 2]);
}

#[test]
fn disputes_are_told_and_the_names_in_them_stay_text() {
    let (plan, counts) = ledgers::truth(12, Method::Colour);
    let ((unit, right), name) = (counts[0], "=1+1 `` <b>|[x](y)");
    let folder = Folder::new();
    ledgers::write(&folder, "run.db", &plan, &[by("w", &counts[..1]), by(name, &counts[1..])].concat());
    ledgers::write(&folder, "run.db", &plan, &[record("`liar`", unit, right + 8)]);
    folder.run("report --state run.db --out out").assert_refused(1, "the results of 1 unit disagree");
    assert!(read(&folder, "README.md").contains(&format!("{right} by `w` against {} by `` `liar` ``", right + 8)));
    assert!(read(&folder, "README.md").starts_with("# Failed: the results for N = 12 are unfinished"));
    assert!(read(&folder, "units.csv").contains(&format!(",'{name},")));

    ledgers::write(&folder, "run.db", &plan, &[ledgers::on(KernelName::Avx2, record("third", unit, right))]);
    let (page, facts) = report(&folder, "run.db");
    assert!(page.contains("0 open, 1 decided\n  - worker `` `liar` `` lost in unit"), "{page}");
    assert_eq!(facts["disputes"]["losers"], json!([{"worker": "`liar`", "kernel": null, "unit": unit.0}]));
}

#[test]
fn only_an_earlier_report_of_the_same_plan_is_replaced() {
    let folder = Folder::new();
    folder.run("count 8 --state 8.db").success();
    folder.run("count 9 --state 9.db").success();
    folder.write("README.md", "mine");
    let before = folder.snapshot();
    folder.run("report --state 8.db --out .").assert_refused(1, "README.md is in the way");
    folder.run("report --state absent.db --out out").assert_refused(1, "does not exist");
    folder.run("report --state 8.db --out 9.db").assert_refused(1, "cannot write the report to 9.db");
    assert!(folder.snapshot() == before);

    let (page, _) = report(&folder, "8.db");
    folder.run("report --state 9.db --out out").assert_refused(1, "in the way");
    folder.run("report --state 8.db --out out").success();
    assert_eq!((read(&folder, "README.md"), files(&folder).len()), (page, 4));
}

#[test]
fn a_damaged_row_makes_the_headline_failed_even_beside_the_right_total() {
    let folder = Folder::new();
    folder.run("count 12 --state run.db").success();
    ledgers::edit(&folder, "run.db", "UPDATE results SET count = '7' WHERE id = 2");
    folder.run("count 12 --state run.db").success();
    folder.run("report --state run.db --out out").assert_failed(1, "damaged rows");
    assert!(read(&folder, "README.md").starts_with("# Failed: the results for N = 12 add up to 14200"));
    assert_eq!(facts(&folder)["state"], "failed");

    folder.run("merge --state clean.db run.db").success();
    folder.run("report --state clean.db --out out").success();
    assert_eq!(facts(&folder)["headline"], "Q(12) = 14200");
}

#[test]
fn a_finished_report_is_replaced_only_by_a_finished_one() {
    let (plan, mut counts) = ledgers::truth(12, Method::Colour);
    let folder = Folder::new();
    ledgers::write(&folder, "begun.db", &plan, &by("w", &counts[1..]));
    ledgers::write(&folder, "done.db", &plan, &by("w", &counts));
    counts[0].1 += 8;
    ledgers::write(&folder, "wrong.db", &plan, &by("w", &counts));
    for ledger in ["begun.db", "begun.db", "done.db", "done.db"] {
        folder.run(&format!("report --state {ledger} --out out")).success();
    }
    assert_kept(&folder, "begun.db", "holds a finished report, but the new one would say \"Unfinished");
    assert_kept(&folder, "wrong.db", "holds a finished report, but the new one would say \"Failed");
}

#[test]
fn no_edited_or_added_file_is_replaced() {
    let folder = Folder::new();
    folder.run("count 12 --state run.db").success();
    for name in ["README.md", "units.csv", "chunks.csv", "SHA256SUMS"] {
        report(&folder, "run.db");
        let text = fs::read_to_string(folder.path("out").join(name)).unwrap_or_default();
        folder.write(&format!("out/{name}"), text + "a note\n");
        assert_kept(&folder, "run.db", &format!("{name} has been edited or added"));
    }
    report(&folder, "run.db");
    folder.write("out/report.json", read(&folder, "report.json").replacen('{', "{\"note\": 1,", 1));
    fs::remove_file(folder.path("out/SHA256SUMS")).unwrap();
    assert_kept(&folder, "run.db", "report.json is in the way");
}

#[test]
#[cfg(target_os = "linux")]
fn a_note_is_kept_though_the_hashes_were_brought_up_to_date() {
    let folder = Folder::new();
    folder.run("count 12 --state run.db").success();
    report(&folder, "run.db");
    let script = "cd out; echo a note >>README.md; sha256sum README.md report.json units.csv >SHA256SUMS";
    Process::spawn(folder.program("sh").args(["-ec", script])).finish().success();
    assert_kept(&folder, "run.db", "README.md has been edited");
}

#[test]
fn a_report_with_no_seal_is_kept_as_it_may_have_been_edited() {
    let folder = Folder::new();
    folder.run("count 12 --state run.db").success();
    report(&folder, "run.db");
    let json = read(&folder, "report.json");
    folder.write("out/report.json", format!("{}\n}}\n", json.split_once(",\n  \"sha256\"").unwrap().0));
    assert_kept(&folder, "run.db", "of a release that could not show edits");
}

#[test]
fn a_report_that_was_killed_half_way_is_written_anew() {
    let folder = Folder::new();
    folder.run("count 12 --state run.db").success();
    report(&folder, "run.db");
    let whole = contents(&folder);
    for name in ["units.csv", "SHA256SUMS"] {
        fs::rename(folder.path("out").join(name), folder.path(&format!("out/{name}.nqueens-draft"))).unwrap();
    }
    folder.write("out/report.nqueens-lock", "");
    folder.run("report --state run.db --out out").success();
    assert!(contents(&folder) == whole);
}

#[test]
#[cfg(unix)]
fn a_second_report_stays_out_of_a_folder_that_is_being_written() {
    let folder = Folder::new();
    folder.run("count 12 --state run.db").success();
    fs::create_dir(folder.path("out")).unwrap();
    // Nobody reads this pipe, so the first report stands still at its second file.
    Process::spawn(folder.program("mkfifo").arg("out/README.md.nqueens-draft")).finish().success();
    let _first = folder.spawn("report --state run.db --out out");
    let draft = folder.path("out/units.csv.nqueens-draft");
    crate::support::eventually("the first draft", || draft.exists().then_some(()));
    folder.run("report --state run.db --out out").assert_refused(1, "another report is being written to out");
    assert!(draft.exists());
}

#[test]
fn what_release_0_1_0_did_not_record_is_unknown() {
    let folder = Folder::new();
    folder.write("run.db", RELEASED);
    let (page, facts) = report(&folder, "run.db");
    assert!(fs::read(folder.path("run.db")).unwrap() == RELEASED);
    assert!(
        page.contains("First result: unknown\n- Last result: unknown") && page.contains("commit unknown"),
        "{page}"
    );
    assert_eq!(names(&facts["cpu_models"]), [None]);

    folder.run("count 13 --state run.db").success();
    let (_, resumed) = report(&folder, "run.db");
    assert!(resumed["first_result"].is_null() && resumed["last_result"].is_string(), "{resumed}");
    assert!(names(&resumed["cpu_models"]).contains(&None) && resumed["total"] == "73712");
}

#[test]
fn rows_without_a_date_and_edited_facts_are_unknown() {
    let folder = Folder::new();
    folder.run("count 12 --state run.db").success();
    // As release 0.1.0 would add one.
    let columns = "unit, count, worker, worker_id, attempt, kernel, version, cpu_micros, checksum";
    ledgers::edit(&folder, "run.db", &format!("INSERT INTO results ({columns}) SELECT {columns} FROM results LIMIT 1"));
    let (_, facts) = report(&folder, "run.db");
    assert!(facts["first_result"].is_string() && facts["last_result"].is_null(), "{facts}");

    ledgers::edit(&folder, "run.db", "UPDATE dates SET first = first - 1");
    ledgers::edit(&folder, "run.db", "UPDATE cpus SET model = 'Z80'");
    let (_, facts) = report(&folder, "run.db");
    assert!(facts["first_result"].is_null() && names(&facts["cpu_models"]) == [None], "{facts}");
}

#[test]
fn a_merge_keeps_the_dates_and_cpus_of_its_inputs_and_of_remote_workers() {
    let folder = Folder::new();
    folder.run("count 13 --shard 0/2 --state 0.db").success();
    let early = report(&folder, "0.db").1;
    let is_later = |than: &Value| (SystemTime::now() > date(than) + Duration::from_secs(1)).then_some(());
    crate::support::eventually("another second", || is_later(&early["last_result"]));
    let (coordinator, address) = folder.coordinator("13 --shard 1/2 --state 1.db");
    folder.run(&format!("worker {address}")).success();
    assert!(coordinator.finish().stderr.contains("checks passed: the plan is covered exactly once"));
    let late = report(&folder, "1.db").1;

    assert_eq!(folder.run("merge --state all.db 1.db").status, Some(1));
    assert!(folder.run("merge --state all.db 0.db").stderr.contains("checks passed: the total equals"));
    let merged = report(&folder, "all.db").1;
    assert_eq!([&merged["first_result"], &merged["last_result"]], [&early["first_result"], &late["last_result"]]);
    assert_eq!(names(&merged["cpu_models"]), names(&early["cpu_models"]));

    folder.write("old.db", RELEASED);
    folder.run("merge --state all.db old.db").success();
    assert!(report(&folder, "all.db").1["first_result"].is_null());
}
