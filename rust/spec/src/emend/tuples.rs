//! Rewrites tuples with `prefixItems`, as in 2020-12. Afterwards `items` never holds an array.

use crate::json::{Json, Object};

pub(super) fn emend(schema: &mut Object) {
    let Some(Json::Array(items)) = schema.get("items") else { return };
    if items.is_empty() || schema.contains("prefixItems") {
        schema.remove("items");
    } else {
        schema.rename("items", "prefixItems");
    }
    schema.rename("additionalItems", "items");
    if matches!(schema.get("items"), Some(Json::Array(_))) {
        schema.remove("items");
    }
}

#[cfg(test)]
mod tests {
    use crate::test_table;

    #[test]
    #[rustfmt::skip]
    fn tuples_use_prefix_items() {
        test_table::schemas("3.0.3", &[
            ("{'items':[{},true],'additionalItems':false}", "{'prefixItems':[{},true],'items':false}", &[]),
            ("{'items':[{'type':['string']}]}", "{'prefixItems':[{'type':'string'}]}", &[]),
            ("{'items':[]}", "{}", &[]),
            ("{'items':{},'additionalItems':false}", "{'items':{},'additionalItems':false}", &[]),
        ]);
    }
}
