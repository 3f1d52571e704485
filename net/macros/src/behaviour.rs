//! `#[net_script]` on a script's `impl NetScript`: fills in what its callbacks leave out.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::{
    Error, FnArg, Ident, ImplItem, ImplItemFn, ItemImpl, Meta, Pat, ReturnType, Token, Type,
    parse_quote, punctuated::Punctuated, spanned::Spanned,
};

/// The attributes that make a method a handler. Each is the name of a method of `Rpcs`.
const HANDLER_KINDS: [&str; 3] = ["on_server", "on_clients", "on_message"];

/// A method that is moved out of the trait's `impl`, and declared in `rpcs`.
struct Handler {
    method: ImplItemFn,
    kind: Ident,
    /// Methods of `Rpc`, such as `unreliable`.
    options: Vec<Ident>,
}

pub(crate) fn expand(mut item: ItemImpl) -> syn::Result<TokenStream> {
    if item.trait_.is_none() {
        return Err(Error::new_spanned(
            &item.self_ty,
            "put `#[net_script]` on `impl NetScript for ..`",
        ));
    }
    let mut handlers = Vec::new();
    for entry in std::mem::take(&mut item.items) {
        let ImplItem::Fn(mut method) = entry else {
            item.items.push(entry);
            continue;
        };
        if method.sig.ident != "rpcs" {
            add_result(&mut method);
        }
        match take_handler_kind(&mut method)? {
            Some((kind, options)) => handlers.push(Handler {
                method,
                kind,
                options,
            }),
            None => item.items.push(ImplItem::Fn(method)),
        }
    }
    add_input(&mut item);
    declare(&mut item, &handlers)?;
    let (script, methods) = (
        &item.self_ty,
        handlers.iter().map(|handler| &handler.method),
    );
    Ok(quote! {
        #item

        impl #script {
            #(#methods)*
        }
    })
}

fn method<'a>(item: &'a mut ItemImpl, name: &str) -> Option<&'a mut ImplItemFn> {
    item.items.iter_mut().find_map(|entry| match entry {
        ImplItem::Fn(method) if method.sig.ident == name => Some(method),
        _ => None,
    })
}

/// A callback that cannot fail need not return a `GameResult`.
fn add_result(method: &mut ImplItemFn) {
    if matches!(method.sig.output, ReturnType::Default) {
        let body = &method.block;
        method.sig.output = parse_quote!(-> GameResult);
        // A closure, so that a bare `return` still works.
        method.block = parse_quote!({
            #[allow(clippy::redundant_closure_call)]
            let () = (|| #body)();
            Ok(())
        });
    }
}

/// Gives `Input` the type that the callbacks use, and gives `tick` an input if it takes none.
fn add_input(item: &mut ItemImpl) {
    let mut input: Option<Type> = None;
    if let Some(tick) = method(item, "tick") {
        if tick.sig.inputs.len() == 2 {
            tick.sig.inputs.insert(1, parse_quote!(_: &Self::Input));
        } else if let Some(FnArg::Typed(argument)) = tick.sig.inputs.iter().nth(1)
            && let Type::Reference(reference) = &*argument.ty
        {
            input = Some((*reference.elem).clone());
        }
    }
    for name in ["input", "bot"] {
        if let Some(ReturnType::Type(_, returned)) =
            method(item, name).map(|method| &method.sig.output)
        {
            input.get_or_insert_with(|| (**returned).clone());
        }
    }
    let is_declared =
        |entry: &ImplItem| matches!(entry, ImplItem::Type(alias) if alias.ident == "Input");
    if !item.items.iter().any(is_declared) {
        let input = input.unwrap_or_else(|| parse_quote!(()));
        item.items.push(parse_quote!(type Input = #input;));
    }
}

fn take_handler_kind(method: &mut ImplItemFn) -> syn::Result<Option<(Ident, Vec<Ident>)>> {
    let is_kind = |attribute: &mut syn::Attribute| {
        HANDLER_KINDS
            .iter()
            .any(|kind| attribute.path().is_ident(kind))
    };
    let attributes: Vec<_> = method.attrs.extract_if(.., is_kind).collect();
    let attribute = match attributes.as_slice() {
        [] => return Ok(None),
        [attribute] => attribute,
        [_, second, ..] => {
            return Err(Error::new_spanned(
                second,
                "a method can be one kind of handler",
            ));
        }
    };
    let options = match attribute.meta {
        Meta::Path(_) => Punctuated::new(),
        _ => attribute.parse_args_with(Punctuated::<Ident, Token![,]>::parse_terminated)?,
    };
    Ok(Some((
        attribute.path().require_ident()?.clone(),
        options.into_iter().collect(),
    )))
}

/// Declares the handlers at the start of `rpcs`, which is added if the script has none.
fn declare(item: &mut ItemImpl, handlers: &[Handler]) -> syn::Result<()> {
    if handlers.is_empty() {
        return Ok(());
    }
    if method(item, "rpcs").is_none() {
        item.items.push(parse_quote!(
            fn rpcs(rpcs: &mut ::fyrox_naia::Rpcs<Self>) {}
        ));
    }
    let Some(rpcs) = method(item, "rpcs") else {
        return Ok(());
    };
    let table = match rpcs.sig.inputs.first() {
        Some(FnArg::Typed(argument)) if let Pat::Ident(name) = &*argument.pat => {
            format_ident!("{}", name.ident)
        }
        _ => {
            return Err(Error::new_spanned(
                &rpcs.sig,
                "name this function's argument",
            ));
        }
    };
    for Handler {
        method,
        kind,
        options,
    } in handlers.iter().rev()
    {
        let name = &method.sig.ident;
        let statement =
            quote_spanned!(method.sig.span()=> #table.#kind(Self::#name)#(.#options())*;);
        rpcs.block.stmts.insert(0, syn::parse2(statement)?);
    }
    Ok(())
}
