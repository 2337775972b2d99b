//! The memory that Linux lets a container or a batch job have.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

/// Returns the least limit on memory among this process's cgroup and those above it, if any has one.
pub(crate) fn cgroup_memory_limit() -> Option<u64> {
    static LIMIT: LazyLock<Option<u64>> = LazyLock::new(|| {
        least_limit(&fs::read_to_string("/proc/self/cgroup").ok()?, Path::new("/sys/fs/cgroup"))
    });
    *LIMIT
}

/// Returns the least limit among the cgroups that `memberships` lists. It has a line `ID:CONTROLLERS:PATH` for each
/// hierarchy under `root`, and the line of version 2 names no controller.
fn least_limit(memberships: &str, root: &Path) -> Option<u64> {
    let limit_in = |membership: &str| {
        let (controllers, group) = membership.split_once(':')?.1.split_once(':')?;
        let files: &[&str] = match controllers {
            "" => &["memory.max", "memory.high"],
            _ if controllers.split(',').any(|name| name == "memory") => &["memory.limit_in_bytes"],
            _ => return None,
        };
        // A container may see only its own group, at the root. Where there is no limit, a file says `max`.
        let groups = Path::new(group.trim_start_matches('/')).ancestors();
        let paths = groups
            .flat_map(|group| files.iter().map(move |file| root.join(controllers).join(group).join(file)));
        paths.filter_map(|path| fs::read_to_string(path).ok()?.trim().parse().ok()).min()
    };
    memberships.lines().filter_map(limit_in).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_limit_above_a_process_counts_in_either_version() {
        let root = tempfile::tempdir().unwrap();
        for (file, text) in [
            ("slurm/memory.max", "9000\n"),
            ("slurm/job/memory.max", "5000\n"),
            ("slurm/job/task/memory.max", "max\n"),
            ("slurm/other/memory.high", "100\n"),
            ("memory/memory.limit_in_bytes", "7000\n"),
        ] {
            let path = root.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
        }
        let memberships =
            ["0::/slurm/job/task", "0::/slurm/other", "5:cpu:/a\n4:memory:/docker/1f\n0::/", "0::/user"];
        assert_eq!(
            memberships.map(|text| least_limit(text, root.path())),
            [Some(5000), Some(100), Some(7000), None]
        );
    }
}
