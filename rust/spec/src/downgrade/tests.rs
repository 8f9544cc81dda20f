use super::{DowngradeTarget, downgrade};
use crate::Code::*;
use crate::json::parse;
use crate::test_table::Case;
use crate::{Options, convert, pointer};

fn check(frame: &str, to: DowngradeTarget, at: &str, cases: &[Case]) {
    let spell = |text: &str| text.replace('\'', "\"").replace('@', crate::SCHEMA_PREFIX);
    for &(source, expected, codes) in cases {
        let emended = convert(spell(&frame.replace("HERE", source)).as_bytes(), Options::default());
        let older = downgrade(emended.unwrap().root, to).unwrap();
        let expected = parse(spell(expected).as_bytes()).unwrap();
        assert_eq!(pointer::get(&older.root.into(), at), Some(&expected), "{source}");
        assert_eq!(Vec::from_iter(older.notes.iter().map(|note| note.code)), codes, "{source}");
    }
}

const SCHEMAS: &str =
    "{'openapi':'3.1.0','components':{'schemas':{'It':HERE,'Word':{'type':'string'}}}}";

#[test]
#[rustfmt::skip]
fn schemas_become_3_0() {
    check(SCHEMAS, DowngradeTarget::V3_0, "/components/schemas/It", &[
        ("{'type':['string','null'],'enum':['a',null],'title':'t'}", "{'type':'string','enum':['a',null],'nullable':true,'title':'t'}", &[]),
        ("{'oneOf':[{'$ref':'@Word'},{'type':'null'}]}", "{'oneOf':[{'$ref':'@Word'},{'type':'object','enum':[null],'nullable':true}]}", &[]),
        ("{'$ref':'@Word','title':'t'}", "{'allOf':[{'$ref':'@Word'}],'title':'t'}", &[]),
        ("{'const':1,'exclusiveMinimum':0,'exclusiveMaximum':9,'maximum':5,'examples':[1]}", "{'enum':[1],'minimum':0,'exclusiveMinimum':true,'maximum':5,'example':1}", &[]),
        ("{'properties':{'a':true,'b':false},'required':[],'unevaluatedProperties':false}", "{'properties':{'a':{},'b':{'not':{}}},'additionalProperties':{'not':{}}}", &[]),
        ("{'patternProperties':{'a':{}},'additionalProperties':false,'$comment':'c'}", "{'x-patternProperties':{'a':{}},'x-additionalProperties':false,'x-$comment':'c'}", &[SchemaLoosened, FieldParked]),
        ("{'not':{'$ref':'@It/contains'},'contains':{'if':{}}}", "{'x-not':{'$ref':'@It_contains'},'x-contains':{'x-if':{}}}", &[SchemaLoosened; 4]),
    ]);
}

#[test]
#[rustfmt::skip]
fn schemas_become_2_0() {
    check(SCHEMAS, DowngradeTarget::V2_0, "/definitions/It", &[
        ("{'oneOf':[{'$ref':'@Word'},{'type':'null'}]}", "{'allOf':[{'$ref':'#/definitions/Word'}],'x-nullable':true}", &[]),
        ("{'oneOf':[{'$ref':'@Word'},{}],'writeOnly':true}", "{'x-oneOf':[{'$ref':'#/definitions/Word'},{}],'x-writeOnly':true}", &[SchemaLoosened, FieldParked]),
        ("{'required':['k'],'discriminator':{'propertyName':'k'}}", "{'required':['k'],'discriminator':'k'}", &[]),
    ]);
}

#[test]
#[rustfmt::skip]
fn operations_become_2_0() {
    let frame = "{'openapi':'3.1.0','servers':[{'url':'https://h/v1'}],'paths':{'/a':{'post':HERE}},
        'components':{'schemas':{'Ids':{'type':'array','items':{'type':'integer'}}}}}";
    check(frame, DowngradeTarget::V2_0, "/paths/~1a/post", &[
        ("{'responses':{},'servers':[{'url':'http://h/v1'}],'parameters':[{'in':'query','schema':{'$ref':'@Ids'}},{'in':'cookie','schema':{'type':'object'}}]}",
         "{'responses':{},'schemes':['http'],'parameters':[{'in':'query','type':'array','items':{'type':'integer'},'collectionFormat':'multi'}],
           'x-toolvane-cookies':[{'in':'cookie','type':'string','x-schema':{'type':'object'}}]}", &[FieldParked, Approximated]),
        ("{'responses':{},'requestBody':{'content':{'multipart/form-data':{'schema':{'required':['f'],'properties':{'f':{'type':'string','format':'binary'}}}}}}}",
         "{'responses':{},'consumes':['multipart/form-data'],'parameters':[{'name':'f','in':'formData','required':true,'type':'file'}]}", &[]),
        ("{'requestBody':{'content':{'a/b':{},'a/json':{'schema':{}}}},'responses':{'2XX':{'content':{'a/b':{'schema':{},'example':1}}}}}",
         "{'x-content':{'a/b':{}},'consumes':['a/json'],'parameters':[{'name':'body','in':'body','schema':{}}],'produces':['a/b'],'responses':{'200':{'schema':{},'examples':{'a/b':1}}}}", &[Approximated; 2]),
        ("{'responses':{'200':{'content':{'a/b':{'schema':{'type':'string'}},'a/json':{'schema':{}}}}}}",
         "{'produces':['a/b','a/json'],'responses':{'200':{'schema':{},'x-content':{'a/b':{'schema':{'type':'string'}}}}}}", &[Approximated]),
    ]);
}
