//! Owns the worker: queues requests, gives up on those that nobody waits for, and survives its death.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use gloo_events::EventListener;
use gloo_timers::callback::Timeout;
use lab::link::Session;
use wasm_bindgen::JsCast;
use web_sys::{MessageEvent, Worker};
use yew::prelude::*;

use super::store::Store;
use super::{host, shelf, use_shared};
use crate::query::{Message, Query, READY, Request};

/// A restart costs about this much, so work that nobody waits for may run this long.
const PATIENCE_MS: u32 = 150;
/// Longer work is shown, with a way to cancel it.
const NOTICEABLE_MS: u32 = 400;
/// If the page is closed during longer work, it does not start again by itself.
const SUSPICIOUS_MS: u32 = 5000;

thread_local! {
    static ENGINE: RefCell<Engine> = RefCell::default();
}

/// The latest answer to a query. While a newer one is on its way, it is not `is_current`.
pub struct Answer<T> {
    pub result: Option<Rc<lab::Result<T>>>,
    pub is_current: bool,
}

impl<T> Answer<T> {
    /// Possibly stale, so it must be shown as such.
    pub fn latest(&self) -> Option<&T> {
        self.result.as_deref()?.as_ref().ok()
    }

    pub fn current(&self) -> Option<&T> {
        self.latest().filter(|_| self.is_current)
    }

    pub fn error(&self) -> Option<&lab::Error> {
        self.result.as_deref()?.as_ref().err()
    }
}

impl<T: 'static> Answer<T> {
    /// Makes something of each row of the answer, without copying it.
    pub fn rows<R: Default>(&self, row: impl Fn(&T, u32) -> R + 'static) -> Callback<u32, R> {
        let answer = self.clone();
        Callback::from(move |number| answer.latest().map(|value| row(value, number)).unwrap_or_default())
    }
}

impl<T> Clone for Answer<T> {
    fn clone(&self) -> Self {
        Answer { result: self.result.clone(), is_current: self.is_current }
    }
}

impl<T> PartialEq for Answer<T> {
    fn eq(&self, other: &Self) -> bool {
        let address = |answer: &Self| answer.result.as_ref().map(Rc::as_ptr);
        self.is_current == other.is_current && address(self) == address(other)
    }
}

/// Keeps a query about the store's session answered.
#[hook]
pub fn use_answer<Q: Query>(query: Option<Q>) -> Answer<Q::Answer> {
    let store = use_shared::<Store>();
    let asked = query.filter(|_| !store.paused).map(|query| (store.session().clone(), query));
    let answered = use_state(|| None);
    use_effect_with(asked.clone(), {
        let answered = answered.setter();
        move |asked| {
            let ticket = asked.clone().map(|(session, query)| {
                let question = (session.clone(), query.clone());
                ask(session, query, move |result| answered.set(Some((question, Rc::new(result)))))
            });
            move || drop(ticket)
        }
    });
    let (question, result) = (*answered).clone().unzip();
    Answer { result, is_current: asked.is_some() && question == asked }
}

/// What the worker has been doing for a noticeable time.
#[hook]
pub fn use_activity() -> Option<&'static str> {
    let activity = use_state_eq(|| None);
    let setter = activity.setter();
    use_effect_with((), |()| {
        ENGINE.with_borrow_mut(|engine| engine.show = Callback::from(move |now| setter.set(now)))
    });
    *activity
}

/// Dropping it withdraws the request.
pub struct Ticket(u64);

pub fn ask<Q: Query>(
    session: Rc<Session>,
    query: Q,
    reply: impl FnOnce(lab::Result<Q::Answer>) + 'static,
) -> Ticket {
    let read =
        |json: &str| serde_json::from_str(json).unwrap_or_else(|error| Err(failure(&error.to_string())));
    let reply = Box::new(move |json: Result<&str, &str>| reply(json.map_err(failure).and_then(read)));
    ENGINE.with_borrow_mut(|engine| {
        engine.tickets += 1;
        engine.queue.push_back(Job {
            ticket: engine.tickets,
            session,
            request: query.into(),
            reply: Some(reply),
        });
        // One change makes several panes ask, and the most urgent of them must go first.
        wasm_bindgen_futures::spawn_local(async { ENGINE.with_borrow_mut(Engine::advance) });
        Ticket(engine.tickets)
    })
}

