//! The WebAssembly module of the inspector, the clerk and the verifier.

use playground::query::Role;

fn main() {
    playground::answers::serve(|request, bench| match request.role() {
        Role::Inspector => request.answer_as_inspector(bench),
        Role::Clerk => request.answer_as_clerk(bench),
        _ => request.answer_as_verifier(bench),
    });
}
