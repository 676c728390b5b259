//! Ledgers that are shared, full or damaged.

use std::fs;
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};

use nqueens_ledger::Reader;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::mock::Mock;
use super::{PLAN, TOTAL, ledger, query, rows};
use crate::support::{Folder, NQUEENS, Process};

fn count() -> String {
    format!("count {PLAN} --state run.db")
}

#[test]
fn a_second_process_is_told_who_owns_the_ledger() {
    let folder = Folder::new();
    let (owner, address) = folder.coordinator(&format!("{PLAN} --state run.db"));
    std::os::unix::fs::symlink("run.db", folder.path("link.db")).unwrap();
    for state in ["run.db", "link.db"] {
        let cause = format!("in use by process {} on ", owner.id());
        folder.run(&format!("count {PLAN} --state {state}")).assert_refused(1, &cause);
    }
    folder.run(&format!("worker {address}")).success();
    assert_eq!(owner.finish().count(), TOTAL);
}

#[test]
fn where_both_get_the_lock_the_first_owner_stops_and_the_ledger_is_whole() {
    let folder = Folder::new();
    let (first, address) = folder.coordinator(&format!("{PLAN} --state run.db"));
    let mut mock = Mock::join(&address, "mock");
    let acknowledged = mock.count_some().unwrap().len();
    fs::remove_file(folder.path("run.db.lock")).unwrap();
    let (second, address) = folder.coordinator(&format!("{PLAN} --state run.db"));

    mock.count_some().unwrap_err();
    first.finish().assert_failed(1, &format!("taken over by process {} on ", second.id()));
    assert_eq!(rows(&folder), acknowledged as i64);
    folder.run(&count()).assert_refused(1, "in use");
    folder.run(&format!("worker {address}")).success();
    assert_eq!(second.finish().count(), TOTAL);
}

#[test]
fn an_owner_whose_id_is_no_longer_in_the_ledger_stops() {
    let folder = Folder::new();
    let (coordinator, address) = folder.coordinator(&format!("{PLAN} --state run.db"));
    ledger(&folder).unwrap().execute("UPDATE run SET owner = 1", ()).unwrap();
    Mock::join(&address, "mock").count_some().unwrap_err();
    coordinator.finish().assert_failed(1, "taken over");
    assert_eq!(rows(&folder), 0);
}

/// A folder whose finished ledger is in the middle of a commit that would ruin it, and the number of its rows.
fn in_mid_commit() -> (Folder, i64) {
    let (source, folder) = (Folder::new(), Folder::new());
    source.run(&count()).success();
    let results = rows(&source);
    // With so small a cache, the change spills into the file before it is committed.
    let writer = ledger(&source).unwrap();
    writer.execute_batch("PRAGMA cache_size = 1; BEGIN; UPDATE results SET count = 'torn'").unwrap();
    for name in ["run.db", "run.db-journal"] {
        fs::copy(source.path(name), folder.path(name)).unwrap();
    }
    assert!(folder.snapshot()["run.db"].windows(4).any(|bytes| bytes == b"torn"));
    (folder, results)
}

#[test]
fn a_commit_that_its_owner_died_in_is_rolled_back() {
    let (folder, results) = in_mid_commit();
    assert_eq!((folder.run(&count()).count(), rows(&folder)), (TOTAL, results));
}

#[test]
fn readers_see_past_an_unfinished_commit_and_write_nothing() {
    let ((folder, results), elsewhere) = (in_mid_commit(), Folder::new());
    let before = folder.snapshot();
    assert_eq!(folder.run("status --state run.db --json").json()["count"], TOTAL.to_string());
    assert_eq!(folder.run("export --state run.db --format jsonl").success().lines().count() as i64, results);
    folder.run("audit --state run.db --sample 1").success();
    assert_eq!(folder.run(&format!("merge --state {} run.db", elsewhere.path("all.db").display())).count(), TOTAL);
    folder.run("count 12 --state run.db").assert_refused(1, "another plan");
    assert!(folder.snapshot() == before);
}

#[test]
fn an_owner_that_was_only_slow_cannot_write_into_its_successors_ledger() {
    let (folder, results) = in_mid_commit();
    folder.write("run.db.lock", "process 1 on another-node\n");
    let mut slow_owner = fs::File::options().write(true).open(folder.path("run.db")).unwrap();
    assert_eq!(folder.run(&count()).count(), TOTAL);
    slow_owner.write_all(&[0xff; 8192]).unwrap();
    assert_eq!(rows(&folder), results);
    assert_eq!(folder.snapshot().into_keys().collect::<Vec<_>>(), ["run.db"]);
}

