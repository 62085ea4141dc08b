//! Standard output and standard error: colour and progress on a terminal, and plain text anywhere else.

use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use anstyle::{AnsiColor, Style};
use workbench::is_unprintable;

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
    write_json(|output| serde_json::to_writer(output, value))
}

pub fn print_indented_json(value: &impl serde::Serialize) -> Result<(), Failure> {
    write_json(|output| serde_json::to_writer_pretty(output, value))
}

/// JSON may be six times the size of what it holds, so it is written as it is made.
fn write_json(write: impl FnOnce(&mut dyn Write) -> serde_json::Result<()>) -> Result<(), Failure> {
    end_progress();
    let mut output = Escaping(BufWriter::new(io::stdout().lock()));
    finished(
        write(&mut output)
            .map_err(io::Error::from)
            .and_then(|()| writeln!(output))
            .and_then(|()| output.flush()),
    )
}

/// Writes JSON with escapes for the characters that would steer a terminal. It takes whole characters at a time.
struct Escaping<W>(W);

impl<W: Write> Write for Escaping<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for piece in String::from_utf8_lossy(bytes).split_inclusive(is_unprintable) {
            match piece.chars().next_back().filter(|&last| is_unprintable(last)) {
                Some(last) => write!(self.0, "{}\\u{:04x}", piece.trim_end_matches(last), u32::from(last))?,
                None => self.0.write_all(piece.as_bytes())?,
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

pub fn write_bytes(bytes: &[u8]) -> Result<(), Failure> {
    write_to(io::stdout().lock(), bytes)
}

/// Writes a line to standard error, if that is still open.
pub fn remark(message: &str) {
    write_to(anstream::stderr(), coloured(&as_lines(message)).as_bytes()).ok();
}

fn write_to(mut stream: impl Write, bytes: &[u8]) -> Result<(), Failure> {
    end_progress();
    finished(stream.write_all(bytes).and_then(|()| stream.flush()))
}

/// A reader that has gone away, as `head` does, is no failure.
fn finished(written: io::Result<()>) -> Result<(), Failure> {
    match written {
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
