//! A Web Worker's life: it keeps the page's session, and answers each message about it.

use std::cell::RefCell;

use gloo_events::EventListener;
use js_sys::Uint8Array;
use wasm_bindgen::{JsCast, UnwrapThrowExt};
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

use super::{Bench, Surroundings};
use crate::query::{self, Message, Reply, Request};

pub fn serve(answer: fn(Request, &Bench) -> Option<Vec<u8>>) {
    console_error_panic_hook::set_once();
    let surroundings = Surroundings {
        microseconds: || scope().performance().map_or(0.0, |clock| clock.now() * 1000.0),
        report: |progress| send(&Reply::Progress(progress)),
    };
    let bench = RefCell::new(Bench::new(Default::default(), surroundings));
    // What is thrown here reaches the page as the worker's death.
    let listener = EventListener::new(&scope(), "message", move |event| {
        let bytes = event.unchecked_ref::<MessageEvent>().data().unchecked_into::<Uint8Array>().to_vec();
        let Message { session, request } = query::decode(&bytes).unwrap_throw();
        if let Some(json) = session {
            bench.replace(Bench::new(serde_json::from_str(&json).unwrap_throw(), surroundings));
        }
        send(&Reply::Answer(&answer(request, &bench.borrow()).unwrap_throw()));
    });
    listener.forget();
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn send(reply: &Reply) {
    scope().post_message(&Uint8Array::from(&*query::encode(reply))).unwrap_throw();
}