#[test]
fn a_resume_by_another_user_leaves_the_ledger_and_its_lock_file_to_their_owner() {
    let folder = Folder::new();
    let (torn, _) = in_mid_commit();
    let access = |folder: &Folder, name| {
        let file = folder.path(name).metadata().unwrap();
        (file.uid(), file.gid(), file.mode())
    };
    folder.write("run.db", "");
    for folder in [&folder, &torn] {
        fs::set_permissions(folder.path("run.db"), fs::Permissions::from_mode(0o660)).unwrap();
        // Only root can give the file away. For other users, the permissions alone are at stake.
        let _ = chown(folder.path("run.db"), Some(4321), Some(8765));
    }
    let before = access(&folder, "run.db");

    torn.write("run.db.lock", "process 1 on another-node\n");
    assert_eq!((torn.run(&count()).count(), access(&torn, "run.db")), (TOTAL, before));
    folder.coordinator(&format!("{PLAN} --state run.db")).0.kill();
    assert_eq!(access(&folder, "run.db.lock"), before);
}

#[test]
fn a_ledger_that_is_overwritten_moved_or_deleted_stops_its_owner_with_the_cause() {
    for (command, cause) in [
        ("cp old.db run.db", "overwritten"),
        ("mv old.db run.db", "replaced"),
        ("mv run.db moved.db", "deleted or moved"),
        ("rm run.db", "deleted or moved"),
    ] {
        let folder = Folder::new();
        let (coordinator, address) = folder.coordinator(&format!("{PLAN} --state run.db"));
        let mut mock = Mock::join(&address, "mock");
        mock.count_some().unwrap();
        let old = fs::read(folder.path("run.db")).unwrap();
        mock.count_some().unwrap();
        // Padded, so that its size does not give it away.
        let size = folder.path("run.db").metadata().unwrap().len();
        folder.write("old.db", old.into_iter().chain(std::iter::repeat(0)).take(size as usize).collect::<Vec<_>>());
        assert!(folder.program("sh").args(["-c", command]).status().unwrap().success());
        // No commit is needed for it to notice.
        coordinator.finish().assert_failed(1, cause);
    }
}

#[test]
fn no_count_is_printed_from_a_ledger_that_has_lost_rows_in_its_middle() {
    let folder = Folder::new();
    let (coordinator, address) = folder.coordinator(&format!("{PLAN} --state run.db"));
    Mock::join(&address, "mock").count_some().unwrap();
    assert_eq!(ledger(&folder).unwrap().execute("DELETE FROM results WHERE id = 1", ()), Ok(1));
    let _worker = folder.spawn(&format!("worker {address}"));
    coordinator.finish().assert_failed(1, "may have lost results");
    assert_eq!(folder.run(&count()).count(), TOTAL);
}

#[test]
fn a_failed_write_ends_the_run_and_with_space_it_resumes() {
    let folder = Folder::new();
    let script = format!("ulimit -f 56; exec {NQUEENS} {} --threads 1", count());
    Process::spawn(folder.program("sh").args(["-c", &script])).finish().assert_failed(1, "cannot be read or written");
    let resumed = folder.run(&count());
    assert!(resumed.count() == TOTAL && resumed.stderr.contains("resuming"), "{resumed:?}");
}

#[test]
fn the_owner_waits_for_a_reader_that_holds_on() {
    let folder = Folder::new();
    let (mut coordinator, address) = folder.coordinator(&format!("{PLAN} --state run.db"));
    let reader = ledger(&folder).unwrap();
    reader.execute_batch("BEGIN; SELECT count(*) FROM results").unwrap();
    let worker = folder.spawn(&format!("worker {address}"));
    coordinator.logged_after("waiting for it to let go");
    drop(reader);
    assert_eq!(coordinator.finish().count(), TOTAL);
    worker.finish().success();
}

#[test]
fn an_undamaged_ledger_is_not_counted_again() {
    let folder = Folder::new();
    folder.run(&count()).success();
    let results = rows(&folder);
    assert_eq!((folder.run(&count()).count(), rows(&folder)), (TOTAL, results));
}

#[test]
fn an_edited_row_is_named_and_only_its_unit_is_counted_again() {
    for edit in ["count = count + 4", "count = 'many'", "count = x'ff'", "unit = unit + 1", "kernel = 'neon2'"] {
        let folder = Folder::new();
        folder.run(&count()).success();
        let results = rows(&folder);
        ledger(&folder).unwrap().execute(&format!("UPDATE results SET {edit} WHERE id = 7"), ()).unwrap();
        let resumed = folder.run(&count());
        assert_eq!((resumed.count(), rows(&folder)), (TOTAL, results + 1), "{edit}");
        assert!(resumed.stderr.contains("row 7 "), "{resumed:?}");
    }
}

