//! Owns the workers: queues requests, gives up on those that nobody waits for, and survives a worker's death.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use gloo_events::EventListener;
use gloo_timers::callback::Timeout;
use js_sys::Uint8Array;
use lab::link::Session;
use wasm_bindgen::JsCast;
use web_sys::{ErrorEvent, MessageEvent, Worker};
use yew::Callback;

use super::host;
use super::work::suspect;
use crate::query::{self, MOST_PAINTERS, Message, Progress, Query, Reply, Request, Role};

/// A restart costs about this much, so work that nobody waits for may run this long.
const PATIENCE_MS: u32 = 150;
const LOADING_PATIENCE_MS: u32 = 10_000;
/// If edits come faster than verdicts, the verifier waits for a pause this long, and leaves the cores to the worker.
const TYPING_PAUSE_MS: u32 = 1000;
/// Longer work is shown, with a way to cancel it.
const NOTICEABLE_MS: u32 = 400;
/// If the page is closed during longer work, it does not start again by itself.
const SUSPICIOUS_MS: u32 = 5000;
/// A longer answer is read in one task and drawn in the next, so that neither holds up the page.
const LONG_ANSWER_BYTES: usize = 100_000;

thread_local! {
    static ENGINES: RefCell<[Engine; Role::COUNT]> = RefCell::default();
}

fn with_engine<T>(role: Role, act: impl FnOnce(&mut Engine) -> T) -> T {
    ENGINES.with_borrow_mut(|engines| act(&mut engines[role.index()]))
}

pub fn show_progress_with(show: Callback<Option<Progress>>) {
    ENGINES.with_borrow_mut(|engines| engines.iter_mut().for_each(|engine| engine.show = show.clone()));
}

/// Dropping it withdraws the request.
pub struct Ticket {
    role: Role,
    number: u64,
}

pub fn ask<Q: Query>(
    session: Rc<Session>,
    query: Q,
    reply: impl FnOnce(lab::Result<Q::Answer>) + 'static,
) -> Ticket {
    ask_of(Q::ROLE, session, query, reply)
}

pub fn ask_of<Q: Query>(
    role: Role,
    session: Rc<Session>,
    query: Q,
    reply: impl FnOnce(lab::Result<Q::Answer>) + 'static,
) -> Ticket {
    let read = |bytes: &[u8]| {
        query::decode(bytes).unwrap_or_else(|| Err(failure("the worker's answer is unreadable")))
    };
    let receive = move |answer: Result<&[u8], &str>| {
        let result = answer.map_err(failure).and_then(read);
        if answer.is_ok_and(|bytes| bytes.len() > LONG_ANSWER_BYTES) {
            Timeout::new(0, || reply(result)).forget();
        } else {
            reply(result);
        }
    };
    enqueue(role, session, query.into(), Box::new(receive))
}

pub async fn answer_to<Q: Query>(session: Rc<Session>, query: Q) -> lab::Result<Q::Answer> {
    let (sender, receiver) = yew::platform::pinned::oneshot::channel();
    let _ticket = ask(session, query, move |answer| drop(sender.send(answer)));
    receiver.await.unwrap_or_else(|_| Err(failure("cancelled")))
}

fn enqueue(role: Role, session: Rc<Session>, request: Request, receiver: Receiver) -> Ticket {
    with_engine(role, |engine| {
        engine.tickets += 1;
        engine.queue.push_back(Job {
            role,
            ticket: engine.tickets,
            session,
            request,
            receiver: Some(receiver),
        });
        // One change makes several panes ask, and the most urgent of them must go first.
        wasm_bindgen_futures::spawn_local(async { advance_all() });
        Ticket { role, number: engine.tickets }
    })
}

