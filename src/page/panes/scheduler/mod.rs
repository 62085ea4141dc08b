//! Steps the scheduler through a block, whose instructions can be put in another order by hand.

mod choice;
mod graph;
mod order;

use web_sys::Element;
use workbench::decisions::{BlockSchedule, LONGEST_BLOCK};
use workbench::exercise::Part;
use yew::prelude::*;

use super::effect::{self, NOPS, REGISTERS, SLOTS};
use crate::page::answer::{Answer, use_answer};
use crate::page::store::{Action, Store, act, set_member};
use crate::page::widgets::{Refusal, checkbox, counted, hint, select, term, with_code};
use crate::page::{host, use_shared};
use crate::query::{Effect, NO_SCHEDULER, Schedule, Scheduling};
use crate::views::{Form, Place};

const BLOCK: &str = "schedule-block";
const STEP: &str = "schedule-step";

/// What keys, buttons and the pointer act on. It reads the store anew each time, since events can come faster than renders.
#[derive(Clone)]
struct Desk {
    store: Store,
    schedule: Answer<Scheduling>,
    /// Takes the instruction that has stopped a move.
    obstacle: UseStateSetter<Option<String>>,
}

impl Desk {
    fn order(&self, block: &BlockSchedule) -> Vec<u32> {
        order::present(block, self.store.session().options.orders.get(&block.key))
    }

    fn step(&self, block: &BlockSchedule) -> usize {
        let first_choice = || block.steps.iter().position(|step| step.ready.len() > 1);
        self.store.view(STEP).or_else(first_choice).unwrap_or(0).min(block.nodes.len().saturating_sub(1))
    }

    /// Goes to a step, and takes the instruction of the present one along if it `carries` that.
    fn go(&self, to: impl FnOnce(usize) -> usize, carries: bool) {
        let Some(Scheduling { chosen: block, .. }) =
            self.schedule.latest().filter(|it| !it.chosen.nodes.is_empty())
        else {
            return;
        };
        let (mut order, from) = (self.order(block), self.step(block));
        let to = to(from).min(order.len() - 1);
        let (to, obstacle) = if carries { order::shift(block, &mut order, from, to) } else { (to, None) };
        self.obstacle.set(obstacle.map(|node| block.nodes[node as usize].text.clone()));
        let line = block.nodes[order[to] as usize].ir3_line;
        if carries && to != from {
            let key = block.key.clone();
            self.store.dispatch(Action::edit(|session| drop(session.options.orders.insert(key, order))));
        }
        self.store.dispatch(Action::View(STEP, to.to_string()));
        line.into_iter()
            .for_each(|line| self.store.dispatch(Action::Select(Place { form: Form::Ir3, line })));
    }

    fn button(&self, label: &str, by: isize, carries: bool) -> Html {
        let (desk, disabled) = (self.clone(), carries && self.store.is_locked(Part::Order));
        html! { <button {disabled} onclick={move |_| desk.go(|step| step.saturating_add_signed(by), carries)}>{label}</button> }
    }
}

