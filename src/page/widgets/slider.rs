//! A slider for a float of any size.

use yew::prelude::*;

use super::value_of;

const STEPS: f32 = 200.0;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub label: AttrValue,
    pub value: f32,
    pub slide: Callback<f32>,
}

/// From 0 to 1 for a value within that, and else between powers of ten that leave it room both ways.
fn range_for(value: f32) -> [f32; 2] {
    let mut reach = 10.0;
    while reach < value.abs() && reach < 1e30 {
        reach *= 10.0;
    }
    match value {
        0.0..=1.0 => [0.0, 1.0],
        -1.0..0.0 => [-1.0, 1.0],
        ..0.0 => [-reach, reach],
        _ => [0.0, reach],
    }
}

/// Its range stays as it is until a value outside it is typed, so that it does not change under the thumb.
#[component]
pub fn Slider(&Props { ref label, value, ref slide }: &Props) -> Html {
    let range = use_mut_ref(|| range_for(value));
    let [least, most] = *range.borrow();
    if !(least..=most).contains(&value) {
        range.replace(range_for(value));
    }
    let [least, most] = *range.borrow();
    let position = ((value - least) / (most - least) * STEPS + 0.5) as i32;
    let oninput = slide.reform(move |event: InputEvent| {
        least + f32::from(value_of(&event).parse::<u8>().unwrap_or(0)) * (most - least) / STEPS
    });
    html! { <input type="range" aria-label={label} min="0" max="200" value={position.to_string()} {oninput} /> }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_holds_its_value() {
        let ranges = [0.5, 1.5, 256.0, -0.5, -20.0].map(range_for);
        assert_eq!(ranges, [[0.0, 1.0], [0.0, 10.0], [0.0, 1000.0], [-1.0, 1.0], [-100.0, 100.0]]);
    }
}
