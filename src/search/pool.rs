//! The threads that searches run on.
//!
//! A caller may hold a lock on a `Recommender` while it searches. On rayon's global pool that can
//! deadlock in two ways: a worker that waits for its share of a search picks up another of the
//! caller's tasks, which wants the lock, or every worker is already blocked on the lock and none
//! is left to search. So searches have a pool of their own, which runs none of the caller's tasks.

use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// This is `None` where threads cannot be started.
static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    ThreadPoolBuilder::new()
        .thread_name(|number| format!("sartor-search-{number}"))
        .build()
        .ok()
});

/// Runs `work` so that its parallel iterators use the searches' own pool.
pub(crate) fn install<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let Some(pool) = &*POOL else {
        return work();
    };
    let on_another_pool =
        rayon::current_thread_index().is_some() && pool.current_thread_index().is_none();
    if !on_another_pool {
        return pool.install(work);
    }
    // A worker of another pool would run that pool's tasks while it waited in `install`. Waiting
    // for a plain thread makes it block instead.
    let outcome = std::thread::scope(|scope| scope.spawn(|| pool.install(work)).join());
    outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
