//! The Adreno ir3 instruction set: GPUs, encoding, assembly text and the hazard check.
