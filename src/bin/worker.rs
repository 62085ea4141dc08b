//! The worker's WebAssembly module.

fn main() {
    playground::answers::serve(playground::query::Request::answer_as_worker);
}
