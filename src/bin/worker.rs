//! The WebAssembly module of all four workers.

fn main() {
    playground::answers::serve();
}
