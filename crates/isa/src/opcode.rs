//! The opcodes, one row each.
//!
//! A row's `[..]` lists name the destinations and the sources, in the order of [`Instr::dsts`] and
//! [`Instr::srcs`]; `{..}` names the [`Fields`] that the opcode reads.
//!
//! A cat5 instruction has the sources of its row, then two optional ones. The *extra* vector (texel
//! offsets, then level or bias) is there if the row names it or the instruction has `.o`. The register
//! pair with the texture and sampler index comes last, unless `index_mode` is `Imm`; it is half for
//! slots and full for bindless entries. All of cat5 reads `ty`, `wrmask`, `options`, `index_mode`,
//! `base`, `texture` and `sampler`.
//!
//! In cat6 a `descriptor` is an immediate or a register, and always the first source.
//!
//! [`Instr::dsts`]: crate::Instr::dsts
//! [`Instr::srcs`]: crate::Instr::srcs
//! [`Fields`]: crate::Fields

use std::fmt;

/// The top three bits of a word: cat0 to cat7.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Category {
    Flow,
    Move,
    Alu2,
    Alu3,
    Sfu,
    Texture,
    Memory,
    Sync,
}

/// How an ALU opcode reads its sources, which decides what its modifiers and immediates mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Float,
    Signed,
    Unsigned,
    Bits,
    /// Not arithmetic, or typed by its fields.
    Other,
}

/// One row of the opcode table.
#[derive(Debug)]
pub struct OpcodeInfo {
    pub name: &'static str,
    pub category: Category,
    pub kind: Kind,
    pub srcs: &'static [&'static str],
    /// One line for the user.
    pub doc: &'static str,
}

macro_rules! opcodes {
    ($($category:ident {
        $($opcode:ident $name:literal $kind:ident [$($dst:ident)*] [$($src:ident)*] {$($field:ident)*} $doc:literal)*
    })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Opcode {
            $($(
                #[doc = concat!($doc, "\n\nWrites `[", stringify!($($dst)*), "]`, reads `[", stringify!($($src)*),
                    "]` and the fields `{", stringify!($($field)*), "}`.")]
                $opcode,
            )*)*
        }

        impl Opcode {
            pub const ALL: &'static [Opcode] = &[$($(Opcode::$opcode,)*)*];
        }

        static TABLE: &[OpcodeInfo] = &[$($(OpcodeInfo {
            name: $name,
            category: Category::$category,
            kind: Kind::$kind,
            srcs: &[$(stringify!($src)),*],
            doc: $doc,
        },)*)*];
    };
}

