//! The program of the Web Worker.

fn main() {
    console_error_panic_hook::set_once();
    ir3lab_playground::worker::start();
}