#[test]
fn copied_rows_are_neither_added_nor_taken_for_confirmations() {
    let folder = Folder::new();
    folder.run(&count()).success();
    let results = rows(&folder);
    let columns = "unit, count, worker, worker_id, attempt, kernel, version, cpu_micros, checksum";
    ledger(&folder)
        .unwrap()
        .execute(&format!("INSERT INTO results ({columns}) SELECT {columns} FROM results"), ())
        .unwrap();
    assert_eq!(folder.run(&format!("{} --verify 100", count())).count(), TOTAL);
    assert_eq!(rows(&folder), 3 * results);
}

#[test]
fn an_edited_plan_or_a_later_format_is_refused() {
    for (edit, cause) in
        [("UPDATE run SET plan = replace(plan, '13', '12')", "checksum"), ("PRAGMA user_version = 9", "format 9")]
    {
        let folder = Folder::new();
        folder.run(&count()).success();
        ledger(&folder).unwrap().execute_batch(edit).unwrap();
        folder.run("count 12 --prefix-rows 6 --state run.db").assert_refused(1, cause);
        assert!(query(&folder, "SELECT count(*) FROM results") > 0);
    }
}

#[test]
fn an_intact_row_of_an_unknown_kernel_asks_for_a_later_release() {
    let folder = Folder::new();
    folder.run(&count()).success();
    let run = Reader::open(&folder.path("run.db")).unwrap().layout().plan().run_id();
    // Its numbers are all 0: the unit, the count, the time, the worker and the attempt.
    let checksum = xxh3_64_with_seed(&[&[0; 41][..], b"w\0sve\09.0.0\0"].concat(), run.0).cast_signed();
    let row = "INSERT INTO results VALUES (NULL, 0, '0', 'w', 0, 0, 'sve', '9.0.0', 0, ?)";
    ledger(&folder).unwrap().execute(row, [checksum]).unwrap();
    for command in [&count(), "status --state run.db"] {
        folder.run(command).assert_refused(1, "does not know, \"sve\"; use a later release");
    }
}

#[test]
fn a_path_that_sqlite_cannot_take_is_refused_before_any_file_is_made() {
    let folder = Folder::new();
    let deep = folder.path("").canonicalize().unwrap().join(vec!["d".repeat(100); 3].join("/"));
    fs::create_dir_all(&deep).unwrap();
    let count = |bytes: usize| {
        let name = "n".repeat(bytes - deep.as_os_str().len() - 1);
        Process::spawn(folder.command(&format!("count {PLAN} --state {name}")).current_dir(&deep)).finish()
    };
    count(505).assert_refused(1, "has too long a path: 505 bytes");
    assert_eq!(fs::read_dir(&deep).unwrap().count(), 0);
    assert_eq!(count(504).count(), TOTAL);
}

/// A slice, so that the comparison with the published total cannot hide a wrong sum.
#[test]
fn a_damaged_ledger_gives_the_right_count_or_a_clear_refusal() {
    let (folder, count) = (Folder::new(), "count 12 --prefix-rows 7 --shard 0/2 --state run.db");
    let truth = folder.run(count).count();
    let intact = fs::read(folder.path("run.db")).unwrap();
    let (mut counted, mut refused) = (0, 0);
    for seed in 0..240 {
        let (mut rng, mut bytes) = (fastrand::Rng::with_seed(seed), intact.clone());
        let at = rng.usize(..bytes.len());
        match seed % 4 {
            0 => bytes.truncate(at),
            1 => bytes[at..].iter_mut().take(rng.usize(1..5000)).for_each(|byte| *byte = 0),
            // The file's header, and the text of its tables.
            2 => bytes[if rng.bool() { at % 100 } else { 4095 - at % 700 }] ^= 1 << rng.u8(..8),
            _ => (0..rng.u8(1..20)).for_each(|_| bytes[rng.usize(..intact.len())] ^= 1 << rng.u8(..8)),
        }
        let folder = Folder::new();
        folder.write("run.db", bytes);
        let run = folder.run(count);
        if run.status == Some(0) {
            assert_eq!(run.count(), truth, "seed {seed}");
            counted += 1;
        } else {
            run.assert_failed(1, "run.db ");
            refused += 1;
        }
    }
    assert!(counted > 20 && refused > 20, "{counted} counted, {refused} refused");
}
