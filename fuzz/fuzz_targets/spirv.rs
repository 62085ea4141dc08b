#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| ir3lab_fuzz::spirv(bytes));
