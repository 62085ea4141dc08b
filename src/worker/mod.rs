//! The worker's side: it keeps the page's session, and answers queries about it through `lab`.

mod answers;
mod diff;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use gloo_events::EventListener;
use lab::link::Session;
use wasm_bindgen::{JsCast, UnwrapThrowExt};
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

use crate::query::{Message, Query, READY};

pub fn start() {
    let scope: DedicatedWorkerGlobalScope = js_sys::global().unchecked_into();
    let (bench, replies) = (RefCell::new(Bench::default()), scope.clone());
    // What is thrown here reaches the page as the worker's death.
    let listener = EventListener::new(&scope, "message", move |event| {
        let json = event.unchecked_ref::<MessageEvent>().data().as_string().unwrap_throw();
        let Message { session, request } = serde_json::from_str(&json).unwrap_throw();
        if let Some(session) = session {
            bench.replace(Bench::new(session));
        }
        replies.post_message(&request.answer(&bench.borrow()).unwrap_throw().into()).unwrap_throw();
    });
    listener.forget();
    scope.post_message(&READY.into()).unwrap_throw();
}

/// A session, and what has been worked out about it so far.
#[derive(Default)]
pub(crate) struct Bench {
    session: Rc<Session>,
    runner: OnceCell<lab::Result<lab::Runner>>,
    passes: OnceCell<lab::Result<Vec<lab::Pass>>>,
}

impl Bench {
    pub fn new(session: Rc<Session>) -> Bench {
        Bench { session, ..Bench::default() }
    }

    fn runner(&self) -> lab::Result<&lab::Runner> {
        let Session { source, options, run, .. } = &*self.session;
        self.runner.get_or_init(|| lab::Runner::new(source, options, run)).as_ref().map_err(Clone::clone)
    }

    fn passes(&self) -> lab::Result<&Vec<lab::Pass>> {
        let Session { source, options, run, .. } = &*self.session;
        let record = || lab::Compiler::for_run(source, options, run)?.passes(&microseconds);
        self.passes.get_or_init(record).as_ref().map_err(Clone::clone)
    }
}

fn microseconds() -> f64 {
    let clock = js_sys::global().unchecked_into::<DedicatedWorkerGlobalScope>().performance();
    clock.map_or(0.0, |clock| clock.now() * 1000.0)
}

pub(crate) trait Answer: Query {
    fn answer(self, bench: &Bench) -> lab::Result<Self::Answer>;
}