fn failure(cause: &str) -> lab::Error {
    let mut error = lab::Error::default();
    cause.clone_into(&mut error.cause);
    error
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let Ticket { role, number } = *self;
        // Others may have been waiting for its turn to pass.
        wasm_bindgen_futures::spawn_local(async { advance_all() });
        with_engine(role, |engine| {
            let mut jobs = engine.running.iter().map(|running| &running.job).chain(&engine.queue);
            if jobs.any(|job| job.ticket == number && matches!(job.request, Request::Verify(_))) {
                engine.rest = Some(Timeout::new(TYPING_PAUSE_MS, move || {
                    with_engine(role, |engine| engine.rest = None);
                    advance_all();
                }));
            }
            engine.queue.retain(|job| job.ticket != number);
            if let Some(running) = engine.running.as_mut().filter(|running| running.job.ticket == number) {
                running.job.receiver = None;
                running.timers.push(Timeout::new(PATIENCE_MS, move || give_up(role)));
            }
        });
    }
}

/// Ends work that nobody waits for. A worker that is starting a library gets longer, as the next would start it too.
fn give_up(role: Role) {
    let cancel = move || finish(role, Err("cancelled"));
    let is_spared = with_engine(role, |engine| {
        let loading = engine.running.as_mut().filter(|running| running.is_loading);
        loading.map(|running| running.timers.push(Timeout::new(LOADING_PATIENCE_MS, cancel))).is_some()
    });
    if !is_spared {
        cancel();
    }
}

/// Gives the running job to a new worker, which has the part of the module that this one lacked.
fn start_over(role: Role) {
    with_engine(role, |engine| {
        engine.thread = None;
        if let Some(running) = engine.running.take() {
            engine.send(running);
        }
    });
}

/// Takes the answer's bytes, or why there are none.
type Receiver = Box<dyn FnOnce(Result<&[u8], &str>)>;

struct Job {
    role: Role,
    ticket: u64,
    session: Rc<Session>,
    request: Request,
    receiver: Option<Receiver>,
}

struct Running {
    job: Job,
    timers: Vec<Timeout>,
    progress: Progress,
    is_noticeable: bool,
    is_suspected: bool,
    is_loading: bool,
}

struct Thread {
    worker: Worker,
    /// The session that it has been sent.
    session: Option<Rc<Session>>,
    _listeners: [EventListener; 2],
}

#[derive(Default)]
struct Engine {
    thread: Option<Thread>,
    running: Option<Running>,
    queue: VecDeque<Job>,
    tickets: u64,
    /// No job starts until this is over.
    rest: Option<Timeout>,
    show: Callback<Option<Progress>>,
}

impl Thread {
    fn start(role: Role) -> Thread {
        let worker = match role {
            Role::Worker => host::start_worker(),
            Role::Inspector | Role::Clerk | Role::Verifier | Role::Painter(_) => host::start_verifier(),
        };
        let on_message = EventListener::new(&worker, "message", move |event| {
            let Ok(bytes) = event.unchecked_ref::<MessageEvent>().data().dyn_into::<Uint8Array>() else {
                return start_over(role);
            };
            match query::decode(&bytes.to_vec()) {
                Some(Reply::Progress(progress)) => {
                    update_running(role, |running| running.progress = progress)
                }
                Some(Reply::Loading(library)) => update_running(role, |running| {
                    (running.is_loading, running.progress.activity) =
                        (true, format!("Loading {}", library.name()));
                }),
                Some(Reply::Answer(answer)) => finish(role, Ok(answer)),
                None => finish(role, Err("the worker's message is unreadable")),
            }
        });
        // Only a script that ran gives an `ErrorEvent`.
        let on_error = EventListener::new(&worker, "error", move |event| {
            if event.has_type::<ErrorEvent>() {
                if role.is_waited_for() {
                    suspect::mark_shown(true);
                }
                finish(
                    role,
                    Err(
                        "the compiler crashed on this input, and has been restarted; please report it with a link",
                    ),
                );
            } else {
                finish(
                    role,
                    Err("the compiler could not be loaded; check the connection and reload the page"),
                );
            }
        });
        Thread { worker, session: None, _listeners: [on_message, on_error] }
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}

/// The inspector, the verifier and the painters compile for themselves. They wait for the worker's code and result, which on a
/// machine with few cores they would hold up.
fn advance_all() {
    let is_awaited = with_engine(Role::Worker, |worker| {
        let mut jobs = worker.running.iter().map(|running| &running.job).chain(&worker.queue);
        jobs.any(|job| matches!(job.request, Request::Compile(_) | Request::Run(_)))
    });
    let painters = (0..MOST_PAINTERS).map(Role::Painter);
    let waiting = [Role::Inspector, Role::Verifier].into_iter().chain(painters).filter(|_| !is_awaited);
    [Role::Worker, Role::Clerk]
        .into_iter()
        .chain(waiting)
        .for_each(|role| with_engine(role, Engine::advance));
}

impl Engine {
    /// Sends the next job, if there is one and the worker is free.
    fn advance(&mut self) {
        let most_urgent = (0..self.queue.len()).min_by_key(|&index| rank(&self.queue[index].request));
        let Some(job) = most_urgent
            .filter(|_| self.running.is_none() && self.rest.is_none())
            .and_then(|index| self.queue.remove(index))
        else {
            return;
        };
        self.send(Running::new(job));
    }

