//! Linear algebra: products of vectors and matrices, determinants and inverses.

use nir::{Builder, Scalar, Value};
use spv::Op;

use super::{Body, Object, Translated};
use crate::instruction::{Id, Instruction};
use crate::{Result, malformed};

fn misfit() -> String {
    malformed("the sizes of a vector and a matrix do not fit")
}

impl Body<'_, '_, '_, '_> {
    pub(super) fn matrix(&mut self, instruction: &Instruction) -> Translated {
        use Op::*;
        let is_own = matches!(
            instruction.op,
            Dot | Transpose
                | OuterProduct
                | VectorTimesScalar
                | MatrixTimesScalar
                | VectorTimesMatrix
                | MatrixTimesVector
                | MatrixTimesMatrix
        );
        is_own.then(|| self.at_its_precision(instruction, |body| body.product(instruction))).transpose()
    }

    fn product(&mut self, instruction: &Instruction) -> Result<Object> {
        if instruction.op == Op::Transpose {
            let columns = self.columns(instruction.operands::<1>()?[0])?;
            let row = |b: &mut Builder, row| {
                b.vec_with(columns.len() as u8, |_, column| columns[usize::from(column)].channel(row))
            };
            return Ok(matrix((0..self.b.components(columns[0])).map(|index| row(self.b, index))));
        }
        let [left, right] = instruction.operands()?;
        Ok(match instruction.op {
            Op::Dot => {
                let width = self.width(left)?;
                let (left, right) = (self.floats(left, width)?, self.floats(right, width)?);
                Object::Vector(dot(self.b, left, right))
            }
            Op::VectorTimesScalar => {
                let (vector, factor) = (self.vector(left)?, self.floats(right, 1)?);
                Object::Vector(self.b.fmul(vector, factor))
            }
            Op::MatrixTimesScalar => {
                let (columns, factor) = (self.columns(left)?, self.floats(right, 1)?);
                matrix(columns.into_iter().map(|column| self.b.fmul(column, factor)))
            }
            Op::OuterProduct => {
                let (column, row) = (self.vector(left)?, self.vector(right)?);
                matrix(self.b.channels(row).map(|factor| self.b.fmul(column, factor)))
            }
            Op::VectorTimesMatrix => {
                let columns = self.columns(right)?;
                let row = self.floats(left, self.b.components(columns[0]))?;
                Object::Vector(
                    self.b.vec_with(columns.len() as u8, |b, index| dot(b, row, columns[usize::from(index)])),
                )
            }
            Op::MatrixTimesVector => {
                let (columns, vector) = (self.columns(left)?, self.vector(right)?);
                Object::Vector(transform(self.b, &columns, vector)?)
            }
            _ => {
                let (left, right) = (self.columns(left)?, self.columns(right)?);
                matrix(
                    right
                        .into_iter()
                        .map(|column| transform(self.b, &left, column))
                        .collect::<Result<Vec<_>>>()?,
                )
            }
        })
    }

    /// Two to four float vectors of one shape.
    pub(super) fn columns(&mut self, id: Id) -> Result<Vec<Value>> {
        let Object::Composite(parts) = self.object(id)? else {
            return Err(malformed(format_args!("%{id} is no matrix")));
        };
        let columns: Vec<Value> =
            parts.iter().take(5).map(|part| self.as_vector(part)).collect::<Result<_>>()?;
        let is_column = |&column: &Value| {
            self.b[column].def.same_shape(self.b[columns[0]].def) && self.b.bit_size(column) >= 16
        };
        if !(2..=4).contains(&columns.len()) || !columns.iter().all(is_column) {
            return Err(misfit());
        }
        Ok(columns.into_iter().map(|column| self.narrowed(column)).collect())
    }
}

pub fn matrix(columns: impl IntoIterator<Item = Value>) -> Object {
    Object::Composite(columns.into_iter().map(Object::Vector).collect())
}

pub fn dot(b: &mut Builder, x: Value, y: Value) -> Value {
    let first = b.fmul(x.channel(0), y.channel(0));
    (1..b.components(x)).fold(first, |sum, component| {
        let product = b.fmul(x.channel(component), y.channel(component));
        b.fadd(sum, product)
    })
}

/// The sum starts at the last column. That is often scaled by 1, and then each other column takes one multiply-add.
fn transform(b: &mut Builder, columns: &[Value], vector: Value) -> Result<Value> {
    if usize::from(b.components(vector)) != columns.len() {
        return Err(misfit());
    }
    let mut sum = None;
    for (index, &column) in columns.iter().enumerate().rev() {
        let term = b.fmul(column, vector.channel(index as u8));
        sum = Some(sum.map_or(term, |sum| b.fadd(sum, term)));
    }
    sum.ok_or_else(misfit)
}

pub fn cross(b: &mut Builder, x: Value, y: Value) -> Value {
    let [x_next, y_next] = [x, y].map(|vector| b.swizzle(vector, &[1, 2, 0]));
    let [x_last, y_last] = [x, y].map(|vector| b.swizzle(vector, &[2, 0, 1]));
    let (forward, backward) = (b.fmul(x_next, y_last), b.fmul(x_last, y_next));
    b.fsub(forward, backward)
}

/// A square matrix, by column and then row.
pub struct Square(Vec<Vec<Scalar>>);

impl Square {
    pub fn new(b: &Builder, columns: &[Value]) -> Result<Square> {
        let is_square = usize::from(b.components(columns[0])) == columns.len();
        is_square
            .then(|| Square(columns.iter().map(|&column| b.channels(column).collect()).collect()))
            .ok_or_else(misfit)
    }

    /// By Laplace's expansion along the first column. The minors that come up again are merged later.
    pub fn determinant(&self, b: &mut Builder) -> Value {
        if let [only] = &self.0[..] {
            return b.value(only[0]);
        }
        let terms = (0..self.0.len()).map(|row| {
            let cofactor = self.cofactor(b, 0, row);
            b.fmul(self.0[0][row], cofactor)
        });
        let terms = Vec::from_iter(terms);
        terms[1..].iter().fold(terms[0], |sum, &term| b.fadd(sum, term))
    }

    /// The transposed cofactors, divided by the determinant.
    pub fn inverse(&self, b: &mut Builder) -> Object {
        let (size, determinant) = (self.0.len(), self.determinant(b));
        let scale = b.frcp(determinant);
        matrix((0..size).map(|column| {
            let adjugate = b.vec_with(size as u8, |b, row| self.cofactor(b, row.into(), column));
            b.fmul(adjugate, scale)
        }))
    }

    fn cofactor(&self, b: &mut Builder, column: usize, row: usize) -> Value {
        let mut minor = self.0.clone();
        minor.remove(column);
        minor.iter_mut().for_each(|entries| _ = entries.remove(row));
        let determinant = Square(minor).determinant(b);
        if (column + row).is_multiple_of(2) { determinant } else { b.fneg(determinant) }
    }
}
