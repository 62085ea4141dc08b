//! What limits the number of waves, and what lies where in the const file.

use yew::prelude::*;

use crate::page::answer::Answer;
use crate::page::use_shared;
use crate::page::widgets::{answered, counted, hint};
use crate::query::Code;

#[component]
pub fn Resources() -> Html {
    answered(&use_shared::<Answer<Code>>(), |code| {
        html! {
            <div class="scroll" tabindex="0" role="group" aria-label="Occupancy and consts">
                {occupancy(&code.machine)}
                {const_map(&code.machine)}
            </div>
        }
    })
}

/// A bar over a part of a whole.
fn bar(label: &str, first: u32, count: u32, whole: u32, text: String) -> Html {
    let percent = |part: u32| 100 * u64::from(part.min(whole)) / u64::from(whole.max(1));
    let style = format!("margin-left: {}%; width: {}%", percent(first), percent(count));
    html! { <tr><th scope="row">{label}</th><td class="bar"><div><div {style} /></div></td><td>{text}</td></tr> }
}

fn occupancy(machine: &inspect::Anatomy) -> Html {
    let most = machine.wave_limits.first().map_or(0, |(_, waves)| *waves);
    let Some((scarcest, waves)) = machine.wave_limits.iter().min_by_key(|(_, waves)| *waves) else {
        return Html::default();
    };
    html! {
        <>
            <h3>{format!("{waves} of {}, of {} fibers each", counted(most.into(), "wave"), machine.wave_size)}</h3>
            {hint(&if *waves == most {
                "As many as a core can hold, so others can run while one waits.".to_owned()
            } else {
                format!("Limited by {scarcest}. With fewer waves, less can run while one waits.")
            })}
            <table aria-label="Waves that each resource allows"><tbody>
                for (name, waves) in &machine.wave_limits { {bar(name, 0, *waves, most, format!("room for {waves}"))} }
            </tbody></table>
        </>
    }
}

fn const_map(machine: &inspect::Anatomy) -> Html {
    let end_of = |region: &inspect::ConstRegion| region.first.saturating_add(region.count);
    let end = machine.consts.iter().map(end_of).max().unwrap_or(0);
    html! {
        <>
            <h3>{format!("Const file: {} laid out", counted(end.into(), "vec4"))}</h3>
            <table aria-label="Regions of the const file"><tbody>
                for region in &machine.consts {
                    {bar(&region.name, region.first, region.count, end, format!("c{}–c{}", region.first, end_of(region).saturating_sub(1)))}
                }
            </tbody></table>
        </>
    }
}
