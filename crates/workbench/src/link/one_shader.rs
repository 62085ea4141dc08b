//! Cuts a log down to the shader that a link is about.

use super::Session;
use crate::recognise::{Entry, Paste};
use crate::shader::FINAL_BANNER;
use crate::{ErrorKind, Options};

/// How an entry of the view names a line of the source.
const SOURCE_LINE: &str = "source:";

/// The session with only the chosen shader, if its source is a log or a dump. Nothing is compiled.
pub fn with_one_shader(mut session: Session) -> Session {
    // An exercise keeps the source that it has set.
    if session.exercise.is_some() {
        return session;
    }
    let Some(Excerpt { text, lines }) = excerpt(&session.source, &session.options) else { return session };
    session.source = text;
    session.pinned.iter_mut().chain([&mut session.options]).for_each(|options| options.shader = None);
    session.view.retain(|_, value| {
        let Some(line) = value.strip_prefix(SOURCE_LINE) else { return true };
        let index = line.parse().ok().and_then(|line: u32| lines.iter().position(|&kept| kept == line));
        index.inspect(|index| *value = format!("{SOURCE_LINE}{}", index + 1)).is_some()
    });
    session
}

struct Excerpt {
    text: String,
    /// The line of the log that each line comes from, or 0.
    lines: Vec<u32>,
}

impl Excerpt {
    fn add(&mut self, text: &str, lines: impl Iterator<Item = u32>) {
        self.text += text;
        self.lines.extend(lines.take(text.lines().count()));
    }
}

fn excerpt(source: &str, options: &Options) -> Option<Excerpt> {
    let paste = Paste::read(source, ErrorKind::Source).ok()?;
    let mut excerpt = Excerpt { text: String::new(), lines: vec![] };
    match paste.choose(options.shader).ok()?? {
        Entry::Code(code) if paste.entries.len() > 1 || code.address.is_some() => {
            excerpt.add(&code.text, code.first_line..);
        }
        Entry::Nir(shader) if paste.entries.len() > 1 || shader.dumps.len() > 1 => {
            let dump = shader.best_dump();
            if dump.form == nir::paste::Form::Final {
                excerpt.add(FINAL_BANNER, 0..);
            }
            excerpt.add(&dump.text(), dump.line_numbers());
            shader.listing().inspect(|listing| excerpt.add(&listing.text, listing.first_line..));
        }
        _ => return None,
    }
    // One shader's listing may fit other GPUs as well as the log's.
    let alone = Paste::read(&excerpt.text, ErrorKind::Source).ok()?.gpu();
    if let Some(gpu) = paste.gpu().filter(|gpu| alone.is_some_and(|alone| alone.name != gpu.name)) {
        excerpt.text +=
            &format!("\n// The whole log seemed to be from an Adreno {}\n", gpu.name.trim_start_matches('a'));
    }
    Some(excerpt)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_selection_and_the_gpu_follow_the_shader_out_of_its_log() {
        let shader = |name| {
            format!(
                "shader: MESA_SHADER_COMPUTE\nname: {name}\nimpl main {{\n\n32 %{name} = load_const (0)\n}}\n"
            )
        };
        let options = Options { gpu: "a618".to_owned(), shader: Some(2), ..Options::default() };
        let listing = crate::compile(&shader("b"), &Options::default()).unwrap().scheduled.text;
        let source = format!("GL_RENDERER: FD618\n{}{}{listing}", shader("a"), shader("b"));
        let line_of = |text: &str, part| 1 + text.lines().position(|line| line.contains(part)).unwrap();
        let view = [("selection", "%b ="), ("elsewhere", "%a =")]
            .map(|(key, part)| (key.to_owned(), format!("source:{}", line_of(&source, part))));

        let shared = with_one_shader(Session { source, options, view: view.into(), ..Session::default() });
        let selection = format!("source:{}", line_of(&shared.source, "%b ="));
        assert_eq!(shared.view, [("selection".to_owned(), selection)].into());
        let shaders = crate::list(&shared.source).unwrap();
        assert_eq!((shaders.len(), shaders[0].gpu.as_deref()), (1, Some("a618")));
    }
}
