//! The "Your name" row, which never lets the name become empty.

use twinwell_settings::Name;

use super::rows::Rows;

pub(crate) const EMPTY_NAME: &str = "A name cannot be empty";

#[derive(Default)]
pub(crate) struct NameField {
    /// `None` while another row is selected.
    edit: Option<Edit>,
}

struct Edit {
    typed: String,
    /// Holds while nothing is typed, and comes back if the row is left so.
    original: String,
}

impl NameField {
    /// Returns the new name, if it is not `name` any more.
    pub(crate) fn row(&mut self, rows: &mut Rows, name: &str) -> Option<String> {
        let is_selected = rows.next_is_selected();
        let edit = self.edit.get_or_insert_with(|| Edit {
            typed: name.into(),
            original: name.into(),
        });
        let is_entered = rows.field("Your name", &mut edit.typed, "", Name::MAX_CHARACTERS);

        let is_blank = Name::is_blank(&edit.typed);
        let new_name = if is_blank {
            &edit.original
        } else {
            &edit.typed
        }
        .clone();
        if is_entered || !is_selected {
            if is_blank {
                rows.view.services.tell(EMPTY_NAME);
            }
            self.edit = None;
        }
        (new_name != name).then_some(new_name)
    }
}