fn failure(cause: &str) -> lab::Error {
    let mut error = lab::Error::default();
    cause.clone_into(&mut error.cause);
    error
}

impl Drop for Ticket {
    fn drop(&mut self) {
        ENGINE.with_borrow_mut(|engine| {
            engine.queue.retain(|job| job.ticket != self.0);
            if let Some(running) = engine.running.as_mut().filter(|running| running.job.ticket == self.0) {
                running.job.reply = None;
                running.timers.push(Timeout::new(PATIENCE_MS, || finish(Err("cancelled"))));
            }
        });
    }
}

/// Takes the answer's JSON, or why there is none.
type Reply = Box<dyn FnOnce(Result<&str, &str>)>;

struct Job {
    ticket: u64,
    session: Rc<Session>,
    request: Request,
    reply: Option<Reply>,
}

struct Running {
    job: Job,
    timers: Vec<Timeout>,
}

struct Thread {
    worker: Worker,
    is_ready: bool,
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
    show: Callback<Option<&'static str>>,
}

impl Thread {
    fn start() -> Thread {
        let worker = host::start_worker();
        let on_message = EventListener::new(&worker, "message", |event| {
            match event.unchecked_ref::<MessageEvent>().data().as_string().as_deref() {
                Some(READY) => ENGINE.with_borrow_mut(|engine| {
                    engine.thread.iter_mut().for_each(|thread| thread.is_ready = true);
                    engine.advance();
                }),
                json => finish(json.ok_or("the worker's answer is not text")),
            }
        });
        let on_error = EventListener::new(&worker, "error", |_| died());
        Thread { worker, is_ready: false, session: None, _listeners: [on_message, on_error] }
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}

impl Engine {
    /// Sends the next job, if there is one and the worker is free.
    fn advance(&mut self) {
        if self.running.is_some() || self.queue.is_empty() {
            return;
        }
        let thread = self.thread.get_or_insert_with(Thread::start);
        let most_urgent = (0..self.queue.len()).min_by_key(|&index| rank(&self.queue[index].request));
        let Some(job) = most_urgent.filter(|_| thread.is_ready).and_then(|index| self.queue.remove(index))
        else {
            return;
        };
        let is_new = thread.session.replace(job.session.clone()).is_none_or(|sent| sent != job.session);
        let message = Message { session: is_new.then(|| job.session.clone()), request: job.request.clone() };
        thread.worker.post_message(&serde_json::to_string(&message).unwrap_or_default().into()).ok();
        let (show, activity) = (self.show.clone(), job.request.activity());
        let timers = vec![
            Timeout::new(NOTICEABLE_MS, move || show.emit(Some(activity))),
            Timeout::new(SUSPICIOUS_MS, || shelf::set_suspect(true)),
        ];
        self.running = Some(Running { job, timers });
    }
}

fn rank(request: &Request) -> u8 {
    match request {
        Request::Compile(_) => 0,
        Request::Run(_) => 1,
        Request::Draw(_) => 3,
        _ => 2,
    }
}

/// Ends the running job. Without an answer the worker is replaced. The reply comes last, as it may ask again.
fn finish(answer: Result<&str, &str>) {
    let (running, show) = ENGINE.with_borrow_mut(|engine| {
        if answer.is_err() {
            engine.thread = None;
        }
        let running = engine.running.take();
        engine.advance();
        (running, engine.show.clone())
    });
    show.emit(None);
    let Some(Job { request, reply, .. }) = running.map(|running| running.job) else { return };
    if answer.is_ok() && matches!(request, Request::Compile(_)) {
        shelf::set_suspect(false);
    }
    if let Some(reply) = reply {
        reply(answer);
    }
}

fn died() {
    let never_started =
        ENGINE.with_borrow_mut(|engine| engine.running.is_none().then(|| std::mem::take(&mut engine.queue)));
    let Some(waiting) = never_started else {
        shelf::set_suspect(true);
        return finish(Err(
            "the compiler crashed on this input, and has been restarted; please report it with a link",
        ));
    };
    let cause = "the compiler could not be loaded; check the connection and reload the page";
    finish(Err(cause));
    waiting.into_iter().filter_map(|job| job.reply).for_each(|reply| reply(Err(cause)));
}