    fn send(&mut self, running: Running) {
        let job = &running.job;
        let thread = self.thread.get_or_insert_with(|| Thread::start(job.role));
        let is_new = thread.session.replace(job.session.clone()).is_none_or(|sent| sent != job.session);
        let session = is_new.then(|| serde_json::to_string(&*job.session).unwrap_or_default());
        let message = query::encode(&Message { session, request: job.request.clone() });
        thread.worker.post_message(&Uint8Array::from(&*message)).ok();
        self.running = Some(running);
    }
}

impl Running {
    fn new(job: Job) -> Running {
        let mark = |running: &mut Running| {
            running.is_suspected = true;
            suspect::mark_shown(true);
        };
        let role = job.role;
        let notice = move || update_running(role, |running| running.is_noticeable = true);
        let mut timers = vec![];
        // The verifier's work holds up nothing, and of it only a reduction is waited for.
        if role.is_waited_for() || matches!(job.request, Request::Reduce(_)) {
            timers.push(Timeout::new(NOTICEABLE_MS, notice));
        }
        if role.is_waited_for() {
            timers.push(Timeout::new(SUSPICIOUS_MS, move || update_running(role, mark)));
        }
        let progress = Progress { activity: job.request.activity().to_owned(), share: None };
        Running { job, timers, progress, is_noticeable: false, is_suspected: false, is_loading: false }
    }
}

/// What a pane or a click waits for comes before what starts by itself.
fn rank(request: &Request) -> u8 {
    use Request::*;
    match request {
        Compile(_) | Compare(_) | NirValues(_) | FirstDifference(_) => 0,
        Run(_) | CompareResults(_) | Reduce(_) | Reprint(_) | Passes(_) | PassDiff(_) | Locate(_)
        | Computerator(_) | Override(_) => 1,
        Draw(_) | Play(_) | Tie(_) => 3,
        _ => 2,
    }
}

/// Changes the running job, and shows how it stands.
fn update_running(role: Role, change: impl FnOnce(&mut Running)) {
    let (show, progress) = with_engine(role, |engine| {
        engine.running.as_mut().map(change);
        let noticeable = engine.running.as_ref().filter(|running| running.is_noticeable);
        (engine.show.clone(), noticeable.map(|running| running.progress.clone()))
    });
    progress.into_iter().for_each(|progress| show.emit(Some(progress)));
}

/// Ends the running job. Without an answer the worker is replaced. The receiver comes last, as it may ask again.
fn finish(role: Role, answer: Result<&[u8], &str>) {
    let (running, show) = with_engine(role, |engine| {
        if answer.is_err() {
            engine.thread = None;
        }
        (engine.running.take(), engine.show.clone())
    });
    advance_all();
    let Some(Running { job, is_suspected, is_noticeable, .. }) = running else { return };
    if is_noticeable {
        show.emit(None);
    }
    if answer.is_ok() && (is_suspected || matches!(job.request, Request::Compile(_))) {
        suspect::mark_shown(false);
    }
    if let Some(receiver) = job.receiver {
        receiver(answer);
    }
}
