//! What a server needs for browsers: their certificates, and the page's files.

mod certificates;
mod file_server;
mod folder;

pub use certificates::BrowserCertificates;
pub use file_server::FileServer;
pub use folder::Folder;
