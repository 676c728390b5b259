//! Limits that the system puts on the process, and limits that the process puts on its input.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::process::Stdio;

use crate::support::{Finished, Folder, run};

fn run_under(folder: &Folder, ulimit: &str, arguments: &str) -> Finished {
    folder.shell(&format!(r#"ulimit {ulimit}; exec "$0" {arguments}"#)).finish()
}

#[test]
fn threads_fit_a_limit_on_address_space_or_data_or_the_need_is_named() {
    let (folder, count) = (Folder::new(), "count 20 --no-rings --shard 0/128 --threads 16 --no-state");
    let truth = folder.run(count).count();
    for (flag, kibibytes) in [("-v", 1_000_000), ("-d", 200_000)] {
        assert_eq!(run_under(&folder, &format!("{flag} {kibibytes}"), count).logged("of 16 threads").count(), truth);

        let refused = run_under(&folder, &format!("{flag} 60000"), count);
        refused.assert_refused(1, &format!("ulimit {flag}"));
        let needed: u64 = refused.stderr.split("needs ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
        assert_eq!(run_under(&folder, &format!("{flag} {}", needed << 10), count).count(), truth);
    }
}

#[test]
fn a_small_board_is_counted_with_no_room_for_the_allocators_reserves() {
    assert_eq!(run_under(&Folder::new(), "-v 300000", "count 8").logged_times(1, "tried anyway").count(), 92);
}

/// The limit counts all of a user's threads and spares root, so only root can set up a user who has none.
#[test]
fn any_limit_on_threads_gives_the_count_or_one_line() {
    let folder = Folder::new();
    // A file that this process had written could still be open in a child of another test, and so not run.
    folder.shell(r#"chmod 755 .; cp "$0" nqueens"#).finish().success();
    let is_root = folder.path("nqueens").metadata().unwrap().uid() == 0;
    let mut counted = 0;
    for limit in 1..=12 {
        let mut command = folder.program("bash");
        command.args(["-c", &format!("ulimit -u {limit}; exec ./nqueens count 13 --threads 8 --no-state")]);
        if is_root {
            command.uid(1_000_000 + std::process::id());
        }
        let run = folder.start(&mut command, Stdio::null()).finish();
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
    for (arguments, limit) in [
        ("worker @address --token-file /dev/zero", "64.0 KiB"),
        ("worker @address --tls-ca /dev/zero", "4.0 MiB"),
        ("worker @/dev/zero --patience 0s", "64.0 KiB"),
        ("coordinator 8 --listen :0 --tls-cert /dev/zero --tls-key /dev/zero", "4.0 MiB"),
    ] {
        run(arguments).assert_failed(1, &format!("limit of {limit}"));
    }
}

#[test]
#[ignore = "takes ten CPU seconds in an unoptimised build"]
fn a_file_of_very_many_short_lines_is_refused_in_little_memory() {
    let folder = Folder::with_run("14 --chunk 243");
    for (header, line, cause) in [("", "a\n", "neither a header"), ("chunk,count\n", "0,0\n", "too many")] {
        folder.write("sums", header.to_owned() + &line.repeat(300_000));
        run_under(&folder, "-d 100000", "audit --state run.db --against sums").assert_refused(1, cause);
    }
}

#[test]
fn results_that_outgrow_the_memory_are_announced_or_refused_at_the_start() {
    let folder = Folder::new();
    for command in ["count 30 --method prefix --threads 1", "coordinator 32 --method prefix --listen :0"] {
        let run = folder.spawn(&format!("{command} --no-state"));
        assert!(run.logged_after("its results will take about ").contains("--shard"));
    }
    fs::File::create(folder.path("run.db")).unwrap().set_len(1 << 30).unwrap();
    folder.count("28 --memory 200M").assert_refused(1, "the results in run.db take about");
}
