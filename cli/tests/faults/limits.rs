//! Limits that the system puts on the process, and limits that the process puts on its input.
#![cfg(target_os = "linux")]

use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::{fs, iter};

use crate::support::{Finished, Folder, NQUEENS, Process};

fn run_under(folder: &Folder, ulimit: &str, arguments: &str) -> Finished {
    let script = format!("ulimit {ulimit}; exec {NQUEENS} {arguments}");
    Process::spawn(folder.program("sh").args(["-c", &script])).finish()
}

#[test]
fn threads_fit_a_limit_on_address_space_or_data_or_the_need_is_named() {
    let (folder, count) = (Folder::new(), "count 20 --shard 0/16 --threads 16 --no-state");
    let truth = folder.run(count).count();
    for (flag, kibibytes) in [("-v", 1_000_000), ("-d", 200_000)] {
        let fitted = run_under(&folder, &format!("{flag} {kibibytes}"), count);
        assert!(fitted.count() == truth && fitted.stderr.contains("of 16 threads"), "{fitted:?}");

        let refused = run_under(&folder, &format!("{flag} 60000"), count);
        refused.assert_refused(1, &format!("ulimit {flag}"));
        let needed: u64 = refused.stderr.split("needs ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
        assert_eq!(run_under(&folder, &format!("{flag} {}", needed << 10), count).count(), truth);
    }
}

#[test]
fn a_small_board_is_counted_with_no_room_for_the_allocators_reserves() {
    let run = run_under(&Folder::new(), "-v 300000", "count 8");
    assert!(run.count() == 92 && run.stderr.matches("tried anyway").count() == 1, "{run:?}");
}

/// The limit counts all of a user's threads and spares root, so only root can set up a user who has none.
#[test]
fn any_limit_on_threads_gives_the_count_or_one_line() {
    let folder = Folder::new();
    fs::set_permissions(folder.path("."), fs::Permissions::from_mode(0o755)).unwrap();
    fs::copy(NQUEENS, folder.path("nqueens")).unwrap();
    let is_root = folder.path("nqueens").metadata().unwrap().uid() == 0;
    let mut counted = 0;
    for limit in 1..=12 {
        let mut command = folder.program("bash");
        command.args(["-c", &format!("ulimit -u {limit}; exec ./nqueens count 13 --threads 8 --no-state")]);
        if is_root {
            command.uid(1_000_000 + std::process::id());
        }
        let run = Process::spawn(&mut command).finish();
        if run.status == Some(0) {
            assert_eq!(run.count(), 73_712);
            counted += 1;
        } else {
            run.assert_refused(1, "ulimit -u");
        }
    }
    assert!(!is_root || (4..12).contains(&counted), "{counted}");
}

#[test]
fn endless_files_are_refused_with_their_limit() {
    let folder = Folder::new();
    for (arguments, limit) in [
        ("worker @address --token-file /dev/zero", "64.0 KiB"),
        ("worker @address --tls-ca /dev/zero", "4.0 MiB"),
        ("worker @/dev/zero --patience 0s", "64.0 KiB"),
        ("coordinator 8 --listen :0 --tls-cert /dev/zero --tls-key /dev/zero", "4.0 MiB"),
    ] {
        folder.run(arguments).assert_failed(1, &format!("limit of {limit}"));
    }
}

#[test]
fn a_file_of_very_many_short_lines_is_refused_in_little_memory() {
    let folder = Folder::new();
    folder.run("count 14 --chunk 243 --state run.db").success();
    for (header, line, cause) in [("", "a\n", "neither a header"), ("chunk,count\n", "0,0\n", "too many")] {
        folder.write("sums", iter::once(header).chain(iter::repeat_n(line, 300_000)).collect::<String>());
        run_under(&folder, "-d 100000", "audit --state run.db --against sums").assert_refused(1, cause);
    }
}

#[test]
fn results_that_outgrow_the_memory_are_announced_or_refused_at_the_start() {
    let folder = Folder::new();
    for command in ["count 30 --method prefix --threads 1", "coordinator 32 --method prefix --listen :0"] {
        let mut run = folder.spawn(&format!("{command} --no-state"));
        assert!(run.logged_after("its results will take about ").contains("--shard"));
    }
    fs::File::create(folder.path("run.db")).unwrap().set_len(1 << 30).unwrap();
    folder.run("count 28 --state run.db --memory 200M").assert_refused(1, "the results in run.db take about");
}
