//! Compiles NIR to Adreno ir3 machine code.
