//! Threads that serve a queue of work which grows as work ends.
//!
//! A worker that ends one piece takes the next itself, so a chain never changes threads.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// The system would not start the threads.
#[derive(Debug, thiserror::Error)]
#[error("could not start the worker threads: {0}")]
pub struct ThreadError(rayon::ThreadPoolBuildError);

/// A run's state. One worker at a time sees it.
pub(crate) trait Queue: Send {
    type Work;
    type Ended;

    /// Work that can start now.
    fn take(&mut self) -> Option<Self::Work>;
    /// Whether it is worth waking another worker.
    fn has_more(&self) -> bool;
    fn finish(&mut self, ended: Self::Ended);
}

struct Pool<Q> {
    state: Mutex<State<Q>>,
    changed: Condvar,
}

struct State<Q> {
    queue: Q,
    running: usize,
    asleep: usize,
    is_over: bool,
}

/// Ends the run when a worker leaves, whether the work ran out or it panicked.
struct Leaving<'a, Q>(&'a Pool<Q>);

/// Works until nothing runs and nothing can start. After a panic nothing starts, and the panic
/// goes on in the caller once the running work has ended.
pub(crate) fn drain<Q: Queue>(
    queue: Q,
    threads: usize,
    work: impl Fn(Q::Work) -> Q::Ended + Sync,
) -> Result<Q, ThreadError> {
    let state = Mutex::new(State { queue, running: 0, asleep: 0, is_over: false });
    let pool = Pool { state, changed: Condvar::new() };
    if threads <= 1 {
        pool.serve(&work);
    } else {
        // Rayon's global pool has one thread a core, and this work may block without using one.
        let threads = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        threads.map_err(ThreadError)?.broadcast(|_| pool.serve(&work));
    }
    Ok(pool.state.into_inner().unwrap_or_else(PoisonError::into_inner).queue)
}

impl<Q> Pool<Q> {
    fn lock(&self) -> MutexGuard<'_, State<Q>> {
        self.state.lock().unwrap_or_else(Self::recover)
    }

    /// A worker panicked inside the queue, which must not be used again.
    fn recover(error: PoisonError<MutexGuard<'_, State<Q>>>) -> MutexGuard<'_, State<Q>> {
        let mut state = error.into_inner();
        state.is_over = true;
        state
    }
}

impl<Q: Queue> Pool<Q> {
    fn serve(&self, work: &impl Fn(Q::Work) -> Q::Ended) {
        let _leaving = Leaving(self);
        let mut state = self.lock();
        while !state.is_over {
            if let Some(next) = state.queue.take() {
                state.running += 1;
                let should_wake = state.asleep > 0 && state.queue.has_more();
                state.asleep -= usize::from(should_wake);
                drop(state);
                if should_wake {
                    self.changed.notify_one();
                }
                let ended = work(next);
                state = self.lock();
                state.running -= 1;
                if !state.is_over {
                    state.queue.finish(ended);
                }
            } else if state.running == 0 {
                break;
            } else {
                // The waker counts it awake. A spurious wake-up costs only one needless signal.
                state.asleep += 1;
                state = self.changed.wait(state).unwrap_or_else(Self::recover);
            }
        }
    }
}

impl<Q> Drop for Leaving<'_, Q> {
    fn drop(&mut self) {
        self.0.lock().is_over = true;
        self.0.changed.notify_all();
    }
}
