//! Mesa's NIR: the IR, its text, passes and an interpreter.