opcodes! {
    Flow {
        Nop     "nop"      Other [] []     {}        "Does nothing for one issue slot."
        End     "end"      Other [] []     {}        "Finishes the wave; the outputs are taken from their registers."
        Jump    "jump"     Other [] []     {target}  "All active fibers go to the target."
        Br      "br"       Other [] [p]    {target}  "Fibers whose predicate holds go to the target."
        Braa    "braa"     Other [] [p q]  {target}  "Fibers for which both predicates hold go to the target."
        Brao    "brao"     Other [] [p q]  {target}  "Fibers for which either predicate holds go to the target."
        Bany    "bany"     Other [] [p]    {target}  "The wave goes to the target if any active fiber's predicate holds."
        Ball    "ball"     Other [] [p]    {target}  "The wave goes to the target if every active fiber's predicate holds."
        GetOne  "getone"   Other [] []     {target}  "All but the first active fiber go to the target."
        GetLast "getlast"  Other [] []     {target count} "In the first cluster of 8 with an active fiber, all but its last active one go to the target."
        Shps    "shps"     Other [] []     {target}  "Starts the preamble: every wave but the one that runs it goes to the target."
        Shpe    "shpe"     Other [] []     {}        "Ends the preamble."
        Kill    "kill"     Other [] [p]    {}        "Discards the fibers whose predicate holds; they may run on as helpers."
        PredT   "predt"    Other [] [p0x]  {}        "From here on, only fibers with p0.x set have effects."
        PredF   "predf"    Other [] [p0x]  {}        "From here on, only fibers with p0.x clear have effects."
        PredE   "prede"    Other [] []     {}        "Ends predication."
        ChMask  "chmask"   Other [] []     {}        "Prepares the hand-over to the next geometry stage, and reads the outputs."
        ChSh    "chsh"     Other [] []     {}        "Continues with the next geometry stage, in the same wave."
        Ret     "ret"      Other [] []     {}        "Returns from a call."
        Call    "call"     Other [] []     {target}  "Calls a subroutine."
        Emit    "emit"     Other [] []     {}        "Emits a vertex; Mesa does not use it."
        Cut     "cut"      Other [] []     {}        "Ends a strip; Mesa does not use it."
        FlowRev "flow_rev" Other [] []     {}        "Its meaning is not established."
        Bkt     "bkt"      Other [] []     {target}  "Its meaning is not established."
        Brac    "brac"     Other [] []     {target count} "A branch whose condition is not established."
    }
    Move {
        Mov    "mov"    Other [d] [s]               {src_ty ty round} "Copies a value. Spelt cov when it converts, mova or mova1 when it sets an address register."
        MovaR  "mova.r" Other [d] [s]               {src_ty ty round offset count options} "Sets a0.x; what its two numbers do is not established."
        Swz    "swz"    Other [d0 d1] [s0 s1]       {src_ty ty round} "Two moves at once, so it can swap; takes 2 slots."
        Gat    "gat"    Other [d] [s0 s1 s2 s3]     {src_ty ty round} "Gathers four registers into consecutive ones; takes 4 slots."
        Sct    "sct"    Other [d0 d1 d2 d3] [s]     {src_ty ty round} "Scatters four consecutive registers; takes 4 slots."
        MovMsk "movmsk" Other [d] []                {}                "Writes the mask of active fibers to shared registers, 32 fibers a repetition."
        MovS   "movs"   Other [d] [s fiber]         {src_ty ty round} "Copies one fiber's value to a shared register."
    }
    Alu2 {
        AddF    "add.f"    Float    [d] [a b] {}     "a + b."
        MinF    "min.f"    Float    [d] [a b] {}     "The smaller of a and b; a NaN loses."
        MaxF    "max.f"    Float    [d] [a b] {}     "The larger of a and b; a NaN loses."
        MulF    "mul.f"    Float    [d] [a b] {}     "a * b."
        SignF   "sign.f"   Float    [d] [a]   {}     "-1.0, 0.0 or 1.0, by the sign of a."
        CmpsF   "cmps.f"   Float    [d] [a b] {cond} "Compares floats: 1 if the condition holds, else 0."
        AbsNegF "absneg.f" Float    [d] [a]   {}     "a with its (abs) and (neg) applied."
        CmpvF   "cmpv.f"   Float    [d] [a b] {cond} "A float comparison whose result is not established."
        FloorF  "floor.f"  Float    [d] [a]   {}     "Rounds down to a whole float."
        CeilF   "ceil.f"   Float    [d] [a]   {}     "Rounds up to a whole float."
        RndNeF  "rndne.f"  Float    [d] [a]   {}     "Rounds to the nearest whole float, ties to even."
        RndAzF  "rndaz.f"  Float    [d] [a]   {}     "A rounding whose rule is not established."
        TruncF  "trunc.f"  Float    [d] [a]   {}     "Rounds toward zero to a whole float."
        MulFMul2 "mul.f.mul2" Float [d] [a b] {cond} "Presumably a * b * 2; Mesa does not use it."
        AddFMul2 "add.f.mul2" Float [d] [a b] {cond} "Presumably (a + b) * 2; Mesa does not use it."
        MulFDiv2 "mul.f.div2" Float [d] [a b] {cond} "Presumably a * b / 2; Mesa does not use it."
        AddFDiv2 "add.f.div2" Float [d] [a b] {cond} "Presumably (a + b) / 2; Mesa does not use it."
        AddU    "add.u"    Unsigned [d] [a b] {}     "a + b, wrapping."
        AddS    "add.s"    Signed   [d] [a b] {}     "a + b, wrapping."
        SubU    "sub.u"    Unsigned [d] [a b] {}     "a - b, wrapping."
        SubS    "sub.s"    Signed   [d] [a b] {}     "a - b, wrapping."
        CmpsU   "cmps.u"   Unsigned [d] [a b] {cond} "Compares unsigned integers: 1 if the condition holds, else 0."
        CmpsS   "cmps.s"   Signed   [d] [a b] {cond} "Compares signed integers: 1 if the condition holds, else 0."
        MinU    "min.u"    Unsigned [d] [a b] {}     "The smaller of two unsigned integers."
        MinS    "min.s"    Signed   [d] [a b] {}     "The smaller of two signed integers."
        MaxU    "max.u"    Unsigned [d] [a b] {}     "The larger of two unsigned integers."
        MaxS    "max.s"    Signed   [d] [a b] {}     "The larger of two signed integers."
        AbsNegS "absneg.s" Signed   [d] [a]   {}     "The integer a with its (abs) and (neg) applied."
        AndB    "and.b"    Bits     [d] [a b] {}     "a & b."
        OrB     "or.b"     Bits     [d] [a b] {}     "a | b."
        NotB    "not.b"    Bits     [d] [a]   {}     "Inverts every bit of a."
        XorB    "xor.b"    Bits     [d] [a b] {}     "a ^ b."
        CmpvU   "cmpv.u"   Unsigned [d] [a b] {cond} "An unsigned comparison whose result is not established."
        CmpvS   "cmpv.s"   Signed   [d] [a b] {cond} "A signed comparison whose result is not established."
        MulU24  "mul.u24"  Unsigned [d] [a b] {}     "Multiplies the low 24 bits of a and b, unsigned."
        MulS24  "mul.s24"  Signed   [d] [a b] {}     "Multiplies the low 24 bits of a and b, signed."
        MullU   "mull.u"   Unsigned [d] [a b] {}     "Multiplies the low 16 bits of a and b: the first step of a 32-bit product."
        BfRevB  "bfrev.b"  Bits     [d] [a]   {}     "Reverses the bits of a."
        ClzS    "clz.s"    Signed   [d] [a]   {}     "Counts the leading bits that equal the sign; -1 if all do."
        ClzB    "clz.b"    Bits     [d] [a]   {}     "Counts leading zeros; -1 for 0."
        ShlB    "shl.b"    Bits     [d] [a b] {}     "a << b."
        ShrB    "shr.b"    Bits     [d] [a b] {}     "a >> b, filling with zeros."
        AshrB   "ashr.b"   Bits     [d] [a b] {}     "a >> b, filling with the sign."
        BaryF   "bary.f"   Other    [d] [location ij] {} "Interpolates one varying component with the barycentric pair."
        FlatB   "flat.b"   Other    [d] [location unused] {} "Reads one varying component of the provoking vertex."
        MgenB   "mgen.b"   Bits     [d] [a b] {}     "Its meaning is not established."
        GetBitB "getbit.b" Bits     [d] [a b] {}     "Its meaning is not established."
        SetRm   "setrm"    Other    [d] [a]   {}     "Its meaning is not established."
        CbitsB  "cbits.b"  Bits     [d] [a]   {}     "Counts the bits that are set."
        Shb     "shb"      Other    [d] [a b] {}     "Its meaning is not established."
        Msad    "msad"     Other    [d] [a b] {}     "Its meaning is not established."
    }
    Alu3 {
        MadU16   "mad.u16"   Unsigned [d] [a b c] {} "A 16-bit multiply and add; Mesa does not use it."
        MadShU16 "madsh.u16" Unsigned [d] [a b c] {} "A shifted multiply and add; Mesa does not use it."
        MadS16   "mad.s16"   Signed   [d] [a b c] {} "A 16-bit multiply and add; Mesa does not use it."
        MadShM16 "madsh.m16" Unsigned [d] [a b c] {} "(low half of a * high half of b << 16) + c: a later step of a 32-bit product."
        MadU24   "mad.u24"   Unsigned [d] [a b c] {} "a * b + c, on the low 24 bits of a and b, unsigned."
        MadS24   "mad.s24"   Signed   [d] [a b c] {} "a * b + c, on the low 24 bits of a and b, signed."
        MadF16   "mad.f16"   Float    [d] [a b c] {} "a * b + c on halves; the product is rounded first."
        MadF32   "mad.f32"   Float    [d] [a b c] {} "a * b + c; the product is rounded first."
        MadF16Mul2 "mad.f16.mul2" Float [d] [a b c] {} "Presumably (a * b + c) * 2 on halves; Mesa does not use it."
        MadF32Mul2 "mad.f32.mul2" Float [d] [a b c] {} "Presumably (a * b + c) * 2; Mesa does not use it."
        MadF16Div2 "mad.f16.div2" Float [d] [a b c] {} "Presumably (a * b + c) / 2 on halves; Mesa does not use it."
        MadF32Div2 "mad.f32.div2" Float [d] [a b c] {} "Presumably (a * b + c) / 2; Mesa does not use it."
        SelB16   "sel.b16"   Bits     [d] [a b c] {} "a if b is not 0, else c, on halves."
        SelB32   "sel.b32"   Bits     [d] [a b c] {} "a if b is not 0, else c."
        SelS16   "sel.s16"   Signed   [d] [a b c] {} "A select on a signed half; Mesa does not use it."
        SelS32   "sel.s32"   Signed   [d] [a b c] {} "A select on a signed integer; Mesa does not use it."
        SelF16   "sel.f16"   Float    [d] [a b c] {} "A select on a half float; Mesa does not use it."
        SelF32   "sel.f32"   Float    [d] [a b c] {} "A select on a float; Mesa does not use it."
        SadS16   "sad.s16"   Signed   [d] [a b c] {} "a + b + c on halves."
        SadS32   "sad.s32"   Signed   [d] [a b c] {} "a + b + c."
        Shrm     "shrm"      Bits     [d] [a b c] {} "(b >> a) & c."
        Shlm     "shlm"      Bits     [d] [a b c] {} "(b << a) & c."
        Shrg     "shrg"      Bits     [d] [a b c] {} "(b >> a) | c."
        Shlg     "shlg"      Bits     [d] [a b c] {} "(b << a) | c."
        Andg     "andg"      Bits     [d] [a b c] {} "(a & b) | c."
        Dp2Acc   "dp2acc"    Other    [d] [a b c] {options} "c plus the dot product of two bytes of a and b."
        Dp4Acc   "dp4acc"    Other    [d] [a b c] {options} "c plus the dot product of the four bytes of a and b."
        Wmm      "wmm"       Other    [d] [a b c] {} "A small matrix product; Mesa does not use it."
        WmmAccu  "wmm.accu"  Other    [d] [a b c] {} "A small matrix product that accumulates; Mesa does not use it."
    }
    Sfu {
        Rcp   "rcp"   Float [d] [a] {} "1 / a."
        Rsq   "rsq"   Float [d] [a] {} "1 / sqrt(a)."
        Log2  "log2"  Float [d] [a] {} "The base-2 logarithm of a."
        Exp2  "exp2"  Float [d] [a] {} "2 to the power a."
        Sin   "sin"   Float [d] [a] {} "The sine of a, in radians."
        Cos   "cos"   Float [d] [a] {} "The cosine of a, in radians."
        Sqrt  "sqrt"  Float [d] [a] {} "The square root of a."
        HRsq  "hrsq"  Float [d] [a] {} "1 / sqrt(a) on a half."
        HLog2 "hlog2" Float [d] [a] {} "The base-2 logarithm of a half."
        HExp2 "hexp2" Float [d] [a] {} "2 to the power of a half."
    }
    Texture {
        Isam        "isam"     Other [d] [coords]       {offset} "Fetches a texel of level 0, or SSBO elements, at integer coordinates."
        Isaml       "isaml"    Other [d] [coords extra] {} "Fetches a texel of a given level at integer coordinates."
        Isamm       "isamm"    Other [d] [coords]       {} "Fetches one sample of a multisampled texel."
        Sam         "sam"      Other [d] [coords]       {} "Samples a texture; the quad's derivatives choose the level."
        Samb        "samb"     Other [d] [coords extra] {} "Samples a texture, with a bias added to the level."
        Saml        "saml"     Other [d] [coords extra] {} "Samples a texture at a given level."
        Samgq       "samgq"    Other [d] [coords]       {} "Samples a texture, with gradients after the coordinates."
        GetLod      "getlod"   Other [d] [coords]       {} "The level that a sample would use, in 256ths."
        Conv        "conv"     Other [d] [coords extra] {} "Its meaning is not established."
        Convm       "convm"    Other [d] [coords extra] {} "Its meaning is not established."
        GetSize     "getsize"  Other [d] [level]        {} "Width, height, depth and layer count of a level."
        GetBuf      "getbuf"   Other [d] []             {} "The number of texels of a buffer texture."
        GetPos      "getpos"   Other [d] [sample]       {} "Its meaning is not established."
        GetInfo     "getinfo"  Other [d] []             {} "A texture's level count in .z and sample count in .w."
        Dsx         "dsx"      Other [d] [values]       {} "Coarse derivative across the quad, in x."
        Dsy         "dsy"      Other [d] [values]       {} "Coarse derivative across the quad, in y."
        Gather4R    "gather4r" Other [d] [coords]       {} "The red channel of the four texels around a point."
        Gather4G    "gather4g" Other [d] [coords]       {} "The green channel of the four texels around a point."
        Gather4B    "gather4b" Other [d] [coords]       {} "The blue channel of the four texels around a point."
        Gather4A    "gather4a" Other [d] [coords]       {} "The alpha channel of the four texels around a point."
        Samgp0      "samgp0"   Other [d] [coords]       {} "samgq for fiber 0 of each quad."
        Samgp1      "samgp1"   Other [d] [coords]       {} "samgq for fiber 1 of each quad."
        Samgp2      "samgp2"   Other [d] [coords]       {} "samgq for fiber 2 of each quad."
        Samgp3      "samgp3"   Other [d] [coords]       {} "samgq for fiber 3 of each quad."
        DsxPp       "dsxpp.1"  Other [d] [values]       {} "Fine derivative in x; a copy with .p follows it."
        DsyPp       "dsypp.1"  Other [d] [values]       {} "Fine derivative in y; a copy with .p follows it."
        RGetPos     "rgetpos"  Other [d] [sample]       {} "The offset of a sample from the pixel's centre."
        RGetInfo    "rgetinfo" Other [d] []             {} "The render target's sample count."
        SampleWeighted "img_bindless.hof"  Other [d] [coords]      {} "Sums the texels around a point, with weights from a second texture."
        BoxFilter      "img_bindless.pcmn" Other [d] [coords box]  {} "The mean of a texture over a box, whose size is given in texels."
        BlockSad       "img_bindless.sad"  Other [d] [coords block] {} "The sum of the absolute differences between blocks of two textures."
        BlockSsd       "img_bindless.ssd"  Other [d] [coords block] {} "The sum of the squared differences between blocks of two textures."
        TcInv       "tcinv"    Other [] []              {} "Presumably invalidates the texture cache."
        BrcstActive "brcst.active"       Other [d] [s]  {count} "The upper half of each cluster receives s from the last active fiber of its lower half; elsewhere d is kept."
        QuadBrcst   "quad_shuffle.brcst" Other [d] [s fiber] {} "The value of one fiber of the quad."
        QuadHoriz   "quad_shuffle.horiz" Other [d] [s]  {} "The value of the fiber beside this one in the quad."
        QuadVert    "quad_shuffle.vert"  Other [d] [s]  {} "The value of the fiber above or below this one in the quad."
        QuadDiag    "quad_shuffle.diag"  Other [d] [s]  {} "The value of the opposite fiber of the quad."
    }
    Memory {
        Ldg   "ldg"   Other [d] [pointer]           {ty offset count}       "Loads from global memory."
        LdgA  "ldg.a" Other [d] [pointer index]     {ty shift offset count} "Loads from global memory, at a pointer plus an index."
        LdgK  "ldg.k" Other [] [pointer]            {ty const_dst options offset count} "Copies vec4s from global memory to the const file."
        Stg   "stg"   Other [] [pointer data]       {ty offset count}       "Stores to global memory."
        StgA  "stg.a" Other [] [pointer index data] {ty shift offset count} "Stores to global memory, at a pointer plus an index."
        Ldl   "ldl"   Other [d] [address]           {ty offset count}       "Loads from workgroup memory."
        Stl   "stl"   Other [] [address data]       {ty offset count}       "Stores to workgroup memory."
        Ldp   "ldp"   Other [d] [address]           {ty offset count}       "Loads from the fiber's private memory."
        Stp   "stp"   Other [] [address data]       {ty offset count}       "Stores to the fiber's private memory."
        Ldlw  "ldlw"  Other [d] [address]           {ty offset count}       "Loads what the previous geometry stage stored."
        Stlw  "stlw"  Other [] [address data]       {ty offset count}       "Stores for the next geometry stage."
        Ldlv  "ldlv"  Other [d] []                  {ty offset count}       "Reads varying components without interpolating them."
        Stc   "stc"   Other [] [data]               {ty const_dst options count} "Stores registers to the const file."
        Stsc  "stsc"  Other [] []                   {ty const_dst offset count}  "Copies push-constant words to the const file."
        Ldc   "ldc"   Other [d] [descriptor vec4]   {offset count index_mode base options} "Loads from a UBO; the address counts vec4s, and the offset components."
        LdcK  "ldc.k" Other [] [descriptor vec4]    {count index_mode base} "Copies vec4s from a UBO to the const file at a1.x."

        LdibB    "ldib.b"    Other [d] [descriptor coords]     {ty dims count offset index_mode base options} "Loads from an SSBO or image."
        StibB    "stib.b"    Other [] [descriptor coords data] {ty dims count offset index_mode base options} "Stores to an SSBO or image."
        ResInfoB "resinfo.b" Other [d] [descriptor]            {ty dims count index_mode base options} "The size of an SSBO or image, in three registers."
        ResBase  "resbase"   Other [d] [descriptor]            {ty dims count index_mode base options} "The address that a descriptor holds."
        AtomicB  "atomic.b"  Other [d] [descriptor coords data] {atomic ty dims count index_mode base options} "An atomic on an SSBO or image; its data are the registers that follow the result."

        Ldgb    "ldgb"     Other [d] [descriptor bytes coords]      {ty dims count options} "Loads from an SSBO or image, before a6xx."
        Ldib    "ldib"     Other [d] [descriptor bytes coords]      {ty dims count options} "Loads from an image, on a5xx."
        Stgb    "stgb"     Other [] [descriptor data coords bytes]  {ty dims count options} "Stores to an SSBO, before a6xx."
        Stib    "stib"     Other [] [descriptor data coords bytes]  {ty dims count options} "Stores to an image, before a6xx."
        AtomicS "atomic.s" Other [d] [descriptor data coords bytes] {atomic ty dims count options} "An atomic on an SSBO or image, before a6xx; returns the old value."
        ResInfo "resinfo"  Other [d] [descriptor]                   {ty dims} "The size of an SSBO or image, before a6xx."

        AtomicL "atomic"   Other [d] [address data] {atomic ty dims count options} "An atomic on workgroup memory; returns the old value."
        AtomicG "atomic.g" Other [d] [pointer data] {atomic ty dims count options} "An atomic on global memory; returns the old value."

        Shfl       "shfl"       Other [d] [s distance] {ty shuffle} "The value of another fiber of the wave."
        GetFiberId "getfiberid" Other [d] []           {ty} "The fiber's number in its wave."
        GetSpId    "getspid"    Other [d] []           {ty} "Presumably the number of the shader processor."
        GetWId     "getwid"     Other [d] []           {ty} "The number of the wave."
        RayIntersection "ray_intersection" Other [d] [pointer node ray flags] {} "Tests a ray against a node of an acceleration structure."
    }
    Sync {
        Bar      "bar"       Other [] []   {options}  "Waits for every wave of the workgroup."
        Fence    "fence"     Other [] []   {options}  "Orders the memory accesses before it against those after it."
        Sleep    "sleep"     Other [] []   {options}  "Lets the wave sleep."
        IcInv    "icinv"     Other [] []   {}         "Presumably invalidates the instruction cache."
        DcCln    "dccln"     Other [] []   {options}  "Presumably cleans the data cache."
        DcInv    "dcinv"     Other [] []   {options}  "Presumably invalidates the data cache."
        DcFlu    "dcflu"     Other [] []   {options}  "Presumably flushes the data cache."
        CcInv    "ccinv"     Other [] []   {}         "Invalidates cached buffer and image data, so that other workgroups' stores are seen."
        Lock     "lock"      Other [] []   {}         "With unlock, closes a compute shader."
        Unlock   "unlock"    Other [] []   {}         "With lock, closes a compute shader."
        AliasTex "alias.tex" Other [name] [s] {ty count} "The next texture instruction reads s where it names this register. The first of a run has their number in its count; the rest have 1."
        AliasRt  "alias.rt"  Other [] [s]  {ty offset} "Takes one render-target component (offset: 4 * target + component) from a const or an immediate."
        AliasMem "alias.mem" Other [name] [s] {ty count} "An alias for memory instructions; Mesa does not use it."
    }
}

