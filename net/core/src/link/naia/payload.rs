//! The one message that the link gives naia.

use crate::link::{MAX_PAYLOAD, guard::LENGTH_BITS};
use naia_shared::{
    BitReader, BitWrite, LocalEntityAndGlobalEntityConverter as Converter,
    LocalEntityAndGlobalEntityConverterMut as ConverterMut, Message, MessageBuilder,
    MessageContainer, MessageKind, MessageKinds, Named, RemoteEntity, Serde, SerdeErr,
    UnsignedInteger,
};
use std::{any::Any, collections::HashSet, sync::Arc};

type Length = UnsignedInteger<{ LENGTH_BITS as u8 }>;

/// Written by hand because naia clones a message and measures it twice before writing it. Here
/// none of those visits the bytes.
#[derive(Clone)]
pub(super) struct Payload(pub(super) Arc<[u8]>);

impl Payload {
    pub(super) fn new(bytes: &[u8]) -> Self {
        assert!(
            bytes.len() <= MAX_PAYLOAD,
            "a link packet of {} bytes",
            bytes.len()
        );
        Self(bytes.into())
    }
}

impl Named for Payload {
    fn name(&self) -> String {
        Self::protocol_name().to_owned()
    }

    fn protocol_name() -> &'static str {
        "Payload"
    }
}

impl Message for Payload {
    fn kind(&self) -> MessageKind {
        MessageKind::of::<Self>()
    }

    fn to_boxed_any(self: Box<Self>) -> Box<dyn Any> {
        self
    }

    fn create_builder() -> Box<dyn MessageBuilder> {
        Box::new(PayloadReader)
    }

    fn bit_length(&self, kinds: &MessageKinds, _: &mut dyn ConverterMut) -> u32 {
        kinds.kind_bit_length() + (LENGTH_BITS + self.0.len() * 8) as u32
    }

    fn is_fragment(&self) -> bool {
        false
    }

    fn is_request(&self) -> bool {
        false
    }

    fn write(
        &self,
        kinds: &MessageKinds,
        writer: &mut dyn BitWrite,
        converter: &mut dyn ConverterMut,
    ) {
        if writer.is_counter() {
            return writer.count_bits(self.bit_length(kinds, converter));
        }
        self.kind().ser(kinds, writer);
        Length::new(self.0.len() as u16).ser(writer);
        for byte in self.0.iter() {
            writer.write_byte(*byte);
        }
    }

    fn relations_waiting(&self) -> Option<HashSet<RemoteEntity>> {
        None
    }

    fn relations_complete(&mut self, _: &dyn Converter) {}
}

struct PayloadReader;

impl MessageBuilder for PayloadReader {
    fn read(
        &self,
        reader: &mut BitReader,
        _: &dyn Converter,
    ) -> Result<MessageContainer, SerdeErr> {
        let mut buffer = [0; MAX_PAYLOAD];
        let length = Length::de(reader)?.get() as usize;
        let bytes = buffer.get_mut(..length).ok_or(SerdeErr)?;
        for byte in bytes.iter_mut() {
            *byte = u8::de(reader)?;
        }
        Ok(MessageContainer::new(Box::new(Payload::new(bytes))))
    }

    fn box_clone(&self) -> Box<dyn MessageBuilder> {
        Box::new(Self)
    }
}
