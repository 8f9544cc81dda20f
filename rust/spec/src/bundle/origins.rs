//! Maps a pointer into the bundled document back to its source file and pointer.

use foldhash::HashMap;

use crate::Note;

/// The address and the pointer of each part that came from another file, by its new pointer.
#[derive(Default)]
pub(crate) struct Origins(HashMap<String, (String, String)>);

impl Origins {
    pub(super) fn add(&mut self, bundled: String, address: &str, pointer: &str) {
        self.0.insert(bundled, (address.to_owned(), pointer.to_owned()));
    }

    pub fn relocate(&self, note: &mut Note) {
        // No part is put deeper than `/components/schemas/NAME`.
        let ends = note.pointer.match_indices('/').map(|(end, _)| end).chain([note.pointer.len()]);
        let origin = ends.take(4).find_map(|end| Some((end, self.0.get(&note.pointer[..end])?)));
        if let Some((end, (address, pointer))) = origin {
            note.pointer.replace_range(..end, pointer);
            note.file = Some(address.clone());
        }
    }
}
