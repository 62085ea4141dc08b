//! Where in the source an instruction comes from: a set of spans, each with its chain of inlined calls.
//!
//! A set is a node in an append-only graph, so merging two takes constant time however large they are. The
//! sets are only spelt out when a view asks, by [`SpanReader`].

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl, packed_option::PackedOption};

use super::{Function, InstKind, Scalar};

/// A set of spans. Its primary place is held inline, so that a message can point there without the table.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
pub struct Origin {
    /// Counted from 1. Line 0 is no place.
    pub line: u32,
    pub column: u32,
    /// In the [`Origins`] of the function that has the instruction. Without one, the set is just the place.
    set: PackedOption<SetId>,
}

impl Origin {
    /// One place in the main file.
    pub fn at(line: u32, column: u32) -> Self {
        Self { line, column, set: None.into() }
    }

    fn position(self) -> Position {
        Position { line: self.line, column: self.column }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// One of the files of a source. The reader of that source numbers them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct FileId(pub u32);

impl FileId {
    /// The text that was pasted or named.
    pub const MAIN: Self = Self(0);
}

/// A range of text, both ends included.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Span {
    pub file: FileId,
    pub start: Position,
    pub end: Position,
}

/// One member of an origin.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct InlinedSpan {
    pub span: Span,
    /// The calls through which it was inlined, the innermost first.
    pub calls: Vec<Span>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct SetId(u32);
entity_impl!(SetId, "origins");

#[derive(Clone, Debug)]
enum Set {
    Span(Span),
    Union([Origin; 2]),
    Inlined {
        body: Origin,
        call: Origin,
    },
    /// Of a vector operation that was joined from scalar ones.
    PerComponent(Box<[Origin]>),
}

/// The sets that the origins of one function name.
#[derive(Clone, Debug, Default)]
pub struct Origins(PrimaryMap<SetId, Set>);

impl Origins {
    fn add(&mut self, primary: Origin, set: Set) -> Origin {
        Origin { set: self.0.push(set).into(), ..primary }
    }

    fn set(&self, origin: Origin) -> Option<&Set> {
        origin.set.expand().map(|id| &self.0[id])
    }

    pub fn span(&mut self, span: Span) -> Origin {
        self.add(Origin::at(span.start.line, span.start.column), Set::Span(span))
    }

    /// Both sets, with the primary place of the first.
    pub fn union(&mut self, first: Origin, second: Origin) -> Origin {
        let is_same_line = second.set.is_none() && second.line == first.line;
        let was_just_added = || matches!(self.set(first), Some(Set::Union([_, last])) if *last == second);
        if first.line == 0 {
            second
        } else if second.line == 0 || first == second || is_same_line || was_just_added() {
            first
        } else {
            self.add(first, Set::Union([first, second]))
        }
    }

    /// The origin of a vector whose components each have their own.
    pub fn per_component(&mut self, components: Box<[Origin]>) -> Origin {
        self.add(components[0], Set::PerComponent(components))
    }

    /// The part of `origin` that belongs to one component of the result.
    pub fn component(&self, origin: Origin, component: u8) -> Origin {
        match self.set(origin) {
            Some(Set::PerComponent(all)) => all.get(usize::from(component)).copied().unwrap_or(origin),
            _ => origin,
        }
    }

    /// Takes in the sets of a function that is being inlined at `call`.
    pub(crate) fn inline(&mut self, callee: &Origins, call: Origin) -> Inlining {
        let inlining = Inlining { first_set: self.0.len(), call };
        for set in callee.0.values() {
            self.0.push(match set {
                Set::Span(span) => Set::Span(*span),
                Set::Union(both) => Set::Union(both.map(|origin| inlining.moved(origin))),
                Set::Inlined { body, call } => {
                    Set::Inlined { body: inlining.moved(*body), call: inlining.moved(*call) }
                }
                Set::PerComponent(all) => {
                    Set::PerComponent(all.iter().map(|&origin| inlining.moved(origin)).collect())
                }
            });
        }
        inlining
    }
}

/// Translates the origins of a callee into those of its copy in the caller.
#[derive(Clone, Copy)]
pub(crate) struct Inlining {
    first_set: usize,
    call: Origin,
}

impl Inlining {
    fn moved(self, origin: Origin) -> Origin {
        Origin { set: origin.set.map(|id| SetId::new(id.index() + self.first_set)).into(), ..origin }
    }

    pub fn apply(self, caller: &mut Origins, origin: Origin) -> Origin {
        if origin.line == 0 {
            return self.call;
        }
        caller.add(origin, Set::Inlined { body: self.moved(origin), call: self.call })
    }
}

impl Function {
    /// Records that the instruction that makes `survivor` also does the work of what came from `other`.
    ///
    /// Constants are left out: one is shared by unrelated lines, and becomes no instruction of its own.
    pub fn absorb_origin(&mut self, survivor: impl Into<Scalar>, other: Origin) {
        let Scalar { value, component } = survivor.into();
        let own = self[value].origin;
        if own == other || matches!(self[value].kind, InstKind::Const(_) | InstKind::Undef) {
            return;
        }
        self[value].origin = match self.origins.set(own) {
            Some(Set::PerComponent(all)) if all.get(usize::from(component)) == Some(&other) => return,
            Some(Set::PerComponent(all)) if usize::from(component) < all.len() => {
                let mut all = all.clone();
                let lane = &mut all[usize::from(component)];
                *lane = self.origins.union(*lane, other);
                self.origins.per_component(all)
            }
            _ => self.origins.union(own, other),
        };
    }
}

/// How many sets that earlier queries have read a query reads again.
const MOST_SETS_REREAD: usize = 64;

/// Spells out origins, in time linear in the table and the number of queries.
///
/// In a chain where each of n results has absorbed the one before, the full sets have n² members. So a
/// query always gets what no earlier one got, and only the nearest of the rest.
pub struct SpanReader<'a> {
    origins: &'a Origins,
    /// The last query that read each set, counted from 1.
    read_by: SecondaryMap<SetId, u32>,
    queries: u32,
}

