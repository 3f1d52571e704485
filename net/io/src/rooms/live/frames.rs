//! Messages on a directory's stream: each follows its length, as two bytes with the high one first.

use std::io;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

/// What a member signs, to prove its key on one connection.
pub(super) fn challenge<Side>(tls: &rustls::ConnectionCommon<Side>) -> io::Result<[u8; 32]> {
    tls.export_keying_material([0; 32], b"fyrox-naia lobby hello", None)
        .map_err(io::Error::other)
}

/// The next message. One of more than `most` bytes is an error of the kind `InvalidData`.
pub async fn read(stream: &mut (impl AsyncRead + Unpin), most: usize) -> io::Result<Vec<u8>> {
    let length = usize::from(stream.read_u16().await?);
    if length > most {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let mut message = vec![0; length];
    stream.read_exact(&mut message).await?;
    Ok(message)
}

/// Sends a message.
pub async fn write(stream: &mut (impl AsyncWrite + Unpin), message: &[u8]) -> io::Result<()> {
    let length = u16::try_from(message.len()).map_err(io::Error::other)?;
    let frame = [&length.to_be_bytes(), message].concat();
    stream.write_all(&frame).await?;
    stream.flush().await
}
