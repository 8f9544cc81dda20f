//! A body that is offered in several media types, among which its value chooses.
//!
//! Most values go in the usual one. A list of patch operations goes as a JSON Patch, and an object
//! with a file as multipart.

use toolvane_spec::json::{Json, Object, Text};

use super::form::Fields;
use super::media::{Format, Media, is_bytes};
use crate::{Error, Schemas};

/// A view of a Request Body Object.
#[derive(Clone, Copy)]
pub(crate) struct RequestBody<'a> {
    pub fields: &'a Object,
    pub usual: Media<'a>,
}

impl<'a> RequestBody<'a> {
    pub fn new(fields: &'a Object) -> Option<Self> {
        let best = Media::choose(fields)?;
        // Swagger gives a file's schema to every type that the API consumes, JSON included.
        let is_file = |it: &Media| it.schema.and_then(Json::as_object).is_some_and(is_bytes);
        let raw = || Media::offers(fields).find(|it| it.format == Format::Binary && is_file(it));
        let is_structured = best.format <= Format::Multipart;
        let raw = (is_structured && is_file(&best)).then(raw).flatten();
        Some(Self { fields, usual: raw.unwrap_or(best) })
    }

    /// The JSON Patch and the other JSON type, if they stand for different values.
    ///
    /// ASP.NET offers every body as a JSON Patch too, under the same schema.
    pub fn patches(self) -> Option<(Media<'a>, Media<'a>)> {
        let list = Media::offers(self.fields).find(Media::is_json_patch)?;
        let others = || Media::offers(self.fields).filter(|it| it.format == Format::Json);
        let other = Media::best(others().filter(|it| !it.is_json_patch()))?;
        let merges = others().any(|it| it.name.contains("merge-patch"));
        let differs = list.schema != other.schema && other.schema.is_some();
        (self.usual.format == Format::Json && (merges || differs)).then_some((list, other))
    }

    /// The multipart type and its fields, if it takes a file and is not the usual type.
    pub fn upload(self, schemas: &dyn Schemas) -> Result<Option<(Media<'a>, Fields)>, Error> {
        let Some(media) = self.multipart() else { return Ok(None) };
        let fields = Fields::of(media, schemas)?;
        Ok(fields.takes_files().then_some((media, fields)))
    }

    fn multipart(self) -> Option<Media<'a>> {
        let offers = Media::offers(self.fields).filter(|it| it.format == Format::Multipart);
        Media::best(offers).filter(|_| self.usual.format < Format::Multipart)
    }

    /// The media type in which `value` is sent.
    pub fn media_for(self, value: &Json, schemas: &dyn Schemas) -> Result<Media<'a>, Error> {
        if let Json::Object(given) = value
            && let Some(media) = self.multipart()
        {
            let parts = Fields::of(media, schemas)?;
            // Django REST framework's specs give a file field the type of the URL that it is read as.
            if given.iter().any(|(name, value)| parts.lists(name) && is_named_file(value))
                || parts.takes_files()
                    && needs_parts(given, &parts, &Fields::of(self.usual, schemas)?)
            {
                return Ok(media);
            }
        }
        let is_step = |it: &Json| it.get("op").is_some() && it.get("path").is_some();
        Ok(match (value, self.patches()) {
            (Json::Array(steps), Some((list, _))) if steps.iter().all(is_step) => list,
            (Json::Array(_), Some((list, other))) if other.name.contains("merge-patch") => list,
            (Json::Array(steps), None) if !steps.is_empty() && steps.iter().all(is_step) => {
                Media::offers(self.fields).find(Media::is_json_patch).unwrap_or(self.usual)
            }
            (Json::Object(_), Some((_, other))) => other,
            _ => self.usual,
        })
    }
}

/// Whether `value` is a data URL with a file's name, or a list that starts with one.
fn is_named_file(value: &Json) -> bool {
    let first = value.as_array().and_then(|items| items.first()).unwrap_or(value);
    let url = first.as_str().and_then(|text| text.strip_prefix("data:")?.split_once(','));
    url.is_some_and(|(head, _)| head.contains(";name=") || head.contains(";filename="))
}

/// Whether `given` holds a file, or else has fields that only the multipart type lists.
fn needs_parts(given: &Object, parts: &Fields, usual: &Fields) -> bool {
    let is_file = |(name, value): &(Text, Json)| {
        let items = value.as_array().unwrap_or(std::slice::from_ref(value));
        // Where JSON takes an address and multipart a file, only a data URL is the file.
        let is_text_too = usual.lists(name) && !usual.is_file(name);
        let mut texts = items.iter().filter_map(Json::as_str);
        parts.is_file(name) && texts.any(|text| !is_text_too || text.starts_with("data:"))
    };
    let only_in = |own: &Fields, other: &Fields| {
        given.keys().any(|name| own.lists(name) && !other.lists(name))
    };
    given.iter().any(is_file)
        || usual.names().next().is_some()
            && given.keys().any(|it| parts.lists(it) && !parts.is_file(it) && !usual.lists(it))
            && !only_in(usual, parts)
}