impl Opcode {
    pub fn info(self) -> &'static OpcodeInfo {
        &TABLE[self as usize]
    }

    pub fn name(self) -> &'static str {
        self.info().name
    }

    /// The opcode behind a mnemonic that is no opcode's name.
    pub fn spelt_otherwise(mnemonic: &str) -> Option<Opcode> {
        matches!(mnemonic, "cov" | "mova" | "mova1").then_some(Opcode::Mov)
    }

    /// What older versions of Mesa printed for it.
    pub(crate) fn former_name(self) -> Option<&'static str> {
        match self {
            Opcode::MulU24 => Some("mul.u"),
            Opcode::MulS24 => Some("mul.s"),
            Opcode::Shlg => Some("shlg.b16"),
            _ => None,
        }
    }

    pub fn category(self) -> Category {
        self.info().category
    }

    pub fn kind(self) -> Kind {
        self.info().kind
    }

    /// cat1 to cat3: the instructions of fixed latency.
    pub fn is_alu(self) -> bool {
        matches!(self.category(), Category::Move | Category::Alu2 | Category::Alu3)
    }

    /// cat2 to cat4, but for varying reads and for the opcodes whose meaning is not established.
    pub fn is_known_arithmetic(self) -> bool {
        use Opcode::*;
        matches!(self.category(), Category::Alu2 | Category::Alu3 | Category::Sfu)
            && !self.reads_varying()
            && !matches!(self, CmpvF | CmpvU | CmpvS | RndAzF | MgenB | GetBitB | SetRm | Shb | Msad)
            && !matches!(self, MadU16 | MadShU16 | MadS16 | SelS16 | SelS32 | SelF16 | SelF32 | Wmm | WmmAccu)
            && !matches!(self, MulFMul2 | AddFMul2 | MulFDiv2 | AddFDiv2)
            && !matches!(self, MadF16Mul2 | MadF32Mul2 | MadF16Div2 | MadF32Div2)
    }

    /// Whether [`Fields::target`](crate::Fields::target) says where it may go.
    pub fn has_target(self) -> bool {
        use Opcode::*;
        matches!(self, Jump | Br | Braa | Brao | Bany | Ball | GetOne | GetLast | Shps | Call | Bkt | Brac)
    }

    pub fn multiplies_integers(self) -> bool {
        use Opcode::*;
        matches!(self, MulU24 | MulS24 | MullU | MadU16 | MadS16 | MadShU16 | MadShM16 | MadU24 | MadS24)
    }

    /// `mad.*` and `madsh.*`, which read their third source late.
    pub fn is_mad(self) -> bool {
        use Opcode::*;
        matches!(self, MadU16 | MadShU16 | MadS16 | MadShM16 | MadU24 | MadS24 | MadF16 | MadF32)
            || matches!(self, MadF16Mul2 | MadF32Mul2 | MadF16Div2 | MadF32Div2)
    }

    /// `shlg` and its family, whose first and third sources take immediates and no plain consts.
    pub fn is_shift_logic(self) -> bool {
        use Opcode::*;
        matches!(self, Shrm | Shlm | Shrg | Shlg | Andg)
    }

    pub fn is_atomic(self) -> bool {
        use Opcode::*;
        matches!(self, AtomicB | AtomicS | AtomicL | AtomicG)
    }

    /// Writes memory, and returns nothing.
    pub fn is_store(self) -> bool {
        use Opcode::*;
        matches!(self, Stg | StgA | Stl | Stp | Stlw | StibB | Stgb | Stib)
    }

    /// `a1.x`, or a third register after the texture's and the sampler's, names a second texture.
    pub fn reads_two_textures(self) -> bool {
        matches!(self, Opcode::SampleWeighted | Opcode::BlockSad | Opcode::BlockSsd)
    }

    pub fn writes_consts(self) -> bool {
        use Opcode::*;
        matches!(self, Stc | Stsc | LdcK | LdgK)
    }

    pub fn reads_varying(self) -> bool {
        matches!(self, Opcode::BaryF | Opcode::FlatB | Opcode::Ldlv)
    }

    /// Whether its result depends on the other fibers of the quad.
    pub fn reads_quad(self) -> bool {
        use Opcode::*;
        matches!(
            self,
            Sam | Samb | GetLod | Dsx | Dsy | DsxPp | DsyPp | QuadBrcst | QuadHoriz | QuadVert | QuadDiag
        )
    }
}

impl fmt::Display for Opcode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
