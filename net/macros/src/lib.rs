//! The attributes of `fyrox-naia`, which re-exports and documents them.

mod behaviour;
mod fields;
mod script;
mod values;

use proc_macro::TokenStream;
use syn::{Item, parse_macro_input};

#[proc_macro_attribute]
pub fn net_script(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let expanded = match parse_macro_input!(item as Item) {
        Item::Struct(item) => script::expand(arguments.into(), item),
        Item::Impl(item) => no_arguments(arguments).and_then(|()| behaviour::expand(item)),
        other => Err(syn::Error::new_spanned(
            other,
            "put `#[net_script]` on a struct, or on its `impl NetScript`",
        )),
    };
    expanded
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

#[proc_macro_attribute]
pub fn net_input(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let item = parse_macro_input!(item);
    let expanded = no_arguments(arguments).and_then(|()| values::input(&item));
    expanded
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

#[proc_macro_attribute]
pub fn net_value(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let item = parse_macro_input!(item);
    let expanded = no_arguments(arguments).map(|()| values::value(&item));
    expanded
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

fn no_arguments(arguments: TokenStream) -> syn::Result<()> {
    match proc_macro2::TokenStream::from(arguments) {
        none if none.is_empty() => Ok(()),
        some => Err(syn::Error::new_spanned(
            some,
            "this attribute takes no arguments here",
        )),
    }
}
