//! Whether one instruction's sources and result have the shapes that its operation needs.

use crate::*;

type Outcome = Result<(), String>;

macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(format!($($message)+));
        }
    };
}

pub fn is_legal_shape(def: Def) -> bool {
    matches!(def.bit_size, 1 | 8 | 16 | 32 | 64) && matches!(def.components, 1..=5 | 8 | 16)
}

pub fn instruction(shader: &Shader, func: &Function, inst: &Inst) -> Outcome {
    let def = inst.def;
    let defines = match &inst.kind {
        InstKind::Intrinsic(intrinsic) => intrinsic.op().info().dest != Dest::Nothing,
        InstKind::Jump(_) | InstKind::Call(_) => false,
        InstKind::Unknown(_) => def.exists(),
        _ => true,
    };
    ensure!(defines == def.exists(), "`{}` gives {} value", inst.name(), if defines { "a" } else { "no" });
    ensure!(!defines || is_legal_shape(def), "no value can have the shape {def}");
    match &inst.kind {
        InstKind::Alu(inner) => alu(func, inner, def),
        InstKind::Const(raw) => {
            ensure!(
                raw.len() == usize::from(def.components),
                "{} numbers cannot make a {def} value",
                raw.len()
            );
            ensure!(
                raw.iter().all(|&raw| raw <= number::mask(def.bit_size)),
                "a number is too large for {def}"
            );
            Ok(())
        }
        InstKind::Intrinsic(inner) => intrinsic(shader, func, inner, def),
        InstKind::Tex(inner) => tex(func, inner, def),
        InstKind::Deref(inner) => deref(shader, func, inner),
        _ => Ok(()),
    }
}

fn alu(func: &Function, alu: &Alu, def: Def) -> Outcome {
    let AluInfo { name, inputs, output, .. } = alu.op.info();
    ensure!(alu.srcs.len() == inputs.len(), "`{name}` takes {} sources", inputs.len());
    ensure!(
        [0, def.components].contains(&output.components),
        "`{name}` gives {} components",
        output.components
    );
    let mut shared_size = None;
    let mut fits = |ty: AluType, bits: u8| {
        let wanted = if ty.bits == 0 { *shared_size.get_or_insert(bits) } else { ty.bits };
        ensure!(bits == wanted, "has {bits} bits, but needs {wanted}");
        ensure!(ty.base != BaseType::Float || bits >= 16, "is a float, so it cannot have {bits} bits");
        Ok(())
    };
    for (i, (src, input)) in alu.srcs.iter().zip(*inputs).enumerate() {
        let source = func[src.value].def;
        fits(input.ty, source.bit_size).map_err(|why| format!("source {} of `{name}` {why}", i + 1))?;
        let mut read = src.swizzle.iter(alu.src_components(i, def));
        ensure!(
            read.all(|c| c < source.components),
            "source {} of `{name}` reads past the end of a {source}",
            i + 1
        );
    }
    fits(output.ty, def.bit_size).map_err(|why| format!("the result of `{name}` {why}"))
}

