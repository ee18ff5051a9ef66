//! The public API, on a tiny encoder and generated data. Nothing is downloaded.

mod advice;
mod backends;
mod catalogues;
mod describing;
mod encoding;
mod explaining;
mod outfits;
mod pairings;
mod people;
mod photos;
mod planted;
mod ratings;
mod representations;
mod searching;
mod stored;
#[path = "../support/mod.rs"]
mod support;
mod tiny;
mod training;
mod wardrobe;
mod words;

use std::path::PathBuf;

use proptest::test_runner::{Config, RngSeed};

/// Seeded, so that every run tries the same cases.
fn cases(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

/// A folder that is removed after the test.
struct Scratch(tempfile::TempDir);

impl Scratch {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.path(name), contents).unwrap();
        self.path(name)
    }

    /// Makes a named pipe.
    #[cfg(unix)]
    fn pipe(&self, name: &str) -> PathBuf {
        let path = self.path(name);
        let status = std::process::Command::new("mkfifo").arg(&path).status();
        assert!(status.unwrap().success());
        path
    }
}

/// Asserts that a call failed with a message that has all these parts.
#[track_caller]
fn assert_fails<T>(result: Result<T, impl ToString>, parts: &[&str]) {
    let message = result.err().expect("it should have failed").to_string();
    assert!(
        parts.iter().all(|part| message.contains(part)),
        "{message:?} lacks one of {parts:?}"
    );
}
