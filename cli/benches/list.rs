//! The CPU time of `nqueens list`, beside a textbook backtracker that only counts: `cargo bench --bench list`.

use std::hint::black_box;
use std::process::Command;

use cpu_time::ThreadTime;

const N: u32 = 16;
const ROUNDS: usize = 3;

fn main() {
    let columns = format!("{N} --format columns");
    println!("CPU seconds, the least of {ROUNDS} rounds");
    let (mut counting, mut listing) = (f64::MAX, f64::MAX);
    for _ in 0..ROUNDS {
        counting = counting.min(time_textbook());
        listing = listing.min(time_list(&columns));
    }
    println!("{counting:6.2}  textbook count of {N}, with mirror symmetry");
    println!("{listing:6.2}  list {columns}: {:.2} times the textbook's speed", counting / listing);
    for arguments in [&format!("{columns} --unique"), "32 --limit 1", "32 --limit 1 --unique"] {
        println!("{:6.2}  list {arguments}", (0..ROUNDS).map(|_| time_list(arguments)).fold(f64::MAX, f64::min));
    }
}

fn time_list(arguments: &str) -> f64 {
    let script = format!(r#""$0" list {arguments} > /dev/null && times"#);
    let output = Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_nqueens")]).output().expect("a shell");
    assert!(output.status.success(), "{output:?}");
    // The last line of `times` has the user and the system time of the shell's children, such as `0m1.25s`.
    let times = String::from_utf8_lossy(&output.stdout);
    let seconds = |time: &str| {
        let (minutes, seconds) = time.strip_suffix('s')?.split_once('m')?;
        Some(60.0 * minutes.parse::<f64>().ok()? + seconds.parse::<f64>().ok()?)
    };
    times.split_whitespace().skip(2).map(|time| seconds(time).expect("a time in the POSIX form")).sum()
}

fn time_textbook() -> f64 {
    let clock = ThreadTime::now();
    let board = black_box((1 << N) - 1);
    let left_half: u64 = (0..N / 2).map(|column| backtrack(board ^ 1 << column, 2 << column, 1 << column >> 1)).sum();
    assert_eq!(2 * left_half, 14_772_512);
    clock.elapsed().as_secs_f64()
}

fn backtrack(open: u32, left: u32, right: u32) -> u64 {
    let (mut solutions, mut free) = (u64::from(open == 0), open & !(left | right));
    while free != 0 {
        let queen = free & free.wrapping_neg();
        free ^= queen;
        solutions += backtrack(open ^ queen, (left | queen) << 1, (right | queen) >> 1);
    }
    solutions
}