fn intrinsic(shader: &Shader, func: &Function, intrinsic: &Intrinsic, def: Def) -> Outcome {
    let IntrinsicInfo { name, sources, dest, .. } = intrinsic.op().info();
    let source_names = || sources.iter().map(|source| source.role.name()).collect::<Vec<_>>().join(", ");
    ensure!(
        intrinsic.srcs.len() == sources.len(),
        "`{name}` takes {} sources ({})",
        sources.len(),
        source_names()
    );
    if let Dest::Components(components) = *dest {
        ensure!(def.components == components, "`{name}` gives {components} components");
    }
    // What is loaded, stored or exchanged.
    let data = intrinsic.op().position(Role::Value).map_or(def, |i| func[intrinsic.srcs[i]].def);
    for (&src, &Source { role, components }) in intrinsic.srcs.iter().zip(*sources) {
        let source = func[src].def;
        let role_name = role.name();
        ensure!(
            [0, source.components].contains(&components),
            "the {role_name} of `{name}` needs {components} components"
        );
        match role {
            Role::Condition => ensure!(source.bit_size == 1, "the condition of `{name}` needs 1 bit"),
            Role::Offset | Role::Element | Role::Vertex | Role::View => {
                ensure!(source.bit_size >= 16, "the {role_name} of `{name}` is too narrow")
            }
            Role::Data | Role::Compare | Role::Default => {
                ensure!(source.same_shape(def), "the {role_name} of `{name}` must be a {def}")
            }
            Role::Deref | Role::To | Role::From => pointer(shader, func, intrinsic.op(), src, data)?,
            Role::Reg => register(func, intrinsic, src, data)?,
            _ => {}
        }
    }
    if intrinsic.op().info().effect == Effect::Convergent && intrinsic.op().position(Role::Value).is_some() {
        let is_vote = matches!(intrinsic.op(), IntrinsicOp::VoteIeq | IntrinsicOp::VoteFeq);
        ensure!(is_vote || def.same_shape(data), "`{name}` gives a value of its source's shape, {data}");
    }
    if intrinsic.op() == IntrinsicOp::ConvertAluTypes {
        let fits = |ty: AluType, bits: u8| {
            ty.base != BaseType::Bool
                && [0, bits].contains(&ty.bits)
                && bits >= if ty.base == BaseType::Float { 16 } else { 8 }
        };
        ensure!(
            def.components == data.components
                && fits(intrinsic.src_type(), data.bit_size)
                && fits(intrinsic.dest_type(), def.bit_size),
            "the types of `{name}` must be numbers that fit a {data} and a {def}"
        );
    }
    match intrinsic.op() {
        IntrinsicOp::IsSparseTexelsResident => ensure!(def.bit_size == 1, "`{name}` gives 1 bit"),
        IntrinsicOp::SparseResidencyCodeAnd => {
            ensure!(
                def.same_shape(func[intrinsic.srcs[0]].def),
                "`{name}` gives a value of its sources' shape"
            )
        }
        _ => {}
    }
    if intrinsic.op() == IntrinsicOp::ShaderClock {
        ensure!(
            u32::from(def.components) * u32::from(def.bit_size) == 64 && def.bit_size >= 32,
            "`{name}` gives 64 bits"
        );
    }
    indices(func, intrinsic, data)
}

fn indices(func: &Function, intrinsic: &Intrinsic, data: Def) -> Outcome {
    let op = intrinsic.op();
    ensure!(intrinsic.write_mask() & !data.full_mask() == 0, "`wrmask` names components that a {data} lacks");
    ensure!(intrinsic.component() < 4, "`component` must be below 4");
    ensure!(intrinsic.offset_shift() < 32, "`offset_shift` must be below 32");
    ensure!(intrinsic.ucp_id() < 8 && intrinsic.stream_id() < 4, "there are 8 clip planes and 4 streams");
    let cluster_size = intrinsic.cluster_size();
    ensure!(
        cluster_size.count_ones() <= 1 && cluster_size <= 128,
        "`cluster_size` must be a power of two up to 128"
    );
    if op.has(Index::Io) {
        let mask = if op.has(Index::WriteMask) { intrinsic.write_mask() } else { data.full_mask() };
        let end = intrinsic.component() + u32::BITS - mask.leading_zeros();
        ensure!(end <= 4, "a slot has 4 components, but this reaches {end}");
    }
    if op == IntrinsicOp::LoadParam {
        let count = func.params.len();
        ensure!((intrinsic.param_idx() as usize) < count, "the function has {count} parameters");
    }
    if op == IntrinsicOp::DeclReg {
        let shape = intrinsic.register_def();
        let is_small = intrinsic.num_components().max(intrinsic.bit_size()) <= 64;
        ensure!(is_small && is_legal_shape(shape), "no register can have this many components or bits");
        let scalars = intrinsic.num_array_elems().saturating_mul(shape.components.into());
        ensure!(
            scalars <= limits::ARRAY_SCALARS,
            "the array passes the limit of {} scalars",
            limits::ARRAY_SCALARS
        );
    }
    Ok(())
}

fn pointer(shader: &Shader, func: &Function, op: IntrinsicOp, src: Value, data: Def) -> Outcome {
    let deref = func[src].as_deref().ok_or_else(|| format!("`{}` needs a deref", op.name()))?;
    if data.exists() && op != IntrinsicOp::DerefBufferArrayLength {
        let pointee =
            shader.types.def(deref.ty).ok_or("only a scalar or a vector can be loaded or stored")?;
        let is_bool = pointee.bit_size == 1 && pointee.components == data.components;
        ensure!(is_bool || pointee.same_shape(data), "the deref points to a {pointee}, not a {data}");
    }
    Ok(())
}

