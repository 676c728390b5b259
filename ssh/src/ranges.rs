//! Slurm's way to write many hosts, as in `node[01-16,20]`.

use nqueens_common::WorkerName;

/// The most hosts that a list may have.
pub const MAX_HOSTS: usize = 100_000;
const MAX_DIGITS: usize = 18;

/// Whether `text` has brackets with anything but an IPv6 address in them.
pub fn has_range(text: &str) -> bool {
    split_range(text).is_some()
}

/// What comes before the first pair of brackets, in it and after it.
fn split_range(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once('[')?;
    let (inside, after) = rest.split_once(']')?;
    (!inside.contains(':')).then_some((before, inside, after))
}

/// The names that `pattern` stands for.
pub fn expand(pattern: &str) -> Result<Vec<String>, String> {
    let (mut names, mut rest) = (vec![String::new()], pattern);
    while let Some((before, inside, after)) = split_range(rest) {
        let outside = after.split('[').next().unwrap_or_default();
        if names[0].len() + before.len() + outside.len() > WorkerName::MAX_BYTES {
            return Err(format!("{pattern:?} is too long for a host"));
        }
        let mut numbers = Vec::new();
        for range in inside.split(',') {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            let bounds = number(first).zip(number(last)).filter(|(low, high)| low <= high);
            let (low, high) = bounds.ok_or_else(|| format!("{pattern:?} has no range like [01-16] or [1-4,7]"))?;
            for number in low..=high {
                numbers.push(format!("{number:0width$}", width = first.len()));
                if names.len() * numbers.len() > MAX_HOSTS {
                    return Err(format!("{pattern:?} is more than {MAX_HOSTS} hosts"));
                }
            }
        }
        names =
            names.iter().flat_map(|name| numbers.iter().map(move |number| [name, before, number].concat())).collect();
        rest = after;
    }
    Ok(names.into_iter().map(|name| name + rest).collect())
}

fn number(text: &str) -> Option<u64> {
    text.parse().ok().filter(|_| text.len() <= MAX_DIGITS && !text.starts_with('+'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_gives_the_names_that_slurm_gives() {
        for (pattern, names) in [
            ("node[08-10]", "node08 node09 node10"),
            ("n[9-10,007]", "n9 n10 n007"),
            ("me@r[1-2]n[1,3].lab:22", "me@r1n1.lab:22 me@r1n3.lab:22 me@r2n1.lab:22 me@r2n3.lab:22"),
            ("[fd00::1]:22", "[fd00::1]:22"),
        ] {
            assert_eq!(expand(pattern).unwrap().join(" "), names);
        }
    }

    #[test]
    fn a_wrong_or_vast_range_is_refused() {
        for pattern in ["n[]", "n[4-1]", "n[a-c]", "n[1-]", "n[1,,2]", "n[1-2-3]", "n[1-99999999999999999999]"] {
            assert!(expand(pattern).unwrap_err().contains("no range"), "{pattern}");
        }
        for pattern in ["n[1-999999999]", "r[1-1000]n[1-1000]"] {
            assert!(expand(pattern).unwrap_err().contains("more than 100000"), "{pattern}");
        }
        assert!(expand(&format!("{}[1-99999]", "n".repeat(500_000))).unwrap_err().contains("too long"));
    }
}
