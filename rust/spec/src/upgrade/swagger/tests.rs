use crate::Code::*;
use crate::test_table::{self, Case};

fn check(frame: &str, at: &str, cases: &[Case]) {
    test_table::check(frame, at, Default::default(), cases);
}

#[test]
#[rustfmt::skip]
fn operations_take_the_new_shape() {
    let frame = "{'swagger':'2.0','host':'h','schemes':['https'],'produces':['a/b'],'definitions':{'Pet':{}},
        'parameters':{'pet':{'name':'p','in':'body','required':true,'schema':{'$ref':'#/definitions/Pet'}}},
        'paths':{'/a':{'post':HERE}}}";
    check(frame, "/paths/~1a/post", &[
        ("{'parameters':[{'$ref':'#/parameters/pet'}],'consumes':['c/d','e/f']}",
         "{'requestBody':{'x-codegen-request-body-name':'p','required':true,'content':{'c/d':{'schema':{'$ref':'@Pet'}},'e/f':{'schema':{'$ref':'@Pet'}}}}}", &[]),
        ("{'parameters':[{'name':'n','in':'query','type':'integer','minimum':1,'exclusiveMinimum':true,'required':true}]}",
         "{'parameters':[{'name':'n','in':'query','schema':{'type':'integer','exclusiveMinimum':1},'required':true}]}", &[]),
        ("{'parameters':[{'in':'query','type':'array','items':{'$ref':'#/definitions/Pet'}},{'in':'path','type':'array','collectionFormat':'pipes'}]}",
         "{'parameters':[{'in':'query','schema':{'type':'array','items':{'$ref':'@Pet'}},'style':'form','explode':false},{'in':'path','schema':{'type':'array'},'x-collectionFormat':'pipes'}]}", &[]),
        ("{'parameters':[{'name':'f','in':'formData','type':'file','required':true},{'name':'t','in':'formData','type':'array','collectionFormat':'ssv','description':'d'}]}",
         "{'requestBody':{'content':{'multipart/form-data':{'schema':{'type':'object','properties':{'f':{'type':'string','format':'binary'},'t':{'type':'array','description':'d'}},'required':['f']},
           'encoding':{'t':{'style':'spaceDelimited','explode':false}}}},'required':true}}", &[]),
        ("{'parameters':[{'name':'f','in':'formData','discriminator':'a','$id':'b'}]}",
         "{'requestBody':{'content':{'application/x-www-form-urlencoded':{'schema':{'type':'object','properties':{'f':{'discriminator':{'propertyName':'a'}}}}}}}}", &[]),
        ("{'parameters':[{'name':'f','in':'formData'},{'in':'body','schema':{}}]}", "{'requestBody':{'content':{'application/json':{'schema':{}}}}}", &[SecondBody]),
        ("{'schemes':['http','https'],'responses':{'200':{'schema':{},'examples':{'c/d':1},'headers':{'H':{'type':'string'}}}}}",
         "{'servers':[{'url':'https://h'},{'url':'http://h'}],'responses':{'200':{'content':{'a/b':{'schema':{}},'c/d':{'schema':{},'example':1}},'headers':{'H':{'schema':{'type':'string'}}}}}}", &[]),
    ]);
}

#[test]
#[rustfmt::skip]
fn documents_take_the_new_shape() {
    check("HERE", "", &[
        ("{'swagger':2.0,'info':{'version':1.10},'basePath':'/v1/','x-a':1}", "{'openapi':'3.1.0','info':{'version':'1.10'},'servers':[{'url':'/v1'}],'x-a':1}", &[]),
        ("{'swagger':'2.0','definitions':{'Pet':{'discriminator':'k'},'Page«Dog»':{'allOf':[{'$ref':'#/definitions/Pet'},{'type':'object'}],'x-nullable':false},'N':{'type':'string','x-nullable':true}}}",
         "{'openapi':'3.1.0','components':{'schemas':{'Pet':{'discriminator':{'propertyName':'k','mapping':{'Page«Dog»':'@Page_Dog'}}},'Page_Dog':{'type':'object'},'N':{'oneOf':[{'type':'string'},{'type':'null'}]}}}}", &[SchemaRenamed]),
        ("{'swagger':'2.0','x-a':{'get':{}},'webhooks':{'a':{'$ref':'#/x-a'}},'components':{'headers':{'H':{'schema':{'nullable':true}}}}}",
         "{'openapi':'3.1.0','x-a':{'get':{}},'webhooks':{'a':{'get':{}}},'components':{'headers':{'H':{'schema':{}}}}}", &[]),
        ("{'swagger':'2.0','security':[{'my login':[]}],'securityDefinitions':{'my login':{'type':'basic'},'o':{'type':'oauth2','flow':'application','tokenUrl':'t'}}}",
         "{'openapi':'3.1.0','security':[{'my_login':[]}],'components':{'securitySchemes':{'my_login':{'type':'http','scheme':'basic','x-toolvane-name':'my login'},
           'o':{'type':'oauth2','flows':{'clientCredentials':{'tokenUrl':'t','scopes':{}}}}}}}", &[ComponentRenamed]),
    ]);
}
