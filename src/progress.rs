//! Reports on long work.

use std::sync::Arc;

/// How far some long work has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// What is being counted.
    pub stage: Stage,
    /// How many are finished.
    pub done: u64,
    /// How many there are.
    pub total: u64,
}

/// What a [`Progress`] counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Bytes of the encoder's weights, on first use.
    Download,
    /// Photos encoded.
    Photos,
    /// Phrases encoded, when heads are made from words.
    Phrases,
}

/// A caller's progress callback, if there is one.
#[derive(Clone, Default)]
pub(crate) struct Listener(pub Option<Arc<dyn Fn(Progress) + Send + Sync>>);

impl Listener {
    pub fn report(&self, stage: Stage, done: usize, total: usize) {
        if let Some(callback) = &self.0 {
            callback(Progress {
                stage,
                done: done as u64,
                total: total as u64,
            });
        }
    }
}

impl std::fmt::Debug for Listener {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if self.0.is_some() { "Some(..)" } else { "None" })
    }
}
