//! Standard output and standard error: colour and progress on a terminal, and plain text anywhere else.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use anstyle::{AnsiColor, Style};

use crate::status::Failure;

/// Work that ends within one tick shows no progress.
const TICK: Duration = Duration::from_millis(300);
const PROGRESS_WIDTH: usize = 64;

const BAD: Style = AnsiColor::Red.on_default().bold();
const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
const GOOD: Style = AnsiColor::Green.on_default().bold();
const LABELS: [(&str, Style); 9] = [
    ("error:", BAD),
    ("hazard:", BAD),
    ("mismatch:", BAD),
    ("HURT:", BAD),
    ("warning:", DOUBTFUL),
    ("not compared:", DOUBTFUL),
    ("note:", AnsiColor::Cyan.on_default()),
    ("match:", GOOD),
    ("helped:", GOOD),
];

struct Progress {
    activity: String,
    is_shown: bool,
}

static PROGRESS: Mutex<Progress> = Mutex::new(Progress { activity: String::new(), is_shown: false });

fn lock() -> MutexGuard<'static, Progress> {
    PROGRESS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Says what is being done, from now until the next output.
pub fn progress(activity: impl Into<String>) {
    static TICKER: Once = Once::new();
    lock().activity = activity.into();
    TICKER.call_once(|| {
        if io::stderr().is_terminal() {
            thread::spawn(tick);
        }
    });
}

fn tick() {
    let start = Instant::now();
    loop {
        thread::sleep(TICK);
        let mut progress = lock();
        if !progress.activity.is_empty() {
            let line = format!("{} ({} s)", progress.activity, start.elapsed().as_secs());
            progress.is_shown = write!(io::stderr(), "\r{line:PROGRESS_WIDTH$.PROGRESS_WIDTH$}").is_ok();
        }
    }
}

fn end_progress() {
    let mut progress = lock();
    progress.activity.clear();
    if std::mem::take(&mut progress.is_shown) {
        write!(io::stderr(), "\r{:PROGRESS_WIDTH$}\r", "").ok();
    }
}

/// Prints text, ending it with a newline.
pub fn print(text: &str) -> Result<(), Failure> {
    write_bytes(as_lines(text).as_bytes())
}

/// Prints text for people, with its labels in colour.
pub fn print_report(text: &str) -> Result<(), Failure> {
    write_to(anstream::stdout().lock(), coloured(&as_lines(text)).as_bytes())
}

pub fn print_json(value: &impl serde::Serialize) -> Result<(), Failure> {
    print(&serde_json::to_string(value).map_err(|error| Failure::refused(error.to_string()))?)
}

pub fn write_bytes(bytes: &[u8]) -> Result<(), Failure> {
    write_to(io::stdout().lock(), bytes)
}

/// Writes a line to standard error, if that is still open.
pub fn remark(message: &str) {
    write_to(anstream::stderr(), coloured(&as_lines(message)).as_bytes()).ok();
}

/// A reader that has gone away, as `head` does, is no failure.
fn write_to(mut stream: impl Write, bytes: &[u8]) -> Result<(), Failure> {
    end_progress();
    match stream.write_all(bytes).and_then(|()| stream.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::refused(format!("cannot write: {error}")))
        }
        _ => Ok(()),
    }
}

fn as_lines(text: &str) -> String {
    lab::printable(text) + if text.is_empty() || text.ends_with('\n') { "" } else { "\n" }
}

/// The first label of each line.
fn coloured(text: &str) -> String {
    let paint = |line: &str| {
        let found = LABELS.iter().filter_map(|&(label, style)| Some((line.find(label)?, label, style)));
        match found.min_by_key(|&(at, ..)| at) {
            Some((_, label, style)) => line.replacen(label, &format!("{style}{label}{style:#}"), 1),
            None => line.to_owned(),
        }
    };
    text.split_inclusive('\n').map(paint).collect()
}
