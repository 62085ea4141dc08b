//! The driver's side of a shader run: resources, const layout and results.
