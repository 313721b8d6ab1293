//! The fonts of preview pictures, and fitting other people's text to them.
//!
//! Exo 2 has Latin and Cyrillic letters. For other scripts we use whatever fonts the machine has.

use std::sync::Arc;

use resvg::usvg::{
    self, FontdbResolver, Options, Resolvers, Tree,
    fontdb::{Database, Source},
};
use twinwell_text::printable;

use crate::pages::assets::{BOLD_FONT, MEDIUM_FONT};

const ELLIPSIS: char = '…';
/// Text shrinks to this share of its size before it is cut short.
const MIN_SCALE: f32 = 0.65;

pub(in crate::pages) struct Fonts(FontdbResolver);

/// Text, and the size at which it fits its place.
pub(super) struct Fitted {
    pub(super) text: String,
    pub(super) size: f32,
}

/// Text in the bold font at size 1.
struct Measure {
    width: f32,
    is_complete: bool,
}

impl Fonts {
    /// It reads the machine's fonts when it first draws.
    pub(in crate::pages) fn with_installed() -> Self {
        Self(FontdbResolver::new(|| {
            let mut fonts = built_in();
            fonts.load_system_fonts();
            fonts
        }))
    }

    pub(super) fn parse(&self, svg: &str) -> Result<Tree, usvg::Error> {
        let options = Options {
            font_family: "Exo 2".into(),
            ..Options::default()
        };
        let resolvers = Resolvers {
            font: &self.0,
            ..Resolvers::default()
        };
        Tree::from_str(svg, &options, &resolvers)
    }

    /// The text with an ellipsis for each stretch that no font can draw, or `None` if that leaves
    /// nothing to read. Leaving the stretch out could turn one player's name into another's.
    pub(super) fn legible(&self, text: &str) -> Option<String> {
        let text = printable(text);
        if self.measure(&text).is_complete {
            return Some(text).filter(|text| !text.trim().is_empty());
        }
        let mut legible = String::new();
        for character in text.chars() {
            if self.measure(&character.to_string()).is_complete {
                legible.push(character);
            } else if !legible.ends_with(ELLIPSIS) {
                legible.push(ELLIPSIS);
            }
        }
        Some(legible).filter(|text| text.contains(char::is_alphanumeric))
    }

    /// Shrinks the text until it is no wider than `width`, and cuts it short if that is not enough.
    pub(super) fn fit(&self, text: &str, size: f32, width: f32) -> Fitted {
        let mut kept: Vec<char> = text.chars().collect();
        let mut text = text.to_owned();
        loop {
            let scale = width / (self.measure(&text).width * size);
            if scale >= MIN_SCALE || kept.is_empty() {
                let size = size * scale.min(1.0);
                return Fitted { text, size };
            }
            let fitting = (kept.len() as f32 * scale / MIN_SCALE) as usize;
            kept.truncate(fitting.min(kept.len() - 1));
            text = kept.iter().chain([&ELLIPSIS]).collect();
        }
    }

    fn measure(&self, text: &str) -> Measure {
        const SIZE: f32 = 100.0;
        let Ok(text) = askama::filters::escape(text, askama::filters::Html);
        let svg = format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg"><text font-size="{SIZE}" font-weight="700">{text}</text></svg>"#
        );
        let tree = self.parse(&svg).ok();
        let Some(usvg::Node::Text(text)) =
            tree.as_ref().and_then(|it| it.root().children().first())
        else {
            return Measure {
                width: 0.0,
                is_complete: text.to_string().trim().is_empty(),
            };
        };
        let mut glyphs = text.layouted().iter().flat_map(|it| &it.positioned_glyphs);
        Measure {
            width: text.bounding_box().width() / SIZE,
            // Glyph 0 is the box that a font draws for what it lacks.
            is_complete: glyphs.all(|glyph| glyph.id.0 != 0),
        }
    }
}

fn built_in() -> Database {
    let mut fonts = Database::new();
    for font in [MEDIUM_FONT, BOLD_FONT] {
        fonts.load_font_source(Source::Binary(Arc::new(font)));
    }
    fonts
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fonts() -> Fonts {
        Fonts(FontdbResolver::new(built_in))
    }

    #[test]
    fn what_no_font_has_becomes_an_ellipsis() {
        let fonts = fonts();
        for (name, shown) in [
            ("Zoë <b>&\"Жук", Some("Zoë <b>&\"Жук")),
            ("ali双子ce 2", Some("ali…ce 2")),
            ("双子 🧱", None),
            (" ", None),
        ] {
            assert_eq!(fonts.legible(name).as_deref(), shown);
        }
    }

    #[test]
    fn long_text_shrinks_and_is_then_cut_short() {
        let fonts = fonts();
        assert_eq!(fonts.fit("Ember", 30.0, 250.0).size, 30.0);

        let shrunk = fonts.fit(&"W".repeat(10), 30.0, 250.0);
        assert!(shrunk.size < 30.0 && !shrunk.text.contains(ELLIPSIS));

        let cut = fonts.fit(&"W".repeat(128), 30.0, 250.0);
        assert!(cut.text.starts_with("WWWWWWWW") && cut.text.ends_with(ELLIPSIS));
        assert!(fonts.measure(&cut.text).width * cut.size <= 250.1);
    }
}
