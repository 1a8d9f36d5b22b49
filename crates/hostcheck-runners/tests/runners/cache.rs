use std::{fs, thread};

use camino::Utf8PathBuf;
use hostcheck_runners::Cache;
use hostcheck_testkit::Scratch;

fn only_entry(folder: &Scratch) -> Utf8PathBuf {
    let entries = folder.join("entries").read_dir_utf8().expect("entries");
    let mut paths = entries.flatten().map(|entry| entry.into_path());
    paths.find(|path| path.is_dir()).expect("an entry")
}

#[test]
fn a_value_is_found_by_its_key_alone() {
    let folder = Scratch::new();
    let cache = Cache::new(folder.path());
    assert_eq!(cache.get("../a"), None);
    cache.put("../a", b"one\ntwo");
    cache.put("b", b"old");
    cache.put("b", b"");
    assert_eq!(cache.get("../a").unwrap(), b"one\ntwo");
    assert_eq!(cache.get("b").unwrap(), b"");
}

#[test]
fn the_least_recently_used_value_goes_first() {
    let folder = Scratch::new();
    let cache = Cache::new(folder.path()).limit(2_500_000);
    let value = vec![7; 1_000_000];
    cache.put("a", &value);
    cache.put("b", &value);
    cache.get("a").unwrap();
    cache.put("c", &value);
    assert_eq!(
        ["a", "b", "c"].map(|key| cache.get(key).is_some()),
        [true, false, true]
    );
}

#[test]
fn a_backdated_value_that_does_not_fit_pushes_out_none_that_is_in_use() {
    let folder = Scratch::new();
    let cache = Cache::new(folder.path()).limit(2_500_000);
    let backdating = cache
        .clone()
        .backdating(std::time::Duration::from_secs(3600));
    let value = vec![7; 1_000_000];
    cache.put("a", &value);
    backdating.put("b", &value);
    cache.get("b").unwrap();
    backdating.put("c", &value);
    assert_eq!(
        ["a", "b", "c"].map(|key| cache.get(key).is_some()),
        [true, true, false]
    );
}

#[test]
fn a_damaged_or_half_written_value_is_a_miss() {
    let folder = Scratch::new();
    let cache = Cache::new(folder.path());
    cache.put("a", b"value");
    let entry = only_entry(&folder);
    let stored = fs::read(entry.join("value")).unwrap();
    fs::write(entry.join("value"), &stored[..stored.len() - 1]).unwrap();
    assert_eq!(cache.get("a"), None);

    cache.put("a", b"value");
    fs::write(entry.with_extension("lock"), "").unwrap();
    assert_eq!(cache.get("a"), None);
    cache.put("b", b"another");
    assert!(!entry.exists());
}

#[test]
fn an_unusable_folder_is_a_miss() {
    let folder = Scratch::new();
    fs::write(folder.join("file"), "").unwrap();
    let cache = Cache::new(&folder.join("file"));
    cache.put("a", b"value");
    assert_eq!(cache.get("a"), None);
}

#[test]
fn concurrent_users_see_whole_values_under_the_right_keys() {
    let folder = Scratch::new();
    let cache = Cache::new(folder.path()).limit(60_000);
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                for key in (0..5u8).cycle().take(100) {
                    cache.put(&key.to_string(), &[key; 10_000]);
                    let found = cache.get(&key.to_string());
                    assert!(found.is_none_or(|value| value == [key; 10_000]));
                }
            });
        }
    });
    cache.put("last", b"value");
    assert_eq!(cache.get("last").unwrap(), b"value");
    assert!(fs::read_dir(folder.join("entries")).unwrap().count() <= 10);
}
