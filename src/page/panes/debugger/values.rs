//! What a wave holds: its registers and consts, and the values of the NIR beside them.

use inspect::{Const, Frame, FrameRequest, LineValues, Moment, Register, Wave};
use yew::prelude::*;

use super::{LANE, chosen_wave, go_to};
use crate::page::answer::{Answer, use_answer};
use crate::page::engine::ask;
use crate::page::layout::Arrangement;
use crate::page::panes::words::Format;
use crate::page::store::{Action, Store};
use crate::page::use_shared;
use crate::page::widgets::classes_where;
use crate::query::{Code, Debug, NirValues, Writer};

const LANES_SHOWN: usize = 4;
const COMPONENTS_SHOWN: usize = 4;

#[derive(Properties, PartialEq)]
pub struct RegistersProps {
    pub registers: Vec<Register>,
    pub moment: Moment,
    /// The chosen one, of so many.
    pub lane: u32,
    pub lanes: u32,
    /// The one that the wave was opened on: that of the pixel, if it was chosen by one.
    pub first_chosen: u32,
}

/// A register's name leads to the step that wrote it.
#[component]
pub fn Registers(props: &RegistersProps) -> Html {
    let (store, asking) = (use_shared::<Store>(), use_mut_ref(|| None));
    let &RegistersProps { moment, lane, .. } = props;
    let first_lane = lane as usize / LANES_SHOWN * LANES_SHOWN;
    let lanes = first_lane..(first_lane + LANES_SHOWN).min(props.lanes as usize);
    let format = Format::of(&store);
    let find_writer = Callback::from(move |register: String| {
        let unwritten = format!("No instruction of this wave has written {register} in lane {lane} so far.");
        let dispatcher = store.dispatcher();
        let go = move |step: lab::Result<Option<u64>>| {
            dispatcher.dispatch(step.ok().flatten().map_or(Action::Notify(Some(unwritten)), go_to));
        };
        asking.replace(Some(ask(store.session().clone(), Writer { moment, lane, register }, go)));
    });
    let class = |column: usize| classes_where([(column == lane as usize, "lane")]);
    let heading = |column: usize| match moment.wave {
        Wave::Pixel(x, y) if column == props.first_chosen as usize => format!("lane {column}, pixel {x},{y}"),
        _ => format!("lane {column}"),
    };
    let row = |Register { name, is_half, changed, values }: &Register| {
        let (title, register) = (format!("Who wrote {name} in lane {lane}?"), name.clone());
        html! {
            <tr class={classes_where([(*changed, "related")])}>
                <th scope="row">
                    <button class="plain" {title} onclick={find_writer.reform(move |_| register.clone())}>{name}</button>
                    if *changed { {" ←"} }
                </th>
                for (column, &word) in lanes.clone().zip(values.get(lanes.clone()).unwrap_or_default()) {
                    <td class={class(column)}>{if *is_half { format.show_half(word) } else { format.show(word) }}</td>
                }
            </tr>
        }
    };
    html! {
        <table aria-label="Registers">
            <thead><tr>
                <td class="prose">{"Who wrote…"}</td>
                for column in lanes.clone() {
                    <th scope="col" class={class(column)} aria-current={(column == lane as usize).then_some("true")}>{heading(column)}</th>
                }
            </tr></thead>
            <tbody>{for props.registers.iter().map(row)}</tbody>
        </table>
    }
}

fn const_list<'a>(store: &Store, label: &'static str, consts: impl Iterator<Item = &'a Const>) -> Html {
    let format = Format::of(store);
    let items = Vec::from_iter(
        consts.map(|it| html! { <li>{format!("{} = {}", it.name, it.value.map_or("unknown".to_owned(), |word| format.show(word)))}</li> }),
    );
    html! { if !items.is_empty() { <ul class="consts" aria-label={label}>{for items}</ul> } }
}

pub fn consts_read_next(store: &Store, frame: &Frame) -> Html {
    const_list(store, "Consts that are read next", frame.consts.iter().filter(|it| it.is_read_next))
}

pub fn consts(store: &Store, frame: &Frame) -> Html {
    const_list(store, "Consts", frame.consts.iter())
}

/// While the debugger is open: what a line of the source first computes in the chosen lane.
#[hook]
pub fn use_nir_values() -> Callback<u32, String> {
    let store = use_shared::<Store>();
    let is_open = Arrangement::of(&store.work.view).shows("debugger");
    let code = use_shared::<Answer<Code>>();
    let (wave, chosen_lane) = (chosen_wave(&store, &code), store.view::<u32>(LANE));
    let mut start = FrameRequest::default();
    start.wave = wave;
    let frame = use_answer(is_open.then_some(Debug(start)));
    let lane =
        frame.current().map(|frame| chosen_lane.unwrap_or(frame.lane).min(frame.lanes.saturating_sub(1)));
    let values = use_answer(lane.map(|lane| NirValues { wave, lane }));
    let is_named = code.latest().is_some_and(|code| code.is_from_source);
    use_callback((values, Format::of(&store), is_named), |line: u32, (values, format, is_named)| {
        let all = values.current().map(Vec::as_slice).unwrap_or_default();
        all.binary_search_by_key(&line, |it| it.line)
            .map(|index| {
                if *is_named {
                    describe_variables(&all[index], *format)
                } else {
                    describe(&all[index].values, *format)
                }
            })
            .unwrap_or_default()
    })
}

fn describe_variables(line: &LineValues, format: Format) -> String {
    let variables = line.values.chunk_by(|a, b| a.name == b.name);
    Vec::from_iter(variables.map(|values| format!("{} = {}", values[0].name, describe(values, format))))
        .join("; ")
}

fn describe(values: &[inspect::Value], format: Format) -> String {
    let show = |value: &inspect::Value| {
        let format = if format == Format::Auto && value.is_float { Format::Float } else { format };
        match value.bits {
            1 => (value.word != 0).to_string(),
            16 => format.show_half(value.word),
            64 => format!("…{:08x}", value.word),
            _ => format.show(value.word),
        }
    };
    let shown = values.iter().take(COMPONENTS_SHOWN).map(show);
    Vec::from_iter(shown.chain((values.len() > COMPONENTS_SHOWN).then(|| "…".to_owned()))).join(", ")
}
