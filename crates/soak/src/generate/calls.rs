//! Functions, which take words and give one back through a pointer, as those of SPIR-V do.

use super::{Features, Generator, Kind, Name, Variable};

/// The words that a function takes besides the pointer and the invocation's number.
const ARGUMENTS: usize = 2;

#[derive(Default)]
pub(super) struct Functions {
    /// All that are finished, to go after `main`.
    pub text: String,
    /// Only finished ones are called, so none is recursive.
    names: Vec<String>,
    /// Where the function under way leaves its result, unless it is `main`.
    pub result: Option<Name>,
}

impl Generator {
    /// Adds the result of a new or an old function to the first variable.
    pub(super) fn call(&mut self, depth: u32) {
        let known = self.rng.choice(&self.functions.names).cloned();
        let function = known.filter(|_| self.one_in(2)).unwrap_or_else(|| self.define_function(depth));
        let variable = self.text.new_identifier("result");
        self.text.line(format_args!("decl_var uint {variable}"));
        let pointer = self.text.define(32, format_args!("deref_var &{variable} (function_temp uint)"));
        let invocation = if self.invocation == Name::default() { self.text.word(0) } else { self.invocation };
        let arguments = [(); ARGUMENTS].map(|()| self.word(1).to_string()).join(", ");
        self.text.line(format_args!("call {function} {pointer}, {invocation}, {arguments}"));
        let value = self.text.load(32, "load_deref", &[pointer], "");
        self.accumulate(Variable { kind: Kind::WORD, value });
    }

    fn define_function(&mut self, depth: u32) -> String {
        let name = self.text.new_identifier("function");
        let mark = self.text.mark();
        let parameters = ["32"; 2 + ARGUMENTS].join(", ");
        self.text.line(format_args!("decl_function {name} ({parameters})\nimpl {name} {{"));
        let [pointer, invocation, arguments @ ..]: [Name; 2 + ARGUMENTS] =
            std::array::from_fn(|index| self.text.load(32, "load_param", &[], &format!("param_idx={index}")));
        let result = self.text.define(32, format_args!("deref_cast (uint *){pointer} (function_temp uint)"));

        // Nothing of the caller's is in scope.
        let arguments = arguments.map(|value| Variable { kind: Kind::WORD, value });
        let variables = std::mem::replace(&mut self.variables, arguments.into());
        let invocation = std::mem::replace(&mut self.invocation, invocation);
        let outer_result = self.functions.result.replace(result);
        let array = self.array.take();
        let has_structs = std::mem::take(&mut self.has_structs);
        if self.has(Features::STRUCTS) && self.one_in(4) {
            self.declare_structs();
        }
        self.fuel += 2;
        self.statements(depth, None);
        self.give_result();
        self.text.line("}");
        self.variables = variables;
        self.invocation = invocation;
        self.functions.result = outer_result;
        self.array = array;
        self.has_structs = has_structs;

        self.functions.text += &self.text.take_since(mark);
        self.functions.names.push(name.clone());
        name
    }

    fn give_result(&mut self) {
        let Some(result) = self.functions.result else { return };
        let values = Vec::from_iter(self.variables.iter().map(|variable| variable.value));
        let difference = self.text.alu(32, "isub", &values);
        self.text.effect("store_deref", &[result, difference], "");
    }

    pub(super) fn early_return(&mut self) {
        self.open_if();
        self.give_result();
        self.text.line("return\n}");
    }
}
