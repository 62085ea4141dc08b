//! A Web Worker's life: it keeps the page's session, and answers each message about it.

use std::cell::RefCell;
use std::rc::Rc;

use gloo_events::EventListener;
use js_sys::Uint8Array;
use wasm_bindgen::{JsCast, UnwrapThrowExt};
use wasm_bindgen_futures::spawn_local;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

use super::{Bench, Surroundings, libraries};
use crate::query::{self, Message, Reply};

pub fn serve() {
    console_error_panic_hook::set_once();
    let surroundings = Surroundings {
        microseconds: || scope().performance().map_or(0.0, |clock| clock.now() * 1000.0),
        report: |progress| send(&Reply::Progress(progress)),
    };
    #[cfg(target_family = "wasm")]
    workbench::set_loader(libraries::call);
    let bench = Rc::new(RefCell::new(Bench::new(Default::default(), surroundings)));
    // What is thrown here reaches the page as the worker's death.
    let listener = EventListener::new(&scope(), "message", move |event| {
        let bytes = event.unchecked_ref::<MessageEvent>().data().unchecked_into::<Uint8Array>().to_vec();
        let Message { session, request } = query::decode(&bytes).unwrap_throw();
        if let Some(json) = session {
            bench.replace(Bench::new(serde_json::from_str(&json).unwrap_throw(), surroundings));
        }
        let first = request.answer(&bench.borrow()).unwrap_throw();
        let Some(library) = libraries::take_missed() else { return send(&Reply::Answer(&first)) };
        send(&Reply::Loading(library));
        let bench = bench.clone();
        // The page sends nothing more until it has its answer.
        spawn_local(async move {
            libraries::load(library).await;
            let Message { request, .. } = query::decode(&bytes).unwrap_throw();
            bench.replace_with(|old| Bench::new(std::mem::take(&mut old.session), surroundings));
            let second = request.answer(&bench.borrow()).unwrap_throw();
            libraries::take_missed();
            send(&Reply::Answer(&second));
        });
    });
    listener.forget();
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn send(reply: &Reply) {
    scope().post_message(&Uint8Array::from(&*query::encode(reply))).unwrap_throw();
}
