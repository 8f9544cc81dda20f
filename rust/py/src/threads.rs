//! Running long jobs off the Python thread, which stays free to report and to see Ctrl-C.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use toolvane_ingest::Progress;

use crate::errors::UsageError;
use crate::stack::STACK_BYTES;

const MAX_THREADS: isize = 1024;
const POLL: Duration = Duration::from_millis(50);
/// How long a cancelled job may tidy up before it is left to finish on its own.
const GRACE: Duration = Duration::from_millis(300);

/// Runs `work` on a pool of its own, by default with a thread for each core.
///
/// `report` is called with the bytes done and their total. An exception from it or from a signal
/// handler cancels the job.
pub fn run<T: Send + 'static>(
    py: Python<'_>,
    threads: Option<isize>,
    report: Option<&Bound<'_, PyAny>>,
    work: impl FnOnce(&Progress) -> T + Send + 'static,
) -> PyResult<T> {
    if threads.is_some_and(|threads| !(1..=MAX_THREADS).contains(&threads)) {
        let message = format!("threads must be at least 1 and at most {MAX_THREADS}");
        return Err(UsageError::new_err(message));
    }
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads.map_or(0, isize::unsigned_abs))
        .stack_size(STACK_BYTES)
        // Without a handler, rayon aborts the process. With one, the channel just closes.
        .panic_handler(drop)
        .build()
        .map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
    let progress = Arc::new(Progress::default());
    let (sender, mut receiver) = mpsc::channel();
    let shared = Arc::clone(&progress);
    pool.spawn(move || drop(sender.send(work(&shared))));

    let mut wait = |time| {
        let receiver = &mut receiver;
        py.detach(move || receiver.recv_timeout(time))
    };
    let notify = || {
        for warning in progress.take_warnings() {
            let logger = py.import("logging")?.call_method1("getLogger", ("toolvane",))?;
            logger.call_method1("warning", (warning,))?;
        }
        report.map_or(Ok(()), |report| report.call1(progress.bytes()).map(drop))
    };
    loop {
        match wait(POLL) {
            Ok(result) => return notify().map(|()| result),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                return Err(PyRuntimeError::new_err("a worker thread panicked"));
            }
        }
        if let Err(error) = py.check_signals().and_then(|()| notify()) {
            drop(wait(if progress.cancel() { GRACE } else { Duration::MAX }));
            return Err(error);
        }
    }
}
