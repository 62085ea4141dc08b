//! Work in a child process, so that a crash or an endless loop in it is only an error.

use std::io::{self, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitStatus;

/// A few lines of macros can expand for ever.
const MOST_SECONDS: u32 = 30;
/// Ends an answer. A host that reaps children itself leaves no exit status to ask for.
const COMPLETE: &[u8] = b"\0complete";

pub fn isolated(work: impl FnOnce() -> Vec<u8>) -> Result<Vec<u8>, String> {
    let cannot_start = |error: io::Error| format!("could not be started: {error}");
    let (mut reader, mut writer) = io::pipe().map_err(cannot_start)?;
    // SAFETY: the child only computes and writes to the pipe, and it leaves by `_exit`, so it never returns to the
    // caller. Should it wait for a lock that another thread held at this moment, the alarm ends it.
    let child = unsafe { libc::fork() };
    if child == 0 {
        // SAFETY: these take no pointers, and touch only the child's own state.
        unsafe {
            libc::signal(libc::SIGALRM, libc::SIG_DFL);
            libc::alarm(MOST_SECONDS);
            libc::close(libc::STDERR_FILENO);
        }
        let answer = catch_unwind(AssertUnwindSafe(work));
        let is_sent = answer.is_ok_and(|answer| writer.write_all(&[&answer, COMPLETE].concat()).is_ok());
        // SAFETY: it ends the child without running the parent's exit handlers.
        unsafe { libc::_exit(i32::from(!is_sent)) }
    }
    if child < 0 {
        return Err(cannot_start(io::Error::last_os_error()));
    }
    drop(writer);
    let (mut answer, mut status) = (Vec::new(), 0);
    let received = reader.read_to_end(&mut answer);
    // SAFETY: `status` is a valid place for the result.
    unsafe { libc::waitpid(child, &mut status, 0) };
    match answer.strip_suffix(COMPLETE).filter(|_| received.is_ok()) {
        Some(whole) => Ok(whole.to_vec()),
        None if ExitStatus::from_raw(status).signal() == Some(libc::SIGALRM) => {
            Err(format!("did not finish within {MOST_SECONDS} seconds"))
        }
        None => Err("crashed".to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_of_any_size_comes_back_and_a_crash_is_an_error() {
        assert_eq!(isolated(|| vec![7; 1 << 20]), Ok(vec![7; 1 << 20]));
        assert_eq!(isolated(|| std::process::abort()), Err("crashed".to_owned()));
    }
}
