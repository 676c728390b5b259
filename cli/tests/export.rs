//! `nqueens export`.

use std::collections::BTreeMap;
use std::io::Read;
use std::process::Stdio;

use nqueens_common::{Layout, Method};
use nqueens_coordinator::ledger::Ledger;
use serde_json::Value;

use crate::ledgers::{self, HUGE, by, record};
use crate::support::{Finished, Folder};

fn csv(export: &Finished) -> Vec<BTreeMap<String, String>> {
    csv::Reader::from_reader(export.success().as_bytes()).deserialize().map(Result::unwrap).collect()
}

fn jsonl(export: &Finished) -> Vec<Value> {
    export.success().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn sum(export: &Finished) -> u128 {
    csv(export).iter().map(|row| row["count"].parse::<u128>().unwrap()).sum()
}

#[test]
fn verified_units_of_either_method_appear_once_and_add_up_to_the_total() {
    for method in ["colour", "prefix"] {
        let folder = Folder::new();
        folder.run(&format!("count 12 --method {method} --verify 100 --state run.db")).success();
        let before = folder.snapshot();
        let export = folder.run("export --state run.db");
        assert_eq!((sum(&export), export.stderr.as_str()), (14_200, ""));
        assert!(folder.snapshot() == before);

        let version = folder.run("--version");
        let rows = csv(&export);
        assert!(rows.is_sorted_by_key(|row| row["unit"].parse::<u64>().unwrap()));
        for row in rows {
            assert!(row["plan"].starts_with(&format!("12 --method {method}")));
            assert_eq!((row["status"].as_str(), row["version"].as_str()), ("confirmed", version.success().trim()));
            assert!(row["confirmations"].starts_with(&format!("{} by ", row["count"])));
        }
    }
}

#[test]
fn a_row_has_what_it_takes_to_count_its_unit_again() {
    let folder = Folder::new();
    folder.run("count 12 --kernel portable --state run.db").success();
    let rows = jsonl(&folder.run("export --state run.db --format jsonl"));
    let row = rows.iter().find(|row| row["count"] != "0").unwrap();
    let again = folder.run(&format!("count 12 --row-sets {}..{}", row["range_start"], row["range_end"]));
    assert_eq!(row["count"], again.count().to_string());
    assert!(row["kernel"] == "portable" && row["cpu_seconds"].is_f64() && row["worker"].is_string(), "{row}");
}

#[test]
fn copied_refuted_void_and_disputed_results_stay_out_of_the_count_column() {
    let (plan, counts) = ledgers::truth(12, Method::Colour);
    let units: Vec<_> = counts.iter().map(|&(unit, _)| unit).collect();
    let folder = Folder::new();
    let records = [
        by("liar", &[(units[0], 108), (units[1], 208)]),
        by("a", &[(units[0], 100), (units[2], 300), (units[3], 400), (units[3], 400)]),
        by("b", &[(units[0], 100), (units[2], 304)]),
    ];
    ledgers::write(&folder, "run.db", &plan, &records.concat());
    let export = folder.run("export --state run.db");
    assert!(export.stderr.contains("unfinished"), "{export:#?}");
    let rows = csv(&export);
    let cells: Vec<_> = rows.iter().map(|row| ["status", "count", "worker"].map(|column| &row[column])).collect();
    assert_eq!(cells, [["confirmed", "100", "a"], ["void", "", ""], ["disputed", "", ""], ["counted", "400", "a"]]);
    assert_eq!(rows[0]["confirmations"], "100 by b (0x0000000000000062, portable, nqueens 0.1.0, 1.500000 s)");
    assert!(rows[0]["other_results"].starts_with("108 by liar"));
    assert!(rows[2]["other_results"].starts_with("300 by a") && rows[2]["other_results"].contains("| 304 by b"));

    let disputed = &jsonl(&folder.run("export --state run.db --format jsonl"))[2];
    assert!(disputed["count"].is_null() && disputed["other_results"][1]["count"] == "304", "{disputed}");
}

#[test]
fn a_shard_leaves_out_the_results_of_other_shards_and_says_that_it_is_a_part() {
    let (plan, counts) = ledgers::truth(12, Method::Colour);
    let folder = Folder::new();
    ledgers::write(&folder, "run.db", &plan.with_shard("0/2".parse().ok()), &by("w", &counts));
    let export = folder.run("export --state run.db");
    assert_eq!(sum(&export), folder.run("count 12 --shard 0/2").count());
    assert!(export.stderr.contains("a part"), "{export:#?}");
}

#[test]
fn names_stay_text_in_a_spreadsheet_and_unchanged_in_json() {
    let marked =
        ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "007", "1e5", "10.0.0.1", "1/2", "Mar-1", "SEPT2", "true", "'a"];
    let plain = ["node-1", "marvin", "a,\"b\"", "Zoë"];
    let (plan, made_up) = ledgers::made_up(None);
    let names: Vec<_> = marked.into_iter().chain(plain).collect();
    let records: Vec<_> = names.iter().zip(made_up).map(|(name, row)| record(name, row.report.unit, 4)).collect();
    let folder = Folder::new();
    ledgers::write(&folder, "run.db", &plan, &records);

    let expected: Vec<_> = marked.map(|name| format!("'{name}")).into_iter().chain(plain.map(str::to_owned)).collect();
    let rows = csv(&folder.run("export --state run.db"));
    assert_eq!(rows.iter().map(|row| row["worker"].clone()).collect::<Vec<_>>(), expected);
    let rows = jsonl(&folder.run("export --state run.db --format jsonl"));
    assert_eq!(rows.iter().map(|row| row["worker"].as_str().unwrap()).collect::<Vec<_>>(), names);
}

