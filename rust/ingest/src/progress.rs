//! Progress, warnings and cancellation, shared by a long job and the thread that watches it.

use std::sync::Mutex;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU8, AtomicU64};

use crate::{Error, Result};

const RUNNING: u8 = 0;
const CANCELLED: u8 = 1;
const COMMITTING: u8 = 2;

/// How far a job has come, and whether it should stop.
#[derive(Default)]
pub struct Progress {
    done: AtomicU64,
    total: AtomicU64,
    state: AtomicU8,
    warnings: Mutex<Vec<String>>,
}

impl Progress {
    /// Source bytes dealt with, and all that there are.
    pub fn bytes(&self) -> (u64, u64) {
        (self.done.load(Relaxed), self.total.load(Relaxed))
    }

    /// Asks the job to stop. If this returns true, the job will never commit.
    pub fn cancel(&self) -> bool {
        self.state.compare_exchange(RUNNING, CANCELLED, SeqCst, SeqCst) != Err(COMMITTING)
    }

    /// What the user should be told, since this was last called.
    pub fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut self.warnings.lock().expect("pushing does not panic"))
    }

    /// Queues a message for the user.
    pub fn warn(&self, message: String) {
        self.warnings.lock().expect("pushing does not panic").push(message);
    }

    /// Queues the first of several similar messages, with a count of the rest.
    pub fn warn_once(&self, messages: impl IntoIterator<Item = String>) {
        let mut messages = messages.into_iter();
        match (messages.next(), messages.count()) {
            (None, _) => {}
            (Some(only), 0) => self.warn(only),
            (Some(first), more) => self.warn(format!("{first}, and {more} more like it")),
        }
    }

    /// Adds to the total.
    pub fn expect(&self, bytes: u64) {
        self.total.fetch_add(bytes, Relaxed);
    }

    /// Counts `bytes` as done.
    pub fn advance(&self, bytes: u64) {
        self.done.fetch_add(bytes, Relaxed);
    }

    /// Fails if the job has been cancelled.
    pub fn check(&self) -> Result<()> {
        match self.state.load(Relaxed) {
            CANCELLED => Err(Error::Interrupted),
            _ => Ok(()),
        }
    }

    /// Passes the point after which the job can no longer be cancelled.
    pub fn begin_commit(&self) -> Result<()> {
        match self.state.compare_exchange(RUNNING, COMMITTING, SeqCst, SeqCst) {
            Err(CANCELLED) => Err(Error::Interrupted),
            _ => Ok(()),
        }
    }
}
