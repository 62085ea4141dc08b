//! The program of the page's thread.

fn main() {
    console_error_panic_hook::set_once();
    ir3lab_playground::page::start();
}
