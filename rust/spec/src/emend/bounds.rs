//! Boolean exclusive bounds (OpenAPI 3.0) become numeric ones.
//!
//! Afterwards neither keyword holds a boolean.

use super::context::Site;
use crate::Code;
use crate::json::{Json, Object};

const BOUNDS: [(&str, &str); 2] =
    [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")];

pub(super) fn emend(schema: &mut Object, site: &mut Site) {
    for (flag, bound) in BOUNDS {
        let Some(&Json::Bool(exclusive)) = schema.get(flag) else { continue };
        schema.remove(flag);
        match (exclusive, schema.get(bound)) {
            (false, _) => {}
            // Renaming keeps the key's position and the number's digits.
            (true, Some(Json::Number(_))) => schema.rename(bound, flag),
            (true, _) => site.note(Code::FlagWithoutBound, flag),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::Code::*;
    use crate::test_table;

    #[test]
    #[rustfmt::skip]
    fn exclusive_bounds_become_numeric() {
        test_table::schemas("3.0.3", &[
            ("{'minimum':1.50,'exclusiveMinimum':true}", "{'exclusiveMinimum':1.50}", &[]),
            ("{'maximum':9,'exclusiveMaximum':false}", "{'maximum':9}", &[]),
            ("{'exclusiveMinimum':0}", "{'exclusiveMinimum':0}", &[]),
            ("{'exclusiveMaximum':true}", "{}", &[FlagWithoutBound]),
            ("{'example':{'exclusiveMaximum':true}}", "{'example':{'exclusiveMaximum':true}}", &[]),
        ]);
    }
}
