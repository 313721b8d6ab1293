//! A replay's extra sections: data that travels with it, and that playing it does not need.

use twinwell_core::Simulation;

use crate::{
    Error, Replay,
    container::{FILE_LIMIT, MAX_FILE_BYTES},
    section::{Section, SectionTag},
};

impl<G: Simulation> Replay<G> {
    /// An extra section's bytes. They come from a file, and no signature covers them.
    pub fn section(&self, tag: SectionTag) -> Option<&[u8]> {
        let section = self.sections.iter().find(|section| section.tag == tag)?;
        Some(&section.payload)
    }

    /// Adds an extra section, or replaces it. It is saved in the file and in its link, and a program
    /// that does not know it keeps it. A [`branch`](Self::branch) has none.
    ///
    /// A [`Journal`](crate::Journal) appends a section again whenever it has changed, so keep what
    /// changes often in a small one.
    pub fn set_section(&mut self, tag: SectionTag, payload: Vec<u8>) -> Result<(), Error> {
        if payload.len() > MAX_FILE_BYTES {
            return Err(FILE_LIMIT);
        }
        match self.sections.iter_mut().find(|section| section.tag == tag) {
            Some(section) => section.payload = payload,
            None => self.sections.push(Section { tag, payload }),
        }
        Ok(())
    }

    /// Takes the extra sections of another recording of the same game, in place of its own.
    #[doc(hidden)]
    pub fn copy_sections_from(&mut self, source: &Self) {
        self.sections.clone_from(&source.sections);
    }

    /// Removes an extra section, if the replay has it.
    pub fn remove_section(&mut self, tag: SectionTag) {
        self.sections.retain(|section| section.tag != tag);
    }
}
