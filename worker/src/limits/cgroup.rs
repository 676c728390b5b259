//! The memory limit that a container or a batch job puts on this process.

use std::fs;
use std::path::Path;

/// The tightest limit on this process's control group or any above it. There is none outside Linux.
pub(crate) fn memory_limit() -> Option<u64> {
    tightest_limit(&fs::read_to_string("/proc/self/cgroup").ok()?, Path::new("/sys/fs/cgroup"))
}

fn tightest_limit(membership: &str, root: &Path) -> Option<u64> {
    let limit_in = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (mount, file) = match controllers {
            "" => ("", "memory.max"),
            _ if controllers.split(',').any(|name| name == "memory") => ("memory", "memory.limit_in_bytes"),
            _ => return None,
        };
        // A container often sees its own group as the root, so the groups on the way there need not exist.
        let groups = Path::new(group.trim_start_matches('/')).ancestors();
        groups
            .filter_map(|group| fs::read_to_string(root.join(mount).join(group).join(file)).ok()?.trim().parse().ok())
            .min()
    };
    membership.lines().filter_map(limit_in).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limit(membership: &str, files: &[(&str, &str)]) -> Option<u64> {
        let root = tempfile::tempdir().unwrap();
        for (path, content) in files {
            let path = root.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
        tightest_limit(membership, root.path())
    }

    #[test]
    fn a_batch_job_is_bound_by_a_group_above_its_own() {
        let files = [("job/memory.max", "4096\n"), ("job/step/memory.max", "max\n"), ("other/memory.max", "1\n")];
        assert_eq!(limit("0::/job/step\n", &files), Some(4096));
    }

    #[test]
    fn a_version_1_container_sees_its_group_as_the_root() {
        let files = [("memory/memory.limit_in_bytes", "512\n")];
        assert_eq!(limit("4:cpu,cpuacct:/docker/a\n3:memory:/docker/a\n0::/\n", &files), Some(512));
    }

    #[test]
    fn max_is_no_limit() {
        assert_eq!(limit("0::/\n", &[("memory.max", "max\n")]), None);
    }
}
