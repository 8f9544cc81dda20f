//! Why a union refuses a value: the faults by the branch that was meant.
//!
//! That is the branch that a discriminator or a constant names, and else the one that lists most
//! of the members that were given. Unions further down are opened only in that branch.

use std::cmp::Reverse;

use foldhash::HashMap;
use toolvane_spec::json::{Json, Object};
use toolvane_spec::pointer;

use super::compile::{Compiled, ROOT, Union};
use super::finding::{Choices, Fault, Finding};
use super::shape::Shapes;
use crate::schema::{local_target, union};

/// The findings about `arguments`, with no [`Fault::Union`] among them.
pub(super) fn explain(compiled: &Compiled, arguments: &Json, shapes: &mut Shapes) -> Vec<Finding> {
    let mut explainer = Explainer { compiled, arguments, shapes, known: HashMap::default() };
    let mut pending = compiled.findings(ROOT, arguments, "");
    let mut findings = Vec::new();
    let mut opened = foldhash::HashSet::default();
    while let Some(finding) = pending.pop() {
        match finding.fault {
            Fault::Union(number) if opened.insert((number, finding.pointer.clone())) => {
                pending.extend(explainer.union(number, &finding.pointer));
            }
            Fault::Union(_) => {}
            _ => findings.push(finding),
        }
    }
    findings.reverse();
    findings
}

struct Explainer<'a, 'b> {
    compiled: &'a Compiled,
    arguments: &'a Json,
    shapes: &'a mut Shapes<'b>,
    /// By union and place. It is empty while it is worked out, which ends a cycle of unions.
    known: HashMap<(usize, String), Vec<Finding>>,
}

/// A branch, and what it says against the value.
struct Attempt<'a> {
    schema: &'a Json,
    findings: Vec<Finding>,
}

impl Explainer<'_, '_> {
    fn union(&mut self, number: usize, at: &str) -> Vec<Finding> {
        let key = (number, at.to_owned());
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        self.known.insert(key.clone(), Vec::new());
        let (compiled, value) = (self.compiled, pointer::get(self.arguments, at));
        let (union, value) = (&compiled.unions[number], value.unwrap_or(&Json::Null));
        let (mut attempts, mut fitting) = (Vec::new(), 0);
        for (entry, schema) in &union.branches {
            let found = compiled.findings(*entry, value, at);
            fitting += usize::from(found.is_empty());
            let opened = found.into_iter().flat_map(|finding| match finding.fault {
                Fault::Union(inner) if finding.pointer == at => self.union(inner, at),
                _ => vec![finding],
            });
            attempts.push(Attempt { schema, findings: opened.collect() });
        }
        attempts.retain(|attempt| !attempt.findings.is_empty());
        let findings = match fitting {
            0 if !attempts.is_empty() => self.choose(union, attempts, value, at),
            _ => {
                let expected = "a value that fits exactly one of its alternatives".to_owned();
                let found = (fitting > 1).then(|| format!("one that fits {fitting} of them"));
                let fault = Fault::Breaks { code: "ambiguous", expected, found };
                vec![Finding { pointer: at.to_owned(), fault }]
            }
        };
        self.known.insert(key, findings.clone());
        findings
    }

    fn choose(
        &mut self,
        union: &Union,
        mut attempts: Vec<Attempt>,
        value: &Json,
        at: &str,
    ) -> Vec<Finding> {
        if let Some(type_or_enum) = refused_by_all(&attempts, at) {
            return vec![type_or_enum];
        }
        attempts.retain(|attempt| attempt.choices_at(at).is_none());
        if let Json::Object(object) = value {
            if let Some(discriminator) = &union.discriminator {
                narrow(&mut attempts, |attempt| attempt.is_named_by(discriminator, object));
            }
            let places: Vec<_> =
                object.keys().map(|key| at.to_owned() + &pointer::join([key.as_str()])).collect();
            if attempts.len() > 1
                && let Some(tag) = places.iter().find_map(|place| wrong_tag(&attempts, place))
            {
                let mut findings = shared(&attempts);
                findings.retain(|finding| finding.pointer != tag.pointer);
                findings.push(tag);
                return findings;
            }
            narrow(&mut attempts, |attempt| !attempt.has_other_constant(at));
            keep_best(&mut attempts, |attempt| {
                let shape = self.shapes.of([attempt.schema]);
                Reverse(object.keys().filter(|key| shape.lists(key)).count())
            });
        }
        keep_best(&mut attempts, |attempt| attempt.findings.len());
        let findings = shared(&attempts);
        if !findings.is_empty() {
            return findings;
        }
        let fault = Fault::NoBranch(attempts.into_iter().map(|it| it.findings).collect());
        vec![Finding { pointer: at.to_owned(), fault }]
    }
}

impl Attempt<'_> {
    /// What the branch wants at `place`, if it refuses the kind of value that is there.
    fn choices_at(&self, place: &str) -> Option<&Choices> {
        self.findings.iter().find_map(|finding| match &finding.fault {
            Fault::TypeOrEnum(choices) if finding.pointer == place => Some(choices),
            _ => None,
        })
    }

    /// Whether the branch fixes a member of the object at `at` to some other value.
    fn has_other_constant(&self, at: &str) -> bool {
        self.findings.iter().any(|finding| {
            matches!(&finding.fault, Fault::TypeOrEnum(choices) if choices.values.len() == 1)
                && finding.pointer.rfind('/') == Some(at.len())
        })
    }

    fn is_named_by(&self, discriminator: &Object, value: &Object) -> bool {
        let tag = discriminator.string("propertyName").and_then(|name| value.string(name));
        let name = self.schema.as_object().and_then(local_target);
        tag.zip(name).is_some_and(|(tag, name)| union::chooses(discriminator, tag, &name))
    }
}

/// One finding for all, if every branch wants another kind of value at `place`.
fn refused_by_all(attempts: &[Attempt], place: &str) -> Option<Finding> {
    let wanted: Option<Vec<_>> = attempts.iter().map(|it| it.choices_at(place)).collect();
    let choices = Choices::union(&wanted?);
    Some(Finding { pointer: place.to_owned(), fault: Fault::TypeOrEnum(choices) })
}

/// The finding about a member that should name a branch, and names none.
fn wrong_tag(attempts: &[Attempt], place: &str) -> Option<Finding> {
    refused_by_all(attempts, place).filter(|finding| {
        let own = attempts[0].choices_at(place).map_or(0, |choices| choices.values.len());
        matches!(&finding.fault, Fault::TypeOrEnum(all) if all.types.is_empty() && all.values.len() > own)
    })
}

/// The findings that hold whichever of these branches was meant.
fn shared(attempts: &[Attempt]) -> Vec<Finding> {
    let Some((first, rest)) = attempts.split_first() else { return Vec::new() };
    let is_shared = |finding: &&Finding| rest.iter().all(|other| other.findings.contains(finding));
    first.findings.iter().filter(is_shared).cloned().collect()
}

/// Keeps the attempts that pass `test`, unless none does.
fn narrow(attempts: &mut Vec<Attempt>, test: impl Fn(&Attempt) -> bool) {
    keep_best(attempts, |attempt| !test(attempt));
}

fn keep_best<Cost: Ord>(attempts: &mut Vec<Attempt>, cost: impl FnMut(&Attempt) -> Cost) {
    let costs: Vec<_> = attempts.iter().map(cost).collect();
    let (least, mut each) = (costs.iter().min(), costs.iter());
    attempts.retain(|_| each.next() == least);
}
