//! Tools as bytes that hold all that they need, to carry them to another process.

use std::sync::Arc;

use toolvane_spec::json::{self, Json, Object};
use toolvane_spec::object;

use crate::schema::{references, subschemas};
use crate::{About, Entry, Error, Schemas, Tool};

/// One line of JSON for each tool. A run of tools from one API is preceded by a line with the
/// API's title and the named schemas that they reach, so those are written once.
pub fn serialize(tools: &[&Tool]) -> Result<Vec<u8>, Error> {
    let mut out = Vec::new();
    let mut write = |line: Object| {
        line.write(&mut out);
        out.push(b'\n');
    };
    for run in tools.chunk_by(|a, b| Arc::ptr_eq(&a.source, &b.source)) {
        let about = serde_json::to_string(&run[0].about.as_deref()).expect("it is plain data");
        let context = run[0].context.clone();
        write(object! { "about" => about, "context" => context, "schemas" => reached(run)? });
        for tool in run {
            let card = serde_json::to_string(tool.card()).expect("a card is plain data");
            let record = tool.entry.record.clone();
            write(object! { "server" => tool.server(), "card" => card, "record" => record });
        }
    }
    Ok(out)
}

/// The tools that [`serialize`] wrote, in their order.
pub fn deserialize(bytes: &[u8]) -> Result<Vec<Tool>, Error> {
    let damaged = || Error::Usage("these bytes are not serialized tools".to_owned());
    let (mut tools, mut shared) = (Vec::new(), None);
    for line in bytes.split(|&byte| byte == b'\n').filter(|line| !line.is_empty()) {
        let Ok(Json::Object(line)) = json::parse(line) else { return Err(damaged()) };
        let part = |key| line.object(key).cloned().ok_or_else(damaged);
        let Some((server, card)) = line.string("server").zip(line.string("card")) else {
            let about = line.string("about").ok_or_else(damaged)?;
            let about: Option<About> = serde_json::from_str(about).map_err(|_| damaged())?;
            let schemas: Arc<dyn Schemas> = Arc::new(part("schemas")?);
            shared = Some((about.map(Arc::new), part("context")?, schemas));
            continue;
        };
        let (about, context, schemas) = shared.clone().ok_or_else(damaged)?;
        let card = serde_json::from_str(card).map_err(|_| damaged())?;
        let mut tool = Tool::new(server, Entry { card, record: part("record")? }, context, schemas);
        tool.about = about;
        tools.push(tool);
    }
    Ok(tools)
}

fn reached(tools: &[&Tool]) -> Result<Object, Error> {
    let operations = tools.iter().filter_map(|tool| tool.operation());
    let mut pending: Vec<Json> = operations.flat_map(|it| it.schemas()).cloned().collect();
    let mut found = Object::new();
    while let Some(schema) = pending.pop() {
        let Json::Object(schema) = schema else { continue };
        for name in references(&schema) {
            if !found.contains(name)
                && let Some(named) = tools[0].source.get(name)?
            {
                found.insert(name, named.clone());
                pending.push(named);
            }
        }
        subschemas(&schema, |below| pending.push(below.clone()));
    }
    Ok(found)
}