#[test]
fn counts_above_64_bits_are_exact_in_every_form() {
    let (plan, records) = ledgers::huge();
    let folder = Folder::new();
    // More rows than one batch has, in another order than the export's.
    let repeats =
        ["x", "y"].map(|name| records.iter().rev().map(|row| record(name, row.report.unit, row.report.count)));
    ledgers::write(&folder, "run.db", &plan, &repeats.into_iter().flatten().collect::<Vec<_>>());
    let export = folder.run("export --state run.db");
    assert_eq!((sum(&export), csv(&export).len()), (HUGE, records.len()));
    let rows = jsonl(&folder.run("export --state run.db --format jsonl"));
    assert_eq!(rows.iter().map(|row| row["count"].as_str().unwrap().parse::<u128>().unwrap()).sum::<u128>(), HUGE);
    assert_eq!(folder.run("export --state run.db --by chunk").success(), format!("chunk,count\n5,{HUGE}\n"));
    let export = folder.run("export --state run.db --by chunk --format jsonl");
    assert_eq!(export.success(), format!("{{\"chunk\":5,\"count\":\"{HUGE}\"}}\n"));
}

#[test]
fn by_chunk_a_ledger_in_use_has_its_empty_and_its_complete_chunks() {
    let (plan, records) = ledgers::made_up(None);
    let folder = Folder::new();
    let mut owner = Ledger::open(&folder.path("run.db"), &Layout::new(plan)).unwrap();
    owner.append(&records[3..]).unwrap();
    let export = folder.run("export --state run.db --by chunk");
    assert_eq!(csv(&export).len(), 4093);
    assert!(export.stderr.contains("left out 3 of 4096 chunks"), "{export:#?}");

    owner.append(&records[..3]).unwrap();
    let export = folder.run("export --state run.db --by chunk");
    assert_eq!(sum(&export), records.iter().map(|row| row.report.count).sum());
    assert!(export.success().starts_with("chunk,count\n0,1000\n1,2000\n") && export.stdout.ends_with("\n4095,0\n"));
}

#[test]
fn a_chunk_that_a_slice_cuts_or_that_lacks_one_of_its_units_is_left_out() {
    let folder = Folder::new();
    let (plan, records) = ledgers::made_up(Some(0x180..0x380));
    ledgers::write(&folder, "slice.db", &plan, &records);
    let export = folder.run("export --state slice.db --by chunk");
    assert!(export.success() == "chunk,count\n2,3000\n" && export.stderr.contains("left out 2 of 3"), "{export:#?}");

    let (plan, records) = ledgers::huge();
    ledgers::write(&folder, "huge.db", &plan, &records[1..]);
    assert_eq!(folder.run("export --state huge.db --by chunk").success(), "chunk,count\n");
}

#[test]
fn a_small_board_has_chunks_only_where_its_units_lie_within_them() {
    let folder = Folder::new();
    let count = folder.run("count 14 --chunk 243 --state chunk.db").count();
    assert!(count > 0);
    assert_eq!(folder.run("export --state chunk.db --by chunk").success(), format!("chunk,count\n243,{count}\n"));

    for (name, plan, cause) in [
        ("a.db", "12", "do not lie within chunks"),
        ("b.db", "8", "chunks begin at N = 12"),
        ("c.db", "12 --method prefix", "chunks belong to the colour method"),
    ] {
        folder.run(&format!("count {plan} --state {name}")).success();
        folder.run(&format!("export --state {name} --by chunk")).assert_refused(1, cause);
    }
}

#[test]
fn options_come_from_the_environment_too_and_bad_ones_are_refused() {
    let folder = Folder::new();
    let (plan, records) = ledgers::made_up(Some(0..0x100));
    ledgers::write(&folder, "run.db", &plan, &records);
    let variables = [("NQUEENS_STATE", "run.db"), ("NQUEENS_BY", "chunk"), ("NQUEENS_FORMAT", "jsonl")];
    let export = crate::support::Process::spawn(folder.command("export").envs(variables)).finish();
    assert_eq!(export.success(), "{\"chunk\":0,\"count\":\"1000\"}\n");
    folder.run("export").assert_refused(2, "--state");
    folder.run("export --state run.db --by worker").assert_refused(2, "unit, chunk");
    folder.run("export --state absent.db").assert_refused(1, "absent.db does not exist");
}

/// Starts an export that is larger than a pipe, and reads its first byte.
fn stalled_export(folder: &Folder, format: &str) -> std::process::Child {
    let (plan, records) = ledgers::huge();
    ledgers::write(folder, "run.db", &plan, &records);
    let mut command = folder.command(&format!("export --state run.db --format {format}"));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    child
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    for format in ["csv", "jsonl"] {
        let folder = Folder::new();
        let mut child = stalled_export(&folder, format);
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr.as_slice()), (Some(0), &[][..]));
    }
}

#[test]
#[cfg(unix)]
fn stalled_on_a_full_pipe_it_blocks_no_commit_and_obeys_sigterm() {
    let folder = Folder::new();
    let mut child = stalled_export(&folder, "csv");
    let (plan, records) = ledgers::huge();
    ledgers::write(&folder, "run.db", &plan, &records[..1]);
    assert!(folder.program("sh").args(["-c", &format!("kill {}", child.id())]).status().unwrap().success());
    assert_eq!(child.wait().unwrap().code(), Some(143));
}
