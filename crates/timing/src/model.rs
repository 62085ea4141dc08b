//! A value for each parameter, with where it is from.

use std::ops::Index;

use isa::Gpu;

use crate::Parameter;

/// How a value is known, and from what.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// On this very chip, by someone else.
    Measured(&'static str),
    Documented(&'static str),
    Guessed(&'static str),
    /// By the user.
    Given,
}

impl Source {
    pub fn kind(self) -> &'static str {
        match self {
            Source::Measured(_) => "measured",
            Source::Documented(_) => "documented",
            Source::Guessed(_) => "guessed",
            Source::Given => "given",
        }
    }

    pub fn origin(self) -> &'static str {
        match self {
            Source::Measured(origin) | Source::Documented(origin) | Source::Guessed(origin) => origin,
            Source::Given => "",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub gpu: &'static Gpu,
    values: [(f64, Source); Parameter::ALL.len()],
}

impl Model {
    /// `None` before a6xx, of which too little is public.
    pub fn of(gpu: &'static Gpu) -> Option<Model> {
        let chip = crate::chips::Chip::of(gpu)?;
        Some(Model { gpu, values: std::array::from_fn(|index| chip.value(Parameter::ALL[index])) })
    }

    pub fn source(&self, parameter: Parameter) -> Source {
        self.values[parameter as usize].1
    }

    /// Fails with what the value must be.
    pub fn set(&mut self, parameter: Parameter, value: f64) -> Result<(), String> {
        let range = parameter.range();
        if !range.contains(&value) || parameter.is_whole() && value.fract() != 0.0 {
            let kind = if parameter.is_whole() { "whole number" } else { "number" };
            return Err(format!(
                "{} must be a {kind} from {} to {}",
                parameter.name(),
                range.start(),
                range.end()
            ));
        }
        self.values[parameter as usize] = (value, Source::Given);
        Ok(())
    }

    /// For a whole parameter.
    pub fn count(&self, parameter: Parameter) -> u32 {
        self[parameter] as u32
    }
}

impl Index<Parameter> for Model {
    type Output = f64;

    fn index(&self, parameter: Parameter) -> &f64 {
        &self.values[parameter as usize].0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_chip_from_a6xx_on_has_a_model_whose_values_could_be_given() {
        for gpu in Gpu::CHIPS {
            let model = Model::of(gpu);
            assert_eq!(model.is_some(), gpu.generation >= isa::Generation::A6xx, "{gpu}");
            for (mut model, &parameter) in model.into_iter().cycle().zip(Parameter::ALL) {
                assert_eq!(model.set(parameter, model[parameter]), Ok(()), "{gpu}");
            }
        }
    }
}
