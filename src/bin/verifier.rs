//! The WebAssembly module of the verifier and of the clerk.

use playground::query::Role;

fn main() {
    playground::answers::serve(|request, bench| match request.role() {
        Role::Clerk => request.answer_as_clerk(bench),
        _ => request.answer_as_verifier(bench),
    });
}
