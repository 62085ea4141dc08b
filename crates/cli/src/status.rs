//! How a command ends.

use std::process::ExitCode;

use crate::terminal::remark;

/// The exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Fine = 0,
    Refused = 1,
    WrongUsage = 2,
    /// A hazard or a mismatch was found.
    Finding = 3,
    NotCompared = 4,
}

/// A command that could not do its work.
pub struct Failure {
    status: Status,
    message: String,
}

pub type Outcome = Result<Status, Failure>;

impl Failure {
    pub fn refused(message: String) -> Failure {
        Failure { status: Status::Refused, message }
    }

    pub fn usage(message: &str) -> Failure {
        Failure { status: Status::WrongUsage, message: message.to_owned() }
    }

    pub fn into_message(self) -> String {
        self.message
    }

    pub fn report(self) -> Status {
        remark(&format!("error: {}", self.message));
        self.status
    }
}

impl From<lab::Error> for Failure {
    fn from(error: lab::Error) -> Failure {
        let (status, file) = match error.kind {
            lab::ErrorKind::Options if error.line > 0 => (Status::Refused, "in the rules: "),
            lab::ErrorKind::Options => (Status::WrongUsage, ""),
            lab::ErrorKind::Listing => (Status::Refused, "in --listing: "),
            lab::ErrorKind::Inputs => (Status::Refused, "in --inputs: "),
            lab::ErrorKind::Facts => (Status::Refused, "in --facts: "),
            lab::ErrorKind::Exercise => (Status::Refused, "in the exercise: "),
            _ => (Status::Refused, ""),
        };
        Failure { status, message: format!("{file}{error}") }
    }
}

/// clap quotes the arguments, and a file's name may hold anything. Help is printed as clap does it.
impl From<clap::Error> for Failure {
    fn from(error: clap::Error) -> Failure {
        let text = error.to_string();
        match text.strip_prefix("error: ") {
            Some(message) => Failure { status: Status::WrongUsage, message: message.to_owned() },
            None => error.exit(),
        }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> ExitCode {
        ExitCode::from(status as u8)
    }
}
