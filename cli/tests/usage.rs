//! Bad input gets one clear line on stderr, nothing on stdout, and changes no file.

use std::fs;
use std::net::TcpListener;

use crate::support::{Folder, Process};

#[test]
fn a_mistyped_command_line_has_status_2() {
    let folder = Folder::new();
    let foreign_kernel = if cfg!(target_arch = "x86_64") { "neon" } else { "avx2" };
    for (arguments, cause) in [
        ("count 33", "0 to 32"),
        ("count -1", "0 to 32"),
        ("count eight", "0 to 32"),
        ("coordinator 33 --state run.db", "0 to 32"),
        ("count", "<N>"),
        ("cuont 8", "count"),
        ("count 8 --threads 0", "--threads"),
        ("count 8 --first-rows 3,8", "column 8"),
        ("count 8 --first-rows -1", "column"),
        ("count 2 --first-rows 0,1,0", "3 rows"),
        ("count 8 --method colour --prefix-rows 2", "contradict"),
        ("count 8 --first-rows 1 --row-sets 0..9", "contradict"),
        ("count 12 --method prefix --chunk 3", "contradict"),
        ("count 12 --chunk 3 --row-sets 0..9", "cannot be used with"),
        ("count 8 --state run.db --no-state", "contradict"),
        ("count 11 --chunk 0", "12 or more"),
        ("count 12 --chunk 4096", "0 to 4095"),
        ("count 8 --row-sets 0..257", "2^8"),
        ("count 8 --row-sets 9..3", "LO <= HI"),
        ("count 8 --row-sets 3-9", "LO..HI"),
        ("count 8 --shard 4/4", "0 to K - 1"),
        ("count 8 --verify 101", "0 to 100"),
        ("count 8 --verify NaN", "0 to 100"),
        ("count 8 --memory lots", "512M"),
        ("count 8 --time-limit 30", "90s"),
        ("count 8 --kernel sse", "portable"),
        (&format!("count 8 --kernel {foreign_kernel}"), "this CPU cannot"),
        ("coordinator 8 --lease 0s", "lease"),
        ("coordinator 8 --tls-cert cert.pem", "--tls-key"),
        ("worker localhost:port", "host:port"),
        ("worker http://localhost:1 --tls-ca ca.pem", "contradicts"),
    ] {
        folder.run(arguments).assert_refused(2, cause);
    }
    assert!(folder.snapshot().is_empty());
}

#[test]
fn a_ledger_that_cannot_be_used_has_status_1_and_is_left_alone() {
    let folder = Folder::new();
    fs::create_dir(folder.path("folder")).unwrap();
    folder.write("notes.txt", "not a ledger\n".repeat(100));
    folder.write("byte", "x");
    rusqlite::Connection::open(folder.path("other.db")).unwrap().execute_batch("CREATE TABLE t (x)").unwrap();
    assert_eq!(folder.run("count 9 --state nine.db").count(), 352);
    let before = folder.snapshot();
    for command in ["count 8", "coordinator 8 --listen :0 --address-file address"] {
        for (state, cause) in [
            ("folder", "is a folder"),
            ("notes.txt", "not an nqueens ledger"),
            ("byte", "not an nqueens ledger"),
            ("other.db", "not an nqueens ledger"),
            ("nine.db", "`9 --method colour`, not `8 --method colour`"),
            ("nowhere/run.db", if cfg!(unix) { "No such file" } else { "cannot find" }),
        ] {
            folder.run(&format!("{command} --state {state}")).assert_refused(1, cause);
        }
    }
    assert_eq!(folder.snapshot(), before);
}

#[test]
fn a_port_in_use_has_status_1_and_makes_no_ledger() {
    let folder = Folder::new();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    folder
        .run(&format!("coordinator 8 --listen {}", taken.local_addr().unwrap()))
        .assert_refused(1, if cfg!(unix) { "in use" } else { "cannot listen" });
    assert!(folder.snapshot().is_empty());
}

#[test]
fn options_come_from_the_environment_but_slices_do_not() {
    let folder = Folder::new();
    let variables = [
        ("NQUEENS_JSON", "1"),
        ("NQUEENS_THREADS", ""),
        ("NQUEENS_KERNEL", "portable"),
        ("NQUEENS_STATE", "run.db"),
        ("NQUEENS_SHARD", "0/2"),
        ("NQUEENS_FIRST_ROWS", "0"),
        ("NQUEENS_ROW_SETS", "0..1"),
        ("NQUEENS_CHUNK", "0"),
    ];
    let answer = Process::spawn(folder.command("count 12 --no-state").envs(variables)).finish().json();
    assert_eq!((answer["count"].as_str(), answer["kernel"].as_str()), (Some("14200"), Some("portable")));
    assert!(folder.snapshot().is_empty(), "a typed --no-state overrides NQUEENS_STATE");
}

#[test]
fn help_has_examples_and_completions_have_the_options() {
    let folder = Folder::new();
    for command in ["", "count", "coordinator", "worker"] {
        assert!(folder.run(&format!("{command} --help")).success().contains("Examples:\n  nqueens "));
    }
    assert_eq!(folder.run("--version").success(), concat!("nqueens ", env!("CARGO_PKG_VERSION"), "\n"));
    for shell in ["bash", "zsh", "fish"] {
        assert!(folder.run(&format!("completions {shell}")).success().contains("prefix-rows"));
    }
    assert!(folder.run("completions bash").success().contains("auto avx512 avx2 neon portable"));
}

#[test]
fn a_typed_option_overrides_the_variable_that_it_contradicts() {
    let folder = Folder::new();
    let run = |arguments, variables: &[(&str, &str)]| {
        Process::spawn(folder.command(arguments).envs(variables.iter().copied())).finish()
    };
    run("count 8 --state run.db", &[("NQUEENS_NO_STATE", "1"), ("NQUEENS_STATE", "run.db")]).success();
    assert_eq!(folder.snapshot().into_keys().collect::<Vec<_>>(), ["run.db"]);
    run("count 8 --state run.db --no-state", &[("NQUEENS_STATE", "run.db")]).assert_refused(2, "contradict");
    run("count 12 --chunk 1", &[("NQUEENS_METHOD", "prefix")]).assert_refused(2, "(NQUEENS_METHOD is set)");
}

#[test]
fn list_and_export_each_ignore_the_format_of_the_other() {
    let folder = Folder::new();
    folder.run("count 4 --state run.db").success();
    let run = |arguments, format| Process::spawn(folder.command(arguments).env("NQUEENS_FORMAT", format)).finish();
    assert_eq!(run("list 1", "csv").success(), "Q\n");
    assert_eq!(run("list 1", "columns").success(), "0\n");
    assert!(run("export --state run.db", "columns").success().starts_with("plan,"));
    run("list 1", "xml").assert_refused(2, "xml");
}