impl<'a> SpanReader<'a> {
    pub fn new(origins: &'a Origins) -> Self {
        Self { origins, read_by: SecondaryMap::new(), queries: 0 }
    }

    /// In source order, without repeats.
    pub fn spans(&mut self, origin: Origin) -> Vec<InlinedSpan> {
        self.queries += 1;
        let mut rereads = 0;
        let mut found = Vec::new();
        let mut pending = std::collections::VecDeque::from([(origin, Vec::new())]);
        while let Some((origin, calls)) = pending.pop_front() {
            let mut set = None;
            if let Some(id) = origin.set.expand() {
                let last_reader = std::mem::replace(&mut self.read_by[id], self.queries);
                if last_reader == self.queries {
                    continue;
                }
                rereads += usize::from(last_reader != 0);
                if last_reader != 0 && rereads > MOST_SETS_REREAD {
                    continue;
                }
                set = Some(&self.origins.0[id]);
            }
            match set {
                None if origin.line == 0 => {}
                None | Some(Set::Span(_)) => {
                    found.push(InlinedSpan { span: self.primary(origin).span, calls })
                }
                Some(Set::Union(both)) => pending.extend(both.map(|part| (part, calls.clone()))),
                Some(Set::PerComponent(all)) => pending.extend(all.iter().map(|&part| (part, calls.clone()))),
                Some(&Set::Inlined { body, call }) => {
                    let site = self.primary(call);
                    pending.push_back((body, [&[site.span], &site.calls[..], &calls].concat()));
                }
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The lines of the main file on which the spans of `origin`, and their calls, start. In rising order.
    pub fn lines(&mut self, origin: Origin) -> Vec<u32> {
        if origin.set.is_none() {
            return Vec::from_iter((origin.line != 0).then_some(origin.line));
        }
        let spans =
            self.spans(origin).into_iter().flat_map(|member| member.calls.into_iter().chain([member.span]));
        let mut lines: Vec<u32> = spans
            .filter(|span| span.file == FileId::MAIN && span.start.line != 0)
            .map(|span| span.start.line)
            .collect();
        lines.sort_unstable();
        lines.dedup();
        lines
    }

    /// The member that holds the primary place.
    fn primary(&self, mut origin: Origin) -> InlinedSpan {
        let mut calls = Vec::new();
        loop {
            origin = match self.origins.set(origin) {
                None => {
                    let span = Span { file: FileId::MAIN, start: origin.position(), end: origin.position() };
                    return InlinedSpan { span, calls };
                }
                Some(&Set::Span(span)) => return InlinedSpan { span, calls },
                Some(Set::Union([first, _])) => *first,
                Some(Set::PerComponent(all)) => all[0],
                Some(&Set::Inlined { body, call }) => {
                    let site = self.primary(call);
                    calls.splice(0..0, [site.span].into_iter().chain(site.calls));
                    body
                }
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inlining_records_the_chain_of_calls() {
        let start = Position { line: 3, column: 5 };
        let span = Span { file: FileId(1), start, end: Position { line: 4, column: 2 } };
        let mut leaf = Origins::default();
        let in_leaf = leaf.span(span);
        let mut main = Origins::default();
        let inner_call =
            main.inline(&Origins::default(), Origin::at(20, 1)).apply(&mut main, Origin::at(10, 1));
        let inlined = main.inline(&leaf, inner_call).apply(&mut main, in_leaf);

        let spans = SpanReader::new(&main).spans(inlined);
        assert_eq!(spans.len(), 1);
        assert_eq!(spans[0].span, span);
        assert_eq!(spans[0].calls.iter().map(|call| call.start.line).collect::<Vec<_>>(), [10, 20]);
        assert_eq!(SpanReader::new(&main).lines(inlined), [10, 20]);
    }

    #[test]
    fn a_long_chain_is_read_whole_once_and_in_part_after_that() {
        let mut origins = Origins::default();
        let mut chain = vec![Origin::at(1, 1)];
        for line in 2..=5000 {
            chain.push(origins.union(Origin::at(line, 1), chain[chain.len() - 1]));
        }
        assert_eq!(SpanReader::new(&origins).lines(chain[4999]).len(), 5000);
        let mut reader = SpanReader::new(&origins);
        let total: usize = chain.iter().map(|&origin| reader.lines(origin).len()).sum();
        assert!(total <= 5000 * (MOST_SETS_REREAD + 2));
    }
}
