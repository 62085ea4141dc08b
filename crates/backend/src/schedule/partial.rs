//! A schedule that is under way: what has been issued, what that has cost, and what may come next.

use super::clock::Clock;
use super::graph::{Graph, NodeId};
use super::headroom::{Headroom, Limit};

/// How far ahead of its turn an instruction may be issued. It keeps the time linear.
const WINDOW: usize = 192;
const ISSUED: u32 = u32::MAX;

/// Orders ready nodes: by priority, and then the earlier in the base order is the greater. It is one word, since
/// keeping the ready list sorted is the scheduler's inner loop.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank(u64);

impl Rank {
    fn new(priority: u32, position: u32) -> Rank {
        Rank(u64::from(priority) << u32::BITS | u64::from(u32::MAX - position))
    }

    fn position(self) -> usize {
        (u32::MAX - self.0 as u32) as usize
    }
}

/// A place in the ready list, valid until the next issue.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Ticket(usize);

/// A block to reorder. Its launch instructions and its last one stay where they are.
pub struct Problem<'a> {
    pub graph: &'a Graph,
    base: &'a [NodeId],
    position: Vec<u32>,
    limit: Option<Limit<'a>>,
    pub heeds_priority: bool,
}

impl<'a> Problem<'a> {
    /// `base` is a valid order, which breaks ties, and which is within the limit if there is one.
    pub fn new(graph: &'a Graph, base: &'a [NodeId], limit: Option<Limit<'a>>) -> Self {
        let mut position = vec![0; base.len()];
        base.iter().zip(0..).for_each(|(&node, index)| position[node] = index);
        Problem { graph, base, position, limit, heeds_priority: true }
    }

    /// The same problem, where the base order alone says which node should go first. That spends
    /// scarce registers on what will soon free them again.
    pub fn in_base_order(self) -> Self {
        Problem { heeds_priority: false, ..self }
    }

    fn rank(&self, node: NodeId) -> Rank {
        let priority = if self.heeds_priority { self.graph.nodes[node].priority } else { 0 };
        Rank::new(priority, self.position[node])
    }
}

#[derive(Clone)]
pub struct Partial<'a> {
    problem: &'a Problem<'a>,
    pub clock: Clock<'a>,
    headroom: Option<Headroom<'a>>,
    /// For each node, the predecessors that have yet to issue.
    waiting: Vec<u32>,
    /// The ranks of the nodes that may come next, lowest first.
    ready: Vec<Rank>,
    /// The position in the base order of the first node that has not issued, and of the first out of reach.
    front: usize,
    horizon: usize,
}

impl<'a> Partial<'a> {
    pub fn new(problem: &'a Problem<'a>) -> Self {
        let graph = problem.graph;
        let mut partial = Partial {
            problem,
            clock: Clock::new(graph),
            headroom: problem
                .limit
                .as_ref()
                .map(|limit| Headroom::new(limit, problem.base, &problem.position)),
            waiting: (0..graph.nodes.len()).map(|node| graph.preds(node).len() as u32).collect(),
            ready: Vec::with_capacity(32),
            front: 0,
            horizon: 0,
        };
        partial.admit();
        partial
    }

    pub fn is_issued(&self, node: NodeId) -> bool {
        self.waiting[node] == ISSUED
    }

    /// The nodes whose predecessors have issued, by falling rank.
    pub fn ready(&self) -> impl Iterator<Item = (Ticket, NodeId)> + '_ {
        let ranks = self.ready.iter().enumerate().rev();
        ranks.map(|(place, rank)| (Ticket(place), self.problem.base[rank.position()]))
    }

    pub fn node(&self, ticket: Ticket) -> NodeId {
        self.problem.base[self.ready[ticket.0].position()]
    }

    /// Whether there are registers for a ready node.
    pub fn allows(&self, node: NodeId) -> bool {
        self.headroom.as_ref().is_none_or(|room| room.allows(node, self.front))
    }

    pub fn issue(&mut self, ticket: Ticket) -> NodeId {
        let Partial { problem, waiting, ready, horizon, .. } = self;
        let node = problem.base[ready.remove(ticket.0).position()];
        waiting[node] = ISSUED;
        self.clock.issue(node, |succ| {
            waiting[succ] -= 1;
            if waiting[succ] == 0 && (problem.position[succ] as usize) < *horizon {
                insert(ready, problem.rank(succ));
            }
        });
        if let Some(room) = &mut self.headroom {
            room.issue(node, self.front, |node| waiting[node] == ISSUED);
        }
        if problem.position[node] as usize == self.front {
            self.front +=
                problem.base[self.front..].iter().take_while(|&&node| waiting[node] == ISSUED).count();
            self.admit();
        }
        node
    }

    /// Moves the horizon on, and enters the ready nodes that come within reach.
    fn admit(&mut self) {
        let Problem { graph, base, .. } = self.problem;
        let is_fixed = self.front < graph.launched || self.front == graph.exit();
        let horizon = if is_fixed { self.front + 1 } else { (self.front + WINDOW).min(graph.exit()) };
        while self.horizon < horizon {
            if self.waiting[base[self.horizon]] == 0 {
                insert(&mut self.ready, self.problem.rank(base[self.horizon]));
            }
            self.horizon += 1;
        }
    }
}

/// One step of an insertion sort. A node that has just become ready mostly belongs near the end.
fn insert(ready: &mut Vec<Rank>, rank: Rank) {
    let mut place = ready.len();
    ready.push(rank);
    while place > 0 && ready[place - 1] > rank {
        ready[place] = ready[place - 1];
        place -= 1;
    }
    ready[place] = rank;
}