#[component]
pub fn SchedulerSteps() -> Html {
    let (store, obstacle, list) = (use_shared::<Store>(), use_state_eq(|| None), use_node_ref());
    let options = &store.session().options;
    let (is_on, is_by_hand) = (!options.debug.contains(NO_SCHEDULER), !options.orders.is_empty());
    let (baseline, names) = match (is_on, is_by_hand) {
        (_, true) => (Effect::WithScheduler, ["Your order", "The scheduler's"]),
        (false, _) => (Effect::WithScheduler, ["As written", "The scheduler's"]),
        (true, _) => (Effect::WithoutScheduler, ["The scheduler's", "As written"]),
    };
    let (schedule, costs) = (use_answer(Some(Schedule(store.view(BLOCK)))), use_answer(Some(baseline)));
    use_effect_with((list.clone(), store.view::<usize>(STEP)), |(list, _)| {
        list.cast().iter().for_each(|list| host::bring_into_view(list, "[aria-selected=true]"));
    });
    let desk = Desk { store: store.clone(), schedule: schedule.clone(), obstacle: obstacle.setter() };
    let switch = act(&store, |is_on: bool| {
        Action::configure(move |session| {
            set_member(&mut session.options.debug, NO_SCHEDULER.to_owned(), !is_on)
        })
    });
    let choose = Callback::from({
        let store = store.dispatcher();
        move |name| {
            [(BLOCK, name), (STEP, String::new())]
                .into_iter()
                .for_each(|(key, value)| store.dispatch(Action::View(key, value)))
        }
    });
    html! {
        <div class="pane scheduler" aria-busy={(!schedule.is_current).to_string()}>
            {effect::caveat(&store)}
            <div class="controls">
                if let Some(Scheduling { blocks, chosen }) = schedule.latest().filter(|it| it.blocks.len() > 1) {
                    {select("Block", &chosen.name, blocks.iter().cloned(), choose)}
                }
                {desk.button("Back", -1, false)}{desk.button("Step", 1, false)}
                {desk.button("Move up", -1, true)}{desk.button("Move down", 1, true)}
                if !store.is_locked(Part::Options) { {checkbox("Scheduler on", is_on, switch)} }
                if is_by_hand {
                    <button onclick={act(&store, |_| Action::edit(|session| session.options.orders.clear()))}>{"Undo my order"}</button>
                }
            </div>
            if let Some(error) = schedule.error() { <Refusal error={error.clone()} /> }
            if let Some(Scheduling { chosen: block, .. }) = schedule.latest() {
                <div class="steps">
                    {instructions(&desk, block, &list)}
                    <div class="scroll" tabindex="0" role="group" aria-label="This step">
                        if let Some(text) = &*obstacle { <p class="caveat" role="alert">{with_code(&format!("It cannot pass `{text}`."))}</p> }
                        {block.steps.get(desk.step(block)).map(|step| choice::draw(block, step))}
                        <p class="key">
                            <span class="runs">{"ready"}</span>
                            <span class="stalls">{term("critical path", "critical path")}</span>
                            <span>{format!("This block: {}, about {}.", counted(block.nops.into(), "nop"), counted(block.cycles.into(), "cycle"))}</span>
                        </p>
                        {effect::table(&costs, &names, &[SLOTS, NOPS, REGISTERS])}
                    </div>
                </div>
            }
        </div>
    }
}

fn instructions(desk: &Desk, block: &BlockSchedule, list: &NodeRef) -> Html {
    if block.nodes.is_empty() {
        return hint(&format!(
            "This block has {} instructions. Only blocks of up to {LONGEST_BLOCK} are recorded.",
            block.length
        ));
    }
    let (order, step) = (desk.order(block), desk.step(block));
    let can_move = !desk.store.is_locked(Part::Order);
    let onkeydown = {
        let desk = desk.clone();
        move |event: KeyboardEvent| {
            let moves = [("ArrowUp", -1), ("ArrowDown", 1), ("Home", isize::MIN), ("End", isize::MAX / 2)];
            let Some((_, by)) = moves.into_iter().find(|(key, _)| *key == event.key()) else { return };
            event.prevent_default();
            desk.go(|step| step.saturating_add_signed(by), event.shift_key() && can_move);
        }
    };
    let follow = {
        let (desk, list) = (desk.clone(), list.clone());
        Callback::from(move |event: PointerEvent| {
            let Some(list) = list.cast::<Element>() else { return };
            let (area, is_press) = (list.get_bounding_client_rect(), event.type_() == "pointerdown");
            let row = ((f64::from(event.client_y()) - area.top()) / area.height()
                * f64::from(list.client_height() / graph::ROW_HEIGHT)) as usize;
            // A finger drags by the grip, and scrolls anywhere else.
            let is_on_grip = event.target_unchecked_into::<Element>().class_name() == "grip";
            if is_press && can_move && (is_on_grip || event.pointer_type() != "touch") {
                list.set_pointer_capture(event.pointer_id()).ok();
            }
            if is_press || list.has_pointer_capture(event.pointer_id()) && desk.store.view(STEP) != Some(row)
            {
                desk.go(|_| row, !is_press);
            }
        })
    };
    html! {
        <div class="graph">
            {graph::arcs(block, &order, order[step])}
            <div ref={list} role="listbox" tabindex="0" aria-label="Instructions. Shift and an arrow key move one"
                aria-activedescendant={format!("node-{}", order[step])} {onkeydown} onpointerdown={follow.clone()} onpointermove={follow}>
                {graph::rows(block, &order, order[step])}
            </div>
        </div>
    }
}
