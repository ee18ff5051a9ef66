//! Which failures are worth another attempt, and how long to wait before it.
//!
//! The policy is that of Hugging Face's own client: 408, 429, 5xx, timeouts and dropped
//! connections are tried again, after waits that double from one second to eight.

use std::io::{self, ErrorKind};
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use ureq::Body;
use ureq::http::{Response, StatusCode};

use crate::error::Cause;

/// Unit tests do not wait for real.
const FIRST_WAIT: Duration = Duration::from_millis(if cfg!(test) { 1 } else { 1000 });

/// A server that asks for a longer wait than this is given up on.
const LONGEST_REQUESTED_WAIT: Duration = Duration::from_secs(300);

/// Why an attempt failed.
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct Failure {
    cause: Cause,
    /// Whether another attempt might succeed.
    transient: bool,
    /// The wait that the server asked for in a `Retry-After` header.
    requested_wait: Duration,
}

impl Failure {
    /// A failure that another attempt would only repeat.
    pub fn permanent(cause: impl Into<Cause>) -> Self {
        Self {
            cause: cause.into(),
            transient: false,
            requested_wait: Duration::ZERO,
        }
    }

    fn transient(cause: impl Into<Cause>) -> Self {
        Self {
            transient: true,
            ..Self::permanent(cause)
        }
    }

    pub(super) fn from_status(response: &Response<Body>) -> Self {
        let status = response.status();
        let may_pass = status.is_server_error()
            || status == StatusCode::REQUEST_TIMEOUT
            || status == StatusCode::TOO_MANY_REQUESTS;
        let requested_wait = requested_wait(response).unwrap_or_default();
        Self {
            cause: format!("the server answered {status}").into(),
            transient: may_pass && requested_wait <= LONGEST_REQUESTED_WAIT,
            requested_wait,
        }
    }
}

fn requested_wait(response: &Response<Body>) -> Option<Duration> {
    let header = response.headers().get("retry-after")?;
    let seconds = header.to_str().ok()?.trim().parse().ok()?;
    Some(Duration::from_secs(seconds))
}

/// An error of the connection. For an error of a local file, use [`Failure::permanent`].
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::from(ureq::Error::from(error))
    }
}

impl From<ureq::Error> for Failure {
    fn from(error: ureq::Error) -> Self {
        // An unknown host or a refused certificate is not retried, so that a machine with no
        // network gets its error at once.
        let transient = match &error {
            ureq::Error::Io(cause) => matches!(
                cause.kind(),
                ErrorKind::UnexpectedEof
                    | ErrorKind::ConnectionReset
                    | ErrorKind::ConnectionAborted
                    | ErrorKind::ConnectionRefused
                    | ErrorKind::BrokenPipe
                    | ErrorKind::Interrupted
                    | ErrorKind::TimedOut
            ),
            ureq::Error::Timeout(_) | ureq::Error::ConnectionFailed => true,
            _ => false,
        };
        if transient {
            Self::transient(error)
        } else {
            Self::permanent(error)
        }
    }
}

/// Calls `attempt` until it succeeds, fails for good, or has been repeated `retries` times.
pub fn retry<T>(
    retries: usize,
    mut attempt: impl FnMut() -> Result<T, Failure>,
) -> Result<T, Failure> {
    let mut waits = ExponentialBuilder::new()
        .with_min_delay(FIRST_WAIT)
        .with_max_delay(8 * FIRST_WAIT)
        .with_max_times(retries)
        .build();
    loop {
        let failure = match attempt() {
            Err(failure) if failure.transient => failure,
            outcome => return outcome,
        };
        match waits.next() {
            Some(wait) => std::thread::sleep(wait.max(failure.requested_wait)),
            None => return Err(failure),
        }
    }
}
