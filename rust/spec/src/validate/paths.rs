//! Checks parameters against each other and against their path, with references followed.

use foldhash::{HashMap, HashSet, HashSetExt};

use super::{Checker, Fault, Problem, syntax_rules, wording};
use crate::grammar::{Holds, Kind};
use crate::json::{Json, Object, Text};
use crate::refs::Place;
use crate::walk::Path;

/// The parameters of an operation or a path item.
struct Parameters {
    owner: Place,
    /// Each one's index in the list, its `in` and its name.
    known: Vec<(usize, Text, Text)>,
    /// Whether some could not be read, and so may be any.
    has_unknown: bool,
}

impl Parameters {
    fn names_in<'a>(&'a self, location: &'a str) -> impl Iterator<Item = (usize, &'a Text)> {
        self.known.iter().filter(move |it| it.1 == location).map(|(index, _, name)| (*index, name))
    }
}

/// Locations that cannot both be used, and of the first of which there is at most one parameter.
const EXCLUSIVE_LOCATIONS: [(&str, &str); 2] = [("body", "formData"), ("querystring", "query")];

impl Checker<'_> {
    /// Checks that the parameters of a path item and its operations are unique and go together.
    pub(super) fn parameter_lists(&mut self, item: &Place) {
        let shared = self.parameters(item.clone());
        self.parameter_list(&shared, None);
        for operation in self.operations(item) {
            let own = self.parameters(operation);
            self.parameter_list(&own, Some(&shared));
        }
    }

    /// Checks each path's variables against the path parameters of its operations.
    pub(super) fn templates(&mut self, paths: &Place) {
        let mut skeletons = HashMap::default();
        let templates = paths.value.as_object().into_iter().flat_map(Object::keys);
        for template in templates.filter(|template| template.starts_with('/')) {
            let Some(item) = paths.child(template) else { continue };
            let skeleton: Vec<_> = template.split(['{', '}']).step_by(2).collect();
            let first = *skeletons.entry(skeleton).or_insert(template);
            if first != template {
                let (found, first) = (wording::quote(template), wording::quote(first));
                let message = format!("{found} differs from {first} only in its variables' names");
                let problem = Problem::new(Fault::DuplicatePath, message);
                self.report(&item.path(), problem.expecting("each path once", found));
            }
            self.template(template, item);
        }
    }

    fn template(&mut self, template: &str, item: Place) {
        let Some(target) = self.sources.dereference(item.clone()) else { return };
        // A path item's own fields count beside those that its `$ref` brings.
        let is_referred = item.value.get("$ref").is_some();
        let items = [Some(item), is_referred.then_some(target)].into_iter().flatten();
        let (mut shared, mut operations) = (Vec::new(), Vec::new());
        for item in items {
            for operation in self.operations(&item) {
                operations.push(self.parameters(operation));
            }
            shared.push(self.parameters(item));
        }

        let variables: Object =
            syntax_rules::variables(template).map(|name| (name.into(), Json::Null)).collect();
        let path = || wording::quote(template);
        for list in shared.iter().chain(&operations) {
            for (index, name) in list.names_in("path").filter(|it| !variables.contains(it.1)) {
                let found = wording::quote(name);
                let message = format!("the path parameter {found} is not in the path {}", path());
                let problem = Problem::new(Fault::UnusedPathParameter, message)
                    .expecting("a variable of the path", found)
                    .suggesting(self.suggester.nearest(name, variables.keys().map(Text::as_str)));
                self.report_parameter(list, index, problem);
            }
        }
        for own in &operations {
            let lists = || shared.iter().chain([own]);
            if lists().any(|list| list.has_unknown) {
                continue;
            }
            let declared: HashSet<_> =
                lists().flat_map(|list| list.names_in("path")).map(|it| it.1).collect();
            for name in variables.keys().filter(|name| !declared.contains(name)) {
                let expected = format!("a path parameter {}", wording::quote(name));
                let message =
                    format!("the path {} needs {expected}, which is not declared", path());
                let problem = Problem::new(Fault::UndeclaredPathParameter, message);
                self.sources.report(
                    own.owner.file,
                    &own.owner.path(),
                    problem.expecting(expected, "none"),
                );
            }
        }
    }

    fn parameter_list(&mut self, list: &Parameters, shared: Option<&Parameters>) {
        let mut seen = HashSet::with_capacity(list.known.len());
        for (index, location, name) in &list.known {
            if !seen.insert((location, name)) {
                let found = format!("{} in {location} again", wording::quote(name));
                let problem =
                    Problem::mismatch(Fault::DuplicateParameter, "each parameter once", found);
                self.report_parameter(list, *index, problem);
            }
        }
        for (sole, competitor) in EXCLUSIVE_LOCATIONS {
            let lists = || shared.into_iter().chain([list]);
            let Some((_, first)) = lists().flat_map(|list| list.names_in(sole)).next() else {
                continue;
            };
            let has_competitor = lists().any(|list| list.names_in(competitor).next().is_some());
            let is_own = list.names_in(sole).next().is_some();
            for (index, location, name) in &list.known {
                let expected = match location.as_str() {
                    it if it == sole && name != first => format!("one {sole} parameter at most"),
                    it if it == sole && has_competitor || it == competitor && !is_own => {
                        format!("either a {sole} parameter or {competitor} parameters")
                    }
                    _ => continue,
                };
                let found = format!("{} in {location} as well", wording::quote(name));
                let problem = Problem::mismatch(Fault::ConflictingParameters, &expected, found);
                self.report_parameter(list, *index, problem);
            }
        }
    }

    fn report_parameter(&mut self, list: &Parameters, index: usize, problem: Problem) {
        let owner = list.owner.path();
        let at = Path::Key(&owner, "parameters");
        match list.owner.value.get("parameters") {
            Some(Json::Array(_)) => {
                self.sources.report(list.owner.file, &Path::Index(&at, index), problem)
            }
            _ => self.sources.report(list.owner.file, &at, problem),
        }
    }

    fn operations(&mut self, item: &Place) -> Vec<Place> {
        let mut found = Vec::new();
        for key in item.value.as_object().into_iter().flat_map(Object::keys) {
            match Kind::PathItem.field(key).filter(|_| Kind::PathItem.has(key, self.version)) {
                Some(Holds::One(Kind::Operation)) => found.extend(item.child(key)),
                Some(Holds::Map(Kind::Operation)) => {
                    let Some(more) = item.child(key) else { continue };
                    let methods = more.value.as_object().into_iter().flat_map(Object::keys);
                    found.extend(methods.filter_map(|method| more.child(method)));
                }
                _ => {}
            }
        }
        let resolved =
            found.into_iter().filter_map(|operation| self.sources.dereference(operation));
        resolved.filter(|operation| operation.value.as_object().is_some()).collect()
    }

    fn parameters(&mut self, owner: Place) -> Parameters {
        let referred;
        let (file, items) = match owner.value.get("parameters") {
            None => (owner.file, Some(&[][..])),
            Some(Json::Array(items)) => (owner.file, Some(&items[..])),
            Some(_) => {
                referred = owner.child("parameters").and_then(|it| self.sources.dereference(it));
                referred.as_ref().map_or((owner.file, None), |it| (it.file, it.value.as_array()))
            }
        };
        let listed = items.unwrap_or_default();
        let mut known = Vec::with_capacity(listed.len());
        for (index, item) in listed.iter().enumerate() {
            known.extend(self.identity(file, item).map(|(location, name)| (index, location, name)));
        }
        let has_unknown = items.is_none() || known.len() < listed.len();
        Parameters { owner, known, has_unknown }
    }

    /// The `in` and the name of a parameter in `file`.
    fn identity(&mut self, file: usize, parameter: &Json) -> Option<(Text, Text)> {
        let read = |parameter: &Json| match (parameter.get("in")?, parameter.get("name")?) {
            (Json::String(location), Json::String(name)) => Some((location.clone(), name.clone())),
            _ => None,
        };
        if parameter.get("$ref").is_none() {
            return read(parameter);
        }
        // Only an `$id` makes a reference depend on its place, and parameters have none.
        let place = Place { file, pointer: Text::new(), value: parameter.clone() };
        read(&self.sources.dereference(place)?.value)
    }
}
