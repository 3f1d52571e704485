//! Turns a field's `#[net(..)]` into the attributes that Fyrox and the library read.

use quote::ToTokens;
use syn::{Attribute, Error, Field, Lit, Meta, Type, parse_quote};

#[derive(Default)]
struct Marker {
    /// `None` for everyone.
    audience: Option<Audience>,
    step: Option<f64>,
}

#[derive(Clone, Copy, PartialEq)]
enum Audience {
    Owner,
    NextHost,
    Local,
}

/// Returns whether the field is local.
pub(crate) fn rewrite(field: &mut Field) -> syn::Result<bool> {
    let markers: Vec<_> = field
        .attrs
        .extract_if(.., |attribute| attribute.path().is_ident("net"))
        .collect();
    if let Some(tag) = reflect_option(field, "tag")
        .filter(|tag| tag.to_token_stream().to_string().contains("\"net"))
    {
        return Err(Error::new_spanned(
            tag,
            "in a `#[net_script]`, mark the field with `#[net]` or `#[net(..)]` instead",
        ));
    }
    let marker = match markers.as_slice() {
        [] => return Ok(false),
        [marker] => parse(marker)?,
        [_, second, ..] => return Err(Error::new_spanned(second, "a field takes one `#[net]`")),
    };
    let is_setting = is_setting(&field.ty);
    if !is_setting
        && !field
            .attrs
            .iter()
            .any(|attribute| attribute.path().is_ident("visit"))
    {
        field.attrs.push(parse_quote!(#[visit(skip)]));
    }
    let tag = match marker.audience {
        None => "net",
        Some(Audience::Owner) => "net.owner",
        Some(Audience::NextHost) => "net.next_host",
        Some(Audience::Local) => {
            if !is_setting {
                field.attrs.push(parse_quote!(#[reflect(hidden)]));
            }
            return Ok(true);
        }
    };
    if let Some(hidden) = reflect_option(field, "hidden") {
        return Err(Error::new_spanned(
            hidden,
            "a hidden field cannot be observed; remove `hidden`",
        ));
    }
    field.attrs.push(parse_quote!(#[reflect(tag = #tag)]));
    if !is_setting && reflect_option(field, "read_only").is_none() {
        field.attrs.push(parse_quote!(#[reflect(read_only)]));
    }
    if let Some(step) = marker.step {
        field.attrs.push(parse_quote!(#[reflect(step = #step)]));
    }
    Ok(false)
}

fn parse(attribute: &Attribute) -> syn::Result<Marker> {
    let mut marker = Marker::default();
    if matches!(attribute.meta, Meta::Path(_)) {
        return Ok(marker);
    }
    attribute.parse_nested_meta(|option| {
        let name = option
            .path
            .get_ident()
            .map(ToString::to_string)
            .unwrap_or_default();
        let audience = match name.as_str() {
            "owner" => Audience::Owner,
            "next_host" => Audience::NextHost,
            "local" => Audience::Local,
            "step" => {
                let step = match option.value()?.parse()? {
                    Lit::Float(step) => step.base10_parse()?,
                    Lit::Int(step) => step.base10_parse()?,
                    _ => 0.0,
                };
                marker.step = Some(step);
                return if step > 0.0 {
                    Ok(())
                } else {
                    Err(option.error("the step must be a number above zero"))
                };
            }
            _ => return Err(option.error("expected `owner`, `next_host`, `local` or `step = ..`")),
        };
        if marker.audience.replace(audience).is_some() {
            return Err(option.error("choose one of `owner`, `next_host` and `local`"));
        }
        Ok(())
    })?;
    if marker.audience == Some(Audience::Local) && marker.step.is_some() {
        return Err(Error::new_spanned(
            attribute,
            "a local field is never sent, so it has no step",
        ));
    }
    Ok(marker)
}

/// Whether it is set in the inspector, and so saved with its prefab.
fn is_setting(ty: &Type) -> bool {
    let Type::Path(path) = ty else {
        return false;
    };
    let last = path.path.segments.last();
    last.is_some_and(|last| last.ident == "InheritableVariable" || last.ident == "Prefab")
}

/// The option with this name in the field's own `#[reflect(..)]`.
fn reflect_option(field: &Field, name: &str) -> Option<Meta> {
    let lists = field
        .attrs
        .iter()
        .filter(|attribute| attribute.path().is_ident("reflect"));
    let parser = syn::punctuated::Punctuated::<Meta, syn::Token![,]>::parse_terminated;
    let mut options = lists
        .filter_map(|list| list.parse_args_with(parser).ok())
        .flatten();
    options.find(|option| option.path().is_ident(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistaken_marker_is_an_error_that_names_the_fix() {
        let cases: [(Field, &str); 8] = [
            (parse_quote!(#[net(ownr)] a: u32), "expected `owner`"),
            (parse_quote!(#[net(owner, local)] a: u32), "choose one"),
            (parse_quote!(#[net] #[net(owner)] a: u32), "takes one"),
            (parse_quote!(#[net(step = 0)] a: f32), "above zero"),
            (parse_quote!(#[net(step = "fine")] a: f32), "above zero"),
            (parse_quote!(#[net(local, step = 0.1)] a: f32), "never sent"),
            (
                parse_quote!(#[net] #[reflect(hidden)] a: u32),
                "remove `hidden`",
            ),
            (
                parse_quote!(#[reflect(tag = "net.ownr")] a: u32),
                "mark the field",
            ),
        ];
        for (mut field, expected) in cases {
            let error = rewrite(&mut field).unwrap_err().to_string();
            assert!(error.contains(expected), "{error}");
        }
    }
}
