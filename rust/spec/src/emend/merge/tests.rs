use crate::Code::*;
use crate::test_table;

#[test]
#[rustfmt::skip]
fn members_become_one_schema() {
    test_table::schemas("3.1.0", &[
        ("{'title':'t','allOf':[{'$ref':'@Pet'},{'title':'u','required':['id']}],'properties':{'a':true}}",
         "{'title':'t','type':'object','required':['id'],'properties':{'id':{'type':'integer'},'a':true}}", &[]),
        ("{'allOf':[{'$ref':'@Pet'},{'description':'d'},true],'type':'object'}", "{'$ref':'@Pet','description':'d'}", &[]),
        ("{'allOf':[{'type':'number','minimum':1,'maximum':9,'multipleOf':2},{'type':'integer','minimum':2.50,'maximum':10,'multipleOf':6}]}",
         "{'type':'integer','minimum':2.50,'maximum':9,'multipleOf':6}", &[]),
        ("{'allOf':[{'enum':[1,2],'readOnly':true},{'enum':[2.0,3],'readOnly':false}]}", "{'enum':[2],'readOnly':true}", &[]),
        ("{'allOf':[{'$ref':'@MaybePet'},{'required':['id']}]}",
         "{'oneOf':[{'type':'object','properties':{'id':{'type':'integer'}},'required':['id']},{'type':'null'}]}", &[]),
        ("{'allOf':[{'oneOf':[{'type':'null'},{'$ref':'@Word'}]},{'type':'string'}]}", "{'type':'string'}", &[]),
        ("{'allOf':[{'required':['a']},{'oneOf':[true,false]}]}", "{'required':['a'],'oneOf':[true,false]}", &[]),
        ("{'allOf':[{'prefixItems':[{'minimum':1}]},{'items':{'maximum':2}}]}", "{'prefixItems':[{'minimum':1,'maximum':2}],'items':{'maximum':2}}", &[]),
        ("{'allOf':[false]}", "{'not':{}}", &[]),
    ]);
}

#[test]
#[rustfmt::skip]
fn closed_objects_stay_closed() {
    test_table::schemas("3.1.0", &[
        ("{'allOf':[{'properties':{'a':{}},'additionalProperties':false},{'properties':{'b':{}}}]}", "{'properties':{'a':{}},'additionalProperties':false,'x-toolvane-closed-out':{'b':{}}}", &[]),
        ("{'allOf':[{'additionalProperties':{'minimum':1}},{'properties':{'b':{'maximum':2}}}]}",
         "{'additionalProperties':{'minimum':1},'properties':{'b':{'maximum':2,'minimum':1}}}", &[]),
        ("{'allOf':[{'properties':{'a':{}},'unevaluatedProperties':false},{'properties':{'b':{}}}]}", "{'properties':{'a':{}},'additionalProperties':false,'x-toolvane-closed-out':{'b':{}}}", &[]),
        ("{'$ref':'@Pet','unevaluatedProperties':false}", "{'unevaluatedProperties':false,'type':'object','properties':{'id':{'type':'integer'}}}", &[]),
    ]);
}

#[test]
#[rustfmt::skip]
fn what_has_no_exact_merge_stays() {
    for source in [
        "{'allOf':[{'pattern':'a'},{'pattern':'b'}]}",
        "{'allOf':[{'type':'string'},{'type':'object'}]}",
        "{'allOf':[{'if':true},{'then':false}]}",
        "{'allOf':[{'patternProperties':{'a':true}},{'additionalProperties':false}]}",
        "{'allOf':[{'oneOf':[{}],'unevaluatedProperties':false},{'properties':{'a':{}}}]}",
        "{'properties':{'next':{'allOf':[{'$ref':'@It'},{'required':['next']}]}}}",
    ] {
        test_table::schemas("3.1.0", &[(source, source, &[AllOfKept])]);
    }
    test_table::schemas("3.1.0", &[(
        "{'allOf':[{'properties':{'a':{'const':1}}},{'properties':{'a':{'const':2}}}]}",
        "{'properties':{'a':{'allOf':[{'const':1},{'const':2}]}}}", &[AllOfKept],
    )]);
    let forbidden = "{'allOf':[{'items':{'allOf':[{'$ref':'@It'},{'minimum':1}]}},{'items':false}]}";
    test_table::schemas("3.1.0", &[(forbidden, forbidden, &[AllOfKept, AllOfKept])]);
    let endless = "{'A':{'items':{'$ref':'@A'}},'B':{'items':{'$ref':'@B'}},'C':{'allOf':[{'$ref':'@A'},{'$ref':'@B'}]}}";
    test_table::components(&[(endless, endless, &[AllOfKept])]);
}
