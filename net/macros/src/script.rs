//! `#[net_script("uuid")]` on a script's struct.

use crate::fields;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, Fields, ItemStruct, LitStr, parse_quote};

pub(crate) fn expand(arguments: TokenStream, mut item: ItemStruct) -> syn::Result<TokenStream> {
    let uuid: LitStr = syn::parse2(arguments).map_err(|error| {
        Error::new(error.span(), "give the script a UUID of its own, by which saved scenes know it: `#[net_script(\"...\")]`")
    })?;
    if !item.generics.params.is_empty() {
        return Err(Error::new_spanned(
            &item.generics,
            "a script cannot be generic, since it has one UUID",
        ));
    }
    let mut local = Vec::new();
    match &mut item.fields {
        Fields::Unit => item.fields = Fields::Named(parse_quote!({})),
        Fields::Unnamed(fields) => {
            return Err(Error::new_spanned(fields, "a script's fields need names"));
        }
        Fields::Named(named) => {
            for field in &mut named.named {
                if fields::rewrite(field)? {
                    local.push(field.ident.clone());
                }
            }
        }
    }
    let name = &item.ident;
    let default = (!has_own_default(&mut item.attrs)).then(|| quote!(Default,));
    Ok(quote! {
        #[derive(Visit, Reflect, #default Debug, Clone, TypeUuidProvider)]
        #[type_uuid(id = #uuid)]
        #[visit(optional)]
        #item

        impl ScriptTrait for #name {}

        impl ComponentProvider for #name {
            fn query_component_ref(&self, id: ::std::any::TypeId) -> Option<&dyn ::std::any::Any> {
                use ::fyrox_naia::macro_support::{LocalFields, OnlyTicks};
                static LOCAL: LocalFields<#name> = LocalFields(|_a, _b| {
                    #(::std::mem::swap(&mut _a.#local, &mut _b.#local);)*
                });
                if id == ::std::any::TypeId::of::<LocalFields<Self>>() {
                    return Some(&LOCAL);
                }
                if id == ::std::any::TypeId::of::<OnlyTicks>() {
                    return Some(&OnlyTicks);
                }
                (id == ::std::any::TypeId::of::<Self>()).then_some(self)
            }

            fn query_component_mut(&mut self, id: ::std::any::TypeId) -> Option<&mut dyn ::std::any::Any> {
                (id == ::std::any::TypeId::of::<Self>()).then_some(self)
            }
        }
    })
}

/// Takes `#[own_default]` off a script whose `Default` is written by hand.
fn has_own_default(attributes: &mut Vec<syn::Attribute>) -> bool {
    attributes
        .extract_if(.., |attribute| attribute.path().is_ident("own_default"))
        .count()
        > 0
}
