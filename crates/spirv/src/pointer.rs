//! Pointers, as a root and a path. Their derefs are built anew at each use, so none has to be live across blocks.

use std::rc::Rc;

use nir::{Access, Modes, Type, TypeId, Types, Value, VarId};

use crate::{Result, malformed};

#[derive(Clone)]
pub struct Pointer {
    pub root: Root,
    pub path: Vec<Step>,
    /// What it points to.
    pub ty: TypeId,
    pub access: Access,
}

#[derive(Clone)]
pub enum Root {
    /// By its index in the table of globals.
    Global(usize),
    Local(VarId),
    /// A deref that the caller has passed, or an address in a buffer.
    Cast {
        value: Value,
        modes: Modes,
        ty: TypeId,
    },
    /// A structure whose members are variables of their own. If there is an array of it, each member has that level.
    Split(Rc<[Result<Pointer>]>),
}

#[derive(Clone, Copy)]
pub enum Step {
    /// A member, or an element that is known.
    Constant(u32),
    Index(Value),
}

impl Pointer {
    pub fn new(root: Root, ty: TypeId) -> Pointer {
        Pointer { root, path: Vec::new(), ty, access: Access::empty() }
    }

    /// A member, element, column or component of what it points to.
    pub fn step(&self, types: &mut Types, step: Step) -> Result<Pointer> {
        let ty = match (&types[self.ty], step) {
            (Type::Struct { .. }, Step::Constant(index))
                if (index as usize) < types.members(self.ty).len() =>
            {
                if let Root::Split(members) = &self.root {
                    let member = members[index as usize].clone()?;
                    return self.path.iter().try_fold(member, |member, &outer| member.step(types, outer));
                }
                types.members(self.ty)[index as usize].ty
            }
            (&Type::Vector { scalar, components: 2.. }, _) => types.vector(scalar, 1),
            _ => types.elements(self.ty).ok_or_else(|| malformed("an index does not fit the type"))?.0,
        };
        Ok(Pointer {
            root: self.root.clone(),
            path: [&self.path[..], &[step]].concat(),
            ty,
            access: self.access,
        })
    }
}
