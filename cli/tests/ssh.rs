//! `coordinator --ssh`, with a stand-in for `ssh` that runs each host in a folder. `deploy/tests/ssh` has real servers.
#![cfg(unix)]

mod support;

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use support::{Folder, Process, eventually};

/// It notes its arguments, and its process id, which the shell above the worker inherits. A host without a folder is down.
const SSH: &str = r#"#!/bin/sh
echo "$*" >>calls
while [ "$1" != -- ]; do shift; done
[ -d "$2" ] || { echo "ssh: connect to host $2 port 22: No route to host" >&2; exit 255; }
cd "$2"
echo $$ >pid
echo "Warning: Permanently added a jump host to the list of known hosts." >&2
printf 'a login script without a newline'
exec env -i PATH=/usr/bin:/bin HOME="$PWD" "$3"
"#;

fn lab(hosts: &[&str]) -> Folder {
    let folder = Folder::new();
    folder.write("ssh", SSH);
    fs::set_permissions(folder.path("ssh"), Permissions::from_mode(0o755)).unwrap();
    for host in hosts {
        fs::create_dir(folder.path(host)).unwrap();
    }
    folder
}

fn coordinator(folder: &Folder, arguments: &str, host_options: &str) -> Process {
    let mut command = folder.command(&format!("coordinator --listen :0 {arguments}"));
    command.env("PATH", format!("{}:/usr/bin:/bin", folder.path("").display()));
    Process::spawn(command.args(["--host-options", &format!("--threads 1 {host_options}")]))
}

fn read(folder: &Folder, name: &str) -> String {
    fs::read_to_string(folder.path(name)).unwrap_or_default()
}

/// The process id of the worker on `host`.
fn worker_on(folder: &Folder, host: &str) -> String {
    let shell = read(folder, &format!("{host}/pid"));
    let children = folder.program("pgrep").args(["-P", shell.trim()]).output().unwrap().stdout;
    String::from_utf8(children).unwrap().trim().to_owned()
}

fn signal(folder: &Folder, host: &str, name: &str) {
    let script = format!("kill -s {name} {}", worker_on(folder, host));
    assert!(folder.program("sh").args(["-c", &script]).status().unwrap().success());
}

#[test]
fn hosts_count_a_series_and_get_the_binary_once() {
    let folder = lab(&["lab1", "me@lab2"]);
    folder.write("hosts", "\u{feff}lab1\r\nLAB1\r\n\r\nme@lab2:2222 # upstairs\r\n");
    // With --verify 100, no board ends without both.
    let first = coordinator(&folder, "10-11 --ssh @hosts --verify 100", "").finish();
    assert_eq!(first.success(), "10 724\n11 2680\n");
    assert_eq!(
        (first.stderr.matches("copying").count(), first.stderr.matches("warning").count()),
        (2, 0),
        "{first:#?}"
    );
    assert!(read(&folder, "calls").contains(" -p 2222 -- me@lab2 sh\n"));

    let second = coordinator(&folder, "10-12 --ssh lab1", "").finish();
    assert_eq!(second.success(), "10 724\n11 2680\n12 14200\n");
    assert!(!second.stderr.contains("copying"), "{second:#?}");
    coordinator(&folder, "12 --ssh lab1", "").finish().success();
    assert_eq!(read(&folder, "calls").lines().count(), 3, "a finished count logs in nowhere");
}

#[test]
fn a_host_that_is_down_is_named_once_and_tried_again() {
    let folder = lab(&[]);
    let coordinator = coordinator(&folder, "10 --ssh late", "");
    eventually("a third try", || (read(&folder, "calls").lines().count() >= 3).then_some(()));
    fs::create_dir(folder.path("late")).unwrap();
    let finished = coordinator.finish();
    assert_eq!((finished.count(), finished.stderr.matches("No route to host").count()), (724, 1));
}

#[test]
fn a_killed_worker_is_replaced_and_none_outlives_a_killed_coordinator() {
    let folder = lab(&["lab1"]);
    let mut coordinator = coordinator(&folder, "26 --ssh lab1", "");
    coordinator.logged_after("worker lab1 joined");
    signal(&folder, "lab1", "KILL");
    coordinator.logged_after("lost the worker on lab1");
    assert!(!coordinator.stderr().contains("Permanently added"), "that was no cause");
    eventually("its successor", || (coordinator.stderr().matches("lab1 joined").count() == 2).then_some(()));
    assert!(!coordinator.stderr().contains("faulty"), "a kill is no fault");
    let worker = worker_on(&folder, "lab1");
    coordinator.kill();
    eventually("the worker to end", || {
        let state = folder.program("ps").args(["-o", "stat=", "-p", &worker]).output().unwrap().stdout;
        // A container may have nobody to reap it.
        matches!(state.first(), None | Some(b'Z')).then_some(())
    });
}

