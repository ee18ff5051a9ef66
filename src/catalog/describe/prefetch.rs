//! Fetches photos on threads of their own, a little ahead of the encoder.
//!
//! Fetching mostly waits, and encoding mostly computes. So the encoder's threads only collect what
//! these have fetched, and neither holds the other up.

use std::collections::HashMap;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use super::options::{Fetch, Fetcher};
use crate::error::Cause;
use crate::progress::Cancel;

/// How many photos are fetched beyond the last that was asked for. This bounds memory.
const AHEAD: usize = 64;
/// How often a thread that waits for a photo looks whether the run was cancelled.
const CANCEL_INTERVAL: Duration = Duration::from_millis(50);

type Fetched = Result<Vec<u8>, Cause>;

struct Job {
    url: String,
    reply: Sender<Fetched>,
}

pub struct Prefetcher {
    urls: Vec<String>,
    queue: Mutex<Queue>,
    /// The caller's switch.
    cancel: Cancel,
    /// Thrown when this is dropped, so that the threads leave their remaining jobs undone.
    stop: Cancel,
}

struct Queue {
    jobs: Sender<Job>,
    /// How many of the URLs have been made into jobs.
    started: usize,
    /// Where each of those will arrive, by its number.
    replies: HashMap<usize, Receiver<Fetched>>,
}

impl Prefetcher {
    /// Starts the threads. The URLs are to be taken in roughly this order.
    pub fn new(urls: Vec<String>, fetcher: &Fetcher, cancel: &Cancel) -> Self {
        let (jobs, waiting) = channel();
        let waiting = Arc::new(Mutex::new(waiting));
        let stop = Cancel::new();
        for _ in 0..fetcher.at_once.min(urls.len()) {
            let waiting = waiting.clone();
            let fetch = fetcher.fetch.clone();
            let stop = stop.clone();
            std::thread::spawn(move || work(&waiting, &*fetch, &stop));
        }
        let queue = Queue {
            jobs,
            started: 0,
            replies: HashMap::new(),
        };
        Self {
            urls,
            queue: Mutex::new(queue),
            cancel: cancel.clone(),
            stop,
        }
    }

    /// Waits for the URL with this number. Each can be taken once.
    pub fn take(&self, number: usize) -> Fetched {
        let reply = self.reply(number).ok_or("it was asked for twice")?;
        loop {
            match reply.recv_timeout(CANCEL_INTERVAL) {
                Ok(fetched) => return fetched,
                Err(RecvTimeoutError::Disconnected) => return Err("fetching it panicked".into()),
                Err(RecvTimeoutError::Timeout) => self.cancel.check()?,
            }
        }
    }

    fn reply(&self, number: usize) -> Option<Receiver<Fetched>> {
        let mut queue = self.queue.lock().unwrap_or_else(PoisonError::into_inner);
        while queue.started < self.urls.len() && queue.started <= number + AHEAD {
            let next = queue.started;
            let (reply, receiver) = channel();
            let url = self.urls[next].clone();
            // If no thread is left, the job is dropped, and its receiver learns that.
            _ = queue.jobs.send(Job { url, reply });
            queue.replies.insert(next, receiver);
            queue.started += 1;
        }
        queue.replies.remove(&number)
    }
}

impl Drop for Prefetcher {
    fn drop(&mut self) {
        self.stop.cancel();
    }
}

fn work(waiting: &Mutex<Receiver<Job>>, fetch: &Fetch, stop: &Cancel) {
    while let Some(job) = next_job(waiting) {
        if stop.check().is_err() {
            return;
        }
        // Nobody is listening if the run has ended meanwhile.
        _ = job.reply.send(fetch(&job.url));
    }
}

/// The lock is held only while waiting for a job, and not while doing it.
fn next_job(waiting: &Mutex<Receiver<Job>>) -> Option<Job> {
    waiting.lock().ok()?.recv().ok()
}
