//! A cycle-counting emulator of Adreno shader cores.
