//! `#[net_input]` and `#[net_value]`: types that travel.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{DeriveInput, Error, Fields, ItemStruct, ext::IdentExt, spanned::Spanned};

/// A game needs no dependency on serde of its own.
fn serde() -> TokenStream {
    quote! {
        #[derive(::fyrox_naia::macro_support::serde::Serialize, ::fyrox_naia::macro_support::serde::Deserialize)]
        #[serde(crate = "::fyrox_naia::macro_support::serde")]
    }
}

pub(crate) fn value(item: &DeriveInput) -> TokenStream {
    let serde = serde();
    quote! {
        #[derive(Reflect, Debug, Clone, PartialEq)]
        #serde
        #item
    }
}

pub(crate) fn input(item: &ItemStruct) -> syn::Result<TokenStream> {
    let Fields::Named(fields) = &item.fields else {
        return Err(Error::new_spanned(
            item,
            "an input's fields need names, which are those of the game's actions",
        ));
    };
    let reads = fields.named.iter().filter_map(|field| {
        let name = field.ident.as_ref()?;
        let action = name.unraw().to_string();
        Some(quote_spanned!(field.ty.span()=> #name: ::fyrox_naia::macro_support::FromAction::read(controls, #action)))
    });
    let (name, serde) = (&item.ident, serde());
    Ok(quote! {
        #[derive(Default, Debug, Clone, Copy, PartialEq)]
        #serde
        #item

        impl From<&::fyrox_naia::Controls> for #name {
            fn from(controls: &::fyrox_naia::Controls) -> Self {
                Self { #(#reads,)* }
            }
        }
    })
}
