//! The parts of a session that an exercise can leave open, or lock.

use serde::{Deserialize, Serialize};

use crate::link::Session;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Source,
    Listing,
    /// Of the instructions of a block.
    Order,
    Rules,
    /// The limit on them.
    Registers,
    Gpu,
    /// The variant key, the debug flags, the passes and the effort.
    Options,
}

impl Part {
    pub const ALL: [Part; 7] =
        [Part::Source, Part::Listing, Part::Order, Part::Rules, Part::Registers, Part::Gpu, Part::Options];

    pub fn title(self) -> &'static str {
        match self {
            Part::Source => "the source",
            Part::Listing => "the assembly",
            Part::Order => "the order of the instructions",
            Part::Rules => "the rewrite rules",
            Part::Registers => "the limit on registers",
            Part::Gpu => "the GPU",
            Part::Options => "the compiler's options",
        }
    }

    /// The panes that it is changed in, as the page's view names them.
    pub(super) fn panes(self) -> Option<&'static str> {
        match self {
            Part::Source => Some("lesson|source/result|final-nir,ir3,scheduled"),
            Part::Listing => Some("lesson|scheduled/hex|source/picture,result"),
            Part::Order => Some("lesson|scheduler|source/scheduled"),
            Part::Rules => Some("lesson|rules/source|final-nir/scheduled"),
            Part::Registers => Some("lesson|allocator|source/scheduled"),
            Part::Gpu | Part::Options => None,
        }
    }

    /// Gives `to` this part as `from` has it.
    pub(super) fn copy(self, from: &Session, to: &mut Session) {
        let (given, own) = (&from.options, &mut to.options);
        match self {
            Part::Source => to.source.clone_from(&from.source),
            Part::Listing => to.run.listing.clone_from(&from.run.listing),
            Part::Order => own.orders.clone_from(&given.orders),
            Part::Rules => own.rules.clone_from(&given.rules),
            Part::Registers => own.max_regs = given.max_regs,
            Part::Gpu => own.gpu.clone_from(&given.gpu),
            Part::Options => {
                (own.key, own.debug, own.skip, own.effort) =
                    (given.key.clone(), given.debug.clone(), given.skip.clone(), given.effort);
            }
        }
    }

    pub fn differs(self, one: &Session, other: &Session) -> bool {
        let (first, second) = (&one.options, &other.options);
        match self {
            Part::Source => one.source != other.source,
            Part::Listing => one.run.listing != other.run.listing,
            Part::Order => first.orders != second.orders,
            Part::Rules => first.rules != second.rules,
            Part::Registers => first.max_regs != second.max_regs,
            Part::Gpu => first.gpu != second.gpu,
            Part::Options => {
                (&first.key, &first.debug, &first.skip, first.effort)
                    != (&second.key, &second.debug, &second.skip, second.effort)
            }
        }
    }
}