fn register(func: &Function, access: &Intrinsic, handle: Value, data: Def) -> Outcome {
    let declaration =
        func.intrinsic_of(handle, IntrinsicOp::DeclReg).ok_or("a register must come from `decl_reg`")?;
    let shape = declaration.register_def();
    ensure!(shape.same_shape(data), "the register holds a {shape}, not a {data}");
    let length = declaration.num_array_elems().max(1);
    ensure!(
        (access.base() as u32) < length,
        "the register has {length} elements, so none is number {}",
        access.base()
    );
    Ok(())
}

fn tex(func: &Function, tex: &Tex, def: Def) -> Outcome {
    ensure!(
        tex.dest_type.bits == def.bit_size,
        "the result's type is {}, but its shape {def}",
        tex.dest_type
    );
    ensure!(def.components <= 5 && def.bit_size <= 32, "no texture gives a {def}");
    for (i, &(role, value)) in tex.srcs.iter().enumerate() {
        let name = role.name();
        ensure!(tex.srcs[..i].iter().all(|earlier| earlier.0 != role), "there are two `{name}` sources");
        let most = match role {
            TexSrc::Coord
            | TexSrc::Backend1
            | TexSrc::Backend2
            | TexSrc::TextureHandle
            | TexSrc::SamplerHandle => 4,
            TexSrc::Texture2Handle | TexSrc::Sampler2Handle => 4,
            TexSrc::RefCoord | TexSrc::BlockSize | TexSrc::BoxSize => 2,
            TexSrc::Offset | TexSrc::Ddx | TexSrc::Ddy => 3,
            _ => 1,
        };
        let source = func[value].def;
        ensure!(
            source.components <= most && source.bit_size >= 16,
            "the `{name}` source cannot be a {source}"
        );
        let is_deref = matches!(
            role,
            TexSrc::TextureDeref | TexSrc::SamplerDeref | TexSrc::Texture2Deref | TexSrc::Sampler2Deref
        );
        ensure!(!is_deref || func[value].as_deref().is_some(), "the `{name}` source must be a deref");
    }
    let pair = if tex.flags.contains(TexFlags::PACKED) { 1 } else { 2 };
    let needed: &[_] = match tex.op {
        TexOp::SampleWeighted => &[(TexSrc::Coord, 2)],
        TexOp::BoxFilter => &[(TexSrc::Coord, 2), (TexSrc::BoxSize, 2)],
        op if op.matches_blocks() => {
            &[(TexSrc::Coord, 2), (TexSrc::RefCoord, pair), (TexSrc::BlockSize, pair)]
        }
        _ => &[],
    };
    for &(role, components) in needed {
        let shape = Def::new(components, 32);
        ensure!(
            tex.src(role).is_some_and(|src| func[src].def.same_shape(shape)),
            "the `{}` source must be a {shape}",
            role.name()
        );
    }
    Ok(())
}

fn deref(shader: &Shader, func: &Function, deref: &Deref) -> Outcome {
    let types = &shader.types;
    let parent_type =
        |parent: Value| func[parent].as_deref().map(|parent| parent.ty).ok_or("the parent must be a deref");
    if let DerefKind::Array { index, .. } | DerefKind::PtrAsArray { index, .. } = deref.kind {
        ensure!(
            func.components(index) == 1 && func.bit_size(index) >= 8,
            "an index must be a scalar integer"
        );
    }
    let fits = match deref.kind {
        DerefKind::Var(variable) => shader.variables[variable].ty == deref.ty,
        DerefKind::Array { parent, .. } | DerefKind::Wildcard { parent } => {
            match (parent_type(parent)?, &types[deref.ty]) {
                (whole, part) if types.def(whole).is_some() => {
                    types.scalar(whole).is_some_and(|scalar| *part == Type::Vector { scalar, components: 1 })
                }
                (whole, _) => types.elements(whole).is_some_and(|elements| elements.0 == deref.ty),
            }
        }
        DerefKind::PtrAsArray { parent, .. } => parent_type(parent)? == deref.ty,
        DerefKind::Struct { parent, member } => types
            .members(parent_type(parent)?)
            .get(member as usize)
            .is_some_and(|member| member.ty == deref.ty),
        DerefKind::Cast { .. } => true,
    };
    ensure!(fits, "the type in brackets is not the type of what this points to");
    let mut ancestors = std::iter::successors(Some(deref), |step| func[step.parent()?].as_deref());
    ensure!(ancestors.nth(limits::NESTING).is_none(), "derefs nest past the limit of {}", limits::NESTING);
    Ok(())
}