#[test]
fn a_host_whose_worker_crashes_loses_the_results_of_each_login_and_stays_out_until_it_is_pardoned() {
    let (folder, run) = (lab(&["lab1"]), "20 --method prefix --state run.db --ssh lab1");
    let status = || folder.run("status --state run.db --json").json();
    let await_logins =
        |logins| eventually("results", || (status()["workers"].as_array().unwrap().len() == logins).then_some(()));
    let mut first = coordinator(&folder, run, "");
    first.logged_after("worker lab1 joined");
    await_logins(1);
    signal(&folder, "lab1", "KILL");
    await_logins(2);
    signal(&folder, "lab1", "ILL");
    first.finish().assert_failed(1, "no host is left");
    assert_eq!(status()["units"]["done"], 0);

    let resumed = coordinator(&folder, run, "").finish();
    assert!(resumed.stderr.contains("died of SIGILL; once it is repaired, give --pardon lab1"), "{resumed:#?}");
    assert_eq!(read(&folder, "calls").lines().count(), 2);

    let _pardoned = coordinator(&folder, &format!("{run} --pardon lab1"), "");
    await_logins(3);
    assert_ne!(status()["units"]["done"], 0);
}

/// Flips a bit in the lists and tables of a worker, which are in its large anonymous mappings.
#[cfg(target_os = "linux")]
fn flip_a_bit(worker: &str, rng: &mut fastrand::Rng) -> Option<()> {
    use std::os::unix::fs::FileExt;
    let open = |name| fs::File::options().read(true).write(name == "mem").open(format!("/proc/{worker}/{name}")).ok();
    let maps = fs::read_to_string(format!("/proc/{worker}/maps")).ok()?;
    let large = |line: &str| {
        let [range, "rw-p", _, _, _] = line.split_whitespace().collect::<Vec<_>>()[..] else { return None };
        let (low, high) = range.split_once('-')?;
        let (low, high) = (u64::from_str_radix(low, 16).ok()?, u64::from_str_radix(high, 16).ok()?);
        (high - low > 3 << 20).then_some(low..high)
    };
    let (mappings, memory): (Vec<_>, _) = (maps.lines().filter_map(large).collect(), open("mem")?);
    // Most of a mapping is never used, and reads as zeros.
    (0..2000).find_map(|_| {
        let (mapping, mut byte) = (rng.choice(&mappings)?, [0]);
        let address = rng.u64(mapping.clone());
        memory.read_exact_at(&mut byte, address).ok().filter(|()| byte != [0])?;
        memory.write_all_at(&[byte[0] ^ 1 << rng.u8(..8)], address).ok()
    })
}

#[test]
#[cfg(target_os = "linux")]
fn bits_that_flip_on_one_host_leave_the_count_right_and_the_host_named() {
    let (folder, slice) = (lab(&["lab1"]), "21 --row-sets 0x50000..0x58000");
    let mut coordinator = coordinator(&folder, &format!("{slice} --state run.db --ssh lab1,lab2"), "");
    coordinator.logged_after("worker lab1 joined");
    let (worker, mut rng) = (worker_on(&folder, "lab1"), fastrand::Rng::with_seed(1));
    eventually("a conviction", || {
        flip_a_bit(&worker, &mut rng);
        coordinator.stderr().contains("going on without lab1").then_some(())
    });
    fs::create_dir(folder.path("lab2")).unwrap();
    assert_eq!(coordinator.finish().count(), folder.run(&format!("count {slice} --no-state")).count());
    folder.run("report --state run.db --out report").success();
    assert!(read(&folder, "report/README.md").contains("Faulty workers and machines: 1\n  - `lab1`: "));
}

#[test]
fn a_host_that_cannot_count_is_given_up_with_the_cause() {
    let folder = lab(&["lab1", "full"]);
    folder.write("foreign", [0x7f, b'E', b'L', b'F', 0, 0]);
    folder.write("full/.cache", "a file in the folder's place");
    for (host, options, cause) in [
        ("lab1", "--binary foreign", "--binary FILE"),
        ("lab1", "--memory 1M", "one thread at N = 10 needs"),
        ("full", "", "cannot be stored there"),
    ] {
        let failed = coordinator(&folder, &format!("10 --ssh {host}"), options).finish();
        failed.assert_failed(1, "no host is left");
        assert!(
            failed.stderr.contains(&format!("going on without {host}: ")) && failed.stderr.contains(cause),
            "{failed:#?}"
        );
    }
    assert_eq!(coordinator(&folder, "10 --ssh full,lab1", "").finish().count(), 724);
}

#[test]
fn a_mistake_in_the_hosts_is_refused_before_any_login() {
    let folder = lab(&[]);
    folder.write("titled", "Lab machines\nlab1\n");
    folder.write("empty", "# none yet\n");
    for (arguments, options, status, cause) in [
        ("--ssh=-oProxyCommand=id", "", 2, "is not a host"),
        ("--ssh lab1,$(id)", "", 2, "is not a host"),
        ("--ssh @titled", "", 2, "titled: line 1"),
        ("--ssh @empty", "", 2, "names no host"),
        ("--ssh @absent", "", 1, "cannot read the list of hosts absent"),
        ("--ssh lab1", "--nice 20", 2, "0..=19"),
        ("--ssh lab1", "--binary absent", 1, "cannot read the binary absent"),
    ] {
        coordinator(&folder, &format!("10 {arguments}"), options).finish().assert_refused(status, cause);
    }
    assert_eq!(folder.snapshot().into_keys().collect::<Vec<_>>(), ["empty", "ssh", "titled"]);
}
