//! The ir3lab API: compile, run, check and share Adreno shaders.
