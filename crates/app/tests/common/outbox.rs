//! A clipboard and a file picker that keep what they are given, for a test to look at.

use std::{
    cell::{Ref, RefCell},
    rc::Rc,
};

use twinwell_app::{Clipboard, FilePicker};

#[derive(Clone, Default)]
pub struct Outbox(Rc<RefCell<Contents>>);

#[derive(Default)]
pub struct Contents {
    pub clipboard: String,
    pub times_asked_for_a_file: usize,
    pub downloads: Vec<Download>,
}

pub struct Download {
    pub name: String,
    pub bytes: Vec<u8>,
}

impl Outbox {
    pub fn contents(&self) -> Ref<'_, Contents> {
        self.0.borrow()
    }
}

impl Clipboard for Outbox {
    fn copy(&mut self, text: String) {
        self.0.borrow_mut().clipboard = text;
    }
}

impl FilePicker for Outbox {
    fn pick(&mut self) {
        self.0.borrow_mut().times_asked_for_a_file += 1;
    }

    fn download(&mut self, name: &str, bytes: &[u8]) -> Result<(), String> {
        self.0.borrow_mut().downloads.push(Download {
            name: name.into(),
            bytes: bytes.into(),
        });
        Ok(())
    }
}
