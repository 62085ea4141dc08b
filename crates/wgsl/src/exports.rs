//! The functions of the wasm module, which are those of glslang's. There is one request at a time, so one buffer serves.
#![allow(unsafe_code)]

use std::cell::RefCell;

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

fn keep(bytes: Vec<u8>) -> *mut u8 {
    BUFFER.set(bytes);
    BUFFER.with_borrow_mut(Vec::as_mut_ptr)
}

#[unsafe(no_mangle)]
extern "C" fn allocate(length: usize) -> *mut u8 {
    keep(vec![0; length])
}

#[unsafe(no_mangle)]
extern "C" fn compile(_request: *const u8, _length: usize) -> *mut u8 {
    let answer = crate::translate(&BUFFER.take());
    keep([&(answer.len() as u32).to_le_bytes(), &answer[..]].concat())
}

#[unsafe(no_mangle)]
extern "C" fn release(_bytes: *mut u8) {}
